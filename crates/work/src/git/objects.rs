//! Commits, trees and blobs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use palfrey_os::files::name_from;
use palfrey_protocol::limits::LISTED_ENTRIES;
use palfrey_protocol::{Code, Error, FileKind, PathChange, Result};
use palfrey_rules::boundary::Boundary;
use palfrey_rules::policy::{self, Policy};
use palfrey_rules::short;
use tempfile::TempDir;

use super::{Git, OWN_CONFIG, fields, joined, make_folder, uses_sha256};
use crate::repo::spelled;
use crate::{Repo, Site};

const BARE: &str = "[core]\nbare = true\n";

pub struct Objects<'a> {
    pub repo: &'a Repo,
    folder: PathBuf,
    /// Set if new objects are to go here, and not into the repository.
    scratch: Option<TempDir>,
}

/// One line of git's raw diff.
pub struct Delta {
    pub path: Vec<u8>,
    pub renamed_from: Option<Vec<u8>>,
    pub before: Option<FileKind>,
    pub after: Option<FileKind>,
    /// What `update-index --index-info` takes to make this change.
    pub entry: Vec<u8>,
}

impl Delta {
    pub fn change(&self, boundary: &Boundary) -> PathChange {
        let path = spelled(&self.path);
        PathChange { protected: boundary.protects(&path), path, before: self.before, after: self.after }
    }
}

impl<'a> Objects<'a> {
    pub fn of(site: &Site, repo: &'a Repo) -> Result<Self> {
        let folder = site.data.join("git").join(if uses_sha256(repo) { "sha256" } else { "sha1" });
        Ok(Self { repo, folder: make_folder(repo, &folder, &format!("{OWN_CONFIG}{BARE}"))?, scratch: None })
    }

    /// For one who only looks: it needs no folder of Palfrey's, and writes nothing to the repository.
    pub fn borrowed(repo: &'a Repo) -> Result<Self> {
        let scratch = tempfile::tempdir().map_err(Error::doing("make a temp folder"))?;
        let (folder, info) = (make_folder(repo, scratch.path(), BARE)?, scratch.path().join("objects/info"));
        palfrey_disk::make_dir(&info)?;
        std::fs::write(info.join("alternates"), repo.objects().as_os_str().as_encoded_bytes())
            .map_err(Error::doing("write to a temp folder"))?;
        Ok(Self { repo, folder, scratch: Some(scratch) })
    }

    /// A private copy of all that a diff of these commits reads. Git takes a stored object's name on trust, and a run in
    /// place can store any bytes under it, but each copy is named anew by its bytes. So a false one is missing there.
    pub(super) fn verified(&self, from: &str, to: &str) -> Result<Self> {
        let named =
            self.git(&["rev-parse", from, to, &format!("{from}^{{tree}}"), &format!("{to}^{{tree}}")]).text()?;
        let raw = self.git(&["diff-tree", "-r", "-t", "-z", "--raw", "--no-renames", from, to]).bytes()?;
        let mut ids = named + "\n";
        for head in fields(&raw).step_by(2).map(String::from_utf8_lossy) {
            let words = Vec::from_iter(head.trim_start_matches(':').split(' '));
            let sides = words.iter().zip(words.iter().skip(2)).take(2);
            ids.extend(sides.filter(|(mode, _)| !["000000", "160000"].contains(mode)).map(|(_, id)| format!("{id}\n")));
        }
        let scratch = tempfile::tempdir_in(&self.folder).map_err(Error::doing("make a scratch folder"))?;
        palfrey_disk::make_dir(&scratch.path().join("objects/pack"))?;
        let folder = make_folder(self.repo, scratch.path(), &format!("{BARE}fsync = none\n"))?;
        let copy = Self { repo: self.repo, folder, scratch: Some(scratch) };
        let pack =
            self.git(&["pack-objects", "--quiet", "--stdout", "--window=0", "--compression=0"]).input(ids.clone());
        pack.pipe_into(copy.git(&["index-pack", "--stdin"]))?;
        match copy.git(&["cat-file", "--batch-check"]).input(ids).text()?.lines().find(|it| it.ends_with("missing")) {
            None => Ok(copy),
            Some(line) => {
                Err(Error::new(Code::Tampered, format!("Git's object {} is not what its name says.", short(line)))
                    .hint("A run may have replaced it. `git fsck` names each such object."))
            }
        }
    }

    pub fn git(&self, args: &[&str]) -> Git {
        let git = Git::own(self.repo, &self.folder, None, args);
        if self.scratch.is_some() { git.env("GIT_OBJECT_DIRECTORY", self.folder.join("objects")) } else { git }
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(older == newer || self.git(&["merge-base", "--is-ancestor", older, newer]).text_if_any()?.is_some())
    }

    pub fn has(&self, commit: &str) -> Result<bool> {
        Ok(self.git(&["cat-file", "-e", commit]).text_if_any()?.is_some())
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.git(&["rev-parse", &format!("{commit}^{{tree}}")]).text()
    }

    pub fn parent_of(&self, commit: &str) -> Result<String> {
        self.git(&["rev-parse", &format!("{commit}^")]).text()
    }

    /// The commits that `head` has and `other` lacks.
    pub fn beyond(&self, other: &str, head: &str) -> Result<Vec<String>> {
        Ok(self.git(&["rev-list", &format!("{other}..{head}")]).text()?.lines().map(str::to_owned).collect())
    }

    /// The commits on `head`'s own line since `other` that change this path, oldest first.
    pub fn touching(&self, other: &str, head: &str, path: &str) -> Result<Vec<String>> {
        let listed = self.git(&["rev-list", "--first-parent", "--reverse", &format!("{other}..{head}"), "--", path]);
        Ok(listed.text()?.lines().map(str::to_owned).collect())
    }

    /// The files in which the change leaves a marker of the kind that [`Self::replay`] writes.
    pub fn with_conflict_markers(&self, base: &str, commit: &str) -> Result<Vec<String>> {
        const MARKER: &str = "^(<{7,8}|>{7,8}) [0-9a-f]{40}";
        let touched = self.raw_diff(&["--no-renames", "-G", MARKER, base, commit], vec![])?;
        if touched.is_empty() {
            return Ok(vec![]);
        }
        let paths = touched.iter().take(LISTED_ENTRIES).map(|delta| name_from(&delta.path));
        let found = self.git(&["grep", "-zlE", MARKER, commit, "--"]).args(paths).attempt()?.stdout;
        Ok(fields(&found).map(|named| spelled(&named[commit.len() + 1..])).collect())
    }

    /// The commits from `base` to `head`, oldest first, or None if `head` doesn't follow from `base`.
    pub fn commits(&self, base: &str, head: &str) -> Result<Option<Vec<String>>> {
        if base == head {
            return Ok(Some(vec![]));
        }
        let listed =
            self.git(&["rev-list", "--reverse", "--topo-order", "--parents", &format!("{base}..{head}")]).text()?;
        let follows = listed.lines().any(|line| line.split(' ').skip(1).any(|parent| parent == base));
        Ok(follows.then(|| listed.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()))
    }

    /// A rename is a deletion and a creation.
    pub fn deltas(&self, from: &str, to: &str) -> Result<Vec<Delta>> {
        self.raw_diff(&["--no-renames", from, to], vec![])
    }

    /// The old path of each file that was moved.
    pub fn renames(&self, from: &str, to: &str) -> Result<BTreeMap<String, String>> {
        let moves = self.raw_diff(&["-M", "--diff-filter=R", from, to], vec![])?.into_iter();
        Ok(moves.filter_map(|delta| Some((spelled(&delta.path), spelled(&delta.renamed_from?)))).collect())
    }

    /// What each commit changes against each of its parents.
    pub fn steps(&self, commits: &[String]) -> Result<Vec<Delta>> {
        let input = commits.iter().flat_map(|commit| [commit, "\n"]).collect::<String>();
        self.raw_diff(&["--no-renames", "--stdin", "--no-commit-id", "-m", "--root"], input.into())
    }

    pub(super) fn raw_diff(&self, args: &[&str], input: Vec<u8>) -> Result<Vec<Delta>> {
        let output = self
            .git(&["diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none"])
            .args(args)
            .input(input)
            .bytes()?;
        parse_raw(&output)
    }

    /// The files of a commit, each with its path and its line for `update-index --index-info`.
    pub fn entries(&self, commit: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let listed = self.git(&["ls-tree", "-r", "-z", commit]).bytes()?;
        let entry = |line: &[u8]| Some((spelled(line.splitn(2, |&byte| byte == b'\t').nth(1)?), line.to_vec()));
        Ok(fields(&listed).filter_map(entry).collect())
    }

    /// The tree that these entries make, on top of `start` if there is one.
    pub fn make_tree(&self, start: Option<&str>, entries: impl IntoIterator<Item = Vec<u8>>) -> Result<String> {
        let scratch = tempfile::tempdir_in(&self.folder).map_err(Error::doing("make a scratch index"))?;
        let git = |args: &[&str]| self.git(args).env("GIT_INDEX_FILE", scratch.path().join("index"));
        start.iter().try_for_each(|start| git(&["read-tree", start]).run())?;
        git(&["update-index", "-z", "--index-info"]).input(joined(entries)).run()?;
        git(&["write-tree"]).text()
    }

    /// A commit in the owner's name.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let (name, email) = self.repo.author()?;
        let mut git = self.git(&["commit-tree", tree]).args(parents.iter().flat_map(|parent| ["-p", parent]));
        for part in ["AUTHOR", "COMMITTER"] {
            git = git.env(&format!("GIT_{part}_NAME"), &name).env(&format!("GIT_{part}_EMAIL"), &email);
        }
        git.input(message.replace('\0', " ")).text()
    }

    /// The merged tree, and the paths in it that have conflict markers.
    pub fn merge(&self, ours: &str, theirs: &str) -> Result<(String, Vec<String>)> {
        let output =
            self.git(&["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs]).attempt()?;
        let mut parts = fields(&output.stdout).map(spelled);
        let tree = parts.next().filter(|_| matches!(output.status.code(), Some(0 | 1)));
        let tree =
            tree.ok_or_else(|| super::failure("merge-tree", &output).hint("Merging takes git 2.38 or later."))?;
        let mut conflicts: Vec<_> = parts.collect();
        // Some conflicts, such as a folder renamed two ways, belong to no one file.
        if conflicts.is_empty() && !output.status.success() {
            conflicts.push(palfrey_rules::path::ROOT.into());
        }
        Ok((tree, conflicts))
    }

    /// The tree of `onto` with one commit's own change, and conflict markers where that doesn't fit.
    pub fn replay(&self, commit: &str, onto: &str) -> Result<String> {
        // This makes the commit's parent the base of the merge, whatever has become of the branch.
        let stand_in = self.commit(&self.tree_of(onto)?, &[&format!("{commit}^")], "The branch\n")?;
        Ok(self.merge(&stand_in, commit)?.0)
    }

    /// The policy that judges work which starts from this commit.
    pub fn policy(&self, commit: &str) -> Result<Policy> {
        let bytes = self.blobs()?.read(commit, policy::FILE)?.unwrap_or_default();
        Policy::parse(&bytes, &format!("in commit {}", short(commit))).map_err(|error| {
            let hint = error.hint.clone().map_or(String::new(), |hint| hint + " ");
            error.hint(hint + "Commit the mended file.")
        })
    }
}

pub fn parse_raw(output: &[u8]) -> Result<Vec<Delta>> {
    let (mut parts, mut deltas) = (fields(output), Vec::new());
    while let Some(head) = parts.next() {
        deltas.push(delta(head, &mut parts).ok_or_else(|| Error::doing("read git's diff")("it has an unknown form"))?);
    }
    Ok(deltas)
}

fn delta<'a>(head: &[u8], parts: &mut impl Iterator<Item = &'a [u8]>) -> Option<Delta> {
    let head: Vec<_> = str::from_utf8(head).ok()?.strip_prefix(':')?.split(' ').collect();
    let [before, after, _, id, status] = head[..] else { return None };
    let renamed_from = if status.starts_with('R') { Some(parts.next()?.to_vec()) } else { None };
    let path = parts.next()?.to_vec();
    let entry = [format!("{after} {id}\t").as_bytes(), &path].concat();
    Some(Delta { path, renamed_from, before: kind(before), after: kind(after), entry })
}

fn kind(mode: &str) -> Option<FileKind> {
    match mode {
        "000000" => None,
        "100755" => Some(FileKind::Executable),
        "120000" => Some(FileKind::Symlink),
        "160000" => Some(FileKind::Submodule),
        _ => Some(FileKind::File),
    }
}
