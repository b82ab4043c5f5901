// Each pack is downloaded once, whatever becomes of the request that wanted it, and is kept for later visits.

import { siteCache } from "./cache";
import type { Pack } from "./release";

/** The host has no such pack, which means that it has a later release. */
export class Replaced extends Error {}

const LONGEST_SILENCE = 20_000;
const GONE = [403, 404, 410]; // S3 gives the first for a missing file

const downloads = new Map<Pack, Promise<Blob>>();
const arrived = new Map<Pack, number>();

export function download(pack: Pack): Promise<Blob> {
  const whole = downloads.get(pack) ?? fetched(pack);
  downloads.set(pack, whole);
  whole.catch(() => downloads.delete(pack));
  return whole;
}

export function bytesArrived(pack: Pack): number {
  return arrived.get(pack) ?? 0;
}

async function fetched(pack: Pack): Promise<Blob> {
  // A browser has no cache for a site without HTTPS, and may refuse one to any site.
  const cache = isSecureContext ? await siteCache(location.href).catch(() => null) : null;
  const kept = await cache?.match(pack.file).catch(() => null);
  const stall = new AbortController();
  let clock = setTimeout(() => stall.abort(), LONGEST_SILENCE);
  arrived.set(pack, 0);
  const response = kept ?? (await fetch(pack.file, { signal: stall.signal }));
  if (!response.ok) throw GONE.includes(response.status) ? new Replaced() : new Error(response.statusText);
  const counter = new TransformStream<Uint8Array>({
    transform(chunk, stream) {
      clearTimeout(clock);
      clock = setTimeout(() => stall.abort(), LONGEST_SILENCE);
      arrived.set(pack, bytesArrived(pack) + chunk.length);
      stream.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob();
  if (blob.size !== pack.size) throw new Replaced(); // some hosts give a page in place of a missing file
  if (!kept) await cache?.put(pack.file, new Response(blob)).catch(() => null);
  return blob;
}
