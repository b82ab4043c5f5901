// This Web Worker runs Python. It does one order at a time, and says when each is done.

import { type Lockfile, loadPyodide, type PyodideAPI } from "pyodide";
// @ts-expect-error Pyodide has no types for this file.
import createPyodideModule from "pyodide/pyodide.asm.mjs";

export type Order =
  | { start: Record<"runtime" | "python" | "oddly", Blob> }
  | { load: string; pack: Blob }
  | { request: string; absent: string[]; seconds: number };
/** A request that is done has sent its lines, or else names the module that it needs. After a fault, nothing works. */
export type Word = { line: string } | { done: string | null } | { fault: string };

declare const LOCK: Lockfile;
const HOME = "/packs";

let python: PyodideAPI;

const say = (word: Word) => postMessage(word);
const fail = (error: unknown) => say({ fault: String(error) });

async function start(packs: Record<"runtime" | "python" | "oddly", Blob>): Promise<void> {
  // Pyodide fetches its two files. They are here already, and nothing else is to be reached.
  globalThis.fetch = async (address) => {
    const pack = String(address).endsWith(".wasm") ? packs.runtime : packs.python;
    const headers = { "Content-Type": "application/wasm" };
    return new Response(pack.stream().pipeThrough(new DecompressionStream("gzip")), { headers });
  };
  // It would wait for ever in a browser that cannot compile it.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...values) => instantiate(...values).catch((x) => new Promise(() => fail(x)));
  const env = { PYTHONPATH: HOME, XDG_CACHE_HOME: `${HOME}/cache` };
  python = await loadPyodide({ indexURL: "/", lockFileContents: LOCK, createPyodideModule, env });
  await load("oddly.web.browser", packs.oddly);
}

async function load(name: string, pack: Blob): Promise<void> {
  python.unpackArchive(await pack.arrayBuffer(), "zstdtar", { extractDir: HOME });
  python.runPython(`import importlib; importlib.invalidate_caches(); import ${name}`);
}

async function obey(order: Order): Promise<string | null> {
  if ("start" in order) await start(order.start);
  else if ("load" in order) await load(order.load, order.pack);
  else {
    const { take } = python.pyimport("oddly.web.browser");
    return take(order.request, order.absent, order.seconds, (line: string) => say({ line })) ?? null;
  }
  return null;
}

addEventListener("message", ({ data }) => obey(data).then((done) => say({ done }), fail));
