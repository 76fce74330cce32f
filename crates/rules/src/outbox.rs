//! The life of an external write: which step may come next, and what each does to its plan.

use palfrey_proof::keys::digest;
use palfrey_protocol::limits::ITEM_PLANS;
use palfrey_protocol::{Code, Error, ExternalWrite, Plan, PlanId, PlanState, PlanStep, Result, WorkId, WorkItem};

use crate::OWNER;
use crate::lifecycle::{self, is_closed};
use crate::record::{Event, Record};

pub fn presented(item: &WorkId, plan: &PlanId, write: &ExternalWrite) -> String {
    digest(serde_json::to_vec(&(item, plan, write)).unwrap_or_default())
}

/// What a plan's approval signs in place of a commit.
pub fn subject(plan: &PlanId) -> String {
    format!("plan {plan}")
}

pub fn find<'a>(item: &'a WorkItem, id: &PlanId) -> Result<&'a Plan> {
    let missing = || Error::new(Code::NotFound, format!("Work item {} has no plan {id}.", item.id));
    item.plans.iter().find(|plan| plan.id == *id).ok_or_else(missing)
}

pub fn note(plan: &Plan) -> Option<&str> {
    plan.steps.last()?.note.as_deref()
}

/// How often its request has left.
pub fn tries(plan: &Plan) -> usize {
    plan.steps.iter().filter(|step| step.state == PlanState::Sending && step.note.is_none()).count()
}

pub fn not_now(plan: &Plan, why: &str) -> Error {
    Error::new(Code::Conflict, format!("Plan {} ({}): {why}.", plan.id, plan.state.name()))
}

fn took_the_shortcut(item: &WorkItem) -> bool {
    item.completion.as_ref().is_some_and(|completion| completion.approval.is_none())
}

pub fn admit_another(item: &WorkItem) -> Result<()> {
    if item.plans.len() >= ITEM_PLANS {
        return Err(Error::new(Code::TooLarge, format!("A work item can have at most {ITEM_PLANS} plans.")));
    }
    if took_the_shortcut(item) && item.rejection.is_none() && (is_closed(item) || item.landing.is_some()) {
        return Err(lifecycle::not_now(item, "it went on its branch with no review, and so can't write outside")
            .hint("An R1 item that has a plan before then, or `--allow-action external-write`, is reviewed and can."));
    }
    Ok(())
}

pub fn admit_approval(plan: &Plan, shown: &str) -> Result<()> {
    match plan.state {
        PlanState::Planned if plan.presented == shown => Ok(()),
        PlanState::Planned => Err(Error::new(Code::Stale, format!("Plan {} is not as it was shown.", plan.id))
            .hint(format!("Look at it again: `palfrey integration approve {}`", plan.id))),
        _ => Err(not_now(plan, "it doesn't wait for approval")),
    }
}

/// Only an approval leads from `planned` to the outbox, and nothing leads on from an end.
pub fn admit_step(plan: &Plan, actor: &str, next: PlanState) -> Result<()> {
    use PlanState::*;
    match (plan.state, next) {
        (Planned, Cancelled) if actor == OWNER => Ok(()),
        (Queued, Queued | Sending | Sent | Failed | Unknown | Cancelled) => Ok(()),
        // While a request is on its way, only its sender can say what became of it.
        (Sending, _) if actor == OWNER && note(plan).is_none() => Err(not_now(plan, "it is on its way")),
        (Sending, Queued | Sending | Sent | Failed | Unknown) => Ok(()),
        (Planned, _) => Err(not_now(plan, "the owner has not approved it")
            .hint(format!("Next: `palfrey integration approve {}`", plan.id))),
        _ => Err(not_now(plan, "it is too late for that")),
    }
}

/// Takes in a record of a plan that was admitted.
pub(crate) fn apply(item: &mut WorkItem, Record { at, actor, event, .. }: &Record) {
    let (id, state, note) = match event {
        Event::Planned { plan: id, write } => {
            if took_the_shortcut(item) && item.rejection.is_none() {
                item.completion = None;
            }
            item.plans.push(Plan {
                id: id.clone(),
                state: PlanState::Planned,
                write: (**write).clone(),
                presented: presented(&item.id, id, write),
                approval: None,
                queueing: None,
                steps: vec![],
            });
            (id, PlanState::Planned, None)
        }
        Event::PlanApproved { plan, .. } => (plan, PlanState::Queued, None),
        Event::PlanStepped { plan, state, note } => (plan, *state, note.clone()),
        _ => return,
    };
    let Some(plan) = item.plans.iter_mut().find(|plan| plan.id == *id) else { return };
    if let Event::PlanApproved { approval, queueing, .. } = event {
        (plan.approval, plan.queueing) = (Some(approval.clone()), Some(queueing.clone()));
    }
    plan.state = state;
    plan.steps.push(PlanStep { state, at: *at, actor: actor.clone(), note });
}
