//! A work item's life: which event may come next, and what each does to it.

use palfrey_protocol::{
    Base, BlockerKind, Code, Completion, Contract, EarlierAttempt, Error, Lease, Party, Result, Time, WorkId, WorkItem,
    WorkState,
};

use crate::outcome::blocker;
use crate::record::{Event, Record};
use crate::{LINEAR, OWNER, REVIEWER, approval, outbox};

/// How many earlier attempts an item keeps at hand, and how many breaches of each. The journal has them all.
const EARLIER: usize = 20;

/// Whether nothing more can happen to it.
pub fn is_closed(item: &WorkItem) -> bool {
    item.state == WorkState::Rejected || is_settled(item)
}

/// The user's own agent mostly commits straight to their branch, which leaves nothing to land.
pub fn is_to_land(item: &WorkItem) -> bool {
    item.state == WorkState::Completed && item.landing.is_none() && item.attempt.as_ref().is_some_and(|it| it.apart)
}

/// It is on its branch: it has landed, or was committed there.
pub fn is_settled(item: &WorkItem) -> bool {
    item.state == WorkState::Completed && !is_to_land(item)
}

pub fn is_in_tree(item: &WorkItem) -> bool {
    item.base.as_ref().is_some_and(|base| base.in_tree.is_some())
}

pub fn blocked_by(item: &WorkItem) -> Option<BlockerKind> {
    item.blocker.as_ref().map(|blocker| blocker.kind)
}

/// From when `agent next` offers it, if its dependencies are completed.
pub fn offered_from(item: &WorkItem) -> Option<Time> {
    match (item.state, &item.lease, blocked_by(item)) {
        (WorkState::Ready, ..) => Some(item.created_at),
        (WorkState::InProgress, Some(lease), _) => lease.expires_at,
        (WorkState::Blocked, None, Some(BlockerKind::Review | BlockerKind::Owner)) if is_in_tree(item) => {
            Some(item.created_at)
        }
        _ => None,
    }
}

pub fn not_now(item: &WorkItem, why: &str) -> Error {
    let error = Error::new(Code::Conflict, format!("Work item {} ({}): {why}.", item.id, item.state.name()));
    Error { hint: next_command(item).map(|command| format!("Next: `{command}`")), ..error }
}

/// The safe command that moves it on.
pub fn next_command(item: &WorkItem) -> Option<String> {
    let verb = match (item.state, is_in_tree(item), item.lease.as_ref().map(|lease| &lease.holder.run)) {
        (WorkState::Proposed, ..) => "work adopt",
        (WorkState::InProgress, _, Some(Some(run))) => return Some(format!("palfrey runs log -f {run}")),
        (WorkState::InProgress | WorkState::Blocked, true, Some(_)) => "agent advance",
        (WorkState::Ready | WorkState::Blocked, true, None) => "agent start",
        (WorkState::ReviewRequired, true, _) => "agent handoff",
        (WorkState::Ready | WorkState::InProgress | WorkState::Blocked | WorkState::ReviewRequired, ..) => "work run",
        (WorkState::HumanDecisionRequired, ..) => "approve",
        (WorkState::Completed, ..) if is_to_land(item) => "work land",
        (WorkState::Completed | WorkState::Rejected, ..) => return None,
    };
    Some(format!("palfrey {verb} {}", item.id))
}

/// Refuses an event that this actor may not add to this item now.
pub fn admit(item: &WorkItem, actor: &str, event: &Event, now: Time) -> Result<()> {
    let require = |holds: bool, why: &str| if holds { Ok(()) } else { Err(not_now(item, why)) };
    let is_owners = matches!(
        event,
        Event::Adopted
            | Event::Widened { .. }
            | Event::Excused { .. }
            | Event::SentBack { .. }
            | Event::Approved { .. }
            | Event::Rejected { .. }
            | Event::Landed { .. }
            | Event::PlanApproved { .. }
    );
    let is_withdrawal = matches!(event, Event::Rejected { .. }) && actor == LINEAR && !item.adopted;
    if is_owners && actor != OWNER && !is_withdrawal {
        return Err(Error::new(Code::Forbidden, format!("Only the owner can do that, and not {actor}.")));
    }
    let outlasts_closing = match event {
        Event::Landed { .. } => item.state == WorkState::Completed,
        Event::Linked { .. } | Event::Planned { .. } | Event::PlanApproved { .. } | Event::PlanStepped { .. } => true,
        _ => false,
    };
    require(!is_closed(item) || outlasts_closing, "it is closed")?;
    match event {
        Event::Linked { issue } => {
            require(item.issue.as_ref().is_none_or(|own| own.id == issue.id), "it stands for another issue")
        }
        Event::Planned { .. } => outbox::admit_another(item),
        Event::PlanApproved { plan, approval, .. } => {
            outbox::admit_approval(outbox::find(item, plan)?, &approval.presented)
        }
        Event::PlanStepped { plan, state, .. } => outbox::admit_step(outbox::find(item, plan)?, actor, *state),
        Event::Opened { .. } | Event::Accepted { .. } | Event::Added { .. } => require(false, "it exists already"),
        Event::Adopted => require(!item.adopted, "it is adopted already"),
        Event::Rejected { .. } => Ok(()),
        Event::Widened { .. } => require(item.state != WorkState::Completed, "ask for changes first"),
        Event::Excused { .. } => require(is_in_tree(item), "no agent of yours has started on it"),
        Event::Started { lease, .. } => admit_start(item, lease, now),
        Event::Released { .. } => match &item.lease {
            Some(lease) => require(actor == OWNER || actor == lease.holder.actor, &held_by(lease)),
            None => require(false, "nobody has started on it"),
        },
        Event::Attempted { attempt, .. } => {
            let Some(lease) = &item.lease else { return require(false, "nobody has started on it") };
            let (holder, builder) = (&lease.holder, &attempt.builder);
            require(holder.actor == builder.actor && holder.run == builder.run, &held_by(lease))?;
            require(item.base.as_ref().is_some_and(|base| base.commit == attempt.base), "its base has changed")
        }
        Event::Reviewed { review, .. } => {
            require(is_reviewable(item), "it has no checked commit to review")?;
            if item.attempt.as_ref().is_none_or(|attempt| attempt.commit != review.commit) {
                return Err(Error {
                    code: Code::Stale,
                    ..not_now(item, "it has moved on from the commit that was reviewed")
                });
            }
            admit_reviewer(item, &review.reviewer)
        }
        Event::SentBack { .. } => {
            require(item.lease.as_ref().is_none_or(|lease| lease.holder.run.is_none()), "its builder is at work")?;
            require(item.base.is_some(), "nobody has started on it")
        }
        Event::Approved { approval } => admit_approval(item, &approval.presented),
        Event::Landed { .. } => require(is_landable(item), "only a completed item can land"),
    }
}

pub fn admit_approval(item: &WorkItem, shown: &str) -> Result<()> {
    match approval::presented(item) {
        None => Err(not_now(item, "it is not ready for approval")),
        Some(presented) if presented == shown => Ok(()),
        Some(_) => Err(Error::new(Code::Stale, format!("Work item {} is not as it was shown.", item.id))
            .hint(format!("Look at it again: `palfrey approve {}`", item.id))),
    }
}

pub fn is_reviewable(item: &WorkItem) -> bool {
    matches!(item.state, WorkState::ReviewRequired | WorkState::HumanDecisionRequired)
        || (item.state == WorkState::Blocked && blocked_by(item) == Some(BlockerKind::Review))
}

/// A merge that failed can be tried again, since the branch may have been mended.
pub fn is_landable(item: &WorkItem) -> bool {
    let is_held_back = item.lease.is_some() || blocked_by(item).is_some_and(|kind| kind != BlockerKind::Merge);
    item.completion.is_some() && item.rejection.is_none() && !is_held_back
}

fn held_by(lease: &Lease) -> String {
    match (&lease.holder.run, lease.expires_at) {
        (Some(run), _) => format!("run {run} is building it"),
        (None, Some(until)) => format!("{} holds its lease until {}", lease.holder.actor, until.0),
        (None, None) => format!("{} holds its lease", lease.holder.actor),
    }
}

pub fn admit_start(item: &WorkItem, wanted: &Lease, now: Time) -> Result<()> {
    if !item.adopted || is_closed(item) {
        return Err(not_now(item, if item.adopted { "it is closed" } else { "the owner has not adopted it" }));
    }
    let actor = &wanted.holder.actor;
    let has_reviewed = item.review.as_ref().is_some_and(|review| review.reviewer.actor == *actor);
    if actor == OWNER || actor == REVIEWER || has_reviewed {
        let part = if actor == OWNER { "approves" } else { "reviews" };
        return Err(Error::new(Code::Forbidden, format!("{actor} {part} this work, and so can't build it."))
            .hint("Leave out --as, or give another name."));
    }
    if wanted.holder.run.is_none() && item.base.as_ref().is_some_and(|base| base.in_tree.is_none()) {
        return Err(not_now(item, "a run of Palfrey's has begun it in a private checkout"));
    }
    let is_free = |held: &&Lease| match held.expires_at {
        Some(until) => until <= now,
        // The daemon lets only one run at a time build an item, so the holder has ended.
        None => wanted.holder.run.is_some(),
    };
    item.lease.iter().find(|held| !is_free(held)).map_or(Ok(()), |held| Err(not_now(item, &held_by(held))))
}

pub fn admit_reviewer(item: &WorkItem, reviewer: &Party) -> Result<()> {
    let why = if reviewer.actor == OWNER {
        "The owner approves this work, and so can't review it.".to_owned()
    } else if item.builders.contains(&reviewer.actor) {
        format!("{} built this work, and so can't review it.", reviewer.actor)
    } else if reviewer.session.as_ref().is_some_and(|session| item.sessions.contains(session)) {
        "This agent's session built the work, and so can't review it.".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(Code::Forbidden, why)
        .hint(format!("`palfrey work run {}` has a separate agent review it.", item.id)))
}

pub fn added(id: WorkId, contract: Contract, adopted: bool, actor: &str, at: Time) -> WorkItem {
    let (base, lease, builders, sessions, run, round, contested, signers, blocker) = Default::default();
    let (attempt, earlier, review, completion, landing, rejection, journal_head) = Default::default();
    let state = if adopted { WorkState::Ready } else { WorkState::Proposed };
    let (added_by, created_at, updated_at) = (actor.to_owned(), at, at);
    WorkItem {
        id,
        state,
        contract,
        added_by,
        adopted,
        created_at,
        updated_at,
        base,
        lease,
        builders,
        sessions,
        run,
        round,
        contested,
        signers,
        blocker,
        attempt,
        earlier,
        review,
        completion,
        landing,
        rejection,
        issue: None,
        plans: vec![],
        journal_head,
    }
}

/// Takes in a record that was admitted.
pub fn apply(item: &mut WorkItem, record: &Record) {
    let completion = |approval| Some(Completion { at: record.at, approval });
    match record.event.clone() {
        Event::Opened { .. } | Event::Accepted { .. } | Event::Added { .. } => {}
        Event::Adopted => item.adopted = true,
        Event::Widened { rules, actions } => {
            let contract = &mut item.contract;
            contract.boundary.retain(|rule| !rules.iter().any(|wider| wider.path == rule.path));
            contract.boundary.extend(rules);
            contract.forbidden_actions.retain(|action| !actions.contains(action));
            contract.allowed_actions.retain(|action| !actions.contains(action));
            contract.allowed_actions.extend(actions);
            (item.review, item.completion) = (None, None);
            if item.lease.is_none() && item.attempt.is_some() {
                item.blocker = Some(blocker(BlockerKind::Unfinished, "The owner has widened its boundary."));
            }
        }
        Event::Excused { base } => {
            set_aside(item);
            item.base = Some(base);
        }
        Event::Started { lease, base, round } => start(item, *lease, base, round),
        Event::Released { blocker, untouched } => {
            (item.lease, item.base) = (None, item.base.take().filter(|_| !untouched));
            item.blocker = blocker.or(item.blocker.take());
        }
        Event::Attempted { attempt, blocker, completes } => {
            set_aside(item);
            // The user's own agent is still there to mend it, and its hook must go on holding the boundary.
            item.lease = item.lease.take().filter(|lease| blocker.is_some() && lease.holder.run.is_none());
            item.completion = completion(None).filter(|_| completes);
            (item.attempt, item.blocker) = (Some(*attempt), blocker);
        }
        Event::Reviewed { review, blocker } => {
            if item.blocker.is_some() {
                remember(item);
            }
            item.contested |= blocker.is_some();
            (item.review, item.blocker) = (Some(*review), blocker);
        }
        Event::SentBack { blocker } => {
            item.completion = item.completion.take().filter(|_| blocker.kind == BlockerKind::Merge);
            (item.blocker, item.contested) = (Some(blocker), true);
        }
        Event::Approved { approval } => item.completion = completion(Some(approval)),
        Event::Rejected { reason } => (item.rejection, item.lease) = (Some(reason), None),
        Event::Landed { landing } => (item.landing, item.blocker) = (Some(landing), None),
        Event::Linked { issue } => item.issue = Some(*issue),
        Event::Planned { .. } | Event::PlanApproved { .. } | Event::PlanStepped { .. } => outbox::apply(item, record),
    }
    item.signers.extend(Some(record.key.clone()).filter(|key| !item.signers.contains(key)));
    // Otherwise the owner would be told once more of an item that waits, and a rejection would seem to be later.
    let is_aside = matches!(
        record.event,
        Event::Linked { .. } | Event::Planned { .. } | Event::PlanApproved { .. } | Event::PlanStepped { .. }
    );
    if !is_aside {
        item.updated_at = record.at;
    }
    item.state = state(item);
}

/// A sound attempt stays, so that a follow-up which changes nothing leaves its review and approval standing.
fn start(item: &mut WorkItem, lease: Lease, base: Base, round: u32) {
    if item.blocker.is_some() || item.base.as_ref() != Some(&base) {
        set_aside(item);
    }
    let Party { actor, session, run, .. } = &lease.holder;
    item.builders.extend(Some(actor.clone()).filter(|actor| !item.builders.contains(actor)));
    item.sessions.extend(session.clone().filter(|session| !item.sessions.contains(session)));
    (item.run, item.round) = (run.clone(), round);
    (item.base, item.lease) = (Some(base), Some(lease));
}

/// Drops the attempt, and with it all that was said of its commit.
fn set_aside(item: &mut WorkItem) {
    remember(item);
    (item.attempt, item.blocker, item.review, item.completion) = (None, None, None, None);
}

fn remember(item: &mut WorkItem) {
    let Some(attempt) = &item.attempt else { return };
    item.earlier.push(EarlierAttempt {
        commit: attempt.commit.clone(),
        ended_at: attempt.ended_at,
        blocker: item.blocker.clone(),
        breaches: attempt.breaches.iter().take(EARLIER).cloned().collect(),
    });
    item.earlier.drain(..item.earlier.len().saturating_sub(EARLIER));
}

fn state(item: &WorkItem) -> WorkState {
    match item {
        WorkItem { rejection: Some(_), .. } => WorkState::Rejected,
        WorkItem { adopted: false, .. } => WorkState::Proposed,
        WorkItem { blocker: Some(_), .. } => WorkState::Blocked,
        WorkItem { lease: Some(_), .. } => WorkState::InProgress,
        WorkItem { completion: Some(_), .. } => WorkState::Completed,
        WorkItem { attempt: None, .. } => WorkState::Ready,
        WorkItem { review: None, .. } => WorkState::ReviewRequired,
        _ => WorkState::HumanDecisionRequired,
    }
}
