// A link's fragment is `#v1=` and then the work: JSON, in UTF-8, compressed by zlib, in URL-safe base 64.
// People keep links, so every version must go on opening. The checksum of zlib shows any damage.

import { fromBase64, toBase64 } from "./base64";
import type { Work } from "./protocol";
import { workFrom } from "./work";

const VERSION = 1;
const MOST_BYTES = 4_000_000;

export class BadLink extends Error {}

export async function fragmentOf(work: Work): Promise<string> {
  const json = JSON.stringify(work, (_, value) => (value === null || value === false ? undefined : value));
  const packed = new Blob([json]).stream().pipeThrough(new CompressionStream("deflate"));
  const text = toBase64(new Uint8Array(await new Response(packed).arrayBuffer()));
  // The last mark keeps a chat program from taking a final `-` or `_` for punctuation.
  return `#v${VERSION}=${text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}.z`;
}

export async function workIn(fragment: string): Promise<Work> {
  const [, version, text = ""] = fragment.match(/^#v(\d+)(?:=|%3D)([\w-]*)/i) ?? [];
  if (Number(version) > VERSION) throw new BadLink("This link was made by a later Oddly. Upgrade to open it.");
  try {
    const bytes = fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
    return workFrom(JSON.parse(await (await unpacked(new Blob([bytes]))).text()));
  } catch {
    throw new BadLink("This link is damaged, so its program cannot be read. It may have been cut short.");
  }
}

/** What a link unpacks to is capped, since it could be a thousand times its length. */
async function unpacked(packed: Blob): Promise<Blob> {
  const reader = packed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  for (let size = 0; size <= MOST_BYTES; ) {
    const { done, value } = await reader.read();
    if (done) return new Blob(chunks);
    chunks.push(value);
    size += value.length;
  }
  throw new RangeError("The work is too long.");
}
