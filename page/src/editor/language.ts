// The editor indents, and colours by the REPL's own pattern.

import { LanguageSupport, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tagHighlighter, tags } from "@lezer/highlight";

/** These are the characters that Python means by `\w`. */
export const LETTER = "[\\p{L}\\p{N}_]";
const TAGS = { keyword: tags.keyword, dice: tags.atom, number: tags.number, text: tags.string, comment: tags.comment };

export function language(colours: string, anydice: boolean): LanguageSupport {
  const piece = new RegExp(colours.replaceAll("(?P<", "(?<").replaceAll("\\w", LETTER), "suy");
  const oddly = StreamLanguage.define({
    startState: () => ({ depth: 0, inComment: false }),
    token(stream, state) {
      // AnyDice's comments go on over lines, and the pattern sees only one.
      if (state.inComment || (anydice && stream.eat("\\"))) {
        state.inComment = !stream.match(/^[^\\]*\\/);
        if (state.inComment) stream.skipToEnd();
        return "comment";
      }
      piece.lastIndex = stream.pos;
      const match = piece.exec(stream.string);
      const text = match?.[0] ?? " ";
      stream.pos += text.length;
      if ("([{".includes(text)) state.depth++;
      if (")]}".includes(text) && state.depth) state.depth--;
      return Object.keys(TAGS).find((colour) => match?.groups?.[colour]) ?? null;
    },
    indent: (state, after, { unit }) => Math.max(state.depth - Number(/^[)\]}]/.test(after)), 0) * unit,
    tokenTable: TAGS,
    languageData: {
      commentTokens: anydice ? { block: { open: "\\", close: "\\" } } : { line: "#" },
      indentOnInput: /^\s*[)\]}]$/,
    },
  });
  const classes = Object.entries(TAGS).map(([colour, tag]) => ({ tag, class: `is-${colour}` }));
  return new LanguageSupport(oddly, syntaxHighlighting(tagHighlighter(classes)));
}
