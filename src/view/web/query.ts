// Lights up the matches of a query, or what a rule has made, and keeps doing so as the plant changes.
import { causeOf, type Answer, type Rule } from "./api";
import { button, counted, div, fill, h, icon, iconButton, span } from "./dom";
import { floats, words } from "./packet";
import type { Session } from "./session";
import type { Marks } from "./stage";

const TYPING_MILLISECONDS = 200;

function marksOf({ data }: Answer<"query">): Marks {
  const nodes = words(data), numbers = floats(data), marks: Marks = new Map();
  for (let i = 0; i < nodes.length; i += 4)
    if (!Number.isNaN(numbers[i + 1])) marks.set(nodes[i], [numbers[i + 1], numbers[i + 2], numbers[i + 3]]);
  return marks;
}

export class Query {
  readonly input = h("input", {
    className: "code", ariaLabel: "Query", spellcheck: false, title: "An XL query or expression (Ctrl+K)",
    placeholder: "Query, as in (* F *) or count((* F *))",
  });
  private readonly result = h("div", { className: "query-result", role: "status" });
  readonly element = div("query", div("query-box", icon("search"), this.input, iconButton("close", "Clear", () => this.clear())), this.result);
  private rule?: Rule;
  private asked = 0;
  private timer = 0;

  constructor(
    private readonly session: Session,
    private readonly onMarks: (marks: Marks, rule?: number) => void,
    private readonly onNode: (node: number) => void,
  ) {
    this.input.oninput = () => {
      this.rule = undefined;
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => void this.refresh(), TYPING_MILLISECONDS);
    };
  }

  clear(): void {
    this.toggle();
  }

  toggle(rule?: Rule): void {
    this.rule = rule?.rule === this.rule?.rule ? undefined : rule;
    this.input.value = "";
    void this.refresh();
  }

  // A bare pattern, such as `Bud`, is taken as a query.
  private evaluate(expression: string): Promise<Answer<"query">> {
    return this.session.ask("query", { expression }).catch(async (error: unknown) => {
      if (expression.includes("(*")) throw error;
      return this.session.ask("query", { expression: `(* ${expression} *)` }).catch(() => {
        throw error;
      });
    });
  }

  async refresh(): Promise<void> {
    const asked = ++this.asked, expression = this.input.value.trim();
    const rule = (this.rule = this.session.plant?.rules.find(({ rule }) => rule === this.rule?.rule));
    const answer = !rule && !expression ? undefined
      : await (rule ? this.session.ask("query", { rule: rule.rule }) : this.evaluate(expression)).catch(causeOf);
    if (asked !== this.asked) return;
    this.element.classList.toggle("active", answer !== undefined);
    this.onMarks(typeof answer === "object" ? marksOf(answer) : new Map<never, never>(), rule?.rule);
    if (typeof answer !== "object") fill(this.result, answer && span("refusal", answer.split("\n")[0]));
    else if (rule) fill(this.result, span("found", `${counted(answer.count, "node")} from the rule in line ${rule.place.line}`));
    else this.list(answer);
  }

  private list({ values, count }: Answer<"query">): void {
    if (count === 1 && !values[0].node) return fill(this.result, span("code value", `= ${values[0].text}`));
    const items = values.map(({ text, node }) => (node ? button(text, () => this.onNode(node), "link code") : span("code", text)));
    const areNodes = values.every(({ node }) => node);
    const summary = span("found", areNodes ? counted(count, "match", "matches") : counted(count, "value"));
    const open = this.result.querySelector("details")?.open ?? !areNodes;
    fill(this.result, count
      ? h("details", { open }, h("summary", {}, summary), div("values", ...items, count > items.length && span("muted", "and more")))
      : summary);
  }
}
