// Hosts on the screen: which one it is about, how each stands, and the way to forget one.
import { inApp } from "../android/bridge";
import type { Way } from "../android/bridge";
import { ways } from "../android/pairings";
import { absenceOf } from "../state/absence";
import type { Absence } from "../state/absence";
import type { Host } from "../state/held";
import { hasSeveralHosts, hosts, shown } from "../state/host";
import { forget } from "../state/hosts";
import { PAIR } from "../state/routes";
import { Button } from "./Button";
import { Icon } from "./Icon";
import { Remove } from "./Lists";
import { sameArea } from "./Navigation";

export const WAYS: Record<Way, string> = { lan: "Local network", relay: "Relay", direct: "Direct" };

export function HostName({ host }: { host?: Host }) {
  return host && hasSeveralHosts.value ? <span class="shrinks host-name">{host.label.value}</span> : null;
}

export function HostPicker() {
  return (
    <div class="host-picker column" role="group" aria-label="Host">
      {hosts.value.map((host) => {
        const reach = host.connection.reach.value;
        return (
          <a
            key={host.key}
            class="chip"
            href={sameArea(host.to)}
            aria-current={host === shown.value}
            data-reach={reach}
          >
            <span class="chip-text">{host.label.value}</span>
            {reach === "offline" && <span class="unseen">, offline</span>}
          </a>
        );
      })}
    </div>
  );
}

function Detail({ absence }: { absence: Absence }) {
  if (!absence.isLong) return <>{absence.detail}</>;
  return (
    <>
      {absence.detail} If it was enrolled anew or has moved, <a href={PAIR}>pair again</a>.
    </>
  );
}

export function Offline({ host }: { host: Host }) {
  const absence = absenceOf(host);
  if (!absence) return null;
  const isRefused = absence.cause === "refused";
  return (
    <div class="offline">
      <Icon name={isRefused ? "barred" : "spin"} />
      <span>
        <strong>{absence.title}</strong> <Detail absence={absence} />
      </span>
      {isRefused ? (
        <Forget host={host} />
      ) : (
        <Button look="quiet" onClick={() => host.connection.wake()}>
          Retry
        </Button>
      )}
    </div>
  );
}

export function HostRow({ host, canForget }: { host: Host; canForget: boolean }) {
  const absence = absenceOf(host);
  const isOnline = host.connection.reach.value === "online";
  const way = isOnline && ways.value.get(host.key);
  const address = host.pairing ? new URL(host.pairing.address).host : "Not paired";
  return (
    <li class="row">
      <span class={`disc ${isOnline ? "good" : absence ? "attention" : "calm"}`}>
        <Icon name="screen" />
      </span>
      <span class="row-body">
        <span class="row-title">{host.label.value}</span>
        {absence ? (
          <span class="hint">
            {absence.title} <Detail absence={absence} />
          </span>
        ) : (
          <span class="meta">
            {isOnline ? <span class="state good">Online</span> : <span>Connecting</span>}
            {way && <span>{WAYS[way]}</span>}
            {/* The address is where it was paired, which may be a relay's or one that the host has since left. */}
            {way !== "lan" && <span class="shrinks">{address}</span>}
          </span>
        )}
      </span>
      {canForget && <Forget host={host} />}
    </li>
  );
}

function Forget({ host }: { host: Host }) {
  return (
    <Remove verb="Forget" deed={`Forget ${host.label.value}`} act={() => forget(host)}>
      This {inApp ? "device" : "browser"} deletes its keys, drafts and unsent messages for that host.{" "}
      {host.connection.reach.value === "online"
        ? "To get back in, pair again."
        : "The host can't be told now, so it may go on listing this client until you revoke it there."}
    </Remove>
  );
}
