import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadProject } from "../../src/config/project.ts";
import { firstProgram, programsOf } from "../../src/runner/programs.ts";
import { addressOf, isProgramAddress, nameOf } from "../../src/schema/programs.ts";
import { folderWith } from "../support/folder.ts";

const projectWith = (yaml) => loadProject(join(folderWith({ "sametake.yaml": yaml }), "flow.yaml"));
const brief = (programs) => programs.map(({ name, command, join }) => `${name}: ${command ?? `join ${join}`}`);

test.for([
  ["native: /usr/bin/mousepad notes.txt", ["mousepad: /usr/bin/mousepad notes.txt"]],
  [`native: 'LANG=C "/opt/My App/Desk.exe" -x'`, ['Desk: LANG=C "/opt/My App/Desk.exe" -x']],
  ["native: { join: Acme CRM }", ["Acme CRM: join Acme CRM"]],
  ["native: { calc: localc, crm: { join: acme } }", ["calc: localc", "crm: join acme"]],
])("%s names its programs", ([yaml, expected]) => {
  expect(brief(projectWith(yaml).native)).toEqual(expected);
});

test.for([
  ["native: { browser: firefox }", 'cannot call a program "browser"'],
  ["native: { a: { command: x, join: y } }", 'needs either a "command"'],
  ["native: { a: { join: y, env: { A: b } } }", 'only with a "command"'],
  ["native: { a: { comand: x } }", "comand"],
  ["native: [mousepad, localc]", "by their names"],
])("%s is refused", ([yaml, message]) => {
  expect(() => projectWith(yaml)).toThrow(message);
});

test("flags come before the project, and may pick or replace its programs", () => {
  const project = projectWith("native: { calc: localc, editor: mousepad }");
  const given = (options) => brief(programsOf(options, project));
  expect(given({ native: "Editor", args: ["a b"] })).toEqual(["editor: mousepad 'a b'", "calc: localc"]);
  expect(given({ native: ["editor=featherpad", "GDK_SCALE=2 gimp"] })).toEqual([
    "editor: featherpad",
    "gimp: GDK_SCALE=2 gimp",
    "calc: localc",
  ]);
  expect(() => given({ native: ["vim a", "vim b"] })).toThrow('Two programs are called "vim"');
});

test.for([
  ["native: a", {}, undefined, "a"],
  ["native: a\nurl: localhost:1", {}, undefined, undefined],
  ["native: a\nurl: localhost:1", {}, { app: "a" }, "a"],
  ["native: a\nurl: localhost:1", { native: "b" }, undefined, "b"],
  ["native: a", { native: "b" }, { app: "Browser" }, undefined],
  ["native: a", { url: "localhost:1" }, { app: "a" }, undefined],
] as const)("with %j, %j and %j, a run begins in %s", ([yaml, options, first, expected]) => {
  expect(firstProgram(options, projectWith(yaml), first)).toBe(expected);
});

test("any command has a name without its folder, and any name an address", () => {
  const isSound = (command) => {
    const name = nameOf({ command });
    return !/[/\\]/.test(name) && isProgramAddress(addressOf(name)) && URL.canParse(addressOf(name));
  };
  fc.assert(fc.property(fc.string({ unit: "grapheme" }), isSound), { seed: 18, numRuns: 500 });
});
