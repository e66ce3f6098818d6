import { expect, test } from "vitest";
import { evidenceOf, foldersOf } from "../../src/native/evidence.ts";
import { Refs } from "../../src/native/locate.ts";
import { elementsOf } from "../../src/native/naming.ts";
import { resolveTarget } from "../../src/native/resolve-target.ts";
import { UnseenSecrets } from "../../src/native/unseen-secrets.ts";

const WINDOW = { id: 1, pid: 1, title: "Desk", box: [0, 0, 400, 300], kind: "main", isModal: false };

/** Each line is `role name`, indented below its parent, and gets a line of the window to itself. */
function sceneOf(outline: string): any {
  const lines = ["application Desk", ...outline.split("\n").map((line) => ` ${line}`)];
  const depthOf = (line) => line.search(/\S/);
  const nodes = lines.map((line, index) => {
    const [role, ...name] = line.trim().split(" ");
    const parent = lines.slice(0, index).findLastIndex((other) => depthOf(other) < depthOf(line));
    const box = index === 0 ? WINDOW.box : [0, 20 * index, 100, 20];
    return {
      key: `${index}`,
      role,
      name: name.join(" "),
      states: [],
      box,
      window: 1,
      parent: parent < 0 ? undefined : parent,
    };
  });
  const picture = { width: 400, height: 300, data: new Uint8Array(4 * 400 * 300) };
  return {
    windows: [WINDOW],
    others: [],
    box: WINDOW.box,
    picture,
    elements: elementsOf(nodes as any),
    isSteady: true,
  };
}

async function resolve(outline, target, fingerprint?) {
  const recorded = fingerprint && { fingerprint, values: [], patience: 0 };
  const search = { target, recorded, refs: new Refs(1), values: [], elapsed: 0, reads: false, isPlaced: false };
  const found: any = await resolveTarget(sceneOf(outline), { ...search, purpose: "point" });
  return found.value ? { line: Number(found.value.element.key), ...found.value.identity } : found.explain();
}

const ROWS = (...names) => `table\n${names.map((name) => ` row\n  cell ${name}\n  button Delete`).join("\n")}`;

test.for([
  ["menu\n menuitem Save…\n menuitem Save", "Save", 3],
  ["menuitem Save As…", "Save As", 1],
  ["text Print\nbutton Print", "Print", 2],
  ["button 7 7\n text 7", "7", 1],
  [ROWS("Ada", "Lin"), { name: "Delete", within: "Lin" }, 7],
] as const)("in %j, %j is line %i", async ([outline, target, line]) => {
  expect(await resolve(outline, target)).toMatchObject({ line });
});

test("twins, and a part of a name, are not pressed", async () => {
  expect(await resolve("toolbar Top\n button Close\nbutton Close", "Close")).toContain(
    'Say which, as with within: { role: toolbar, name: "Top" }',
  );
  expect(await resolve("button Save all", "Save")).toBe('there is no "Save". The nearest is button "Save all".');
});

test("a replay heals a rewording, and refuses another row or another command", async () => {
  const printOf = async (outline, target) => (await resolve(outline, target)).fingerprint;
  expect(await resolve("button Sign-in", "Sign in", await printOf("button Sign in", "Sign in"))).toMatchObject({
    healed: { after: 'button "Sign-in"' },
  });
  expect(await resolve("button Delete all", "Delete", await printOf("button Delete", "Delete"))).toContain(
    "there is no",
  );
  const second = { name: "Delete", nth: 1 };
  expect(await resolve(ROWS("Lin", "Ada"), second, await printOf(ROWS("Ada", "Lin"), second))).toContain(
    'was in the row with "Lin"',
  );
  const first = { role: "button", nth: 0 };
  expect(await resolve("button Erase\nbutton Keep", first, await printOf("button Keep", first))).toContain(
    "Nothing was touched",
  );
});

test("folders that differ between runs are replaced in texts, and no more of the text", () => {
  const scene = sceneOf(
    "text Saved 1/2 to /home/ada/shop/.sametake/download-Ab12Cd/a.csv\ntext /home/ada/shop/b and /home/ada/shop2",
  );
  const showing = {
    url: "",
    refs: new Refs(1),
    mask: [],
    folders: foldersOf("/home/ada/shop", undefined),
    unseen: new UnseenSecrets(),
  };
  const { layout, masks } = evidenceOf(scene, showing);
  expect(layout.flatMap(({ text }) => text ?? [])).toEqual([
    "Saved 1/2 to ⟨downloads⟩/a.csv",
    "⟨project⟩/b and /home/ada/shop2",
  ]);
  expect(masks).toHaveLength(2);
});

test("what changed while a secret was typed unseen stays covered, also when its window has moved", () => {
  const [before, after, unseen] = [sceneOf("text a"), sceneOf("text a"), new UnseenSecrets()];
  after.picture.data.fill(9, 4 * (400 * 10 + 20), 4 * (400 * 10 + 50));
  unseen.beginStep(before);
  unseen.endStep(after);
  expect(
    unseen.boxesIn({ ...before, box: [90, 0, 410, 300], windows: [{ ...WINDOW, box: [100, 0, 400, 300] }] }),
  ).toEqual([[30, 10, 30, 1]]);
});
