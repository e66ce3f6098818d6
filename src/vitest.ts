/// <reference types="node" preserve="true" />
import { resolve } from "node:path";
import { afterAll, describe, test } from "vitest";
import { portablePath } from "./base/paths.ts";
import { loadProject } from "./config/project.ts";
import { type FailOn, isFailure, type TakeResult } from "./diff/result.ts";
import { oneLine } from "./export/escape.ts";
import { replayableAt } from "./replay/baseline.ts";
import { onePerTake } from "./replay/platform-baselines.ts";
import { likelyBaseline, replay, type ReplayOptions } from "./replay/replay.ts";
import { withAcceptCommand } from "./report/accept-command.ts";
import { REPLAYED, saveReport } from "./report/save.ts";
import { Browsers } from "./runner/browsers.ts";
import { refuseUndeclared } from "./schema/inputs.ts";
import { readTake, Take } from "./take/reader.ts";

const FINDINGS_LISTED = 20;
const TIMEOUT_MS = 600_000;

interface TestTakesOptions extends Pick<
  ReplayOptions,
  | "setup"
  | "retries"
  | "vars"
  | "browser"
  | "headed"
  | "browserArgs"
  | "out"
  | "offline"
  | "pixels"
  | "mapOrigin"
  | "app"
  | "native"
  | "join"
  | "args"
  | "allowMain"
> {
  /** Moves the takes to another origin, port or folder. A function is asked in each test, and so after `beforeAll`. */
  url?: string | (() => string | Promise<string>);
  /** The verdict from which a test fails. Unless set: `changed`. */
  failOn?: FailOn;
  /** For each test, in milliseconds. Unless set: 10 minutes. */
  timeout?: number;
}

/** Declares one test for each take in a folder or below it. Paths start at the working directory. */
export function testTakes(takes: string | readonly string[], options: TestTakesOptions = {}): void {
  const { failOn = "changed", timeout = TIMEOUT_MS, url, vars = {}, browser, ...rest } = options;
  const files = onePerTake(replayableAt([takes].flat(), rest.out).files);
  const browsers = new Browsers({ browser, headed: rest.headed, browserArgs: rest.browserArgs });

  // A take that cannot be read fails its own test, and no other.
  const inputs = files.map((file) => {
    try {
      return Object.keys(headerOf(file, options).inputs);
    } catch {
      return undefined;
    }
  });
  if (inputs.every((names) => names !== undefined)) refuseUndeclared(vars, [...new Set(inputs.flat())]);

  // Takes may share an app and its reset, so they never run at the same time.
  describe("sametake", { concurrent: false }, () => {
    afterAll(() => browsers.close());

    for (const file of files) {
      test(portablePath(".", file), { timeout }, async ({ signal }) => {
        const header = headerOf(file, options);
        const { takes: results } = await replay(file, {
          ...rest,
          url: typeof url === "function" ? await url() : url,
          vars: Object.fromEntries(Object.entries(vars).filter(([name]) => Object.hasOwn(header.inputs, name))),
          browser:
            header.browser.flavour === "electron" || rest.app
              ? browser
              : await browsers.like(header.browser.flavour, loadProject(rest.offline ? undefined : file).browserArgs),
          signal,
        });
        for (const result of results) {
          if (isFailure(result.verdict, failOn)) throw new Error(await explain(result));
        }
      });
    }
  });
}

function headerOf(file: string, options: TestTakesOptions): Take["header"] {
  return readTake(likelyBaseline(file, options)).header;
}

/** Writes a report beside the replay's take, and words the findings. */
async function explain(result: TakeResult): Promise<string> {
  const { file, newTake, verdict, notices } = result;
  const { steps } = (verdict === "flaky" && result.attempts?.[0]) || result;
  if (newTake === undefined) return [`${file} ${verdict}.`, ...notices].map(oneLine).join("\n");
  const report = resolve(newTake.replace(/(\.take)?$/i, ".html"));
  await saveReport(report, { takes: [withAcceptCommand(result)] }, REPLAYED);
  const findings = steps.flatMap(({ index, description, findings }) =>
    findings.map(({ kind, message, suggestion }) =>
      [`  step ${index}, ${description}: [${kind}] ${message}`, suggestion?.message, suggestion?.rule]
        .filter(Boolean)
        .join(" "),
    ),
  );
  // A step that failed is the last, and must not be the one that is left out.
  const unlisted = findings.length - FINDINGS_LISTED;
  if (unlisted > 1) findings.splice(FINDINGS_LISTED - 1, unlisted, `  … and ${unlisted} more`);
  return [`${file} ${verdict}.`, ...findings, ...notices.map((notice) => `  Notice: ${notice}`), `Report: ${report}`]
    .map(oneLine)
    .join("\n");
}
