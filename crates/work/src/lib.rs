//! Work items in real repositories: every git call, the journal on disk, checkouts, checks and hooks. It needs no daemon.

pub mod agent;
pub mod audit;
pub mod caller;
mod checkout;
pub mod checks;
mod commits;
pub mod docs;
pub mod exposure;
mod git;
pub mod hook;
mod ignores;
pub mod init;
pub mod items;
mod journal;
mod judge;
pub mod land;
pub mod linear;
mod paging;
pub mod palari;
pub mod plans;
pub mod proof;
pub mod push;
mod repo;
mod scaffold;
mod site;
pub mod steps;
mod survey;
pub mod words;

pub use checkout::remove_checkout;
pub use journal::{Journal, everywhere};
pub use repo::Repo;
pub use site::Site;
