// A completed item's proof: its verdict, its details on demand, and the files that let anyone else check it.
import { save } from "../../files/content";
import type { WorkView } from "../../generated/protocol";
import { keysFile, readProof } from "../../proof/download";
import { ProofDetails, ProofVerdict } from "../../proof/Summary";
import { useAction, useQuery } from "../../state/hooks";
import { call, shownHost } from "../../state/host";
import { Button } from "../../ui/Button";
import { Fold } from "../../ui/Fold";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { Loading } from "../../ui/States";

export function Proof({ item: { project, id, journal_head } }: { item: WorkView }) {
  const query = useQuery(() => call("work.proof", { project, id }), [project, id, journal_head.sha256]);
  const summary = query.value;
  const proof = (signed: boolean) => () => {
    const host = shownHost();
    return readProof((offset) => host.call("work.proof_file", { project, id, signed, offset }));
  };
  const keys = async () => keysFile((await call("work.keys", {})).items);
  return (
    <Section title="Proof">
      <QueryProblem query={query} />
      {!summary && !query.error && <Loading />}
      {summary && (
        <>
          <ProofVerdict summary={summary} nested />
          <div class="steps">
            <Fold name="What it shows" icon="shield">
              <ProofDetails summary={summary} nested />
            </Fold>
          </div>
          <div class="actions proof-files">
            <Download what="Signed proof" name={`${id}.intoto.jsonl`} read={proof(true)} />
            <Download what="Plain statement" name={`${id}.pcaw.json`} read={proof(false)} />
            <Download what="Public keys" name="palfrey-keys.txt" read={keys} />
          </div>
          <p class="hint">
            Anyone with the proof and the changed files can check it in{" "}
            <a href="/verify.html" target="_blank" rel="noopener">
              the verifier
            </a>
            . Give them the keys by another way than the proof.
          </p>
        </>
      )}
    </Section>
  );
}

function Download({ what, name, read }: { what: string; name: string; read: () => Promise<Blob> }) {
  const saving = useAction();
  const download = () => saving.run(async () => save(await read(), name));
  return (
    <>
      <Button icon="download" label={`Download the ${what.toLowerCase()}`} busy={saving.busy} onClick={download}>
        {what}
      </Button>
      <ActionProblem action={saving} />
    </>
  );
}
