// Compares what was pushed with its own old pixels, so that a new colour or icon in it still shows.
import type { Box, LayoutItem } from "../../schema/evidence.ts";
import { markedRows, type Pixels } from "../../take/pixels.ts";
import { grow, INK_MARGIN, union } from "../../take/boxes.ts";
import { inkOf } from "./colours.ts";
import { isResized, type Move } from "./pushes.ts";

/** Of 255, about what the comparison of frames lets pass. */
const TOLERANCE = 8;
/** Borders and markers have no items, and go with the items that are this near. */
const NEARBY = 24;
/** Drawn at another fraction of a pixel, a shape keeps its amount of ink to within this share. */
const INK_DRIFT = 0.2;

/** In the frame's pixels. With `slack`, it may have gone that much further or less far across. */
interface Shift {
  x: number;
  y: number;
  slack: number;
  /** It may have gone a fraction of a pixel, for which glyphs are drawn anew. */
  isSoft: boolean;
}

export interface Scene {
  before: Pixels;
  after: Pixels;
  scale: number;
  /** In each frame, the places that show something else by right. */
  blank: { was: Box[]; is: Box[] };
  pushed: Move[];
  /** Items that hold no others, and those that stayed and hold nothing that was pushed. */
  isLeaf: (item: LayoutItem) => boolean;
  still: Box[];
}

type Side = "was" | "is";

/** What the scene does not account for, at its place in the new frame. `changed` is opaque where the frames differ. */
export function unaccounted(changed: Pixels, scene: Scene): Pixels {
  const { width, height } = changed;
  const data = Buffer.alloc(changed.data.length);
  let follower: Follower | undefined;
  for (const y of markedRows(changed)) {
    follower ??= new Follower(scene);
    for (let x = 0, at = y * width; x < width; x++, at++) {
      if (changed.data[at * 4 + 3] === 0) continue;
      if (!follower.accountsFor("is", x, y)) data[at * 4 + 3] = 255;
      if (!follower.accountsFor("was", x, y)) data[follower.newPlaceOf(x, y) * 4 + 3] = 255;
    }
  }
  return { width, height, data };
}

const BLANK = { was: 1, is: 2 };
const STILL = 4;
const NO_SHIFT: Shift = { x: 0, y: 0, slack: 0, isSoft: false };

class Follower {
  readonly #scene: Scene;
  readonly #width: number;
  readonly #height: number;
  readonly #marks: Uint8Array;
  /** For each pixel, which of the pushed items is drawn there, counted from 1. */
  readonly #owners: Record<Side, Uint16Array>;
  readonly #own: (Shift[] | undefined)[];
  /** For each row of pixels, the ways in which things near it have gone. */
  readonly #rows: Map<string, Shift>[] = [];
  #shiftsInRow: { y: number; shifts: Shift[] } | undefined;
  /** For each pushed item, the corners just outside it. */
  readonly #corners: Record<Side, [x: number, y: number][][]> = { was: [], is: [] };

  constructor(scene: Scene) {
    const { after, blank, pushed, still } = (this.#scene = scene);
    [this.#width, this.#height] = [after.width, after.height];
    const size = after.width * after.height;
    this.#marks = new Uint8Array(size);
    if (pushed.length > 0) for (const box of still) this.#spans(box, (from, to) => this.#marks.fill(STILL, from, to));
    const mark = (box: Box, bit: number): void =>
      this.#spans(box, (from, to) => {
        for (let at = from; at < to; at++) this.#marks[at] = (this.#marks[at] ?? 0) | bit;
      });
    for (const side of ["was", "is"] as const) for (const box of blank[side]) mark(grow(box, INK_MARGIN), BLANK[side]);
    const owners = (): Uint16Array => new Uint16Array(pushed.length > 0 ? size : 0);
    this.#owners = { was: owners(), is: owners() };
    this.#own = pushed.map((move, index) => {
      for (const side of ["was", "is"] as const)
        this.#spans(move[side].box, (from, to) => this.#owners[side].fill(index + 1, from, to));
      const shifts = this.#shiftsOf(move);
      this.#noteRows(move, shifts);
      return scene.isLeaf(move.was) && scene.isLeaf(move.is) ? shifts : undefined;
    });
  }

  /** Whether what one frame has at a pixel is in the other frame too, where it was pushed from or to. */
  accountsFor(side: Side, x: number, y: number): boolean {
    const other = side === "is" ? "was" : "is";
    const at = y * this.#width + x;
    const marks = this.#marks[at] ?? 0;
    if (marks & (side === "is" ? BLANK.is : BLANK.was)) return true;
    const isBlankThere = side === "is" ? BLANK.was : BLANK.is;
    const owners = side === "is" ? this.#owners.is : this.#owners.was;
    const otherOwners = side === "is" ? this.#owners.was : this.#owners.is;
    const owner = (owners[at] ?? 0) - 1;
    const own = owner < 0 ? undefined : this.#own[owner];
    if (!own && marks & isBlankThere) return true;
    const way = side === "is" ? -1 : 1;
    for (const shift of own ?? this.#shiftsIn(y)) {
      const fromX = x + way * shift.x;
      const fromY = y + way * shift.y;
      if (fromX < 0 || fromY < 0 || fromX >= this.#width || fromY >= this.#height) return true;
      const from = fromY * this.#width + fromX;
      const there = this.#marks[from] ?? 0;
      if (there & isBlankThere && !own) return true;
      // It has come out from under something that stayed, or from beyond the edge of its pane.
      if (there & STILL && !(marks & STILL) && (!own || shift.y !== 0)) return true;
      if (own && this.#scene.pushed[owner]?.taller !== 0 && otherOwners[from] !== owner + 1) return true;
      if (this.#isAmong(side, at, fromX, fromY, shift)) return true;
    }
    // Where an item was, there is now what was around it.
    if (own) return false;
    const left = (otherOwners[at] ?? 0) - 1;
    const move = left < 0 ? undefined : this.#scene.pushed[left];
    if (!move) return false;
    const corners = (this.#corners[other][left] ??= this.#cornersOf(move[other].box));
    return corners.some((corner) => this.#isAmong(side, at, corner[0], corner[1], NO_SHIFT));
  }

  #shiftsIn(y: number): Shift[] {
    if (this.#shiftsInRow?.y !== y) this.#shiftsInRow = { y, shifts: [...(this.#rows[y]?.values() ?? [])] };
    return this.#shiftsInRow.shifts;
  }

  #cornersOf(box: Box): [x: number, y: number][] {
    const [across, down, wide, high] = grow(box, 2).map((edge) => Math.round(edge * this.#scene.scale)) as Box;
    return [across, across + wide].flatMap((x) => [down, down + high].map((y): [number, number] => [x, y]));
  }

  /** Where a pixel of the old frame has been pushed. */
  newPlaceOf(x: number, y: number): number {
    const owner = this.#owners.was[y * this.#width + x];
    // A negative index is a slow lookup by name.
    if (!owner) return y * this.#width + x;
    const { left = 0, top = 0 } = this.#scene.pushed[owner - 1] ?? {};
    const within = (at: number, size: number): number => Math.min(size - 1, Math.max(0, Math.round(at)));
    const { scale } = this.#scene;
    return within(y + top * scale, this.#height) * this.#width + within(x + left * scale, this.#width);
  }

  /** Whether a pixel's colour lies among those that the other frame has around a point. */
  #isAmong(side: Side, at: number, x: number, y: number, { y: down, slack, isSoft }: Shift): boolean {
    const { before, after } = this.#scene;
    const own = side === "is" ? after.data : before.data;
    const other = side === "is" ? before.data : after.data;
    // Glyphs and boxes are each rounded to a row of their own.
    const rows = down === 0 ? 0 : Math.ceil(this.#scene.scale);
    for (let channel = 0; channel < 3; channel++) {
      let least = 255;
      let most = 0;
      for (let row = Math.max(0, y - rows); row <= Math.min(this.#height - 1, y + rows); row++) {
        for (let column = Math.max(0, x - slack); column <= Math.min(this.#width - 1, x + slack); column++) {
          const value = other[(row * this.#width + column) * 4 + channel] ?? 0;
          if (value < least) least = value;
          if (value > most) most = value;
        }
      }
      // A stem that lay across two pixels is twice as dark in one.
      const margin = TOLERANCE + (isSoft ? most - least : 0);
      const value = own[at * 4 + channel] ?? 0;
      if (value < least - margin || value > most + margin) return false;
    }
    return true;
  }

  #shiftsOf(move: Move): Shift[] {
    const { before, after, scale, isLeaf } = this.#scene;
    const { was, is, left, top, right, bottom } = move;
    const isFractional = !Number.isInteger(left) || move.wider !== 0;
    const keepsInk = (): boolean => {
      const [old, now] = [inkOf(before, grow(was.box, 1), scale), inkOf(after, grow(is.box, 1), scale)];
      return Math.abs(old - now) <= INK_DRIFT * Math.max(old, now);
    };
    // The colours of a text are known, and compared as such.
    const isSoft = isFractional && (is.text !== undefined || isResized(move) || !isLeaf(is) || keepsInk());
    // The gaps in an underline are rounded once more.
    const slack = isFractional ? Math.ceil(scale) * (is.text === undefined ? 1 : 2) : 0;
    const ways = isResized(move) ? [0, 0.5, 1] : [0];
    return ways.flatMap((across) =>
      ways.map((down) => ({
        x: Math.round((left + across * (move.wider === 0 ? 0 : right - left)) * scale),
        y: Math.round((top + down * (bottom - top)) * scale),
        slack,
        isSoft,
      })),
    );
  }

  #noteRows({ was, is }: Move, shifts: Shift[]): void {
    const { scale } = this.#scene;
    const [, top, , height] = grow(union([was.box, is.box]), NEARBY);
    const end = Math.min(this.#height, (top + height) * scale);
    for (const shift of shifts) {
      const key = Object.values(shift).join();
      // The edge of a cell goes twice as far as what is centred in it, or not at all.
      const edge = { ...shift, slack: Math.abs(shift.x) + 1, isSoft: false };
      for (let row = Math.max(0, Math.floor(top * scale)); row < (shift.y === 0 ? end : this.#height); row++) {
        const known = (this.#rows[row] ??= new Map());
        if (known.has(key) && shift.y !== 0 && row >= end) break;
        known.set(key, shift);
        if (shift.x !== 0 && row < end && is.role === "text") known.set(`${key} edge`, edge);
      }
    }
  }

  /** Calls `use` for each row of pixels in a box. */
  #spans([x, y, width, height]: Box, use: (from: number, to: number) => void): void {
    const { scale } = this.#scene;
    const [left, right] = [Math.max(0, Math.floor(x * scale)), Math.min(this.#width, Math.ceil((x + width) * scale))];
    const bottom = Math.min(this.#height, Math.ceil((y + height) * scale));
    for (let row = Math.max(0, Math.floor(y * scale)); left < right && row < bottom; row++)
      use(row * this.#width + left, row * this.#width + right);
  }
}
