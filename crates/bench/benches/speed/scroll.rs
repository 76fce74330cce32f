//! Scrolling a long transcript in a slowed browser. The app's own script measures that, and prints finished rows.

use std::process::{Command, Stdio};

use crate::rig::PALFREY;
use crate::table::Row;

pub fn rows() -> Vec<Row> {
    let mut node = Command::new("node");
    node.arg("web/scripts/scroll.js").current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let output = node.env("PALFREY_BIN", PALFREY).stderr(Stdio::inherit()).output().unwrap();
    let (printed, missed) = (String::from_utf8(output.stdout).unwrap(), !output.status.success());
    assert!(!printed.is_empty(), "scroll.js printed no rows");
    printed.lines().map(|line| Row { line: line.to_owned(), missed }).collect()
}
