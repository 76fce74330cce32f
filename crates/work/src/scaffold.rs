//! Reading the owner's text files, and adding files beside them without overwriting one or writing through a link.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use palfrey_os::{Opening, Real};
use palfrey_protocol::limits::DOCUMENT_BYTES;
use palfrey_protocol::{Error, Result};

use crate::Repo;

pub enum Unread {
    Outside,
    NotAFile,
    TooLarge,
    NotText { line: usize },
    Failed(io::Error),
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outside => f.write_str("is a link that leads out of the repository"),
            Self::NotAFile => f.write_str("is not a regular file"),
            Self::TooLarge => write!(f, "is larger than {} MiB", DOCUMENT_BYTES >> 20),
            Self::NotText { .. } => f.write_str("is not UTF-8 text"),
            Self::Failed(cause) => write!(f, "can't be read ({cause})"),
        }
    }
}

/// A file's text, with no byte order mark and with `\n` to end its lines. Links are followed only within `top`.
pub fn read(top: &Path, path: &str) -> Result<String, Unread> {
    let real = top.join(path).real().map_err(Unread::Failed)?;
    if !real.starts_with(top) {
        return Err(Unread::Outside);
    }
    if !real.is_file() {
        return Err(Unread::NotAFile);
    }
    let (file, mut bytes) = (File::options().read(true).warily().open(real).map_err(Unread::Failed)?, Vec::new());
    if file.take(DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Unread::Failed)? > DOCUMENT_BYTES {
        return Err(Unread::TooLarge);
    }
    // UTF-16 with no mark passes for UTF-8, but for its NULs.
    let fault = match str::from_utf8(&bytes) {
        Ok(text) => match text.find('\0') {
            None => return Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")),
            Some(at) => at,
        },
        Err(cause) => cause.valid_up_to(),
    };
    Err(Unread::NotText { line: bytes[..fault].split(|&byte| byte == b'\n').count() })
}

/// The file or link that stands where one of this path's folders would be.
pub fn obstacle<'a>(top: &Path, path: &'a str) -> Option<&'a str> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    folders.find(|folder| top.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir()))
}

pub fn is_free(top: &Path, path: &str) -> bool {
    obstacle(top, path).is_none() && top.join(path).symlink_metadata().is_err()
}

pub fn is_committed(repo: &Repo, path: &str) -> Result<bool> {
    Ok(!repo.git(&["ls-tree", "HEAD", "--", path]).bytes()?.is_empty())
}

/// For a path that [`is_free`].
pub fn write(top: &Path, path: &str, text: &str) -> Result<()> {
    let real = top.join(path);
    let written = real.parent().into_iter().try_for_each(fs::create_dir_all).and_then(|()| {
        // Half a file would be taken for the owner's own, and kept.
        let outcome = File::create_new(&real)?.write_all(text.as_bytes());
        outcome.or_else(|cause| fs::remove_file(&real).and(Err(cause)))
    });
    written.map_err(Error::doing(format_args!("write {path}")))
}
