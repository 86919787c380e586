/** A visitor to the built site. Nothing here waits for a fixed time. */

import { readFile } from "node:fs/promises";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";

const PATIENCE = 240_000; // milliseconds; only a page that hangs takes so long

export class Visitor {
  readonly requests: string[] = [];
  readonly errors: string[] = [];

  private constructor(readonly page: Page) {}

  static async arrive(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Visitor> {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    context.setDefaultTimeout(PATIENCE);
    const visitor = new Visitor(await context.newPage());
    context.on("request", (request) => visitor.requests.push(request.url()));
    visitor.page.on("pageerror", (error) => visitor.errors.push(error.message));
    visitor.page.on(
      "console",
      (message) => message.type() === "error" && visitor.errors.push(message.text()),
    );
    await visitor.page.goto(url);
    return visitor;
  }

  /** Waits until all is checked and drawn, and gives the summary. */
  async settled(): Promise<string> {
    await this.page.waitForSelector("#panel[aria-busy=false]");
    return (await this.page.textContent("#summary")) ?? "";
  }

  async write(text: string): Promise<void> {
    await this.page.focus(".cm-content");
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Puts the cursor at the end of the last line that has this text. */
  async pointAt(text: string): Promise<void> {
    await this.settled();
    const line = this.page.locator(".cm-line", { hasText: text }).last();
    const { width = 0, height = 0 } = (await line.boundingBox()) ?? {};
    await line.click({ position: { x: width - 2, y: height - 4 } });
    await this.settled();
  }

  async text(): Promise<string> {
    return (await this.download(this.button("Save"))).toString();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true }).first();
  }

  async download(button: Locator): Promise<Buffer> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return readFile(await file.path());
  }

  async choose(name: string | RegExp): Promise<void> {
    await this.button(/^Examples/).click();
    await this.follow(() => this.page.getByRole("link", { name }).first().click());
  }

  /** Does what opens another text, and waits for that. */
  async follow(act: () => Promise<unknown>): Promise<void> {
    const title = await this.page.title();
    await act();
    await this.page.waitForFunction((old) => document.title !== old, title);
    await this.settled();
  }

  async drop(name: string, content: string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.content], file.name));
        return transfer;
      },
      { name, content },
    );
    await this.page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  }
}
