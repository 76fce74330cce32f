// Bounds how much of a transcript the page holds, by a rough measure of what each event costs to show.
import type { Entry } from "../generated/protocol";

export const BUDGET = 500_000;
const ROW = 800;
const LINE = 40;

export function weight(entry: Entry): number {
  switch (entry.type) {
    case "text":
      return textWeight(entry.text) + (entry.starts ? ROW : 0);
    case "thinking":
      return LINE + entry.text.length + (entry.starts ? ROW : 0);
    case "stderr":
      return LINE + entry.text.length;
    case "message":
      return ROW + entry.body.text.length;
    case "notice":
    case "warning":
      return ROW + entry.text.length;
    // Collapsed, so their text costs memory but no layout.
    case "tool-call":
      return ROW + entry.input.text.length / 8;
    case "tool-result":
      return ROW / 4 + entry.output.text.length / 8;
    case "page":
      return LINE + entry.url.length + entry.title.length;
    default:
      return ROW;
  }
}

function textWeight(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return LINE / 4 + text.length + lines * LINE;
}

export function totalWeight(entries: readonly Entry[]): number {
  return entries.reduce((sum, entry) => sum + weight(entry), 0);
}

/** As many from the start as fit, and always one. */
export function head(entries: readonly Entry[], budget: number): Entry[] {
  let spent = 0;
  const end = entries.findIndex((entry) => (spent += weight(entry)) > budget);
  return entries.slice(0, end < 0 ? undefined : Math.max(end, 1));
}

export function tail(entries: readonly Entry[], budget: number): Entry[] {
  return head([...entries].reverse(), budget).reverse();
}
