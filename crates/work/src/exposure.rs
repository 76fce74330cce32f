//! Repositories whose git folder a run could write. Palfrey calls git on them outside any sandbox, where a link would
//! have git read or write the owner's files, and a setting would have it run a command.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use palfrey_disk::{create_once, entries, make_dir, read_text, write_atomic};
use palfrey_os::files::name_from;
use palfrey_os::{Facts, Real};
use palfrey_proof::keys::digest;
use palfrey_protocol::{Code, Error, Result, clip};

use crate::git::{Git, fields, submodules};
use crate::{Repo, Site, words};

/// The settings that `git init`, `clone` and everyday use write, less their subsections. None makes git run anything.
/// Palfrey overrides `core.hookspath` and `core.worktree`.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "core.repositoryformatversion", "core.filemode", "core.bare", "core.logallrefupdates", "core.ignorecase",
    "core.precomposeunicode", "core.symlinks", "core.autocrlf", "core.eol", "core.hookspath", "extensions.objectformat",
    "user.name", "user.email", "remote.url", "remote.fetch", "branch.remote", "branch.merge", "branch.rebase",
    "branch.vscode-merge-base", "submodule.url", "submodule.active", "lfs.repositoryformatversion", "lfs.access",
    "init.defaultbranch", "pull.rebase", "pull.ff", "push.default", "push.autosetupremote", "commit.gpgsign",
    "core.worktree", "core.sparsecheckout", "core.sparsecheckoutcone", "remote.promisor", "remote.partialclonefilter",
    "remote.tagopt", "remote.gh-resolved", "branch.pushremote", "user.signingkey",
];

/// In the data folder.
pub const MARKS: &str = "exposed";

fn marks(site: &Site) -> PathBuf {
    site.data.join(MARKS)
}

/// It holds the identity of the repository that the folder first belonged to, whose settings the sandbox guards.
fn mark_of(site: &Site, folder: &Path) -> PathBuf {
    marks(site).join(digest(folder.as_os_str().as_encoded_bytes()))
}

fn trust_of(site: &Site, repo: &Repo) -> PathBuf {
    marks(site).join(format!("trusted-{}", repo.identity))
}

/// Remembers for good that runs are given this real path to write.
pub fn note(site: &Site, folder: &Path) -> Result<()> {
    if mark_of(site, folder).exists() || !folder.is_dir() {
        return Ok(());
    }
    make_dir(&marks(site))?;
    let Some(repo) = Repo::of_project(folder, &site.home) else { return create_once(&mark_of(site, folder), "") };
    // The first of these stays with the repository when that is moved.
    [repo.identity.as_ref(), folder]
        .into_iter()
        .try_for_each(|place| create_once(&mark_of(site, place), &repo.identity))
}

/// Adds one data folder's marks to another's. Each keeps its time, which says what a run can't have changed.
pub fn copy_marks(from: &Path, to: &Path) -> Result<()> {
    for mark in entries(&from.join(MARKS))? {
        let copy = to.join(MARKS).join(mark.file_name());
        if !copy.exists() {
            make_dir(&to.join(MARKS))?;
            write_atomic(&copy, read_text(&mark.path())?.unwrap_or_default())?;
            let made = mark.metadata().and_then(|found| found.modified());
            made.and_then(|made| fs::File::options().write(true).open(&copy)?.set_modified(made))
                .map_err(Error::doing("copy a mark"))?;
        }
    }
    Ok(())
}

/// The links and pipes where git reads or writes.
fn oddities(common: &Path) -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(common.join(&folder)).into_iter().flatten().flatten() {
            let (Ok(kind), path) = (entry.file_type(), folder.join(entry.file_name())) else { continue };
            // No run can change the first three. The others grow with the history, and git only renames files into them.
            let is_guarded = ["hooks", "config", "palfrey"].iter().any(|name| path == Path::new(name));
            // Git appends to a reflog, of any name.
            let is_bulk = !path.starts_with("logs")
                && !path.ends_with("objects/info")
                && (path.ends_with("hooks")
                    || ["objects", "lfs", "refs/palfrey", "rr-cache"].iter().any(|name| folder.ends_with(name)));
            if is_guarded || kind.is_file() || path.ends_with("fsmonitor--daemon.ipc") {
                continue;
            } else if !kind.is_dir() {
                let target = fs::read_link(entry.path()).map(|target| format!("a link to {}", target.display()));
                found.push(format!("{} is {}", path.display(), target.unwrap_or("not a file".into())));
            } else if !is_bulk {
                pending.push(path);
            }
        }
    }
    found
}

fn settings(site: &Site, repo: &Repo) -> Result<Vec<String>> {
    let config = repo.common.join("config");
    if !config.symlink_metadata().is_ok_and(|found| found.is_file()) {
        return Ok(vec!["config is not a file".into()]);
    }
    let listed = Git::unconfigured(&site.data, &["config", "--no-includes", "--list", "-z", "--file"]).args([config]);
    let doubt = |entry: &[u8]| {
        let entry = String::from_utf8_lossy(entry);
        let (key, value) = entry.split_once('\n').unwrap_or((&entry, ""));
        let plain = format!("{}.{}", key.split('.').next()?, key.rsplit('.').next()?);
        (!HARMLESS.contains(&&*plain)).then(|| format!("config sets {key} to {value:?}"))
    };
    Ok(fields(&listed.bytes()?).filter_map(doubt).collect())
}

/// The marks that bear on it, each with the second in which it was made.
fn marked(site: &Site, repo: &Repo) -> Result<Vec<(String, u64)>> {
    let mut marked = Vec::from_iter(repo.top.starts_with(&site.tasks).then(|| (String::new(), 0)));
    if marks(site).exists() {
        for mark in repo.top.ancestors().chain([repo.identity.as_ref()]).map(|place| mark_of(site, place)) {
            let made = || fs::metadata(&mark).and_then(|it| it.modified()).ok()?.duration_since(UNIX_EPOCH).ok();
            marked.extend(read_text(&mark)?.map(|guarded| (guarded, made().map_or(0, |it| it.as_secs()))));
        }
    }
    Ok(marked)
}

/// A run can forge the way to another's git folder, but not the way back from it.
fn is_at_home(repo: &Repo) -> bool {
    let is_submodule = || repo.top.ancestors().any(|outer| repo.common.starts_with(outer.join(".git/modules")));
    let leads_back = || repo.way_back(&repo.worktree)?.real().ok().filter(|to| *to == repo.top.join(".git"));
    repo.common == repo.top.join(".git") || is_submodule() || leads_back().is_some()
}

/// What a run may have put there, in words.
fn doubts(site: &Site, repo: &Repo) -> Result<BTreeSet<String>> {
    let marked = marked(site, repo)?;
    if marked.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut doubts = BTreeSet::from_iter(oddities(&repo.common));
    if let Some(since) = marked.iter().filter(|(guarded, _)| *guarded != repo.identity).map(|(_, at)| *at).min() {
        doubts.extend((!is_at_home(repo)).then(|| format!("it leads to {}", repo.common.display())));
        if !repo.common.join("config").symlink_metadata().is_ok_and(|found| found.changed_at() < since) {
            doubts.extend(settings(site, repo)?);
        }
    }
    Ok(doubts)
}

/// For a call of git that enters each repository which the index names.
pub(crate) fn check_submodules(site: &Site, repo: &Repo) -> Result<()> {
    if marked(site, repo)?.is_empty() {
        return Ok(());
    }
    let listed = repo.git(&["ls-files", "--stage", "-z"]).bytes()?;
    for top in submodules(&listed).map(|name| repo.top.join(name_from(name))).filter(|top| top.is_dir()) {
        if let Some(inner) = Repo::find(&top)?.filter(|inner| inner.top != repo.top && inner.top.starts_with(&repo.top))
        {
            check(site, &inner).and_then(|()| check_submodules(site, &inner))?;
        }
    }
    Ok(())
}

pub(crate) fn check(site: &Site, repo: &Repo) -> Result<()> {
    let mut doubts = doubts(site, repo)?;
    if !doubts.is_empty() {
        let trusted = read_text(&trust_of(site, repo))?.unwrap_or_default();
        doubts.retain(|doubt| !trusted.contains(&digest(doubt)));
    }
    if doubts.is_empty() {
        return Ok(());
    }
    let (top, listed) = (repo.top.display(), words::listed(doubts.iter().map(|it| clip(it, 200))));
    Err(Error::new(
        Code::Forbidden,
        format!("A run could write the git folder of {top}, and may have changed it: {listed}."),
    )
    .hint(
        "Git would obey that outside any sandbox. Undo it, or if it is your own doing, run `palfrey work trust` there.",
    ))
}

/// Takes all that [`check`] objects to now as the owner's own, if they agree to it.
pub fn trust(
    site: &Site,
    repo: &Repo,
    agrees: impl FnOnce(&BTreeSet<String>) -> Result<()>,
) -> Result<BTreeSet<String>> {
    let doubts = doubts(site, repo)?;
    if !doubts.is_empty() {
        agrees(&doubts)?;
        make_dir(&marks(site))?;
        write_atomic(&trust_of(site, repo), String::from_iter(doubts.iter().map(|doubt| digest(doubt) + "\n")))?;
    }
    Ok(doubts)
}
