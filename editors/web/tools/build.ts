/** Builds the site in `dist`. */

import { cpSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import type { Manifest } from "../src/manifest.ts";
import { DIST, PYODIDE, WEB } from "./paths.ts";
import { packPython, RUNTIME } from "./python.ts";
import { readSamples } from "./samples.ts";

rmSync(DIST, { recursive: true, force: true });
mkdirSync(join(DIST, "parts"), { recursive: true });
for (const file of ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"]) {
  cpSync(join(PYODIDE, file), join(DIST, "pyodide", file));
}
writeFileSync(join(DIST, "pyodide/pyodide-lock.json"), JSON.stringify({ info: RUNTIME, packages: {} }));
cpSync(join(WEB, "node_modules/computer-modern/OFL.txt"), join(DIST, "fonts/OFL.txt"));

const samples = readSamples();
const parts = await packPython(samples.welcome);
const size = (file: string) => statSync(join(DIST, "pyodide", file)).size;
const manifest: Manifest = { parts, runtimeBytes: size("pyodide.asm.wasm") + size("python_stdlib.zip") };

await build({
  absWorkingDir: WEB,
  entryPoints: ["src/index.html", "src/icon.svg", "src/style.css", "src/main.ts", "src/worker.ts"],
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  assetNames: "fonts/[name]",
  define: { MANIFEST: JSON.stringify(manifest), SAMPLES: JSON.stringify(samples) },
  bundle: true,
  minify: true,
  format: "esm",
  outdir: DIST,
});
console.log(`Built ${DIST}`);
