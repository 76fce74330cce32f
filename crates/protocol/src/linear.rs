//! Linear: the connection, its issues, and what can be asked of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Time, WorkId};

/// In the place of a task's id, in a webhook's path.
pub const LINEAR_HOOK: &str = "linear";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LinearInfo {
    /// Where the key is: `vault` or `env:NAME`. Null if Linear is not connected.
    pub key: Option<String>,
    pub url: String,
    /// Whose key it is, where Linear was asked.
    pub account: Option<LinearAccount>,
    /// Where the webhook's signing secret is. Null if there is none.
    pub webhook_secret: Option<String>,
    /// Through the owner's tunnel, if the host has one.
    pub webhook_url: String,
    /// The teams whose issues the webhook proposes.
    pub listening: Vec<Listening>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LinearAccount {
    pub workspace: String,
    pub user: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Listening {
    pub team: String,
    pub project: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LinearTeam {
    pub id: String,
    pub key: String,
    pub name: String,
    /// In the order of its workflow.
    pub states: Vec<IssueState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct IssueState {
    pub id: String,
    pub name: String,
    /// Linear's: triage, backlog, unstarted, started, completed, canceled or duplicate.
    #[serde(rename = "type")]
    pub kind: String,
}

impl IssueState {
    pub fn is_closed(&self) -> bool {
        ["completed", "canceled", "duplicate"].contains(&&*self.kind)
    }
}

/// An issue as Linear has it now. Its texts are other people's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LinearIssue {
    pub id: String,
    /// Such as ENG-12.
    pub key: String,
    pub title: String,
    /// Markdown. It is empty in a list.
    pub description: String,
    pub url: String,
    pub team: String,
    pub state: IssueState,
    pub assignee: Option<String>,
    pub updated_at: Time,
    /// It is archived or deleted.
    pub gone: bool,
    /// The latest work item that stands for it, unless that was rejected, and the top of its repository.
    pub item: Option<WorkId>,
    pub project: Option<PathBuf>,
}

/// The issue that a work item stands for, as Palfrey last saw it. The journal stores this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct IssueLink {
    pub id: String,
    pub key: String,
    pub url: String,
    /// The address of the API that has it.
    pub api: String,
    pub state: IssueState,
    /// Where it is to go when the work is on its branch.
    pub done: Option<IssueState>,
    /// The digest of the text that the item was made from. Null if the item came first.
    pub imported: Option<String>,
    /// That text has changed since, which the item has not.
    pub edited: bool,
    /// Whoever imported it gave limits in place of its block's, so no edit replaces the proposal.
    pub own_limits: bool,
}

/// What a plan is wanted for. With no `issue`, it is the work item's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Wish {
    Comment {
        text: String,
        #[ts(optional)]
        issue: Option<String>,
    },
    Move {
        /// A state's name, or a type such as `completed`.
        state: String,
        #[ts(optional)]
        issue: Option<String>,
    },
    /// With no title, it has the work item's title and goal.
    Create {
        team: String,
        #[ts(optional)]
        title: Option<String>,
        #[ts(optional)]
        description: Option<String>,
    },
}
