import { CommanderError } from "commander";
import { reportFailure } from "./failure.ts";
import { createProgram } from "./program.ts";

const words = process.argv.slice(2);
// After --app or --native, what follows `--` is the app's.
const end = words.includes("--") ? words.indexOf("--") : words.length;
const forApp = words.slice(0, end).some((word) => /^--(app|native)(=|$)/.test(word));
const [args, appArgs] = forApp ? [words.slice(0, end), words.slice(end + 1)] : [words, undefined];
const interruption = new AbortController();
// The first Ctrl-C lets the take be closed. A second one, with no handler left, ends the process at once.
for (const signal of ["SIGINT", "SIGTERM"] as const) process.once(signal, () => interruption.abort(signal));
// A reader such as `head` may leave early.
process.stdout.on("error", () => {});

const program = createProgram(interruption.signal, appArgs);
program.parseAsync(args, { from: "user" }).catch((error: unknown) => {
  if (interruption.signal.aborted) process.exitCode = interruption.signal.reason === "SIGINT" ? 130 : 143;
  else if (error instanceof CommanderError && (error.exitCode === 0 || args.length === 0))
    process.exitCode = args.length === 0 ? 2 : 0;
  else process.exitCode = reportFailure(error, args.includes("--json"));
});
