//! A scratch host to run the binary in.

pub mod http;
mod terminal;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

pub use http::Response;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

pub const PALFREY: &str = env!("CARGO_BIN_EXE_palfrey");

/// `sh` runs the last line of its input as a shell command, so each message of a test is its own script.
/// `echo` prints what it is given.
const PLAIN_AGENTS: &str = r#"
[sh]
command = ["sh", "-c", "eval \"$(tail -n 1)\""]
[echo]
command = ["cat"]
instructions = false
"#;

pub const BUBBLEWRAP: &str = "sandbox = \"bubblewrap\"\n";
pub const LANDLOCK_4: &str = "sandbox = \"landlock\"\nmax_landlock_abi = 4\n";
pub const NO_SANDBOX: &str = "sandbox = \"landlock\"\nmax_landlock_abi = 0\n";

pub struct World {
    pub root: PathBuf,
    /// The owner's home.
    pub home: PathBuf,
    /// Where commands run.
    pub cwd: PathBuf,
    /// `PALFREY_HOME`.
    pub palfrey_home: PathBuf,
    /// The whole environment of each command. `root/bin` leads its PATH.
    pub env: BTreeMap<String, String>,
    _scratch: tempfile::TempDir,
}

/// Polls until `check` gives a value. The limit is only there to end a test that would otherwise hang.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A number from the environment, for the long forms of a test.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

pub fn kill(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

/// The live processes that have all of these among their arguments.
pub fn processes(words: &[&str]) -> Vec<i32> {
    let found = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let arguments = fs::read_to_string(entry.path().join("cmdline")).ok()?;
        let matches = words.iter().all(|word| arguments.split('\0').any(|argument| argument == *word));
        matches.then(|| entry.file_name().to_str()?.parse().ok())?
    });
    found.collect()
}

/// A number for `sleep` that no other test uses, by which its process can be found.
pub fn unique_seconds() -> String {
    (1_000_000 + uuid::Uuid::new_v4().as_u128() % 1_000_000_000).to_string()
}

impl World {
    pub fn new() -> Self {
        let scratch = tempfile::Builder::new().prefix("pf-").tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let (home, palfrey_home) = (root.join("home"), root.join("palfrey"));
        let env = [
            ("HOME", home.display().to_string()),
            ("PALFREY_HOME", palfrey_home.display().to_string()),
            ("PALFREY_PORT", "0".to_owned()),
            ("PATH", format!("{}/bin:/usr/bin:/bin", root.display())),
            ("LANG", "C.UTF-8".to_owned()),
            ("TZ", "UTC".to_owned()),
            ("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}/no-bus", root.display())),
        ];
        let env = env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let world = Self { root, cwd: home.clone(), home, palfrey_home, env, _scratch: scratch };
        world.folder("home");
        world.folder("bin");
        world.agents("");
        world
    }

    pub fn with_settings(toml: &str) -> Self {
        let world = Self::new();
        world.write("palfrey/config/settings.toml", toml);
        world
    }

    /// Writes `agents.toml`. A real agent that `toml` doesn't mention is pointed away from any copy on this machine.
    pub fn agents(&self, toml: &str) {
        let catalogue = palfrey_agents::Catalogue::parse("").unwrap();
        let keys = catalogue.iter().map(|agent| &agent.key);
        let unmentioned = keys.filter(|key| *key != "demo" && !toml.contains(&format!("[{key}]")));
        let fenced: String = unmentioned.map(|key| format!("[{key}]\nbin = \"/nonexistent/{key}\"\n")).collect();
        let plain = if toml.contains("[sh]") { "" } else { PLAIN_AGENTS };
        self.write("palfrey/config/agents.toml", &format!("{toml}\n{fenced}{plain}"));
    }

    /// Paths are from `root`, unless they are absolute.
    pub fn folder(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(&path).unwrap();
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, content: &str) -> PathBuf {
        let path = self.root.join(path);
        self.folder(path.parent().unwrap());
        fs::write(&path, content).unwrap();
        path
    }

    pub fn script(&self, path: impl AsRef<Path>, content: &str) -> PathBuf {
        let path = self.write(path, content);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(PALFREY);
        command.args(args).env_clear().envs(&self.env).current_dir(&self.cwd).stdin(Stdio::null());
        command
    }

    pub fn output(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// Runs a command with `--json`, and checks its exit status and that it prints one JSON value.
    #[track_caller]
    pub fn json(&self, status: i32, args: &[&str]) -> Value {
        parse(status, &self.output(&[&["--json"], args].concat()))
    }

    #[track_caller]
    pub fn json_with_input(&self, status: i32, args: &[&str], input: &[u8]) -> Value {
        let mut command = self.command(&[&["--json"], args].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A refusal may come before all of it has been read.
        let _ = child.stdin.take().unwrap().write_all(input);
        parse(status, &child.wait_with_output().unwrap())
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        self.json(0, args)
    }

    /// Runs a command that must be refused with this code, and returns its message and hint.
    #[track_caller]
    pub fn refused(&self, code: &str, args: &[&str]) -> String {
        let error = &self.json(if matches!(code, "invalid" | "too-large") { 2 } else { 1 }, args)["error"];
        assert_eq!(error["code"], code, "{error}");
        format!("{} {}", text(&error["message"]), error["hint"].as_str().unwrap_or_default())
    }

    /// Has the `sh` agent run one line, and returns the run once it ends or waits.
    #[track_caller]
    pub fn sh(&self, status: i32, line: &str, options: &[&str]) -> Value {
        self.json(status, &[&["ask", "--agent", "sh"], options, &[line]].concat())
    }

    /// Starts [`Self::sh`], and returns the run's id at once.
    pub fn start(&self, line: &str) -> String {
        text(&self.sh(0, line, &["--detach"])["id"]).to_owned()
    }

    #[track_caller]
    pub fn wait_for(&self, run: &str, state: &str) -> Value {
        eventually(state, || Some(self.ok(&["runs", "show", run])).filter(|run| run["state"] == state))
    }

    /// A run's whole transcript.
    pub fn events(&self, run: &str) -> Vec<Value> {
        let (mut events, mut cursor) = (Vec::new(), Some("0".to_owned()));
        while let Some(after) = cursor {
            let page = self.ok(&["runs", "log", run, "--cursor", &after]);
            events.extend(page["items"].as_array().unwrap().iter().cloned());
            cursor = page["next"].as_str().map(str::to_owned);
        }
        events
    }

    /// All that the agent has said.
    pub fn said(&self, run: &str) -> String {
        self.events(run).iter().filter(|event| event["type"] == "text").map(|event| text(&event["text"])).collect()
    }

    #[track_caller]
    pub fn wait_until_said(&self, run: &str, words: &str) {
        eventually(words, || self.said(run).contains(words).then_some(()));
    }

    pub fn run_dir(&self, run: &str) -> PathBuf {
        text(&self.ok(&["runs", "show", run])["dir"]).into()
    }

    pub fn supervisors(&self, run: &str) -> Vec<i32> {
        processes(&["supervise", &self.palfrey_home.join("data/runs").join(run).display().to_string()])
    }

    pub fn kill_daemon(&self) {
        let pid = self.ok(&["info"])["pid"].as_i64().unwrap();
        kill(pid as i32, Signal::KILL);
        eventually("the daemon to die", || (!processes(&["serve"]).contains(&(pid as i32))).then_some(()));
    }
}

#[track_caller]
fn parse(status: i32, output: &Output) -> Value {
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.status.code(), Some(status), "{stdout:.4000}{stderr}");
    serde_json::from_str(&stdout).unwrap_or_else(|cause| panic!("{cause}: {stdout:.4000}{stderr}"))
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.palfrey_home.join("data/daemon.log")).unwrap_or_default());
        }
        // Runs outlive the daemon, so they are ended first, and by their supervisors, which clear up after them.
        for run in fs::read_dir(self.palfrey_home.join("data/runs")).into_iter().flatten().flatten() {
            let id = run.file_name().to_string_lossy().into_owned();
            if !self.supervisors(&id).is_empty() {
                self.output(&["runs", "abort", &id]);
            }
        }
        self.output(&["stop"]);
    }
}
