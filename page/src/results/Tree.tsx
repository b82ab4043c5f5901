import { isolated } from "../bidi";
import type * as protocol from "../protocol";

// In a font of one width, at the size 10.
const LETTER = 6;
const ROW = 26;
const MARGIN = 14;

export function Tree({ width, height, edges, leaders, labels }: protocol.Tree) {
  const [across, down] = [(width + 1) * LETTER, (height - 1) * ROW + 2 * MARGIN];
  const path = (strokes: protocol.Stroke[]) =>
    strokes.map(([x1, y1, x2, y2]) => `M${x1 * LETTER} ${y1 * ROW}L${x2 * LETTER} ${y2 * ROW}`).join("");
  // It shrinks a little to fit, and then scrolls.
  const size = { maxWidth: `${across / 10}em`, minWidth: `${across / 13}em` };
  return (
    <div class="scroller">
      <svg class="tree" viewBox={`0 ${-MARGIN} ${across} ${down}`} style={size}>
        <title>A probability tree</title>
        <path class="edges" d={path(edges)} />
        <path class="leaders" d={path(leaders)} />
        {labels.map(({ x, y, text, role }) => (
          <text x={x * LETTER} y={y * ROW} class={role}>
            {isolated(text)}
          </text>
        ))}
      </svg>
    </div>
  );
}
