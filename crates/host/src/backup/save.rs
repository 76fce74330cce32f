//! Writing a backup while everything goes on. The database is taken first, as of one instant, and logs only grow, so
//! each log has all that the database knows of it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use flate2::Compression;
use flate2::write::GzEncoder;
use palfrey_os::files::{name_from, open_beneath, sync_dir};
use palfrey_os::{Facts, Obstacle};
use palfrey_protocol::{Code, Error, Result, Secret};
use serde::Serialize;
use tar::{Builder, EntryType, Header};

use super::sealed::Sealer;
use super::{DATABASE, check_outside, check_whole, folders, is_held, names_in};
use crate::Paths;

/// Past this size, a file that is nearly all hole would take hours and cost its maker nothing.
const SPARSE_BYTES: u64 = 1 << 30;
const LISTED: usize = 20;

#[derive(Default, Serialize)]
pub struct Saved {
    pub file: PathBuf,
    pub bytes: u64,
    pub files: u64,
    /// How many of agents' files could not be read, and the first of them.
    pub left_out: u64,
    pub first_left_out: Vec<String>,
}

struct Packer<W: Write> {
    archive: Builder<W>,
    saved: Saved,
}

fn header(kind: EntryType, mode: u32, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header
}

impl<W: Write> Packer<W> {
    /// As long as it is now. One that shrinks meanwhile is filled up with zeros.
    fn file(&mut self, name: &str, file: File) -> io::Result<()> {
        let found = file.metadata()?;
        let mut header = header(EntryType::Regular, if found.is_executable() { 0o700 } else { 0o600 }, found.len());
        header.set_mtime(found.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        self.saved.files += 1;
        self.archive.append_data(&mut header, name, file.chain(io::repeat(0)).take(found.len()))
    }

    /// Adds an entry, and returns the names in it. The inner error is why it can't be read.
    fn entry(&mut self, folder: &str, root: &Path, path: &str) -> io::Result<io::Result<Vec<std::ffi::OsString>>> {
        let name = format!("{folder}/{path}");
        match open_beneath(root, path) {
            Ok(file) if file.metadata().is_ok_and(|it| it.len() > SPARSE_BYTES.max(it.disk_bytes() * 100)) => {
                return Ok(Err(io::Error::other("it is mostly a hole")));
            }
            Ok(file) => self.file(&name, file)?,
            Err(Obstacle::Folder) => {
                let names = names_in(&root.join(path));
                if names.is_ok() {
                    self.archive.append_data(&mut header(EntryType::Directory, 0o700, 0), name, io::empty())?;
                }
                return Ok(names);
            }
            // No run can write there, and settings are often links into the owner's dotfiles.
            Err(Obstacle::Link(_)) if folder == "config" && root.join(path).is_file() => {
                self.file(&name, File::open(root.join(path))?)?;
            }
            Err(Obstacle::Link(Some(target))) => {
                self.archive.append_link(&mut header(EntryType::Symlink, 0o700, 0), name, name_from(&target))?;
            }
            Err(Obstacle::Link(None) | Obstacle::Special) => {}
            Err(Obstacle::Failed(cause)) => return Ok(Err(cause)),
        }
        Ok(Ok(vec![]))
    }

    /// Follows no link. Of two names the later goes first, so a log's events precede the bodies that they point to.
    fn folder(&mut self, folder: &str, root: &Path) -> io::Result<()> {
        let is_wanted = |name: &str| is_held(folder, name) && !(folder == "data" && name.starts_with(DATABASE));
        let mut pending = Vec::from_iter(names_in(root)?.into_iter().map(|name| (String::new(), name)));
        pending.retain(|(_, name)| is_wanted(&name.to_string_lossy()));
        while let Some((parent, name)) = pending.pop() {
            let path = format!("{parent}{}", name.to_string_lossy());
            let inside = match name.to_str() {
                Some(_) => self.entry(folder, root, &path)?,
                None => Err(io::Error::other("its name is not UTF-8")),
            };
            match inside {
                Ok(names) => pending.extend(names.into_iter().map(|name| (format!("{path}/"), name))),
                Err(gone) if gone.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => {
                    let words = format!("{}: {cause}", root.join(path).display());
                    if matches!(folder, "data" | "config") {
                        return Err(io::Error::other(words));
                    }
                    self.saved.left_out += 1;
                    self.saved.first_left_out.extend((self.saved.first_left_out.len() < LISTED).then_some(words));
                }
            }
        }
        Ok(())
    }
}

/// The file appears whole or not at all, and replaces none.
pub fn save(paths: &Paths, file: &Path, passphrase: &Secret) -> Result<Saved> {
    check_whole(paths).and_then(|()| check_outside(paths, file))?;
    if file.symlink_metadata().is_ok() {
        return Err(Error::new(Code::Conflict, format!("{} exists already.", file.display()))
            .hint("Give a new name, or a folder for one with the time in it."));
    }
    let parent = file.parent().unwrap_or(file);
    if !parent.is_dir() || file.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(
            Error::invalid(format!("The folder for {} doesn't exist.", file.display())).hint("Create it first.")
        );
    }
    let unfinished = tempfile::NamedTempFile::new_in(parent)
        .map_err(|cause| Error::invalid(format!("Can't write in {}: {}.", parent.display(), cause.kind())))?;
    let snapshot = tempfile::NamedTempFile::new_in(&paths.data).map_err(Error::doing("copy the database"))?;
    let has_database = paths.database().exists();
    has_database.then(|| palfrey_store::copy(&paths.database(), snapshot.path())).transpose()?;
    let write = || -> io::Result<Saved> {
        let packed = GzEncoder::new(Sealer::new(unfinished, passphrase)?, Compression::fast());
        let mut packer = Packer { archive: Builder::new(packed), saved: Saved::default() };
        has_database.then(|| packer.file(&format!("data/{DATABASE}"), snapshot.reopen()?)).transpose()?;
        folders(paths).into_iter().try_for_each(|(name, root)| packer.folder(name, root))?;
        let finished = packer.archive.into_inner()?.finish()?.finish()?;
        finished.as_file().sync_all()?;
        let bytes = finished.persist_noclobber(file)?.metadata()?.len();
        sync_dir(parent).and(Ok(Saved { file: file.to_owned(), bytes, ..packer.saved }))
    };
    write().map_err(Error::doing(format_args!("write {}", file.display())))
}
