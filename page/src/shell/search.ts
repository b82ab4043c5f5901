// The reference is searched by the stems of words.

import type { Name } from "../protocol";

const ENDING = /(?<=.{3})(ing|ed|es|e|s)$/;
const WEIGHTS = { name: 16, notation: 6, signature: 3, summary: 4, rest: 1 };

/** A query with no letters, such as `//`, is looked for as it is. */
function stemsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? text.trim().split(/\s+/);
  return words.map((word) => word.replace(ENDING, ""));
}

/** The entries that have the most of the query's words are given, and first those that have them nearest the top. */
export function search<T extends Name & { group: string }>(entries: T[], query: string): T[] {
  const stems = stemsOf(query);
  const scored = entries.map((entry) => {
    const [name, summary] = [stemsOf(entry.name), entry.doc.split("\n\n")[0] ?? ""];
    const has = (text: string, stem: string) =>
      /\p{L}/u.test(stem) ? stemsOf(text).some((word) => word.startsWith(stem)) : text.includes(stem);
    const scores = stems.map((stem) => {
      if (name.includes(stem)) return name.length === 1 ? WEIGHTS.name : WEIGHTS.notation;
      if (!/\p{L}/u.test(stem) && entry.name.includes(stem)) return WEIGHTS.notation;
      if (has(summary, stem)) return WEIGHTS.summary;
      if (entry.signature.toLowerCase().includes(stem)) return WEIGHTS.signature;
      return has(`${entry.doc} ${entry.group}`, stem) ? WEIGHTS.rest : 0;
    });
    const phrase = stems.length > 1 && stemsOf(summary).join(" ").includes(stems.join(" ")) ? WEIGHTS.name : 0;
    return { entry, count: scores.filter(Boolean).length, score: scores.reduce((sum, x) => sum + x, phrase) };
  });
  const most = Math.max(1, ...scored.map(({ count }) => count));
  const found = scored.filter(({ count }) => count === most);
  return found.sort((a, b) => b.score - a.score).map(({ entry }) => entry);
}
