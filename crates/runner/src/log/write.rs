//! Appending to the log.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use palfrey_os::files::{lockable, sync_dir};
use palfrey_protocol::limits::{INLINE_BYTES, PAGE_BYTES};
use palfrey_protocol::{Body, Entry, Event, Stored, Time, clip};

use super::{BODIES, EVENTS, Reader, is_milestone};
use palfrey_disk::open_private;

/// How much of a stored body its event shows.
const PREVIEW_BYTES: usize = 4096;

pub struct Writer {
    events: File,
    bodies: File,
    _lock: File,
    events_len: u64,
    bodies_len: u64,
    last_seq: u64,
    unwritten: Vec<u8>,
    has_milestone: bool,
    bodies_unsynced: bool,
    /// The time of the next events, if that is not now.
    pub backdated: Option<Time>,
}

impl Writer {
    /// Becomes the log's only writer, and drops the half line that a dying writer may have left.
    pub fn open(dir: &Path) -> io::Result<Self> {
        let open = |name| open_private(&dir.join(name)).map_err(io::Error::other);
        let (events, bodies) = (open(EVENTS)?, open(BODIES)?);
        let lock = lockable(dir)?;
        lock.lock()?;
        let (events_len, last_seq) = Reader::new(dir).end()?;
        // On Windows, a file that is open for appending can't be cut.
        File::options().write(true).open(dir.join(EVENTS))?.set_len(events_len)?;
        if events_len == 0 {
            sync_dir(dir)?;
        }
        let bodies_len = bodies.metadata()?.len();
        let unwritten = Vec::new();
        Ok(Self {
            events,
            bodies,
            _lock: lock,
            events_len,
            bodies_len,
            last_seq,
            unwritten,
            has_milestone: false,
            bodies_unsynced: false,
            backdated: None,
        })
    }

    pub fn last_seq(&self) -> u64 {
        self.last_seq
    }

    /// The size of the transcript in bytes.
    pub fn size(&self) -> u64 {
        self.events_len + self.bodies_len + self.unwritten.len() as u64
    }

    /// The files in this folder, each with how much of it has been written.
    pub fn written(&self, dir: &Path) -> [(PathBuf, u64); 2] {
        [(dir.join(EVENTS), self.events_len), (dir.join(BODIES), self.bodies_len)]
    }

    /// Keeps the event for the next [`Self::flush`].
    pub fn push(&mut self, event: Event) -> io::Result<()> {
        let (start, milestone) = (self.unwritten.len(), is_milestone(&event));
        serde_json::to_writer(
            &mut self.unwritten,
            &Entry { seq: self.last_seq + 1, at: self.backdated.unwrap_or_else(Time::now), event },
        )?;
        self.unwritten.push(b'\n');
        // No reader could get past a line that is longer than its page.
        if self.unwritten.len() - start >= PAGE_BYTES {
            self.unwritten.truncate(start);
            return Err(io::Error::other("an event is too long for the log"));
        }
        self.has_milestone |= milestone;
        self.last_seq += 1;
        Ok(())
    }

    /// Pushes a text as events of bounded size. `event` is told whether its piece is the first.
    pub fn push_pieces(&mut self, mut text: &str, event: impl Fn(String, bool) -> Event) -> io::Result<()> {
        let mut first = true;
        while !text.is_empty() {
            let piece = clip(text, INLINE_BYTES);
            self.push(event(piece.to_owned(), first))?;
            (text, first) = (&text[piece.len()..], false);
        }
        Ok(())
    }

    pub fn body(&mut self, text: &str) -> io::Result<Body> {
        if text.len() <= INLINE_BYTES {
            return Ok(Body { text: text.to_owned(), stored: None });
        }
        self.bodies.write_all(text.as_bytes())?;
        let stored = Stored { offset: self.bodies_len, bytes: text.len() as u64 };
        self.bodies_len += stored.bytes;
        self.bodies_unsynced = true;
        Ok(Body { text: clip(text, PREVIEW_BYTES).to_owned(), stored: Some(stored) })
    }

    /// Writes what was pushed. Returns None if that was nothing, else whether it held a milestone.
    pub fn flush(&mut self) -> io::Result<Option<bool>> {
        if self.unwritten.is_empty() {
            return Ok(None);
        }
        let milestone = std::mem::take(&mut self.has_milestone);
        if milestone && std::mem::take(&mut self.bodies_unsynced) {
            self.bodies.sync_data()?;
        }
        self.events.write_all(&self.unwritten)?;
        self.events_len += self.unwritten.len() as u64;
        self.unwritten.clear();
        self.unwritten.shrink_to(4 * INLINE_BYTES);
        if milestone {
            self.events.sync_data()?;
        }
        Ok(Some(milestone))
    }
}
