//! Measures Palfrey against floors and peers in the same run, and prints one table. It is its own agent too.

mod proofs;
mod relay;
mod rig;
mod runs;
mod schedules;
mod table;
mod work;

use std::io;
use std::process::ExitCode;

/// A linker leaves its output cached in pieces of a megabyte, each of which is mapped whole or not at all.
fn read_the_binary_afresh() {
    let binary = std::fs::File::open(rig::PALFREY).unwrap();
    binary.sync_all().unwrap();
    rustix::fs::fadvise(&binary, 0, None, rustix::fs::Advice::DontNeed).unwrap();
}

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|name| name == "agent") {
        runs::agent(io::read_to_string(io::stdin()).unwrap().trim());
        return ExitCode::SUCCESS;
    }
    read_the_binary_afresh();
    let rows = match std::env::args().nth(1).as_deref() {
        Some("runs") => runs::rows(),
        Some("work") => work::rows(),
        Some("proofs") => proofs::rows(),
        Some("relay") => relay::rows(),
        Some("schedules") => schedules::rows(),
        _ => [runs::rows, schedules::rows, relay::rows, work::rows, proofs::rows]
            .iter()
            .flat_map(|rows| rows())
            .collect(),
    };
    println!("| Measure | Palfrey | Against | Result | Target |\n|---|--:|--:|--:|--:|");
    rows.iter().for_each(|row| println!("{}", row.line));
    ExitCode::from(u8::from(rows.iter().any(|row| row.missed)))
}
