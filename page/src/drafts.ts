// Drafts are kept in the browser's storage, each under its own key, so that tabs do not write over each other.
// A tab also has its own copy of each draft that it has shown, which no other tab can change.

import { newId } from "./ids";
import type { Work } from "./protocol";
import { workFrom } from "./work";

const PREFIX = "oddly.v1.draft.";

/** A draft's `file` is the name that it was opened under. */
export interface Draft {
  id: string;
  work: Work;
  file: string | null;
  saved: number;
}

export function draftAt(id: string, storage: "localStorage" | "sessionStorage" = "localStorage"): Draft | null {
  try {
    const { file, saved, ...work } = JSON.parse(window[storage].getItem(PREFIX + id) ?? "");
    return { id, work: workFrom(work), file: typeof file === "string" ? file : null, saved: Number(saved) || 0 };
  } catch {
    return null;
  }
}

/** This gives all drafts, the latest first. */
export function drafts(): Draft[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap((key) => draftAt(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.saved - a.saved);
  } catch {
    return []; // storage is switched off
  }
}

/** This throws if storage is full or switched off. */
export function keep({ id, work, file, saved }: Draft, storage = localStorage): void {
  storage.setItem(PREFIX + id, JSON.stringify({ ...work, file, saved }));
}

let hasAsked = false;

/** A browser may clear a site's storage when it is short of room, unless it has agreed not to. */
export function askToKeep(): void {
  if (!hasAsked) void navigator.storage?.persist?.().catch(() => false);
  hasAsked = true;
}

/** This makes sure that some draft has this one's program, writing over none, and gives that draft's id. */
export function rescue(draft: Draft): string {
  const isSame = (other: Draft | null) => other?.work.program === draft.work.program;
  if (isSame(draftAt(draft.id))) return draft.id;
  const twin = drafts().find(isSame);
  if (twin) return twin.id;
  // Tabs that rescue the same text at the same moment choose the same id.
  const id = [draft.id, String(draft.saved)].find((id) => !draftAt(id)) ?? newId();
  keep({ ...draft, id });
  return id;
}

export function discard(id: string): void {
  localStorage.removeItem(PREFIX + id);
  sessionStorage.removeItem(PREFIX + id);
}

/** This keeps the tab's own copy of a draft. If there is no room, it leaves no older copy either. */
export function keepCopy(draft: Draft): void {
  try {
    sessionStorage.removeItem(PREFIX + draft.id);
    keep(draft, sessionStorage);
  } catch {
    // A reload then reads the draft itself.
  }
}

/** This gives the draft as the tab last had it, or as it is now if the tab has no copy. */
export function copyAt(id: string): Draft | null {
  return draftAt(id, "sessionStorage") ?? draftAt(id);
}

/** The listener is called with a draft's id whenever another tab changes or deletes that draft. */
export function watchDrafts(listener: (id: string) => void): void {
  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)));
}
