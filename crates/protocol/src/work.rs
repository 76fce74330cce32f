//! Work items and what is recorded about them. The journal stores these types, so their spelling is a stored format.

use palfrey_proof::signed::provenance::{JournalHead, Transcript};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClientId, IssueLink, Plan, RunId, SandboxKind, Time, WorkId};

/// What a work item is for, and its limits. Paths start at the repository's root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Contract {
    pub title: String,
    pub goal: String,
    /// Otherwise it was taken from a run's messages, which no proof may hold.
    #[serde(default)]
    pub title_was_typed: bool,
    pub risk: Risk,
    /// Higher goes first.
    pub priority: i32,
    pub boundary: Vec<Rule>,
    /// If there are any, a private checkout holds only these and the boundary.
    pub sources: Vec<String>,
    /// Commands to pass, besides the policy's.
    pub checks: Vec<String>,
    pub depends_on: Vec<WorkId>,
    /// Palfrey enforces `symlink`, `submodule` and `external_write`. The rest are for the builder and the reviewer.
    pub allowed_actions: Vec<String>,
    pub forbidden_actions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub enum Risk {
    R1,
    R2,
    R3,
    R4,
    R5,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Rule {
    /// A file, a folder or a glob. `.` is the whole repository.
    pub path: String,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    Write,
    /// Like `write`, but for the protected paths.
    Unprotected,
    Create,
    Modify,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum WorkState {
    Proposed,
    Ready,
    InProgress,
    Blocked,
    ReviewRequired,
    HumanDecisionRequired,
    Completed,
    Rejected,
}

impl WorkState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proposed => "proposed",
            Self::Ready => "ready",
            Self::InProgress => "in-progress",
            Self::Blocked => "blocked",
            Self::ReviewRequired => "review-required",
            Self::HumanDecisionRequired => "human-decision-required",
            Self::Completed => "completed",
            Self::Rejected => "rejected",
        }
    }
}

/// A work item as its records leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkItem {
    pub id: WorkId,
    pub state: WorkState,
    #[serde(flatten)]
    pub contract: Contract,
    pub added_by: String,
    /// False while it is only a proposal.
    pub adopted: bool,
    pub created_at: Time,
    pub updated_at: Time,
    pub base: Option<Base>,
    pub lease: Option<Lease>,
    /// Everyone who has held its lease, and their agents' sessions. None of them can review it.
    pub builders: Vec<String>,
    pub sessions: Vec<String>,
    /// The latest run of Palfrey's that built it.
    pub run: Option<RunId>,
    /// How often it has gone back to the builder since the owner last spoke.
    pub round: u32,
    /// A reviewer, the owner or a merge has turned it back, so checks alone no longer complete it.
    pub contested: bool,
    /// The journal keys that signed its records.
    pub signers: Vec<String>,
    pub blocker: Option<Blocker>,
    pub attempt: Option<Attempt>,
    /// The latest attempts before that one, oldest first.
    pub earlier: Vec<EarlierAttempt>,
    /// These three are always for `attempt`.
    pub review: Option<Review>,
    pub completion: Option<Completion>,
    pub landing: Option<Landing>,
    /// The owner's reason, which may be empty.
    pub rejection: Option<String>,
    pub issue: Option<IssueLink>,
    /// Its external writes, oldest first.
    pub plans: Vec<Plan>,
    /// Its last record, apart from those of landing it, which leave its proof the same.
    pub journal_head: JournalHead,
}

/// Where the work started. It outlasts a release, so that starting again hides no commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Base {
    pub commit: String,
    /// Null if no branch was checked out.
    pub branch: Option<String>,
    /// What the base commit's policy protects, besides the built-in list.
    pub protected: Vec<String>,
    /// Set when the user's own agent works in one of their working trees.
    pub in_tree: Option<InTree>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct InTree {
    /// Git's name for a linked worktree, or empty for the main one.
    pub worktree: String,
    /// The digest of the list of files that differed from the commit already.
    pub baseline: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Lease {
    pub holder: Party,
    pub taken_at: Time,
    /// After this, another may take it. A run's lease lasts as long as the run.
    pub expires_at: Option<Time>,
}

/// Who did something.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Party {
    pub actor: String,
    /// The agent's CLI. Null for a person, and for an agent that Palfrey can't recognise.
    pub agent: Option<String>,
    pub agent_version: Option<String>,
    /// Set when Palfrey ran the agent.
    pub run: Option<RunId>,
    pub sandbox: Option<SandboxKind>,
    /// The agent's own id for its conversation, where it gives one.
    pub session: Option<String>,
    /// Its run's transcript, up to the attempt or the review.
    pub transcript: Option<Transcript>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Blocker {
    pub kind: BlockerKind,
    pub reason: String,
    pub next_action: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum BlockerKind {
    /// The attempt has breaches.
    Boundary,
    Checks,
    Review,
    /// The owner asked for changes, and `reason` is their comment.
    Owner,
    /// The builder stopped before it was done.
    Unfinished,
    /// It was completed, but doesn't merge cleanly, or fails its checks once merged.
    Merge,
}

/// One commit that the builder put forward, and how it was judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Attempt {
    pub builder: Party,
    pub started_at: Time,
    pub ended_at: Time,
    pub base: String,
    pub commit: String,
    /// Every commit since the base that is not another item's, oldest first.
    pub commits: Vec<String>,
    pub changes: Vec<PathChange>,
    pub breaches: Vec<Breach>,
    /// Empty if there are breaches, or if the project has no checks. That is not the same as passed.
    pub checks: Vec<CheckResult>,
    /// The builder's own account.
    pub summary: String,
    pub not_done: Vec<String>,
    /// Paths outside the boundary that the builder says it needs.
    pub needs: Vec<String>,
    /// What the builder made in a private checkout and git ignores, so that the commit lacks it.
    pub left_out: Vec<String>,
    /// The commit was made away from the branch that the work started on, and so has to land.
    pub apart: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EarlierAttempt {
    pub commit: String,
    pub ended_at: Time,
    /// Why it went no further.
    pub blocker: Option<Blocker>,
    /// The first few.
    pub breaches: Vec<Breach>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PathChange {
    pub path: String,
    /// Null if it is new.
    pub before: Option<FileKind>,
    /// Null if it is deleted.
    pub after: Option<FileKind>,
    pub protected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    File,
    Executable,
    Symlink,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Breach {
    pub kind: BreachKind,
    pub path: String,
    /// What is wrong, in words that follow the path.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum BreachKind {
    /// Widening the boundary to the path allows these two.
    Outside,
    Protected,
    /// Widening it with the action of the same name allows these two.
    Symlink,
    Submodule,
    /// Not the exact kind of change that was declared.
    Intent,
    /// A name, size or kind of file that can't be part of any work item.
    Unfit,
    /// Inside the boundary, but not committed.
    Uncommitted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CheckResult {
    pub name: String,
    pub command: String,
    pub outcome: CheckOutcome,
    /// Null if it was ended by a signal or the time limit.
    pub exit_code: Option<i32>,
    pub millis: u64,
    pub sandbox: SandboxKind,
    /// The digest of its output, by which `work.output` finds it.
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum CheckOutcome {
    Passed,
    Failed,
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Review {
    pub reviewer: Party,
    pub at: Time,
    pub commit: String,
    #[serde(flatten)]
    pub opinion: Opinion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Opinion {
    pub verdict: Verdict,
    /// A few sentences for the owner.
    pub summary: String,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    AcceptReady,
    ChangesRequested,
    NeedsHumanDecision,
    Blocked,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::AcceptReady => "accept-ready",
            Self::ChangesRequested => "changes-requested",
            Self::NeedsHumanDecision => "needs-human-decision",
            Self::Blocked => "blocked",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub severity: Severity,
    /// What is wrong, and where.
    pub summary: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Low,
    Medium,
    High,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Completion {
    pub at: Time,
    /// Null for an R1 item that completed on its checks.
    pub approval: Option<Approval>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub approver: String,
    pub commit: String,
    /// The digest of what was shown.
    pub presented: String,
    /// The client that gave it. Null for the terminal, which holds the local key.
    pub client: Option<ClientId>,
    /// That client is a paired one, and `key` is its own.
    pub paired: bool,
    /// The approval key, and its signature.
    pub key: String,
    pub signature: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Landing {
    pub at: Time,
    pub branch: String,
    /// The approved commit, or the merge that holds it.
    pub commit: String,
    /// Those of the merge.
    pub checks: Vec<CheckResult>,
}
