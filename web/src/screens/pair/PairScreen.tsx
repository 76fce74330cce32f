// Pairs with a host, from a link or from a code that is typed.
import { useLayoutEffect, useState } from "preact/hooks";
import { inApp } from "../../android/bridge";
import { Refusal } from "../../connection/connection";
import { appLink, parseAddress, parseCode, parseLink, spellCode } from "../../pairing/code";
import type { Invite } from "../../pairing/code";
import { needsInstalling, obstacle } from "../../pairing/device";
import { invite, justPaired } from "../../state/gate";
import { useAction, useQuery } from "../../state/hooks";
import { hosts } from "../../state/host";
import { pairWith, revokedBy } from "../../state/hosts";
import { back, replace, route } from "../../state/router";
import { routesOn } from "../../state/routes";
import { screenTitle } from "../../state/title";
import { Button } from "../../ui/Button";
import { Fact } from "../../ui/Facts";
import { submitting, TextField } from "../../ui/Fields";
import { Mark } from "../../ui/Icon";
import { Problem } from "../../ui/Problem";
import { Words } from "../../ui/Words";
import { Install } from "./Install";

export function PairScreen() {
  const [mustInstall, setMustInstall] = useState(needsInstalling);
  const lack = useQuery(obstacle, []).value;
  useLayoutEffect(() => {
    screenTitle.value = "Pair";
    return () => {
      // A link that comes while this is the way in gets a screen of its own, which needs the invite.
      if (route.peek().screen !== "pair") invite.value = null;
    };
  }, []);
  const given = invite.value;
  return (
    <main class="doorstep">
      <Mark />
      {mustInstall && isSecureContext ? (
        <Install invite={given} onSkip={() => setMustInstall(false)} />
      ) : lack ? (
        <>
          <h1>This browser can't pair</h1>
          <Problem error={lack} />
          {given && <OpenInApp invite={given} />}
        </>
      ) : (
        <Form key={given} given={given} isReady={lack === null} />
      )}
    </main>
  );
}

function OpenInApp({ invite }: { invite: Invite }) {
  const link = !inApp && navigator.userAgent.includes("Android") && appLink(invite);
  return link ? (
    <a class="button quiet" href={link}>
      Open in the Android app
    </a>
  ) : null;
}

function checked(typed: Invite): Invite {
  const [code, address] = [parseCode(typed.code), parseAddress(typed.address, inApp)];
  if (!code) throw new Refusal("invalid", "A pairing code has ten letters and digits.");
  if (!address) {
    const near = inApp ? ", or a private one" : "";
    throw new Refusal("invalid", `The address must be an HTTPS one, such as https://relay.example${near}.`);
  }
  return { code, address };
}

function Form({ given, isReady }: { given: Invite | null; isReady: boolean }) {
  const [typed, setTyped] = useState(given ?? { code: "", address: inApp ? "" : location.origin });
  const pairing = useAction();
  const pair = async () => {
    const host = await pairWith(checked(typed));
    justPaired.value = host;
    replace(routesOn(() => host).inbox);
  };
  const cancel = () => {
    invite.value = null;
    if (given) replace("#/");
    else back("#/");
  };
  const address = given && parseAddress(given.address, inApp);
  const isWhole = address && parseCode(given.code);
  const by = revokedBy.value;
  return (
    <form class="stack loose" onSubmit={submitting(() => pairing.run(pair))}>
      <h1>{isWhole ? "Pair with this host?" : "Pair with a host"}</h1>
      {by && (
        <Problem
          error={{
            code: "unauthorized",
            message: `${by.name} has revoked this ${inApp ? "device" : "browser"}.`,
            hint: null,
          }}
        />
      )}
      {isWhole ? (
        <>
          <dl class="facts card">
            <Fact name="Address">
              <strong>{address}</strong>
            </Fact>
            <Fact name="Code">
              <span class="mono">{spellCode(given.code)}</span>
            </Fact>
          </dl>
          <p class="soft">Go on only if you made this code yourself. That host will get what you write to it here.</p>
        </>
      ) : (
        <>
          <p class="soft">
            <Words
              text={`Run \`palfrey pair\` on the host, or open Settings in its app. Then ${inApp ? "paste the link, or type the code and address" : "scan the code, or type it"}.`}
            />
          </p>
          <TextField
            label={inApp ? "Link or code" : "Code"}
            placeholder="XXXXX-XXXXX"
            verbatim
            value={typed.code}
            onValue={(code) => setTyped(parseLink(code, typed.address) ?? { ...typed, code })}
          />
          <TextField
            label="Address"
            hint={
              inApp ? "Of the host's relay or tunnel, or its own on this network." : "Of the host's relay or tunnel."
            }
            verbatim
            inputMode="url"
            value={typed.address}
            onValue={(address) => setTyped({ ...typed, address })}
          />
        </>
      )}
      {pairing.error && <Problem error={pairing.error} />}
      <div class="actions fill">
        {(given !== null || hosts.value.length > 0) && <Button onClick={cancel}>Cancel</Button>}
        <Button look="primary" busy={pairing.busy} disabled={!isReady}>
          Pair
        </Button>
      </div>
      <OpenInApp invite={typed} />
    </form>
  );
}
