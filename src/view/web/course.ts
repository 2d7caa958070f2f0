// The lessons, which are bundled with the program.
import { marked } from "marked";
import { button, div, fill, h, iconButton, span } from "./dom";

const FOLDER = "docs/tutorial/";

export interface Lesson { path: string; number: string; title: string; model?: string; solutions: string[] }

export function lessonsOf(bundled: Record<string, string>): Lesson[] {
  const paths = Object.keys(bundled), models = paths.filter((path) => /\.(rgg|lsys)$/.test(path));
  return paths.flatMap((path) => {
    const number = new RegExp(`^${FOLDER}(\\d+)-.*\\.md$`).exec(path)?.[1];
    if (!number) return [];
    const title = /^# +(?:(?:Lesson +)?\d+[.:]? +)?(.*)/m.exec(bundled[path])?.[1] ?? path;
    const model = models.find((other) => other.startsWith(path.slice(0, -2))) ?? models.find((other) => other.startsWith(FOLDER + number));
    return { path, number, title, model, solutions: models.filter((other) => other.startsWith(`${FOLDER}solutions/${number}`)) };
  });
}

export function addressOf(model: string, lesson?: string): string {
  return `#${new URLSearchParams(lesson ? { model, lesson } : { model }).toString().replaceAll("%2F", "/").replace("%40", "@")}`;
}

export function lessonAddress({ model = "", path }: Lesson): string {
  return addressOf(`@${model}`, path);
}

export class LessonView {
  readonly element = h("aside", { className: "lesson", ariaLabel: "Lesson" });
  private shown?: Lesson;

  constructor(private readonly bundled: Record<string, string>, private readonly lessons: Lesson[], private readonly onClose: () => void) {}

  // Links to lessons and models open here. The pictures go, since the plant is beside the text.
  private render(lesson: Lesson): HTMLElement {
    const page = new DOMParser().parseFromString(marked.parse(this.bundled[lesson.path], { async: false }), "text/html");
    for (const picture of page.querySelectorAll("img")) picture.remove();
    for (const link of page.querySelectorAll("a")) {
      const path = new URL(link.getAttribute("href") ?? "", `file:///${lesson.path}`).pathname.slice(1);
      const other = this.lessons.find((candidate) => candidate.path === path);
      if (other) link.href = lessonAddress(other);
      else if (path in this.bundled && !path.endsWith(".md")) link.href = addressOf(`@${path}`, lesson.path);
      else link.replaceWith(...link.childNodes);
    }
    return h("article", { tabIndex: 0 }, ...page.body.children);
  }

  show(path: string | null, model: string): void {
    const lesson = this.lessons.find((candidate) => candidate.path === path);
    this.element.hidden = !lesson;
    if (lesson && lesson !== this.shown) {
      const turn = (label: string, by: number): HTMLElement => {
        const other = this.lessons[this.lessons.indexOf(lesson) + by] as Lesson | undefined;
        return Object.assign(button(label, () => other && (location.hash = lessonAddress(other)), "plain"), { disabled: !other });
      };
      const choice = h("select", { ariaLabel: "Model of the lesson" }, new Option("The lesson's model", `@${lesson.model ?? ""}`),
        ...lesson.solutions.map((solution) => new Option(`Solution ${solution.replace(/^.*\/|\.\w+$/g, "")}`, `@${solution}`)));
      choice.onchange = () => (location.hash = addressOf(choice.value, lesson.path));
      fill(this.element,
        div("lesson-bar", span("muted", `Lesson ${Number(lesson.number)} of ${this.lessons.length}`), turn("Back", -1), turn("Next", 1),
          iconButton("close", "Close the lesson", this.onClose)),
        this.render(lesson), div("lesson-bar foot", choice));
    }
    this.shown = lesson;
    for (const choice of this.element.querySelectorAll("select")) choice.value = model;
  }
}
