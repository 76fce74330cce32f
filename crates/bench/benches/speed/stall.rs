//! A client that stops reading, beside a daemon that has none.

use serde_json::json;

use crate::agent::FLOOD_BYTES;
use crate::rig::{Rig, Socket, memory_kib, now};
use crate::runs::{MIB, delays};
use crate::table::{Row, ratio, size};

const ROUNDS: usize = 5;

struct Flood {
    took: u64,
    /// The daemon's own memory afterwards, in MiB.
    heap: f64,
}

/// 100 MB reach a client that reads, while `stalled` watches too.
fn flood(rig: &mut Rig, stalled: Option<(&mut Socket, usize)>) -> Flood {
    let run = rig.run("flood");
    rig.watch(&run, "needs-input", |_| {});
    if let Some((socket, id)) = stalled {
        socket.send(&json!({ "type": "watch", "id": id, "run_id": run, "after": 0 }));
    }
    let (began, mut received) = (now(), 0);
    rig.answer(&run);
    rig.watch(&run, "needs-input", |text| received += text.len());
    let flood = Flood { took: now() - began, heap: memory_kib(rig.pid, "Anonymous") / MIB };
    assert_eq!(received, FLOOD_BYTES);
    rig.answer(&run);
    rig.watch(&run, "succeeded", |_| {});
    flood
}

pub fn rows() -> Vec<Row> {
    let (mut rig, mut free) = (Rig::start("bubblewrap"), Rig::start("bubblewrap"));
    let mut stalled = rig.socket();
    stalled.send(&json!({ "type": "feed", "id": ROUNDS, "after": 0 }));
    let (with, without): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|id| (flood(&mut rig, Some((&mut stalled, id))), flood(&mut free, None))).unzip();
    let times = |floods: &[Flood]| floods.iter().map(|flood| flood.took).collect();
    let peak = |floods: &[Flood]| floods.iter().map(|flood| flood.heap).fold(0.0, f64::max);
    let rows = vec![
        ratio("100 MB to a client while another has stopped reading, against none", times(&with), times(&without), 1.2),
        ratio("Agent output to a client then, against none", delays(&mut rig), delays(&mut free), 1.5),
        size("What it adds to the daemon's heap, 500 MB behind", (peak(&with) - peak(&without)).max(0.0), 2.0, " MiB"),
    ];

    // It was only kept waiting: when it reads again, nothing is missing.
    let mut received = 0;
    while received < ROUNDS * FLOOD_BYTES {
        let frame = stalled.read();
        let texts = frame["items"].as_array().into_iter().flatten().filter(|event| event["type"] == "text");
        received += texts.map(|event| event["text"].as_str().unwrap().len()).sum::<usize>();
    }
    rows
}
