//! The files that agents wrote. A run controls these folders, so each path is opened beneath its task's folder in one
//! step, and no link leads out of it.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use palfrey_disk::if_present;
use palfrey_protocol::limits::{CHUNK_BYTES, FILE_BYTES, PAGE_BYTES, PAGE_ITEMS};
use palfrey_protocol::rpc::{self, Chunk, FileInfo, Page};
use palfrey_protocol::{Code, Error, Result, Run};

use super::transcript::chunk;
use crate::handler::Context;

/// How deep `list` looks.
const DEPTH: usize = 12;

fn open_task(cx: &Context, run: &Run) -> io::Result<Dir> {
    Dir::open_ambient_dir(cx.host.paths.task(&run.task_id), cap_std::ambient_authority())
}

pub fn read(cx: &Context, params: rpc::ReadFile) -> Result<Chunk> {
    let run = cx.host.lock().store.find_run(&params.run_id)?.run;
    let shown = palfrey_protocol::clip(&params.path.to_string_lossy(), 300).to_owned();
    let outside = || {
        Error::new(Code::Forbidden, format!("{shown} is outside this task's folder."))
            .hint("Ask the agent to put a copy in its run's folder.")
    };
    let unreadable = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error {
            hint: run.project.as_ref().map(|project| format!("Files in {} don't open here.", project.display())),
            ..Error::new(Code::NotFound, format!("There is no file {shown} in this run's folder."))
        },
        // cap-std's own refusal has no error number.
        io::ErrorKind::PermissionDenied if cause.raw_os_error().is_none() => outside(),
        _ => Error::invalid(format!("Could not read {shown}: {cause}.")),
    };

    let full = run.dir.join(&params.path);
    let inside = full.strip_prefix(cx.host.paths.task(&run.task_id)).map_err(|_| outside())?;
    let mut options = OpenOptions::new();
    options.read(true);
    // Opening a pipe would otherwise wait for a writer.
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, palfrey_os::files::NEVER_WAIT);
    let mut file = open_task(cx, &run).and_then(|task| task.open_with(inside, &options)).map_err(unreadable)?;
    let found = file.metadata().map_err(unreadable)?;
    if !found.is_file() {
        return Err(Error::invalid(format!("{shown} is not a file.")));
    }
    if found.len() > FILE_BYTES {
        return Err(Error::new(Code::TooLarge, format!("{shown} is larger than {} MiB.", FILE_BYTES >> 20))
            .hint(format!("Open it on the host, in {}.", run.dir.display())));
    }

    let offset = params.offset.unwrap_or(0).min(found.len());
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
    file.take((found.len() - offset).min(CHUNK_BYTES as u64)).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(chunk(&bytes, offset, found.len(), found.len()))
}

pub fn list(cx: &Context, params: rpc::ListFiles) -> Result<Page<FileInfo>> {
    let run = cx.host.lock().store.find_run(&params.run_id)?.run;
    let dir = if_present(open_task(cx, &run).and_then(|task| task.open_dir(&run.id.0)));
    let mut walk = Walk { after: params.cursor.unwrap_or_default().into(), found: Vec::new(), bytes: 0 };
    let is_whole =
        dir.map_err(Error::doing("open the run's folder"))?.is_none_or(|dir| walk.visit(&dir, Path::new("")));
    let next = walk.found.last().filter(|_| !is_whole).map(|last| last.path.clone());
    Ok(Page { items: walk.found, next })
}

/// A walk in path order that stops when a page is full. It leaves out hidden files, links and installed packages.
struct Walk {
    after: PathBuf,
    found: Vec<FileInfo>,
    bytes: usize,
}

impl Walk {
    /// Returns false if it stopped early. What the run deletes or locks meanwhile is passed over.
    fn visit(&mut self, dir: &Dir, at: &Path) -> bool {
        let names =
            dir.entries().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<_> = names.filter(|name| !name.starts_with('.') && name != "node_modules").collect();
        names.sort();
        names.iter().all(|name| {
            let path = at.join(name);
            if path < self.after && !self.after.starts_with(&path) {
                return true;
            }
            match dir.symlink_metadata(name) {
                Ok(found) if found.is_dir() && path.components().count() < DEPTH => {
                    dir.open_dir(name).ok().is_none_or(|inner| self.visit(&inner, &path))
                }
                Ok(found) if found.is_file() && path != self.after => self.add(&path, found.len()),
                _ => true,
            }
        })
    }

    fn add(&mut self, path: &Path, size: u64) -> bool {
        let has_room = self.found.len() < PAGE_ITEMS && self.bytes < PAGE_BYTES;
        if has_room {
            self.bytes += path.as_os_str().len();
            self.found.push(FileInfo { path: path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), size });
        }
        has_room
    }
}
