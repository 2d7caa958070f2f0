// Starts `xylem view`, and names the browser to look at it with.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export { chromium } from "@playwright/test";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const XYLEM = resolve(process.env.XYLEM_BUILD ?? `${ROOT}/build`, "xylem");
export const CHROMIUM = { executablePath: "/usr/bin/chromium", args: ["--enable-unsafe-swiftshader"] };

export async function serve(cwd, ...words) {
  const server = spawn(XYLEM, ["view", "--no-browser", "--port", "0", ...words], { cwd });
  const exit = once(server, "close");
  let messages = "";
  server.stderr.on("data", (chunk) => (messages += chunk));
  const address = await Promise.race([once(server.stdout, "data"), exit.then(() => undefined)]);
  if (!address) throw new Error(messages);
  return {
    address: String(address).trim(),
    async end() {
      server.kill("SIGINT");
      if ((await exit)[0] !== 0) throw new Error(messages);
    },
  };
}
