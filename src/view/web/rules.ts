// How often each rule has matched.
import type { Rule } from "./api";
import { button, div, fill, h } from "./dom";

export class Rules {
  readonly element = div("rules");
  private rules: Rule[] = [];
  private lit?: number;

  constructor(private readonly onRule: (rule: Rule) => void) {}

  find(index: number): Rule | undefined {
    return this.rules.find(({ rule }) => rule === index);
  }

  light(index?: number): void {
    this.lit = index;
    this.element.querySelectorAll("tbody button").forEach((row, i) => (row.ariaPressed = String(this.rules[i].rule === index)));
  }

  update(rules: Rule[]): void {
    this.rules = rules;
    const most = Math.max(1, ...rules.map(({ matches }) => matches));
    const rows = rules.map((rule) => {
      const matches = h("td", { className: "bar" }, rule.matches.toLocaleString("en"));
      matches.style.setProperty("--share", `${(100 * rule.matches) / most}%`);
      return h("tr", { className: rule.matches ? "" : "idle", title: "Light up what this rule has made" },
        h("td", { className: "muted" }, String(rule.place.line)),
        h("td", { className: "text" }, button(rule.text, () => this.onRule(rule), "link code")),
        matches, h("td", {}, rule.total.toLocaleString("en")));
    });
    const head = h("tr", {}, ...["Line", "Rule", "This step", "All steps"].map((name) => h("th", {}, name)));
    fill(this.element, rules.length
      ? h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows))
      : div("empty", "This model has no rules."));
    this.light(this.lit);
  }
}
