//! How a supervisor talks to the process that prepares and judges a work item's turn: a call in, JSON lines out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::tools::Unfinished;
use crate::{Error, Opinion, WorkId, WorkRole};

/// The hidden argument on which the binary takes a [`Call`].
pub const WORK_STEP: &str = "work-step";

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    /// From the daemon. The supervisor doesn't look inside.
    pub job: Value,
    /// None before the agent starts.
    pub after: Option<Turned>,
}

/// What the agent's turns came to. None of its processes is left.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Turned {
    pub agent_version: Option<String>,
    /// Every message that the run has been sent.
    pub messages: Vec<String>,
    pub result: String,
    /// The agent said that it could not do the task.
    pub gave_up: bool,
    pub unfinished: Unfinished,
    pub opinion: Option<Opinion>,
    /// The two files of the run's event log, each with its length by then.
    pub log: [(PathBuf, u64); 2],
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    /// A setup or a check.
    Began {
        id: String,
        name: String,
        command: String,
    },
    Ended {
        id: String,
        ok: bool,
        output: String,
    },
    /// Something for the transcript, and the item that the run is now for.
    Said {
        item: Option<WorkId>,
        text: String,
        handover: Option<(WorkRole, String)>,
    },
    /// The agent can start, with these instructions and able to read these paths.
    Ready {
        brief: String,
        readable: Vec<PathBuf>,
    },
    /// The turn has been judged. There is a reason if the run is blocked.
    Judged {
        blocked: Option<String>,
    },
    Failed(Error),
}
