// Reads files within the rules' limits, each only once.
import type { Bytes } from "../seal/bytes";
import type { Found, Rules } from "./rules";

const PIECE_BYTES = 2 ** 21;

// A browser refuses to read a file again once it has changed on disk.
const contents = new WeakMap<File, Bytes>();
const digests = new WeakMap<File, Found>();

async function slice(file: File, from: number, length: number): Promise<Bytes> {
  return new Uint8Array(await file.slice(from, from + length).arrayBuffer());
}

export function causeOf(thrown: unknown): string {
  return (thrown instanceof Error ? thrown.message : String(thrown)).replace(/\.$/, "");
}

/** One byte past the limit is enough for the rules to refuse it. */
export async function readUpTo(file: File, limit: number): Promise<Bytes> {
  const bytes = contents.get(file) ?? (await slice(file, 0, limit + 1));
  contents.set(file, bytes);
  return bytes;
}

export interface Progress {
  name: string;
  done: number;
  size: number;
}

export async function hash(file: File, rules: Rules, stop: AbortSignal, tell: (at: Progress) => void): Promise<Found> {
  if (file.size > rules.limits.subject) return "too-large";
  let found = digests.get(file);
  if (found) return found;
  try {
    for (let done = 0; done < file.size; done += PIECE_BYTES) {
      stop.throwIfAborted();
      tell({ name: file.name, done, size: file.size });
      rules.hashPiece(await slice(file, done, PIECE_BYTES));
    }
    found = { sha256: rules.hashEnd() };
  } catch (thrown) {
    stop.throwIfAborted();
    rules.hashEnd();
    found = { unread: causeOf(thrown) };
  }
  digests.set(file, found);
  return found;
}
