import { createRequire } from "node:module";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { isInside } from "./paths.ts";

/** The path of one of the package's own files. This module is two folders deep in `src/`, in `dist/` and in the command's bundle. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const VERSION: string = createRequire(import.meta.url)(packageFile("package.json")).version;

/** How to start sametake here, for a command that a message offers. A project's own packages are not on the PATH. */
export function ownCommand(root = packageFile(""), cwd = process.cwd()): string {
  const [project = "", inside] = root.split(`${sep}node_modules${sep}`);
  return inside !== undefined && isInside(project + sep, cwd) ? "npx sametake" : "sametake";
}
