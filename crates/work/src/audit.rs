//! Checking a whole journal, and recovering one that is damaged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use palfrey_disk::if_present;
use palfrey_protocol::{Code, Error, Result};
use palfrey_rules::chain::{self, Audit, Fault, FaultKind};
use palfrey_rules::policy::{self, Policy};
use palfrey_rules::record::{Event, Record};
use palfrey_rules::{approval, lifecycle, short};
use serde::Serialize;

use crate::journal::fold;
use crate::{Journal, Repo, Site};

#[derive(Serialize)]
pub struct Report {
    pub ok: bool,
    /// `valid`, `torn`, `empty`, or the kind of fault.
    pub status: String,
    pub journal: PathBuf,
    /// How many records are sound, and the digest of the last.
    pub records: usize,
    pub head: Option<String>,
    pub problems: Vec<Error>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub sound: Vec<Record>,
}

pub(crate) fn explain(Fault { kind, seq }: Fault, repo: &Repo, anchored: bool) -> Error {
    let what = match kind {
        FaultKind::Deleted => "has been deleted or emptied".to_owned(),
        FaultKind::Truncated => format!("has been truncated inside record {seq}, which was once whole"),
        FaultKind::RolledBack => format!("has been rolled back or truncated: the records from {seq} on are gone"),
        FaultKind::Edited => format!("has been edited at record {seq}"),
        FaultKind::Replaced => format!("has been replaced: from record {seq} on it tells another history"),
        FaultKind::Foreign => format!("has records from {seq} on that this host didn't sign"),
        FaultKind::Newer => {
            let message = format!("The journal of {} was written by a newer Palfrey.", repo.project().display());
            return Error::invalid(message).hint("Update Palfrey.");
        }
    };
    let restore =
        if anchored { "`palfrey history --restore` puts back the anchored copy, and loses nothing. " } else { "" };
    Error::new(Code::Tampered, format!("The journal of {} {what}.", repo.project().display())).hint(format!(
        "{restore}`palfrey history --accept` goes on from the records that are sound, and notes the break."
    ))
}

struct Found {
    journal: Journal,
    bytes: Vec<u8>,
    anchor: Option<Vec<u8>>,
    own_key: String,
    audit: Audit,
}

/// Checks every signature. The lock is held for as long as `act` takes.
fn examine<T>(site: &Site, repo: Repo, act: impl FnOnce(Found) -> Result<T>) -> Result<T> {
    let journal = Journal::unchecked(site, repo)?;
    let _lock = journal.files.lock()?;
    let bytes = journal.files.read_journal()?;
    let (anchor, own_key) = (journal.files.read_anchor(&bytes)?, site.journal_key()?.public());
    let audit = chain::audit(&bytes, anchor.as_deref(), &own_key, true);
    act(Found { journal, bytes, anchor, own_key, audit })
}

pub fn history(site: &Site, repo: Repo) -> Result<Report> {
    let report = examine(site, repo.clone(), |Found { journal, anchor, own_key, audit, .. }| {
        let status = match audit.fault {
            Some(fault) => serde_json::json!(fault.kind).as_str().unwrap_or_default().to_owned(),
            None if audit.torn => "torn".into(),
            None => if audit.records.is_empty() { "empty" } else { "valid" }.into(),
        };
        let mut notes = Vec::new();
        if audit.torn {
            notes.push("The last write was torn, as by a crash. That is not tampering: it was never acknowledged, and the next write drops it.".to_owned());
        }
        let foreign = audit.records.iter().filter(|record| record.key != own_key).count();
        if foreign > 0 {
            notes.push(format!("Records that were signed on another host: {foreign}."));
        }
        for record in &audit.records {
            if let Event::Accepted { reason, .. } = &record.event {
                notes.push(format!("At record {} the owner accepted the journal as it stood: {reason}", record.seq));
            }
        }
        let problems = Vec::from_iter(audit.fault.map(|fault| explain(fault, &journal.repo, anchor.is_some())));
        let head = Some(audit.head).filter(|head| !head.is_empty());
        let (ok, records, journal) = (problems.is_empty(), audit.records.len(), journal.files.journal);
        Ok(Report { ok, status, journal, records, head, problems, notes, sound: audit.records })
    })?;
    // This anchors a copy that is seen for the first time.
    if report.ok {
        Journal::open(site, repo)?;
    }
    Ok(report)
}

/// [`history`], and then the policy, the approvals and the commits that open items rest on.
pub fn validate(site: &Site, repo: Repo) -> Result<Report> {
    let mut report = history(site, repo.clone())?;
    let objects = crate::git::Objects::of(site, &repo)?;
    let committed = repo.head().and_then(|head| objects.policy(&head.commit));
    let on_disk = if_present(std::fs::read(repo.top.join(policy::FILE))).map_err(Error::doing("read the policy"))?;
    match (committed, Policy::parse(&on_disk.unwrap_or_default(), "in the working tree")) {
        (Err(problem), _) | (_, Err(problem)) => report.problems.push(problem),
        (Ok(committed), Ok(on_disk)) if committed != on_disk => {
            report.notes.push(format!("{} has changes that count only once they are committed.", policy::FILE));
        }
        _ => {}
    }
    let mut items = BTreeMap::new();
    report.sound.iter().for_each(|record| fold(&mut items, record, Default::default()));
    for item in items.values() {
        let approval = item.completion.as_ref().and_then(|completion| completion.approval.as_ref());
        let mut approvals = approval.into_iter().chain(item.plans.iter().flat_map(|plan| &plan.approval));
        if approvals.any(|approval| !approval::is_signed(&item.id, approval)) {
            report
                .problems
                .push(Error::new(Code::Tampered, format!("An approval of {} has a false signature.", item.id)));
        }
        if let Some(attempt) = item.attempt.as_ref().filter(|_| !lifecycle::is_closed(item))
            && !objects.has(&attempt.commit)?
        {
            let message = format!("The commit {} of {} is gone from the repository.", short(&attempt.commit), item.id);
            report.problems.push(
                Error::new(Code::NotFound, message).hint(format!("`palfrey reject {}` closes the item.", item.id)),
            );
        }
    }
    report.ok = report.problems.is_empty();
    Ok(report)
}

/// Puts the anchored copy in the journal's place. Returns where the damaged one is kept, if it was damaged.
pub fn restore(site: &Site, repo: Repo) -> Result<Option<PathBuf>> {
    examine(site, repo, |Found { journal, bytes, anchor, own_key, audit }| {
        let Some(fault) = audit.fault else { return Ok(None) };
        let sound = anchor.as_deref().map(chain::whole_lines).filter(|_| fault.kind != FaultKind::Newer);
        let Some(sound) = sound.filter(|anchor| chain::audit(anchor, None, &own_key, true).fault.is_none()) else {
            return Err(explain(fault, &journal.repo, false));
        };
        let kept = journal.files.set_aside(&bytes)?;
        journal.files.replace_journal(sound).and(Ok(Some(kept)))
    })
}

/// Goes on from the sound records, and trusts the hosts that signed them. Returns where the rest is kept, if any.
pub fn accept(site: &Site, repo: Repo) -> Result<Option<PathBuf>> {
    examine(site, repo, |Found { journal, bytes, anchor, own_key, audit }| {
        let keys = BTreeSet::from_iter(audit.records.iter().map(|record| record.key.clone()));
        let keys: Vec<_> = keys.into_iter().filter(|key| *key != own_key).collect();
        let (reason, kept) = match audit.fault {
            None if keys.is_empty() => return Ok(None),
            None => ("It came from another host.".to_owned(), None),
            Some(fault) if fault.kind == FaultKind::Newer => return Err(explain(fault, &journal.repo, false)),
            Some(Fault { kind, seq }) => {
                let rest = [&bytes[audit.sound_bytes..], b"\n", &anchor.unwrap_or_default()].concat();
                let reason =
                    format!("It was {} at record {seq}.", serde_json::json!(kind).as_str().unwrap_or_default());
                (reason, Some(journal.files.set_aside(&rest)?))
            }
        };
        journal.accept(&bytes, audit, reason, keys).and(Ok(kept))
    })
}
