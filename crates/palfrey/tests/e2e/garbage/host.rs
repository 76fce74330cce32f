//! A capped daemon, with one of each thing that a call can name.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use super::calls::Calls;
use super::http;
use super::storm::Subject;
use super::wire::{Place, dead_end};
use crate::remote::rig::Process;
use crate::support::{World, text};
use crate::work::project::Project;

pub struct Host {
    // It goes first, so that its runs are ended while the daemon lives.
    pub world: Project,
    pub process: Process,
    pub daemon: Subject,
    pub port: Place,
    pub key: String,
    _dead_end: TcpStream,
    nowhere: String,
}

impl Host {
    /// No agent of this one runs its prompt.
    pub fn start() -> Self {
        let world = World::with_settings("default_agent = \"sh\"");
        world.agents("[sh]\ncommand = [\"cat\"]\ninstructions = false\n");
        Self::within(world)
    }

    /// The daemon runs in the foreground, so that a relative path starts inside the world.
    pub fn within(world: World) -> Self {
        let (log, world) = (world.root.join("daemon.err"), Project::within(world, ""));
        let mut serve = world.command(&["--json", "serve"]);
        let mut process = Process(serve.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap());
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        let daemon = Subject::cap("daemon", process.0.id() as i32, log);
        let key = fs::read_to_string(world.palfrey_home.join("config/owner.key")).unwrap().trim().to_owned();
        let (_dead_end, nowhere) = dead_end();
        Self { port: Place::Port(world.port()), world, process, daemon, key, _dead_end, nowhere }
    }

    #[track_caller]
    pub fn ok_at(&self, place: &Place, method: &str, params: Value) -> Value {
        let (path, bearer) = (format!("/rpc/{method}"), format!("Bearer {}", self.key));
        let request = http::Request::post(&path, params.to_string().into()).with("Authorization", bearer);
        let (status, body) = request.send(place);
        assert_eq!(status, "200", "{method}: {}", String::from_utf8_lossy(&body));
        serde_json::from_slice(&body).unwrap()
    }

    #[track_caller]
    pub fn ok(&self, method: &str, params: Value) -> Value {
        self.ok_at(&self.port, method, params)
    }

    /// The good request. The answer must come from the process that was started.
    #[track_caller]
    pub fn is_well(&self, info: &Value) {
        assert_eq!(info["pid"], self.process.0.id(), "{info}");
    }

    pub fn dropped_records(&self) -> u64 {
        self.ok("host.info", json!({}))["dropped_records"].as_u64().unwrap()
    }

    pub fn calls(&self) -> Calls {
        let id = |made: Value| text(&made["id"]).to_owned();
        let task = || id(self.ok("task.create", json!({ "prompt": "Hello" })));
        let folder = self.world.folder("home/plain").display().to_string();
        self.world.ok(&["work", "init"]);
        Calls::new(
            &self.nowhere,
            &[
                ("$task", task()),
                ("$run", id(self.world.ok(&["ask", "Hello"]))),
                ("$item", self.world.reviewed("docs/notes.md", &[])),
                ("$commit", self.world.shell("git rev-parse HEAD")),
                ("$spare_task", task()),
                ("$spare_item", self.world.add(&[])),
                ("$project", self.world.top.display().to_string()),
                ("$folder", folder),
            ],
        )
    }
}
