//! Reaching a host from elsewhere.

mod approvals;
mod attachments;
mod faults;
mod meddler;
mod pairing;
pub mod phone;
mod push;
mod relay;
pub mod rig;
mod tunnel;
