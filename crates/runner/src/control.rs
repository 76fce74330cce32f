//! How the daemon and a supervisor talk: orders one way, as JSON lines, and one-byte signals back.
//!
//! The socket accepts connections exactly while its supervisor lives, so no process id is needed.
//! Orders hold API keys and passwords, and never touch the disk.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use palfrey_agents::{Agent, Briefing, Places};
use palfrey_os::Opening;
use palfrey_os::Starting;
use palfrey_os::socket::{self, Listener, Stream};
use palfrey_protocol::{Error, PhoneState, Result, SandboxKind, Secret, SecretQuestion, Session, SignIn};
use palfrey_sandbox::{Backend, Boundary};
use serde::{Deserialize, Serialize};

use crate::SUPERVISE;
use crate::browser::Browsing;
use crate::supervisor::Signal;

const SOCKET: &str = "control";
const STDERR: &str = "supervisor.log";
/// Well above a message, a plan and an environment that are all at their limits, with every byte escaped.
const ORDER_BYTES: u64 = 64 << 20;

/// The log has grown.
pub const APPENDED: u8 = b'.';
/// The log has grown by a milestone.
pub const MILESTONE: u8 = b'!';

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// Harmless to repeat: a supervisor takes each message number once.
    Deliver(Box<Delivery>),
    Abort,
    /// What is next for the call of the phone with this number. Harmless to repeat too.
    Phone(u64, PhoneOrder),
    /// What is next for the call of `fill-password` with this number.
    Password(u64, PasswordOrder),
    /// The owner's answer to a question about this field. The message that settles that question follows.
    Secret(SignIn, Secret),
    /// Take another picture of the browser.
    Look,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum PasswordOrder {
    Fill(Secret),
    Ask { text: String, question: Box<SecretQuestion> },
    Refuse(Error),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum PhoneOrder {
    /// Put this question to the owner. The daemon takes their answer itself.
    Ask {
        grant: String,
        question: String,
    },
    End(PhoneState, Result<serde_json::Value>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delivery {
    pub number: u32,
    pub text: String,
    /// The question that it answers.
    pub answers: Option<u64>,
    /// An error fails the turn that the message starts. An answer to an open call needs no turn.
    pub setup: Result<Setup>,
}

/// All that a turn needs. Each message brings its own, so a turn runs with the task's access as it is by then.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub agent: Agent,
    pub program: PathBuf,
    pub palfrey: PathBuf,
    /// The variables that the agent inherits.
    pub env: BTreeMap<String, String>,
    /// Those that it should inherit and that the daemon has no value for, as after a restart.
    pub unset: Vec<String>,
    pub billing: Option<String>,
    pub briefing: Briefing,
    pub places: Places,
    /// Holds `places.given` and the temp folder, and is removed when the run ends.
    pub runtime: PathBuf,
    pub backend: Backend,
    pub boundary: Boundary,
    /// The error says why the run has none.
    pub browser: Result<Browsing>,
    /// Where earlier supervisors left the conversation.
    pub session: Option<Session>,
    pub max_output_mib: u32,
    /// Of its working time, or 0 for none.
    pub timeout_seconds: u32,
    /// For the steps around each turn, if the run has a part in a work item.
    pub job: Option<serde_json::Value>,
}

impl Setup {
    /// Fills the unset variables with the values that an earlier turn had.
    pub(crate) fn inherit(&mut self, earlier: &Self) {
        self.env.extend(self.unset.iter().filter_map(|name| Some((name.clone(), earlier.env.get(name)?.clone()))));
        self.unset.retain(|name| !self.env.contains_key(name));
        self.billing = self.billing.take().or(earlier.billing.clone().filter(|name| self.env.contains_key(name)));
    }
}

pub fn kind(backend: &Backend) -> SandboxKind {
    match backend {
        Backend::Bubblewrap { .. } => SandboxKind::Bubblewrap,
        Backend::Landlock { .. } => SandboxKind::Landlock,
        Backend::Seatbelt => SandboxKind::Seatbelt,
        Backend::None => SandboxKind::None,
    }
}

/// The command that starts a supervisor for the log in `dir`, and the path of its socket.
pub fn prepare(palfrey: &Path, dir: &Path) -> io::Result<(Command, PathBuf)> {
    let stderr = OpenOptions::new().create(true).write(true).truncate(true).permitting(0o600).open(dir.join(STDERR))?;
    let mut command = Command::new(palfrey);
    command.arg(SUPERVISE).arg(dir).bare().detaching().current_dir("/").stderr(stderr);
    // With an arena for each thread, glibc would take several times the memory that a supervisor needs.
    command.env("MALLOC_ARENA_MAX", "1");
    Ok((command, dir.join(SOCKET)))
}

pub(crate) fn take_up(dir: &Path) -> io::Result<Listener> {
    socket::take_up(&dir.join(SOCKET))
}

/// A connection to the run's supervisor, or None if it has none.
pub fn connect(dir: &Path) -> io::Result<Option<Stream>> {
    socket::connect(&dir.join(SOCKET))
}

/// What the last supervisor said as it died, if anything.
pub fn last_words(dir: &Path) -> Option<String> {
    fs::read_to_string(dir.join(STDERR)).ok().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// The supervisor's end. It never makes the supervisor wait for a daemon, be that slow, stopped or gone.
pub(crate) struct Daemon {
    wake: SyncSender<()>,
    milestone: Arc<AtomicBool>,
    /// Set as soon as an abort arrives, ahead of its signal.
    pub aborted: Arc<AtomicBool>,
}

impl Daemon {
    pub fn listen(listener: Listener, signals: SyncSender<Signal>) -> Self {
        let current = Arc::new(Mutex::new(None::<Arc<Stream>>));
        let aborted = Arc::new(AtomicBool::new(false));
        let (accepted, seen) = (Arc::clone(&current), Arc::clone(&aborted));
        thread::spawn(move || {
            for stream in listener.incoming().flatten().map(Arc::new) {
                *accepted.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::clone(&stream));
                // A daemon that connects reads the log at once, but the log may have grown again before this point.
                tell(&stream, MILESTONE);
                let orders = orders(&stream).map(|order| {
                    seen.fetch_or(matches!(order, Order::Abort), Ordering::SeqCst);
                    Signal::Order(order)
                });
                if orders.chain([Signal::DaemonLeft]).any(|signal| signals.send(signal).is_err()) {
                    return;
                }
            }
        });

        let (wake, woken) = mpsc::sync_channel(1);
        let milestone = Arc::new(AtomicBool::new(false));
        let raised = Arc::clone(&milestone);
        thread::spawn(move || {
            for () in woken {
                let signal = if raised.swap(false, Ordering::SeqCst) { MILESTONE } else { APPENDED };
                let stream = current.lock().unwrap_or_else(PoisonError::into_inner).clone();
                stream.inspect(|stream| tell(stream, signal));
            }
        });
        Self { wake, milestone, aborted }
    }

    pub fn appended(&self, milestone: bool) {
        self.milestone.fetch_or(milestone, Ordering::SeqCst);
        // When the channel is full, a signal is on its way already.
        let _ = self.wake.try_send(());
    }
}

/// A line that is no order, such as a later version's, is passed over, so that an abort after it still arrives.
fn orders(daemon: &Stream) -> impl Iterator<Item = Order> {
    let mut reader = BufReader::new(daemon);
    let lines = std::iter::from_fn(move || {
        let mut line = Vec::new();
        reader.by_ref().take(ORDER_BYTES).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n').ok()?;
        }
        Some(line)
    });
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}

fn tell(mut daemon: &Stream, signal: u8) {
    // A daemon that has gone misses nothing: the next one reads the log when it connects.
    let _ = daemon.write_all(&[signal]);
}
