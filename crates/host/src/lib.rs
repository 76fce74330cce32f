//! The daemon: a module for each resource, behind one handler. It knows nothing of how requests travel.

mod access;
mod agents;
mod attachments;
pub mod backup;
pub mod browser;
mod checkup;
mod clients;
mod environment;
mod handler;
mod host;
mod linear;
mod outbox;
mod palmier;
mod passwords;
mod paths;
mod phone;
mod projects;
mod push;
mod remote;
mod runs;
mod secrets;
mod settings;
mod streams;
mod tasks;
mod unattended;
mod updates;
mod work;

pub use agents::{Installed, catalogue, find_agent, path_with_node};
pub use environment::{for_service, inherited, this_environment};
pub use host::{Host, name};
pub use paths::Paths;
pub use secrets::owner_key;
pub use work::confinement::here as confinement;
