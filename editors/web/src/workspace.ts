/** Which text is open, as the address says. An example or a link is copied at its first edit, to a new name. */

import { byId } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { unpack } from "./link.ts";
import type { Status } from "./status.ts";
import { texts } from "./storage.ts";

const EXTENSION = ".ctheory";

export type Shelf = "file" | "example" | "library" | "text";

export const addressOf = (shelf: Shelf, name: string) => `#${new URLSearchParams({ [shelf]: name })}`;

export class Workspace {
  private isOwn = false;
  private isUnsaved = false;

  constructor(
    private readonly editor: Editor,
    private readonly status: Status,
    private readonly opened: () => void,
  ) {
    addEventListener("hashchange", () => this.follow());
    addEventListener("beforeunload", (event) => this.isUnsaved && event.preventDefault());
    addEventListener("storage", ({ key, newValue }) => {
      const { path } = editor.source;
      if (!this.isOwn || texts.nameOf(key) !== path || this.isUnsaved) return;
      if (newValue === null)
        this.isOwn = false; // another tab has deleted it
      else this.show(path, newValue, true);
    });
  }

  /** Open what the address names, or else the latest work. */
  async follow(): Promise<void> {
    const address = new URLSearchParams(location.hash.slice(1));
    const link = address.get("text");
    const shared = link === null ? undefined : await unpack(link);
    if (shared !== undefined) return this.show(`shared${EXTENSION}`, shared, false);
    const sample =
      [SAMPLES.welcome, ...SAMPLES.examples].find(({ name }) => name === address.get("example")) ??
      SAMPLES.library.find(({ name }) => name === address.get("library"));
    if (sample) return this.show(sample.name, sample.text, false);
    const asked = address.get("file") ?? "";
    if (location.hash && texts.get(asked) === undefined) {
      this.status.notify(
        link === null ? "This browser has no such file." : "This link is cut short or damaged.",
      );
    }
    const own = [asked, texts.last() ?? ""].find((name) => texts.get(name) !== undefined);
    if (own) this.show(own, texts.get(own) ?? "", true);
    else this.show(SAMPLES.welcome.name, SAMPLES.welcome.text, false);
  }

  edited(text: string): void {
    const { path } = this.editor.source;
    if (!this.isOwn) this.own(freeName(path.startsWith("my ") ? path : `my ${path}`));
    this.save(text);
  }

  /** Keep a text and open it. One that differs from its namesake gets a new name. */
  add(name: string, text: string): void {
    if (!this.mayLeave()) return;
    const path = texts.get(name) === text ? name : freeName(name);
    history.pushState(null, "", addressOf("file", path));
    this.show(path, text, true);
    this.save(text);
  }

  rename(name: string, wanted: string): void {
    const bare = wanted.trim().replace(/[/\\"]/g, "-");
    const full = bare.endsWith(EXTENSION) ? bare : bare + EXTENSION;
    if (!bare || full === name) return;
    const path = freeName(full);
    texts.set(path, texts.get(name) ?? "");
    texts.remove(name);
    if (this.isOwn && this.editor.source.path === name) this.own(path);
    if (texts.last() === name) texts.setLast(path);
  }

  remove(name: string): void {
    texts.remove(name);
    if (!this.isOwn || this.editor.source.path !== name) return;
    history.replaceState(null, "", location.pathname);
    void this.follow();
  }

  private own(path: string): void {
    this.isOwn = true;
    this.editor.rename(path);
    history.replaceState(null, "", addressOf("file", path));
    this.showName();
  }

  private save(text: string): void {
    try {
      texts.set(this.editor.source.path, text);
      texts.setLast(this.editor.source.path);
      this.isUnsaved = false;
    } catch {
      this.isUnsaved = true;
    }
    byId("unsaved").hidden = !this.isUnsaved;
  }

  private mayLeave(): boolean {
    if (this.isUnsaved && !confirm("This browser could not keep your changes. Leave them?")) return false;
    this.isUnsaved = false;
    byId("unsaved").hidden = true;
    return true;
  }

  private show(path: string, text: string, isOwn: boolean): void {
    if (!this.mayLeave()) return;
    this.isOwn = isOwn;
    this.editor.open({ path, text });
    this.showName();
    this.opened();
  }

  private showName(): void {
    byId("name").textContent = this.editor.source.path;
    document.title = `${this.editor.source.path} · causaldiagrams`;
  }
}

/** A name that neither the user's texts nor the examples have. */
function freeName(name: string): string {
  const taken = new Set([...texts.names(), ...SAMPLES.examples.map((sample) => sample.name)]);
  let free = name;
  for (let count = 2; taken.has(free); count++) free = name.replace(/(\.[^.]*)?$/, ` ${count}$1`);
  return free;
}
