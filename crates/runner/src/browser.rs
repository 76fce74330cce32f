//! A run's browser, as a process: its driver, in a sandbox that is not the run's and that holds none of the run's files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use palfrey_disk::make_dir;
use palfrey_os::files::lockable;
use palfrey_os::process::spawn_unrelated;
use palfrey_protocol::{BrowserPage, Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::home::give;
use crate::listener::{GOODBYE, Listening};
use crate::supervisor::Signal;

const DRIVER: &str = include_str!("../../../browser/generated/driver.mjs");
const LINE_BYTES: u64 = 32 << 20;
const LAST_WORDS_BYTES: u64 = 2000;
/// More than a run's open calls, so only a driver that is stuck fills it.
const UNREAD_LINES: usize = 128;
const SHARED: &str = "Another run has this task's profile, so this one is empty, and its sign-ins won't last.";

/// All that it takes to start one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Browsing {
    /// Its command is Node, with the driver's first arguments.
    pub holder: Listening,
    /// The task's folder for it. Without one, the profile ends with the run.
    pub folder: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Heard {
    Answer {
        id: u64,
        result: Result<Value>,
    },
    Page {
        page: BrowserPage,
    },
    /// With its last words.
    #[serde(skip)]
    Ended(String),
}

/// The file in a run's log folder that has its latest [`BrowserPage`].
pub fn page(log_dir: &Path) -> PathBuf {
    log_dir.join("page.json")
}

/// Holds a task's browser folder against other runs. None if one has it.
pub fn claim(folder: &Path) -> Result<Option<File>> {
    make_dir(folder)?;
    let lock = lockable(folder).map_err(Error::doing("open the browser's folder"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

pub(crate) struct Driver {
    input: SyncSender<String>,
    /// Nothing is sent on it. It closes once every process of the browser is gone.
    alive: Receiver<()>,
    _claim: Option<File>,
}

impl Driver {
    pub fn start(Browsing { holder, folder }: &Browsing, runtime: &Path, signals: SyncSender<Signal>) -> Result<Self> {
        let (mut holder, script) = (holder.clone(), runtime.join("driver.mjs"));
        let claim = folder.as_deref().map(claim).transpose()?.flatten();
        let profile = folder.as_deref().filter(|_| claim.is_some()).unwrap_or(runtime).join("profile");
        let note = if folder.is_some() && claim.is_none() { SHARED } else { "" };
        give(&script, DRIVER).and_then(|()| make_dir(&profile))?;
        holder.command.args.insert(0, script.display().to_string());
        holder.command.args.extend([profile.display().to_string(), note.to_owned()]);
        holder.boundary.own_read.push(script);
        holder.boundary.own_write.push(profile);

        let failed = || Error::doing("start the browser");
        let child = spawn_unrelated(&mut crate::listener::command(&holder.palfrey)).map_err(failed())?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = (child.stdin, child.stdout, child.stderr) else {
            return Err(Error::doing("start the browser")("it has no pipes"));
        };
        let first = serde_json::to_string(&holder).map_err(Error::doing("encode the browser's command"))?;
        let ((input, lines), (living, alive)) = (mpsc::sync_channel(UNREAD_LINES), mpsc::sync_channel(0));
        thread::spawn(move || {
            [first].into_iter().chain(lines).try_for_each(|line| stdin.write_all((line + "\n").as_bytes()))
        });
        let complaints = thread::spawn(move || {
            let words = io::read_to_string((&mut stderr).take(LAST_WORDS_BYTES));
            let rest = io::copy(&mut stderr, &mut io::sink());
            drop(living);
            rest.and(words)
        });
        thread::spawn(move || {
            // Sending fails only when the supervisor is on its way out.
            lines_of(stdout).for_each(|heard| _ = signals.send(Signal::Browser(heard)));
            let words = complaints.join().ok().and_then(io::Result::ok).unwrap_or_default();
            let _ = signals.send(Signal::Browser(Heard::Ended(words)));
        });
        Ok(Self { input, alive, _claim: claim })
    }

    pub fn send(&self, request: &Value) -> Result<()> {
        self.input
            .try_send(request.to_string())
            .map_err(|_| Error::new(Code::Unavailable, "The browser is not listening."))
    }

    /// Gives it the time to save its sign-ins.
    pub fn close(self) {
        drop(self.input);
        let _ = self.alive.recv_timeout(GOODBYE + Duration::from_secs(1));
    }
}

fn lines_of(output: impl Read) -> impl Iterator<Item = Heard> {
    let mut reader = BufReader::new(output);
    let next = move || {
        let mut line = Vec::new();
        (&mut reader).take(LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|length| *length > 0).and(Some(line))
    };
    std::iter::from_fn(next).filter_map(|line| serde_json::from_slice(&line).ok())
}
