// Says what has happened where two frames differ.
import { groupBy } from "../../base/pairing.ts";
import type { Box, Evidence, LayoutItem } from "../../schema/evidence.ts";
import type { Pixels } from "../../take/pixels.ts";
import type { Difference } from "../difference.ts";
import type { Clue } from "../excuses/excuses.ts";
import { area, grow, holds, INK_MARGIN, union } from "../../take/boxes.ts";
import { areApart, groundOf, recolouringOf, withHexColours } from "./colours.ts";
import type { Elements } from "./elements.ts";
import { type Change, isResized, type Move } from "./pushes.ts";
import type { Region } from "./regions.ts";
import { nameOf, withinSentence } from "./wording.ts";

const SHADOW_MARGIN = 24;
/** A rule for what moves, grows or goes hides all of it, so only what takes this share of the viewport gets a clue. */
const SMALL_SHARE = 0.02;

interface Frames {
  old: Pixels;
  now: Pixels;
  scale: number;
}

/** Elements that kept their size and went the same way. */
interface Shift {
  items: LayoutItem[];
  x: number;
  y: number;
  place: Box;
}

export class PixelFindings {
  readonly #layouts: Record<"was" | "is", LayoutItem[]>;
  readonly #step: number;
  readonly #area: number;

  constructor(layouts: Record<"was" | "is", LayoutItem[]>, step: number, [width, height]: [number, number]) {
    this.#layouts = layouts;
    this.#step = step;
    this.#area = width * height;
  }

  resizedFrame(...frames: [Pixels, Pixels]): Difference[] {
    const [before, after] = frames.map(({ width, height }) => `${width}×${height}`);
    return before === after
      ? []
      : [{ kind: "pixels", message: `The frame was ${before} and is now ${after}.`, before, after }];
  }

  /** An id or a time has other glyphs in each run, but should keep its colours. */
  repainted([was, is]: [LayoutItem, LayoutItem], frames?: Frames): Difference[] {
    if (was.paint && is.paint && was.paint !== is.paint)
      return [
        this.#recoloured(this.#partOf(is, "content"), is.box, withHexColours(was.paint), withHexColours(is.paint)),
      ];
    const before = frames && groundOf(frames.old, was.box, frames.scale);
    const after = frames && groundOf(frames.now, is.box, frames.scale);
    const isOther = before && after && was.box[1] === is.box[1] && is.text !== undefined && areApart(before, after);
    return isOther ? [this.#recoloured(this.#partOf(is, "background"), is.box, before, after)] : [];
  }

  cameOrWent({ was, is }: Change): Difference {
    const item = (was ?? is) as LayoutItem;
    const { box } = item;
    const name = nameOf(item, this.#layouts[was ? "was" : "is"]);
    const where = (item.name ?? item.text) ? "" : ` (${box[2]}×${box[3]} px at ${box[0]}, ${box[1]})`;
    const state = was ? "gone" : "new";
    const marks = [`${state} ${name} ${box[2]} ${box[3]}`];
    return {
      kind: "pixels",
      message: `${name} is ${state}${where}.`,
      box,
      marks,
      clues: this.#cluesIfSmall(box, item),
    };
  }

  resized({ was, is, wider, taller }: Move): Difference {
    const [before, after] = [was, is].map(({ box }) => `${box[2]}×${box[3]}`);
    const verb = wider >= 0 && taller >= 0 ? "grew" : wider <= 0 && taller <= 0 ? "shrank" : "changed its size";
    const [name, box] = [nameOf(is, this.#layouts.is), union([was.box, is.box])];
    const message = `${name} ${verb} from ${before} to ${after} px.`;
    const marks = [`sized ${name} ${wider} ${taller}`];
    return { kind: "pixels", message, before, after, box, marks, clues: this.#cluesIfSmall(box) };
  }

  /** One finding for each move or element that the regions belong to, the largest first. */
  ofRegions(regions: Region[], elements: Elements, pushed: Move[], frames: Frames & { changed: Pixels }): Difference[] {
    if (regions.length === 0) return [];
    const isPushed = new Set(pushed);
    const shifts = this.#shiftsOf(elements.moves.filter((move) => !isPushed.has(move) && !isResized(move)));
    const byCause = groupBy(
      regions,
      ({ box }) => shifts.find(({ place }) => holds(grow(place, SHADOW_MARGIN), box)) ?? this.#ownerOf(box),
    );
    const total = (group: Region[]): number => group.reduce((sum, { pixels }) => sum + pixels, 0);
    return [...byCause]
      .sort(([, a], [, b]) => total(b) - total(a))
      .map(([cause, group]): Difference => {
        const box = union(group.map((region) => region.box)).map(Math.round) as Box;
        if (cause && "place" in cause) return { ...this.#moved(cause, box), clues: this.#cluesIfSmall(cause.place) };
        const isPicture = cause !== undefined && this.#isPicture(cause);
        const clues = isPicture ? [this.#clue(cause.box, "picture")] : group.map((region) => this.#clue(region.box));
        const recoloured = cause && this.#recolouring(cause, elements.pairs.get(cause)?.was ?? cause, box, frames);
        if (recoloured) return { ...recoloured, clues };
        const count = `${total(group).toLocaleString("en")} pixel${total(group) === 1 ? "" : "s"}`;
        const subject = cause ? nameOf(cause, this.#layouts.is) : "The page";
        const mark =
          (cause?.name ?? cause?.text) ? subject : `${cause?.role} ${box.map((side) => Math.round(side / 16)).join()}`;
        const message = `${subject} looks different (${count} at ${box[0]}, ${box[1]}).`;
        return { kind: "pixels", message, box, clues, marks: [mark] };
      });
  }

  /** A masked time has no pixels to show that it has moved. */
  movedTimes({ masks: old }: Evidence, { masks }: Evidence): Difference[] {
    return (old.length === masks.length ? masks : []).flatMap(({ box, reason }, index) => {
      const [left = 0, top = 0] = old[index]?.box ?? [];
      const [x, y] = [box[0] - left, box[1] - top];
      // Digits of other widths move an edge by a fraction, which rounding makes a pixel.
      if (reason !== "time" || Math.max(Math.abs(x), Math.abs(y)) < 2) return [];
      return this.#moved({ items: [this.#ownerOf(box) ?? []].flat(), x, y, place: box }, box);
    });
  }

  more(rest: Difference[]): Difference {
    const boxes = rest.flatMap(({ box }) => (box ? [box] : []));
    return { kind: "pixels", message: `${rest.length} smaller places look different too.`, box: union(boxes) };
  }

  #recolouring(
    is: LayoutItem,
    was: LayoutItem,
    box: Box,
    frames: Frames & { changed: Pixels },
  ): Difference | undefined {
    const found = recolouringOf([frames.old, frames.now, frames.changed], [was.box, is.box], frames.scale);
    // Thin glyphs have no pixel of their full colour, which their style still knows.
    const [before, after] = [was, is].map(({ paint }) => paint && withHexColours(paint).split(" on ")[0]);
    if (before && after && before !== after && (found?.part ?? "content") === "content")
      return this.#recoloured(this.#partOf(is, "content"), box, before, after);
    return found && this.#recoloured(this.#partOf(is, found.part), box, found.before, found.after);
  }

  #partOf(item: LayoutItem, part: "background" | "border" | "content"): string {
    const name = nameOf(item, this.#layouts.is);
    const isItself =
      item.role === "text" ? part === "content" : part === "background" || (part === "content" && !item.text);
    return isItself ? name : `The ${part === "content" ? "text" : part} of ${withinSentence(name)}`;
  }

  #recoloured(subject: string, box: Box, before: string, after: string): Difference {
    const message = `${subject} was ${before} and is now ${after}.`;
    return { kind: "pixels", message, before, after, box, marks: [`${before} ${after}`], clues: [this.#clue(box)] };
  }

  #moved({ items: [first, ...others], x, y }: Shift, box: Box): Difference {
    const way = [
      x && `${Math.abs(x)} px ${x > 0 ? "right" : "left"}`,
      y && `${Math.abs(y)} px ${y > 0 ? "down" : "up"}`,
    ];
    const subject = `${first ? nameOf(first, this.#layouts.is) : "Something"}${others.length > 0 ? ` and ${others.length} more` : ""}`;
    const message = `${subject} moved ${way.filter(Boolean).join(" and ")}.`;
    return { kind: "pixels", message, box, marks: [`moved ${x} ${y}`] };
  }

  #shiftsOf(moves: Move[]): Shift[] {
    const layout = this.#layouts.is;
    const whole = moves.filter(({ right, top }) => right !== 0 || top !== 0);
    return [...groupBy(whole, ({ right, top }) => `${right} ${top}`).values()]
      .map((group): Shift => {
        const moved = new Set<LayoutItem | undefined>(group.map(({ is }) => is));
        const outermost = group.map(({ is }) => is).filter(({ parent }) => !moved.has(layout[parent ?? -1]));
        return {
          items: outermost.sort((a, b) => area(b.box) - area(a.box)),
          x: group[0]?.right ?? 0,
          y: group[0]?.top ?? 0,
          place: union(group.flatMap(({ was, is }) => [was.box, is.box])),
        };
      })
      .sort((a, b) => area(b.place) - area(a.place));
  }

  /** The smallest element that holds a region. Of equals, the one that is drawn last. */
  #ownerOf(region: Box): LayoutItem | undefined {
    return this.#layouts.is
      .filter(({ box }) => holds(grow(box, INK_MARGIN), region))
      .reduce<LayoutItem | undefined>(
        (best, item) => (best && area(best.box) < area(item.box) ? best : item),
        undefined,
      );
  }

  /** A picture that varies may do so anywhere in it. */
  #isPicture(item: LayoutItem): boolean {
    return (
      /^(img|box)$/.test(item.role) &&
      area(item.box) < this.#area / 2 &&
      !this.#layouts.is.some((other) => other !== item && holds(item.box, other.box) && !holds(other.box, item.box))
    );
  }

  #clue(box: Box, path?: "picture"): Clue {
    return { site: { kind: "pixels", step: this.#step, box, path }, varies: "pixels" };
  }

  #cluesIfSmall(box: Box, item?: LayoutItem): Clue[] {
    if (item?.role === "img" && this.#isPicture(item)) return [this.#clue(box, "picture")];
    return area(box) <= SMALL_SHARE * this.#area ? [this.#clue(box)] : [];
  }
}
