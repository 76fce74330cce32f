//! Opening a long transcript at its end.

use serde_json::json;

use crate::agent::FLOOD_BYTES;
use crate::rig::Rig;
use crate::table::{Row, ratio};

pub fn rows() -> Vec<Row> {
    let mut rig = Rig::start("bubblewrap");
    let runs = [FLOOD_BYTES, 10_000].map(|bytes| rig.finish(&bytes.to_string()));
    let mut open = |run: &String| {
        let (for_run, _) = rig.time("taskrun.get", json!({ "run_id": run, "brief": true }));
        let (for_page, page) = rig.time("taskrun.events", json!({ "run_id": run }));
        assert_eq!(page["items"].as_array().unwrap().last().unwrap()["state"], "succeeded");
        for_run + for_page
    };
    let (long, short) = (0..300).map(|_| runs.each_ref().map(&mut open).into()).unzip();
    vec![ratio("Opening a 100 MB transcript at its end, against 10 KB", long, short, 2.0)]
}
