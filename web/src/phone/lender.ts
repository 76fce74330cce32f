// Takes a host's requests and answers each, so that none is acted on twice or late. docs/phone-protocol.md has the rules.
import { explain, newRequestId } from "../connection/connection";
import type { Errand, Errands, PhoneAnswer } from "../generated/protocol";
import type { Host } from "../state/held";
import { recall, recallAll, remember, scopeOf } from "../state/storage";
import { CAPABILITY_OF, perform } from "./deeds";
import { reads } from "./grants";
import { switchedOn } from "./switches";

/** In memory alone, since a duplicated tab gets a copy of all storage. */
const TAKER = newRequestId();
/** A tab that the owner can see gets the first chance. */
const HIDDEN_DELAY_MS = 1000;

/** On disk from the start of an act until the host has its answer. A read has none, so what it found is never stored. */
interface Note {
  id: string;
  answer: PhoneAnswer;
}

const seen = new WeakMap<Host, Set<string>>();
const groupOf = (host: Host) => `${scopeOf(host.key)}started.`;
const failed = (message: string): PhoneAnswer => ({ outcome: "failed", message });

/** A refusal means that the request has expired or is another tab's, so there is nothing to show. */
export async function serve(host: Host, { requests }: Errands): Promise<void> {
  const fresh = requests.filter(({ id }) => !seen.get(host)?.has(id));
  seen.set(host, new Set(requests.map(({ id }) => id)));
  const notes = recallAll(groupOf(host)) as Note[];
  await Promise.allSettled([...notes.map(({ id }) => resend(host, id)), ...fresh.map((errand) => take(host, errand))]);
}

/** The tab that acts holds the lock, so a note that outlasts it is from one that has gone. */
async function resend(host: Host, id: string): Promise<void> {
  await navigator.locks.request(groupOf(host) + id, async () => {
    const note = recall(groupOf(host) + id) as Note | null;
    if (note) await answer(host, note);
  });
}

async function take(host: Host, errand: Errand): Promise<void> {
  const { id } = errand;
  if (document.hidden) await new Promise((resolve) => setTimeout(resolve, HIDDEN_DELAY_MS));
  // The first clock can be set back, and the second can stand still in sleep.
  const [wall, steady] = [Date.now(), performance.now()];
  const { within_ms } = await host.send("phone.take", { id, taker: TAKER });
  const isLate = () => Math.max(Date.now() - wall, performance.now() - steady) > within_ms;
  await navigator.locks.request(groupOf(host) + id, async () => {
    await answer(host, { id, answer: await act(host, errand, isLate) });
  });
}

async function act(host: Host, errand: Errand, isLate: () => boolean): Promise<PhoneAnswer> {
  const note = (answer: PhoneAnswer) => remember(groupOf(host) + errand.id, { id: errand.id, answer } satisfies Note);
  const isOn = () => switchedOn(host.key).includes(CAPABILITY_OF[errand.tool]);
  const attempt = () => perform(host.key, errand).catch((thrown: unknown) => failed(explain(thrown).message));
  if (!isOn()) return { outcome: "switched-off" };
  if (isLate()) return failed("The browser was asleep until it was too late, so nothing was done.");
  if (reads(errand.tool)) {
    const found = await attempt();
    // A location can take long enough for the owner to switch it off.
    return isOn() ? found : { outcome: "switched-off" };
  }
  const earlier = recall(groupOf(host) + errand.id) as Note | null;
  if (earlier) return earlier.answer;
  if (!note({ outcome: "unknown" })) return failed("The browser's storage is full.");
  const answer = await attempt();
  note(answer);
  return answer;
}

async function answer(host: Host, note: Note): Promise<void> {
  await host.send("phone.answer", note);
  remember(groupOf(host) + note.id, null);
}
