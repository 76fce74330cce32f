//! Whether the receipt is the attempt's, and the evidence is of both.

use std::collections::{BTreeMap, BTreeSet};

use super::Rules;
use crate::case::{Case, Evidence};
use crate::json::binding;
use crate::keys::is_digest;
use crate::report::{Report, Status};

pub fn receipt(Case { contract, attempt, receipt, .. }: &Case, report: &mut Report) -> Status {
    let mut rules = Rules::new(report, "Export the proof again, once the builder has put its work forward.");
    let Some(receipt) = receipt else {
        rules.fire("RECEIPT_MISSING", "receipt", "No work has been put forward.");
        return Status::Failed;
    };
    if let Some(attempt) = attempt {
        let is_current = attempt.id == contract.current_attempt_id && attempt.work_item_id == contract.id;
        rules.require(is_current, "ATTEMPT_NOT_CURRENT", "attempt", "The attempt is not the contract's present one.");
        let is_builders = receipt.actor == attempt.actor || receipt.actor == contract.palari;
        rules.require(is_builders, "RECEIPT_ACTOR_MISMATCH", "receipt.actor", "The receipt is not the builder's.");
        if !attempt.started_at.is_empty() {
            rules.in_order(&attempt.started_at, &receipt.timestamp, "receipt.timestamp");
        }
    }
    let is_attempts = attempt.as_ref().is_some_and(|attempt| attempt.id == receipt.attempt_id);
    rules.require(is_attempts, "RECEIPT_ATTEMPT_MISMATCH", "receipt.attempt_id", "The receipt is for another attempt.");
    let is_items = receipt.work_item_id == contract.id;
    rules.require(is_items, "RECEIPT_WORK_MISMATCH", "receipt.work_item_id", "The receipt is for another work item.");
    let says_something = !receipt.actions_taken.is_empty() || !receipt.outputs_created.is_empty();
    rules.require(says_something, "RECEIPT_EMPTY", "receipt", "The receipt says that nothing was done.");
    rules.status()
}

pub fn evidence(case: &Case, receipt_binding: Status, report: &mut Report) -> Status {
    let mut rules = Rules::new(report, "Export the proof again, once the checks have passed on this very work.");
    let Some(evidence) = &case.evidence else {
        rules.fire("EVIDENCE_MISSING", "evidence", "Nothing has been checked.");
        return Status::Failed;
    };
    let is_attempts = case.attempt.as_ref().is_some_and(|attempt| attempt.id == evidence.attempt_id);
    rules.require(
        is_attempts,
        "EVIDENCE_ATTEMPT_MISMATCH",
        "evidence.attempt_id",
        "The checks are of another attempt.",
    );
    let is_items = evidence.work_item_id == case.contract.id;
    rules.require(is_items, "EVIDENCE_WORK_MISMATCH", "evidence.work_item_id", "The checks are of another work item.");
    rules.require(evidence.status == "passed", "EVIDENCE_NOT_PASSED", "evidence.status", "The checks did not pass.");
    let is_fresh = !case.head().is_empty() && evidence.head_sha == case.head();
    rules.require(is_fresh, "EVIDENCE_STALE", "evidence.head_sha", "The checks are of another commit.");
    // The format counts the four separator codes as blank too.
    let has_summary =
        evidence.summary.contains(|letter: char| !letter.is_whitespace() && !matches!(letter, '\x1c'..='\x1f'));
    let is_whole = has_summary && !evidence.commands.is_empty() && !evidence.timestamp.is_empty();
    rules.require(is_whole, "EVIDENCE_INCOMPLETE", "evidence", "The checks lack a command, a summary or a time.");
    if let Some(receipt) = &case.receipt {
        let is_bound = evidence.receipt_id == receipt.id && evidence.receipt_digest == binding(Some(receipt));
        rules.require(
            is_bound,
            "EVIDENCE_RECEIPT_STALE",
            "evidence.receipt_digest",
            "The receipt has changed since the checks.",
        );
        rules.in_order(&receipt.timestamp, &evidence.timestamp, "evidence.timestamp");
        let are_hashed =
            BTreeSet::from_iter(&receipt.outputs_created).is_subset(&BTreeSet::from_iter(&evidence.artifacts));
        rules.require(
            are_hashed,
            "EVIDENCE_OUTPUT_UNHASHED",
            "evidence.artifacts",
            "A file that was made has no digest.",
        );
    }
    let is_founded = receipt_binding == Status::Verified;
    rules.require(is_founded, "EVIDENCE_RECEIPT_INVALID", "receipt", "The checks rest on a faulty receipt.");
    artifacts(evidence, &mut rules);
    match rules.observe("evidence_integrity", &case.observations.evidence_integrity) {
        Status::NotChecked if !rules.have_fired => Status::NotChecked,
        _ => rules.status(),
    }
}

fn artifacts(Evidence { artifacts, artifact_hashes, .. }: &Evidence, rules: &mut Rules) {
    const AT: &str = "evidence.artifact_hashes";
    let (paths, hashes) =
        (BTreeSet::from_iter(artifacts), BTreeMap::from_iter(artifact_hashes.iter().map(|it| (&it.path, it))));
    let match_up =
        paths.len() == artifacts.len() && hashes.len() == artifact_hashes.len() && paths.iter().eq(hashes.keys());
    rules.require(match_up, "EVIDENCE_DUPLICATE_ARTIFACT", AT, "The files and their digests don't pair off.");
    for path in paths {
        let is_hashed = hashes.get(path).is_some_and(|hash| hash.status == "present" && is_digest(&hash.sha256));
        rules.require(is_hashed, "EVIDENCE_ARTIFACT_UNVERIFIED", AT, format_args!("{path} has no digest."));
    }
}
