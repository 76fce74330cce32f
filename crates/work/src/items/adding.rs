//! Adding a work item, with a contract that could be met.

use palfrey_disk::new_id;
use palfrey_protocol::{Contract, Error, Intent, Result, WorkId, WorkItem, WorkSpec, WorkState};
use palfrey_rules::record::Event;
use palfrey_rules::{OWNER, contract, lifecycle, path};

use super::locate;
use crate::Journal;
use crate::git::Objects;
use crate::ignores::Ignores;

/// Only the owner's item is ready at once. With an `id` that exists, this returns that item.
pub fn add(journal: &Journal, spec: WorkSpec, actor: &str, id: Option<WorkId>) -> Result<WorkItem> {
    let event = Event::Added { contract: Box::new(contract_of(journal, spec)?), adopted: actor == OWNER };
    let id = id.map_or_else(|| new_id().map(WorkId), Ok)?;
    journal.write(|batch| batch.item(&id).or_else(|_| batch.push(&id, actor, event)))
}

pub(crate) fn contract_of(journal: &Journal, spec: WorkSpec) -> Result<Contract> {
    let mut contract = contract::make(spec, |typed| locate(journal, typed))?;
    let (head, objects) = (journal.repo.head()?, journal.objects()?);
    objects.policy(&head.commit)?;
    for dependency in &mut contract.depends_on {
        let found = journal.item(dependency)?;
        if found.state == WorkState::Rejected {
            return Err(lifecycle::not_now(&found, "nothing can depend on it"));
        }
        *dependency = found.id;
    }
    // A dependency may yet make or remove the files.
    if contract.depends_on.is_empty() {
        check_paths(&objects, &contract, &head.commit)?;
    }
    Ok(contract)
}

/// Refuses exact changes that can't be made from this commit, and sources that aren't in it.
pub(crate) fn check_paths(objects: &Objects, contract: &Contract, commit: &str) -> Result<()> {
    let exact = contract.boundary.iter().filter(|rule| !matches!(rule.intent, Intent::Write | Intent::Unprotected));
    let mut named = exact
        .map(|rule| (&rule.path, Some(rule.intent)))
        .chain(contract.sources.iter().map(|path| (path, None)))
        .peekable();
    if named.peek().is_none() {
        return Ok(());
    }
    let files = objects.entries(commit)?;
    for (pattern, intent) in named {
        let covered: Vec<_> = files.iter().filter(|(file, _)| path::covers(pattern, file)).take(1).collect();
        let is_file = covered.iter().any(|(file, _)| {
            !path::is_glob(pattern)
                && file.matches('/').count() == pattern.matches('/').count()
                && pattern != path::ROOT
        });
        let (why, hint) = match intent {
            Some(Intent::Create) if is_file => ("exists already, so it can't be created", "Use --modify or --write."),
            Some(Intent::Create)
                if !path::is_glob(pattern) && Ignores::new(objects, commit, "").cover(pattern, false)? =>
            {
                ("is ignored by git, so it would never be committed", "Commit a .gitignore that lets it in.")
            }
            Some(Intent::Create) => continue,
            _ if !covered.is_empty() => continue,
            Some(_) => ("is not in the last commit", "Check its spelling, or use --create or --write."),
            None => ("is not in the last commit, so it can't be a source", "Check its spelling, or commit it."),
        };
        return Err(Error::invalid(format!("{pattern} {why}.")).hint(hint));
    }
    Ok(())
}
