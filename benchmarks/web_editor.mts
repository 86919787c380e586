/** Times the built web editor from localhost. Run it with `npm run benchmark` in `editors/web`. */

import { loadavg } from "node:os";
import { launchChromium } from "../editors/web/tools/browser.ts";
import { serve } from "../editors/web/tools/server.ts";

const VISITS = 3;
const EDITS = 15;

/** A hundred lines of theorems, a DAG and claims about it. The last line is the one edited. */
const FILE = [
  "type M",
  "gen mul : M * M -> M",
  "axiom assoc : mul * id ; mul = id * mul ; mul",
  "dag G { B -> T -> R;  B -> R }",
  ...Array.from({ length: 19 }, (_, n) => [
    `gen f${n} : M -> M`,
    `theorem t${n} : f${n} * id * id * id ; mul * id * id ; mul * id ; mul`,
    `  = f${n} * id * id * id ; mul * mul ; mul by assoc`,
    `  = f${n} * id * mul ; id * mul ; mul by assoc`,
    "assert not separated(B ; R | T) in G",
  ]).flat(),
  "theorem last : mul * id ; mul ; f0 = id * mul ; mul ; f0 by assoc",
].join("\n");

const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

async function main(): Promise<void> {
  const [server, browser] = await Promise.all([serve(0), launchChromium()]);
  const devtools = await browser.newBrowserCDPSession();
  const cpuTime = async () => {
    const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
    return new Map(processInfo.map(({ id, cpuTime }) => [id, cpuTime]));
  };
  const results = new Map<string, [wall: number[], cpu: number[]]>();

  /** `act` gives its own wall time, in milliseconds. CPU time is that of all the browser's processes. */
  async function measure(what: string, act: () => Promise<number>): Promise<void> {
    const before = await cpuTime();
    const [wall, cpu] = results.get(what) ?? [[], []];
    wall.push((await act()) / 1000);
    cpu.push([...(await cpuTime())].reduce((sum, [id, time]) => sum + time - (before.get(id) ?? 0), 0));
    results.set(what, [wall, cpu]);
  }

  for (let visit = 1; visit <= VISITS; visit++) {
    const page = await browser.newPage(); // with an empty cache
    page.setDefaultTimeout(0);
    await measure("First verdict (target 6 s)", async () => {
      await page.goto(server.url);
      const seen = await page.waitForFunction(
        () => document.querySelector(".verdicts .good") && performance.now(),
      );
      return Number(await seen.jsonValue());
    });
    if (visit === VISITS) {
      await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.insertText(FILE);
      for (let edit = 1; edit <= EDITS; edit++) {
        await page.waitForSelector("#panel[aria-busy=false]");
        await page.keyboard.press("Shift+Home");
        const line = `theorem e${edit} : mul * id ; mul ; f${edit} = id * mul ; mul ; f${edit} by assoc`;
        await page.waitForSelector("#panel[aria-busy=false]");
        await measure("Picture after an edit to 100 lines (target 0.3 s)", () =>
          page.evaluate(
            ([typed = "", title = ""]) =>
              new Promise<number>((resolve) => {
                const [start, view] = [performance.now(), document.querySelector("#view") as Element];
                const observer = new MutationObserver(() => {
                  if (view.textContent?.includes(title) && view.querySelector("svg"))
                    resolve(performance.now() - start);
                });
                observer.observe(view, { childList: true });
                document.execCommand("insertText", false, typed);
              }),
            [line, `theorem e${edit}proved`],
          ),
        );
      }
      console.log(`The file: ${await page.textContent("#summary")}`);
    }
    await page.close();
  }
  for (const [what, [wall, cpu]] of results) {
    const spread = `${Math.min(...wall).toFixed(2)} to ${Math.max(...wall).toFixed(2)}`;
    console.log(`${what}: ${median(wall).toFixed(2)} s (${spread}), ${median(cpu).toFixed(2)} s of CPU`);
  }
  console.log(`Medians, at a load average of ${loadavg()[0]?.toFixed(1)}`);
  await Promise.all([browser.close(), server.close()]);
}

await main();
