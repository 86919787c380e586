/** The menu of the user's files, the examples and the library. */

import { byId, element, withCode } from "./dom.ts";
import type { Sample } from "./manifest.ts";
import { dataFiles, texts } from "./storage.ts";
import { addressOf, type Shelf, type Workspace } from "./workspace.ts";

export class Menu {
  private readonly dialog = byId<HTMLDialogElement>("menu");

  constructor(
    private readonly workspace: Workspace,
    private readonly filesChanged: () => void,
  ) {
    this.dialog.onclick = ({ target }) => {
      if (target === this.dialog || (target as Element).closest("a, .closes")) this.dialog.close();
    };
  }

  async open(): Promise<void> {
    const own = texts.names().map((name) =>
      element(
        "li",
        {},
        element("a", { href: addressOf("file", name) }, bare(name)),
        this.action("Rename", name, () => this.workspace.rename(name, prompt("New name", name) ?? "")),
        this.action("Delete", name, () => confirm(`Delete ${name}?`) && this.workspace.remove(name)),
      ),
    );
    const data = (await dataFiles.names()).map((name) =>
      element(
        "li",
        {},
        element("span", {}, name),
        this.action("Delete", name, () => confirm(`Delete ${name}?`) && dataFiles.remove(name)),
      ),
    );
    byId("shelves").replaceChildren(
      ...shelf("Your files, kept in this browser", [...own, ...data]),
      ...shelf(
        "Examples",
        [SAMPLES.welcome, ...SAMPLES.examples].map((sample) => item("example", sample)),
      ),
      ...shelf(
        "Library",
        SAMPLES.library.map((sample) => item("library", sample)),
      ),
    );
    if (!this.dialog.open) this.dialog.showModal();
  }

  private action(label: string, name: string, act: () => unknown): HTMLElement {
    const onclick = async () => {
      if ((await act()) === false) return;
      this.filesChanged();
      await this.open();
      byId("new").focus();
    };
    return element("button", { onclick, ariaLabel: `${label} ${name}` }, label);
  }
}

const bare = (name: string) => name.replace(/\.ctheory$/, "");

function shelf(title: string, items: HTMLElement[]): HTMLElement[] {
  return items.length ? [element("h3", {}, title), element("ul", {}, ...items)] : [];
}

function item(shelf: Shelf, { name, about }: Sample): HTMLElement {
  const label = `${shelf === "library" ? "std/" : ""}${bare(name)}`;
  return element(
    "li",
    {},
    element("a", { href: addressOf(shelf, name) }, label, element("small", {}, ...withCode(about))),
  );
}
