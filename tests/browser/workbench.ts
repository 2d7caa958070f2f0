// Starts `xylem view` in a folder of its own, and Debian's Chromium to look at it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";

export const ROOT = resolve(import.meta.url.slice("file://".length), "../../..");
export const XYLEM = resolve(process.env.XYLEM_BUILD ?? `${ROOT}/build`, "xylem");
export const CHROMIUM = { executablePath: "/usr/bin/chromium", args: ["--enable-unsafe-swiftshader"] };

export async function serve(cwd: string, ...words: string[]): Promise<{ address: string; end: () => Promise<unknown> }> {
  const server = spawn(XYLEM, ["view", "--no-browser", "--port", "0", ...words], { cwd });
  const exit = once(server, "close");
  let messages = "";
  server.stderr.on("data", (chunk) => (messages += chunk));
  const [line] = await Promise.race([once(server.stdout, "data"), exit.then(() => Promise.reject(new Error(messages)))]);
  return {
    address: String(line).trim(),
    async end() {
      server.kill("SIGINT");
      if ((await exit)[0] !== 0) throw new Error(messages);
    },
  };
}
