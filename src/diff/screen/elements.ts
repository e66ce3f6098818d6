// Which element of one layout stands for which of the other, and which have come, gone or changed their size.
import { pairUp } from "../../base/pairing.ts";
import type { Box, LayoutItem } from "../../schema/evidence.ts";
import { alignBy } from "./align.ts";
import { area } from "../../take/boxes.ts";
import { type Change, hasMoved, type Holders, holdersIn, isResized, type Move, moveOf } from "./pushes.ts";
import type { TextComparison } from "./text.ts";

/** Icons of one size are told apart by their pixels. */
const LARGEST_ICON = 64 * 64;

type Layouts = Record<"was" | "is", LayoutItem[]>;

export class Elements {
  readonly holdersOf: Holders;
  /** By the new item, in its order, but for texts that changed. */
  readonly pairs = new Map<LayoutItem, Move>();
  readonly moves: Move[];
  /** What came or went with a text, as its row and the icons in that do. */
  readonly withText: Change[] = [];
  /** The outermost of what else only one run has. */
  readonly lone: Change[] = [];
  /** What only one run has in sight, because all around it has moved. */
  readonly crossed: Change[] = [];
  readonly #layouts: Layouts;
  readonly #viewport: [number, number];
  readonly #holders: Set<LayoutItem | undefined>;

  constructor(
    layouts: Layouts,
    text: Pick<TextComparison, "pairs" | "changes" | "crossed">,
    viewport: [number, number],
    lookOf: (side: keyof Layouts, box: Box) => number,
  ) {
    this.#layouts = layouts;
    this.#viewport = viewport;
    this.holdersOf = holdersIn(layouts.was, layouts.is);
    this.#holders = new Set([...layouts.was, ...layouts.is].map((item) => this.holdersOf(item)[0]));
    const itemsOf = (changes: Change[]): Set<LayoutItem | undefined> =>
      new Set(changes.flatMap(({ was, is }) => [was, is]));
    const [changed, crossed] = [itemsOf(text.changes), itemsOf(text.crossed)];
    const ids = new Map(text.pairs.flatMap((pair, index) => pair.map((item) => [item, `#${index}`] as const)));
    const isOpen = (item: LayoutItem): boolean => ids.has(item) || !(changed.has(item) || crossed.has(item));

    // A holder is known by the first text in it that both runs have.
    const contents = new Map<LayoutItem, string>();
    for (const [item, id] of ids)
      for (const holder of this.holdersOf(item)) if (!contents.has(holder)) contents.set(holder, id);
    const fresh = new Set(layouts.is);
    const kind = (item: LayoutItem): string => ids.get(item) ?? `${item.role} ${contents.get(item) ?? item.name ?? ""}`;
    const sized = (item: LayoutItem): string => ids.get(item) ?? `${kind(item)} ${item.box[2]} ${item.box[3]}`;
    const drawn = (item: LayoutItem): string =>
      ids.has(item) || contents.has(item) || area(item.box) > LARGEST_ICON
        ? sized(item)
        : `${sized(item)} ${lookOf(fresh.has(item) ? "is" : "was", item.box)}`;
    const role = (item: LayoutItem): string => ids.get(item) ?? `${item.role} ${contents.has(item)}`;
    const hunk = { gone: layouts.was.filter(isOpen), added: layouts.is.filter(isOpen), after: undefined };
    const { pairs, hunks } = alignBy(hunk, [drawn, sized, kind, role]);
    const rest = pairUp(
      hunks.flatMap(({ gone }) => gone),
      hunks.flatMap(({ added }) => added),
      [drawn],
    );
    const partners = new Map([...pairs, ...rest.pairs].map(([was, is]) => [is, was]));
    for (const is of layouts.is) {
      const was = partners.get(is);
      if (was && !changed.has(is)) this.pairs.set(is, moveOf(was, is));
    }
    this.moves = [...this.pairs.values()].filter(hasMoved);
    const paired = new Set([...partners].flat());
    for (const side of ["was", "is"] as const) this.#sortLone(side, paired, changed, crossed);
  }

  readonly isLeaf = (item: LayoutItem): boolean => !this.#holders.has(item);

  /** The boxes of what has stayed, and holds nothing of these. */
  stillBeside(moves: Move[]): Box[] {
    const holding = new Set(moves.flatMap(({ is }) => this.holdersOf(is)));
    return [...this.pairs.values()].flatMap((move) => (hasMoved(move) || holding.has(move.is) ? [] : [move.is.box]));
  }

  /** Of these moves, those of elements that have changed their size themselves, and not with what they hold or are in. */
  resizedAmong(moves: Move[]): Move[] {
    const [, height] = this.#viewport;
    const isCutOff = ({ was, is, top, bottom, wider }: Move): boolean => {
      const isAtEnd = [was, is].some(({ box }) => box[1] + box[3] >= height);
      const goesAlong = (far: number): boolean => moves.some((one) => !isResized(one) && one.top === far);
      if (wider !== 0) return false;
      return top === 0
        ? is.role === "text" && goesAlong(bottom) && is.box[1] === 0
        : isAtEnd || (bottom === 0 && goesAlong(top));
    };
    // A width is rounded anew at each fraction of a pixel.
    const isRounded = ({ left, wider, taller }: Move): boolean =>
      taller === 0 && Math.abs(wider) === 1 && left % 1 !== 0;
    const resized = moves.filter((move) => isResized(move) && !isCutOff(move) && !isRounded(move));
    const byItem = new Map(resized.map((move) => [move.is, move]));
    const holding = new Set(resized.flatMap(({ is }) => this.holdersOf(is)));
    const stretching = new Map<Move, number>();
    const holderOf = (move: Move): Move | undefined => {
      const holder = byItem.get(this.holdersOf(move.is)[0] ?? move.was);
      return holder?.wider === move.wider && move.wider !== 0 ? holder : undefined;
    };
    for (const holder of resized.map(holderOf)) if (holder) stretching.set(holder, (stretching.get(holder) ?? 0) + 1);
    const sourceOf = (move: Move): Move => {
      const holder = holderOf(move);
      return holder && (stretching.get(holder) ?? 0) > 1 ? sourceOf(holder) : move;
    };
    return [...new Set(resized.filter(({ is }) => !holding.has(is)).map(sourceOf))];
  }

  #sortLone(side: keyof Layouts, paired: Set<LayoutItem>, ...[changed, crossed]: Set<LayoutItem | undefined>[]): void {
    const layout = this.#layouts[side];
    // One that holds what both runs have has only begun or ceased to paint.
    const shared = new Set(layout.flatMap((item) => (paired.has(item) ? [item, ...this.holdersOf(item)] : [])));
    const groups = new Map<LayoutItem, LayoutItem[]>();
    const moves = new Map(this.moves.map((move) => [move[side], move]));
    const pushes = new Map<LayoutItem, number>();
    let pushed = 0;
    for (const item of layout) {
      if (paired.has(item)) pushed = (moves.get(item)?.top ?? 0) * (side === "was" ? 1 : -1);
      if (shared.has(item)) continue;
      const root = this.holdersOf(item).findLast((holder) => !shared.has(holder)) ?? item;
      if (root === item) pushes.set(root, pushed);
      groups
        .set(root, groups.get(root) ?? [])
        .get(root)
        ?.push(item);
    }
    for (const [root, items] of groups) {
      const top = root.box[1] + (pushes.get(root) ?? 0);
      const isOut = top >= this.#viewport[1] - 1 || top + root.box[3] <= 1;
      if (items.some((item) => changed?.has(item))) this.withText.push({ [side]: root });
      else if (isOut || items.some((item) => crossed?.has(item))) this.crossed.push({ [side]: root });
      else this.lone.push({ [side]: root });
    }
  }
}
