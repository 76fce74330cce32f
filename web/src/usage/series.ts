// The host's account of spend and disk use, as figures and as a column for each day.
import type { Spending, TaskSpend, Usage } from "../generated/protocol";
import { dollars, figure, LEAST_DOLLARS, size } from "../text/format";

export const MEASURES = { cost: "Cost", tokens: "Tokens", runs: "Runs", disk: "Disk" };
export type Measure = keyof typeof MEASURES;

interface Spend {
  runs: number;
  usage: Usage;
  bytes: number;
}

/** `unknown` says that some runs gave no figure, so `known` is only the least that it can be. */
export interface Total {
  known: number | null;
  unknown: boolean;
}

function amount({ runs, usage, bytes }: Spend, measure: Measure): number | null {
  if (measure === "runs") return runs;
  if (measure === "disk") return bytes;
  if (measure === "cost") return usage.cost_usd;
  const { input_tokens, output_tokens } = usage;
  return input_tokens === null && output_tokens === null ? null : (input_tokens ?? 0) + (output_tokens ?? 0);
}

export function total(spends: Spend[], measure: Measure): Total {
  const known = spends.flatMap((spend) => amount(spend, measure) ?? []);
  return {
    known: known.length === 0 ? null : known.reduce((sum, part) => sum + part),
    unknown: spends.some((spend) => spend.runs > 0 && amount(spend, measure) === null),
  };
}

/** A task's own sum doesn't tell that some of its days had no figure. */
export function taskTotal({ days }: Spending, task: TaskSpend, measure: Measure): Total {
  const own = days.filter(({ task_id }) => task_id === task.task_id);
  return { known: amount(task, measure), unknown: total([task, ...own], measure).unknown };
}

export function inUnit(value: number, measure: Measure): string {
  if (measure === "cost") return dollars(value);
  if (measure === "runs") return String(value);
  return measure === "disk" ? size(value) : figure(value);
}

/** What is known of a sum that lacks a figure, unless that is too little to give one. */
export function floorOf({ known, unknown }: Total, measure: Measure): string | null {
  return unknown && known !== null && known >= LEAST_DOLLARS ? inUnit(known, measure) : null;
}

export function inWords(sum: Total, measure: Measure): string {
  const floor = floorOf(sum, measure);
  if (sum.unknown) return floor ? `At least ${floor}` : "Unknown";
  return sum.known === null ? "None" : inUnit(sum.known, measure);
}

/** As many as can be told apart. The last is for all other tasks. */
const COLOURS = 7;

export function colourOf({ tasks }: Spending, task: string | null): number {
  const place = tasks.filter(({ task_id }) => task_id !== null).findIndex(({ task_id }) => task_id === task);
  return place < 0 ? COLOURS - 1 : Math.min(place, COLOURS - 1);
}

interface Column {
  day: string;
  spends: Spend[];
  total: Total;
  /** From the bottom up. */
  parts: { colour: number; value: number }[];
}

const DAY_MS = 86_400_000;

/** Days with no use get a column too, so that the axis is even. */
export function columnsOf(spending: Spending, measure: Measure): Column[] {
  const first = Date.parse(spending.from);
  return Array.from({ length: (Date.parse(spending.to) - first) / DAY_MS + 1 }, (_, index) => {
    const day = new Date(first + index * DAY_MS).toISOString().slice(0, 10);
    const spends = spending.days.filter((spend) => spend.day === day);
    const parts = Array.from({ length: COLOURS }, (_, colour) => {
      const own = spends.filter(({ task_id }) => colourOf(spending, task_id) === colour);
      return { colour, value: total(own, measure).known ?? 0 };
    });
    return { day, spends, total: total(spends, measure), parts: parts.filter(({ value }) => value > 0) };
  });
}

/** The top of the axis: a round figure, at or above `most`, whose half is round too. */
export function ceiling(most: number, measure: Measure): number {
  if (measure === "disk") return 2 ** Math.ceil(Math.log2(Math.max(most, 2)));
  const least = Math.max(most, measure === "cost" ? 0.002 : 2);
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= least) ?? 10) * power;
}

/** The host has put each run in its day already, so the browser's zone must not move it. */
export function dayName(day: string): string {
  return new Date(day).toLocaleDateString(undefined, { timeZone: "UTC", month: "short", day: "numeric" });
}
