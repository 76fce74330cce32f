//! The host and what the owner keeps on it: agents, projects, clients and settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Alert, ClientId, HostId, Limits, PushState, RemoteInfo, TaskId, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HostInfo {
    pub id: HostId,
    pub name: String,
    pub url: String,
    pub pid: u32,
    pub version: String,
    pub started_at: Time,
    pub home_dir: PathBuf,
    pub config_dir: PathBuf,
    pub data_dir: PathBuf,
    pub tasks_dir: PathBuf,
    pub sandbox: SandboxInfo,
    /// Its IANA name, if it has one.
    pub time_zone: Option<String>,
    /// Null if it can be reached only from this machine.
    pub remote: Option<RemoteInfo>,
    /// How many records from afar were malformed, forged or repeated, since it started.
    pub dropped_records: u64,
    /// The latest 50, newest first.
    pub alerts: Vec<Alert>,
    /// The number of the latest change, from which to follow the feed.
    pub feed_seq: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SandboxInfo {
    pub kind: SandboxKind,
    /// Why a better sandbox is unavailable, and the fix.
    pub notes: Vec<String>,
    /// Where this one gives less.
    pub limits: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxKind {
    Bubblewrap,
    Landlock,
    Seatbelt,
    None,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentInfo {
    pub key: String,
    pub label: String,
    /// Null when it isn't installed.
    pub path: Option<PathBuf>,
    /// Known once it has run.
    pub version: Option<String>,
    /// Palfrey installed it, and so may update and remove it.
    pub managed: bool,
    /// A task can choose its model.
    pub takes_model: bool,
    /// A task can have its permission prompts sent to the owner.
    pub can_ask: bool,
    /// A shell command that installs it.
    pub install: Option<String>,
    /// `palfrey agents login KEY` signs it in.
    pub has_login: bool,
    /// The variable whose API key it is given. Without one it uses its own sign-in.
    pub billing: Option<String>,
    /// The variable that the owner chose with `agent.use_key`, which that method can also take back.
    pub chosen_key: Option<String>,
    /// Variables that hold an API key on this host and are not passed to it. Values never leave the host.
    pub offered_keys: Vec<String>,
    /// The scripted demo, which is no AI and must be labelled as such.
    pub scripted: bool,
    /// Used when a task names no agent.
    pub is_default: bool,
}

/// A version that can be had of Palfrey, or of an agent that it installed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Update {
    /// Null for Palfrey itself.
    pub agent: Option<String>,
    pub label: String,
    pub current: String,
    pub latest: String,
}

impl Update {
    pub fn is_newer(&self) -> bool {
        let numbers =
            |version: &str| Vec::from_iter(version.split(['.', '-', '+']).map_while(|it| it.parse::<u64>().ok()));
        numbers(&self.latest) > numbers(&self.current)
    }
}

/// What came of an import.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Imported {
    /// How many of each kind of thing are new, such as `tasks`.
    pub added: BTreeMap<String, u64>,
    /// Tasks that ran by themselves there, and won't here until they are enabled.
    pub paused: Vec<TaskId>,
    /// The first 500 things that could not be carried over, a sentence each.
    pub left: Vec<String>,
}

impl Imported {
    pub fn add(&mut self, kind: &str, count: u64) {
        *self.added.entry(kind.to_owned()).or_default() += count;
    }

    pub fn leave(&mut self, why: impl std::fmt::Display) {
        let why = format!("{:.400}", why.to_string());
        match self.left.len() {
            _ if self.left.contains(&why) => {}
            ..500 => self.left.push(why),
            500 => self.left.push("And more.".into()),
            _ => {}
        }
    }
}

/// How an agent fares in a run's sandbox. No model is asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentCheck {
    /// Null if it has no way to be asked for its version.
    pub starts: Option<bool>,
    /// Null if it has no way to say.
    pub signed_in: Option<bool>,
    pub billing: Option<String>,
    /// The variables that it is to be passed, and that the daemon lacks.
    pub unset: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Project {
    pub path: PathBuf,
    pub name: String,
    /// Its runs make work items, unless their task is `in_place`.
    pub is_git: bool,
}

impl Project {
    pub fn at(path: PathBuf) -> Self {
        Self { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path, is_git: false }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Client {
    pub id: ClientId,
    pub label: String,
    pub kind: ClientKind,
    /// The Ed25519 key with which a paired client signs its approvals.
    pub approval_key: Option<String>,
    /// One paired client can be the host's own phone.
    pub linked: bool,
    /// Null if it has not asked for pushes.
    pub push: Option<PushState>,
    pub created_at: Time,
    /// When a paired client last connected, to within a few minutes.
    pub last_seen: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ClientKind {
    /// On this machine, let in by a one-time link.
    Browser,
    Script,
    /// It has keys of its own, and speaks over the sealed channel.
    Paired,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Settings {
    /// Goes ahead of every task.
    pub standing_instruction: String,
    pub default_agent: Option<String>,
    /// Lets runs start on a host that has no sandbox. It changes nothing on one that has.
    pub allow_unsandboxed: bool,
    /// A run that prints more is stopped.
    pub max_output_mib: u32,
    /// How many runs work at once. One that waits for the owner doesn't count.
    pub max_parallel: u32,
    /// The timeout is for tasks that set none, and the caps are for all runs together. By default there are no caps.
    pub limits: Limits,
    /// How long a run waits for confirmation.
    pub confirm_seconds: u32,
    /// Runs that ended longer ago are deleted. 0 keeps them all.
    pub keep_days: u32,
    /// Keeps the machine from idle sleep while a run works.
    pub keep_awake: bool,
    /// A `mailto:` or `https:` address that push services are given in place of the app's.
    pub push_contact: Option<String>,
    /// Lets the Android app reach the host straight over the local network, at this port.
    pub lan: bool,
    pub lan_port: u16,
}

/// A terminal's environment variables, sent so that a run can use the ones that its task names.
pub type Environment = BTreeMap<String, String>;

/// Who a request comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Principal {
    /// None for the CLI, which holds the host's own key.
    pub client: Option<ClientId>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Can start and follow work, but can't confirm, pair or grant.
    Script,
    Owner,
}
