//! The keys that a verifier already holds, and the file that they come in.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::keys::is_public;

pub const KEYS_BYTES: u64 = 1 << 20;

/// A key is trusted for one part alone, so that the local key can't pass for a phone's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum KeyRole {
    /// It signs proofs.
    Host,
    /// It signs approvals that are given on the host.
    Local,
    /// It signs one paired client's approvals.
    Paired,
}

impl KeyRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Local => "local",
            Self::Paired => "paired",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PublicKey {
    pub role: KeyRole,
    /// Ed25519, in Base64.
    pub key: String,
    pub label: String,
}

impl PublicKey {
    /// Its line in a file of keys.
    pub fn line(&self) -> String {
        format!("{} {} {}", self.role.name(), self.key, self.label.replace(char::is_control, " "))
    }
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Trust {
    pub items: Vec<PublicKey>,
}

impl Trust {
    /// Reads what `palfrey proof keys` prints, with or without `--json`. An error is a sentence about the file.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() as u64 > KEYS_BYTES {
            return Err("It is larger than 1 MiB.".into());
        }
        let text = str::from_utf8(bytes).map_err(|_| "It is not UTF-8. Windows PowerShell's > writes UTF-16.")?;
        // Files that were joined end to end can have a byte-order mark anywhere.
        let text = text.replace('\u{feff}', "");
        let trust = if text.trim_start().starts_with('{') {
            let lists = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Self>, _>>();
            Self {
                items: lists
                    .map_err(|_| "It is JSON, but not a list of keys.")?
                    .into_iter()
                    .flat_map(|it| it.items)
                    .collect(),
            }
        } else {
            let lines =
                (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
            let read = |(number, line)| {
                key(line).ok_or_else(|| format!("Line {number} is not host, local or paired, and then a key."))
            };
            Self { items: lines.map(read).collect::<Result<_, _>>()? }
        };
        if trust.keys(KeyRole::Host).is_empty() { Err("It has no host's key.".into()) } else { Ok(trust) }
    }

    pub fn keys(&self, role: KeyRole) -> Vec<&str> {
        self.items.iter().filter(|item| item.role == role).map(|item| item.key.as_str()).collect()
    }

    pub fn find(&self, role: KeyRole, key: &str) -> Option<&PublicKey> {
        self.items.iter().find(|item| item.role == role && item.key == key)
    }
}

fn key(line: &str) -> Option<PublicKey> {
    let mut words = line.split_whitespace();
    let (role, key) = (words.next()?, words.next().filter(|key| is_public(key))?);
    let role =
        [KeyRole::Host, KeyRole::Local, KeyRole::Paired].into_iter().find(|it| role.eq_ignore_ascii_case(it.name()))?;
    Some(PublicKey { role, key: key.into(), label: Vec::from_iter(words).join(" ") })
}
