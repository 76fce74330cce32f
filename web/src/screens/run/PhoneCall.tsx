// One call of the phone in a transcript, with what became of it.
import { drafts } from "../../phone/drafts";
import { deedTitle, lookOf } from "../../phone/states";
import { to } from "../../state/routes";
import type { PhoneBlock } from "../../transcript/blocks";
import { Icon } from "../../ui/Icon";
import { Visible } from "../../ui/Visible";
import { DraftLink } from "../phone/parts";

export function PhoneCall({ block, live }: { block: PhoneBlock; live: boolean }) {
  const { deed, details, request, state, error } = block;
  const isCutOff = !live && (state === "waiting" || state === "asking");
  const { name, tone } = isCutOff ? { name: "No result", tone: "calm" } : lookOf(state, error);
  return (
    <div class="card phone-call">
      <span class={`disc ${tone}`}>
        <Icon name="phone" label="Phone" />
      </span>
      <div class="row-body">
        <strong>{deedTitle(deed)}</strong>
        {details && (
          <p class="verbatim">
            <Visible text={details} />
          </p>
        )}
        <p class="hint">
          <span class={`state ${tone}`}>{name}</span>
          {state === "drafted" && request && drafts.value.length > 0 && <DraftLink request={request} />}
          {error && ` · ${error.message} `}
          {(error?.code === "no-phone" || error?.code === "switched-off") && <a href={to.phone}>Set up the phone</a>}
        </p>
      </div>
    </div>
  );
}
