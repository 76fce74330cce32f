// Every run, newest first and searchable, with what each one cost.
import { useEffect, useState } from "preact/hooks";
import type { Run } from "../generated/protocol";
import { now } from "../state/ambient";
import { useRuns } from "../state/lists";
import { replace } from "../state/router";
import { to } from "../state/routes";
import { day, dollars, plural } from "../text/format";
import { submitting } from "../ui/Fields";
import { Icon } from "../ui/Icon";
import { Rows } from "../ui/Lists";
import { RunRow } from "../ui/RunRow";
import { Screen, Section } from "../ui/Screen";
import { Empty, ListEnd } from "../ui/States";

const TYPING_PAUSE_MS = 200;

export function HistoryScreen({ query }: { query: string }) {
  const [typed, setTyped] = useState(query);
  const list = useRuns({ query: query || undefined });
  const runs = list.items.value;

  // The search is part of the address, so that coming back from a run finds it again.
  const search = () => {
    if (typed.trim() !== query && location.hash.startsWith(to.history())) replace(to.history(typed.trim()));
  };
  useEffect(() => {
    const timer = setTimeout(search, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => setTyped((text) => (text.trim() === query ? text : query)), [query]);

  const usage = (
    <a class="button plain" href={to.usage}>
      <Icon name="gauge" />
      Usage
    </a>
  );
  return (
    <Screen title="History" actions={usage}>
      <div class="stack">
        <form class="search" role="search" onSubmit={submitting(search)}>
          <Icon name="search" />
          <input
            type="search"
            aria-label="Search runs"
            placeholder="Search prompts and results"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </form>
        <p class="hint tally" role="status">
          {runs && runs.length > 0 && tally(runs, list.next.value === null)}
        </p>
      </div>
      {byDay(runs ?? []).map(([name, group]) => (
        <Section key={name} title={name}>
          <Rows>
            {group.map((run) => (
              <li key={run.id}>
                <RunRow run={run} withCost />
              </li>
            ))}
          </Rows>
        </Section>
      ))}
      {runs?.length === 0 && (
        <Empty icon={query ? "search" : "clock"} title={query ? "No run matches" : "No runs yet"}>
          <p>
            {query
              ? "Search finds words, or their beginnings, in titles, messages and results."
              : "Each run is kept here with its transcript, its files and its cost."}
          </p>
        </Empty>
      )}
      <ListEnd list={list} />
    </Screen>
  );
}

function byDay(runs: Run[]): [string, Run[]][] {
  const days = new Map<string, Run[]>();
  for (const run of runs) {
    const name = day(run.created_at, now.value);
    days.set(name, [...(days.get(name) ?? []), run]);
  }
  return [...days];
}

function tally(runs: Run[], whole: boolean): string {
  const known = runs.flatMap((run) => run.usage.cost_usd ?? []);
  const count = `${whole ? "" : "Latest "}${plural(runs.length, "run")}`;
  if (known.length === 0) return `${count} · cost unknown`;
  const rest = known.length < runs.length ? `, and ${runs.length - known.length} of unknown cost` : "";
  return `${count} · ${dollars(known.reduce((sum, amount) => sum + amount))}${rest}`;
}
