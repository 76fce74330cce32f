// An alarm's sound and vibration, as far as the browser allows them.

const LONGEST_MS = 5 * 60_000;
/** A browser that forbids sound never says so. */
const STARTING_MS = 500;

let audio: AudioContext | undefined;
let timers: ReturnType<typeof setTimeout>[] = [];

const vibrate = (pattern: number[]) => "vibrate" in navigator && navigator.vibrate(pattern);

/** Resolves with whether it can be heard. */
export async function startSiren(): Promise<boolean> {
  stopSiren();
  const context = (audio ??= new AudioContext());
  const pulse = () => {
    vibrate([300, 100, 300]);
    if (context.state !== "running") return;
    const tone = new OscillatorNode(context, { type: "square", frequency: 880 });
    tone.frequency.setValueAtTime(660, context.currentTime + 0.3);
    tone.connect(new GainNode(context, { gain: 0.4 })).connect(context.destination);
    tone.start();
    tone.stop(context.currentTime + 0.6);
  };
  timers = [setInterval(pulse, 1000), setTimeout(stopSiren, LONGEST_MS)];
  await Promise.race([Promise.allSettled([context.resume()]), new Promise((end) => setTimeout(end, STARTING_MS))]);
  if (timers.length > 0) pulse();
  return context.state === "running";
}

export function stopSiren(): void {
  if (timers.length === 0) return;
  for (const timer of timers.splice(0)) clearTimeout(timer);
  vibrate([]);
}
