//! Adding the plans of external writes, looking at them, and what the owner decides about them.

use std::path::PathBuf;

use palfrey_protocol::rpc::Page;
use palfrey_protocol::{
    Approval, Error, ExternalWrite, Plan, PlanId, PlanState, PlanView, Queueing, Result, Time, WorkId, WorkItem,
};
use palfrey_rules::record::Event;
use palfrey_rules::{OUTBOX, OWNER, outbox};
use serde::{Deserialize, Serialize};

use crate::items::{self, Giver};
use crate::paging::page_of;
use crate::{Journal, Repo, Site, everywhere, proof};

/// An entry of the outbox.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Queued {
    pub project: PathBuf,
    pub item: WorkId,
    pub plan: PlanId,
    pub send_at: Time,
}

/// Without `needs_paired`, which takes a look at the policy.
pub(crate) fn bare_view(repo: &Repo, item: &WorkItem, plan: &Plan) -> PlanView {
    let (project, title) = (repo.project().to_owned(), item.contract.title.clone());
    PlanView { plan: plan.clone(), project, item: item.id.clone(), title, needs_paired: false }
}

pub fn view(journal: &Journal, id: &PlanId) -> Result<PlanView> {
    let (item, plan) = journal.plan(id)?;
    let needs_paired = plan.state == PlanState::Planned && items::needs_paired(journal, &item)?;
    Ok(PlanView { needs_paired, ..bare_view(&journal.repo, &item, &plan) })
}

/// In the order in which they were made. Plans are only ever added, so a cursor is a place in that order.
pub fn of_item(journal: &Journal, item: &WorkId, cursor: Option<&str>, limit: Option<u32>) -> Result<Page<PlanView>> {
    let from: usize = cursor.map_or(Ok(0), str::parse).map_err(|_| Error::bad_cursor())?;
    let views = journal.item(item)?.plans.into_iter().enumerate().skip(from).map(|(place, plan)| {
        let text = serde_json::to_string(&view(journal, &plan.id)?).map_err(Error::doing("list the plans"))?;
        Ok(((place + 1).to_string(), text))
    });
    page_of(views, limit)
}

/// In one journal, or else in all.
pub fn list(
    site: &Site,
    journal: Option<&Journal>,
    closed: bool,
    cursor: Option<&str>,
    limit: Option<u32>,
) -> Result<Page<PlanView>> {
    let mut page = match journal {
        Some(journal) => journal.index.plans(Some(&journal.repo), closed, cursor, limit)?,
        None => everywhere::plans(site, closed, cursor, limit)?,
    };
    for listed in page.items.iter_mut().filter(|listed| listed.plan.state == PlanState::Planned) {
        let journal = Repo::at(&listed.project).and_then(|repo| Journal::open(site, repo));
        // One repository's broken policy must not hide the others' plans. Approving says what is wrong.
        listed.needs_paired = journal.and_then(|it| view(&it, &listed.plan.id)).is_ok_and(|it| it.needs_paired);
    }
    Ok(page)
}

/// With an `id` that the item has already, this changes nothing.
pub fn add(journal: &Journal, item: &WorkId, actor: &str, id: PlanId, write: ExternalWrite) -> Result<()> {
    let planned = journal.write(|batch| match batch.item(item)? {
        item if outbox::find(&item, &id).is_ok() => Ok(item),
        _ => batch.push(item, actor, Event::Planned { plan: id, write: Box::new(write) }),
    })?;
    keep_proof(journal, planned)
}

/// The proof that git holds tells of every step.
pub(crate) fn keep_proof(journal: &Journal, item: WorkItem) -> Result<()> {
    let kept = proof::withdraw(journal, item).and_then(|item| proof::store_if_settled(journal, item));
    kept.map(drop).map_err(|error| {
        let message =
            format!("The plan's step is recorded, and only the proof in git is not renewed. {}", error.message);
        Error { message, ..error }
    })
}

/// A yes that can be recorded.
pub struct Consent {
    item: WorkId,
    plan: PlanId,
    approval: Approval,
}

/// None if the plan has that very approval already.
pub fn consent(journal: &Journal, id: &PlanId, presented: &str, giver: Giver) -> Result<Option<Consent>> {
    let (item, plan) = journal.plan(id)?;
    if plan.approval.is_some() && plan.presented == presented && plan.state != PlanState::Cancelled {
        return Ok(None);
    }
    journal.check_signers(&item)?;
    outbox::admit_approval(&plan, presented)?;
    let approval = items::signed(journal, &item, outbox::subject(&plan.id), plan.presented, giver)?;
    Ok(Some(Consent { item: item.id, plan: plan.id, approval }))
}

pub fn approve(journal: &Journal, consents: Vec<Consent>, send_at: Time) -> Result<()> {
    let queueing = Queueing { send_at, place: journal.repo.identity.clone() };
    let queued = journal.write(|batch| {
        let push = |Consent { item, plan, approval }| {
            batch.push(&item, OWNER, Event::PlanApproved { plan, approval, queueing: queueing.clone() })
        };
        consents.into_iter().map(push).collect::<Result<Vec<_>>>()
    })?;
    queued.iter().try_for_each(|item| keep_proof(journal, journal.item(&item.id)?))
}

/// For when no daemon runs, so that a request which left has nobody to hear its answer.
pub fn cancel_with_no_sender(journal: &Journal, id: &PlanId) -> Result<()> {
    let (item, plan) = journal.plan(id)?;
    if plan.state == PlanState::Sending && outbox::note(&plan).is_none() {
        let note = Some("The daemon stopped before Linear answered.".into());
        journal.record(&item.id, OUTBOX, Event::PlanStepped { plan: plan.id, state: plan.state, note })?;
    }
    cancel(journal, id)
}

pub fn cancel(journal: &Journal, id: &PlanId) -> Result<()> {
    let cancelled = journal.write(|batch| {
        let (item, plan) = journal.plan(id)?;
        let (state, note) = match plan.state {
            PlanState::Cancelled => return Ok(item),
            PlanState::Sending => (PlanState::Unknown, Some("The owner stopped waiting for an answer.".into())),
            _ => (PlanState::Cancelled, None),
        };
        batch.push(&item.id, OWNER, Event::PlanStepped { plan: plan.id, state, note })
    })?;
    keep_proof(journal, cancelled)
}
