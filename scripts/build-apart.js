// Bundles what only one feature loads, with the packages that it uses. As dependencies those would take 30 MB.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

async function bundle(root, name, { includes, licences = [], ...options }) {
  const { metafile } = await build({
    absWorkingDir: root,
    outfile: `dist/bundles/${name}.cjs`,
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    minify: true,
    metafile: true,
    banner: { js: `/*! Includes ${includes}. See ${name}.LICENSES.txt. */` },
    logLevel: "warning",
    ...options,
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
    const file = join(root, folder, "LICENSE");
    return `${name} ${version} (${license})\n\n${existsSync(file) ? readFileSync(file, "utf8") : ""}`;
  });
  writeFileSync(join(root, `dist/bundles/${name}.LICENSES.txt`), [...notices, ...licences].join("\n\n"));
}

export function buildModelSdk(root) {
  return bundle(root, "model-sdk", {
    entryPoints: ["src/agent/models/sdk.ts"],
    external: ["zod"],
    includes: "parts of the AI SDK by Vercel, Inc",
    // The AI SDK's packages only point to the Apache License, and a copy has to go with them. TypeScript has one.
    licences: [readFileSync(join(root, "node_modules/typescript/LICENSE"), "utf8")],
  });
}

/** These are most of their packages, and are loaded only by calls that the host never makes. */
const UNUSED =
  /^(xml2js|\.\/(xserver|keysyms|fdpass-bun|ext\/(?!big-requests|composite|res$|xtest).+|lib\/broker|(lib\/)?decoder))$/;

export function buildNativeHost(root) {
  const leaveOut = (bundler) => {
    bundler.onResolve({ filter: /./ }, ({ path }) => (UNUSED.test(path) ? { path, namespace: "unused" } : undefined));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  };
  return bundle(root, "native-host", {
    entryPoints: ["src/native/host/main.ts"],
    plugins: [{ name: "leave out", setup: leaveOut }],
    includes: "x11, dbus-native and jpeg-js",
  });
}
