// Which elements of a scene a target names.
import { distance } from "fastest-levenshtein";
import { partPattern, quote, squash } from "../base/text.ts";
import { ActionError } from "../page/errors.ts";
import { canBeDrawn, findDrawn } from "../page/locate/drawn-text.ts";
import { describeMatch } from "../page/locate/explain-miss.ts";
import { hasOcr, OCR_INSTALL } from "../page/locate/ocr.ts";
import { describeTarget, type Target, type TargetQuery, writeTarget } from "../schema/target.ts";
import type { ScreenWindow } from "./host/api.ts";
import { centreOf, holds, shifted } from "./host/geometry.ts";
import { above, below, blockerOf, CONTROL, type Element, FIELD, rootOf, type Scene, textIn, wordsOn } from "./scene.ts";

const LISTED_AT_MOST = 5;
const NEAREST_LISTED = 3;

export type Purpose = "look" | "point" | "edit" | "choose" | "check";

const SUITS: Record<Purpose, (element: Element) => boolean | undefined> = {
  look: () => true,
  point: ({ role }) => CONTROL.test(role),
  edit: ({ role, isEditable }) => isEditable || FIELD.test(role),
  choose: ({ role }) => /^(combobox|listbox|tablist|table|tree\w*)$/.test(role),
  check: ({ isChecked }) => isChecked !== undefined,
};

/** The refs of views. They are numbered across the programs of a take, and apart from those of its page. */
export class Refs {
  readonly #byKey = new Map<string, string>();
  readonly #first: number;

  constructor(first: number) {
    this.#first = first;
  }

  of({ key }: Element): string {
    const ref = this.#byKey.get(key) ?? `e${this.#first + this.#byKey.size}`;
    this.#byKey.set(key, ref);
    return ref;
  }

  has({ key }: Element, ref: string): boolean {
    return this.#byKey.get(key) === ref;
  }
}

/** People leave out the colon after a label and the dots after a command. */
const bare = (text: string): string => squash(text).replace(/(?:\.{3}|[…:：*])+$/, "");

export const describe = (element: Element): string =>
  describeMatch({ role: element.role === "text" ? "generic" : element.role, name: element.name || textIn(element) });

export function isCalled(wanted: string, elements: Element[], textsOf = namesOf): Element[] {
  const fitting = (spell: (text: string) => string): Element[] =>
    elements.filter((element) => textsOf(element).some((text) => text && spell(text) === spell(wanted)));
  const loose = bare(wanted) ? fitting(bare) : fitting(squash);
  // "Save" is not "Save…" where the same menu has both.
  const exact = fitting(squash);
  return loose.filter(
    (one) => exact.includes(one) || !exact.some(({ parent, role }) => parent === one.parent && role === one.role),
  );
}

function namesOf({ name, label, role, hint }: Element): (string | undefined)[] {
  return [name, label, CONTROL.test(role) && !FIELD.test(role) ? hint : undefined];
}

const withOuter = (elements: Element[]): Set<Element> => new Set(elements.flatMap((one) => [one, ...above(one)]));

function innermost(elements: Element[]): Element[] {
  const outer = new Set(elements.flatMap((element) => [...above(element)]));
  return elements.filter((element) => !outer.has(element));
}

function fittingIn(pool: Element[], target: Target, refs: Refs): Element[] {
  const drawn = (element: Element): string[] => [element.role === "textbox" && !element.value ? "" : wordsOn(element)];
  if (typeof target === "string")
    return innermost(
      isCalled(target, pool, (element) => [...namesOf(element), ...(FIELD.test(element.role) ? [] : drawn(element))]),
    );
  const { role, name, label, text, contains, placeholder, ref } = target;
  const unknown = (["css", "testId"] as const).find((key) => target[key] !== undefined);
  if (unknown)
    throw new ActionError("target", `A desktop program has no "${unknown}". Name the element by its role and name.`);
  let found = pool.filter((element) => ref === undefined || refs.has(element, ref));
  const keep = (kept: Iterable<Element>): void => {
    const set = new Set(kept);
    found = found.filter((element) => set.has(element));
  };
  const wanted = role === "image" ? "img" : role === "gridcell" ? "cell" : role === "grid" ? "table" : role;
  const isOfRole = ({ role: own }: Element): boolean =>
    own === wanted ||
    (wanted === "dialog" && own === "alertdialog") ||
    (wanted === "menuitem" && own.startsWith(wanted)) ||
    (wanted === "table" && own === "treegrid");
  if (wanted !== undefined) found = found.filter(isOfRole);
  if (name !== undefined) keep(isCalled(name, found));
  if (label !== undefined)
    keep(
      isCalled(label, found, (one) => [
        one.label,
        FIELD.test(one.role) || one.isChecked !== undefined ? one.name : undefined,
      ]),
    );
  if (placeholder !== undefined) keep(isCalled(placeholder, found, ({ hint }) => [hint]));
  if (text !== undefined) keep(withOuter(isCalled(text, pool, drawn)));
  if (contains !== undefined) {
    const pattern = partPattern(contains);
    // The name of a field is the text of its label, and that of a cell may be its address.
    const title = ({ role: own, name: called }: Element): string => (FIELD.test(own) || own === "cell" ? "" : called);
    found = found.filter((element) =>
      [title(element), textIn(element)].some((one) => pattern.test(one.normalize("NFC"))),
    );
  }
  return innermost(found);
}

/** Every element that fits a target, best first. Its own `nth` is left to `namedBy`. */
export function locate(scene: Scene, target: Target, purpose: Purpose, refs: Refs): Element[] {
  const within = typeof target === "string" ? undefined : target.within;
  const matches = fittingIn(within === undefined ? scene.elements : poolIn(scene, within, refs), target, refs);
  // A label and its field are one thing to a person, and so are a combo box and the field in it.
  const labels = new Set(
    matches.flatMap(({ role, label, name }) => (FIELD.test(role) || label ? bare(label || name) : [])),
  );
  const distinct = matches.filter(({ role, name }) => role !== "text" || !labels.has(bare(name)));
  const rank = (element: Element): number => (blockerOf(scene, element) ? 0 : 2) + (SUITS[purpose](element) ? 1 : 0);
  const best = distinct.reduce((highest, element) => Math.max(highest, rank(element)), 0);
  return distinct.filter((element) => rank(element) === best);
}

/** A `within` that is only a text means the row or group which that text stands in. */
export function scopesOf(scene: Scene, within: Target, refs: Refs): Element[] {
  const scopes = namedBy(within, locate(scene, within, "look", refs));
  return scopes.map((scope) =>
    scope.children.length === 0 && /^(text|cell)$/.test(scope.role) ? (scope.parent ?? scope) : scope,
  );
}

function poolIn(scene: Scene, within: Target, refs: Refs): Element[] {
  return [...new Set(scopesOf(scene, within, refs).flatMap(below))];
}

export function namedBy(target: Target, matches: Element[]): Element[] {
  const nth = typeof target === "string" ? undefined : target.nth;
  return nth === undefined ? matches : matches.slice(nth, nth + 1);
}

/** The places where a target is drawn and the tree has no text. Where it has one, that is what the pixels say. */
export async function locateDrawn(scene: Scene, target: Target, purpose: Purpose, refs: Refs): Promise<Element[]> {
  if (!canBeDrawn(target, purpose) || !hasOcr() || scene.windows.length === 0) return [];
  const within = typeof target === "string" ? undefined : target.within;
  const scopes = within === undefined ? undefined : scopesOf(scene, within, refs);
  const found = (await findDrawn(scene.picture, target)).flatMap(({ text, box: own }): Element[] => {
    const box = shifted(own.map(Math.round) as typeof own, [scene.box[0], scene.box[1]]);
    const isThere = (outer: { box: typeof box }): boolean => holds(outer.box, centreOf(box));
    const window = scene.windows.findLast(isThere)?.id;
    const speaks = (element: Element): boolean =>
      element.window === window &&
      element.children.length === 0 &&
      !!element.parent &&
      isThere(element) &&
      wordsOn(element) !== "";
    if (window === undefined || scene.elements.some(speaks) || scopes?.some(isThere) === false) return [];
    const parent = rootOf(scene, window);
    return [
      {
        key: `drawn ${box.join()}`,
        role: "text",
        name: text,
        states: [],
        box,
        window,
        parent,
        children: [],
        isDrawn: true,
      },
    ];
  });
  const usable = found.filter((element) => !blockerOf(scene, element));
  return usable.length > 0 ? usable : found;
}

export function explainMissing(scene: Scene, target: Target, purpose: Purpose, refs: Refs): string {
  if (scene.windows.length === 0) return "the program shows no window.";
  const { within, nth, ...own }: TargetQuery = typeof target === "string" ? { name: target } : target;
  if (own.ref !== undefined) return `${own.ref} is no longer shown. Take a ref from the current view.`;
  if (within !== undefined && scopesOf(scene, within, refs).length === 0)
    return explainMissing(scene, within, "look", refs);
  const wanted = describeTarget(typeof target === "string" ? target : { ...own, within });
  const { length } = locate(scene, target, purpose, refs);
  if (nth !== undefined && length > 0) return `nth counts from 0, and ${wanted} has ${length} matches.`;
  const words = own.name ?? own.label ?? own.text ?? own.contains ?? own.placeholder ?? "";
  const pool = (within === undefined ? scene.elements : poolIn(scene, within, refs)).filter(({ parent }) => parent);
  const peers = pool.filter((element) => (own.role ? element.role === own.role : SUITS[purpose](element)));
  const gap = (element: Element): number =>
    Math.min(...[element.name, wordsOn(element)].map((text) => distance(squash(words), squash(text.slice(0, 200)))));
  const nearest = (peers.length > 0 ? peers : pool)
    .filter((one) => one.name || peers.length > 0)
    .sort((a, b) => gap(a) - gap(b));
  const told = [...new Set(nearest.map(describe))].slice(0, NEAREST_LISTED);
  const isPart =
    purpose === "look" &&
    words &&
    own.contains === undefined &&
    pool.some((one) => partPattern(words).test(wordsOn(one)));
  return [
    `there is no ${wanted}.`,
    isPart && `It is part of a longer text: write contains: ${JSON.stringify(words)}.`,
    told.length > 0
      ? `The nearest ${told.length === 1 ? "is" : "are"} ${told.join(", ")}.`
      : "The program tells accessibility of no elements.",
    told.length === 0 &&
      canBeDrawn(target, purpose) &&
      (hasOcr()
        ? "A part of a drawn phrase is found with contains."
        : `To find the texts that it draws: ${OCR_INSTALL}`),
  ]
    .filter(Boolean)
    .join(" ");
}

export function explainAmbiguous(target: Target, matches: Element[]): string {
  const listed = matches.slice(0, LISTED_AT_MOST);
  const roleOfOne = listed.find(
    ({ role }) => role !== "text" && matches.filter((other) => other.role === role).length === 1,
  )?.role;
  const isAloneIn = (outer: Element): boolean =>
    matches.filter((match) => [...above(match)].includes(outer)).length === 1;
  const area = listed
    .flatMap((match) => [...above(match)])
    .find((outer) => outer.role !== "generic" && outer.name && isAloneIn(outer));
  const advice = roleOfOne
    ? `role: ${roleOfOne}`
    : area
      ? `within: ${writeTarget({ role: area.role, name: area.name })}`
      : "nth: 0";
  const more = matches.length > listed.length ? ` and ${matches.length - listed.length} more` : "";
  return `${describeTarget(target)} fits ${matches.length} elements: ${listed.map(describe).join(", ")}${more}. Say which, as with ${advice}.`;
}

export function blockedBy(blocker: Pick<ScreenWindow, "kind" | "title">, element: Element): string {
  return blocker.kind === "popup"
    ? `${describe(element)} is behind an open menu or list. Close that first, as with "press: Escape".`
    : `${describe(element)} is behind the dialog${blocker.title && ` ${quote(blocker.title)}`}. Answer that first.`;
}
