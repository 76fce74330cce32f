//! Files and folders.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, FileType, Mode, OFlags, openat, readlinkat, statat};

pub use super::remove::remove_tree;
use crate::{Facts, Obstacle, Opening};

/// A flag for opening what may be a pipe.
pub const NEVER_WAIT: i32 = libc::O_NONBLOCK;

pub(crate) fn real(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// A name as git prints it.
pub fn name_from(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsStr::from_bytes(bytes).into()
}

/// Opens a regular file by a path that has no `..`, following no link below `root`.
pub fn open_beneath(root: &Path, path: &str) -> Result<File, Obstacle> {
    let failed = |cause: rustix::io::Errno| Obstacle::Failed(cause.into());
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let mut open = rustix::fs::open(root, flags | OFlags::DIRECTORY, Mode::empty()).map_err(failed)?;
    let mut parts = path.split('/').peekable();
    while let Some(part) = parts.next() {
        let kind = FileType::from_raw_mode(statat(&open, part, AtFlags::SYMLINK_NOFOLLOW).map_err(failed)?.st_mode);
        let flags = match kind {
            FileType::Symlink if parts.peek().is_some() => return Err(Obstacle::Link(None)),
            FileType::Symlink => return Err(Obstacle::Link(Some(readlinkat(&open, part, []).map_err(failed)?.into()))),
            _ if parts.peek().is_some() => flags | OFlags::DIRECTORY,
            FileType::RegularFile => flags,
            FileType::Directory => return Err(Obstacle::Folder),
            _ => return Err(Obstacle::Special),
        };
        open = openat(&open, part, flags, Mode::empty()).map_err(failed)?;
    }
    Ok(open.into())
}

pub fn is_link_loop(cause: &io::Error) -> bool {
    cause.raw_os_error() == Some(libc::ELOOP)
}

/// Makes a folder and its missing parents, for this user alone.
pub fn make_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn is_private_dir(found: &Metadata) -> bool {
    found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o077 == 0
}

/// Where this user's live runs keep their sockets, which need short paths.
pub fn runtime_dir() -> PathBuf {
    let tmp = if cfg!(target_os = "macos") { "/private/tmp" } else { "/tmp" };
    format!("{tmp}/palfrey-{}", rustix::process::geteuid().as_raw()).into()
}

/// Makes a folder's new names outlast a power cut.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// A file whose lock stands for this folder.
pub fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Puts a program in the place of one that may be running.
pub fn replace_program(new: &Path, old: &Path) -> io::Result<()> {
    std::fs::rename(new, old)
}

pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    Ok(rustix::fs::statvfs(folder).map(|disk| disk.f_bavail * disk.f_frsize)?)
}

impl Facts for Metadata {
    fn identity(&self) -> u64 {
        self.ino()
    }

    fn stamp(&self) -> String {
        format!("{} {}.{}", self.len(), self.ctime(), self.ctime_nsec())
    }

    fn changed_at(&self) -> u64 {
        self.ctime().cast_unsigned()
    }

    fn disk_bytes(&self) -> u64 {
        self.blocks() * 512
    }

    fn is_executable(&self) -> bool {
        self.mode() & 0o100 != 0
    }

    fn is_pipe(&self) -> bool {
        self.file_type().is_fifo()
    }
}

impl Opening for OpenOptions {
    fn permitting(&mut self, mode: u32) -> &mut Self {
        self.mode(mode)
    }

    fn warily(&mut self) -> &mut Self {
        self.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
    }
}
