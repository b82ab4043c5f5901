// This module holds the work in this tab, and keeps it in a draft and in the address.
//
// Every edit goes at once to a draft, whose id is in the tab's history entry, and soon after to the address. Whatever is
// opened gets a new entry and, once it is edited, a new draft. So nothing is written over, and Back goes back.
//
// Two tabs can have one draft. When one changes or deletes it, the other puts its own text in a draft again: at once if
// it is showing that text, and otherwise from its copy, when a reload, Back or Forward shows it.

import { batch, signal } from "@preact/signals";
import { askToKeep, copyAt, type Draft, discard, draftAt, drafts, keep, keepCopy, rescue, watchDrafts } from "./drafts";
import { newId } from "./ids";
import { BadLink, fragmentOf, workIn } from "./link";
import { notice } from "./notices";
import type { Work } from "./protocol";
import { workOn } from "./work";

const ADDRESS_DELAY = 300; // browsers limit how often a page may change it

export const work = signal<Work>(workOn(""));
export const fileName = signal<string | null>(null);
/** This count goes up whenever other work is opened. */
export const openings = signal(0);

let draft: Draft | null = null;
/** A new tab borrows the latest draft: it shows the text, but an edit of that starts another draft. */
let isBorrowed = false;
let addressTimer = 0;

watchDrafts((id) => id === draft?.id && secure());
addEventListener("pageshow", secure); // a page that the browser had put by for Back has missed what other tabs did

export function change(changes: Partial<Work>): void {
  work.value = { ...work.value, ...changes };
  if ("program" in changes || "tables" in changes || (draft && !isBorrowed)) save();
  else if (draft) attach({ ...draft, work: work.value }, true);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(updateAddress, ADDRESS_DELAY);
}

export function switchTo(anydice: boolean): void {
  change({ anydice, digits: null });
}

/** This says whether a name of the guide belongs to the language that is switched on. */
export function isInUse({ group }: { group: string }): boolean {
  return (group === "AnyDice") === work.value.anydice;
}

/** The next edit starts a new draft with no file's name, as it should when most of a program is typed over. */
export function branch(): void {
  draft = null;
  fileName.value = null;
}

/** This ties the tab and its history entry to a draft, or to none. */
function attach(next: Draft | null, borrowed = false): void {
  draft = next;
  isBorrowed = borrowed;
  if (next) keepCopy(next);
  const state = next && { draft: next.id, isBorrowed };
  if (JSON.stringify(state) !== JSON.stringify(history.state)) history.replaceState(state, "");
}

function save(): void {
  // If another tab has changed this draft, the two go separate ways.
  const own = draft && !isBorrowed && draftAt(draft.id)?.work.program === draft.work.program ? draft : null;
  const next = { id: own?.id ?? newId(), work: work.value, file: fileName.value, saved: Date.now() };
  try {
    if (next.work.program.trim()) keep(next);
    else discard(next.id);
    attach(next);
    askToKeep();
  } catch {
    reportUnkept();
  }
}

/** If the tab's text was in a draft and is now in none, this puts it in one. */
function secure(): void {
  if (!draft?.work.program.trim()) return;
  try {
    attach({ ...draft, id: rescue(draft) }, isBorrowed);
  } catch {
    reportUnkept();
  }
}

function reportUnkept(): void {
  attach(null); // so that a reload reads the address, and not an older draft
  notice.value = "This browser will not keep your work: its storage is full or off. Save it, or delete some drafts.";
}

async function updateAddress(): Promise<void> {
  const current = work.value;
  const fragment = await fragmentOf(current);
  if (current === work.value) history.replaceState(history.state, "", fragment);
}

export async function link(): Promise<string> {
  return new URL(await fragmentOf(work.value), location.href).href;
}

function show(opened: Work, from: Draft | null, file = from?.file ?? null, borrowed = false): void {
  clearTimeout(addressTimer);
  attach(from, borrowed);
  secure();
  batch(() => {
    work.value = opened;
    fileName.value = file;
    openings.value++;
  });
}

/** A new program is opened. The form of amounts is the person's taste, so it stays. */
export function begin(program: string, anydice = false, file?: string): void {
  open({ ...workOn(program), form: work.value.form, anydice }, null, file);
}

export function open(opened: Work, from: Draft | null = null, file?: string): void {
  history.pushState(null, "", location.pathname);
  notice.value = null;
  show(opened, from, file);
  void updateAddress();
}

/** The tab shows what its history entry holds, or else the latest draft, or else the work that is given. */
export async function restore(otherwise: Work): Promise<void> {
  clearTimeout(addressTimer); // or the work that is being left could write over this entry's address
  const own = copyAt(history.state?.draft);
  notice.value = null;
  if (!own && location.hash) {
    try {
      return show(await workIn(location.hash), null);
    } catch (error) {
      if (!(error instanceof BadLink)) throw error;
      notice.value = error.message;
    }
  }
  const isLinkBad = notice.value !== null;
  const latest = own ?? drafts()[0] ?? null;
  show(latest?.work ?? otherwise, latest, latest?.file, !own || history.state.isBorrowed === true);
  if (!isLinkBad) await updateAddress();
}
