// The editor offers completions, and help on the name under the pointer or the call around the cursor.

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { render } from "preact";
import { Doc } from "../Doc";
import type { Name } from "../protocol";
import { LETTER } from "./language";

export type Names = ReadonlyMap<string, Name>;

const WORD = new RegExp(`${LETTER}*`, "u");
const MEMBER = new RegExp(`(?:[\\p{L}_]\\d*|[)\\]}"'])\\.(?!\\d)${LETTER}*`, "u");
const BRACKET = new RegExp(`(?<!${LETTER})(${LETTER}*)\\(|\\(|\\)`, "gu");
const LOOK_BACK = 2000;

/** This finds the function of the innermost call that is still open at a place. */
export function callAt(state: EditorState, place: number, names: Names): Name | undefined {
  const opened: string[] = [];
  for (const [bracket, name = ""] of state.sliceDoc(Math.max(place - LOOK_BACK, 0), place).matchAll(BRACKET)) {
    if (bracket === ")") opened.pop();
    else opened.push(name);
  }
  return names.get(opened.at(-1) ?? "");
}

function isProse(state: EditorState, place: number): boolean {
  return ["comment", "text"].includes(syntaxTree(state).resolveInner(place, -1).name);
}

function card(name: Name): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className: "help" });
  render(
    <>
      <code class="signature">{name.signature}</code>
      <Doc text={name.doc} />
    </>,
    element,
  );
  return element;
}

/** After a dot, only `members` are offered: a list of fields, and then one of methods. */
export function help(names: () => Names, keywords: string[], members: () => string[][]): Extension {
  function complete(context: CompletionContext): CompletionResult | null {
    const word = context.matchBefore(WORD);
    const isMember = context.matchBefore(MEMBER) !== null;
    if (!word || !(word.text || context.explicit || isMember) || isProse(context.state, context.pos)) return null;
    const parameters = callAt(context.state, context.pos, names())?.parameters ?? [];
    const own = members().flatMap((labels, n) => labels.map((label) => ({ label, boost: -n })));
    const all: Completion[] = isMember
      ? own
      : [
          ...parameters.map((name) => ({ label: `${name}=`, detail: "parameter", boost: 1 })),
          ...[...names().values()].map((name) => ({ label: name.name, info: name.doc ? () => card(name) : undefined })),
          ...keywords.map((label) => ({ label, boost: -1 })),
        ];
    // A lone `d` is the start of a die.
    const options =
      word.text === "d" && !isMember && !context.explicit ? [] : all.filter((x) => x.label.startsWith(word.text));
    return { from: word.from, options: options.filter((x) => x.label !== word.text || options.length > 1) };
  }

  const onHover = hoverTooltip(
    ({ state }, place) => {
      const word = state.wordAt(place);
      if (!word || isProse(state, word.to)) return null;
      const name = names().get(state.sliceDoc(word.from, word.to));
      return name?.doc ? { pos: word.from, end: word.to, create: () => ({ dom: card(name) }) } : null;
    },
    { hideOnChange: true },
  );
  // Nothing is chosen until Tab or an arrow is pressed, so Enter still ends a line.
  return [autocompletion({ override: [complete], selectOnOpen: false, icons: false }), onHover];
}
