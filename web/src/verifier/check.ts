// One pass from all that was given to a verdict.
import type { ProofSummary } from "../generated/protocol";
import { chooseProof } from "./choosing";
import type { Batch, Entry } from "./given";
import { place } from "./placing";
import type { Fitting, Placing, Wanted } from "./placing";
import { causeOf, hash, readUpTo } from "./reading";
import type { Progress } from "./reading";
import { Rules } from "./rules";
import type { Expected, Found } from "./rules";

export interface Checked {
  summary: ProofSummary;
  placing: Placing;
  /** The files to ask for. The summary is of the statement alone until they come, unless something else is wrong. */
  needed: string[];
  /** Deleted paths that no folder covers. */
  unseen: string[];
}

export type Outcome =
  | ({ kind: "checked" } & Checked)
  /** `why` the latest file is not one, if it came alone and might have been meant as one. */
  | { kind: "no-proof"; why: string | null }
  | { kind: "bad-keys"; why: string }
  | { kind: "failed"; why: string };

type Digest = (file: File) => Promise<Found>;

interface Watcher {
  stop: AbortSignal;
  chose: (proof: File | null) => void;
  reads: (at: Progress) => void;
}

export async function check(batches: Batch[], keys: File | null, { stop, chose, reads }: Watcher): Promise<Outcome> {
  const rules = await Rules.start();
  const read = async (file: File) => rules.readProof(await readUpTo(file, rules.limits.proof));
  const pathsOf = async (file: File) => {
    const expected = await read(file).catch(() => null);
    return expected && [...expected.keys()];
  };
  const proof = await chooseProof(batches, pathsOf);
  stop.throwIfAborted();
  chose(proof);
  if (keys) {
    const why = await readUpTo(keys, rules.limits.keys).then(
      (bytes) => rules.readKeys(bytes),
      (thrown: unknown) => `It can't be read: ${causeOf(thrown)}.`,
    );
    if (why !== null) return { kind: "bad-keys", why };
  }
  if (!proof) {
    const [file, ...more] = batches.at(-1)?.files ?? [];
    if (!file || more.length > 0 || !/\.jsonl?$/i.test(file.name)) return { kind: "no-proof", why: null };
    await read(file);
    return { kind: "no-proof", why: rules.verify(null).summary.errors[0]?.message ?? null };
  }
  const expected = (await read(proof)) ?? new Map<string, string | null>();
  const rest = batches.map((batch) => ({ ...batch, files: batch.files.filter((file) => file !== proof) }));
  return { kind: "checked", ...(await judge(rules, expected, rest, (file) => hash(file, rules, stop, reads))) };
}

async function judge(rules: Rules, expected: Expected, batches: Batch[], digest: Digest): Promise<Checked> {
  const [alone, paths] = [rules.verify(null), [...expected.keys()]];
  const wanted: Wanted = {
    subjects: paths.filter((path) => expected.get(path) !== null),
    deleted: paths.filter((path) => expected.get(path) === null),
  };
  const placing = await place(batches, wanted, fitting(expected, digest));
  const isOpen = (path: string) => !placing.places.has(path);
  const [needed, unseen] = [wanted.subjects.filter(isOpen), wanted.deleted.filter(isOpen)];
  if (paths.length > 0 && placing.places.size === 0) return { summary: alone.summary, placing, needed, unseen };

  const found = new Map<string, Found>();
  for (const [path, { entry }] of placing.places) found.set(path, await foundAt(entry, digest));
  const { report, summary } = rules.verify(found);
  const isOnlyEarly = needed.length > 0 && report.errors.length === needed.length;
  return { summary: isOnlyEarly ? alone.summary : summary, placing, needed, unseen };
}

async function foundAt(entry: Entry, digest: Digest): Promise<Found> {
  if (entry instanceof File) return digest(entry);
  return entry instanceof Error ? { unread: causeOf(entry) } : (entry ?? "missing");
}

function fitting(expected: Expected, digest: Digest): Fitting {
  return async (pairs) => {
    const fits: string[] = [];
    for (const [path, file] of pairs) {
      const found = await digest(file);
      if (typeof found === "object" && "sha256" in found && found.sha256 === expected.get(path)) fits.push(path);
    }
    return fits;
  };
}
