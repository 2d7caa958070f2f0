// The page of `xylem run -o plant.html`. Each step's scene is in a script element, deflated and in base 64.
import "./player.css";
import { div, fill, h, icon, iconButton, sleep, span } from "./dom";
import type { Bytes } from "./packet";
import { Stage } from "./stage";

const PLAY_MILLISECONDS = 6000, SLOWEST_FRAME = 400;

const frames = [...document.querySelectorAll<HTMLScriptElement>("script[data-step]")], last = frames.length - 1;
const stage = new Stage();
const timeline = h("input", { type: "range", max: String(last), ariaLabel: "Timeline" });
const position = span("position");
const playButton = iconButton("play", "Play", () => (playing ? pause() : play()));
let playing: object | undefined;

async function inflate(base64: string): Promise<Bytes> {
  const text = atob(base64), packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function show(index: number): Promise<void> {
  timeline.valueAsNumber = index;
  const scene = await inflate(frames[index].text);
  if (timeline.valueAsNumber !== index) return;
  stage.show(scene);
  if (stage.shapes) stage.camera.follow(stage.shapes.bounds);
  position.textContent = `Step ${frames[index].dataset.step ?? ""}`;
}

function pause(): void {
  playing = undefined;
  fill(playButton, icon("play"));
  playButton.ariaLabel = playButton.title = "Play";
}

async function play(): Promise<void> {
  const run = (playing = {});
  fill(playButton, icon("pause"));
  playButton.ariaLabel = playButton.title = "Pause";
  for (let index = timeline.valueAsNumber < last ? timeline.valueAsNumber : 0; playing === run; index++) {
    await show(index);
    if (index === last) pause();
    await sleep(Math.min(SLOWEST_FRAME, PLAY_MILLISECONDS / frames.length));
  }
}

timeline.oninput = () => {
  pause();
  void show(timeline.valueAsNumber);
};
document.body.append(stage.element, div("transport", h("b", {}, document.title), playButton, timeline, position));
await show(last);
if (!matchMedia("(prefers-reduced-motion)").matches) await play();
