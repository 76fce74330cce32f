//! `work init`: guidance for agents, a policy, hooks and the journal. It overwrites nothing.

pub(crate) mod detect;
mod hosts;

use std::fs;
use std::path::Path;

pub use hosts::Host;
use palfrey_protocol::Result;
use palfrey_rules::{BUILDER, OWNER, REVIEWER, policy};
use serde::Serialize;

use crate::docs::{self, Purpose};
use crate::git::{Git, complaint};
use crate::{Journal, scaffold};

#[derive(Default, Serialize)]
pub struct Initialised {
    pub created: Vec<String>,
    /// Files that were there already, and are as they were.
    pub kept: Vec<String>,
    pub commit: Option<String>,
    pub actors: Vec<&'static str>,
    pub checks: Vec<String>,
    /// What the owner has yet to do.
    pub notes: Vec<String>,
}

struct Init<'a> {
    journal: &'a Journal,
    done: Initialised,
}

pub fn init(journal: &Journal, hosts: &[Host], strict_git: bool) -> Result<Initialised> {
    let repo = &journal.repo;
    journal.objects()?.policy(&repo.head()?.commit)?;
    let mut init =
        Init { journal, done: Initialised { actors: vec![OWNER, BUILDER, REVIEWER], ..Initialised::default() } };

    init.create(policy::FILE, &detect::policy(&repo.top, &repo.folder))?;
    let guidance = docs::init(repo, Purpose::Commit)?;
    init.done.created.extend(guidance.created);
    init.done.kept.extend(guidance.kept);
    init.done.notes.extend(guidance.notes);
    hosts.iter().try_for_each(|host| init.adopt(*host))?;
    if strict_git || hosts.iter().any(|host| *host != Host::Cursor) {
        init.add_commit_check()?;
    }
    journal.write(|batch| batch.begin())?;
    init.commit()?;

    init.done.checks = journal.objects()?.policy(&repo.head()?.commit)?.checks.into_values().collect();
    if init.done.checks.is_empty() {
        init.done.notes.push(format!(
            "The committed {} has no checks. Add your tests under [checks], and commit it.",
            policy::FILE
        ));
    }
    Ok(init.done)
}

/// Makes a repository with one commit of these files, for the demo.
pub fn sample_repository(top: &Path, files: &[(&str, &str)]) -> Result<()> {
    for (path, text) in files {
        top.join(path).parent().into_iter().try_for_each(palfrey_disk::make_dir)?;
        palfrey_disk::write_atomic(&top.join(path), text)?;
    }
    let identity = ["-c", "user.name=Demo", "-c", "user.email=demo@localhost"];
    let steps = [
        &["init", "--initial-branch=main", "--template="][..],
        &["add", "."],
        &[&identity[..], &["commit", "-m", "Start"]].concat(),
    ];
    steps.into_iter().try_for_each(|args| Git::unconfigured(top, args).run())
}

impl Init<'_> {
    fn mentions(&self, path: &str, words: &str) -> bool {
        fs::read(self.journal.repo.top.join(path)).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(words))
    }

    /// Writes a file unless the working tree or the last commit has something of that name. Returns whether it did.
    fn create(&mut self, path: &str, text: &str) -> Result<bool> {
        let repo = &self.journal.repo;
        if !scaffold::is_free(&repo.top, path) || scaffold::is_committed(repo, path)? {
            self.done.kept.push(path.to_owned());
            return Ok(false);
        }
        scaffold::write(&repo.top, path, text)?;
        self.done.created.push(path.to_owned());
        Ok(true)
    }

    /// Commits the new files alone. Whatever else is staged or changed stays so.
    fn commit(&mut self) -> Result<()> {
        let repo = &self.journal.repo;
        let mut added = Vec::new();
        for path in self.done.created.iter().filter(|path| !path.starts_with(".git/") && *path != hosts::CLAUDE_LOCAL) {
            match repo.git(&["add", "--", path]).attempt()?.status.success() {
                true => added.push(path.as_str()),
                false => self.done.notes.push(format!("{path} is not committed: git ignores it, or could not add it.")),
            }
        }
        if added.is_empty() {
            return Ok(());
        }
        let (name, email) = repo.author()?;
        let (name, email) = (format!("user.name={name}"), format!("user.email={email}"));
        let commit = ["-c", &name, "-c", &email, "commit", "--quiet", "--only", "--message", "Set up Palfrey", "--"];
        let output = repo.git(&commit).args(&added).attempt()?;
        if output.status.success() {
            self.done.commit = Some(repo.head()?.commit);
            return Ok(());
        }
        repo.git(&["rm", "--quiet", "--cached", "--"]).args(&added).run()?;
        self.done.notes.push(format!("Commit the new files yourself. Git said: {}", complaint(&output)));
        Ok(())
    }
}
