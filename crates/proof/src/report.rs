//! The verification report, as PCAW spells it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::keys::digest;
use crate::signed::Signed;
use crate::statement::LIMITATIONS;

/// A fault that ends the reading.
#[derive(Debug, PartialEq)]
pub struct Defect {
    pub code: &'static str,
    pub message: String,
}

impl Defect {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// The order of the fields is the order of a report's lists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Diagnostic {
    pub path: String,
    pub code: String,
    pub message: String,
    pub next_action: String,
}

impl Diagnostic {
    pub fn new(code: &str, path: &str, message: impl ToString, next_action: &str) -> Self {
        Self { path: path.into(), code: code.into(), message: message.to_string(), next_action: next_action.into() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Verified,
    Failed,
    #[default]
    NotChecked,
    NotApplicable,
    /// Only of the subjects' digests, when the statement could not be read.
    Missing,
}

impl Status {
    pub fn holds(self) -> bool {
        matches!(self, Self::Verified | Self::NotApplicable)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Properties {
    pub scope_compliance: Status,
    pub subject_integrity: Status,
    pub evidence_freshness: Status,
    pub receipt_binding: Status,
    pub independent_review: Status,
    pub human_quorum: Status,
    pub acceptance_currency: Status,
    pub journal_continuity: Status,
}

#[derive(Debug, Serialize)]
pub struct Digest {
    pub algorithm: &'static str,
    pub value: String,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self { algorithm: "sha256", value: digest(bytes) }
    }
}

#[derive(Debug, Serialize)]
pub struct Report {
    schema_version: &'static str,
    /// There is no error. The work may well be unfinished.
    pub verified: bool,
    /// And the files were read.
    pub fully_verified: bool,
    /// And the work was accepted.
    pub acceptance_verified: bool,
    verification_level: &'static str,
    pub statement_digest: Digest,
    pub claimed_state: String,
    pub derived_lifecycle_state: &'static str,
    pub subject_digest_status: Status,
    pub verified_properties: Properties,
    pub errors: BTreeSet<Diagnostic>,
    pub warnings: BTreeSet<Diagnostic>,
    security_limitations: [&'static str; 3],
    /// Palfrey's addition, for a signed proof alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed: Option<Signed>,
}

impl Report {
    pub(crate) fn new(statement: &[u8], reads_files: bool) -> Self {
        Self {
            schema_version: "pcaw.verification.v1",
            verified: false,
            fully_verified: false,
            acceptance_verified: false,
            verification_level: if reads_files { "full" } else { "statement-only" },
            statement_digest: Digest::of(statement),
            claimed_state: String::new(),
            derived_lifecycle_state: "",
            subject_digest_status: Status::Missing,
            verified_properties: Properties::default(),
            errors: BTreeSet::new(),
            warnings: BTreeSet::new(),
            security_limitations: LIMITATIONS,
            signed: None,
        }
    }

    pub(crate) fn error(&mut self, code: &str, path: &str, message: impl ToString, next_action: &str) {
        self.errors.insert(Diagnostic::new(code, path, message, next_action));
    }

    pub(crate) fn warn(&mut self, code: &str, path: &str, message: impl ToString, next_action: &str) {
        self.warnings.insert(Diagnostic::new(code, path, message, next_action));
    }

    pub(crate) fn conclude(&mut self) {
        let it = self.verified_properties;
        let work = [it.scope_compliance, it.subject_integrity, it.evidence_freshness, it.receipt_binding];
        let assent = [it.independent_review, it.human_quorum, it.acceptance_currency];
        self.verified = self.errors.is_empty();
        self.fully_verified = self.verified && self.verification_level == "full" && self.subject_digest_status.holds();
        self.acceptance_verified =
            self.fully_verified && self.is_finished() && work.into_iter().chain(assent).all(Status::holds);
    }

    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.derived_lifecycle_state, "accepted" | "completed")
    }
}
