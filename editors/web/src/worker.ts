/** Runs the Python package, away from the page. It is sent one request at a time. */

import { instance } from "@viz-js/viz";
import { unzipSync } from "fflate";
import type { PyodideAPI } from "pyodide";
import type { Part } from "./manifest.ts";
import type { Files, FromWorker, ToWorker } from "./messages.ts";
import { ENVIRONMENT, openSession, SITE, WORK } from "./runtime.ts";

const PAUSE_EVERY = 25; // milliseconds of work between two looks at the page's messages

const send = (message: FromWorker) => postMessage(message);
const addressOf = (part: Part) => `parts/${part.name}.zip`;
const crash = (error: unknown) => send({ crash: String(error) });

let isInterrupted = false;
let lastPause = 0;

async function pause(): Promise<boolean> {
  if (performance.now() - lastPause > PAUSE_EVERY) {
    await new Promise((resolve) => setTimeout(resolve));
    lastPause = performance.now();
  }
  return isInterrupted;
}

function write(pyodide: PyodideAPI, folder: string, files: Files): void {
  for (const [name, content] of files) {
    const path = `${folder}/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    if (!path.endsWith("/")) pyodide.FS.writeFile(path, content);
  }
}

/** Python's import cannot wait for a promise in every browser, so this request blocks. */
function installNow(pyodide: PyodideAPI, part: Part): void {
  send({ loading: `Loading ${part.name} (${Math.ceil(part.bytes / 1e6)} MB)` });
  const request = new XMLHttpRequest();
  request.open("GET", addressOf(part), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
    write(pyodide, SITE, Object.entries(unzipSync(new Uint8Array(request.response))));
  } catch {
    crash(`${part.name} could not be loaded`);
  }
}

/** Pyodide fetches its own files, so progress is counted in `fetch`. */
function reportDownloads(total: number): void {
  const plainFetch = fetch.bind(self);
  let received = 0;
  const count = (chunk: Uint8Array) => {
    received += chunk.length;
    send({
      loading: received < total ? "Loading Python" : "Starting Python",
      fraction: (0.8 * received) / total,
    });
  };
  self.fetch = async (...request) => {
    const response = await plainFetch(...request);
    if (!response.ok) crash(`${response.url} could not be loaded`);
    response
      .clone()
      .body?.pipeTo(new WritableStream({ write: count }))
      .catch(crash);
    return response;
  };
}

async function start() {
  const first = MANIFEST.parts.filter((part) => part.isNeededFirst);
  const later = new Set(MANIFEST.parts.filter((part) => !part.isNeededFirst));
  reportDownloads(first.reduce((bytes, part) => bytes + part.bytes, MANIFEST.runtimeBytes));
  const indexURL = new URL("pyodide/", location.href).href;
  const [pyodide, viz, ...archives] = await Promise.all([
    import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }: typeof import("pyodide")) =>
      loadPyodide({ indexURL, env: ENVIRONMENT }),
    ),
    instance(),
    ...first.map(async (part) =>
      unzipSync(new Uint8Array(await (await fetch(addressOf(part))).arrayBuffer())),
    ),
  ]);
  send({ loading: "Starting the checker", fraction: 0.9 });
  write(pyodide, SITE, archives.flatMap(Object.entries));
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  const answer = openSession(pyodide, viz, {
    install(module) {
      const part = [...later].find(({ modules }) => modules.includes(module));
      if (part) installNow(pyodide, part);
      return part !== undefined && later.delete(part);
    },
    isInterrupted: pause,
    tell: (news) => send(JSON.parse(news)),
  });
  return { pyodide, answer };
}

const started = start();

async function receive(message: ToWorker): Promise<void> {
  if (!("files" in message)) isInterrupted = "interrupt" in message;
  const { pyodide, answer } = await started;
  if ("files" in message) {
    write(pyodide, WORK, message.files);
  } else if ("request" in message) {
    const { request } = message;
    const reply = "Suspending" in WebAssembly ? await answer.callPromising(request) : answer(request);
    send(typeof reply === "string" ? JSON.parse(reply) : { value: reply });
  }
}

addEventListener("message", ({ data }) => receive(data).catch(crash));
