//! Runs. The store holds what the owner asked for, a run's log holds what came of it, and the daemon joins the two.

pub mod commands;
mod dispatch;
pub mod files;
mod intake;
pub mod progress;
pub mod setup;
pub mod start;
mod supervision;
pub mod transcript;

pub use supervision::Live;
