// Records the flows of examples/desktop, replays each, and then replays it on a program with a text changed and with a
// control missing. Run it with: npm run bench:desktop [-- --replays N] [FLOW…]
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { parse, stringify } from "yaml";

const root = join(import.meta.dirname, "..");

const mousepad = (group, line) => ({ "glib-2.0/settings/keyfile": `[org/xfce/mousepad/${group}]\n${line}\n` });
const featherpad = (group, line) => ({ "featherpad/fp.conf": `[${group}]\n${line}\n` });
const calc = (path, name, value) => ({
  "libreoffice/4/user/registrymodifications.xcu": `<?xml version="1.0" encoding="UTF-8"?>
    <oor:items xmlns:oor="http://openoffice.org/2001/registry">
      <item oor:path="/org.openoffice.Office.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>
    </oor:items>`,
});
const FORMATTING =
  "UI.CalcWindowState/UIElements/States/org.openoffice.Office.UI.WindowState:WindowStateType['private:resource/toolbar/formatobjectbar']";

/** `saved` is what each run has to leave. A fault is a folder of settings, and what its findings have to say. */
const FLOWS = {
  mousepad: {
    saved: ["letter.txt", "Dear Jürgen,\r\nthe sum is 42 €.\r\nRegards"],
    text: [mousepad("state/search", "direction=uint32 0"), /"Down" is now "Up"/],
    control: [mousepad("preferences/window", "menubar-visible=false"), /menu bar has no "Search"/],
  },
  featherpad: {
    saved: ["packing.txt", "One crate of screws\nOne crate of nails\n"],
    text: [featherpad("window", "tabPosition=2"), /"North" is now "West"/],
    control: [featherpad("window", "noMenubar=true"), /menu bar has no "File"/],
  },
  calc: {
    saved: ["prices.csv", "Net\n120\n80\n238\n"],
    text: [calc("Calc/Defaults/Sheet", "SheetPrefix", "Page"), /"Sheet1" is now "Page1"/],
    control: [calc(FORMATTING, "Visible", "false"), /there is no "Bold"/],
  },
  "month-end": { saved: ["totals.log", "total=157.75\n"] },
};

const { values, positionals } = parseArgs({
  options: { replays: { type: "string", default: "10" } },
  allowPositionals: true,
});
const folder = mkdtempSync(join(tmpdir(), "sametake-desktop-"));
cpSync(join(root, "examples/desktop"), folder, { recursive: true });
const project = readFileSync(join(folder, "sametake.yaml"), "utf8");

function run(...args) {
  const env = { ...process.env, DISPLAY: "" };
  const { stdout, stderr } = spawnSync(process.execPath, [join(root, "dist/cli/main.js"), ...args, "--json"], {
    cwd: folder,
    env,
    encoding: "utf8",
  });
  const [take] = JSON.parse(stdout).takes ?? [];
  if (!take) throw new Error(stdout + stderr);
  const findings = take.steps.flatMap(({ index, findings }) =>
    findings.map(({ message }) => `step ${index}: ${message}`),
  );
  return { ...take, told: findings.join("\n") };
}

function isGood({ verdict, told }, [file, content]) {
  if (verdict !== "passed") console.error(told);
  return verdict === "passed" && readFileSync(join(folder, "out", file), "utf8") === content;
}

function isReported(name, [files, pattern]) {
  rmSync(join(folder, "fault"), { recursive: true, force: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, "fault", path)), { recursive: true });
    writeFileSync(join(folder, "fault", path), content);
  }
  const { native, ...rest } = parse(project);
  writeFileSync(
    join(folder, "sametake.yaml"),
    stringify({ ...rest, native: { [name]: { command: native[name], config: "fault" } } }),
  );
  const { verdict, told } = run("replay", `${name}.take`);
  writeFileSync(join(folder, "sametake.yaml"), project);
  if (!pattern.test(told)) console.error(told);
  return verdict !== "passed" && pattern.test(told);
}

const rows = {};
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(FLOWS)) {
    const { saved, text, control } = FLOWS[name];
    const recorded = run("record", `${name}.yaml`);
    if (!isGood(recorded, saved)) throw new Error(`The recording of ${name} did not leave the right ${saved[0]}.`);
    const replays = Array.from({ length: Number(values.replays) }, () => {
      const result = run("replay", `${name}.take`);
      return { ms: result.ms, isGood: isGood(result, saved) };
    });
    const reported = [text, control].map((fault) => fault && isReported(name, fault));
    const passed = replays.filter((replay) => replay.isGood).length;
    const [median] = replays
      .map(({ ms }) => ms)
      .sort((a, b) => a - b)
      .slice(replays.length >> 1);
    rows[name] = {
      steps: recorded.steps.length,
      passed,
      of: replays.length,
      "replay, s": Math.round(median / 1000),
      "changed text": reported[0],
      "missing control": reported[1],
    };
    if (passed < replays.length || reported.includes(false)) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
  console.table(rows);
}
