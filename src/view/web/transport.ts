// The buttons that run the model, and the timeline.
import { button, counted, div, fill, h, icon, iconButton, span } from "./dom";
import { MAX_STEPS } from "./header";
import type { Session } from "./session";

const SPEEDS = { slow: 1, steady: 4, quick: 15, "flat out": 1000 };

export class Transport {
  readonly element: HTMLElement;
  private readonly play = iconButton("play", "Play", () => this.session.togglePlay());
  private readonly step = iconButton("step", "Step", () => this.session.step(), "Ctrl+Enter");
  private readonly methods = div("methods");
  private readonly timeline = h("input", { type: "range", ariaLabel: "Timeline" });
  private readonly position = h("input", { type: "number", min: "0", max: String(MAX_STEPS), required: true });
  private readonly seed = h("input", { className: "seed", pattern: "-?\\d{1,18}", required: true, inputMode: "numeric" });
  private readonly size = span("size muted");
  private known = "";

  constructor(private readonly session: Session) {
    const reseed = (seed: string): void => {
      session.run.seed = seed;
      session.regrow();
    };
    const speed = h("select", { ariaLabel: "Speed", title: "Speed of play" }, ...Object.entries(SPEEDS).map(([name, rate]) =>
      new Option(name, String(rate), false, rate === session.stepsPerSecond)));
    speed.onchange = () => (session.stepsPerSecond = Number(speed.value));
    this.timeline.oninput = () => session.goTo(this.timeline.valueAsNumber);
    this.position.onchange = () => this.position.reportValidity() && session.goTo(this.position.valueAsNumber);
    this.seed.oninput = () => this.seed.checkValidity() && reseed(this.seed.value);
    this.play.classList.replace("plain", "primary");
    this.element = div("controls",
      div("transport",
        iconButton("reset", "Reset", () => session.goTo(0)), this.play, this.step,
        iconButton("stop", "Stop", () => session.stop(), "Esc"),
        this.timeline, h("label", {}, "At step", this.position)),
      div("transport more",
        this.methods, this.size, speed, h("label", {}, "Seed", this.seed),
        iconButton("dice", "Roll the dice", () => reseed(String(1 + Math.floor(Math.random() * 9999))))));
  }

  update(): void {
    const { session } = this, { run, isPlaying, methods, plant } = session;
    if (this.known !== methods.join()) {
      this.known = methods.join();
      fill(this.methods, ...methods.map((method) =>
        Object.assign(button(method, () => session.step(method), "method"), { title: `One step of ${method}()` })));
    }
    for (const method of this.methods.children) method.ariaCurrent = String(method.textContent === session.method);
    const label = isPlaying ? "Pause" : "Play";
    if (this.play.ariaLabel !== label) fill(this.play, icon(isPlaying ? "pause" : "play"));
    Object.assign(this.play, { ariaLabel: label, title: `${label} (Ctrl+Shift+Enter)` });
    this.play.disabled = this.step.disabled = !methods.length;
    this.timeline.max = String(run.history.length);
    this.timeline.valueAsNumber = this.position.valueAsNumber = run.step;
    if (document.activeElement !== this.seed) this.seed.value = run.seed;
    this.size.textContent = plant ? counted(plant.nodes, "node") : "";
  }
}
