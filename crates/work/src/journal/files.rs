//! The files of one journal: the journal itself, in git's common folder, and its anchor, a copy among Palfrey's data.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use palfrey_disk::{if_present, make_dir, read_text, write_atomic};
use palfrey_os::files::lockable;
use palfrey_os::{Facts, Opening};
use palfrey_proof::keys::digest;
use palfrey_protocol::{Code, Error, Result, Time};
use palfrey_rules::chain::journal_id;

use crate::{Repo, Site};

const JOURNAL: &str = "journal.jsonl";
const SPARSE_BYTES: u64 = 64 << 20;
/// Beside an anchor: where its repository was last seen.
pub const PLACE: &str = "place";

pub struct Files {
    /// In the repository. It also holds the texts that records name by their digests.
    folder: PathBuf,
    pub journal: PathBuf,
    anchor: PathBuf,
    place: String,
}

impl Files {
    pub fn of(site: &Site, repo: &Repo) -> Self {
        let folder = repo.common.join("palfrey");
        let (journal, anchor) = (folder.join(JOURNAL), site.anchors().join(&repo.identity));
        Self { folder, journal, anchor, place: repo.project().display().to_string() }
    }

    pub fn exist(&self) -> bool {
        self.journal.symlink_metadata().is_ok() || self.anchor.join(JOURNAL).exists()
    }

    /// Differs whenever the journal has been touched or moved. Nobody can set a file's time of change.
    pub fn stamp(&self) -> String {
        let describe = |found: Metadata| format!("{} {}", found.identity(), found.stamp());
        format!("{} {}", self.journal.symlink_metadata().map(describe).unwrap_or_default(), self.place)
    }

    /// Held for each write, and for each audit.
    pub fn lock(&self) -> Result<File> {
        make_dir(&self.anchor)?;
        let file = lockable(&self.anchor).and_then(|folder| folder.lock().map(|()| folder));
        file.map_err(Error::doing("lock the journal"))
    }

    /// A run that works in place could put a link or a pipe here.
    fn open(&self, name: &str, options: &mut fs::OpenOptions) -> io::Result<File> {
        if self.folder.is_symlink() {
            return Err(io::Error::other("its folder is a link"));
        }
        let file = options.permitting(0o600).warily().open(self.folder.join(name))?;
        match file.metadata()? {
            found if !found.is_file() => Err(io::Error::other("it is not a regular file")),
            // A journal has no holes, and a file that is mostly one would fill the memory at no cost to its maker.
            found if found.len() > SPARSE_BYTES && found.len() > found.disk_bytes() * 100 => {
                Err(io::Error::other("it is mostly a hole"))
            }
            _ => Ok(file),
        }
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read =
            if_present(self.open(name, File::options().read(true)).and_then(|mut file| file.read_to_end(&mut bytes)));
        Ok(read.map_err(Error::doing(format_args!("read {}", self.folder.join(name).display())))?.map(|_| bytes))
    }

    pub fn read_journal(&self) -> Result<Vec<u8>> {
        Ok(self.read(JOURNAL)?.unwrap_or_default())
    }

    /// A backup that is put back in a repository's place is a new folder, and answers to the old one's anchor.
    pub fn read_anchor(&self, journal: &[u8]) -> Result<Option<Vec<u8>>> {
        let read = |folder: &Path| {
            if_present(fs::read(folder.join(JOURNAL))).map_err(Error::doing("read the journal's anchor"))
        };
        if let Some(own) = read(&self.anchor)? {
            return Ok(Some(own));
        }
        let (mut found, id) = (None::<Vec<u8>>, journal_id(journal));
        for other in self.anchor.parent().into_iter().flat_map(fs::read_dir).flatten().flatten() {
            if read_text(&other.path().join(PLACE))?.as_ref() == Some(&self.place) {
                let same = read(&other.path())?.filter(|anchor| id.is_some() && journal_id(anchor) == id);
                found = found.into_iter().chain(same).max_by_key(Vec::len);
            }
        }
        Ok(found)
    }

    pub fn write_anchor(&self, lines: &[u8]) -> Result<()> {
        write_atomic(&self.anchor.join(JOURNAL), lines)?;
        write_atomic(&self.anchor.join(PLACE), &self.place)
    }

    /// Adds lines after the journal's first `length` bytes, which drops a torn write, and then to the anchor.
    pub fn append(&self, length: u64, lines: &str) -> Result<()> {
        if length == 0 {
            self.replace_journal(lines.as_bytes())?;
            return self.write_anchor(lines.as_bytes());
        }
        let add = |mut file: File| {
            if file.metadata()?.len() < length {
                return Err(io::Error::other("it is shorter than it was; `palfrey history` checks it"));
            }
            file.set_len(length).and_then(|()| io::Seek::seek(&mut file, io::SeekFrom::End(0)))?;
            file.write_all(lines.as_bytes()).and_then(|()| file.sync_data())
        };
        self.open(JOURNAL, File::options().write(true)).and_then(add).map_err(Error::doing("write the journal"))?;
        let anchor = self.anchor.join(JOURNAL);
        // An anchor that was lost is made anew.
        File::options().write(true).open(anchor).and_then(add).or_else(|_| self.write_anchor(&self.read_journal()?))
    }

    pub fn replace_journal(&self, lines: &[u8]) -> Result<()> {
        self.put(JOURNAL, lines)
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if self.folder.is_symlink() {
            return Err(Error::new(Code::Tampered, format!("{} is a link.", self.folder.display())).hint("Remove it."));
        }
        make_dir(&self.folder)?;
        write_atomic(&self.folder.join(name), bytes)
    }

    /// Keeps what a recovery is about to replace, and returns where.
    pub fn set_aside(&self, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.anchor.join(format!("replaced-{}.jsonl", Time::now().0.as_millisecond()));
        write_atomic(&path, bytes).and(Ok(path))
    }

    /// Keeps a text that is too long for a record, and returns the digest that names it.
    pub fn attach(&self, text: &str) -> Result<String> {
        let name = digest(text);
        if self.attachment(&name).is_err() {
            self.put(&name, text.as_bytes())?;
        }
        Ok(name)
    }

    pub fn attachment(&self, name: &str) -> Result<String> {
        if name.len() != 64 || !name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid("That is not a digest."));
        }
        let bytes = self.read(name)?.filter(|bytes| digest(bytes) == name);
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or_else(|| {
            Error::new(Code::Tampered, format!("{} is missing or has been changed.", self.folder.join(name).display()))
        })
    }
}
