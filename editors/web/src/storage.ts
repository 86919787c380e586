/** The user's own files, kept in the browser. Texts are written at once, so that a reload loses no keystroke. */

import { createStore, del, entries, keys, set } from "idb-keyval";
import type { Files } from "./messages.ts";

const TEXT = "ctheory:text:";
const LAST = "ctheory:last";
const data = createStore("ctheory", "data");

/** A browser may forbid storage altogether. Then nothing is found, and each write throws. */
function stored(): Record<string, string | undefined> {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

const orNone = <T>(read: () => Promise<T[]>): Promise<T[]> =>
  Promise.resolve()
    .then(read)
    .catch(() => []);

export const texts = {
  names: () =>
    Object.keys(stored())
      .flatMap((key) => texts.nameOf(key) ?? [])
      .sort(),
  nameOf: (key: string | null) => (key?.startsWith(TEXT) ? key.slice(TEXT.length) : undefined),
  get: (name: string) => stored()[TEXT + name],
  set: (name: string, text: string) => localStorage.setItem(TEXT + name, text),
  remove: (name: string) => localStorage.removeItem(TEXT + name),
  last: () => stored()[LAST],
  setLast: (name: string) => localStorage.setItem(LAST, name),
};

export const dataFiles = {
  names: () => orNone(() => keys<string>(data)),
  set: (path: string, content: Uint8Array) => set(path, content, data),
  remove: (path: string) => del(path, data),
};

export function allTexts(): Files {
  return texts.names().map((name) => [name, texts.get(name) ?? ""]);
}

export async function allFiles(): Promise<Files> {
  return [...(await orNone(() => entries<string, Uint8Array>(data))), ...allTexts()];
}
