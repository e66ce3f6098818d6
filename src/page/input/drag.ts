// `drag`, both where the page follows the pointer and where the browser's own drag and drop takes over.
import type { Protocol } from "devtools-protocol";
import type { Action, ActionOf } from "../../schema/action.ts";
import type { Place, Target } from "../../schema/target.ts";
import { unlessGone } from "../errors.ts";
import type { Located } from "../locate/locate.ts";
import { type Attempt, DONE, type Operation } from "../operation.ts";
import type { WindowContext } from "../window-context.ts";
import type { Point } from "../world/api.ts";
import type { IsolatedWorld } from "../world/isolated-world.ts";
import { ELUSIVE, notYet } from "./input.ts";
import type { ClickOptions } from "./mouse.ts";

/** The first moves, in pixels. Browsers and libraries start a drag only after a few. */
const LIFT = [3, 8, 16];
const MOVES = 6;
const DWELL = { frames: 2, quietMs: 0, idleMs: 0, budgetMs: 400, harmlessTimers: [] };
const OUTSIDE: Point = [-1, -1];

const between = ([x, y]: Point, [toX, toY]: Point, share: number): Point => [
  x + (toX - x) * share,
  y + (toY - y) * share,
];

/** How many pixels of the tab one pixel of a document is. */
export async function scaleOf({ owner }: IsolatedWorld): Promise<number> {
  return owner ? ((await owner.world.call("frameBox", owner.id))?.scale ?? 1) * (await scaleOf(owner.world)) : 1;
}

/** Where a drag is pressed, and the moves that it names from there, in the pixels of its element's document. */
export function strokeOf({ at, by, path }: ActionOf<"drag">): { at: Place | undefined; moves: Place[] } {
  const [start, ...rest] = at ? [at, ...(path ?? [])] : (path ?? []);
  return { at: start, moves: by ? [by] : rest.map(([x, y]) => [x - (start?.[0] ?? 0), y - (start?.[1] ?? 0)]) };
}

export const moved = ([x, y]: Point, [right, down]: Place, scale: number): Point => [
  Math.round((x + right * scale) * 1000) / 1000,
  Math.round((y + down * scale) * 1000) / 1000,
];

/** The pointer with its button down. Once the browser has begun a drag and drop, that gets the events instead. */
class HeldPointer {
  position: Point;
  data: Protocol.Input.DragData | undefined;
  readonly #context: WindowContext;
  readonly #source: Located;
  readonly #press: ClickOptions;
  readonly #operation: Operation;
  #hasEntered = false;

  constructor(context: WindowContext, source: Located, start: Point, press: ClickOptions, operation: Operation) {
    this.position = start;
    this.#context = context;
    this.#source = source;
    this.#press = press;
    this.#operation = operation;
  }

  move(point: Point): Promise<void> {
    this.position = point;
    return this.data ? this.#dispatch("dragOver") : this.#mouse("mouseMoved");
  }

  release(how: "drop" | "dragCancel"): Promise<void> {
    return this.data ? this.#dispatch(how) : this.#mouse("mouseReleased");
  }

  /** Says whether the browser's drag and drop has begun. */
  async isTakenOver(): Promise<boolean> {
    if (this.#hasEntered) return true;
    if (!(await this.#source.world.call("dragging"))) return false;
    await this.#operation.retry("target", async () =>
      this.data ? DONE : { explain: () => "the browser did not start the drag." },
    );
    this.#hasEntered = true;
    await this.#dispatch("dragEnter");
    return true;
  }

  #mouse(type: "mouseMoved" | "mouseReleased"): Promise<void> {
    return this.#context.input.mouse.drag(type, this.position, this.#press, this.#operation.signal);
  }

  async #dispatch(type: Protocol.Input.DispatchDragEventRequest["type"]): Promise<void> {
    const [[x, y], { data }, { signal }] = [this.position, this, this.#operation];
    const modifiers = this.#context.input.mouse.modifiersOf(this.#press);
    if (data) await this.#context.tab.cdp.send("Input.dispatchDragEvent", { type, x, y, data, modifiers }, { signal });
  }
}

export async function drag(
  context: WindowContext,
  source: Located,
  action: ActionOf<"drag">,
  findDestination: (to: Target) => Promise<Attempt<Located>>,
  operation: Operation,
): Promise<Attempt<void>> {
  const { input, tab } = context;
  const { mouse } = input;
  const { signal } = operation;
  const found = action.to === undefined ? undefined : await findDestination(action.to);
  if (found && !("value" in found)) return found;
  const destination = found?.value;
  const dropping = { for: "drop", at: action.toAt } as const;
  const reachable = destination && (await input.reach(destination, dropping));
  if (destination && reachable?.ready === false) return notYet(destination, reachable);
  const { at, moves } = strokeOf(action);
  const scale = await scaleOf(source.world);
  const start = await input.reach(source, {
    for: "press",
    guard: true,
    at,
    path: at && moves.map((move) => moved(at, move, 1)),
  });
  if (!start.ready) return notYet(source, start);
  const inView = destination && (await input.reach(destination, { ...dropping, asItIs: true }));
  const points = moves.map((move) => moved(start.point, move, scale));
  // A place is taken as it was before the press, since the drag itself may push its element away.
  const fixedEnd = destination ? (action.toAt && inView?.ready ? inView.point : undefined) : points.at(-1);

  const pointer = new HeldPointer(context, source, start.point, action, operation);
  const findEnd = (element: Located): Promise<Point> =>
    operation
      .retry("target", async () => {
        // What is being dragged may by now hide a destination that was free, and that is still where it was.
        const now = await input.reach(element, { ...dropping, asItIs: inView?.ready });
        const usable = now.ready || !inView?.ready || now.isMoving ? now : inView;
        return usable.ready ? { value: usable.point } : notYet(element, usable);
      })
      .catch(async (error: unknown) => {
        await pointer.move(start.point);
        await pointer.release("dragCancel");
        throw error;
      });
  const stop = tab.cdp.on("Input.dragIntercepted", (event) => (pointer.data = event.data));
  await tab.cdp.send("Input.setInterceptDrags", { enabled: true }, { signal });
  try {
    operation.touch();
    await Promise.all([
      mouse.move(start.point, action, signal),
      mouse.drag("mousePressed", start.point, action, signal),
    ]);
    if (await source.world.call("unguard")) {
      await mouse.drag("mouseReleased", OUTSIDE, action, signal);
      return notYet(source, ELUSIVE);
    }
    await mouse.hold(start.point, action, signal);

    if (action.path) {
      // The page gets these moves and no others. Each is awaited, or the browser would merge those of one frame.
      for (const point of points) {
        await pointer.move(point);
        await pointer.isTakenOver();
      }
    } else {
      const aim = fixedEnd ?? (inView?.ready ? inView.point : moved(start.point, [100, 0], 1));
      const length = Math.max(1, Math.hypot(aim[0] - start.point[0], aim[1] - start.point[1]));
      for (const pixels of LIFT.filter((some) => !fixedEnd || some < length)) {
        await pointer.move(between(start.point, aim, pixels / length));
        if (await pointer.isTakenOver()) break;
      }
    }

    const from = pointer.position;
    const end = fixedEnd ?? (destination ? await findEnd(destination) : from);
    const hasArrived = action.path !== undefined && Math.hypot(end[0] - from[0], end[1] - from[1]) < 1;
    for (let count = 1; !hasArrived && count <= MOVES; count++) await pointer.move(between(from, end, count / MOVES));
    const isNative = await pointer.isTakenOver().catch(unlessGone);
    // The first move over an element only enters it, and a sortable list is deaf while it makes room.
    if (destination || isNative || !action.path) {
      const { world } = destination ?? source;
      await world.call("nextFrame").catch(unlessGone);
      await world.call("quiet", DWELL).catch(unlessGone);
      await pointer.move(end);
    }
    await pointer.release("drop");
    return DONE;
  } finally {
    stop();
    tab.cdp.send("Input.setInterceptDrags", { enabled: false }).catch(() => {});
  }
}

/** Where in its target an action presses, if it says so. */
export function pressedPlaceOf(action: Action): Place | undefined {
  if ("drag" in action) return strokeOf(action).at;
  return "at" in action && !("hover" in action || "wheel" in action) ? action.at : undefined;
}
