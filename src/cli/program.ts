import { Argument, Command, Option } from "commander";
import { VERSION } from "../base/package.ts";
import { isFolder } from "../base/paths.ts";
import { declareBench } from "./declarations/bench.ts";
import { declareCompare } from "./declarations/compare.ts";
import { declareDriver } from "./declarations/driver.ts";
import { declareExport } from "./declarations/export.ts";
import { declareExtension } from "./declarations/extension.ts";
import { addGoalFlags, addModelFlags } from "./declarations/goal-options.ts";
import { declareInit } from "./declarations/init.ts";
import { declarePatrol } from "./declarations/patrol.ts";
import { declareProxy } from "./declarations/proxy.ts";
import { declareRun } from "./declarations/run.ts";
import { declareShow } from "./declarations/show.ts";
import { declareSkills } from "./declarations/skills.ts";
import { declareTrim } from "./declarations/trim.ts";
import {
  addFlags,
  examples,
  FLAGS,
  GRID,
  LAUNCH,
  NATIVE,
  RESULTS,
  REVIEW,
  SELECTION,
  STEPS,
  wholeNumber,
  withBrowserStarting,
} from "./options.ts";

const NO_PIXELS = "judge by everything but pixels, as where they cannot be compared";

/** The commands and their flags. Each loads its own code when it runs, so that `--help` is quick. */
export function createProgram(signal: AbortSignal, appArgs?: string[]): Command {
  const program = new Command("sametake")
    .description("Record an agent's work once. Replay it without a model. See exactly what changed.")
    .version(VERSION)
    .exitOverride()
    .hook("preAction", (_, command) => {
      if (appArgs) command.setOptionValue("args", appArgs);
    })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {} })
    .addHelpText(
      "after",
      examples("demo", "init", "record ship.yaml -o ship.take", "replay ship.take --url http://127.0.0.1:3000"),
    )
    .addHelpText(
      "after",
      "\nExit status: 0 passed, 1 changed or failed, 2 bad input, 3 the environment (no browser, app or model).",
    );

  addFlags(program.command("demo"), "browser", "browserArg", "headed", "json", "report")
    .description("record a flow on the bundled app, replay it, and catch a bug in another build")
    .addHelpText("after", examples("demo", "demo --headed"))
    .action(async (flags) => (await import("./commands/demo.ts")).demo(flags, signal));

  declareInit(program, signal);

  const record = program
    .command("record")
    .description("record a flow, a model's work on a goal, or your own, into a take")
    .argument("[flow]", "a YAML or JSON flow, or a folder of them")
    .option(
      "-o, --output <file.take>",
      "where the take goes; for a folder of flows, a folder (default: beside the flow)",
    )
    .option("--watch", "record what you do in the window, in place of a flow")
    .option("--update", "replace an existing take, if this recording ends well")
    .option("--no-learn", "do not replay a flow's recording to measure what varies by itself")
    .addOption(FLAGS.url("the start URL, in place of the flow's"));
  addGoalFlags(
    addFlags(
      record,
      "device",
      "var",
      "skills",
      "verify",
      "workers",
      ...SELECTION,
      ...LAUNCH,
      ...NATIVE,
      ...GRID,
      ...STEPS,
      ...RESULTS,
    ),
  )
    .addHelpText(
      "after",
      examples(
        "record ship.yaml -o ship.take --var password=open-sesame-42",
        "record notes.yaml --app ./dist/notes --allow-main -- --demo-data",
        'record letter.yaml --native "mousepad letter.txt"',
        "record --watch --url http://127.0.0.1:8080 -o ship.take",
        "record flows/ -o takes/ --update --workers 4",
        'record --goal "Ship order A-1042 with DHL" --url http://127.0.0.1:8080 --model openai:gpt-5-mini -o ship.take',
      ),
    )
    .action(async (flow: string | undefined, flags) =>
      withBrowserStarting(flags, async () =>
        flow !== undefined && isFolder(flow)
          ? (await import("./commands/record/flow.ts")).recordAll(flow, flags, signal)
          : (await import("./commands/record/flow.ts")).record(flow, flags, signal),
      ),
    );

  const replay = program
    .command("replay")
    .description("do a take's steps again, without a model, and tell what changed")
    .argument("<take|dir...>", "takes, or folders of them")
    .addOption(FLAGS.url("move the takes to this origin or port"))
    .addOption(FLAGS.mapOrigin())
    .option("--no-pixels", NO_PIXELS)
    .option("--offline", "answer calls and forms from the take, and send no write; pages and scripts load live")
    .addOption(
      new Option("--learn", "find what varies by itself on this build, and store that in the take").conflicts([
        "offline",
        "update",
      ]),
    )
    .addOption(
      new Option("--update", "accept the changes: replace each baseline whose replay did not fail").conflicts([
        "offline",
        "failOn",
        "approve",
      ]),
    )
    .addOption(
      new Option("--repair", "let a model mend a target that finds nothing; the verdict is then changed").conflicts([
        "learn",
        "update",
      ]),
    )
    .option("--out <dir>", "where this run's takes go (default: .sametake)");
  addModelFlags(
    addFlags(
      replay,
      "var",
      "retries",
      "workers",
      ...SELECTION,
      "failOn",
      ...LAUNCH,
      ...NATIVE,
      ...GRID,
      ...STEPS,
      ...RESULTS,
      ...REVIEW,
    ),
  )
    .addHelpText(
      "after",
      examples(
        "replay ship.take",
        "replay takes/ --url https://staging.example.com --report report.html --junit junit.xml",
        "replay takes/ --tag smoke --grep-invert checkout",
        "replay takes/ --shard 1/4 --workers 2 --out results",
      ),
    )
    .action((takes, flags) =>
      withBrowserStarting(flags, async () => (await import("./commands/replay.ts")).replay(takes, flags, signal)),
    );

  addFlags(program.command("accept"), "json")
    .description("make the last replay's takes the baselines")
    .argument("[take|dir...]", "baselines, takes that a replay left, or folders of either (default: the last replay's)")
    .addHelpText("after", examples("accept", "accept ship.take", "accept downloaded-results/"))
    .action(async (takes, flags) => (await import("./commands/accept.ts")).accept(takes, flags));

  addFlags(program.command("diff"), "failOn", ...RESULTS, ...REVIEW)
    .description("compare two takes, with no browser")
    .argument("<before.take>")
    .argument("<after.take>")
    .option("--no-pixels", NO_PIXELS)
    .addHelpText("after", examples("diff ship.take .sametake/ship.take --report report.html"))
    .action(async (before, after, flags) => (await import("./commands/diff.ts")).diff(before, after, flags));

  declareCompare(program, signal);
  declareShow(program);
  declareTrim(program, signal);
  declareExport(program);
  declareRun(program, signal);
  declareSkills(program);
  declarePatrol(program, signal);
  declareProxy(program, signal);
  declareDriver(program, signal);
  declareExtension(program, signal);

  addFlags(
    program.command("snapshot").addOption(FLAGS.url("the page to open")),
    "device",
    ...LAUNCH,
    ...NATIVE,
    "window",
    "json",
  )
    .description("print what a planner sees of a page")
    .argument("[url]", "the same as --url")
    .option("--within <target>", "only this region: a name, or a target as in a flow")
    .option("--search <text>", "only the rows and controls that have this text, anywhere in the page")
    .option("--screenshot [file.jpg]", "also write a picture with the refs drawn on it (.sametake/snapshot.jpg)")
    .option("--no-marks", "write the picture with nothing drawn on it, one pixel for each CSS pixel")
    .option("--boxes", "give each control's [x, y, width, height] in the viewport")
    .addHelpText(
      "after",
      examples(
        "snapshot --url http://127.0.0.1:8080 --screenshot",
        "snapshot --attach 9222 --json",
        `snapshot --attach 9222 --within '{ role: dialog }'`,
      ),
    )
    .action(async (url, flags) => (await import("./commands/snapshot.ts")).snapshot({ url, ...flags }, signal));

  addFlags(program.command("send").addOption(FLAGS.url("a page to open first")), ...LAUNCH, "window", "json")
    .description("make one raw CDP call, and print its result")
    .argument("<method>")
    .argument("[json]", "its parameters")
    .addHelpText(
      "after",
      examples("send Browser.getVersion", `send Runtime.evaluate '{"expression":"document.title"}' --attach 9222`),
    )
    .action(async (method, json, flags) => (await import("./commands/send.ts")).send(method, json, flags, signal));

  addFlags(program.command("targets"), "attach", "attachHeader", "app", "browserArg", "json")
    .description("list the windows of a browser or app, hung ones too")
    .addHelpText("after", examples("targets --attach 9222"))
    .action(async (flags) => (await import("./commands/targets.ts")).targets(flags));

  addFlags(
    program.command("launch").addOption(FLAGS.url("a page to open")),
    "app",
    "browser",
    "browserArg",
    "headed",
    "profile",
    "json",
  )
    .description("start a browser for other tools, and keep it until Ctrl-C")
    .option("--port <n>", "its debugging port, on loopback (default: a free one)", wholeNumber)
    .addHelpText("after", examples("launch", "launch --headed --profile ~/work-profile --port 9222"))
    .action(async (flags) => (await import("./commands/launch.ts")).launch(flags, signal));

  addFlags(program.command("doctor"), ...LAUNCH, ...NATIVE, "allowMain", "inspectPort", "json")
    .description("check that this machine and project can record and replay")
    .addHelpText("after", examples("doctor", "doctor --attach 9222"))
    .action(async (flags) => (await import("./commands/doctor.ts")).doctor(flags));

  declareBench(program, signal);

  program
    .command("github", { hidden: true })
    .description("one step of the GitHub Action, which action.yml runs")
    .addArgument(new Argument("<step>").choices(["prepare", "compare", "publish"]))
    .action(async (step) => (await import("./commands/github.ts")).github(step, signal));

  return program;
}
