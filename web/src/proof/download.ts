// A proof and the host's keys, as the same bytes that the command line writes.
import { readWhole } from "../files/content";
import type { ProofChunk, PublicKey } from "../generated/protocol";

/** Fails if the item changes meanwhile, since parts of two proofs make none. */
export function readProof(fetch: (offset: number) => Promise<ProofChunk>): Promise<Blob> {
  let first: string | undefined;
  return readWhole(async (offset) => {
    const chunk = await fetch(offset);
    first ??= chunk.sha256;
    if (chunk.sha256 !== first) throw new Error("The proof changed while it was being downloaded.");
    return chunk;
  });
}

export function keysFile(keys: PublicKey[]): Blob {
  const lines = keys.map(({ role, key, label }) => `${role} ${key} ${label.replace(/\p{Cc}/gu, " ")}\n`);
  return new Blob(lines, { type: "application/octet-stream" });
}
