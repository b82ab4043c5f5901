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
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(capped());
    return workFrom(await new Response(unpacked).json());
  } catch {
    throw new BadLink("This link is damaged, so its program cannot be read. It may have been cut short.");
  }
}

/** This stream caps what a link unpacks to, which could be a thousand times its length. */
function capped(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new RangeError("The work is too long.");
      stream.enqueue(chunk);
    },
  });
}
