// A sealed session: frames of any size in numbered records, taken once and in order, or not at all.
import { EMPTY, fromLong, join, long } from "./bytes";
import type { Bytes } from "./bytes";
import { startIK } from "./noise";
import type { Ciphers, Handshake, KeyPair } from "./noise";

const RECORD = { hello: 1, welcome: 2, sealed: 3, reset: 4 };
const INNER = { part: 0, lastPart: 1, ack: 2, ping: 3, bye: 4 };
const HEAD_BYTES = 9;
const PART_BYTES = 60 * 1024;
const FRAME_BYTES = 32 * 1024 * 1024;
const WINDOW = 512 * 1024;
const ACKNOWLEDGE_AFTER = 128 * 1024;

export function isWelcome(record: Bytes): boolean {
  return record[0] === RECORD.welcome;
}

export function isReset(record: Bytes): boolean {
  return record.length === 1 && record[0] === RECORD.reset;
}

export async function greet(own: KeyPair, host: Bytes, ephemeral: KeyPair): Promise<Handshake<Channel>> {
  const { message, finish } = await startIK("palfrey channel 1", own, host, ephemeral);
  return {
    message: join([RECORD.hello], message),
    finish: async (welcome) => new Channel(await finish(welcome.subarray(1))),
  };
}

/** `junk` is to be dropped, and `broken` ends the session. `reply` is a record to send back. */
type Opened = "junk" | "broken" | { frame?: Bytes; reply?: Bytes };

/** Each call must end before the next begins, and records must leave in the order in which they were made. */
export class Channel {
  private toSend = 0;
  private toTake = 0;
  private sent = 0;
  private sentAcked = 0;
  private taken = 0;
  private takenAcked = 0;
  private parts: Bytes[] = [];
  private partBytes = 0;

  constructor(private readonly ciphers: Ciphers) {}

  get unacknowledged(): number {
    return this.sent - this.sentAcked;
  }

  get hasRoom(): boolean {
    return this.unacknowledged < WINDOW;
  }

  seal(frame: Bytes): Promise<Bytes[]> {
    this.sent += frame.length;
    const count = Math.max(1, Math.ceil(frame.length / PART_BYTES));
    const records = Array.from({ length: count }, (_, index) => {
      const part = frame.subarray(index * PART_BYTES, (index + 1) * PART_BYTES);
      return this.record(index === count - 1 ? INNER.lastPart : INNER.part, part);
    });
    return Promise.all(records);
  }

  /** Its answer shows that the host is there, and that no record is missing in either direction. */
  ping(): Promise<Bytes> {
    return this.record(INNER.ping);
  }

  bye(): Promise<Bytes> {
    return this.record(INNER.bye);
  }

  async open(record: Bytes): Promise<Opened> {
    if (record[0] !== RECORD.sealed || record.length < HEAD_BYTES) return "junk";
    const number = fromLong(record.subarray(1));
    if (number < this.toTake) return "junk";
    const plain = await this.ciphers.down.open(number, record.subarray(HEAD_BYTES)).catch(() => null);
    if (!plain) return "junk";
    if (number > this.toTake) return "broken";
    this.toTake += 1;

    const [kind, content] = [plain[0], plain.subarray(1)];
    if ((kind === INNER.part || kind === INNER.lastPart) && this.partBytes + content.length <= FRAME_BYTES) {
      this.parts.push(content);
      this.partBytes += content.length;
      this.taken += content.length;
    } else if (kind === INNER.ack && content.length === 8) this.sentAcked = Math.min(fromLong(content), this.sent);
    else if (kind !== INNER.ping) return "broken";

    const isAckDue = kind === INNER.ping || this.taken - this.takenAcked >= ACKNOWLEDGE_AFTER;
    return {
      frame: kind === INNER.lastPart ? this.takeFrame() : undefined,
      reply: isAckDue ? await this.ack() : undefined,
    };
  }

  private takeFrame(): Bytes {
    this.partBytes = 0;
    return join(...this.parts.splice(0));
  }

  private ack(): Promise<Bytes> {
    this.takenAcked = this.taken;
    return this.record(INNER.ack, long(this.taken));
  }

  private async record(kind: number, content = EMPTY): Promise<Bytes> {
    const number = this.toSend++;
    return join([RECORD.sealed], long(number), await this.ciphers.up.seal(number, join([kind], content)));
  }
}
