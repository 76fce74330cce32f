//! Reading a stranger's proof and files from the disk. Nothing here waits on a pipe, or follows a link among the files.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use palfrey_os::files::{is_link_loop, open_beneath};
use palfrey_os::{Facts, Obstacle, Opening, Real};
use palfrey_proof::files::Found;
use palfrey_proof::keys::{digest, digest_all};
use palfrey_proof::signed::trust::{KEYS_BYTES, Trust};
use palfrey_proof::{PROOF_BYTES, Proof, SUBJECT_BYTES, Verdict};
use palfrey_protocol::{Error, Result};

pub fn read(path: &Path) -> Proof {
    let read = || {
        let found = path.metadata()?;
        if !found.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Proof::admit(found.len()).map_err(io::Error::other)?;
        let mut bytes = Vec::with_capacity(found.len() as usize);
        File::options()
            .read(true)
            .warily()
            .open(path.real()?)?
            .take(PROOF_BYTES + 1)
            .read_to_end(&mut bytes)
            .and(Ok(bytes))
    };
    read().map_or_else(|cause| Proof::unreadable(&format!("{}: {cause}", path.display())), Proof::read)
}

/// The keys are the verifier's own, so they may come through a pipe.
pub fn read_trust(path: &Path) -> Result<Trust> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(KEYS_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|cause| format!("{cause}.")).and_then(|_| Trust::read(&bytes)).map_err(|why| {
        Error::invalid(format!("Can't use the keys in {}. {why}", path.display()))
            .hint("`palfrey proof keys` prints a host's.")
    })
}

/// Verifies it against the files under `root`, or else beside the proof.
pub fn verify(path: &Path, root: Option<&Path>, reads_files: bool, trust: Option<&Trust>) -> Verdict {
    let (proof, named) = (read(path), root.unwrap_or(path));
    let root = named.real().and_then(|real| match root {
        None => Ok(real.parent().unwrap_or(&real).to_owned()),
        Some(_) if real.is_dir() => Ok(real),
        Some(_) => Err(io::ErrorKind::NotADirectory.into()),
    });
    let said = |cause: &io::Error| format!("{}: {cause}", named.display());
    let proof = match &root {
        Err(cause) if is_link_loop(cause) => proof.without_root(&said(cause)),
        _ => proof,
    };
    let mut files = |name: &str| root.as_ref().map_or_else(|cause| Found::NoRoot(said(cause)), |root| find(root, name));
    proof.verify(reads_files.then_some(&mut files), trust)
}

fn find(root: &Path, name: &str) -> Found {
    match open_beneath(root, name) {
        Ok(file) => hash(&file).unwrap_or_else(|cause| Found::Unread(cause.to_string())),
        Err(Obstacle::Link(target)) => Found::Link(target.map(digest)),
        Err(Obstacle::Folder) => Found::Folder,
        Err(Obstacle::Special) => Found::Special,
        Err(Obstacle::Failed(cause)) if cause.kind() == io::ErrorKind::NotFound => Found::Missing,
        Err(Obstacle::Failed(cause)) => Found::Unopened(cause.to_string()),
    }
}

fn hash(file: &File) -> io::Result<Found> {
    let before = file.metadata()?;
    if !before.is_file() {
        return Ok(Found::Special);
    } else if before.len() > SUBJECT_BYTES {
        return Ok(Found::TooLarge);
    }
    // One byte more shows a file that has more than its size says.
    let (mut content, state) = (file.take(before.len() + 1), |found: Metadata| (found.identity(), found.stamp()));
    let digest = digest_all(&mut content)?;
    Ok(if content.limit() == 1 && state(before) == state(file.metadata()?) {
        Found::Sha256(digest)
    } else {
        Found::Changing
    })
}
