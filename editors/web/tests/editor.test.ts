/** The built site in Chromium. One visitor does all of it in turn, since each start of Python takes seconds. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { launchChromium } from "../tools/browser.ts";
import { CHECKOUT, DIST } from "../tools/paths.ts";
import { readSamples } from "../tools/samples.ts";
import { serve } from "../tools/server.ts";
import { Visitor } from "./driver.ts";

const samples = readSamples();
const example = (name: string) => readFileSync(join(CHECKOUT, "examples", name), "utf8");
// Every finite model satisfies these, so each search for one runs to its limit.
const HARD = Array.from({ length: 100 }, (_, n) => `refute r${n} : g ; f = id\n`).join("");
const SLOW = `type X\ngen f, g : X -> X\naxiom a : f ; g = id\n${HARD}`;

let server: Awaited<ReturnType<typeof serve>>;
let browser: Browser;
let visitor: Visitor;
let page: Page;

const hasFetched = (part: string) => visitor.requests.some((url) => url.endsWith(`parts/${part}.zip`));
const shown = async (selector = "#panel") => (await page.textContent(selector)) ?? "";

before(async () => {
  [server, browser] = await Promise.all([serve(0), launchChromium()]);
  visitor = await Visitor.arrive(browser, server.url);
  page = visitor.page;
});

afterEach(() => {
  assert.deepEqual(visitor.errors.splice(0), []);
  assert.deepEqual(
    visitor.requests.filter((url) => !url.replace(/^blob:/, "").startsWith(server.url)),
    [],
  );
});

after(() => Promise.all([browser?.close(), server?.close()]));

test("it opens on a picture and a verdict, and loads nothing heavy", async () => {
  assert.equal(await visitor.settled(), "2 claims, 1 ok, 1 unproved");
  assert.equal(await page.locator("#view svg ellipse").count(), 3);
  assert.deepEqual(await page.locator(".verdicts span").allTextContents(), ["✓", "✗"]);
  assert.equal(await shown(".token-keyword"), "dag");
  assert.deepEqual(["lark", "numpy", "sympy", "typst"].filter(hasFetched), ["lark"]);
});

test("a proof is made by pointing, with the keyboard alone", async () => {
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("ArrowUp");
  await page.waitForSelector(".offer svg");
  await visitor.settled();
  while (!(await page.locator(".offer:focus").count())) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await visitor.settled();
  assert.match(await shown(".offer:focus"), /by unit.*reaches the goal/s);
  await page.keyboard.press("Enter");
  assert.equal(await visitor.settled(), "2 claims, all ok");
  assert.match(await visitor.text(), /id \* mul ; mul {2}by assoc\n {2}= mul {2}by unit\n$/);
});

test("one button searches and writes the proof, which an example does not destroy", async () => {
  await visitor.choose(/^welcome/);
  assert.equal(await visitor.text(), samples.welcome.text);
  await visitor.pointAt("= ?");
  await visitor.button("Search for a proof").click();
  assert.equal(await visitor.settled(), "2 claims, all ok");
  assert.equal(await shown("#name"), "my welcome 2.ctheory");
  await visitor.choose(/^my welcome$/);
  assert.match(await visitor.text(), /by unit\n$/);
});

test("errors are shown in place, and names are completed", async () => {
  await visitor.write("type Plant\ngen `𝔤` : Plant -> Pla");
  assert.equal(await visitor.settled(), "0 claims, 1 error");
  assert.equal(await shown(".cm-lintRange-error"), "Pla");
  // Typing opens the list. Asking for it again would race with that, and a list being renewed ignores clicks.
  await page.getByRole("option", { name: /Plant/ }).click();
  assert.equal(await visitor.settled(), "0 claims");
});

test("a false claim shows its countermodel", async () => {
  await visitor.write("type X\ngen f, g : X -> X\ntheorem t : f ; g = g ; f");
  await visitor.settled();
  assert.match(await shown(), /refuted.*model Counter/s);
});

test("an identification shows its derivation, which a click writes and the kernel checks", async () => {
  await visitor.write("dag G { Z -> X -> Y;  Z -> Y }\nidentify P(Y | do(X))");
  await visitor.settled();
  assert.match(await shown("#details"), /Derivation.*by rule 2/s);
  await visitor.button("Write this into the file").click();
  assert.match(await visitor.settled(), /claims?, all ok/);
});

test("a figure is downloaded as SVG, TikZ and PDF", async () => {
  for (const [format, content] of Object.entries({ SVG: /^<svg/, TikZ: /tikzpicture/, PDF: /^%PDF/ })) {
    assert.match(String(await visitor.download(visitor.button(`Download as ${format}`))), content);
  }
});

test("a long check leaves the page alive, and can be stopped", async () => {
  await visitor.write(SLOW);
  await page.waitForSelector("#summary.pending");
  await page.keyboard.insertText("dag Alive { A -> B }");
  await page.waitForSelector("#view:has-text('dag Alive') svg");
  await visitor.button("Stop").click();
  assert.equal(await visitor.settled(), "Stopped");
  await visitor.write("type X\ntheorem t : copy ; swap = copy");
  assert.equal(await visitor.settled(), "1 claim, all ok");
});

test("CSV, BIF and dagitty files are dropped or opened", async () => {
  await visitor.write("dag G { X -> Y }");
  await visitor.drop("trial.csv", "X,Y\n0,0\n0,1\n1,1\n1,1\n");
  await page.waitForSelector(".cm-line:has-text('trial.csv')");
  await page.keyboard.insertText("eval P(Y)");
  await visitor.settled();
  assert.match(await shown("#view table"), /1\/4.*3\/4/s);
  assert.equal(await page.locator("#view svg").count(), 1);

  await visitor.follow(() => visitor.drop("net.bif", example("commute.bif")));
  await visitor.pointAt("eval");
  assert.equal(await page.locator("#view table").count(), 1);

  const graph = {
    name: "graph.dagitty",
    mimeType: "text/plain",
    buffer: Buffer.from(example("smoking.dagitty")),
  };
  await visitor.follow(() => page.setInputFiles("#picker", graph));
  assert.match(await shown("#view"), /import "graph.dagitty"/);
  assert.ok(await page.locator("#view svg ellipse").count());

  await visitor.follow(() => visitor.drop("saved.ctheory", "\ufefftype A\r\ntype B\r\n"));
  assert.equal(await visitor.text(), "type A\ntype B\n");
});

test("a link holds the text, which stays text and destroys no work", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const text = `dag G { \`${markup}\` -> é }\nmodel M of G { é : {\`${markup}\`, b} }\n`;
  await visitor.write(text);
  await visitor.button("Share").click();
  const link = await page.locator("#sharing[open] #link").inputValue();
  await page.keyboard.press("Escape");
  await visitor.write("type Mine");
  await visitor.follow(() => page.goto(link));
  assert.equal(await visitor.text(), text);
  assert.ok((await shown("#view")).includes(markup));
  assert.equal(await page.locator("main img[onerror]").count(), 0);
  const complaint = page.waitForSelector("#notice:has-text('cut short')");
  await Promise.all([complaint, visitor.follow(() => page.goto(link.slice(0, -9)))]);
  assert.equal(await visitor.text(), "type Mine");
});

test("work and data survive a reload, into a browser that cannot suspend WebAssembly", async () => {
  const worker = readFileSync(join(DIST, "worker.js"), "utf8");
  const body = `delete WebAssembly.Suspending; delete WebAssembly.promising; ${worker}`;
  await page
    .context()
    .route("**/worker.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
  await visitor.write('model M from "trial.csv"\nassert P(Y = 1) = 3/4');
  await page.reload();
  assert.equal(await visitor.settled(), "1 claim, all ok");
});

test("there, Stop ends the worker, and a new one takes over", async () => {
  assert.equal(await page.workers()[0]?.evaluate(() => "Suspending" in WebAssembly), false);
  await visitor.write(SLOW);
  await page.waitForSelector("#summary.pending");
  await visitor.button("Stop").click();
  assert.equal(await visitor.settled(), "Stopped");
  await visitor.write("type X\ntheorem t : copy ; swap = copy");
  assert.equal(await visitor.settled(), "1 claim, all ok");
});

test("every example and every file of the library holds", async () => {
  for (const [shelf, texts] of Object.entries({ example: samples.examples, library: samples.library })) {
    for (const { name } of texts) {
      await visitor.follow(() => page.goto(`${server.url}#${shelf}=${name}`));
      assert.equal(
        await page.getAttribute("#summary", "class"),
        "good",
        `${name}: ${await shown("#summary")}`,
      );
    }
  }
});

test("it fits a phone, and is light on dark in dark mode", async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await visitor.choose(/^welcome/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const [text, picture] = await Promise.all(
    ["#editor", "#view svg"].map((part) => page.locator(part).boundingBox()),
  );
  assert.ok(text && picture && text.height > 200 && picture.y > text.y + text.height && picture.y < 600);
  const paint = await page
    .locator("#view ellipse")
    .first()
    .evaluate((shape) => {
      const { fill, stroke } = getComputedStyle(shape);
      return [fill, stroke].map((colour) => Number(colour.match(/\d+/)));
    });
  assert.ok((paint[0] ?? 255) < 50 && (paint[1] ?? 0) > 200, String(paint));
});
