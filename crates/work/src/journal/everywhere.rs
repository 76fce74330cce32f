//! Work items across all the repositories that this host has anchored.

use std::fs;
use std::path::{Path, PathBuf};

use palfrey_disk::entries;
use palfrey_protocol::rpc::{Page, WorkPage};
use palfrey_protocol::{PlanId, PlanView, Result, WorkFilter, WorkId, WorkSummary};

use super::files::PLACE;
use super::index::Index;
use super::{ITEMS, Journal, PLANS, only_one, typed_id};
use crate::plans::Queued;
use crate::{Repo, Site};

/// Brings the index up to date, and returns the faults of the journals that it had to leave out.
fn refresh(site: &Site, index: &Index) -> Result<Vec<palfrey_protocol::Error>> {
    let (mut present, mut faults) = (Vec::new(), Vec::new());
    for anchor in entries(&site.anchors())? {
        // A repository that was moved or deleted is passed over until it is next used.
        let place = fs::read_to_string(anchor.path().join(PLACE)).ok();
        let repo = place.and_then(|place| Repo::find(Path::new(&place)).ok()?);
        let Some(repo) = repo.filter(|repo| anchor.file_name() == *repo.identity) else { continue };
        match Journal::open(site, repo.clone()) {
            Ok(_) => present.push(repo.identity),
            Err(fault) => faults.push(fault),
        }
    }
    index.identities()?.iter().filter(|known| !present.contains(known)).try_for_each(|gone| index.forget(gone))?;
    Ok(faults)
}

pub fn list(site: &Site, filter: WorkFilter, cursor: Option<&str>, limit: Option<u32>) -> Result<WorkPage> {
    let index = Index::open(site)?;
    let faults = refresh(site, &index)?;
    Ok(WorkPage { page: index.page(None, filter, cursor, limit)?, faults })
}

fn fresh(site: &Site) -> Result<Index> {
    let index = Index::open(site)?;
    refresh(site, &index).and(Ok(index))
}

/// The project that has the item with this id or prefix.
pub fn project_of(site: &Site, WorkId(prefix): &WorkId) -> Result<PathBuf> {
    let found: WorkSummary = only_one(fresh(site)?.starting_with("summary", None, &typed_id(prefix))?, prefix, ITEMS)?;
    Ok(found.project)
}

pub fn project_of_plan(site: &Site, PlanId(prefix): &PlanId) -> Result<PathBuf> {
    Ok(only_one(fresh(site)?.plans_starting_with(None, &typed_id(prefix))?, prefix, PLANS)?.project)
}

/// Those of these plans that no journal in reach has.
pub fn missing<'a>(site: &Site, plans: Vec<&'a Queued>) -> Result<Vec<&'a Queued>> {
    if plans.is_empty() {
        return Ok(plans);
    }
    let index = fresh(site)?;
    let is_missing =
        |entry: &'a Queued| Ok(index.plans_starting_with(None, &entry.plan.0)?.is_empty().then_some(entry));
    plans.into_iter().map(is_missing).filter_map(Result::transpose).collect()
}

pub fn plans(site: &Site, closed: bool, cursor: Option<&str>, limit: Option<u32>) -> Result<Page<PlanView>> {
    fresh(site)?.plans(None, closed, cursor, limit)
}

pub fn outbox(site: &Site) -> Result<Vec<Queued>> {
    if site.anchors().exists() { fresh(site)?.outbox() } else { Ok(Vec::new()) }
}

/// For each of these issues' ids or keys, the items that stand for it, newest first.
pub fn items_of_issues(site: &Site, issues: &[&str]) -> Result<Vec<Vec<WorkSummary>>> {
    let index = fresh(site)?;
    issues.iter().map(|issue| index.of_issue(None, issue)).collect()
}
