//! PCAW's governance case: one work item's records, each bound by digests to those before it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use crate::json::binding;
use crate::report::Defect;
use crate::shape::{Shape, exactly, invalid, records};

pub const VERSION: &str = "pcaw.governance_case.v1";
/// The format's word for any agent.
pub const AGENT: &str = "palari";

records! {
    Contract {
        String: id title goal palari workbench_id parent_work_item_id risk intensity status scope acceptance_target
            current_attempt_id required_approval_capability parallel_policy;
        Vec<String>: allowed_resources allowed_sources allowed_actions output_targets forbidden_actions
            verification_expectations conflict_targets;
        i64: required_approval_count;
    }
    Dependency { String: id status; }
    Source {
        String: id data_class authority steward_human freshness;
        Vec<String>: allowed_palaris;
        bool: selected redaction_required;
    }
    Attempt {
        String: id work_item_id actor status base_sha head_sha cleanliness result started_at updated_at;
        Vec<String>: commits changed_files allowed_paths forbidden_paths output_targets;
    }
    /// The builder's account of what it did.
    Receipt {
        String: id work_item_id attempt_id actor context_hash receipt_hash previous_receipt_hash evidence_manifest_hash
            timestamp;
        Vec<String>: sources_used actions_taken outputs_created planned_external_writes queued_external_writes
            external_writes not_done undo_refs;
    }
    ArtifactHash { String: path sha256 status; }
    /// The checks, and the files that they saw.
    Evidence {
        Vec<ArtifactHash>: artifact_hashes;
        String: id work_item_id attempt_id head_sha status base_ref manifest_hash receipt_id receipt_digest receipt_hash
            previous_receipt_hash summary freshness timestamp;
        Vec<String>: commands artifacts;
    }
    Finding { String: severity summary details; }
    LegacyBinding {
        String: binding_version attempt_hash evidence_manifest_hash receipt_hash work_contract_hash proof_hash;
    }
    Review {
        Vec<Finding>: findings;
        LegacyBinding: legacy_binding;
        String: id work_item_id reviewed_head reviewer verdict attempt_id evidence_id receipt_id contract_digest
            attempt_digest evidence_digest receipt_digest timestamp;
        Vec<String>: checks_inspected residual_risks;
    }
    ReviewerAuthority { String: id kind; }
    Human { String: id; Vec<String>: approval_capabilities; }
    Decision {
        String: id work_item_id human_id reviewed_head decision status acceptance_mode quorum_status evidence_id
            review_id evidence_digest review_digest timestamp;
    }
    Acceptance {
        String: id work_item_id human_id reviewed_head status decision_id evidence_id review_id receipt_digest
            evidence_digest review_digest quorum_status accepted_at;
    }
    Outcome { String: id work_item_id status timestamp; }
    Observation { Observed: status; Vec<String>: details; }
    Observations { Observation: subject_integrity evidence_integrity journal_continuity; }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Observed {
    Verified,
    Failed,
    #[default]
    NotChecked,
    NotRequired,
}

impl Shape for Observed {
    fn read(value: &Value, at: &str) -> Result<Self, Defect> {
        let known = serde_json::from_value(String::read(value, at)?.into());
        known.map_err(|_| invalid(format!("{at} is not a known status.")))
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Case {
    pub schema_version: String,
    pub claimed_state: String,
    pub contract: Contract,
    pub dependencies: Vec<Dependency>,
    pub open_decisions: Vec<String>,
    pub sources: Vec<Source>,
    pub attempt: Option<Attempt>,
    pub receipt: Option<Receipt>,
    pub evidence: Option<Evidence>,
    pub review: Option<Review>,
    /// The one key that may be absent. Its digest is taken without it when it is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reviewer_authorities: Vec<ReviewerAuthority>,
    pub humans: Vec<Human>,
    pub human_decisions: Vec<Decision>,
    pub acceptance_records: Vec<Acceptance>,
    pub outcome: Option<Outcome>,
    pub observations: Observations,
}

impl Case {
    pub fn read(value: &Value) -> Result<Self, Defect> {
        fn member<T: Shape>(value: &Value, key: &str) -> Result<T, Defect> {
            T::read(&value[key], key)
        }
        #[rustfmt::skip]
        let keys = [
            "schema_version", "claimed_state", "contract", "dependencies", "open_decisions", "sources", "attempt", "receipt",
            "evidence", "review", "humans", "human_decisions", "acceptance_records", "outcome", "observations",
        ];
        exactly(value, "governance_case", &keys, &["reviewer_authorities"])?;
        if member::<String>(value, "schema_version")? != VERSION {
            return Err(Defect::new("UNSUPPORTED_SCHEMA_VERSION", format!("The case is not a {VERSION}.")));
        }
        let case = Self {
            schema_version: VERSION.into(),
            claimed_state: member(value, "claimed_state")?,
            contract: member(value, "contract")?,
            dependencies: member(value, "dependencies")?,
            open_decisions: member(value, "open_decisions")?,
            sources: member(value, "sources")?,
            attempt: member(value, "attempt")?,
            receipt: member(value, "receipt")?,
            evidence: member(value, "evidence")?,
            review: member(value, "review")?,
            reviewer_authorities: match value.get("reviewer_authorities") {
                Some(_) => member(value, "reviewer_authorities")?,
                None => vec![],
            },
            humans: member(value, "humans")?,
            human_decisions: member(value, "human_decisions")?,
            acceptance_records: member(value, "acceptance_records")?,
            outcome: member(value, "outcome")?,
            observations: member(value, "observations")?,
        };
        case.check_ids().and(Ok(case))
    }

    fn check_ids(&self) -> Result<(), Defect> {
        let parties = self.humans.iter().map(|it| &it.id).chain(self.reviewer_authorities.iter().map(|it| &it.id));
        let lists: [(&str, Vec<&String>); 6] = [
            ("dependencies", self.dependencies.iter().map(|it| &it.id).collect()),
            ("sources", self.sources.iter().map(|it| &it.id).collect()),
            ("humans and reviewer_authorities", parties.collect()),
            ("human_decisions", self.human_decisions.iter().map(|it| &it.id).collect()),
            ("acceptance_records", self.acceptance_records.iter().map(|it| &it.id).collect()),
            ("open_decisions", self.open_decisions.iter().collect()),
        ];
        if let Some((name, _)) = lists.iter().find(|(_, ids)| BTreeSet::from_iter(ids).len() < ids.len()) {
            return Err(invalid(format!("An id is used twice among {name}.")));
        }
        let is_agents = self.reviewer_authorities.iter().all(|it| it.kind == AGENT);
        is_agents.then_some(()).ok_or_else(|| invalid(format!("A reviewer authority's kind must be {AGENT:?}.")))
    }

    /// The commit that the attempt put forward, or the empty string.
    pub fn head(&self) -> &str {
        let named = self
            .attempt
            .as_ref()
            .and_then(|it| [&it.head_sha].into_iter().chain(it.commits.last()).find(|id| !id.is_empty()));
        named.map_or("", String::as_str)
    }

    /// Gives each record the digests of those that it rests on.
    pub fn bind(&mut self) {
        let receipt = binding(self.receipt.as_ref());
        self.evidence.iter_mut().for_each(|evidence| evidence.receipt_digest.clone_from(&receipt));
        let evidence = binding(self.evidence.as_ref());
        if let Some(review) = &mut self.review {
            review.contract_digest = binding(Some(&self.contract));
            review.attempt_digest = binding(self.attempt.as_ref());
            (review.receipt_digest, review.evidence_digest) = (receipt.clone(), evidence.clone());
        }
        let review = binding(self.review.as_ref());
        for decision in &mut self.human_decisions {
            (decision.evidence_digest, decision.review_digest) = (evidence.clone(), review.clone());
        }
        for acceptance in &mut self.acceptance_records {
            (acceptance.evidence_digest, acceptance.review_digest) = (evidence.clone(), review.clone());
            acceptance.receipt_digest.clone_from(&receipt);
        }
    }

    /// Every timestamp with its path, in the format's order.
    pub(crate) fn timestamps(&self) -> Vec<(String, &str)> {
        let mut all = Vec::new();
        if let Some(attempt) = &self.attempt {
            all.push(("attempt.started_at".to_owned(), &*attempt.started_at));
            all.push(("attempt.updated_at".to_owned(), &attempt.updated_at));
        }
        all.extend(self.receipt.iter().map(|it| ("receipt.timestamp".to_owned(), &*it.timestamp)));
        all.extend(self.evidence.iter().map(|it| ("evidence.timestamp".to_owned(), &*it.timestamp)));
        all.extend(self.review.iter().map(|it| ("review.timestamp".to_owned(), &*it.timestamp)));
        let (decisions, acceptances) = (self.human_decisions.iter(), self.acceptance_records.iter());
        all.extend((0..).zip(decisions).map(|(at, it)| (format!("human_decisions[{at}].timestamp"), &*it.timestamp)));
        all.extend(
            (0..).zip(acceptances).map(|(at, it)| (format!("acceptance_records[{at}].accepted_at"), &*it.accepted_at)),
        );
        all.extend(self.outcome.iter().map(|it| ("outcome.timestamp".to_owned(), &*it.timestamp)));
        all
    }
}
