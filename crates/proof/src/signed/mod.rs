//! Signed proofs, and whether the verifier's own keys vouch for one.

mod bundle;
mod envelope;
pub mod provenance;
pub mod trust;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::bundle::Bundle;
pub use self::bundle::sign;
pub use self::provenance::Provenance;
use self::provenance::{Approval, Giver};
use self::trust::{KeyRole, Trust};
use crate::case::Case;
use crate::judge::Approver;
use crate::report::Report;

const UNTOUCHED: &str = "Get an untouched copy of the proof.";

#[derive(Debug, Serialize)]
pub struct Signed {
    /// Every signature is by a key that the verifier holds.
    pub trusted: bool,
    pub signatures: Vec<Signature>,
    pub provenance: Provenance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Signature {
    pub role: KeyRole,
    /// Null if no key fits the signature.
    pub key: Option<String>,
    pub status: SignatureStatus,
    /// What the verifier's own file calls the key.
    pub label: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SignatureStatus {
    Verified,
    /// It fits a key that only the proof itself gives.
    Untrusted,
    Invalid,
}

pub(crate) fn check(
    bundle: Option<&Bundle>,
    case: &Case,
    approvers: &[Approver],
    trust: Option<&Trust>,
    report: &mut Report,
) {
    let Some(bundle) = bundle else {
        if trust.is_some() {
            let next = "Ask for a proof that was exported with --signed.";
            report.error("PROOF_UNSIGNED", "$", "The proof is not signed, so no key vouches for it.", next);
        }
        return;
    };
    let provenance = bundle.provenance();
    let attempt = case.attempt.as_ref();
    let is_about_it = bundle.second.is_about(&report.statement_digest.value)
        && provenance.work_item == case.contract.id
        && provenance.head_commit.as_ref() == attempt.map(|it| &it.head_sha)
        && provenance.base_commit.as_ref() == attempt.map(|it| &it.base_sha);
    if !is_about_it {
        report.error("PROVENANCE_MISMATCH", "$.provenance", "The two statements are not of the same work.", UNTOUCHED);
    }
    let signed_by = Vec::from_iter(provenance.approvals.iter().map(|approval| &approval.approver));
    if !approvers.iter().map(|it| &it.human_id).eq(signed_by) {
        let message = "The signed approvals are not those that the statement counts.";
        report.error("APPROVAL_MISMATCH", "$.provenance.approvals", message, UNTOUCHED);
    }

    let hosts = trust.map(|trust| trust.keys(KeyRole::Host)).unwrap_or_default();
    let mut signers = Vec::from_iter(bundle.envelopes.iter().map(|envelope| (KeyRole::Host, envelope.signer(&hosts))));
    signers.dedup();
    signers.extend(provenance.approvals.iter().map(|approval| signer(approval, case, approval.commit == case.head())));
    for write in &provenance.external_writes {
        let Some(approval) = &write.approval else {
            if write.steps.iter().any(|step| !matches!(&*step.state, "planned" | "cancelled")) {
                let message = "An external write went to the outbox with no approval.";
                report.error("APPROVAL_MISMATCH", "$.provenance.external_writes", message, UNTOUCHED);
            }
            continue;
        };
        let is_of_it = approval.commit == format!("plan {}", write.plan) && approval.presented == write.presented;
        signers.extend(Some(signer(approval, case, is_of_it)).filter(|signer| !signers.contains(signer)));
    }
    let signatures = Vec::from_iter(signers.into_iter().map(|(role, key)| weigh(role, key, trust, report)));
    let trusted = signatures.iter().all(|signature| signature.status == SignatureStatus::Verified);
    report.signed = Some(Signed { trusted, signatures, provenance: provenance.clone() });
}

/// The key is None unless it has signed the approval, and that is of the right thing.
fn signer<'a>(approval: &'a Approval, case: &Case, is_of_it: bool) -> (KeyRole, Option<&'a str>) {
    let role = if matches!(approval.giver, Giver::Paired { .. }) { KeyRole::Paired } else { KeyRole::Local };
    (role, (is_of_it && approval.is_signed(&case.contract.id)).then_some(&approval.key))
}

fn weigh(role: KeyRole, key: Option<&str>, trust: Option<&Trust>, report: &mut Report) -> Signature {
    let (what, code, at) = match role {
        KeyRole::Host => ("The proof", "SIGNATURE", "$.signatures"),
        KeyRole::Local | KeyRole::Paired => ("The approval", "APPROVAL", "$.provenance.approvals"),
    };
    let held = key.zip(trust).and_then(|(key, trust)| trust.find(role, key));
    let status = match key {
        Some(_) if held.is_some() => SignatureStatus::Verified,
        Some(key) => {
            let message = format!("{what} is signed by the {} key {key}, which is not among yours.", role.name());
            let next = "Get the keys from the owner by another way than the proof: `palfrey proof keys` prints them.";
            let say = if trust.is_some() { Report::error } else { Report::warn };
            say(report, &format!("{code}_UNTRUSTED"), at, message, next);
            SignatureStatus::Untrusted
        }
        None => {
            report.error(&format!("{code}_INVALID"), at, format!("{what} does not match its signature."), UNTOUCHED);
            SignatureStatus::Invalid
        }
    };
    Signature { role, key: key.map(str::to_owned), status, label: held.map(|held| held.label.clone()) }
}
