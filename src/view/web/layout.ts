// Tabs, the bars between the panels, and the look of the whole page.
import { button, div, h, iconButton } from "./dom";

const KEY_PIXELS = 24, TEXT_SIZES = ["", "large", "huge"];

export class Tabs<Name extends string> {
  readonly element: HTMLElement;
  private readonly tabs = new Map<Name, HTMLButtonElement>();

  constructor(className: string, private readonly panels: Record<Name, HTMLElement>) {
    const names = Object.keys(panels) as Name[];
    names.forEach((name, index) => {
      const tab = Object.assign(button(name, () => this.select(name), "tab"), { role: "tab" });
      tab.onkeydown = ({ key }) => {
        const next = names.at((index + (key === "ArrowLeft" ? -1 : 1)) % names.length);
        if (next && ["ArrowLeft", "ArrowRight"].includes(key)) this.select(next)?.focus();
      };
      this.tabs.set(name, tab);
      Object.assign(panels[name], { role: "tabpanel", ariaLabel: name }).classList.add("panel");
    });
    const bar = h("div", { className: "tabs", role: "tablist" }, ...this.tabs.values());
    this.element = div(`dock ${className}`, bar, ...Object.values<HTMLElement>(panels));
    this.select(names[0]);
  }

  select(chosen: Name): HTMLElement | undefined {
    for (const [name, tab] of this.tabs) {
      Object.assign(tab, { ariaSelected: String(name === chosen), tabIndex: name === chosen ? 0 : -1 });
      this.panels[name].hidden = name !== chosen;
    }
    return this.tabs.get(chosen);
  }
}

// Changes the width of the panel to its left, or the height of the one below it.
export function splitter(panel: HTMLElement, side: "width" | "height"): HTMLElement {
  const isUpright = side === "width";
  const bar = h("div", {
    className: `splitter ${side}`, role: "separator", tabIndex: 0, ariaLabel: `Change the panel's ${side}`,
    ariaOrientation: isUpright ? "vertical" : "horizontal",
  });
  const resize = (pixels: number): void => {
    const whole = panel.parentElement?.getBoundingClientRect()[side] ?? pixels;
    const percent = Math.min(85, Math.max(5, (100 * pixels) / whole));
    panel.style.flex = `0 0 ${percent}%`;
    bar.ariaValueNow = percent.toFixed();
  };
  bar.onpointerdown = (event) => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  };
  bar.onpointermove = ({ pointerId, clientX, clientY }) => {
    const { left, bottom } = panel.getBoundingClientRect();
    if (bar.hasPointerCapture(pointerId)) resize(isUpright ? clientX - left : bottom - clientY);
  };
  bar.onkeydown = ({ key }) => {
    const change = /Right|Up/.test(key) ? KEY_PIXELS : /Left|Down/.test(key) ? -KEY_PIXELS : 0;
    if (change) resize(panel.getBoundingClientRect()[side] + change);
  };
  return bar;
}

function setLook(name: "theme" | "size", value: string): void {
  localStorage.setItem(name, (document.documentElement.dataset[name] = value));
  dispatchEvent(new Event("lookchange"));
}

export function lookButtons(): HTMLElement[] {
  const { dataset } = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  for (const name of ["theme", "size"] as const) setLook(name, localStorage.getItem(name) ?? "");
  system.onchange = () => setLook("theme", "");
  const isDark = (): boolean => (dataset.theme ? dataset.theme === "dark" : system.matches);
  return [
    iconButton("size", "Text size", () => setLook("size", TEXT_SIZES[(TEXT_SIZES.indexOf(dataset.size ?? "") + 1) % TEXT_SIZES.length])),
    iconButton("theme", "Light or dark", () => setLook("theme", isDark() ? "light" : "dark")),
  ];
}
