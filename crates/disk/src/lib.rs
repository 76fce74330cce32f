//! Private folders and atomic writes: the ways in which Palfrey touches the disk.

mod random;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use palfrey_os::{Opening, files};
use palfrey_protocol::{Error, Result};
pub use random::{new_id, random};

/// Makes a folder and its missing parents, for this user alone.
pub fn make_dir(path: &Path) -> Result<()> {
    files::make_private_dir(path).map_err(Error::doing(format_args!("create {}", path.display())))
}

/// Makes a folder in a place that other users share, and refuses one that somebody else put there.
pub fn claim_dir(path: &Path) -> Result<()> {
    make_dir(path)?;
    let found = fs::symlink_metadata(path).map_err(Error::doing(format_args!("inspect {}", path.display())))?;
    if files::is_private_dir(&found) {
        return Ok(());
    }
    Err(Error::invalid(format!("{} is not a private folder of this user.", path.display())).hint("Remove it."))
}

/// Opens a file to append to, and makes it for this user alone if it is missing.
pub fn open_private(path: &Path) -> Result<File> {
    let opened = File::options().create(true).read(true).append(true).permitting(0o600).open(path);
    opened.map_err(Error::doing(format_args!("open {}", path.display())))
}

/// Replaces a file in one step, for this user alone, so that no reader or crash sees half of it.
pub fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    put(path, content.as_ref(), 0o600, |file| Ok(file.persist(path).map(drop)?))
}

/// Like [`write_atomic`], but a file that is there already stays. Of several writers at once, one wins.
pub fn create_once(path: &Path, text: &str) -> Result<()> {
    put(path, text.as_bytes(), 0o600, |file| match file.persist_noclobber(path) {
        Err(lost) if lost.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        other => Ok(other.map(drop)?),
    })
}

/// Like [`write_atomic`], for a file that is meant for others, and so gets the usual permissions.
pub fn write_public(path: &Path, content: &[u8]) -> Result<()> {
    put(path, content, 0o666, |file| Ok(file.persist(path).map(drop)?))
}

fn put(
    path: &Path,
    bytes: &[u8],
    mode: u32,
    persist: impl FnOnce(tempfile::NamedTempFile) -> io::Result<()>,
) -> Result<()> {
    let write = || -> io::Result<()> {
        let dir = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let mut file = tempfile::Builder::new()
            .make_in(dir, |path| File::options().write(true).create_new(true).permitting(mode).open(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        persist(file)?;
        files::sync_dir(dir)
    };
    write().map_err(Error::doing(format_args!("write {}", path.display())))
}

/// A file's text, or None when there is no such file. One that can't be read is an error.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    if_present(fs::read_to_string(path))
        .map_err(|cause| Error::invalid(format!("Could not read {}: {cause}.", path.display())))
}

/// What a folder holds, which is nothing when there is no such folder. One that can't be read is an error.
pub fn entries(path: &Path) -> Result<Vec<fs::DirEntry>> {
    let found = if_present(fs::read_dir(path).and_then(Iterator::collect));
    found.map(Option::unwrap_or_default).map_err(Error::doing(format_args!("read {}", path.display())))
}

pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Removes whatever is at `path`, following none of its links.
pub fn remove_tree(path: &Path) -> Result<()> {
    if_present(files::remove_tree(path)).map(drop).map_err(Error::doing(format_args!("remove {}", path.display())))
}
