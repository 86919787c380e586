/** The texts that the page's menu offers. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sample, Samples } from "../src/manifest.ts";
import { CHECKOUT, WEB } from "./paths.ts";

export function readSamples(): Samples {
  return {
    welcome: { ...sample(WEB, "welcome.ctheory"), about: "A first picture, and a proof by pointing" },
    examples: samplesIn(join(CHECKOUT, "examples")),
    library: samplesIn(join(CHECKOUT, "causaldiagrams/std")),
  };
}

/** In the order and the words of the table in the folder's README, as far as that goes. */
function samplesIn(folder: string): Sample[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const readme = names.includes("README.md") ? readFileSync(join(folder, "README.md"), "utf8") : "";
  const rows = readme.matchAll(/^\| \[.*?\]\((.*?)\) \| (.*?) \|/gm);
  const described = new Map(Array.from(rows, ([, name = "", about = ""]) => [name, about]));
  return [...new Set([...described.keys(), ...names])]
    .filter((name) => name.endsWith(".ctheory") && names.includes(name))
    .map((name) => sample(folder, name, described.get(name)));
}

function sample(folder: string, name: string, about?: string): Sample {
  const text = readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n");
  const comment = /^(#.*\n)*/.exec(text)?.[0].replace(/\s*(^|\n)#?\s*/g, " ") ?? "";
  return { name, text, about: about ?? comment.split(/\.\s| \(/)[0]?.trim() ?? "" };
}
