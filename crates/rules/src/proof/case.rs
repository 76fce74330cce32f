//! A work item as PCAW's governance case.

use std::collections::BTreeSet;

use palfrey_proof::case::{self, Case, Observation, Observations, Observed};
use palfrey_proof::derived_state;
use palfrey_proof::statement::Subjects;
use palfrey_protocol::{
    Attempt, BlockerKind, CheckOutcome, Intent, Plan, PlanState, Review, Time, WorkId, WorkItem, WorkState,
};

use super::words::{action, check_name, is_portable, plain, spelling, word};
use crate::boundary::{Boundary, deed, intent_of};
use crate::contract::ENFORCED;
use crate::{OWNER, lifecycle, path};

const APPROVE: &str = "approve";
/// The check that Palfrey makes of all work. The format needs at least one.
const BOUNDARY_CHECK: &str = "boundary";

/// `outputs` has the digest of each changed file that can be a subject. `waiting_on` are its unfinished dependencies.
pub fn case(item: &WorkItem, outputs: &Subjects, waiting_on: &[WorkId]) -> Case {
    let observed = |is_seen, otherwise| Observation {
        status: if is_seen { Observed::Verified } else { otherwise },
        details: vec![],
    };
    let dependency = |id: &WorkId| {
        // It could start only once they were completed.
        let is_open = item.base.is_none() && waiting_on.contains(id);
        case::Dependency { id: id.0.clone(), status: if is_open { "active" } else { "completed" }.into() }
    };
    let contract = contract(item);
    let source = |id: &String| case::Source { id: id.clone(), selected: true, ..Default::default() };
    let mut case = Case {
        schema_version: case::VERSION.into(),
        dependencies: BTreeSet::from_iter(&item.contract.depends_on).into_iter().map(dependency).collect(),
        sources: contract.allowed_sources.iter().map(source).collect(),
        humans: vec![case::Human { id: OWNER.into(), approval_capabilities: vec![APPROVE.into()] }],
        observations: Observations {
            subject_integrity: observed(!outputs.is_empty(), Observed::NotRequired),
            evidence_integrity: observed(item.attempt.is_some(), Observed::NotChecked),
            journal_continuity: observed(true, Observed::NotRequired),
        },
        contract,
        ..Case::default()
    };
    let mut writer =
        Writer { item, case: &mut case, clock: item.attempt.as_ref().map_or(item.created_at, |it| it.started_at) };
    if let Some(attempt) = &item.attempt {
        writer.work(attempt, outputs);
        item.review.iter().for_each(|review| writer.review(review));
    }
    writer.ending();
    case.bind();
    case.claimed_state = derived_state(&case).into();
    case
}

fn sorted(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    BTreeSet::from_iter(texts).into_iter().collect()
}

/// The other actions are free text.
fn enforced(actions: &[String]) -> Vec<String> {
    sorted(actions.iter().filter(|action| ENFORCED.contains(&action.as_str())).cloned())
}

fn id(item: &WorkItem, record: &str) -> String {
    format!("{}-{record}", item.id)
}

/// The format knows only files and folders. So a glob, or "everything", becomes the changed files that it allows.
fn boundary(item: &WorkItem) -> Vec<String> {
    let rules = item.contract.boundary.iter().filter(|rule| rule.intent != Intent::Unprotected);
    let plain = sorted(rules.map(|rule| rule.path.clone()).filter(|path| !path::is_glob(path) && is_portable(path)));
    let is_named =
        |path: &String| plain.iter().any(|it| path.strip_prefix(it).is_some_and(|rest| rest.starts_with('/')));
    let real = Boundary::of(&item.contract, item.base.as_ref().map_or(&[], |base| &base.protected));
    let changed = item.attempt.iter().flat_map(|attempt| &attempt.changes).map(|change| &change.path);
    let others = Vec::from_iter(
        changed.filter(|path| real.refuses(path).is_none()).map(|path| spelling(path)).filter(|it| !is_named(it)),
    );
    sorted(plain.into_iter().chain(others))
}

fn contract(item: &WorkItem) -> case::Contract {
    let (contract, attempt) = (&item.contract, item.attempt.as_ref());
    let completion = item.completion.as_ref();
    let status = match item.state {
        // A merge that failed takes nothing from the approval of the commit itself.
        _ if lifecycle::is_landable(item) => "completed",
        WorkState::Proposed => "proposed",
        WorkState::Ready | WorkState::InProgress => "active",
        WorkState::Blocked | WorkState::Rejected => "blocked",
        WorkState::ReviewRequired => "in-review",
        WorkState::HumanDecisionRequired => "needs-human",
        WorkState::Completed => "completed",
    };
    case::Contract {
        id: item.id.0.clone(),
        title: if contract.title_was_typed { plain(&contract.title) } else { String::new() },
        palari: attempt.and_then(|it| it.builder.agent.as_deref()).map(plain).unwrap_or_default(),
        risk: word(contract.risk),
        intensity: if completion.is_some_and(|it| it.approval.is_none()) { "light" } else { "standard" }.into(),
        status: status.into(),
        allowed_resources: boundary(item),
        allowed_sources: sorted(contract.sources.iter().map(|source| plain(source))),
        allowed_actions: enforced(&contract.allowed_actions),
        forbidden_actions: enforced(&contract.forbidden_actions),
        current_attempt_id: attempt.map(|_| id(item, "attempt")).unwrap_or_default(),
        // To the format a quorum that is short is an error, so work that awaits approval lacks only its acceptance.
        required_approval_count: i64::from(completion.is_some_and(|it| it.approval.is_some())),
        required_approval_capability: APPROVE.into(),
        ..Default::default()
    }
}

struct Writer<'a> {
    item: &'a WorkItem,
    case: &'a mut Case,
    clock: Time,
}

impl Writer<'_> {
    /// The journal's order is the truth, also where the clock was set back.
    fn stamp(&mut self, time: Time) -> String {
        self.clock = self.clock.max(time);
        format!("{:.6}", self.clock.0)
    }

    fn work(&mut self, attempt: &Attempt, outputs: &Subjects) {
        let (item, started_at, ended_at) = (self.item, self.stamp(attempt.started_at), self.stamp(attempt.ended_at));
        let (work_item_id, actor, artifacts) = (&item.id.0, &attempt.builder.actor, sorted(outputs.keys().cloned()));
        let status = match lifecycle::blocked_by(item) {
            _ if item.state == WorkState::InProgress => "active",
            Some(BlockerKind::Unfinished) => "blocked",
            _ => "completed",
        };
        self.case.attempt = Some(case::Attempt {
            id: id(item, "attempt"),
            work_item_id: work_item_id.clone(),
            actor: actor.clone(),
            status: status.into(),
            base_sha: attempt.base.clone(),
            head_sha: attempt.commit.clone(),
            commits: attempt.commits.clone(),
            changed_files: sorted(attempt.changes.iter().map(|change| spelling(&change.path))),
            cleanliness: "clean".into(),
            started_at,
            updated_at: ended_at.clone(),
            ..Default::default()
        });
        let deeds =
            attempt.changes.iter().map(|change| format!("{} {}", deed(intent_of(change)), spelling(&change.path)));
        let undone = attempt.not_done.len() + attempt.needs.len();
        let writes = |is_wanted: fn(&Plan) -> bool| {
            item.plans
                .iter()
                .filter(|plan| is_wanted(plan))
                .map(|plan| format!("{} {}", action(plan), plan.id))
                .collect()
        };
        self.case.receipt = Some(case::Receipt {
            id: id(item, "receipt"),
            work_item_id: work_item_id.clone(),
            attempt_id: id(item, "attempt"),
            actor: actor.clone(),
            actions_taken: deeds.collect(),
            outputs_created: artifacts.clone(),
            planned_external_writes: writes(|_| true),
            queued_external_writes: writes(|plan| plan.approval.is_some()),
            external_writes: writes(|plan| {
                matches!(plan.state, PlanState::Sending | PlanState::Sent | PlanState::Unknown)
            }),
            not_done: Vec::from_iter(
                (undone > 0).then(|| format!("Things that the builder says it left undone: {undone}")),
            ),
            timestamp: ended_at.clone(),
            ..Default::default()
        });
        let (status, summary) = match &attempt.checks[..] {
            _ if !attempt.breaches.is_empty() => ("failed", "It broke its boundary, so no other check ran."),
            [] => ("passed", "It is inside its boundary. No check of the project's ran."),
            all if all.iter().all(|check| check.outcome == CheckOutcome::Passed) => {
                ("passed", "All passed on this commit.")
            }
            _ => ("failed", "Not all passed."),
        };
        let hash = |(path, sha256): (&String, &String)| case::ArtifactHash {
            path: path.clone(),
            sha256: sha256.clone(),
            status: "present".into(),
        };
        self.case.evidence = Some(case::Evidence {
            id: id(item, "evidence"),
            work_item_id: work_item_id.clone(),
            attempt_id: id(item, "attempt"),
            receipt_id: id(item, "receipt"),
            head_sha: attempt.commit.clone(),
            base_ref: attempt.base.clone(),
            status: status.into(),
            summary: summary.into(),
            commands: [BOUNDARY_CHECK.to_owned()].into_iter().chain(attempt.checks.iter().map(check_name)).collect(),
            artifacts,
            artifact_hashes: outputs.iter().map(hash).collect(),
            freshness: "current".into(),
            timestamp: ended_at,
            ..Default::default()
        });
    }

    fn review(&mut self, Review { reviewer, at, commit, opinion }: &Review) {
        let (item, actor) = (self.item, reviewer.actor.clone());
        match reviewer.agent {
            Some(_) => self
                .case
                .reviewer_authorities
                .push(case::ReviewerAuthority { id: actor.clone(), kind: case::AGENT.into() }),
            None => self.case.humans.push(case::Human { id: actor.clone(), approval_capabilities: vec![] }),
        }
        self.case.humans.sort_by(|one, other| one.id.cmp(&other.id));
        let finding =
            |it: &palfrey_protocol::Finding| case::Finding { severity: word(it.severity), ..Default::default() };
        self.case.review = Some(case::Review {
            id: id(item, "review"),
            work_item_id: item.id.0.clone(),
            attempt_id: id(item, "attempt"),
            receipt_id: id(item, "receipt"),
            evidence_id: id(item, "evidence"),
            reviewed_head: commit.clone(),
            reviewer: actor,
            verdict: opinion.verdict.name().into(),
            findings: opinion.findings.iter().map(finding).collect(),
            timestamp: self.stamp(*at),
            ..Default::default()
        });
    }

    fn ending(&mut self) {
        let item = self.item;
        if let Some((at, approval)) = item.completion.as_ref().and_then(|it| Some((it.at, it.approval.as_ref()?))) {
            let decision = case::Decision {
                id: id(item, "decision"),
                work_item_id: item.id.0.clone(),
                evidence_id: id(item, "evidence"),
                review_id: id(item, "review"),
                human_id: approval.approver.clone(),
                reviewed_head: approval.commit.clone(),
                decision: "accepted".into(),
                status: "accepted".into(),
                acceptance_mode: "human".into(),
                quorum_status: "met".into(),
                timestamp: self.stamp(at),
                ..Default::default()
            };
            self.case.human_decisions.push(decision.clone());
            let case::Decision {
                work_item_id,
                evidence_id,
                review_id,
                human_id,
                reviewed_head,
                status,
                quorum_status,
                ..
            } = decision;
            self.case.acceptance_records.push(case::Acceptance {
                id: id(item, "acceptance"),
                decision_id: decision.id,
                accepted_at: decision.timestamp,
                work_item_id,
                evidence_id,
                review_id,
                human_id,
                reviewed_head,
                status,
                quorum_status,
                ..Default::default()
            });
        }
        if item.state == WorkState::Rejected {
            let (work_item_id, timestamp) = (item.id.0.clone(), self.stamp(item.updated_at));
            self.case.outcome =
                Some(case::Outcome { id: id(item, "outcome"), work_item_id, status: "rejected".into(), timestamp });
        }
    }
}
