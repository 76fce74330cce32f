//! The supervisor, which carries out one run and outlives the daemon, and the event log that it writes.

pub mod browser;
pub mod control;
mod home;
mod lifecycle;
pub mod listener;
pub mod log;
pub mod probe;
mod stream;
mod supervisor;
pub mod tools;
mod turn;

pub use supervisor::supervise;

/// The hidden argument on which the binary calls [`supervise`]. The run's log folder follows it.
pub const SUPERVISE: &str = "supervise";
/// The hidden argument on which the binary calls `palfrey_sandbox::init`.
pub const SANDBOX_INIT: &str = "sandbox-init";

/// The file that tells a builder's hook its boundary, in the folder that a run can read and not write.
pub fn guard(given: &std::path::Path) -> std::path::PathBuf {
    given.join("guard.json")
}

/// A sandbox's refusal, as clients render it.
pub fn refused(cause: palfrey_sandbox::Error) -> palfrey_protocol::Error {
    palfrey_protocol::Error { hint: cause.hint(), ..palfrey_protocol::Error::invalid(cause.to_string()) }
}
