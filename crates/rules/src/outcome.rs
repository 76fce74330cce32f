//! What follows from an attempt or a review.

use palfrey_protocol::{
    Attempt, Blocker, BlockerKind, CheckOutcome, CheckResult, Contract, FileKind, Opinion, Review, Risk, Verdict,
    WorkItem,
};

use crate::boundary::describe;
use crate::contract::EXTERNAL_WRITE;
use crate::record::Event;

/// How many breaches a blocker's reason spells out.
const SPELLED_OUT: usize = 10;

pub fn blocker(kind: BlockerKind, reason: impl Into<String>) -> Blocker {
    Blocker { kind, reason: reason.into(), next_action: None }
}

/// `gave_up` is set when the builder says that it could not do the task.
pub fn of_attempt(item: &WorkItem, attempt: Attempt, gave_up: bool) -> Event {
    let contract = &item.contract;
    let blocker = if !attempt.breaches.is_empty() {
        Some(blocker(BlockerKind::Boundary, breached(contract, &attempt)))
    } else if let Some(reason) = failure(&attempt.checks) {
        Some(blocker(BlockerKind::Checks, reason))
    } else if gave_up {
        Some(blocker(BlockerKind::Unfinished, "The builder said that it could not do the task."))
    } else {
        attempt.changes.is_empty().then(|| blocker(BlockerKind::Unfinished, "The builder changed nothing."))
    };
    let completes = blocker.is_none() && !item.contested && !needs_a_human(item, &attempt);
    Event::Attempted { attempt: Box::new(attempt), blocker, completes }
}

pub fn of_review(review: Review) -> Event {
    let blocker =
        (review.opinion.verdict != Verdict::AcceptReady).then(|| blocker(BlockerKind::Review, said(&review.opinion)));
    Event::Reviewed { review: Box::new(review), blocker }
}

fn needs_a_human(item: &WorkItem, attempt: &Attempt) -> bool {
    let is_special = |kind| matches!(kind, Some(FileKind::Symlink | FileKind::Submodule));
    item.contract.risk != Risk::R1
        || writes_outside(item)
        || attempt
            .changes
            .iter()
            .any(|change| change.protected || is_special(change.before) || is_special(change.after))
        || !attempt.not_done.is_empty()
        || !attempt.needs.is_empty()
}

pub fn writes_outside(item: &WorkItem) -> bool {
    !item.plans.is_empty() || item.contract.allowed_actions.iter().any(|action| action == EXTERNAL_WRITE)
}

/// Which checks failed, if any did.
pub fn failure(checks: &[CheckResult]) -> Option<String> {
    let said = checks.iter().filter_map(|check| match check.outcome {
        CheckOutcome::Passed => None,
        CheckOutcome::Failed => Some(format!("The check {} failed.", check.name)),
        CheckOutcome::TimedOut => Some(format!("The check {} ran out of time.", check.name)),
    });
    Some(said.collect::<Vec<_>>().join(" ")).filter(|said| !said.is_empty())
}

fn breached(contract: &Contract, attempt: &Attempt) -> String {
    let line = |breach: &palfrey_protocol::Breach| format!("{} {}.\n", breach.path.escape_debug(), breach.reason);
    let listed: String = attempt.breaches.iter().take(SPELLED_OUT).map(line).collect();
    let more = if attempt.breaches.len() > SPELLED_OUT { "There are more.\n" } else { "" };
    format!("{listed}{more}Allowed: {}", describe(&contract.boundary))
}

fn said(opinion: &Opinion) -> String {
    let opening = match opinion.verdict {
        Verdict::AcceptReady => "The reviewer accepts it.",
        Verdict::ChangesRequested => "The reviewer asks for changes.",
        Verdict::NeedsHumanDecision => "The reviewer needs a decision from the owner.",
        Verdict::Blocked => "The reviewer blocks it.",
    };
    let findings: String = opinion.findings.iter().map(|finding| format!("\n- {}", finding.summary)).collect();
    format!("{} {}", opening, opinion.summary).trim_end().to_owned() + &findings
}
