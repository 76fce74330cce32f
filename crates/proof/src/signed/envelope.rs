//! DSSE envelopes.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde::{Deserialize, Serialize};

use crate::keys::{self, Key};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const SIGNATURES: usize = 8;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload: String,
    payload_type: String,
    signatures: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    /// Palfrey puts the public key itself here. Anyone can, so it earns no trust.
    keyid: Option<String>,
    sig: String,
}

/// An envelope's in-toto statement, with its signatures.
pub struct Opened {
    pub payload: Vec<u8>,
    signatures: Vec<Signature>,
}

/// What is signed.
fn encoding(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len()).as_bytes(), payload].concat()
}

/// DSSE allows both alphabets.
fn decode(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).or_else(|_| URL_SAFE.decode(text)).ok()
}

impl Envelope {
    pub fn seal(payload: &str, key: &Key) -> Self {
        let signature = Signature { keyid: Some(key.public()), sig: key.sign(&encoding(payload.as_bytes())) };
        Self { payload: STANDARD.encode(payload), payload_type: PAYLOAD_TYPE.into(), signatures: vec![signature] }
    }

    pub fn open(self) -> Option<Opened> {
        let is_known = self.payload_type == PAYLOAD_TYPE && self.signatures.len() <= SIGNATURES;
        Some(Opened { payload: decode(&self.payload).filter(|_| is_known)?, signatures: self.signatures })
    }
}

impl Opened {
    /// The key that signed it: one of `trusted` if there is such a one, or else one that it names.
    pub fn signer<'a>(&'a self, trusted: &[&'a str]) -> Option<&'a str> {
        let message = encoding(&self.payload);
        let signatures =
            self.signatures.iter().filter_map(|it| Some((it.keyid.as_deref(), STANDARD.encode(decode(&it.sig)?))));
        let signers = signatures.filter_map(|(named, signature)| {
            named.into_iter().chain(trusted.iter().copied()).find(|key| keys::verifies(key, &message, &signature))
        });
        signers.max_by_key(|key| trusted.contains(key))
    }
}
