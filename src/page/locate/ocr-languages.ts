// Which languages are installed for OCR. Each is a package of its own.
import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const SCOPE = "@tesseract.js-data";
/** These hold models for the direction of a page and for formulas. */
const NO_LANGUAGES = new Set(["osd", "equ"]);

export interface Language {
  code: string;
  /** Where `<code>.traineddata.gz` is. */
  folder: string;
}

function enginePath(from: string): string | undefined {
  try {
    return createRequire(from).resolve("tesseract.js");
  } catch {
    return undefined;
  }
}

/** The languages that the module `from`, or its tesseract.js, could import. Without tesseract.js there are none. */
export function installedLanguages(from = import.meta.url): Language[] {
  const engine = enginePath(from);
  if (engine === undefined) return [];
  const found = [from, engine]
    .flatMap((module) => createRequire(module).resolve.paths(SCOPE) ?? [])
    .map((modules) => join(modules, SCOPE))
    .filter((scope) => existsSync(scope))
    .flatMap((scope) => readdirSync(scope).map((code) => ({ code, folder: join(scope, code, "4.0.0_best_int") })))
    .filter(({ code, folder }) => !NO_LANGUAGES.has(code) && existsSync(join(folder, `${code}.traineddata.gz`)));
  return found
    .filter(({ code }, index) => found.findIndex((first) => first.code === code) === index)
    .sort((a, b) => (a.code < b.code ? -1 : 1));
}
