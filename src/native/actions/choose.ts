// Picking from menus and lists, and ticking boxes, in a desktop program.
import { quote } from "../../base/text.ts";
import { ActionError } from "../../page/errors.ts";
import { type Attempt, DONE } from "../../page/operation.ts";
import type { ActionOf } from "../../schema/action.ts";
import type { Target } from "../../schema/target.ts";
import { describe, isCalled, locateDrawn } from "../locate.ts";
import { below, type Element, type Frame, rootOf, type Scene, wordsOn } from "../scene.ts";
import { heldKeys, type Step } from "./step.ts";

const LISTED_AT_MOST = 25;
const MENU_BAR_PX = 32;
const CHOICE = /^(menuitem\w*|option|tab|treeitem|cell)$/;

const popupsIn = ({ windows }: Frame): number[] => windows.filter(({ kind }) => kind === "popup").map(({ id }) => id);
const inPopup = (scene: Scene, depth: number): Element[] =>
  scene.elements.filter(({ window, role }) => window === popupsIn(scene).at(depth) && CHOICE.test(role));

/** A button that is named only by a label is a combo box in all but its role. */
const opensList = ({ role, name, label }: Element): boolean =>
  role === "combobox" || (role === "button" && name === label);

function oneOf(items: Element[], wanted: string, where: string): Attempt<Element> {
  const [item, twin] = isCalled(wanted, items, (one) => [one.name, wordsOn(one)]);
  if (item && !twin) return { value: item };
  const names = items.map(wordsOn).filter(Boolean);
  const listed =
    names
      .slice(0, LISTED_AT_MOST)
      .map((name) => quote(name))
      .join(", ") + (names.length > LISTED_AT_MOST ? " and more" : "");
  return {
    explain: () => `${where} has ${twin ? "more than one" : "no"} ${quote(wanted)}.${listed && ` It has ${listed}.`}`,
  };
}

/** Where the tree tells nothing of a menu, its words are read. */
async function itemIn(
  step: Step,
  scene: Scene,
  items: Element[],
  wanted: string,
  where: string,
  window: number | undefined,
): Promise<Attempt<Element>> {
  if (items.length > 0 || window === undefined || !step.reads(scene)) return oneOf(items, wanted, where);
  // The words of a menu bar stand so close that they are read as one phrase.
  const [, top = 0] = scene.windows.find(({ id, kind }) => id === window && kind === "main")?.box ?? [0, Infinity];
  const drawn = await locateDrawn(scene, top === Infinity ? wanted : { contains: wanted }, "point", step.context.refs);
  const [item, twin] = isCalled(wanted, drawn).filter((one) => one.window === window && one.box[1] < top + MENU_BAR_PX);
  return item && !twin ? { value: item } : oneOf([], wanted, where);
}

/** An action that fails leaves no menu open. */
async function closingPopups(step: Step, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const isOwnFault =
      error instanceof ActionError && error.kind === "target" && step.operation.touchedAfter !== undefined;
    const count = async (): Promise<number> => popupsIn(await step.settled()).length;
    for (let tries = 0; isOwnFault && tries < 10 && (await count()) > 0; tries++) await step.key("Escape");
    throw error;
  }
}

export function menu(step: Step, { menu: item }: ActionOf<"menu">): Promise<void> {
  const path = typeof item === "string" ? item.split(/\s*[>›→]\s*/) : item;
  return closingPopups(step, async () => {
    /** How many menus were open before the last click. A context menu is open from the start. */
    let open: number | undefined;
    for (const [level, name] of path.entries()) {
      const pick = (scene: Scene): Promise<Attempt<Element>> => {
        const popups = popupsIn(scene);
        if (open !== undefined)
          return itemIn(
            step,
            scene,
            inPopup(scene, open),
            name,
            `the menu ${quote(path.slice(0, level).join(" > "))}`,
            popups[open],
          );
        const bar = scene.elements.filter(({ parent }) => parent?.role === "menubar");
        if (popups.length > 0 && isCalled(name, inPopup(scene, -1)).length > 0)
          return itemIn(step, scene, inPopup(scene, -1), name, "the open menu", undefined);
        const main = scene.windows[0]?.id;
        return itemIn(
          step,
          scene,
          bar,
          name,
          "the menu bar",
          rootOf(scene, main ?? 0)?.children.length === 0 ? main : undefined,
        );
      };
      const act = async (element: Element, scene: Scene): Promise<void> => {
        open = popupsIn(scene).indexOf(element.window) + 1;
        // A click would close a menu that is open already.
        if (level < path.length - 1 && below(element).some(({ window }) => window !== element.window)) return;
        await step.click(scene, element);
        if (level < path.length - 1) await step.settled();
      };
      await step.ready(pick, act, level === 0 ? step.operation : step.anew());
    }
  });
}

export async function select(step: Step, { select: target, option }: ActionOf<"select">): Promise<void> {
  const options = [option].flat();
  let list: Element | undefined;
  await step.on(target, "choose", async (element, scene) => {
    if (!opensList((list = element)))
      return element.children.length > 0 ? DONE : { explain: () => `${describe(element)} has nothing to choose from.` };
    if (options.length !== 1) throw new ActionError("target", `${describe(element)} takes one option.`);
    // The field of a combo box takes a click for itself, and its arrow is at the end.
    await step.click(scene, element, { at: [element.box[2] - 8, element.box[3] >> 1] });
    await step.settled();
    return DONE;
  });
  const { key, role } = list as Element;
  const isPopup = opensList(list as Element);
  const where = describe(list as Element);
  const itemsOf = (scene: Scene): Element[] =>
    isPopup
      ? inPopup(scene, -1)
      : scene.elements
          .filter((one) => one.key === key)
          .flatMap(below)
          .filter((one) =>
            role === "tablist" ? one.role === "tab" && one.parent?.key === key : CHOICE.test(one.role),
          );
  await closingPopups(step, async () => {
    for (const [index, wanted] of options.entries())
      await step.ready(
        (scene) => itemIn(step, scene, itemsOf(scene), wanted, where, isPopup ? popupsIn(scene).at(-1) : undefined),
        (item, scene) => step.click(scene, item, { held: index > 0 ? heldKeys("ControlOrMeta") : [] }),
        step.anew(),
      );
  });
}

export async function setChecked(step: Step, target: Target, wanted: boolean): Promise<void> {
  let clicked: Element | undefined;
  await step.on(target, "check", async (element, scene) => {
    if (element.isChecked === undefined)
      return { explain: () => `${describe(element)} is not something that can be checked.` };
    if (element.isChecked === wanted) return DONE;
    if (element.role.endsWith("radio") && !wanted)
      throw new ActionError("target", "A radio button cannot be unchecked. Check another one of its group.");
    clicked = element;
    return step.click(scene, element);
  });
  if (!clicked) return;
  const { key } = clicked;
  await step.settled();
  // The click is never repeated. An item that has gone with its menu did take it.
  await step.until(
    "target",
    ({ elements }) => {
      const now = elements.find((one) => one.key === key);
      return now?.isChecked === !wanted
        ? { explain: () => `${describe(now)} was clicked, and is still ${wanted ? "not " : ""}checked.` }
        : DONE;
    },
    step.anew(),
  );
}
