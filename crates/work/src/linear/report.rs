//! The plans that tell an issue of its finished work. They are made with no word to Linear.

use palfrey_protocol::{Effect, PlanId, PlanState, Result, WorkItem, clip, derived_id};
use palfrey_rules::record::Event;
use palfrey_rules::unseen::visible;
use palfrey_rules::{OUTBOX, lifecycle, outbox, short};

use super::writes;
use crate::{Journal, words};

const SUMMARY_BYTES: usize = 2000;

/// An agent's words, with nothing hidden in them, and no image or tag for a reader's browser to fetch.
fn tame(words: &str) -> String {
    visible(words).replace("![", "!\\[").replace('<', "&lt;")
}

fn text(item: &WorkItem) -> String {
    let Some(attempt) = &item.attempt else { return String::new() };
    let commit = item.landing.as_ref().map_or(&attempt.commit, |landing| &landing.commit);
    let branch = item.landing.as_ref().map(|it| &it.branch).or(item.base.as_ref().and_then(|it| it.branch.as_ref()));
    let place = branch.map(|branch| format!(", on `{branch}`")).unwrap_or_default();
    let summary = match attempt.summary.trim() {
        long if long.len() > SUMMARY_BYTES => format!("{}…", clip(long, SUMMARY_BYTES)),
        whole => whole.to_owned(),
    };
    let parts = [
        format!("Done in commit `{}`{place} (Palfrey work item {}).", short(commit), item.id),
        Vec::from_iter(tame(&summary).lines().map(|line| format!("> {line}"))).join("\n"),
        attempt
            .not_done
            .iter()
            .take(10)
            .map(|it| format!("- Not done: {}\n", tame(clip(it, 500)).replace('\n', " ")))
            .collect(),
        words::evidence(item),
    ];
    Vec::from_iter(parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty())).join("\n\n")
}

/// Once an item is on its branch, it gets a comment and a move to done. Their ids follow from its own, so that is once.
pub(crate) fn plan(journal: &Journal, item: WorkItem) -> Result<WorkItem> {
    let Some(issue) = item.issue.as_ref().filter(|_| lifecycle::is_settled(&item)) else { return Ok(item) };
    let is_closed_by_hand = item.plans.iter().any(|plan| {
        matches!(&plan.write.effect, Effect::Move { id, to, .. } if *id == issue.id && to.is_closed())
            && !matches!(plan.state, PlanState::Cancelled | PlanState::Failed)
    });
    let done = issue.done.clone().filter(|_| !issue.state.is_closed() && !is_closed_by_hand);
    let writes = [Some(writes::comment(issue, text(&item))), done.map(|done| writes::move_to(issue, done))];
    journal.write(|batch| {
        let mut now = batch.item(&item.id)?;
        for (number, write) in writes.into_iter().flatten().enumerate() {
            let plan = PlanId(derived_id(format!("report {} {number}", item.id)));
            if outbox::find(&now, &plan).is_err() && outbox::admit_another(&now).is_ok() {
                now = batch.push(&item.id, OUTBOX, Event::Planned { plan, write: Box::new(write) })?;
            }
        }
        Ok(now)
    })
}
