//! Holding a proof against the files that it names. The caller does the reading.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::SUBJECT_BYTES;
use crate::area::{Area, stays_beneath};
use crate::report::{Report, Status};
use crate::signed::provenance::Change;
use crate::statement::Subjects;

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Found {
    Sha256(String),
    Missing,
    Folder,
    /// With the digest of its target. One that lies beyond a link has none.
    Link(Option<String>),
    /// The caller has no way to tell, as a browser hasn't of a link.
    Unseen,
    /// A pipe, a device or a socket.
    Special,
    TooLarge,
    Changing,
    /// These give the cause.
    Unopened(String),
    Unread(String),
    NoRoot(String),
}

pub type Files<'a> = &'a mut dyn FnMut(&str) -> Found;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum FileStanding {
    Changed,
    Missing,
    /// It is no regular file, or can't be read.
    Refused,
    /// The work deleted it.
    StillThere,
    /// The work changed it, and the proof has no digest for it, as for a submodule.
    NotHashed,
    NotChecked,
    Deleted,
    Matches,
}

/// Each output's standing, in the order of their names.
pub(crate) fn check(outputs: &Subjects, files: Option<Files>, report: &mut Report) -> Vec<FileStanding> {
    let integrity = &mut report.verified_properties.subject_integrity;
    if outputs.is_empty() {
        report.subject_digest_status = Status::NotApplicable;
        *integrity = if *integrity == Status::NotChecked { Status::NotApplicable } else { *integrity };
        return vec![];
    }
    let (status, all) = match files {
        None => {
            report.warn(
                "ARTIFACT_CHECKS_SKIPPED",
                "$.subject",
                "The files were not read.",
                "Verify it with its files.",
            );
            (Status::NotChecked, vec![FileStanding::NotChecked; outputs.len()])
        }
        Some(files) => {
            let all = Vec::from_iter(outputs.iter().map(|(name, sha256)| compare(name, sha256, files(name), report)));
            (if all.iter().all(|it| *it == FileStanding::Matches) { Status::Verified } else { Status::Failed }, all)
        }
    };
    (report.subject_digest_status, report.verified_properties.subject_integrity) = (status, status);
    all
}

fn compare(name: &str, sha256: &str, found: Found, report: &mut Report) -> FileStanding {
    let at = format!("$.subject[{}]", quoted(name));
    let (code, what) = match found {
        Found::Sha256(found) if found == sha256 => return FileStanding::Matches,
        Found::Sha256(_) => {
            let next = "Get the file as it was committed. A later edit or other line endings change it.";
            let message = format!("{name} is not the file that the proof is for.");
            report.error("SUBJECT_DIGEST_MISMATCH", &format!("{at}.digest.sha256"), message, next);
            return FileStanding::Changed;
        }
        Found::Missing | Found::Unseen => {
            let next = "Give the folder that has the files at those paths.";
            report.error("SUBJECT_MISSING", &at, format!("{name} is missing."), next);
            return FileStanding::Missing;
        }
        Found::Folder => ("NOT_REGULAR", "is a folder".into()),
        Found::Special => ("NOT_REGULAR", "is a pipe, a device or a socket".into()),
        Found::Link(_) => ("SYMLINK_ESCAPE", "is a link, or lies beyond one".into()),
        Found::TooLarge => ("TOO_LARGE", format!("is larger than {} GiB", SUBJECT_BYTES >> 30)),
        Found::Changing => ("CHANGED_DURING_READ", "changed while it was read".into()),
        Found::Unopened(cause) => ("PATH_UNSAFE", format!("can't be opened: {cause}")),
        Found::Unread(cause) => ("UNREADABLE", format!("can't be read: {cause}")),
        Found::NoRoot(cause) => {
            let next = "Check the folder's name, or fetch the commit.";
            report.error("SUBJECT_ROOT_INVALID", &at, format!("{name} can't be looked for: {cause}."), next);
            return FileStanding::NotChecked;
        }
    };
    let next = "Give a folder that has it as a regular file.";
    report.error(&format!("SUBJECT_{code}"), &at, format!("{name} {what}."), next);
    FileStanding::Refused
}

/// The standing of each change that is no subject: a deletion, a link, or a file with an odd name.
pub(crate) fn check_others<'a>(
    changes: &'a [Change],
    outputs: &Subjects,
    mut files: Option<Files>,
    report: &mut Report,
) -> Vec<(&'a str, FileStanding)> {
    let replaced = Area::of(changes.iter().filter(|it| it.after.is_some()).map(|it| &it.path));
    // Where letter case makes no difference, a file that was renamed only in that is still found by its old name.
    let twins = BTreeSet::from_iter(outputs.iter().map(|(name, sha256)| (name.to_lowercase(), sha256.clone())));
    let others = changes.iter().filter(|change| !outputs.contains_key(&change.path));
    let others = BTreeMap::from_iter(others.map(|change| (change.real_path.as_ref().unwrap_or(&change.path), change)));
    let mut check = |name: &str, change: &Change| {
        let can_look = stays_beneath(name) && !name.contains(char::REPLACEMENT_CHARACTER);
        let mut look = || files.as_mut().filter(|_| can_look).map_or(Found::Unseen, |files| files(name));
        match (&change.after, &change.sha256) {
            (Some(_), None) => FileStanding::NotHashed,
            (Some(kind), Some(sha256)) => match look() {
                Found::Unseen => FileStanding::NotChecked,
                Found::Link(Some(target)) if kind == "symlink" => compare(name, sha256, Found::Sha256(target), report),
                found => compare(name, sha256, found, report),
            },
            // A file or a link has taken its folder's place.
            (None, _) if replaced.has(&change.path) => FileStanding::Deleted,
            (None, _) => match look() {
                Found::Unseen => FileStanding::NotChecked,
                Found::Missing | Found::Folder => FileStanding::Deleted,
                Found::Sha256(found) if twins.contains(&(name.to_lowercase(), found.clone())) => FileStanding::Deleted,
                found @ (Found::NoRoot(_) | Found::Unopened(_)) => compare(name, "", found, report),
                _ => {
                    let (at, message) =
                        (format!("$.subject[{}]", quoted(name)), format!("{name} was deleted, and is there."));
                    report.error("DELETED_FILE_PRESENT", &at, message, "Give the files as the work left them.");
                    FileStanding::StillThere
                }
            },
        }
    };
    others.into_iter().map(|(name, change)| (change.path.as_str(), check(name, change))).collect()
}

/// As Python quotes it, which the format's paths follow.
fn quoted(name: &str) -> String {
    let quote = if name.contains('\'') && !name.contains('"') { '"' } else { '\'' };
    // After another letter, an accent counts as printable in both languages.
    let is_printable = |letter: char| format!("a{letter}").escape_debug().count() == 2;
    let spell = |letter: char| match u32::from(letter) {
        _ if letter == quote || matches!(letter, '\n' | '\r' | '\t') => letter.escape_default().to_string(),
        _ if matches!(letter, ' '..='~') || is_printable(letter) => letter.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    format!("{quote}{}{quote}", String::from_iter(name.chars().map(spell)))
}
