import { shorten, tidy } from "../../../base/text.ts";
import type { Found, Match, Purpose, Query, Search } from "../../world/api.ts";
import { firstBoxIn } from "../dom/code-boxes.ts";
import { corrects } from "../dom/edition.ts";
import { labelledBy } from "../dom/labels.ts";
import { isBehindModal } from "../dom/modal.ts";
import { nameOf, placeholderOf, testIdOf } from "../dom/names.ts";
import { AREAS, firstRoleOf, isControl, isRow, roleOf } from "../dom/roles.ts";
import { hasPossibleHosts, noteEverything } from "../dom/shadow-hosts.ts";
import { controlOf, isChecked, isEditable, isRange } from "../dom/states.ts";
import { latentTextOf } from "../dom/text.ts";
import { childrenOf, closest, elementsBelow, holds, isFrame, lineOf, parentOf } from "../dom/tree.ts";
import { codeRowOf, isRoot, whyHidden } from "../dom/visibility.ts";
import { isInToast } from "../settle/passing.ts";
import { picturesAmong } from "./pictures.ts";
import { elementOf, idOf } from "../refs.ts";
import { commandNameOf } from "../view/submit-target.ts";
import { lastingNameOf } from "./panes.ts";
import { equalTo, hasLabel, hasName, hasPart, hasText, isIconNamed, type Test } from "./matching.ts";

const SMALL_PAGE = 2000;
const TEXT_KEYS = new Set(["any", "text", "contains", "nth"]);

const WANTED: Partial<Record<Purpose, Test>> = {
  edit: isEditable,
  choose: (element) => /^(combobox|listbox)$/.test(roleOf(element)),
  check: (element) => isChecked(element) !== undefined,
};

function testsOf(query: Query, pool: Element[], includeHidden: boolean): Test[] {
  const { role, name, label, text, contains, placeholder, testId, css, any } = query;
  const tests: Test[] = [];
  const wanted = role === "image" ? "img" : role;
  if (role !== undefined) tests.push((element) => roleOf(element) === wanted || firstRoleOf(element) === wanted);
  if (testId !== undefined) tests.push((element) => testIdOf(element) === testId);
  if (css !== undefined) tests.push((element) => element.matches(css));
  if (placeholder !== undefined) {
    const equal = equalTo(placeholder);
    tests.push((element) => equal(placeholderOf(element)));
  }
  if (text !== undefined) tests.push(hasText(text, pool, includeHidden));
  if (contains !== undefined) tests.push(hasPart(contains, includeHidden));
  if (label !== undefined) tests.push(hasLabel(label));
  if (name !== undefined) tests.push(hasName(name));
  if (any !== undefined) {
    const [byText, byName] = [hasText(any, pool, includeHidden), hasName(any)];
    tests.push((element) => byText(element) || byName(element));
  }
  return tests;
}

export function innermost(elements: Element[]): Element[] {
  const outer = new Set<Element>();
  for (const element of elements) {
    for (let parent = parentOf(element); parent && !outer.has(parent); parent = parentOf(parent)) outer.add(parent);
  }
  return elements.filter((element) => !outer.has(element));
}

function matchesOf(query: Query, scopes: Element[] | undefined, includeHidden: boolean): Element[] {
  const referred = query.id === undefined ? undefined : elementOf(query.id);
  if (query.id !== undefined && !referred) return [];
  const roots = scopes ?? [document.documentElement];
  const folded = includeHidden
    ? roots.flatMap((root) => Array.from(root.querySelectorAll("details:not([open]) *")))
    : [];
  const page = !scopes && /^(html|:root)$/.test(query.css ?? "") ? roots : [];
  const pool = [...new Set([...page, ...roots.flatMap(elementsBelow), ...folded])];
  const passing = (tests: Test[]): Element[] =>
    (referred ? [referred] : pool).filter(
      (element) => tests.every((test) => test(element)) && (includeHidden || !whyHidden(element)),
    );
  const fitting = passing(testsOf(query, pool, includeHidden));
  const { name, ...rest } = query;
  if (fitting.length > 0 || name === undefined || !corrects()) return innermost(fitting);
  return innermost(passing([...testsOf(rest, pool, includeHidden), isIconNamed(name, scopes !== undefined)]));
}

/** A label and its control are one thing to a person, and so is a control and the wrapper that draws it. */
function meant(matches: Element[], purpose: Purpose): Element[] {
  const wanted = WANTED[purpose];
  // A field behind drawn boxes is for typing. For all else, what can be seen comes first.
  const seen = purpose === "edit" ? matches : matches.filter((element) => !codeRowOf(element));
  const elements = seen.length > 0 ? seen : matches;
  const all = new Set(elements);
  const resolve = (element: Element): Element => {
    if (purpose === "edit")
      return controlOf(element, isEditable) ?? controlOf(element, isRange) ?? firstBoxIn(element) ?? element;
    if (wanted) return controlOf(element, wanted) ?? element;
    const label = element.closest("label");
    const control = label && labelledBy(label);
    return control && all.has(control) ? control : element;
  };
  return [...new Set(elements.map(resolve))];
}

function rankOf(element: Element, purpose: Purpose): number {
  const suits =
    WANTED[purpose] ??
    (purpose === "point" || purpose === "script" ? (match: Element) => closest(match, isControl) : () => true);
  const unspoken = closest(
    element,
    (current) => current.ariaHidden === "true" && !isControl(parentOf(current) ?? current),
  );
  if (purpose === "script" && whyHidden(element)) return suits(element) ? 1 : 0;
  // Where a slider and a field for its number share a name, the field is meant.
  const fit = suits(element) ? 2 : purpose === "edit" && isRange(element) ? 0.5 : 0;
  return (isBehindModal(element) ? 0 : 4) + fit + (unspoken ? 0 : 1);
}

export function matchOf(element: Element, purpose: Purpose, includeHidden = false): Match {
  const hidden = includeHidden ? whyHidden(element) : undefined;
  const name = lastingNameOf(element) || (hidden ? tidy(latentTextOf(element)) : "");
  return {
    id: idOf(element),
    role: roleOf(element),
    name: shorten(name, 200),
    command: purpose === "point" || purpose === "script" ? commandNameOf(element) : undefined,
    rank: rankOf(element, purpose),
    hidden,
    inToast: isInToast(element),
  };
}

export function search({ chain, purpose, ...wish }: Search): Found | { invalid: string } {
  const includeHidden = wish.includeHidden === true || purpose === "script";
  for (const { css } of chain) {
    if (css !== undefined && !isSelector(css)) return { invalid: `${JSON.stringify(css)} is not a CSS selector.` };
  }
  if (!document.documentElement) return { matches: [], frames: [], pictures: [], possibleHosts: false };
  const frames = elementsBelow(document.documentElement)
    .filter((element) => isFrame(element) && !whyHidden(element))
    .map((element) => ({ element, met: 0 }));

  let scopes: Element[] | undefined;
  let outerScopes: Element[] | undefined;
  const matchesAt = (level: number): Element[] => {
    const [query = {}, around] = [chain[level], chain[level - 1]];
    const inside = matchesOf(query, scopes, includeHidden);
    if (inside.length > 0 || !scopes?.length || !around || !Object.keys(around).every((key) => TEXT_KEYS.has(key)))
      return inside;
    const candidates = matchesOf(query, outerScopes, includeHidden);
    return [...new Set(scopes.flatMap((text) => inCardOf(text, candidates)))];
  };
  for (const [level, query] of chain.slice(0, -1).entries()) {
    const found = matchesAt(level);
    outerScopes = scopes;
    scopes = query.nth === undefined ? found : found.slice(query.nth, query.nth + 1);
    for (const frame of frames) if (scopes.some((scope) => holds(scope, frame.element))) frame.met = level + 1;
  }
  const found = meant(matchesAt(chain.length - 1), purpose);
  const pool = (): Element[] =>
    (scopes ?? [document.documentElement]).flatMap((scope) => [scope, ...elementsBelow(scope)]);
  // A page that is small enough is examined whole, so that a twin in a closed root is not missed.
  if (found.length === 0 || elementsBelow(document.documentElement).length < SMALL_PAGE) noteEverything();
  return {
    matches: found.map((element) => matchOf(element, purpose, includeHidden)),
    possibleHosts: hasPossibleHosts(),
    pictures: found.length > 0 ? [] : picturesAmong(pool(), wish.images === true).map(idOf),
    frames: frames.map(({ element, met }) => ({
      id: idOf(element),
      name: nameOf(element) || (element.getAttribute("name") ?? ""),
      met,
      behindModal: isBehindModal(element),
    })),
  };
}

function isSelector(css: string): boolean {
  try {
    document.createDocumentFragment().querySelector(css);
    return true;
  } catch {
    return false;
  }
}

// A `within` that is only a text means the row or card which that text stands in.

const FARTHEST = 8;

/** Two items of one list. Parts of one card may share a tag too, and are then mostly plain text. */
function areAlike(one: Element, other: Element): boolean {
  const sameKind =
    one.localName === other.localName &&
    (one.className === other.className || Array.from(one.classList).some((name) => other.classList.contains(name)));
  return sameKind && (roleOf(one) === "heading" || (one.childElementCount > 0 && other.childElementCount > 0));
}

/** The candidates that are in one card with a text. It never reaches into the next card, even if its own has none. */
function inCardOf(text: Element, candidates: Element[]): Element[] {
  for (const part of lineOf(text).take(FARTHEST)) {
    const card = parentOf(part);
    if (!card || isRoot(card) || isRow(part) || AREAS.has(roleOf(part))) break;
    const inRow = closest(card, isRow) !== undefined;
    const others = Array.from(childrenOf(card)).filter(
      (other) => other instanceof Element && other !== part,
    ) as Element[];
    if (!inRow && others.some((other) => areAlike(part, other))) break;
    const inside = candidates.filter((candidate) => holds(card, candidate));
    if (inside.length > 0) return inside;
  }
  return [];
}
