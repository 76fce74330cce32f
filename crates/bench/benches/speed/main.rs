//! Measures Palfrey against floors and peers in the same run, and prints one table. It is its own agent too.

mod agent;
mod crowd;
mod hapi;
mod history;
mod large;
mod proofs;
mod relay;
mod rig;
mod runs;
mod schedules;
mod scroll;
mod stall;
mod table;
mod transcript;
mod work;

use std::process::ExitCode;

use table::Row;

type Part = (&'static str, fn() -> Vec<Row>);

const PARTS: [Part; 12] = [
    ("runs", runs::rows),
    ("hapi", hapi::rows),
    ("schedules", schedules::rows),
    ("history", history::rows),
    ("transcript", transcript::rows),
    ("scroll", scroll::rows),
    ("crowd", crowd::rows),
    ("stall", stall::rows),
    ("relay", relay::rows),
    ("work", work::rows),
    ("large", large::rows),
    ("proofs", proofs::rows),
];

/// A linker leaves its output cached in pieces of a megabyte, each of which is mapped whole or not at all.
fn read_the_binary_afresh() {
    let binary = std::fs::File::open(rig::PALFREY).unwrap();
    binary.sync_all().unwrap();
    rustix::fs::fadvise(&binary, 0, None, rustix::fs::Advice::DontNeed).unwrap();
}

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if args.first().is_some_and(|name| name == "agent") {
        agent::act(args.get(1));
        return ExitCode::SUCCESS;
    }
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = args.iter().find(|arg| !names.contains(&arg.as_str())) {
        eprintln!("There is no part {unknown:?}. The parts are {}.", names.join(", "));
        return ExitCode::from(2);
    }
    read_the_binary_afresh();
    println!("| Measure | Palfrey | Against | Result | Target |\n|---|--:|--:|--:|--:|");
    let mut missed = false;
    for (_, rows) in PARTS.iter().filter(|(name, _)| args.is_empty() || args.iter().any(|arg| arg == name)) {
        // What the last part wrote would otherwise slow this one's syncs.
        rustix::fs::sync();
        for row in rows() {
            println!("{}", row.line);
            missed |= row.missed;
        }
    }
    ExitCode::from(u8::from(missed))
}
