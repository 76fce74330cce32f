//! The real binary, with its real daemon, supervisors and sandboxes, each test in a scratch home of its own.

mod access;
mod acp;
mod api;
mod backup;
mod bad_input;
mod boundary;
mod browser;
mod campaign;
mod files;
mod frozen;
mod garbage;
mod install;
mod lending;
mod manual;
mod outside;
mod proofs;
mod questions;
mod real_agents;
mod recovery;
mod remote;
mod runs;
mod support;
mod tasks;
mod terminal;
mod unattended;
mod work;
