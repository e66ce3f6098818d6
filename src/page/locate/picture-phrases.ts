// Joins a picture's marks into phrases, and makes a clean print of each. What belongs together is settled before anything
// is read, so a word that cannot be read still belongs to its phrase.
import { type Area, contrast, heightOf, marksOf, type Picture, widthOf } from "./picture-marks.ts";

const SMALLEST_PRINT = 6;
/** The faintest line that parts two cells. */
const DIVIDER = 10;

export interface Phrase extends Area {
  /** What its marks enclose: the holes of letters or, if they are no letters, perhaps labels. */
  inner: Phrase[];
}

interface Group extends Area {
  marks: Area[];
}

const gapOf = (a: Area, b: Area): number => Math.max(a.left, b.left) - Math.min(a.right, b.right);
const encloses = (a: Area, b: Area): boolean =>
  a.left < b.left && a.right > b.right && a.top < b.top && a.bottom > b.bottom;

function around(a: Area, b: Area): Area {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

function isDivided(picture: Picture, a: Area, b: Area): boolean {
  const [low, high] = heightOf(a) < heightOf(b) ? [a, b] : [b, a];
  const { top, bottom } = 2 * heightOf(low) < heightOf(high) ? high : low;
  for (let x = Math.min(a.right, b.right) + 1; x < Math.max(a.left, b.left); x++) {
    let y = Math.max(0, top - 2);
    while (y <= bottom && contrast(picture, y * picture.width + x, y * picture.width + x - 1) > DIVIDER) y++;
    if (y > bottom) return true;
  }
  return false;
}

function standInLine(a: Group, b: Group): boolean {
  const [low, high] = [Math.min(heightOf(a), heightOf(b)), Math.max(heightOf(a), heightOf(b))];
  const shared = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) + 1;
  if (high > 2 * low || shared < 0.6 * low) return false;
  // Words with no tall letter, such as "run now", are lower than a monospaced space is wide.
  const isLow = ({ marks }: Group): boolean =>
    marks.every((mark) => heightOf(mark) >= high - 1 || marks.some((outer) => encloses(outer, mark)));
  return gapOf(a, b) <= high || (gapOf(a, b) <= 1.3 * high && isLow(a) && isLow(b));
}

/** Punctuation, an accent, or a loose stroke of a Chinese character. */
function belongsTo(small: Area, line: Area): boolean {
  const [height, middle] = [heightOf(line), (small.top + small.bottom) / 2];
  return (
    heightOf(small) < 0.6 * height &&
    widthOf(small) <= 1.3 * height &&
    gapOf(small, line) <= 0.7 * height &&
    middle >= line.top - 0.35 * height &&
    middle <= line.bottom + 0.15 * height
  );
}

function merged(picture: Picture, groups: Group[], fit: (a: Group, b: Group) => boolean): Group[] {
  const done: Group[] = [];
  for (const group of groups.toSorted((a, b) => a.left - b.left)) {
    const host = done.findLast(
      (other) =>
        Math.abs(other.top - group.top) < heightOf(other) + heightOf(group) &&
        fit(other, group) &&
        !isDivided(picture, other, group),
    );
    if (host) Object.assign(host, around(host, group)).marks.push(...group.marks);
    else done.push(group);
  }
  return done.length < groups.length ? merged(picture, done, fit) : done;
}

function isSquare(picture: Picture, mark: Area): boolean {
  const [width, height, row] = [widthOf(mark), heightOf(mark), picture.width];
  const isStraight = (corner: number, along: number, across: number): boolean =>
    [0.2, 0.35, 0.5, 0.65, 0.8].every((share) => {
      const at = corner + Math.round(share * (height - 2)) * along;
      return contrast(picture, at, at - across) > DIVIDER;
    });
  const corner = mark.top * row + mark.left;
  return (
    height >= 10 &&
    Math.abs(width - height) <= 1 &&
    [corner, corner + (height - 1) * row].every((from) => isStraight(from, 1, row)) &&
    [corner, corner + width - 1].every((from) => isStraight(from, row, 1))
  );
}

/** What stands apart beside a label is a checkbox if it is square, and an icon if it reaches past the letters. */
function withoutIcons(picture: Picture, group: Group): Area[] {
  const ends = group.marks.filter(({ left, right }) => left === group.left || right === group.right);
  for (const end of ends) {
    const [height, marks] = [heightOf(end), group.marks.filter((mark) => gapOf(mark, end) > 0)];
    if (marks.length === 0 || widthOf(end) < 0.6 * height || widthOf(end) > 1.3 * height) continue;
    const label = marks.reduce(around);
    const overhangs = end.top < label.top && end.bottom >= label.bottom && heightOf(label) <= height - 2;
    const feet = marks.filter(({ bottom }) => Math.abs(bottom - end.bottom) <= 1);
    const isIcon = overhangs && 2 * feet.length <= marks.length;
    // Some Chinese characters are square too, but those are no taller than their neighbours.
    const isBox =
      isSquare(picture, end) &&
      (label.top > end.top + 1 || marks.every((mark) => heightOf(mark) < height) || gapOf(end, label) > height / 3);
    if ((isIcon || isBox) && gapOf(end, label) >= 3) return [end, ...withoutIcons(picture, { ...label, marks })];
  }
  return [group];
}

function phrasesAmong(picture: Picture, marks: Area[]): Phrase[] {
  const large = marks.filter((mark) => heightOf(mark) >= 3 * SMALLEST_PRINT);
  const enclosed = new Set(marks.filter((mark) => large.some((outer) => encloses(outer, mark))));
  const single = marks.filter((mark) => !enclosed.has(mark)).map((mark) => ({ ...mark, marks: [mark] }));
  const lines = merged(picture, single, standInLine);
  return merged(picture, lines, (a, b) => standInLine(a, b) || belongsTo(a, b) || belongsTo(b, a))
    .flatMap((group) => withoutIcons(picture, group))
    .filter((area) => heightOf(area) >= SMALLEST_PRINT && widthOf(area) > 1)
    .map(({ left, top, right, bottom }) => {
      const area = { left, top, right, bottom };
      // The set gives up each mark once, so that no text is found twice.
      const own = [...enclosed].filter((mark) => encloses(area, mark) && enclosed.delete(mark));
      return { ...area, inner: phrasesAmong(picture, own) };
    });
}

export function phrasesOf(picture: Picture): Phrase[] {
  return phrasesAmong(picture, marksOf(picture));
}

/** How far each pixel of an area is from the area's ground, from 0 to 255, row by row. */
export function inkOf(picture: Picture, area: Area): Uint8Array {
  const [width, height] = [widthOf(area), heightOf(area)];
  const pixels = Array.from(
    { length: width * height },
    (_, at) => (area.top + Math.floor(at / width)) * picture.width + area.left + (at % width),
  );
  const { data } = picture;
  const light = (at: number): number => (data[4 * at] ?? 0) + (data[4 * at + 1] ?? 0) + (data[4 * at + 2] ?? 0);
  // An outline ends one pixel past its mark, so the last column is ground, like the row above and the column before.
  const rim = [
    ...pixels.slice(0, width).map((at) => (area.top > 0 ? at - picture.width : at)),
    ...pixels.filter((_, at) => at % width === 0).flatMap((at) => [area.left > 0 ? at - 1 : at, at + width - 1]),
  ];
  const ground = rim.sort((a, b) => light(a) - light(b))[rim.length >> 1] ?? 0;
  // The mean of the channels evens out the coloured fringes of subpixel rendering.
  const gap = (at: number, channel: number): number =>
    Math.abs((data[4 * at + channel] ?? 0) - (data[4 * ground + channel] ?? 0));
  const gaps = pixels.map((at) => gap(at, 0) + gap(at, 1) + gap(at, 2));
  const darkest = gaps.reduce((a, b) => Math.max(a, b), 1);
  const ink = Uint8Array.from(gaps, (value) => (255 * value) / darkest);
  for (let row = Math.ceil(0.6 * height); row < height && width > 1.5 * height; row++) {
    const line = ink.subarray(row * width, (row + 1) * width);
    // The feet of letters may fill a row as well, but not so evenly.
    const usual = line.toSorted()[width >> 1] ?? 0;
    const even = line.filter((value, x) => Math.abs(value - usual) < 8 && value === line[x + 1]);
    if (usual > 64 && even.length > 0.65 * width) line.fill(0);
  }
  return ink;
}

/** The Catmull-Rom kernel, which keeps small print sharper than a linear one does. */
function weightAt(distance: number): number {
  const d = Math.abs(distance);
  return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

/** Scales the rows of a grid and pads them. They come back as columns, so doing it twice scales the grid. */
function stretched(grid: ArrayLike<number>, width: number, scale: number, margin: number): Float32Array {
  const [rows, length, reach] = [grid.length / width, Math.ceil(width * scale) + 2 * margin, Math.max(1, 1 / scale)];
  const out = new Float32Array(rows * length);
  for (let to = 0; to < length; to++) {
    const centre = (to - margin + 0.5) / scale - 0.5;
    for (let x = Math.max(0, Math.ceil(centre - 2 * reach)); x < Math.min(width, centre + 2 * reach); x++) {
      const weight = weightAt((x - centre) / reach) / reach;
      for (let row = 0; row < rows; row++)
        out[to * rows + row] = (out[to * rows + row] ?? 0) + weight * (grid[row * width + x] ?? 0);
    }
  }
  return out;
}

/** Ink as a PGM file, black on white, with a margin around it. */
export function printOf(ink: Uint8Array, width: number, scale: number, margin: number): Buffer {
  const grid = stretched(stretched(ink, width, scale, margin), ink.length / width, scale, margin);
  const columns = Math.ceil(width * scale) + 2 * margin;
  const grey = new Uint8ClampedArray(grid.map((value) => 255 - value));
  return Buffer.concat([Buffer.from(`P5 ${columns} ${grid.length / columns} 255\n`), new Uint8Array(grey.buffer)]);
}
