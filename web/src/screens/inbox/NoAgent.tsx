// For a host with no agent: how to get one, and the scripted demo meanwhile.
import { useAction } from "../../state/hooks";
import { agents, call, refreshHost } from "../../state/host";
import { go, useWhileShown } from "../../state/router";
import { to } from "../../state/routes";
import { Button } from "../../ui/Button";
import { MissingAgents } from "../../ui/Install";
import { ActionProblem } from "../../ui/Problem";

const USUAL = ["claude", "codex", "copilot"];

export function NoAgent() {
  const demo = useAction();
  const check = useAction();
  const whileShown = useWhileShown();
  const play = async () => {
    const run = await call("task.run_oneoff", { agent: "demo", prompt: "Show me how Palfrey works" });
    whileShown(() => go(to.run(run.id)));
  };
  return (
    <section class="card padded welcome" aria-labelledby="no-agent">
      <h2 id="no-agent">No agent is installed yet</h2>
      <p class="soft">
        Palfrey runs an agent's own CLI on the host. To see a run before you install one, try the demo: it is scripted,
        with no AI and no account.
      </p>
      <div class="actions">
        <Button look="primary" icon="play" busy={demo.busy} onClick={() => demo.run(play)}>
          Try the scripted demo
        </Button>
      </div>
      <ActionProblem action={demo} />
      <MissingAgents agents={agents.value?.filter(({ key }) => USUAL.includes(key)) ?? []} />
      <div class="actions">
        <a class="button plain" href={to.settings}>
          All agents
        </a>
        <Button icon="retry" busy={check.busy} onClick={() => check.run(refreshHost)}>
          Check again
        </Button>
      </div>
    </section>
  );
}
