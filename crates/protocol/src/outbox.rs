//! External writes: the plan of each, and the steps that it takes. The journal stores these types, but for the views.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Approval, IssueState, PlanId, Time, WorkId};

/// One external write of a work item, as its records leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Plan {
    pub id: PlanId,
    pub state: PlanState,
    #[serde(flatten)]
    pub write: ExternalWrite,
    /// The digest of its work item's id, its own, and the write. An approval binds that.
    pub presented: String,
    /// Its `commit` is `plan ID`.
    pub approval: Option<Approval>,
    pub queueing: Option<Queueing>,
    /// Oldest first.
    pub steps: Vec<PlanStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PlanState {
    /// It waits for the owner.
    Planned,
    /// It is in the outbox, and can still be cancelled.
    Queued,
    /// The request has left, and no answer has told what became of it.
    Sending,
    Sent,
    /// It had no effect, and never will.
    Failed,
    /// It may have had its effect, and is not sent again.
    Unknown,
    Cancelled,
}

impl PlanState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::Queued => "queued",
            Self::Sending => "sending",
            Self::Sent => "sent",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Planned | Self::Queued | Self::Sending)
    }
}

/// A POST of exactly `body` to `url`. Only the key is added to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ExternalWrite {
    /// What `body` asks for.
    pub effect: Effect,
    pub url: String,
    pub body: String,
}

/// A change in Linear. Each `id` is a UUID: of what is made, or of the issue that is moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Effect {
    Comment {
        id: String,
        issue: String,
        text: String,
    },
    /// It fails if someone has closed the issue since it was in `from`.
    Move {
        id: String,
        issue: String,
        from: IssueState,
        to: IssueState,
    },
    /// `done` is the team's state for completed issues.
    Create {
        id: String,
        team: String,
        title: String,
        description: String,
        done: Option<IssueState>,
    },
}

impl Effect {
    /// In one line, with no text of the write's.
    pub fn headline(&self) -> String {
        match self {
            Self::Comment { issue, .. } => format!("Comment on {issue}"),
            Self::Move { issue, to, .. } => format!("Move {issue} to {}", to.name),
            Self::Create { team, .. } => format!("Create an issue in {team}"),
        }
    }
}

/// How an approved plan lies in the outbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Queueing {
    /// It is held until then, unless the owner sends it sooner.
    pub send_at: Time,
    /// Stands for the repository's folder. A copy of that has the same journal, and must not send it too.
    pub place: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanStep {
    /// What it became. That stays the same where only the note is new.
    pub state: PlanState,
    pub at: Time,
    pub actor: String,
    /// Why it waits or has ended. For `sent`, it is the address of what was written.
    pub note: Option<String>,
}

/// A plan, with where it belongs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanView {
    #[serde(flatten)]
    pub plan: Plan,
    pub project: PathBuf,
    pub item: WorkId,
    /// The work item's.
    pub title: String,
    /// It is `planned`, and its item's policy takes the approval of a paired client.
    pub needs_paired: bool,
}

/// The owner's yes to one plan, exactly as it was shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct PlanYes {
    pub project: PathBuf,
    pub id: PlanId,
    pub presented: String,
    /// A paired client's, as for a work item, with `plan ID` in place of the commit.
    #[ts(optional)]
    pub signature: Option<String>,
}
