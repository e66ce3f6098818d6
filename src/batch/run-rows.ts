// Runs the rows of a batch that have not been begun.
import { rmSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { faultOf } from "../runner/fault.ts";
import type { RunOptions } from "../runner/options.ts";
import { Runner } from "../runner/runner.ts";
import type { Batch } from "./batch.ts";
import type { JournalEntry } from "./journal.ts";
import { CHECK_THE_APP, entryOf } from "./row-status.ts";
import type { Row } from "./rows.ts";
import { Worker } from "./worker.ts";

export interface RunRowsOptions extends RunOptions {
  workers?: number | undefined;
  /** No row begins after it. Those under way are finished. */
  signal: AbortSignal;
  onRow(row: Row, entry: JournalEntry): void;
}

/** Throws where no other row could run either. `hasOwnUrl` is whether the start URL differs from row to row. */
async function runRow(batch: Batch, row: Row, worker: Worker, hasOwnUrl: boolean): Promise<JournalEntry> {
  const { journal } = batch;
  const { job, number } = row;
  const [path, start] = [batch.takeOf(row), performance.now()];
  const reached: { page?: boolean; end?: JournalEntry } = {};
  const end = (entry: JournalEntry): JournalEntry => {
    reached.end = { ...entry, ms: Math.round(performance.now() - start) };
    journal.write(reached.end);
    if (entry.status === "done" || entry.status === "skipped") rmSync(path, { force: true });
    return reached.end;
  };
  journal.write({ row: number, status: "begun" });
  try {
    const entry = await worker.withWindow(job, async ({ window, setup }) => {
      reached.page = true;
      const result = await job.record(window, path, setup);
      return end(entryOf(number, result, window.isLost));
    });
    if (entry.status === "failed" || entry.status === "unknown") await worker.forget();
    return entry;
  } catch (error) {
    const { code, message } = faultOf(error);
    if (!reached.page && !(hasOwnUrl && code === "unreachable")) {
      journal.write({ row: number, status: "pending" });
      throw error;
    }
    const status = !reached.page || error instanceof InputError ? "failed" : "unknown";
    const entry =
      reached.end ??
      end({ row: number, status, error: status === "unknown" ? `${message} ${CHECK_THE_APP}` : message });
    if (code === "file-system") throw error;
    // The browser may be what broke.
    await worker.forget();
    await worker.close();
    return entry;
  }
}

/** Work is done on the app's data as it is, so the project's `before` is not run. */
export async function runRows(batch: Batch, options: RunRowsOptions): Promise<void> {
  const { workers = 1, signal } = options;
  const queue = batch.rows.filter(({ number }) => batch.journal.of(number).status === "pending");
  const first = queue[0]?.job;
  if (!first) return;
  const hasOwnUrl = batch.rows.some(({ job }) => job.url !== first.url);
  const errors: unknown[] = [];
  const next = (): Row | undefined => (signal.aborted || errors.length > 0 ? undefined : queue.shift());
  await using runner = new Runner({ ...options, keepData: true });
  const work = async (): Promise<void> => {
    await using worker = new Worker(runner);
    try {
      for (let row = next(); row; row = next()) options.onRow(row, await runRow(batch, row, worker, hasOwnUrl));
    } catch (error) {
      errors.push(error);
    }
  };
  const attached = await runner.givenBrowser();
  if (first.url !== undefined || !attached) await runner.serve(first);
  await runner.renewSignIn(first).finally(() => runner.closeBrowsers());
  await Promise.all(Array.from({ length: Math.min(workers, queue.length) }, work));
  if (errors.length > 0) throw errors[0];
}
