// A small graph before and after the step. An axis runs along a row, and each branch starts a new one.
import type { Graph, Plant } from "./api";
import { counted, div, fill, h, svg } from "./dom";

// In the units of a 12-unit font.
const LETTER = 7.3, PADDING = 8, GAP = 20, ROW = 34, HEIGHT = 22, MAX_LETTERS = 22;

interface Box { label: string; x: number; y: number; width: number; parent: number }

function labelOf(word: string): string {
  const short = word.replace(/\d+\.\d{3,}/g, (number) => String(Number(Number(number).toPrecision(3))));
  return short.length > MAX_LETTERS ? `${short.slice(0, MAX_LETTERS - 1)}…` : short;
}

function arrange(graph: Graph): Box[] {
  const boxes: Box[] = [], rowStarts: number[] = [];
  const isFree = ({ to }: { to: number }): boolean => !(to in boxes);
  // Later branches are placed first and nearest, so that no edge crosses a row.
  const placeAxis = (first: number, parent: number, start: number, row: number): void => {
    const axis: number[] = [];
    for (let index: number | undefined = first, x = start; index !== undefined;) {
      const label = labelOf(graph[index].word), width = label.length * LETTER + 2 * PADDING;
      boxes[index] = { label, x, y: 0, width, parent: axis.at(-1) ?? parent };
      axis.push(index);
      x += width + GAP;
      index = graph[index].edges.find((edge) => edge.edge === "successor" && isFree(edge))?.to;
    }
    const last = boxes[axis[axis.length - 1]];
    for (let taken = row; taken < rowStarts.length; taken++) if (rowStarts[taken] < last.x + last.width + GAP) row = taken + 1;
    rowStarts[row] = start - GAP;
    for (const index of axis) boxes[index].y = row * ROW;
    for (const index of axis.reverse())
      for (const edge of graph[index].edges)
        if (isFree(edge) && /successor|branch/.test(edge.edge)) placeAxis(edge.to, index, boxes[index].x + PADDING + GAP, row + 1);
  };
  graph.forEach((_, index) => index in boxes || placeAxis(index, -1, 0, rowStarts.length));
  return boxes;
}

function drawEdge(from: Box, to: Box, isInTree: boolean, kind: string): SVGElement {
  const middle = HEIGHT / 2, x = from.x + from.width / 2, endX = to.x + to.width / 2, gap = ROW - HEIGHT;
  // Other edges leave and arrive at the sides that face each other.
  const leaves = to.y < from.y ? -1 : 1, arrives = to.y > from.y ? -1 : 1;
  const y = from.y + middle * (1 + leaves), endY = to.y + middle * (1 + arrives);
  const d = !isInTree ? `M${x},${y} C${x},${y + leaves * gap} ${endX},${endY + arrives * gap} ${endX},${endY}`
    : from.y === to.y ? `M${from.x + from.width},${from.y + middle} H${to.x}`
    : `M${from.x + PADDING},${from.y + HEIGHT} V${to.y + middle} H${to.x}`;
  const className = kind === "successor" || kind === "branch" ? kind : "other";
  return svg("path", { d, class: `edge ${className}`, "marker-end": "url(#arrow)" }, svg("title", {}, kind));
}

function draw(graph: Graph, decorate: (node: Graph[number], element: SVGElement) => void): SVGElement {
  const boxes = arrange(graph);
  const width = Math.max(...boxes.map((box) => box.x + box.width)) + 4, height = Math.max(...boxes.map(({ y }) => y)) + ROW + 4;
  const edges = graph.flatMap((node, index) =>
    node.edges.map(({ to, edge }) => drawEdge(boxes[index], boxes[to], boxes[to].parent === index, edge)));
  const nodes = graph.map((node, index) => {
    const { x, y, width, label } = boxes[index];
    const element = svg("g", { class: "node", transform: `translate(${x},${y})` },
      svg("title", {}, node.word), svg("rect", { width, height: HEIGHT, rx: 6 }), svg("text", { x: width / 2, y: 15 }, label));
    decorate(node, element);
    return element;
  });
  return svg("svg", { viewBox: `-2 -2 ${width} ${height}`, width: `${width / 14}rem` }, ...edges, ...nodes);
}

export class GraphView {
  readonly element = div("graphs");
  private plant?: Plant;
  private step = 0;
  private isDrawn = false;
  private marks: Pick<Set<number>, "has"> = new Set();
  private readonly nodes = new Map<number, SVGElement>();

  constructor(private readonly onNode: (node: number) => void) {
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  update(plant: Plant | undefined, step: number): void {
    Object.assign(this, { plant, step, isDrawn: false, marks: new Set() });
    this.draw();
  }

  mark(marks: Pick<Set<number>, "has">): void {
    this.marks = marks;
    for (const [node, element] of this.nodes) element.classList.toggle("marked", marks.has(node));
  }

  private draw(): void {
    if (this.isDrawn || this.element.hidden) return;
    this.isDrawn = true;
    this.nodes.clear();
    const { before, after, nodes = 0 } = this.plant ?? {};
    if (!after) return fill(this.element, div("empty", `${counted(nodes, "node")} are too many to draw. Go back to an earlier step.`));
    const keyOf = ({ node, rule, word }: Graph[number]): string => [node, rule, word].join();
    const [old, current] = [before ?? after, after].map((graph) => new Set(graph.map(keyOf)));
    const section = (title: string, picture: SVGElement): HTMLElement => h("section", {}, h("h3", {}, title), picture);
    fill(this.element,
      div("graph-key", ...["successor", "branch", "other edge", "replaced", "new"].map((name) => h("span", { className: name }, name))),
      before && section(`Before step ${this.step}`, draw(before, (node, element) => element.classList.toggle("replaced", !current.has(keyOf(node))))),
      section(this.step ? `After step ${this.step}` : "At the start", draw(after, (node, element) => {
        element.classList.toggle("new", !old.has(keyOf(node)));
        Object.assign(element, { role: "button", tabIndex: 0, onclick: () => this.onNode(node.node) });
        element.onkeydown = ({ key }) => void (key === "Enter" && this.onNode(node.node));
        this.nodes.set(node.node, element);
      })),
      svg("svg", { width: 0, height: 0 }, svg("marker", { id: "arrow", refX: 5, refY: 2.5, markerWidth: 5, markerHeight: 5, orient: "auto" },
        svg("path", { d: "M0,0L5,2.5L0,5z" }))));
    this.mark(this.marks);
  }
}
