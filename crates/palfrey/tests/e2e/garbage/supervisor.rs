//! A supervisor's two sockets: the run's tools, and the daemon's orders.

use std::io::Read;
use std::path::PathBuf;

use palfrey_protocol::phone_tools::PHONE_TOOLS;
use palfrey_protocol::tools::{SOCKET_VARIABLE, TOKEN_VARIABLE, TOOLS};
use serde_json::{Value, json};

use super::dice::{Dice, line};
use super::host::Host;
use super::storm::{PEAK_MIB, Subject, storm};
use super::wire::Place;
use crate::support::{World, eventually, text};

/// A run that waits, and has given away its token.
pub struct Run {
    pub host: Host,
    pub supervisor: Subject,
    pub socket: PathBuf,
    pub token: String,
    id: String,
    log: PathBuf,
}

impl Run {
    pub fn start() -> Self {
        let host = Host::within(World::new());
        let script = format!("echo ${SOCKET_VARIABLE} ${TOKEN_VARIABLE} end; sleep 100000");
        let id = text(&host.ok("task.run_oneoff", json!({ "agent": "sh", "prompt": script }))["id"]).to_owned();
        host.world.wait_until_said(&id, " end");
        let (said, log) = (host.world.said(&id), host.world.palfrey_home.join("data/runs").join(&id));
        let [socket, token, _] = Vec::from_iter(said.split_whitespace())[..] else { panic!("{said}") };
        let supervisor = Subject::cap("supervisor", host.world.supervisors(&id)[0], log.join("supervisor.log"));
        Self { host, supervisor, socket: socket.into(), token: token.into(), id, log }
    }

    fn notify(&self) {
        let call = json!({ "token": self.token, "name": "notify", "arguments": { "title": "Still here" } });
        let answer = Place::Socket(self.socket.clone()).dial().say(&line(call.to_string().into())).rest();
        assert_eq!(String::from_utf8_lossy(&answer), r#"{"Ok":{"ok":true}}"#);
    }

    /// Kills the daemon, since a supervisor hears one at a time, and returns where it gave its orders.
    fn take_over(&mut self) -> Place {
        self.host.process.0.kill().and_then(|()| self.host.process.0.wait()).unwrap();
        Place::Socket(self.log.join("control"))
    }

    fn wait_until_aborted(&self) {
        eventually("the supervisor to end", || self.host.world.supervisors(&self.id).is_empty().then_some(()));
        self.host.world.wait_for(&self.id, "aborted");
    }
}

/// A tool, and spoiled arguments. With no browser and no phone, none can act on an address or a number.
pub fn bad_tool_call(dice: &mut Dice) -> (&'static str, Value) {
    let tools = if dice.bool() { TOOLS } else { PHONE_TOOLS };
    let tool = &tools[dice.usize(..tools.len())];
    let mut arguments = serde_json::from_str(tool.example).unwrap();
    dice.spoil(&mut arguments);
    (tool.name, arguments)
}

#[test]
fn the_tool_socket() {
    let run = Run::start();
    let place = Place::Socket(run.socket.clone());
    let bad = |dice: &mut Dice| {
        let (name, arguments) = bad_tool_call(dice);
        let mut call = match dice.bool() {
            true => line(json!({ "token": run.token, "name": name, "arguments": arguments }).to_string().into()),
            false => {
                line(dice.instead_of(json!({ "token": run.token, "name": "notify", "arguments": { "title": "é" } })))
            }
        };
        let is_half = dice.one_in(20);
        call.truncate(if is_half { call.len() / 2 } else { call.len() });
        let mut wire = place.dial();
        wire.say(&call);
        // A question would wait for the owner.
        if is_half || name == "ask" {
            wire.finish();
        }
        let answer = serde_json::from_slice::<Value>(&wire.rest());
        answer.map_or("closed".into(), |answer| answer["Err"]["code"].as_str().unwrap_or("done").into())
    };
    let tally = storm("tool socket", &[&run.supervisor, &run.host.daemon], bad, || run.notify());
    tally.shows(&["done", "invalid", "unauthorized", "forbidden", "no-phone"]);
}

#[test]
fn the_control_socket() {
    let mut run = Run::start();
    let place = run.take_over();
    let refusal = json!({ "code": "invalid", "message": "No", "hint": null });
    let orders = [
        json!("Look"),
        // The supervisor has had this number, and no other could start anything without a setup.
        json!({ "Deliver": { "number": 1, "text": "true", "answers": 1, "setup": { "Err": refusal } } }),
        json!({ "Phone": [1, { "Ask": { "grant": "get-battery", "question": "May it?" } }] }),
        json!({ "Phone": [1, { "End": ["done", { "Ok": { "level": 1 } }] }] }),
        json!({ "Password": [1, { "Fill": "word" }] }),
        json!({ "Password": [1, { "Refuse": refusal }] }),
        json!({ "Secret": [{ "origin": "none", "username": "ann", "kind": "password", "for_new": false }, "word"] }),
    ];
    let bad = |dice: &mut Dice| {
        let order = dice.pick(&orders);
        let (order, mut wire) = (dice.instead_of(order), place.dial());
        let is_order = serde_json::from_slice::<palfrey_runner::control::Order>(&order).is_ok();
        // Orders get no answer. This greeting shows that the connection before has been read to its end.
        wire.read_exact(&mut [0]).unwrap();
        wire.say(&if dice.one_in(10) { order } else { line(order) });
        if is_order { "order" } else { "no order" }.into()
    };
    storm("control socket", &[&run.supervisor], bad, || run.notify()).shows(&["order", "no order"]);
    place.dial().say(b"\"Abort\"\n");
    run.wait_until_aborted();
}

#[test]
fn an_order_that_is_unknown_or_endless_does_not_stop_the_next() {
    let mut run = Run::start();
    let mut wire = run.take_over().dial();
    wire.say(b"\"FromALaterVersion\"\n\xff\n");
    for _ in 0..PEAK_MIB {
        wire.say(&vec![b'x'; 1 << 20]);
    }
    run.supervisor.check();
    wire.say(b"\n\"Abort\"\n");
    run.wait_until_aborted();
}

#[test]
fn questions_whose_callers_have_left_do_not_pile_up() {
    let run = Run::start();
    let ask = |number: u32| {
        let call = json!({ "token": run.token, "name": "ask", "arguments": { "question": format!("{number}?") } });
        let answer = Place::Socket(run.socket.clone()).dial().say(&line(call.to_string().into())).finish().rest();
        String::from_utf8(answer).unwrap()
    };
    assert_eq!(String::from_iter((0..32).map(ask)), "");
    assert!(ask(32).contains("32 questions wait for the owner"));
    run.notify();
}
