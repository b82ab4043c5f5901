// Work is a program with its settings, as links and drafts keep it.

import { FORMS, type Range, TAILS, type Work } from "./protocol";

const MOST_DIGITS = 10_000;

export function workOn(program: string): Work {
  return workFrom({ program });
}

/** Reading work throws if it has no program. A setting that is missing or unknown is the usual one. */
export function workFrom(data: Partial<Record<keyof Work, unknown>>): Work {
  if (typeof data.program !== "string") throw new TypeError("There is no program.");
  return {
    program: data.program.replace(/\r\n?/g, "\n"),
    form: FORMS.find((form) => form === data.form) ?? null,
    tail: TAILS.find((tail) => tail === data.tail) ?? null,
    full: data.full === true,
    together: data.together === true,
    anydice: data.anydice === true,
    digits: data.anydice === true && areDigits(data.digits) ? data.digits : null,
    tables: isRecordOf(data.tables, (text) => typeof text === "string") ? data.tables : null,
    ranges: isRecordOf(data.ranges, isRange) ? data.ranges : null,
  };
}

function isRecordOf<T>(data: unknown, isItem: (item: unknown) => item is T): data is Record<string, T> {
  return data instanceof Object && !Array.isArray(data) && Object.values(data).every(isItem);
}

function isRange(data: unknown): data is Range {
  return Array.isArray(data) && data.length === 3 && data.every(Number.isSafeInteger);
}

/** Only digits that Oddly accepts are kept, since no edit of the program could mend the error for any other. */
function areDigits(digits: unknown): digits is number {
  return typeof digits === "number" && Number.isInteger(digits) && digits >= 1 && digits <= MOST_DIGITS;
}

/** A program's title is its first line with a word in it, other than a setting, which is mostly a comment. */
export function titleOf(program: string): string {
  const line = program.replace(/^:digits.*/gm, "").match(/[^\s#\\][^\\\n]{0,59}/u);
  return line ? line[0].trim() : "Untitled";
}
