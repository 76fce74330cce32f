//! Adding work items, looking at them, and what reviewers and the owner decide about them.

use std::collections::BTreeSet;

use palfrey_disk::new_id;
use palfrey_protocol::limits::LISTED_ENTRIES;
use palfrey_protocol::rpc::Page;
use palfrey_protocol::{
    Approval, BlockerKind, Breach, ClientId, Code, Contract, Error, FilePatch, Intent, Opinion, Party, Result, Review,
    RunId, Time, WorkId, WorkItem, WorkSpec, WorkState, WorkView,
};
use palfrey_rules::boundary::Boundary;
use palfrey_rules::outcome::{self, blocker};
use palfrey_rules::policy::Policy;
use palfrey_rules::record::Event;
use palfrey_rules::{OWNER, approval, contract, lifecycle, path};

use crate::git::{Delta, Objects};
use crate::ignores::Ignores;
use crate::repo::spelled;
use crate::{Journal, judge, land, proof, steps};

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

pub fn locate(journal: &Journal, typed: &str) -> Result<String> {
    journal.repo.locate(typed, &journal.site.home)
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

/// `presented` is the digest that was shown, which an item that was made from an issue needs.
pub fn adopt(journal: &Journal, id: &WorkId, presented: Option<&str>) -> Result<WorkItem> {
    let is_shown = |digest: String| presented.is_some_and(|shown| shown.trim().eq_ignore_ascii_case(&digest));
    journal.write(|batch| match batch.item(id)? {
        item if item.adopted => Ok(item),
        WorkItem { rejection: Some(why), id, .. } if !why.is_empty() => {
            Err(Error::new(Code::Conflict, format!("Work item {id} is closed: {why}")))
        }
        item if !approval::proposal(&item).is_none_or(is_shown) => {
            let (code, why) = match presented {
                Some(_) => (Code::Stale, "is not as it was shown"),
                None => (Code::Forbidden, "was made from an issue's text, which you must see first"),
            };
            Err(Error::new(code, format!("Nothing was adopted: work item {} {why}.", item.id))
                .hint(format!("`palfrey detail {}` shows it, with the digest for --presented.", item.id)))
        }
        _ => batch.push(id, OWNER, Event::Adopted),
    })
}

pub fn widen(journal: &Journal, id: &WorkId, write: &[String], actions: &[String]) -> Result<WorkItem> {
    let (rules, actions) =
        (contract::rules(write, Intent::Write, |typed| locate(journal, typed))?, contract::actions(actions)?);
    if rules.is_empty() && actions.is_empty() {
        return Err(
            Error::invalid("There is nothing to widen it with.").hint("Give --write PATH or --allow-action NAME.")
        );
    }
    let widened = journal.write(|batch| {
        let item = batch.item(id)?;
        let Contract { boundary, allowed_actions, .. } = &item.contract;
        if rules.iter().all(|rule| boundary.contains(rule))
            && actions.iter().all(|action| allowed_actions.contains(action))
        {
            return Ok(item);
        }
        if boundary.len() + rules.len() > 5 * LISTED_ENTRIES {
            return Err(Error::new(Code::TooLarge, "Its boundary has too many paths.")
                .hint("A folder or a glob covers many files."));
        }
        batch.push(id, OWNER, Event::Widened { rules, actions })
    })?;
    proof::withdraw(journal, widened)
}

pub fn request_changes(journal: &Journal, id: &WorkId, comment: &str) -> Result<WorkItem> {
    let blocker = blocker(BlockerKind::Owner, contract::text("A comment", comment)?);
    let sent_back = journal.write(|batch| match batch.item(id)? {
        item if item.blocker.as_ref() == Some(&blocker) => Ok(item),
        _ => batch.push(id, OWNER, Event::SentBack { blocker }),
    })?;
    proof::withdraw(journal, sent_back)
}

/// Its last commit stays in the repository, under `refs/palfrey/work`.
pub fn reject(journal: &Journal, id: &WorkId, reason: Option<&str>) -> Result<WorkItem> {
    let reason = reason
        .filter(|reason| !reason.trim().is_empty())
        .map(|reason| contract::text("A reason", reason))
        .transpose()?;
    let (before, item) = journal.write(|batch| match batch.item(id)? {
        item if item.state == WorkState::Rejected => Ok((item.clone(), item)),
        before => Ok((before, batch.push(id, OWNER, Event::Rejected { reason: reason.unwrap_or_default() })?)),
    })?;
    if before.lease.is_none() && before.state != WorkState::Rejected {
        item.run.iter().try_for_each(|run| steps::clear_checkout(&journal.site, run))?;
    }
    proof::withdraw(journal, item)
}

/// Frees the item that a run was building when it ended early. A commit that was put forward before still stands.
pub fn release_run(journal: &Journal, run: &RunId, reason: &str) -> Result<()> {
    let is_held = |item: &WorkItem| item.lease.as_ref().is_some_and(|lease| lease.holder.run.as_ref() == Some(run));
    let Some(held) = journal.index.open_item_of(&journal.repo, run)?.filter(is_held) else { return Ok(()) };
    journal.write(|batch| {
        let item = batch.item(&held.id)?;
        let blocker = item.attempt.is_none().then(|| blocker(BlockerKind::Unfinished, reason));
        if is_held(&item) {
            batch.push(&item.id, OWNER, Event::Released { blocker, untouched: false }).map(drop)
        } else {
            Ok(())
        }
    })
}

/// Records a verdict on the item's present commit, which must be `commit` or start with it if that is given.
pub fn review(
    journal: &Journal,
    id: &WorkId,
    reviewer: Party,
    mut opinion: Opinion,
    commit: Option<&str>,
) -> Result<WorkItem> {
    let mut item = journal.item(id)?;
    // The session that put the commit forward need not be the one that took the lease.
    item.sessions.extend(item.attempt.as_ref().and_then(|attempt| attempt.builder.session.clone()));
    lifecycle::admit_reviewer(&item, &reviewer)?;
    if !opinion.summary.trim().is_empty() {
        opinion.summary = contract::text("A review's summary", &opinion.summary)?;
    }
    opinion.findings.iter().try_for_each(|finding| contract::text("A finding", &finding.summary).map(drop))?;
    check_fresh(journal, &item)?;
    let present = item.attempt.as_ref().map(|attempt| attempt.commit.as_str()).unwrap_or_default();
    let commit = commit.filter(|named| named.len() < 7 || !present.starts_with(named)).unwrap_or(present).to_owned();
    let actor = reviewer.actor.clone();
    journal.record(&item.id, &actor, outcome::of_review(Review { reviewer, at: Time::now(), commit, opinion }))
}

pub fn check_fresh(journal: &Journal, item: &WorkItem) -> Result<()> {
    let Some(why) = judge::drift(journal, item)?.filter(|_| lifecycle::is_reviewable(item)) else { return Ok(()) };
    Err(Error::new(Code::Stale, format!("Work item {} is stale. {why}", item.id))
        .hint(format!("`palfrey agent advance {}` checks it again, for a new review.", item.id)))
}

/// Refuses a yes that could not be recorded. Returns the item, or None if it has that very approval already.
pub fn check_yes(journal: &Journal, id: &WorkId, presented: &str, in_batch: bool) -> Result<Option<WorkItem>> {
    let item = journal.item(id)?;
    let given = item.completion.as_ref().and_then(|completion| completion.approval.as_ref());
    if item.state == WorkState::Completed && given.is_some_and(|approval| approval.presented == presented) {
        return Ok(None);
    }
    journal.check_signers(&item)?;
    check_fresh(journal, &item)?;
    lifecycle::admit_approval(&item, presented)?;
    if in_batch && !approval::is_batchable(&item) {
        return Err(lifecycle::not_now(&item, "it is above R2 or may write outside, and so is approved by itself"));
    }
    Ok(Some(item))
}

pub(crate) fn needs_paired(journal: &Journal, item: &WorkItem) -> Result<bool> {
    Ok(policy(journal, item)?.needs_paired(item.contract.risk))
}

/// That of its base, or else of the last commit.
pub(crate) fn policy(journal: &Journal, item: &WorkItem) -> Result<Policy> {
    let base = item.base.as_ref().map(|base| base.commit.clone());
    journal.objects()?.policy(&base.map_or_else(|| journal.repo.head().map(|head| head.commit), Ok)?)
}

/// Who says yes to an item.
pub enum Giver {
    /// The terminal, or a browser on this machine. The host's key signs for it.
    Local(Option<ClientId>),
    Paired {
        client: ClientId,
        key: String,
        signature: String,
    },
}

/// The approval of an item that [`check_yes`] passed, with the digest that was shown.
pub fn approval(journal: &Journal, item: &WorkItem, presented: String, giver: Giver) -> Result<(WorkId, Approval)> {
    let commit = item.attempt.as_ref().map(|attempt| attempt.commit.clone()).unwrap_or_default();
    Ok((item.id.clone(), signed(journal, item, commit, presented, giver)?))
}

/// `commit` is what the yes is for: the item's commit, or one of its plans.
pub(crate) fn signed(
    journal: &Journal,
    item: &WorkItem,
    commit: String,
    presented: String,
    giver: Giver,
) -> Result<Approval> {
    let approval = match giver {
        Giver::Local(_) if needs_paired(journal, item)? => {
            let message =
                format!("Work item {} is {:?}, so a paired client must approve it.", item.id, item.contract.risk);
            return Err(Error::new(Code::Forbidden, message).hint(
                "`palfrey pair` pairs a phone or a browser. `paired_approval` in palfrey.toml sets this for later items.",
            ));
        }
        Giver::Local(client) => approval::sign(&journal.site.approval_key()?, &item.id, commit, presented, client),
        Giver::Paired { client, key, signature } => {
            Approval { approver: OWNER.into(), commit, presented, client: Some(client), paired: true, key, signature }
        }
    };
    if !approval::is_signed(&item.id, &approval) {
        return Err(Error::new(Code::Forbidden, "Nothing was approved: this client's own key has not signed it."));
    }
    Ok(approval)
}

/// Records approvals, which completes their items.
pub fn approve(journal: &Journal, approvals: &[(WorkId, Approval)]) -> Result<()> {
    let record = |approval: &Approval| Event::Approved { approval: approval.clone() };
    let completed = journal.write(|batch| {
        approvals.iter().map(|(id, approval)| batch.push(id, OWNER, record(approval))).collect::<Result<Vec<_>>>()
    })?;
    // One that fails doesn't keep the others from being stored.
    completed.into_iter().map(|item| land::settle(journal, item).map(drop)).fold(Ok(()), Result::and)
}

/// How many items are in each state.
pub fn counts(journal: &Journal) -> Result<Vec<(WorkState, u32)>> {
    use WorkState::*;
    let states = [Proposed, Ready, InProgress, Blocked, ReviewRequired, HumanDecisionRequired, Completed, Rejected];
    states.into_iter().map(|state| Ok((state, journal.index.count(&journal.repo, state)?))).collect()
}
