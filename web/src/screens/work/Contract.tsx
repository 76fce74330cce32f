// An item's limits, spelled out in full.
import type { Intent, Risk, Rule, WorkView } from "../../generated/protocol";
import { to } from "../../state/routes";
import { Exact, Fact } from "../../ui/Facts";
import { Visible } from "../../ui/Visible";

const SINGLY = "Needs a review, and an approval of its own.";

export const RISKS: Record<Risk, string> = {
  R1: "Completes on passing checks, unless it touches a protected path.",
  R2: "Needs a review and your approval, which can be part of a batch.",
  R3: SINGLY,
  R4: SINGLY,
  R5: SINGLY,
};

const INTENTS: Record<Intent, string> = {
  write: "",
  unprotected: "except protected paths",
  create: "must be created",
  modify: "must be modified",
  delete: "must be deleted",
};

const EXTERNAL_WRITE = "external_write";

const actionName = (action: string) => (action === EXTERNAL_WRITE ? "Write to Linear" : action);

function writesOutside({ allowed_actions, plans }: WorkView): boolean {
  return allowed_actions.includes(EXTERNAL_WRITE) || plans.length > 0;
}

export function Place({ path }: { path: string }) {
  return path === "." ? <>The whole repository</> : <Exact text={path} />;
}

export function Boundary({ rules }: { rules: Rule[] }) {
  return (
    <>
      {rules.map(({ path, intent }) => (
        <div key={intent + path}>
          <Place path={path} /> <span class="faint">{INTENTS[intent]}</span>
        </div>
      ))}
    </>
  );
}

export function ContractFacts({ item }: { item: WorkView }) {
  const list = (name: string, values: string[], look: string, hint?: string) =>
    values.length > 0 && (
      <Fact name={name}>
        {values.map((value) => (
          <div key={value} class={`verbatim ${look}`}>
            <Visible text={value} />
          </div>
        ))}
        {hint && <span class="hint">{hint}</span>}
      </Fact>
    );
  const outside = item.allowed_actions.includes(EXTERNAL_WRITE)
    ? "Palfrey sends only the writes that you approve."
    : undefined;
  return (
    <>
      <Fact name="Boundary">
        <Boundary rules={item.boundary} />
      </Fact>
      {list("Sources", item.sources, "mono")}
      {list("Checks", item.checks, "mono")}
      {list("May", item.allowed_actions.map(actionName), "", outside)}
      {list("Must not", item.forbidden_actions.map(actionName), "")}
      {item.depends_on.length > 0 && (
        <Fact name="After">
          {item.depends_on.map((id) => (
            <div key={id}>
              <a class="mono" href={to.item({ project: item.project, id })}>
                {id}
              </a>{" "}
              <span class="faint">{item.waiting_on.includes(id) ? "not completed" : "completed"}</span>
            </div>
          ))}
        </Fact>
      )}
      <Fact name="Risk">
        {item.risk}
        <span class="hint">{writesOutside(item) ? SINGLY : RISKS[item.risk]}</span>
      </Fact>
    </>
  );
}
