// A scene as a step's evidence.
import { homedir, tmpdir } from "node:os";
import { dirname } from "node:path";
import { PNG } from "pngjs";
import { area } from "../take/boxes.ts";
import { isInside } from "../base/paths.ts";
import { escapeRegExp } from "../base/text.ts";
import type { WindowState } from "../page/app-window.ts";
import type { Box, Evidence, LayoutItem, Mask } from "../schema/evidence.ts";
import type { Target } from "../schema/target.ts";
import { painted } from "../take/painting.ts";
import type { Pixels } from "../take/pixels.ts";
import { locate, namedBy, type Refs } from "./locate.ts";
import { above, type Element, FIELD, frontOf, inFrame, isFileDialog, rootOf, type Scene } from "./scene.ts";
import type { UnseenSecrets } from "./unseen-secrets.ts";

const UP_FILTER = 2;
const RGB = 2;

/** Folders that are elsewhere in each run or on each machine, each with what stands for it in a text. */
export type Folders = [folder: RegExp, standIn: string][];

export function foldersOf(project: string, profile: string | undefined): Folders {
  // GTK writes the home folder as a tilde.
  const spellings = (folder: string): string[] => [
    folder,
    ...(isInside(homedir(), folder) ? [folder.replace(homedir(), "~")] : []),
  ];
  const pattern = (folders: string[], rest = ""): RegExp =>
    new RegExp(String.raw`(?:${folders.flatMap(spellings).map(escapeRegExp).join("|")})${rest}(?![\w-]|\.\w)`, "g");
  return [
    [
      pattern([...new Set([project, process.cwd(), tmpdir()])], String.raw`(?:[/\\][^/\\\s]+)*?[/\\]download-\w{6}`),
      "⟨downloads⟩",
    ],
    ...(profile ? [[pattern([profile]), "⟨profile⟩"] as Folders[number]] : []),
    // The root is in every path.
    ...(dirname(project) === project ? [] : [[pattern([project]), "⟨project⟩"] as Folders[number]]),
  ];
}

export interface Showing {
  url: string;
  refs: Refs;
  mask: Target[];
  folders: Folders;
  unseen: UnseenSecrets;
}

export function maskedIn(scene: Scene, { mask, refs }: Pick<Showing, "mask" | "refs">): Element[] {
  // A project's masks are for its pages too, and a mask holds behind a dialog as well.
  const named = mask.filter((target) => !/"(css|testId)":/.test(JSON.stringify(target)));
  const open = { ...scene, windows: [] };
  return named.flatMap((target) => namedBy(target, locate(open, target, "look", refs))).filter(({ away }) => !away);
}

export const encoded = (picture: Pixels): Buffer =>
  PNG.sync.write(
    Object.assign(new PNG(), picture, {
      data: Buffer.from(picture.data.buffer, picture.data.byteOffset, picture.data.length),
    }),
    {
      colorType: RGB,
      filterType: UP_FILTER,
      deflateLevel: 1,
    },
  );

function itemOf({ role, name, value, states }: Element, box: Box): LayoutItem {
  const own = { box, states: states.length > 0 ? states : undefined };
  if (role === "text" || role === "paragraph") return { role: "text", text: value ?? name, box };
  if (role === "cell") return { role, text: value ?? name, caption: value === undefined ? undefined : name, ...own };
  if (role === "generic") return { role: "box", box };
  return {
    role,
    name: name || undefined,
    value: FIELD.test(role) || role === "progressbar" ? (value ?? "") : undefined,
    ...own,
  };
}

/** All but the pixels, which are `picture` once the masks have been painted on it. */
export function evidenceOf(scene: Scene, showing: Showing): WindowState["evidence"] {
  const { url, folders } = showing;
  const portable = (text: string): string =>
    text.includes("/") || text.includes("\\")
      ? folders.reduce((all, [folder, standIn]) => all.replace(folder, standIn), text)
      : text;
  const front = frontOf(scene);
  const time = Date.now();
  const blank: Omit<Evidence, "frame"> = {
    url,
    title: "",
    viewport: [0, 0],
    clock: time,
    time,
    layout: [],
    masks: [],
    requests: [],
    messages: [],
    console: [],
    dialogs: [],
    toasts: [],
    passing: [],
    validations: [],
    windows: [],
    downloads: [],
  };
  // It shows the user's files, which are no part of the program.
  const chooser = scene.elements.find((element) => !element.parent && isFileDialog(element));
  if (chooser === front && front) return { ...blank, dialogs: [{ type: "file", message: portable(front.name) }] };

  const masked = new Set([...maskedIn(scene, showing), ...(chooser ? [chooser] : [])]);
  const [layout, masks, positions] = [[] as LayoutItem[], [] as Mask[], new Map<Element, number>()];
  for (const element of scene.elements) {
    const box = inFrame(scene, element.box);
    if ([...above(element)].some((outer) => masked.has(outer) && outer.window === element.window)) continue;
    if (element === chooser)
      masks.push(
        ...partsOutside(box, front && inFrame(scene, front.box)).map((part) => ({ box: part, reason: "files" })),
      );
    else if (masked.has(element)) masks.push({ box, reason: "setting", at: layout.length });
    const isEmpty = (one: Element): boolean =>
      one.role === "cell" ? !(one.value ?? one.name) : one.role === "row" && one.children.every(isEmpty);
    if (masked.has(element) || area(box) === 0 || isEmpty(element)) continue;
    const item = itemOf(element.parent || element.role !== "application" ? element : { ...element, name: "" }, box);
    for (const key of ["name", "text", "value"] as const) {
      const [own, shown] = [item[key], item[key] && portable(item[key])];
      item[key] = shown;
      // The name of what holds others is not drawn.
      const isDrawn = element.parent && (key !== "name" || element.children.length === 0);
      if (own !== shown && isDrawn && !masks.some((mask) => mask.box === box)) masks.push({ box, reason: "address" });
    }
    const parent = [...above(element)].map((outer) => positions.get(outer)).find((index) => index !== undefined);
    positions.set(element, layout.push({ ...item, parent }) - 1);
  }
  masks.push(...showing.unseen.boxesIn(scene).map((box) => ({ box, reason: "secret" })));
  const title = portable(rootOf(scene, scene.windows[0]?.id ?? 0)?.name ?? "");
  return { ...blank, title, viewport: [scene.box[2], scene.box[3]], layout, masks };
}

/** The parts of a box above, below and beside another. */
function partsOutside([x, y, width, height]: Box, [left, top, across, down]: Box = [x, y, 0, 0]): Box[] {
  const inX = (value: number): number => Math.min(Math.max(value, x), x + width);
  const inY = (value: number): number => Math.min(Math.max(value, y), y + height);
  const [x1, y1, x2, y2] = [inX(left), inY(top), inX(left + across), inY(top + down)];
  const parts: Box[] = [
    [x, y, width, y1 - y],
    [x, y2, width, y + height - y2],
    [x, y1, x1 - x, y2 - y1],
    [x2, y1, x + width - x2, y2 - y1],
  ];
  return parts.filter((part) => area(part) > 0);
}

export function pngOf(picture: Pixels, { masks, viewport: [width] }: WindowState["evidence"]): Buffer | undefined {
  if (width === 0) return undefined;
  return encoded(masks.length > 0 ? painted(picture, { boxes: masks.map(({ box }) => box), width }) : picture);
}
