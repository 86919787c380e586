/** How Python is set up, in the worker and in the build alike. */

import type { Viz } from "@viz-js/viz";
import type { PyodideAPI } from "pyodide";
import type { PyCallable } from "pyodide/ffi";

export const SITE = "/site"; // the package and its dependencies
export const WORK = `${SITE}/work`; // the examples, and the user's own files
export const ENVIRONMENT = { PYTHONPATH: SITE, XDG_CACHE_HOME: `${SITE}/cache` };

/** What `python/bridge.py` calls. */
export interface Host {
  /** Fetch the part that has this module, and say whether there was one to fetch. */
  install(module: string): boolean;
  isInterrupted(): Promise<boolean>;
  tell(news: string): void;
}

/** Gives `PageSession.answer`. */
export function openSession(pyodide: PyodideAPI, viz: Viz, host: Host): PyCallable {
  const layOut = (dot: string) => viz.renderString(dot, { format: "json0" });
  pyodide.registerJsModule("host", { ...host, layOut });
  pyodide.FS.chdir(WORK);
  return pyodide.pyimport("bridge").open_session();
}
