import type { TakeResult } from "../diff/result.ts";
import { judgeTake } from "../diff/verdict.ts";
import type { AppWindow } from "../page/app-window.ts";
import type { Page } from "../page/page.ts";
import type { OwnPlanner, Proposal } from "../recorder/planner.ts";
import { Recording, type RecordingSetup } from "../recorder/recording.ts";
import { readTake } from "../take/reader.ts";
import type { End } from "../take/records.ts";

/** Records all that a planner proposes, and judges the take. */
export async function recordWith(
  window: Page | AppWindow,
  planner: OwnPlanner<Proposal>,
  setup: RecordingSetup,
  onEnd?: (end: End) => void,
): Promise<TakeResult> {
  const recording = await Recording.start(window, { opening: planner.opening, shownWith: planner.shownWith, ...setup });
  await recording.follow(planner, setup.signal).finally(() => recording.close());
  const take = readTake(recording.file);
  if (take.end) onEnd?.(take.end);
  const result = judgeTake(take);
  return recording.file === setup.path
    ? result
    : {
        ...result,
        notices: [...result.notices, `${setup.path} is as it was, because this recording did not end well.`],
      };
}
