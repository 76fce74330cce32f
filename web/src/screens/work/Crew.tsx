// The choice of the agents that build and review an item.
import { AgentField, chosenAgent } from "../compose/Pickers";

/** Empty for the default: the host's agent as the builder, and the builder's as the reviewer. */
export interface Crew {
  agent: string;
  reviewer: string;
}

export function crewOf(crew: Crew): Partial<Crew> {
  const agent = chosenAgent(crew) || undefined;
  return { agent, reviewer: crew.reviewer || agent };
}

export const REVIEWER = { label: "Reviewer", hint: "A separate run, which can only read." };

interface Props {
  crew: Crew;
  edit: (change: Partial<Crew>) => void;
  reviewOnly?: boolean;
}

export function CrewFields({ crew, edit, reviewOnly = false }: Props) {
  const chosen = crewOf(crew);
  const choice = (part: keyof Crew) => ({
    otherwise: chosen[part] ? undefined : "Default agent",
    value: chosen[part] ?? "",
    onValue: (agent: string) => edit({ [part]: agent }),
  });
  return (
    <div class="field-pair">
      {!reviewOnly && <AgentField label="Builder" hint="Works in a private checkout." {...choice("agent")} />}
      <AgentField {...REVIEWER} {...choice("reviewer")} />
    </div>
  );
}
