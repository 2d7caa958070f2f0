// What the server answers.
import { unpack, type Packet } from "./packet";

export interface Place { file: string; line: number; column: number }
export interface Source { file: string; text: string }
export interface Problem { place: Place; message: string; isWarning?: number }
export interface Rule { rule: number; place: Place; end: Place; text: string; matches: number; total: number }
// One that is too large comes without its chart.
export interface Dataset { name: string; title: string; rows: number; chart?: Chart }

export interface Chart {
  kind: string;
  hasLog: number;
  xLabel: string;
  yLabel: string;
  categories: string[];
  series: { name: string; x: (number | string)[]; y: (number | string)[] }[];
}

export interface Parameter {
  name: string;
  type: string;
  comment: string;
  isConstant: number;
  place: Place;
  value: string | null;
  refusal: string | null;
}

export interface NodeName { node: number; rule: number; word: string }
export type Graph = (NodeName & { edges: { to: number; edge: string }[] })[];

export interface NodeDetails extends NodeName {
  lineage: string[];
  fields: Record<string, string>;
  frame: Record<string, (number | string)[]>;
  turtle: Record<string, (number | string)[]>;
  before: (NodeName & { edge: string })[];
  after: (NodeName & { edge: string })[];
}

export interface Plant {
  serial: number;
  nodes: number;
  hasStopped: number;
  rules: Rule[];
  before: Graph | null;
  after: Graph | null;
}

// All but the diagnostics is there only if the model compiles.
export interface Growth {
  diagnostics: Problem[];
  sources?: Source[]; // of a project
  methods?: string[];
  parameters?: Parameter[];
  plan?: string;
  console?: string;
  isClipped?: number;
  datasets?: Dataset[];
  failure?: Problem & { isStop: number };
  plant?: Plant;
}

export interface Start {
  folder: string;
  model: string | null;
  steps: string | null;
  seed: string | null;
  settings: string[];
  files: string[];
  formats: Record<string, string>;
  bundled: Record<string, string>;
}

export interface Findings { values: { text: string; node: number }[]; count: number }

interface Answers {
  start: Start;
  read: { text: string | null; isProject: number };
  save: object;
  grow: Growth;
  stop: object;
  picture: object;
  table: object;
  page: object;
  node: { node: NodeDetails };
  query: Findings;
  export: { files: { name: string; start: number; end: number }[] };
}

export type Route = keyof Answers;
export type Answer<R extends Route> = Packet<Answers[R] & { isGone?: number; refusal?: string }>;
export type Form = Record<string, string | number | string[] | undefined>;

// Throws the server's refusal.
export async function call<R extends Route>(route: R, form: Form = {}): Promise<Answer<R>> {
  const body = new URLSearchParams();
  for (const [name, values] of Object.entries(form))
    for (const value of [values ?? []].flat()) body.append(name, String(value));
  const response = await fetch(route, { method: "POST", body }).catch(() => {
    throw new Error("Xylem does not answer. Start `xylem view` again: your text is kept.");
  });
  if (!response.ok) throw new Error(await response.text());
  const answer = unpack<Answer<R>>(new Uint8Array(await response.arrayBuffer()));
  if (answer.refusal) throw new Error(answer.refusal);
  return answer;
}

export function causeOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/^(\S+: )?error: /, "").trimEnd();
}
