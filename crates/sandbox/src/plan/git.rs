//! Finds a folder's repository, and the files in it that make git run commands.
//!
//! This reads the files itself: a run may have written them, so git must not act on them outside a sandbox.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use super::trace::{entries, read_settings};

/// Bounds the search through submodules and included files, which a run could nest without end.
const MAX_DEPTH: usize = 8;
/// Palfrey's own folder in a repository.
pub const JOURNAL: &str = "palfrey";

pub struct Repository {
    /// The top of the working tree. For a bare repository it is `common`.
    pub top: PathBuf,
    /// Holds the objects, refs, config and hooks of all its worktrees.
    pub common: PathBuf,
}

/// The repositories that the real path `folder` is, and belongs to. A run can make it look like either, or damage one,
/// so neither rules the other out. One that spans the home folder isn't a project's.
pub fn find(folder: &Path, home: &Path) -> impl Iterator<Item = Repository> + use<> {
    let bare = is_git_folder(folder).then(|| Repository { top: folder.into(), common: folder.into() });
    bare.into_iter().chain(enclosing(folder, home))
}

fn enclosing(folder: &Path, home: &Path) -> Option<Repository> {
    let mut candidates = folder.ancestors().take_while(|&top| top == folder || !home.starts_with(top));
    let (top, found) = candidates.find_map(|top| Some((top, fs::symlink_metadata(top.join(".git")).ok()?)))?;
    let common = if found.is_dir() { top.join(".git") } else { linked_from(top).filter(|git| is_git_folder(git))? };
    (!folder.starts_with(&common)).then(|| Repository { top: top.into(), common })
}

/// Follows a `.git` file only to a repository that points back. A run can forge the file, but not the way back.
fn linked_from(top: &Path) -> Option<PathBuf> {
    let pointer = read_settings(&top.join(".git"))?;
    let target = top.join(pointer.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    match target.parent().filter(|parent| parent.ends_with("worktrees")) {
        Some(worktrees) if linked_worktree(&target)? == top => worktrees.parent().map(Path::to_owned),
        _ => (submodule_worktree(&target)? == top).then_some(target),
    }
}

fn linked_worktree(record: &Path) -> Option<PathBuf> {
    record.join(read_settings(&record.join("gitdir"))?.trim()).parent()?.canonicalize().ok()
}

fn submodule_worktree(git_folder: &Path) -> Option<PathBuf> {
    git_folder.join(values(&git_folder.join("config"), "core", "worktree").pop()?).canonicalize().ok()
}

pub fn is_git_folder(folder: &Path) -> bool {
    (folder.join("HEAD").is_file() && folder.join("objects").is_dir() && folder.join("refs").is_dir())
        || !values(&folder.join("config"), "core", "repositoryformatversion").is_empty()
}

/// Collects what must not change in a repository, whether it exists or not.
pub struct Settings<'a> {
    pub home: &'a Path,
    /// Whether the run works in a worktree. The records of the others are closed altogether.
    pub works_in: &'a dyn Fn(&Path) -> bool,
    pub paths: Vec<PathBuf>,
}

impl Settings<'_> {
    pub fn add(&mut self, repository: &Repository) {
        self.add_repository(&repository.common, &repository.top, 0);
    }

    fn add_repository(&mut self, common: &Path, top: &Path, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        self.paths.extend(["config", "config.worktree", "hooks", "commondir", JOURNAL].map(|name| common.join(name)));
        self.paths.extend(named_by(&common.join("config"), top, self.home));
        self.add_pointer(top);
        for record in entries(&common.join("worktrees"), FileType::is_dir) {
            match linked_worktree(&record).filter(|worktree| (self.works_in)(worktree)) {
                Some(worktree) => {
                    self.paths.extend(["commondir", "gitdir", "config.worktree"].map(|name| record.join(name)));
                    self.add_pointer(&worktree);
                    self.add_modules(&record.join("modules"), depth + 1);
                }
                None => self.paths.push(record),
            }
        }
        self.add_modules(&common.join("modules"), depth + 1);
        for submodule in values(&top.join(".gitmodules"), "submodule", "path") {
            let inner = top.join(submodule);
            if inner != top && inner.join(".git").is_dir() {
                self.add_repository(&inner.join(".git"), &inner, depth + 1);
            }
        }
    }

    fn add_pointer(&mut self, top: &Path) {
        let pointer = top.join(".git");
        if pointer.is_file() {
            self.paths.push(pointer);
        }
    }

    fn add_modules(&mut self, folder: &Path, depth: usize) {
        for module in entries(folder, FileType::is_dir) {
            if module.join("config").is_file() {
                let top = submodule_worktree(&module).unwrap_or_else(|| module.clone());
                self.add_repository(&module, &top, depth);
            } else if depth < MAX_DEPTH {
                self.add_modules(&module, depth + 1);
            }
        }
    }
}

/// The hooks folder and further config files that `config` names. A relative hooks folder starts at `top`.
pub fn named_by(config: &Path, top: &Path, home: &Path) -> Vec<PathBuf> {
    let locate = |base: &Path, value: &str| value.strip_prefix("~/").map_or(base.join(value), |rest| home.join(rest));
    let mut named = Vec::new();
    let mut pending = vec![config.to_owned()];
    for _ in 0..MAX_DEPTH * MAX_DEPTH {
        let Some(file) = pending.pop() else { break };
        let Ok(real) = file.canonicalize() else { continue };
        named.extend(values(&real, "core", "hookspath").iter().map(|value| locate(top, value)));
        for value in values(&real, "include", "path") {
            let included = locate(file.parent().unwrap_or(top), &value);
            pending.push(included.clone());
            named.push(included);
        }
    }
    named
}

/// The values of `key` in every section whose name starts with `section`.
fn values(config: &Path, section: &str, key: &str) -> Vec<String> {
    let mut inside = false;
    let mut found = Vec::new();
    for line in read_settings(config).unwrap_or_default().lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            inside = header.to_ascii_lowercase().starts_with(section);
        } else if let Some((name, value)) = line.split_once('=')
            && inside
            && name.trim().eq_ignore_ascii_case(key)
        {
            let value = value.trim();
            let text = match value.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => value.split(['#', ';']).next().map(str::trim),
            };
            found.extend(text.filter(|text| !text.is_empty()).map(str::to_owned));
        }
    }
    found
}
