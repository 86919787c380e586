/** Packs the package and each of its dependencies as an archive that the worker can fetch. */

import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { instance } from "@viz-js/viz";
import { unzipSync, zipSync } from "fflate";
import { loadPyodide } from "pyodide";
import { parse } from "smol-toml";
import type { Part, Sample } from "../src/manifest.ts";
import { ENVIRONMENT, openSession, SITE } from "../src/runtime.ts";
import { CHECKOUT, DIST, filesIn, PYODIDE, WEB } from "./paths.ts";

const WHEELS = join(WEB, "build/wheels");
const STAGE = join(WEB, "build/site");
const PACKED = join(WEB, "build/parts"); // the dependencies, kept from one build to the next
const OWN = ["causaldiagrams", "bridge.py", "cache", "work"];
const LARGEST_REPACKED = 20e6; // bytes; a larger wheel is machine code, and gains nothing
// Viz.js stands in for pygraphviz, elimination for HiGHS, and only the command needs the others.
const LEFT_OUT = /^(highspy|pygraphviz|watchfiles|click|rich|jinja2)\b/;
// This has no wheel for WebAssembly, but does without its compiled part.
const RUNS_ANYWHERE = /^markupsafe\b/;

export const RUNTIME: { python: string; abi_version: string } = JSON.parse(
  readFileSync(join(PYODIDE, "pyodide-lock.json"), "utf8"),
).info;

export async function packPython(welcome: Sample): Promise<Part[]> {
  installDependencies();
  stagePackage();
  const neededFirst = await rehearse(welcome);
  const staged = filesIn(STAGE);
  const parts = readdirSync(WHEELS).map((wheel) => {
    const [name = "", version] = wheel.split("-");
    const record = readFileSync(join(STAGE, `${name}-${version}.dist-info/RECORD`), "utf8");
    const tops = [...new Set(record.match(/^\w[^/,\n]*/gm))];
    const kept = join(PACKED, `${name}.zip`);
    if (!existsSync(kept)) {
      const original = readFileSync(join(WHEELS, wheel));
      writeFileSync(kept, original.length > LARGEST_REPACKED ? original : zipSync(contents(staged, tops)));
    }
    return publish(name, readFileSync(kept), tops, neededFirst);
  });
  return [publish("causaldiagrams", zipSync(contents(staged, OWN)), OWN, neededFirst), ...parts];
}

function installDependencies(): void {
  const { project } = parse(readFileSync(join(CHECKOUT, "pyproject.toml"), "utf8"));
  const wanted = (project as { dependencies: string[] }).dependencies.filter((one) => !LEFT_OUT.test(one));
  const platform = [
    `--platform=pyemscripten_${RUNTIME.abi_version}_wasm32`,
    `--python-version=${RUNTIME.python}`,
  ];
  const stamp = join(PACKED, "installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === String([platform, wanted])) return;
  rmSync(join(WEB, "build"), { recursive: true, force: true });
  downloadWheels([...platform, ...wanted.filter((one) => !RUNS_ANYWHERE.test(one))]);
  downloadWheels(wanted.filter((one) => RUNS_ANYWHERE.test(one)));
  for (const wheel of readdirSync(WHEELS)) {
    for (const [file, content] of Object.entries(unzipSync(readFileSync(join(WHEELS, wheel))))) {
      mkdirSync(dirname(join(STAGE, file)), { recursive: true });
      if (!file.endsWith("/")) writeFileSync(join(STAGE, file), content);
    }
  }
  mkdirSync(PACKED);
  writeFileSync(stamp, String([platform, wanted]));
}

function downloadWheels(given: string[]): void {
  const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
  const options = ["--quiet", "--disable-pip-version-check", "--only-binary=:all:", `--dest=${WHEELS}`];
  execFileSync(python, ["-m", "pip", "download", ...options, ...given], { stdio: "inherit" });
}

function stagePackage(): void {
  for (const name of OWN) rmSync(join(STAGE, name), { recursive: true, force: true });
  const options = { recursive: true, filter: (path: string) => !path.endsWith("__pycache__") };
  cpSync(join(CHECKOUT, "causaldiagrams"), join(STAGE, "causaldiagrams"), options);
  cpSync(join(CHECKOUT, "grammar"), join(STAGE, "causaldiagrams/grammar"), options);
  cpSync(join(CHECKOUT, "LICENSE"), join(STAGE, "causaldiagrams/LICENSE"));
  cpSync(join(CHECKOUT, "examples"), join(STAGE, "work"), options);
  cpSync(join(WEB, "python"), STAGE, options);
}

/** Opens the first text as a page would, and then compiles the rest. Gives the modules that this text needs. */
async function rehearse(welcome: Sample): Promise<Set<string>> {
  const pyodide = await loadPyodide({ env: ENVIRONMENT });
  pyodide.mountNodeFS(SITE, STAGE);
  pyodide.mountNodeFS("/dist", DIST);
  pyodide.runPython("import importlib, sys; importlib.invalidate_caches(); sys.dont_write_bytecode = False");
  const imported = new Set<string>();
  const install = (module: string) => !imported.add(module);
  const answer = openSession(pyodide, await instance(), {
    install,
    isInterrupted: async () => false,
    tell() {},
  });
  const requests = { check: { round_number: 3 }, view: { at: 0, may_check: true }, colours: {} };
  for (const [method, given] of Object.entries(requests)) {
    const request = { path: welcome.name, text: welcome.text, method, arguments: given };
    const { error } = JSON.parse(answer(JSON.stringify(request)));
    if (error) throw new Error(error);
  }
  const neededFirst = new Set(imported);
  const precompile = pyodide.pyimport("precompile");
  precompile.import_everything();
  precompile.cache_parsers();
  precompile.standard_library("/dist/pyodide/python_stdlib.zip");
  writeFileSync(join(DIST, "pictures.css"), precompile.dark_colours());
  return neededFirst;
}

/** The staged files under these names, with bytecode in place of its source. */
function contents(staged: string[], tops: string[]): Record<string, Uint8Array> {
  const files: Record<string, Uint8Array> = {};
  for (const file of staged) {
    if (!tops.includes(file.split("/")[0] ?? "") || /(^|\/)(__pycache__|tests)\/|\.pyi$/.test(file)) continue;
    const tag = `cpython-${RUNTIME.python.split(".", 2).join("")}`;
    const compiled = file.replace(/([^/]*)\.py$/, `__pycache__/$1.${tag}.pyc`);
    const isCompiled = compiled !== file && existsSync(join(STAGE, compiled));
    files[`${file}${isCompiled ? "c" : ""}`] = readFileSync(join(STAGE, isCompiled ? compiled : file));
  }
  return files;
}

function publish(name: string, archive: Uint8Array, tops: string[], neededFirst: Set<string>): Part {
  const path = join(DIST, "parts", `${name}.zip`);
  writeFileSync(path, archive);
  const modules = tops.filter((top) => !top.endsWith("-info")).map((top) => top.replace(/\..*/, ""));
  return {
    name,
    modules,
    bytes: statSync(path).size,
    isNeededFirst: modules.some((one) => neededFirst.has(one)),
  };
}
