/** For each folder, prints the seconds from pasting its `main.ctheory` until all is checked and drawn. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Visitor } from "../../editors/web/tests/driver.ts";
import { launchChromium } from "../../editors/web/tools/browser.ts";
import { serve } from "../../editors/web/tools/server.ts";

const MAIN = "main.ctheory";
/** This loads Python and numpy, which a visit does once. */
const FIRST = "dag G { A -> B }  model M of G { [A] = flip(0.5)  [B | A] = A }  eval P(B)";

const [server, browser] = await Promise.all([serve(0), launchChromium()]);
for (const folder of process.argv.slice(2)) {
  const visitor = await Visitor.arrive(browser, server.url);
  await visitor.write(FIRST);
  for (const name of readdirSync(folder).filter((name) => name !== MAIN)) {
    await visitor.drop(name, readFileSync(join(folder, name), "utf8"));
    await visitor.page.waitForSelector(`.cm-line:has-text('${name}')`);
  }
  await visitor.settled();
  await visitor.page.keyboard.press("ControlOrMeta+a");
  const start = performance.now();
  await visitor.page.locator(".cm-content").evaluate(
    (editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    },
    readFileSync(join(folder, MAIN), "utf8"),
  );
  const summary = await visitor.settled();
  console.log((performance.now() - start) / 1000);
  if (await visitor.page.locator("#summary.bad").count()) throw new Error(`${folder}: ${summary}`);
  await visitor.page.context().close();
}
await Promise.all([browser.close(), server.close()]);
