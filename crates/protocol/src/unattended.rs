//! What starts a task with nobody there, what holds it back, and the account of both.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Risk, RunId, Status, TaskId, Time, Usage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    /// Five fields each, or a name such as `@daily`.
    pub crons: Vec<String>,
    /// One-time dates. They are saved as `2027-04-20T09:00`, or as RFC 3339 if they were given with an offset.
    pub times: Vec<String>,
    /// An IANA name. Left out, it becomes the host's at the time of saving.
    pub zone: Option<String>,
    pub overlap: Overlap,
}

impl Schedule {
    pub fn is_empty(&self) -> bool {
        self.crons.is_empty() && self.times.is_empty()
    }
}

/// What becomes of a slot that comes while a run of the task has not ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Overlap {
    #[default]
    Skip,
    Queue,
}

/// Where a task's events come from. Only the owner sets these. With any, its runs see none of the home folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Triggers {
    /// A shell command that is kept running. Each line that it prints is an event.
    pub command: Option<String>,
    /// Each file that is created, changed or deleted in it is an event.
    pub folder: Option<PathBuf>,
    pub webhook: bool,
    /// Each SMS from one of these senders is an event, or each at all if there are none.
    pub sms: Option<Vec<String>>,
    /// Likewise each notification of these apps, which go by name or by package.
    pub notification: Option<Vec<String>>,
    /// A run for each event, and not one for all that wait.
    pub each: bool,
}

impl Triggers {
    pub fn is_empty(&self) -> bool {
        self.command.is_none()
            && self.folder.is_none()
            && !self.webhook
            && self.sms.is_none()
            && self.notification.is_none()
    }
}

/// Null means the default, and 0 means no limit. Only the owner sets these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Of a run's working time, without waits and suspends.
    pub timeout_seconds: Option<u32>,
    pub daily_runs: Option<u32>,
    pub daily_tokens: Option<u64>,
    pub daily_cost_usd: Option<f64>,
}

/// The limits of the work items that a task makes in its git project. Only the owner sets these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Template {
    /// Files, folders or globs, from the project's folder. With none, it is everything unprotected there.
    pub boundary: Vec<String>,
    /// R2 when null.
    pub risk: Option<Risk>,
    pub checks: Vec<String>,
    /// The task's own agent when null.
    pub reviewer: Option<String>,
}

/// How a task stands. The daemon keeps it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Standing {
    /// Each part of its schedule, in words.
    pub words: Vec<String>,
    /// Its next slot. Null if it is disabled or has none left.
    pub next_at: Option<Time>,
    /// How many events and slots wait for a run.
    pub waiting: u32,
    /// Why they wait, unless that is only for a run that is working.
    pub held: Option<String>,
    /// How many of its unattended runs have failed in a row, and until when it backs off for that.
    pub failures: u32,
    pub resting_until: Option<Time>,
    /// Outside text may be in its notes and caches, so its runs have the home folder closed even with no trigger.
    pub home_closed: bool,
    /// The end of what its command last wrote to standard error.
    pub complaint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Schedule,
    Command,
    Folder,
    Webhook,
    Sms,
    Notification,
}

/// What started a run that nobody asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Trigger {
    pub source: Source,
    /// The slot, or when the first event came.
    pub at: Time,
    /// How many events it was given. 1 for a slot.
    pub count: u32,
}

/// A slot or an event, and what became of it. Several in a row that shared a fate with no run are one entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Occasion {
    pub source: Source,
    /// Of the first and the last.
    pub at: Time,
    pub until: Time,
    pub count: u64,
    pub fate: Fate,
    /// Why it got no run, or why its run was late.
    pub reason: Option<String>,
    /// The run may have been deleted since.
    pub run_id: Option<RunId>,
    /// How that run stands now.
    pub status: Option<Status>,
    /// The start of an event's text. It is untrusted.
    pub text: Option<String>,
}

impl Occasion {
    pub fn new(source: Source, at: Time, fate: Fate) -> Self {
        Self { source, at, until: at, count: 1, fate, reason: None, run_id: None, status: None, text: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Waiting,
    Ran,
    /// The host was asleep, or the daemon was not running.
    Missed,
    Skipped,
    /// An event that was past a limit.
    Dropped,
}

/// Something that keeps unattended work from going as it should. It is raised once, and goes when its cause does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Alert {
    pub kind: AlertKind,
    /// An agent's key for `sign-in`, and otherwise a task's id. It is empty for the host's own cap.
    pub subject: String,
    /// Whole sentences, which name the task or agent. They may quote a program's output.
    pub text: String,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum AlertKind {
    /// The agent's queue is paused. Dismissing this resumes it.
    SignIn,
    Failing,
    Capped,
    /// Events were dropped.
    Overflow,
    /// Its command keeps ending.
    Command,
    /// Its folder can't be watched.
    Folder,
    /// The agent's draft of a plan waits for the owner, or could not be made.
    Plan,
    /// The external write whose plan is the subject has failed, or has an unknown outcome.
    Outbox,
    /// The issue whose key is the subject could not be proposed. With no subject, the outbox can't use the connection.
    Linear,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Preview {
    /// The schedule as it would be saved.
    pub schedule: Schedule,
    pub words: Vec<String>,
    pub times: Vec<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Webhook {
    /// On this machine. From outside, its path goes after the address of the owner's tunnel.
    pub url: String,
    pub secret: String,
}

/// Spend and disk use. The tasks that use the most are named, and a null `task_id` stands for all else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    /// The first and the last day, as `2027-04-20`, in the host's time zone.
    pub from: String,
    pub to: String,
    /// Oldest first, and only where something was used. `bytes` is what that day's runs hold now.
    pub days: Vec<DaySpend>,
    /// Over those days, most first. `bytes` is all that the task holds now, with its notes and caches.
    pub tasks: Vec<TaskSpend>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spend {
    pub runs: u32,
    pub usage: Usage,
    pub bytes: u64,
}

impl Spend {
    pub fn add(&mut self, more: Self) {
        (self.runs, self.bytes) = (self.runs + more.runs, self.bytes + more.bytes);
        self.usage.add(more.usage);
    }

    pub fn tokens(&self) -> u64 {
        self.usage.input_tokens.unwrap_or(0).saturating_add(self.usage.output_tokens.unwrap_or(0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DaySpend {
    pub day: String,
    pub task_id: Option<TaskId>,
    #[serde(flatten)]
    pub spend: Spend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskSpend {
    pub task_id: Option<TaskId>,
    pub title: String,
    #[serde(flatten)]
    pub spend: Spend,
}
