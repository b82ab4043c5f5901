import { useState } from "preact/hooks";
import type * as protocol from "../protocol";
import { Line, textOf } from "./Line";

const FIRST_ROWS = 64;
const MORE_ROWS = 250;
const LONG_CELL = 28;
const FITS_A_PHONE = 42;

/** This estimates how wide a table is, in letters. */
export function breadthOf({ headings, rows }: protocol.Table): number {
  // A heading breaks between words.
  const words = (heading: protocol.Line) =>
    textOf(heading)
      .split(" ")
      .map((word) => word.length);
  const cells = (n: number) => rows.slice(0, FIRST_ROWS).map((row) => lettersIn(row[n]));
  const widest = (heading: protocol.Line, n: number) => Math.max(4, ...words(heading), ...cells(n));
  return headings.map(widest).reduce((sum, letters) => sum + letters + 2, 0);
}

function lettersIn(line: protocol.Line = []): number {
  return line.filter((piece) => typeof piece === "string").join("").length;
}

export function Table(table: protocol.Table) {
  const { headings, rows, bars, isLastOptional, moreRows, moreColumns } = table;
  const [count, setCount] = useState(FIRST_ROWS);
  const hidden = rows.length - count;
  const missing = [
    ...(hidden <= 0 && moreRows ? [`${moreRows.toLocaleString("en")} more rows`] : []),
    ...(moreColumns ? [`${moreColumns.toLocaleString("en")} more columns`] : []),
  ];
  return (
    <div class="table">
      <div class="scroller">
        <table class={isLastOptional && breadthOf(table) > FITS_A_PHONE ? "spare" : undefined}>
          <thead>
            <tr>
              {headings.map((heading) => (
                <th scope="col">
                  <Line line={heading} />
                </th>
              ))}
              {bars.length > 0 && <td class="bar" />}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, count).map((row, n) => (
              <Row cells={row} bar={bars[n]} />
            ))}
          </tbody>
        </table>
      </div>
      {hidden > 0 && (
        <button type="button" onClick={() => setCount(count + MORE_ROWS)}>
          Show more rows ({(hidden + moreRows).toLocaleString("en")} left)
        </button>
      )}
      {missing.length > 0 && <p class="note">(The CSV has {missing.join(" and ")}.)</p>}
    </div>
  );
}

function Row({ cells, bar }: { cells: protocol.Line[]; bar: number | undefined }) {
  return (
    <tr>
      {cells.map((cell, n) => {
        const Cell = n ? "td" : "th";
        return (
          <Cell scope={n ? undefined : "row"} class={lettersIn(cell) > LONG_CELL ? "long" : undefined}>
            <Line line={cell} />
          </Cell>
        );
      })}
      {bar !== undefined && (
        <td class="bar">
          <div style={{ width: `${100 * bar}%` }} />
        </td>
      )}
    </tr>
  );
}
