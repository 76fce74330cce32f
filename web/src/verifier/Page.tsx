// The verifier's one screen: the verdict, what it was given, and then all that the proof shows.
import { useRef } from "preact/hooks";
import { Banner, ProofDetails, ProofVerdict } from "../proof/Summary";
import { size } from "../text/format";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Visible } from "../ui/Visible";
import { hovered } from "./dropping";
import { Inputs } from "./Inputs";
import { Names } from "./Names";
import { batches, keys, outcome, progress, refused, startOver } from "./state";

/** From the build, as a `data:` address. */
declare const ICON: string;

export function Page() {
  const heading = useRef<HTMLHeadingElement>(null);
  const now = outcome.value;
  const isBlank = batches.value.length === 0 && !keys.value;
  const again = () => {
    startOver();
    heading.current?.focus();
  };
  return (
    <main class={`verifier ${hovered.value === "page" ? "hovered" : ""}`}>
      <header>
        <img src={ICON} alt="Palfrey" width="32" height="32" />
        <h1 ref={heading} tabIndex={-1}>
          Verify a proof
        </h1>
        {!isBlank && (
          <Button look="quiet" onClick={again}>
            Start over
          </Button>
        )}
      </header>
      <div>
        <div class="stack" role="status">
          {isBlank ? <Invitation /> : <Status />}
        </div>
        {!now && <Meter />}
      </div>
      {refused.value.length > 0 && (
        <div class="problem" role="alert">
          <Icon name="alert" />
          <div>
            <p class="problem-cause">
              This browser won't open the dropped folder <Names names={refused.value} /> here.
            </p>
            <p>Use “Choose folder” instead.</p>
          </div>
        </div>
      )}
      <Inputs />
      {now?.kind === "checked" && <ProofDetails summary={now.summary} />}
      <p class="private">
        <Icon name="shield" />
        <span>
          Nothing leaves this page, even if the browser says “upload”. It works offline, with the same rules as{" "}
          <code class="command">palfrey proof verify</code>.
        </span>
      </p>
    </main>
  );
}

function Invitation() {
  return (
    <div class="invitation">
      <div class="empty">
        <span class="empty-art">
          <Icon name="download" />
        </span>
        <h2>Drop a proof and its files</h2>
        <p>See who built, checked, reviewed and approved exactly those bytes.</p>
      </div>
    </div>
  );
}

function Status() {
  const now = outcome.value;
  switch (now?.kind) {
    case undefined:
      return <Banner tone="calm" icon="spin" title="Checking" />;
    case "no-proof":
      return (
        <Banner tone="calm" icon="file" title="No proof yet">
          <p>Add the proof. Its name usually ends in .intoto.jsonl or .pcaw.json.</p>
          {now.why && (
            <p>
              The last file is not one. <Visible text={now.why} />
            </p>
          )}
        </Banner>
      );
    case "bad-keys":
      return (
        <Banner tone="bad" icon="key" title="The keys can't be used">
          <p>
            <Visible text={now.why} /> There is no verdict until you choose other keys, or remove these.
          </p>
        </Banner>
      );
    case "failed":
      return (
        <Banner tone="bad" icon="alert" title="It could not be checked">
          <p>
            <Visible text={now.why} />
          </p>
        </Banner>
      );
    case "checked":
      return (
        <ProofVerdict summary={now.summary}>
          {now.needed.length > 0 && now.summary.standing !== "invalid" && (
            <p class="proof-note">
              <strong>Next, add {now.needed.length === 1 ? "this file" : "these files"}:</strong>{" "}
              <Names names={now.needed} most={20} />
            </p>
          )}
        </ProofVerdict>
      );
  }
}

/** Outside the live region, which would read out every step. */
function Meter() {
  const at = progress.value;
  if (!at) return null;
  return (
    <label class="meter hint">
      <progress value={at.done} max={at.size} />
      Reading <Visible text={at.name} />: {size(at.done)} of {size(at.size)}
    </label>
  );
}
