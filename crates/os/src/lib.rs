//! What differs between operating systems, under one name each. `unix` and `windows` have the same modules and items.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::OpenOptions;
use std::io;
use std::path::{Path, PathBuf};

#[cfg(unix)]
pub use unix::{alarm, files, pipes, process, socket, terminal};
#[cfg(windows)]
pub use windows::{alarm, files, pipes, process, socket, terminal};

pub trait Real {
    /// With no link in it, and spelled as other programs take it.
    fn real(&self) -> io::Result<PathBuf>;
}

impl Real for Path {
    fn real(&self) -> io::Result<PathBuf> {
        files::real(self)
    }
}

pub trait Facts {
    /// Tells a file from another that takes its place.
    fn identity(&self) -> u64;
    /// Differs after any change to the file.
    fn stamp(&self) -> String;
    /// The second of its last change, which on Unix nobody can set.
    fn changed_at(&self) -> u64;
    fn disk_bytes(&self) -> u64;
    fn is_executable(&self) -> bool;
    fn is_pipe(&self) -> bool;
}

pub trait Opening {
    /// A new file's Unix permissions. On Windows it takes its folder's.
    fn permitting(&mut self, mode: u32) -> &mut OpenOptions;
    /// Neither follows a link nor waits on a pipe.
    fn warily(&mut self) -> &mut OpenOptions;
}

/// Why [`files::open_beneath`] did not open a file.
pub enum Obstacle {
    /// With its target, if it is the last part of the path.
    Link(Option<Vec<u8>>),
    Folder,
    /// A pipe, a device or a socket, which even opening could disturb.
    Special,
    Failed(io::Error),
}

pub trait Starting {
    /// Leaves it no variables but those that no program starts without.
    fn bare(&mut self) -> &mut Self;
    /// Keeps this terminal's Ctrl-C from it.
    fn apart(&mut self) -> &mut Self;
    /// For a program that calls [`process::detached`], and outlives this terminal.
    fn detaching(&mut self) -> &mut Self;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pipe {
    Stdout,
    Stderr,
}

/// What [`pipes::follow`] reports.
pub enum Heard<'a, T> {
    Printed(Pipe, &'a [u8]),
    Exited(T),
}

const PIECE_BYTES: usize = 16 * 1024;
