//! Saved passwords on disk: a heading, a nonce, and their JSON under AES-256-GCM. The key is in another folder.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use palfrey_disk::{if_present, random, write_atomic};
use palfrey_protocol::limits::SAVED_LOGINS;
use palfrey_protocol::{Code, Error, Login, Result, Secret};
use serde::{Deserialize, Serialize};

use crate::Paths;

const HEADING: &[u8] = b"palfrey vault 1\n";
const NONCE_BYTES: usize = 12;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub login: Login,
    pub password: Secret,
}

/// In order of origin and username.
#[derive(Clone, Default, PartialEq)]
pub struct Vault(pub Vec<Entry>);

fn files(paths: &Paths) -> [PathBuf; 2] {
    [paths.data.join("passwords.vault"), paths.config.join("vault.key")]
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(std::fs::read(path)).map_err(Error::doing(format_args!("read {}", path.display())))
}

/// `sealed` ends with its tag.
pub fn decrypt(key: &[u8], nonce: &[u8; NONCE_BYTES], sealed: &[u8], aad: &[u8]) -> Option<Vec<Entry>> {
    let plain = Aes256Gcm::new_from_slice(key).ok()?.decrypt(nonce.into(), Payload { msg: sealed, aad }).ok()?;
    serde_json::from_slice(&plain).ok()
}

impl Vault {
    pub fn open(paths: &Paths) -> Result<Self> {
        let [file, key_file] = files(paths);
        let Some(bytes) = read(&file)? else { return Ok(Self::default()) };
        let unusable = |why: String| {
            let hint = format!("Restore both from a backup, or delete {} to start with no passwords.", file.display());
            Error::new(Code::Tampered, format!("The saved passwords can't be read: {why}.")).hint(hint)
        };
        let key = read(&key_file)?.ok_or_else(|| unusable(format!("their key, {}, is missing", key_file.display())))?;
        let parts = bytes.strip_prefix(HEADING).and_then(<[u8]>::split_first_chunk);
        let entries = parts.and_then(|(nonce, sealed)| decrypt(&key, nonce, sealed, HEADING));
        entries.map(Self).ok_or_else(|| unusable(format!("{} or {} is damaged", file.display(), key_file.display())))
    }

    pub fn change<T>(paths: &Paths, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let (before, [file, key_file]) = (Self::open(paths)?, files(paths));
        let mut vault = before.clone();
        let outcome = change(&mut vault)?;
        if vault == before {
            return Ok(outcome);
        }
        // It has opened the vault, or else there is none, and a whole key may still be needed for a backup.
        let key = match read(&key_file)?.and_then(|key| <[u8; 32]>::try_from(key).ok()) {
            Some(key) => key,
            None => random().and_then(|key| write_atomic(&key_file, key).and(Ok(key)))?,
        };
        let (nonce, plain) =
            (random::<NONCE_BYTES>()?, serde_json::to_vec(&vault.0).map_err(Error::doing("encode the passwords"))?);
        let sealed = Aes256Gcm::new(&key.into()).encrypt(&nonce.into(), Payload { msg: &plain, aad: HEADING });
        write_atomic(&file, [HEADING, &nonce, &sealed.map_err(Error::doing("encrypt the passwords"))?].concat())
            .and(Ok(outcome))
    }

    pub fn forget(paths: &Paths, is_meant: impl Fn(&Login) -> bool) -> Result<()> {
        Self::change(paths, |vault| {
            vault.0.retain(|entry| !is_meant(&entry.login));
            Ok(())
        })
    }

    pub fn find(&self, login: &Login) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.login.is(login))
    }

    pub fn put(&mut self, entry: Entry) -> Result<()> {
        entry.password.check()?;
        self.0.retain(|known| !known.login.is(&entry.login));
        if self.0.len() >= SAVED_LOGINS {
            return Err(Error::new(Code::TooLarge, format!("There are {SAVED_LOGINS} saved passwords already.")));
        }
        self.0.insert(self.0.partition_point(|known| known.login < entry.login), entry);
        Ok(())
    }
}
