//! Linear: its API, its issues as work items, and the writes that go back.

mod api;
mod block;
pub mod import;
mod reads;
pub(crate) mod report;
pub mod send;
pub mod writes;

pub use api::{Api, Trouble};
pub use reads::{Found, key_of};

pub const URL: &str = "https://api.linear.app/graphql";
