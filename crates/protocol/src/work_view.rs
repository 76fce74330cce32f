//! Work items as clients give and see them, and how runs are tied to them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Blocker, Body, FileKind, Risk, Time, WorkId, WorkItem, WorkState};

/// What a person types to make a work item. With no path to change, its boundary is everything unprotected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct WorkSpec {
    pub title: String,
    pub goal: Option<String>,
    /// R2 when left out.
    pub risk: Option<Risk>,
    pub priority: i32,
    pub write: Vec<String>,
    pub create: Vec<String>,
    pub modify: Vec<String>,
    pub delete: Vec<String>,
    pub read: Vec<String>,
    pub checks: Vec<String>,
    pub depends_on: Vec<WorkId>,
    pub allowed_actions: Vec<String>,
    pub forbidden_actions: Vec<String>,
}

/// A row of the queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkSummary {
    pub id: WorkId,
    pub state: WorkState,
    pub title: String,
    pub risk: Risk,
    pub priority: i32,
    /// The top of its repository.
    pub project: PathBuf,
    /// How many files its latest attempt changes.
    pub files: u32,
    pub blocker: Option<Blocker>,
    /// The key of its issue.
    pub issue: Option<String>,
    /// It is completed, and its commit is on no branch of the owner's yet.
    pub to_land: bool,
    /// It waits for approval, and may be approved together with others.
    pub batchable: bool,
    pub updated_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum WorkFilter {
    /// All that is not `closed`, by priority and then age, as are the next three.
    Open,
    /// Proposed, blocked, to approve or to land.
    Waiting,
    /// Ready, in progress or to be reviewed.
    Underway,
    Batchable,
    /// Landed or rejected, newest first.
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkView {
    #[serde(flatten)]
    pub item: WorkItem,
    pub project: PathBuf,
    /// The digest of this contract, attempt and review, for `work.approve`. Null unless it can be approved now.
    pub presented: Option<String>,
    /// The digest of this contract, for `work.adopt`. Null unless it is a proposal that was made from an issue's text.
    pub proposal: Option<String>,
    /// Why the review no longer covers the real files, or why this host can't trust the item's records.
    pub stale: Option<String>,
    /// The items that it depends on and that aren't completed.
    pub waiting_on: Vec<WorkId>,
    pub to_land: bool,
    pub batchable: bool,
    /// Its policy takes the approval of a paired client.
    pub needs_paired: bool,
    /// The next safe command, if there is one.
    pub next: Option<String>,
}

/// The owner's yes to one item, exactly as it was shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Yes {
    pub project: PathBuf,
    pub id: WorkId,
    pub presented: String,
    /// A paired client's, in Base64, of the lines that `docs/journal.md` gives.
    #[ts(optional)]
    pub signature: Option<String>,
}

/// One file's part of a diff. A long one goes on in the next page, with `continued` set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FilePatch {
    pub path: String,
    pub renamed_from: Option<String>,
    pub before: Option<FileKind>,
    pub after: Option<FileKind>,
    /// Its content can't be shown.
    pub binary: bool,
    /// Unified-diff lines, each starting with `@@`, a space, `+`, `-` or `\`.
    pub hunks: String,
    /// Some line was too long, and only its start is here.
    pub clipped: bool,
    pub continued: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Pushed {
    pub remote: String,
    pub branch: String,
    /// The pull request, or else the page that opens one.
    pub url: Option<String>,
    /// The ref that holds its proof there, unless the remote refused that.
    pub proof: Option<String>,
    /// Why no proof was pushed, or no pull request opened.
    pub note: Option<String>,
}

/// A run's part in a work item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunWork {
    /// The top of the repository.
    pub project: PathBuf,
    /// Null until a run that began as a plain prompt changes something.
    pub item: Option<WorkId>,
    pub role: WorkRole,
    /// The agent that reviews.
    pub reviewer: String,
    /// How often the work has gone back to the builder since the owner last spoke.
    pub round: u32,
    /// Who asked for the run, and so adds any item that it makes.
    pub asked_by: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum WorkRole {
    Builder,
    Reviewer,
}

/// A message that moves a work item on to its next run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Handover {
    pub to: WorkRole,
    pub message: Body,
}
