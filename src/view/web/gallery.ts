// The page to start from: the folder's models, the course and the bundled models.
import { call, type Start } from "./api";
import { addressOf, lessonAddress, type Lesson } from "./course";
import { button, div, fill, h, icon, span } from "./dom";
import { optionsOf, runOf, summaryOf } from "./header";

function nameOf(path: string): string {
  return path.replace(/^.*\/|\.\w+$/g, "").replace(/[-_]/g, " ").replace(/^.|\b.$/g, (letter) => letter.toUpperCase());
}

export class Gallery {
  readonly element = h("main", { className: "gallery" });
  private readonly files = div("files");
  private readonly unpainted: { path: string; frame: HTMLElement }[] = [];
  private isPainting = false;

  constructor(private readonly start: Start, lessons: Lesson[], private readonly onNew: () => void) {
    const models = Object.keys(start.bundled).filter((path) => /^models\/.*\.(rgg|lsys)$/.test(path));
    models.sort((a, b) => Number(a.endsWith(".lsys")) - Number(b.endsWith(".lsys")));
    const section = (title: string, note: string, content: HTMLElement): HTMLElement | false =>
      (content === this.files || content.childElementCount > 0) && h("section", {}, h("h2", {}, title, span("muted", note)), content);
    fill(this.element,
      section("Your models", start.folder, this.files),
      section("The course", "From the first rule to a parameter study", div("lessons", ...lessons.map((lesson) =>
        h("a", { href: lessonAddress(lesson) }, span("number", String(Number(lesson.number))), lesson.title)))),
      section("Models", "Open one, change it, and save a copy", div("cards", ...models.map((path) => this.card(path)))));
  }

  private card(path: string): HTMLElement {
    const { title, teaches } = summaryOf(this.start.bundled[path]), frame = div("frame", icon("logo"));
    this.unpainted.push({ path, frame });
    return h("a", { className: "card", href: addressOf(`@${path}`) }, frame,
      h("h3", {}, nameOf(path), path.endsWith(".lsys") && span("tag", "L-system")),
      h("p", {}, title), teaches && h("p", { className: "muted" }, `Teaches ${teaches}`));
  }

  async show(): Promise<void> {
    const { files } = await call("start");
    fill(this.files, button("New model", this.onNew, "primary"),
      ...files.sort().map((name) => h("a", { href: addressOf(name), className: "code" }, name)));
    if (this.isPainting) return;
    this.isPainting = true;
    while (!this.element.hidden && this.unpainted.length) await this.paintNext();
    this.isPainting = false;
  }

  // Those in sight come first.
  private async paintNext(): Promise<void> {
    const inSight = this.unpainted.findIndex(({ frame }) => frame.getBoundingClientRect().bottom > 0);
    const [{ path, frame }] = this.unpainted.splice(Math.max(0, inSight), 1);
    const options = optionsOf(this.start.bundled[path]), { history, seed, color } = runOf(options);
    try {
      const { data } = await call("picture", {
        model: `@${path}`, plan: history.map((method) => `${method},`).join(""), seed, color, set: options.settings, opens: 1,
        guessed: options.steps ? undefined : 1, azimuth: options.camera?.[0], elevation: options.camera?.[1],
      });
      fill(frame, h("img", { src: URL.createObjectURL(new Blob([data], { type: "image/png" })), alt: "" }));
    } catch {
      fill(frame, span("muted", "No picture"));
    }
  }
}
