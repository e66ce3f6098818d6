import type { Box } from "../../schema/evidence.ts";

/** An element that fits a target. */
export interface Match {
  id: number;
  role: string;
  name: string;
  /** The name of the button or link that it is a part of. */
  command?: string | undefined;
  /** Only the matches of the highest rank are equals. */
  rank: number;
  /** Why a person cannot see it. Such matches come only when asked for. */
  hidden?: string;
  inToast?: boolean;
  /** Whether it is in the row that the search asked about. Only the best matches of a document say. */
  isInContext?: boolean;
  /** For text that is drawn on a canvas or in an image: where, as shares of its width and height. */
  part?: Box;
}
