import { useState } from "preact/hooks";
import { type Draft, discard, draftAt, drafts, rescue } from "../drafts";
import { titleOf } from "../work";
import { open } from "../workspace";

const LONGEST_PREVIEW = 60;

/** A draft that is deleted stays in the list, and can be brought back, until the list is closed. */
export function Drafts() {
  const [all] = useState(drafts);
  if (!all.length) return <p class="empty">Whatever you edit is kept here, in this browser.</p>;
  return (
    <ul class="cards">
      {all.map((draft) => (
        <Entry key={draft.id} listed={draft} />
      ))}
    </ul>
  );
}

function Entry({ listed }: { listed: Draft }) {
  const [draft, setDraft] = useState(listed);
  const [isDeleted, setDeleted] = useState(false);
  const title = draft.file ?? titleOf(draft.work.program);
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
    <li>
      <button type="button" class="card" disabled={isDeleted} onClick={resume}>
        <strong>{title}</strong> <code>{draft.work.program.trim().split("\n").at(-1)?.slice(0, LONGEST_PREVIEW)}</code>{" "}
        <span>{new Date(draft.saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</span>
      </button>
      <button type="button" aria-label={`${isDeleted ? "Bring back" : "Delete"} ${title}`} onClick={toggle}>
        {isDeleted ? "Bring back" : "Delete"}
      </button>
    </li>
  );
}
