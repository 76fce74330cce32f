//! Putting a completed item's commit on the owner's branch.

use std::collections::BTreeSet;

use palfrey_protocol::{BlockerKind, Code, Error, Landing, PathChange, Result, Time, WorkId, WorkItem};
use palfrey_rules::outcome::{self, blocker};
use palfrey_rules::record::Event;
use palfrey_rules::{OWNER, approval, lifecycle, short};

use crate::checks::{self, Confinement, Progress};
use crate::git::Objects;
use crate::repo::spelled;
use crate::{Journal, items, proof, steps, words};

/// The base and the commit of an item whose completion this host can vouch for.
pub(crate) fn completed<'a>(journal: &Journal, item: &'a WorkItem) -> Result<(&'a str, &'a str)> {
    let found = item.attempt.as_ref().zip(item.completion.as_ref()).filter(|_| lifecycle::is_landable(item));
    let (attempt, completion) = found.ok_or_else(|| lifecycle::not_now(item, "it is not completed"))?;
    if completion
        .approval
        .as_ref()
        .is_some_and(|given| given.commit != attempt.commit || !approval::is_signed(&item.id, given))
    {
        return Err(Error::new(Code::Tampered, format!("The approval of {} has a false signature.", item.id)));
    }
    journal.check_signers(item)?;
    Ok((&attempt.base, &attempt.commit))
}

/// The commits that its own rest on, and that are neither its own nor reached from `known`.
pub(crate) fn strays(objects: &Objects, item: &WorkItem, known: &str) -> Result<Vec<String>> {
    let Some(attempt) = item.attempt.as_ref().filter(|_| lifecycle::is_in_tree(item)) else { return Ok(vec![]) };
    Ok(objects.beyond(known, &attempt.commit)?.into_iter().filter(|commit| !attempt.commits.contains(commit)).collect())
}

/// Whether the branch has had all of the change, as from a squashed pull request, and has not simply undone it.
fn was_squashed(objects: &Objects, item: &WorkItem, (base, commit): (&str, &str), tip: &str) -> Result<bool> {
    const LOOKED_AT: usize = 20;
    let moved = BTreeSet::from_iter(objects.deltas(base, tip)?.iter().map(|delta| spelled(&delta.path)));
    let mut changes = item.attempt.iter().flat_map(|it| &it.changes);
    let Some(change) = changes.find(|change| moved.contains(&change.path)) else { return Ok(false) };
    for candidate in objects.touching(base, tip, &change.path)?.iter().take(LOOKED_AT) {
        let (tree, conflicts) = objects.merge(candidate, commit)?;
        if conflicts.is_empty() && tree == objects.tree_of(candidate)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Lands it on `onto`, or else on the branch that it started from. The commit itself is kept: the branch moves forward
/// to it, or to a merge of it that has passed the checks.
pub fn land(
    journal: &Journal,
    id: &WorkId,
    onto: Option<&str>,
    confine: &dyn Fn() -> Result<Confinement>,
    progress: Progress,
) -> Result<WorkItem> {
    let item = journal.item(id)?;
    let (repo, objects) = (&journal.repo, journal.objects()?);
    // The owner may have taken it off the branch again.
    if let Some(Landing { branch, commit, .. }) = &item.landing
        && repo.tip(branch)?.map_or(Ok(true), |tip| objects.is_ancestor(commit, &tip))?
    {
        return settle(journal, item);
    }
    let (base, commit) = completed(journal, &item)?;
    // Where the user's own agent committed to the branch that it started on, landing means bringing that here.
    let is_apart = item.attempt.as_ref().is_some_and(|attempt| attempt.apart);
    let started_on = item.base.as_ref().filter(|_| is_apart).and_then(|base| base.branch.clone());
    let is_redone = onto.is_none_or(|onto| started_on.as_deref() == Some(onto))
        && !lifecycle::is_in_tree(&item)
        && item.landing.is_none();
    let choose = "Check out the branch to land on, or name it with --onto.";
    let branch = onto.map(str::to_owned).or(started_on).or(repo.head()?.branch);
    let branch = branch.ok_or_else(|| Error::invalid("No branch is checked out.").hint(choose))?;
    let gone = || Error::invalid(format!("There is no branch {branch:?}.")).hint("Name one with --onto.");
    let tip = repo.tip(&branch)?.ok_or_else(gone)?;

    let hold_back = |reason: String| {
        let hint = match is_redone {
            false => format!("Merge {} yourself, or add a new item for the change.", short(commit)),
            true => {
                journal.record(&item.id, OWNER, Event::SentBack { blocker: blocker(BlockerKind::Merge, &reason) })?;
                format!("`palfrey work run {}` has the builder bring it up to date, for a new approval.", item.id)
            }
        };
        Err(Error::new(Code::Conflict, format!("Nothing was landed. {reason}")).hint(hint))
    };
    let (target, checks) = if objects.is_ancestor(commit, &tip)? {
        (tip.clone(), vec![])
    } else if !objects.is_ancestor(base, &tip)? {
        return hold_back(format!(
            "{branch} lacks {}, which the work started from, so unapproved commits would come with it.",
            short(base)
        ));
    } else if let Some(other) = strays(&objects, &item, &tip)?.first() {
        return hold_back(format!("{branch} lacks {}, which is not this item's and would come with it.", short(other)));
    } else if objects.is_ancestor(&tip, commit)? {
        (commit.to_owned(), vec![])
    } else if was_squashed(&objects, &item, (base, commit), &tip)? {
        (tip.clone(), vec![])
    } else {
        let (tree, conflicts) = objects.merge(&tip, commit)?;
        if !conflicts.is_empty() {
            return hold_back(format!("{branch} has moved, and conflicts with it in {}.", words::listed(&conflicts)));
        }
        // The branch has come by the same change in some other way.
        if tree == objects.tree_of(&tip)? {
            (tip.clone(), vec![])
        } else {
            let merge = objects.commit(
                &tree,
                &[&tip, commit],
                &format!("Merge \"{}\"\n\nPalfrey-Work: {}\n", item.contract.title, item.id),
            )?;
            // A merge follows renames, which can carry the change to where it was never allowed.
            let boundary = items::boundary(journal, &item)?;
            let is_judged = |path: &str| item.attempt.iter().flat_map(|it| &it.changes).any(|it| it.path == path);
            let mut carried = objects.deltas(&tip, &merge)?.into_iter().map(|delta| delta.change(&boundary));
            if let Some(PathChange { path, .. }) = carried.find(|change| {
                !is_judged(&change.path) && (change.protected || boundary.refuses(&change.path).is_some())
            }) {
                return hold_back(format!(
                    "{branch} has moved, and the merge would change {path}, which nobody approved."
                ));
            }
            let checks = checks::run_all(journal, &merge, &objects.policy(&tip)?, &item.contract, confine, progress)?;
            if let Some(failure) = outcome::failure(&checks) {
                return hold_back(format!(
                    "{branch} has moved, and the merge with it fails. {}",
                    words::failures(journal, &failure, &checks)
                ));
            }
            (merge, checks)
        }
    };

    // The checks may have taken minutes.
    crate::exposure::check(&journal.site, repo)?;
    let landed = journal.write(|batch| {
        let now = batch.item(&item.id)?;
        if now.landing != item.landing {
            return Ok(now);
        }
        if now.attempt != item.attempt || repo.tip(&branch)?.as_ref() != Some(&tip) {
            return Err(Error::new(
                Code::Stale,
                format!("Nothing was landed, because the item or {branch} changed meanwhile."),
            )
            .hint("Try again."));
        }
        let landing = Landing { at: Time::now(), branch: branch.clone(), commit: target.clone(), checks };
        // The record is written only if the branch moves. After a crash between the two, landing again finds it there.
        let landed = batch.push(&item.id, OWNER, Event::Landed { landing })?;
        if target != tip {
            repo.fast_forward(&branch, &target)?;
        }
        Ok(landed)
    })?;
    landed.run.iter().try_for_each(|run| steps::clear_checkout(&journal.site, run))?;
    settle(journal, landed)
}

/// Follows every way by which completed work gets on its branch. Doing it again changes nothing.
pub(crate) fn settle(journal: &Journal, item: WorkItem) -> Result<WorkItem> {
    proof::store_if_settled(journal, crate::linear::report::plan(journal, item)?)
}
