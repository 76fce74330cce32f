//! What a proof shows, and which commits have one.

use anstyle::Style;
use palfrey_proof::files::FileStanding;
use palfrey_proof::report::Diagnostic;
use palfrey_proof::short;
use palfrey_proof::signed::trust::KeyRole;
use palfrey_proof::signed::{Signature, SignatureStatus};
use palfrey_proof::summary::{PropertyStatus, Standing, Summary};
use palfrey_work::proof::range::{Cover, Coverage};

use super::text::line;
use super::{BAD, BOLD, DIM, GOOD, WARN, fields};

const LISTED: usize = 20;

fn row(style: Style, word: &str, text: &str) -> String {
    format!("  {style}{word:11}{style:#}  {}\n", line(text))
}

fn section(title: &str, rows: String) -> String {
    if rows.is_empty() { rows } else { format!("\n{BOLD}{title}{BOLD:#}\n{rows}") }
}

/// Each next step is given once, after the last that it is for.
fn diagnostics(style: Style, kind: &str, all: &[Diagnostic]) -> String {
    let shown = &all[..all.len().min(LISTED)];
    let one = |(at, it): (usize, &Diagnostic)| {
        let is_last = shown[at + 1..].iter().all(|later| later.next_action != it.next_action);
        let next = if is_last { format!("  {}\n", it.next_action) } else { String::new() };
        format!("{style}{kind}:{style:#} {} {DIM}({}){DIM:#}\n{next}", line(&it.message), it.code)
    };
    let more = (all.len() > LISTED).then(|| format!("{DIM}There are more, and --json lists them all.{DIM:#}\n"));
    shown.iter().enumerate().map(one).chain(more).collect()
}

fn signature(Signature { role, key, status, label }: &Signature) -> String {
    let (style, word) = match status {
        SignatureStatus::Verified => (GOOD, "verified"),
        SignatureStatus::Untrusted => (WARN, "untrusted"),
        SignatureStatus::Invalid => (BAD, "invalid"),
    };
    let what = if *role == KeyRole::Host { "The proof" } else { "The approval" };
    let key = key.as_ref().map(|key| format!(", by the {} key {key}", role.name())).unwrap_or_default();
    let label = label.as_ref().filter(|label| !label.is_empty()).map(|label| format!(" ({label})")).unwrap_or_default();
    row(style, word, &format!("{what}{key}{label}"))
}

/// Whether it is accepted, valid or neither, and what is wrong.
pub fn verdict(summary: &Summary) -> String {
    let style = match summary.standing {
        Standing::Accepted => GOOD,
        Standing::Valid => WARN,
        Standing::Invalid => BAD,
    };
    format!("{style}{}.{style:#} {}\n{}", summary.headline, summary.meaning, diagnostics(BAD, "error", &summary.errors))
}

pub fn summary(summary: &Summary) -> String {
    let facts = fields(&Vec::from_iter(summary.facts.iter().map(|fact| (&*fact.name, fact.value.clone()))));
    let properties = summary.properties.iter().map(|property| match property.status {
        PropertyStatus::Verified => row(GOOD, "verified", &property.label),
        PropertyStatus::Failed => row(BAD, "failed", &property.label),
        PropertyStatus::NotYet => row(WARN, "not yet", &property.label),
        PropertyStatus::NotChecked => row(WARN, "not checked", &property.label),
        PropertyStatus::NotNeeded => row(DIM, "not needed", &property.label),
    });
    let files = summary.files.iter().take(LISTED).map(|file| match file.status {
        FileStanding::Matches => row(GOOD, "matches", &file.name),
        FileStanding::Deleted => row(GOOD, "deleted", &file.name),
        FileStanding::Changed => row(BAD, "changed", &file.name),
        FileStanding::Missing => row(BAD, "missing", &file.name),
        FileStanding::Refused => row(BAD, "refused", &file.name),
        FileStanding::StillThere => row(BAD, "still there", &file.name),
        FileStanding::NotChecked => row(WARN, "not checked", &file.name),
        FileStanding::NotHashed => row(WARN, "no digest", &file.name),
    });
    let more = (summary.file_count > LISTED).then(|| format!("  {DIM}{} files in all{DIM:#}\n", summary.file_count));
    [
        verdict(summary),
        if summary.standing == Standing::Invalid { section("It claims", facts) } else { format!("\n{facts}") },
        section("Files", files.chain(more).collect()),
        section("Properties", properties.collect()),
        section("Signatures", summary.signatures.iter().map(signature).collect()),
        if summary.warnings.is_empty() { String::new() } else { "\n".into() },
        diagnostics(WARN, "warning", &summary.warnings),
    ]
    .concat()
}

/// The flags that would help, which only a terminal has.
pub fn advice(summary: &Summary, from_git: bool) -> String {
    let has = |status| !from_git && summary.files.iter().any(|file| file.status == status);
    let flags = [
        (has(FileStanding::Missing), "--subject-root DIR names the folder that its files' paths start from."),
        (
            has(FileStanding::Missing) || has(FileStanding::Changed),
            "In its repository, --from-git reads the files as they were committed.",
        ),
        (
            summary.warnings.iter().any(|it| it.code.ends_with("_UNTRUSTED")),
            "--trust KEYS checks it against a file of keys.",
        ),
    ];
    flags.iter().filter(|(helps, _)| *helps).map(|(_, text)| format!("{DIM}{text}{DIM:#}\n")).collect()
}

pub fn coverage(Coverage { verified, trusted, commits, uncovered }: &Coverage) -> String {
    let mut text = match commits.len() {
        0 => return "The range has no commits.\n".into(),
        _ if *verified => format!("{GOOD}Covered.{GOOD:#} Every commit is accepted work, or a clean merge.\n"),
        all => format!("{BAD}Not covered.{BAD:#} Commits with no accepted proof: {} of {all}.\n", uncovered.len()),
    };
    for commit in commits {
        let named = format!("{} {}", short(&commit.commit), commit.title);
        text += &match &commit.cover {
            Cover::Proof { work_item } => row(GOOD, "covered", &format!("{named} (work item {work_item})")),
            Cover::CleanMerge => row(GOOD, "clean merge", &named),
            Cover::None { reason } => row(BAD, "uncovered", &named) + &row(DIM, "", reason),
        };
    }
    if !verified {
        let fetch = "git fetch origin 'refs/palfrey/proofs/*:refs/palfrey/proofs/*'";
        text += &format!(
            "{DIM}A squash, a rebase or an amend makes a commit that no proof names. A clone gets the proofs with:\n  {fetch}{DIM:#}\n"
        );
    }
    if !trusted {
        text += &format!("{WARN}warning:{WARN:#} Without --trust KEYS, whoever can push could have made the proofs.\n");
    }
    text
}
