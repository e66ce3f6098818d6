import type { Fingerprint } from "../../schema/fingerprint.ts";
import type { Target } from "../../schema/target.ts";
import { ActionError, unlessGone } from "../errors.ts";
import type { Match, Purpose, Query, Search } from "../world/api.ts";
import { withClosedRoots } from "../world/closed-roots-and-listeners.ts";
import type { FrameWorlds } from "../world/frame-worlds.ts";
import type { Handle, IsolatedWorld } from "../world/isolated-world.ts";

/** `was` is what the place of an action in it was when that was recorded. */
export type Located = Match & Handle & { was?: Fingerprint["place"] };

/** A target's levels, outermost first, and the document to start in. A ref makes the levels around it needless. */
function chainOf(worlds: FrameWorlds, target: Target): { world: IsolatedWorld; chain: Query[] } {
  if (typeof target === "string") return { world: worlds.top(), chain: [{ any: target }] };
  const { within, ref, point, ...query } = target;
  if (point) throw new ActionError("target", "A point can only be the target of an action. Name the element here.");
  if (ref !== undefined) {
    const handle = worlds.byRef(ref);
    if (!handle)
      throw new ActionError(
        "target",
        `There is no element ${ref} in the page any more. Take a ref from the current view.`,
      );
    return { world: handle.world, chain: [{ id: handle.id }] };
  }
  const outer = within === undefined ? { world: worlds.top(), chain: [] } : chainOf(worlds, within);
  return { world: outer.world, chain: [...outer.chain, query] };
}

/** What fits a target and, where nothing does, the pictures that it might be drawn on. */
export interface Matches {
  matches: Located[];
  pictures: Handle[];
}

async function searchFrom(worlds: FrameWorlds, world: IsolatedWorld, search: Search): Promise<Matches> {
  const found = await withClosedRoots(world, () => world.call("search", search));
  if ("invalid" in found) throw new ActionError("target", found.invalid);
  const inFrames = found.frames.map(async ({ id, name, met, behindModal }): Promise<Matches> => {
    const chain = search.chain.slice(met);
    const inner = chain.some((query) => query.id !== undefined) ? undefined : await worlds.inside({ world, id }, name);
    const { matches = [], pictures = [] } =
      (inner && (await searchFrom(worlds, inner, { ...search, chain }).catch(unlessGone))) ?? {};
    return { matches: matches.map((match) => (behindModal ? { ...match, rank: match.rank % 4 } : match)), pictures };
  });
  const others = await Promise.all(inFrames);
  return {
    matches: [...found.matches.map((match) => ({ ...match, world })), ...others.flatMap(({ matches }) => matches)],
    pictures: [...found.pictures.map((id) => ({ world, id })), ...others.flatMap(({ pictures }) => pictures)],
  };
}

export async function findMatches(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  includeHidden = false,
): Promise<Matches> {
  const { world, chain } = chainOf(worlds, target);
  return searchFrom(worlds, world, { chain, purpose, includeHidden });
}

/** The images that a target could be drawn in, in all frames. */
export async function findImages(worlds: FrameWorlds, target: Target): Promise<Handle[]> {
  const { world, chain } = chainOf(worlds, target);
  return (await searchFrom(worlds, world, { chain, purpose: "look", images: true })).pictures;
}

/** Every element that fits a target, in all frames. Its own `nth` is left to the caller. */
export async function locate(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  includeHidden = false,
): Promise<Located[]> {
  return (await findMatches(worlds, target, purpose, includeHidden)).matches;
}

/** Like `locate`, and each document says at once which of its best matches are in a recorded row. */
export async function locateInContext(
  worlds: FrameWorlds,
  target: Target,
  purpose: Purpose,
  context: Search["context"],
): Promise<Located[]> {
  const { world, chain } = chainOf(worlds, target);
  return (await searchFrom(worlds, world, { chain, purpose, includeHidden: false, context })).matches;
}

/** The matches that no other match is better than. */
export function equalsAmong(matches: Located[]): Located[] {
  const best = matches.reduce((highest, { rank }) => Math.max(highest, rank), 0);
  return matches.filter(({ rank }) => rank === best);
}

export function nthOf(target: Target): number | undefined {
  return typeof target === "string" ? undefined : target.nth;
}

/** What a target names: its best matches, or the one that `nth` picks from them. */
export function namedBy(target: Target, matches: Located[]): Located[] {
  const nth = nthOf(target);
  return nth === undefined ? equalsAmong(matches) : equalsAmong(matches).slice(nth, nth + 1);
}

export function isSame(a: Handle, b: Handle): boolean {
  return a.world === b.world && a.id === b.id;
}
