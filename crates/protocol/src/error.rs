//! The one error value that the CLI, the tools and the app all render.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RpcError")]
pub struct Error {
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The next step, where there is one.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The request, or a file of the owner's, can't be understood.
    Invalid,
    TooLarge,
    /// The credential is missing, unknown or revoked.
    Unauthorized,
    Forbidden,
    NotFound,
    /// The thing is in a state that doesn't allow this.
    Conflict,
    /// The question or confirmation was answered already.
    Settled,
    /// The run waits for a secret, so a reply in words may be one. A client should keep no copy of it.
    WantsSecret,
    /// What was shown is no longer what is there.
    Stale,
    /// A repository's journal has been changed.
    Tampered,
    /// The agent's CLI isn't installed.
    NoAgent,
    /// The host has no sandbox, and the owner hasn't allowed runs without one.
    NoSandbox,
    /// No client is linked.
    NoPhone,
    /// The phone doesn't lend that capability to this host.
    SwitchedOff,
    /// The owner said no to a use of the phone.
    Denied,
    /// The phone did not take the request in time, and now never will.
    Unreachable,
    /// The phone took the request, and has not said whether it was done.
    Unknown,
    /// An outside service, such as Linear, refused or could not be reached.
    Upstream,
    /// An outside service takes no more requests for now.
    RateLimited,
    /// The daemon or a supervisor can't be reached.
    Unavailable,
    Internal,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message)
    }

    pub fn bad_cursor() -> Self {
        Self::invalid("That is not a cursor.").hint("Use the `next` of the page before.")
    }

    /// Maps a failure of the machine to an error that says what was being done: `.map_err(Error::doing("read X"))`.
    pub fn doing<E: fmt::Display>(action: impl fmt::Display) -> impl FnOnce(E) -> Self {
        move |cause| Self::new(Code::Internal, format!("Could not {action}: {cause}"))
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " {hint}"))
    }
}

impl std::error::Error for Error {}
