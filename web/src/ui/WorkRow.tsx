// A work item as a row that says where it stands.
import type { WorkSummary } from "../generated/protocol";
import { now } from "../state/ambient";
import type { Host } from "../state/held";
import { to } from "../state/routes";
import { ago, literal, plural } from "../text/format";
import { baseName } from "../text/paths";
import { HostName } from "./Hosts";
import { Icon } from "./Icon";
import { lookOf, WorkStateName } from "./WorkState";

export function WorkRow({ item, host }: { item: WorkSummary; host?: Host }) {
  const { icon, tone } = lookOf(item);
  return (
    <a class="row run-row" href={(host?.to ?? to).item(item)}>
      <span class={`disc ${tone}`}>
        <Icon name={icon} />
      </span>
      <span class="row-body">
        <span class="row-head">
          <span class="row-title">{literal(item.title)}</span>
          <time dateTime={item.updated_at}>{ago(item.updated_at, now.value)}</time>
        </span>
        {item.state === "blocked" && <span class="row-gist">{item.blocker?.reason.slice(0, 300)}</span>}
        <span class="meta">
          <WorkStateName item={item} />
          <HostName host={host} />
          <WorkMeta item={item} />
        </span>
      </span>
    </a>
  );
}

export function WorkMeta({ item }: { item: WorkSummary }) {
  return (
    <>
      <span class="shrinks">{baseName(item.project)}</span>
      {item.state === "proposed" && item.issue !== null && <span>From Linear</span>}
      {item.files > 0 && <span>{plural(item.files, "file")}</span>}
      <span>{item.risk}</span>
    </>
  );
}
