// One open model: the editor, the plant, and the panels around them.
import { causeOf, type Growth, type Problem, type Rule } from "./api";
import { button, counted, div, download, fill, h, span } from "./dom";
import { Editor } from "./editor";
import type { ModelFile } from "./file";
import { GraphView } from "./graph";
import { runOf, type Options } from "./header";
import { Inspector } from "./inspector";
import { splitter, Tabs } from "./layout";
import { Output } from "./output";
import type { Packet } from "./packet";
import { Parameters } from "./parameters";
import { Query } from "./query";
import { Rules } from "./rules";
import { Session, type Run } from "./session";
import type { Triple } from "./shapes";
import { Stage } from "./stage";
import { Transport } from "./transport";

// Half-typed text is mostly wrong, so errors wait for a pause in the typing.
const ERROR_DELAY_MILLISECONDS = 350;
const MOST_SHAPES = 2_000_000;

export class Bench {
  file?: ModelFile;
  readonly session: Session = new Session({
    source: () => ({ model: this.file?.name ?? "", text: this.file?.isProject ? undefined : this.file?.text }),
    grown: (growth, hasStepped) => this.show(growth, hasStepped),
    revived: (growth) => this.showPlant(growth, false),
    changed: () => this.showRun(),
  });
  readonly editor = new Editor((text) => this.edit(text), (rule) => this.query.toggle(rule));
  private readonly stage = new Stage((pick) => void this.inspect(pick));
  private readonly transport = new Transport(this.session);
  private readonly parameters = new Parameters(this.session, (place) => this.editor.reveal(place));
  private readonly rules = new Rules((rule) => this.light(rule));
  private readonly inspector = new Inspector((node) => void this.inspect(() => node), (rule) => this.editor.reveal(rule.place, rule.end));
  private readonly graph = new GraphView((node) => void this.inspect(() => node));
  private readonly output = new Output(async (dataset, format) => (await this.session.ask("table", { dataset, [format]: 1 })).data);
  readonly query: Query = new Query(this.session, (marks, rule) => {
    this.stage.mark(marks);
    this.graph.mark(marks);
    this.rules.light(rule);
  }, (node) => void this.inspect(() => node));
  private readonly modelTabs = new Tabs("model-dock", { Parameters: this.parameters.element, Rules: this.rules.element });
  private readonly plantTabs = new Tabs("plant-dock", { Output: this.output.element, Node: this.inspector.element, Graph: this.graph.element });
  private readonly problems = h("div", { className: "problems", role: "alert" });
  private readonly note = h("div", { className: "note", role: "status" });
  private readonly colors = h("select", { ariaLabel: "Colour by", title: "Colour the shapes by a field" });
  readonly element: HTMLElement;
  private errorTimer = 0;
  private lastEdit = -Infinity;

  constructor(private readonly onEdit: () => void) {
    this.colors.onchange = () => {
      this.session.run.color = this.colors.value;
      this.session.regrow();
    };
    this.stage.tools.prepend(this.query.element, this.colors);
    this.stage.element.append(this.note, div("busy", "Growing…", button("Stop", () => this.session.stop())));
    const model = div("column model", this.editor.element, this.problems, splitter(this.modelTabs.element, "height"), this.modelTabs.element);
    const plant = div("column plant", this.stage.element, this.transport.element, splitter(this.plantTabs.element, "height"), this.plantTabs.element);
    this.element = div("bench", model, splitter(model, "width"), plant);
  }

  open(file: ModelFile, options: Options): void {
    const earlier = JSON.parse(sessionStorage.getItem(`run:${file.name}`) ?? "null") as Run | null;
    this.file = file;
    this.editor.open({ file: file.shortName, text: file.isProject ? "" : file.text }, file.isProject);
    this.stage.show();
    this.session.mostShapes = this.stage.capacity;
    this.stage.camera.reset(options.camera);
    this.session.open(earlier ?? runOf(options), !earlier && !options.steps);
    this.query.clear();
    this.inspector.clear();
    this.rules.update([]);
    this.parameters.update([]);
    this.graph.update(undefined, 0);
    this.output.update({});
    this.showProblems([]);
  }

  private edit(text: string): void {
    this.lastEdit = performance.now();
    clearTimeout(this.errorTimer);
    this.file?.edit(text);
    this.session.regrow();
    this.onEdit();
  }

  private showRun(): void {
    this.transport.update();
    this.element.ariaBusy = String(this.session.isBusy);
  }

  private show(growth: Packet<Growth>, hasStepped: boolean): void {
    const { plant, failure, parameters, diagnostics } = growth;
    this.editor.offer(growth.sources ?? []);
    if (plant) this.showPlant(growth, hasStepped);
    if (parameters) this.parameters.update(parameters);
    if (growth.methods) this.output.update(growth);
    const problems = failure ? [{ ...failure, message: causeOf(failure.message), isWarning: failure.isStop }, ...diagnostics] : diagnostics;
    clearTimeout(this.errorTimer);
    if (!problems.length) return this.showProblems([]);
    this.errorTimer = window.setTimeout(() => this.showProblems(problems, !plant), this.lastEdit + ERROR_DELAY_MILLISECONDS - performance.now());
  }

  private showPlant({ plant, data }: Packet<Growth>, hasStepped: boolean): void {
    const { stage, session: { run } } = this;
    stage.show(data);
    if (!plant || !stage.shapes) return;
    if (hasStepped || !stage.camera.hasFramed) stage.camera.follow(stage.shapes.bounds);
    const { fields, shapes } = stage.shapes.head;
    stage.element.dataset.shapes = String(shapes);
    const names = ["", ...new Set([...fields, run.color].filter(Boolean).sort())];
    if (names.join() !== Array.from(this.colors.options, ({ value }) => value).join())
      fill(this.colors, ...names.map((name) => new Option(name ? `By ${name}` : "Own colours", name)));
    this.colors.value = run.color;
    this.editor.count(plant.rules);
    this.rules.update(plant.rules);
    this.graph.update(plant, run.step);
    this.inspector.clear();
    void this.query.refresh();
    sessionStorage.setItem(`run:${this.file?.name ?? ""}`, JSON.stringify(run));
  }

  private showProblems(problems: Problem[], isOutdated = false): void {
    this.editor.underline(problems);
    fill(this.problems, ...problems.map(({ place, message, isWarning }) => {
      const where = place.file === this.file?.shortName ? `Line ${place.line}` : `${place.file}:${place.line}`;
      // The editor shows the quoted line itself.
      const cause = message.split("\n").filter((line) => !/^\s*\d*\s*\|/.test(line)).join("\n");
      return h("button", { className: isWarning ? "problem warning" : "problem", onclick: () => this.editor.reveal(place) },
        place.line > 0 && h("b", {}, where), span("", cause));
    }));
    this.showNote(isOutdated);
  }

  private showNote(isOutdated: boolean): void {
    const { session, note } = this, head = this.stage.shapes?.head;
    const showMore = (): void => {
      session.mostShapes *= 3;
      session.regrow();
    };
    if (!head) fill(note);
    else if (isOutdated) fill(note, "This is the last plant that grew.");
    else if (head.shown < head.shapes)
      fill(note, `${head.shown.toLocaleString("en")} of ${counted(head.shapes, "shape")}`,
        head.shown < MOST_SHAPES && button("Show more", showMore, "link"));
    else fill(note, session.plant?.hasStopped ? "The model has called stop()." : !head.shapes && "Nothing is drawn at this step.");
  }

  private light(rule: Rule): void {
    this.query.toggle(rule);
    this.editor.reveal(rule.place, rule.end, false);
  }

  // `find` is asked anew if the plant has to be grown again, which can renumber its nodes.
  private async inspect(find: () => number): Promise<void> {
    try {
      const details = find() ? (await this.session.ask("node", () => ({ node: find() }))).node : undefined;
      this.stage.select(details?.node ?? 0, details?.frame.position.map(Number) as Triple | undefined);
      if (!details) return this.inspector.clear();
      const rule = this.rules.find(details.rule);
      this.inspector.show(details, rule);
      if (rule) this.editor.reveal(rule.place, rule.end, false);
    } catch (error) {
      this.inspector.clear(causeOf(error));
    }
    this.plantTabs.select("Node");
  }

  async export(extension: string): Promise<void> {
    const [azimuth, elevation] = this.stage.camera.angles.map(Math.round), { color } = this.session.run;
    const file = `${this.file?.shortName.replace(/\.\w+$/, "") ?? "plant"}.${extension}`;
    if (extension === "html") return download(file, await this.session.page());
    const { files, data } = await this.session.ask("export", { file, color, azimuth, elevation });
    for (const { name, start, end } of files) download(name, data.subarray(start, end));
  }
}
