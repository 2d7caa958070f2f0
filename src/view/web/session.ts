// What the user wishes to see, and the talk with the server that gets there.
import { call, causeOf, type Answer, type Form, type Growth, type Plant, type Route } from "./api";
import { sleep } from "./dom";
import type { Bytes, Packet } from "./packet";

// A run that takes longer gives way to the next wish. Shorter ones finish, so that a dragged slider shows plants.
const PATIENCE_MILLISECONDS = 200;
const ALBUM_BYTES = 300e6;
const NOWHERE = { file: "", line: 0, column: 0 };

export interface Run {
  history: string[]; // a method for each step of the timeline
  step: number;
  seed: string;
  settings: Record<string, string>;
  color: string;
}

export interface Listener {
  source(): { model: string; text?: string };
  grown(growth: Packet<Growth>, hasStepped: boolean): void;
  revived(growth: Packet<Growth>): void;
  changed(): void;
}

// The steps that have been seen of one run, so that scrubbing through a slow model does not grow it again.
class Album {
  private recipe = "";
  private bytes = 0;
  private readonly growths = new Map<Form[string], Packet<Growth>>();

  find({ plan, ...rest }: Form): Packet<Growth> | undefined {
    return JSON.stringify(rest) === this.recipe ? this.growths.get(plan) : undefined;
  }

  keep({ plan, ...rest }: Form, growth: Packet<Growth>): void {
    const recipe = JSON.stringify(rest);
    if (recipe !== this.recipe || this.bytes > ALBUM_BYTES) {
      this.growths.clear();
      Object.assign(this, { recipe, bytes: 0 });
    }
    if (!this.growths.has(plan)) this.bytes += growth.data.buffer.byteLength;
    this.growths.set(plan, growth);
  }
}

export class Session {
  run: Run = { history: [], step: 0, seed: "1", settings: {}, color: "" };
  methods: string[] = [];
  method = "";
  plant?: Plant;
  stepsPerSecond = 4;
  mostShapes = 0;
  private shown?: { form: Form; step: number; history: string[] };
  private opening?: Form;
  private playing?: object;
  private growing?: Promise<void>;
  private readonly album = new Album();
  private running = 0;
  private wishes = 0;
  private started = 0;
  private isWaiting = false;
  private hasFailed = false;

  constructor(private readonly listener: Listener) {}

  get isPlaying(): boolean {
    return Boolean(this.playing);
  }

  get isBusy(): boolean {
    return Boolean(this.growing);
  }

  // With `isGuess`, an L-system takes its own count of steps instead.
  open(run: Run, isGuess: boolean): void {
    Object.assign(this, { run, methods: [], method: "", plant: undefined, shown: undefined, playing: undefined });
    this.opening = { opens: 1, guessed: isGuess ? 1 : undefined };
    this.wishes++;
    this.started = -Infinity;
    this.regrow();
  }

  // Call it after any change to the text or to `run`.
  regrow(): void {
    if (this.isWaiting) this.listener.changed();
    else this.track(this.growAfter(this.growing));
  }

  private track(work: Promise<void>): void {
    const growing = work.finally(() => {
      if (this.growing === growing) this.growing = undefined;
      this.listener.changed();
    });
    this.growing = growing;
    this.listener.changed();
  }

  private async growAfter(earlier?: Promise<void>): Promise<void> {
    this.isWaiting = true;
    await Promise.race([earlier, sleep(this.started + PATIENCE_MILLISECONDS - performance.now())]);
    this.isWaiting = false;
    this.started = performance.now();
    const wish = ++this.wishes, { history, step, seed, settings, color } = structuredClone(this.run);
    const form: Form = {
      ...this.listener.source(), seed, color, shapes: this.mostShapes,
      plan: history.slice(0, step).map((method) => `${method},`).join(""),
      set: Object.entries(settings).map((setting) => setting.join("=")),
    };
    const seen = this.opening ? undefined : this.album.find(form);
    if (seen && this.running) await call("stop").catch(() => undefined);
    this.running++;
    const growth = seen ?? await call("grow", { ...form, ...this.opening }).catch((error: unknown): Packet<Growth> => ({
      diagnostics: [{ place: NOWHERE, message: causeOf(error) }], data: new Uint8Array(),
    }));
    this.running--;
    if (wish === this.wishes) this.receive(growth, form);
  }

  private receive(growth: Packet<Growth>, form: Form): void {
    const hasStepped = form.plan !== this.shown?.form.plan;
    this.hasFailed = !growth.plant;
    this.methods = growth.methods ?? this.methods;
    if (growth.plant) {
      const taken = (growth.plan ?? "").split(",").slice(0, -1);
      if (this.opening) {
        growth.diagnostics.push(...this.unknownNames(growth).map((message) => ({ place: NOWHERE, message, isWarning: 1 })));
        this.run.history.splice(0, this.run.step, ...taken);
        this.run.step = taken.length;
        this.method = taken.at(-1) ?? "";
        form.plan = growth.plan;
      }
      this.opening = undefined;
      this.album.keep(form, growth);
      this.plant = growth.plant;
      this.shown = { form, step: taken.length, history: [...this.run.history] };
    } else if (this.shown && !this.isWaiting) {
      Object.assign(this.run, { step: this.shown.step, history: [...this.shown.history] });
    }
    if (!this.methods.includes(this.method)) this.method = this.methods[0] ?? "";
    this.listener.grown(growth, hasStepped);
  }

  // The server passes over these, since an edit may have taken them away. At the start they are typing mistakes.
  private unknownNames({ parameters = [] }: Growth): string[] {
    const methods = [...new Set(this.run.history)].filter((name) => name && !this.methods.includes(name));
    const settings = Object.keys(this.run.settings).filter((wanted) => !parameters.some(({ name }) => name === wanted));
    return [...methods.map((name) => `no method ${name} to run`), ...settings.map((name) => `no parameter ${name} to set`)];
  }

  private async settled(): Promise<void> {
    while (this.growing) await this.growing;
  }

  goTo(step: number): void {
    this.playing = undefined;
    this.run.step = Math.max(0, step);
    if (this.opening) this.opening = { opens: 1 };
    while (this.run.history.length < step) this.run.history.push(this.method);
    this.regrow();
  }

  // Another method than the timeline's cuts off what followed.
  step(method = this.run.history[this.run.step] ?? this.method): void {
    const { run } = this;
    if (!this.methods.length) return;
    if (run.history[run.step] !== method) run.history.splice(run.step, Infinity, method);
    this.method = method;
    run.step++;
    this.regrow();
  }

  async togglePlay(): Promise<void> {
    const playing = (this.playing = this.playing || !this.methods.length ? undefined : {});
    while (playing && this.playing === playing) {
      this.step();
      await Promise.all([this.settled(), sleep(1000 / this.stepsPerSecond)]);
      if (this.playing === playing && (this.hasFailed || this.plant?.hasStopped)) this.playing = undefined;
    }
    this.listener.changed();
  }

  async stop(): Promise<void> {
    this.playing = undefined;
    this.listener.changed();
    await call("stop");
    // A wish that was waiting has set out since, or will.
    while (this.growing) await Promise.race([this.growing, sleep(PATIENCE_MILLISECONDS)]).then(() => this.growing && call("stop"));
  }

  // A page that plays the growth up to the plant that is shown.
  async page(): Promise<Bytes> {
    return (await call("page", this.shown?.form)).data;
  }

  // Asks about the plant that is shown, which the server may first have to grow again.
  async ask<R extends Route>(route: R, question: Form | (() => Form), attempts = 3): Promise<Answer<R>> {
    await this.growing;
    const { plant, shown } = this;
    if (!plant || !shown || !attempts) throw new Error("There is no plant to ask.");
    const answer = await call(route, { ...(typeof question === "function" ? question() : question), serial: plant.serial });
    if (!answer.isGone) return answer;
    if (!this.growing && plant === this.plant) this.track(this.revive(shown.form));
    return this.ask(route, question, attempts - 1);
  }

  private async revive(form: Form): Promise<void> {
    const wish = ++this.wishes, growth = await call("grow", form).catch(() => undefined);
    if (wish !== this.wishes || !growth?.plant) return;
    this.plant = growth.plant;
    this.listener.revived(growth);
  }
}
