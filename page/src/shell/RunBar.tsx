import { useEffect, useState } from "preact/hooks";
import { Choice } from "../Choice";
import type { Progress } from "../protocol";
import type { Runner } from "../runner";
import { switchTo, work } from "../workspace";

const KEYS = /Mac|iP/.test(navigator.platform) ? "⌘ Enter" : "Ctrl Enter";

export function RunBar({ runner }: { runner: Runner }) {
  const activity = runner.activity.value;
  return (
    <div class="run-bar">
      <div class="activity">
        <span role="status">{activity.kind === "stopped" && "Stopped."}</span>
        {activity.kind === "done" && duration(activity.milliseconds)}
        {activity.kind === "working" && <Working {...activity} />}
      </div>
      <button type="button" class="primary" aria-keyshortcuts="Control+Enter" onClick={() => runner.run()}>
        Run <kbd>{KEYS}</kbd>
      </button>
      <button
        type="button"
        class="stop"
        aria-keyshortcuts="Escape"
        aria-disabled={activity.kind !== "working"}
        onClick={() => runner.stop()}
      >
        Stop
      </button>
      <Choice
        name="Language"
        usual="Oddly"
        options={[null, "AnyDice"]}
        chosen={work.value.anydice ? "AnyDice" : null}
        onChoose={(language) => switchTo(language !== null)}
      />
    </div>
  );
}

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

function Working({ started, progress }: { started: number; progress: Progress | null }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const clock = setInterval(() => tick(performance.now()), 500);
    return () => clearInterval(clock);
  }, []);
  const count = progress?.done && !progress.total ? ` ${progress.done.toLocaleString("en")}` : "";
  return (
    <>
      <span class="phase">
        {progress?.phase ?? "Working"}
        {count} · {Math.floor((performance.now() - started) / 1000)} s
      </span>
      {progress?.total ? (
        <progress key="known" aria-label="Progress" value={progress.done} max={progress.total} />
      ) : (
        <progress key="unknown" aria-label="Progress" />
      )}
    </>
  );
}
