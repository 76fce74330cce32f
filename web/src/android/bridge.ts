// The page's one way to the Android app around it, which holds the keys and the network.
import { Refusal } from "../connection/connection";
import type { Trouble } from "../connection/line";
import type { Capability, RpcError } from "../generated/protocol";

export const inApp = globalThis.origin === "https://app.palfrey.invalid";

export type Way = "lan" | "relay" | "direct";
export type SetupStep = "notifications" | "battery" | "restricted-settings";

interface AppHost {
  host: string;
  name: string;
  client: string;
  address: string;
  way: Way | null;
}

export interface Lending {
  capabilities: { capability: Capability; on: boolean; granted: boolean }[];
  steps: { step: SetupStep; done: boolean }[];
}

/** Each call's arguments, and its result. */
interface Calls {
  hosts: [object, AppHost[]];
  pair: [{ address: string; code: string; label: string }, AppHost];
  forget: [{ host: string }, unknown];
  sign: [{ host: string; text: string }, string];
  dial: [{ host: string; line: number }, unknown];
  send: [{ line: number; text: string }, unknown];
  close: [{ line: number }, unknown];
  lending: [{ host: string }, Lending];
  lend: [{ host: string; capability: Capability; on: boolean }, Lending];
  guide: [{ step: SetupStep }, unknown];
  apps: [object, { package: string; name: string }[]];
  save: [{ name: string; type: string; data: string }, unknown];
}

type AppEvent =
  | { event: "frame"; line: number; text: string }
  | { event: "heard"; line: number }
  | { event: "lost"; line: number; trouble: Trouble }
  | { event: "changed" }
  | { event: "open"; hash: string };

interface Reply {
  id: number;
  result?: unknown;
  error?: RpcError | null;
}

const listeners = new Set<(event: AppEvent) => void>();
const awaited = new Map<number, (reply: Reply) => void>();
const unsent: string[] = [];
let port: MessagePort | undefined;
let lastId = 0;

export function startBridge(): void {
  if (!inApp) return;
  addEventListener("message", ({ data, source, ports: [given, ...others] }) => {
    // A message from any window has a source.
    if (port || data !== "palfrey-bridge" || source !== null || !given || others.length > 0) return;
    port = given;
    port.onmessage = ({ data }) => receive(JSON.parse(data as string) as AppEvent | Reply);
    for (const text of unsent.splice(0)) port.postMessage(text);
  });
}

function receive(message: AppEvent | Reply): void {
  if ("event" in message) return [...listeners].forEach((listener) => listener(message));
  awaited.get(message.id)?.(message);
  awaited.delete(message.id);
}

export function askApp<C extends keyof Calls>(call: C, given: Calls[C][0]): Promise<Calls[C][1]> {
  const id = ++lastId;
  const text = JSON.stringify({ id, call, ...given });
  return new Promise((resolve, reject) => {
    awaited.set(id, ({ result, error }) => (error ? reject(Refusal.from(error)) : resolve(result)));
    if (port) port.postMessage(text);
    else unsent.push(text);
  });
}

export function onAppEvent(listener: (event: AppEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
