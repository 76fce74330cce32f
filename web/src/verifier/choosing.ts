// Tells the proof from the files that came with it, some of which may be proofs too.
import { PROOF_NAME } from "./given";
import type { Batch } from "./given";
import { nameOf } from "./placing";

/** The rules' reading of a file: the paths that it asks about, or null if it is not a proof. */
export type Ask = (file: File) => Promise<string[] | null>;

interface Candidate {
  file: File;
  paths: string[] | null;
  /** It only lay in a folder, so the next folder's may replace it. */
  inFolder?: boolean;
}

const HEAD_BYTES = 4096;
const OPENING = /^\W*\{[^]*(in-toto\.io\/Statement|in-toto\+json|"payload"\s*:\s*"eyJ)/;

/** A damaged proof counts, or it would pass for a stray file and leave the verdict on an earlier one standing. */
async function candidate(file: File, ask: Ask, current: File | undefined): Promise<Candidate[]> {
  const text = await file
    .slice(0, HEAD_BYTES)
    .text()
    .catch(() => "");
  // Without the zeros of UTF-16.
  const head = text.replaceAll("\0", "");
  const seemsOne = PROOF_NAME.test(file.name) || file.name === current?.name || OPENING.test(head);
  const paths = seemsOne || head.startsWith("{") ? await ask(file) : null;
  return seemsOne || paths ? [{ file, paths }] : [];
}

function names(proof: Candidate | undefined, file: File): boolean {
  return proof?.paths?.some((path) => nameOf(path) === file.name.normalize()) ?? false;
}

/** The latest proof that is not itself a file of the proof before it, or of one beside it. */
export async function chooseProof(batches: Batch[], ask: Ask): Promise<File | null> {
  let current: Candidate | undefined;
  for (const { files, folders, isProof } of batches) {
    if (isProof && files[0]) {
      current = { file: files[0], paths: await ask(files[0]) };
      continue;
    }
    const found: Candidate[] = [];
    for (const file of files) if (!names(current, file)) found.push(...(await candidate(file, ask, current?.file)));
    if ((!current || current.inFolder) && found.length === 0) {
      const lying = folders.flatMap(({ proofs }) => proofs).filter((file) => !names(current, file));
      for (const file of lying) found.push({ file, paths: await ask(file), inFolder: true });
    }
    const outer = found.filter((one) => !found.some((other) => other !== one && names(other, one.file)));
    const all = outer.length > 0 ? outer : found;
    // A signed proof holds the plain one.
    current = all.find(({ file }) => file.name.endsWith(".jsonl")) ?? all[0] ?? current;
  }
  return current?.file ?? null;
}
