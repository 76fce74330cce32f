//! The commands for work items. Only `work run` needs the daemon.

mod agent;
mod answers;
mod decide;
pub mod hook;
mod manage;
pub mod mcp;
mod views;

use std::path::PathBuf;

use palfrey_protocol::{Code, Error, Result, WorkId, WorkItem, rpc};
use palfrey_work::checks::Confinement;
use palfrey_work::linear::key_of;
use palfrey_work::{Journal, Repo, everywhere, items};

use super::site;
use crate::args::work::Command;
use crate::client::Client;
use crate::render::{self, Exit, Out};

pub fn dispatch(out: Out, command: Command) -> Result<Exit> {
    match command {
        Command::Work { command, actor } => manage::dispatch(out, command, actor.name.as_deref()),
        Command::Agent { command, actor } => agent::dispatch(out, command, actor.name.as_deref()),
        Command::Review { command, actor } => decide::review(out, command, actor.name.as_deref()),
        Command::Approve { ids, presented, actor } => decide::approve(out, &ids, presented, actor.name.as_deref()),
        Command::Reject { id, reason, actor } => decide::reject(out, &id, reason, actor.name.as_deref()),
        Command::Queue { approval_inbox: true, paging, .. } => views::inbox(out, paging),
        Command::Queue { closed, paging, .. } => views::queue(out, closed, paging),
        Command::Detail { id, diff, .. } => views::detail(out, &id, diff),
        Command::State(_) => views::state(out),
        Command::History { id, restore: false, accept: false, paging, .. } => views::history(out, id, paging),
        Command::History { restore, actor, .. } => views::recover(out, restore, actor.name.as_deref()),
        Command::Validate(_) => views::validate(out),
        Command::Scope { id, changed, .. } => views::scope(out, &id, &changed),
        Command::Hook { kind } => Ok(hook::hook(kind)),
    }
}

fn folder() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::invalid(format!("Can't use the working folder: {cause}.")))
}

pub fn repo() -> Result<Repo> {
    Repo::at(&folder()?)
}

pub fn here() -> Result<Journal> {
    Journal::open(&site()?.paths.site(), repo()?)
}

pub fn journal_if_any() -> Result<Option<Journal>> {
    Repo::find(&folder()?)?.map(|repo| Journal::open(&site()?.paths.site(), repo)).transpose()
}

fn no_item_of(key: &str) -> Error {
    Error::new(Code::NotFound, format!("No work item stands for the issue {key}."))
        .hint(format!("`palfrey linear import {key}` proposes one."))
}

/// By its id, or by the key of its issue.
fn item_in(journal: &Journal, id: &str) -> Result<WorkItem> {
    match key_of(id) {
        Some(key) => journal.item_of_issue(&key)?.ok_or_else(|| no_item_of(&key)),
        None => journal.item(&WorkId(id.to_owned())),
    }
}

/// The item in this repository, or else in any that this host knows.
pub fn find(id: &str) -> Result<(Journal, WorkItem)> {
    let site = site()?.paths.site();
    if let Some(journal) = journal_if_any()? {
        match item_in(&journal, id) {
            Err(error) if error.code == Code::NotFound => {}
            found => return found.map(|item| (journal, item)),
        }
    }
    let project = match key_of(id) {
        Some(key) => {
            let latest = everywhere::items_of_issues(&site, &[&key])?.into_iter().flatten().next();
            latest.ok_or_else(|| no_item_of(&key))?.project
        }
        None => everywhere::project_of(&site, &WorkId(id.to_owned()))?,
    };
    let journal = Journal::open(&site, Repo::at(&project)?)?;
    item_in(&journal, id).map(|item| (journal, item))
}

fn confine(journal: &Journal) -> impl Fn() -> Result<Confinement> {
    || palfrey_host::confinement(&site()?.paths, &journal.repo)
}

/// Tells the app that a journal has changed.
pub fn notice() {
    // The change stands whether or not a daemon hears of it, and the app shows it when it next looks.
    let _ = site()
        .and_then(|site| Client::if_running(&site))
        .map(|client| client.map(|mut it| it.call_once(&rpc::NoticeWork {}, "notice")));
}

/// Shows where an item stands after a change.
fn changed(out: Out, journal: &Journal, item: WorkItem) -> Result<Exit> {
    notice();
    out.show(&items::view(journal, item)?, render::work::standing)
}
