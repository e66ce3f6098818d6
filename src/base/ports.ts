import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EnvironmentError } from "./errors.ts";
import { reachesLoopback } from "./hosts.ts";

/** A port that nothing listens on, at any address. Node binds at once only where it has no host to look up. */
export function freePort(): number {
  const probe = createServer().on("error", () => {});
  const address = probe.listen({ port: 0, exclusive: true }).address();
  probe.close();
  if (address === null || typeof address === "string")
    throw new EnvironmentError("no-port", "The system has no free port to give.");
  return address.port;
}

const PORT_VARIABLE = /^((?:https?:\/\/)?[^/?#]+:)\$\{\s*port\s*\}(?=[/?#]|$)/;

export const hasPortVariable = (url: string | undefined): boolean => PORT_VARIABLE.test(url ?? "");

/** Fills in `${port}`, where that stands for a URL's port. */
export const fillPort = (url: string, port: number): string => url.replace(PORT_VARIABLE, `$1${port}`);

const PORT_IN_COMMAND = /\$\{\s*port\s*\}/g;

export const takesPort = (command: string): boolean => command.search(PORT_IN_COMMAND) >= 0;

/** Fills in every `${port}` of a command. The shells of Windows and of other systems spell a variable differently. */
export const withPort = (command: string, port: number | undefined): string =>
  port === undefined ? command : command.replace(PORT_IN_COMMAND, String(port));

/** The same address at another port, if it is on this machine or on the host of `app`. Any other stays. */
export function atPort(address: string, port: number, app?: string): string {
  const url = URL.parse(address);
  if (!url || !/^https?:/.test(url.protocol)) return address;
  if (!reachesLoopback(url.hostname) && url.hostname !== URL.parse(app ?? "")?.hostname) return address;
  url.port = String(port);
  return url.href;
}

export const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === "https:" ? 443 : 80);

/** Where processes of this machine meet under a name. Linux and Windows have names that go with their process. */
export function localAddress(name: string): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  return process.platform === "linux" ? `\0${name}` : join(tmpdir(), name);
}
