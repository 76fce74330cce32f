// Numbers and times as people read them.
import type { SandboxKind, Usage } from "../generated/protocol";

const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [power, unit] = bytes < 1024 ** 2 ? [1, "KiB"] : bytes < 1024 ** 3 ? [2, "MiB"] : [3, "GiB"];
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${unit}`;
}

/** The complaint about a text that is over its limit, or null. */
export function overLimit(text: string, limit: number): string | null {
  // No UTF-16 unit takes more than three bytes, which spares encoding on most keystrokes.
  const excess = text.length * 3 <= limit ? 0 : byteLength(text) - limit;
  return excess > 0 ? `This is ${size(excess)} over the limit of ${size(limit)}. Shorten it to go on.` : null;
}

export const LEAST_DOLLARS = 0.001;

export function dollars(amount: number): string {
  if (amount > 0 && amount < LEAST_DOLLARS) return `<$${LEAST_DOLLARS}`;
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`;
}

export function cost({ cost_usd }: Usage): string {
  return cost_usd === null ? "Cost unknown" : dollars(cost_usd);
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function figure(count: number): string {
  return compact.format(count);
}

export function tokens({ input_tokens, output_tokens }: Usage): string {
  if (input_tokens === null && output_tokens === null) return "Tokens unknown";
  const count = (given: number | null) => (given === null ? "unknown" : figure(given));
  return `${count(input_tokens)} tokens in, ${count(output_tokens)} out`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "Just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}

export function moment(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** For a time within the next few days. */
export function soon(time: string): string {
  return new Date(time).toLocaleString(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });
}

export function day(time: string, now: number): string {
  const date = new Date(time);
  const today = new Date(now);
  // Rounded, since a day on which the clocks change is not 24 hours long.
  const days = Math.round((today.setHours(0, 0, 0, 0) - new Date(date).setHours(0, 0, 0, 0)) / 86_400_000);
  if (days <= 1) return days <= 0 ? "Today" : "Yesterday";
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { weekday: "long", month: "long", day: "numeric", year });
}

export function duration(millis: number): string {
  if (millis < 1000) return `${millis} ms`;
  const seconds = Math.round(millis / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** For a time that the owner set, so nothing is rounded away. */
export function length(seconds: number): string {
  const parts = { h: Math.floor(seconds / 3600), min: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  const given = Object.entries(parts).filter(([, count]) => count > 0);
  return given.map(([unit, count]) => `${count} ${unit}`).join(" ");
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}

/** Spells out characters that are invisible or reorder their neighbours, for text that the owner says yes to. */
export function literal(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`);
}

const TERMINAL_CODES = new RegExp(`${String.fromCharCode(27)}\\[[0-?]*[ -/]*[@-~]`, "g");

/** Tools colour their output for a terminal, and here the codes would only be litter. */
export function withoutColours(text: string): string {
  return text.replace(TERMINAL_CODES, "");
}

export const SANDBOX_NAMES: Record<SandboxKind, string> = {
  bubblewrap: "Bubblewrap sandbox",
  landlock: "Landlock sandbox",
  seatbelt: "Seatbelt sandbox",
  none: "Unsandboxed",
};

export function billing(variable: string | null): string {
  if (variable === null) return "Its own sign-in";
  if (variable === "CLAUDE_CODE_OAUTH_TOKEN") return `Subscription token in ${variable}`;
  return `${variable.endsWith("_TOKEN") ? "Token" : "API key"} in ${variable}`;
}
