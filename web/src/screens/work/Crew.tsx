// The choice of the agents that build and review an item.
import { Field } from "../../ui/Fields";
import { AgentChoices, chosenAgent } from "../compose/Pickers";

/** Empty for the default: the host's agent as the builder, and the builder's as the reviewer. */
export interface Crew {
  agent: string;
  reviewer: string;
}

export function crewOf(crew: Crew): Partial<Crew> {
  const agent = chosenAgent(crew) || undefined;
  return { agent, reviewer: crew.reviewer || agent };
}

interface Props {
  crew: Crew;
  edit: (change: Partial<Crew>) => void;
  reviewOnly?: boolean;
}

export function CrewFields({ crew, edit, reviewOnly = false }: Props) {
  const chosen = crewOf(crew);
  const picker = (part: keyof Crew, label: string, hint: string) => (
    <Field label={label} hint={hint}>
      {(control) => (
        <select
          {...control}
          value={chosen[part] ?? ""}
          onChange={(event) => edit({ [part]: event.currentTarget.value })}
        >
          {!chosen[part] && <option value="">Default agent</option>}
          <AgentChoices chosen={chosen[part] ?? ""} />
        </select>
      )}
    </Field>
  );
  return (
    <div class="field-pair">
      {!reviewOnly && picker("agent", "Builder", "Works in a private checkout.")}
      {picker("reviewer", "Reviewer", "A separate run, which can only read.")}
    </div>
  );
}
