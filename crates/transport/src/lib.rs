//! The ways in and out: HTTP, WebSocket and NATS for clients, MCP for agents, and push. Each is given its handler, and
//! decides nothing.

pub mod app;
pub mod carrier;
pub mod dial;
mod fetch;
mod guard;
mod hook;
mod http;
pub mod lan;
pub mod mcp;
pub mod nats;
mod push;
mod sealed;
mod server;
mod session;
mod socket;
pub mod uplink;

pub use fetch::{download, is_healthy, tls_provider};
pub use guard::{for_any_origin, harden};
pub use http::{STRANGER_BYTES, read_body, refusal};
use palfrey_protocol::service::Outside;
pub use server::{Loopback, serve_connection, serve_private};

pub const OUTSIDE: Outside = Outside { enrol: fetch::enrol, push: push::send, post: fetch::post_to_api };
