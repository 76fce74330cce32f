//! What clients, the daemon and supervisors say to each other. The app's TypeScript types are generated from it.

pub mod address;
mod browser;
mod error;
mod event;
mod host;
mod ids;
pub mod limits;
mod linear;
mod outbox;
mod phone;
pub mod phone_tools;
pub mod relay;
mod remote;
pub mod rpc;
mod run;
pub mod service;
mod socket;
pub mod steps;
mod task;
mod text;
pub mod tools;
mod unattended;
mod work;
pub mod work_tools;
mod work_view;

pub use browser::*;
pub use error::{Code, Error, Result};
pub use event::{Body, Entry, Event, Session, Stored};
pub use host::{
    AgentCheck, AgentInfo, Client, ClientKind, Environment, HostInfo, Imported, Principal, Project, Role, SandboxInfo,
    SandboxKind, Settings, Update,
};
pub use ids::{ClientId, HostId, PlanId, RunId, TaskId, Time, WorkId, derived_id};
pub use linear::*;
pub use outbox::*;
pub use phone::*;
pub use phone_tools::PhoneRequest;
pub use remote::*;
pub use run::{Failure, FailureKind, Notification, Permission, Question, Run, Status, Usage};
pub use socket::{Change, ClientFrame, FeedItem, ServerFrame};
pub use task::{Access, AgentOptions, Grant, Task, TaskSpec, split_grant};
pub use text::{clip, fenced};
pub use unattended::*;
pub use work::*;
pub use work_view::*;
