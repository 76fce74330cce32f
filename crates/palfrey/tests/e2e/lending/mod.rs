//! The host's side of a linked phone. The Android app's own client meets it in `android/core`.

mod calls;
mod consent;
pub mod handset;
mod lan;
mod triggers;
