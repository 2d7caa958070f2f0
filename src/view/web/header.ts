// What a model's first comment says about it, and the `xylem run` command in there.
import type { Angles } from "./camera";
import type { Run } from "./session";

const USUAL_STEPS = "5";
export const MAX_STEPS = 100_000;

export interface Options { steps?: string | null; seed?: string | null; settings: string[]; camera?: Angles; color?: string }

function commentLines(text: string): string[] {
  const comment = /^\s*(\/\*[^]*?\*\/|(?:[ \t]*(?:\/\/|#).*\n?)+)/.exec(text)?.[1] ?? "";
  return comment.split("\n").map((line) => line.replace(/^\s*(\/\/+|\/?\*+\/?|#+)|\*\/\s*$/g, "").trim());
}

export function summaryOf(text: string): { title: string; teaches: string } {
  const prose = commentLines(text).filter((line) => !line.includes("xylem run")).join("\n").trim();
  const sentence = (from: string): string => /^[^]*?(?:[.!?](?=\s|$)|\n\n|$)/.exec(from)?.[0].trim() ?? "";
  const teaches = sentence(/^Teaches:\s*([^]*)/m.exec(prose)?.[1] ?? "");
  return { title: sentence(prose), teaches };
}

export function optionsOf(text: string): Options {
  const command = commentLines(text).find((line) => line.includes("xylem run")) ?? "";
  const values = (option: string): string[] =>
    [...command.matchAll(new RegExp(` (?:${option})[ =](?:'([^']*)'|"([^"]*)"|([^\\s\`]+))`, "g"))]
      .map((match) => match.slice(1).join(""));
  const camera = values("--camera").at(0)?.split(",").map(Number);
  return {
    steps: values("--steps|-n").at(0),
    seed: values("--seed").find((seed) => /^-?\d+$/.test(seed)),
    settings: values("--set"),
    camera: camera && camera.length > 1 && camera.every(Number.isFinite) ? [camera[0], camera[1]] : undefined,
    color: values("--color-by").at(0),
  };
}

// An empty name stands for the default method.
export function runOf({ steps, seed, settings, color = "" }: Options): Run {
  const history = (steps ?? USUAL_STEPS).split(",").flatMap((entry) => {
    const [method, count = "1"] = /^\s*\d/.test(entry) ? ["", entry] : entry.split(":");
    return Array.from({ length: Math.min(parseInt(count), MAX_STEPS) }, () => method.trim());
  });
  const pairs = settings.map((setting) => setting.split(/\s*=(.*)/s, 2) as [string, string]);
  return { history, step: history.length, seed: seed ?? "1", settings: Object.fromEntries(pairs), color };
}
