//! Plans and the outbox, for clients. Their truth is each repository's journal.

mod sender;

use jiff::SignedDuration;
use palfrey_protocol::limits::PAGE_ITEMS;
use palfrey_protocol::rpc::{self, Done, Page};
use palfrey_protocol::{Code, Error, Plan, PlanState, PlanView, Result, Time};
use palfrey_work::{Journal, plans};
pub use sender::{Sender, keep};

use crate::handler::Context;
use crate::settings::Saved;
use crate::work::{giver, journal};

pub fn list(cx: &Context, params: rpc::ListPlans) -> Result<Page<PlanView>> {
    let rpc::ListPlans { project, item, closed, cursor, limit } = params;
    match (project.map(|project| journal(cx.host, &project)).transpose()?, item) {
        (None, Some(_)) => Err(Error::invalid("Give the item's project too.")),
        (Some(journal), Some(item)) => plans::of_item(&journal, &item, cursor.as_deref(), limit),
        (journal, None) => {
            plans::list(&cx.host.paths.site(), journal.as_ref(), closed == Some(true), cursor.as_deref(), limit)
        }
    }
}

pub fn get(cx: &Context, params: rpc::GetPlan) -> Result<PlanView> {
    plans::view(&journal(cx.host, &params.project)?, &params.id)
}

pub fn approve(cx: &Context, params: rpc::ApprovePlans) -> Result<Done> {
    if !(1..=PAGE_ITEMS).contains(&params.items.len()) {
        return Err(Error::invalid("An approval is for 1 to 200 plans."));
    }
    let hold = SignedDuration::from_secs(Saved::load(&cx.host.paths)?.outbox_seconds.into());
    cx.unkeyed().apply(sender::expect_use)?;
    let approved = cx.outside(|| {
        // One that can't be approved refuses them all, in whichever repository.
        let mut by_project: Vec<(Journal, Vec<_>)> = Vec::new();
        for yes in params.items {
            let journal = journal(cx.host, &yes.project)?;
            let consent = plans::consent(&journal, &yes.id, &yes.presented, giver(cx, yes.signature)?)?;
            match by_project.iter_mut().find(|(known, _)| known.repo.common == journal.repo.common) {
                Some((_, consents)) => consents.extend(consent),
                None => by_project.push((journal, Vec::from_iter(consent))),
            }
        }
        let send_at = Time(Time::now().0 + hold);
        by_project.into_iter().try_for_each(|(journal, consents)| plans::approve(&journal, consents, send_at))
    });
    cx.host.outbox.wake();
    approved
}

pub fn cancel(cx: &Context, params: rpc::CancelPlan) -> Result<PlanView> {
    let journal = journal(cx.host, &params.project)?;
    cx.outside(|| plans::cancel(&journal, &params.id))?;
    // Its item's later plans may have been waiting behind it.
    cx.host.outbox.wake();
    plans::view(&journal, &params.id)
}

pub fn send(cx: &Context, params: rpc::SendPlan) -> Result<PlanView> {
    let journal = journal(cx.host, &params.project)?;
    cx.outside(|| {
        let (item, plan) = journal.plan(&params.id)?;
        let is_due = |plan: &&Plan| matches!(plan.state, PlanState::Queued | PlanState::Sending);
        match item.plans.iter().find(is_due).filter(|first| first.id != plan.id && is_due(&&plan)) {
            Some(Plan { id, .. }) => Err(Error::new(Code::Conflict, format!("Plan {id} of the same item goes first."))
                .hint(format!("`palfrey integration send {}` sends them all, or cancel that one.", item.id))),
            None => sender::try_now(cx.host, &journal, &plan.id),
        }
    })?;
    plans::view(&journal, &params.id)
}
