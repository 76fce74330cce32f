// The owner's words on their way to one host. They are stored first, so that no drop or reload loses or repeats them.
import { signal } from "@preact/signals";
import { explain, newRequestId } from "../connection/connection";
import type { Fault } from "../connection/connection";
import type { FollowUp, RunOneOff, RunView } from "../generated/protocol";
import { isVolatile, release, upload } from "./attachments";
import type { Attachment } from "./attachments";
import type { Host } from "./held";
import { recall, recallAll, remember, scopeOf } from "./storage";

export type Request = { method: "task.run_oneoff"; params: RunOneOff } | { method: "task.followup"; params: FollowUp };

export type Letter = Request & {
  /** The request id. */
  id: string;
  written: number;
  files?: Attachment[];
  /** The client that has put it on a line. Until one has, it can be taken back. */
  sentBy?: string;
  refusal?: Fault;
  /** Storage had no room for it. */
  volatile?: boolean;
};

export function textOf(letter: Request): string {
  return letter.method === "task.followup" ? letter.params.message : letter.params.prompt;
}

/** A host knows a repeat by its client and its id, so from another client it would be a second message. */
const IN_DOUBT: Fault = {
  code: "conflict",
  message: "This may have been sent already, before this browser was paired anew.",
  hint: "Look for it on the host before you try again.",
};

export function isInDoubt({ refusal }: Letter): boolean {
  return refusal?.message === IN_DOUBT.message;
}

/** The host refuses any words while a run waits for a secret, since they may be that secret. */
function mayBeSecret({ code }: Fault): boolean {
  return code === "wants-secret";
}

const ERASED: Fault = {
  code: "conflict",
  message: "Your message was not sent, because the run had asked for a password or a code.",
  hint: "In case it held one, this browser has not kept it.",
};

export function isErased({ refusal }: Letter): boolean {
  return refusal?.message === ERASED.message;
}

export class Outbox {
  readonly letters = signal<Letter[]>([]);
  private readonly group: string;
  private readonly client: string;
  /** There while the line is down. All letters wait on the one promise, and so keep their order. */
  private lull?: Promise<void>;
  /** For each run, the latest letter with files. Those written after it must not overtake it. */
  private readonly uploading = new Map<string, Promise<unknown>>();

  constructor(private readonly host: Host) {
    this.group = `${scopeOf(host.key)}outbox.`;
    this.client = host.pairing?.client ?? "token";
    this.letters.value = (recallAll(this.group) as Letter[]).sort(byAge);
    let end: (() => void) | undefined;
    host.connection.reach.subscribe((reach) => {
      if (reach === "connecting" || reach === "offline") this.lull ??= new Promise((resolve) => (end = resolve));
      else {
        end?.();
        this.lull = undefined;
      }
    });
    for (const letter of this.letters.peek().filter(({ refusal }) => !refusal)) {
      if ((letter.sentBy ?? this.client) === this.client) void this.deliverInTurn(letter);
      else this.keep({ ...letter, refusal: IN_DOUBT });
    }
  }

  /** Resolves with null if it is taken back, or if the host refuses, and it then stays here with the reason. */
  post(request: Request, files: Attachment[] = [], id = newRequestId()): Promise<RunView | null> {
    const unsent = files.map((file) => ({ ...file, sent: 0 }));
    const letter: Letter = {
      ...request,
      id,
      written: Date.now(),
      files: unsent,
      sentBy: undefined,
      refusal: undefined,
    };
    this.keep(letter);
    return this.deliverInTurn(letter);
  }

  /** Another tab may have sent a letter, or taken it back. */
  reread(): void {
    this.letters.value = this.letters.peek().flatMap((letter) => {
      const stored = recall(this.group + letter.id) as Letter | null;
      return stored ? { ...letter, sentBy: stored.sentBy } : letter.volatile ? letter : [];
    });
  }

  /** Under the same id: the host forgets a refusal, and an error may have come after the change was made. */
  postAgain(letter: Letter): Promise<RunView | null> {
    return this.post(letter, letter.files, letter.id);
  }

  /** Leaves its files stored, for the draft that takes them back. */
  withdraw(letter: Letter): void {
    remember(this.group + letter.id, null);
    this.letters.value = this.others(letter);
  }

  discard(letter: Letter): void {
    this.withdraw(letter);
    void release(this.host, letter.files ?? []);
  }

  private deliverInTurn(letter: Letter): Promise<RunView | null> {
    if (letter.method !== "task.followup") return this.deliver(letter);
    const run = letter.params.run_id;
    const delivered = this.uploading.get(run)?.then(() => this.deliver(letter)) ?? this.deliver(letter);
    if (letter.files?.length) this.uploading.set(run, delivered);
    return delivered;
  }

  private async deliver(letter: Letter, mayUploadAgain = true): Promise<RunView | null> {
    const files = letter.files ?? [];
    const note = () => {
      if (!this.has(letter)) throw new Error("It was taken back.");
      this.keep(letter);
    };
    try {
      for (const file of files) {
        await this.lull;
        note();
        await upload(this.host, file, (sent) => {
          file.sent = sent;
          note();
        });
      }
      await this.lull;
      if (this.host.connection.reach.peek() === "online") {
        letter.sentBy = this.client;
        note();
      }
      const attachments = files.length > 0 ? files.map(({ id }) => id) : undefined;
      const run = await this.host.send(letter.method, { ...letter.params, attachments }, letter.id);
      this.discard(letter);
      return run;
    } catch (thrown) {
      // What was stored for a pairing goes with it, and must not be written back.
      const isGone = this.host.pairing && this.host.connection.reach.peek() === "closed";
      if (isGone || !this.has(letter)) return null;
      const refusal = explain(thrown);
      if (letter.method === "task.followup" && mayBeSecret(refusal)) {
        this.discard(letter);
        this.keep({ ...letter, params: { ...letter.params, message: "" }, files: [], refusal: ERASED });
        return null;
      }
      // The host keeps only so many uploads, and only for a day.
      if (refusal.code === "not-found" && files.length > 0 && mayUploadAgain) {
        return this.deliver({ ...letter, files: files.map((file) => ({ ...file, sent: 0 })) }, false);
      }
      this.keep({ ...letter, refusal });
      return null;
    }
  }

  private has({ id }: Letter): boolean {
    this.reread();
    return this.letters.peek().some((letter) => letter.id === id);
  }

  // A key for each letter, so that two tabs can't overwrite each other's.
  private keep(letter: Letter): void {
    const isStored = remember(this.group + letter.id, { ...letter, volatile: false });
    const volatile = !isStored || letter.files?.some(isVolatile);
    this.letters.value = [...this.others(letter), { ...letter, volatile }].sort(byAge);
  }

  private others(letter: Letter): Letter[] {
    return this.letters.peek().filter(({ id }) => id !== letter.id);
  }
}

function byAge(a: Letter, b: Letter): number {
  return a.written - b.written;
}
