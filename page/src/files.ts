// Programs and CSV files are opened here, programs are saved, and results are downloaded.

import { toBase64 } from "./base64";
import type { Editor } from "./editor/editor";
import { notice } from "./notices";
import type { Backend, Copy, Failure, Part, Run } from "./protocol";
import { pngOf, svgOf, svgOfPart } from "./results/pictures";
import { titleOf } from "./work";
import { begin, change, fileName, work } from "./workspace";

const LONGEST_FILE = 20_000_000;
const NOTICEABLE = 400;
const TYPES = { csv: "text/csv", svg: "image/svg+xml", png: "image/png", html: "text/html" };
const SUFFIXES: Record<Copy, string> = { whole: "", "no-code": "-answers", questions: "-worksheet" };

export type Format = Exclude<keyof typeof TYPES, "html"> | Copy;

/** Programs are opened first, so that any CSV files go with the last of them. */
export async function openFiles(backend: Backend, editor: Editor, files: Iterable<File>): Promise<void> {
  const inTurn = [...files].sort((a, b) => Number(isTable(a)) - Number(isTable(b)));
  for (const file of inTurn) await openFile(backend, editor, file);
}

function isTable(file: File): boolean {
  return /\.csv$/i.test(file.name);
}

async function openFile(backend: Backend, editor: Editor, file: File): Promise<void> {
  if (/\.(xlsx?|ods|numbers)$/i.test(file.name)) {
    notice.value = `${file.name} is a workbook. Save its sheet as CSV, and open that.`;
    return;
  }
  if (file.size > LONGEST_FILE) {
    notice.value = `${file.name} is too long to open.`;
    return;
  }
  const data = toBase64(new Uint8Array(await file.arrayBuffer()));
  // Oddly reads it, so that a file means the same here as on the command line.
  const waiting = `Opening ${file.name}…`;
  const clock = setTimeout(() => (notice.value = waiting), NOTICEABLE);
  const reply = await backend.ask("text", { name: file.name, data }).catch(() => null);
  clearTimeout(clock);
  if (notice.value === waiting) notice.value = null;
  const anydice = /\.anydice$/i.test(file.name) || (work.value.anydice && !/\.(odds|py)$/i.test(file.name));
  if (!reply || reply.error) complain(reply);
  else if (isTable(file)) {
    editor.readTable(file.name);
    change({ tables: { ...work.value.tables, [file.name]: reply.text } });
  } else begin(reply.text, anydice, file.name);
}

export function saveProgram(): void {
  const { program, anydice } = work.value;
  give(new Blob([program], { type: "application/octet-stream" }), `${stem(program)}.${anydice ? "anydice" : "odds"}`);
}

/** This downloads the part at a place among the results of a run, or all of them if the place is null. */
export async function download(backend: Backend, run: Run, format: Format, place: number | null, part?: Part) {
  const [suffix, type] = isCopy(format) ? [SUFFIXES[format], "html" as const] : [place ? `-${place + 1}` : "", format];
  const name = `${stem(run.program)}${suffix}.${type}`;
  const save = (...content: BlobPart[]) => give(new Blob(content, { type: TYPES[type] }), name);
  if (format === "csv") {
    const reply = await backend.ask("csv", { ...run, part: place }).catch(() => null);
    if (reply && !reply.error)
      save("\ufeff", reply.text); // without the mark, Excel takes it for an older encoding
    else complain(reply);
  } else if (isCopy(format)) {
    const reply = await backend.ask("handout", { ...run, copy: format }).catch(() => null);
    if (reply && !reply.error) save(...reply.html.map((html, n) => html + svgOf(reply.pictures[n])), "\n");
    else complain(reply);
  } else if (part) save(format === "svg" ? svgOfPart(part) : await pngOf(svgOfPart(part)));
}

function isCopy(format: Format): format is Copy {
  return format in SUFFIXES;
}

/** A failure becomes a notice. If there was no reply at all, the page says already that Oddly has gone. */
function complain(failure: Failure | null): void {
  if (failure) notice.value = `${failure.error.message} ${failure.error.hint}`;
}

function stem(program: string): string {
  const words = titleOf(program)
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return fileName.value?.replace(/\.[^.]*$/, "") || words?.slice(0, 5).join("-") || "oddly";
}

function give(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
