// This is the back end of the static site. Each request has a Python to itself, which is ended if nobody waits for its
// answer. A spare one is kept ready for that, and for a download during a run.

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
const MOST_IDLE = 2;
const MEGABYTE = 1e6;

const prepared: { guide: Guide; outline: Outline; results: Results } = JSON.parse(release.prepared);
/** These libraries have been downloaded. Each comes after those that it needs. */
const libraries = new Set<string>();
/** The last of these is the one that was used last, which remembers the latest run. */
let idle = [new Python()];

function keep(pythons: Python[]): void {
  idle = pythons.filter((python) => !python.isEnded);
  for (const python of idle.splice(0, Math.max(idle.length - MOST_IDLE, 0))) python.end();
}

/** This sees that there is a Python besides the one in `use`, with the same libraries. */
function prepareSpare(use: Python): void {
  keep(idle);
  const spare = idle.find((python) => python !== use) ?? new Python();
  if (!idle.includes(spare)) idle.unshift(spare);
  spare.ready(libraries).catch(() => spare.end());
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
  const aborted = new Promise((_, reject) => (signal?.aborted ? reject() : signal?.addEventListener("abort", reject)));
  await Promise.race([work, aborted]).finally(() => clearInterval(clock));
}

async function load(python: Python, name: string, listener: Listener): Promise<void> {
  const library = release.libraries[name];
  if (!library) return;
  for (const other of library.needs) await load(python, other, listener);
  await waitFor(download(library), library.title, [library], listener);
  await waitFor(python.ready(libraries.add(name)), library.title, [], listener);
}

/** The result is the reply, or the name of a library that must be loaded first. */
async function attempt<T>(
  python: Python,
  request: string,
  { signal, onNote }: Listener,
): Promise<T | Failure | string> {
  signal?.throwIfAborted();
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
  signal?.throwIfAborted();
  return needed ?? reply;
}

async function exchange<T>(request: string, listener: Listener): Promise<T | Failure> {
  await new Promise((resolve) => setTimeout(resolve)); // for a request that was just aborted to give back its Python
  listener.signal?.throwIfAborted();
  keep(idle);
  const python = idle.pop() ?? new Python();
  try {
    await waitFor(python.ready(libraries), "Python", Object.values(release.core), listener);
    for (;;) {
      const clock = setTimeout(prepareSpare, SPARE_DELAY, python);
      const outcome = await attempt<T>(python, request, listener);
      if (typeof outcome !== "string") return outcome;
      clearTimeout(clock);
      await load(python, outcome, listener);
    }
  } finally {
    keep([...idle, python]);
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
  libraries.clear();
  const hint = "Reload the page. If that does not help, try a later browser, and one that allows WebAssembly.";
  return failure(`Python could not start: ${error.message.trim().split("\n").at(-1)}`, hint);
}

/** The first example, as it is first shown, was answered when the site was built. */
function isPrepared(request: object): boolean {
  const first = workOn(prepared.guide.examples[0]?.program ?? "");
  return Object.entries(first).every(([key, value]) => Reflect.get(request, key) === value);
}

export const backend: Backend = {
  async ask(ask, request, listener = {}) {
    type Own = Reply<typeof ask>;
    if (ask === "guide") return prepared.guide as unknown as Own;
    if (ask === "results" && isPrepared(request)) {
      await null; // as any other answer would, it comes after the request has been made
      listener.onNote?.({ outline: prepared.outline });
      return prepared.results as Own;
    }
    const reply = exchange<Own>(JSON.stringify({ ...request, ask }), listener);
    return reply.then(withAdvice, (error) => (listener.signal?.aborted ? Promise.reject(error) : unloaded(error)));
  },
  watch(onChange) {
    addEventListener("online", () => onChange(null));
  },
};
