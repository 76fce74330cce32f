// The switches of a linked browser.
import { useState } from "preact/hooks";
import { explain } from "../../connection/connection";
import type { Capability, RpcError } from "../../generated/protocol";
import { locate } from "../../phone/location";
import { lendable, setSwitch, switchedOn } from "../../phone/switches";
import { Switch } from "../../ui/Fields";
import { Problem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { CAPABILITIES } from "./capabilities";

export function BrowserLending({ host }: { host: string }) {
  const [problem, setProblem] = useState<RpcError | null>(null);
  const on = switchedOn(host);
  const turn = async (capability: Capability, wanted: boolean) => {
    setProblem(null);
    setSwitch(host, capability, wanted);
    if (capability !== "location" || !wanted) return;
    // So that the browser asks now, while the owner is looking.
    await locate().catch((thrown: unknown) => {
      if (explain(thrown).code === "forbidden") setSwitch(host, capability, false);
      throw thrown;
    });
  };
  return (
    <Section title="This device lends">
      {problem && <Problem error={problem} />}
      <div class="card padded">
        {lendable().map((capability) => (
          <Switch
            key={capability}
            label={CAPABILITIES[capability].name}
            hint={CAPABILITIES[capability].browser}
            on={on.includes(capability)}
            onChange={(wanted) => void turn(capability, wanted).catch((thrown: unknown) => setProblem(explain(thrown)))}
          />
        ))}
      </div>
      <p class="hint">For this host only. A task still asks before its first use, and drafts wait in the inbox.</p>
    </Section>
  );
}
