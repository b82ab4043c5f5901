import { Prose } from "../Doc";
import type { Editor } from "../editor/editor";
import type { Problem } from "../protocol";
import type { Runner } from "../runner";
import { change, switchTo, work } from "../workspace";

const USUAL_DIGITS = 9;

/** Warnings are at their places in the editor. An error is here too, since it stands for a result. */
export function Problems({ runner, editor }: { runner: Runner; editor: Editor }) {
  const { program, error, warnings = [], line, isInOtherLanguage, isPython } = runner.problems.value ?? {};
  const estimate = program === work.value.program && error?.estimate; // an edit would have moved its place
  const slowLine = runner.boundsHelp.value;
  const wouldHelp = slowLine && (!error || (error.isTooLarge && (line ?? slowLine) === slowLine));
  const digits = error?.digits ?? (wouldHelp ? USUAL_DIGITS : null);
  const bounds = digits && (
    <button
      type="button"
      class="primary"
      onClick={() => (work.value.anydice ? change({ digits }) : editor.allowBounds(digits, line ?? slowLine ?? 1))}
    >
      Try {digits} proven digits
    </button>
  );
  const heading = (word: string, { place }: Problem) =>
    place ? (
      <button type="button" class="place" onClick={() => editor.select(place)}>
        {word} on line {place.line}
      </button>
    ) : (
      <strong>{word}</strong>
    );
  return (
    <div class="problems" role="alert">
      {error && (
        <div class="remark error">
          {heading("Error", error)}
          <p>
            <Prose text={error.message} />
          </p>
          {bounds}
          {estimate && (
            <button type="button" class="primary" onClick={() => editor.replace(estimate, estimate.code)}>
              {estimate.isOther ? "Estimate its mean" : "Estimate it"}
            </button>
          )}
          {isInOtherLanguage && (
            <button type="button" class="primary" onClick={() => switchTo(!work.value.anydice)}>
              Run it as {work.value.anydice ? "Oddly" : "AnyDice"}
            </button>
          )}
          {isPython && (
            <button type="button" class="primary" onClick={() => runner.readAsPython()}>
              Read it as Python
            </button>
          )}
          <p class="hint">
            <Prose text={error.hint} />
          </p>
        </div>
      )}
      {!error && bounds && runner.activity.value.kind !== "done" && (
        <div class="remark">
          <p>Exact fractions make this slow. Proven bounds would come much sooner.</p>
          {bounds}
        </div>
      )}
      {warnings.slice(0, 1).map((warning) => (
        <div class="remark warning">
          {heading("Warning", warning)}
          <p>
            <Prose text={warning.message} /> {warnings.length > 1 && `The editor marks ${warnings.length - 1} more.`}
          </p>
        </div>
      ))}
    </div>
  );
}
