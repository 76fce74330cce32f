//! Generated bad requests and frames for every listener, under a memory cap.
//!
//! `PALFREY_GARBAGE` sets how many each test sends, and `PALFREY_SEED` which. `--nocapture` shows the figures.

mod calls;
mod daemon;
mod dice;
mod frames;
mod host;
mod http;
mod mcp;
mod relay;
mod sealed;
mod storm;
mod supervisor;
mod wire;
