// Carries records through a relay, in the little of NATS's protocol that this takes.
// The official client is 42 KB gzipped, and the service worker would need a second copy.
import { EMPTY, fromUtf8, hex, join, random, utf8 } from "../seal/bytes";
import type { Bytes } from "../seal/bytes";
import type { Carrier, CarrierEvents } from "./carrier";
import { hangUp, socketAddress } from "./line";

/** More than a relay lets through in one message. */
const MOST_BYTES = 128 * 1024;
const NEWLINE = 10;

interface Operation {
  words: string[];
  payload: Bytes;
}

/** A WebSocket's messages split the server's operations anywhere. */
export class OperationReader {
  private held = EMPTY;

  /** Null if the stream makes no sense. */
  read(bytes: Bytes): Operation[] | null {
    const operations: Operation[] = [];
    this.held = join(this.held, bytes);
    for (let start; (start = this.held.indexOf(NEWLINE) + 1) > 0;) {
      const words = fromUtf8(this.held.subarray(0, start)).trim().split(/\s+/);
      const hasPayload = words[0] === "MSG" || words[0] === "HMSG";
      const length = hasPayload ? Number(words.at(-1)) : 0;
      if (!Number.isInteger(length) || length < 0 || length > MOST_BYTES) return null;
      const end = hasPayload ? start + length + 2 : start;
      if (end > this.held.length) return operations;
      // A copy, or a short record would keep a long message in memory.
      operations.push({ words, payload: this.held.slice(start, start + length) });
      this.held = this.held.subarray(end);
    }
    return this.held.length > MOST_BYTES ? null : operations;
  }
}

export function carryByRelay(address: string, ticket: string, events: CarrierEvents): Carrier {
  const [mailbox = "", client = ""] = ticket.split(".");
  const session = hex(random(12));
  const subject = (way: string) => `palfrey.${mailbox}.${way}.${client}.${session}`;
  const [up, down, all] = [subject("up"), subject("down"), `palfrey.${mailbox}.all`];
  const socket = new WebSocket(socketAddress(address, "/nats"));
  const reader = new OperationReader();
  const say = (line: string) => socket.send(utf8(`${line}\r\n`));
  let stage: "new" | "asked" | "in" = "new";

  const take = ({ words, payload }: Operation) => {
    const [verb, about] = words;
    if (verb === "INFO" && stage === "new") {
      stage = "asked";
      const options = { auth_token: ticket, verbose: false, protocol: 1, headers: true, no_responders: true };
      say(`CONNECT ${JSON.stringify(options)}\r\nPING`);
    } else if (verb === "PONG" && stage === "asked") {
      stage = "in";
      say(`SUB ${down} 1\r\nSUB ${all} 2`);
      events.ready();
    } else if (verb === "PING") say("PONG");
    else if (verb === "-ERR") events.lost(/authorization violation/i.test(words.join(" ")) ? "refused" : "unreachable");
    else if (verb === "MSG" && about === down) events.record(payload);
    // The host has come or gone, or else this is the status 503: nobody listens on `up`.
    else if (verb === "MSG" || verb === "HMSG") events.lost("away");
  };

  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
    const operations = reader.read(typeof data === "string" ? utf8(data) : new Uint8Array(data));
    if (operations) operations.forEach(take);
    else events.lost("unreachable");
  };
  socket.onclose = () => events.lost("unreachable");
  return {
    send: (record) => socket.send(join(utf8(`PUB ${up} ${down} ${record.length}\r\n`), record, utf8("\r\n"))),
    close: () => hangUp(socket),
  };
}
