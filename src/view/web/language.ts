// Highlighting for XL and for L-systems.
import { HighlightStyle, StreamLanguage, syntaxHighlighting, type StreamParser } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { tags } from "@lezer/highlight";

export const KEYWORDS = ("abstract assert break case catch class const continue default do else extends final finally " +
  "for if implements import in instanceof interface module new private protected public return static super switch " +
  "this throw throws try while yield").split(" ");
export const TYPES = "boolean byte char double float int long short void".split(" ");

const setOf = (names: string[]): Record<string, boolean> => Object.fromEntries(names.map((name) => [name, true]));

const java = clike({
  name: "xl", keywords: setOf(KEYWORDS), types: setOf(TYPES), atoms: setOf(["true", "false", "null"]),
  indentStatements: false,
});

const xl: StreamParser<unknown> = {
  ...java,
  token(stream, state) {
    const isCode = !(state as { tokenize: unknown }).tokenize;
    if (isCode && stream.match(/^(==>>?|::>|\(\*|\*\))/)) return "controlOperator";
    const style = java.token(stream, state);
    if (style !== "variable") return style;
    return /^[A-Z]/.test(stream.current()) ? "className" : stream.peek() === "(" ? "variableName.function" : null;
  },
  languageData: { ...java.languageData, indentOnInput: /^\s*[}\]]$/ },
};

const lsystem = simpleMode({
  start: [
    { regex: /#\s*(?:define|ignore|include|consider)\b/, token: "keyword" },
    { regex: /\s*#.*/, sol: true, token: "comment" },
    { regex: /\/\/\s.*|\/\*.*?\*\/|#\s.*/, token: "comment" },
    { regex: /\s*[A-Za-z][a-z]+(?: [a-z]+)?(?=\s*[:=]|\s+\S)/, sol: true, token: "keyword" },
    { regex: /-->|->|→/, token: "controlOperator" },
    { regex: /0x[\da-f]+|\d+\.?\d*/i, token: "number" },
    { regex: /[A-Z]/, token: "className" },
  ],
  languageData: { commentTokens: { line: "#" } },
});

export const isLSystem = (name: string): boolean => /\.(lsys|txt)$/i.test(name);

export function languageFor(name: string): StreamLanguage<unknown> {
  return StreamLanguage.define(isLSystem(name) ? lsystem : xl);
}

export const highlighting = syntaxHighlighting(HighlightStyle.define([
  { tag: [tags.keyword, tags.atom, tags.typeName], color: "var(--keyword)" },
  { tag: tags.className, color: "var(--type)" },
  { tag: tags.function(tags.variableName), color: "var(--function)" },
  { tag: [tags.number, tags.string], color: "var(--literal)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.controlOperator, color: "var(--arrow)", fontWeight: "bold" },
]));
