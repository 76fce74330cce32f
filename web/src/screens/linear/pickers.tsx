// The choices that Linear's forms share: a team, and a git project.
import type { LinearTeam } from "../../generated/protocol";
import { everyPage, info, projects, shownHost } from "../../state/host";
import { to } from "../../state/routes";
import { literal } from "../../text/format";
import { fromHome } from "../../text/paths";
import { Choice } from "../../ui/Fields";

export function listTeams(): Promise<LinearTeam[]> {
  const host = shownHost();
  return everyPage((cursor) => host.call("linear.teams", { cursor }));
}

export function teamOptions(teams: LinearTeam[]): [string, string][] {
  return teams.map(({ key, name }) => [key, literal(`${name} (${key})`)]);
}

function repositories(): string[] {
  return projects.value?.filter(({ is_git }) => is_git).map(({ path }) => path) ?? [];
}

/** The chosen one while it is still a git project, or else the first. */
export function repositoryOf(chosen: string): string | undefined {
  return repositories().includes(chosen) ? chosen : repositories()[0];
}

export function RepositoryChoice({ value, onValue }: { value?: string; onValue: (path: string) => void }) {
  if (value === undefined) {
    return (
      <p class="soft">
        There is no git project yet. <a href={to.settings}>Add one in Settings</a>.
      </p>
    );
  }
  const options = repositories().map((path): [string, string] => [path, literal(fromHome(path, info.value?.home_dir))]);
  return <Choice label="Project" options={options} value={value} onValue={onValue} />;
}
