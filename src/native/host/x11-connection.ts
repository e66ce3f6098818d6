// The requests of the X protocol that we use, as promises.
import { type Client, createClient, type Display } from "x11";
import { EnvironmentError, messageOf } from "../../base/errors.ts";

interface Replies {
  QueryTree: { parent: number; children: number[] };
  GetWindowAttributes: { klass: number; mapState: number; overrideRedirect: number; allEventMasks: number };
  GetGeometry: { xPos: number; yPos: number; width: number; height: number; borderWidth: number };
  TranslateCoordinates: { child: number; destX: number; destY: number };
  GetProperty: { type: number; bytesAfter: number; data: Buffer };
  GetInputFocus: { focus: number };
  QueryPointer: { rootX: number; rootY: number; keyMask: number };
  GetImage: { data: Buffer };
  GetKeyboardMapping: number[][];
  GetSelectionOwner: number;
  InternAtom: number;
  GrabKey: undefined;
  GrabKeyboard: number;
  GrabPointer: number;
  QueryClientIds: { value: number[] }[];
}

type Command =
  | "ChangeKeyboardMapping"
  | "ChangeProperty"
  | "ConfigureWindow"
  | "ConvertSelection"
  | "CreateWindow"
  | "DeleteProperty"
  | "FakeInput"
  | "GrabServer"
  | "RedirectSubwindows"
  | "SendEvent"
  | "SetInputFocus"
  | "SetSelectionOwner"
  | "UngrabKey"
  | "UngrabServer";

const EXTENSIONS = { composite: "Composite", res: "X-Resource", xtest: "XTEST" };
const INPUT_ONLY = 2;
const LONGEST_PROPERTY = 1 << 20;

export class XConnection {
  readonly display: Display;
  readonly client: Client;
  readonly root: number;
  /** A window of our own, which is never shown. */
  readonly hidden: number;
  readonly size: [number, number];
  readonly #parts: object[];
  readonly #atoms = new Map<string, Promise<number>>();

  static async open(): Promise<XConnection> {
    const refuse = (why: string): EnvironmentError =>
      new EnvironmentError(
        "no-display",
        `The display ${process.env.DISPLAY} ${why}. Unset DISPLAY to get a private one.`,
      );
    const display = await new Promise<Display>((resolve, reject) => {
      createClient({ shm: false }, (error, opened) => (error ? reject(error) : resolve(opened))).on("error", reject);
    }).catch((error: unknown) => {
      throw refuse(`cannot be opened (${messageOf(error)})`);
    });
    const { client, screen } = display;
    client.once("end", () => process.exit(1));
    if (screen[0].root_depth !== 24) throw refuse("does not have 24 bits a pixel");
    const extensions = Object.entries(EXTENSIONS).map(
      ([part, name]) =>
        new Promise<object>((resolve, reject) => {
          client.require(part, (error, found) => (error ? reject(refuse(`has no ${name} extension`)) : resolve(found)));
        }),
    );
    return new XConnection(display, await Promise.all(extensions));
  }

  private constructor(display: Display, extensions: object[]) {
    const [{ root, pixel_width: width, pixel_height: height }] = display.screen;
    this.display = display;
    this.client = display.client;
    this.root = root;
    this.size = [width, height];
    this.#parts = [display.client, ...extensions];
    this.hidden = display.client.AllocID();
    this.tell("CreateWindow", this.hidden, root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, {});
  }

  /** A window may go at any time, and what is asked of it then has no reply. */
  ask<Name extends keyof Replies>(name: Name, ...args: unknown[]): Promise<Replies[Name] | undefined> {
    return this.#exchange(name, args).then(({ reply }) => reply as Replies[Name] | undefined);
  }

  async isRefused(name: keyof Replies, ...args: unknown[]): Promise<boolean> {
    return (await this.#exchange(name, args)).error !== undefined;
  }

  tell(name: Command, ...args: unknown[]): void {
    this.#call(name, args);
  }

  /** The server has then done all that it was told. */
  async sync(): Promise<void> {
    await this.ask("GetInputFocus");
  }

  atom(name: string): Promise<number> {
    const atom = this.#atoms.get(name) ?? this.ask("InternAtom", false, name).then((id) => id ?? 0);
    this.#atoms.set(name, atom);
    return atom;
  }

  async property(window: number, name: string): Promise<Buffer | undefined> {
    const reply = await this.ask("GetProperty", 0, window, await this.atom(name), 0, 0, LONGEST_PROPERTY);
    return reply?.type ? reply.data : undefined;
  }

  /** Which of these atoms a window's property lists. */
  async listed(window: number, name: string, atoms: string[]): Promise<string[]> {
    const [data, ids] = await Promise.all([
      this.property(window, name),
      Promise.all(atoms.map((one) => this.atom(one))),
    ]);
    const values = Array.from({ length: (data?.length ?? 0) >> 2 }, (_, index) => data?.readUInt32LE(4 * index));
    return atoms.filter((_, index) => values.includes(ids[index]));
  }

  /** No other client can do anything meanwhile. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    this.tell("GrabServer");
    try {
      return await work();
    } finally {
      this.tell("UngrabServer");
      await this.sync();
    }
  }

  #exchange(name: string, args: unknown[]): Promise<{ error: Error | undefined; reply: unknown }> {
    return new Promise((resolve) => {
      // With `true`, the library takes an error for handled.
      const done = (error: Error | null | undefined, reply: unknown): true => (
        resolve({ error: error ?? undefined, reply }),
        true
      );
      this.#call(name, [...args, done]);
    });
  }

  #call(name: string, args: unknown[]): void {
    const part = this.#parts.find((one) => name in one) ?? {};
    Reflect.apply(Reflect.get(part, name), part, args);
  }
}
