//! Repositories whose git folder a run could write. Palfrey calls git on them outside any sandbox, where a link would
//! have git read or write the owner's files, and a setting would have it run a command.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use palfrey_disk::{create_once, make_dir, read_text, write_atomic};
use palfrey_proof::keys::digest;
use palfrey_protocol::{Code, Error, Result};

use crate::git::{Git, fields};
use crate::{Repo, Site, words};

/// The settings that `git init`, `clone` and everyday use write, less their subsections. None makes git run anything.
/// Palfrey overrides `core.hookspath`.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "core.repositoryformatversion", "core.filemode", "core.bare", "core.logallrefupdates", "core.ignorecase",
    "core.precomposeunicode", "core.symlinks", "core.autocrlf", "core.eol", "core.hookspath", "extensions.objectformat",
    "user.name", "user.email", "remote.url", "remote.fetch", "branch.remote", "branch.merge", "branch.rebase",
    "branch.vscode-merge-base", "submodule.url", "submodule.active", "lfs.repositoryformatversion", "lfs.access",
    "init.defaultbranch", "pull.rebase", "pull.ff", "push.default", "push.autosetupremote", "commit.gpgsign",
];

fn marks(site: &Site) -> PathBuf {
    site.data.join("exposed")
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
    [&repo.common, folder].into_iter().try_for_each(|place| create_once(&mark_of(site, place), &repo.identity))
}

/// The links and pipes where git reads or writes.
fn oddities(common: &Path) -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(common.join(&folder)).into_iter().flatten().flatten() {
            let (Ok(kind), path) = (entry.file_type(), folder.join(entry.file_name())) else { continue };
            // No run can change the first three. The others grow with the history, and git only renames files into them.
            let is_guarded = ["hooks", "config", "palfrey"].iter().any(|name| path == Path::new(name));
            let is_bulk = ["objects", "lfs", "refs/palfrey", "rr-cache"].iter().any(|name| folder.ends_with(name))
                && !path.ends_with("objects/info");
            if is_guarded || kind.is_file() || path.ends_with("fsmonitor--daemon.ipc") {
                continue;
            } else if !kind.is_dir() {
                let target = fs::read_link(entry.path()).map(|target| format!("a link to {}", target.display()));
                found.push(format!("{} is {}", path.display(), target.unwrap_or("not a file".into())));
            } else if !is_bulk && !path.ends_with("hooks") {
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

/// What a run may have put there, in words.
fn doubts(site: &Site, repo: &Repo) -> Result<BTreeSet<String>> {
    let mut marked = Vec::from_iter(repo.top.starts_with(&site.tasks).then(String::new));
    if marks(site).exists() {
        for place in repo.top.ancestors().chain([&*repo.common]) {
            marked.extend(read_text(&mark_of(site, place))?);
        }
    }
    if marked.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut doubts = BTreeSet::from_iter(oddities(&repo.common));
    if marked.iter().any(|guarded| *guarded != repo.identity) {
        let is_elsewhere = repo.common != repo.top.join(".git");
        doubts.extend(is_elsewhere.then(|| format!("it is in {}", repo.common.display())));
        doubts.extend(settings(site, repo)?);
    }
    Ok(doubts)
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
    let (top, listed) = (repo.top.display(), words::listed(doubts.iter().map(|it| &it[..it.floor_char_boundary(200)])));
    Err(Error::new(Code::Forbidden, format!("A run could write the git folder of {top}, and there {listed}.")).hint(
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
