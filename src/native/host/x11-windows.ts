// The windows on an X display: whose each is, how they are stacked, and which has the focus.
import type { Box } from "../../schema/evidence.ts";
import type { Place } from "../../schema/target.ts";
import { type ScreenWindow, takesInput } from "./api.ts";
import type { Processes } from "./processes.ts";
import type { XConnection } from "./x11-connection.ts";

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const LOCAL_CLIENT_PID = 2;
const SUBSTRUCTURE_NOTIFY = 1 << 19;
const SUBSTRUCTURE_REDIRECT = 1 << 20;
const REVERT_TO_PARENT = 2;
const CLIENT_MESSAGE = 33;
/** A window manager obeys a request to activate a window if it comes from a pager. */
const FROM_PAGER = 2;
const TYPE = "_NET_WM_WINDOW_TYPE_";
const TYPES = ["DIALOG", "UTILITY", "TOOLTIP", "SPLASH", "DND", "DOCK"].map((type) => TYPE + type);

/** A child of the root. Under a window manager that is a `frame` around the program's window. */
export interface Layer {
  frame: number;
  box: Box;
  isDock: boolean;
  /** Missing where it is another program's. */
  own: ScreenWindow | undefined;
}

export class XWindows {
  readonly #x: XConnection;
  readonly #processes: Processes;
  /** Without a window manager: the window that was last in front. */
  #front: number | undefined;

  constructor(x: XConnection, processes: Processes) {
    this.#x = x;
    this.#processes = processes;
  }

  /** All that is shown, from back to front. */
  async stack(): Promise<Layer[]> {
    const { children = [] } = (await this.#x.ask("QueryTree", this.#x.root)) ?? {};
    return (await Promise.all(children.map((frame) => this.#layerOf(frame)))).filter((layer) => layer !== undefined);
  }

  /** The layer that keys go to. Without a window manager nobody else gives the focus to a window that has opened. */
  async focused(stack: Layer[]): Promise<Layer | undefined> {
    const frame = await this.#frameOf((await this.#x.ask("GetInputFocus"))?.focus ?? 0);
    const focused = stack.find((layer) => layer.frame === frame);
    const front = stack.findLast(({ own }) => own && takesInput(own));
    const isDue = focused ? focused.own !== undefined && front?.frame !== this.#front : true;
    if (!front || !isDue || (await this.isManaged())) return focused;
    this.#front = front.frame;
    this.focus(front.frame);
    return front;
  }

  focus(window: number): void {
    this.#x.tell("SetInputFocus", window, REVERT_TO_PARENT);
  }

  async isManaged(): Promise<boolean> {
    const { allEventMasks = 0 } = (await this.#x.ask("GetWindowAttributes", this.#x.root)) ?? {};
    return (allEventMasks & SUBSTRUCTURE_REDIRECT) !== 0;
  }

  async raise(window: number): Promise<void> {
    this.#x.tell("ConfigureWindow", window, { stackMode: 0 });
    if (await this.isManaged()) await this.#message(this.#x.root, window, "_NET_ACTIVE_WINDOW", FROM_PAGER);
    else this.focus(window);
    await this.#x.sync();
  }

  /** As the button in a title bar does, so that the program may ask first. */
  async close(window: number): Promise<void> {
    await this.#message(window, window, "WM_PROTOCOLS", await this.#x.atom("WM_DELETE_WINDOW"));
    await this.#x.sync();
  }

  async #message(to: number, window: number, type: string, first: number): Promise<void> {
    const event = Buffer.alloc(32);
    event.set([CLIENT_MESSAGE, 32]);
    for (const [index, value] of [window, await this.#x.atom(type), first].entries())
      event.writeUInt32LE(value, 4 + 4 * index);
    this.#x.tell("SendEvent", to, 0, to === window ? 0 : SUBSTRUCTURE_NOTIFY | SUBSTRUCTURE_REDIRECT, event);
  }

  async #frameOf(window: number): Promise<number | undefined> {
    // The numbers 0 and 1 stand for no window, and for whichever is under the pointer.
    const parent = window > 1 ? (await this.#x.ask("QueryTree", window))?.parent : undefined;
    return parent === this.#x.root ? window : parent && this.#frameOf(parent);
  }

  /** A window manager marks the program's window inside its frame with WM_STATE. */
  async #clientIn(windows: number[], depth = 0): Promise<number | undefined> {
    const states = await Promise.all(windows.map((window) => this.#x.property(window, "WM_STATE")));
    const client = windows.find((_, index) => states[index]);
    if (client !== undefined || windows.length === 0 || depth === 2) return client;
    const trees = await Promise.all(windows.map((window) => this.#x.ask("QueryTree", window)));
    return this.#clientIn(
      trees.flatMap((tree) => tree?.children ?? []),
      depth + 1,
    );
  }

  async #layerOf(frame: number): Promise<Layer | undefined> {
    const x = this.#x;
    const attributes = await x.ask("GetWindowAttributes", frame);
    if (attributes?.mapState !== VIEWABLE || attributes.klass !== INPUT_OUTPUT) return undefined;
    const id = (attributes.overrideRedirect ? undefined : await this.#clientIn([frame])) ?? frame;
    // The server knows which process made a window. What the window says of itself may be missing or wrong.
    const [outer, inner, corner, owners, types, modal, leader, title, oldTitle, extents] = await Promise.all([
      x.ask("GetGeometry", frame),
      x.ask("GetGeometry", id),
      x.ask("TranslateCoordinates", id, x.root, 0, 0),
      x.ask("QueryClientIds", [{ client: id, mask: LOCAL_CLIENT_PID }]),
      x.listed(id, "_NET_WM_WINDOW_TYPE", TYPES),
      x.listed(id, "_NET_WM_STATE", ["_NET_WM_STATE_MODAL"]),
      x.property(id, "WM_TRANSIENT_FOR"),
      x.property(id, "_NET_WM_NAME"),
      x.property(id, "WM_NAME"),
      x.property(id, "_GTK_FRAME_EXTENTS"),
    ]);
    // Toolkits keep windows of one pixel for their grabs.
    if (!outer || !inner || !corner || outer.width * outer.height <= 1) return undefined;
    const is = (...names: string[]): boolean => names.some((name) => types.includes(TYPE + name));
    const box: Box = [corner.destX, corner.destY, inner.width, inner.height];
    const [pid = 0] = owners?.[0]?.value ?? [];
    const framed = leader || is("DIALOG", "UTILITY") ? "dialog" : "main";
    const kind = is("TOOLTIP", "SPLASH", "DND") ? "notice" : attributes.overrideRedirect ? "popup" : framed;
    const isOwn = this.#processes.has(pid) && box[0] + box[2] > 0 && box[1] + box[3] > 0;
    const shadow: Place | undefined =
      extents?.length === 16 ? [extents.readUInt32LE(0), extents.readUInt32LE(8)] : undefined;
    const name = title?.toString() ?? oldTitle?.toString("latin1") ?? "";
    return {
      frame,
      box: [outer.xPos, outer.yPos, outer.width + 2 * outer.borderWidth, outer.height + 2 * outer.borderWidth],
      isDock: is("DOCK"),
      own: isOwn ? { id, pid, title: name, box, kind, isModal: modal.length > 0, shadow } : undefined,
    };
  }
}
