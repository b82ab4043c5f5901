import { useLayoutEffect, useRef } from "preact/hooks";
import { isolated } from "../bidi";
import type * as protocol from "../protocol";
import { colourOf, dashesOf, plot, symbolOf } from "./plot";

export function Chart({ chart }: { chart: protocol.Chart }) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    let width = 0;
    const draw = () => {
      if (element.clientWidth === width || !element.clientWidth) return;
      width = element.clientWidth;
      element.replaceChildren(plot(chart, width, Number.parseFloat(getComputedStyle(element).fontSize)));
    };
    draw();
    let request = 0;
    const observer = new ResizeObserver(() => {
      request = requestAnimationFrame(draw);
    });
    observer.observe(element);
    return () => {
      cancelAnimationFrame(request);
      observer.disconnect();
    };
  }, [chart]);
  return (
    <figure class="chart">
      {chart.held && <figcaption>At {chart.held}</figcaption>}
      <div ref={frame} />
      {chart.series.some(({ name }) => name) && <Legend chart={chart} />}
      {chart.notes.map((note) => (
        <p class="note">{note}</p>
      ))}
    </figure>
  );
}

function Legend({ chart }: { chart: protocol.Chart }) {
  return (
    <ul class="legend">
      {chart.series.map(({ name, look }, n) => (
        <li>
          <svg viewBox="0 0 24 12" aria-hidden="true" fill={colourOf(n)}>
            {chart.form === "lines" ? (
              <>
                <path d="M0 6H24" stroke={colourOf(n)} stroke-width="2" stroke-dasharray={dashesOf(chart, n)} />
                <path d={symbolOf(chart, n)} transform="translate(12 6)" />
              </>
            ) : (
              <rect x="11" width="12" height="12" rx={look === "dots" ? 6 : 2} opacity={look === "pale" ? 0.4 : 1} />
            )}
          </svg>
          <span>{isolated(name)}</span>
        </li>
      ))}
    </ul>
  );
}
