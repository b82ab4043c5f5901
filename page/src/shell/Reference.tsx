import { useState } from "preact/hooks";
import { Doc } from "../Doc";
import type { Guide, Name } from "../protocol";
import { begin, isInUse } from "../workspace";

export function Reference({ guide }: { guide: Guide }) {
  const names = [
    ...guide.notation.map((x) => ({ ...x, name: x.signature, parameters: [], group: "notation" })),
    ...guide.names,
  ].filter(isInUse);
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().match(/\S+/g) ?? [];
  const matches = names.filter((name) => words.every((word) => textOf(name).includes(word)));
  const groups = words.length
    ? new Map([[`${matches.length} found`, matches.sort((a, b) => distance(a, words) - distance(b, words))]])
    : Map.groupBy(matches, (name) => name.group);
  return (
    <>
      <input
        type="text"
        aria-label="Search the reference"
        placeholder="Search by name, or by what it does"
        autofocus
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div class="reference">
        {[...groups].map(([group, entries]) => (
          <section>
            <h3>{group}</h3>
            {entries.map(({ signature, doc }) => (
              <article class="help">
                <code class="signature">{signature}</code>
                <Doc text={doc} onTry={(program) => begin(program)} />
              </article>
            ))}
          </section>
        ))}
      </div>
    </>
  );
}

function textOf({ signature, doc, group }: Guide["names"][number]): string {
  return `${signature} ${doc} ${group}`.toLowerCase();
}

/** The very name comes first, then notation with that word, then names with those letters. */
function distance({ name }: Name, words: string[]): number {
  const own = name.toLowerCase();
  if (words.includes(own)) return 0;
  if (own.split(/\W+/).some((word) => words.includes(word))) return 1;
  return words.some((word) => own.includes(word)) ? 2 : 3;
}
