// These controls choose how results are shown.

import { Choice } from "../Choice";
import { FORMS, TAILS } from "../protocol";
import { change, work } from "../workspace";

export function Options({ canMerge }: { canMerge: boolean }) {
  const { tail, form, together, full, digits } = work.value;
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
      {digits && (
        <label title="Answers may be proven bounds">
          <input type="checkbox" checked onChange={() => change({ digits: null })} /> {digits} proven digits
        </label>
      )}
    </div>
  );
}
