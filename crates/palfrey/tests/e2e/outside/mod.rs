//! Plans, the outbox and Linear, against a local server that holds each request to Linear's published schema.

mod importing;
mod journey;
mod plans;
mod reading;
mod secrets;
mod sending;
pub mod shop;
mod webhooks;
