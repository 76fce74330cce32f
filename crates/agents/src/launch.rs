//! What a driver is told about a run, and the descriptions that it gives back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use palfrey_protocol::{Access, AgentOptions, Error, Result, Session, WorkRole, limits};
use serde::{Deserialize, Serialize};

use crate::Dialogue;

/// The name under which a CLI knows Palfrey's MCP server.
pub(crate) const MCP_SERVER: &str = "palfrey";
pub(crate) const MCP_ARGS: [&str; 2] = ["tool", "--mcp"];
/// A CLI must wait for a tool for longer than a question does for its answer.
pub(crate) const TOOL_SECONDS: i64 = (limits::QUESTION_HOURS + 1) * 3600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Places {
    pub owner_home: PathBuf,
    /// Those of [`crate::OWNER_VARIABLES`] that are set.
    pub owner_env: BTreeMap<String, String>,
    /// Of the owner's set-up, the run gets only a copy of the settings that choose and reach the model.
    pub bare: bool,
    /// This run's CLI home: writable, kept for follow-ups, and seen by no other run.
    pub home: PathBuf,
    /// The agent's credentials, shared by its runs. Writable only if [`crate::Agent::writes_sign_in`].
    pub sign_in: PathBuf,
    /// Shared by the agent's runs, and writable only during the probe.
    pub code: PathBuf,
    /// This run's, and read-only to it: where each turn's files go.
    pub given: PathBuf,
}

/// What a fresh CLI home starts with.
#[derive(Clone, Debug, PartialEq)]
pub enum Fixture {
    File {
        path: PathBuf,
        text: String,
    },
    /// Left out if its target is missing.
    Link {
        path: PathBuf,
        target: PathBuf,
    },
}

#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub places: &'a Places,
    /// The text of those of [`crate::Agent::sources`] that exist.
    pub sources: &'a BTreeMap<PathBuf, String>,
    pub cwd: &'a Path,
    /// The conversation to resume.
    pub session: Option<&'a Session>,
    /// A new UUID.
    pub fresh_id: &'a str,
    pub message: &'a str,
    /// The conversation so far, when there is no session that holds it.
    pub earlier: &'a [Exchange],
    pub briefing: &'a Briefing,
    /// The program that serves the run's tools over MCP.
    pub palfrey: &'a Path,
    /// What that program needs in its environment.
    pub tool_env: &'a BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub message: String,
    pub result: Option<String>,
}

/// What the agent's instructions say about its run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub standing_instruction: String,
    pub run_dir: PathBuf,
    pub project: Option<PathBuf>,
    pub access: Access,
    pub options: AgentOptions,
    pub sandboxed: bool,
    pub home_closed: bool,
    /// The project and the granted folders can only be read.
    pub read_only: bool,
    /// The folder that a saved task keeps from run to run.
    pub notes: Option<PathBuf>,
    /// Set in a private checkout, which `project` is then in.
    pub role: Option<WorkRole>,
    /// The skill of `playwright-cli`, if the run has a browser.
    pub browser_skill: Option<PathBuf>,
    /// The work item's own instructions.
    pub brief: String,
}

/// One start of an agent's program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// To be written first. All are under [`Places::given`].
    pub files: Vec<(PathBuf, String)>,
    /// Links (path, target) to be made anew first, over whatever is there. All are directly in [`Places::home`].
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Links (path relative to [`Places::home`], target) to be made while nothing of the run is alive, in this order.
    /// One whose target is missing is left out.
    pub deep_links: Vec<(PathBuf, PathBuf)>,
    pub stdin: String,
    /// Its input stays open for [`crate::Output::Send`], until [`crate::Output::HangUp`].
    pub is_two_way: bool,
    /// For [`crate::Decoder::with_dialogue`].
    pub dialogue: Option<Dialogue>,
    /// A file directly in [`Places::home`], whose text [`crate::Decoder::finish`] takes.
    pub report: Option<PathBuf>,
}

/// The CLI's own sign-in, to be run on the owner's terminal with an empty scratch folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Login {
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// To be written first, relative to the scratch folder.
    pub files: Vec<(PathBuf, String)>,
    /// To be moved into [`Places::sign_in`] if it succeeds, relative to the scratch folder.
    pub keep: Vec<PathBuf>,
    /// The same, into [`Places::code`], where no run can leave something for the next.
    pub settings: Vec<PathBuf>,
}

impl Turn<'_> {
    /// A builder's `PreToolUse` hooks, in the form that all three CLIs read. Any status but 2 would allow the call.
    pub(crate) fn guard(&self, tools: &str) -> Option<serde_json::Value> {
        let command = format!("{} hook claude || exit 2", shlex::try_quote(&spelled(self.palfrey)).ok()?);
        let hooks = serde_json::json!([{ "matcher": tools, "hooks": [{ "type": "command", "command": command }] }]);
        (self.briefing.role == Some(WorkRole::Builder)).then_some(hooks)
    }

    /// The id comes from a stream that the run could write to, and goes on a command line.
    pub(crate) fn resumed_id(&self) -> Result<Option<&str>> {
        match self.session {
            Some(session) if !is_uuid(&session.id) => Err(Error::invalid(format!(
                "The agent's conversation can't be resumed: {:?} is not a session id.",
                session.id
            ))),
            session => Ok(session.map(|session| session.id.as_str())),
        }
    }
}

/// The CLIs take anything else for a name to search for, and Codex then starts a new conversation without a word.
pub(crate) fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

pub(crate) fn strings<'a>(items: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    items.into_iter().map(str::to_owned).collect()
}

pub(crate) fn variables<'a>(pairs: impl IntoIterator<Item = (&'a str, String)>) -> BTreeMap<String, String> {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub(crate) fn spelled(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// The error for one of the owner's files that a driver draws on.
pub(crate) fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{} can't be understood: {cause}.", path.display())).hint("Mend the file, then retry.")
}
