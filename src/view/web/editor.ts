// The editor, with the count of each rule's matches in its margin.
import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, RangeSet, StateEffect, StateField, type RangeValue } from "@codemirror/state";
import {
  Decoration, drawSelection, EditorView, gutter, GutterMarker, highlightActiveLine, keymap, lineNumbers,
} from "@codemirror/view";
import type { Place, Problem, Rule, Source } from "./api";
import { counted, div, fill, h, span } from "./dom";
import { helpFor } from "./help";
import { highlighting, languageFor } from "./language";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

// Ranges that move with the text until they are set anew.
function rangeField<Value extends RangeValue>() {
  const set = StateEffect.define<RangeSet<Value>>();
  const field = StateField.define<RangeSet<Value>>({
    create: () => RangeSet.of<Value>([]),
    update: (ranges, { effects, changes }) => effects.find((effect) => effect.is(set))?.value ?? ranges.map(changes),
  });
  return { set, field };
}

const counts = rangeField<GutterMarker>(), spotlight = rangeField<Decoration>();
const LIT_LINE = Decoration.line({ class: "lit-line" });

// A line that wraps goes on to the right of its own indentation.
const hangingIndents = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { from, text } = doc.line(number), indent = text.search(/[^ ]|$/);
    if (indent) lines.push(Decoration.line({ attributes: { style: `--indent: ${indent}ch` } }).range(from));
  }
  return Decoration.set(lines);
});

class Count extends GutterMarker {
  constructor(private readonly rule: Rule, private readonly onclick: () => void) {
    super();
  }

  override toDOM(): Node {
    const { matches } = this.rule, title = `${counted(matches, "match", "matches")} in this step. Click to see what it made.`;
    return h("span", { className: matches ? "count" : "count idle", title, onclick: this.onclick }, COMPACT.format(matches));
  }
}

export class Editor {
  private readonly choice = h("select", { ariaLabel: "File of the project", onchange: () => this.turnTo(this.choice.value) });
  private readonly bar = div("project-bar", this.choice, span("muted", "A project's files can be read here, but not changed."));
  readonly element = div("editor", this.bar);
  private readonly view = new EditorView({ parent: this.element });
  private file = "";
  private sources: Source[] = [];
  private rules: Rule[] = [];

  constructor(private readonly onEdit: (text: string) => void, private readonly onRule: (rule: Rule) => void) {}

  open(source: Source, isProject: boolean): void {
    this.bar.hidden = !isProject;
    this.sources = [];
    this.load(source, isProject);
  }

  offer(sources: Source[]): void {
    if (this.sources.length || !sources.length) return;
    this.sources = sources;
    fill(this.choice, ...sources.map(({ file }) => new Option(file)));
    this.turnTo(sources[0].file);
  }

  private turnTo(name: string): void {
    const source = this.sources.find(({ file }) => file === name);
    if (!source || name === this.file) return;
    this.choice.value = name;
    this.load(source, true);
    this.count(this.rules);
  }

  private load({ file, text: doc }: Source, isReadOnly: boolean): void {
    this.file = file;
    this.view.setState(EditorState.create({
      doc,
      extensions: [
        languageFor(file), highlighting, helpFor(file),
        lineNumbers(), history(), drawSelection(), highlightActiveLine(), highlightSelectionMatches(),
        bracketMatching(), closeBrackets(), indentOnInput(), indentUnit.of("    "),
        EditorView.lineWrapping, hangingIndents,
        // The list of errors must not come up over the line that is being typed.
        EditorView.scrollMargins.of(() => ({ bottom: 70 })),
        EditorState.readOnly.of(isReadOnly), EditorView.contentAttributes.of({ "aria-label": "Model" }),
        counts.field, gutter({ class: "counts", markers: ({ state }) => state.field(counts.field) }),
        spotlight.field, EditorView.decorations.from(spotlight.field),
        keymap.of([
          ...closeBracketsKeymap, ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap,
          ...searchKeymap, ...lintKeymap, { key: "Tab", run: acceptCompletion }, indentWithTab,
        ]),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && this.onEdit(state.doc.toString())),
      ],
    }));
  }

  // Changes only the stretch that differs, so that the cursor stays and the change can be undone.
  replace(text: string): void {
    const old = this.view.state.doc.toString();
    if (old === text) return;
    let from = 0, tail = 0;
    while (old[from] === text[from]) from++;
    while (from + tail < Math.min(old.length, text.length) && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    this.view.dispatch({
      changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) },
      // Undo must bring back what was typed just before, not take that away as well.
      annotations: isolateHistory.of("full"),
    });
  }

  private has({ file, line }: Place): boolean {
    return file === this.file && line >= 1 && line <= this.view.state.doc.lines;
  }

  private offsetOf({ line, column }: Place): number {
    const { from, text } = this.view.state.doc.line(line);
    return from + Array.from(text).slice(0, Math.max(0, column - 1)).join("").length;
  }

  underline(problems: Problem[]): void {
    const { state } = this.view;
    const diagnostics = problems.filter(({ place }) => this.has(place)).map(({ place, message, isWarning }): Diagnostic => {
      const at = this.offsetOf(place), line = state.doc.lineAt(at);
      const { from, to } = state.wordAt(at) ?? (at < line.to ? { from: at, to: at + 1 } : { from: Math.max(line.from, at - 1), to: at });
      return { from, to, message, severity: isWarning ? "warning" : "error" };
    });
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  count(rules: Rule[]): void {
    this.rules = rules;
    const markers = rules.filter(({ place }) => this.has(place)).map((rule) =>
      new Count(rule, () => this.onRule(rule)).range(this.view.state.doc.line(rule.place.line).from));
    this.view.dispatch({ effects: [counts.set.of(RangeSet.of(markers, true)), spotlight.set.of(Decoration.none)] });
  }

  // Scrolls to some lines and lights them.
  reveal(place: Place, end = place, takesFocus = true): void {
    this.turnTo(place.file);
    if (!this.has(place)) return;
    const { doc } = this.view.state, anchor = this.offsetOf(place), lines = [];
    for (let line = place.line; line <= Math.min(end.line, doc.lines); line++) lines.push(LIT_LINE.range(doc.line(line).from));
    this.view.dispatch({
      selection: { anchor },
      effects: [spotlight.set.of(Decoration.set(lines)), EditorView.scrollIntoView(anchor, { y: "center" })],
    });
    if (takesFocus) this.view.focus();
  }
}
