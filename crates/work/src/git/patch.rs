//! A diff, a page at a time.

use std::io::{self, BufRead, BufReader, Read};

use palfrey_protocol::limits::{DIFF_LINE_BYTES, PAGE_BYTES, PAGE_ITEMS};
use palfrey_protocol::rpc::Page;
use palfrey_protocol::{Error, FileKind, FilePatch, Result};

use super::{Delta, Objects};
use crate::repo::spelled;

impl Objects<'_> {
    /// The cursor counts the lines of git's own diff. Attributes are not read, so no change can call itself binary.
    pub fn patches(
        &self,
        (from, to): (&str, &str),
        is_wanted: &dyn Fn(&Delta) -> bool,
        cursor: Option<&str>,
    ) -> Result<Page<FilePatch>> {
        let skipped = cursor.map_or(Ok(0), str::parse).map_err(|_| Error::bad_cursor())?;
        let sound = self.verified(from, to)?;
        let deltas = sound.raw_diff(&["-M", from, to], vec![])?;
        let mut child = sound.git(&["diff-tree", "-r", "-p", "-M", "--ignore-submodules=none", from, to]).spawn()?;
        let output = child.stdout.take().ok_or_else(|| Error::doing("read git's diff")("it has no output"))?;
        let mut page =
            read_page(BufReader::new(output), &deltas, is_wanted, skipped).map_err(Error::doing("read git's diff"))?;
        // Git is stopped by the closed pipe when the page is full first.
        let ended = child.wait_with_output().map_err(Error::doing("run git"))?;
        if page.next.is_none() && !ended.status.success() {
            return Err(super::failure("diff-tree", &ended));
        }
        let mut room = PAGE_BYTES;
        for patch in page.items.iter_mut().filter(|patch| patch.binary && patch.after.is_some()) {
            sound.reveal(from, to, patch, &mut room)?;
        }
        Ok(page)
    }

    /// One NUL makes a file binary to git, and would hide a program's text from the one who approves it.
    fn reveal(&self, from: &str, to: &str, patch: &mut FilePatch, room: &mut usize) -> Result<()> {
        let start = self.git(&["cat-file", "blob", &format!("{to}:{}", patch.path)]).start(DIFF_LINE_BYTES)?;
        let is_odd = |letter: &char| *letter == '\u{fffd}' || (letter.is_control() && !letter.is_whitespace());
        if start.is_empty() || String::from_utf8_lossy(&start).chars().filter(is_odd).count() > start.len() / 4 {
            return Ok(());
        }
        let diff = self.git(&["diff-tree", "-r", "-p", "--text", from, to, "--", &patch.path]).start(*room)?;
        let text = String::from_utf8_lossy(&diff).replace('\0', "␀");
        if let Some((_, hunks)) = text.split_once("\n@@").filter(|_| diff.len() < *room) {
            (patch.hunks, patch.binary) = (format!("@@{hunks}"), false);
            *room -= diff.len();
        }
        Ok(())
    }
}

fn read_page(
    mut output: impl BufRead,
    deltas: &[Delta],
    is_wanted: &dyn Fn(&Delta) -> bool,
    skipped: u64,
) -> io::Result<Page<FilePatch>> {
    // A change of kind comes as a deletion and then a creation.
    let is_file = |kind| matches!(kind, FileKind::File | FileKind::Executable);
    let is_split =
        |delta: &Delta| delta.before.zip(delta.after).is_some_and(|(a, b)| a != b && !(is_file(a) && is_file(b)));
    let mut sections =
        deltas.iter().flat_map(|delta| [Some((delta, false)), is_split(delta).then_some((delta, true))]).flatten();
    let (mut items, mut bytes) = (Vec::<FilePatch>::new(), 0);
    let (mut current, mut in_hunks, mut line) = (None, false, Vec::new());
    for number in 0.. {
        line.clear();
        if (&mut output).take(DIFF_LINE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let clipped = !line.ends_with(b"\n") && output.skip_until(b'\n')? > 1;
        let mut starts = false;
        if line.starts_with(b"diff --git ") {
            let (delta, again) = sections.next().ok_or(io::ErrorKind::InvalidData)?;
            (current, in_hunks, starts) = (Some(delta).filter(|delta| is_wanted(delta)), false, !again);
        }
        in_hunks |= line.starts_with(b"@@");
        let Some(delta) = current.filter(|_| number >= skipped) else { continue };
        if (bytes >= PAGE_BYTES && (starts || in_hunks)) || (starts && items.len() == PAGE_ITEMS) {
            return Ok(Page { items, next: Some(number.to_string()) });
        }
        if starts || items.is_empty() {
            bytes += delta.path.len();
            items.push(blank(delta, !starts));
        }
        let Some(patch) = items.last_mut() else { continue };
        if in_hunks {
            patch.hunks += &String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line));
            patch.hunks.push('\n');
            patch.clipped |= clipped;
            bytes += line.len();
        } else {
            patch.binary |= line.starts_with(b"Binary files ");
        }
    }
    Ok(Page::whole(items))
}

fn blank(delta: &Delta, continued: bool) -> FilePatch {
    FilePatch {
        path: spelled(&delta.path),
        renamed_from: delta.renamed_from.as_deref().map(spelled),
        before: delta.before,
        after: delta.after,
        binary: false,
        hunks: String::new(),
        clipped: false,
        continued,
    }
}
