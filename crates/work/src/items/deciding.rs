//! What reviewers and the owner decide about a work item.

use palfrey_protocol::limits::LISTED_ENTRIES;
use palfrey_protocol::{
    Approval, BlockerKind, ClientId, Code, Contract, Error, Intent, Opinion, Party, Result, Review, RunId, Time,
    WorkId, WorkItem, WorkState,
};
use palfrey_rules::outcome::{self, blocker};
use palfrey_rules::policy::Policy;
use palfrey_rules::record::Event;
use palfrey_rules::{OWNER, approval, contract, lifecycle};

use super::locate;
use crate::{Journal, judge, land, proof, steps};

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
