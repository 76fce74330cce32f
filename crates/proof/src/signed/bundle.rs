//! A signed proof's file: an in-toto bundle of two envelopes, one to a line.

use serde::Deserialize;
use serde_json::json;

use super::envelope::{Envelope, Opened};
use super::provenance::{self, Provenance};
use crate::json::{self, encode};
use crate::keys::{Key, digest};
use crate::report::Defect;
use crate::statement::{self, IN_TOTO};

const ENVELOPES: usize = 16;
const APPROVALS: usize = 64;

pub fn sign(statement: &str, provenance: &Provenance, key: &Key) -> String {
    let mut subjects = vec![json!({ "name": "pcaw-statement", "digest": { "sha256": digest(statement) } })];
    subjects.extend(provenance.head_commit.iter().map(|id| json!({ "name": "commit", "digest": { "gitCommit": id } })));
    let second = json!({ "_type": IN_TOTO, "subject": subjects, "predicateType": provenance::PREDICATE, "predicate": provenance });
    [statement, &encode(&second)].map(|payload| encode(&Envelope::seal(payload, key)) + "\n").concat()
}

pub struct Bundle {
    /// The PCAW statement's, and then the provenance's.
    pub(super) envelopes: [Opened; 2],
    pub(super) second: Second,
}

#[derive(Deserialize)]
pub(super) struct Second {
    subject: Vec<Subject>,
    pub predicate: Provenance,
}

#[derive(Deserialize)]
struct Subject {
    digest: Digests,
}

#[derive(Deserialize)]
struct Digests {
    sha256: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typed {
    predicate_type: String,
}

impl Bundle {
    /// None if it doesn't start with an envelope. The signed bytes are in Base64, so reformatting does no harm.
    pub fn read(bytes: &[u8]) -> Option<Result<Self, Defect>> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut stream = serde_json::Deserializer::from_slice(bytes).into_iter::<Envelope>();
        let first = stream.next()?.ok().filter(|_| bytes.trim_ascii_start().starts_with(b"{"))?;
        let all = [Ok(first)].into_iter().chain(stream).take(ENVELOPES + 1).collect::<Result<Vec<_>, _>>();
        let bundle = all.map_err(|_| "is cut short or damaged after its first envelope").and_then(Self::sort);
        Some(bundle.map_err(|why| Defect::new("ENVELOPE_INVALID", format!("The signed proof {why}."))))
    }

    fn sort(envelopes: Vec<Envelope>) -> Result<Self, &'static str> {
        if envelopes.len() > ENVELOPES {
            return Err("has too many envelopes");
        }
        let mut known = [None, None];
        // A bundle may hold others' statements too.
        for opened in envelopes.into_iter().filter_map(Envelope::open) {
            let slot = match serde_json::from_slice::<Typed>(&opened.payload).as_ref().map(|it| &*it.predicate_type) {
                Ok(statement::PREDICATE) => &mut known[0],
                Ok(provenance::PREDICATE) => &mut known[1],
                _ => continue,
            };
            if slot.replace(opened).is_some() {
                return Err("holds more than one proof");
            }
        }
        let [Some(first), Some(second)] = known else {
            return Err("lacks one of its two statements, or that is damaged");
        };
        let read = json::read(&second.payload).ok().and_then(|value| serde_json::from_value::<Second>(value).ok());
        let read = read.filter(|it| it.predicate.approvals.len() <= APPROVALS);
        let read = read.ok_or("has a second statement that is damaged, or past a limit")?;
        Ok(Self { envelopes: [first, second], second: read })
    }

    pub fn statement(&self) -> &[u8] {
        &self.envelopes[0].payload
    }

    pub fn provenance(&self) -> &Provenance {
        &self.second.predicate
    }
}

impl Second {
    pub fn is_about(&self, sha256: &str) -> bool {
        self.subject.iter().any(|subject| subject.digest.sha256.as_deref() == Some(sha256))
    }
}
