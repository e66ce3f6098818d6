// A finding that looks like noise comes with a rule that would excuse it. A shape only suggests: the user decides.
import { ownCommand } from "../../base/package.ts";
import { shellWord } from "../../base/paths.ts";
import type { Gap, Template } from "../../take/noise-rules.ts";
import type { Take } from "../../take/reader.ts";
import type { Step } from "../../take/records.ts";
import type { Difference } from "../difference.ts";
import type { Suggestion } from "../result.ts";
import type { Clue, Excuses } from "./excuses.ts";
import { anyIndex } from "./sites.ts";
import { parseTemplate, templateOf, valuesIn } from "./templates.ts";

/** A plain number or word is as likely an amount or a name. */
const NOISY: ReadonlySet<Gap> = new Set(["anytime", "duration", "uuid", "hex", "key"]);
const LONGEST_PATTERN = 300;

/** One entry of a list under `ignore`. */
interface Entry {
  list: "fields" | "values";
  pattern: string;
  /** It has to hold for the whole take. */
  isGlobal: boolean;
}

/** Nothing for a clue that is not about a value. */
type TemplateFor = (clue: Clue) => Template | undefined;

/** Gives the differences of each step of `after` their suggestions. */
export function withSuggestions(
  steps: Difference[][],
  before: Take,
  after: Take,
  excuses: Excuses,
  measured = before.header.measured,
): Difference[][] {
  const entries = new Map<Difference, Entry[]>();
  const stepsWith = new Map<string, Set<number>>();
  const templates = new Map<Clue, Template>();
  const templateFor: TemplateFor = (clue) => {
    if (clue.varies !== "value" || !clue.values) return undefined;
    if (!templates.has(clue)) templates.set(clue, templateOf(clue.values, { locale: excuses.settings.locale }));
    return templates.get(clue);
  };
  const shownNumbers = numbersOfNoise(
    steps.flat().flatMap(({ clues = [] }) => clues),
    templateFor,
  );
  for (const [index, differences] of steps.entries()) {
    for (const difference of differences) {
      const own = entriesFor(difference.clues ?? [], templateFor, excuses, shownNumbers);
      if (own) entries.set(difference, own);
      for (const { pattern } of own ?? []) stepsWith.set(pattern, (stepsWith.get(pattern) ?? new Set()).add(index));
    }
  }
  const { flow } = before.header;
  const measure = before.header.test
    ? "npx playwright test --update-snapshots --repeat-each 3"
    : `${ownCommand()} replay ${shellWord(before.path)} --learn`;
  const learn =
    measured === undefined && !after.header.replayOf?.comparison
      ? `The take's noise was never measured. On the build that was recorded, run: ${measure}`
      : undefined;

  const suggestionFor = (own: Entry[], step: Step): Suggestion | undefined => {
    const isLocal = own.every(({ pattern, isGlobal }) => !isGlobal && stepsWith.get(pattern)?.size === 1);
    // A used skill opens its own page with a step that no file has.
    const isWritten = step.flowSteps?.length && step.place && !(flow?.skills && "goto" in step.action);
    const scope = !flow ? "project" : isLocal && isWritten ? "step" : "flow";
    const reach = scope === "step" ? [step] : after.steps;
    const isTooWide = own.some((entry) => hidesMore(entry, reach, before, excuses));
    if (isTooWide) return learn === undefined ? undefined : { message: `This may be noise. ${learn}` };
    const where = {
      step: `to the step at ${step.place}`,
      flow: `to the top level of ${flow?.path.replace(/.*\//, "")}`,
      project: "to sametake.yaml",
    }[scope];
    return { message: `If this is noise, add this rule ${where}.`, rule: yamlOf(own), scope, learn };
  };
  return steps.map((differences, index) =>
    differences.map((difference) => {
      const [own, step] = [entries.get(difference), after.steps[index]];
      const suggestion = own && step && suggestionFor(own, step);
      return suggestion ? { ...difference, suggestion } : difference;
    }),
  );
}

const isNoisy = ({ gaps }: Template): boolean => gaps.length > 0 && gaps.every((gap) => NOISY.has(gap));

/** Each old and new number of the texts that look like noise. A field with the same two is where the text is from. */
function numbersOfNoise(clues: Clue[], templateFor: TemplateFor): Set<string> {
  return new Set(
    clues.flatMap((clue) => {
      const { site, values = [] } = clue;
      const template = site.route === undefined && templateFor(clue);
      if (!template || !isNoisy(template)) return [];
      const [was = [], is = []] = values.map((text): string[] => text.match(/\d+(?:\.\d+)?/g) ?? []);
      return was.map((number, at) => [number, is[at]].join());
    }),
  );
}

/** Nothing unless every clue looks like noise. */
function entriesFor(
  clues: Clue[],
  templateFor: TemplateFor,
  excuses: Excuses,
  shownNumbers: Set<string>,
): Entry[] | undefined {
  const entries = new Map<string, Entry>();
  const paths = clues.map(({ site }) => anyIndex(site.path ?? ""));
  for (const clue of clues) {
    const { site, values = [] } = clue;
    const template = templateFor(clue);
    if (!template) return undefined;
    const isField = site.route !== undefined && site.path !== undefined;
    if (!isNoisy(template) && !(isField && shownNumbers.has(values.join()))) return undefined;
    const pattern = isField ? fieldPattern(site.path ?? "", paths) : valuePattern(template, values, excuses);
    if (!pattern || pattern.length > LONGEST_PATTERN) return undefined;
    // Calls are paired by their routes before any step is looked at.
    entries.set(pattern, { list: isField ? "fields" : "values", pattern, isGlobal: site.kind === "route" });
  }
  return entries.size > 0 ? [...entries.values()] : undefined;
}

function fieldPattern(path: string, all: string[]): string | undefined {
  if (path.startsWith("name of ")) return undefined;
  const isInEachItem = all.filter((other) => other === anyIndex(path)).length > 1;
  return (isInEachItem ? anyIndex(path) : path).replaceAll("⟨id⟩", "*");
}

function valuePattern({ fixed, gaps }: Template, values: string[], { settings }: Excuses): string | undefined {
  const marks = gaps.map((gap) => `<${gap === "anytime" ? "time" : gap}>`);
  const pattern = fixed.map((part, index) => part + (marks[index] ?? "")).join("");
  // The page's own words may read as a mark.
  const read = parseTemplate(pattern);
  return read.gaps.length === gaps.length && values.every((value) => valuesIn(read, value, settings.locale))
    ? pattern
    : undefined;
}

/** A bare `<time>` would excuse every other time too, such as a due date that both runs agree on. */
function hidesMore({ list, pattern }: Entry, steps: readonly Step[], before: Take, { settings }: Excuses): boolean {
  if (list !== "values") return false;
  const template = parseTemplate(pattern);
  const textsOf = ({ evidence }: Step): string[] => [
    ...evidence.layout.flatMap(({ text, value }) => text ?? value ?? []),
    ...(evidence.document ?? []).flatMap(({ text, href }) => (href === undefined ? text : [text, href])),
  ];
  return steps.some((step) => {
    const recorded = before.steps.find(({ id }) => id === step.id);
    const old = new Set(recorded && textsOf(recorded));
    return textsOf(step).some((text) => old.has(text) && valuesIn(template, text, settings.locale));
  });
}

/** One line. JSON's strings are YAML's too, once what a terminal or an editor would not keep is escaped. */
function yamlOf(entries: Entry[]): string {
  const quoted = (text: string): string =>
    JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]|(?! )\p{Zs}/gu, (character) =>
      character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    );
  const lists = (["fields", "values"] as const).flatMap((name) => {
    const patterns = entries.filter(({ list }) => list === name).map(({ pattern }) => quoted(pattern));
    return patterns.length > 0 ? [`${name}: [${patterns.join(", ")}]`] : [];
  });
  return `ignore: { ${lists.join(", ")} }`;
}
