//! A linked phone that does only what the test tells it to.

use std::collections::BTreeSet;
use std::ops::Deref;

use palfrey_transport::dial::Line;
use serde_json::{Value, json};

use crate::remote::phone::Phone;
use crate::support::{World, text};

pub struct Handset {
    phone: Phone,
    line: Line,
    seen: BTreeSet<String>,
    standing: Vec<Value>,
}

impl Deref for Handset {
    type Target = Phone;

    fn deref(&self) -> &Phone {
        &self.phone
    }
}

impl Handset {
    pub fn link(host: &World, capabilities: &[&str]) -> Self {
        let phone = Phone::take_up(&host.ok(&["pair", "--link"]));
        let mut handset = Self { line: phone.open().unwrap(), phone, seen: BTreeSet::new(), standing: vec![] };
        handset.lend(capabilities);
        handset.attend();
        handset
    }

    pub fn lend(&self, capabilities: &[&str]) {
        self.ok("phone.offer", json!({"offer": {"platform": "android", "capabilities": capabilities, "region": "US"}}));
    }

    /// Opens a new session, and returns its first errands.
    pub fn attend(&mut self) -> Value {
        self.line = self.phone.open().unwrap();
        self.phone.send(&mut self.line, r#"{"type": "attend", "id": 1}"#);
        self.errands()
    }

    pub fn errands(&mut self) -> Value {
        let frame = self.phone.next(&mut self.line).unwrap();
        let errands = frame["items"].as_array().unwrap_or_else(|| panic!("{frame}")).last().unwrap().clone();
        self.standing = errands["requests"].as_array().unwrap().clone();
        errands
    }

    /// The next one that it has not seen.
    pub fn request(&mut self) -> Value {
        loop {
            if let Some(request) = self.standing.iter().find(|request| self.seen.insert(text(&request["id"]).into())) {
                return request.clone();
            }
            self.errands();
        }
    }

    /// The frame that answers.
    pub fn take(&self, request: &Value, taker: &str) -> Value {
        self.call("phone.take", json!({"id": request["id"], "taker": taker}))
    }

    pub fn answer(&self, request: &Value, answer: Value) {
        self.ok("phone.answer", json!({"id": request["id"], "answer": answer}));
    }

    pub fn finish(&self, request: &Value, result: Value) {
        assert!(self.take(request, "app")["result"]["within_ms"].is_u64());
        self.answer(request, json!({"outcome": "done", "result": result}));
    }

    /// Does the next request, and returns it.
    pub fn serve(&mut self, result: Value) -> Value {
        let request = self.request();
        self.finish(&request, result);
        request
    }

    pub fn report(&self, events: Value) {
        self.ok("phone.report", json!({ "events": events }));
    }
}

/// A shell command that calls a tool, and prints its result or error on a line.
pub fn tool(name: &str, arguments: Value) -> String {
    format!("palfrey --json tool {name} '{arguments}' | tr -d '\\n'; echo")
}

pub fn sms(to: &str, body: &str) -> String {
    tool("send-sms-message", json!({"to": to, "body": body}))
}

impl World {
    /// What each [`tool`] of a run printed, once it has succeeded.
    #[track_caller]
    pub fn answers(&self, run: &str) -> Vec<Value> {
        self.wait_for(run, "succeeded");
        self.said(run).lines().map(|line| line.parse().unwrap_or_else(|_| panic!("{line}"))).collect()
    }

    /// The state of each use of the phone, oldest first.
    pub fn phone_states(&self) -> Vec<String> {
        let page = self.ok(&["phone", "activity"]);
        page["items"].as_array().unwrap().iter().rev().map(|used| text(&used["state"]).into()).collect()
    }

    /// Starts `line` with these grants, and returns the run's id.
    pub fn start_allowing(&self, grants: &[&str], line: &str) -> String {
        let options = Vec::from_iter(grants.iter().flat_map(|grant| ["--allow", grant]).chain(["--detach"]));
        text(&self.sh(0, line, &options)["id"]).into()
    }
}
