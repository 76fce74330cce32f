//! Verifying a proof, from its bytes to its report.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::files::{self, FileStanding, Files};
use crate::report::{Defect, Report, Status};
use crate::signed::trust::Trust;
use crate::signed::{self, Bundle, Provenance};
use crate::statement::{Statement, work_state};
use crate::summary::{self, Summary};
use crate::{PROOF_BYTES, json, judge, time};

const UNTOUCHED: &str = "Get an untouched copy of the proof, or export it again.";

/// A proof that has been read as far as it can be.
pub struct Proof {
    /// The statement's own, in a signed proof too.
    bytes: Vec<u8>,
    bundle: Option<Bundle>,
    /// Or else the path of the first fault, and the fault.
    statement: Result<Statement, (&'static str, Defect)>,
}

#[derive(Serialize)]
pub struct Verdict {
    pub report: Report,
    pub summary: Summary,
}

impl Proof {
    pub fn read(bytes: Vec<u8>) -> Self {
        if let Err(why) = Self::admit(bytes.len() as u64) {
            return Self::unreadable(&why);
        }
        let (bytes, bundle) = match Bundle::read(&bytes) {
            None => (bytes, None),
            Some(Ok(bundle)) => (bundle.statement().to_owned(), Some(bundle)),
            Some(Err(defect)) => return Self { bytes, bundle: None, statement: Err(("$", defect)) },
        };
        let value = json::read_canonical(&bytes).map_err(|defect| ("$", defect));
        let statement = value.and_then(|value| Statement::read(&value).map_err(|defect| ("$.predicate", defect)));
        Self { bytes, bundle, statement }
    }

    /// Says why a file of this size is not read.
    pub fn admit(bytes: u64) -> Result<(), String> {
        (bytes <= PROOF_BYTES).then_some(()).ok_or_else(|| format!("it is larger than {} MiB", PROOF_BYTES >> 20))
    }

    pub fn unreadable(cause: &str) -> Self {
        let defect = Defect::new("PROOF_UNREADABLE", format!("The proof can't be read: {cause}."));
        Self { bytes: vec![], bundle: None, statement: Err(("$", defect)) }
    }

    /// The format ends at once on a folder whose links go round in a circle.
    pub fn without_root(self, cause: &str) -> Self {
        let defect = Defect::new("SUBJECT_ROOT_INVALID", format!("The files' folder can't be used: {cause}."));
        if self.is_unreadable() { self } else { Self { statement: Err(("$.subject", defect)), ..self } }
    }

    pub fn is_unreadable(&self) -> bool {
        self.statement.as_ref().is_err_and(|(_, defect)| defect.code == "PROOF_UNREADABLE")
    }

    /// What it says, which only [`Self::verify`] can confirm.
    pub fn statement(&self) -> Option<&Statement> {
        self.statement.as_ref().ok()
    }

    pub fn provenance(&self) -> Option<&Provenance> {
        self.bundle.as_ref().map(Bundle::provenance)
    }

    /// Without `files`, only the statement is checked. With `trust`, it must be signed by those keys.
    pub fn verify(&self, mut files: Option<Files>, trust: Option<&Trust>) -> Verdict {
        let mut report = Report::new(&self.bytes, files.is_some());
        let statement = match &self.statement {
            Ok(statement) => statement,
            Err((path, Defect { code, message })) => {
                let next = if self.is_unreadable() || *path == "$.subject" {
                    "Check that it is the right one."
                } else {
                    UNTOUCHED
                };
                report.error(code, path, message, next);
                return Verdict { summary: summary::of_unread(&report), report };
            }
        };
        report.claimed_state.clone_from(&statement.claimed_state);
        check_envelope(statement, &mut report);
        let names_its_files = check_artifacts(statement, &mut report);
        let approvers = judge::judge(&statement.case, &mut report);
        if !names_its_files {
            report.verified_properties.evidence_freshness = Status::Failed;
        }
        check_claim(statement, &mut report);

        let changed = statement.case.attempt.iter().flat_map(|attempt| &attempt.changed_files);
        let mut standings = BTreeMap::from_iter(changed.map(|name| (name.as_str(), FileStanding::NotHashed)));
        let outputs = files::check(&statement.outputs, files.as_mut().map(|files| &mut **files as Files), &mut report);
        standings.extend(statement.outputs.keys().map(String::as_str).zip(outputs));
        let changes = self.provenance().map_or(&[][..], |provenance| &provenance.changes);
        standings.extend(files::check_others(changes, &statement.outputs, files, &mut report));
        signed::check(self.bundle.as_ref(), &statement.case, &approvers, trust, &mut report);
        report.conclude();
        Verdict { summary: summary::of(&report, &statement.case, &approvers, standings), report }
    }
}

fn check_envelope(Statement { case, work_states, .. }: &Statement, report: &mut Report) {
    if let Some((path, _)) = case.timestamps().iter().find(|(_, text)| !time::is_normal(text)) {
        let (at, message) = (format!("$.predicate.governance_case.{path}"), "A time is not in UTC, ending with Z.");
        report.error("AMBIGUOUS_TIMESTAMP", &at, message, UNTOUCHED);
    }
    let (name, digest) = work_state(case);
    if !work_states.keys().eq([&name]) {
        let message = "The statement must have one work-state subject, named for its work item.";
        report.error("SUBJECT_ROLE_MISMATCH", "$.predicate.subject_roles", message, UNTOUCHED);
    }
    if work_states.len() == 1 && !work_states.values().eq([&digest]) {
        report.error(
            "WORK_STATE_DIGEST_MISMATCH",
            "$.subject",
            "The records have changed since the export.",
            UNTOUCHED,
        );
    }
}

/// Whether the subjects are the very files that were checked.
fn check_artifacts(Statement { case, outputs, work_states, .. }: &Statement, report: &mut Report) -> bool {
    let artifacts = BTreeSet::from_iter(case.evidence.iter().flat_map(|evidence| &evidence.artifacts));
    let are_named = outputs.keys().eq(artifacts.iter().copied());
    if !are_named {
        let message = "The subjects are not the files that were checked.";
        report.error("SUBJECT_ROLE_MISMATCH", "$.predicate.subject_roles", message, UNTOUCHED);
    }
    let hashes = Vec::from_iter(case.evidence.iter().flat_map(|evidence| &evidence.artifact_hashes));
    let are_same = hashes.len() == artifacts.len()
        && BTreeSet::from_iter(hashes.iter().map(|hash| &hash.path)) == artifacts
        && hashes.iter().all(|hash| {
            hash.status == "present" && outputs.get(&hash.path).or(work_states.get(&hash.path)) == Some(&hash.sha256)
        });
    if !are_same {
        let at = "$.predicate.governance_case.evidence.artifact_hashes";
        report.error(
            "PCAW_EVIDENCE_SUBJECT_MISMATCH",
            at,
            "The subjects' digests are not those that were checked.",
            UNTOUCHED,
        );
    }
    are_named && are_same
}

fn check_claim(Statement { claimed_state, case, .. }: &Statement, report: &mut Report) {
    for (whose, state) in
        [("its case says", &*case.claimed_state), ("its records make it", report.derived_lifecycle_state)]
    {
        if claimed_state != state {
            let message = format!("The statement claims the state {claimed_state:?}, but {whose} {state:?}.");
            report.error("CLAIMED_STATE_MISMATCH", "$.predicate.claimed_state", message, UNTOUCHED);
        }
    }
}
