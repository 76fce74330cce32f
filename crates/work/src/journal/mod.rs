//! A repository's journal on disk. Reads come from the index while the journal's file is untouched; otherwise the
//! journal is audited and the index built again.

pub mod everywhere;
mod files;
pub(crate) mod index;

use std::collections::BTreeMap;

pub(crate) use files::Files;
use index::{Index, Tail};
use palfrey_disk::new_id;
use palfrey_proof::keys::{Key, digest};
use palfrey_proof::signed::provenance::JournalHead;
use palfrey_protocol::rpc::Page;
use palfrey_protocol::{
    BlockerKind, Code, Error, Plan, PlanId, PlanState, Result, Time, WorkFilter, WorkId, WorkItem, WorkSummary,
};
use palfrey_rules::chain::{self, Audit};
use palfrey_rules::record::{Event, FORMAT, Record};
use palfrey_rules::{BUILDER, OUTBOX, OWNER, REVIEWER, lifecycle, outbox};

use crate::audit::explain;
use crate::git::Objects;
use crate::{Repo, Site};

pub struct Journal {
    pub site: Site,
    pub repo: Repo,
    pub(crate) files: Files,
    pub(crate) index: Index,
}

impl Journal {
    /// Fails if it has been tampered with. A repository with no journal has an empty one, until the first write.
    pub fn open(site: &Site, repo: Repo) -> Result<Self> {
        crate::exposure::check(site, &repo)?;
        let journal = Self::unchecked(site, repo)?;
        if journal.files.exist() && journal.index.tail(&journal.repo, &journal.files.stamp())?.is_none() {
            let _lock = journal.files.lock()?;
            journal.tail()?;
        }
        Ok(journal)
    }

    pub(crate) fn unchecked(site: &Site, repo: Repo) -> Result<Self> {
        Ok(Self { files: Files::of(site, &repo), index: Index::open(site)?, site: site.clone(), repo })
    }

    pub(crate) fn objects(&self) -> Result<Objects<'_>> {
        Objects::of(&self.site, &self.repo)
    }

    /// Takes the lock to be held.
    fn tail(&self) -> Result<Tail> {
        let stamp = self.files.stamp();
        if let Some(tail) = self.index.tail(&self.repo, &stamp)? {
            return Ok(tail);
        }
        let journal = self.files.read_journal()?;
        let anchor = self.files.read_anchor(&journal)?;
        let audit = chain::audit(&journal, anchor.as_deref(), &self.site.journal_key()?.public(), false);
        match audit.fault {
            Some(fault) => Err(explain(fault, &self.repo, anchor.is_some())),
            None => self.take_in(&journal, &audit, &stamp),
        }
    }

    /// Anchors and indexes the sound part of a journal.
    fn take_in(&self, journal: &[u8], audit: &Audit, stamp: &str) -> Result<Tail> {
        let own_key = self.site.journal_key()?.public();
        let (mut items, mut trusted) = (BTreeMap::new(), Vec::new());
        for (record, head) in audit.with_heads() {
            match &record.event {
                Event::Accepted { keys, .. } if record.key == own_key => trusted.extend(keys.clone()),
                _ => fold(&mut items, record, head),
            }
        }
        let (seq, bytes) = (audit.records.len() as u64, audit.sound_bytes as u64);
        let tail = Tail { seq, head: audit.head.clone(), bytes, trusted };
        self.files.write_anchor(&journal[..audit.sound_bytes])?;
        self.index.save(&self.repo, stamp, &tail, &items, true).and(Ok(tail))
    }

    /// Refuses an item that has records by a host other than this one and those that the owner has accepted. Anyone who
    /// can write to the repository could have made those up.
    pub(crate) fn check_signers(&self, item: &WorkItem) -> Result<()> {
        let own = self.site.journal_key()?.public();
        let others: Vec<_> = item.signers.iter().filter(|key| **key != own).collect();
        if others.is_empty() {
            return Ok(());
        }
        let trusted = self.index.tail(&self.repo, &self.files.stamp())?.unwrap_or_default().trusted;
        if others.into_iter().all(|key| trusted.contains(key)) {
            return Ok(());
        }
        Err(Error::new(Code::Forbidden, format!("Work item {} has records that were signed on another host.", item.id))
            .hint("If that host is yours, `palfrey history --accept` trusts its records."))
    }

    /// The item that a person means by this id or prefix.
    pub fn item(&self, prefix: &WorkId) -> Result<WorkItem> {
        only_one(self.index.starting_with("item", Some(&self.repo), &typed_id(&prefix.0))?, &prefix.0, ITEMS)
    }

    /// The plan that a person means by this id or prefix, and its item.
    pub fn plan(&self, prefix: &PlanId) -> Result<(WorkItem, Plan)> {
        let found =
            only_one(self.index.plans_starting_with(Some(&self.repo), &typed_id(&prefix.0))?, &prefix.0, PLANS)?;
        let item = self.item(&found.item)?;
        outbox::find(&item, &found.plan.id).cloned().map(|plan| (item, plan))
    }

    /// The latest item that stands for the issue with this id or key.
    pub fn item_of_issue(&self, issue: &str) -> Result<Option<WorkItem>> {
        self.index.of_issue(Some(&self.repo), issue)?.first().map(|latest| self.item(&latest.id)).transpose()
    }

    pub fn list(&self, filter: WorkFilter, cursor: Option<&str>, limit: Option<u32>) -> Result<Page<WorkSummary>> {
        self.index.page(Some(&self.repo), filter, cursor, limit)
    }

    /// What a check printed.
    pub fn output(&self, digest: &str) -> Result<String> {
        self.files.attachment(digest)
    }

    /// Adds all the records that `work` pushes, or none. No other process writes meanwhile.
    pub fn write<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        let _lock = self.files.lock()?;
        self.index.reopen_if_deleted(&self.site)?;
        let before = self.tail()?;
        let mut batch = self.batch(before.clone())?;
        let done = work(&mut batch)?;
        if !batch.lines.is_empty() {
            self.files.append(before.bytes, &batch.lines)?;
            self.index.save(&self.repo, &self.files.stamp(), &batch.tail, &batch.items, false)?;
        }
        Ok(done)
    }

    fn batch(&self, tail: Tail) -> Result<Batch<'_>> {
        Ok(Batch { journal: self, key: self.site.journal_key()?, tail, lines: String::new(), items: BTreeMap::new() })
    }

    /// Makes the journal its sound part and the owner's word on it, in one write. Takes the lock to be held.
    pub(crate) fn accept(&self, journal: &[u8], audit: Audit, reason: String, keys: Vec<String>) -> Result<()> {
        let mut items = BTreeMap::new();
        audit.with_heads().filter(|_| audit.fault.is_some()).for_each(|(record, head)| fold(&mut items, record, head));
        let mut batch = self.batch(Tail { seq: audit.records.len() as u64, head: audit.head, ..Tail::default() })?;
        batch.begin()?;
        batch.seal(None, OWNER, Event::Accepted { reason, keys })?;
        for item in items.into_values() {
            for plan in item.plans.into_iter().filter(|it| matches!(it.state, PlanState::Queued | PlanState::Sending)) {
                let note = Some("The records that were lost may have sent or cancelled it.".into());
                let event = Event::PlanStepped { plan: plan.id, state: PlanState::Unknown, note };
                batch.seal(Some(item.id.clone()), OUTBOX, event)?;
            }
        }
        let lines = [&journal[..audit.sound_bytes], batch.lines.as_bytes()].concat();
        self.files.replace_journal(&lines)?;
        self.files.write_anchor(&lines)
    }

    /// [`Self::write`], for one record.
    pub fn record(&self, id: &WorkId, actor: &str, event: Event) -> Result<WorkItem> {
        self.write(|batch| batch.push(id, actor, event))
    }
}

pub struct Batch<'a> {
    journal: &'a Journal,
    key: Key,
    tail: Tail,
    lines: String,
    items: BTreeMap<WorkId, WorkItem>,
}

impl Batch<'_> {
    pub fn item(&self, id: &WorkId) -> Result<WorkItem> {
        self.items.get(id).cloned().map_or_else(|| self.journal.item(id), Ok)
    }

    /// Adds an event that the rules admit, and returns the item as it then is.
    pub fn push(&mut self, id: &WorkId, actor: &str, event: Event) -> Result<WorkItem> {
        let mut id = id.clone();
        if !matches!(event, Event::Added { .. }) {
            let item = self.item(&id)?;
            self.journal.check_signers(&item)?;
            lifecycle::admit(&item, actor, &event, Time::now())?;
            id = item.id.clone();
            self.items.insert(id.clone(), item);
        }
        self.begin()?;
        self.seal(Some(id.clone()), actor, event)?;
        self.item(&id)
    }

    /// Makes sure that the journal has its first record.
    pub fn begin(&mut self) -> Result<()> {
        if self.tail.seq > 0 {
            return Ok(());
        }
        let actors = [OWNER, BUILDER, REVIEWER].map(str::to_owned).into();
        self.seal(None, OWNER, Event::Opened { format: FORMAT, id: new_id()? + &new_id()?, actors })
    }

    fn seal(&mut self, item: Option<WorkId>, actor: &str, event: Event) -> Result<()> {
        let (seq, prev, key) = (self.tail.seq + 1, self.tail.head.clone(), self.key.public());
        let record = Record { seq, at: Time::now(), actor: actor.to_owned(), item, event, prev, key };
        let line = chain::seal(&record, &self.key).map_err(Error::doing("encode a record"))?;
        (self.tail.seq, self.tail.head, self.tail.bytes) = (seq, digest(&line), self.tail.bytes + line.len() as u64);
        self.lines += &line;
        fold(&mut self.items, &record, JournalHead { seq, sha256: self.tail.head.clone() });
        Ok(())
    }
}

pub(crate) fn fold(items: &mut BTreeMap<WorkId, WorkItem>, record: &Record, head: JournalHead) {
    let Some(id) = &record.item else { return };
    match (&record.event, items.get_mut(id)) {
        (_, Some(item)) => lifecycle::apply(item, record),
        (Event::Added { contract, adopted }, None) => {
            let item = lifecycle::added(id.clone(), (**contract).clone(), *adopted, &record.actor, record.at);
            items.insert(id.clone(), WorkItem { signers: vec![record.key.clone()], ..item });
        }
        (_, None) => {}
    }
    let is_of_landing = match &record.event {
        Event::SentBack { blocker } => blocker.kind == BlockerKind::Merge,
        event => matches!(event, Event::Landed { .. }),
    };
    if let Some(item) = items.get_mut(id).filter(|_| !is_of_landing) {
        item.journal_head = head;
    }
}

fn typed_id(prefix: &str) -> String {
    prefix.trim().to_ascii_lowercase()
}

/// What an id names, and the command that lists those.
const ITEMS: (&str, &str) = ("work item", "queue");
const PLANS: (&str, &str) = ("plan", "integration list");

fn only_one<T>(mut found: Vec<T>, prefix: &str, (what, list): (&str, &str)) -> Result<T> {
    let prefix: String = prefix.chars().take(40).collect();
    match (found.pop(), found.is_empty()) {
        (Some(only), true) => Ok(only),
        (Some(_), false) => Err(Error::invalid(format!("More than one {what} starts with {prefix:?}."))
            .hint("Give more of the id, in its repository.")),
        (None, _) => Err(Error::new(Code::NotFound, format!("There is no {what} {prefix:?}."))
            .hint(format!("`palfrey {list}` shows them."))),
    }
}
