// The page of `xylem view`. Its address names the model and the lesson that are open.
import "./workbench.css";
import { call, causeOf } from "./api";
import { Bench } from "./bench";
import { addressOf, lessonsOf, LessonView } from "./course";
import { button, div, fill, h, icon, sleep, span } from "./dom";
import { ModelFile } from "./file";
import { Gallery } from "./gallery";
import { optionsOf } from "./header";
import { loadHelp } from "./help";
import { lookButtons } from "./layout";

const POLL_MILLISECONDS = 500, TOAST_MILLISECONDS = 6000;

const start = await call("start"), lessons = lessonsOf(start.bundled);
const bench = new Bench(showFile);
const lesson = new LessonView(start.bundled, lessons, () => (location.hash = addressOf(bench.file?.name ?? "")));
const gallery = new Gallery(start, lessons, () => askName("New model", "plant.rgg", (name) => call("read", { model: name })));
const desk = h("main", { className: "desk" }, lesson.element, bench.element);
const fileName = span("file-name"), banner = h("div", { className: "banner", role: "alert" });
const toast = h("div", { className: "toast", role: "alert" });
const saveButton = Object.assign(button("Save", save), { title: "Ctrl+S" }), saveAsButton = button("Save as", saveAs, "plain");
const formats = h("div", { className: "menu", popover: "auto" }, ...Object.entries(start.formats).map(([extension, description]) =>
  h("button", { className: "plain", onclick: () => exportAs(extension) }, span("code", `.${extension}`), span("muted", description))));
const fileTools = div("file-tools", fileName, saveButton, saveAsButton,
  h("button", { className: "plain export", popoverTargetElement: formats }, icon("download"), "Export"), formats);
let toastTimer = 0;

function tell(message: string): void {
  toast.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (toast.textContent = ""), TOAST_MILLISECONDS);
}

async function exportAs(extension: string): Promise<void> {
  formats.hidePopover();
  tell(`Making the .${extension} file…`);
  await bench.export(extension).then(() => tell(""), (error: unknown) => tell(causeOf(error)));
}

// Opens the model of that name once `prepare` has accepted it.
function askName(title: string, value: string, prepare: (name: string) => Promise<unknown>): void {
  const input = h("input", { className: "code", value, required: true, ariaLabel: "File name" }), refusal = div("refusal");
  const form = h("form", {}, h("h2", {}, title), span("muted", `in ${start.folder}`), input, refusal,
    div("actions", button("Cancel", () => dialog.close(), "plain"), h("button", { className: "primary" }, "OK")));
  const dialog: HTMLDialogElement = h("dialog", { onclose: () => dialog.remove() }, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim();
    prepare(name).then(() => {
      dialog.close();
      location.hash = addressOf(name, new URLSearchParams(location.hash.slice(1)).get("lesson") ?? undefined);
    }, (error: unknown) => (refusal.textContent = causeOf(error)));
  };
  document.body.append(dialog);
  dialog.showModal();
}

function saveAs(): void {
  const { file } = bench;
  if (!file || file.isProject) return;
  askName("Save as", file.shortName, async (name) => {
    await file.save(name);
    sessionStorage.setItem(`run:${name}`, JSON.stringify(bench.session.run));
    showFile();
  });
}

async function save(): Promise<void> {
  if (bench.file?.isBundled || bench.file?.isProject) return saveAs();
  await bench.file?.save().catch((error: unknown) => tell(causeOf(error)));
  showFile();
}

function showFile(): void {
  const { file } = bench;
  if (!file || desk.hidden) return;
  fill(fileName, span("code", file.shortName), file.isDirty && span("tag", "unsaved"));
  document.title = `${file.isDirty ? "• " : ""}${file.shortName} – Xylem`;
  saveButton.hidden = saveAsButton.hidden = file.isProject;
  saveButton.disabled = !file.isDirty;
  saveButton.className = file.isDirty ? "primary" : "plain";
  const resolve = (keepsMine: boolean) => (): void => {
    file.resolve(keepsMine);
    bench.editor.replace(file.text);
    showFile();
  };
  if (file.isBundled && file.isDirty)
    fileName.append(button("Revert", () => bench.editor.replace(start.bundled[file.name.slice(1)]), "plain"));
  if (file.rival === undefined) fill(banner);
  else fill(banner, `${file.name} has changed on the disk, and you have unsaved changes.`,
    button("Take the disk's", resolve(false)), button("Keep mine", resolve(true)), button("Save mine as", saveAs));
}

async function route(): Promise<void> {
  const { hash } = location, address = new URLSearchParams(hash.slice(1)), name = address.get("model");
  desk.hidden = fileTools.hidden = !name;
  gallery.element.hidden = Boolean(name);
  if (!name) {
    document.title = "Xylem";
    fill(banner);
    if (bench.session.isPlaying || bench.session.isBusy) await bench.session.stop();
    return gallery.show();
  }
  lesson.show(address.get("lesson"), name);
  if (name !== bench.file?.name) {
    const file = await ModelFile.open(start, name), own = optionsOf(file.text);
    if (hash !== location.hash) return;
    bench.open(file, name !== start.model ? own
      : { ...own, steps: start.steps ?? own.steps, seed: start.seed ?? own.seed, settings: [...own.settings, ...start.settings] });
  }
  showFile();
}

async function watchDisk(): Promise<never> {
  for (let wasAnswered = true; ;) {
    await sleep(wasAnswered ? POLL_MILLISECONDS : TOAST_MILLISECONDS);
    const { file } = bench, state = (): string => JSON.stringify([file?.isDirty, file?.rival]), before = state();
    if (!file || desk.hidden || document.hidden) continue;
    wasAnswered = await file.refresh().then(() => true, (error: unknown) => (tell(causeOf(error)), false));
    if (file !== bench.file || file.isProject) continue;
    bench.editor.replace(file.text);
    if (before !== state()) showFile();
  }
}

function press(event: KeyboardEvent): void {
  if (desk.hidden || event.defaultPrevented || document.querySelector("dialog")) return;
  const { session } = bench, key = event.key.toLowerCase();
  if (key === "escape" && (session.isPlaying || session.isBusy || event.target === bench.query.input)) void session.stop();
  const actions: Partial<Record<string, () => unknown>> = {
    s: event.shiftKey ? saveAs : save,
    enter: () => (event.shiftKey ? session.togglePlay() : session.step()),
    k: () => bench.query.input.focus(),
  };
  const action = (event.ctrlKey || event.metaKey) && actions[key];
  if (!action) return;
  event.preventDefault();
  action();
}

const home = h("a", { className: "home", href: "#gallery", title: "The gallery and the course" }, icon("logo"), "Xylem");
document.body.append(h("header", { className: "top" }, home, fileTools, div("looks", ...lookButtons())), banner, desk, gallery.element, toast);
addEventListener("keydown", press);
addEventListener("hashchange", () => void route());
addEventListener("unhandledrejection", ({ reason }) => tell(causeOf(reason)));
addEventListener("beforeunload", (event) => bench.file?.isDirty && event.preventDefault());
if (start.model && !location.hash) history.replaceState(null, "", addressOf(start.model));
void route();
void loadHelp();
void watchDisk();
