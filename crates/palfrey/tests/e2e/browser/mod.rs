//! The agents' browser, in real Chromium, and the passwords that are filled into it.

mod browsing;
pub mod errand;
mod secrecy;
mod signing_in;
mod vault;
