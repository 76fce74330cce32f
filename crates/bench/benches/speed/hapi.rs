//! Starting and idling, beside HAPI's hub.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::rig::{self, PALFREY, Rig, dial, memory_kib, now};
use crate::runs::{MIB, time};
use crate::table::{Row, faster, smaller};

/// Long enough for the hub's garbage collector to have given back what it will.
const SETTLING: Duration = Duration::from_secs(30);

/// With nothing on its PATH, it can find no agent CLI.
fn hapi(home: &Path, argument: &str) -> Command {
    let mut command = Command::new(std::env::var_os("HAPI").expect("scripts/bench installs HAPI and sets HAPI"));
    command.arg(argument).env_clear().env("PATH", home.join("bin")).env("HOME", home).current_dir(home);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

struct Hub(Child);

impl Hub {
    /// Also returns the time from its launch to its answer to `/health`. It listens last, with its database open.
    fn start(home: &Path) -> (Self, u64) {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = hapi(home, "hub");
        command.args(["--no-relay", "--host", "127.0.0.1", "--port", &address.port().to_string()]);
        let began = now();
        let (hub, mut http, mut status) = (Self(command.spawn().unwrap()), dial(address), [0; 12]);
        http.write_all(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        http.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
        (hub, now() - began)
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn rows() -> Vec<Row> {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (home, mut rig) = (scratch.path(), Rig::start("bubblewrap"));
    // Its first start unpacks files and makes keys.
    drop(Hub::start(home));

    let version = |_| ((0..20).map(|_| time(PALFREY, "--version")).collect(), rig::time(&mut hapi(home, "--version")));
    let (ours, theirs): (Vec<Vec<_>>, _) = (0..15).map(version).unzip();
    let (palfrey, peer) = (0..15).map(|_| (rig.restart(), Hub::start(home).1)).unzip();
    let (hub, _) = Hub::start(home);
    sleep(SETTLING);
    let [daemon, hub] = [rig.pid, hub.0.id().into()].map(|pid| memory_kib(pid, "Rss") / MIB);
    vec![
        faster("`--version`, against HAPI's", ours.concat(), theirs, 100.0),
        faster("Daemon start to ready, against HAPI's hub", palfrey, peer, 15.0),
        smaller("Idle daemon, against HAPI's hub, RSS", daemon, hub, 9.0),
    ]
}
