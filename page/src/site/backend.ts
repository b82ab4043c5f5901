// This is the back end of the static site. Requests take turns in one Python, which is ended if nobody waits for its
// answer. A spare one is kept ready to take its place.

import { failure } from "../problems";
import type { Backend, Failure, Guide, Listener, Note, Outline, Reply, Results } from "../protocol";
import { workOn } from "../work";
import { bytesArrived, download, Replaced } from "./downloads";
import { Ended, Python } from "./python";
import { type Pack, release } from "./release";

const SECONDS = 60;
const GRACE = 3; // seconds past its limit, in which Python can still give a refusal of its own
const REPORT_INTERVAL = 100;
const SPARE_DELAY = 1000; // so that starting a spare does not slow down the answer that is being waited for
const MEGABYTE = 1e6;

const prepared: { guide: Guide; outline: Outline; results: Results } = JSON.parse(release.prepared);
/** These libraries have been downloaded. Each comes after those that it needs. */
const libraries = new Set<string>();
let current = new Python();
let spare: Python | null = null;
let turn: Promise<unknown> = Promise.resolve();

function renew(): void {
  if (!current.isEnded) return;
  current = spare && !spare.isEnded ? spare : new Python();
  spare = null;
}

function prepareSpare(): void {
  spare ??= new Python();
  spare.ready(libraries).catch(() => (spare = null));
}

/** The listener is told how far the `packs` have come until the `work` ends. Aborting ends only the wait. */
async function waitFor(work: Promise<unknown>, title: string, packs: Pack[], { signal, onNote }: Listener) {
  const total = packs.reduce((sum, pack) => sum + pack.size, 0);
  const clock = setInterval(() => {
    const done = packs.reduce((sum, pack) => sum + bytesArrived(pack), 0);
    const phase = done < total ? `Downloading ${title}, ${(total / MEGABYTE).toFixed(1)} MB` : `Starting ${title}`;
    const amounts = done < total ? { done, total } : { done: 0, total: null };
    onNote?.({ progress: { phase, ...amounts, boundsHelp: false, line: null } });
  }, REPORT_INTERVAL);
  const aborted = new Promise((_, reject) => signal?.addEventListener("abort", reject));
  await Promise.race([work, aborted]).finally(() => clearInterval(clock));
}

async function load(name: string, listener: Listener): Promise<void> {
  const library = release.libraries[name];
  if (!library) return;
  for (const other of library.needs) await load(other, listener);
  const work = download(library).then(() => current.ready(libraries.add(name)));
  await waitFor(work, library.title, [library], listener);
}

/** The result is the reply, or the name of a library that must be loaded first. */
async function attempt<T>(request: string, { signal, onNote }: Listener): Promise<T | Failure | string> {
  signal?.throwIfAborted();
  const python = current;
  const end = () => python.end();
  let reply: T | Failure = tooLarge("This needs more memory, or deeper calls, than a browser allows.");
  const overdue = () => {
    reply = tooLarge(`This takes more than ${SECONDS} seconds.`);
    end();
  };
  const clock = setTimeout(overdue, 1000 * (SECONDS + GRACE));
  signal?.addEventListener("abort", end);
  const onLine = (line: string) => {
    const message: { note: Note } | { reply: T } = JSON.parse(line);
    if ("note" in message) onNote?.(message.note);
    else reply = message.reply;
  };
  const needed = await python.take(request, SECONDS, onLine).catch(() => null);
  clearTimeout(clock);
  signal?.removeEventListener("abort", end);
  renew();
  signal?.throwIfAborted();
  return needed ?? reply;
}

async function exchange<T>(request: string, listener: Listener): Promise<T | Failure> {
  listener.signal?.throwIfAborted();
  renew();
  await waitFor(current.ready(libraries), "Python", Object.values(release.core), listener);
  for (;;) {
    const clock = setTimeout(prepareSpare, SPARE_DELAY);
    const outcome = await attempt<T>(request, listener);
    if (typeof outcome !== "string") return outcome;
    clearTimeout(clock);
    await load(outcome, listener);
  }
}

function tooLarge(message: string): Failure {
  return failure(message, "", true);
}

/** There is no server whose limits could be raised, so a hint says how to install Oddly instead. */
function withAdvice<T extends Failure | { error?: null }>(reply: T): T {
  if (!reply.error) return reply;
  const own = reply.error.hint.replace(/`oddly serve --max-[^.]*\./, "").trim();
  const advice =
    "This is too large for a browser. An installed Oddly can do more: with Python 3.11 or later, " +
    `run \`pipx install ${new URL(release.wheel, location.href)}\`, and then \`oddly serve\`.`;
  return { ...reply, error: { ...reply.error, hint: reply.error.isTooLarge ? `${own} ${advice}`.trim() : own } };
}

function unloaded(error: unknown): Failure {
  if (error instanceof Replaced) return failure("This site has been updated.", "Reload the page. Your work is kept.");
  if (!(error instanceof Ended)) {
    return failure(
      "This needs a part of Oddly that could not be downloaded.",
      "Check the connection, and run it again.",
    );
  }
  current.end();
  libraries.clear();
  const hint = "Reload the page. If that does not help, try a later browser, and one that allows WebAssembly.";
  return failure(`Python could not start: ${error.message.trim().split("\n").at(-1)}`, hint);
}

/** The first example, as it is first shown, was answered when the site was built. */
function isPrepared(request: object): boolean {
  const first = workOn(prepared.guide.examples[0]?.program ?? "");
  return Object.entries(first).every(([key, value]) => Reflect.get(request, key) === value);
}

/** This resolves once the first Python has all its files and has started. */
export const started = current.ready([]);

export const backend: Backend = {
  async ask(ask, request, listener = {}) {
    type Own = Reply<typeof ask>;
    if (ask === "guide") return prepared.guide as unknown as Own;
    if (ask === "results" && isPrepared(request)) {
      await null; // as any other answer would, it comes after the request has been made
      listener.onNote?.({ outline: prepared.outline });
      return prepared.results as Own;
    }
    const reply = turn.then(() => exchange<Own>(JSON.stringify({ ...request, ask }), listener));
    turn = reply.catch(() => null);
    return reply.then(withAdvice, (error) => (listener.signal?.aborted ? Promise.reject(error) : unloaded(error)));
  },
  watch(onChange) {
    addEventListener("online", () => onChange(null));
  },
};
