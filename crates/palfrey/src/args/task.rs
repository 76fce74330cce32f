//! The arguments of `ask` and `task`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use palfrey_protocol::Risk;

use super::work::risk;
use super::{Paging, Wait};

const WORK: &str = "Work items, in a git project";
const SCHEDULE: &str = "Schedule";
const EVENTS: &str = "Events";
const LIMITS: &str = "Limits (0 for none)";

pub fn length(typed: &str) -> Result<u32, String> {
    palfrey_schedule::length(typed).map_err(|error| error.hint.unwrap_or(error.message))
}

#[derive(Subcommand)]
pub enum Command {
    /// Save a task
    Add {
        #[command(flatten)]
        task: NewTask,
        #[command(flatten)]
        unattended: Unattended,
    },
    /// List tasks, newest first
    List(Paging),
    /// Show a task
    Show {
        /// The task, as `task list` gives it
        id: String,
    },
    /// Change a task; with no flag, edit it as a TASK.md in your editor
    Edit(EditTask),
    /// Let a task's schedule and triggers start runs
    Enable {
        /// The task, as `task list` gives it
        id: String,
    },
    /// Disable a task; it keeps its schedule, and still runs by hand
    Disable {
        /// The task, as `task list` gives it
        id: String,
    },
    /// Delete a task; its runs stay in the history
    Delete {
        /// The task, as `task list` gives it
        id: String,
    },
    /// Print a task as a TASK.md
    Export {
        /// The task, as `task list` gives it
        id: String,
        /// Write it to this file, or into this folder
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Save the task in a TASK.md, or update the one that has its id
    Import(Import),
    /// Show a schedule in words, with its next times
    Preview {
        /// A task, whose schedule the flags then stand in for
        id: Option<String>,
        /// Start from this time [default: now]
        #[arg(long, value_name = "TIME")]
        after: Option<String>,
        /// How many times to show [default: 5]
        #[arg(long, value_name = "N")]
        count: Option<u32>,
        #[command(flatten)]
        when: When,
    },
    /// Show what became of each slot and event, newest first
    History {
        /// The task, as `task list` gives it
        id: String,
        #[command(flatten)]
        paging: Paging,
    },
    /// Drop the events and slots that wait for a run
    Clear {
        /// The task, as `task list` gives it
        id: String,
    },
    /// Delete the task's browser profile, and so its sign-ins
    SignOut {
        /// The task, as `task list` gives it
        id: String,
    },
    /// Show the address and the secret of a task's webhook
    Webhook {
        /// The task, as `task list` gives it
        id: String,
        /// Replace the secret
        #[arg(long)]
        renew: bool,
    },
    /// Have the agent draft a plan that later runs follow
    Plan {
        /// The task, as `task list` gives it
        id: String,
        /// Take the agent's draft as it is
        #[arg(long, conflicts_with = "set")]
        accept: bool,
        /// Make this the plan; - reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        set: Option<String>,
        #[command(flatten)]
        wait: Wait,
    },
}

impl Command {
    pub fn prompt(&self) -> &str {
        if let Self::Add { task, .. } = self { &task.prompt } else { "" }
    }
}

#[derive(Args)]
pub struct NewTask {
    /// What to do; - reads it from standard input
    #[arg(allow_hyphen_values = true)]
    pub prompt: String,
    #[command(flatten)]
    pub options: TaskOptions,
}

#[derive(Args, Default, PartialEq)]
pub struct TaskOptions {
    /// The agent, such as claude, codex or copilot
    #[arg(long, value_name = "K")]
    pub agent: Option<String>,
    /// The model, as the agent names it [default: the agent's own choice]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Send you the agent's permission prompts, in place of a yes to each
    #[arg(long)]
    pub ask_permission: bool,
    /// Let it use this tool without asking; also fill-password:ORIGIN, send-sms-message:NUMBER and TOOL:triggered
    #[arg(long, value_name = "TOOL")]
    pub allow: Vec<String>,
    /// Work on this project; in a git repository, on a private checkout, for you to approve
    #[arg(long = "in", value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// In a git repository too, change the real files, with no checks, review or approval
    #[arg(long)]
    pub in_place: bool,
    /// Let it write here too
    #[arg(long, value_name = "DIR")]
    pub write: Vec<PathBuf>,
    /// Let it read this, though it is hidden
    #[arg(long, value_name = "DIR")]
    pub read: Vec<PathBuf>,
    /// Give it this variable of yours
    #[arg(long, value_name = "NAME")]
    pub env: Vec<String>,
    /// Let it use your SSH keys, GitHub CLI sign-in or Docker
    #[arg(long, value_delimiter = ',')]
    pub grant: Vec<Grant>,
    /// Hold each run until you confirm it
    #[arg(long)]
    pub confirm: bool,
    /// A name for lists [default: the start of the prompt]
    #[arg(long)]
    pub title: Option<String>,
    /// It may change only this file, folder or glob, from the project's folder
    #[arg(long, value_name = "PATH", help_heading = WORK)]
    pub boundary: Vec<String>,
    /// R1 completes on its checks; the others need a review and your approval [default: R2]
    #[arg(long, ignore_case = true, value_parser = risk(), help_heading = WORK)]
    pub risk: Option<Risk>,
    /// A command that must pass, besides those of palfrey.toml
    #[arg(long, value_name = "CMD", help_heading = WORK)]
    pub check: Vec<String>,
    /// The agent that reviews [default: the one that builds]
    #[arg(long, value_name = "K", help_heading = WORK)]
    pub reviewer: Option<String>,
    /// Stop a run after this much working time, such as 30m [default: the host's]
    #[arg(long, value_name = "TIME", value_parser = length, help_heading = LIMITS)]
    pub timeout: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Grant {
    Ssh,
    Gh,
    Docker,
}

#[derive(Args, Default, PartialEq)]
pub struct When {
    /// Five cron fields, or a name such as @daily; give it again for more
    #[arg(long, value_name = "E", help_heading = SCHEDULE)]
    pub cron: Vec<String>,
    /// A one-time date, such as "2027-04-20 09:00"; give it again for more
    #[arg(long, value_name = "TIME", help_heading = SCHEDULE)]
    pub at: Vec<String>,
    /// The time zone, such as Europe/Berlin [default: the host's]
    #[arg(long, value_name = "ZONE", help_heading = SCHEDULE)]
    pub tz: Option<String>,
}

#[derive(Args, Default, PartialEq)]
pub struct Unattended {
    /// Have the agent draft a plan, and start nothing until you have accepted one
    #[arg(long)]
    pub plan_first: bool,
    #[command(flatten)]
    pub when: When,
    /// What becomes of a slot that comes while the task still runs [default: skip]
    #[arg(long, ignore_case = true, help_heading = SCHEDULE)]
    pub overlap: Option<Overlap>,
    /// Keep this command running, and take each line that it prints as an event
    #[arg(long, value_name = "CMD", help_heading = EVENTS)]
    pub on_command: Option<String>,
    /// Take each change to a file in this folder as an event
    #[arg(long, value_name = "DIR", help_heading = EVENTS)]
    pub on_folder: Option<PathBuf>,
    /// Take each call of the task's own webhook as an event
    #[arg(long, help_heading = EVENTS)]
    pub on_webhook: bool,
    /// Take each SMS to the linked phone as an event, or only this sender's; give it again for more
    #[arg(long, value_name = "FROM", num_args = 0..=1, default_missing_value = "any", help_heading = EVENTS)]
    pub on_sms: Option<Vec<String>>,
    /// Take each notification on the linked phone as an event, or only this app's, by name or package
    #[arg(long, value_name = "APP", num_args = 0..=1, default_missing_value = "any", help_heading = EVENTS)]
    pub on_notification: Option<Vec<String>>,
    /// Start a run for each event
    #[arg(long, conflicts_with = "batch", help_heading = EVENTS)]
    pub each: bool,
    /// Give one run all the events that wait, as is the default
    #[arg(long, help_heading = EVENTS)]
    pub batch: bool,
    #[command(flatten)]
    pub caps: Caps,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Overlap {
    Skip,
    Queue,
}

#[derive(Args, Default, PartialEq)]
pub struct Caps {
    /// Start no more runs than this in a day
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    pub daily_runs: Option<u32>,
    /// Start no run once this many tokens are spent in a day
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    pub daily_tokens: Option<u64>,
    /// Start no run once this many dollars are spent in a day
    #[arg(long, value_name = "USD", value_parser = dollars, help_heading = LIMITS)]
    pub daily_cost: Option<f64>,
}

fn dollars(typed: &str) -> Result<f64, &'static str> {
    typed.trim().trim_start_matches('$').parse().ok().filter(|usd: &f64| usd.is_finite()).ok_or("Give it as 5 or 2.50.")
}

#[derive(Args)]
pub struct EditTask {
    /// The task, as `task list` gives it
    pub id: String,
    /// A new prompt; - reads it from standard input
    #[arg(long, allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// First take this away; otherwise access is added to, and a list that is given replaces the task's
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    pub clear: Vec<Part>,
    #[command(flatten)]
    pub options: TaskOptions,
    #[command(flatten)]
    pub unattended: Unattended,
}

impl EditTask {
    pub fn is_bare(&self) -> bool {
        let has_none = self.options == TaskOptions::default() && self.unattended == Unattended::default();
        has_none && self.prompt.is_none() && self.clear.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    Model,
    AskPermission,
    Allow,
    Project,
    InPlace,
    Access,
    Confirm,
    Schedule,
    Triggers,
    Limits,
    Template,
    Plan,
}

#[derive(Args)]
pub struct Import {
    /// The file, or a folder that has a TASK.md; - reads it from standard input
    pub file: PathBuf,
    /// Save a new task, whatever id the file has
    #[arg(long, conflicts_with = "replace")]
    pub new: bool,
    /// Update the task that has its id, even to another name and prompt
    #[arg(long)]
    pub replace: bool,
    /// Give it the project, paths, command, variables and grants that the file names, without asking
    #[arg(long)]
    pub allow_access: bool,
}

#[derive(Subcommand)]
pub enum Projects {
    /// Put a folder on the list of projects
    Add {
        /// A folder or git repository
        dir: PathBuf,
    },
    /// List the projects
    List(super::Paging),
    /// Take a folder off the list; its files stay
    Remove {
        /// The folder, as `projects list` gives it
        dir: PathBuf,
    },
}
