// Which element a target means. In a replay, the fingerprint confirms it, or heals a target that finds nothing.
import { distance } from "fastest-levenshtein";
import { quote, squash } from "../../base/text.ts";
import { AMBIGUITY_TIMEOUT_MS } from "../../rules/limits.ts";
import { isDangerous, riskOfText } from "../../rules/risk.ts";
import type { Fingerprint } from "../../schema/fingerprint.ts";
import { describeTarget, type Target, type TargetQuery } from "../../schema/target.ts";
import type { Attempt } from "../operation.ts";
import type { Purpose } from "../world/api.ts";
import type { FrameWorlds } from "../world/frame-worlds.ts";
import type { IsolatedWorld } from "../world/isolated-world.ts";
import { CandidateLog } from "./candidates.ts";
import { type ImageSearch, locateOrRead } from "./page-pictures.ts";
import { describeMatch, explainAmbiguous, explainMissing } from "./explain-miss.ts";
import { equalsAmong, isSame, locate, type Located, locateInContext, namedBy, nthOf } from "./locate.ts";
import { gainsWords, hasEscalated, isRewording, sameButForNumbers } from "./similar-names.ts";

const TWINS_EXAMINED = 20;
const PEERS_LOGGED = 500;
/** A longer text without a role is a row or a card. */
const LONGEST_COMMAND = 40;
const COMMANDS = /^(button|link|menuitem\w*|tab|checkbox|radio|switch|option)$/;

/** What a take remembers of a step's element. */
export interface RecordedElement {
  fingerprint: Fingerprint;
  /** The values of the variables in the target, which healing never changes. */
  values: string[];
  /** How long the exact target is waited for before a near one is used. */
  patience: number;
}

export interface ResolvedTarget {
  element: Located;
  healed?: { before: string; after: string };
}

export const queryOf = (target: Target): TargetQuery => (typeof target === "string" ? { name: target } : target);

export async function findOne(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  images?: ImageSearch,
): Promise<Attempt<ResolvedTarget>> {
  return onlyOf(worlds, target, purpose, namedBy(target, await locateOrRead(worlds, target, purpose, images)));
}

function onlyOf(worlds: FrameWorlds, target: Target, purpose: Purpose, matches: Located[]): Attempt<ResolvedTarget> {
  const [element, twin] = matches;
  if (twin)
    return { explain: () => explainAmbiguous(worlds, target, purpose, matches), giveUpAfter: AMBIGUITY_TIMEOUT_MS };
  if (element) return { value: { element } };
  return {
    explain: () => explainMissing(worlds, target, purpose),
    giveUpAfter: queryOf(target).ref === undefined ? undefined : 0,
  };
}

export async function findRecorded(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  recordedElement: RecordedElement,
  elapsed: number,
  log: CandidateLog,
  images?: ImageSearch,
): Promise<Attempt<ResolvedTarget>> {
  log.reset();
  const { fingerprint } = recordedElement;
  const all = await (fingerprint.tag === "canvas" || fingerprint.drawn
    ? locateOrRead(worlds, target, purpose, images)
    : locateInContext(worlds, target, purpose, fingerprint.context));
  if (all.length === 0) {
    const healed =
      elapsed >= recordedElement.patience ? await heal(worlds, target, purpose, recordedElement, log) : undefined;
    return healed ? { value: healed } : onlyOf(worlds, target, purpose, []);
  }

  let candidates = await inContext(
    log.narrow(all, equalsAmong(all), "is behind a dialog, or suits the action less"),
    fingerprint,
    log,
  );
  if (candidates.length === 0) {
    const found = `${describeTarget(target)} was recorded in ${describeContext(fingerprint)}, and now is only elsewhere`;
    return { explain: () => `${found}. Nothing was touched.` };
  }
  // A position, a selector or a test id says nothing of what it finds, so that has to be what it was.
  const { name, label, text, contains, placeholder, testId } = queryOf(target);
  const wordless = (name ?? label ?? text ?? contains ?? placeholder) === undefined;
  const blind = wordless && testId === undefined;
  const presses = purpose === "point" || purpose === "check" || purpose === "script";
  // A pane has no name, but is called by its text once it holds too little to scroll.
  const isCounted = nthOf(target) !== undefined && !fingerprint.scrolls;
  // The free ground of a board is the same whatever lies elsewhere on it.
  const pressesWords = presses && !(fingerprint.place?.bare && /^#[\w-]+$/.test(queryOf(target).css ?? ""));
  // A row or a card with a test id is named by its data, which may change.
  if (blind ? pressesWords || isCounted : wordless && presses && COMMANDS.test(fingerprint.role)) {
    const [other] = namedBy(target, all);
    const exact = candidates.filter((candidate) => squash(candidate.name) === squash(fingerprint.name));
    const mayRecount =
      nthOf(target) === undefined &&
      candidates.length === 1 &&
      !(blind && /\d{3}/.test(fingerprint.name)) &&
      !isDangerous(riskOfText(fingerprint.name));
    const alike = candidates.filter(
      (one) => isRewording(fingerprint.name, one.name) || (mayRecount && sameButForNumbers(one.name, fingerprint.name)),
    );
    candidates = log.narrow(
      candidates,
      exact.length > 0 ? exact : alike,
      `is not named ${quote(fingerprint.name, 200)}`,
    );
    if (candidates.length === 0) {
      return {
        explain: () =>
          `${describeTarget(target)} was ${describeMatch(fingerprint)}, and now is ${other ? describeMatch(other) : "nothing"}. Nothing was touched.`,
      };
    }
  }

  const [counted] = nthOf(target) === undefined ? [] : namedBy(target, all);
  // A position cannot tell a row from a copy of it that has come since.
  const copied = fingerprint.twins !== undefined && candidates.length > fingerprint.twins;
  if (counted && candidates.includes(counted) && !copied) return { value: { element: counted } };
  if (candidates.length > 1)
    candidates = log.narrow(
      candidates,
      await likeliest(candidates, fingerprint),
      "has other attributes, or is in another part of the page",
    );
  if (candidates.length > 1) log.narrow(candidates, [], "cannot be told from its twin");
  const attempt = onlyOf(worlds, target, purpose, candidates);
  if (!("value" in attempt) || nthOf(target) === undefined) return attempt;
  // Of identical twins only the position tells, and that one is gone.
  if (!fingerprint.context && !blind) return onlyOf(worlds, target, purpose, []);
  const after = `${describeMatch(attempt.value.element)}${fingerprint.context ? ` in ${describeContext(fingerprint)}` : ""}`;
  return { value: { ...attempt.value, healed: { before: describeTarget(target), after } } };
}

/** Why an element that a target has found is not pressed, if it has become another command than was recorded. */
export function escalationOf(recorded: Fingerprint, element: Located, otherInputs: boolean): string | undefined {
  const [was, is] = [recorded, element].map(
    ({ role, name, command }) => command ?? (COMMANDS.test(role) ? name : undefined),
  );
  // Where the take has only some words of a button, the rest of it may have been there all along.
  const now = was === undefined ? element.name : (is ?? element.name);
  const isCommand = (was ?? is) !== undefined || now.length <= LONGEST_COMMAND;
  // The target has found the old name inside a longer one, which healing would refuse.
  const hasGrown =
    !otherInputs && was !== undefined && element.command !== undefined && gainsWords(was, element.command);
  return hasGrown || (isCommand && hasEscalated(was ?? recorded.name, now, otherInputs))
    ? `${quote(was ?? recorded.name)} was recorded, and what is there now is ${quote(now)}. Nothing was touched.`
    : undefined;
}

function describeContext({ context }: Fingerprint): string {
  return `the ${context?.role === "generic" ? "block" : context?.role} with ${quote(context?.text ?? "")}`;
}

async function inContext(matches: Located[], fingerprint: Fingerprint, log: CandidateLog): Promise<Located[]> {
  const { context } = fingerprint;
  if (!context) return matches;
  const kept = [...new Set(matches.map(({ world }) => world))].map(async (world) => {
    const own = matches.filter((match) => match.world === world);
    if (own.every(({ isInContext }) => isInContext !== undefined)) return own.filter(({ isInContext }) => isInContext);
    const ids = new Set(
      await world.call(
        "inContext",
        own.map(({ id }) => id),
        context,
      ),
    );
    return own.filter(({ id }) => ids.has(id));
  });
  return log.narrow(matches, (await Promise.all(kept)).flat(), `is not in ${describeContext(fingerprint)}`);
}

/** Of new twins, those that agree with the fingerprint in everything that it holds. */
async function likeliest(twins: Located[], recorded: Fingerprint): Promise<Located[]> {
  if (twins.length > TWINS_EXAMINED) return twins;
  const traits = (print: Fingerprint | undefined): string =>
    JSON.stringify(print && [print.role, print.tag, print.testId, print.area, print.frames, print.attributes]);
  const prints = await Promise.all(twins.map(fingerprintOf));
  const agreeing = twins.filter((_, index) => traits(prints[index]) === traits(recorded));
  return agreeing.length > 0 ? agreeing : twins;
}

async function heal(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  { fingerprint, values }: RecordedElement,
  log: CandidateLog,
): Promise<ResolvedTarget | undefined> {
  // The element is there and out of sight: that is a fault of the page, and not a new name.
  if (fingerprint.role === "generic" || (await locate(worlds, target, purpose, true)).length > 0) return undefined;
  const known = new Set(fingerprint.neighbours?.map(squash));
  const gap = ({ name }: Located): number => distance(squash(name), squash(fingerprint.name));
  const peers = equalsAmong(await locate(worlds, { role: fingerprint.role, within: queryOf(target).within }, purpose));
  const reworded = peers.filter(({ name }) => isRewording(fingerprint.name, name, values));
  log.narrow(
    peers.slice(0, PEERS_LOGGED).sort((a, b) => gap(a) - gap(b)),
    reworded,
    `is no rewording of ${quote(fingerprint.name, 200)}`,
  );
  const fresh = log.narrow(
    reworded,
    reworded.filter(({ name }) => !known.has(squash(name))),
    "was there under this name already",
  );
  const candidates = (await inContext(fresh, fingerprint, log)).slice(0, TWINS_EXAMINED);
  const prints = await Promise.all(candidates.map(fingerprintOf));
  const fitting = candidates.filter((_, index) => {
    const print = prints[index];
    const sameTestId = !print?.testId || !fingerprint.testId || print.testId === fingerprint.testId;
    const sameLink = print?.attributes.href === fingerprint.attributes.href;
    return (
      print?.area?.role === fingerprint.area?.role &&
      sameButForNumbers(print?.area?.name ?? "", fingerprint.area?.name ?? "") &&
      print?.frames.length === fingerprint.frames.length &&
      sameTestId &&
      sameLink
    );
  });
  const [element, twin] = log.narrow(
    candidates,
    fitting,
    "has another test id or link, or is in another part of the page",
  );
  if (twin) log.narrow(fitting, [], "is as near as another");
  if (!element || twin) return undefined;
  const renamed = squash(element.name) !== squash(fingerprint.name);
  return {
    element,
    healed: { before: renamed ? describeMatch(fingerprint) : describeTarget(target), after: describeMatch(element) },
  };
}

export function framePath({ owner }: IsolatedWorld): string[] {
  return owner ? [...framePath(owner.world), owner.name] : [];
}

export async function fingerprintOf({ world, id, part, role, name }: Located): Promise<Fingerprint | undefined> {
  const print = await world.call("fingerprint", id);
  const asRead = part && print?.tag !== "canvas" && { drawn: true, role, name, command: undefined };
  return print && { ...print, ...asRead, frames: framePath(world) };
}

/** The fingerprint to store for an element that `target` found. */
export async function fingerprintElement(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  element: Located,
): Promise<Fingerprint | undefined> {
  const { within } = queryOf(target);
  const [print, peers] = await Promise.all([
    fingerprintOf(element),
    element.role === "generic" ? [] : locate(worlds, { role: element.role, within }, "look"),
  ]);
  if (!print) return undefined;
  const neighbours = [
    ...new Set(
      peers.filter((peer) => !isSame(peer, element) && isRewording(print.name, peer.name)).map(({ name }) => name),
    ),
  ];
  const kept = remembered(print, target, neighbours);
  if (nthOf(target) === undefined) return kept;
  const matches = equalsAmong(await locate(worlds, target, purpose));
  const nth = matches.findIndex((match) => isSame(match, element));
  return {
    ...kept,
    twins: kept.context ? (await inContext(matches, print, new CandidateLog())).length : kept.twins,
    nth: nth < 0 || nth === nthOf(target) ? undefined : nth,
  };
}

/** What a step keeps of a fingerprint. `neighbours` are the similar names of other elements. */
export function remembered(print: Fingerprint, target: Target, neighbours: string[]): Fingerprint {
  const { within } = queryOf(target);
  // A target that names its row has said what counts, and the row's other cells may change.
  const scope = within === undefined ? {} : queryOf(within);
  const namesRow =
    scope.role === print.context?.role && (scope.text ?? scope.contains ?? scope.name ?? scope.testId) !== undefined;
  const namesOne =
    namesRow || (scope.role === undefined && (scope.contains ?? scope.testId ?? scope.text) !== undefined);
  // With a context, twins in other rows are told apart by that.
  const rivals = print.context ? neighbours.filter((name) => squash(name) !== squash(print.name)) : neighbours;
  return {
    ...print,
    twins: namesOne ? undefined : print.twins,
    context: namesOne ? undefined : print.context,
    neighbours: rivals.length > 0 ? rivals.slice(0, TWINS_EXAMINED) : undefined,
  };
}

/**
 * A target that finds an element again in another run, for a step that named it by its ref. A row that holds one of the
 * inputs' `values` is named by that, so that the step follows the input.
 */
export async function lastingTarget(
  worlds: FrameWorlds,
  element: Located,
  purpose: Purpose,
  values: string[],
): Promise<Target | undefined> {
  let counted: Target | undefined;
  const proposals = await element.world.call("proposeTargets", element.id);
  const inRow = proposals.find(({ within }) => within !== undefined && queryOf(within).text !== undefined);
  const { role } = queryOf(inRow?.within ?? {});
  for (const way of inRow ? ["text", "contains"] : []) {
    for (const value of values) {
      const proposal = { ...inRow, within: { ...(role && { role }), [way]: value } };
      const [only, twin] = equalsAmong(await locate(worlds, proposal, purpose));
      if (only && !twin && isSame(only, element)) return proposal;
    }
  }
  for (const proposal of proposals) {
    const matches = equalsAmong(await locate(worlds, proposal, purpose));
    const nth = matches.findIndex((match) => isSame(match, element));
    if (nth >= 0 && matches.length === 1) return proposal;
    if (nth >= 0) counted ??= { ...proposal, nth };
  }
  return counted;
}
