//! `docs`.

use palfrey_protocol::Result;
use palfrey_work::docs::{self, Finding, Purpose, Report, Written};

use super::work::repo;
use crate::args::Paging;
use crate::args::repository::Docs;
use crate::render::text::{block, brief, counted, line};
use crate::render::{BAD, BOLD, DIM, Exit, GOOD, Out, WARN, fields};

pub fn dispatch(out: Out, command: Docs) -> Result<Exit> {
    let repo = repo()?;
    match command {
        Docs::Init { dry_run } => {
            out.show(&docs::init(&repo, if dry_run { Purpose::DryRun } else { Purpose::Write })?, written)
        }
        Docs::Map(Paging { cursor, limit }) => {
            out.list(&docs::map(&repo, cursor.as_deref(), limit)?, "No more files.", ["KIND", "FILE", "TITLE"], |it| {
                let title = if it.exists { it.title.as_deref().unwrap_or_default() } else { "(missing)" };
                [it.kind.name().to_owned(), it.path.clone(), brief(title, 60)]
            })
        }
        Docs::Check => {
            let report = docs::check(&repo)?;
            out.show(&report, checked).and(Ok(if report.ok { Exit::Done } else { Exit::Failed }))
        }
    }
}

fn written(done: &Written) -> String {
    let texts = done.texts.iter().map(|(path, text)| format!("{BOLD}── {path}{BOLD:#}\n{}\n", block(text)));
    let about = fields(&[
        (if done.dry_run { "Would create" } else { "Created" }, done.created.join(", ")),
        ("Left alone", done.kept.join(", ")),
    ]);
    let notes = done.notes.iter().map(|note| format!("{WARN}note:{WARN:#} {}\n", line(note)));
    let next = (!done.dry_run && !done.created.is_empty())
        .then(|| format!("{DIM}Read them, add what only you know, and commit them.{DIM:#}\n"));
    texts.chain([about]).chain(notes).chain(next).collect()
}

fn checked(report: &Report) -> String {
    let one = |label: &str, Finding { path, line: number, fault }: &Finding| {
        let number = number.map(|number| format!(":{number}")).unwrap_or_default();
        format!("{}{number}: {label} {} {DIM}{}{DIM:#}\n", line(path), line(&fault.message), line(&fault.hint))
    };
    let warnings = report.warnings.iter().map(|it| one(&format!("{WARN}warning:{WARN:#}"), it));
    let findings = report.findings.iter().map(|it| one(&format!("{BAD}error:{BAD:#}"), it));
    let verdict = format!(
        "{} {} read, {}, {}.\n",
        if report.ok { format!("{GOOD}Passed.{GOOD:#}") } else { format!("{BAD}Failed.{BAD:#}") },
        counted(report.files as u64, "file"),
        counted(report.findings.len() as u64, "error"),
        counted(report.warnings.len() as u64, "warning"),
    );
    warnings.chain(findings).chain([verdict]).collect()
}
