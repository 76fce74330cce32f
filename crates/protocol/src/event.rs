//! A run's transcript: typed events, numbered from 1 with no gaps.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Error, Handover, Notification, PhoneRequest, PhoneState, SandboxKind, SignIn, Status, Time, Usage, WorkId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Entry {
    pub seq: u64,
    pub at: Time,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Event {
    /// The owner's words as they reach the agent: the prompt, a follow-up or an answer. Numbered from 1.
    Message {
        number: u32,
        body: Body,
    },
    /// `billing` names the variable whose API key the agent was given; without one it uses its own sign-in.
    TurnStarted {
        agent_version: Option<String>,
        sandbox: SandboxKind,
        billing: Option<String>,
    },
    /// A piece of the agent's Markdown. It continues the piece before it unless `starts` is set.
    Text {
        text: String,
        starts: bool,
    },
    /// A piece of the agent's reasoning, joined like `text`.
    Thinking {
        text: String,
        starts: bool,
    },
    /// A piece of what the CLI wrote to its standard error.
    Stderr {
        text: String,
    },
    /// `summary` is one line, such as the command or the path. `id` is unique within a turn.
    ToolCall {
        id: String,
        name: String,
        summary: String,
        input: Body,
    },
    ToolResult {
        id: String,
        ok: bool,
        output: Body,
    },
    Notification {
        notification: Notification,
    },
    /// A call of a phone tool. Its entry's number names it.
    PhoneCall {
        deed: String,
        details: String,
        request: PhoneRequest,
    },
    /// How the call with that number went. What the phone answered goes to the agent alone.
    PhoneResult {
        call: u64,
        state: PhoneState,
        error: Option<Error>,
    },
    /// A call of `fill-password`, once its field has been looked at. Its entry's number names it.
    PasswordCall {
        sign_in: SignIn,
        /// It has been filled so often in this run that the owner is asked, whatever was granted.
        is_excessive: bool,
    },
    PasswordResult {
        sign_in: SignIn,
        error: Option<Error>,
    },
    /// The browser looks different. `taskrun.page` has the picture.
    Page {
        url: String,
        title: String,
    },
    /// A remark by the agent's CLI, such as a retry.
    Notice {
        text: String,
    },
    /// Something that Palfrey wants the owner to see.
    Warning {
        text: String,
    },
    /// What Palfrey made of a turn's work, in plain text. The message of a `handover` is not for display.
    Work {
        item: Option<WorkId>,
        text: String,
        handover: Option<Handover>,
    },
    /// A line of the agent's stream that this version doesn't understand.
    Unknown {
        raw: Body,
    },
    /// How to resume the conversation. Not for display.
    Session {
        session: Session,
    },
    /// `result` is the end of the final message, which `text` events have shown already. Without a `session`, the
    /// next turn starts afresh.
    TurnEnded {
        usage: Usage,
        result: Option<Body>,
        result_clipped: bool,
        session: Option<Session>,
    },
    Status {
        #[serde(flatten)]
        status: Status,
    },
}

/// Text of any length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Body {
    /// All of it, or its start when `stored` is set.
    pub text: String,
    pub stored: Option<Stored>,
}

/// Where `taskrun.body` finds the whole of a long text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Stored {
    pub offset: u64,
    pub bytes: u64,
}

/// An agent CLI's own handle on a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Session {
    pub id: String,
    /// What the CLI last reported for the whole conversation, from which a turn's share is worked out.
    pub totals: Usage,
}
