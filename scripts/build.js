// Builds dist/: the library by tsc, and the command and whatever runs in a browser by esbuild.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { buildOrderDesk } from "../examples/order-desk/build.js";
import { buildModelSdk, buildNativeHost } from "./build-apart.js";
import { buildCommand } from "./build-command.js";
import { buildPageScripts } from "./build-page-scripts.js";

const root = join(import.meta.dirname, "..");
const forBrowser = { absWorkingDir: root, bundle: true, format: "iife", target: "chrome110", logLevel: "warning" };
const keepErrorsApart = {
  name: "errors apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.?\/errors\.ts$/ }, () => ({ path: "./errors.js", external: true })),
};
const PREACT = { js: "/*! Includes Preact, MIT License, Copyright (c) 2015-present Jason Miller. */" };

// It has a folder of its own, since dist/extension also holds the command's side. Not minified: its users may read it.
async function buildExtension() {
  const folder = join(root, "dist/extension/unpacked");
  const bundle = (entry, name, banner) =>
    build({ ...forBrowser, target: "chrome125", entryPoints: [entry], outfile: join(folder, name), banner });
  await Promise.all([
    bundle("extension/worker/main.ts", "worker.js"),
    bundle("extension/panel/main.tsx", "panel.js", PREACT),
  ]);
  for (const name of ["panel.html", "panel.css"]) copyFileSync(join(root, "extension", name), join(folder, name));
  const read = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));
  // Chrome takes numbers alone.
  const version = read("package.json").version.replace(/[-+].*/, "");
  writeFileSync(
    join(folder, "manifest.json"),
    JSON.stringify({ ...read("extension/manifest.json"), version }, null, 2),
  );
}

// Most Playwright projects are CommonJS, and not every Node can require an ES module.
async function buildPlaywrightForRequire() {
  await build({
    absWorkingDir: root,
    entryPoints: ["src/playwright.ts"],
    outfile: "dist/cli/playwright.cjs",
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    packages: "external",
    // It is beside the command's bundle, as the loader in it expects.
    banner: { js: '"use strict";\nconst ownUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { "import.meta.url": "ownUrl" },
    logLevel: "warning",
  });
  copyFileSync(join(root, "dist/playwright.d.ts"), join(root, "dist/cli/playwright.d.cts"));
}

rmSync(join(root, "dist"), { recursive: true, force: true });
// `npm run check` checks the types. That takes those of Playwright, Vitest and Tesseract, which an install from git lacks.
const tsc = join(root, "node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "-p", root, "--noCheck"], { stdio: "inherit" });
await Promise.all([
  buildPageScripts(forBrowser),
  build({
    ...forBrowser,
    entryPoints: ["src/report/viewer/main.tsx"],
    outfile: "dist/bundles/viewer.js",
    minify: true,
    banner: PREACT,
  }),
  buildExtension(),
  // Loading the client's thirty files takes longer than running them. Its errors stay one module, which others import.
  build({
    absWorkingDir: root,
    entryPoints: ["src/protocol/index.ts"],
    outfile: "dist/protocol/index.js",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    packages: "external",
    plugins: [keepErrorsApart],
    logLevel: "warning",
  }),
  build({
    absWorkingDir: root,
    entryPoints: ["src/take/msgpack.ts"],
    outfile: "dist/take/msgpack.js",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    banner: { js: "/*! Includes msgpackr, whose licence is in ../cli/LICENSES.txt. */" },
    logLevel: "warning",
  }),
  buildCommand(root),
  buildModelSdk(root),
  buildNativeHost(root),
  buildPlaywrightForRequire(),
  buildOrderDesk(),
]);
const { flowJsonSchema } = await import("../dist/config/flow-json-schema.js");
writeFileSync(join(root, "dist/flow.schema.json"), JSON.stringify(flowJsonSchema()));
writeFileSync(join(root, "dist/.built"), "");
