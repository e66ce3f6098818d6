// A take as a spec for Playwright Test.
import { basename } from "node:path";
import { milliseconds } from "../../base/duration.ts";
import { STEP_TIMEOUT_MS } from "../../rules/limits.ts";
import type { Action } from "../../schema/action.ts";
import { environmentName } from "../../schema/inputs.ts";
import { literal, variablesIn } from "../../schema/variables.ts";
import type { Take } from "../../take/reader.ts";
import { beginsInApp, type Header, type Step, stepDuration } from "../../take/records.ts";
import { oneLine } from "../escape.ts";
import { type ExportDestination, exportedFlowOf } from "../job.ts";
import { Locators } from "./locators.ts";
import { setupLines, useLines } from "./options.ts";
import { type Block, Code, indented, Script, source } from "./script.ts";
import { Seen } from "./seen.ts";
import { linesOf, notOfTheWeb, type Surroundings } from "./steps.ts";
import { Windows } from "./windows.ts";

/** Playwright gives a test 30 s. A take that took this share of that gets as many times its own time. */
const SLACK = 4;
const TEST_TIMEOUT_MS = 30_000;

export function playwrightOf(take: Take, destination: ExportDestination): string {
  if (beginsInApp(take) || take.steps.some(({ action }) => "app" in action)) throw notOfTheWeb();
  const flow = exportedFlowOf(take, destination);
  const { header, url, settings } = flow;
  const script = new Script(take.path, (notice) => destination.notify(notice));
  // Settings of access may name variables of the environment that are no inputs.
  const ofAccess = variablesIn([settings.headers, settings.httpCredentials]).map(({ name }) => [
    name,
    { secret: true },
  ]);
  const inputs: Header["inputs"] = { ...Object.fromEntries(ofAccess), ...header.inputs };
  const identifiers = new Map(Object.keys(inputs).map((name) => [name, script.declare(name, { isInput: true })]));
  const values = new Map<string, unknown>(Object.entries(inputs).map(([name, { value }]) => [name, value]));
  const origin = /^https?:\/\/[^/?#$@]+(?=[/?#]|$)/.exec(url)?.[0];
  const locatorsAt = (step: number, page: string): Locators =>
    new Locators({ script, seen: new Seen(take.steps, step), page, values });
  const use = useLines(script, flow, origin);
  const setup = setupLines(script, flow, locatorsAt(0, "page"), origin);

  const surroundings = {
    windows: new Windows(script),
    inputs,
    address: (to: string) => addressOf(script, to, url, origin),
  };
  const outputs = new Map<string, Code>();
  for (const { action, step } of [{ action: { goto: url }, step: take.steps[0] as Step }, ...flow.steps]) {
    const page = surroundings.windows.nameFor({ action, step });
    const block: Block = { action, step, page, before: [], lines: [] };
    script.blocks.push(block);
    block.lines = write(script, block, locatorsAt(step.index, page), surroundings);
    surroundings.windows.noteStep(block);
    const { as }: { as?: string } = "as" in action ? action : {};
    if (as === undefined) continue;
    outputs.set(as, new Code(script.identifierOf(as)));
    values.set(as, step.outcome.output);
  }

  const { declarations, checks } = inputLines(script, inputs, identifiers);
  const ms = SLACK * take.steps.reduce((sum, step) => sum + stepDuration(step), 0);
  const shown = `{ body: JSON.stringify(${source(Object.fromEntries(outputs))}), contentType: "application/json" }`;
  const body = [
    ...(ms > TEST_TIMEOUT_MS ? [`test.setTimeout(${Math.ceil(ms / 1000) * 1000});`] : []),
    ...checks,
    ...setup,
    ...script.blocks.flatMap(({ action, step, before, lines }) => [
      ...[action.note, step.reason].flatMap((text) => (text ? [`// ${oneLine(text)}`] : [])),
      ...before,
      ...lines,
    ]),
    ...(outputs.size > 0 ? [`await test.info().attach("outputs", ${shown});`] : []),
  ];
  const title = header.name ?? header.goal ?? basename(take.path, ".take");
  const parts = [
    [
      ...(script.needs.has("path") ? ['import { dirname, resolve } from "node:path";'] : []),
      `import { ${script.needs.has("devices") ? "devices, " : ""}expect, test } from "@playwright/test";`,
    ],
    declarations,
    script.needs.has("escaped")
      ? [String.raw`const escaped = (text = "") => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");`]
      : [],
    use,
    [`test(${source(title)}, async ({ page }) => {`, ...indented(body), "});"],
  ];
  return `${parts.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;
}

function timeoutOf({ timeout, optional }: Action): number | undefined {
  return timeout === undefined ? (optional ? STEP_TIMEOUT_MS : undefined) : Math.max(1, milliseconds(timeout));
}

function write(script: Script, block: Block, locators: Locators, surroundings: Surroundings): string[] {
  const { action, step, page } = block;
  const declared: string[] = [];
  const assign = (variable: string, value: string): string => {
    const { output } = step.outcome;
    const name = script.declare(variable, { isText: typeof output === "string" });
    if (action.optional) declared.push(`let ${name} = null;`);
    return `${action.optional ? "" : "const "}${name} = ${value};`;
  };
  const writer = { script, block, step, page, locators, timeout: timeoutOf(action), assign };
  const lines = linesOf(
    action,
    { ...writer, element: (target) => locators.of(target, { ...step, isScripted: "scripted" in action }) },
    surroundings,
  );
  if (!action.optional || lines.length === 0 || "window" in action) return lines;
  return [...declared, "try {", ...indented(lines), "} catch {", "  // This step is optional.", "}"];
}

/** A path where `baseURL` has the origin, so that the spec can move to another server. */
function addressOf(script: Script, to: string, start: string, origin: string | undefined): Code {
  const isPlain = variablesIn([to, start]).length === 0 && !to.includes("${") && URL.canParse(to, start);
  const url = isPlain && to !== start ? literal(new URL(to, start).href) : to;
  const rest = origin !== undefined && url.startsWith(origin) ? url.slice(origin.length) : undefined;
  if (rest !== undefined && /^(\/(?!\/)|$)/.test(rest)) return script.text(rest || "/");
  if (to === start || /^[a-z][\w+.-]*:/i.test(url) || (origin && url.startsWith("/"))) return script.text(url);
  return new Code(`new URL(${script.text(url).source}, ${script.text(start).source}).href`);
}

/** Only the inputs that the spec uses. Secrets come first, since another input may hold one. */
function inputLines(
  script: Script,
  inputs: Header["inputs"],
  identifiers: Map<string, string>,
): { declarations: string[]; checks: string[] } {
  const declare = (name: string, fallback: string): string =>
    `const ${identifiers.get(name)} = process.env${/^\w+$/.test(environmentName(name)) ? `.${environmentName(name)}` : `[${source(environmentName(name))}]`} || ${fallback};`;
  const plain = [...script.used]
    .filter((name) => !inputs[name]?.secret)
    .map((name) => declare(name, script.text(inputs[name]?.value ?? "").source));
  const secrets = [...script.used].filter((name) => inputs[name]?.secret);
  return {
    declarations: [...secrets.map((name) => declare(name, '""')), ...plain],
    checks: secrets.map(
      (name) => `expect(${identifiers.get(name)}, ${source(`set ${environmentName(name)}`)}).not.toBe("");`,
    ),
  };
}
