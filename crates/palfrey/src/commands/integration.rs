//! `integration`: plans and the outbox. Looking needs no daemon, and whatever could lead to sending goes through it.

use palfrey_host::this_environment;
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{Code, Error, PlanId, PlanState, PlanView, PlanYes, Result};
use palfrey_rules::outbox;
use palfrey_work::caller::require_owner;
use palfrey_work::items::Giver;
use palfrey_work::{Journal, Repo, everywhere, plans};

use super::work::{find, journal_if_any};
use super::{connect, site};
use crate::args::Paging;
use crate::args::outside::Integration;
use crate::client::Client;
use crate::prompt;
use crate::render::text::{brief, when};
use crate::render::{self, Exit, Out, print, tell};

pub fn dispatch(out: Out, command: Option<Integration>) -> Result<Exit> {
    match command.unwrap_or(Integration::List { closed: false, paging: Paging::default() }) {
        Integration::List { closed, paging } => list(out, closed, paging),
        Integration::Show { id } => {
            show(out, meant(&id, "", |_| true)?.into_iter().map(|(_, view)| view).collect(), render::plan::whole)
        }
        Integration::Approve { ids, presented } => approve(out, &ids, &presented),
        Integration::Cancel { id } => {
            require_owner(None, "cancel a plan")?;
            // The last goes first, since each waits behind those before it.
            let views = meant(&id, " that is still open", PlanState::is_open)?.into_iter().rev().map(cancel);
            show(out, views.collect::<Result<_>>()?, render::plan::standing)
        }
        Integration::Send { id } => {
            require_owner(None, "send a plan")?;
            let due = meant(&id, " in the outbox", |state| matches!(state, PlanState::Queued | PlanState::Sending))?;
            let (mut client, mut views, mut exit) = (lending_client()?, Vec::new(), Exit::Done);
            for (_, PlanView { project, plan, .. }) in due {
                let view = client.call(rpc::SendPlan { project, id: plan.id })?;
                let state = view.plan.state;
                views.push(view);
                if state != PlanState::Sent {
                    exit = if state.is_open() { Exit::Waiting } else { Exit::Failed };
                    break;
                }
            }
            show(out, views, render::plan::standing).and(Ok(exit))
        }
    }
}

fn show(out: Out, views: Vec<PlanView>, words: fn(&PlanView) -> String) -> Result<Exit> {
    match &views[..] {
        [only] => out.show(only, words),
        _ => out.show(&Page::whole(views), |page| page.items.iter().map(words).collect()),
    }
}

fn cancel((journal, PlanView { project, plan, .. }): (Journal, PlanView)) -> Result<PlanView> {
    // A daemon that was started for this would send what is overdue first.
    match Client::if_running(&site()?)? {
        Some(mut client) => client.call(rpc::CancelPlan { project, id: plan.id }),
        None => plans::cancel_with_no_sender(&journal, &plan.id).and_then(|()| plans::view(&journal, &plan.id)),
    }
}

/// A connection to the daemon, which then has any secret that this terminal's variables hold.
pub fn lending_client() -> Result<Client> {
    let mut client = connect()?;
    client.call(rpc::Lend { environment: this_environment() }).and(Ok(client))
}

/// The plan in this repository, or else in any that this host knows.
fn find_plan(id: &str) -> Result<(Journal, PlanView)> {
    let (site, id) = (site()?.paths.site(), PlanId(id.to_owned()));
    let journal = match journal_if_any()?.filter(|here| !here.plan(&id).is_err_and(|it| it.code == Code::NotFound)) {
        Some(here) => here,
        None => Journal::open(&site, Repo::at(&everywhere::project_of_plan(&site, &id)?)?)?,
    };
    plans::view(&journal, &id).map(|view| (journal, view))
}

/// Outside a repository, it lists every repository's plans.
fn list(out: Out, closed: bool, Paging { cursor, limit }: Paging) -> Result<Exit> {
    let page = plans::list(&site()?.paths.site(), journal_if_any()?.as_ref(), closed, cursor.as_deref(), limit)?;
    let empty = if closed { "No plan has ended." } else { "No plan waits, and the outbox is empty." };
    out.list(&page, empty, ["PLAN", "STATE", "ITEM", "WRITE", "SINCE", "NOTE"], |PlanView { plan, item, .. }| {
        let since = plan.steps.last().map(|step| when(step.at)).unwrap_or_default();
        let note = brief(outbox::note(plan).unwrap_or_default(), 70);
        [plan.id.to_string(), plan.state.name().into(), item.to_string(), plan.write.effect.headline(), since, note]
    })
}

/// A plan, or those of a work item's plans that are in a fitting state.
fn meant(id: &str, fitting: &str, fits: fn(PlanState) -> bool) -> Result<Vec<(Journal, PlanView)>> {
    match find_plan(id) {
        Err(missing) if missing.code == Code::NotFound => {
            let (_, item) = find(id).map_err(|_| missing)?;
            let plans = Vec::from_iter(item.plans.iter().filter(|plan| fits(plan.state)));
            if plans.is_empty() {
                return Err(Error::new(Code::Conflict, format!("Work item {} has no plan{fitting}.", item.id)).hint(
                    format!(
                        "`palfrey detail {}` shows its plans, and `palfrey integration` all that are open.",
                        item.id
                    ),
                ));
            }
            plans.into_iter().map(|plan| find_plan(&plan.id.0)).collect()
        }
        found => found.map(|found| vec![found]),
    }
}

fn approve(out: Out, ids: &[String], presented: &[String]) -> Result<Exit> {
    require_owner(None, "approve")?;
    let (mut views, mut due) = (Vec::<PlanView>::new(), Vec::new());
    let waiting = |id: &String| meant(id, " that waits for approval", |state| state == PlanState::Planned);
    for (journal, view) in ids.iter().map(waiting).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        if !views.contains(&view) {
            let consent = plans::consent(&journal, &view.plan.id, &view.plan.presented, Giver::Local(None))?;
            due.extend(consent.map(|_| view.clone()));
            views.push(view);
        }
    }
    let is_shown = |view: &&PlanView| presented.iter().any(|it| it.trim().eq_ignore_ascii_case(&view.plan.presented));
    match due.iter().find(|view| !is_shown(view)).map(|unseen| &unseen.plan.id) {
        None => {}
        Some(id) if !presented.is_empty() || !out.can_present() => {
            let (code, why) = match presented {
                [] => (Code::Forbidden, "there is no terminal to show the request in and ask".to_owned()),
                _ => (Code::Stale, format!("no digest that you gave is of plan {id}")),
            };
            return Err(Error::new(code, format!("Nothing was approved: {why}."))
                .hint(format!("`palfrey integration show {id}` shows it, with the digest for --presented.")));
        }
        Some(_) => {
            due.iter().try_for_each(|view| print(&render::plan::request(view)))?;
            let what = if due.len() > 1 { format!("these {} requests", due.len()) } else { "this".into() };
            if !prompt::confirm(&format!("Send exactly {what}? [y/N] "))? {
                tell("Nothing was approved. `palfrey integration cancel ID` turns a plan down.\n");
                return Ok(Exit::Failed);
            }
        }
    }
    let yes = |PlanView { project, plan, .. }: PlanView| PlanYes {
        project,
        id: plan.id,
        presented: plan.presented,
        signature: None,
    };
    let mut client = lending_client()?;
    client.call(rpc::ApprovePlans { items: views.iter().cloned().map(yes).collect() })?;
    let now = views.into_iter().map(|it| client.call(rpc::GetPlan { project: it.project, id: it.plan.id }));
    show(out, now.collect::<Result<_>>()?, render::plan::standing)
}
