//! Files and folders. They are private because the user's profile is, whose rights they take on.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_OPEN_REPARSE_POINT, GetDiskFreeSpaceExW};

use crate::{Facts, Obstacle, Opening};

pub(crate) fn real(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

pub fn name_from(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsString::from(String::from_utf8_lossy(bytes).into_owned()).into()
}

/// Each part is looked at before it is opened, so a link that is put there in between is not noticed.
pub fn open_beneath(root: &Path, path: &str) -> Result<File, Obstacle> {
    // That would name a drive, another stream of a file, or another folder.
    if path.contains([':', '\\']) {
        return Err(Obstacle::Failed(io::ErrorKind::InvalidFilename.into()));
    }
    let mut full = root.to_owned();
    for part in path.split('/') {
        full.push(part);
        if full.symlink_metadata().map_err(Obstacle::Failed)?.is_symlink() {
            let target = full.read_link().ok().filter(|_| full == root.join(path));
            return Err(Obstacle::Link(target.map(|target| target.to_string_lossy().replace('\\', "/").into())));
        }
    }
    if full.is_dir() { Err(Obstacle::Folder) } else { File::open(full).map_err(Obstacle::Failed) }
}

pub fn is_link_loop(cause: &io::Error) -> bool {
    cause.raw_os_error() == Some(windows_sys::Win32::Foundation::ERROR_CANT_RESOLVE_FILENAME as i32)
}

pub fn make_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn is_private_dir(found: &Metadata) -> bool {
    found.is_dir()
}

pub fn runtime_dir() -> PathBuf {
    std::env::var_os("LOCALAPPDATA")
        .map_or_else(std::env::temp_dir, |local| Path::new(&local).join("Temp"))
        .join("palfrey")
}

/// NTFS journals a folder's names by itself.
pub fn sync_dir(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn lockable(folder: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).write(true).open(folder.join(".lock"))
}

/// A symbolic link takes a right that most users lack, so this makes what comes nearest, of a target that exists.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    match target.metadata() {
        Ok(found) if found.is_dir() => junction::create(target, path),
        // A hard link can't leave its drive.
        Ok(_) => fs::hard_link(target, path).or_else(|_| fs::copy(target, path).map(drop)),
        Err(_) => Ok(()),
    }
}

pub fn remove_tree(path: &Path) -> io::Result<()> {
    let is_folder = path.symlink_metadata()?.file_attributes() & 0x10 != 0;
    if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// A running program can be renamed, and not replaced. Those that earlier updates set aside go once they have ended.
pub fn replace_program(new: &Path, old: &Path) -> io::Result<()> {
    let name = format!("{}.old-", old.file_name().unwrap_or_default().display());
    let beside = old.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    beside
        .filter(|it| it.file_name().to_string_lossy().starts_with(&name))
        .for_each(|it| _ = fs::remove_file(it.path()));
    let aside = old.with_file_name(format!("{name}{}", std::process::id()));
    fs::rename(old, &aside)?;
    fs::rename(new, old).or_else(|cause| fs::rename(aside, old).and(Err(cause)))
}

pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let (name, mut free) = (Vec::from_iter(folder.as_os_str().encode_wide().chain([0])), 0);
    // SAFETY: the name ends with a NUL, and the other two results are optional.
    let done = unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, null_mut(), null_mut()) };
    if done == 0 { Err(io::Error::last_os_error()) } else { Ok(free) }
}

impl Facts for Metadata {
    fn identity(&self) -> u64 {
        self.creation_time()
    }

    fn stamp(&self) -> String {
        format!("{} {}", self.len(), self.last_write_time())
    }

    fn changed_at(&self) -> u64 {
        self.modified()
            .ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .map_or(0, |it| it.as_secs())
    }

    fn disk_bytes(&self) -> u64 {
        self.len()
    }

    fn is_executable(&self) -> bool {
        false
    }

    fn is_pipe(&self) -> bool {
        false
    }
}

impl Opening for OpenOptions {
    fn permitting(&mut self, _: u32) -> &mut Self {
        self
    }

    fn warily(&mut self) -> &mut Self {
        self.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
    }
}
