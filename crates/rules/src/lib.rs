//! The rules of bounded work, as pure functions: paths, boundaries, the lifecycle, approval, the journal's chain and
//! what a proof says.

pub mod approval;
pub mod boundary;
pub mod chain;
pub mod contract;
pub mod lifecycle;
pub mod outbox;
pub mod outcome;
pub mod path;
pub mod policy;
pub mod proof;
pub mod record;
pub mod unseen;

pub use palfrey_proof::short;

/// The person who approves. The other two are the names that builders and reviewers have unless they give one.
pub const OWNER: &str = "owner";
pub const BUILDER: &str = "builder";
pub const REVIEWER: &str = "reviewer";
/// The actor of what comes from an issue, and of what the outbox does by itself.
pub const LINEAR: &str = "linear";
pub const OUTBOX: &str = "outbox";
