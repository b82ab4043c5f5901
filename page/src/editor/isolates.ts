// The editor isolates right-to-left tokens, and is told so, for the cursor to move as they are drawn.

import { Decoration, Direction, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { needsIsolating, TOKEN } from "../bidi";

const isolate = Decoration.mark({ class: "isolate", bidiIsolate: Direction.LTR });
const matcher = new MatchDecorator({ regexp: TOKEN, decoration: ([text]) => (needsIsolating(text) ? isolate : null) });

export const isolates = ViewPlugin.define(
  (view) => ({
    marks: matcher.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = matcher.updateDeco(update, this.marks);
    },
  }),
  {
    provide(plugin) {
      const marks = (view: EditorView) => view.plugin(plugin)?.marks ?? Decoration.none;
      return [EditorView.outerDecorations.of(marks), EditorView.bidiIsolatedRanges.of(marks)];
    },
  },
);
