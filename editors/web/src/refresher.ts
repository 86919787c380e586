/** Keeps what the page shows in step with the text and the cursor. The picture comes first, slow claims last. */

import type { Editor } from "./editor.ts";
import { Ended, type Engine } from "./engine.ts";
import type { Source, Verdicts } from "./messages.ts";
import type { Panel } from "./panel.ts";
import type { Status } from "./status.ts";

const OFFERS_AT_A_TIME = 8;
const PATIENCE_ON_STOP = 1000; // milliseconds
const PATIENCE_ON_EDIT = 10_000;

export class Refresher {
  private readonly stale = new Set<"view" | "colours" | "verdicts" | "details" | "search">();
  private round?: number; // the next round of checking, while a claim has no verdict
  private mostOffers = OFFERS_AT_A_TIME;
  private wasInterrupted = false;
  private isPending = false;
  private isRunning = false;
  private isSearching = false;
  private state: "live" | "stopped" | "crashed" = "live";

  constructor(
    private readonly engine: Engine,
    private readonly editor: Editor,
    private readonly panel: Panel,
    private readonly status: Status,
  ) {}

  /** After an edit, or a change in another file. */
  restart(): void {
    this.state = "live";
    this.round = 0;
    this.status.outdate();
    this.stale.add("colours").add("verdicts").delete("search");
    this.engine.interrupt();
    this.engine.insistAfter(PATIENCE_ON_EDIT, false);
    this.moved();
  }

  moved(): void {
    this.mostOffers = OFFERS_AT_A_TIME;
    this.want("view", "details");
  }

  offerMore(): void {
    this.mostOffers += 2 * OFFERS_AT_A_TIME;
    this.want("details");
  }

  search(): void {
    if (this.state === "stopped") this.restart();
    if (!this.isSearching) this.want("search");
  }

  stop(): void {
    this.state = "stopped";
    this.stale.add("view").add("verdicts").delete("search");
    this.engine.interrupt();
    this.engine.insistAfter(PATIENCE_ON_STOP, true);
    this.status.stopped("Stopped");
  }

  crashed(reason: string): void {
    this.state = "crashed";
    this.status.stopped("The checker failed");
    this.status.notify(`The checker failed: ${reason}. Your text is safe.`);
  }

  /** Let another request go first. A search that the user asked for is left to finish. */
  giveWay(): void {
    this.wasInterrupted = true;
    if (!this.isSearching) this.engine.interrupt();
  }

  showVerdicts(verdicts: Verdicts, source: Source): void {
    if (source !== this.editor.source) return;
    this.editor.showVerdicts(verdicts);
    if (this.state === "live") this.status.summarise(verdicts.summary, verdicts.tone);
  }

  private want(...parts: ("view" | "details" | "search")[]): void {
    for (const part of parts) this.stale.add(part);
    this.giveWay();
    if (!this.isRunning) void this.run();
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    this.status.setBusy(true);
    await Promise.resolve(); // so that the editor finishes its update
    for (let job = this.nextJob(); job; job = this.nextJob()) {
      this.wasInterrupted = false;
      try {
        await job.call(this, this.editor.source, this.editor.cursor);
      } catch (error) {
        if (!(error instanceof Ended)) this.status.fail(error);
      }
      this.status.answered();
    }
    this.isRunning = false;
    this.status.setBusy(false);
  }

  private nextJob(): ((source: Source, at: number) => Promise<void>) | undefined {
    if (this.state === "crashed") return undefined;
    if (this.stale.delete("view")) return this.view;
    if (this.stale.delete("colours")) return this.colours;
    if (this.stale.delete("verdicts")) return this.check;
    if (this.state === "stopped") return undefined;
    if (this.stale.delete("search")) return this.find;
    if (this.stale.delete("details")) return this.details;
    return this.round === undefined ? undefined : this.check;
  }

  private async view(source: Source, at: number): Promise<void> {
    const view = await this.engine.ask("view", source, { at, may_check: this.state === "live" });
    if (!view) return void this.stale.add("view");
    if (this.isPending && !view.is_pending) this.stale.add("details");
    this.isPending = view.is_pending;
    if (source.path === this.editor.source.path) this.panel.showView(view, source);
  }

  private async colours(source: Source): Promise<void> {
    const spans = await this.engine.ask("colours", source, {});
    if (source === this.editor.source) this.editor.showColours(spans);
  }

  private async check(source: Source): Promise<void> {
    const round = this.round ?? 0;
    this.round = undefined;
    const verdicts = await this.engine.ask("check", source, {
      round_number: this.state === "live" ? round : null,
    });
    if (verdicts.tone === "pending") this.round ??= this.wasInterrupted ? round : round + 1;
    if (this.isPending && this.state === "live") this.stale.add("view");
    this.showVerdicts(verdicts, source);
  }

  private async details(source: Source, at: number): Promise<void> {
    const cards = await this.engine.ask("details", source, { at, most_offers: this.mostOffers });
    if (!cards) this.stale.add("details");
    else if (!this.stale.has("view")) this.panel.showDetails(cards, source);
  }

  private async find(source: Source, at: number): Promise<void> {
    this.isSearching = true;
    this.panel.setSearching(true);
    try {
      const found = await this.engine.ask("search", source, { at });
      if (!found || source !== this.editor.source) return this.status.notify("The search was stopped.");
      this.status.notify(found.message);
      if (found.change) this.editor.apply(found.change, source);
    } finally {
      this.isSearching = false;
      this.panel.setSearching(false);
    }
  }
}
