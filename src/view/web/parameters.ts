// A slider or a field for each parameter. They leave the model's text as it is.
import { causeOf, type Parameter, type Place } from "./api";
import { button, div, fill, h, iconButton, span } from "./dom";
import type { Session } from "./session";

const WHOLE = ["byte", "short", "int", "long"], REAL = ["float", "double"];

// What the comment states, as in `[0, 90]` or `0..90`; else from zero to a round number about twice the value.
export function rangeOf({ comment, type }: Parameter, value: number): Record<"min" | "max" | "step", string> {
  const stated = /\[\s*(-?[\d.]+)\s*[,;]\s*(-?[\d.]+)\s*\]|(-?\d+(?:\.\d+)?)\s*\.\.\s*(-?\d+(?:\.\d+)?)/.exec(comment);
  const twice = 2 * Math.abs(value) || (WHOLE.includes(type) ? 10 : 1), power = 10 ** Math.floor(Math.log10(twice));
  const reach = Math.ceil(twice / power) * power;
  const [min, max] = stated ? stated.slice(1).filter(Boolean).map(Number) : value < 0 ? [-reach, reach] : [0, reach];
  const fine = 10 ** Math.floor(Math.log10((max - min) / 50));
  const text = (number: number): string => String(Number(number.toPrecision(12)));
  return { min: text(min), max: text(max), step: text(WHOLE.includes(type) ? Math.max(1, fine) : fine) };
}

class Row {
  readonly element: HTMLElement;
  private readonly field = h("input", { spellcheck: false });
  private readonly slider = h("input", { type: "range" });
  private readonly refusal = div("refusal");
  private readonly undo: HTMLButtonElement;

  constructor(private parameter: Parameter, private readonly session: Session, reveal: (place: Place) => void) {
    const { name, type, comment } = parameter, isNumber = [...WHOLE, ...REAL].includes(type);
    const { field, slider } = this;
    this.undo = iconButton("undo", `Back to the model's ${name}`, () => this.set());
    Object.assign(field, { type: type === "boolean" ? "checkbox" : "text", className: isNumber ? "number" : "wide", ariaLabel: name });
    slider.ariaLabel = comment || name;
    slider.oninput = () => this.set((field.value = slider.value));
    field.onchange = () => this.set(type === "boolean" ? String(field.checked) : field.value.trim() || undefined);
    const label = div("label", button(name, () => reveal(this.parameter.place), "link code"), span("muted", comment));
    this.element = div("parameter", Object.assign(label, { title: comment }), isNumber && slider, field, this.undo, this.refusal);
  }

  private set(value?: string): void {
    const { settings } = this.session.run;
    if (value === undefined) Reflect.deleteProperty(settings, this.parameter.name);
    else settings[this.parameter.name] = value;
    this.session.regrow();
  }

  update(parameter: Parameter): void {
    const { field, slider } = this, setting = Object.entries(this.session.run.settings).find(([name]) => name === parameter.name);
    const text = setting?.[1] ?? parameter.value?.replace(/(\d)\.0\b(?!E)/g, "$1") ?? "", number = Number(text);
    const isOutside = !slider.max || number < Number(slider.min) || number > Number(slider.max);
    this.parameter = parameter;
    if (Number.isFinite(number) && (!setting || isOutside)) Object.assign(slider, rangeOf(parameter, number));
    slider.value = text;
    if (document.activeElement !== field || !setting) field.value = text;
    field.checked = text === "true";
    this.element.classList.toggle("changed", Boolean(setting));
    this.refusal.textContent = causeOf(parameter.refusal ?? "");
  }
}

export class Parameters {
  readonly element = div("parameters");
  private rows = new Map<string, Row>();

  constructor(private readonly session: Session, private readonly reveal: (place: Place) => void) {}

  // Rows stay, so that a slider can be dragged while plants come in.
  update(parameters: Parameter[]): void {
    const old = [...this.rows.keys()].join();
    this.rows = new Map([...parameters].sort((a, b) => b.isConstant - a.isConstant).map((parameter) => {
      const key = [parameter.name, parameter.type, parameter.comment].join();
      const row = this.rows.get(key) ?? new Row(parameter, this.session, this.reveal);
      row.update(parameter);
      return [key, row];
    }));
    if (!parameters.length)
      fill(this.element, div("empty", "Each constant gets a slider here, such as", h("code", {}, "const float angle = 30; // of a branch [0, 90]")));
    else if (old !== [...this.rows.keys()].join()) fill(this.element, ...[...this.rows.values()].map((row) => row.element));
  }
}
