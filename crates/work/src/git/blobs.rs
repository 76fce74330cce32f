//! Reading files from commits, through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use palfrey_proof::SUBJECT_BYTES;
use palfrey_proof::files::Found;
use palfrey_proof::keys::digest_all;
use palfrey_protocol::{Error, Result};
use palfrey_rules::short;

use super::Objects;

/// More than this in a policy or an ignore file is refused.
const SETTINGS_BYTES: u64 = 1 << 20;

pub struct Blobs {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Objects<'_> {
    pub fn blobs(&self) -> Result<Blobs> {
        let mut child = self.git(&["cat-file", "--batch"]).spawn()?;
        let output = child.stdout.take().ok_or_else(|| Error::doing("read from git")("it has no output"))?;
        Ok(Blobs { child, output: BufReader::new(output) })
    }
}

impl Blobs {
    /// Gives `read` the object's kind, size and content. None if there is no such object.
    fn with<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&str, u64, &mut dyn Read) -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        if name.contains(['\n', '\r']) {
            return Ok(None);
        }
        let mut head = String::new();
        self.child.stdin.iter_mut().try_for_each(|stdin| stdin.write_all(format!("{name}\n").as_bytes()))?;
        self.output.read_line(&mut head)?;
        let mut words = head.trim_end().rsplit(' ');
        let Some((size, kind)) = words.next().and_then(|size| size.parse().ok()).zip(words.next()) else {
            return if head.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(None) };
        };
        let mut content = self.output.by_ref().take(size);
        let found = read(kind, size, &mut content)?;
        io::copy(&mut content, &mut io::sink())?;
        self.output.read_exact(&mut [0]).and(Ok(Some(found)))
    }

    /// A small file.
    pub fn read(&mut self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let unreadable = || Error::doing(format!("read {path} from commit {}", short(commit)));
        // Git gives the same answer for a missing file and a missing commit.
        let has_commit = self.with(commit, |_, _, _| Ok(())).map_err(unreadable())?;
        has_commit.ok_or_else(|| unreadable()(io::Error::other("git doesn't have it")))?;
        let found = self.with(&format!("{commit}:{path}"), |kind, _, content| {
            let mut bytes = Vec::new();
            content.take(SETTINGS_BYTES + 1).read_to_end(&mut bytes).and(Ok((kind == "blob").then_some(bytes)))
        });
        match found.map_err(unreadable())?.flatten() {
            Some(bytes) if bytes.len() as u64 > SETTINGS_BYTES => {
                Err(Error::invalid(format!("{path} in commit {} is larger than 1 MiB.", short(commit))))
            }
            bytes => Ok(bytes),
        }
    }

    /// A file's digest, for a proof.
    pub fn find(&mut self, commit: &str, path: &str) -> Found {
        let found = self.with(&format!("{commit}:{path}"), |kind, size, content| match kind {
            "blob" if size > SUBJECT_BYTES => Ok(Found::TooLarge),
            "blob" => digest_all(content).map(Found::Sha256),
            _ => Ok(Found::Folder),
        });
        found.map_or_else(|cause| Found::Unread(cause.to_string()), |found| found.unwrap_or(Found::Missing))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // It only reads, so there is nothing for it to finish.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
