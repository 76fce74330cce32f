//! The faults. They reach only the campaign's own processes, disk and clock.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::process::{Pid, Signal, kill_process};

use super::stage::Stage;
use crate::support::processes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillDaemon,
    KillSupervisor,
    KillNats,
    KillCommand,
    FillDisk,
    TearLog,
    TearStore,
    JumpClock,
}

const DAEMON: &[&[&str]] = &[&["serve", "--background"]];
const COMMANDS: &[&[&str]] =
    &[&["work", "add"], &["work", "land"], &["work", "run"], &["approve"], &["linear", "comment"], &["work-step"]];

/// Waits a little for a process that has one of these sets of arguments. Returns its last argument.
fn kill_one(kinds: &[&[&str]], random: &mut Rng) -> Option<String> {
    let first_choice = [*random.choice(kinds)?];
    (0..400).find_map(|turn| {
        sleep(Duration::from_millis(5));
        let wanted = if turn < 200 { &first_choice[..] } else { kinds };
        let pid = random.choice(Vec::from_iter(wanted.iter().flat_map(|words| processes(words))))?;
        let arguments = fs::read_to_string(format!("/proc/{pid}/cmdline")).ok()?;
        sleep(Duration::from_millis(random.u64(..20)));
        kill_process(Pid::from_raw(pid)?, Signal::KILL).ok()?;
        arguments.split_terminator('\0').next_back().map(str::to_owned)
    })
}

/// Leaves the start of one more write, while it holds the lock that the file's writer takes.
fn tear(lock: &Path, file: &Path, random: &mut Rng) -> Option<()> {
    let lock = File::open(lock).ok()?;
    (0..100).find(|_| lock.try_lock().inspect_err(|_| sleep(Duration::from_millis(2))).is_ok())?;
    let whole = fs::read(file).ok()?;
    let last = whole.rsplit(|byte| *byte == b'\n').find(|line| line.len() > 1)?;
    File::options().append(true).open(file).ok()?.write_all(&last[..random.usize(1..last.len())]).ok()
}

fn fill_disk(stage: &Stage, random: &mut Rng) -> Option<()> {
    let (path, room) = (stage.root.join("filler"), random.u64(..16) * 4096);
    let filler = File::create(&path).ok()?;
    let mut size = 0;
    while let Some(more) = palfrey_os::files::free_bytes(&stage.root).ok()?.checked_sub(room).filter(|more| *more > 0) {
        size +=
            fallocate(&filler, FallocateFlags::empty(), size, more.min(64 << 20)).map_or(0, |()| more.min(64 << 20));
    }
    sleep(Duration::from_millis(random.u64(200..1500)));
    fs::remove_file(path).ok()
}

impl Fault {
    #[rustfmt::skip]
    pub const ALL: [Self; 8] = [
        Self::KillDaemon, Self::KillSupervisor, Self::KillNats, Self::KillCommand, Self::FillDisk, Self::TearLog,
        Self::TearStore, Self::JumpClock,
    ];

    /// Returns whether it found something to hit. `furthest` is how many seconds the clock has ever been ahead.
    pub fn strike(self, stage: &Stage, random: &mut Rng, furthest: &mut i64) -> bool {
        let data = stage.palfrey_home.join("data");
        let struck = match self {
            Self::KillDaemon => kill_one(DAEMON, random).map(drop),
            Self::KillSupervisor => kill_one(&[&["supervise"]], random).map(drop),
            Self::KillNats => kill_one(&[&["--config"]], random).map(drop),
            Self::KillCommand => kill_one(COMMANDS, random).map(drop),
            Self::FillDisk => fill_disk(stage, random),
            Self::TearLog => kill_one(&[&["supervise"]], random)
                .and_then(|log| tear(log.as_ref(), &Path::new(&log).join("events.jsonl"), random)),
            Self::TearStore if random.bool() => kill_one(DAEMON, random)
                .and_then(|_| tear(&data.join("daemon.lock"), &data.join("palfrey.db-wal"), random)),
            Self::TearStore => {
                let anchor = fs::read_dir(data.join("anchors")).unwrap().next().unwrap().unwrap().path();
                tear(&anchor, &stage.top.join(".git/palfrey/journal.jsonl"), random)
            }
            Self::JumpClock => {
                let ahead = (*furthest + random.i64(-120..240)).max(0);
                *furthest = ahead.max(*furthest);
                File::options().write(true).open("/etc/clock").unwrap().write_all_at(&ahead.to_ne_bytes(), 0).ok()
            }
        };
        struck.is_some()
    }
}
