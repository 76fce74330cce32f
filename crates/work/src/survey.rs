//! The real files of a working tree that differ from its last commit.
//!
//! Git's own word that a file is ignored is never taken: only the rules that held when work began count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use palfrey_os::Facts;
use palfrey_os::files::name_from;
use palfrey_proof::keys::digest;
use palfrey_protocol::limits::CHANGED_FILE_BYTES;
use palfrey_protocol::{Code, Error, Result};
use palfrey_rules::boundary::Boundary;
use palfrey_rules::policy::protects_within;

use crate::git::fields;
use crate::ignores::{Ignores, is_litter};
use crate::repo::spelled;

/// What git is asked, after the options that depend on whose tree it is.
pub const STATUS: [&str; 6] =
    ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching"];
/// A larger file is known by its size and times.
const HASHED_BYTES: u64 = 1 << 20;
const MOST_FILES: usize = 200_000;
pub const GONE: &str = "gone";

/// The fingerprint of each path.
pub type Fingerprints = BTreeMap<String, String>;

pub struct Differing {
    pub name: Vec<u8>,
    pub fingerprint: String,
    /// The rules ignore it, and it is here only because it is protected.
    pub ignored: bool,
    /// Why it can't be committed.
    pub unfit: Option<&'static str>,
}

#[derive(Default)]
pub struct Survey {
    pub files: BTreeMap<String, Differing>,
    /// The files and folders that were passed over as ignored, apart from tools' litter.
    pub ignored: BTreeSet<String>,
}

impl Survey {
    /// `status` is git's answer to [`STATUS`]. Inside its boundary, a builder may leave a file out of its change by
    /// ignoring it. Where the file then stays in the owner's tree, that takes a rule that has been `committed`.
    pub fn take(
        top: &Path,
        status: &[u8],
        ignores: &mut Ignores,
        mut committed: Option<Ignores>,
        boundary: &Boundary,
    ) -> Result<Self> {
        let mut survey = Self::default();
        let (mut untracked, mut newly_ignored) = (Vec::new(), BTreeSet::new());
        for (code, name) in fields(status).filter_map(|line| line.split_at_checked(3)) {
            let name = name.strip_suffix(b"/").unwrap_or(name);
            match code {
                b"?? " => untracked.push(name.to_vec()),
                b"!! " => {
                    untracked.push(name.to_vec());
                    newly_ignored.insert(name);
                }
                _ => {
                    survey.add(top, name, false);
                    // Git says nothing of a folder that has taken a file's place.
                    let path = name_from(name);
                    let is_folder = top.join(&path).is_dir() && !is_linked(top, Path::new(&path));
                    untracked.extend(is_folder.then(|| name.to_vec()));
                }
            }
        }
        while let Some(name) = untracked.pop() {
            let (path, real) = (spelled(&name), top.join(name_from(&name)));
            let Ok(found) = real.symlink_metadata() else { continue };
            let was_ignored = ignores.cover(&path, found.is_dir())?;
            let is_left_out = !was_ignored
                && boundary.refuses(&path).is_none()
                && committed
                    .as_mut()
                    .map_or(Ok(newly_ignored.contains(&*name)), |it| it.cover(&path, found.is_dir()))?;
            let ignored = was_ignored || is_left_out;
            let is_protected = match found.is_dir() {
                true => (is_left_out && committed.is_some()) || protects_within(&boundary.protected, &path),
                false => boundary.protects(&path),
            };
            if ignored && !is_protected {
                survey.ignored.extend((!is_litter(&path)).then_some(path));
                continue;
            }
            if !found.is_dir() || real.join(".git").symlink_metadata().is_ok() {
                survey.add(top, &name, ignored);
            } else if let Ok(entries) = fs::read_dir(&real) {
                untracked.extend(
                    entries.flatten().map(|entry| [&name[..], b"/", entry.file_name().as_encoded_bytes()].concat()),
                );
            } else {
                survey.add(top, &name, ignored);
            }
            if survey.files.len() + untracked.len() > MOST_FILES {
                let message = format!(
                    "{} has more than {MOST_FILES} files that are neither committed nor ignored.",
                    top.display()
                );
                return Err(
                    Error::new(Code::TooLarge, message).hint("Remove them, or commit a .gitignore that covers them.")
                );
            }
        }
        Ok(survey)
    }

    pub fn add(&mut self, top: &Path, name: &[u8], ignored: bool) {
        let (fingerprint, unfit) = inspect(top, name);
        self.files.insert(spelled(name), Differing { name: name.to_vec(), fingerprint, ignored, unfit });
    }

    pub fn fingerprints(&self) -> Fingerprints {
        self.files.iter().map(|(path, found)| (path.clone(), found.fingerprint.clone())).collect()
    }

    /// What has become different since these fingerprints were taken.
    pub fn since<'a>(&'a self, before: &Fingerprints) -> impl Iterator<Item = (&'a str, &'a Differing)> {
        let is_new = |(path, found): &(&String, &Differing)| before.get(*path) != Some(&found.fingerprint);
        self.files.iter().filter(is_new).map(|(path, found)| (path.as_str(), found))
    }
}

fn is_linked(top: &Path, path: &Path) -> bool {
    path.ancestors().any(|part| top.join(part).is_symlink())
}

/// A file's fingerprint, and why it can't be committed. No link is followed.
pub fn inspect(top: &Path, name: &[u8]) -> (String, Option<&'static str>) {
    let name = name_from(name);
    let name = Path::new(&name);
    let real = top.join(name);
    let is_behind_link = name.parent().is_some_and(|folder| is_linked(top, folder));
    let Some(found) = real.symlink_metadata().ok().filter(|_| !is_behind_link) else { return (GONE.into(), None) };
    let by_times = found.stamp();
    if found.is_symlink() {
        (format!("link {}", digest(fs::read_link(&real).unwrap_or_default().as_os_str().as_encoded_bytes())), None)
    } else if found.is_dir() && real.join(".git").symlink_metadata().is_ok() {
        ("repository".into(), Some("is a git repository of its own"))
    } else if found.is_dir() && fs::read_dir(&real).is_ok() {
        // A folder has taken a file's place. What is in it is listed apart.
        (GONE.into(), None)
    } else if !found.is_file() {
        ("special".into(), Some("is a pipe, a socket or a folder that can't be read"))
    } else if found.len() > HASHED_BYTES {
        (by_times, (found.len() > CHANGED_FILE_BYTES).then_some("is larger than 100 MiB"))
    } else {
        let hashed = fs::read(&real).map(|bytes| (format!("{} {}", found.is_executable(), digest(bytes)), None));
        hashed.unwrap_or((by_times, Some("can't be read")))
    }
}
