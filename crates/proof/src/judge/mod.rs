//! The properties of a case, and the state that follows from them.

mod assent;
mod scope;
mod work;

use std::fmt::Display;

pub use assent::Approver;

use crate::case::{Case, Observation, Observed};
use crate::report::{Properties, Report, Status};
use crate::time::instant;

const DONE: [&str; 3] = ["completed", "closed", "done"];

/// The rules of one property.
struct Rules<'a> {
    report: &'a mut Report,
    next_action: &'static str,
    have_fired: bool,
}

impl<'a> Rules<'a> {
    fn new(report: &'a mut Report, next_action: &'static str) -> Self {
        Self { report, next_action, have_fired: false }
    }

    fn fire(&mut self, code: &str, path: &str, message: impl Display) {
        self.report.error(&format!("PCAW_{code}"), &format!("$.{path}"), message, self.next_action);
        self.have_fired = true;
    }

    fn require(&mut self, holds: bool, code: &str, path: &str, otherwise: impl Display) {
        if !holds {
            self.fire(code, path, otherwise);
        }
    }

    fn in_order(&mut self, earlier: &str, later: &str, path: &str) {
        self.follows(instant(earlier), later, path);
    }

    fn follows(&mut self, earlier: Option<i128>, later: &str, path: &str) {
        let holds = earlier.zip(instant(later)).is_some_and(|(earlier, later)| earlier <= later);
        self.require(holds, "LIFECYCLE_ORDER_INVALID", path, "A record has no time, or one before what it rests on.");
    }

    /// What the exporter says that it saw.
    fn observe(&mut self, name: &str, observation: &Observation) -> Status {
        let (code, path, words) = (name.to_uppercase(), format!("observations.{name}"), name.replace('_', " "));
        let details = observation.details.join("; ");
        match observation.status {
            Observed::Verified => Status::Verified,
            Observed::NotRequired => Status::NotApplicable,
            Observed::Failed => {
                self.fire(
                    &format!("{code}_FAILED"),
                    &path,
                    format!("The exporter found a fault in {words}. {details}").trim_end(),
                );
                Status::Failed
            }
            Observed::NotChecked => {
                let (code, path) = (format!("PCAW_{code}_NOT_CHECKED"), format!("$.{path}"));
                self.report.warn(&code, &path, format!("The exporter did not check {words}."), self.next_action);
                Status::NotChecked
            }
        }
    }

    fn status(&self) -> Status {
        if self.have_fired { Status::Failed } else { Status::Verified }
    }
}

/// The state that a verifier will derive, which is the one to claim.
pub fn derived_state(case: &Case) -> &'static str {
    let mut report = Report::new(&[], false);
    judge(case, &mut report);
    report.derived_lifecycle_state
}

/// Fills in the properties and the state. Returns those whose approval counts.
pub fn judge<'a>(case: &'a Case, report: &mut Report) -> Vec<Approver<'a>> {
    const AGAIN: &str = "Mend that where the work was done, and export the proof again.";
    let (mut found, observed) = (Properties::default(), &case.observations);
    found.scope_compliance = scope::scope(case, report);
    found.subject_integrity = Rules::new(report, AGAIN).observe("subject_integrity", &observed.subject_integrity);
    found.journal_continuity = Rules::new(report, AGAIN).observe("journal_continuity", &observed.journal_continuity);
    found.receipt_binding = work::receipt(case, report);
    found.evidence_freshness = work::evidence(case, found.receipt_binding, report);

    let (state, approvers) = if is_sound(case, &found) && is_low_risk(case) {
        [found.independent_review, found.human_quorum, found.acceptance_currency] = [Status::NotApplicable; 3];
        ("completed", vec![])
    } else {
        let assent = assent::judge(case, &mut found, report);
        (state(case, &found, assent.is_refused), assent.approvers)
    };
    (report.verified_properties, report.derived_lifecycle_state) = (found, state);
    let claimed = &case.claimed_state;
    let wrong = format_args!("The case claims the state {claimed:?}, but its records make it {state:?}.");
    Rules::new(report, AGAIN).require(claimed == state, "CLAIMED_STATE_MISMATCH", "claimed_state", wrong);
    if report.is_finished() && observed.subject_integrity.status == Observed::NotChecked {
        let (code, path) = ("PCAW_STATEMENT_ONLY_INCOMPLETE", "$.observations.subject_integrity");
        report.warn(code, path, "The work is finished, but the exporter did not read its files.", AGAIN);
    }
    approvers
}

/// Whether the work itself is finished and in order, whatever anyone has said of it.
fn is_sound(case: &Case, found: &Properties) -> bool {
    let is_finished = case.attempt.as_ref().is_some_and(|attempt| {
        matches!(&*attempt.status, "complete" | "completed")
            && matches!(&*attempt.cleanliness.to_lowercase(), "clean" | "pristine")
    });
    is_finished
        && [found.scope_compliance, found.receipt_binding, found.evidence_freshness] == [Status::Verified; 3]
        && case.open_decisions.is_empty()
        && case.dependencies.iter().all(|dependency| DONE.contains(&&*dependency.status))
}

fn is_low_risk(Case { contract, receipt, .. }: &Case) -> bool {
    let mut writes =
        receipt.iter().flat_map(|it| [&it.planned_external_writes, &it.queued_external_writes, &it.external_writes]);
    DONE.contains(&&*contract.status)
        && (&*contract.risk, &*contract.intensity, contract.required_approval_count) == ("R1", "light", 0)
        && !contract.allowed_actions.iter().any(|action| action == "external_write")
        && writes.all(Vec::is_empty)
}

fn state(case: &Case, found: &Properties, is_refused: bool) -> &'static str {
    let status = &*case.contract.status;
    if matches!(status, "proposed" | "active") && case.attempt.as_ref().is_none_or(|it| it.status == "active") {
        "in-progress"
    } else if status == "blocked" || !is_sound(case, found) || is_refused {
        "blocked"
    } else if found.independent_review != Status::Verified {
        "review-required"
    } else if found.human_quorum == Status::Failed {
        "human-decision-required"
    } else if case.acceptance_records.is_empty() {
        "accept-ready"
    } else if found.acceptance_currency != Status::Verified {
        "blocked"
    } else if DONE.contains(&status) {
        "completed"
    } else {
        "accepted"
    }
}
