//! The owner's key, and the tokens that come from it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use palfrey_disk::{random, read_text, write_atomic};
use palfrey_protocol::{ClientId, Error, Result, TaskId};
use sha2::{Digest, Sha256};

use crate::Paths;

pub const KEY_FILE: &str = "owner.key";

pub fn new_secret() -> Result<String> {
    Ok(URL_SAFE_NO_PAD.encode(random::<32>()?))
}

/// Secrets are stored and compared as hashes, so neither a leak of the database nor a timing reveals one.
pub fn hash(text: &str) -> Vec<u8> {
    Sha256::digest(text).to_vec()
}

/// Whether this is the body's HMAC-SHA256, in hex. The time that it takes tells nothing of the right one.
pub fn is_signed(secret: &str, body: &[u8], signature: &str) -> bool {
    let byte = |at| u8::from_str_radix(signature.get(at..at + 2)?, 16).ok();
    let given: Option<Vec<u8>> = (0..signature.len()).step_by(2).map(byte).collect();
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok();
    mac.zip(given).is_some_and(|(mac, given)| mac.chain_update(body).verify_slice(&given).is_ok())
}

/// A client's token can be worked out again, so a repeated `clients.add` returns it without its being stored.
pub fn client_token(owner_key: &str, client: &ClientId) -> String {
    // The inputs have fixed lengths, so extending the hash gives nobody's token.
    format!("palfrey_{}", URL_SAFE_NO_PAD.encode(hash(&format!("client token {owner_key} {client}"))))
}

/// The host's private key for the sealed channel.
pub fn channel_key(owner_key: &str) -> [u8; 32] {
    Sha256::digest(format!("channel key {owner_key}")).into()
}

pub fn webhook_secret(owner_key: &str, task: &TaskId, salt: &str) -> String {
    format!("palfrey_hook_{}", URL_SAFE_NO_PAD.encode(hash(&format!("webhook secret {owner_key} {task} {salt}"))))
}

/// The credential of the `palfrey` command, or None before the daemon's first start.
pub fn owner_key(paths: &Paths) -> Result<Option<String>> {
    let path = paths.config.join(KEY_FILE);
    let Some(text) = read_text(&path)? else { return Ok(None) };
    if !URL_SAFE_NO_PAD.decode(text.trim()).is_ok_and(|bytes| bytes.len() == 32) {
        return Err(Error::invalid(format!("The key in {} is damaged.", path.display()))
            .hint("Restore it from a backup, or delete it and restart the daemon to get a new one."));
    }
    Ok(Some(text.trim().to_owned()))
}

pub fn owner_key_or_new(paths: &Paths) -> Result<String> {
    if let Some(key) = owner_key(paths)? {
        return Ok(key);
    }
    let key = new_secret()?;
    write_atomic(&paths.config.join(KEY_FILE), format!("{key}\n"))?;
    Ok(key)
}
