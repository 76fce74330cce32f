//! Linear, for clients: reading it, importing from it, and planning writes to it. Only the outbox writes.

pub mod connection;
pub mod setup;
pub mod webhook;

use palfrey_disk::new_id;
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{AlertKind, LinearIssue, LinearTeam, PlanId, PlanView, Result, WorkState, WorkView, derived_id};
use palfrey_store::Store;
use palfrey_work::linear::import::{self, Given};
use palfrey_work::linear::writes;
use palfrey_work::{everywhere, items, plans};

use self::connection::api;
use crate::Host;
use crate::handler::Context;
use crate::work::journal;

pub fn teams(cx: &Context, rpc::ListTeams { cursor, limit }: rpc::ListTeams) -> Result<Page<LinearTeam>> {
    api(cx.host)?.teams(cursor.as_deref(), limit)
}

fn add_items(host: &Host, issues: &mut [LinearIssue]) -> Result<()> {
    let found = everywhere::items_of_issues(&host.paths.site(), &Vec::from_iter(issues.iter().map(|it| &*it.id)))?;
    for (issue, items) in issues.iter_mut().zip(found) {
        let latest = items.into_iter().find(|item| item.state != WorkState::Rejected);
        (issue.item, issue.project) = latest.map(|item| (item.id, item.project)).unzip();
    }
    Ok(())
}

pub fn issues(cx: &Context, params: rpc::ListIssues) -> Result<Page<LinearIssue>> {
    let rpc::ListIssues { team, all, cursor, limit } = params;
    let mut page = api(cx.host)?.issues(team.as_deref(), all == Some(true), cursor.as_deref(), limit)?;
    add_items(cx.host, &mut page.items).and(Ok(page))
}

pub fn issue(cx: &Context, params: rpc::GetIssue) -> Result<LinearIssue> {
    let mut issue = api(cx.host)?.issue(&params.issue)?.issue;
    add_items(cx.host, std::slice::from_mut(&mut issue)).and(Ok(issue))
}

pub fn import(cx: &Context, params: rpc::ImportIssue) -> Result<WorkView> {
    let rpc::ImportIssue { project, issue, write, checks, risk } = params;
    cx.check_unused()?;
    let (journal, api) = (journal(cx.host, &project)?, api(cx.host)?);
    let found = api.issue(&issue)?;
    let given = Given { write: write.unwrap_or_default(), checks: checks.unwrap_or_default(), risk };
    let item = match journal.item_of_issue(&found.issue.id)?.filter(|_| cx.is_repeat()) {
        Some(item) => item,
        None => import::import(&journal, &api, &found, given)?,
    };
    cx.apply(|store| store.clear(AlertKind::Linear, &found.issue.key).and_then(|()| store.work_changed()))?;
    items::view(&journal, item)
}

pub fn plan(cx: &Context, params: rpc::PlanWrite) -> Result<PlanView> {
    let journal = journal(cx.host, &params.project)?;
    let item = journal.item(&params.id)?;
    // A repeated request makes the same id, and so finds its plan.
    let id = PlanId(cx.request().map_or_else(new_id, |request| Ok(derived_id(request)))?);
    if journal.plan(&id).is_err() {
        cx.check_unused()?;
        let write = writes::of_wish(&api(cx.host)?, &item, params.wish)?;
        plans::add(&journal, &item.id, cx.actor(params.environment.as_ref()), id.clone(), write)?;
    }
    cx.apply(Store::work_changed)?;
    plans::view(&journal, &id)
}
