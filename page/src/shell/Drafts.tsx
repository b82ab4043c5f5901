import { useState } from "preact/hooks";
import { Code } from "../bidi";
import { type Draft, discard, draftAt, drafts, rescue } from "../drafts";
import { titleOf } from "../work";
import { open } from "../workspace";

const LONGEST_PREVIEW = 60;
const KEEPING =
  "Whatever you edit is kept here, in this browser. Safari may clear it after a week without a visit, " +
  "so save what matters as a file.";

/** Drafts with one title are folded under the latest. One that is deleted can be brought back until the list closes. */
export function Drafts() {
  const [families] = useState(() => [...Map.groupBy(drafts(), nameOf).values()]);
  return (
    <div class="cards">
      {families.map((family) => {
        const [latest, ...earlier] = family.map((x) => <Entry key={x.id} listed={x} preview={ownLine(x, family)} />);
        return (
          <>
            {latest}
            {earlier.length > 0 && (
              <details>
                <summary>{earlier.length} earlier</summary>
                {earlier}
              </details>
            )}
          </>
        );
      })}
      <p class="empty">{KEEPING}</p>
    </div>
  );
}

function nameOf(draft: Draft): string {
  return draft.file ?? titleOf(draft.work.program);
}

/** This gives the line of a draft that the fewest of its `family` have, and of several such the last. */
function ownLine(draft: Draft, family: Draft[]): string {
  const others = family.map(({ work }) => new Set(work.program.split("\n")));
  const lines = draft.work.program.split("\n").filter((line) => line.trim());
  const ranked = lines.map((line) => ({ line, count: others.filter((other) => other.has(line)).length }));
  return (
    ranked
      .sort((a, b) => b.count - a.count)
      .at(-1)
      ?.line.slice(0, LONGEST_PREVIEW) ?? ""
  );
}

function Entry({ listed, preview }: { listed: Draft; preview: string }) {
  const [draft, setDraft] = useState(listed);
  const [isDeleted, setDeleted] = useState(false);
  const title = nameOf(draft);
  function toggle() {
    if (isDeleted) setDraft({ ...draft, id: rescue(draft) });
    else {
      setDraft(draftAt(draft.id) ?? draft); // another tab may have changed it since it was listed
      discard(draft.id);
    }
    setDeleted(!isDeleted);
  }
  function resume() {
    const latest = draftAt(draft.id) ?? draft;
    open(latest.work, latest);
  }
  return (
    <div class="draft">
      <button type="button" class="card" disabled={isDeleted} onClick={resume}>
        <strong>{title}</strong> <Code text={preview} />{" "}
        <span>{new Date(draft.saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</span>
      </button>
      <button type="button" aria-label={`${isDeleted ? "Bring back" : "Delete"} ${title}`} onClick={toggle}>
        {isDeleted ? "Bring back" : "Delete"}
      </button>
    </div>
  );
}
