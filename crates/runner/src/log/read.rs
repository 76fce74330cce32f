//! Reading the log while it grows. A log that doesn't exist yet is empty, and a line counts once it has its newline.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use palfrey_protocol::limits::{LAST_PAGE_BYTES, PAGE_BYTES};
use palfrey_protocol::{Body, Entry};
use serde::Deserialize;

use super::{BODIES, EVENTS};
use palfrey_disk::if_present;

/// Larger than any line, so a window of this size that ends on a line's end holds that whole line.
const WINDOW: u64 = PAGE_BYTES as u64;
/// Enough to hold the last line of most logs.
const GLANCE: u64 = 4096;

pub struct Reader {
    dir: PathBuf,
    /// Where [`Self::page`] reads next. Always the start of a line.
    offset: u64,
}

impl Reader {
    pub fn new(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), offset: 0 }
    }

    /// A reader whose first page follows the event with this number, or the last event if there is no such one.
    pub fn after(dir: &Path, seq: u64) -> io::Result<Self> {
        let reader = Self::new(dir);
        Ok(Self { offset: reader.locate(seq)?, ..reader })
    }

    /// The next events. None of them are left when it is empty.
    pub fn page(&mut self) -> io::Result<Vec<Entry>> {
        let bytes = self.read(EVENTS, self.offset, WINDOW)?;
        let lines = whole_lines(&bytes);
        let entries = parse(lines)?;
        self.offset += lines.len() as u64;
        Ok(entries)
    }

    /// The page that leads up to the event with this number, or ends the log.
    pub fn page_before(&self, seq: Option<u64>) -> io::Result<Vec<Entry>> {
        if let Some(seq) = seq {
            return self.within(WINDOW, self.locate(seq.saturating_sub(1))?);
        }
        let end = self.end()?.0;
        let last = self.within(LAST_PAGE_BYTES as u64, end)?;
        if last.is_empty() { self.within(WINDOW, end) } else { Ok(last) }
    }

    /// The events that lie wholly in this many bytes before `end`.
    fn within(&self, window: u64, end: u64) -> io::Result<Vec<Entry>> {
        let start = end.saturating_sub(window);
        let bytes = self.read(EVENTS, start, end - start)?;
        let partial = if start == 0 { 0 } else { bytes.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1) };
        parse(&bytes[partial..])
    }

    /// Gives every remaining event to `visit`, a page at a time.
    pub fn for_each(&mut self, mut visit: impl FnMut(Entry) -> io::Result<()>) -> io::Result<()> {
        loop {
            let page = self.page()?;
            if page.is_empty() {
                return Ok(());
            }
            page.into_iter().try_for_each(&mut visit)?;
        }
    }

    /// The length of the whole lines, and the number of the last of them.
    pub fn end(&self) -> io::Result<(u64, u64)> {
        let mut end = if_present(self.dir.join(EVENTS).metadata())?.map_or(0, |found| found.len());
        let mut window = GLANCE;
        loop {
            let start = end.saturating_sub(window);
            let bytes = self.read(EVENTS, start, end - start)?;
            let lines = whole_lines(&bytes);
            let before_last = lines.split_last().map_or(0, |(_, rest)| whole_lines(rest).len());
            if !lines.is_empty() && (before_last > 0 || start == 0) {
                return Ok((start + lines.len() as u64, number(&lines[before_last..])?));
            }
            if start == 0 {
                return Ok((0, 0));
            }
            if std::mem::replace(&mut window, WINDOW) == GLANCE {
                continue;
            }
            // A crash can leave a long torn tail, so look again from where it begins.
            let earlier = start + lines.len() as u64;
            if earlier == end {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "the last event is too long"));
            }
            end = earlier;
        }
    }

    /// Up to `bytes` of the stored bodies.
    pub fn stored(&self, offset: u64, bytes: u64) -> io::Result<Vec<u8>> {
        self.read(BODIES, offset, bytes)
    }

    pub fn whole(&self, body: Body) -> io::Result<String> {
        match body.stored {
            Some(stored) => String::from_utf8(self.stored(stored.offset, stored.bytes)?).map_err(io::Error::other),
            None => Ok(body.text),
        }
    }

    /// Where the first event after `seq` starts.
    fn locate(&self, seq: u64) -> io::Result<u64> {
        if seq == 0 {
            return Ok(0);
        }
        let (end, last_seq) = self.end()?;
        if seq >= last_seq {
            return Ok(end);
        }
        let mut file = BufReader::new(File::open(self.dir.join(EVENTS))?);
        let mut line = Vec::new();
        // Finds the first offset such that the next line to start beyond it comes after `seq`.
        let (mut low, mut high, mut found) = (0, end, end);
        while low < high {
            let middle = low.midpoint(high);
            file.seek(SeekFrom::Start(middle))?;
            let start = middle + file.skip_until(b'\n')? as u64;
            line.clear();
            if start >= end || file.read_until(b'\n', &mut line).and_then(|_| number(&line))? > seq {
                (high, found) = (middle, start.min(end));
            } else {
                low = start;
            }
        }
        Ok(found)
    }

    fn read(&self, name: &str, offset: u64, limit: u64) -> io::Result<Vec<u8>> {
        let Some(mut file) = if_present(File::open(self.dir.join(name)))? else { return Ok(Vec::new()) };
        let available = file.metadata()?.len().saturating_sub(offset).min(limit);
        let mut bytes = Vec::with_capacity(available as usize);
        if available > 0 {
            file.seek(SeekFrom::Start(offset))?;
            file.take(available).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)]
}

fn parse(lines: &[u8]) -> io::Result<Vec<Entry>> {
    Ok(serde_json::Deserializer::from_slice(lines).into_iter().collect::<Result<_, _>>()?)
}

fn number(line: &[u8]) -> io::Result<u64> {
    #[derive(Deserialize)]
    struct Numbered {
        seq: u64,
    }
    Ok(serde_json::from_slice::<Numbered>(line)?.seq)
}
