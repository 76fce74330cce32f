//! `docs check`: guidance that is missing, and local links that lead nowhere.

use std::collections::BTreeSet;

use palfrey_os::Real;
use palfrey_protocol::{Code, Error, Result};
use serde::Serialize;

use super::links::Follower;
use super::markdown::{Form, Page};
use super::tree::{Tree, is_foreign, name};
use super::{ENTRY, EXPECTED, Kind, REPO_MAP, WORKFLOW, pages};
use crate::Repo;
use crate::scaffold::{self, Unread};

/// The files in which an agent's CLI follows `@PATH`.
const IMPORTERS: &[&str] = &["CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    Missing,
    Unreadable,
    BrokenLink,
    BrokenAnchor,
    WrongCase,
    Outside,
    Ignored,
    Undefined,
    /// Agents are not sent to guidance that is there.
    Unlinked,
    Unmapped,
}

#[derive(Serialize)]
pub struct Fault {
    pub code: Problem,
    pub message: String,
    pub hint: String,
    #[serde(skip)]
    is_error: bool,
}

impl Fault {
    pub(super) fn error(code: Problem, message: String, hint: impl Into<String>) -> Self {
        Self { code, message, hint: hint.into(), is_error: true }
    }

    pub(super) fn warning(code: Problem, message: String, hint: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(code, message, hint) }
    }
}

#[derive(Serialize)]
pub struct Finding {
    /// From the top of the repository.
    pub path: String,
    /// None if it is about the whole file.
    pub line: Option<usize>,
    #[serde(flatten)]
    pub fault: Fault,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub ok: bool,
    /// How many files were read.
    pub files: usize,
    pub findings: Vec<Finding>,
    /// What is only advisable.
    pub warnings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Report {
    fn add(&mut self, path: &str, line: Option<usize>, fault: Fault) {
        let fails = fault.is_error && Kind::of(path) != Kind::Other;
        let list = if fails { &mut self.findings } else { &mut self.warnings };
        list.push(Finding { path: path.to_owned(), line, fault });
    }
}

pub fn check(repo: &Repo) -> Result<Report> {
    let (tree, mut report) = (Tree::unignored(repo)?, Report::default());
    let mut follower = Follower::new(&tree);
    // An agent reads these even if git ignores them.
    let loaded = IMPORTERS.iter().copied().filter(|path| !scaffold::is_free(tree.top, path));
    for path in BTreeSet::from_iter(tree.documents().chain(EXPECTED).chain(loaded)) {
        let text = match scaffold::read(tree.top, path) {
            // The links of a file with two names are followed from its own.
            Ok(_) if tree.is_link(path) && is_listed_elsewhere(&tree, path) => continue,
            Ok(text) => text,
            Err(why) => {
                let line = if let Unread::NotText { line } = why { Some(line) } else { None };
                report.add(path, line, unread(&tree, path, &why));
                continue;
            }
        };
        report.files += 1;
        let links = Page::parse(&text).links;
        for link in links.iter().filter(|link| link.form != Form::Import || IMPORTERS.contains(&name(path))) {
            if let Err(fault) = follower.follow(path, link) {
                report.add(path, Some(link.line), fault);
            }
        }
    }
    unlinked(&tree).into_iter().for_each(|(path, fault)| report.add(path, None, fault));
    unmapped(&Tree::tracked(repo)?).into_iter().for_each(|fault| report.add(REPO_MAP, None, fault));

    report.ok = report.findings.is_empty();
    report.error = report.findings.first().map(|Finding { path, line, fault }| {
        let (line, count) = (line.map(|line| format!(":{line}")).unwrap_or_default(), report.findings.len());
        let which = if count == 1 { String::new() } else { format!(" That is the first of {count} findings.") };
        Error::new(Code::Conflict, format!("{path}{line}: {}{which}", fault.message)).hint(&fault.hint)
    });
    Ok(report)
}

fn is_listed_elsewhere(tree: &Tree, path: &str) -> bool {
    let real = tree.top.join(path).real().ok();
    tree.documents().any(|other| Some(tree.top.join(other)) == real && Kind::of(other) != Kind::Other)
}

fn unread(tree: &Tree, path: &str, why: &Unread) -> Fault {
    if scaffold::is_free(tree.top, path) {
        return Fault::error(Problem::Missing, "It is missing.".into(), "`palfrey docs init` writes it.");
    }
    let message = format!("It {why}, so its links were not checked.");
    match (why, scaffold::obstacle(tree.top, path)) {
        (Unread::Failed(_), Some(obstacle)) => {
            let hint = format!("`palfrey docs init` can write it only if {obstacle} is a real folder.");
            Fault::warning(Problem::Missing, "It is missing.".into(), hint)
        }
        (Unread::TooLarge, _) => Fault::warning(Problem::Unreadable, message, "Split it."),
        (Unread::Outside, _) => Fault::warning(Problem::Outside, message, "A clone lacks it, unless you copy it in."),
        (Unread::NotText { .. }, _) => Fault::error(Problem::Unreadable, message, "Save it as UTF-8."),
        _ => Fault::error(Problem::Unreadable, message, "Put a readable file in its place."),
    }
}

/// The owner's own instructions that don't lead on to the guidance.
pub(super) fn unlinked(tree: &Tree) -> Vec<(&'static str, Fault)> {
    let real = |path: &str| tree.top.join(path).real().ok();
    let lacks = |path: &str, words: &str| tree.text(path).is_some_and(|text| !text.contains(words));
    let mut faults = Vec::new();
    if lacks(ENTRY, WORKFLOW) && scaffold::obstacle(tree.top, WORKFLOW).is_none() {
        let hint = format!("Add a line to your {ENTRY} that sends agents to {WORKFLOW}.");
        faults.push((ENTRY, Fault::warning(Problem::Unlinked, format!("It doesn't mention {WORKFLOW}."), hint)));
    }
    if lacks("CLAUDE.md", ENTRY) && lacks("CLAUDE.md", WORKFLOW) && real("CLAUDE.md") != real(ENTRY) {
        let hint = format!("Add the line `@{ENTRY}` to your CLAUDE.md.");
        faults.push(("CLAUDE.md", Fault::warning(Problem::Unlinked, format!("It doesn't import {ENTRY}."), hint)));
    }
    faults
}

fn unmapped(tree: &Tree) -> Vec<Fault> {
    let Some(map) = tree.text(REPO_MAP) else { return vec![] };
    let is_mapped = |folder: &String| map.contains(folder) || map.contains(&pages::encoded(folder));
    let folders = tree.folders("").into_iter().take(pages::LISTED);
    let absent = folders.filter(|folder| !is_foreign(folder) && !is_mapped(folder)).map(|folder| {
        let hint = "Add it, or delete the map and have `palfrey docs init` write it anew.";
        Fault::warning(Problem::Unmapped, format!("It doesn't mention the folder {folder}/."), hint)
    });
    absent.collect()
}
