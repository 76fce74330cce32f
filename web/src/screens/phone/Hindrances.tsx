// Says so when a task's SMS or notification trigger can't fire.
import type { PhoneInfo, Triggers } from "../../generated/protocol";
import { hindrance } from "../../phone/triggers";
import type { Heard } from "../../phone/triggers";
import { usePhone } from "../../state/records";
import { to } from "../../state/routes";
import { Callout } from "../../ui/Callout";
import { Icon } from "../../ui/Icon";
import { CAPABILITIES } from "./capabilities";

const EVENTS: Record<Heard, string> = { "sms-read": "SMS", notifications: "notification" };

function reasonOf(phone: PhoneInfo | undefined, capability: Heard): string | null {
  return phone ? hindrance(phone, capability, CAPABILITIES[capability].name) : null;
}

/** For a task's page. */
export function Hindrances({ triggers: { sms, notification } }: { triggers: Triggers }) {
  const phone = usePhone().value;
  const wanted = [sms && ("sms-read" as const), notification && ("notifications" as const)];
  const hindered = wanted.flatMap((capability) => (capability && reasonOf(phone, capability) ? capability : []));
  if (hindered.length === 0) return null;
  const events = hindered.map((capability) => EVENTS[capability]).join(" or ");
  const reasons = new Set(hindered.map((capability) => reasonOf(phone, capability)));
  return (
    <Callout tone="attention" icon="phone" title={`No ${events} can start this task`}>
      {[...reasons].map((reason) => (
        <p key={reason}>{reason}</p>
      ))}
      <div class="actions">
        <a class="button plain" href={to.phone}>
          Set up the phone
        </a>
      </div>
    </Callout>
  );
}

/** For the editor, under a trigger's switch. */
export function Hindrance({ capability }: { capability: Heard }) {
  const reason = reasonOf(usePhone().value, capability);
  if (!reason) return null;
  return (
    <p class="remark warning" role="status">
      <Icon name="alert" />
      No {EVENTS[capability]} can start this task yet. {reason} See Phone, in Settings.
    </p>
  );
}
