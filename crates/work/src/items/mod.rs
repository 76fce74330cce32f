//! Looking at work items: their boundaries, dependencies and diffs.

mod adding;
mod deciding;

use std::collections::BTreeSet;

use palfrey_protocol::rpc::Page;
use palfrey_protocol::{Breach, Code, Error, FilePatch, Result, WorkId, WorkItem, WorkState, WorkView};
use palfrey_rules::boundary::Boundary;
use palfrey_rules::{approval, lifecycle};

pub use self::adding::*;
pub use self::deciding::*;
use crate::git::Delta;
use crate::repo::spelled;
use crate::{Journal, judge};

pub fn locate(journal: &Journal, typed: &str) -> Result<String> {
    journal.repo.locate(typed, &journal.site.home)
}

/// The items that this one depends on and that aren't completed.
pub fn waiting_on(journal: &Journal, item: &WorkItem) -> Result<Vec<WorkId>> {
    let dependencies = item.contract.depends_on.iter().map(|id| journal.item(id)).collect::<Result<Vec<_>>>()?;
    Ok(dependencies.into_iter().filter(|it| it.state != WorkState::Completed).map(|it| it.id).collect())
}

/// Refuses to start from a commit that lacks what the item depends on.
pub(crate) fn check_dependencies(journal: &Journal, item: &WorkItem, commit: &str) -> Result<()> {
    for id in &item.contract.depends_on {
        let dependency = journal.item(id)?;
        let is_there =
            || dependency.attempt.iter().try_fold(false, |_, it| journal.objects()?.is_ancestor(&it.commit, commit));
        let why = match dependency.state {
            WorkState::Completed if lifecycle::is_to_land(&dependency) && !is_there()? => "has not landed",
            WorkState::Completed => continue,
            WorkState::Rejected => "was rejected",
            _ => "is not completed",
        };
        let error = Error::new(Code::Conflict, format!("Work item {} depends on {id}, which {why}.", item.id));
        let next = lifecycle::next_command(&dependency).unwrap_or_else(|| format!("palfrey reject {}", item.id));
        return Err(error.hint(format!("Next: `{next}`")));
    }
    Ok(())
}

pub fn view(journal: &Journal, item: WorkItem) -> Result<WorkView> {
    let is_awaiting = matches!(item.state, WorkState::ReviewRequired | WorkState::HumanDecisionRequired);
    let foreign =
        journal.check_signers(&item).err().filter(|_| !lifecycle::is_closed(&item)).map(|error| error.message);
    let is_foreign = foreign.is_some();
    let stale = if is_awaiting && !is_foreign { judge::drift(journal, &item)? } else { foreign };
    let waiting_on = waiting_on(journal, &item)?;
    let next = match (&stale, waiting_on.first()) {
        _ if is_foreign => Some("palfrey history --accept".to_owned()),
        (Some(_), _) => Some(format!("palfrey agent advance {}", item.id)),
        (None, Some(first)) if item.state == WorkState::Ready => Some(format!("palfrey detail {first}")),
        _ => lifecycle::next_command(&item),
    };
    Ok(WorkView {
        project: journal.repo.project().to_owned(),
        presented: approval::presented(&item).filter(|_| stale.is_none()),
        proposal: approval::proposal(&item),
        to_land: lifecycle::is_to_land(&item),
        needs_paired: item.state == WorkState::HumanDecisionRequired && !is_foreign && needs_paired(journal, &item)?,
        batchable: approval::is_batchable(&item) && stale.is_none(),
        stale,
        waiting_on,
        next,
        item,
    })
}

/// From the base to the commit of one of the item's attempts.
pub fn diff(journal: &Journal, item: &WorkItem, commit: &str, cursor: Option<&str>) -> Result<Page<FilePatch>> {
    let latest = item.attempt.as_ref().filter(|attempt| attempt.commit == commit).map(|attempt| &attempt.base);
    let earlier = item.base.as_ref().filter(|_| item.earlier.iter().any(|earlier| earlier.commit == commit));
    let base = latest.or(earlier.map(|base| &base.commit));
    let base =
        base.ok_or_else(|| Error::new(Code::NotFound, format!("That is not a commit of work item {}.", item.id)))?;
    // The owner's commits and other items' can lie between those of an agent in their working tree.
    let own = item.attempt.as_ref().filter(|_| latest.is_some() && lifecycle::is_in_tree(item));
    let own = own.map(|attempt| BTreeSet::from_iter(attempt.changes.iter().map(|change| change.path.as_str())));
    let is_wanted = |delta: &Delta| {
        let mut paths = delta.renamed_from.iter().chain([&delta.path]);
        own.as_ref().is_none_or(|own| paths.any(|path| own.contains(&*spelled(path))))
    };
    journal.objects()?.patches((base, commit), &is_wanted, cursor)
}

/// Its boundary, with what its base protects, or else what the last commit does.
pub fn boundary(journal: &Journal, item: &WorkItem) -> Result<Boundary> {
    let protected = match &item.base {
        Some(base) => base.protected.clone(),
        None => journal.objects()?.policy(&journal.repo.head()?.commit)?.protected,
    };
    Ok(Boundary::of(&item.contract, &protected))
}

/// Each typed path in its one spelling, with why it may not change.
pub fn scope(journal: &Journal, item: &WorkItem, typed: &[String]) -> Result<Vec<(String, Option<Breach>)>> {
    let boundary = boundary(journal, item)?;
    typed.iter().map(|typed| locate(journal, typed).map(|path| (path.clone(), boundary.refuses(&path)))).collect()
}

/// How many items are in each state.
pub fn counts(journal: &Journal) -> Result<Vec<(WorkState, u32)>> {
    use WorkState::*;
    let states = [Proposed, Ready, InProgress, Blocked, ReviewRequired, HumanDecisionRequired, Completed, Rejected];
    states.into_iter().map(|state| Ok((state, journal.index.count(&journal.repo, state)?))).collect()
}
