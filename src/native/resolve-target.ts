// Which one element a target means. In a replay, the fingerprint confirms it, or heals a target that finds nothing.
import { quote, shorten, squash } from "../base/text.ts";
import type { FoundElement } from "../page/app-window.ts";
import { describeMatch } from "../page/locate/explain-miss.ts";
import { queryOf, type RecordedElement } from "../page/locate/resolve-target.ts";
import { hasEscalated, isRewording } from "../page/locate/similar-names.ts";
import type { Attempt } from "../page/operation.ts";
import { AMBIGUITY_TIMEOUT_MS } from "../rules/limits.ts";
import { usesRef } from "../schema/action.ts";
import type { Fingerprint } from "../schema/fingerprint.ts";
import type { Target, TargetQuery } from "../schema/target.ts";
import {
  describe,
  explainAmbiguous,
  explainMissing,
  locate,
  locateDrawn,
  namedBy,
  type Purpose,
  type Refs,
} from "./locate.ts";
import { above, CONTROL, type Element, type Scene, textIn, wordsOn } from "./scene.ts";

const NEIGHBOURS_KEPT = 20;

export interface Search {
  target: Target;
  purpose: Purpose;
  refs: Refs;
  /** The values of the inputs, which a stored target should rather name than anything else. */
  values: string[];
  recorded?: RecordedElement | undefined;
  /** What it was in a run with other inputs. */
  formerly?: Fingerprint | undefined;
  /** Whether a target that had to be healed is stored anew. */
  renames?: boolean | undefined;
  /** How long it has been looked for. */
  elapsed: number;
  /** Whether the pixels are read if no element fits. */
  reads: boolean;
  /** Whether the action names a place in it. */
  isPlaced: boolean;
}

export interface Resolved {
  element: Element;
  identity: FoundElement;
}

const rowOf = (element: Element): Element | undefined => [...above(element)].find(({ role }) => role === "row");
const rowText = (element: Element): string | undefined => {
  const first = rowOf(element)?.children.find((cell) => cell !== element && wordsOn(cell));
  return first && shorten(wordsOn(first), 200);
};
const areaOf = (element: Element): Fingerprint["area"] => {
  const { role, name = "" } = [...above(element)].find((outer) => /dialog$|^(toolbar|menubar)$/.test(outer.role)) ?? {};
  return role === undefined ? undefined : { role, name };
};
const nameOf = (element: Element): string => (element.parent ? shorten(element.name, 200) : "");

function fingerprintOf(scene: Scene, element: Element, target: Target, isPlaced: boolean): Fingerprint {
  const { role, label, box, isDrawn } = element;
  const name = nameOf(element);
  const similar = scene.elements.filter((one) => one !== element && one.role === role && isRewording(name, one.name));
  const text = queryOf(target).nth === undefined ? undefined : rowText(element);
  return {
    role: role === "text" ? "generic" : role,
    name,
    tag: "native",
    drawn: isDrawn,
    place: isPlaced && (!CONTROL.test(role) || role === "slider") ? { size: box.slice(2) } : undefined,
    label,
    attributes: {},
    frames: [],
    context: text === undefined ? undefined : { role: "row", text, depth: 1 },
    area: areaOf(element),
    neighbours: similar.length > 0 ? similar.slice(0, NEIGHBOURS_KEPT).map(nameOf) : undefined,
  };
}

/** A target that finds an element again in another run. */
export function lastingTarget(
  scene: Scene,
  element: Element,
  { purpose, refs, values }: Pick<Search, "purpose" | "refs" | "values">,
): Target {
  const { role, parent } = element;
  const name = nameOf(element);
  const cells = rowOf(element)?.children.map(wordsOn) ?? [];
  const ofInput = cells.find((text) => values.includes(text) && text !== name);
  const text = role === "row" ? element.children.map(wordsOn).find(Boolean) : undefined;
  const own: TargetQuery = role === "text" ? { text: name } : { role, ...(name && { name }), ...(text && { text }) };
  const inRow = (cell: string | undefined): TargetQuery[] =>
    cell ? [{ ...own, within: { role: "row", text: cell } }] : [];
  const inAreas = [...above(element)]
    .filter((outer) => outer.role !== "generic" && outer.role !== "row")
    .flatMap((outer) => [{ role: outer.role }, ...(nameOf(outer) ? [{ role: outer.role, name: nameOf(outer) }] : [])])
    .map((within) => ({ ...own, within }));
  const titled = parent || !element.name ? [] : [{ role, name: element.name }];
  const proposals = [...inRow(ofInput), own, ...inRow(rowText(element)), ...inAreas, ...titled];
  const matchesOf = (target: Target): Element[] => locate(scene, target, purpose, refs);
  const unique = proposals.find((target) => matchesOf(target).length === 1 && matchesOf(target)[0] === element);
  const counted = inAreas.find((target) => matchesOf(target).includes(element)) ?? own;
  return unique ?? { ...counted, nth: Math.max(0, matchesOf(counted).indexOf(element)) };
}

function heal(
  scene: Scene,
  { target, purpose, refs }: Search,
  { fingerprint, values }: RecordedElement,
): Element | undefined {
  if (fingerprint.role === "generic" || fingerprint.context || fingerprint.role === "cell") return undefined;
  const known = new Set(fingerprint.neighbours?.map(squash));
  const [element, twin] = locate(
    scene,
    { role: fingerprint.role, within: queryOf(target).within },
    purpose,
    refs,
  ).filter(
    (one) =>
      isRewording(fingerprint.name, one.name, values) &&
      !known.has(squash(one.name)) &&
      JSON.stringify(areaOf(one)) === JSON.stringify(fingerprint.area),
  );
  return twin ? undefined : element;
}

/** Why an element that a target has found is not the recorded one, if it is not. */
function objectionTo(element: Element, { target, purpose, recorded, formerly }: Search): string | undefined {
  const was = recorded?.fingerprint ?? formerly;
  if (!was || purpose === "look") return undefined;
  const { name, label, text, contains, placeholder } = queryOf(target);
  const isBlind = (name ?? label ?? text ?? contains ?? placeholder) === undefined;
  const is = nameOf(element);
  const size = element.box.slice(2);
  if (was.place?.size && was.place.size.join() !== size.join())
    return `${describe(element)} was ${was.place.size.join(" by ")} px and is now ${size.join(" by ")}, so something else may be at the recorded place`;
  if (recorded && was.context && rowText(element) !== was.context.text)
    return `${describeMatch(was)} was in the row with ${quote(was.context.text)}, and now is in ${quote(textIn(rowOf(element) ?? element))}`;
  const isOther = recorded && isBlind && squash(is) !== squash(was.name) && !isRewording(was.name, is);
  return isOther || (purpose === "point" && hasEscalated(was.name, is, !recorded))
    ? `${describeMatch(was)} was recorded, and what is there now is ${describe(element)}`
    : undefined;
}

export async function resolveTarget(scene: Scene, search: Search): Promise<Attempt<Resolved>> {
  const { target, purpose, refs, recorded, elapsed } = search;
  let matches = locate(scene, target, purpose, refs);
  // A control that has gone is not made up for by its words in a picture.
  if (matches.length === 0 && (recorded ? recorded.fingerprint.drawn : search.reads))
    matches = await locateDrawn(scene, target, purpose, refs);
  const healed =
    matches.length === 0 && recorded && elapsed >= recorded.patience ? heal(scene, search, recorded) : undefined;
  const named = healed ? [healed] : namedBy(target, matches);
  const [element, twin] = named;
  if (twin) return { explain: () => explainAmbiguous(target, named), giveUpAfter: AMBIGUITY_TIMEOUT_MS };
  if (!element)
    return {
      explain: () => explainMissing(scene, target, purpose, refs),
      giveUpAfter: usesRef(target) ? 0 : undefined,
    };
  const objection = objectionTo(element, search);
  if (objection) return { explain: () => `${objection}. Nothing was touched.` };
  const lasting = usesRef(target) || (healed && search.renames) ? lastingTarget(scene, element, search) : undefined;
  const identity = {
    fingerprint: fingerprintOf(scene, element, lasting ?? target, search.isPlaced),
    lastingTarget: lasting,
    healed: healed && recorded && { before: describeMatch(recorded.fingerprint), after: describe(healed) },
  };
  return { value: { element, identity } };
}
