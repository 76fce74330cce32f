//! Starting agents, carrying their output, and the memory that takes.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::agent::{FLOOD_BYTES, PACE, TICKS};
use crate::rig::{self, PALFREY, Rig, memory_kib, now};
use crate::table::{Row, ratio, size};

pub const MIB: f64 = 1024.0;
pub const IDLE: Duration = Duration::from_secs(5);

pub fn rows() -> Vec<Row> {
    let mut rows = vec![version()];
    for sandbox in ["bubblewrap", "landlock"] {
        let mut rig = Rig::start(sandbox);
        sleep(IDLE);
        let idle = memory_kib(rig.pid, "Rss");
        rows.push(start(&mut rig, sandbox));
        if sandbox == "bubblewrap" {
            rows.push(latency(&mut rig));
            rows.push(size("Idle daemon, RSS", idle / MIB, 12.0, " MiB"));
            rows.push(size("First load of the app, compressed", rig.first_load() as f64 / 1000.0, 150.0, " KB"));
        }
        rows.extend(flood(&mut rig, sandbox));
        sleep(IDLE);
        rows.push(size("Idle daemon after all that, RSS", memory_kib(rig.pid, "Rss") / MIB, 12.0, " MiB"));
    }
    rows
}

/// Cargo's library path would slow the floor as much as Palfrey, and flatter the ratio.
pub fn time(program: &str, args: &str) -> u64 {
    rig::time(Command::new(program).args(args.split_whitespace()).env_clear())
}

fn version() -> Row {
    let (palfrey, floor) = (0..300).map(|_| (time(PALFREY, "--version"), time("/bin/true", ""))).unzip();
    ratio("`--version`, against `true`", palfrey, floor, 5.0)
}

fn start(rig: &mut Rig, sandbox: &str) -> Row {
    let bwrap = which::which("bwrap").unwrap().display().to_string();
    let sample = |_| {
        let floor = time(&bwrap, "--ro-bind / / --dev /dev --proc /proc --unshare-pid /bin/true");
        let began = now();
        let run = rig.run("start");
        let mut started = 0;
        rig.watch(&run, "succeeded", |text| started = text.trim().parse().unwrap());
        // The last sandbox's teardown would otherwise be timed with the floor.
        sleep(Duration::from_millis(50));
        (started - began, floor)
    };
    let (palfrey, floor) = (0..50).map(sample).unzip();
    ratio(&format!("Request to agent start in {sandbox}, against bare `bwrap`"), palfrey, floor, 6.0)
}

/// How long each of an agent's lines takes to reach a client.
pub fn delays(rig: &mut Rig) -> Vec<u64> {
    let (run, mut delays) = (rig.run("tick"), Vec::new());
    rig.watch(&run, "succeeded", |text| {
        let arrived = now();
        delays.extend(text.lines().map(|printed| arrived - printed.parse::<u64>().unwrap()));
    });
    assert_eq!(delays.len(), TICKS);
    delays
}

fn latency(rig: &mut Rig) -> Row {
    let palfrey = delays(rig);
    let round_trip = |_| {
        sleep(PACE);
        let began = now();
        rig.get("/health");
        now() - began
    };
    ratio("Agent output to a client, against `/health`", palfrey, (0..TICKS).map(round_trip).collect(), 25.0)
}

fn flood(rig: &mut Rig, sandbox: &str) -> [Row; 2] {
    let run = rig.run("flood");
    rig.watch(&run, "needs-input", |_| {});
    let supervisor = rig.supervisor(&run);
    let waiting = memory_kib(supervisor, "Pss");

    rig.answer(&run);
    let (mut received, mut sampled_at, mut peak) = (0, 0, 0.0_f64);
    rig.watch(&run, "needs-input", |text| {
        received += text.len();
        if received > sampled_at + FLOOD_BYTES / 200 {
            sampled_at = received;
            peak = peak.max(memory_kib(supervisor, "Pss"));
        }
    });
    assert!(received >= FLOOD_BYTES);
    rig.answer(&run);
    rig.watch(&run, "succeeded", |_| {});
    [
        size(&format!("Waiting supervisor in {sandbox}, PSS"), waiting / MIB, 3.0, " MiB"),
        size("Its peak while the agent prints 100 MB, PSS", peak / MIB, 3.0, " MiB"),
    ]
}
