// These types go to Oddly's one function and come back. Exact numbers are text, and places count code points.

export const FORMS = [null, "fraction", "decimal", "percent"] as const;
export const TAILS = [null, "at least", "at most"] as const;

/** Work is a program, with settings for how to show its results. */
export interface Work {
  program: string;
  form: (typeof FORMS)[number];
  tail: (typeof TAILS)[number];
  full: boolean;
  together: boolean;
  anydice: boolean;
  /** These digits are for AnyDice, which has no way to ask for them in a program. */
  digits: number | null;
  /** The texts of CSV files are kept under their names, for `read_csv`. */
  tables: Record<string, string> | null;
  /** A slider that has been moved keeps its range here, under its name. */
  ranges: Record<string, Range> | null;
}

/** A range has its two ends, counted in steps, and how many steps make 1. */
export type Range = [least: number, most: number, whole: number];

/** Requests with the same `run` are about the same results, samples included. */
export type Run = Work & { run: string };

/** A handout is whole, or the teacher's copy without code, or the pupil's copy. */
export type Copy = "whole" | "no-code" | "questions";

export interface Requests {
  guide: object;
  results: Run;
  csv: Run & { part: number | null };
  handout: Run & { copy: Copy };
  text: { name: string; data: string };
  python: { program: string };
}

export interface Replies {
  guide: Guide;
  results: Results;
  csv: { text: string };
  /** A chart goes between each stretch of HTML and the next. */
  handout: { html: string[]; pictures: Chart[] };
  text: { text: string };
  /** The text is the script as an Oddly program, which ends with a call of its trial. */
  python: { text: string };
}

/** A program that fails may still have results, from its other lines. */
export interface Failure extends Partial<Results> {
  error: Problem;
  warnings: Problem[];
  /** The program stopped in the statement on this line. */
  line?: number | null;
  isInOtherLanguage?: boolean;
  isPython?: boolean;
}

export type Reply<K extends keyof Replies> = (Replies[K] & { error?: null }) | Failure;
/** Notes come before the reply, while a program runs. */
export type Note = { outline: Outline } | { progress: Progress };

export interface Listener {
  signal?: AbortSignal;
  onNote?: (note: Note) => void;
}

/** The page reaches Oddly through this alone. */
export interface Backend {
  /** A request rejects if it is aborted, which stops the work, or if Oddly cannot be reached. */
  ask<K extends keyof Requests>(ask: K, request: Requests[K], listener?: Listener): Promise<Reply<K>>;
  /** The listener is told why Oddly cannot be reached, and is given null when it can be again. */
  watch(onChange: (reason: string | null) => void): void;
}

export interface Place {
  from: number;
  to: number;
}

export interface Problem {
  message: string;
  hint: string;
  place: (Place & { line: number }) | null;
  digits: number | null;
  /** If this is set, more room or time could help. */
  isTooLarge: boolean;
  /** This code would simulate the question at its place, or only a mean if it `isOther`. */
  estimate: (Place & { code: string; isOther: boolean }) | null;
}

export interface Progress {
  phase: string;
  done: number;
  total: number | null;
  boundsHelp: boolean;
  line: number | null;
}

export interface Name {
  name: string;
  signature: string;
  parameters: string[];
  doc: string;
}

export interface Outline {
  names: Name[];
  numbers: (Place & { name: string; least: number | null; most: number | null })[];
  fields: string[];
}

export interface Words {
  keywords: string[];
  /** This is a Python pattern, with a named group for each colour. */
  colours: string;
}

export interface Guide {
  names: (Name & { group: string })[];
  methods: string[];
  notation: Name[];
  oddly: Words;
  anydice: Words;
  examples: { title: string; summary: string; program: string }[];
}

export interface Results {
  parts: Part[];
  moreParts: number;
  canMerge: boolean;
  warnings: Problem[];
}

export interface Part {
  source: string;
  chart: Chart | null;
  isPlot: boolean;
  panels: Panel[];
}

export type Piece = string | { code: string } | { text: string; latex: string };
export type Line = Piece[];

export type Panel =
  | { kind: "line"; role: "plain" | "caption" | "note"; line: Line }
  | { kind: "steps"; steps: { heading: Line; lines: Panel[] }[] }
  | { kind: "listing"; text: string }
  | ({ kind: "table" } & Table)
  | Tree;

export type Picture = Chart | Tree;

export interface Table {
  headings: Line[];
  rows: Line[][];
  bars: number[];
  /** If this is set, the last column is dropped where there is no room. */
  isLastOptional: boolean;
  moreRows: number;
  moreColumns: number;
}

export type Stroke = [x1: number, y1: number, x2: number, y2: number];

/** A diagram is measured across in letters, and down in rows. */
export interface Tree {
  kind: "tree";
  width: number;
  height: number;
  edges: Stroke[];
  leaders: Stroke[];
  labels: { x: number; y: number; text: string; role: string }[];
}

export type Point = [x: number, y: number, xText: string, yText: string];

export interface Series {
  name: string;
  look: "plain" | "pale" | "dots";
  points: Point[];
  /** The pair is the width of a series' bars, and how far they stand from their places. Dots have none. */
  bar: [width: number, shift: number] | null;
  /** At these places between outcomes, the series' line touches 0. */
  holes: number[];
}

/** Where there are `categories`, x is a place among them. `gap` is the least distance between two x. */
export interface Chart {
  kind: "chart";
  title: string;
  form: "bars" | "lines" | "dots" | "regions";
  series: Series[];
  categories: string[];
  across: string;
  up: string;
  gap: number;
  isOfChances: boolean;
  tail: Work["tail"];
  /** In a chart of regions, this says which variables are held fixed. */
  held: string;
  /** These say what the chart leaves out. */
  notes: string[];
}
