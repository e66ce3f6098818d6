declare module "x11" {
  import type { EventEmitter } from "node:events";

  export interface Client extends EventEmitter {
    AllocID(): number;
    require(extension: string, done: (error: Error | null, extension: object) => void): void;
  }

  export interface Display {
    client: Client;
    min_keycode: number;
    max_keycode: number;
    screen: [{ root: number; root_depth: number; pixel_width: number; pixel_height: number }];
  }

  export function createClient(options: { shm: false }, done: (error: Error | null, display: Display) => void): Client;
}
