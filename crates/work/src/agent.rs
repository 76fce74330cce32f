//! The loop of an agent that the user runs in their own working tree: take an item, have it judged, or give it back.

use jiff::SignedDuration;
use palfrey_protocol::limits::LISTED_ENTRIES;
use palfrey_protocol::{
    Attempt, Blocker, BlockerKind, Breach, BreachKind, Code, Error, Lease, Party, PathChange, Result, Time, WorkId,
    WorkItem,
};
use palfrey_rules::record::Event;
use palfrey_rules::{OWNER, contract, lifecycle, outcome};
use serde::Serialize;

use crate::checks::{self, Confinement, Progress};
use crate::judge::{self, Judged};
use crate::{Journal, items, land, words};

pub const LEASE_MINUTES: u32 = 120;

/// The item that `start` would take: of those on offer whose dependencies are completed, the first by priority and age.
pub fn next(journal: &Journal) -> Result<Option<WorkItem>> {
    let head = std::cell::LazyCell::new(|| journal.repo.head());
    journal.index.first_offered(&journal.repo, Time::now(), |item| {
        if item.contract.depends_on.is_empty() {
            return Ok(true);
        }
        match items::check_dependencies(journal, item, &head.as_ref().map_err(Error::clone)?.commit) {
            Err(error) if error.code == Code::Conflict => Ok(false),
            other => other.and(Ok(true)),
        }
    })
}

fn lease(holder: Party, minutes: u32) -> Box<Lease> {
    let taken_at = Time::now();
    Box::new(Lease { holder, taken_at, expires_at: Some(Time(taken_at.0 + SignedDuration::from_mins(minutes.into()))) })
}

/// Takes the lease of this item, or of the next. The choice is made under the journal's lock, so only one agent wins.
pub fn start(journal: &Journal, id: Option<&WorkId>, holder: Party, minutes: u32, dry_run: bool) -> Result<WorkItem> {
    journal.write(|batch| {
        let none = || Error::new(Code::NotFound, "No work item is ready to start.").hint("`palfrey queue` shows why.");
        let item = id.map_or_else(|| next(journal)?.ok_or_else(none), |id| batch.item(id))?;
        let (actor, lease) = (holder.actor.clone(), lease(holder, minutes));
        lifecycle::admit_start(&item, &lease, lease.taken_at)?;
        journal.check_signers(&item)?;
        let head = journal.repo.head()?;
        items::check_dependencies(journal, &item, &head.commit)?;
        let earlier = judge::in_tree(&item).ok();
        if earlier.is_none() {
            items::check_paths(&journal.objects()?, &item.contract, &head.commit)?;
        }
        if dry_run {
            return Ok(item);
        }
        let base = match earlier {
            Some((base, in_tree)) if in_tree.worktree == journal.repo.worktree => base.clone(),
            // Starting afresh elsewhere must not make a breach part of how things were.
            Some(_) if check_unlocked(journal, &item).is_some_and(|found| !found.is_empty()) => {
                return Err(lifecycle::not_now(&item, "the working tree in which it was started has a breach"));
            }
            Some((base, _)) => judge::take_base(journal, &item, &base.commit, head.branch, None)?,
            None => judge::take_base(journal, &item, &head.commit, head.branch, None)?,
        };
        batch.push(&item.id, &actor, Event::Started { lease, base, round: 0 })
    })
}

/// The breaches in the tree where it was started, if that is still there. It takes no lock, which the caller holds.
fn check_unlocked(journal: &Journal, item: &WorkItem) -> Option<Vec<Breach>> {
    let repo = journal.repo.sibling(&judge::in_tree(item).ok()?.1.worktree)?;
    Some(judge::judge(&Journal::unchecked(&journal.site, repo).ok()?, item, false).ok()?.breaches)
}

/// The other items that agents hold in this working tree. Their commits would be judged as this one's too.
pub fn others_here(journal: &Journal, item: &WorkItem) -> Result<Vec<WorkId>> {
    Ok(journal.index.leased(&journal.repo)?.into_iter().map(|other| other.id).filter(|id| *id != item.id).collect())
}

/// The item that is meant when none is named: the only one that is held in this working tree.
pub fn held_here(journal: &Journal) -> Result<WorkItem> {
    let mut held = journal.index.leased(&journal.repo)?;
    let why = if held.is_empty() { "No work item is" } else { "More than one work item is" };
    held.pop()
        .filter(|_| held.is_empty())
        .ok_or_else(|| Error::invalid(format!("{why} in progress here.")).hint("Give its id."))
}

/// The checks that its base commit's policy, or else the last commit's, and its contract call for.
pub fn planned_checks(journal: &Journal, item: &WorkItem) -> Result<Vec<(String, String)>> {
    Ok(checks::planned(&items::policy(journal, item)?, &item.contract))
}

/// What has changed since the base, and what is wrong with it.
#[derive(Serialize)]
pub struct Preflight {
    pub ok: bool,
    pub base: String,
    pub commit: String,
    pub changes: Vec<PathChange>,
    pub breaches: Vec<Breach>,
}

/// The journal as seen from the working tree in which the item was started.
fn at_its_tree(journal: &Journal, item: &WorkItem) -> Result<Journal> {
    let gone =
        || lifecycle::not_now(item, "the working tree in which it was started is gone; release it and start it again");
    Journal::open(&journal.site, journal.repo.sibling(&judge::in_tree(item)?.1.worktree).ok_or_else(gone)?)
}

/// Judges without running checks or recording anything. Unless `finished`, work in progress is no fault.
pub fn check(journal: &Journal, item: &WorkItem, finished: bool) -> Result<Preflight> {
    let Judged { head, changes, breaches, .. } = judge::judge(&at_its_tree(journal, item)?, item, finished)?;
    let ok = breaches.is_empty() && !(finished && changes.is_empty());
    Ok(Preflight { ok, base: judge::in_tree(item)?.0.commit.clone(), commit: head.commit, changes, breaches })
}

/// The builder's own account of its work.
pub struct Account {
    pub summary: Option<String>,
    pub not_done: Vec<String>,
}

/// Judges the work, runs the checks and records the attempt. The item is `blocked` afterwards if it was refused.
pub fn advance(
    journal: &Journal,
    item: &WorkItem,
    builder: Party,
    account: Account,
    confine: &dyn Fn() -> Result<Confinement>,
    progress: Progress,
) -> Result<WorkItem> {
    let summary = account.summary.map(|summary| contract::text("A summary", &summary)).transpose()?.unwrap_or_default();
    let texts = account.not_done.iter().take(LISTED_ENTRIES).map(|text| contract::text("What was not done", text));
    let mut not_done = texts.collect::<Result<Vec<_>>>()?;
    if lifecycle::is_closed(item) {
        return item.completion.as_ref().map(|_| item.clone()).ok_or_else(|| lifecycle::not_now(item, "it is closed"));
    }
    let (base, _) = judge::in_tree(item)?;
    let retaken = lease(builder.clone(), LEASE_MINUTES);
    match &item.lease {
        Some(held) if held.holder.actor == builder.actor => {}
        _ if item.builders.contains(&builder.actor) => lifecycle::admit_start(item, &retaken, retaken.taken_at)?,
        _ => return Err(lifecycle::not_now(item, &format!("{} is not its builder", builder.actor))),
    }
    let journal = &at_its_tree(journal, item)?;
    let Judged { head, commits, changes, breaches, unseen } = judge::judge(journal, item, true)?;
    let (apart, head) = (head.branch != base.branch, head.commit);
    let is_same = item.attempt.as_ref().is_some_and(|attempt| attempt.commit == head) && item.lease.is_none();
    if is_same && item.blocker.is_none() && breaches.is_empty() {
        return Ok(item.clone());
    }
    check_is_an_attempt(item, &changes, &breaches)?;

    let checks = match breaches.is_empty() {
        true => checks::run_all(
            journal,
            &head,
            &journal.objects()?.policy(&base.commit)?,
            &item.contract,
            confine,
            progress,
        )?,
        false => vec![],
    };
    journal.repo.keep(&item.id, &head)?;
    not_done.extend(
        unseen
            .iter()
            .take(LISTED_ENTRIES)
            .map(|path| format!("{path} was changed, but git ignores it, so the diff lacks it.")),
    );
    let recorded = journal.write(|batch| {
        let mut now = batch.item(&item.id)?;
        if now.contract != item.contract {
            return Err(Error { code: Code::Stale, ..lifecycle::not_now(&now, "it was changed while its checks ran") });
        }
        if now.lease.as_ref().is_none_or(|held| held.holder.actor != builder.actor) {
            now = batch.push(
                &item.id,
                &builder.actor,
                Event::Started { lease: retaken, base: base.clone(), round: 0 },
            )?;
        }
        let (actor, ended_at) = (builder.actor.clone(), Time::now());
        let started_at = now.lease.as_ref().map_or(ended_at, |lease| lease.taken_at);
        let (base, commit, needs) = (base.commit.clone(), head, vec![]);
        let attempt = Attempt {
            builder,
            started_at,
            ended_at,
            base,
            commit,
            commits,
            changes,
            breaches,
            checks,
            summary,
            not_done,
            needs,
            left_out: vec![],
            apart,
        };
        batch.push(&item.id, &actor, outcome::of_attempt(&now, attempt, false))
    })?;
    land::settle(journal, recorded)
}

/// Forgetting to commit is a slip, and not worth a record.
fn check_is_an_attempt(item: &WorkItem, changes: &[PathChange], breaches: &[Breach]) -> Result<()> {
    let message = match breaches.first() {
        Some(_) if breaches.iter().any(|breach| breach.kind != BreachKind::Uncommitted) => return Ok(()),
        Some(_) => {
            format!("These changes are not committed: {}.", words::listed(breaches.iter().map(|breach| &breach.path)))
        }
        None if changes.is_empty() => format!("Nothing has been committed for work item {}.", item.id),
        None => return Ok(()),
    };
    Err(Error::new(Code::Conflict, message)
        .hint(format!("Commit the work, then run `palfrey agent advance {}` again.", item.id)))
}

/// Gives up the lease. With a reason the item is blocked, and without one it is ready for another agent.
pub fn release(
    journal: &Journal,
    item: &WorkItem,
    actor: &str,
    reason: Option<&str>,
    next_action: Option<&str>,
) -> Result<WorkItem> {
    journal.record(&item.id, actor, released(journal, item, reason, next_action)?)
}

/// [`release`], for the very agent that holds the lease. Its name is not enough, since most agents are `builder`.
pub fn release_own(
    journal: &Journal,
    item: &WorkItem,
    agent: &Party,
    reason: Option<&str>,
    next_action: Option<&str>,
) -> Result<WorkItem> {
    let event = released(journal, item, reason, next_action)?;
    let is_another = |Lease { holder, .. }: &Lease| {
        holder.run.is_some()
            || (&holder.actor, &holder.agent, &holder.session) != (&agent.actor, &agent.agent, &agent.session)
    };
    journal.write(|batch| match batch.item(&item.id)?.lease.filter(is_another) {
        Some(_) => Err(Error::new(Code::Forbidden, format!("Another agent or session holds work item {}.", item.id))
            .hint(format!("The owner can free it: `palfrey agent release {}`", item.id))),
        None => batch.push(&item.id, &agent.actor, event),
    })
}

fn released(journal: &Journal, item: &WorkItem, reason: Option<&str>, next_action: Option<&str>) -> Result<Event> {
    let next_action = next_action.map(|text| contract::text("A next action", text)).transpose()?;
    let reason = reason.map(|text| contract::text("A reason", text)).transpose()?;
    let blocker = reason.map(|reason| Blocker { kind: BlockerKind::Unfinished, reason, next_action });
    // If it can't be told whether anything was done, the base stays.
    let looked = at_its_tree(journal, item).and_then(|journal| judge::judge(&journal, item, true));
    let untouched = item.attempt.is_none()
        && looked.is_ok_and(|it| it.commits.is_empty() && it.breaches.is_empty() && it.unseen.is_empty());
    Ok(Event::Released { blocker, untouched })
}

/// Takes what lies outside the boundary to be the owner's own: the uncommitted files as they are now, and that part of
/// every commit so far. After history was rewritten, the base becomes the last commit that is left of it.
pub fn excuse(journal: &Journal, item: &WorkItem) -> Result<WorkItem> {
    let (journal, (base, _)) = (&at_its_tree(journal, item)?, judge::in_tree(item)?);
    let head = journal.repo.head()?.commit;
    let from = journal.objects()?.git(&["merge-base", &base.commit, &head]).text().unwrap_or_else(|_| head.clone());
    let base = judge::take_base(journal, item, &from, base.branch.clone(), Some(head))?;
    journal.record(&item.id, OWNER, Event::Excused { base })
}
