//! Tasks, and what they may reach beyond the default sandbox.

use std::path::{Component, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Limits, Result, Schedule, Standing, TaskId, Template, Time, Triggers};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Task {
    pub id: TaskId,
    /// The owner's name for the task, or the start of its prompt.
    pub title: String,
    pub prompt: String,
    pub agent: String,
    pub agent_options: AgentOptions,
    /// Where its runs work. Without one, each works in a folder of its own.
    pub project: Option<PathBuf>,
    /// In a git project, its runs change the real files, and make no work item.
    pub in_place: bool,
    pub access: Access,
    /// Each run waits for the owner before it starts.
    pub confirm: bool,
    pub schedule: Schedule,
    pub triggers: Triggers,
    pub limits: Limits,
    pub template: Template,
    /// What its runs are told to follow. Empty if it has none.
    pub plan: String,
    /// Until it has a plan, nothing starts it by itself, and a run by hand only drafts one.
    pub plan_first: bool,
    /// The agent's proposal, which counts for nothing until the owner saves it as the `plan`.
    pub draft: Option<String>,
    pub standing: Standing,
    /// The folder that lasts from run to run.
    pub notes_dir: PathBuf,
    /// A disabled task keeps its schedule and triggers, and still runs by hand.
    pub enabled: bool,
    /// Made by `ask` or the composer, and left out of the task list.
    pub one_off: bool,
    pub created_at: Time,
}

impl Task {
    /// Its runs share their notes and caches, so outside text can reach even one that is started by hand.
    pub fn closes_home(&self) -> bool {
        self.standing.home_closed || !self.triggers.is_empty()
    }
}

/// What a client says to make a task. Paths are absolute or start with `~/`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TaskSpec {
    pub prompt: String,
    pub title: Option<String>,
    /// The host's default agent when left out.
    pub agent: Option<String>,
    pub agent_options: Option<AgentOptions>,
    pub project: Option<PathBuf>,
    pub in_place: Option<bool>,
    pub access: Option<Access>,
    pub confirm: Option<bool>,
    pub schedule: Option<Schedule>,
    pub triggers: Option<Triggers>,
    pub limits: Option<Limits>,
    pub template: Option<Template>,
    pub plan: Option<String>,
    pub plan_first: Option<bool>,
    pub enabled: Option<bool>,
}

/// How a task's own agent runs. Its reviewer has none of this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct AgentOptions {
    /// As the agent's CLI names it. Null leaves the choice to that CLI.
    pub model: Option<String>,
    /// The CLI's permission prompts go to the owner. Otherwise each gets a yes.
    pub ask_permission: bool,
    /// The tools that need no asking. For the phone, `send-sms-message:NUMBER` names a recipient, and `TOOL:triggered`
    /// gives its data to runs that outside text can reach.
    pub allow: Vec<String>,
}

/// An entry of [`AgentOptions::allow`] as its tool, in lower case, and what follows its colon.
pub fn split_grant(grant: &str) -> (String, Option<&str>) {
    let (tool, scope) = grant.split_once(':').map_or((grant, None), |(tool, scope)| (tool, Some(scope.trim())));
    (tool.trim().to_ascii_lowercase(), scope)
}

/// What a task gets beyond the default sandbox. Only the owner gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Access {
    /// Absolute paths to write to.
    pub write: Vec<PathBuf>,
    /// Absolute paths of hidden files or folders to read.
    pub read: Vec<PathBuf>,
    /// Names of the owner's environment variables.
    pub env: Vec<String>,
    /// The owner's SSH keys, GitHub CLI sign-in or Docker daemon.
    pub grants: Vec<Grant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Grant {
    Ssh,
    Gh,
    Docker,
}

impl Grant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ssh => "ssh",
            Self::Gh => "gh",
            Self::Docker => "docker",
        }
    }
}

impl Access {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Refuses a part that would not mean what it shows.
    pub fn check_spelling(&self) -> Result<()> {
        for path in self.write.iter().chain(&self.read) {
            if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
                return Err(
                    Error::invalid(format!("{path:?} is not a full path.")).hint("Start with /, and use no `..`.")
                );
            }
        }
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        match self.env.iter().find(|name| !is_name(name)) {
            // What follows an `=` is likely a secret, so it isn't repeated.
            Some(name) => Err(Error::invalid(format!(
                "{:?} is not the name of a variable.",
                name.split_once('=').map_or(name.clone(), |(name, _)| format!("{name}=…"))
            ))
            .hint("Give the name alone. Its value comes from your environment.")),
            None => Ok(()),
        }
    }

    /// Adds what `more` has and this lacks.
    pub fn widen(&mut self, more: Self) {
        fn join<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
            for item in more {
                if !list.contains(&item) {
                    list.push(item);
                }
            }
        }
        join(&mut self.write, more.write);
        join(&mut self.read, more.read);
        join(&mut self.env, more.env);
        join(&mut self.grants, more.grants);
    }

    /// Each part as the command-line flag that gives it.
    pub fn flags(&self) -> Vec<String> {
        let write = self.write.iter().map(|path| format!("--write {}", path.display()));
        let read = self.read.iter().map(|path| format!("--read {}", path.display()));
        let env = self.env.iter().map(|name| format!("--env {name}"));
        let grants = self.grants.iter().map(|grant| format!("--grant {}", grant.name()));
        write.chain(read).chain(env).chain(grants).collect()
    }
}
