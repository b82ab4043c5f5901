// The runner keeps the results in step with the work. One request is in flight at a time.
//
// An edit runs at once if nothing is running. Otherwise it waits for that to end, or stops it after a pause in the
// typing. So a light program follows every key, and a heavy one is not started again for each.

import { batch, effect, signal, untracked } from "@preact/signals";
import { newId } from "./ids";
import type { Backend, Failure, Note, Outline, Problem, Progress, Results, Run, Work } from "./protocol";
import { begin, openings, work } from "./workspace";

const PAUSE = 300;
const PATIENCE = 700; // before what is wrong with a half-typed line is shown
const NOTICEABLE = 200;
const LONG_WAIT = 2000;

export interface Problems extends Omit<Failure, "error"> {
  program: string;
  error: Problem | null;
}

export type Activity =
  | { kind: "idle" | "stopped" }
  | { kind: "done"; milliseconds: number }
  | { kind: "working"; started: number; progress: Progress | null };

export class Runner {
  /** These are the latest results that there were. They stay while the program has an error and no others. */
  readonly results = signal<(Results & { work: Work; request: Run }) | null>(null);
  readonly problems = signal<Problems | null>(null);
  readonly outline = signal<(Outline & { program: string }) | null>(null);
  readonly activity = signal<Activity>({ kind: "idle" });
  /** If the run has reported that proven bounds would be quicker for the line that it is on, this is that line. */
  readonly boundsHelp = signal<number | null>(null);

  private name = "";
  private flight: AbortController | null = null;
  private timer = 0;

  constructor(private readonly backend: Backend) {
    let [opening, { program, tables, anydice }] = [0, work.peek()];
    effect(() => {
      const isOpened = openings.value !== opening || (opening && work.value.anydice !== anydice);
      const isEdited = work.value.program !== program || work.value.tables !== tables;
      [opening, { program, tables, anydice }] = [openings.value, work.value];
      untracked(() => (isOpened ? this.begin() : opening && this.follow(isEdited)));
    });
  }

  /** The program is run afresh, with new samples. */
  run(): void {
    this.name = newId();
    void this.send(0);
  }

  /** The translation is opened as new work, so Back leads to the script. A refusal is shown at its line there. */
  async readAsPython(): Promise<void> {
    const { program } = work.value;
    const reply = await this.backend.ask("python", { program }).catch(() => null);
    if (!reply || program !== work.value.program) return;
    if (reply.error) this.problems.value = { ...reply, program };
    else begin(reply.text);
  }

  /** When Oddly can be reached again, the program is run if its results are behind. */
  catchUp(): void {
    const isBehind = this.results.value?.work !== work.value || this.problems.value?.error;
    if (isBehind && !this.flight) this.follow(false);
  }

  stop(): void {
    if (!this.flight) return;
    this.abandon();
    this.activity.value = { kind: "stopped" };
  }

  private begin(): void {
    this.results.value = this.problems.value = this.outline.value = null;
    this.run();
  }

  private follow(isEdited: boolean): void {
    if (isEdited) this.name = newId();
    else if (this.activity.value.kind === "stopped") return;
    if (!this.flight) void this.send(isEdited ? PATIENCE : 0);
    else if (isEdited) this.later(() => this.send(PATIENCE - PAUSE), PAUSE);
  }

  private later(action: () => void, delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
  }

  private abandon(): void {
    clearTimeout(this.timer);
    this.flight?.abort();
    this.flight = null;
  }

  private async send(patience: number): Promise<void> {
    this.abandon();
    const [asked, flight, started] = [work.value, new AbortController(), performance.now()];
    const request = { ...asked, run: this.name };
    const working = (progress: Progress | null) => {
      if (this.flight !== flight) return;
      this.activity.value = { kind: "working", started, progress };
      this.problems.value = null;
    };
    const onNote = (note: Note) => {
      if ("outline" in note) this.outline.value = { ...note.outline, program: asked.program };
      else if (performance.now() - started > NOTICEABLE) {
        working(note.progress);
        const { boundsHelp, line } = note.progress;
        if (boundsHelp && performance.now() - started > LONG_WAIT) this.boundsHelp.value = line;
        else if (line !== this.boundsHelp.value) this.boundsHelp.value = null;
      }
    };
    this.flight = flight;
    this.boundsHelp.value = null;
    setTimeout(working, NOTICEABLE, null);
    const reply = await this.backend.ask("results", request, { signal: flight.signal, onNote }).catch(() => null);
    if (this.flight !== flight) return;
    this.flight = null;
    const milliseconds = performance.now() - started;
    batch(() => {
      this.activity.value = reply && !reply.error ? { kind: "done", milliseconds } : { kind: "idle" };
      if (!reply) return;
      const { parts = [], moreParts = 0, canMerge = false, warnings, error = null } = reply;
      const results = { parts, moreParts, canMerge, warnings, work: asked, request };
      const report = () => {
        this.problems.value = { ...reply, error, program: asked.program };
        if (error && parts.length) this.results.value = results;
      };
      if (!error) this.results.value = results;
      if (asked !== work.value) void this.send(PATIENCE);
      else if (error && patience > milliseconds) this.later(report, patience - milliseconds);
      else report();
    });
  }
}
