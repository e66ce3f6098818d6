import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { openTake } from "../support/take.ts";
import { linesOf, PARCELS, parcels, PASSED } from "./parcels.ts";

test("a replay tells a changed text, a missing control, a crash and an early end", async () => {
  const app = parcels([{ click: "Book", timeout: "1500ms" }]);
  expect(await app.record()).toMatchObject(PASSED);
  expect(await app.replay()).toMatchObject(PASSED);
  const told = async (build) => {
    const { verdict, findings } = await app.replay(build);
    return [verdict, findings.join("\n")];
  };
  expect(await told("other-text")).toEqual(["changed", '"Booked" is now "Reserved"']);
  expect(await told("no-button")).toEqual([
    "failed",
    expect.stringMatching(/button "Book" is gone.*there is no "Book"/s),
  ]);
  expect(await told("crash")).toEqual(["failed", '"parcels" crashed, with SIGSEGV.']);
  expect(await told("quits")).toEqual([
    "changed",
    "The program has ended with status 0, where in the take it is running.",
  ]);
});

test("a key is not sent into a dialog that the recording did not have, and a skill can recover from it", async () => {
  const app = parcels([{ click: "Book" }, { press: "Enter" }]);
  await app.record();
  const { verdict, findings } = await app.replay("nags");
  expect([verdict, findings.at(-1)]).toEqual(["failed", expect.stringContaining('would now go to dialog "Question"')]);
  expect(findings[0]).toBe('The dialog "Question" opens, which it did not.');
  expect(app.log().join()).not.toContain("answered");

  const recover = { on: "dialog", steps: [{ dialog: "accept", text: "Not now" }] };
  const steps = [{ click: "Book" }, { click: "Discard", timeout: "200ms" }, { dialog: "accept" }];
  writeFileSync(join(app.folder, "flow.yaml"), stringify({ recover, steps }));
  expect((await app.record("nags", "--update")).verdict).toBe("passed");
  expect(app.log().slice(-2)).toEqual(["answered Not now", "answered Discard"]);
});

test("a dialog over a masked window is reported", async () => {
  const app = parcels([{ click: "Book" }], { flow: { mask: [{ role: "application" }] } });
  await app.record();
  expect((await app.replay("nags")).findings[0]).toBe('The dialog "Question" opens, which it did not.');
});

test("typing stops when a dialog comes, and the row of a batch that has touched a program is then unknown", async () => {
  const flow = { inputs: { name: {} } };
  const app = parcels([{ type: "Recipient", value: "${name}\n\n" }], { flow, files: { "rows.csv": "name\nAda\n" } });
  await app.run(["run", "flow.yaml", "--data", "rows.csv", "--results", "results.csv"], "nags");
  expect(linesOf(app.folder, "results.csv")[1]).toMatch(/unknown.*has come in front of the one that the keys are for/);
  expect(app.log()).toEqual([]);
});

test("a take starts no program: a replay has to be given one", async () => {
  const app = parcels([{ expect: "Ready" }], { project: { native: undefined } });
  await app.record("", "--native", `desk=${PARCELS}`);
  expect(openTake(app.take).steps[0].action).toEqual({ app: "desk" });
  const { status, stderr } = await app.run(["replay", "flow.take"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('--native "desk=COMMAND"')]);
  expect(await app.replay("", "--native", PARCELS)).toMatchObject(PASSED);
  writeFileSync(join(app.folder, "sametake.yaml"), stringify({ native: { desk: PARCELS } }));
  expect((await app.run(["replay", "flow.take", "--native", "new-build"])).stderr).toContain(
    "write it as desk=new-build",
  );
});

test("a program that does not start is told by its own words", async () => {
  const { status, stderr } = await parcels([{ click: "Book" }]).run([
    "record",
    "flow.yaml",
    "--native",
    "no-such-program",
  ]);
  expect([status, stderr]).toEqual([
    3,
    expect.stringMatching(/ended with status 127, and opened no window.*not found/s),
  ]);
});
