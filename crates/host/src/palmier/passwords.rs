//! Palmier's saved passwords: a nonce, a tag and then their JSON, under AES-256-GCM.

use std::path::Path;

use palfrey_protocol::{Error, Result};

use super::{Import, id_of, ledger};
use crate::passwords::vault::{Entry, Vault, decrypt, read};

fn theirs(config: &Path) -> Result<Vec<Entry>> {
    let Some(bytes) = read(&config.join("passwords.enc"))?.filter(|bytes| !bytes.is_empty()) else { return Ok(vec![]) };
    let key = read(&config.join("password-key"))?.ok_or_else(|| Error::invalid("Their password-key is missing."))?;
    let parts = bytes.split_first_chunk().and_then(|(nonce, rest)| Some((nonce, rest.split_at_checked(16)?)));
    let entries = parts.and_then(|(nonce, (tag, sealed))| decrypt(&key, nonce, &[sealed, tag].concat(), &[]));
    entries.ok_or_else(|| Error::invalid("passwords.enc is damaged, or password-key is not its key."))
}

impl Import<'_> {
    /// One that is saved here already stays as it is.
    pub(super) fn passwords(&mut self, config: &Path) -> Result<()> {
        let (mut entries, mut come) = (Vec::new(), Vec::new());
        for Entry { login, password } in theirs(config)? {
            let id = id_of(&format!("password {} {}", login.origin, login.username));
            match password.check().and_then(|()| crate::passwords::login(&login.origin, &login.username)) {
                _ if self.has_come(&id)? => {}
                Ok(login) => entries.push((id, Entry { login, password })),
                Err(error) => {
                    self.report.leave(format_args!("The password of {:?}. {}", login.username, error.message))
                }
            }
        }
        let report = &mut self.report;
        let added = Vault::change(&self.cx.host.paths, |vault| {
            let before = vault.0.len();
            for (id, entry) in entries {
                match vault.find(&entry.login) {
                    Some(ours) if ours.password != entry.password => {
                        report
                            .leave(format_args!("A password for {}, since another is saved here.", entry.login.origin));
                    }
                    _ => vault.put(entry).map(|()| come.push(id))?,
                }
            }
            Ok(vault.0.len() - before)
        })?;
        (0..added).for_each(|_| self.report.add("passwords", 1));
        self.cx
            .apply(|store| {
                come.iter().try_for_each(|id| store.set_fact(&ledger(id), &true)).and_then(|()| store.host_changed())
            })
            .map(drop)
    }
}
