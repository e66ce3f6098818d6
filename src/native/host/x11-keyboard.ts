// Which key of an X display gives a character.
import { setTimeout as sleep } from "node:timers/promises";
import type { XConnection } from "./x11-connection.ts";

/** From X11's keysymdef.h. */
const KEYSYMS: Record<string, number> = {
  Backspace: 0xff08,
  Tab: 0xff09,
  Clear: 0xff0b,
  Enter: 0xff0d,
  Pause: 0xff13,
  Escape: 0xff1b,
  Space: 0x20,
  Home: 0xff50,
  ArrowLeft: 0xff51,
  ArrowUp: 0xff52,
  ArrowRight: 0xff53,
  ArrowDown: 0xff54,
  PageUp: 0xff55,
  PageDown: 0xff56,
  End: 0xff57,
  Insert: 0xff63,
  ContextMenu: 0xff67,
  Help: 0xff6a,
  Delete: 0xffff,
  Shift: 0xffe1,
  Control: 0xffe3,
  Alt: 0xffe9,
  Meta: 0xffeb,
  ...Object.fromEntries(Array.from({ length: 24 }, (_, index) => [`F${index + 1}`, 0xffbe + index])),
};
const UNICODE_KEYSYMS = 0x1000000;
/** A program asks what a key means only when it gets to its event, so a lent key keeps its meaning for a while. */
const LOAN_MS = 300;

function keysymOf(key: string): number | undefined {
  const point = /^\P{Cc}$/u.test(key) ? key.codePointAt(0) : undefined;
  return point === undefined ? KEYSYMS[key] : point < 0x100 ? point : UNICODE_KEYSYMS + point;
}

export class XKeyboard {
  readonly #x: XConnection;
  readonly #isBusy: () => boolean;
  #rows: number[][] | undefined;
  /** The unused keys that stand for characters which the layout lacks, oldest first, with when each was last pressed. */
  readonly #lent = new Map<number, number>();

  constructor(x: XConnection, isBusy: () => boolean) {
    this.#x = x;
    this.#isBusy = isBusy;
    x.client.on("event", ({ name }: { name: string }) => {
      if (name === "MappingNotify") this.#rows = undefined;
    });
  }

  /** The codes to press for a key, with that of Shift first if it takes that. */
  async codesOf(key: string): Promise<number[] | undefined> {
    const keysym = keysymOf(key);
    if (keysym === undefined) return undefined;
    const { min_keycode: first, max_keycode: last } = this.#x.display;
    const rows = (this.#rows ??= (await this.#x.ask("GetKeyboardMapping", first, last - first + 1)) ?? []);
    const codeAt = (level: number, wanted: number | undefined): number | undefined => {
      const index = rows.findIndex((row) => row[level] === wanted);
      return index < 0 ? undefined : first + index;
    };
    const [plain, shifted, shift] = [codeAt(0, keysym), codeAt(1, keysym), codeAt(0, KEYSYMS.Shift)];
    if (plain !== undefined && this.#lent.delete(plain)) this.#lent.set(plain, performance.now());
    if (plain !== undefined) return [plain];
    if (shifted !== undefined && shift !== undefined) return [shift, shifted];
    // Qt takes the first code for no key at all.
    const free = rows.findLastIndex((row) => row.every((one) => one === 0));
    const code = free > 0 ? first + free : await this.#oldestLoan();
    if (code === undefined) return undefined;
    this.#lent.delete(code);
    this.#lent.set(code, performance.now());
    await this.#map(code, keysym);
    return [code];
  }

  async restore(): Promise<void> {
    for (let code; (code = await this.#oldestLoan()) !== undefined; this.#lent.delete(code)) await this.#map(code, 0);
  }

  async #oldestLoan(): Promise<number | undefined> {
    const [[code, pressedAt = 0] = []] = this.#lent;
    const age = (): number => performance.now() - pressedAt;
    if (code !== undefined) while (age() < (this.#isBusy() ? 10 * LOAN_MS : LOAN_MS)) await sleep(20);
    return code;
  }

  async #map(code: number, keysym: number): Promise<void> {
    // With one symbol alone, the server would make a pair of lower and upper case of it.
    this.#x.tell("ChangeKeyboardMapping", code, 2, [keysym, keysym]);
    this.#rows = undefined;
    await this.#x.sync();
  }
}
