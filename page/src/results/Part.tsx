import { Code } from "../bidi";
import type * as protocol from "../protocol";
import { Chart } from "./Chart";
import { type Download, Downloads } from "./Downloads";
import { Line } from "./Line";
import { breadthOf, Table } from "./Table";
import { Tree } from "./Tree";

const MOST_LETTERS_BESIDE = 58;
const MOST_SERIES_BESIDE = 3;

export function Part({ part, download }: { part: protocol.Part; download: Download }) {
  const { source, chart, isPlot, panels } = part;
  const hasPicture = chart || panels.some(({ kind }) => kind === "tree");
  const isAnswer = !chart && panels.every(({ kind }) => kind === "line");
  const isWide =
    (chart?.series.length ?? 0) > MOST_SERIES_BESIDE ||
    panels.some((panel) => panel.kind === "table" && breadthOf(panel) > MOST_LETTERS_BESIDE);
  const shown = panels.map((panel) => <Panel panel={panel} />);
  return (
    <article class={`part ${isAnswer ? "answer" : ""}`}>
      <header>
        <h2>
          <Code text={source} />
        </h2>
        <Downloads formats={hasPicture ? ["csv", "svg", "png"] : ["csv"]} download={download} />
      </header>
      <div class={chart && !isPlot && !isWide ? "beside" : undefined}>
        {chart && <Chart chart={chart} />}
        {isPlot ? (
          <details>
            <summary>The figures</summary>
            {shown}
          </details>
        ) : (
          <div class="panels">{shown}</div>
        )}
      </div>
    </article>
  );
}

function Panel({ panel }: { panel: protocol.Panel }) {
  switch (panel.kind) {
    case "table":
      return <Table {...panel} />;
    case "tree":
      return <Tree {...panel} />;
    case "listing":
      return <pre class="scroller">{panel.text}</pre>;
    case "line":
      return (
        <p class={`line ${panel.role}`}>
          <Line line={panel.line} />
        </p>
      );
    case "steps":
      return (
        <ol class="steps">
          {panel.steps.map(({ heading, lines }) => (
            <li>
              <Line line={heading} />
              {lines.map((line) => (
                <Panel panel={line} />
              ))}
            </li>
          ))}
        </ol>
      );
  }
}
