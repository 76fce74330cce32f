//! The commands for work items.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, ValueEnum, value_parser};
use palfrey_protocol::limits::LONGEST_LEASE_MINUTES;
use palfrey_protocol::{Risk, Verdict};
use serde::de::DeserializeOwned;

use super::{Paging, Wait};

/// Reads one of the protocol's enums by its own spelling, in either letter case.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|typed| {
        serde_json::from_value(names.iter().find(|name| name.eq_ignore_ascii_case(&typed)).copied().into())
    })
}

pub fn risk() -> impl TypedValueParser<Value = Risk> {
    one_of(&["R1", "R2", "R3", "R4", "R5"])
}

#[derive(Args)]
pub struct Actor {
    /// Who you are, where that is not the usual owner, builder or reviewer
    #[arg(long = "as", value_name = "ID", global = true, display_order = 800)]
    pub name: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add, run and land bounded changes to a git repository
    Work {
        #[command(subcommand)]
        command: Work,
        #[command(flatten)]
        actor: Actor,
    },
    /// For an agent that you run: take a work item and have it judged
    Agent {
        #[command(subcommand)]
        command: Agent,
        #[command(flatten)]
        actor: Actor,
    },
    /// Record a review of a work item
    Review {
        #[command(subcommand)]
        command: Review,
        #[command(flatten)]
        actor: Actor,
    },
    /// Read a work item's diff, checks and review, and approve it
    Approve {
        /// The work items; more than one only if they are in the approval inbox
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Don't ask: approve exactly what `agent handoff` showed with this digest
        #[arg(long, value_name = "DIGEST")]
        presented: Option<String>,
        #[command(flatten)]
        actor: Actor,
    },
    /// Close a work item without landing it
    Reject {
        /// The work item, as `queue` gives it
        id: String,
        /// Why, for the journal
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
        #[command(flatten)]
        actor: Actor,
    },
    /// List open work items, by priority and then age
    Queue {
        /// Only those that can be approved together: R1 and R2, with no external write
        #[arg(long)]
        approval_inbox: bool,
        /// Those that are completed or rejected, newest first
        #[arg(long, conflicts_with = "approval_inbox")]
        closed: bool,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        actor: Actor,
    },
    /// Show a work item
    Detail {
        /// The work item, as `queue` gives it
        id: String,
        /// Show its diff too
        #[arg(long)]
        diff: bool,
        #[command(flatten)]
        actor: Actor,
    },
    /// Count the work items in each state
    State(Actor),
    /// Check the journal, list its records, or recover it
    History {
        /// Only this item's records
        id: Option<String>,
        /// Put back the anchored copy of a damaged journal
        #[arg(long, conflicts_with = "id")]
        restore: bool,
        /// Go on from the sound records, and trust the hosts that signed them
        #[arg(long, conflicts_with_all = ["id", "restore"])]
        accept: bool,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        actor: Actor,
    },
    /// Check the journal, the policy and the approvals
    Validate(Actor),
    /// Say whether paths are inside a work item's boundary
    Scope {
        /// The work item, as `queue` gives it
        id: String,
        /// The paths to test, from the folder that you are in
        #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
        changed: Vec<String>,
        #[command(flatten)]
        actor: Actor,
    },
    /// Judge an edit or a commit, for the hooks of `work init`
    Hook {
        /// What is calling
        kind: Hook,
    },
}

#[derive(Subcommand)]
pub enum Work {
    /// Write guidance for agents and a palfrey.toml; nothing is overwritten
    Init {
        /// Also add this agent's hook, and the git commit check
        #[arg(long, value_delimiter = ',')]
        host: Vec<Host>,
        /// Add the git commit check in any case
        #[arg(long)]
        strict_git: bool,
    },
    /// Add a work item; with no path, it may change everything unprotected
    Add(Box<NewItem>),
    /// Have agents build and review a work item, in a private checkout
    Run {
        /// The work item, as `queue` gives it
        id: String,
        /// The builder [default: the last one, or the default agent]
        #[arg(long, value_name = "K")]
        agent: Option<String>,
        /// The reviewer, which is always a separate run [default: the one that builds]
        #[arg(long, value_name = "K")]
        reviewer: Option<String>,
        #[command(flatten)]
        wait: Wait,
    },
    /// Make an agent's proposal ready to start
    Adopt {
        /// The work item, as `queue` gives it
        id: String,
        /// For an item from an issue, don't ask: adopt exactly what `detail` showed with this digest
        #[arg(long, value_name = "DIGEST")]
        presented: Option<String>,
    },
    /// Let a work item change more
    #[command(arg_required_else_help = true)]
    Widen {
        /// The work item, as `queue` gives it
        id: String,
        /// A file, folder or glob to add to its boundary
        #[arg(long, value_name = "PATH")]
        write: Vec<String>,
        /// An action to allow, such as symlink or submodule
        #[arg(long, value_name = "NAME")]
        allow_action: Vec<String>,
    },
    /// Declare the changes outside a work item's boundary, in your working tree, to be your own
    Excuse {
        /// The work item, as `queue` gives it
        id: String,
    },
    /// Declare the links and settings in this repository's git folder, which a run could write, to be your own
    Trust {
        /// Don't ask
        #[arg(long)]
        yes: bool,
    },
    /// Send a work item back to its builder with a comment
    RequestChanges {
        /// The work item, as `queue` gives it
        id: String,
        /// What to change; - reads it from standard input
        #[arg(allow_hyphen_values = true)]
        comment: String,
    },
    /// Put a completed item's commit on its branch
    Land {
        /// The work item, as `queue --closed` gives it
        id: String,
        /// The branch [default: the branch that it started from]
        #[arg(long, value_name = "BRANCH")]
        onto: Option<String>,
    },
    /// Push a completed item's commit, and open a pull request
    Push {
        /// The work item, as `queue --closed` gives it
        id: String,
    },
}

#[derive(Args)]
pub struct NewItem {
    /// What to do, in one line
    pub title: String,
    /// What to do, in full; - reads it from standard input [default: the title]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub goal: Option<String>,
    /// A file, folder or glob that it may change in any way
    #[arg(long, value_name = "PATH")]
    pub write: Vec<String>,
    /// One that it must create
    #[arg(long, value_name = "PATH")]
    pub create: Vec<String>,
    /// One that it must modify
    #[arg(long, value_name = "PATH")]
    pub modify: Vec<String>,
    /// One that it must delete
    #[arg(long, value_name = "PATH")]
    pub delete: Vec<String>,
    /// A source; a private checkout then holds only these and the boundary
    #[arg(long, value_name = "PATH")]
    pub read: Vec<String>,
    /// R1 completes on its checks; the others need a review and your approval [default: R2]
    #[arg(long, ignore_case = true, value_parser = risk())]
    pub risk: Option<Risk>,
    /// A command that must pass, besides those of palfrey.toml
    #[arg(long, value_name = "CMD")]
    pub check: Vec<String>,
    /// Its place in the queue; higher goes first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    pub priority: i32,
    /// An item that must be completed first
    #[arg(long, value_name = "ID")]
    pub depends_on: Vec<String>,
    /// Something it may do; Palfrey enforces symlink, submodule and external-write
    #[arg(long, value_name = "NAME")]
    pub allow_action: Vec<String>,
    /// Something it must not do, for the builder and the reviewer
    #[arg(long, value_name = "NAME")]
    pub forbid_action: Vec<String>,
}

#[derive(Subcommand)]
pub enum Agent {
    /// Show the item that `start` would take
    Next,
    /// Take an item's lease, and show its brief
    Start {
        /// The work item [default: the next]
        id: Option<String>,
        /// Take the next, by priority and then age
        #[arg(long, conflicts_with = "id")]
        next: bool,
        /// After this long, another agent may take it
        #[arg(long, value_name = "N", default_value_t = palfrey_work::agent::LEASE_MINUTES, value_parser = value_parser!(u32).range(..=i64::from(LONGEST_LEASE_MINUTES)))]
        lease_minutes: u32,
        /// Only show what would be taken
        #[arg(long)]
        dry_run: bool,
    },
    /// Show an item's goal, limits and rules
    Brief(Held),
    /// Say whether the work so far is inside the boundary
    Check(Held),
    /// Judge the commits and the real files, run the checks, and record the result
    Advance {
        #[command(flatten)]
        held: Held,
        /// What you did, for the reviewer and the owner
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        summary: Option<String>,
        /// Something that you could not finish
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        not_done: Vec<String>,
        /// Only judge, and list the checks
        #[arg(long)]
        dry_run: bool,
    },
    /// Give up an item's lease
    Release {
        #[command(flatten)]
        held: Held,
        /// What blocks it; without one it is ready for another agent
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
        /// What would unblock it
        #[arg(long, value_name = "TEXT", requires = "reason", allow_hyphen_values = true)]
        next_action: Option<String>,
    },
    /// Show what a reviewer or the owner needs, and the command for them
    Handoff {
        /// The work item, as `queue` gives it
        id: String,
    },
}

#[derive(Args)]
pub struct Held {
    /// The work item [default: the one in progress here]
    pub id: Option<String>,
}

#[derive(Subcommand)]
pub enum Review {
    /// Record a verdict on the item's checked commit
    Record {
        /// The work item, as `queue` gives it
        id: String,
        /// What should become of it; accept-ready passes it on for the owner's approval
        #[arg(long, ignore_case = true, value_parser = one_of::<Verdict>(&["accept-ready", "changes-requested", "needs-human-decision", "blocked"]))]
        verdict: Verdict,
        /// Your reasons, for the builder and the owner
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        summary: Option<String>,
        /// A fault; start it with high: or low: unless it is medium
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        finding: Vec<String>,
        /// Refuse if the item has moved on from this commit
        #[arg(long, value_name = "SHA")]
        commit: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Host {
    Claude,
    Codex,
    Cursor,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Hook {
    Claude,
    Codex,
    Git,
}
