//! What a work item's proof says. `docs/proofs.md` gives the reasons.
//!
//! A proof goes to strangers. So it takes no goal, command, summary or finding, any of which can hold a secret.

mod case;
mod words;

use std::collections::BTreeMap;

pub use case::case;
use palfrey_proof::json::is_noncharacter;
use palfrey_proof::keys::digest;
use palfrey_proof::signed::provenance::{self, Change, Check, Provenance};
use palfrey_proof::statement::Subjects;
use palfrey_protocol::{FileKind, Party, PathChange, Plan, PlanStep, WorkItem};

pub use self::words::spelling;
use self::words::{check_name, plain, word};
use crate::approval;

/// Whether a proof can have this file as a subject. The format has no deletions or links, and takes only some names.
pub fn is_subject(change: &PathChange) -> bool {
    matches!(change.after, Some(FileKind::File | FileKind::Executable)) && words::is_portable(&change.path)
}

/// `renames` gives the old path of each new one, and `others` the digests of what is no subject.
pub fn provenance(item: &WorkItem, renames: &BTreeMap<String, String>, others: &Subjects) -> Provenance {
    let attempt = item.attempt.as_ref();
    let changes = attempt.iter().flat_map(|attempt| &attempt.changes).map(|change| Change {
        path: spelling(&change.path),
        before: change.before.map(word),
        after: change.after.map(word),
        renamed_from: renames.get(&change.path).map(|old| spelling(old)),
        real_path: (!words::is_portable(&change.path)).then(|| change.path.replace(is_noncharacter, "\u{fffd}")),
        sha256: others.get(&change.path).cloned(),
    });
    let checks = attempt.iter().flat_map(|attempt| &attempt.checks).map(|check| Check {
        name: check_name(check),
        outcome: word(check.outcome),
        sandbox: word(check.sandbox),
        output_sha256: check.output.clone(),
    });
    Provenance {
        work_item: item.id.0.clone(),
        base_commit: attempt.map(|attempt| attempt.base.clone()),
        head_commit: attempt.map(|attempt| attempt.commit.clone()),
        changes: changes.collect(),
        builder: attempt.map(|attempt| party(&attempt.builder)),
        checks: checks.collect(),
        reviewer: item.review.as_ref().map(|review| party(&review.reviewer)),
        approvals: item.completion.iter().flat_map(|it| &it.approval).map(approval::portable).collect(),
        external_writes: item.plans.iter().map(external_write).collect(),
        journal: item.journal_head.clone(),
    }
}

/// It leaves out the text, the issue and the notes, which are the owner's business.
fn external_write(plan: &Plan) -> provenance::ExternalWrite {
    let step = |step: &PlanStep| provenance::Step {
        state: step.state.name().into(),
        at: format!("{:.6}", step.at.0),
        actor: step.actor.clone(),
    };
    provenance::ExternalWrite {
        plan: plan.id.0.clone(),
        action: words::action(plan).into(),
        request_sha256: digest(&plan.write.body),
        presented: plan.presented.clone(),
        approval: plan.approval.as_ref().map(approval::portable),
        steps: plan.steps.iter().map(step).collect(),
    }
}

fn party(party: &Party) -> provenance::Party {
    provenance::Party {
        actor: party.actor.clone(),
        agent: party.agent.as_deref().map(plain),
        agent_version: party.agent_version.as_deref().map(plain),
        sandbox: party.sandbox.map(word),
        transcript: party.transcript.clone(),
    }
}
