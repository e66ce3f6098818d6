// Real input on an X display. The server is held from the check until the event is out, so no window can come between.
import { setTimeout as sleep } from "node:timers/promises";
import type { Place } from "../../schema/target.ts";
import type { InputEvent, Obstacle } from "./api.ts";
import { common, holds } from "./geometry.ts";
import type { XConnection } from "./x11-connection.ts";
import type { XKeyboard } from "./x11-keyboard.ts";
import type { XWindows } from "./x11-windows.ts";

const [KEY_PRESS, BUTTON_PRESS, MOTION] = [2, 4, 6];
const BUTTONS = { left: 1, middle: 2, right: 3 };
const WHEEL = { up: 4, down: 5, left: 6, right: 7 };
const MODIFIER_MASKS: Record<string, number> = { Shift: 1, Control: 4, Alt: 8, Meta: 64 };
const ASYNC = 1;
const ALREADY_GRABBED = 1;
const NUM_LOCK = 16;
/** GTK can take two clicks in one millisecond for single ones. */
const CLICK_GAP_MS = 15;

type Press = [type: number, detail: number];

export class XInput {
  readonly #x: XConnection;
  readonly #windows: XWindows;
  readonly #keyboard: XKeyboard;
  /** What a `down` has left pressed. */
  #pressed: Press[] = [];
  #pressedAt: Place | undefined;
  /** Where we last put the pointer. */
  #pointer: Place | undefined;

  constructor(x: XConnection, windows: XWindows, keyboard: XKeyboard) {
    this.#x = x;
    this.#windows = windows;
    this.#keyboard = keyboard;
  }

  async send(event: InputEvent, window: number | undefined): Promise<Obstacle | undefined> {
    const presses = await this.#pressesOf(event);
    if (!presses) return "no-key";
    return this.#x.exclusively(async () => {
      const obstacle = await this.#obstacleTo(event, window, presses);
      if (obstacle) return obstacle;
      if ("move" in event) this.#pointer = event.move;
      // Somebody may have moved the mouse since.
      if (!("key" in event)) this.#x.tell("FakeInput", MOTION, 0, 0, this.#x.root, ...(this.#pointer ?? []));
      const times = "click" in event ? event.count : 1;
      for (let count = times; count > 0; count--) {
        for (const press of presses) this.#fake(press);
        if ("down" in event) [this.#pressed, this.#pressedAt] = [presses, this.#pointer];
        else this.#letGo(presses);
        if (count > 1) await this.#x.sync().then(() => sleep(CLICK_GAP_MS));
      }
      return undefined;
    });
  }

  async release(cancels = false): Promise<void> {
    const [escape] = (cancels && this.#pressed.length > 0 && (await this.#keyboard.codesOf("Escape"))) || [];
    if (escape !== undefined) {
      // A drag and drop holds the keyboard, and Escape ends it. Any other drag ends where it began.
      const [hasKeyboard] = await this.#grabs();
      if (hasKeyboard) for (const type of [KEY_PRESS, KEY_PRESS + 1]) this.#fake([type, escape]);
      this.#x.tell("FakeInput", MOTION, 0, 0, this.#x.root, ...(this.#pressedAt ?? []));
    }
    this.#letGo(this.#pressed.splice(0));
    await this.#x.sync();
  }

  #fake([type, detail]: Press): void {
    this.#x.tell("FakeInput", type, detail, 0, this.#x.root, 0, 0);
  }

  #letGo(presses: Press[]): void {
    for (const [type, detail] of presses.toReversed()) this.#fake([type + 1, detail]);
  }

  async #pressesOf(event: InputEvent): Promise<Press[] | undefined> {
    if ("move" in event) return [];
    const codes = new Set<number>();
    for (const key of "key" in event ? [...event.held, event.key] : event.held) {
      const own = await this.#keyboard.codesOf(key);
      if (!own) return undefined;
      for (const code of own) codes.add(code);
    }
    const keys = Array.from(codes, (code): Press => [KEY_PRESS, code]);
    if ("key" in event) return keys;
    const button = "wheel" in event ? WHEEL[event.wheel] : BUTTONS["click" in event ? event.click : event.down];
    return [...keys, [BUTTON_PRESS, button]];
  }

  async #obstacleTo(event: InputEvent, window: number | undefined, presses: Press[]): Promise<Obstacle | undefined> {
    const x = this.#x;
    const point = "move" in event ? event.move : "key" in event ? undefined : this.#pointer;
    const [stack, hit, state] = await Promise.all([
      this.#windows.stack(),
      point && x.ask("TranslateCoordinates", x.root, x.root, ...point),
      x.ask("QueryPointer", x.root),
    ]);
    const focused = await this.#windows.focused(stack);
    const atPoint = stack.find(({ frame }) => frame === hit?.child);
    const layer = "key" in event ? focused : window ? stack.find(({ own }) => own?.id === window) : atPoint;
    if (!layer?.own)
      return !stack.some(({ own }) => own) ? "gone" : "key" in event ? "behind" : window ? "gone" : "elsewhere";
    const { box, kind, id } = layer.own;
    const above = stack.slice(stack.indexOf(layer) + 1);
    if (above.some((other) => !other.own && !other.isDock && common(other.box, box))) return "covered";
    if (!focused?.own) return "behind";
    if ("key" in event && window !== undefined && id !== window) return "other-window";
    const mayGrab = this.#pressed.length > 0 || stack.some(({ own }) => own?.kind === "popup");
    if (!mayGrab && (await this.#grabs()).includes(true)) return "grabbed";
    if (!("key" in event)) {
      const isThere = atPoint === layer || ("move" in event && atPoint?.own?.kind === "notice");
      if (!point || !isThere || !holds(box, point) || !holds([0, 0, ...x.size], point)) return "elsewhere";
    }
    if ("move" in event) return undefined;
    // Caps Lock, a second layout or a finger on a key would make another event of ours.
    const { keyMask = 0 } = state ?? {};
    if ((keyMask & ~NUM_LOCK) !== 0) return "keys-held";
    if ("key" in event) return (await this.#isShortcut(event, presses, keyMask)) ? "shortcut" : undefined;
    if (!("wheel" in event) && layer !== focused && kind !== "popup" && !(await this.#windows.isManaged()))
      this.#windows.focus(id);
    return undefined;
  }

  /**
   * Whether a program has grabbed the keyboard, and the pointer, and so gets their events wherever those are. The server
   * tells that before it refuses a grab for a window that is not shown, so asking disturbs nobody.
   */
  async #grabs(): Promise<boolean[]> {
    const x = this.#x;
    const asked = [
      x.ask("GrabKeyboard", x.hidden, 0, 0, ASYNC, ASYNC),
      x.ask("GrabPointer", x.hidden, 0, 0, ASYNC, ASYNC, 0, 0, 0),
    ];
    return (await Promise.all(asked)).map((status) => status === ALREADY_GRABBED);
  }

  /** Whether the desktop has taken a key for itself, which shows in that we cannot. */
  async #isShortcut({ key, held }: { key: string; held: string[] }, presses: Press[], locks: number): Promise<boolean> {
    if (held.length === 0 && key.length === 1) return false;
    const mask = held.reduce((all, one) => all | (MODIFIER_MASKS[one] ?? 0), locks);
    const code = presses.at(-1)?.[1];
    const isTaken = await this.#x.isRefused("GrabKey", this.#x.root, 0, mask, code, ASYNC, ASYNC);
    this.#x.tell("UngrabKey", this.#x.root, code, mask);
    return isTaken;
  }
}
