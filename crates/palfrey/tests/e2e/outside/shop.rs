//! A project whose host is connected to a stand-in for Linear.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::{Deref, DerefMut};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::real_agents::model::{fixture, node};
use crate::remote::rig::Process;
use crate::support::{eventually, text};
use crate::work::project::{Project, each};

pub const KEY: &str = "lin_api_TESTKEY0123456789";
pub const BLOCK: &str = "Tidy them.\n\n```palfrey\nwrite: docs/notes.md\nchecks: [test -s docs/notes.md]\n```\n";

pub struct Linear {
    port: u16,
    _process: Process,
}

impl Linear {
    pub fn start() -> Self {
        let mut command = Command::new(node());
        let mut child =
            command.arg(fixture("../linear/server.mjs")).env_clear().stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().parse().unwrap();
        Self { port, _process: Process(child) }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/graphql", self.port)
    }

    #[track_caller]
    pub fn control(&self, route: &str, body: Value) -> Value {
        let (mut stream, mut response) = (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        let (method, body) = if body.is_null() { ("GET", String::new()) } else { ("POST", body.to_string()) };
        write!(stream, "{method} /control/{route} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// Returns its key.
    pub fn issue(&self, description: &str) -> String {
        let made = self.control("issue", json!({ "title": "Clean up the notes", "description": description }));
        text(&made["identifier"]).to_owned()
    }

    pub fn edit(&self, key: &str, field: &str, value: &str) {
        self.control("issue", json!({ "identifier": key, field: value }));
    }

    pub fn fault(&self, on: &str, kind: &str, times: i32) {
        self.control("fault", json!({ "on": on, "kind": kind, "times": times }));
    }

    pub fn clear(&self) {
        self.control("clear", json!({}));
    }

    /// Fails if any request so far did not fit the schema.
    #[track_caller]
    pub fn state(&self) -> Value {
        let state = self.control("state", Value::Null);
        assert!(state["requests"].as_array().unwrap().iter().all(|request| request["valid"] == true), "{state}");
        state
    }

    /// The body of each that arrived, whatever became of it.
    pub fn mutations(&self) -> Vec<String> {
        let requests = self.state()["requests"].take();
        let mutations = requests.as_array().unwrap().iter().filter(|request| request["mutation"] == true);
        mutations.map(|request| text(&request["body"]).to_owned()).collect()
    }

    pub fn comments(&self) -> Vec<String> {
        each(&self.state()["comments"], "body").into_iter().map(str::to_owned).collect()
    }

    pub fn status(&self, key: &str) -> String {
        let issues = self.state()["issues"].take();
        text(&issues.as_array().unwrap().iter().find(|issue| issue["identifier"] == key).unwrap()["state"]).to_owned()
    }
}

pub struct Shop {
    pub project: Project,
    pub linear: Linear,
}

impl Deref for Shop {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl DerefMut for Shop {
    fn deref_mut(&mut self) -> &mut Project {
        &mut self.project
    }
}

impl Shop {
    /// Its outbox holds a write for an hour.
    pub fn new() -> Self {
        Self::around(Project::new(""), 3600)
    }

    pub fn around(project: Project, hold_seconds: u32) -> Self {
        let linear = Linear::start();
        let file = project.palfrey_home.join("config/settings.toml");
        let before = std::fs::read_to_string(&file).unwrap_or_default();
        project.write(file, &format!("outbox_seconds = {hold_seconds}\n{before}"));
        project.json_with_input(0, &["linear", "connect", "--url", &linear.url()], KEY.as_bytes());
        Self { project, linear }
    }

    /// A new issue, imported and adopted: its key and the item's id.
    pub fn adopted(&self) -> (String, String) {
        let key = self.linear.issue(BLOCK);
        let item = self.ok(&["linear", "import", &key]);
        self.ok(&["work", "adopt", text(&item["id"]), "--presented", text(&item["proposal"])]);
        (key, text(&item["id"]).to_owned())
    }

    #[track_caller]
    pub fn approve_plan(&self, plan: &Value) -> String {
        self.ok(&["integration", "approve", text(&plan["id"]), "--presented", text(&plan["presented"])]);
        text(&plan["id"]).to_owned()
    }

    /// Plans this `linear` command and approves it. Returns the plan's id.
    #[track_caller]
    pub fn queued(&self, command: &[&str]) -> String {
        self.approve_plan(&self.ok(&[&["linear"], command].concat()))
    }

    pub fn plan(&self, id: &str) -> Value {
        self.ok(&["integration", "show", id])
    }

    pub fn wait_until(&self, id: &str, state: &str) -> Value {
        eventually(&format!("plan {id} to be {state}"), || Some(self.plan(id)).filter(|plan| plan["state"] == state))
    }

    /// The state that a try leaves it in, and why.
    #[track_caller]
    pub fn send(&self, status: i32, id: &str) -> String {
        let plan = self.json(status, &["integration", "send", id]);
        format!("{}: {}", text(&plan["state"]), text(&plan["steps"].as_array().unwrap().last().unwrap()["note"]))
    }

    pub fn alerts(&self) -> String {
        each(&self.ok(&["info"])["alerts"], "text").join("\n")
    }

    pub fn journal(&self) -> String {
        std::fs::read_to_string(self.top.join(".git/palfrey/journal.jsonl")).unwrap_or_default()
    }
}
