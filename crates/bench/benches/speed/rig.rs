//! A daemon in a scratch home, with one HTTP connection and one WebSocket kept open to it.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

/// `scripts/bench` builds it.
pub const PALFREY: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/../release/palfrey");

pub struct Rig {
    pub pid: u64,
    scratch: tempfile::TempDir,
    address: SocketAddr,
    token: String,
    http: BufReader<TcpStream>,
    dialled: Instant,
    socket: Socket,
    /// The last event seen of each run.
    seen: HashMap<String, u64>,
    streams: u32,
}

pub struct Socket(WebSocket<TcpStream>);

impl Socket {
    fn open(address: SocketAddr, token: &str) -> Self {
        let stream = dial(address);
        // A lost event must end the benchmark, and not hang it.
        stream.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        let mut socket = Self(tungstenite::client("ws://localhost/ws", stream).unwrap().0);
        socket.send(&json!({ "type": "hello", "token": token }));
        socket
    }

    pub fn send(&mut self, frame: &Value) {
        self.0.send(Message::text(frame.to_string())).unwrap();
    }

    pub fn read(&mut self) -> Value {
        let frame: Value = self.0.read().unwrap().to_text().unwrap().parse().unwrap();
        assert!(frame["error"].is_null(), "{frame}");
        frame
    }
}

/// Waits until something listens there. Trying without a pause would take a core from it.
pub fn dial(address: SocketAddr) -> TcpStream {
    let attempt = |_| TcpStream::connect(address).inspect_err(|_| sleep(Duration::from_micros(100))).ok();
    let stream = (0..500_000).find_map(attempt).expect("nothing came to listen");
    stream.set_nodelay(true).unwrap();
    stream
}

/// How long a command takes, which must succeed.
pub fn time(command: &mut Command) -> u64 {
    let began = now();
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}");
    now() - began
}

/// Nanoseconds on a clock that all processes share.
pub fn now() -> u64 {
    let time = clock_gettime(ClockId::Monotonic);
    (time.tv_sec * 1_000_000_000 + time.tv_nsec).cast_unsigned()
}

pub fn memory_kib(pid: u64, field: &str) -> f64 {
    let file = if field == "VmHWM" { "status" } else { "smaps_rollup" };
    let figures = fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    let line = figures.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

pub fn command(root: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(PALFREY);
    command.arg("--json").args(args).env_clear().env("PATH", "/usr/bin:/bin").env("PALFREY_PORT", "0");
    command.env("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent");
    command.env("HOME", root.join("home")).env("PALFREY_HOME", root);
    command
}

pub fn palfrey(root: &Path, args: &[&str]) -> Value {
    let output = command(root, args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    serde_json::from_slice(&output.stdout).unwrap()
}

impl Rig {
    pub fn start(sandbox: &str) -> Self {
        Self::with_settings(sandbox, "")
    }

    pub fn with_settings(sandbox: &str, settings: &str) -> Self {
        // On a real disk, where `/tmp` may be memory, so that each sync costs what it does in use.
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let root = scratch.path();
        for folder in ["config", "home/.ssh", "home/.aws", "home/.claude", "home/.config/gh", "home/Documents"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        let this = std::env::current_exe().unwrap();
        let agents = format!(
            "[bench]\ncommand = [{this:?}, 'agent']\ninstructions = false\n\
             [builder]\ncommand = [{this:?}, 'agent', 'start']"
        );
        fs::write(root.join("config/agents.toml"), agents).unwrap();
        fs::write(root.join("config/settings.toml"), format!("sandbox = {sandbox:?}\n{settings}")).unwrap();

        let info = palfrey(root, &["info"]);
        assert_eq!(info["sandbox"]["kind"], sandbox);
        let port: u16 = info["url"].as_str().unwrap().rsplit(':').next().unwrap().parse().unwrap();
        let address = SocketAddr::from(([127, 0, 0, 1], port));
        let token = palfrey(root, &["clients", "add", "bench"])["token"].as_str().unwrap().to_owned();
        Self {
            pid: info["pid"].as_u64().unwrap(),
            http: BufReader::new(dial(address)),
            dialled: Instant::now(),
            socket: Socket::open(address, &token),
            address,
            token,
            seen: HashMap::new(),
            streams: 0,
            scratch,
        }
    }

    pub fn root(&self) -> &Path {
        self.scratch.path()
    }

    /// One more client.
    pub fn socket(&self) -> Socket {
        Socket::open(self.address, &self.token)
    }

    /// Stops the daemon, and times a new one from its launch to its answer to a call that reads the database.
    pub fn restart(&mut self) -> u64 {
        palfrey(self.scratch.path(), &["stop"]);
        // The kernel may not have closed the old one's port yet.
        while TcpStream::connect(self.address).is_ok() {
            sleep(Duration::from_millis(1));
        }
        let mut serve = command(self.scratch.path(), &["serve", "--port", &self.address.port().to_string()]);
        let began = now();
        let mut daemon = serve.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        self.redial();
        self.call("task.list", json!({ "limit": 1 }));
        let took = now() - began;
        self.pid = daemon.id().into();
        std::thread::spawn(move || daemon.wait());
        took
    }

    fn redial(&mut self) {
        (self.http, self.dialled) = (BufReader::new(dial(self.address)), Instant::now());
    }

    pub fn hang_up(&self) {
        self.http.get_ref().shutdown(std::net::Shutdown::Both).unwrap();
    }

    fn request(&mut self, line: &str, header: &str, body: &str) -> Vec<u8> {
        // The daemon closes a connection that has been idle for 20 s.
        if self.dialled.elapsed() > Duration::from_secs(15) {
            self.redial();
        }
        let request =
            format!("{line} HTTP/1.1\r\nHost: localhost\r\n{header}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        self.http.get_mut().write_all(request.as_bytes()).unwrap();
        let head: Vec<_> = (&mut self.http).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap()];
        self.http.read_exact(&mut body).unwrap();
        assert!(head[0].contains("200"), "{}", String::from_utf8_lossy(&body));
        body
    }

    pub fn get(&mut self, path: &str) -> Vec<u8> {
        self.request(&format!("GET {path}"), "Accept-Encoding: gzip", "")
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.time(method, params).1
    }

    /// How long the call took, and its result.
    pub fn time(&mut self, method: &str, mut params: Value) -> (u64, Value) {
        params["request_id"] = now().to_string().into();
        let bearer = format!("Authorization: Bearer {}", self.token);
        let began = now();
        let body = self.request(&format!("POST /rpc/{method}"), &bearer, &params.to_string());
        (now() - began, serde_json::from_slice(&body).unwrap())
    }

    pub fn run(&mut self, prompt: &str) -> String {
        self.call("task.run_oneoff", json!({ "agent": "bench", "prompt": prompt }))["id"].as_str().unwrap().to_owned()
    }

    /// An event comes a moment before the daemon has stored the state.
    pub fn wait_until(&mut self, run: &str, state: &str) {
        while self.call("taskrun.get", json!({ "run_id": run }))["state"] != state {
            sleep(Duration::from_millis(1));
        }
    }

    pub fn finish(&mut self, prompt: &str) -> String {
        let run = self.run(prompt);
        self.watch(&run, "succeeded", |_| {});
        self.wait_until(&run, "succeeded");
        run
    }

    pub fn answer(&mut self, run: &str) {
        self.wait_until(run, "needs-input");
        self.call("task.followup", json!({ "run_id": run, "message": "go on" }));
    }

    /// Gives each piece of the run's text to `text` as it arrives, until the run next enters this state.
    pub fn watch(&mut self, run: &str, until: &str, mut text: impl FnMut(&str)) {
        self.streams += 1;
        let id = self.streams;
        self.socket
            .send(&json!({ "type": "watch", "id": id, "run_id": run, "after": self.seen.get(run).unwrap_or(&0) }));
        loop {
            let frame = self.socket.read();
            for event in frame["items"].as_array().into_iter().flatten().filter(|_| frame["id"] == id) {
                assert!(event["state"] != "failed", "{event}");
                event["text"].as_str().filter(|_| event["type"] == "text").into_iter().for_each(&mut text);
                if event["state"] == until {
                    self.seen.insert(run.to_owned(), event["seq"].as_u64().unwrap());
                    return self.socket.send(&json!({ "type": "cancel", "id": id }));
                }
            }
        }
    }

    pub fn supervisor(&self, run: &str) -> u64 {
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        let found = processes.find(|entry| {
            let arguments = fs::read_to_string(entry.path().join("cmdline")).unwrap_or_default();
            arguments.contains("\0supervise\0") && arguments.contains(run)
        });
        found.unwrap().file_name().to_str().unwrap().parse().unwrap()
    }

    /// The bytes of the page and of every file that it names, as a browser is sent them.
    pub fn first_load(&mut self) -> usize {
        let page = String::from_utf8(self.request("GET /", "Accept: */*", "")).unwrap();
        let named: Vec<_> = page.split('"').filter(|value| value.starts_with('/') && value.contains('.')).collect();
        assert!(named.iter().any(|path| path.ends_with(".js")));
        named.into_iter().chain(["/"]).map(|path| self.get(path).len()).sum()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        palfrey(self.scratch.path(), &["stop"]);
    }
}
