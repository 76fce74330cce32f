//! Whether others have said yes to exactly this work: the review, the humans' decisions, and the acceptance.

use std::collections::{BTreeMap, BTreeSet};

use super::Rules;
use crate::case::{Case, Decision, Review};
use crate::json::binding;
use crate::report::{Properties, Report, Status};
use crate::time::instant;

const YES: [&str; 2] = ["accepted", "approved"];
const NO: [&str; 3] = ["changes-requested", "needs-human-decision", "blocked"];

/// A decision that counts towards the quorum.
pub type Approver<'a> = &'a Decision;

pub struct Assent<'a> {
    /// The reviewer said no to this very work.
    pub is_refused: bool,
    pub approvers: Vec<Approver<'a>>,
}

/// The case, with the ids and digests that later records must hold. Those of a missing record are empty.
struct Bound<'a> {
    case: &'a Case,
    evidence_id: &'a str,
    receipt: String,
    evidence: String,
    review: String,
}

/// A human's latest decision.
struct Latest<'a> {
    decision: &'a Decision,
    says_yes_to_this: bool,
    is_entitled: bool,
}

pub fn judge<'a>(case: &'a Case, found: &mut Properties, report: &mut Report) -> Assent<'a> {
    let bound = Bound {
        case,
        evidence_id: case.evidence.as_ref().map_or("", |evidence| &evidence.id),
        receipt: binding(case.receipt.as_ref()),
        evidence: binding(case.evidence.as_ref()),
        review: binding(case.review.as_ref()),
    };
    let (status, is_refused) =
        case.review.as_ref().map_or((Status::Failed, false), |it| bound.review(it, found, report));
    found.independent_review = status;

    let mut rules = Rules::new(report, "Export the proof again, once enough humans have approved this very work.");
    let standing = case.review.as_ref().filter(|_| status == Status::Verified);
    let latest = standing.map(|review| bound.decisions(review, &mut rules)).unwrap_or_default();
    let counted = latest.values().filter(|latest| latest.says_yes_to_this && latest.is_entitled);
    let (approvers, needed) = (Vec::from_iter(counted.map(|it| it.decision)), case.contract.required_approval_count);
    if let Some(review) = standing {
        let reviewed_at = instant(&review.timestamp);
        approvers.iter().for_each(|it| rules.follows(reviewed_at, &it.timestamp, "human_decisions"));
        let short = format_args!("It has {} of the {needed} approvals that it needs.", approvers.len());
        rules.require(approvers.len() as i64 >= needed, "HUMAN_QUORUM_INCOMPLETE", "human_decisions", short);
    }
    found.human_quorum = match rules.status() {
        Status::Verified if needed == 0 => Status::NotApplicable,
        Status::Verified if standing.is_some() => Status::Verified,
        _ => Status::Failed,
    };
    independence(case, &approvers, report);
    found.acceptance_currency = bound.acceptance(&latest, found, report);
    Assent { is_refused, approvers }
}

/// Palfrey's own rule. It changes no property, so that the rest of the report stays the format's.
fn independence(case: &Case, approvers: &[Approver], report: &mut Report) {
    let mut rules = Rules::new(report, "Have it approved by someone who neither built nor reviewed it.");
    let builders = case.attempt.iter().map(|it| &it.actor).chain(case.receipt.iter().map(|it| &it.actor));
    let parts = builders.map(|actor| (actor, "built")).chain(case.review.iter().map(|it| (&it.reviewer, "reviewed")));
    for (actor, deed) in parts.filter(|(actor, _)| approvers.iter().any(|approver| approver.human_id == **actor)) {
        rules.fire(
            "APPROVER_NOT_INDEPENDENT",
            "human_decisions",
            format_args!("{actor} {deed} the work, and approved it too."),
        );
    }
}

impl<'a> Bound<'a> {
    /// Its status, and whether it is a no that holds.
    fn review(&self, review: &Review, found: &Properties, report: &mut Report) -> (Status, bool) {
        let (case, reviewer) = (self.case, &review.reviewer);
        let mut rules = Rules::new(report, "Export the proof again, once a second party has accepted this very work.");
        let mut known = case.humans.iter().map(|it| &it.id).chain(case.reviewer_authorities.iter().map(|it| &it.id));
        rules.require(
            known.any(|id| id == reviewer),
            "REVIEWER_UNKNOWN",
            "review.reviewer",
            "The reviewer is not declared.",
        );
        let is_other = case.attempt.as_ref().is_none_or(|attempt| attempt.actor != *reviewer);
        rules.require(is_other, "REVIEWER_NOT_INDEPENDENT", "review.reviewer", "The builder reviewed its own work.");
        let held: [(&str, &str, &str); 9] = [
            ("work_item_id", &review.work_item_id, &case.contract.id),
            ("reviewed_head", &review.reviewed_head, case.head()),
            ("attempt_id", &review.attempt_id, case.attempt.as_ref().map_or("", |it| &it.id)),
            ("evidence_id", &review.evidence_id, self.evidence_id),
            ("receipt_id", &review.receipt_id, case.receipt.as_ref().map_or("", |it| &it.id)),
            ("contract_digest", &review.contract_digest, &binding(Some(&case.contract))),
            ("attempt_digest", &review.attempt_digest, &binding(case.attempt.as_ref())),
            ("evidence_digest", &review.evidence_digest, &self.evidence),
            ("receipt_digest", &review.receipt_digest, &self.receipt),
        ];
        for (field, ..) in held.iter().filter(|(_, held, due)| held != due) {
            let message = format_args!("The review is of other work: its {field} differs.");
            rules.fire("REVIEW_BINDING_STALE", &format!("review.{field}"), message);
        }
        let is_founded = [found.evidence_freshness, found.receipt_binding] == [Status::Verified; 2];
        rules.require(
            is_founded,
            "REVIEW_PREREQUISITE_INVALID",
            "review",
            "The review rests on a faulty receipt or faulty checks.",
        );
        rules.in_order(case.evidence.as_ref().map_or("", |it| &it.timestamp), &review.timestamp, "review.timestamp");

        let (holds, verdict) = (!rules.have_fired, &*review.verdict);
        let code = if NO.contains(&verdict) { "REVIEW_NEGATIVE" } else { "REVIEW_NOT_READY" };
        rules.require(
            verdict == "accept-ready",
            code,
            "review.verdict",
            format_args!("The reviewer's verdict is {verdict:?}."),
        );
        (rules.status(), holds && NO.contains(&verdict))
    }

    fn decisions(&self, review: &Review, rules: &mut Rules) -> BTreeMap<&'a str, Latest<'a>> {
        const AT: &str = "human_decisions";
        let (Case { contract, humans, human_decisions, .. }, mut timed, mut seen) =
            (self.case, vec![], BTreeSet::new());
        for decision @ Decision { id, human_id, .. } in
            human_decisions.iter().filter(|it| it.work_item_id == contract.id)
        {
            let Some(at) = instant(&decision.timestamp) else {
                rules.fire("DECISION_TIMESTAMP_INVALID", AT, format_args!("The decision {id:?} has no valid time."));
                continue;
            };
            let twice = format_args!("{human_id} made two decisions at one instant.");
            rules.require(seen.insert((human_id, at)), "DECISION_ORDER_AMBIGUOUS", AT, twice);
            timed.push(((at, id), decision));
        }
        timed.sort_by_key(|(order, _)| *order);
        let latest = BTreeMap::from_iter(timed.into_iter().map(|(_, decision)| (&*decision.human_id, decision)));

        let needed = &contract.required_approval_capability;
        let entitled = humans.iter().filter(|human| needed.is_empty() || human.approval_capabilities.contains(needed));
        let entitled = BTreeSet::from_iter(entitled.map(|human| &*human.id));
        let weigh = |(human, decision): (&'a str, &'a Decision)| {
            let [word, status] = [&decision.decision, &decision.status].map(|said| YES.contains(&said.as_str()));
            let both = format_args!("The decision {:?} says both yes and no.", decision.id);
            rules.require(word == status, "DECISION_CONTRADICTORY", AT, both);
            let is_yes = word && status && matches!(&*decision.acceptance_mode, "human" | "approval-pack");
            let is_for_this = (&decision.reviewed_head, &decision.review_id) == (&review.reviewed_head, &review.id)
                && decision.evidence_id == self.evidence_id
                && (&decision.review_digest, &decision.evidence_digest) == (&self.review, &self.evidence);
            (human, Latest { decision, says_yes_to_this: is_yes && is_for_this, is_entitled: entitled.contains(human) })
        };
        latest.into_iter().map(weigh).collect()
    }

    fn acceptance(&self, decisions: &BTreeMap<&str, Latest>, found: &Properties, report: &mut Report) -> Status {
        const AT: &str = "acceptance_records";
        let mut rules = Rules::new(report, "Export the proof again, once a human has accepted this very work.");
        let (case, mut timed, mut seen) = (self.case, vec![], BTreeSet::new());
        for record in &case.acceptance_records {
            let Some(at) = instant(&record.accepted_at) else {
                rules.fire(
                    "ACCEPTANCE_TIMESTAMP_INVALID",
                    AT,
                    format_args!("The acceptance {:?} has no valid time.", record.id),
                );
                continue;
            };
            rules.require(seen.insert(at), "ACCEPTANCE_ORDER_AMBIGUOUS", AT, "Two acceptances are of one instant.");
            timed.push(((at, &record.id), record));
        }
        let Some((_, latest)) = timed.into_iter().max_by_key(|(order, _)| *order) else { return Status::Failed };
        rules.require(latest.status == "accepted", "ACCEPTANCE_REVOKED", AT, "The acceptance was taken back.");
        let held: [(&str, &str, &str); 8] = [
            ("work_item_id", &latest.work_item_id, &case.contract.id),
            ("reviewed_head", &latest.reviewed_head, case.review.as_ref().map_or("", |it| &it.reviewed_head)),
            ("evidence_id", &latest.evidence_id, self.evidence_id),
            ("review_id", &latest.review_id, case.review.as_ref().map_or("", |it| &it.id)),
            ("receipt_digest", &latest.receipt_digest, &self.receipt),
            ("evidence_digest", &latest.evidence_digest, &self.evidence),
            ("review_digest", &latest.review_digest, &self.review),
            ("quorum_status", &latest.quorum_status, "met"),
        ];
        for (field, ..) in held.iter().filter(|(_, held, due)| held != due) {
            let message = format_args!("The acceptance is of other work: its {field} differs.");
            rules.fire("ACCEPTANCE_BINDING_STALE", &format!("{AT}.{field}"), message);
        }
        match decisions.get(&*latest.human_id).filter(|it| it.decision.id == latest.decision_id && it.says_yes_to_this)
        {
            None => rules.fire(
                "ACCEPTANCE_DECISION_STALE",
                "acceptance_records.decision_id",
                "The acceptance rests on no standing yes.",
            ),
            Some(it) if it.is_entitled => rules.in_order(&it.decision.timestamp, &latest.accepted_at, AT),
            Some(_) => rules.fire(
                "ACCEPTANCE_HUMAN_UNQUALIFIED",
                "acceptance_records.human_id",
                "That human may not accept it.",
            ),
        }
        let is_founded = found.independent_review == Status::Verified && found.human_quorum != Status::Failed;
        rules.require(
            is_founded,
            "ACCEPTANCE_PREREQUISITE_INVALID",
            AT,
            "The acceptance lacks its review or its approvals.",
        );
        rules.status()
    }
}
