//! Random faults under load. After each round of them the host must come to rest by itself, with nothing lost or doubled.
//!
//! `PALFREY_FAULTS` is how many, and `PALFREY_SEED` fixes their order and the pauses between them. What each one hits
//! depends on timing too.

mod audit;
mod faults;
mod load;
mod stage;

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use self::faults::Fault;
use self::stage::Stage;
use crate::support::{eventually, setting};

const INSIDE: &str = "PALFREY_CAMPAIGN";
/// How often a round has each kind of fault.
const EACH: usize = 3;

/// Sets the flag when it is dropped, so that a failure stops the other threads too.
struct Signal<'a>(&'a AtomicBool);

impl Drop for Signal<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn nothing_is_lost_doubled_or_left_running() {
    if std::env::var_os(INSIDE).is_some() {
        return campaign(setting("PALFREY_SEED", 1), setting("PALFREY_FAULTS", 25) as usize);
    }
    let (scratch, here) = (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/campaign"));
    let mut unshare = Command::new("unshare");
    unshare.args("--map-current-user --keep-caps --mount --net --pid --mount-proc --kill-child sh".split(' '));
    unshare.arg(format!("{here}/enter.sh")).arg(scratch.path()).arg(format!("{here}/clock.c"));
    unshare.arg(std::env::current_exe().unwrap()).args([
        "--exact",
        "--nocapture",
        std::thread::current().name().unwrap(),
    ]);
    assert!(unshare.env(INSIDE, "1").status().unwrap().success());
}

/// How many more it takes, until there have been that many and each kind has hit something.
fn still_due(done: &BTreeMap<Fault, usize>, count: usize) -> Option<usize> {
    let has_each = Fault::ALL.iter().all(|fault| done.get(fault).is_some_and(|hits| *hits > 0));
    if has_each { count.checked_sub(done.values().sum()).filter(|left| *left > 0) } else { Some(usize::MAX) }
}

fn campaign(seed: u64, count: usize) {
    println!("PALFREY_SEED={seed} PALFREY_FAULTS={count}");
    let (stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(seed));
    let (mut done, mut books, mut ahead) = (BTreeMap::<Fault, usize>::new(), audit::Books::default(), 0);
    let over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _over = Signal(&over);
        scope.spawn(|| load::phone(&stage, &over));
        while let Some(left) = still_due(&done, count) {
            let (mut round, calm) = (Fault::ALL.repeat(EACH), AtomicBool::new(false));
            random.shuffle(&mut round);
            // No restart then mends what the last of these has left undone.
            round.push(Fault::FillDisk);
            std::thread::scope(|scope| {
                let _calm = Signal(&calm);
                for worker in load::WORKERS {
                    let (stage, calm) = (&stage, &calm);
                    scope.spawn(move || {
                        while !calm.load(Ordering::Relaxed) {
                            worker(stage);
                        }
                    });
                }
                eventually("each kind of load to work", || stage.ledger().has_each_kind().then_some(()));
                for fault in round.into_iter().take(left) {
                    std::thread::sleep(Duration::from_millis(random.u64(..800)));
                    *done.entry(fault).or_default() +=
                        usize::from(fault.strike(&stage, &mut random.fork(), &mut ahead));
                }
            });
            books.audit(&stage);
            if still_due(&done, count).is_none() {
                audit::slots_are_up_to_date(&stage);
            }
            println!("{} faults {done:?}: {}", done.values().sum::<usize>(), books.summary(&stage));
        }
    });
}
