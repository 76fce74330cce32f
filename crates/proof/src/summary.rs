//! A report in words, once for the terminal, the app and the browser verifier. Its texts may be a stranger's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::case::Case;
use crate::files::FileStanding;
use crate::judge::Approver;
use crate::report::{Diagnostic, Report, Status};
use crate::short;
use crate::signed::provenance::{Approval, ExternalWrite, Giver, Party};
use crate::signed::{Provenance, Signature};

/// How many files, errors and warnings it lists, and how much of each text it shows.
const LISTED: usize = 100;
const TEXT_CHARS: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ProofSummary")]
pub struct Summary {
    pub standing: Standing,
    pub headline: String,
    /// What that does and doesn't tell the reader.
    pub meaning: String,
    /// Who did what. If it is invalid, these are only its claims.
    pub facts: Vec<Fact>,
    pub properties: Vec<Property>,
    pub signatures: Vec<Signature>,
    /// The first hundred, with those that are wrong first.
    pub files: Vec<File>,
    pub file_count: usize,
    /// The first hundred of each.
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "ProofStanding")]
pub enum Standing {
    Accepted,
    /// It has no error, and doesn't show acceptance.
    Valid,
    Invalid,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ProofFact")]
pub struct Fact {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ProofProperty")]
pub struct Property {
    /// The format's name for it, and what it says.
    pub name: String,
    pub label: String,
    pub status: PropertyStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PropertyStatus {
    Verified,
    Failed,
    /// The format says `failed` of a review or an approval that is still to come.
    NotYet,
    NotChecked,
    NotNeeded,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ProofFile")]
pub struct File {
    pub name: String,
    pub status: FileStanding,
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(TEXT_CHARS).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn listed<'a>(all: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Diagnostic> {
    let clip = |it: &Diagnostic| Diagnostic::new(&it.code, &clipped(&it.path), clipped(&it.message), &it.next_action);
    all.into_iter().take(LISTED).map(clip).collect()
}

/// Of a file that could not be read as a statement.
pub(crate) fn of_unread(report: &Report) -> Summary {
    Summary {
        standing: Standing::Invalid,
        headline: "Not valid".into(),
        meaning: "Nothing in it could be checked.".into(),
        facts: vec![],
        properties: vec![],
        signatures: vec![],
        files: vec![],
        file_count: 0,
        errors: listed(&report.errors),
        warnings: listed(&report.warnings),
    }
}

pub(crate) fn of(report: &Report, case: &Case, approvers: &[Approver], files: BTreeMap<&str, FileStanding>) -> Summary {
    let unchecked = files.values().filter(|it| matches!(it, FileStanding::NotHashed | FileStanding::NotChecked));
    let (standing, headline, meaning) = verdict(report, case, unchecked.count());
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(_, status)| *status);
    let provenance = report.signed.as_ref().map(|signed| &signed.provenance);
    let facts = facts(case, provenance, approvers).into_iter().filter(|(_, value)| !value.is_empty());
    Summary {
        standing,
        headline: headline.into(),
        meaning,
        facts: facts.map(|(name, value)| Fact { name: name.into(), value: clipped(&value) }).collect(),
        properties: properties(report, case, !approvers.is_empty()),
        signatures: report.signed.iter().flat_map(|signed| &signed.signatures).take(LISTED).cloned().collect(),
        file_count: files.len(),
        files: files.into_iter().take(LISTED).map(|(name, status)| File { name: clipped(name), status }).collect(),
        ..of_unread(report)
    }
}

fn is_rejected(case: &Case) -> bool {
    case.outcome.as_ref().is_some_and(|outcome| outcome.status == "rejected")
}

fn verdict(report: &Report, case: &Case, unchecked: usize) -> (Standing, &'static str, String) {
    let source = match &report.signed {
        Some(signed) if signed.trusted => "Keys that you hold vouch for it.",
        Some(_) => "It is signed by keys that you don't hold, so anyone could have made it.",
        None => "It is not signed, so anyone could have made it.",
    };
    let stage = match report.derived_lifecycle_state {
        _ if is_rejected(case) => "The work was rejected.",
        "in-progress" => "The work is not finished.",
        "blocked" => "The work is blocked.",
        "review-required" => "The work waits for a review.",
        "human-decision-required" | "accept-ready" => "The work waits for approval.",
        _ if report.fully_verified => "It doesn't show all that acceptance takes.",
        _ => "It says that the work was accepted, but the files were not checked.",
    };
    if !report.verified {
        let is_honest = !report.is_finished() && report.claimed_state == report.derived_lifecycle_state;
        let meaning =
            match report.errors.iter().all(|it| matches!(&*it.code, "SUBJECT_MISSING" | "SUBJECT_ROOT_INVALID")) {
                true => "Not all of its files were found.",
                false if is_honest => stage,
                false => "Don't rely on what it says.",
            };
        (Standing::Invalid, "Not valid", meaning.into())
    } else if !report.acceptance_verified {
        (Standing::Valid, "Valid, but not accepted", format!("{stage} {source}"))
    } else {
        let deed = match report.verified_properties.independent_review {
            Status::NotApplicable => "completed as work of low risk, with no review or approval",
            _ => "were checked, reviewed and approved",
        };
        let meaning = match unchecked {
            0 => format!("These exact files {deed}. {source}"),
            count => format!(
                "The changes {deed}, but {count} of their paths could not be compared with your files. {source}"
            ),
        };
        (Standing::Accepted, "Accepted", meaning)
    }
}

fn properties(report: &Report, case: &Case, is_approved: bool) -> Vec<Property> {
    let it = report.verified_properties;
    // With a quorum of none, all but work of low risk still takes one human's acceptance.
    let approval = match it.human_quorum {
        Status::NotApplicable if is_approved => Status::Verified,
        Status::NotApplicable if it.acceptance_currency != Status::NotApplicable => Status::Failed,
        quorum => quorum,
    };
    let all = [
        ("subject_integrity", "The files match", it.subject_integrity, false),
        ("scope_compliance", "It stayed inside its boundary", it.scope_compliance, false),
        ("receipt_binding", "The builder's account is of this work", it.receipt_binding, case.receipt.is_none()),
        ("evidence_freshness", "It passed its checks", it.evidence_freshness, case.evidence.is_none()),
        ("independent_review", "A second party accepts it", it.independent_review, case.review.is_none()),
        ("human_quorum", "A human approved it", approval, case.human_decisions.is_empty()),
        (
            "acceptance_currency",
            "The approval is of this work",
            it.acceptance_currency,
            case.acceptance_records.is_empty(),
        ),
        ("journal_continuity", "The exporter found its journal whole", it.journal_continuity, false),
    ];
    let status = |status, is_to_come| match status {
        Status::Verified => PropertyStatus::Verified,
        Status::Failed if is_to_come && !is_rejected(case) => PropertyStatus::NotYet,
        Status::Failed => PropertyStatus::Failed,
        Status::NotChecked | Status::Missing => PropertyStatus::NotChecked,
        Status::NotApplicable => PropertyStatus::NotNeeded,
    };
    all.map(|(name, label, found, is_to_come)| Property {
        name: name.into(),
        label: label.into(),
        status: status(found, is_to_come),
    })
    .into()
}

fn when(timestamp: &str) -> String {
    let minute = timestamp.get(..16).filter(|_| timestamp.ends_with('Z'));
    minute.map(|minute| format!(", {} UTC", minute.replace('T', " "))).unwrap_or_default()
}

fn confined(sandbox: &str) -> String {
    if sandbox == "none" { "with no sandbox".into() } else { format!("in {sandbox}") }
}

fn party(actor: &str, party: Option<&Party>) -> String {
    let cli =
        party.and_then(|it| Some([it.agent.as_deref()?, it.agent_version.as_deref().unwrap_or_default()].join(" ")));
    let Some((cli, party)) = cli.zip(party) else { return actor.to_owned() };
    format!(
        "{actor} ({}, {})",
        cli.trim_end(),
        party.sandbox.as_deref().map_or("not started by Palfrey".into(), confined)
    )
}

fn facts(case: &Case, provenance: Option<&Provenance>, approvers: &[Approver]) -> Vec<(&'static str, String)> {
    let contract = &case.contract;
    let mut all =
        vec![("Work item", format!("{} ({})", contract.id, contract.risk)), ("Title", contract.title.clone())];
    if let Some(attempt) = &case.attempt {
        let base = Some(short(&attempt.base_sha)).filter(|base| !base.is_empty()).map(|base| format!(" on {base}"));
        let builder = match provenance {
            None if !["", &attempt.actor].contains(&&*contract.palari) => {
                format!("{} ({})", attempt.actor, contract.palari)
            }
            _ => party(&attempt.actor, provenance.and_then(|it| it.builder.as_ref())),
        };
        all.push(("Commit", short(case.head()).to_owned() + &base.unwrap_or_default()));
        all.push(("Built by", builder + &when(&attempt.updated_at)));
    }
    if let Some(evidence) = &case.evidence {
        let sandbox =
            provenance.and_then(|it| it.checks.first()).map(|check| format!(", {}", confined(&check.sandbox)));
        all.push((
            "Checked by",
            format!("{}: {}{}", evidence.commands.join(", "), evidence.status, sandbox.unwrap_or_default()),
        ));
        all.push(("Checks", evidence.summary.clone()));
    }
    if let Some(review) = &case.review {
        let reviewer = party(&review.reviewer, provenance.and_then(|it| it.reviewer.as_ref()));
        all.push(("Reviewed by", format!("{reviewer}: {}{}", review.verdict, when(&review.timestamp))));
    }
    for decision in approvers.iter().take(LISTED) {
        let mut approvals = provenance.into_iter().flat_map(|provenance| &provenance.approvals);
        let how = approvals.find(|approval| approval.approver == decision.human_id).map(given).unwrap_or_default();
        all.push(("Approved by", format!("{}{how}{}", decision.human_id, when(&decision.timestamp))));
    }
    all.extend(case.receipt.iter().map(|receipt| ("Not done", receipt.not_done.join("; "))));
    match provenance {
        Some(provenance) => all.extend(provenance.external_writes.iter().take(LISTED).map(|it| ("Outside", wrote(it)))),
        None => all.extend(case.receipt.iter().map(|receipt| ("Wrote outside", receipt.external_writes.join("; ")))),
    }
    all
}

fn given(approval: &Approval) -> String {
    match &approval.giver {
        Giver::Local { .. } => " (with the host's local key)".into(),
        Giver::Paired { client } => format!(" (on the paired client {client})"),
    }
}

fn wrote(write: &ExternalWrite) -> String {
    let state = write.steps.last().map(|step| format!(": {}{}", step.state, when(&step.at)));
    let approved = write.approval.as_ref().map(|it| format!(", approved by {}{}", it.approver, given(it)));
    format!("{}{}{}", write.action, state.unwrap_or_default(), approved.unwrap_or_default())
}
