// The signed delivery that Linear would send for an issue.
import { createHmac, randomUUID } from "node:crypto";
import { issueBy, organization } from "./workspace.mjs";

const webhookId = randomUUID();

export function delivery({ identifier, action = "update", secret, skew_ms = 0, created_at }) {
  const { team, state, ...issue } = issueBy(identifier);
  const body = JSON.stringify({
    action,
    type: "Issue",
    createdAt: created_at ?? issue.updatedAt,
    data: {
      ...issue,
      team: { id: team.id, key: team.key, name: team.name },
      teamId: team.id,
      state: { id: state.id, name: state.name, type: state.type, color: state.color },
      stateId: state.id,
      labels: [],
      labelIds: [],
    },
    url: issue.url,
    organizationId: organization.id,
    webhookId,
    webhookTimestamp: Date.now() + skew_ms,
  });
  return { body, signature: createHmac("sha256", secret).update(body).digest("hex") };
}
