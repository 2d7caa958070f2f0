// One node: its fields, the turtle as it gets there, its neighbours, and the rule that made it.
import type { NodeDetails, Rule } from "./api";
import { button, div, fill, h, rounded, span } from "./dom";

function facts(title: string, rows: [string, Node | string][]): HTMLElement | false {
  return rows.length > 0 && h("section", {}, h("h3", {}, title),
    h("dl", {}, ...rows.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])));
}

// The few that every model uses, and those others that this one has set.
function turtleFacts({ turtle }: NodeDetails): [string, string][] {
  return Object.entries(turtle)
    .filter(([name, values]) => ["length", "diameter", "order"].includes(name) || values.some(Boolean))
    .map(([name, [global, local = global]]) =>
      [name, local === global ? rounded(global, 6) : `${rounded(global, 6)}, locally ${rounded(local, 6)}`]);
}

function vectorText(vector: (number | string)[]): string {
  const noise = 1e-6 * Math.hypot(...vector.map(Number));
  return vector.map((value) => rounded(Math.abs(Number(value)) < noise ? 0 : value, 3)).join(", ");
}

export class Inspector {
  readonly element = div("inspector");

  constructor(private readonly onNode: (node: number) => void, private readonly onRule: (rule: Rule) => void) {
    this.clear();
  }

  clear(message = "Click an organ to see its fields, the turtle's state and the rule that made it."): void {
    fill(this.element, div("empty", message));
  }

  show(node: NodeDetails, rule?: Rule): void {
    const neighbours = (list: NodeDetails["after"], arrow: string): [string, Node][] =>
      list.map((other) => [`${arrow} ${other.edge}`, button(other.word, () => this.onNode(other.node), "link code")]);
    fill(this.element,
      h("header", {},
        h("h2", { className: "code" }, node.word),
        span("muted", node.lineage.length > 1 && `extends ${node.lineage[1]}`),
        rule
          ? Object.assign(button(`Made by the rule in line ${rule.place.line}`, () => this.onRule(rule)), { title: rule.text })
          : span("muted origin", "Made outside the rules")),
      div("facts",
        facts("Fields", Object.entries(node.fields)),
        facts("Turtle", turtleFacts(node)),
        facts("Frame", Object.entries(node.frame).map(([name, vector]) => [name, vectorText(vector)])),
        facts("Edges", [...neighbours(node.before, "←"), ...neighbours(node.after, "→")])));
  }
}
