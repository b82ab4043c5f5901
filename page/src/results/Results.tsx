import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Prose } from "../Doc";
import type { Editor } from "../editor/editor";
import { download } from "../files";
import { absence } from "../notices";
import type * as protocol from "../protocol";
import type { Runner } from "../runner";
import { work } from "../workspace";
import { Downloads } from "./Downloads";
import { Options } from "./Options";
import { Part } from "./Part";
import { Problems } from "./Problems";

const PARTS_AT_ONCE = 12;
const NO_RESULT = "A line that is dice or a question gives a result here. Try `3d6`, or `P(2d6 >= 10)`.";
const WITHOUT_ERROR =
  "These results leave out what failed, and all that comes after it unless it is plainly only a question.";
const NO_OUTPUT = "Each `output` gives a result here. Try `output [highest 3 of 4d6]`.";

export function Results({ backend, runner, editor }: { backend: protocol.Backend; runner: Runner; editor: Editor }) {
  const results = runner.results.value;
  const { list, count, setCount } = useNewestInView(results?.parts);
  // They are not dimmed in the moment between a key and its answer.
  const isStale = useComputed(() => {
    const { kind } = runner.activity.value;
    const isHeldUp = kind === "working" || kind === "stopped" || runner.problems.value?.error || absence.value;
    return Boolean(isHeldUp) && runner.results.value?.work !== work.value;
  }).value;
  return (
    <section class="results" aria-label="Results">
      <header>
        <Options canMerge={results?.canMerge ?? false} />
        <Problems runner={runner} editor={editor} />
      </header>
      {results && results.parts.length > 0 && (
        <div ref={list} class={isStale ? "parts stale" : "parts"}>
          {isStale && <p class="note">These results are from before your last change.</p>}
          {!isStale && runner.problems.value?.error && <p class="note">{WITHOUT_ERROR}</p>}
          {results.parts.slice(0, count).map((part, n) => (
            <Part part={part} download={(format) => download(backend, results.request, format, n, part)} />
          ))}
          <footer>
            {results.parts.length > count ? (
              <button type="button" onClick={() => setCount(count + PARTS_AT_ONCE)}>
                Show more results
              </button>
            ) : (
              results.moreParts > 0 && <p class="note">(The CSV has {results.moreParts} more results.)</p>
            )}
            <Downloads
              formats={!isStale && runner.problems.value?.error ? ["csv"] : ["questions", "no-code", "whole", "csv"]}
              names={{
                questions: "Worksheet",
                "no-code": "Answers without code",
                whole: "HTML handout",
                csv: "CSV of all",
              }}
              download={(format) => download(backend, results.request, format, null)}
            />
          </footer>
        </div>
      )}
      {!results && <Waiting runner={runner} />}
      {results?.parts.length === 0 && !runner.problems.value?.error && (
        <p class="empty">
          <Prose text={work.value.anydice ? NO_OUTPUT : NO_RESULT} />
        </p>
      )}
    </section>
  );
}

function Waiting({ runner }: { runner: Runner }) {
  const activity = runner.activity.value;
  return activity.kind === "working" ? <p class="empty">{activity.progress?.phase ?? "Working"}…</p> : null;
}

/** The result of the line that was just typed is brought into view, where results scroll apart from the editor. */
function useNewestInView(parts: protocol.Part[] | undefined) {
  const [list, known] = [useRef<HTMLDivElement>(null), useRef<string[] | undefined>(undefined)];
  const [count, setCount] = useState(PARTS_AT_ONCE);
  useLayoutEffect(() => {
    const [before, sources] = [known.current, parts?.map(({ source }) => source)];
    const place = (before && sources?.findIndex((source) => !before.includes(source))) ?? -1;
    if (place >= count) return setCount(place + 1);
    known.current = sources;
    const [part, pane] = [list.current?.querySelectorAll(".part")[place], list.current?.parentElement];
    if (!(part && pane && pane.scrollHeight > pane.clientHeight)) return;
    pane.style.scrollPaddingTop = `${pane.firstElementChild?.clientHeight}px`; // the controls stay over the results
    part.scrollIntoView({ block: "nearest" });
  }, [parts, count]);
  return { list, count, setCount };
}
