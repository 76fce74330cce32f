//! Writing the guidance that is missing, for `docs init` and `work init` alike.

use std::collections::BTreeMap;

use palfrey_protocol::Result;
use palfrey_rules::policy::{self, Policy};
use serde::Serialize;

use super::check::unlinked;
use super::tree::Tree;
use super::{ENTRY, EXPECTED, REPO_MAP, WORKFLOW, pages};
use crate::scaffold::{self, Unread};
use crate::{Repo, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    DryRun,
    Write,
    /// The caller commits the files. So they describe only what git tracks, and replace nothing in the last commit.
    Commit,
}

#[derive(Default, Serialize)]
pub struct Written {
    pub dry_run: bool,
    pub created: Vec<String>,
    /// Files that were there already, and are as they were.
    pub kept: Vec<String>,
    /// What the owner has yet to do.
    pub notes: Vec<String>,
    /// In a dry run, what each file would hold.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub texts: BTreeMap<String, String>,
}

pub fn init(repo: &Repo, purpose: Purpose) -> Result<Written> {
    let mut tree = if purpose == Purpose::Commit { Tree::tracked(repo) } else { Tree::unignored(repo) }?;
    let mut done = Written { dry_run: purpose == Purpose::DryRun, ..Written::default() };
    let mut uncommitted = Vec::new();
    for path in EXPECTED {
        let is_committed = purpose == Purpose::Commit && scaffold::is_committed(repo, path)?;
        if scaffold::is_free(tree.top, path) && !is_committed {
            done.created.push(path.into());
        } else if tree.top.join(path).symlink_metadata().is_ok() || is_committed {
            done.kept.push(path.into());
            uncommitted.extend((purpose == Purpose::Commit && !is_committed).then_some(path));
        } else if let Some(obstacle) = scaffold::obstacle(tree.top, path) {
            done.notes.push(format!("{path} can't be written, because {obstacle} is a link or a file."));
        }
    }
    let readable = Vec::from_iter(done.kept.iter().filter(|path| tree.text(path).is_some()).cloned());
    tree.files.retain(|file| !EXPECTED.contains(&file.as_str()));
    tree.files.extend(readable.into_iter().chain(done.created.iter().cloned()));

    let policy = if done.created.is_empty() { None } else { read_policy(repo)? };
    for path in &done.created {
        let text = match path.as_str() {
            ENTRY => pages::entry(&tree, policy.as_ref()),
            WORKFLOW => include_str!("workflow.md").to_owned(),
            REPO_MAP => pages::repo_map(&tree),
            _ => pages::verification(&tree, policy.as_ref()),
        };
        match done.dry_run {
            true => _ = done.texts.insert(path.clone(), text),
            false => scaffold::write(tree.top, path, &text)?,
        }
    }
    done.notes.extend(unlinked(&tree).into_iter().map(|(_, fault)| fault.hint));
    if !uncommitted.is_empty() {
        done.notes.push(format!("Commit {}, or a private checkout will lack it.", words::listed(uncommitted)));
    }
    Ok(done)
}

/// One that can't be used is an error, since guidance that left out its checks would mislead.
fn read_policy(repo: &Repo) -> Result<Option<Policy>> {
    match scaffold::read(&repo.top, policy::FILE) {
        Ok(text) => Policy::parse(text.as_bytes(), "in the working tree").map(Some),
        Err(Unread::Failed(_)) if scaffold::is_free(&repo.top, policy::FILE) => Ok(None),
        Err(why) => Err(palfrey_protocol::Error::invalid(format!("{} {why}.", policy::FILE))),
    }
}
