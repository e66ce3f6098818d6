// What an agent sees of a desktop program: the same outline as of a page.
import { area } from "../take/boxes.ts";
import { InputError } from "../base/errors.ts";
import { partPattern, quote } from "../base/text.ts";
import type { SecretSource } from "../page/app-window.ts";
import { readDrawn } from "../page/locate/drawn-text.ts";
import { hasOcr, OCR_INSTALL } from "../page/locate/ocr.ts";
import { type View, viewOf } from "../page/view/format-view.ts";
import { parseViewOptions, type ViewOptions } from "../page/view/take-view.ts";
import type { SnapshotItem } from "../page/world/api.ts";
import { painted } from "../take/painting.ts";
import { explainMissing, scopesOf } from "./locate.ts";
import { withMarks } from "./marks.ts";
import {
  above,
  below,
  blockerOf,
  CONTROL,
  type Element,
  frontOf,
  inFrame,
  isFileDialog,
  type Scene,
  wordsOn,
} from "./scene.ts";
import type { ProgramContext } from "./actions/step.ts";

type Item = SnapshotItem & { element: Element };

const isBlank = (element: Element): boolean =>
  element.role === "cell"
    ? !wordsOn(element) && element.isChecked === undefined
    : element.role === "row" && element.children.every(isBlank);

const isStillPane = (element: Element): boolean =>
  element.role === "generic" && below(element).every(({ away }) => !away);

function itemsOf(scene: Scene, shown: Element[]): Item[] {
  const positions = new Map(shown.map((element, index) => [element, index]));
  return shown.map((element): Item => {
    const { role, name, value, states, away, isFocused, isPartial } = element;
    const parent = [...above(element)].map((outer) => positions.get(outer)).find((index) => index !== undefined);
    const base = { element, parent, box: inFrame(scene, element.box), offscreen: away !== undefined };
    if (role === "text" || role === "paragraph") return { ...base, role: "text", text: wordsOn(element) };
    const ways = new Set(element.scrolls ? below(element).flatMap((inner) => inner.away ?? []) : []);
    const more = isPartial ? "cells" : [...ways].join(" and ") || undefined;
    // Keys can be sent to a window that tells of nothing in it.
    const control = CONTROL.test(role) || (!element.parent && element.children.length === 0);
    const text = role === "cell" ? wordsOn(element) : undefined;
    // The view has the title already.
    return {
      ...base,
      role,
      name: role === "application" ? "" : name,
      text,
      value: text === undefined ? value : undefined,
      states,
      control,
      minor: role === "cell",
      focused: isFocused,
      more,
    };
  });
}

async function notesOn(scene: Scene): Promise<string[]> {
  const front = frontOf(scene);
  if (scene.isHung) return ["(The program does not respond.)"];
  if (!front) return ["(The program shows no window.)"];
  const others = scene.others.map(({ title }) => quote(title, 60)).join(", ");
  const drawn = front.children.length === 0 && hasOcr() ? await readDrawn(scene.picture) : undefined;
  return [
    ...(drawn?.map(({ text }) => `  ${quote(text, 300)}`) ?? []),
    front.children.length === 0 &&
      (drawn
        ? "(This window tells of no elements, so its texts were read from its pixels. Name one as a target, or use a point.)"
        : `(This window tells of no elements. Use points in a screenshot, or have its texts read: ${OCR_INSTALL})`),
    isFileDialog(front) && '(This is a file dialog. A "dialog" action answers it, with the path as "files".)',
    scene.elements.some(({ isPartial, children }) => isPartial && children.some(isBlank)) &&
      "(Empty cells are left out. A sheet's cell is named by its address, such as B2.)",
    others && `(Other windows: ${others}. A "window" action goes on in one.)`,
  ].filter((note) => typeof note === "string" && note !== "") as string[];
}

export async function takeView(
  { camera, program, refs, unseen }: ProgramContext,
  url: string,
  options: ViewOptions,
  secrets: SecretSource,
): Promise<View> {
  const { within, search, screenshot, marks = true, boxes } = parseViewOptions(options);
  const scene = await camera.recall();
  const [region] = within === undefined ? [] : scopesOf(scene, within, refs);
  if (within !== undefined && !region)
    throw new InputError("invalid-view", explainMissing(scene, within, "look", refs));
  const pool = region ? [region, ...below(region)] : scene.elements;
  const usable = pool.filter(
    (element) => (region || !blockerOf(scene, element)) && !isBlank(element) && !isStillPane(element),
  );
  const pattern = search === undefined ? undefined : partPattern(search);
  const hits = usable.filter((element) => pattern?.test(`${element.name} ${element.value ?? ""}`));
  const found = new Set(
    hits.flatMap((hit) => [hit, ...above(hit), ...(hit.parent?.role === "row" ? below(hit.parent) : [])]),
  );
  const items = itemsOf(scene, pattern ? usable.filter((element) => found.has(element)) : usable);
  const title = scene.windows[0]?.title ?? "";
  const all = itemsOf(scene, scene.elements);
  secrets.learn({ credentials: [], shown: { url, title, layout: all } });

  const modal = scene.elements.some((element) => blockerOf(scene, element));
  const view = viewOf(
    { url, title, items, modal, beyond: [0, 0], cut: false },
    ({ element }) => refs.of(element),
    search,
    boxes,
  );
  const text = [view.text, ...(await notesOn(scene))].filter(Boolean).join("\n");
  if (!screenshot || scene.windows.length === 0) return { ...view, text };
  const secret = new RegExp(secrets.patterns.join("|") || "[]", "u");
  const exposed = all.filter(({ element: { parent, name, value = "" } }) => parent && secret.test(`${name}\n${value}`));
  const picture = painted(scene.picture, {
    boxes: [...exposed.map(({ box }) => box), ...unseen.boxesIn(scene)],
    width: scene.box[2],
  });
  const labels = marks ? view.elements.filter(({ box }) => area(box) > 0) : [];
  return { ...view, text, screenshot: await program.host.jpeg(withMarks(picture, labels)) };
}
