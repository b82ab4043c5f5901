// The editor is CodeMirror, tied to the work and to what the runner has found.

import { acceptCompletion, moveCompletionSelection } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type ChangeDesc, Compartment, EditorState, type Extension, StateField } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { computed, effect, signal, untracked } from "@preact/signals";
import type { Guide, Name, Place } from "../protocol";
import type { Runner } from "../runner";
import { branch, change, fileName, isInUse, openings, work } from "../workspace";
import { callAt, help, type Names } from "./help";
import { isolates } from "./isolates";
import { language } from "./language";
import { marks, setProblems } from "./marks";
import { numbers, type Setting, setNumbers } from "./numbers";
import { inUnits } from "./places";

/** This field holds all the edits since the work was opened, as one change. */
const edits = StateField.define<ChangeDesc>({
  create: (state) => state.changes().desc,
  update: (before, { changes }) => before.composeDesc(changes.desc),
});

export class Editor {
  readonly view = new EditorView({ extensions: basics() });
  readonly settings = signal<Setting[]>([]);
  /** This is the function whose brackets the cursor is in. */
  readonly call = signal<Name | undefined>(undefined);

  constructor(guide: Guide, runner: Runner) {
    const anydice = computed(() => work.value.anydice);
    const names = computed(
      () => new Map([...guide.names.filter(isInUse), ...(runner.outline.value?.names ?? [])].map(byName)),
    );
    const dialect = new Compartment();
    const ofDialect = () => {
      const { colours, keywords } = anydice.value ? guide.anydice : guide.oddly;
      const example = anydice.value
        ? "Paste a program, or type output 3d6"
        : "Type dice or a question, such as 3d6 or P(2d6 >= 10)";
      const members = () => (anydice.value ? [] : [runner.outline.value?.fields ?? [], guide.methods]);
      return [language(colours, anydice.value), help(() => names.value, keywords, members), placeholder(example)];
    };
    const extensions = [
      basics(),
      dialect.of([]),
      marks,
      numbers,
      edits,
      isolates,
      pasteOver(guide.examples.map(({ program }) => program)),
      EditorView.updateListener.of((update) => this.updated(update, names.value)),
    ];
    effect(() => {
      openings.value;
      this.view.setState(EditorState.create({ doc: work.peek().program, extensions }));
      this.settings.value = [];
      this.call.value = undefined;
    });
    effect(() => {
      openings.value;
      const effects = dialect.reconfigure(ofDialect());
      untracked(() => this.view.dispatch({ effects }));
    });
    effect(() => {
      const problems = runner.problems.value;
      const isCurrent = problems?.program === work.peek().program;
      untracked(() => this.view.dispatch({ effects: setProblems.of(isCurrent ? problems : null) }));
    });
    effect(() => {
      const outline = runner.outline.value;
      if (outline?.program !== work.peek().program) return;
      const places = outline.numbers.map((number) => ({ ...number, ...inUnits(outline.program, number) }));
      untracked(() => this.view.dispatch({ effects: setNumbers.of(places) }));
    });
  }

  /** The number that a slider stands for is rewritten as `text`. */
  vary(index: number, text: string): void {
    const setting = this.view.state.field(numbers)[index];
    if (setting) this.view.dispatch({ changes: { ...setting, insert: text }, userEvent: "input.type" });
  }

  /** The `:digits` setting that holds on a line is changed or added, so that a link or a file has it too. */
  allowBounds(digits: number, line: number): void {
    const { doc } = this.view.state;
    const before = doc.sliceString(0, doc.line(Math.min(line, doc.lines)).from);
    const own = [...before.matchAll(/^:digits\b[ \t]*\w*/gm)].at(-1);
    const afterComments = before.match(/^(?:#(?!#).*\n|[ \t]*\n)*/)?.[0].length ?? 0;
    const changes = own
      ? { from: own.index, to: own.index + own[0].length, insert: `:digits ${digits}` }
      : { from: afterComments, insert: `:digits ${digits}\n` };
    this.view.dispatch({ changes });
  }

  /** A line that reads the CSV file goes at the end, unless the program names that file already. */
  readTable(name: string): void {
    const text = this.view.state.doc.toString();
    if (text.includes(name)) return;
    const insert = `${/[^\n]$/.test(text) ? "\n" : ""}read_csv(${JSON.stringify(name)})\n`;
    this.view.dispatch({ changes: { from: text.length, insert }, scrollIntoView: true });
  }

  replace(place: Place, insert: string): void {
    this.view.dispatch({ changes: { ...inUnits(work.value.program, place), insert } });
  }

  select(place: Place): void {
    const { from, to } = inUnits(work.value.program, place);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.view.focus();
  }

  private updated({ state, startState, changes, docChanged, selectionSet }: ViewUpdate, names: Names): void {
    this.settings.value = state.field(numbers);
    if (docChanged || selectionSet) this.call.value = callAt(state, state.selection.main.head, names);
    if (!docChanged) return;
    if (startState.doc.length > 2 && leavesLessThan(1 / 5, changes)) branch();
    // Saving another program under the name of the file that was opened would replace that file.
    if (leavesLessThan(1 / 2, state.field(edits))) fileName.value = null;
    change({ program: state.doc.toString() });
  }
}

/** A paste takes the place of an untouched example, unless it is a scrap that goes somewhere inside it. */
function pasteOver(examples: string[]): Extension {
  return EditorState.transactionFilter.of((edit) => {
    const { doc, selection } = edit.startState;
    if (!(edit.isUserEvent("input.paste") && selection.main.empty && examples.includes(doc.toString()))) return edit;
    let insert = "";
    edit.changes.iterChanges((_from, _to, _newFrom, _newTo, text) => (insert += text));
    const isScrap = selection.main.head % doc.length > 0 && !/\n.|\boutput\b/.test(insert);
    const changes = { from: 0, to: doc.length, insert };
    return isScrap ? edit : { changes, selection: { anchor: insert.length }, userEvent: "input.paste" };
  });
}

/** This says whether a change leaves less than that share of the text before it. */
function leavesLessThan(share: number, change: ChangeDesc): boolean {
  let survivors = 0;
  change.iterGaps((_from, _to, length) => (survivors += length));
  return survivors < share * change.length;
}

function byName(name: Name): [string, Name] {
  return [name.name, name];
}

function basics(): Extension {
  // Where there is nothing to complete, Tab leaves the editor.
  const complete = (view: EditorView) =>
    acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));
  const usual = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
  return [
    lineNumbers(),
    highlightSpecialChars(),
    history(),
    bracketMatching(),
    indentOnInput(),
    indentUnit.of("    "),
    keymap.of([{ key: "Tab", run: complete }, ...usual, ...historyKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Program" }),
    EditorView.cspNonce.of(document.querySelector("script")?.nonce ?? ""),
  ];
}
