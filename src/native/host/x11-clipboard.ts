// The text on an X display's clipboard. It is with the program that copied it, which hands it out on request.
import { on } from "node:events";
import { EnvironmentError } from "../../base/errors.ts";
import { TOO_LONG } from "./api.ts";
import type { XConnection } from "./x11-connection.ts";

const SELECTION_NOTIFY = 31;
const ATOM = 4;
const PATIENCE_MS = 5000;
/** One request holds 256 kB. More would take the protocol for transfers in parts. */
const LONGEST_BYTES = 250_000;

interface SelectionEvent {
  name: string;
  time: number;
  requestor: number;
  selection: number;
  target: number;
  property: number;
}

export class XClipboard {
  readonly #x: XConnection;
  #text = Buffer.alloc(0);

  constructor(x: XConnection) {
    this.#x = x;
    x.client.on("event", (event: SelectionEvent) => void (event.name === "SelectionRequest" && this.#handOut(event)));
  }

  async read(): Promise<string | undefined> {
    const x = this.#x;
    const [clipboard, text, inParts] = await Promise.all(
      ["CLIPBOARD", "UTF8_STRING", "INCR"].map((one) => x.atom(one)),
    );
    const events = on(x.client, "event", { signal: AbortSignal.timeout(PATIENCE_MS) });
    x.tell("ConvertSelection", this.#x.hidden, clipboard, text, clipboard, 0);
    try {
      for await (const [{ name, property }] of events as AsyncIterable<[SelectionEvent]>) {
        if (name !== "SelectionNotify") continue;
        if (property === 0) return undefined;
        break;
      }
    } catch {
      // Its owner hangs, and so would not give it to any program either.
      return undefined;
    }
    const reply = await x.ask("GetProperty", 1, this.#x.hidden, clipboard, 0, 0, LONGEST_BYTES / 4);
    if (reply && (reply.type === inParts || reply.bytesAfter > 0)) return TOO_LONG;
    return reply?.data.toString();
  }

  async write(text: string): Promise<void> {
    if (Buffer.byteLength(text) > LONGEST_BYTES)
      throw new EnvironmentError(
        "clipboard",
        `The clipboard has more than ${LONGEST_BYTES / 1000} kB of text. Pass it in a file.`,
      );
    this.#text = Buffer.from(text);
    this.#x.tell("SetSelectionOwner", this.#x.hidden, await this.#x.atom("CLIPBOARD"), 0);
    await this.#x.sync();
  }

  async #handOut({ time, requestor, selection, target, property }: SelectionEvent): Promise<void> {
    const x = this.#x;
    const names = ["TARGETS", "UTF8_STRING", "text/plain;charset=utf-8"];
    const [targets, ...texts] = await Promise.all(names.map((name) => x.atom(name)));
    if (target === targets) x.tell("ChangeProperty", 0, requestor, property, ATOM, 32, [targets, ...texts]);
    else if (texts.includes(target)) x.tell("ChangeProperty", 0, requestor, property, target, 8, this.#text);
    const given = target === targets || texts.includes(target) ? property : 0;
    const event = Buffer.alloc(32);
    event[0] = SELECTION_NOTIFY;
    for (const [index, value] of [time, requestor, selection, target, given].entries())
      event.writeUInt32LE(value, 4 + 4 * index);
    x.tell("SendEvent", requestor, 0, 0, event);
  }
}
