//! The journal's lines: each is signed and names the digest of the one before. The anchor is a second copy of them.

use palfrey_proof::keys::{self, Key};
use palfrey_proof::signed::provenance::JournalHead;
use serde::{Deserialize, Serialize};

use crate::record::{Event, FORMAT, Record};

const DOMAIN: &str = "palfrey journal\n";
const SIGNATURE: &str = r#","sig":""#;

/// The line for a record, with its newline: the record's JSON, with the signature of that JSON as a last member.
pub fn seal(record: &Record, key: &Key) -> serde_json::Result<String> {
    let body = serde_json::to_string(record)?;
    let signature = key.sign([DOMAIN, &body].concat().as_bytes());
    Ok(format!("{}{SIGNATURE}{signature}\"}}\n", &body[..body.len() - 1]))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    Deleted,
    /// It ends inside a record that was once whole.
    Truncated,
    /// It ends after an earlier record than it once did.
    RolledBack,
    Edited,
    /// It is sound in itself, but is not the history that was anchored.
    Replaced,
    /// Something other than this host added to it.
    Foreign,
    /// This is no tampering: a later Palfrey wrote it.
    Newer,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// The number of the first record that is wrong or missing.
    pub seq: u64,
}

#[derive(Debug, Default)]
pub struct Audit {
    /// The records that form a sound chain from the start, and their length.
    pub records: Vec<Record>,
    pub sound_bytes: usize,
    /// The digest of the last of them.
    pub head: String,
    /// The start of a record that was never acknowledged follows them. That is a crash, and no fault.
    pub torn: bool,
    pub fault: Option<Fault>,
}

impl Audit {
    /// Each sound record, with the journal's head as that record left it.
    pub fn with_heads(&self) -> impl Iterator<Item = (&Record, JournalHead)> {
        let digests = self.records.iter().skip(1).map(|next| &next.prev).chain([&self.head]);
        let head = |record: &Record, digest: &String| JournalHead { seq: record.seq, sha256: digest.clone() };
        self.records.iter().zip(digests).map(move |(record, digest)| (record, head(record, digest)))
    }
}

/// Checks a journal against its anchor, which a copy of a repository doesn't have yet. Unless `thorough`, the signatures
/// of anchored lines are taken as they were found when they were anchored.
pub fn audit(journal: &[u8], anchor: Option<&[u8]>, own_key: &str, thorough: bool) -> Audit {
    let anchored = anchor.map(whole_lines).unwrap_or_default();
    let shared = journal.iter().zip(anchored).take_while(|(ours, theirs)| ours == theirs).count();
    let mut audit = Audit::default();
    let mut foreign = None;
    for line in whole_lines(journal).split_inclusive(|&byte| byte == b'\n') {
        let (seq, end) = (audit.records.len() as u64 + 1, audit.sound_bytes + line.len());
        match read(line, seq, &audit.head, thorough || end > shared) {
            Ok(record) => {
                if anchor.is_some() && end > anchored.len() && record.key != own_key {
                    foreign = foreign.or(Some(Fault { kind: FaultKind::Foreign, seq }));
                }
                audit.records.push(record);
                (audit.sound_bytes, audit.head) = (end, keys::digest(line));
            }
            Err(kind) => {
                audit.fault = Some(Fault { kind, seq });
                return audit;
            }
        }
    }
    let seq = journal[..shared].iter().filter(|&&byte| byte == b'\n').count() as u64 + 1;
    let kind = match shared {
        _ if shared == anchored.len() => None,
        _ if journal.is_empty() => Some(FaultKind::Deleted),
        _ if shared == journal.len() && shared == audit.sound_bytes => Some(FaultKind::RolledBack),
        _ if shared == journal.len() => Some(FaultKind::Truncated),
        _ if shared >= audit.sound_bytes => Some(FaultKind::Edited),
        _ => Some(FaultKind::Replaced),
    };
    audit.fault = kind.map(|kind| Fault { kind, seq }).or(foreign);
    audit.torn = audit.fault.is_none() && audit.sound_bytes < journal.len();
    audit
}

/// The journal's own id, from its first line, whatever state the rest is in.
pub fn journal_id(journal: &[u8]) -> Option<String> {
    match serde_json::from_slice(journal.split(|&byte| byte == b'\n').next()?).ok()? {
        Record { event: Event::Opened { id, .. }, .. } => Some(id),
        _ => None,
    }
}

pub fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)]
}

/// The members that every format will have.
#[derive(Deserialize)]
struct Link {
    seq: u64,
    prev: String,
    key: String,
}

fn read(line: &[u8], seq: u64, prev: &str, check_signature: bool) -> Result<Record, FaultKind> {
    let line = str::from_utf8(line).map_err(|_| FaultKind::Edited)?;
    let parts = line.strip_suffix("\"}\n").and_then(|line| line.rsplit_once(SIGNATURE));
    let (start, signature) = parts.ok_or(FaultKind::Edited)?;
    let record = serde_json::from_str::<Record>(line);
    let link = match &record {
        Ok(record) => Link { seq: record.seq, prev: record.prev.clone(), key: record.key.clone() },
        Err(_) => serde_json::from_str(line).map_err(|_| FaultKind::Edited)?,
    };
    let is_signed = || keys::verifies(&link.key, [DOMAIN, start, "}"].concat().as_bytes(), signature);
    if link.seq != seq || link.prev != prev || (check_signature && !is_signed()) {
        return Err(FaultKind::Edited);
    }
    match record {
        Ok(Record { event: Event::Opened { format, .. }, .. }) if format > FORMAT => Err(FaultKind::Newer),
        Ok(record) if matches!(record.event, Event::Opened { .. }) != (seq == 1) => Err(FaultKind::Edited),
        Ok(record) if !record.is_well_formed() => Err(FaultKind::Edited),
        other => other.map_err(|_| FaultKind::Newer),
    }
}
