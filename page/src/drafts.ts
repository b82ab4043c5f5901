// Drafts in the browser's storage, each under a key of its own, so that tabs do not write over each other.

import type { Work } from "./protocol";
import { workFrom } from "./work";

const PREFIX = "oddly.v1.draft.";

/** `file` is the name that it was opened under. */
export interface Draft {
  id: string;
  work: Work;
  file: string | null;
  saved: number;
}

export function draftAt(id: string): Draft | null {
  try {
    const { file, saved, ...work } = JSON.parse(localStorage.getItem(PREFIX + id) ?? "");
    return { id, work: workFrom(work), file: typeof file === "string" ? file : null, saved: Number(saved) || 0 };
  } catch {
    return null;
  }
}

/** The latest first. */
export function drafts(): Draft[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.flatMap((key) => draftAt(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.saved - a.saved);
  } catch {
    return []; // storage is switched off
  }
}

/** Throws if storage is full or switched off. */
export function keep({ id, work, file, saved }: Draft): void {
  localStorage.setItem(PREFIX + id, JSON.stringify({ ...work, file, saved }));
}

export function discard(id: string): void {
  localStorage.removeItem(PREFIX + id);
}
