// This is the backend that `oddly serve` gives. No other module knows that there is a server.

import { failure } from "./problems";
import type { Backend, Failure, Listener, Note } from "./protocol";

const HEARTBEAT = 2000;
const PATIENCE = 4000; // a suspended server accepts a connection, and never answers
const USUAL_PORT = "8620";
const COMMAND = location.port === USUAL_PORT ? "oddly serve" : `oddly serve --port ${location.port || 80}`;
const ABSENCE =
  "The server has stopped, or is suspended. Your work is kept in this browser. " +
  `Resume it or run \`${COMMAND}\` again, and this page will carry on.`;

let token = "";
let isThere = true;
let onChange = (_reason: string | null) => {};

function setReachable(now: boolean): void {
  if (now === isThere) return;
  isThere = now;
  onChange(now ? null : ABSENCE);
}

/** A server that was started again has another token. */
async function greet(): Promise<void> {
  token = (await (await fetch("token", { signal: AbortSignal.timeout(PATIENCE) })).json()).token;
  setReachable(true);
}

async function post(body: string, signal?: AbortSignal): Promise<Response> {
  const send = () => fetch("ask", { method: "POST", headers: { Authorization: `Bearer ${token}` }, body, signal });
  if (!token) await greet();
  const response = await send();
  return response.status === 401 ? greet().then(send) : response;
}

async function* lines(body: ReadableStream<BufferSource>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const [first, ...others] = chunk.value.split("\n");
    rest += first;
    for (const next of others) {
      yield rest;
      rest = next;
    }
  }
}

async function refusal(response: Response): Promise<Failure> {
  return response.status === 413
    ? failure("This is too long for the server to take.", "`oddly serve --max-source N` sets the limit.")
    : failure(`The server refused: ${await response.text()}`, "");
}

async function exchange<T>(request: object, { signal, onNote }: Listener): Promise<T | Failure> {
  const response = await post(JSON.stringify(request), signal);
  if (!response.ok || !response.body) return refusal(response);
  let reply: T | undefined;
  // It is read to its end, since hanging up sooner would kill the worker.
  for await (const line of lines(response.body)) {
    const message: { note?: Note; reply?: T } = JSON.parse(line);
    if (message.note) onNote?.(message.note);
    reply = message.reply;
  }
  if (!reply) throw new Error("The reply was cut short.");
  return reply;
}

export const backend: Backend = {
  async ask(ask, request, listener = {}) {
    try {
      return await exchange({ ...request, ask }, listener);
    } catch (error) {
      if (!listener.signal?.aborted) setReachable(false);
      throw error;
    }
  },
  watch(listener) {
    onChange = listener;
    setInterval(() => document.hidden || greet().catch(() => setReachable(false)), HEARTBEAT);
  },
};
