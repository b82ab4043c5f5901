// Each top-level number gets a slider. It rewrites the program, so a link, a file and a handout all have its value.

import { useId, useRef } from "preact/hooks";
import type { Editor } from "../editor/editor";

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

/** A chance runs from 0 to 1, and anything else to twice its size. */
function rangeOf({ steps, whole }: Scale): [number, number] {
  if (whole > 1 && steps >= 0 && steps <= whole) return [0, whole];
  const most = Math.max(2 * Math.abs(steps), 10);
  return [steps > 0 ? 1 : -most, most];
}

export function Sliders({ editor }: { editor: Editor }) {
  const sliders = editor.settings.value.flatMap(({ name, text }, index) => {
    const scale = scaleOf(text);
    const vary = (text: string) => editor.vary(index, text);
    return scale ? <Slider key={`${index} ${name}`} name={name} text={text} scale={scale} vary={vary} /> : [];
  });
  return sliders.length ? <div class="sliders">{sliders}</div> : null;
}

function Slider({ name, text, scale, vary }: { name: string; text: string; scale: Scale; vary(text: string): void }) {
  const id = useId();
  // The range holds still under a drag, and is chosen again when the number is typed.
  const own = useRef({ text, range: rangeOf(scale) });
  if (own.current.text !== text) own.current = { text, range: rangeOf(scale) };
  const [min, max] = own.current.range;
  function moved(input: HTMLInputElement) {
    own.current.text = scale.write(input.valueAsNumber);
    vary(own.current.text);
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
