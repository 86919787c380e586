/** Joins the parts of the page, and gives its buttons and keys their work. */

import { byId, download } from "./dom.ts";
import { Editor } from "./editor.ts";
import { Engine } from "./engine.ts";
import { pack } from "./link.ts";
import { Menu } from "./menu.ts";
import type { Methods } from "./messages.ts";
import { Panel } from "./panel.ts";
import { Refresher } from "./refresher.ts";
import { Status } from "./status.ts";
import { allFiles, allTexts, dataFiles } from "./storage.ts";
import { addressOf, Workspace } from "./workspace.ts";

const status = new Status();

const engine: Engine = new Engine({
  hear(news, source) {
    if ("verdicts" in news) refresher.showVerdicts(news.verdicts, source);
    else if ("stage" in news) status.working(news.stage);
    else status.working(news.loading, news.fraction);
  },
  crashed: (reason) => refresher.crashed(reason),
  files: allFiles,
});

const editor: Editor = new Editor(byId("editor"), {
  edited(text) {
    workspace.edited(text);
    panel.outdate();
    refresher.restart();
  },
  moved: () => refresher.moved(),
  complete: (at) => ask("complete", { at }).catch(() => ({ start: at, options: [] })),
});

const panel: Panel = new Panel({
  apply: (change, madeFor) => editor.apply(change, madeFor),
  download: (number, suffix, title) => attempt(saveFigure(number, suffix, title)),
  offerMore: () => refresher.offerMore(),
});

const refresher: Refresher = new Refresher(engine, editor, panel, status);

const workspace = new Workspace(editor, status, () => {
  engine.write(allTexts());
  panel.clear();
  status.summarise("", "plain");
  refresher.restart();
});

const menu = new Menu(workspace, () => {
  engine.end(); // the next worker has only the files that are left
  refresher.restart();
});

/** A request that the user waits for, so it goes before the checking. */
function ask<M extends keyof Methods>(method: M, given: Methods[M][0]): Promise<Methods[M][1]> {
  refresher.giveWay();
  return engine.ask(method, editor.source, given).finally(() => status.answered());
}

function attempt(work: Promise<unknown>): void {
  work.catch((error) => status.fail(error));
}

async function saveFigure(number: number, suffix: string, title: string): Promise<void> {
  const name =
    title
      .match(/[\p{L}\p{N}_]+/gu)
      ?.slice(0, 2)
      .join("-") ?? "figure";
  download(name + suffix, await ask("download", { number, suffix }));
}

async function share(): Promise<void> {
  const field = byId<HTMLInputElement>("link");
  field.value = new URL(addressOf("text", await pack(editor.source.text)), location.href).href;
  byId("left-out").textContent = "";
  byId<HTMLDialogElement>("sharing").showModal();
  field.select();
  const own = new Set((await allFiles()).map(([path]) => path));
  const leftOut = own.size ? (await ask("inputs", {})).filter((path) => own.has(path)) : [];
  if (leftOut.length) byId("left-out").textContent = `It does not hold ${leftOut.join(", ")}. Send that too.`;
}

async function copyLink(): Promise<void> {
  await navigator.clipboard.writeText(byId<HTMLInputElement>("link").value);
  byId<HTMLDialogElement>("sharing").close();
  status.notify("The link is copied.");
}

/** Texts first, since they may name the data that comes with them. */
async function openFiles(files: File[]): Promise<void> {
  const isText = (file: File) => /\.ctheory$/i.test(file.name);
  for (const file of files.filter(isText)) workspace.add(file.name, await textOf(file));
  for (const file of files.filter((one) => !isText(one))) await openData(file);
}

async function textOf(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`\`${file.name}\` is not UTF-8 text, so save it as that`);
  }
}

async function openData(file: File): Promise<void> {
  const content = new Uint8Array(await file.arrayBuffer());
  await ask("inputs", {}); // so that there is a worker to write to
  engine.write([[file.name, content]]);
  const { path, statements, is_new_text } = await ask("adopt", { file: file.name });
  engine.write([[path, content]]);
  if (is_new_text) workspace.add(`${file.name.replace(/(.)\..*/, "$1")}.ctheory`, statements);
  else if (statements) editor.append(statements);
  refresher.restart();
  status.notify(`Opened \`${path}\`.`);
  await dataFiles.set(path, content).catch(() => status.notify(`This browser could not keep \`${path}\`.`));
}

const picker = byId<HTMLInputElement>("picker");
picker.onchange = () => {
  attempt(openFiles([...(picker.files ?? [])]));
  picker.value = "";
};

const buttons: Record<string, () => unknown> = {
  files: () => attempt(menu.open()),
  new: () => workspace.add("untitled.ctheory", ""),
  open: () => picker.click(),
  save: () => download(editor.source.path, editor.source.text),
  share: () => attempt(share()),
  copy: () => attempt(copyLink()),
  help: () => byId<HTMLDialogElement>("keys").showModal(),
  search: () => refresher.search(),
  stop: () => refresher.stop(),
  resume: () => refresher.restart(),
  summary: () => editor.listProblems(),
};
for (const [id, act] of Object.entries(buttons)) byId(id).onclick = () => void act();

const shortcuts: Record<string, string> = { s: "save", o: "open", Enter: "search", ".": "stop" };
addEventListener("keydown", (event) => {
  const id = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && shortcuts[event.key];
  if (!id) return;
  event.preventDefault();
  if (id === "search" || !byId(id).hidden) byId(id).click();
});

/** Caught on its way down, before CodeMirror can paste a file's text. */
function onDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") attempt(openFiles([...event.dataTransfer.files]));
}
for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, true);

await workspace.follow();
if (matchMedia("(pointer: fine)").matches) editor.focus();
