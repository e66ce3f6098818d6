import { type Command, InvalidArgumentError, Option } from "commander";
import { addFlags, examples, FLAGS, LAUNCH, NATIVE, PERMISSIONS, STEPS } from "../options.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_IDLE_MS = 24 * 3_600_000;

const ACTIONS = `
Actions, as in a flow. A target is a ref (e12), a name or text (Save), or {role, name, text, contains, label, within}:
  click: e12                  {fill: e3, value: "text"}      {select: e4, option: DHL}
  press: Enter                {type: e3, value: "text"}      check: e5, uncheck: e5
  hover: e12                  {drag: e3, to: e7}             {scroll: down, in: e6, until: "text"}
  goto: /orders               history: back                  window: {title: Help}
  dialog: accept              wait: {text: Saved}            {upload: e8, files: a.png}
  expect: {text: Shipped, within: {role: row, text: A-1042}} {extract: {role: status}, as: message}
  {click: e12, clicks: 2}     {click: e12, button: right}    press: Control+A
  expect: {contains: Ship}    {expect: e3, value: "text"}    {expect: {role: dialog}, state: hidden}
  click: {point: [320, 95]}   {click: e12, hold: 800ms}      {wheel: e6, by: [0, 120]}, pause: 500ms
  {drag: {point: [40, 90]}, to: {point: [200, 90]}}          {drag: {point: [40, 90]}, path: [[60, 95], [80, 120]]}
  app: calc, app: browser     menu: File > Open              {dialog: accept, files: a.csv}
  {use: ship-order, with: {order: A-1042}}, after open --skills DIR

A point is in the pixels of look --no-marks, and is stored as the element there and the place in it.
The reply has the lines of the view that came (+), changed (~) or are gone, or else the whole view.`;

const skills = (): Option => new Option("--skills <dir>", "offer the skills of this folder to the agent");

function idleTime(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h)$/i.exec(text) ?? [];
  const ms = Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0);
  if (!(ms > 0 && ms <= LONGEST_IDLE_MS)) throw new InvalidArgumentError("Give a time like 90s or 15m, up to 24h.");
  return ms;
}

/** The commands with which an outside agent drives. */
export function declareDriver(program: Command, signal: AbortSignal): void {
  const load = (): Promise<typeof import("../commands/driver.ts")> => import("../commands/driver.ts");
  const named = (command: string): Command =>
    program
      .command(command)
      .addOption(
        new Option("--name <name>", "which page, where several are open").env("SAMETAKE_NAME").default("default"),
      );

  const open = named("open")
    .description("open a page for do and look, and record it until close")
    .argument("[url]", "the same as --url")
    .addOption(FLAGS.url("the page to open (default: that of sametake.yaml)"))
    .option("-o, --output <file.take>", "where the take goes; close can say that too")
    .option("--update", "let close replace an existing take")
    .addOption(
      new Option("--idle <duration>", "close after this long without a command")
        .argParser(idleTime)
        .default(15 * 60_000, "15m"),
    );
  addFlags(open.addOption(skills()), "verify", "device", ...PERMISSIONS, "var", ...LAUNCH, ...NATIVE, ...STEPS, "json")
    .addHelpText(
      "after",
      examples("open http://127.0.0.1:8080 --var password=open-sesame-42", "open --app ./dist/notes --name notes"),
    )
    .action(async (url, flags) => (await load()).open({ url, ...flags }, signal));

  addFlags(named("do"), "json")
    .description("do actions on the open page, and print what changed")
    .argument("[action...]", "YAML or JSON; several stop at the first that fails (default: stdin)")
    .addHelpText("after", ACTIONS)
    .addHelpText(
      "after",
      examples(
        "do 'click: {ref: e12}'",
        "do 'fill: e3, value: ${password}' 'press: Enter'",
        "do 'expect: {text: Shipped}'",
      ),
    )
    .action(async (words, flags) => (await load()).doActions(words, flags, signal));

  addFlags(named("look"), "json")
    .description("print the whole view of the open page")
    .option("--within <target>", "only this region: a ref, a name, or a target as in a flow")
    .option("--search <text>", "only the rows and controls that have this text, anywhere in the page")
    .option("--screenshot [file.jpg]", "also write a picture with the refs drawn on it (default: in .sametake)")
    .option("--no-marks", "write the picture with nothing drawn on it, one pixel for each CSS pixel")
    .option("--boxes", "give each control's [x, y, width, height] in the viewport")
    .addHelpText("after", examples("look", "look --search A-1042", "look --within '{role: dialog}' --screenshot"))
    .action(async (flags) => (await load()).look(flags, signal));

  addFlags(named("close"), "json")
    .description("close the open page, and save its take")
    .option("-o, --output <file.take>", "where the take goes (default: as open was told, or in .sametake/drafts)")
    .option("--update", "replace an existing take")
    .addOption(new Option("--discard", "keep no take").conflicts(["output", "update"]))
    .addHelpText("after", examples("close -o ship.take", "close --discard"))
    .action(async (flags) => (await load()).close(flags, signal));

  const mcp = program
    .command("mcp")
    .description("offer open, do, look, close and replay to an MCP client, on stdio")
    .option("--project <dir>", "work in this folder, for a client that starts its servers elsewhere")
    .addOption(FLAGS.url("the page that open begins with (default: that of sametake.yaml)"));
  addFlags(mcp.addOption(skills()), "verify", "device", ...PERMISSIONS, "var", ...LAUNCH, ...NATIVE, ...STEPS)
    .addHelpText("after", examples("mcp", "mcp --project ~/shop --url http://127.0.0.1:8080", "mcp --app ./dist/notes"))
    .action(async (flags) => (await import("../commands/mcp.ts")).mcp(flags, signal));
}
