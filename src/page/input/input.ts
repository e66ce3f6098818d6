import { milliseconds } from "../../base/duration.ts";
import { quote } from "../../base/text.ts";
import { pause } from "../../protocol/cancel.ts";
import type { CdpSession } from "../../protocol/index.ts";
import type { ActionOf } from "../../schema/action.ts";
import { parseChord } from "../../schema/keys.ts";
import { writeTarget } from "../../schema/target.ts";
import type { BrowserSession } from "../../session/browser-session.ts";
import { ActionError, unlessGone } from "../errors.ts";
import { describeMatch } from "../locate/explain-miss.ts";
import type { Located } from "../locate/locate.ts";
import { type Attempt, DONE, type Operation } from "../operation.ts";
import type { NotReady, Point, Readiness } from "../world/api.ts";
import type { Aim } from "../world/pointer-api.ts";
import { Keyboard } from "./keyboard.ts";
import { type ClickOptions, Mouse } from "./mouse.ts";

export const ELUSIVE: NotReady = { ready: false, why: "keeps getting away from under the pointer" };

export function notYet(element: Located, { why, cover }: NotReady): Attempt<never> {
  const rule =
    cover?.control && `, or have it dismissed whenever it turns up: overlays: [${writeTarget(cover.control)}]`;
  const advice = cover ? ` Close that in an earlier step${rule ?? ""}.` : "";
  return { explain: () => `${describeMatch(element)} ${why}.${advice}`, isBehindDialog: cover?.isDialog };
}

/** Does to one element what a person's hands would, if it is ready for that. Otherwise it does nothing. */
export class InputDevices {
  readonly mouse: Mouse;
  readonly keyboard: Keyboard;
  readonly #cdp: CdpSession;
  readonly #isRemote: boolean;

  constructor(cdp: CdpSession, { info: browser, remote }: BrowserSession, inputRules: number | undefined) {
    this.#isRemote = remote !== undefined;
    this.#cdp = cdp;
    this.mouse = new Mouse(cdp, browser.platform);
    this.keyboard = new Keyboard(cdp, browser, inputRules === undefined);
  }

  click(element: Located, press: ClickOptions, operation: Operation): Promise<Attempt<void>> {
    return this.#guarded(element, press.at, operation, (point) => this.mouse.click(point, press, operation.signal));
  }

  /** The browser makes the mouse events and the click of these touches itself, unless the page cancels them. */
  tap(element: Located, { at, hold }: ActionOf<"tap">, operation: Operation): Promise<Attempt<void>> {
    const { signal } = operation;
    return this.#guarded(element, at, operation, async ([x, y]) => {
      const touch = (type: "touchStart" | "touchEnd"): Promise<void> =>
        this.#cdp.send(
          "Input.dispatchTouchEvent",
          { type, touchPoints: type === "touchStart" ? [{ x, y }] : [] },
          { signal },
        );
      // Sent together, since on a busy machine the time between them would make a long press.
      const down = touch("touchStart");
      if (hold !== undefined) await down.then(() => pause(milliseconds(hold), signal));
      await Promise.all([down, touch("touchEnd")]);
    });
  }

  async #guarded(
    element: Located,
    at: Aim["at"],
    operation: Operation,
    press: (point: Point) => Promise<void>,
  ): Promise<Attempt<void>> {
    const readiness = await this.reach(element, { for: "press", guard: true, at });
    if (!readiness.ready) return notYet(element, readiness);
    operation.touch();
    // A page that is far away tells of a hit as it happens, which saves the round trip of asking afterwards.
    const hits = this.#isRemote && element.world.call("pressHits").catch(() => false);
    await press(readiness.point);
    const unguarded = element.world.call("unguard").catch(unlessGone);
    unguarded.catch(() => {});
    return !(await hits) && (await unguarded) ? notYet(element, ELUSIVE) : DONE;
  }

  async hover(element: Located, press: ClickOptions, operation: Operation): Promise<Attempt<void>> {
    const readiness = await this.reach(element, { for: "hover", at: press.at });
    if (!readiness.ready) return notYet(element, readiness);
    operation.touch();
    await this.mouse.move(readiness.point, press, operation.signal);
    return DONE;
  }

  async wheel(element: Located, turn: ActionOf<"wheel">, operation: Operation): Promise<Attempt<void>> {
    const readiness = await this.reach(element, { for: "wheel", at: turn.at });
    if (!readiness.ready) return notYet(element, readiness);
    operation.touch();
    await this.mouse.wheel(readiness.point, turn.by, turn, operation.signal);
    // The compositor scrolls first, and the page learns of it with the next frame.
    await element.world.call("nextFrame");
    await element.world.call("nextFrame");
    return DONE;
  }

  async pressOn(element: Located, keys: string, operation: Operation): Promise<Attempt<void>> {
    const focus = await element.world.call("focus", element.id, "keep");
    if (!focus.ready) return notYet(element, focus);
    await this.press(keys, operation);
    return DONE;
  }

  async press(keys: string, operation: Operation, only?: "down" | "up"): Promise<void> {
    const chord = parseChord(keys);
    if ("problem" in chord) throw new ActionError("target", `Cannot press ${quote(keys)}: ${chord.problem}`);
    operation.touch();
    await (only ? this.keyboard[only]([chord.key], operation.signal) : this.keyboard.press(chord, operation.signal));
  }

  /** A point in the tab's viewport that hits the element, through every frame around it. */
  async reach({ world, id, part, was }: Located, aim: Aim): Promise<Readiness> {
    let readiness = await world.call("reach", id, { ...aim, part, was });
    for (let { owner } = world; owner && readiness.ready; { owner } = owner.world) {
      readiness = await owner.world.call("throughFrame", owner.id, readiness.point);
    }
    if (!readiness.ready && world.owner && aim.guard) await world.call("unguard");
    return readiness;
  }
}
