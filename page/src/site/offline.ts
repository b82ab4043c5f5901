// This service worker keeps one whole release, for visits with no network.
//
// The page comes from the host whenever that answers, and names files whose contents never change. A later release's
// worker takes over only when no tab uses this one, and only then are this one's files let go.

import { siteCache } from "./cache";

declare const KEPT: { page: string; hashes: Record<string, string>; others: string[] };
// TypeScript cannot check a page and a service worker together, so this says what little is used of the second.
type Lasting = { waitUntil(work: Promise<unknown>): void };
declare const self: {
  clients: { claim(): Promise<void> };
  addEventListener(type: "install" | "activate", listener: (event: Lasting) => void): void;
  addEventListener(
    type: "fetch",
    listener: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void,
  ): void;
};

const PATIENCE = 3000;
const home = new URL(".", location.href).href;

async function fill(): Promise<void> {
  const cache = await siteCache(home);
  for (const [file, integrity] of Object.entries(KEPT.hashes)) {
    if (!(await cache.match(file))) await cache.add(new Request(file, { integrity }));
  }
}

async function takeOver(): Promise<void> {
  const cache = await siteCache(home);
  const own = [...Object.keys(KEPT.hashes), ...KEPT.others].map((file) => home + file);
  for (const request of await cache.keys()) if (!own.includes(request.url)) await cache.delete(request);
  await self.clients.claim();
}

async function latestPage(address: string): Promise<Response> {
  const signal = AbortSignal.timeout(PATIENCE);
  const response = await fetch(address, { cache: "no-cache", redirect: "manual", signal }).catch(() => null);
  if (response && response.status < 500) return response;
  return new Response(KEPT.page, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}

self.addEventListener("install", (event) => event.waitUntil(fill()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.replace(home, "").replace(/[?#].*/, "");
  if (request.mode === "navigate" && ["", "index.html"].includes(path)) event.respondWith(latestPage(request.url));
  else if (path in KEPT.hashes) {
    event.respondWith(siteCache(home).then(async (cache) => (await cache.match(path)) ?? fetch(request)));
  }
});
