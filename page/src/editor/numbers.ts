// This field keeps the places of the numbers that can be varied. They follow edits until the next outline comes.

import { StateEffect, StateField } from "@codemirror/state";
import type { Outline } from "../protocol";

export type Setting = Outline["numbers"][number] & { text: string };

export const setNumbers = StateEffect.define<Outline["numbers"]>();

export const numbers = StateField.define<Setting[]>({
  create: () => [],
  update(settings, { effects, changes, newDoc, docChanged }) {
    const told = effects.find((effect) => effect.is(setNumbers));
    if (!told && !docChanged) return settings;
    const places =
      told?.value ?? settings.map((x) => ({ ...x, from: changes.mapPos(x.from, -1), to: changes.mapPos(x.to, 1) }));
    return places.map((x) => ({ ...x, text: newDoc.sliceString(x.from, x.to) }));
  },
});
