import type { Command } from "commander";
import { addFlags, examples, FLAGS, LAUNCH, NATIVE, STEPS, wholeNumber } from "../options.ts";

export function declareTrim(program: Command, signal: AbortSignal): void {
  const trim = program
    .command("trim")
    .description("drop a take's dead ends and detours, if a run without them does the same")
    .argument("<take>")
    .option("-o, --output <file.take>", "write the shorter take to this new file (default: replace the take)")
    .option("--tries <n>", "how many sets of steps may be tried", wholeNumber, 8)
    .addOption(FLAGS.url("run at this origin or port; the take keeps its own"))
    .addOption(FLAGS.mapOrigin());
  addFlags(trim, "var", ...LAUNCH, ...NATIVE, ...STEPS.filter((flag) => flag !== "wire"), "json")
    .addHelpText("after", examples("trim ship.take", "trim ship.take -o short.take --var password=open-sesame-42"))
    .action(async (take: string, flags) => (await import("../commands/trim.ts")).trimTake(take, flags, signal));
}
