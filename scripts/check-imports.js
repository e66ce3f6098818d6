// Fails when a file of src/ imports from a folder that the table does not allow, or a folder holds too many files.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";

const FEATURES = ["watch", "batch", "patrol", "driver", "compare"];
const ANYTHING = [...FEATURES, "proxy", "control", "report", "export", "github", "bench", "init"];

/** What each folder may import, with what those may. A sub-folder without a row of its own belongs to its parent. */
const ALLOWED = {
  base: [],
  rules: ["base"],
  schema: ["rules"],
  config: ["schema"],
  protocol: [],
  session: ["protocol", "base"],
  page: ["session", "schema"],
  "page/injected": ["page/world", "schema"],
  take: ["schema"],
  wire: ["protocol", "take"],
  diff: ["take"],
  report: ["diff"],
  "report/viewer": ["report"],
  export: ["diff", "config"],
  github: ["export"],
  recorder: ["page", "wire", "config"],
  "native/host": ["take"],
  native: ["page", "native/host"],
  runner: ["recorder", "diff", "native"],
  flow: ["runner"],
  replay: ["runner"],
  control: ["flow", "replay"],
  "agent/models": ["rules"],
  agent: ["replay", "flow", "agent/models"],
  ...Object.fromEntries(FEATURES.map((feature) => [feature, ["agent", "report", "export"]])),
  proxy: ["watch"],
  compare: ["control", "patrol"],
  init: ["compare"],
  playwright: ["control", "report", "export"],
  bench: ["page"],
  mcp: ANYTHING,
  extension: ANYTHING,
  cli: [...ANYTHING, "mcp", "extension"],
  // The package's entry points.
  ".": [...ANYTHING, "playwright", "cli"],
};
const MAX_FILES = 25;

/** Imports and exports, of types too, and `import()`. Code inside a string is indented or follows a quote. */
const IMPORT = /(?:^(?:import|export|\}) (?:[^"\n]*from )?|\bimport\()"(\.[^"]*)"/gm;

/** A folder and those above it, as far as the nearest one that has a row. */
function upToRow(folder) {
  const parent = posix.dirname(folder);
  return folder in ALLOWED || parent === "." ? [folder] : [folder, ...upToRow(parent)];
}

function reachableFrom(folder) {
  return [folder, ...(ALLOWED[folder] ?? []).flatMap(reachableFrom)];
}

function checkImports(source, file) {
  const row = upToRow(posix.dirname(file)).at(-1);
  if (!(row in ALLOWED)) return [`src/${file}: the table has no row for ${row}.`];
  const allowed = reachableFrom(row);
  return Array.from(readFileSync(join(source, file), "utf8").matchAll(IMPORT))
    .map(([, path]) => posix.join(posix.dirname(file), path))
    .filter((target) => !upToRow(posix.dirname(target)).some((folder) => allowed.includes(folder)))
    .map((target) => `src/${file}: ${row} may not import ${target}.`);
}

function checkSize(folder, files) {
  const { length } = files.filter((file) => posix.dirname(file) === folder);
  return length > MAX_FILES ? [`src/${folder} holds ${length} files, and the limit is ${MAX_FILES}.`] : [];
}

const source = process.argv[2] ?? join(import.meta.dirname, "../src");
const files = readdirSync(source, { recursive: true })
  .map((path) => path.replaceAll(sep, "/"))
  .filter((path) => posix.extname(path) !== "");
const problems = [
  ...files.filter((file) => /\.tsx?$/.test(file)).flatMap((file) => checkImports(source, file)),
  ...[...new Set(files.map((file) => posix.dirname(file)))].flatMap((folder) => checkSize(folder, files)),
];
if (problems.length > 0) {
  console.error([...problems, "The table is in scripts/check-imports.js."].join("\n"));
  process.exitCode = 1;
}
