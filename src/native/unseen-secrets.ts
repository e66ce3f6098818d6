// A secret that is typed where the tree does not tell of it can be anywhere in the pixels that then change.
import type { Box } from "../schema/evidence.ts";
import { shifted } from "./host/geometry.ts";
import { changeBetween, type Frame } from "./scene.ts";

export class UnseenSecrets {
  /** Each place counts from the corner of its window. */
  readonly #places: { window: number; box: Box }[] = [];
  /** The frame before the step under way, if that types a secret so. */
  #before: Frame | undefined;

  beginStep(before: Frame | undefined): void {
    this.#before = before;
  }

  endStep(after: Frame): void {
    this.#places.push(...this.#fresh(after));
    this.#before = undefined;
  }

  /** What has to be painted over in a frame. */
  boxesIn(frame: Frame): Box[] {
    return [...this.#places, ...this.#fresh(frame)].flatMap(({ window, box }) => {
      const own = frame.windows.find(({ id }) => id === window)?.box;
      return own ? [shifted(box, [own[0] - frame.box[0], own[1] - frame.box[1]])] : [];
    });
  }

  #fresh(frame: Frame): { window: number; box: Box }[] {
    const change = this.#before && changeBetween(this.#before.picture, frame.picture);
    const window = this.#before?.windows.findLast(({ id }) => frame.windows.some((one) => one.id === id));
    const now = frame.windows.find(({ id }) => id === window?.id);
    return change && now
      ? [{ window: now.id, box: shifted(change, [frame.box[0] - now.box[0], frame.box[1] - now.box[1]]) }]
      : [];
  }
}
