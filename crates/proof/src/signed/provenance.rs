//! The second statement of a signed proof: what PCAW v1 can't say. This is a stored format, and `docs/proof-format.md`
//! describes it. A reader ignores members that it doesn't know.

use serde::{Deserialize, Serialize};

use crate::keys;

pub const PREDICATE: &str = "urn:palfrey:provenance:v1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    pub work_item: String,
    /// Null while no work has been put forward, as is the builder.
    pub base_commit: Option<String>,
    pub head_commit: Option<String>,
    pub changes: Vec<Change>,
    pub builder: Option<Party>,
    pub checks: Vec<Check>,
    pub reviewer: Option<Party>,
    pub approvals: Vec<Approval>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub external_writes: Vec<ExternalWrite>,
    pub journal: JournalHead,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExternalWrite {
    pub plan: String,
    /// Such as `linear comment`.
    pub action: String,
    /// Of the request's body.
    pub request_sha256: String,
    /// The digest that an approval of this plan binds.
    pub presented: String,
    pub approval: Option<Approval>,
    /// Oldest first. The last gives its state.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub state: String,
    pub at: String,
    pub actor: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    /// `file`, `executable`, `symlink` or `submodule`. A new file has no `before`, and a deleted one no `after`.
    pub before: Option<String>,
    pub after: Option<String>,
    pub renamed_from: Option<String>,
    /// Set if `path` had to be encoded.
    pub real_path: Option<String>,
    /// Of a link's target, or of a file that can't be a subject.
    pub sha256: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Party {
    pub actor: String,
    pub agent: Option<String>,
    pub agent_version: Option<String>,
    /// These two are null unless Palfrey ran the agent.
    pub sandbox: Option<String>,
    pub transcript: Option<Transcript>,
}

/// A run's event log, as far as it went when the run's work was recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Transcript {
    pub events_bytes: u64,
    pub bodies_bytes: u64,
    /// Of that much of `events.jsonl`, and then that much of `bodies`.
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub outcome: String,
    pub sandbox: String,
    pub output_sha256: String,
}

/// A record of a journal. Its digest stands for all the records up to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct JournalHead {
    pub seq: u64,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub approver: String,
    /// Or `plan ID`, for an external write.
    pub commit: String,
    /// The digest of what was shown.
    pub presented: String,
    #[serde(flatten)]
    pub giver: Giver,
    pub key: String,
    pub signature: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "given_by", rename_all = "kebab-case")]
pub enum Giver {
    /// The host's own key, for a browser on the host or else for its terminal.
    Local {
        client: Option<String>,
    },
    Paired {
        client: String,
    },
}

impl Approval {
    /// What its key signs.
    pub fn message(&self, item: &str) -> String {
        let Self { approver, commit, presented, .. } = self;
        let giver = match &self.giver {
            Giver::Local { client: None } => "local".to_owned(),
            Giver::Local { client: Some(client) } => format!("client {client}"),
            Giver::Paired { client } => format!("paired {client}"),
        };
        format!("palfrey approval\n{item}\n{commit}\n{presented}\n{approver}\n{giver}")
    }

    pub fn is_signed(&self, item: &str) -> bool {
        let message = self.message(item);
        // With a newline inside a part, one signature could be read as several approvals.
        message.split('\n').count() == 6 && keys::verifies(&self.key, message.as_bytes(), &self.signature)
    }
}
