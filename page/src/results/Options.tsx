// How results are shown.

import { FORMS, TAILS } from "../protocol";
import { change, work } from "../workspace";

export function Options({ canMerge }: { canMerge: boolean }) {
  const { tail, form, together, full } = work.value;
  return (
    <div class="options">
      <Choice name="Chance of" usual="exactly" options={TAILS} chosen={tail} onChoose={(tail) => change({ tail })} />
      <Choice name="Amounts as" usual="auto" options={FORMS} chosen={form} onChoose={(form) => change({ form })} />
      <label title="Show long tables and long fractions whole">
        <input type="checkbox" checked={full} onChange={() => change({ full: !full })} /> In full
      </label>
      {(canMerge || together) && (
        <label title="Lay the distributions over each other">
          <input type="checkbox" checked={together} onChange={() => change({ together: !together })} /> One chart
        </label>
      )}
    </div>
  );
}

interface Props<T> {
  name: string;
  /** What the option `null` is called. */
  usual: string;
  options: readonly T[];
  chosen: T;
  onChoose: (option: T) => void;
}

function Choice<T extends string | null>({ name, usual, options, chosen, onChoose }: Props<T>) {
  return (
    <div class="choice" role="radiogroup" aria-label={name}>
      {options.map((option) => (
        <label>
          <input type="radio" name={name} checked={option === chosen} onChange={() => onChoose(option)} />
          <span>{option ?? usual}</span>
        </label>
      ))}
    </div>
  );
}
