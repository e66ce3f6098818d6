import type { Pixels } from "../take/pixels.ts";
import { around } from "./host/geometry.ts";
import { elementsOf } from "./naming.ts";
import type { Program } from "./program.ts";
import { areAlike, type Frame, type Scene } from "./scene.ts";

/** Looks at one program. */
export class Camera {
  /** Tooltips come by a timer, so only a step that asks for one sees it. */
  showsTooltips = false;
  readonly #program: Program;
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
    const elements = elementsOf(await this.#program.host.tree(before.windows));
    const after = await this.frame();
    const isSteady = areAlike(before, after);
    return (this.#last = { ...(isSteady ? after : before), elements, isSteady });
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
