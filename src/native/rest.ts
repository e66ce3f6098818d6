// Waits until a program's pixels stay as they are, and its threads sleep.
import { pause } from "../protocol/cancel.ts";
import type { Box } from "../schema/evidence.ts";
import type { Camera } from "./camera.ts";
import type { Program } from "./launch/program.ts";
import { areAlike, type Frame } from "./scene.ts";

const POLL_MS = 25;
const BRIEF = { quiet: 75, limit: 1500 };
/** A program that computes for longer than this without drawing is taken to do so always. */
const LONGEST_WORK_MS = 15_000;

export interface Resting {
  /** How long nothing may happen. */
  quiet: number;
  /** How long pixels that keep changing are waited for. */
  limit: number;
  /** Places in the frame that may change. */
  ignored?: Box[];
}

export class RestWatcher {
  readonly #program: Program;
  readonly #camera: Camera;
  #isAlwaysBusy = false;

  constructor(program: Program, camera: Camera) {
    this.#program = program;
    this.#camera = camera;
  }

  /** Gives whether it came to rest. A thread that waits for a core counts as busy, so a slow machine is given its time. */
  async wait({ quiet, limit, ignored }: Resting, signal: AbortSignal): Promise<boolean> {
    const start = performance.now();
    let [frame, stirredAt, drewAt] = [await this.#camera.frame(), start, start];
    for (let calmPolls = 0; calmPolls < 2 || performance.now() - stirredAt < quiet; calmPolls++) {
      await pause(POLL_MS, signal);
      const isBusy = !this.#isAlwaysBusy && (await this.#program.host.isBusy());
      const [earlier, now] = [frame, performance.now()];
      frame = await this.#camera.frame();
      if (!areAlike(earlier, frame, ignored)) drewAt = now;
      if (isBusy || drewAt === now) [stirredAt, calmPolls] = [performance.now(), -1];
      if (drewAt === now && now - start > limit) return false;
      if (now - drewAt > LONGEST_WORK_MS) this.#isAlwaysBusy = true;
    }
    return true;
  }

  /** Between two parts of one action. */
  async brief(signal: AbortSignal): Promise<Frame> {
    await this.wait(BRIEF, signal);
    return this.#camera.frame();
  }
}
