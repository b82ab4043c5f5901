// A browser would draw `קוביה = 2d6` as one right-to-left run, with `2` on the far side of the name. So each token
// that has such letters is isolated, and the line keeps its order.

const RIGHT_TO_LEFT =
  "[\\u0590-\\u08ff\\u200f\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]";
const WORD = "[\\p{L}\\p{M}\\p{N}_\\u200c\\u200d]";
const ANY = new RegExp(RIGHT_TO_LEFT, "u");

/** A token is a comment, a text in quotes, or a word. Right-to-left words with only spaces between them are one. */
export const TOKEN = new RegExp(
  `(#.*|"[^"\\n]*"?|'[^'\\n]*'?|${RIGHT_TO_LEFT}${WORD}*(?: +${RIGHT_TO_LEFT}${WORD}*)*|${WORD}+)`,
  "gu",
);

export function needsIsolating(text: string): boolean {
  return ANY.test(text);
}

export function Isolated({ text }: { text: string }) {
  return <>{needsIsolating(text) ? text.split(TOKEN).map((x) => (needsIsolating(x) ? <bdi>{x}</bdi> : x)) : text}</>;
}

/** A drawing has no elements to isolate with, so Unicode's own marks do it there. */
export function isolated(text: string): string {
  return needsIsolating(text) ? text.replace(TOKEN, (x) => (needsIsolating(x) ? `\u2066${x}\u2069` : x)) : text;
}

export function Code({ text }: { text: string }) {
  return (
    <code>
      <Isolated text={text} />
    </code>
  );
}
