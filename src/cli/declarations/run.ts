import { type Command, InvalidArgumentError, Option } from "commander";
import { addFlags, examples, FLAGS, LAUNCH, NATIVE, RESULTS, STEPS, wholeNumber } from "../options.ts";

function addColumn(pair: string, others: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Write it as name=value.");
  if (Object.hasOwn(others, name)) throw new InvalidArgumentError(`"${name}" is given twice.`);
  return { ...others, [name]: value };
}

const batchOptions = (): Option[] => [
  new Option("--data <file>", "run once for each row of this CSV, JSON or JSON Lines file").conflicts([
    "times",
    "sequence",
    "range",
    "seed",
  ]),
  new Option("--decimal <mark>", "the decimal mark of the CSV's numbers").choices(["point", "comma"]),
  new Option("--times <n>", "run this many times").argParser(wholeNumber),
  new Option("--sequence <name=first>", "with --times: an input that counts up, as sku=P-001").argParser(addColumn),
  new Option("--range <name=low..high>", "with --times: an input drawn from a range").argParser(addColumn),
  new Option("--seed <text>", "for other draws from the ranges (default: 1)"),
  new Option("--workers <n>", "how many rows may run at a time (default: 1)").argParser(wholeNumber),
  new Option("--results <file.csv>", "where the rows' results go (default: in .sametake/batches)"),
  new Option("--dry-run", "check and list the rows, and run none").conflicts(["resume", "retry", "restart"]),
  new Option("--resume", "go on with a batch that was stopped").conflicts("restart"),
  new Option("--retry", "as --resume, and run the failed rows again, which may have been mended").conflicts("restart"),
  new Option("--restart", "run every row of a batch that has run before, also those that are done"),
];

export function declareRun(program: Command, signal: AbortSignal): void {
  const run = program
    .command("run")
    .description("do the work of a flow, skill or take, without comparing")
    .argument("<flow|skill|take>", "a file, or the name of a skill")
    .addOption(FLAGS.url("the start URL, in place of its own"));
  const forBatch = batchOptions();
  for (const option of forBatch) run.addOption(option.helpGroup("Batches:"));
  addFlags(run, "device", "var", "skills", "verify", ...LAUNCH, ...NATIVE, ...STEPS, ...RESULTS)
    .addHelpText(
      "after",
      examples(
        "run ship-order --var order=A-1042",
        "run flows/export.yaml --verify full --json",
        "run create-product --data products.csv --results done.csv",
        "run create-product --times 50 --sequence sku=P-001 --range price=5..50 --var name=Sample",
      ),
    )
    .action(async (subject: string, flags) =>
      forBatch.some((option) => option.attributeName() in flags)
        ? (await import("../commands/run/batch.ts")).runBatch(subject, flags, signal)
        : (await import("../commands/run/skill.ts")).run(subject, flags, signal),
    );
}
