import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadProject } from "../../config/project.ts";
import { YamlFile } from "../../config/yaml-file.ts";
import { givenInputs } from "../../driver/open-driver.ts";
import { parseViewOptions } from "../../page/view/take-view.ts";
import { redactedView } from "../../recorder/page-reader.ts";
import { namesSecretInput, readsAsWords } from "../../rules/secret-names.ts";
import { startWindowOf, withWindow } from "../../runner/runner.ts";
import type { Input } from "../../schema/inputs.ts";
import { checkScreenshotPath, type RunFlags, runOptionsOf } from "../options.ts";
import { printJson, stderr, stdout } from "../terminal.ts";

interface SnapshotFlags extends RunFlags {
  json?: boolean;
  within?: string;
  search?: string;
  screenshot?: string | true;
  marks: boolean;
  boxes?: boolean;
}

/** No flow says here which inputs are secret, so their names and values have to tell. */
function environmentSecrets(): Record<string, Input> {
  const secret = Object.entries(givenInputs()).filter(
    ([name, value]) => namesSecretInput(name) || (value.length >= 8 && !readsAsWords(value)),
  );
  return Object.fromEntries(secret.map(([name, value]) => [name, { value, secret: true }]));
}

export async function snapshot(flags: SnapshotFlags, signal: AbortSignal): Promise<void> {
  const { marks, boxes, screenshot: wanted = marks ? undefined : true } = flags;
  const file = wanted === true ? join(".sametake", "snapshot.jpg") : wanted;
  checkScreenshotPath(file);
  const within = flags.within?.trim().startsWith("{") ? new YamlFile("--within", flags.within).value : flags.within;
  const options = parseViewOptions({ within, search: flags.search, screenshot: file !== undefined, marks, boxes });
  // Looking at a page is no reason to reset its data.
  const run = { ...runOptionsOf(flags, signal), keepData: true };
  const { screenshot, ...view } = await withWindow(run, startWindowOf(run, loadProject()), async ({ window }) => {
    await window.settled();
    return redactedView(window, environmentSecrets(), options);
  });
  const written = file !== undefined && screenshot !== undefined;
  if (written) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, screenshot);
  }
  if (flags.json) return printJson({ ...view, ...(written && { screenshot: file }) });
  stdout.line(`${stdout.colors.bold(stdout.text(view.title))}  ${stdout.colors.dim(stdout.text(view.url))}`);
  for (const line of view.text.split("\n")) stdout.line(stdout.text(line));
  if (written) stderr.line(`Screenshot: ${stderr.text(file)}`);
}
