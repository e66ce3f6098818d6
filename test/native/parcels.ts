import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { sametake } from "../support/command.ts";
import { folderWith } from "../support/folder.ts";

/** Debian's own Python has GTK's bindings, and one earlier on the PATH may not. */
export const PYTHON = "/usr/bin/python3";
export const fixture = (name) => join(import.meta.dirname, "fixtures", name);
export const PARCELS = `${PYTHON} ${JSON.stringify(fixture("parcels.py"))}`;
export const NO_DISPLAY = { DISPLAY: "", WAYLAND_DISPLAY: "" };

export function linesOf(folder, name) {
  return existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8").trim().split("\n") : [];
}

/** A project with the GTK program, and `flow.yaml` with these steps. */
export function parcels(steps, { project = {}, flow = {}, files = {}, env = NO_DISPLAY as object } = {}) {
  const folder = folderWith({
    "sametake.yaml": stringify({ native: { parcels: PARCELS }, ...project }),
    "flow.yaml": stringify({ ...flow, steps }),
    ...files,
  });
  const run = (args, BUILD = "") => sametake(folder, args, { ...env, BUILD });
  const resultOf = async (args, build) => {
    const { json, stderr } = await run([...args, "--json"], build);
    if (!json?.takes) throw new Error(`${JSON.stringify(json)} ${stderr}`);
    const [take] = json.takes;
    return { ...take, findings: take.steps.flatMap(({ findings }) => findings).map(({ message }) => message) };
  };
  return {
    folder,
    run,
    take: join(folder, "flow.take"),
    log: () => linesOf(folder, "parcels.log"),
    record: (build = "", ...flags) => resultOf(["record", "flow.yaml", ...flags], build),
    replay: (build = "", ...flags) => resultOf(["replay", "flow.take", ...flags], build),
  };
}

export const PASSED = { verdict: "passed", findings: [] };
