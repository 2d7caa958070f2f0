import { CHROMIUM, ROOT } from "./serve.js";

export default {
  outputDir: `${process.env.XYLEM_BUILD ?? `${ROOT}/build`}/browser-results`,
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: { launchOptions: CHROMIUM, viewport: { width: 1100, height: 700 }, screenshot: "only-on-failure" },
};
