// Desktop programs, as flags and sametake.yaml name them. A flow or take has only the name.
import * as z from "zod";

/** The name by which `app` goes to the web page. */
export const BROWSER = "browser";
const SCHEME = "native://";

const text = z.string().regex(/\S/, "cannot be empty");
const programSchema = z.union([
  text.transform((command) => ({ command })),
  z
    .strictObject({
      command: text.optional(),
      join: text.optional(),
      env: z.record(z.string(), z.string()).optional(),
      config: text.optional(),
    })
    .refine(({ command, join }) => (command === undefined) !== (join === undefined), {
      error: 'needs either a "command" to start, or the name of a running program to "join"',
    })
    .refine(({ join, env, config }) => join === undefined || (env ?? config) === undefined, {
      error: 'can have "env" and "config" only with a "command"',
    }),
]);

export interface ProgramEntry {
  /** A line for the shell. */
  command?: string | undefined;
  /** The name of a running program. */
  join?: string | undefined;
  env?: Record<string, string> | undefined;
  /** A folder of settings, which each take gets a copy of. */
  config?: string | undefined;
}

export interface NativeProgram extends ProgramEntry {
  name: string;
  /** Where its command runs. */
  folder: string;
}

/** `mousepad` for `LANG=C /usr/bin/mousepad notes.txt`. */
export function nameOf({ command = "", join }: ProgramEntry): string {
  const [, , quoted, bare] = /^\s*(?:[A-Z_][A-Z\d_]*=\S*\s+)*(?:(["'])(.+?)\1|(\S+))/.exec(command) ?? [];
  return join ?? (quoted ?? bare ?? "").replace(/^.*[/\\]|\.exe$/gi, "");
}

const namedSchema = z
  .record(z.string(), programSchema)
  .refine((named) => !Object.keys(named).some(isBrowser), { error: `cannot call a program "${BROWSER}"` });

/** One program, or several by their names. */
export const programsSchema = z.unknown().transform((value, context): (ProgramEntry & { name: string })[] => {
  if (Array.isArray(value)) {
    context.addIssue('takes several programs by their names, as in "editor: mousepad", and not as a list');
    return [];
  }
  const isOne = !(value instanceof Object) || "command" in value || "join" in value;
  const parsed = (isOne ? programSchema.transform((one) => ({ [nameOf(one)]: one })) : namedSchema).safeParse(value);
  for (const issue of parsed.error?.issues ?? [])
    context.issues.push({ ...issue, input: value } as z.core.$ZodRawIssue);
  return Object.entries(parsed.data ?? {}).map(([name, entry]) => ({ name, ...entry }));
});

export const isSameName = (one: string, other: string): boolean =>
  one.trim().toLowerCase() === other.trim().toLowerCase();

export function isBrowser(name: string): boolean {
  return isSameName(name, BROWSER);
}

/** The desktop program that an action goes on in, if it does. */
export function programOf(action: object | undefined): string | undefined {
  const name = action && "app" in action ? action.app : undefined;
  return typeof name === "string" && !isBrowser(name) ? name : undefined;
}

/** What stands for a program's window where a page has its URL. */
export const addressOf = (name: string): string => SCHEME + encodeURIComponent(name.toLowerCase());
export const isProgramAddress = (url: string): boolean => url.startsWith(SCHEME);

export function unknownProgram(name: string, known: string[]): string {
  const others =
    known.length > 0 ? ` There ${known.length > 1 ? "are" : "is"} ${known.map((one) => `"${one}"`).join(", ")}.` : "";
  return (
    `No program is called "${name}", and a flow or take starts none by itself.${others} ` +
    `Name it under "native" in sametake.yaml, or with --native ${JSON.stringify(`${name}=COMMAND`)}.`
  );
}
