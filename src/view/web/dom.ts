// Elements are built, never parsed, so a model's text stays text.

type Child = Node | string | false | null | undefined;

export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function div(className: string, ...children: Child[]): HTMLDivElement {
  return h("div", { className }, ...children);
}

export function span(className: string, ...children: Child[]): HTMLSpanElement {
  return h("span", { className }, ...children);
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

const ICONS = {
  logo: "M12 22V3M12 16l7-6M12 12L6 7",
  play: "M7 5v14l12-7z",
  pause: "M8 5v14M16 5v14",
  step: "M6 6v12l9-6zM19 6v12",
  stop: "M7 7h10v10H7z",
  reset: "M18 6v12l-9-6zM5 6v12",
  undo: "M4 10h10a5 5 0 0 1 0 10h-3M8 6l-4 4 4 4",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  theme: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z",
  size: "M3 19L9 5l6 14M5 14h8M16 19l3-7 3 7M17 17h4",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  dice: "M7 3h10a4 4 0 0 1 4 4v10a4 4 0 0 1-4 4H7a4 4 0 0 1-4-4V7a4 4 0 0 1 4-4zM8 8h.5M15.5 16h.5M11.75 12h.5M15.5 8h.5M8 16h.5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  close: "M6 6l12 12M18 6L6 18",
};

export type Icon = keyof typeof ICONS;

export function icon(name: Icon): SVGElement {
  return svg("svg", { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}

export function button(label: Child, onclick: () => unknown, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export function iconButton(name: Icon, label: string, onclick: () => unknown, keys = ""): HTMLButtonElement {
  const title = keys ? `${label} (${keys})` : label;
  return Object.assign(button(icon(name), onclick, "plain square"), { ariaLabel: label, title });
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

// JSON has no NaN or infinity, so these come as strings.
export function rounded(value: number | string, digits = 4): string {
  return typeof value === "string" ? value : String(Number(value.toPrecision(digits)));
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
