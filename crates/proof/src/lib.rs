//! Proofs, as pure functions: PCAW v1, its signed wrapping, and what both mean in words. It builds to WebAssembly.

pub mod area;
pub mod case;
pub mod files;
pub mod json;
mod judge;
pub mod keys;
pub mod report;
mod shape;
pub mod signed;
pub mod statement;
pub mod summary;
mod time;
mod verify;

pub use judge::derived_state;
pub use verify::{Proof, Verdict};

/// The largest proof, and the largest file that one can vouch for.
pub const PROOF_BYTES: u64 = 64 << 20;
pub const SUBJECT_BYTES: u64 = 8 << 30;

/// The start of a commit's id, as people read it.
pub fn short(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
