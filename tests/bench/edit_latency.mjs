// How long it takes from a key in the workbench's editor until the regrown spruce is in the page's scene.
// Drawing that scene is the graphics card's part and is not counted. Usage: node edit_latency.mjs [MODEL [STEPS]]
import { CHROMIUM, chromium, ROOT, serve } from "../browser/serve.js";

const EDITS = 11, TARGET_MILLISECONDS = 100;
const [model = "models/spruce.rgg", steps = "8"] = process.argv.slice(2);

// Without a graphics card a frame takes seconds, and would take the processors from the next edit.
const drawn = (page) => page.locator(".bench[aria-busy=false]").waitFor().then(() => page.screenshot());

function timeNextEdit() {
  window.latency = new Promise((resolve) => document.addEventListener("keydown", ({ timeStamp }) => {
    const observer = new MutationObserver(() => resolve(performance.now() - timeStamp));
    observer.observe(document.querySelector(".stage"), { attributeFilter: ["data-shapes"] });
  }, { once: true, capture: true }));
}

const server = await serve(ROOT, model, "--steps", steps), browser = await chromium.launch(CHROMIUM);
try {
  const page = await browser.newPage({ viewport: { width: 900, height: 600 } }), times = [];
  page.setDefaultTimeout(120_000);
  await page.goto(server.address);
  const more = page.getByRole("button", { name: "Show more" });
  while (await drawn(page).then(() => more.isVisible())) await more.click();
  await page.getByRole("textbox", { name: "Model" }).press("Control+End");
  // Any change to the text compiles and grows the model anew.
  for (let edit = 0; edit < EDITS; edit++) {
    await page.evaluate(timeNextEdit);
    await page.keyboard.press("Space");
    times.push(await page.evaluate(() => window.latency));
    await drawn(page);
  }
  times.sort((a, b) => a - b);
  const median = times[(EDITS - 1) / 2], shapes = await page.locator(".stage").getAttribute("data-shapes");
  console.log(`edit to scene, ${model} at ${steps} steps (${shapes} shapes): ${median.toFixed()} ms, ` +
    `the median of ${EDITS} from ${times[0].toFixed()} to ${times.at(-1).toFixed()}; the target is ${TARGET_MILLISECONDS} ms`);
} finally {
  await browser.close();
  await server.end();
}
