//! Runs and their states.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::limits::LISTED_RESULT_BYTES;
use crate::{Access, RunId, RunWork, SandboxKind, SecretQuestion, TaskId, Time, Trigger};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Run {
    pub id: RunId,
    pub task_id: TaskId,
    pub title: String,
    #[serde(flatten)]
    pub status: Status,
    pub agent: String,
    /// Null until a turn starts, and for an agent that doesn't tell.
    pub agent_version: Option<String>,
    /// What confined the latest turn. `none` must be shown as "Unsandboxed".
    pub sandbox: Option<SandboxKind>,
    /// The run's own folder, where its reports are.
    pub dir: PathBuf,
    pub project: Option<PathBuf>,
    /// Set when it works on a work item, in a private checkout of the project.
    pub work: Option<RunWork>,
    /// Null if a person or a script started it.
    pub trigger: Option<Trigger>,
    /// Text from outside can reach it, so it sees none of the home folder beyond its grants and tools.
    pub home_closed: bool,
    /// It changes nothing, and its result becomes the task's `draft`.
    pub planning: bool,
    /// Why it is still queued, or what a failed run waits for before it is tried again.
    pub held: Option<String>,
    /// When a `limited` run resumes by itself, or one that needs confirmation expires.
    pub due_at: Option<Time>,
    /// The agent's latest final message, without its marker.
    pub result: Option<String>,
    /// `result` is only a part; the transcript has all of it.
    pub result_clipped: bool,
    /// Summed over the turns.
    pub usage: Usage,
    pub turns: u32,
    /// Messages that are accepted and not yet given to the agent. `taskrun.pending` has their text.
    pub pending: u32,
    /// Messages that an abort kept from the agent. `taskrun.pending` has their text too.
    pub withdrawn: u32,
    /// The latest that the agent sent with `notify`.
    pub notification: Option<Notification>,
    /// It ended or sent a notification since the owner last looked.
    pub unread: bool,
    pub created_at: Time,
    /// When it entered its present state.
    pub updated_at: Time,
}

impl Run {
    /// As lists carry it.
    #[must_use]
    pub fn listed(mut self) -> Self {
        if let Some(result) = self.result.as_mut().filter(|result| result.len() > LISTED_RESULT_BYTES) {
            result.truncate(result.floor_char_boundary(LISTED_RESULT_BYTES));
            self.result_clipped = true;
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Status {
    Queued,
    NeedsConfirmation,
    Running,
    NeedsInput {
        question: Question,
    },
    /// The agent's plan has run out for now. The conversation resumes at `due_at`, or on a reply or a retry.
    Limited {
        message: String,
        resets_at: Option<Time>,
    },
    Succeeded,
    Failed {
        failure: Failure,
    },
    Aborted,
    /// Its work item can go no further as it is. A reply resumes the conversation.
    Blocked {
        reason: String,
    },
    /// Its supervisor died. A reply or a retry resumes the conversation.
    Interrupted,
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::NeedsConfirmation => "needs-confirmation",
            Self::Running => "running",
            Self::NeedsInput { .. } => "needs-input",
            Self::Limited { .. } => "limited",
            Self::Succeeded => "succeeded",
            Self::Failed { .. } => "failed",
            Self::Aborted => "aborted",
            Self::Blocked { .. } => "blocked",
            Self::Interrupted => "interrupted",
        }
    }

    /// It moves on without a person.
    pub fn is_working(&self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    /// It waits for a person or a reset.
    pub fn is_waiting(&self) -> bool {
        matches!(self, Self::NeedsConfirmation | Self::NeedsInput { .. } | Self::Limited { .. })
    }

    pub fn has_ended(&self) -> bool {
        !self.is_working() && !self.is_waiting()
    }

    pub fn failed(kind: FailureKind, message: impl Into<String>, hint: Option<String>) -> Self {
        Self::Failed { failure: Failure { kind, message: message.into(), hint } }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Question {
    /// Unique in its run.
    pub id: u64,
    pub text: String,
    /// Suggested answers. Free text is always accepted too.
    pub choices: Vec<String>,
    /// Set when the agent asks for more access: `taskrun.grant` gives exactly this, and a reply declines.
    pub access: Option<Access>,
    /// Set when the agent asks to use this tool. The first two choices allow it, and any other reply denies it.
    pub tool: Option<String>,
    /// Set with `tool` when that is a call of the phone, whose number this is.
    pub phone_call: Option<u64>,
    /// Set when a secret is to be filled in. `taskrun.secret` gives one, and a reply must be one of the choices.
    pub secret: Option<Box<SecretQuestion>>,
    /// The text repeats the agent's final message, which the transcript has already.
    pub from_message: bool,
    pub expires_at: Time,
}

impl Question {
    /// For where Markdown is not drawn. In a question of Palfrey's own, the agent's fenced words are set off by a bar.
    pub fn plain_text(&self) -> String {
        let fence = self.text.lines().find(|line| line.starts_with("```"));
        let Some(fence) = fence.filter(|_| self.tool.is_some() || self.secret.is_some()) else {
            return self.text.trim_end().to_owned();
        };
        let mut is_inside = false;
        let lines = self.text.lines().filter_map(|line| {
            is_inside ^= line == fence;
            (line != fence).then(|| if is_inside { format!("│ {line}") } else { line.to_owned() })
        });
        Vec::from_iter(lines).join("\n")
    }
}

/// The owner's answer to a question about a tool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Permission {
    Once,
    Always,
    Denied,
}

impl Permission {
    pub const CHOICES: [&str; 3] = ["Allow once", "Always for this task", "Deny"];

    /// None for a reply in the owner's own words, which denies too.
    pub fn of(reply: &str) -> Option<Self> {
        match Self::bare(reply).as_str() {
            "allow once" | "allow" | "once" | "yes" | "y" | "yes please" | "ok" | "okay" | "1" => Some(Self::Once),
            "always for this task" | "always" | "2" => Some(Self::Always),
            "deny" | "no" | "n" | "3" => Some(Self::Denied),
            _ => None,
        }
    }

    /// Whether it allows, in words that could answer any question.
    pub fn is_plain_yes(reply: &str) -> bool {
        let is_named = ["allow", "once", "always"].iter().any(|word| Self::bare(reply).starts_with(word));
        !is_named && Self::of(reply).is_some_and(|permission| permission != Self::Denied)
    }

    fn bare(reply: &str) -> String {
        reply.trim().trim_end_matches(['.', '!']).to_lowercase()
    }

    pub fn words(self) -> &'static str {
        Self::CHOICES[self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// The agent said that it could not do the task.
    Reported,
    SignIn,
    RateLimit,
    /// The agent's CLI reported some other error, such as one from its model's service.
    Agent,
    /// The agent's CLI ended with no result.
    Crash,
    /// Nobody answered its question, or confirmed it, in time.
    Unanswered,
    Timeout,
    OutputLimit,
    /// The agent could not be started, or its work could not be prepared or judged.
    Setup,
}

/// Null means that the agent's CLI gave no figure. It is never to be shown as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// Cached ones included.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// Adds a turn. A figure stays unknown until some turn gives it.
    pub fn add(&mut self, turn: Self) {
        fn sum<T: Copy>(a: Option<T>, b: Option<T>, add: fn(T, T) -> T) -> Option<T> {
            a.zip(b).map(|(a, b)| add(a, b)).or(a).or(b)
        }
        self.input_tokens = sum(self.input_tokens, turn.input_tokens, u64::saturating_add);
        self.output_tokens = sum(self.output_tokens, turn.output_tokens, u64::saturating_add);
        self.cost_usd = sum(self.cost_usd, turn.cost_usd, |a, b| (a + b).min(f64::MAX));
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Notification {
    pub title: String,
    pub body: String,
}
