// What the model prints, and beside it its datasets.
import uPlot from "uplot";
import type { Chart, Dataset, Growth } from "./api";
import { button, counted, div, download, fill, h, rounded, span } from "./dom";
import type { Bytes } from "./packet";

const COLORS = ["#2f9e5b", "#e8833a", "#3f8fd6", "#c9569f", "#b89b1c", "#8470d8", "#1fa8a8", "#d6514a"];
const MAX_BAR_PIXELS = 40;

type Format = "csv" | "svg";

// The engine draws the others, and curves that turn back.
function isPlottable({ kind, hasLog, series }: Chart): boolean {
  const rises = series.every(({ x }) => x.every((value, i) => !(value < x[i - 1])));
  return !hasLog && (["line", "bar", "scatter", "area", "stacked area"].includes(kind) || (kind === "xy" && rises));
}

// uPlot wants one rising list of x for all series, so points that share an x get places of their own.
function align({ series }: Chart): uPlot.AlignedData {
  const places = new Map<string, (number | undefined)[]>();
  series.forEach(({ x, y }, index) => {
    const repeats = new Map<number, number>();
    y.forEach((value, i) => {
      const at = x.at(i) ?? i + 1;
      if (typeof at !== "number" || typeof value !== "number") return;
      repeats.set(at, (repeats.get(at) ?? 0) + 1);
      const key = [at, repeats.get(at)].join(), place = places.get(key) ?? [at];
      place[index + 1] = value;
      places.set(key, place);
    });
  });
  const rows = [...places.values()].sort((a, b) => Number(a[0]) - Number(b[0]));
  return [rows.map(([x]) => Number(x)), ...series.map((_, index) => rows.map((row) => row[index + 1]))];
}

function stack([x, ...series]: uPlot.AlignedData): uPlot.AlignedData {
  let sums = Array.from(x, () => 0);
  return [x, ...series.map((y) => (sums = sums.map((sum, i) => sum + (y[i] ?? 0))))];
}

function seriesOptions({ kind, series }: Chart, index: number): uPlot.Series {
  const stroke = COLORS[index % COLORS.length], width = 0.8 / series.length;
  const bars = (): uPlot.Series.PathBuilder | undefined => uPlot.paths.bars?.({
    size: [width, MAX_BAR_PIXELS],
    disp: {
      x0: { unit: 1, values: (plot) => Array.from(plot.data[0], (x) => x - 0.4 + index * width) },
      size: { unit: 1, values: () => [width] },
    },
  });
  if (kind === "bar") return { stroke, fill: stroke, paths: bars(), points: { show: false } };
  if (kind.endsWith("area")) return { stroke, fill: `${stroke}88`, spanGaps: true, points: { show: false } };
  if (kind === "scatter") return { stroke, paths: () => null, points: { show: true, fill: stroke, size: 5 } };
  return { stroke, width: 2, spanGaps: true, points: { fill: stroke, size: 4 } };
}

function plot(chart: Chart, holder: HTMLElement, readout: (values: unknown[]) => void): uPlot {
  const style = getComputedStyle(holder), size = parseFloat(style.fontSize) * 0.85;
  const font = `${size.toFixed()}px ${style.fontFamily}`;
  const axis = (label: string): uPlot.Axis => ({
    stroke: style.color, font, labelFont: font, label: label || undefined, labelSize: 1.3 * size, gap: 2,
    grid: { stroke: style.borderColor, width: 1 }, ticks: { show: false },
  });
  const { categories } = chart, isBars = chart.kind === "bar", isStacked = chart.kind === "stacked area", data = align(chart);
  return new uPlot({
    width: holder.clientWidth, height: holder.clientHeight, padding: [8, 14, 0, 0], legend: { show: false }, cursor: { y: false },
    scales: {
      x: { time: false, range: isBars ? (_, low, high) => [low - 0.6, high + 0.6] : undefined },
      y: isBars || chart.kind.endsWith("area") ? { range: (_, low, high) => [Math.min(0, low), Math.max(0, 1.05 * high)] } : {},
    },
    axes: [
      { ...axis(chart.xLabel), size: 1.7 * size, space: 3.2 * size, values: (_, ticks) => ticks.map((x) => (categories.length ? categories[x - 1] ?? "" : rounded(x, 8))) },
      { ...axis(chart.yLabel), size: 4.2 * size, space: 2 * size, values: (_, ticks) => ticks.map((y) => rounded(y, 6)) },
    ],
    series: [{}, ...chart.series.map((_, index) => seriesOptions(chart, index))],
    bands: isStacked ? chart.series.slice(1).map((_, index) => ({ series: [index + 2, index + 1] })) : [],
    hooks: { setCursor: [({ cursor }) => readout(data.slice(1).map((y) => y[cursor.idx ?? -1]))] },
  }, isStacked ? stack(data) : data, holder);
}

// It can be drawn once the element has its size.
function figureOf(dataset: Dataset, fetch: (format: Format) => Promise<Bytes>) {
  const { name, title, rows } = dataset, chart = dataset.chart && isPlottable(dataset.chart) ? dataset.chart : undefined;
  const holder = div("plot", !dataset.chart && div("empty", `${counted(rows, "row")} are too many to plot.`));
  if (dataset.chart && !chart)
    void fetch("svg").then((svg) => {
      const picture = h("img", { src: `data:image/svg+xml,${encodeURIComponent(new TextDecoder().decode(svg))}`, alt: title });
      const enlarged = h("div", { className: "menu enlarged", popover: "auto" }, picture.cloneNode());
      fill(holder, h("button", { className: "plain", title: "Enlarge", popoverTargetElement: enlarged }, picture), enlarged);
    });
  const keys = (chart?.series ?? []).slice(0, COLORS.length).map((series, index) => {
    const key = span("key", series.name, h("b"));
    key.style.setProperty("--color", COLORS[index]);
    return key;
  });
  const readout = (values: unknown[]): void => keys.forEach((key, index) => {
    const value = values[index];
    key.children[0].textContent = typeof value === "number" ? ` ${rounded(value)}` : "";
  });
  const caption = h("figcaption", {}, h("b", {}, title), ...(["csv", "svg"] as const).map((format) =>
    Object.assign(button(`.${format}`, async () => download(`${name}.${format}`, await fetch(format)), "plain"), {
      title: `Download ${name}.${format}`,
    })));
  return { element: h("figure", {}, caption, holder, div("keys", ...keys)), draw: () => chart && plot(chart, holder, readout) };
}

export class Output {
  private readonly console = h("pre", { className: "console", role: "log", ariaLive: "off", tabIndex: 0 });
  private readonly charts = div("charts");
  readonly element = div("output", this.console, this.charts);
  private datasets: Dataset[] = [];
  private plots: uPlot[] = [];

  constructor(private readonly fetch: (index: number, format: Format) => Promise<Bytes>) {
    new ResizeObserver(() => this.draw()).observe(this.element);
    addEventListener("lookchange", () => this.draw());
  }

  update({ console = "", isClipped, datasets = [] }: Partial<Growth>): void {
    fill(this.console, isClipped ? span("muted", "Earlier lines are left out.\n") : null,
      console || span("muted", "What the model prints appears here."));
    this.element.classList.toggle("silent", !console);
    this.datasets = datasets;
    this.draw();
  }

  private draw(): void {
    this.charts.hidden = !this.datasets.length;
    if (this.element.hidden) return;
    const { scrollLeft } = this.charts;
    for (const old of this.plots) old.destroy();
    const figures = this.datasets.map((dataset, index) => figureOf(dataset, (format) => this.fetch(index, format)));
    fill(this.charts, ...figures.map(({ element }) => element));
    this.plots = figures.flatMap(({ draw }) => draw() ?? []);
    this.charts.scrollLeft = scrollLeft;
    this.console.scrollTop = this.console.scrollHeight;
  }
}
