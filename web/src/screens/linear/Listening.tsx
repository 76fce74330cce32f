// Linear's webhook: its address, and the teams whose issues it proposes, each in a project.
import { useState } from "preact/hooks";
import type { LinearInfo, Listening as Pair } from "../../generated/protocol";
import { useAction, useQuery } from "../../state/hooks";
import { call } from "../../state/host";
import { literal } from "../../text/format";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { Copyable } from "../../ui/Copy";
import { Path } from "../../ui/Facts";
import { Choice } from "../../ui/Fields";
import { AddingSection, Remove, Rows } from "../../ui/Lists";
import { Problem, QueryProblem } from "../../ui/Problem";
import { Loading } from "../../ui/States";
import { SecretField } from "../browser/SecretField";
import { listTeams, RepositoryChoice, repositoryOf, teamOptions } from "./pickers";

export function Listening({ linear: { webhook_url, webhook_secret, listening } }: { linear: LinearInfo }) {
  return (
    <AddingSection
      title="Webhook"
      add="Add team"
      sheet="Listen to a team"
      form={(close) => <TeamForm hasSecret={webhook_secret !== null} onDone={close} />}
    >
      <p class="hint">With it, an issue that has a palfrey block comes to your inbox as a proposal.</p>
      <div class="card padded">
        <div class="field">
          <span class="field-name">Address</span>
          <Copyable text={webhook_url} what="the address" />
          <p class="hint">
            {webhook_url.startsWith("https:")
              ? "Give it to a new webhook for issues, in Linear's API settings."
              : "Linear can't reach this address. Give the host a public HTTPS tunnel. Then, in Linear's API settings, make a webhook for issues at the tunnel's address plus /hook/linear."}
          </p>
        </div>
      </div>
      <Rows>
        {listening.map((pair) => (
          <TeamRow key={pair.team} {...pair} />
        ))}
      </Rows>
    </AddingSection>
  );
}

function TeamRow({ team, project }: Pair) {
  const name = literal(team);
  return (
    <li class="row">
      <span class="row-body">
        <span class="row-title">{name}</span>
        <span class="hint">
          Proposed in <Path path={project} />
        </span>
      </span>
      <Remove verb="Stop" deed={`Stop listening to ${name}`} act={() => call("linear.listen", { team })}>
        Its new issues are no longer proposed. You can still import them yourself.
      </Remove>
    </li>
  );
}

function TeamForm({ hasSecret, onDone }: { hasSecret: boolean; onDone: () => void }) {
  const teams = useQuery(listTeams, []);
  const [chosenTeam, setTeam] = useState<string | null>(null);
  const [chosenProject, setProject] = useState("");
  const [secret, setSecret] = useState("");
  const saving = useAction();
  if (!teams.value) return teams.error ? <QueryProblem query={teams} /> : <Loading />;
  const team = chosenTeam ?? teams.value[0]?.key ?? "";
  const project = repositoryOf(chosenProject);
  const save = async () => {
    await call("linear.listen", { team, project, secret: secret || undefined });
    announce(`Listening to ${team}.`);
    onDone();
  };
  // With no project, the same call would stop the listening.
  const isReady = team !== "" && project !== undefined && (hasSecret || secret !== "");
  const submit = () => isReady && saving.run(save);
  return (
    <div class="stack">
      <Choice label="Team" options={teamOptions(teams.value)} value={team} onValue={setTeam} />
      <RepositoryChoice value={project} onValue={setProject} />
      <SecretField
        label="Signing secret"
        hint={
          hasSecret ? "Leave it empty to keep the one that the host has." : "Linear shows it when you make the webhook."
        }
        value={secret}
        onValue={setSecret}
        onEnter={submit}
      />
      {saving.error && <Problem error={saving.error} />}
      <div class="actions fill">
        <Button look="primary" busy={saving.busy} disabled={!isReady} onClick={submit}>
          Listen
        </Button>
      </div>
    </div>
  );
}
