//! Two hundred runs that print at once, and five clients that each watch them all.

use std::path::Path;
use std::thread::{scope, sleep};
use std::time::Duration;

use serde_json::json;

use crate::agent::{CROWD_LINES, GO};
use crate::rig::{Rig, Socket, memory_kib, now};
use crate::runs::MIB;
use crate::table::{Row, figure, median, size};

const RUNS: usize = 200;
const CLIENTS: usize = 5;

/// What one client has had of one run.
#[derive(Clone, Default)]
struct Had {
    seq: u64,
    lines: u32,
}

/// Follows the feed and every run to its end. Returns the count of faults, and each line's delay.
fn follow(mut socket: Socket, runs: &[String]) -> (u32, Vec<u64>) {
    socket.send(&json!({ "type": "feed", "id": RUNS, "after": 0 }));
    for (id, run) in runs.iter().enumerate() {
        socket.send(&json!({ "type": "watch", "id": id, "run_id": run, "after": 0 }));
    }
    let (mut all, mut going, mut faults, mut delays) = (vec![Had::default(); RUNS], RUNS, 0, Vec::new());
    while going > 0 {
        let (frame, arrived) = (socket.read(), now());
        let Some(had) = frame["id"].as_u64().and_then(|id| all.get_mut(id as usize)) else { continue };
        for event in frame["items"].as_array().unwrap() {
            assert!(event["state"] != "failed", "{event}");
            had.seq += 1;
            faults += u32::from(event["seq"] != had.seq);
            for line in event["text"].as_str().filter(|_| event["type"] == "text").unwrap_or_default().lines() {
                let (number, printed) = line.split_once(' ').unwrap();
                faults += u32::from(number.parse() != Ok(had.lines));
                had.lines += 1;
                delays.push(arrived - printed.parse::<u64>().unwrap());
            }
            going -= usize::from(event["state"] == "succeeded");
        }
    }
    (faults + all.iter().map(|had| had.lines.abs_diff(CROWD_LINES)).sum::<u32>(), delays)
}

pub fn rows() -> Vec<Row> {
    let mut rig = Rig::with_settings("bubblewrap", &format!("max_parallel = {RUNS}"));
    let runs: Vec<_> = (0..RUNS).map(|_| rig.run("crowd")).collect();
    runs.iter().for_each(|run| rig.wait_until(run, "running"));
    let views: Vec<_> = runs.iter().map(|run| rig.call("taskrun.get", json!({ "run_id": run }))).collect();
    let (faults, delays): (Vec<_>, Vec<_>) = scope(|scope| {
        let clients = [(); CLIENTS].map(|()| rig.socket()).map(|socket| scope.spawn(|| follow(socket, &runs)));
        // For the last agents to start, and the clients to catch up.
        sleep(Duration::from_secs(2));
        views.iter().for_each(|view| std::fs::write(Path::new(view["dir"].as_str().unwrap()).join(GO), "").unwrap());
        clients.into_iter().map(|client| client.join().unwrap()).unzip()
    });
    runs.iter().for_each(|run| rig.wait_until(run, "succeeded"));
    let measure = "200 runs at 50 lines a second to 5 clients: lost or out of order";
    vec![
        size(measure, faults.iter().sum::<u32>().into(), 0.0, ""),
        size("The daemon's peak then, RSS", memory_kib(rig.pid, "VmHWM") / MIB, 64.0, " MiB"),
        figure("Agent output to a client then", median(delays.concat()).1),
    ]
}
