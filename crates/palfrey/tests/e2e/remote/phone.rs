//! A paired client with an approval key, spoken to frame by frame.

use palfrey_proof::keys::Key;
use palfrey_protocol::Result;
use palfrey_seal::Code;
use palfrey_transport::dial::{self, Line, Pairing};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::rig::runtime;
use crate::support::{World, text};

pub struct Phone {
    pub pairing: Pairing,
    pub key: Key,
    runtime: Runtime,
}

impl Phone {
    pub fn pair(host: &World) -> Self {
        Self::take_up(&host.ok(&["pair"]))
    }

    pub fn take_up(invitation: &Value) -> Self {
        let key = Key::from_seed(&palfrey_disk::random().unwrap());
        let (address, code) = (text(&invitation["address"]).into(), Code::parse(text(&invitation["code"])).unwrap());
        Self {
            pairing: dial::pair(address, &code, "A phone".into(), Some(key.public())).unwrap(),
            key,
            runtime: runtime(),
        }
    }

    pub fn id(&self) -> &str {
        &self.pairing.admission.client.0
    }

    pub fn open(&self) -> Result<Line> {
        self.runtime.block_on(Line::open(&self.pairing))
    }

    pub fn send(&self, line: &mut Line, frame: &str) {
        self.runtime.block_on(line.send(frame.as_bytes())).unwrap();
    }

    pub fn next(&self, line: &mut Line) -> Result<Value> {
        Ok(serde_json::from_slice(&self.runtime.block_on(line.next())?).unwrap())
    }

    /// The frame that answers a call, on a line of its own.
    pub fn call(&self, method: &str, params: Value) -> Value {
        let mut line = self.open().unwrap();
        self.send(&mut line, &json!({ "type": "call", "id": 1, "method": method, "params": params }).to_string());
        let answer = self.next(&mut line).unwrap();
        self.runtime.block_on(line.close());
        answer
    }

    #[track_caller]
    pub fn ok(&self, method: &str, params: Value) -> Value {
        let answer = self.call(method, params);
        assert_eq!(answer["type"], "reply", "{answer}");
        answer["result"].clone()
    }
}
