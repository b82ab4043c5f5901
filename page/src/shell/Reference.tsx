import { useState } from "preact/hooks";
import { Doc } from "../Doc";
import type { Guide } from "../protocol";
import { begin, isInUse, work } from "../workspace";
import { search } from "./search";

export function Reference({ guide }: { guide: Guide }) {
  const names = [...guide.notation.map((x) => ({ ...x, group: "notation" })), ...guide.names].filter(isInUse);
  const [query, setQuery] = useState("");
  const found = query.trim() ? search(names, query) : null;
  const groups = found ? new Map([[`${found.length} found`, found]]) : Map.groupBy(names, (name) => name.group);
  return (
    <>
      <input
        type="text"
        aria-label="Search the reference"
        placeholder="Search by name, or by what it does"
        autofocus
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div class="reference" key={query}>
        {[...groups].map(([group, entries]) => (
          <section>
            <h3>{group}</h3>
            {entries.map(({ signature, doc }) => (
              <article class="help">
                <code class="signature">{signature}</code>
                <Doc text={doc} onTry={(program) => begin(program, work.value.anydice)} />
              </article>
            ))}
          </section>
        ))}
      </div>
    </>
  );
}
