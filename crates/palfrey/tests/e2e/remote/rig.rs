//! A relay, NATS servers and certificates, all of the test's own.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{World, eventually, text};

/// It is killed when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Relay {
    process: Option<Process>,
    pub world: World,
    pub url: String,
    listen: String,
    options: Vec<String>,
}

impl Relay {
    pub fn start() -> Self {
        Self::within(World::new(), &[])
    }

    pub fn within(world: World, options: &[&str]) -> Self {
        let options = options.iter().map(|it| it.to_string()).collect();
        let mut relay = Self { process: None, world, url: String::new(), listen: "127.0.0.1:0".into(), options };
        relay.resume();
        relay
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn listens_at(&self) -> &str {
        &self.listen
    }

    pub fn log(&self) -> PathBuf {
        self.world.root.join("relay.log")
    }

    pub fn resume(&mut self) {
        let mut command = self.world.command(&["--json", "relay", "serve", "--listen", self.listens_at()]);
        let log = std::fs::File::create(self.log()).unwrap();
        let mut child = command.args(&self.options).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        self.process = Some(Process(child));
        let about: Value = line.parse().unwrap();
        [self.url, self.listen] =
            ["url", "listen"].map(|key| about[key].as_str().unwrap_or_else(|| panic!("{line}")).into());
    }

    pub fn token(&self) -> String {
        text(&self.world.ok(&["relay", "token"])["token"]).into()
    }

    #[track_caller]
    pub fn enrol(&self, host: &World) {
        let info = host.ok(&["init", "--token", &self.token()]);
        assert!(info["remote"]["connected_since"].is_string(), "{info}");
    }

    pub fn host(&self) -> World {
        let host = World::new();
        self.enrol(&host);
        host
    }

    pub fn info(&self) -> Value {
        self.world.ok(&["relay", "info"])
    }
}

impl World {
    /// Pairs this machine's terminal with a host, which it then calls `box`. Returns its id as a client.
    #[track_caller]
    pub fn pair_with(&self, host: &World) -> String {
        let invitation = host.ok(&["pair"]);
        let args = ["connect", text(&invitation["address"]), text(&invitation["code"]), "--name", "box"];
        text(&self.ok(&args)["client"]).into()
    }

    /// Another machine, which has paired with this one.
    pub fn laptop(&self) -> World {
        let laptop = World::new();
        laptop.pair_with(self);
        laptop
    }

    #[track_caller]
    pub fn on(&self, status: i32, args: &[&str]) -> Value {
        self.json(status, &[&["--on", "box"], args].concat())
    }

    pub fn wait_for_relay(&self, is_connected: bool) -> Value {
        let remote = || Some(self.ok(&["info"])["remote"].clone());
        eventually("the relay", || {
            remote().filter(|it| it[if is_connected { "connected_since" } else { "problem" }].is_string())
        })
    }

    /// A certificate for 127.0.0.1, and its key.
    pub fn certificate(&self, name: &str) -> [PathBuf; 2] {
        let files = ["pem", "key"].map(|ending| self.root.join(format!("{name}.{ending}")));
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let mut openssl = Command::new("openssl");
        openssl.args(request.split_whitespace()).arg("-out").arg(&files[0]).arg("-keyout").arg(&files[1]);
        assert!(openssl.output().unwrap().status.success());
        files
    }

    pub fn trust(&mut self, certificate: &std::path::Path) {
        self.env.insert("SSL_CERT_FILE".into(), certificate.display().to_string());
    }
}

pub struct Node {
    pub port: u16,
    /// Where other nodes join it.
    pub route: u16,
    _process: Process,
}

impl Node {
    /// A `nats-server` with these lines in its configuration, in a cluster with `others`.
    pub fn start(world: &World, config: &str, others: &[Node]) -> Self {
        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [port, route] = free.map(|listener| listener.local_addr().unwrap().port());
        let routes = String::from_iter(others.iter().map(|node| format!("\"nats://127.0.0.1:{}\"\n", node.route)));
        let own = format!(
            "listen: 127.0.0.1:{port}\ncluster {{\nname: test\nlisten: 127.0.0.1:{route}\nroutes: [\n{routes}]\n}}\n"
        );
        let program = which::which_in("nats-server", Some("/usr/sbin:/usr/bin:/usr/local/bin"), "/").unwrap();
        let mut server = Command::new(program);
        server.arg("-c").arg(world.write(format!("{port}.conf"), &(own + config))).stderr(Stdio::null());
        let process = Process(server.spawn().unwrap());
        eventually("nats-server", || TcpStream::connect(("127.0.0.1", port)).ok());
        Self { port, route, _process: process }
    }

    /// One that trusts the relay of this world.
    pub fn for_relay(world: &World, more: &str, others: &[Node]) -> Self {
        Self::start(world, &format!("{}{more}", text(&world.ok(&["relay", "nats-config"])["config"])), others)
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}
