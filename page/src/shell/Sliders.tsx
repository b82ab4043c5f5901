// Each top-level number gets a slider. It rewrites the program, so a link, a file and a handout all have its value.

import { batch } from "@preact/signals";
import { useId } from "preact/hooks";
import type { Editor } from "../editor/editor";
import type { Setting } from "../editor/numbers";
import type { Range } from "../protocol";
import { change, work } from "../workspace";

/** A number is counted in steps: of 1, of its last decimal place, or of one over its denominator. */
interface Scale {
  steps: number;
  /** So many steps make 1. */
  whole: number;
  write: (steps: number) => string;
}

function scaleOf(text: string): Scale | null {
  const [, top, bottom] = text.match(/^(-?\d+)( ?\/ ?\d+)$/) ?? [];
  if (bottom) return { steps: Number(top), whole: Number(bottom.replace("/", "")), write: (n) => n + bottom };
  const [numeral, decimals] = text.match(/^-?(?:\d+|\d*\.(\d+))$/) ?? [];
  const places = decimals?.length ?? 0;
  const whole = 10 ** places;
  return numeral ? { steps: Math.round(Number(text) * whole), whole, write: (n) => (n / whole).toFixed(places) } : null;
}

/** A chance runs from 0 to 1, and anything else to twice its size. A range that was `kept` holds while it fits. */
function rangeOf({ steps, whole }: Scale, kept: Range | undefined): Range {
  if (kept?.[2] === whole && kept[0] <= steps && steps <= kept[1]) return kept;
  if (whole > 1 && steps >= 0 && steps <= whole) return [0, whole, whole];
  const most = Math.max(2 * Math.abs(steps), 10);
  return [steps > 0 ? 1 : -most, most, whole];
}

export function Sliders({ editor }: { editor: Editor }) {
  const sliders = editor.settings.value.flatMap((setting, index) => {
    const scale = scaleOf(setting.text);
    const vary = (text: string) => editor.vary(index, text);
    return scale ? <Slider key={`${index} ${setting.name}`} {...setting} scale={scale} vary={vary} /> : [];
  });
  return sliders.length ? <div class="sliders">{sliders}</div> : null;
}

function Slider({ name, text, least, most, scale, vary }: Setting & { scale: Scale; vary(text: string): void }) {
  const id = useId();
  const { ranges } = work.value;
  const range = rangeOf(scale, ranges?.[name]);
  const min = least === null ? range[0] : least * scale.whole;
  const max = most === null ? range[1] : most * scale.whole;
  function moved(input: HTMLInputElement) {
    const written = scale.write(input.valueAsNumber);
    batch(() => {
      if (range !== ranges?.[name]) change({ ranges: { ...ranges, [name]: range } });
      vary(written);
    });
  }
  return (
    <>
      <label for={id}>{name}</label>
      <input
        id={id}
        type="range"
        min={min}
        max={max}
        value={scale.steps}
        aria-valuetext={text}
        onInput={(event) => moved(event.currentTarget)}
      />
      <span aria-hidden="true">{text}</span>
    </>
  );
}
