//! The commands that reach outside: plans and the outbox, and Linear.

use clap::{Args, Subcommand};
use palfrey_protocol::Risk;

use super::Paging;
use super::work::risk;

#[derive(Subcommand)]
pub enum Integration {
    /// List the plans that wait for you or are in the outbox
    #[command(visible_alias = "outbox")]
    List {
        /// List those that have ended instead
        #[arg(long)]
        closed: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show a plan's exact request, and each step that it has taken
    Show {
        /// A plan, or a work item for all of its plans
        id: String,
    },
    /// Read plans and approve them, which puts them in the outbox
    Approve {
        /// A plan, or a work item for all of its plans that wait
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Don't ask: approve exactly what `integration show` showed with this digest; give it once for each plan
        #[arg(long, value_name = "DIGEST")]
        presented: Vec<String>,
    },
    /// Turn a plan down, or take it out of the outbox
    #[command(visible_alias = "reject")]
    Cancel {
        /// A plan, or a work item for all of its open plans
        id: String,
    },
    /// Send an approved plan now
    Send {
        /// A plan, or a work item for all of its plans in the outbox
        id: String,
    },
}

#[derive(Subcommand)]
pub enum Linear {
    /// Show the connection, and try its key
    Status,
    /// Keep an API key in the vault; it is read from standard input
    Connect {
        /// Keep no key, and read it from this variable whenever it is needed
        #[arg(long, value_name = "NAME")]
        env: Option<String>,
        /// The address of the GraphQL API [default: Linear's own]
        #[arg(long)]
        url: Option<String>,
    },
    /// Forget the key and the webhook
    Disconnect,
    /// List the teams, with their states
    Teams(Paging),
    /// List the open issues, latest change first
    Issues {
        /// Only this team's
        #[arg(long, value_name = "KEY")]
        team: Option<String>,
        /// The closed ones too
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show an issue
    Issue {
        /// Such as ENG-12, or its address
        issue: String,
    },
    /// Propose a work item in this repository from an issue
    Import {
        /// Such as ENG-12, or its address
        issue: String,
        /// The boundary, in place of that in the issue's block
        #[arg(long, value_name = "PATH")]
        write: Vec<String>,
        /// A check, in place of those in the block
        #[arg(long, value_name = "CMD")]
        check: Vec<String>,
        /// The risk, in place of that in the block
        #[arg(long, ignore_case = true, value_parser = risk())]
        risk: Option<Risk>,
    },
    /// Plan a comment on an issue
    Comment {
        #[command(flatten)]
        target: Target,
        /// Markdown; - reads it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Plan a change of an issue's status
    Move {
        #[command(flatten)]
        target: Target,
        /// A state's name, or a type such as started or completed
        state: String,
    },
    /// Plan a new issue; the first that is made for a work item becomes its own
    Create {
        /// The work item, or the key of its issue
        id: String,
        /// The team's key, as `linear teams` gives it
        #[arg(long, value_name = "KEY")]
        team: String,
        /// The issue's title [default: the item's, with its goal as the description]
        #[arg(long, value_name = "TEXT")]
        title: Option<String>,
        /// Markdown; - reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        description: Option<String>,
    },
    /// Have Linear's webhook propose a team's issues in this repository
    Listen {
        /// The team's key
        team: String,
        /// Read a new signing secret from standard input, as is done the first time
        #[arg(long)]
        secret: bool,
        /// Keep no signing secret, and read it from this variable
        #[arg(long, value_name = "NAME", conflicts_with = "secret")]
        env: Option<String>,
        /// Stop proposing that team's issues
        #[arg(long, conflicts_with_all = ["secret", "env"])]
        stop: bool,
    },
}

#[derive(Args)]
pub struct Target {
    /// The work item, or the key of its issue
    pub id: String,
    /// Another issue than the item's own
    #[arg(long, value_name = "KEY")]
    pub issue: Option<String>,
}
