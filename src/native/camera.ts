import { quote } from "../base/text.ts";
import { ActionError } from "../page/errors.ts";
import { unlessAborted } from "../session/with-reconnect.ts";
import type { Pixels } from "../take/pixels.ts";
import type { TreeNode } from "./host/api.ts";
import { around } from "./host/geometry.ts";
import { elementsOf } from "./naming.ts";
import type { Program } from "./launch/program.ts";
import { areAlike, type Frame, type Scene } from "./scene.ts";

const HUNG_MS = 30_000;
const STILL_HUNG_MS = 500;

export const notResponding = (name: string): ActionError =>
  new ActionError("navigation", `${quote(name)} does not respond.`);

/** Looks at one program. */
export class Camera {
  /** Tooltips come by a timer, so only a step that asks for one sees it. */
  showsTooltips = false;
  /** Those of the step under way. */
  signal: AbortSignal = new AbortController().signal;
  patience = 0;
  readonly #program: Program;
  #unanswered: Promise<unknown> | undefined;
  #picture: Pixels = { width: 0, height: 0, data: new Uint8Array() };
  #last: Scene | undefined;

  constructor(program: Program) {
    this.#program = program;
  }

  async frame(): Promise<Frame> {
    const all = (await this.#program.windows()).filter(({ kind }) => kind !== "notice" || this.showsTooltips);
    const first = Math.max(
      0,
      all.findLastIndex(({ kind }) => kind === "main"),
    );
    const windows = all.slice(first);
    this.#picture = (await this.#program.host.frame(windows)) ?? this.#picture;
    const others = all.slice(0, first).filter(({ kind }) => kind === "main");
    return { windows, others, box: around(windows.map(({ box }) => box)), picture: this.#picture };
  }

  async look(): Promise<Scene> {
    const before = await this.frame();
    const nodes = await this.#read(before);
    if (!nodes) return (this.#last = { ...before, elements: [], isSteady: false, isHung: true });
    const elements = elementsOf(nodes);
    const after = await this.frame();
    const isSteady = areAlike(before, after);
    return (this.#last = { ...(isSteady ? after : before), elements, isSteady });
  }

  /** A program that is busy answers when it is done. One that has let a reading run out is not waited for again. */
  async #read({ windows }: Frame): Promise<TreeNode[] | undefined> {
    const isOver = (reading: Promise<unknown>, ms: number): Promise<boolean> => {
      const deadline = AbortSignal.timeout(ms);
      return unlessAborted(
        reading.then(() => {}),
        AbortSignal.any([this.signal, deadline]),
      ).then(
        () => true,
        (error: unknown) => (deadline.aborted ? false : Promise.reject(error)),
      );
    };
    if (this.#unanswered && !(await isOver(this.#unanswered, STILL_HUNG_MS))) return undefined;
    const reading = this.#program.host.tree(windows);
    this.#unanswered = (await isOver(reading, Math.max(this.patience, HUNG_MS))) ? undefined : reading;
    return this.#unanswered ? undefined : reading;
  }

  /** The last scene, if the program still looks the same. Reading a large tree takes most of a second. */
  async recall(): Promise<Scene> {
    const last = this.#last;
    return last?.isSteady && areAlike(last, await this.frame()) ? last : this.look();
  }

  /** Input may change the tree and not the pixels. */
  forget(): void {
    this.#last = undefined;
  }
}
