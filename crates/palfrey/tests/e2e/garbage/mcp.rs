//! The two MCP servers on standard input: a run's tools, and `mcp serve`.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;

use palfrey_protocol::tools::{SOCKET_VARIABLE, TOKEN_VARIABLE};
use serde_json::{Value, json};

use super::dice::{Dice, line};
use super::storm::{Subject, storm};
use super::supervisor::{Run, bad_tool_call};
use super::wire::PATIENCE;
use crate::remote::rig::Process;
use crate::support::World;
use crate::work::project::Project;

struct Client {
    stream: BufReader<UnixStream>,
    sent: u64,
    _server: Process,
}

impl Client {
    fn start(world: &World, mut command: Command) -> (RefCell<Self>, Subject) {
        let ((ours, theirs), log) = (UnixStream::pair().unwrap(), world.root.join("mcp.err"));
        ours.set_read_timeout(Some(PATIENCE)).and(ours.set_write_timeout(Some(PATIENCE))).unwrap();
        command.stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs));
        let server = Process(command.stderr(File::create(&log).unwrap()).spawn().unwrap());
        let subject = Subject::cap("server", server.0.id() as i32, log);
        let mut client = Self { stream: BufReader::new(ours), sent: 0, _server: server };
        client.request("initialize", greeting());
        client.notify("notifications/initialized", json!({}));
        (RefCell::new(client), subject)
    }

    fn send(&mut self, message: Vec<u8>) {
        self.stream.get_mut().write_all(&line(message)).expect("the server has ended or hangs");
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().into());
    }

    fn ask(&mut self, method: &str, params: Value) -> String {
        self.sent += 1;
        let id = format!("good {}", self.sent);
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string().into());
        id
    }

    /// An error with no id answers a line that could not be read.
    fn hear(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut line = String::new();
            assert!(self.stream.read_line(&mut line).expect("the server hangs") > 0, "the server has ended");
            let message = serde_json::from_str(&line).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.hear(|message| message["id"] == id)
    }

    #[track_caller]
    fn ok(&mut self, name: &str, arguments: Value) {
        let answer = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        assert_eq!(answer["result"]["isError"], false, "{answer}");
    }

    fn call_badly(&mut self, name: &str, arguments: Value) -> String {
        let params = json!({ "name": name, "arguments": arguments });
        // JSON that is nested too deeply can't be read as far as its id.
        if serde_json::from_str::<Value>(&json!([params]).to_string()).is_err() || name == "ask" {
            // And a question would wait for the owner.
            let id = self.ask("tools/call", params);
            self.request("ping", json!({}));
            self.notify("notifications/cancelled", json!({ "requestId": id }));
            return "cancelled".into();
        }
        let answer = self.request("tools/call", params);
        answer["result"]["isError"]
            .as_bool()
            .map_or("error", |is_error| if is_error { "refused" } else { "done" })
            .into()
    }

    fn speak_badly(&mut self, dice: &mut Dice) -> String {
        let (method, params) = match dice.u8(..6) {
            0 => ("initialize", greeting()),
            1 => ("resources/read", json!({ "uri": "none" })),
            2 => ("resources/list", json!({ "cursor": "1" })),
            3 => ("notifications/cancelled", json!({ "requestId": 1, "reason": "No" })),
            _ => ("tools/call", json!({ "name": "none", "arguments": {}, "_meta": { "progressToken": 1 } })),
        };
        let id = dice.u32(..);
        self.send(dice.instead_of(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })));
        if method == "initialize" {
            // It may have asked for a later version of MCP, which has no ping.
            self.request(method, greeting());
        }
        assert!(self.request("ping", json!({}))["result"].is_object());
        "survived".into()
    }
}

fn greeting() -> Value {
    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "editor", "version": "1" } })
}

#[test]
fn a_runs_tools() {
    let run = Run::start();
    let mut command = run.host.world.command(&["tool", "--mcp"]);
    command.env(SOCKET_VARIABLE, &run.socket).env(TOKEN_VARIABLE, &run.token);
    let (client, server) = Client::start(&run.host.world, command);
    let bad = |dice: &mut Dice| {
        if dice.bool() {
            return client.borrow_mut().speak_badly(dice);
        }
        let (name, arguments) = bad_tool_call(dice);
        client.borrow_mut().call_badly(name, arguments)
    };
    let good = || client.borrow_mut().ok("notify", json!({ "title": "Still here" }));
    storm("run's MCP", &[&server, &run.supervisor, &run.host.daemon], bad, good).shows(&["done", "refused", "error"]);
}

#[test]
fn mcp_serve() {
    let project = Project::new("");
    project.ok(&["work", "init"]);
    let id = project.add(&["--write", "docs/notes.md"]);
    let (client, server) = Client::start(&project, project.command(&["mcp", "serve"]));
    let examples = json!({
        "queue": { "closed": false, "cursor": "1", "limit": 10 },
        "detail": { "id": id, "diff": true, "cursor": "1" },
        "next": {},
        "start": { "id": id, "lease_minutes": 5, "dry_run": false },
        "brief": { "id": id },
        "check": { "id": id },
        "advance": { "id": id, "summary": "Done", "not_done": ["The rest"], "dry_run": false },
        "release": { "id": id, "reason": "Stuck", "next_action": "Help" },
        "handoff": { "id": id },
        "docs_check": {},
    });
    let bad = |dice: &mut Dice| {
        if !dice.one_in(3) {
            return client.borrow_mut().speak_badly(dice);
        }
        let tools = palfrey_protocol::work_tools::TOOLS;
        let name = tools[dice.usize(..tools.len())].name;
        let mut arguments = examples.get(name).unwrap_or_else(|| panic!("{name} has no example")).clone();
        dice.spoil(&mut arguments);
        client.borrow_mut().call_badly(name, arguments)
    };
    let good = || client.borrow_mut().ok("queue", json!({}));
    storm("mcp serve", &[&server], bad, good).shows(&["done", "refused", "error"]);
}
