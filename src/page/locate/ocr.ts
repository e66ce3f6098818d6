// Reads one line of print with tesseract.js, which is an optional package.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Worker as Thread } from "node:worker_threads";
import { gunzip } from "node:zlib";
import type { PSM, Worker } from "tesseract.js";
import { ActionError } from "../errors.ts";
import { installedLanguages, type Language } from "./ocr-languages.ts";

export const OCR_INSTALL = "npm install tesseract.js @tesseract.js-data/eng";
/** A dictionary would turn what is drawn into a word that is not. */
const CONFIG = "debug_file /dev/null\nload_system_dawg 0\nload_freq_dawg 0";
const SINGLE_LINE = "7" as PSM;

export interface Word {
  text: string;
  /** In the picture's pixels. */
  left: number;
  right: number;
  /** From 0 to 100. */
  confidence: number;
}

const require = createRequire(import.meta.url);
let languages: Language[] = [];
/** A worker for each language. Given several, Tesseract keeps the first reading that is fairly good, and not the best. */
let readers: Promise<Worker[]> | undefined;
let busy = 0;

export function hasOcr(): boolean {
  if (languages.length === 0) languages = installedLanguages();
  return languages.length > 0;
}

const threadOf = (worker: Worker): Thread => Reflect.get(worker, "worker");

async function startReader({ code, folder }: Language): Promise<Worker> {
  const { createWorker }: typeof import("tesseract.js") = require("tesseract.js");
  try {
    // A worker that cannot load its language is never handed over, and would keep the process alive.
    await promisify(gunzip)(await readFile(join(folder, `${code}.traineddata.gz`)));
    const worker = await new Promise<Worker>((resolve, reject) => {
      // With a folder nothing is downloaded, and without a cache nothing is written.
      const options = { langPath: folder, cacheMethod: "none", errorHandler: reject };
      createWorker(code, undefined, options, CONFIG).then(resolve, reject);
    });
    await worker.setParameters({ tessedit_pageseg_mode: SINGLE_LINE, user_defined_dpi: "300" });
    threadOf(worker).unref();
    return worker;
  } catch (error) {
    throw new ActionError("target", `OCR cannot load @tesseract.js-data/${code} (${String(error)}). Install it again.`);
  }
}

async function wordsBy(worker: Worker, image: Buffer): Promise<Word[]> {
  const { data } = await worker.recognize(image, {}, { blocks: true, text: false });
  return (data.blocks ?? [])
    .flatMap(({ paragraphs }) => paragraphs)
    .flatMap(({ lines }) => lines)
    .flatMap(({ words }) => words)
    .map(({ text, bbox, confidence }) => ({ text, left: bbox.x0, right: bbox.x1, confidence }));
}

/** The words of an image file that shows one line, as each installed language reads them. */
export async function readLine(image: Buffer): Promise<Word[][]> {
  if (!hasOcr()) throw new ActionError("target", `Reading a picture needs the optional OCR packages: ${OCR_INSTALL}`);
  const workers = await (readers ??= Promise.all(languages.map(startReader)));
  // An idle reader must not keep the process alive.
  if (busy++ === 0) for (const worker of workers) threadOf(worker).ref();
  try {
    return await Promise.all(workers.map((worker) => wordsBy(worker, image)));
  } finally {
    if (--busy === 0) for (const worker of workers) threadOf(worker).unref();
  }
}
