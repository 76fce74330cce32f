//! The owner's refs, settings and working trees.

use std::path::PathBuf;

use palfrey_os::files::name_from;
use palfrey_protocol::{Code, Error, Result, WorkId};

use super::{Git, complaint, fields};
use crate::{Repo, words};

pub struct Head {
    pub commit: String,
    pub branch: Option<String>,
}

impl Repo {
    pub(crate) fn git(&self, args: &[&str]) -> Git {
        Git::owners(self, args)
    }

    pub(crate) fn head(&self) -> Result<Head> {
        let output = self.git(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]).attempt()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let mut lines = text.lines();
        if let Some(commit) = lines.next().filter(|_| output.status.success()) {
            let branch = lines.next().and_then(|name| name.strip_prefix("refs/heads/")).map(str::to_owned);
            return Ok(Head { commit: commit.to_owned(), branch });
        }
        // This fails with git's own words if the cause is another, such as a repository of another user's.
        self.git(&["rev-parse", "--git-dir"]).run()?;
        Err(Error::invalid(format!("The repository {} has no commit yet.", self.top.display()))
            .hint("Work starts from a commit. Make the first: `git add -A && git commit -m Start`"))
    }

    pub(crate) fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.git(&["rev-parse", "--quiet", "--verify", &format!("refs/heads/{branch}")]).text_if_any()
    }

    pub(crate) fn setting(&self, args: &[&str]) -> Result<Option<String>> {
        self.git(&["config"]).args(args).text_if_any()
    }

    /// The owner's name and address, or Palfrey's where they have set none.
    pub(crate) fn author(&self) -> Result<(String, String)> {
        let all = self.setting(&["--get-regexp", r"^user\.(name|email)$"])?.unwrap_or_default();
        let last = |key: &str, otherwise: &str| {
            let values = all.lines().filter_map(|line| line.strip_prefix(key));
            values.map(str::trim).rfind(|value| !value.is_empty()).unwrap_or(otherwise).to_owned()
        };
        Ok((last("user.name ", "Palfrey"), last("user.email ", "palfrey@localhost")))
    }

    /// Keeps an item's commit from git's clean-up, under a ref that is no branch.
    pub(crate) fn keep(&self, item: &WorkId, commit: &str) -> Result<()> {
        self.git(&["update-ref", &format!("refs/palfrey/work/{item}"), commit]).run()
    }

    /// Moves a branch forward, with the working tree that has it checked out. Git refuses if that would lose anything.
    pub(crate) fn fast_forward(&self, branch: &str, commit: &str) -> Result<()> {
        let git = match self.checked_out(branch)? {
            // A run in place can add the record of a working tree, which leads to a repository of its own.
            Some(top) if Self::at(&top)?.common != self.common => {
                let cause = format!(
                    "Nothing was landed: git has {branch} checked out in {}, which is another repository.",
                    top.display()
                );
                return Err(Error::new(Code::Conflict, cause).hint("Remove its record from .git/worktrees."));
            }
            Some(top) => Self::at(&top)?.git(&[
                "merge",
                "--quiet",
                "--ff-only",
                "--no-squash",
                "--no-autostash",
                "--no-overwrite-ignore",
                commit,
            ]),
            None => self.git(&[
                "fetch",
                "--quiet",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                "--no-tags",
                ".",
                &format!("{commit}:refs/heads/{branch}"),
            ]),
        };
        let output = git.attempt()?;
        if output.status.success() {
            return Ok(());
        }
        let said = complaint(&output);
        let in_the_way: Vec<_> = said.lines().filter_map(|line| line.strip_prefix('\t')).collect();
        let (why, hint) = match in_the_way.is_empty() {
            true => (format!("git refused to move {branch}:\n{said}"), "Finish or abort any rebase or merge"),
            false => (
                format!("it would overwrite your changes to {}.", words::listed(in_the_way)),
                "Commit, stash or move them",
            ),
        };
        Err(Error::new(Code::Conflict, format!("Nothing was landed, because {why}"))
            .hint(format!("{hint}, then land it again.")))
    }

    fn checked_out(&self, branch: &str) -> Result<Option<PathBuf>> {
        let listed = self.git(&["worktree", "list", "--porcelain", "-z"]).bytes()?;
        let (wanted, mut top) = (format!("branch refs/heads/{branch}"), None);
        for field in fields(&listed) {
            top = field.strip_prefix(b"worktree ").map(|path| PathBuf::from(&name_from(path))).or(top);
            if field == wanted.as_bytes() {
                // For a submodule, git names its git folder.
                return Ok(top.map(|top| if top == self.common { self.top.clone() } else { top }));
            }
        }
        Ok(None)
    }
}
