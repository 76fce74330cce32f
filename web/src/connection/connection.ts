// All that the app knows of how it reaches a host.
import type { ReadonlySignal } from "@preact/signals";
import type { Code, Entry, Errands, FeedItem, Methods, RpcError, RunId } from "../generated/protocol";
import { hex, random } from "../seal/bytes";
import type { Trouble } from "./line";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];

/** `closed` is final: the host refused the credential, or the app let go of it. */
export type Reach = "connecting" | "online" | "offline" | "closed";

export interface Listener<T> {
  items: (items: T[]) => void;
  failed: (error: Refusal) => void;
}

export interface Connection {
  readonly reach: ReadonlySignal<Reach>;
  /** Why it is offline. */
  readonly trouble: ReadonlySignal<Trouble | null>;
  /** When the host last said anything. */
  readonly heardAt: number | null;
  /** Waits out any time offline, but one with a secret fails when its line ends. Give a `requestId` when the call has to outlive the page. */
  call<M extends Method>(method: M, params: Params<M>, requestId?: string): Promise<Result<M>>;
  /** Streams deliver each item once and in order, across reconnects, until the returned function is called. */
  feed(after: number, listener: Listener<FeedItem>): () => void;
  watch(run: RunId, after: number, listener: Listener<Entry>): () => void;
  /** What the host asks of this client as its phone. Each item replaces the one before. */
  attend(listener: Listener<Errands>): void;
  /** Tries now if it is offline, and otherwise checks that the host still answers. */
  wake(): void;
  /** Calls that act and have no answer yet are not sent again, unless they came with a `requestId`. */
  abandon(): void;
  /** Starts a fresh session, for when the network has changed. */
  renew(): void;
  close(): void;
}

/** An error, with the key of the host that gave it, if one did. */
export type Fault = RpcError & { host?: string };

export class Refusal extends Error implements Fault {
  host?: string;

  constructor(
    readonly code: Code,
    message: string,
    readonly hint: string | null = null,
  ) {
    super(message);
  }

  static from(error: RpcError): Refusal {
    return new Refusal(error.code, error.message, error.hint);
  }
}

/** Anything thrown, as a plain value that can be shown and stored. */
export function explain(thrown: unknown): Fault {
  if (thrown instanceof Refusal)
    return { code: thrown.code, message: thrown.message, hint: thrown.hint, host: thrown.host };
  return { code: "internal", message: thrown instanceof Error ? thrown.message : String(thrown), hint: null };
}

export function newRequestId(): string {
  return hex(random(16));
}
