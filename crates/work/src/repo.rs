//! Finding a repository and naming paths in it. This starts no process, because a hook does it on every tool call.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::time::UNIX_EPOCH;

use palfrey_os::{Facts, Opening, Real};
use palfrey_proof::keys::digest;
use palfrey_protocol::{Error, Result};
use palfrey_rules::path;

#[derive(Clone, Debug, PartialEq)]
pub struct Repo {
    /// The top of this working tree.
    pub top: PathBuf,
    /// The git folder that all of its working trees share.
    pub common: PathBuf,
    /// Git's name for this working tree, or empty for the main one.
    pub worktree: String,
    /// The folder in which it was found, from the top.
    pub folder: String,
    /// Stays the same when the repository is moved, and differs for a copy or a new clone.
    pub identity: String,
}

impl Repo {
    pub fn at(folder: &Path) -> Result<Self> {
        Self::find(folder)?.ok_or_else(|| {
            Error::invalid(format!("{} is not in a git repository.", folder.display()))
                .hint("Go to one, or make one with `git init` and a first commit.")
        })
    }

    pub fn find(folder: &Path) -> Result<Option<Self>> {
        let unusable = |cause| Error::invalid(format!("Can't use {}: {cause}.", folder.display()));
        let folder = folder.real().map_err(unusable)?;
        let Some((top, git_dir)) = folder.ancestors().find_map(|top| Some((top, git_dir(top)?))) else {
            return Ok(None);
        };
        let (common, worktree) = match read_small(&git_dir.join("commondir")) {
            Ok(relative) => {
                (git_dir.join(relative.trim()), git_dir.file_name().unwrap_or_default().display().to_string())
            }
            Err(_) => (git_dir, String::new()),
        };
        let common = common.real().map_err(unusable)?;
        let found = common.metadata().map_err(unusable)?;
        // An inode's number alone is soon used again, so without a time of birth only the path can tell.
        let identity = match found.created().ok().and_then(|born| born.duration_since(UNIX_EPOCH).ok()) {
            Some(born) => digest(format!("{} {}", found.identity(), born.as_nanos())),
            None => digest(common.as_os_str().as_encoded_bytes()),
        };
        let inside = folder.strip_prefix(top).unwrap_or(&folder).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        Ok(Some(Self { top: top.to_owned(), common, worktree, folder: inside, identity: identity[..24].to_owned() }))
    }

    /// The repository of a project's folder. One that spans the owner's home holds dotfiles, and is no project's.
    pub fn of_project(folder: &Path, home: &Path) -> Option<Self> {
        Self::find(folder).ok()?.filter(|repo| !home.starts_with(&repo.top))
    }

    /// The main working tree, which stands for all of them in lists.
    pub fn project(&self) -> &Path {
        self.common.parent().filter(|_| self.common.ends_with(".git")).unwrap_or(&self.top)
    }

    /// Where git has recorded that a linked working tree's `.git` file is.
    pub(crate) fn way_back(&self, worktree: &str) -> Option<PathBuf> {
        let record = self.common.join("worktrees").join(worktree);
        Some(record.join(read_small(&record.join("gitdir")).ok()?.trim()))
    }

    /// Another of its working trees, if that still exists.
    pub(crate) fn sibling(&self, worktree: &str) -> Option<Self> {
        let top = match worktree {
            _ if worktree == self.worktree => self.top.clone(),
            "" => self.project().to_owned(),
            name => self.way_back(name)?.parent()?.to_owned(),
        };
        Self::find(&top).ok()?.filter(|found| found.common == self.common && found.worktree == worktree)
    }

    /// The one spelling of a path that a person typed in the folder where this was found.
    pub fn locate(&self, typed: &str, home: &Path) -> Result<String> {
        let typed = typed.trim();
        let full = typed.strip_prefix("~/").map_or_else(|| typed.into(), |rest| home.join(rest));
        if !full.is_absolute() {
            return path::clean(typed, &self.folder);
        }
        // The way to the repository may have links in it. What follows is taken as it was typed.
        let mut ways: Vec<_> = full.ancestors().collect();
        ways.reverse();
        let inside = ways.into_iter().find_map(|way| {
            let entered = way.real().ok()?.strip_prefix(&self.top).ok()?.to_owned();
            Some(Path::new(".").join(entered).join(full.strip_prefix(way).ok()?))
        });
        let outside = || Error::invalid(format!("{typed:?} is outside the repository, {}.", self.top.display()));
        path::clean(&inside.ok_or_else(outside)?.to_string_lossy().replace(MAIN_SEPARATOR, "/"), "")
    }

    /// The files that a run needs to read its history.
    pub(crate) fn objects(&self) -> PathBuf {
        self.common.join("objects")
    }

    /// The owner's own files, which a private checkout stands in for. A home folder can't be hidden.
    pub fn folders(&self, home: &Path) -> Vec<PathBuf> {
        let all = [&self.top, self.project(), &self.common];
        all.into_iter().filter(|folder| !home.starts_with(folder)).map(Path::to_owned).collect()
    }
}

/// One of git's own files, for which a run may have put a link, a pipe or something huge.
pub(crate) fn read_small(path: &Path) -> io::Result<String> {
    const MOST_BYTES: u64 = 16 << 20;
    let file = fs::File::options().read(true).warily().open(path)?;
    if file.metadata()?.is_file() {
        io::read_to_string(file.take(MOST_BYTES))
    } else {
        Err(io::Error::other("it is not a file"))
    }
}

fn git_dir(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    let folder = match dot_git.metadata().ok()? {
        found if found.is_dir() => dot_git,
        found if found.is_file() => top.join(read_small(&dot_git.real().ok()?).ok()?.strip_prefix("gitdir:")?.trim()),
        _ => return None,
    };
    folder.join("HEAD").exists().then_some(folder)
}

/// Where a write to this path would really go, though it needn't exist yet.
pub(crate) fn destination(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let (mut real, mut links) = (PathBuf::new(), 0);
    let mut pending: Vec<PathBuf> = path.iter().rev().map(Into::into).collect();
    while let Some(part) = pending.pop() {
        match part.components().next() {
            Some(Component::ParentDir) => _ = real.pop(),
            Some(Component::CurDir) | None => {}
            Some(_) => {
                real.push(part);
                if let Some(target) = fs::read_link(&real).ok().filter(|_| links < MOST_LINKS) {
                    real.pop();
                    links += 1;
                    pending.extend(target.iter().rev().map(Into::into));
                }
            }
        }
    }
    real
}

/// A file's name as text. Bytes that aren't text become U+FFFD and their value, so that no two names read the same.
pub(crate) fn spelled(bytes: &[u8]) -> String {
    let chunk = |chunk: std::str::Utf8Chunk| {
        chunk.valid().to_owned() + &String::from_iter(chunk.invalid().iter().map(|byte| format!("\u{fffd}{byte:02x}")))
    };
    bytes.utf8_chunks().map(chunk).collect()
}
