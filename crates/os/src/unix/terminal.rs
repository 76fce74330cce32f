//! The terminal on standard input.

use std::io;

use rustix::termios::{self, OptionalActions, QueueSelector, Termios};

pub struct Modes(Termios);

impl Modes {
    /// None if it is no terminal.
    pub fn now() -> Option<Self> {
        termios::tcgetattr(io::stdin()).ok().map(Self)
    }

    /// Passes on each key as it is typed, and shows none, until [`Self::restore`].
    pub fn mask(&self) -> io::Result<()> {
        let mut masked = self.0.clone();
        masked.make_raw();
        Ok(termios::tcsetattr(io::stdin(), OptionalActions::Now, &masked)?)
    }

    pub fn restore(&self) -> io::Result<()> {
        Ok(termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.0)?)
    }
}

/// Drops what was typed and not read. What isn't a terminal has nothing to drop.
pub fn discard_typed() {
    let _ = termios::tcflush(io::stdin(), QueueSelector::IFlush);
}
