//! Verifying a proof, beside Palari, and hashing a large subject, beside OpenSSL.

use std::fs;
use std::path::Path;
use std::process::Command;

use palfrey_proof::statement::{Statement, write};

use crate::rig::{self, PALFREY};
use crate::table::{Row, faster, ratio, size};
use crate::work::{Shop, palari};

fn time(program: impl AsRef<Path>, args: &str, folder: &Path) -> u64 {
    rig::time(Command::new(program.as_ref()).args(args.split(' ')).env_clear().current_dir(folder))
}

/// Makes the proof's one file 1 GB of random bytes.
fn enlarge(top: &Path) {
    let value = serde_json::from_slice(&fs::read(top.join("proof")).unwrap()).unwrap();
    let mut case = Statement::read(&value).unwrap().case;
    let hash = &mut case.evidence.as_mut().unwrap().artifact_hashes[0];
    let make = format!("head -c 1000000000 /dev/urandom | tee {} | sha256sum; sync", hash.path);
    let printed = Command::new("sh").args(["-c", &make]).current_dir(top).output().unwrap().stdout;
    hash.sha256 = String::from_utf8_lossy(&printed[..64]).into_owned();
    fs::write(top.join("proof"), write(&case)).unwrap();
}

/// In MiB, as GNU time gives it.
fn peak_memory(top: &Path) -> f64 {
    let output = Command::new("time").args(["-f", "%M", PALFREY, "proof", "verify", "proof"]).current_dir(top).output();
    String::from_utf8(output.unwrap().stderr).unwrap().trim().parse::<f64>().unwrap() / 1024.0
}

pub fn rows() -> Vec<Row> {
    const VERIFY: &str = "proof verify proof --json";
    let (shop, palari, openssl) = (Shop::new(None, 1), palari(), which::which("openssl").unwrap());
    let top = shop.prove();
    let ours = || time(PALFREY, VERIFY, top);
    let (palfrey, peer): (Vec<Vec<_>>, _) =
        (0..15).map(|_| ((0..20).map(|_| ours()).collect(), time(&palari, VERIFY, top))).unzip();
    let small = peak_memory(top);
    enlarge(top);
    let (large, floor) = (0..7).map(|_| (ours(), time(&openssl, "dgst -sha256 docs/0.md", top))).unzip();
    vec![
        faster("`proof verify`, against Palari's", palfrey.concat(), peer, 80.0),
        ratio("The same with a 1 GB file, against `openssl dgst`", large, floor, 1.2),
        size("What that file adds to its peak RSS", (peak_memory(top) - small).max(0.0), 1.0, " MiB"),
    ]
}
