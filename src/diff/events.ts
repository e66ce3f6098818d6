import { groupBy, pairUp } from "../base/pairing.ts";
import { quote } from "../base/text.ts";
import { type ConsoleEntry, type Download, holdsItsTime } from "../schema/evidence.ts";
import { isProgramAddress } from "../schema/programs.ts";
import type { Step } from "../take/records.ts";
import type { Difference, MadeBy, StepDifference } from "./difference.ts";
import type { Clue, Excuses } from "./excuses/excuses.ts";
import { withoutDurations } from "./excuses/templates.ts";
import type { Side } from "./normalizer.ts";
import type { FindingKind } from "./result.ts";

const OLDER_LIMIT = 100;

interface Occurrence {
  step: number;
  /** In words: `toast "Saved"`. */
  told: string;
  value: string;
  /** What is compared. */
  content: string;
  background?: boolean | undefined;
  madeBy?: MadeBy;
}

/**
 * Compares what happens once and is then gone: errors, toasts, windows and downloads. Timing moves these between steps,
 * and decides how often one repeats, so they count as sets across the take.
 */
export function compareEvents(before: Step[], after: Step[], excuses: Excuses, failedAt?: number): StepDifference[] {
  const compare = (
    kind: FindingKind,
    name: string,
    read: (step: Step, side: Side) => Omit<Occurrence, "step">[],
  ): StepDifference[] => {
    const distinct = (steps: Step[], side: Side): (Occurrence & { key: string })[] => {
      const all = steps.flatMap((step) =>
        read(step, side).map((one) => ({ ...one, key: excuses.pairingKey(side, one.content, name), step: step.index })),
      );
      return [...groupBy(all, ({ key }) => key).values()].flatMap((group) => group.slice(0, 1));
    };
    const same = pairUp(distinct(before, "before"), distinct(after, "after"), [({ key }) => key]);
    const found = (step: number, clue: Clue | undefined, finding: Omit<Difference, "kind">): StepDifference[] =>
      clue ? [{ step, finding: { kind, ...finding, clues: [clue] } }] : [];
    // A warning that comes only on a slow machine never has the same duration twice.
    const alone = ({ step, key }: Occurrence & { key: string }, what: string): Clue | undefined =>
      excuses.checkVarying({ kind: name, step, path: withoutDurations(key) }, "presence", what);
    const missed = same.gone.filter(({ step, background }) => step !== failedAt && !background);
    // What comes and goes by itself stands for nothing in the other run.
    const { pairs, gone, added } = pairUp(
      missed.filter((one) => alone(one, `The ${one.told} is gone`)),
      same.added.filter((one) => alone(one, `The ${one.told} is new`)),
      [({ step }) => `${step}`],
    );
    return [
      ...[...same.pairs, ...pairs].flatMap(([was, is]) =>
        found(is.step, excuses.check({ kind: name, step: is.step }, was.content, is.content), {
          message:
            was.told === is.told ? `The ${is.told} has other content.` : `The ${was.told} is now the ${is.told}.`,
          before: was.value,
          after: is.value,
          madeBy: is.madeBy,
        }),
      ),
      ...gone.flatMap((one) =>
        found(one.step, alone(one, `The ${one.told} is gone`), {
          message: `The ${one.told} is gone.`,
          before: one.value,
          madeBy: one.madeBy,
        }),
      ),
      ...added.flatMap((one) =>
        found(one.step, alone(one, `The ${one.told} is new`), {
          message: `New ${one.told}.`,
          after: one.value,
          madeBy: one.madeBy,
        }),
      ),
    ];
  };

  const error = (side: Side, { kind, text, source, background, stack }: ConsoleEntry): Omit<Occurrence, "step"> => {
    const [line = ""] = text.split(/\n\s+at /);
    const served = source && side === "after" ? excuses.local(side, source) : undefined;
    const where = served ? ` ${source?.includes(":") ? "at" : "in"} ${served}` : "";
    const told = `${kind === "exception" ? "exception" : "console error"} ${quote(line, 160)}${where}`;
    return { told, value: line, content: `${kind} ${line}`, background, madeBy: { side, stack, served } };
  };
  const download = ({ name, bytes, sha256 }: Download, url: string): Omit<Occurrence, "step"> => ({
    told: `${isProgramAddress(url) ? "saved file" : "download"} ${quote(name)}${bytes === undefined ? "" : ` of ${bytes.toLocaleString("en")} bytes`}`,
    value: name,
    // The size of an encrypted file varies in some runs only, so control runs would not learn it.
    content: `${name} ${isProgramAddress(url) ? "" : bytes} ${holdsItsTime(name) ? "" : sha256}`.trim(),
  });
  // An older take has no errors of workers, and of each step's others only the first.
  const isOlder = [before, after].some((steps) => steps.every(({ evidence }) => !evidence.messages));
  const full = new Set(
    before.flatMap(({ index, evidence }) => (evidence.console.length === OLDER_LIMIT ? [index] : [])),
  );
  const comparableErrors = ({ index, evidence }: Step): ConsoleEntry[] =>
    isOlder ? evidence.console.filter(({ worker }) => !worker && !full.has(index)) : evidence.console;
  const isHeeded = ({ index }: Step, text: string): boolean => !excuses.isDeclared(index, "messages", text);
  const texts = (step: Step, all: string[], what: string): Omit<Occurrence, "step">[] =>
    all
      .filter((text) => isHeeded(step, text))
      .map((value) => ({ told: `${what} ${quote(value, 160)}`, value, content: value }));
  return [
    ...compare("console", "console", (step, side) =>
      comparableErrors(step)
        .filter(({ text }) => isHeeded(step, text))
        .map((entry) => error(side, entry)),
    ),
    // Newer takes are compared by their passing states.
    ...([before, after].some((steps) => steps.some(({ evidence }) => evidence.passing))
      ? []
      : compare("text", "toast", (step) => texts(step, step.evidence.toasts, "toast"))),
    ...compare("text", "validation", (step) => texts(step, step.evidence.validations, "validation message")),
    ...compare("navigation", "window", ({ evidence }, side) =>
      evidence.windows.map((value) => ({ told: `window ${quote(excuses.local(side, value))}`, value, content: value })),
    ),
    ...compare("download", "download", ({ evidence }) => evidence.downloads.map((one) => download(one, evidence.url))),
  ];
}
