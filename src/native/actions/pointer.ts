// What the pointer does in a desktop program.
import { area } from "../../take/boxes.ts";
import { formatDuration, milliseconds } from "../../base/duration.ts";
import { ActionError } from "../../page/errors.ts";
import { strokeOf } from "../../page/input/drag.ts";
import { DONE, Operation } from "../../page/operation.ts";
import { pause } from "../../protocol/cancel.ts";
import { SCROLL_UNTIL_TIMEOUT_MS } from "../../rules/limits.ts";
import type { ActionOf } from "../../schema/action.ts";
import type { Place } from "../../schema/target.ts";
import type { Button, Direction } from "../host/api.ts";
import { describe, explainMissing, locate, locateDrawn, namedBy } from "../locate.ts";
import { above, blockerOf, type Element, frontOf, type Scene } from "../scene.ts";
import { heldKeys, type Step } from "./step.ts";

/** What one notch of a wheel stands for in `by`, as in a browser. */
const NOTCH_PX = 120;
/** How far a notch scrolls in most toolkits: three lines. */
const SCROLLED_PX = 60;
const MOST_NOTCHES = 200;
const STRIDE_PX = 12;
const MOST_STRIDES = 20;
const STRIDE_MS = 10;

function buttonOf(button: ActionOf<"click">["button"] = "left"): Button {
  if (button === "back" || button === "forward")
    throw new ActionError("target", `A desktop program gets no "${button}" button.`);
  return button;
}

async function holding(
  step: Step,
  element: Element,
  action: ActionOf<"click" | "drag">,
  meanwhile?: () => Promise<void>,
): Promise<void> {
  await step.send({ down: buttonOf(action.button), held: heldKeys(action.modifiers) }, element.window);
  try {
    if (action.hold) await pause(milliseconds(action.hold), step.operation.signal);
    await meanwhile?.();
    await step.context.program.host.release();
  } catch (error) {
    await step.context.program.host.release(true);
    throw error;
  }
}

export function click(step: Step, action: ActionOf<"click">): Promise<void> {
  const { at, button, clicks: count = 1, modifiers, hold } = action;
  return step.on(action.click, "point", async (element, scene) => {
    if (!hold) return step.click(scene, element, { at, click: buttonOf(button), count, held: heldKeys(modifiers) });
    await step.send({ move: step.placeIn(scene, element, at) }, element.window);
    return holding(step, element, action);
  });
}

export function hover(step: Step, { hover: target, at }: ActionOf<"hover">): Promise<void> {
  return step.on(target, "point", (element, scene) =>
    step.send({ move: step.placeIn(scene, element, at) }, element.window, true),
  );
}

export function drag(step: Step, action: ActionOf<"drag">): Promise<void> {
  const { at, moves } = strokeOf(action);
  return step.on(action.drag, "point", async (element, scene) => {
    const found = action.to === undefined ? undefined : await step.find(scene, action.to, "look", "destination");
    if (found && !("value" in found)) return found;
    const to = found?.value;
    if (to && (to.away || blockerOf(scene, to)))
      return { explain: () => `${describe(to)} is not in sight, so nothing can be dropped on it.` };
    const start = step.placeIn(scene, element, at);
    const stops = [
      ...moves.map(([x, y]): Place => [start[0] + x, start[1] + y]),
      ...(to ? [step.placeIn(scene, to, action.toAt)] : []),
    ];
    await step.send({ move: start }, element.window);
    await holding(step, element, action, async () => {
      // A toolkit begins a drag only after some moves, and has to have begun it before the drop.
      for (const [index, [x, y]] of stops.entries()) {
        const [fromX, fromY] = stops[index - 1] ?? start;
        const strides = Math.min(MOST_STRIDES, Math.ceil(Math.hypot(x - fromX, y - fromY) / STRIDE_PX));
        for (let stride = 1; stride <= strides; stride++) {
          const share = stride / strides;
          await step.send({ move: [Math.round(fromX + (x - fromX) * share), Math.round(fromY + (y - fromY) * share)] });
          await (index === 0 && stride === 2 ? step.settled() : pause(STRIDE_MS, step.operation.signal));
        }
      }
      await step.settled();
      const end = stops.at(-1);
      if (end) await step.send({ move: [Math.round(end[0]), Math.round(end[1])] });
    });
    return DONE;
  });
}

export function wheel(step: Step, { wheel: target, at, by: [x, y], modifiers }: ActionOf<"wheel">): Promise<void> {
  return step.on(target, "look", async (element, scene) => {
    await step.send({ move: step.placeIn(scene, element, at) }, element.window);
    for (const [far, direction] of [
      [x, x < 0 ? "left" : "right"],
      [y, y < 0 ? "up" : "down"],
    ] as const)
      for (let left = Math.min(Math.ceil(Math.abs(far) / NOTCH_PX), MOST_NOTCHES); left > 0; left--)
        await step.send({ wheel: direction, held: heldKeys(modifiers) }, element.window);
  });
}

/** The largest pane or text of the window in front. */
function mainPane(scene: Scene): Element | undefined {
  const front = frontOf(scene);
  const panes = scene.elements.filter(
    (one) => (one.scrolls || one.role === "textbox") && [...above(one)].at(-1) === front,
  );
  return panes.sort((a, b) => area(b.box) - area(a.box))[0] ?? front;
}

export async function scroll(
  step: Step,
  { scroll: way, in: region, until, position, timeout }: ActionOf<"scroll">,
): Promise<void> {
  if (position) throw new ActionError("target", 'A desktop program cannot be scrolled to a "position". Use "until".');
  const direction: Direction = way === "top" ? "up" : way === "bottom" ? "down" : way;
  const goesOn = until !== undefined || way !== direction;
  const operation =
    goesOn && timeout === undefined ? new Operation(SCROLL_UNTIL_TIMEOUT_MS, step.operation.signal) : step.operation;
  const { camera, refs } = step.context;
  const pick = (scene: Scene): ReturnType<Step["find"]> | { value: Element } | { explain: () => string } => {
    const pane = mainPane(scene);
    return region !== undefined
      ? step.find(scene, region, "look")
      : pane
        ? { value: pane }
        : { explain: () => "the program shows no window." };
  };
  let hasMoved = false;
  await step.ready(pick, async (pane, first) => {
    // Less than a page, so that nothing is passed over.
    const page = Math.max(
      1,
      Math.floor((0.8 * pane.box[direction === "up" || direction === "down" ? 3 : 2]) / SCROLLED_PX),
    );
    for (let scene = first; ; scene = until === undefined ? scene : await camera.look()) {
      if (until !== undefined) {
        const known = locate(scene, until, "look", refs);
        const matches =
          known.length > 0 || pane.children.length > 0 ? known : await locateDrawn(scene, until, "look", refs);
        if (namedBy(until, matches).some(({ away }) => !away)) return void (hasMoved = true);
      }
      const isLate = operation.elapsed > operation.timeout;
      const moves =
        !isLate && (await step.turnWheel(scene, pane, direction, way === direction ? page : 10 * page, pane.window));
      hasMoved ||= moves;
      if (moves && goesOn) continue;
      const far = isLate ? `for ${formatDuration(operation.timeout)}` : "to the end";
      if (until !== undefined)
        throw new ActionError(
          "target",
          `Scrolled ${direction} ${far}, and ${explainMissing(scene, until, "look", refs)}`,
        );
      if (isLate) throw new ActionError("target", `Scrolled ${direction} ${far}, and did not reach the end.`);
      return undefined;
    }
  });
  if (!hasMoved) step.events.push({ code: "no-room", details: [way] });
}
