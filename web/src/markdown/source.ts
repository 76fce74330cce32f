// Work on Markdown text before it is parsed: hiding outcome markers, and cutting it into pieces of bounded cost.

/** Feed it each line in turn, and it says whether that line is part of a fenced code block. */
function fenceTracker(): (line: string) => boolean {
  let open: string | null = null;
  return (line) => {
    const [, fence, rest = ""] = /^\s*(`{3,}|~{3,})(.*)/s.exec(line) ?? [];
    if (open === null) {
      if (fence && !(fence.startsWith("`") && rest.includes("`"))) open = fence;
      return open !== null;
    }
    if (fence?.startsWith(open) && rest.trim() === "") open = null;
    return true;
  };
}

const MARKER = String.raw`\[(?:PALFREY|PALMIER)_TASK_[A-Z_]{1,40}\]`;
const LEADING = new RegExp(String.raw`^ {0,3}${MARKER}[ \t]*`);
const TRAILING = new RegExp(`${MARKER}$`);
const UNFINISHED = /\[PAL(?:F|FR|FRE|M|MI|MIE|(?:FREY|MIER)[A-Z_]{0,40})?$/;

/** With `growing`, also hides a marker of which only the start has arrived. */
export function hideMarkers(text: string, growing = false): string {
  if (!text.includes("[PAL")) return text;
  const inFence = fenceTracker();
  const lines = text.split("\n");
  const hide = (line: string, index: number) => {
    if (inFence(line) || /^( {4}|\t)/.test(line) || !line.includes("[PAL")) return line;
    const rest = line.replace(LEADING, "");
    const end = rest.trimEnd();
    const cut = TRAILING.exec(end) ?? (growing && index === lines.length - 1 ? UNFINISHED.exec(end) : null);
    return cut ? end.slice(0, cut.index).trimEnd() : rest;
  };
  return lines.map(hide).join("\n");
}

export interface Piece {
  text: string;
  /** It has no place to cut without breaking its structure, and is too long to parse. */
  plain: boolean;
}

const LONGEST_UNCUT = 24_000;
const SHORTEST_PIECE = 1_000;
const USUAL_PIECE = 4_000;
const LONGEST_PIECE = 64_000;

/**
 * A block's own text decides whether a piece ends after it. So text that grows or shrinks at either end keeps the pieces
 * in between, and only those at that end are drawn again.
 */
export function pieces(text: string): Piece[] {
  if (text.length <= LONGEST_UNCUT) return [{ text, plain: false }];
  const found: Piece[] = [];
  const inFence = fenceTracker();
  let start = 0;
  let block = 0;
  let position = 0;
  let midBlock = false as boolean;
  const cut = (atBreak: boolean) => {
    found.push({ text: text.slice(start, position), plain: midBlock || !atBreak || position - start > LONGEST_PIECE });
    start = position;
    midBlock = !atBreak;
  };
  for (const line of text.split("\n")) {
    position = Math.min(position + line.length + 1, text.length);
    if (!inFence(line) && line.trim() === "") {
      const size = position - start;
      const isChosen = size > SHORTEST_PIECE && hash(text, block, position) % USUAL_PIECE < position - block;
      const mayGoOnWithList = /[\s\d*+-]/.test(text.charAt(position));
      if (midBlock || (isChosen && !mayGoOnWithList) || size > LONGEST_UNCUT) cut(true);
      block = position;
    } else if (position - start > LONGEST_PIECE) cut(false);
  }
  if (start < text.length) cut(true);
  return found;
}

/** FNV-1a. */
function hash(text: string, from: number, to: number): number {
  let sum = 0x811c9dc5;
  for (let at = from; at < to; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum >>> 0;
}

/** A line or two of plain words from the start of some Markdown, for a list row. */
export function gist(markdown: string): string {
  return hideMarkers(markdown.slice(0, 600))
    .replace(/!?\[([^\]\n]*)\]\([^)\n]*\)/g, "$1")
    .replace(/^[ \t]*(?:#{1,6} |[-*+>] |`{3}.*|[-|: ]{3,}$)/gm, "")
    .replace(/\*\*|`|\|/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 200);
}
