// What an agent may learn of a desktop program without acting.
import { area } from "../take/boxes.ts";
import type { WindowQueries } from "../page/app-window.ts";
import { unlessRefused } from "../page/locate/query.ts";
import { queryOf } from "../page/locate/resolve-target.ts";
import { type Assessment, byText, HARMLESS, ifDestroys, worst } from "../page/view/action-risk.ts";
import type { Alternatives } from "../page/world/page-data-api.ts";
import { declines } from "../rules/risk.ts";
import { type Action, targetOf, withTarget } from "../schema/action.ts";
import { pointIn, pointsOf } from "../schema/points.ts";
import type { Place, Target } from "../schema/target.ts";
import { check, subjectOf } from "./actions/checks.ts";
import { buttonFor, dialogIn } from "./actions/dialogs.ts";
import { holds } from "./host/geometry.ts";
import { locate, namedBy, type Purpose } from "./locate.ts";
import { above, below, type Element, isFileDialog, onScreen, type Scene, textIn, wordsOn } from "./scene.ts";
import type { ProgramContext } from "./actions/step.ts";

const LIST = /^(table|tree|treegrid|listbox)$/;

const purposeOf = (action: Action): Purpose =>
  "fill" in action || "type" in action ? "edit" : "select" in action ? "choose" : "click" in action ? "point" : "look";

/** The smallest element at a point of the frame, and the place in it. */
function elementAt(scene: Scene, point: Place | undefined): { element: Element; at: Place } | undefined {
  const place = point && onScreen(scene, point);
  const window = place && scene.windows.findLast(({ box }) => holds(box, place))?.id;
  const there = scene.elements.filter(
    (one) => place && one.window === window && one.role !== "generic" && holds(one.box, place),
  );
  const element = there.toReversed().sort((a, b) => area(a.box) - area(b.box))[0];
  return place && element && { element, at: [place[0] - element.box[0], place[1] - element.box[1]] };
}

function pinned(scene: Scene, action: Action, refTo: (element: Element) => Target): Action {
  const start = pointIn(targetOf(action));
  const found = elementAt(scene, start);
  const takesPlace = ["click", "hover", "drag", "wheel"].some((name) => name in action);
  const own = found ? Object.assign(withTarget(action, refTo(found.element)), takesPlace && { at: found.at }) : action;
  if (!("drag" in own)) return own;
  const end = elementAt(scene, pointIn(own.to));
  const path =
    found && start && own.path?.map(([x, y]): Place => [found.at[0] + x - start[0], found.at[1] + y - start[1]]);
  return { ...own, ...(path && { path }), ...(end && { to: refTo(end.element), toAt: end.at }) };
}

const textsIn = (element: Element): string[] =>
  below(element)
    .filter(({ children }) => children.length === 0)
    .map(wordsOn)
    .filter(Boolean);

/** A button in a dialog does what the dialog asks about. */
function byButton({ name, hint, ...element }: Element): Assessment {
  if (declines(name)) return { ...HARMLESS, words: name, name };
  const asking = [...above({ name, ...element })].find(
    ({ role, children }) =>
      role === "alertdialog" || (role === "dialog" && children.every((one) => /^(text|img|button)$/.test(one.role))),
  );
  const question = asking
    ? [
        byText(
          asking.children
            .filter(({ role }) => role === "text")
            .map(wordsOn)
            .join(" "),
        ),
      ]
    : [];
  const found = { ...worst([byText(name), byText(hint ?? ""), ...question]), name };
  return /^(checkbox|radio|option|tab|cell)$/.test(element.role) ? ifDestroys(found) : found;
}

function assess(scene: Scene, action: Action, [element]: Element[]): Assessment {
  const dialog = dialogIn(scene);
  if ("menu" in action) return worst([action.menu].flat().map(byText));
  if ("select" in action) return ifDestroys(worst([action.option].flat().map(byText)));
  if ("click" in action || "check" in action) {
    const { name, text, contains } = queryOf(targetOf(action) ?? {});
    return element ? byButton(element) : byText(name ?? text ?? contains ?? "");
  }
  const focused = scene.elements.find(({ isFocused }) => isFocused);
  if ("dialog" in action && dialog && !isFileDialog(dialog) && (action.dialog === "accept" || action.text)) {
    const button = buttonFor(dialog, action.text);
    return button ? byButton(button) : byText(textIn(dialog));
  }
  const key = "press" in action ? action.press : "type" in action && /[\r\n]/.test(action.value) ? "Enter" : "";
  if (/(^|\+)Del(ete)?$/i.test(key))
    return focused && /^(cell|option|tree\w*|table|listbox)$/.test(focused.role) ? byText("Delete") : HARMLESS;
  if (!/(^|\+)(Enter|Return|Space)$/i.test(key)) return HARMLESS;
  return focused && /^(button|menuitem)/.test(focused.role)
    ? byButton(focused)
    : dialog && !isFileDialog(dialog)
      ? byText(textIn(dialog))
      : HARMLESS;
}

function alternativesOf(scene: Scene, element: Element): Alternatives {
  const lists = scene.elements.filter(({ role }) => LIST.test(role));
  const line = [element, ...above(element)];
  const groups = lists
    .filter((list) => list !== element && line.includes(list))
    .map((list) => ({
      items: list.children.map((item) => (item.children.length > 0 ? textsIn(item) : [wordsOn(item)])),
      index: list.children.findIndex((item) => line.includes(item)),
      kind: "records" as const,
      place: `table ${lists.indexOf(list)}`,
    }));
  const beside = element.parent?.role === "toolbar" ? [] : (element.parent?.children ?? []);
  const buttons = beside.filter((one) => one !== element && one.role === "button").map(({ name }) => name);
  return { role: element.role, name: element.name, groups, buttons };
}

export function queriesOf({ camera, refs }: ProgramContext, url: string): WindowQueries {
  const named = async (target: Target | undefined, purpose: Purpose): Promise<Element[]> => {
    const find = (scene: Scene): Element[] =>
      target === undefined ? [] : namedBy(target, locate(scene, target, purpose, refs));
    return (await camera.recall().then(find).catch(unlessRefused)) ?? [];
  };
  const elementsFor = (action: Action): Promise<Element[]> => named(targetOf(action), purposeOf(action));
  return {
    pin: async (action) =>
      pointsOf(action).length === 0
        ? action
        : pinned(await camera.recall(), action, (element) => ({ ref: refs.of(element) })),
    assess: async (action) => assess(await camera.recall(), action, await elementsFor(action)),
    async read() {
      const { elements } = await camera.recall();
      const lists = elements.filter(({ role }) => LIST.test(role));
      const rest = elements.filter(
        (one) => one.children.length === 0 && ![...above(one)].some((outer) => lists.includes(outer)),
      );
      return [
        ...lists.map((list, index) => ({ place: `table ${index}`, texts: textsIn(list) })),
        { place: "page", texts: rest.map(wordsOn).filter(Boolean) },
      ];
    },
    async alternatives(action) {
      const scene = await camera.recall();
      const targets = [targetOf(action), "drag" in action ? action.to : undefined].filter(
        (target) => target !== undefined,
      );
      const found = await Promise.all(targets.map((target) => named(target, purposeOf(action))));
      return found.map(([element, twin]) => (element && !twin ? alternativesOf(scene, element) : undefined));
    },
    count: async (action) => (await elementsFor(action)).length,
    matchesIn: async (action) => ({
      matches: (await elementsFor(action)).map((one) => ({ ref: refs.of(one), name: one.name })),
      elsewhere: 0,
    }),
    whatShows: async () => undefined,
    async holds(condition) {
      const attempt = await check(await camera.recall(), subjectOf(condition), condition, refs, true);
      return "isAmbiguous" in attempt ? undefined : "value" in attempt;
    },
    window: () => () => ({ url, isCurrent: true }),
  };
}
