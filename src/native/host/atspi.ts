// What AT-SPI tells on Linux, and the accessibility package leaves out: how many children an element has before they are
// all fetched, whether it is shown, its label, and the cells of a table that are in sight.
import { createClient, type MessageBus, sessionBus } from "dbus-native";
import { EnvironmentError, messageOf } from "../../base/errors.ts";
import type { Box } from "../../schema/evidence.ts";
import { MARKER } from "./api.ts";

/** The bus name and the object path of an element. */
export type Accessible = [string, string];

export interface Details {
  childCount: number;
  isShowing: boolean;
  label: string | undefined;
  /** The option that a combo box shows. */
  choice: string | undefined;
}

export interface Cell {
  row: number;
  column: number;
  name: string;
  text: string;
  box: Box;
  isHeader: boolean;
}

const OPTIONS = { plainValues: true, timeout: 5000 };
const LAUNCHER = { destination: "org.a11y.Bus", path: "/org/a11y/bus" };
const PROPERTIES = "org.freedesktop.DBus.Properties";
const SHOWING = 1 << 25;
const LABELLED_BY = 2;
const LABEL = 29;
const SCREEN = 0;
const MOST_CELLS = 5000;
const MOST_LINES = 200;

/** Rejects if the bus cannot be reached, which the library tells only by an event. */
function opened(bus: MessageBus): Promise<MessageBus> {
  return new Promise((resolve, reject) => {
    bus.connection.on("error", reject);
    bus.invokeDbus({ member: "GetId" }).then(() => resolve(bus), reject);
  });
}

/** Stands in for the launcher on a bus of our own, so that whoever asks there is sent to the display's bus. */
async function forward(session: MessageBus, address: string): Promise<void> {
  const methods = { GetAddress: ["", "s", [], ["address"]] as [string, string, string[], string[]] };
  session.exportInterface({ GetAddress: () => address }, LAUNCHER.path, { name: "org.a11y.Bus", methods });
  const properties = { IsEnabled: "b", ScreenReaderEnabled: "b" };
  const status = { IsEnabled: true, ScreenReaderEnabled: false };
  session.exportInterface(status, LAUNCHER.path, { name: "org.a11y.Status", properties });
  await session.requestName(LAUNCHER.destination, 0);
}

export class Atspi {
  readonly address: string;
  readonly #bus: MessageBus;

  /**
   * `advertised` is the bus that the display names, which toolkits use whatever their session says. With a `marker` the
   * session bus is the program's own.
   */
  static async connect(advertised: string | undefined, marker: string | undefined): Promise<Atspi> {
    const open = (busAddress: string): Promise<MessageBus> => opened(createClient({ ...OPTIONS, busAddress }));
    try {
      const session = await opened(sessionBus(OPTIONS));
      const shared = marker && advertised ? await open(advertised).catch(() => undefined) : undefined;
      if (shared && advertised) await forward(session, advertised);
      const address: string =
        (shared && advertised) ||
        (await session.invoke({ ...LAUNCHER, interface: "org.a11y.Bus", member: "GetAddress" }));
      const bus = shared ?? (await open(address));
      // Only now, since a launcher that has a display would put its bus there in place of the user's.
      if (marker)
        await session.invokeDbus({
          member: "UpdateActivationEnvironment",
          signature: "a{ss}",
          body: [Object.entries({ DISPLAY: process.env.DISPLAY ?? "", [MARKER]: marker })],
        });
      return new Atspi(bus, address);
    } catch (cause) {
      const cure = marker
        ? "Install it, on Debian with: sudo apt install at-spi2-core"
        : "It needs a D-Bus session and the package at-spi2-core.";
      throw new EnvironmentError(
        "no-accessibility",
        `The accessibility service does not answer (${messageOf(cause)}). ${cure}`,
      );
    }
  }

  /** Whether programs that start in this session tell of their elements. */
  static async isEnabled(): Promise<boolean> {
    const session = await opened(sessionBus(OPTIONS));
    const body = ["org.a11y.Status", "IsEnabled"];
    return session.invoke({ ...LAUNCHER, interface: PROPERTIES, member: "Get", signature: "ss", body });
  }

  private constructor(bus: MessageBus, address: string) {
    this.address = address;
    this.#bus = bus;
  }

  async isGtk4([name]: Accessible): Promise<boolean> {
    const root: Accessible = [name, "/org/a11y/atspi/accessible/root"];
    const told = await Promise.all(
      ["ToolkitName", "Version"].map((one) => this.#property<string>(root, "Application", one)),
    );
    return /^gtk 4\./i.test(told.join(" "));
  }

  async details(element: Accessible, role: string): Promise<Details> {
    const [childCount = 0, [states = 0] = [], relations = [], chosen] = await Promise.all([
      this.#property<number>(element, "Accessible", "ChildCount"),
      this.#call<number[]>(element, "Accessible", "GetState"),
      /box|button|slider|list|table|grid|tree|switch/.test(role)
        ? this.#call<[number, Accessible[]][]>(element, "Accessible", "GetRelationSet")
        : undefined,
      role === "combobox" ? this.#call<Accessible>(element, "Selection", "GetSelectedChild", "i", 0) : undefined,
    ]);
    // To Qt, a frame's heading labels all that is in it.
    const related = relations.flatMap(([type, others]) => (type === LABELLED_BY ? others : []));
    const roles = await Promise.all(related.map((one) => this.#call<number>(one, "Accessible", "GetRole")));
    const labelling = related[roles.indexOf(LABEL)];
    const [label, choice] = await Promise.all([labelling, chosen].map(async (one) => one && this.#nameOf(one)));
    return { childCount, isShowing: (states & SHOWING) !== 0, label, choice };
  }

  /** The cells in `box`, which is as the table itself counts. A sheet has billions, and listing them would hang it. */
  async cellsIn(table: Accessible, box: Box): Promise<Cell[]> {
    const [x, y, width, height] = box;
    const [rows = 0, columns = 0] = await Promise.all(
      ["NRows", "NColumns"].map((name) => this.#property<number>(table, "Table", name)),
    );
    const cellAt = (row: number, column: number): Promise<Accessible | undefined> =>
      this.#call(table, "Table", "GetAccessibleAt", "ii", row, column);
    const [firstRow = 0, firstColumn = 0] = (await this.#cornerOf(table, box)) ?? [];
    /** The start and size of each row or column, until one is past the box. */
    const lines = async (axis: 0 | 1, first: number, count: number): Promise<[number, number, number][]> => {
      const found: [number, number, number][] = [];
      for (let index = first; index < Math.min(count, first + MOST_LINES); index++) {
        const extents = await this.#extentsOf(await (axis ? cellAt(index, firstColumn) : cellAt(firstRow, index)));
        const [start = 0, size = 0] = [extents?.[axis], extents?.[axis + 2]];
        if (start >= (axis ? y + height : x + width) || start < -1e6) break;
        if (size > 0) found.push([index, start, size]);
      }
      return found;
    };
    const [across, down] = await Promise.all([lines(0, firstColumn, columns), lines(1, firstRow, rows)]);
    const read = async (cell: Accessible | undefined): Promise<{ name: string; text: string }> => {
      if (!cell || cell[1].endsWith("/null")) return { name: "", text: "" };
      const [name = "", text = name] = await Promise.all([
        this.#nameOf(cell),
        this.#call<string>(cell, "Text", "GetText", "ii", 0, -1),
      ]);
      if (name || text) return { name, text };
      // GTK puts an icon and its text into one cell.
      const parts = await Promise.all(
        ((await this.#call<Accessible[]>(cell, "Accessible", "GetChildren")) ?? []).map(read),
      );
      return parts.find((part) => part.text) ?? { name, text };
    };
    const headers = across.map(async ([column]): Promise<Cell[]> => {
      const header = await this.#call<Accessible>(table, "Table", "GetColumnHeader", "i", column);
      const [{ name }, extents] = await Promise.all([read(header), this.#extentsOf(header)]);
      return name && extents ? [{ row: -1, column, name, text: name, box: extents, isHeader: true }] : [];
    });
    const cells = down.slice(0, Math.ceil(MOST_CELLS / Math.max(1, across.length))).flatMap(([row, top, tall]) =>
      across.map(async ([column, left, wide]): Promise<Cell> => {
        return {
          row,
          column,
          ...(await read(await cellAt(row, column))),
          box: [left, top, wide, tall],
          isHeader: false,
        };
      }),
    );
    return [...(await Promise.all(headers)).flat(), ...(await Promise.all(cells))];
  }

  /** The row and column of the first cell in sight, which lies below a header, if there is one. */
  async #cornerOf(table: Accessible, [x, y]: Box): Promise<number[] | undefined> {
    for (const down of [2, 20, 32, 48]) {
      const cell = await this.#call<Accessible>(
        table,
        "Component",
        "GetAccessibleAtPoint",
        "iiu",
        x + 3,
        y + down,
        SCREEN,
      );
      const index = cell && (await this.#call<number>(cell, "Accessible", "GetIndexInParent"));
      if (index === undefined || index < 0) continue;
      const [row = -1, column = -1] = await Promise.all(
        ["GetRowAtIndex", "GetColumnAtIndex"].map((member) => this.#call<number>(table, "Table", member, "i", index)),
      );
      if (row >= 0 && column >= 0) return [row, column];
    }
    return undefined;
  }

  async #extentsOf(element: Accessible | undefined): Promise<Box | undefined> {
    return element && this.#call(element, "Component", "GetExtents", "u", SCREEN);
  }

  #nameOf(element: Accessible): Promise<string | undefined> {
    return this.#property(element, "Accessible", "Name");
  }

  #property<T>(element: Accessible, part: string, name: string): Promise<T | undefined> {
    return this.#invoke(element, PROPERTIES, "Get", "ss", [`org.a11y.atspi.${part}`, name]);
  }

  #call<T>(
    element: Accessible,
    part: string,
    member: string,
    signature?: string,
    ...body: unknown[]
  ): Promise<T | undefined> {
    return this.#invoke(element, `org.a11y.atspi.${part}`, member, signature, body);
  }

  /** An element may have gone, and most lack most interfaces. */
  async #invoke<T>(
    [destination, path]: Accessible,
    part: string,
    member: string,
    signature: string | undefined,
    body: unknown[],
  ): Promise<T | undefined> {
    if (!destination || path.endsWith("/null")) return undefined;
    return this.#bus.invoke<T>({ destination, path, interface: part, member, signature, body }).catch(() => undefined);
  }
}
