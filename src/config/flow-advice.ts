// A skill's keys can be guessed in many ways, and a list of valid keys does not show the one that works.
import type { Checked } from "../schema/validation.ts";

const FALLBACKS = "Fallbacks are a list in place of the target: click: [Save, Submit]";
const DOWNLOAD = "For a download's path, click and then: { extract: { download: .csv }, as: file }";
const SKIP = "To skip what is done, write: requires: [{ expect: Shipped, state: hidden, otherwise: skip }]";
const RECOVER =
  'Write recover: retry, or recover: { retry: 2, steps: [press: Escape] }. With "on: dialog" it is for one kind of error';
const REQUIRES = `A requirement is like { expect: Orders, otherwise: [use: sign-in] }. With "otherwise: skip" the work counts as done if it does not hold`;
const USE = "A skill is called like { use: ship-order, with: { order: A-1042 } }";

/** By the key that is at fault, or that holds it. */
const ADVICE = new Map(
  Object.entries({
    inputs: "An input is like price: { type: number, default: 5 }. One without a default has to be given",
    outputs: `Write outputs: [total], with the names that its steps give by "as"`,
    requires: REQUIRES,
    otherwise: REQUIRES,
    verify: "A condition is like { expect: Shipped }, { url: /orders } or { name: Next, state: disabled }",
    recover: RECOVER,
    repeat: "A loop is like { repeat: [click: More], until: { name: More, state: hidden }, max: 20 }",
    use: USE,
  }),
);

/** For a key that is not known where it stands. */
const GUESSES: [key: RegExp, advice: string][] = [
  [/^(fallbacks?|alternatives?)$/i, FALLBACKS],
  [/^download$/i, DOWNLOAD],
  [/^(skip|if$|when$|unless$)/i, SKIP],
  [/^(retry|retries|on_?(error|fail(ure)?))$/i, RECOVER],
  [/^(uses|call|skill)$/i, USE],
];

/** Adds an example of what to write to a fault. `base` is the way to the value that was checked. */
export function withAdvice<T>(checked: Checked<T>, base: PropertyKey[] = []): Checked<T> {
  if (checked.ok || checked.problem.unknown?.isTypo) return checked;
  const { path, message, unknown } = checked.problem;
  // Inside a list of steps, a fault is the step's, and not that of whatever holds the list.
  const keys = [...base, ...path].map(String);
  const inner = keys.slice(
    keys.findLastIndex((key, at) => /^(steps|repeat|next|otherwise)$/.test(key) && /^\d/.test(keys[at + 1] ?? "")) + 1,
  );
  const advice =
    GUESSES.find(([key]) => unknown?.what === "key" && key.test(keys.at(-1) ?? ""))?.[1] ??
    inner.map((key) => ADVICE.get(key)).find(Boolean);
  return advice === undefined ? checked : { ok: false, problem: { path, message: `${message} ${advice}.` } };
}
