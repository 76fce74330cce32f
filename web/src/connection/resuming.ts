// A connection over any kind of line, which dials again after a drop and picks up its calls and streams.
import { signal } from "@preact/signals";
import type { ClientFrame, Entry, Errands, FeedItem, RunId, ServerFrame } from "../generated/protocol";
import { byteLength } from "../text/format";
import { newRequestId, Refusal } from "./connection";
import type { Connection, Listener, Method, Params, Reach, Result } from "./connection";
import type { Dial, Line, Trouble } from "./line";

const FRAME_BYTES = 4 * 1024 * 1024;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 10_000;
const PATIENCE_MS = 10_000;
/** After a sleep the line is most likely dead, and the owner is looking. */
const WAKING_PATIENCE_MS = 4000;
/** An answer can't come before what was sent ahead of its question, even on a link this slow. */
const SLOWEST_BYTES_PER_MS = 8;

/** These need no request id: they only read, or else a repeat changes nothing. */
export const REPEATABLE: ReadonlySet<Method> = new Set<Method>([
  "host.info",
  "host.folders",
  "host.usage",
  "settings.get",
  "agent.list",
  "updates.list",
  "project.list",
  "clients.list",
  "browser.get",
  "passwords.list",
  "phone.get",
  "phone.activity",
  "phone.offer",
  "phone.take",
  "phone.answer",
  "task.list",
  "task.get",
  "task.preview",
  "task.history",
  "task.file",
  "file.upload",
  "taskrun.list",
  "taskrun.get",
  "taskrun.page",
  "taskrun.events",
  "taskrun.body",
  "taskrun.pending",
  "taskrun.files",
  "work.list",
  "work.get",
  "work.diff",
  "work.output",
  "outbox.list",
  "linear.get",
  "linear.teams",
  "linear.issues",
  "linear.issue",
]);

/** These carry a secret, which is not held for a later line. */
const SENT_ONCE: ReadonlySet<Method> = new Set<Method>([
  "taskrun.secret",
  "passwords.add",
  "linear.connect",
  "linear.listen",
]);

/** A call or a stream that has not ended. */
interface Open {
  frame: () => ClientFrame;
  receive: (payload: unknown) => void;
  fail: (error: Refusal) => void;
  canAbandon?: boolean;
  isAbandoned?: boolean;
  endsWithLine?: boolean;
}

export class ResumingConnection implements Connection {
  readonly reach = signal<Reach>("connecting");
  readonly trouble = signal<Trouble | null>(null);
  heardAt: number | null = null;
  private readonly open = new Map<number, Open>();
  private line: Line | null = null;
  private lastId = 0;
  private failures = 0;
  private retry?: ReturnType<typeof setTimeout>;
  private deadline?: ReturnType<typeof setTimeout>;

  constructor(private readonly dialLine: Dial) {
    this.dial();
  }

  call<M extends Method>(method: M, params: Params<M>, requestId?: string): Promise<Result<M>> {
    const id = ++this.lastId;
    const request_id = REPEATABLE.has(method) ? null : (requestId ?? newRequestId());
    const frame: ClientFrame = { type: "call", id, method, params, request_id };
    // The host would close the socket, and the call would then be sent again for ever.
    if (byteLength(JSON.stringify(frame)) > FRAME_BYTES) {
      return Promise.reject(new Refusal("too-large", "This is more than one request can carry.", "Shorten it."));
    }
    // A line can die without closing, and a late reply is the only sign of it.
    const late = setTimeout(() => {
      this.probe();
    }, PATIENCE_MS);
    return new Promise<Result<M>>((resolve, fail) => {
      const canAbandon = request_id !== null && requestId === undefined;
      const endsWithLine = SENT_ONCE.has(method);
      this.start(id, { frame: () => frame, receive: resolve as Open["receive"], fail, canAbandon, endsWithLine });
    }).finally(() => {
      clearTimeout(late);
    });
  }

  feed(after: number, listener: Listener<FeedItem>): () => void {
    return this.stream(after, listener, (id, after) => ({ type: "feed", id, after }));
  }

  watch(run_id: RunId, after: number, listener: Listener<Entry>): () => void {
    return this.stream(after, listener, (id, after) => ({ type: "watch", id, run_id, after }));
  }

  attend({ items, failed }: Listener<Errands>): void {
    const id = ++this.lastId;
    this.start(id, { frame: () => ({ type: "attend", id }), receive: items as Open["receive"], fail: failed });
  }

  wake(): void {
    if (this.reach.peek() === "closed") return;
    if (this.line) this.probe(WAKING_PATIENCE_MS);
    else this.dial();
  }

  abandon(): void {
    for (const open of this.open.values()) open.isAbandoned = open.canAbandon;
  }

  renew(): void {
    if (this.reach.peek() === "closed") return;
    this.dial();
    if (this.reach.peek() === "online") this.reach.value = "connecting";
  }

  close(): void {
    this.hangUp();
    const ended = [...this.open.values()];
    this.open.clear();
    this.reach.value = "closed";
    for (const open of ended) open.fail(signedOut());
  }

  private stream<T extends { seq: number }>(
    after: number,
    listener: Listener<T>,
    frame: (id: number, after: number) => ClientFrame,
  ): () => void {
    const id = ++this.lastId;
    this.start(id, {
      frame: () => frame(id, after),
      receive(payload) {
        const fresh = (payload as T[]).filter((item) => item.seq > after);
        after = fresh.at(-1)?.seq ?? after;
        if (fresh.length > 0) listener.items(fresh);
      },
      fail: listener.failed,
    });
    return () => {
      if (this.open.delete(id)) this.send({ type: "cancel", id });
    };
  }

  private start(id: number, open: Open): void {
    if (this.reach.peek() === "closed") {
      open.fail(signedOut());
      return;
    }
    this.open.set(id, open);
    this.send(open.frame());
  }

  private send(frame: ClientFrame): void {
    if (this.reach.peek() === "online") this.line?.send(JSON.stringify(frame));
  }

  private dial(): void {
    this.hangUp();
    this.line = this.dialLine({
      frame: (text) => this.receive(JSON.parse(text) as ServerFrame),
      asked: () => this.expectAnswer(),
      heard: () => {
        this.heardAt = Date.now();
        this.stopWaiting();
      },
      lost: (trouble) => this.lost(trouble),
    });
    this.expectAnswer();
  }

  private receive(frame: ServerFrame): void {
    switch (frame.type) {
      case "welcome":
        this.failures = 0;
        // Before the state changes, so that calls made in reaction to it keep their place in the order.
        for (const [id, open] of this.open) {
          if (open.isAbandoned) this.take(id)?.fail(unanswered());
          else this.line?.send(JSON.stringify(open.frame()));
        }
        this.trouble.value = null;
        this.reach.value = "online";
        break;
      case "closing":
        if (frame.error.code === "unauthorized") this.close();
        else this.lost();
        break;
      case "changes":
      case "events":
      case "errands":
        this.open.get(frame.id)?.receive(frame.items);
        break;
      case "reply":
        this.take(frame.id)?.receive(frame.result);
        break;
      case "error":
        this.take(frame.id)?.fail(Refusal.from(frame.error));
    }
  }

  private take(id: number): Open | undefined {
    const open = this.open.get(id);
    this.open.delete(id);
    return open;
  }

  private probe(patience?: number): void {
    if (this.reach.peek() !== "online") return;
    this.send({ type: "call", id: ++this.lastId, method: "host.info", params: {}, request_id: null });
    this.expectAnswer(patience);
  }

  private expectAnswer(patience = PATIENCE_MS): void {
    this.deadline ??= setTimeout(() => this.lost(), patience + (this.line?.backlog() ?? 0) / SLOWEST_BYTES_PER_MS);
  }

  private stopWaiting(): void {
    clearTimeout(this.deadline);
    this.deadline = undefined;
  }

  private lost(trouble: Trouble = "unreachable"): void {
    this.hangUp();
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LAST_RETRY_MS);
    this.retry = setTimeout(() => {
      this.dial();
    }, delay);
    this.trouble.value = trouble;
    this.reach.value = "offline";
  }

  private hangUp(): void {
    clearTimeout(this.retry);
    this.stopWaiting();
    this.line?.close();
    this.line = null;
    for (const [id, open] of this.open) if (open.endsWithLine) this.take(id)?.fail(unanswered());
  }
}

function unanswered(): Refusal {
  return new Refusal("unavailable", "The line dropped before the host answered, so it may have been done.");
}

function signedOut(): Refusal {
  return new Refusal("unauthorized", "This browser was signed out before the host answered.");
}
