//! Digests and Ed25519 signatures, as the text that records hold.

use std::io::{self, BufRead, BufReader, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};

const PIECE_BYTES: usize = 64 << 10;

/// SHA-256, in lower-case hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// [`digest`], of all that a reader has, in constant memory.
pub fn digest_all(reader: impl Read) -> io::Result<String> {
    let (mut hasher, mut reader) = (Sha256::new(), BufReader::with_capacity(PIECE_BYTES, reader));
    while let piece @ [_, ..] = reader.fill_buf()? {
        hasher.update(piece);
        reader.consume(PIECE_BYTES);
    }
    Ok(hex(&hasher.finalize()))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|half| char::from_digit(half.into(), 16)).collect()
}

pub struct Key(SigningKey);

impl Key {
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    pub fn public(&self) -> String {
        STANDARD.encode(self.0.verifying_key())
    }

    pub fn sign(&self, message: &[u8]) -> String {
        STANDARD.encode(self.0.sign(message).to_bytes())
    }
}

fn read_public(text: &str) -> Option<VerifyingKey> {
    VerifyingKey::try_from(&*STANDARD.decode(text).ok()?).ok()
}

pub fn is_public(text: &str) -> bool {
    read_public(text).is_some()
}

pub fn verifies(public: &str, message: &[u8], signature: &str) -> bool {
    let check = || {
        read_public(public)?
            .verify_strict(message, &Signature::from_slice(&STANDARD.decode(signature).ok()?).ok()?)
            .ok()
    };
    check().is_some()
}
