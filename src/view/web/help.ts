// Completion and help, from the comments of the built-in classes.
import { autocompletion, type Completion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { div, h, span } from "./dom";
import { isLSystem, KEYWORDS, TYPES } from "./language";

interface Entry { name: string; owner: string; signature: string; text: string; global: boolean }

const MAX_SHOWN = 6;

// The compiler provides these itself.
const AGGREGATES: Entry[] = Object.entries({
  count: "How many values there are, as in count((* F *)).",
  sum: "The sum of the values, as in sum((* F *).length).",
  prod: "The product of the values.",
  mean: "The mean of the values.",
  empty: "Whether there is no value.",
  exist: "Whether any of the values is true.",
  forall: "Whether all of the values are true.",
  first: "The first value.",
  last: "The last value.",
  array: "All values, as an array.",
  selectRandomly: "One of the values, by chance.",
}).map(([name, text]) => ({ name, owner: "", signature: `${name}(values)`, text, global: true }));

let entries = AGGREGATES, lsystemEntries: Entry[] = [];

export async function loadHelp(): Promise<void> {
  const { xl, lsys } = (await (await fetch("help.json")).json()) as Record<string, Entry[]>;
  entries = [...AGGREGATES, ...xl];
  lsystemEntries = lsys;
}

// After a dot these are a named class's members, or else those of any class.
function visibleAt(state: EditorState, start: number): Entry[] {
  const before = /(\w*)\.$|\b[a-z]\w*\[$/.exec(state.sliceDoc(Math.max(0, start - 80), start));
  if (!before) return entries.filter((entry) => entry.global || entry.name === entry.owner);
  const members = entries.filter(({ owner, name }) => owner && owner !== name);
  const own = members.filter(({ owner }) => owner === before[1]);
  return own.length ? own : members;
}

function describe(overloads: Entry[]): HTMLElement {
  const shown = [...overloads].sort((a, b) => Number(b.global) - Number(a.global)).slice(0, MAX_SHOWN);
  return div("help", ...shown.flatMap(({ signature, owner, text, global, name }, index) => [
    h("code", {}, signature, !global && owner !== name && span("muted", `  in ${owner}`)),
    text && text !== shown.at(index + 1)?.text && h("p", {}, text),
  ]));
}

function isProse(state: EditorState, position: number): boolean {
  return /comment|string/i.test(syntaxTree(state).resolveInner(position, -1).name);
}

function complete(context: CompletionContext): CompletionResult | null {
  const { state, pos } = context, word = context.matchBefore(/\w*/), from = word?.from ?? pos;
  const isMember = /[A-Za-z_)\]]\d*\.$/.test(state.sliceDoc(Math.max(0, from - 9), from));
  if (isProse(state, pos) || /^\d/.test(word?.text ?? "") || (pos - from < 2 && !isMember && !context.explicit))
    return null;
  const overloads = new Map<string, Entry[]>(), options = new Map<string, Completion>();
  for (const entry of visibleAt(state, from)) overloads.set(entry.name, [...(overloads.get(entry.name) ?? []), entry]);
  const code = `${state.sliceDoc(0, from)} ${state.sliceDoc(pos)}`.replace(/\/\/.*|\/\*[^]*?\*\/|".*?"/g, "");
  const isOfClass = new Set([...overloads.values()].flat().map(({ owner }) => owner)).size === 1;
  for (const [label] of isOfClass ? [] : code.matchAll(/\b[A-Za-z_]\w+/g)) options.set(label, { label, boost: 1 });
  for (const label of isMember ? [] : [...KEYWORDS, ...TYPES]) options.set(label, { label });
  for (const [label, found] of overloads) {
    const detail = found.map(({ signature }) => /\(.+\)/.exec(signature)?.[0]).find(Boolean);
    options.set(label, { label, detail, info: () => describe(found), boost: options.get(label)?.boost });
  }
  return { from, options: [...options.values()], validFor: /^\w*$/ };
}

// Headers, at the start of a line.
function completeHeader(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(context.explicit ? /^\w*/ : /^[a-z]{2,}/);
  const headers = new Map(lsystemEntries.filter(({ name }) => /^\w\w/.test(name)).map((entry) => [entry.name, entry]));
  return word && {
    from: word.from,
    options: [...headers].map(([label, entry]) => ({
      label, apply: entry.signature.startsWith(`${label}:`) ? `${label}: ` : `${label} `, info: () => describe([entry]),
    })),
  };
}

export function helpFor(file: string): Extension {
  return [
    autocompletion({ override: [isLSystem(file) ? completeHeader : complete], icons: false, maxRenderedOptions: 40 }),
    hoverTooltip(({ state }, position, side) => {
      const from = side < 0 ? position - 1 : position, letter = { from, to: from + 1 };
      if (isProse(state, letter.to)) return null;
      // An L-system's symbols are single characters.
      for (const stretch of [state.wordAt(position) ?? letter, ...(isLSystem(file) ? [letter] : [])]) {
        const word = state.sliceDoc(stretch.from, stretch.to);
        const found = (isLSystem(file) ? lsystemEntries : visibleAt(state, stretch.from)).filter(({ name }) => name === word);
        if (found.length) return { pos: stretch.from, end: stretch.to, above: true, create: () => ({ dom: describe(found) }) };
      }
      return null;
    }),
  ];
}
