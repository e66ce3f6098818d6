// What an action would set off in the page, and how risky that is.
import {
  declines,
  highest,
  isDangerous,
  type Risk,
  riskOfAddress,
  riskOfMarkup,
  riskOfText,
} from "../../rules/risk.ts";
import { type Action, type ActionOf, clicksOrTaps, targetOf } from "../../schema/action.ts";
import type { Dialog } from "../../schema/evidence.ts";
import type { Target } from "../../schema/target.ts";
import { unlessGone } from "../errors.ts";
import { moved, scaleOf, strokeOf } from "../input/drag.ts";
import { isSame, type Located } from "../locate/locate.ts";
import { elementAtPoint, refTo } from "../locate/points.ts";
import { elementsFor } from "../locate/query.ts";
import { queryOf } from "../locate/resolve-target.ts";
import type { WindowContext } from "../window-context.ts";
import type { Trigger } from "../world/page-data-api.ts";

export interface Assessment {
  risk: Risk;
  /** The words that show the risk, or else the name of what is set off. */
  words: string;
  /** The name of the control that it sets off. */
  name?: string | undefined;
  /** The page treats it as grave: it asks first, or draws the button as dangerous. */
  warns?: boolean;
}

export const HARMLESS: Assessment = { risk: "none", words: "" };
const ENTER = /(^|\+)((Numpad)?Enter|Return|\n)$/i;
const SPACE = /(^|\+)(Space| )$/i;
const DELETE = /(^|\+)(Del(ete)?|Backspace)$/i;

export const byText = (words: string): Assessment => ({ risk: riskOfText(words), words });

export function worst(assessments: Assessment[]): Assessment {
  const risk = highest(...assessments.map((one) => one.risk));
  return {
    ...(assessments.find((one) => one.risk === risk) ?? HARMLESS),
    warns: assessments.some(({ warns }) => warns),
  };
}

/** Choosing "Pay by card" or ticking "Send me news" does nothing yet. Choosing "Delete" arms a button such as "Go". */
export const ifDestroys = (assessment: Assessment): Assessment =>
  assessment.risk === "destroys" ? assessment : { risk: "none", words: assessment.words, name: assessment.name };

/** A link to `/checkout` opens a page, and a form that goes to `/checkout/address` pays nothing. */
function byAddress(url: string, submits: boolean): Assessment {
  const last = riskOfAddress(
    `/${
      url
        .replace(/[?#].*/s, "")
        .split("/")
        .findLast(Boolean) ?? ""
    }`,
  );
  return submits && isDangerous(last)
    ? { risk: last, words: url }
    : ifDestroys({ risk: riskOfAddress(url), words: url });
}

function byTrigger(trigger: Trigger | undefined): Assessment {
  if (!trigger) return HARMLESS;
  const { name, texts, markup, url, submits, warns } = trigger;
  if (declines(name)) return { risk: "none", words: name, name };
  const byMarkup = ifDestroys({ risk: riskOfMarkup(markup), words: name });
  const found = worst([{ ...byText(name), warns }, ...texts.map(byText), byMarkup, byAddress(url ?? "", submits)]);
  return { ...found, name };
}

function byDialog({ dialog, text }: ActionOf<"dialog">, open: Dialog | undefined): Assessment {
  if (dialog === "dismiss" || !open || /^(alert|beforeunload)$/.test(open.type)) return HARMLESS;
  const button = open.buttons ? (text ?? open.buttons[0] ?? "") : "";
  if (declines(button)) return HARMLESS;
  return worst([{ ...byText(open.message), warns: open.type === "confirm" }, byText(button)]);
}

async function byKey(context: WindowContext, action: ActionOf<"press" | "type">): Promise<Assessment> {
  const isPress = "press" in action;
  const enters = isPress ? ENTER.test(action.press) : /[\r\n]/.test(action.value);
  if (!enters && !(isPress && (SPACE.test(action.press) || DELETE.test(action.press)))) return HARMLESS;
  const [element] = await elementsFor(context, action);
  const focused = element
    ? [element]
    : await Promise.all(
        context.worlds.all().map(async (world) => {
          const holdsFocus = world.isTop || (await world.call("hasFocus").catch(unlessGone));
          return { world, id: holdsFocus ? await world.call("focused").catch(unlessGone) : undefined };
        }),
      );
  const assessments = focused.map(async ({ world, id }): Promise<Assessment | undefined> => {
    if (id === undefined) return undefined;
    if (!isPress || !DELETE.test(action.press))
      return byTrigger(await world.call("trigger", id, enters ? "enter" : "click"));
    const { role = "" } = (await world.call("fingerprint", id)) ?? {};
    return /^(row|listitem|option|treeitem|listbox|grid|tree)$/.test(role) ? byText("Delete") : undefined;
  });
  return worst((await Promise.all(assessments.map((one) => one.catch(unlessGone)))).filter((one) => one !== undefined));
}

async function byClick(context: WindowContext, action: Action): Promise<Assessment> {
  const [element] = await elementsFor(context, action);
  if (!element) {
    // It may yet come while the action waits for it.
    const { name, text, contains, label, testId, css } = queryOf(targetOf(action) ?? {});
    return byText(name ?? text ?? contains ?? label ?? testId ?? css ?? "");
  }
  const assessment = byTrigger(await element.world.call("trigger", element.id, "click").catch(unlessGone));
  return /^(checkbox|radio|option|tab)$/.test(element.role) ? ifDestroys(assessment) : assessment;
}

/** The element on which a drag would end as the page is now, unless it only draws, slides or resizes. */
async function endOf(context: WindowContext, source: Located, action: ActionOf<"drag">): Promise<Target | undefined> {
  const { worlds, input } = context;
  const { at, moves } = strokeOf(action);
  const start = await input.reach(source, { for: "hover", at, asItIs: true });
  // One that has yet to be scrolled to may end on itself.
  if (!start.ready) return refTo(worlds, source);
  if ((await elementAtPoint(worlds, start.point))?.isDraggedInPlace) return undefined;
  const end = await elementAtPoint(worlds, moved(start.point, moves.at(-1) ?? [0, 0], await scaleOf(source.world)));
  return end && refTo(worlds, end);
}

async function byDrag(context: WindowContext, action: ActionOf<"drag">): Promise<Assessment> {
  const [source] = await elementsFor(context, action);
  const end = action.to ?? (source && (await endOf(context, source, action).catch(unlessGone)));
  if (end === undefined) return HARMLESS;
  const [destination] = await elementsFor(context, { hover: end });
  // A press and a release on one element are a click.
  if (source && destination && isSame(source, destination)) return byClick(context, { click: end });
  return { ...ifDestroys(await byClick(context, { hover: end })), name: undefined };
}

export async function assess(context: WindowContext, action: Action): Promise<Assessment> {
  if ("menu" in action) return worst([action.menu].flat().map(byText));
  if ("dialog" in action) return byDialog(action, context.dialogs.open);
  if (context.dialogs.open) return HARMLESS;
  if ("goto" in action) return byAddress(action.goto, false);
  if (clicksOrTaps(action)) return byClick(context, action);
  if ("check" in action) return ifDestroys(await byClick(context, action));
  if ("drag" in action) return byDrag(context, action);
  if ("select" in action) return ifDestroys(worst([action.option].flat().map(byText)));
  return "press" in action || "type" in action ? byKey(context, action) : HARMLESS;
}
