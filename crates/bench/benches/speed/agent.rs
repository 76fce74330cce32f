//! The benchmark as an agent. The times that it prints are readings of the clock that the benchmark shares.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::rig::now;

pub const PACE: Duration = Duration::from_millis(5);
pub const TICKS: usize = 400;
pub const FLOOD_BYTES: usize = 100_000_000;
pub const CROWD_PACE: Duration = Duration::from_millis(20);
pub const CROWD_LINES: u32 = 1000;
/// The file in its folder that an agent of the crowd waits for.
pub const GO: &str = "go";

/// Does what its argument says, or else its prompt.
pub fn act(order: Option<&String>) {
    let prompt = io::read_to_string(io::stdin()).unwrap();
    let ask = || Command::new("palfrey").args(["tool", "ask", r#"{"question":"?"}"#]).output().unwrap();
    match order.unwrap_or(&prompt).trim() {
        "start" => println!("{}", now()),
        "tick" => (0..TICKS).for_each(|_| {
            sleep(PACE);
            println!("{}", now());
        }),
        "crowd" => crowd(),
        "flood" => {
            ask();
            print(FLOOD_BYTES);
            ask();
        }
        bytes => print(bytes.parse().unwrap()),
    }
}

/// In whole lines of 50 bytes, since the end of an unfinished one may be held back.
fn print(bytes: usize) {
    let block = "The quick brown fox jumps over the lazy dog again\n".repeat(1000);
    for start in (0..bytes).step_by(block.len()) {
        io::stdout().write_all(&block.as_bytes()[..block.len().min(bytes - start)]).unwrap();
    }
}

fn crowd() {
    let born = Instant::now();
    while !Path::new(GO).exists() {
        assert!(born.elapsed() < Duration::from_secs(120), "the benchmark has gone");
        sleep(Duration::from_millis(250));
    }
    let began = Instant::now();
    for number in 0..CROWD_LINES {
        sleep((CROWD_PACE * number).saturating_sub(began.elapsed()));
        println!("{number} {}", now());
    }
}
