// The events in a message, from the lines of JSON that the agent got to the texts that were sent.
import type { Source } from "../generated/protocol";
import { SOURCES } from "../schedule/sources";

interface Happening {
  /** Null for a line that can't be read, such as one that was cut short. `text` is then the line itself. */
  origin: { source: Source; at: string } | null;
  text: string;
}

export function eventsOf(lines: string): Happening[] {
  return lines
    .split("\n")
    .filter(Boolean)
    .map((line) => read(line) ?? { origin: null, text: line });
}

function read(line: string): Happening | null {
  try {
    const { source, at, text, ...rest } = JSON.parse(line) as Record<string, unknown>;
    // The owner may be confirming this, so no field may go unshown.
    if (Object.keys(rest).length > 0 || typeof at !== "string" || typeof text !== "string") return null;
    const isKnown = typeof source === "string" && Object.hasOwn(SOURCES, source) && !Number.isNaN(Date.parse(at));
    return isKnown ? { origin: { source: source as Source, at }, text } : null;
  } catch {
    return null;
  }
}
