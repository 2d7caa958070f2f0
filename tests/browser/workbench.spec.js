// The workbench as a user meets it. Any error in the browser's console fails a test.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test as base } from "@playwright/test";
import { serve, XYLEM } from "./serve.js";

// After n steps it has forks^n buds on (forks^n - 1) / (forks - 1) shoots, and stands on one trunk.
const TREE = `// xylem run Tree.rgg --steps 3
const int forks = 2; // shoots at a fork [1, 4]
module Bud;
module Shoot(int age) extends F(1, 0.1);
protected void init() [
    Axiom ==> P(0x2040C0) F(8, 2) Bud;
]
public void grow() {
    [ Bud ==> Shoot(0) for (int i : 1:forks) ([ RH(360 * i / forks + 60) RU(30) Bud ]);
      s:Shoot ::> s.age++; ]
    derive();
    println("<b>buds</b> " + count((* Bud *)) + " chance " + irandom(0, 999999));
    dataset("<i>size</i>").addRow().set(0, count((* Bud *)));
}
public void prune() [ Bud ==> ; ]
public void hang() { while (true) println("again"); }
`;

const test = base.extend({
  page: async ({ page }, use) => {
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => dialog.accept());
    await use(page);
    expect(errors).toEqual([]);
  },
  // Opens the workbench in a folder that has Tree.rgg.
  open: async ({ page }, use, info) => {
    let server;
    mkdirSync(info.outputPath(), { recursive: true });
    writeFileSync(info.outputPath("Tree.rgg"), TREE);
    await use(async (...words) => {
      server = await serve(info.outputPath(), ...words);
      await page.goto(server.address);
    });
    await page.close();
    await server?.end();
  },
});

const button = (page, name) => page.getByRole("button", { name, exact: true });
const editor = (page) => page.getByRole("textbox", { name: "Model" });
const expectShapes = (page, count) => expect(page.locator(".stage")).toHaveAttribute("data-shapes", String(count));

async function rewrite(page, text) {
  await editor(page).press("Control+a");
  await page.keyboard.insertText(text);
}

// How many pixels of the 3D view are blue, as the tree is, and orange, as matches are.
async function pixels(page) {
  const box = await page.locator(".stage").boundingBox();
  const picture = await page.screenshot({ clip: { ...box, y: box.y + 80, height: box.height - 120 } });
  return page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d"), counts = { blue: 0, orange: 0 };
    pen.drawImage(image, 0, 0);
    const { data } = pen.getImageData(0, 0, image.width, image.height);
    for (let i = 0; i < data.length; i += 4) {
      counts.blue += data[i + 2] > data[i] + 70;
      counts.orange += data[i] > data[i + 2] + 70;
    }
    return counts;
  }, picture.toString("base64"));
}

test("an edit regrows the plant, and a broken one keeps it", async ({ page, open }) => {
  await open("Tree.rgg");
  await expectShapes(page, 8);
  const scale = await page.locator(".scale-bar").getAttribute("style");
  await rewrite(page, TREE.replace("forks = 2", "forks = 3").replace("F(8, 2)", "F(20, 2)"));
  await expectShapes(page, 14);
  await expect(page.getByLabel("At step")).toHaveValue("3");
  expect((await pixels(page)).blue).toBeGreaterThan(1000);
  await expect(page.locator(".scale-bar")).toHaveAttribute("style", scale);

  await rewrite(page, TREE.replace("RU(30)", "RU(angel)"));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("angel");
  await expect(page.locator(".problem")).toContainText("Line 9");
  await expect(page.locator(".note")).toHaveText("This is the last plant that grew.");
  await expectShapes(page, 14);

  await rewrite(page, TREE.replace("RU(30)", "RU(30 / (forks - i))"));
  await expect(page.locator(".problem")).toContainText("zero");
  await rewrite(page, TREE);
  await expectShapes(page, 8);
  await expect(page.locator(".problem, .cm-lintRange-error")).toHaveCount(0);

  await page.keyboard.type("const float x = irand");
  await expect(page.locator(".cm-completionInfo")).toContainText("both included");
  await page.keyboard.press("Escape");
  await editor(page).getByText("RH", { exact: true }).hover();
  await expect(page.locator(".cm-tooltip-hover")).toContainText("RH(float");
});

test("runs, scrubs, takes a slider and a seed, and stops an endless loop", async ({ page, open }, info) => {
  await open("Tree.rgg");
  await expectShapes(page, 8);
  await editor(page).press("Control+Enter");
  await expectShapes(page, 16);
  await page.getByLabel("Timeline").fill("1");
  await expectShapes(page, 2);
  await page.getByLabel("Timeline").press("End");
  await expectShapes(page, 16);
  await expect(page.getByRole("log")).toContainText("<b>buds</b> 16");
  await expect(page.locator("figcaption")).toContainText("<i>size</i>");
  await page.locator(".u-over").hover({ position: { x: 1, y: 20 } });
  await expect(page.locator(".key b")).toHaveText("2");

  await page.getByRole("slider", { name: "shoots at a fork" }).press("End");
  await expectShapes(page, 86);
  await button(page, "Back to the model's forks").click();
  await expectShapes(page, 16);
  await page.getByLabel("Seed").fill("77");
  const printed = execFileSync(XYLEM, ["run", info.outputPath("Tree.rgg"), "--steps", "4", "--seed", "77"]);
  await expect(page.getByRole("log")).toHaveText(String(printed));

  await button(page, "hang").click();
  await expect(page.locator(".busy")).toBeVisible();
  await page.locator(".controls").getByRole("button", { name: "Stop" }).click();
  await expect(page.locator(".problem")).toContainText("Line 16");
  await expect(page.getByLabel("At step")).toHaveValue("4");
  await button(page, "prune").click();
  await button(page, "grow").click();
  await expect(page.getByRole("log")).toContainText("<b>buds</b> 0");

  await button(page, "Reset").click();
  await expectShapes(page, 1);
  await button(page, "Play").click();
  await expect(page.getByRole("log")).toContainText("<b>buds</b> 0");
  await button(page, "Pause").click();
  await expect(button(page, "Play")).toBeVisible();
});

test("explains an organ, the rules, the graph and a query", async ({ page, open }) => {
  await open("Tree.rgg");
  await expectShapes(page, 8);
  await page.locator(".stage canvas").click();
  await expect(page.locator(".inspector h2")).toHaveText("F(8, 2)");
  await expect(page.locator(".facts")).toContainText("head0, 0, 1");
  await button(page, "Made by the rule in line 6").click();
  await expect(page.locator(".lit-line.cm-activeLine")).toContainText("Axiom ==>");

  await page.getByRole("tab", { name: "Rules" }).click();
  await expect(page.locator(".rules .bar")).toHaveText(["0", "4", "3", "0"]);
  await expect(page.locator(".count")).toHaveText(["0", "4", "3", "0"]);
  await page.locator(".rules tbody button").nth(1).click();
  await expect(page.locator(".query-result")).toHaveText("43 nodes from the rule in line 9");

  await page.getByLabel("Query").fill("(* s:Shoot, (s.age == 1) *)");
  await expect(page.locator(".query-result summary")).toHaveText("2 matches");
  await page.getByRole("tab", { name: "Graph" }).click();
  await expect(page.locator(".graphs .marked text")).toHaveText(["Shoot(1)", "Shoot(1)"]);
  await expect(page.locator(".graphs section").first().locator(".node")).toHaveCount(22);
  await expect(page.locator(".graphs section").last().locator(".node")).toHaveCount(46);
  await page.getByLabel("Query").fill("F");
  await expect(page.locator(".query-result summary")).toHaveText("8 matches");
  expect(await pixels(page)).toMatchObject({ blue: 0 });
  expect((await pixels(page)).orange).toBeGreaterThan(1000);
  await page.getByLabel("Query").fill("sum((* F *).length)");
  await expect(page.locator(".query-result")).toHaveText("= 15.0");
  await page.getByLabel("Query").fill("(* Shot *)");
  await expect(page.locator(".query-result")).toContainText("Shoot");

  await page.getByLabel("Colour by").selectOption("age");
  await expect(page.locator(".legend > *")).toHaveText(["age", "", "0", "2"]);
  await button(page, "Export").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: ".txt" }).click()]);
  expect(download.suggestedFilename()).toBe("Tree.txt");
  expect(readFileSync(await download.path(), "utf8").match(/Bud/g)).toHaveLength(8);
});

test("saves only when told, follows the disk, and loses nothing", async ({ page, open }, info) => {
  const path = info.outputPath("Tree.rgg"), withForks = (count) => TREE.replace("forks = 2", `forks = ${count}`);
  await open("Tree.rgg");
  await expectShapes(page, 8);
  writeFileSync(path, withForks(1));
  await expectShapes(page, 4);
  await rewrite(page, withForks(3));
  await page.reload();
  await expectShapes(page, 14);
  expect(readFileSync(path, "utf8")).toBe(withForks(1));
  await editor(page).press("Control+s");
  await expect(button(page, "Save")).toBeDisabled();
  expect(readFileSync(path, "utf8")).toBe(withForks(3));

  await rewrite(page, withForks(4));
  writeFileSync(path, withForks(5));
  await expect(page.locator(".banner")).toContainText("has changed on the disk");
  await button(page, "Save").click();
  await expect(page.locator(".toast")).toContainText("not overwritten");
  expect(readFileSync(path, "utf8")).toBe(withForks(5));
  await expect(editor(page)).toContainText("forks = 4");
  await button(page, "Take the disk's").click();
  await expectShapes(page, 32);
  await editor(page).press("Control+z");
  await expectShapes(page, 22);
});

test("the gallery opens a model, a copy of it, and the course", async ({ page, open }, info) => {
  await open();
  await expect(page.locator(".card img").first()).toHaveJSProperty("naturalWidth", 600);
  await page.locator(".card", { hasText: "Lindenmayer's algae" }).click();
  await expectShapes(page, 21);
  await editor(page).getByText("axiom", { exact: true }).hover();
  await expect(page.locator(".cm-tooltip-hover")).toContainText("The first word");
  await button(page, "Save as").click();
  await page.getByLabel("File name").fill("Tree.rgg");
  await button(page, "OK").click();
  await expect(page.locator("dialog")).toContainText("exists already");
  await page.getByLabel("File name").fill("mine.lsys");
  await button(page, "OK").click();
  await expect(page).toHaveTitle("mine.lsys – Xylem");
  expect(readFileSync(info.outputPath("mine.lsys"), "utf8")).toContain("a -> ab");

  await page.getByRole("link", { name: "Xylem" }).click();
  await expect(page.locator(".files a")).toHaveText(["Tree.rgg", "mine.lsys"]);
  await page.locator(".lessons a").first().click();
  await expect(page).toHaveTitle(/^01-.*\.rgg/);
  await button(page, "Next").click();
  await expect(page).toHaveTitle(/^02-.*\.rgg/);
  await page.getByRole("link", { name: "Solution" }).first().click();
  await expect(page).toHaveURL(/solutions\/02-/);
  await expect(page.locator(".lesson h1")).toContainText("2");
});

test("picks one of many polygons, also at a step that it has seen before", async ({ page, open }, info) => {
  writeFileSync(info.outputPath("Tiles.rgg"), `module Tile(int row) ==> P(0x2040C0)
      Polygon(new VertexListImpl(new float[] {-40, 0, 0, 40 + row, 0, 0, 0, 0, 2}, 3));
    protected void init() [ Axiom ==> for (int i : 0:60) ( [ M(2 * i) Tile(i) ] ); ]
    public void run() [ Tile(i) ==> Tile(i + 100); ]`);
  await open("Tiles.rgg", "--steps", "0", "--set", "rows=3");
  await expectShapes(page, 61);
  await expect(page.locator(".problem")).toHaveText("no parameter rows to set");
  await button(page, "Step").click();
  await expect(page.locator(".count")).toHaveText(["0", "61"]);
  await button(page, "Reset").click();
  await expect(page.locator(".count")).toHaveText(["1", "0"]);
  await button(page, "Fit").click();
  await page.locator(".stage canvas").click();
  await expect(page.locator(".inspector h2")).toHaveText("Tile(30)");
  expect((await pixels(page)).blue).toBeGreaterThan(1000);
});

test("a saved page plays the growth by itself", async ({ page }, info) => {
  const model = info.outputPath("<img src=x>.rgg"), path = info.outputPath("plant.html"), requests = [];
  writeFileSync(model, TREE.replace("F(8, 2)", 'TextLabel("</script><b>") F(8, 2)'));
  execFileSync(XYLEM, ["run", model, "--steps", "3", "-o", path]);
  page.on("request", (request) => request.url().startsWith("blob:") || requests.push(request.url()));
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(`file://${path}`);
  await expect(page.locator(".transport b")).toHaveText("<img src=x>.rgg");
  await expect(page.locator(".labels")).toHaveText("</script><b>");
  const grown = await pixels(page);
  await page.getByLabel("Timeline").fill("0");
  await expect(page.locator(".position")).toHaveText("Step 0");
  const young = await pixels(page);
  expect(young.blue).toBeGreaterThan(1000);
  expect(grown.blue).toBeGreaterThan(young.blue);
  await button(page, "Play").click();
  await expect(page.locator(".position")).toHaveText("Step 3");
  expect(requests).toHaveLength(1);
});
