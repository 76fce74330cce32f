//! The frames of `/ws`, which carries calls and resumable streams as JSON text messages.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Entry, Errands, Error, Run, RunId, Task, TaskId};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum ClientFrame {
    /// The first frame. It is answered by `welcome`, or by `closing`.
    Hello {
        token: String,
    },
    /// Answered by `reply` or `error` with the same `id`. A mutating call carries a `request_id`, so that it is
    /// harmless to send it again.
    Call {
        id: u32,
        method: String,
        #[ts(type = "unknown")]
        params: Value,
        request_id: Option<String>,
    },
    /// Streams `changes` after that number until `cancel`.
    Feed {
        id: u32,
        after: u64,
    },
    /// Streams a run's `events` after that number until `cancel`.
    Watch {
        id: u32,
        run_id: RunId,
        after: u64,
    },
    /// Streams `errands` to a paired client until `cancel`: at once, and after each change.
    Attend {
        id: u32,
    },
    Cancel {
        id: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum ServerFrame {
    Welcome,
    Reply {
        id: u32,
        #[ts(type = "unknown")]
        result: Value,
    },
    /// Ends the call or stream with that `id`.
    Error {
        id: u32,
        error: Error,
    },
    Changes {
        id: u32,
        items: Vec<FeedItem>,
    },
    Events {
        id: u32,
        items: Vec<Entry>,
    },
    Errands {
        id: u32,
        items: Vec<Errands>,
    },
    /// The last frame. With the code `unauthorized`, the token is no good.
    Closing {
        error: Error,
    },
}

/// The feed keeps only each thing's latest change, so numbers rise with gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FeedItem {
    pub seq: u64,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Change {
    /// `last_seq` is the number of the run's last event that this state accounts for.
    Run {
        run: Box<Run>,
        last_seq: u64,
    },
    RunDeleted {
        id: RunId,
    },
    Task {
        task: Box<Task>,
    },
    TaskDeleted {
        id: TaskId,
    },
    /// Some repository's work items changed, and should be fetched again.
    Work,
    /// The phone's activity, or whether it is connected, changed.
    Phone,
    /// Agents, projects, clients, settings or alerts changed, and should be fetched again.
    Host,
}
