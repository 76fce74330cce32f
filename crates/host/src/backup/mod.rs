//! One encrypted file that holds a host: its settings, keys, history and agents' files.

mod aftercare;
mod restore;
mod save;
mod sealed;

use std::path::{Path, PathBuf};

use palfrey_os::Real;
use palfrey_protocol::{Error, Result};
pub use restore::{Restored, Unpacked};
pub use save::{Saved, save};

use crate::Paths;

const DATABASE: &str = "palfrey.db";
/// In each folder, while a restore unpacks.
const UNPACKING: &str = "unpacking";
/// In the data folder, for as long as the folders may be a mixture of two hosts'. It names where the old ones go.
const SWAPPING: &str = "restoring";
/// How the names start of the folders that keep what a restore replaced.
const REPLACED: &str = "before-restore-";

/// Each folder, and its name in the file. The vault comes before its key, which is made first.
fn folders(Paths { config, data, state, tasks, .. }: &Paths) -> [(&'static str, &PathBuf); 4] {
    [("data", data), ("config", config), ("state", state), ("tasks", tasks)]
}

/// Whether a backup holds this entry of a folder, and so a restore replaces it. The rest is this machine's own, or can
/// be made again.
fn is_held(folder: &str, name: &str) -> bool {
    let is_own = || ["daemon.", "service.", "work-index-", ".tmp"].iter().any(|start| name.starts_with(start));
    match folder {
        _ if name == UNPACKING || name.starts_with(REPLACED) => false,
        "data" => !is_own() && !["port", "git", "relay", SWAPPING].contains(&name),
        "state" => name == "runs",
        _ => true,
    }
}

fn names_in(folder: &Path) -> std::io::Result<Vec<std::ffi::OsString>> {
    let mut names =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

pub(crate) fn check_whole(paths: &Paths) -> Result<()> {
    if paths.data.join(SWAPPING).exists() {
        return Err(Error::invalid("A restore was cut short, so Palfrey's folders may be half replaced.")
            .hint("Run the same `palfrey restore` again."));
    }
    Ok(())
}

/// There it would be packed into the next backup, and set aside by a restore.
fn check_outside(paths: &Paths, file: &Path) -> Result<()> {
    let folder = file.parent().and_then(|parent| parent.real().ok()).unwrap_or_default();
    match folders(paths).into_iter().find(|(_, root)| folder.starts_with(root)) {
        Some((_, root)) => Err(Error::invalid(format!("A backup can't lie in {}, which it holds.", root.display()))
            .hint("Keep it in another folder, and best on another disk.")),
        None => Ok(()),
    }
}
