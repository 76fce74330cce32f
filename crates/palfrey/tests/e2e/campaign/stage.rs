//! A host with a repository, a relay, a linked phone, a schedule, a webhook and Linear, and ways to call it that expect to fail.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use palfrey_protocol::Error;
use palfrey_transport::dial::{Line, Pairing};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::load::Ledger;
use crate::outside::shop::Shop;
use crate::remote::phone::Phone;
use crate::remote::rig::{Relay, runtime};
use crate::support::text;
use crate::unattended::night::id;
use crate::work::project::Project;

/// Why a call came to nothing.
pub type Tried<T> = Result<T, String>;

pub struct Stage {
    pub shop: Shop,
    _relay: Relay,
    pub pairing: Pairing,
    pub issue: String,
    pub scheduled: String,
    pub hooked: String,
    pub secret: String,
    token: String,
    tags: AtomicU64,
    ledger: Mutex<Ledger>,
}

impl Deref for Stage {
    type Target = Shop;

    fn deref(&self) -> &Shop {
        &self.shop
    }
}

/// As a client does that has had no answer.
#[track_caller]
pub fn persist<T>(mut attempt: impl FnMut() -> Tried<T>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(why) => assert!(began.elapsed() < Duration::from_secs(180), "gave up: {why}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Stage {
    pub fn new() -> Self {
        let (shop, relay) =
            (Shop::around(Project::new("[checks]\nnotes = 'test -s docs/notes.md'"), 0), Relay::start());
        relay.enrol(&shop);
        shop.builder("echo new > docs/$(basename $PALFREY_RUN_DIR)");
        let phone = Phone::take_up(&shop.ok(&["pair", "--link"]));
        phone
            .ok("phone.offer", json!({"offer": {"platform": "android", "capabilities": ["sms-send"], "region": "US"}}));
        let task =
            |options: &[&str]| id(&shop.ok(&[&["task", "add", "--agent", "echo", "Go"], options].concat())).to_owned();
        let (scheduled, hooked) = (task(&["--cron", "* * * * *"]), task(&["--on-webhook"]));
        let (issue, secret, token) = (shop.linear.issue("Notes"), shop.secret(&hooked), shop.browser_token());
        let (tags, ledger) = Default::default();
        Self { shop, _relay: relay, pairing: phone.pairing, issue, scheduled, hooked, secret, token, tags, ledger }
    }

    /// A word that nothing else has.
    pub fn tag(&self) -> String {
        format!("tag{}", self.tags.fetch_add(1, Ordering::Relaxed))
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the command printed, if it was done or waits for the owner.
    pub fn attempt(&self, args: &[&str]) -> Tried<Value> {
        let output = self.output(&[&["--json"], args].concat());
        let [said, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(!complaint.contains("panicked"), "{args:?}: {complaint}");
        said.parse().ok().filter(|_| matches!(output.status.code(), Some(0 | 3))).ok_or(format!("{args:?}: {said}"))
    }

    /// This starts the daemon if it is dead.
    pub fn post(&self, path: &str, headers: &str, body: &str) -> Tried<String> {
        let address = text(&self.attempt(&["info"])?["url"]).replace("http://localhost", "127.0.0.1");
        let exchange = || -> std::io::Result<String> {
            let (mut stream, mut response) = (TcpStream::connect(address)?, String::new());
            stream.set_read_timeout(Some(Duration::from_secs(60)))?;
            let length = body.len();
            stream.write_all(
                format!(
                    "POST {path} HTTP/1.0\r\nHost: localhost\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}"
                )
                .as_bytes(),
            )?;
            stream.read_to_string(&mut response).and(Ok(response))
        };
        let response = exchange().map_err(|cause| cause.to_string())?;
        let body = response.split_once("\r\n\r\n").filter(|(head, _)| head.get(9..11) == Some("20"));
        body.map(|(_, body)| body.to_owned()).ok_or(response.clone())
    }

    pub fn call(&self, method: &str, params: &Value) -> Tried<Value> {
        let body = self.post(
            &format!("/rpc/{method}"),
            &format!("Authorization: Bearer {}", self.token),
            &params.to_string(),
        )?;
        body.parse().map_err(|_| body)
    }
}

/// A line through the relay, which is opened anew after any trouble.
pub struct Sealed<'a> {
    pairing: &'a Pairing,
    line: Option<Line>,
    number: u32,
    runtime: Runtime,
}

impl<'a> Sealed<'a> {
    pub fn to(stage: &'a Stage) -> Self {
        Self { pairing: &stage.pairing, line: None, number: 0, runtime: runtime() }
    }

    /// The first frame that answers this one.
    pub fn exchange(&mut self, mut frame: Value) -> Tried<Value> {
        self.number += 1;
        frame["id"] = self.number.into();
        let (held, pairing) = (self.line.take(), self.pairing);
        let talk = async {
            let mut line = match held {
                Some(line) => line,
                None => Line::open(pairing).await?,
            };
            line.send(frame.to_string().as_bytes()).await?;
            loop {
                let answer: Value = serde_json::from_slice(&line.next().await?).unwrap();
                if answer["id"] == frame["id"] {
                    line.send(json!({ "type": "cancel", "id": frame["id"] }).to_string().as_bytes()).await?;
                    return Ok((line, answer));
                }
            }
        };
        let talked = self.runtime.block_on(async { tokio::time::timeout(Duration::from_secs(5), talk).await });
        let (line, answer) = talked.map_err(|cause| cause.to_string())?.map_err(|error: Error| error.to_string())?;
        self.line = Some(line);
        Ok(answer)
    }

    pub fn call(&mut self, method: &str, mut params: Value) -> Tried<Value> {
        let request_id = params.as_object_mut().unwrap().remove("request_id");
        let answer =
            self.exchange(json!({ "type": "call", "method": method, "params": params, "request_id": request_id }))?;
        if answer["type"] == "reply" { Ok(answer["result"].clone()) } else { Err(answer.to_string()) }
    }
}

impl Drop for Sealed<'_> {
    fn drop(&mut self) {
        if let Some(line) = self.line.take() {
            _ = self.runtime.block_on(async { tokio::time::timeout(Duration::from_secs(1), line.close()).await });
        }
    }
}
