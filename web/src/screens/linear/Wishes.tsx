// The forms that plan a comment, a move or a new issue. None of them writes to Linear.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { IssueLink, Wish, WorkView } from "../../generated/protocol";
import { useDraft } from "../../state/draft";
import { useAction, useQuery } from "../../state/hooks";
import { call } from "../../state/host";
import { literal } from "../../text/format";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { AreaField, Choice, submitting, TextField } from "../../ui/Fields";
import type { Toggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";
import { spotlight } from "../plans/spotlight";
import { LinearProblem } from "./LinearProblem";
import { listTeams, teamOptions } from "./pickers";

interface Props {
  item: WorkView;
  sheet: Toggle;
}

interface FormProps extends Props {
  /** Null until the form is filled in. */
  wish: Wish | null;
  onPlanned?: () => void;
  children: ComponentChildren;
}

function WishForm({ item: { project, id }, sheet, wish, onPlanned, children }: FormProps) {
  const planning = useAction();
  const plan = async (wish: Wish) => {
    const made = await call("linear.plan", { project, id, wish });
    onPlanned?.();
    sheet.close();
    spotlight.value = made;
    announce("The write is prepared. It waits for your approval.");
  };
  return (
    <form class="stack loose" onSubmit={submitting(() => wish && planning.run(() => plan(wish)))}>
      {children}
      <p class="hint">You see the exact request next. Nothing is sent until you approve it.</p>
      <LinearProblem error={planning.error} />
      <div class="actions fill">
        <Button onClick={sheet.close}>Cancel</Button>
        <Button look="primary" busy={planning.busy} disabled={!wish}>
          Prepare the write
        </Button>
      </div>
    </form>
  );
}

export function CommentForm(props: Props) {
  const [{ text }, edit, discard] = useDraft(`comment.${props.item.id}`, { text: "" });
  return (
    <WishForm {...props} wish={text.trim() === "" ? null : { type: "comment", text }} onPlanned={discard}>
      <AreaField
        label="Comment"
        hint="Linear reads it as Markdown."
        rows={4}
        value={text}
        onValue={(text) => edit({ text })}
      />
    </WishForm>
  );
}

export function MoveForm({ issue, ...props }: Props & { issue: IssueLink }) {
  // The item's own record of the issue's state and team may be old.
  const query = useQuery(() => Promise.all([call("linear.issue", { issue: issue.key }), listTeams()]), []);
  const [chosen, choose] = useState<string | null>(null);
  if (!query.value) return query.error ? <LinearProblem error={query.error} retry={query.reload} /> : <Loading />;
  const [{ team, state: present }, teams] = query.value;
  const states = teams.find(({ key }) => key === team)?.states ?? [];
  const others = states.filter(({ id }) => id !== present.id);
  const following = states[states.findIndex(({ id }) => id === present.id) + 1] ?? others[0];
  const state = chosen ?? following?.name;
  return (
    <WishForm {...props} wish={state === undefined ? null : { type: "move", state }}>
      <Choice
        label="Move to"
        hint={`It is in ${literal(present.name)} now.`}
        options={others.map(({ name }) => [name, literal(name)])}
        value={state ?? ""}
        onValue={choose}
      />
    </WishForm>
  );
}

export function CreateForm(props: Props) {
  const { id, issue, title, goal } = props.item;
  const own = issue ? { title: "", description: "" } : { title, description: goal === title ? "" : goal };
  const [form, edit, discard] = useDraft(`issue.${id}`, { team: issue?.key.split("-")[0] ?? "", ...own });
  const { value: teams, error, reload } = useQuery(listTeams, []);
  if (!teams) return error ? <LinearProblem error={error} retry={reload} /> : <Loading />;
  const team = (teams.find(({ key }) => key === form.team) ?? teams[0])?.key;
  const wish: Wish | null = team && form.title.trim() !== "" ? { type: "create", ...form, team } : null;
  return (
    <WishForm {...props} wish={wish} onPlanned={discard}>
      <Choice label="Team" options={teamOptions(teams)} value={team ?? ""} onValue={(team) => edit({ team })} />
      <TextField label="Title" value={form.title} onValue={(title) => edit({ title })} />
      <AreaField
        label="Description"
        hint={issue ? undefined : "Once it is made, it is this item's issue."}
        rows={3}
        value={form.description}
        onValue={(description) => edit({ description })}
      />
    </WishForm>
  );
}
