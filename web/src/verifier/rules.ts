// The Rust rules of proofs, as `crates/verifier` exports them.
import type { Diagnostic, ProofSummary } from "../generated/protocol";
import { fromBase64, fromUtf8, utf8 } from "../seal/bytes";
import type { Bytes } from "../seal/bytes";

/** From the build, in Base64. */
declare const WASM: string;

/** What is at a path. */
export type Found = { sha256: string } | "missing" | "folder" | "too-large" | { unread: string };

/** The paths that a proof asks about, each with its SHA-256, or null if the work deleted it. */
export type Expected = Map<string, string | null>;

export interface Verdict {
  summary: ProofSummary;
  report: { errors: Diagnostic[] };
}

type Answering = "limits" | "hash_end" | "read_proof" | "read_keys" | "verify";

interface Exports extends Record<Answering, () => number> {
  memory: WebAssembly.Memory;
  buffer: (bytes: number) => number;
  answer: () => number;
  hash_piece: () => void;
}

let compiled: Promise<WebAssembly.Module> | undefined;

export class Rules {
  readonly limits: Record<"proof" | "keys" | "subject", number>;

  /** Each has a memory of its own, so a check that was cut short leaves nothing behind for the next. */
  static async start(): Promise<Rules> {
    compiled ??= WebAssembly.compile(fromBase64(WASM));
    return new Rules((await WebAssembly.instantiate(await compiled)).exports as unknown as Exports);
  }

  private constructor(private readonly wasm: Exports) {
    this.limits = this.ask("limits") as Rules["limits"];
  }

  /** Null if it is not a proof. */
  readProof(bytes: Bytes): Expected | null {
    const pairs = this.ask("read_proof", bytes) as [string, string | null][] | null;
    return pairs && new Map(pairs);
  }

  /** Null, or why they can't be used. */
  readKeys(bytes: Bytes): string | null {
    return this.ask("read_keys", bytes) as string | null;
  }

  hashPiece(bytes: Bytes): void {
    this.give(bytes);
    this.wasm.hash_piece();
  }

  hashEnd(): string {
    return this.ask("hash_end") as string;
  }

  /** With null, it checks the statement alone. */
  verify(found: Map<string, Found> | null): Verdict {
    const verdict = this.ask("verify", utf8(JSON.stringify(found && Object.fromEntries(found)))) as Verdict | null;
    if (!verdict) throw new Error("The rules gave no verdict.");
    return verdict;
  }

  private give(bytes: Bytes): void {
    const at = this.wasm.buffer(bytes.length);
    this.view(at, bytes.length).set(bytes);
  }

  private ask(name: Answering, bytes: Bytes = new Uint8Array()): unknown {
    this.give(bytes);
    const length = this.wasm[name]();
    return JSON.parse(fromUtf8(this.view(this.wasm.answer(), length)));
  }

  /** Any call can grow the memory, which detaches earlier views. Addresses come out signed. */
  private view(at: number, length: number): Bytes {
    return new Uint8Array(this.wasm.memory.buffer, at >>> 0, length);
  }
}
