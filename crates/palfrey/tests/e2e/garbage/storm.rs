//! Sending the garbage, and what must hold of the processes that get it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use rustix::process::{Pid, Resource, Rlimit, prlimit};

use super::dice::Dice;
use crate::support::setting;

/// On private memory, touched or not, so each thread's stack counts in full.
const CAP_BYTES: u64 = 512 << 20;
/// On resident memory, which includes up to 60 MiB of an unoptimised program.
pub const PEAK_MIB: u64 = 160;
const GOOD_EVERY: u64 = 100;

pub struct Subject {
    name: &'static str,
    pid: i32,
    /// Its standard error.
    log: PathBuf,
}

impl Subject {
    pub fn cap(name: &'static str, pid: i32, log: PathBuf) -> Self {
        let cap = Rlimit { current: Some(CAP_BYTES), maximum: Some(CAP_BYTES) };
        prlimit(Pid::from_raw(pid), Resource::Data, cap).unwrap();
        Self { name, pid, log }
    }

    fn said(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// Fails if it has ended, panicked or grown too large. Returns its peak memory, in MiB.
    pub fn check(&self) -> u64 {
        assert!(!self.said().contains("panicked"), "the {} panicked", self.name);
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid)).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        let peak = peak.map_or_else(|| panic!("the {} has ended", self.name), |kib: u64| kib / 1024);
        assert!(peak < PEAK_MIB, "the {} took {peak} MiB", self.name);
        peak
    }
}

/// How often each outcome came.
pub struct Tally(BTreeMap<String, u64>);

impl Tally {
    pub fn of(&self, outcome: &str) -> u64 {
        self.0.get(outcome).copied().unwrap_or(0)
    }

    /// Each of these shows that garbage got as far as some parser or handler.
    #[track_caller]
    pub fn shows(&self, outcomes: &[&str]) {
        assert!(outcomes.iter().all(|outcome| self.of(outcome) > 0), "not all of {outcomes:?} are in {:?}", self.0);
    }
}

/// Says how to repeat a storm that fails.
struct Witness<'a> {
    subjects: &'a [&'a Subject],
    seed: u64,
    count: u64,
    sent: u64,
}

impl Drop for Witness<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let Self { seed, count, sent, .. } = self;
            eprintln!("It failed after {sent} requests, with PALFREY_SEED={seed} PALFREY_GARBAGE={count}.");
            for subject in self.subjects {
                let said = subject.said();
                let from = said.find("panicked").unwrap_or(said.len()).saturating_sub(1000);
                eprintln!("The {} said:\n{:.3000}", subject.name, &said[said.floor_char_boundary(from)..]);
            }
        }
    }
}

/// `bad` sends one piece of garbage and names what became of it. `good` makes a request that must succeed.
pub fn storm(
    listener: &str,
    subjects: &[&Subject],
    mut bad: impl FnMut(&mut Dice) -> String,
    mut good: impl FnMut(),
) -> Tally {
    let (seed, count) = (setting("PALFREY_SEED", 1), setting("PALFREY_GARBAGE", 1000));
    let (mut witness, mut dice) = (Witness { subjects, seed, count, sent: 0 }, Dice::new(seed, count));
    let (began, mut tally, mut peaks) = (Instant::now(), Tally(BTreeMap::new()), String::new());
    while witness.sent < count {
        *tally.0.entry(bad(&mut dice)).or_default() += 1;
        witness.sent += 1;
        if witness.sent.is_multiple_of(GOOD_EVERY) || witness.sent == count {
            peaks = subjects.iter().map(|subject| format!(", {} {} MiB", subject.name, subject.check())).collect();
            good();
        }
    }
    println!("{listener}: {count} in {:.1?}{peaks}: {:?}", began.elapsed(), tally.0);
    assert_eq!(tally.of("429") + tally.of("rate-limited"), 0, "a rate limit kept garbage from the parsers");
    tally
}
