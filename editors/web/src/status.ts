/** The line that sums the file up, the progress of loading, and passing notices. */

import { byId, withCode } from "./dom.ts";
import type { Tone } from "./messages.ts";

const STOP_APPEARS_AFTER = 600; // milliseconds of work
const NOTICE_LASTS = 9000;

export class Status {
  private stopTimer?: number;
  private noticeTimer?: number;

  summarise(summary: string, tone: Tone): void {
    Object.assign(byId("summary"), { textContent: summary, className: tone });
    byId("resume").hidden = true;
    document.body.classList.remove("outdated");
  }

  /** The verdicts on show are those of an earlier text. */
  outdate(): void {
    document.body.classList.add("outdated");
  }

  stopped(summary: string): void {
    this.summarise(summary, "plain");
    byId("resume").hidden = false;
  }

  working(what: string, fraction?: number): void {
    const bar = byId<HTMLProgressElement>("progress");
    byId("activity").textContent = `${what}…`;
    bar.hidden = false;
    if (fraction === undefined) bar.removeAttribute("value");
    else bar.value = fraction;
  }

  answered(): void {
    byId("activity").textContent = "";
    byId("progress").hidden = true;
  }

  setBusy(isBusy: boolean): void {
    byId("panel").ariaBusy = String(isBusy);
    clearTimeout(this.stopTimer);
    byId("stop").hidden = true;
    if (isBusy)
      this.stopTimer = window.setTimeout(() => byId("stop").removeAttribute("hidden"), STOP_APPEARS_AFTER);
  }

  notify(message: string): void {
    byId("notice").replaceChildren(...withCode(message));
    clearTimeout(this.noticeTimer);
    this.noticeTimer = window.setTimeout(() => byId("notice").replaceChildren(), NOTICE_LASTS);
  }

  fail(error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    if (message) this.notify(`${message[0]?.toUpperCase()}${message.slice(1)}.`);
  }
}
