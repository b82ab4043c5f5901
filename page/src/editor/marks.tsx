// Errors and warnings are underlined at their places, with the message and the hint under the line.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { render } from "preact";
import { Prose } from "../Doc";
import type { Problem } from "../protocol";
import type { Problems } from "../runner";
import { inUnits } from "./places";

export const setProblems = StateEffect.define<Problems | null>();

class Remark extends WidgetType {
  constructor(
    readonly severity: string,
    readonly problem: Problem,
  ) {
    super();
  }

  toDOM(): HTMLElement {
    const element = document.createElement("div");
    render(
      <div class={`remark ${this.severity}`}>
        <Prose text={this.problem.message} />
        {this.problem.hint && (
          <div class="hint">
            <Prose text={this.problem.hint} />
          </div>
        )}
      </div>,
      element,
    );
    return element;
  }
}

function decorations(doc: Text, { program, error, warnings }: Problems): DecorationSet {
  const ranges = [...(error ? [error] : []), ...warnings].flatMap((problem) => {
    if (!problem.place) return [];
    const severity = problem === error ? "error" : "warning";
    const { from, to } = inUnits(program, problem.place);
    const line = doc.lineAt(from);
    const remark = Decoration.widget({ widget: new Remark(severity, problem), block: true, side: 1 }).range(line.to);
    // What is missing at the end of a line is blamed on its last letter.
    const start = from === line.to ? Math.max(from - 1, line.from) : from;
    return start < to ? [Decoration.mark({ class: `marked ${severity}` }).range(start, to), remark] : [remark];
  });
  return Decoration.set(ranges, true);
}

export const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marked, { effects, changes, newDoc }) {
    const told = effects.find((effect) => effect.is(setProblems));
    if (!told) return marked.map(changes);
    return told.value ? decorations(newDoc, told.value) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});
