//! Private checkouts: laying one out, and reading back what was done in it.
//!
//! The `.git` in a checkout is the agent's to use, and Palfrey never runs git on it. Palfrey has a git folder of its
//! own for each checkout, the ledger, and looks at the files only while nothing of the run is alive.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use palfrey_disk::{if_present, make_dir, remove_tree};
use palfrey_os::Facts;
use palfrey_protocol::limits::{CHANGED_FILES, LISTED_ENTRIES};
use palfrey_protocol::{Breach, BreachKind, Contract, Error, Result, RunId};
use palfrey_rules::boundary::{Boundary, breach};
use palfrey_rules::path::{self, ROOT};
use serde::{Deserialize, Serialize};

use crate::Site;
use crate::git::{Git, OWN_CONFIG, Objects, joined, make_folder, submodules};
use crate::ignores::Ignores;
use crate::survey::{Fingerprints, GONE, STATUS, Survey};

pub struct Checkout<'a> {
    pub objects: &'a Objects<'a>,
    pub tree: PathBuf,
    pub ledger: PathBuf,
}

/// What differed from the commit before the builder began, such as the work of the policy's `copy` and `setup`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Prepared {
    files: Fingerprints,
    ignored: BTreeSet<String>,
}

pub struct Snapshot {
    /// The whole repository's tree, with what was done.
    pub tree: String,
    /// Those that no tree can show.
    pub breaches: Vec<Breach>,
    /// The builder's files and folders that git ignores.
    pub left_out: Vec<String>,
}

/// The patterns of the files that a checkout holds, or None for all of them.
pub type Selection = Option<Vec<String>>;

pub fn selection(contract: &Contract) -> Selection {
    let boundary = contract.boundary.iter().map(|rule| rule.path.clone());
    (!contract.sources.is_empty()).then(|| contract.sources.iter().cloned().chain(boundary).collect())
}

/// Removes a run's checkout, and what Palfrey knows of it.
pub fn remove_checkout(site: &Site, run: &RunId) -> Result<()> {
    remove_tree(&site.ledger(run)).and(remove_tree(&site.checkouts(run)))
}

impl<'a> Checkout<'a> {
    pub fn of(site: &Site, run: &RunId, objects: &'a Objects<'a>) -> Self {
        Self { objects, tree: site.checkout(run, objects.repo), ledger: site.ledger(run).join("git") }
    }

    pub fn git(&self, args: &[&str]) -> Git {
        Git::own(self.objects.repo, &self.ledger, Some(&self.tree), args)
    }

    /// Makes the checkout afresh, with the files of `commit`, which follows from `base`.
    pub fn lay_out(&self, base: &str, commit: &str, selection: &Selection) -> Result<()> {
        [&self.tree, &self.ledger].into_iter().try_for_each(|folder| remove_tree(folder))?;
        make_dir(&self.tree)?;
        make_folder(self.objects.repo, &self.ledger, OWN_CONFIG)?;
        let shown = self.shown(base, commit, selection)?;
        self.git(&["read-tree", "--reset", "-u", &shown.1]).run().map_err(|error| {
            match self.objects.repo.setting(&["--get-regexp", r"^remote\..*\.promisor$"]) {
                Ok(Some(_)) => error.hint(
                    "This is a partial clone, and lacks some of the commit's files. \
                     `git archive HEAD >/dev/null` fetches them.",
                ),
                _ => error,
            }
        })?;
        self.furnish(shown, selection)
    }

    /// The base and the commit as the checkout shows them. With a selection they are stand-ins that hold nothing else.
    fn shown(&self, base: &str, commit: &str, selection: &Selection) -> Result<(String, String)> {
        let Some(patterns) = selection else { return Ok((base.to_owned(), commit.to_owned())) };
        let stand_in = |commit: &str, parents: &[&str]| {
            self.objects.commit(&self.selected(commit, patterns)?, parents, "The selected files\n")
        };
        let shown_base = stand_in(base, &[])?;
        let shown = if commit == base { shown_base.clone() } else { stand_in(commit, &[&shown_base])? };
        Ok((shown_base, shown))
    }

    fn selected(&self, commit: &str, patterns: &[String]) -> Result<String> {
        let entries = self.objects.entries(commit)?.into_iter();
        let wanted = entries.filter(|(file, _)| patterns.iter().any(|pattern| path::covers(pattern, file)));
        self.objects.make_tree(None, wanted.map(|(_, entry)| entry))
    }

    /// Gives the checkout a new `.git` at this commit, so that nothing the agent put in the old one is left to run.
    pub fn rest_at(&self, base: &str, commit: &str, selection: &Selection) -> Result<()> {
        self.furnish(self.shown(base, commit, selection)?, selection)
    }

    fn furnish(&self, (base, commit): (String, String), selection: &Selection) -> Result<()> {
        let (repo, dot_git) = (self.objects.repo, self.tree.join(".git"));
        remove_tree(&dot_git)?;
        for folder in ["objects/info", "objects/pack", "refs/heads", "refs/tags"] {
            make_dir(&dot_git.join(folder))?;
        }
        make_folder(repo, &dot_git, "[user]\nname = Agent\nemail = agent@localhost\n[commit]\ngpgSign = false\n")?;
        let write = || {
            fs::write(self.ledger.join("HEAD"), format!("{commit}\n"))?;
            fs::write(dot_git.join("refs/heads/work"), format!("{commit}\n"))?;
            fs::write(dot_git.join("refs/tags/base"), format!("{base}\n"))?;
            fs::copy(self.ledger.join("index"), dot_git.join("index"))?;
            if selection.is_none() {
                fs::write(dot_git.join("objects/info/alternates"), repo.objects().as_os_str().as_encoded_bytes())?;
                let shallow = if_present(crate::repo::read_small(&repo.common.join("shallow")))?;
                shallow.into_iter().try_for_each(|ids| fs::write(dot_git.join("shallow"), ids))?;
            }
            std::io::Result::Ok(())
        };
        write().map_err(Error::doing("prepare the checkout's git folder"))?;
        if selection.is_some() {
            // Git would make the pack beside the repository's objects and rename it, which fails across disks.
            let pack = self
                .objects
                .git(&["pack-objects", "--quiet", "--revs", "--stdout"])
                .input(format!("{commit}\n"))
                .bytes()?;
            self.git(&["index-pack", "--stdin"])
                .env("GIT_OBJECT_DIRECTORY", dot_git.join("objects"))
                .input(pack)
                .run()?;
        }
        Ok(())
    }

    /// Copies in the ignored files that the policy names. No link is followed, in the owner's tree or in this one.
    pub fn copy_in(&self, paths: &[String]) -> Result<()> {
        let top = &self.objects.repo.top;
        let mut pending: Vec<PathBuf> = paths.iter().map(Into::into).collect();
        while let Some(path) = pending.pop() {
            let (from, to) = (top.join(&path), self.tree.join(&path));
            let is_linked = |root: &Path| path.ancestors().any(|part| root.join(part).is_symlink());
            let copied = match from.symlink_metadata() {
                _ if is_linked(top) || is_linked(&self.tree) => Ok(()),
                Ok(found) if found.is_dir() => fs::read_dir(from)
                    .map(|entries| pending.extend(entries.flatten().map(|entry| path.join(entry.file_name())))),
                Ok(found) if found.is_file() && !to.exists() => {
                    to.parent().into_iter().try_for_each(fs::create_dir_all).and_then(|()| fs::copy(from, to).map(drop))
                }
                // A teammate's optional file is no reason to stop.
                _ => Ok(()),
            };
            copied.map_err(Error::doing(format_args!("copy {} into the checkout", path.display())))?;
        }
        Ok(())
    }

    pub fn prepared(&self, base: &str, boundary: &Boundary) -> Result<Prepared> {
        self.survey(base, boundary).map(|survey| Prepared { files: survey.fingerprints(), ignored: survey.ignored })
    }

    /// Git would wait for ever to read its rules from a pipe. One holds nothing, so nothing is lost with it.
    fn remove_piped_rules(&self) {
        let mut folders = vec![self.tree.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let is_rules = [".gitignore", ".gitattributes"].iter().any(|name| entry.file_name() == *name);
                match entry.file_type() {
                    Ok(kind) if kind.is_dir() => folders.push(entry.path()),
                    Ok(_) if is_rules && entry.metadata().is_ok_and(|found| found.is_pipe()) => {
                        drop(remove_tree(&entry.path()))
                    }
                    _ => {}
                }
            }
        }
    }

    fn survey(&self, base: &str, boundary: &Boundary) -> Result<Survey> {
        self.remove_piped_rules();
        // Looking into a submodule would start git on config that the agent wrote.
        let status = self.git(&STATUS).args(["--ignore-submodules=all"]).bytes()?;
        Survey::take(&self.tree, &status, &mut Ignores::new(self.objects, base, ""), None, boundary)
    }

    pub fn snapshot(
        &self,
        base: &str,
        selection: &Selection,
        boundary: &Boundary,
        prepared: &mut Prepared,
    ) -> Result<Snapshot> {
        let survey = self.survey(base, boundary)?;
        let (mut breaches, mut gone, mut present) = (Vec::new(), Vec::new(), Vec::new());
        let mut left_out: Vec<_> = survey.ignored.difference(&prepared.ignored).cloned().collect();
        let changed: Vec<_> = survey.since(&prepared.files).collect();
        for (path, found) in changed {
            // Git refuses to hold these names, so no diff would show them.
            let unheld = path::oddity(path).filter(|why| why.contains("git's own"));
            match found.unfit.or(unheld) {
                _ if found.ignored => match boundary.refuses(path) {
                    Some(refusal) => breaches.push(refusal),
                    None => left_out.push(path.to_owned()),
                },
                Some(why) => breaches.push(breach(BreachKind::Unfit, path, why)),
                None if found.fingerprint == GONE => gone.push(&found.name),
                None => present.push(&found.name),
            }
            // From now on it is the builder's, even if it comes to be as it was.
            if !found.ignored {
                prepared.files.remove(path);
            }
        }
        left_out.truncate(LISTED_ENTRIES);
        if present.len() > CHANGED_FILES {
            breaches.push(breach(
                BreachKind::Unfit,
                ROOT,
                format!("has more than {CHANGED_FILES} new or changed files"),
            ));
            present.clear();
        }
        // The survey passes over submodules, so one that was removed with its entry there is looked for apart.
        let has_entry = gone.iter().chain(&present).any(|name| **name == b".gitmodules");
        let missing = has_entry.then(|| self.git(&["ls-files", "--deleted", "--stage", "-z"]).bytes()).transpose()?;
        let removed = Vec::from_iter(submodules(&missing.unwrap_or_default()).map(<[u8]>::to_vec));
        gone.extend(&removed);
        for (names, how) in [(gone, &["--force-remove"][..]), (present, &["--add", "--replace"])] {
            if !names.is_empty() {
                self.git(&["update-index"]).args(how).args(["-z", "--stdin"]).input(joined(names)).run()?;
            }
        }
        let seen = self.git(&["write-tree"]).text()?;
        let Some(patterns) = selection else { return Ok(Snapshot { tree: seen, breaches, left_out }) };
        let deltas = self.objects.deltas(&self.selected(base, patterns)?, &seen)?;
        let tree = self.objects.make_tree(Some(base), deltas.into_iter().map(|delta| delta.entry))?;
        Ok(Snapshot { tree, breaches, left_out })
    }
}
