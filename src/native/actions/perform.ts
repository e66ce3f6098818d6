// Every action that a desktop program takes is done here.
import { milliseconds } from "../../base/duration.ts";
import { quote } from "../../base/text.ts";
import { isWanted } from "../../page/assertions.ts";
import { ActionError } from "../../page/errors.ts";
import { DONE } from "../../page/operation.ts";
import { pause } from "../../protocol/cancel.ts";
import { type Action, actionName, type ActionOf, usesRef } from "../../schema/action.ts";
import { pointsOf } from "../../schema/points.ts";
import { check, contentOf, subjectOf } from "./checks.ts";
import { menu, select, setChecked } from "./choose.ts";
import { answer } from "./dialogs.ts";
import { fill, press, type } from "./keyboard.ts";
import { click, drag, hover, scroll, wheel } from "./pointer.ts";
import { takesInput } from "../host/api.ts";
import type { SavedFiles } from "../saved-files.ts";
import type { Step } from "./step.ts";

function notForPrograms(what: string): ActionError {
  return new ActionError(
    "target",
    `${what} is for web pages, and this is a desktop program. "app: browser" goes on in the page.`,
  );
}

async function turnTo(step: Step, { window: wish }: ActionOf<"window">): Promise<void> {
  if (wish === "new" || wish === "isolated" || (typeof wish === "object" && "url" in wish))
    throw notForPrograms('This kind of "window"');
  const { program } = step.context;
  await step.operation.retry("target", async () => {
    const windows = (await program.windows()).filter(takesInput);
    const mains = windows.filter(({ kind }) => kind === "main");
    const titles = windows.map(({ title }) => quote(title)).join(", ") || "none";
    if (typeof wish === "object" && "title" in wish) {
      const fitting = windows.filter(({ title }) => title.toLowerCase().includes(wish.title.toLowerCase()));
      const exact = fitting.filter(({ title }) => title === wish.title);
      const [window, twin] = exact.length > 0 ? exact : fitting;
      if (!window || twin)
        return {
          explain: () =>
            `${twin ? "several windows have" : "no window has"} ${quote(wish.title)} in the title. There are ${titles}.`,
        };
      return { value: await program.raise(window) };
    }
    const window = wish === "opener" ? mains.at(-2) : wish === "close" ? windows.at(-1) : mains.at(-1);
    if (!window) return { explain: () => `there is no such window. There are ${titles}.` };
    if (wish === "opener") await program.raise(window);
    else if (wish === "close") await program.host.closeWindow(window.id);
    else await program.host.arrange(window.id, { width: wish.width, height: wish.height });
    return DONE;
  });
  step.operation.touch();
}

async function extract(step: Step, { extract: subject }: ActionOf<"extract">, saved: SavedFiles): Promise<void> {
  if (typeof subject === "object" && "response" in subject) throw notForPrograms("A response");
  step.known.output = await step.until<unknown>("target", async (scene) => {
    if (typeof subject === "object" && "download" in subject) {
      const path = saved.find(subject.download);
      return path
        ? { value: path }
        : {
            explain: () =>
              `no file with ${quote(subject.download)} in its name has been saved through a "dialog" step.`,
          };
    }
    const found = await step.find(scene, subject, "look");
    return "value" in found ? { value: contentOf(found.value) } : found;
  });
}

export async function perform(step: Step, action: Action, saved: SavedFiles): Promise<void> {
  const [point] = pointsOf(action);
  if (point) throw new ActionError("target", `The point [${point.join(", ")}] is in no window of the program.`);
  if ("scripted" in action && action.scripted) throw notForPrograms('"scripted"');
  if ("app" in action) return step.context.program.raise();
  if ("click" in action) return click(step, action);
  if ("hover" in action) return hover(step, action);
  if ("drag" in action) return drag(step, action);
  if ("wheel" in action) return wheel(step, action);
  if ("fill" in action) return fill(step, action);
  if ("type" in action) return type(step, action);
  if ("press" in action) return press(step, action);
  if ("select" in action) return select(step, action);
  if ("check" in action) return setChecked(step, action.check, isWanted(action.value));
  if ("uncheck" in action) return setChecked(step, action.uncheck, false);
  if ("menu" in action) return menu(step, action);
  if ("dialog" in action) return answer(step, action, saved);
  if ("window" in action) return turnTo(step, action);
  if ("pause" in action) return pause(milliseconds(action.pause), step.operation.signal);
  if ("extract" in action) return extract(step, action, saved);
  if ("checkpoint" in action) return undefined;
  if ("scroll" in action) return scroll(step, action);
  if (!("wait" in action || "expect" in action)) throw notForPrograms(`"${actionName(action)}"`);
  const target = subjectOf(action);
  return step.until("wait" in action ? "target" : "assertion", async (scene) => {
    if (usesRef(target)) await step.find(scene, target, "look");
    return check(scene, target, action, step.context.refs, step.reads(scene));
  });
}
