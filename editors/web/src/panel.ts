/** The right-hand side: cards for whatever the cursor is on. */

import { byId, element, withCode } from "./dom.ts";
import type { Block, Card, CursorView, NextStep, Source, TextChange } from "./messages.ts";

const FORMATS = { SVG: ".svg", PDF: ".pdf", TikZ: ".tikz" };

export interface PanelListener {
  apply(change: TextChange, madeFor: Source): void;
  download(number: number, suffix: string, title: string): void;
  offerMore(): void;
}

export class Panel {
  private readonly main = byId("view");
  private readonly details = byId("details");
  private readonly search = byId<HTMLButtonElement>("search");
  private line?: number; // of the statement that is shown

  constructor(private readonly listener: PanelListener) {}

  /** While a statement is half typed, its last picture stays, faded. */
  showView(view: CursorView, source: Source): void {
    const isSame = this.line === view.line;
    const last = isSame && view.is_broken ? this.main.querySelector(".picture") : null;
    last?.classList.add("faded");
    this.line = view.line;
    this.fill(this.main, view.cards, source);
    if (last) this.main.lastElementChild?.append(last);
    if (!isSame) this.fill(this.details, [], source);
    if (!isSame) byId("panel").scrollTop = 0;
    this.search.hidden = !view.search;
    this.search.textContent = view.search;
  }

  showDetails(cards: Card[], source: Source): void {
    this.fill(this.details, cards, source);
    this.details.classList.remove("faded");
  }

  /** What is offered for the old text cannot be taken any more. */
  outdate(): void {
    this.details.classList.add("faded");
  }

  clear(): void {
    this.line = undefined;
    this.search.hidden = true;
    this.main.replaceChildren();
    this.details.replaceChildren();
  }

  setSearching(isSearching: boolean): void {
    this.search.classList.toggle("searching", isSearching);
  }

  /** Someone at the keyboard keeps their place. */
  private fill(parent: HTMLElement, cards: Card[], source: Source): void {
    const focused = [...parent.querySelectorAll("button")].indexOf(
      document.activeElement as HTMLButtonElement,
    );
    const tookStep = document.activeElement?.matches(".faded .offer");
    parent.replaceChildren(...cards.map((card) => this.card(card, source)));
    if (focused < 0) return;
    const next = parent.querySelectorAll("button")[tookStep ? 0 : focused] ?? byId("panel");
    next.focus({ preventScroll: true });
  }

  private card({ title, blocks, verdict, tone }: Card, source: Source): HTMLElement {
    const badge = verdict ? [element("span", { className: `badge ${tone}` }, verdict)] : [];
    const heading = element("h2", {}, element("span", {}, title), ...badge);
    return element(
      "section",
      { className: "card" },
      heading,
      ...blocks.map((one) => this.block(one, title, source)),
    );
  }

  /** Markup comes only from Python's writers of SVG and tables, which escape all text. */
  private block(block: Block, title: string, source: Source): HTMLElement {
    switch (block.kind) {
      case "prose":
        return element("p", {}, ...withCode(block.content));
      case "code":
        return element("pre", {}, block.content);
      case "table":
        return element("div", { className: "table", innerHTML: block.content });
      case "figure": {
        const links = Object.entries(FORMATS).map(([name, suffix]) => {
          const onclick = () => this.listener.download(block.number, suffix, title);
          return element("button", { onclick, ariaLabel: `Download as ${name}` }, name);
        });
        const picture = element("div", { className: "picture", innerHTML: block.content });
        return element("figure", {}, picture, element("figcaption", {}, "Download", ...links));
      }
      case "button":
        return element("button", { onclick: () => this.listener.apply(block.change, source) }, block.content);
      case "offers": {
        const more = element(
          "button",
          { className: "more", onclick: () => this.listener.offerMore() },
          "Show more",
        );
        const offers = block.offers.map((step) => this.offer(step, source));
        return element("div", { className: "offers" }, ...offers, ...(block.has_more ? [more] : []));
      }
    }
  }

  private offer({ by, term, picture, finishes, change }: NextStep, source: Source): HTMLElement {
    const rule = by ? `by ${by}` : "by the laws";
    const goal = finishes ? "reaches the goal" : "";
    return element(
      "button",
      {
        className: finishes ? "offer finishes" : "offer",
        title: term,
        ariaLabel: [term, rule, goal].filter(Boolean).join(", "),
        onclick: () => this.listener.apply(change, source),
      },
      picture ? element("span", { className: "thumbnail", innerHTML: picture }) : element("pre", {}, term),
      element("code", {}, rule),
      element("small", {}, goal),
    );
  }
}
