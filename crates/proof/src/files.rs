//! Holding a proof against the files that it names. The caller does the reading.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::SUBJECT_BYTES;
use crate::report::{Report, Status};
use crate::statement::Subjects;

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Found {
    Sha256(String),
    Missing,
    Folder,
    /// It is a link, or lies beyond one.
    Link,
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
    /// The work changed it, and the proof has no digest for it, as for a link.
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
        Found::Missing => {
            let next = "Give the folder that has the files at those paths.";
            report.error("SUBJECT_MISSING", &at, format!("{name} is missing."), next);
            return FileStanding::Missing;
        }
        Found::Folder => ("NOT_REGULAR", "is a folder".into()),
        Found::Special => ("NOT_REGULAR", "is a pipe, a device or a socket".into()),
        Found::Link => ("SYMLINK_ESCAPE", "is a link, or lies beyond one".into()),
        Found::TooLarge => ("TOO_LARGE", format!("is larger than {} GiB", SUBJECT_BYTES >> 30)),
        Found::Changing => ("CHANGED_DURING_READ", "changed while it was read".into()),
        Found::Unopened(cause) => ("PATH_UNSAFE", format!("can't be opened: {cause}")),
        Found::Unread(cause) => ("UNREADABLE", format!("can't be read: {cause}")),
        Found::NoRoot(cause) => ("ROOT_INVALID", format!("can't be looked for: {cause}")),
    };
    let next = "Give a folder that has it as a regular file.";
    report.error(&format!("SUBJECT_{code}"), &at, format!("{name} {what}."), next);
    FileStanding::Refused
}

pub(crate) fn check_deleted(name: &str, files: Files, report: &mut Report) -> FileStanding {
    match files(name) {
        // A folder of that name, or a file in its folder's place, may be the work's own.
        Found::Missing | Found::Folder | Found::Unopened(_) => FileStanding::Deleted,
        Found::NoRoot(_) => FileStanding::NotChecked,
        _ => {
            let (at, message) =
                (format!("$.provenance.changes[{}]", quoted(name)), format!("{name} was deleted, and is there."));
            report.error("DELETED_FILE_PRESENT", &at, message, "Give the files as the work left them.");
            FileStanding::StillThere
        }
    }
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
