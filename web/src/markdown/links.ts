// Decides what a link in an agent's Markdown may do.
import { isAbsolute, slashed } from "../text/paths";

type Target =
  | { kind: "web"; url: string }
  | { kind: "file"; path: string; fragment: string }
  /** Shown as text, and does nothing. */
  | { kind: "inert" };

/** `from` is the file that holds the link, or "" for the transcript. The host confines the path, not this. */
export function resolveLink(href: string, from: string): Target {
  const address = href.trim();
  if (/^(https?:\/\/|mailto:)/i.test(address)) {
    try {
      return { kind: "web", url: new URL(address).href };
    } catch {
      return { kind: "inert" };
    }
  }
  // Agents cite lines as "main.rs:12", which would otherwise read as a scheme.
  const [, written = "", fragment = ""] = /^([^?#]*)[^#]*#?(.*)$/s.exec(address) ?? [];
  const place = written.replace(/(\.\w+)(?::\d+){1,2}$/, "$1");
  // One letter before the colon is a drive.
  if (/^(?![a-z]:[/\\])[^/]*:|^[/\\]{2}/i.test(place)) return { kind: "inert" };
  const path = place === "" ? from : join(slashed(from), slashed(decode(place)));
  return path === "" ? { kind: "inert" } : { kind: "file", path, fragment: decode(fragment) };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A lone "%" is part of the name.
    return text;
  }
}

function join(from: string, path: string): string {
  const whole = isAbsolute(path) ? path : from.slice(0, from.lastIndexOf("/") + 1) + path;
  const parts: string[] = [];
  for (const part of whole.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return (whole.startsWith("/") ? "/" : "") + parts.join("/");
}

/** A heading's name in a link's fragment, as code hosts spell it. */
export function slug(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, "")
    .replace(/\s/g, "-");
}
