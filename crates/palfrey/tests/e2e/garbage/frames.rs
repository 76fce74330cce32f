//! WebSockets, the ways to break one, and the frames of a session.

use palfrey_protocol::ClientFrame;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::calls::{self, Calls};
use super::dice::Dice;
use super::wire::{Place, Wire};

/// What carries messages. Sending on one that has closed does nothing.
pub trait Carrier {
    fn send(&mut self, message: &[u8]);
    /// None once it has closed.
    fn receive(&mut self) -> Option<Vec<u8>>;
}

pub struct Socket(WebSocket<Wire>);

impl Socket {
    pub fn open(place: &Place, path: &str) -> Self {
        Self(tungstenite::client(format!("ws://localhost{path}"), place.dial()).unwrap().0)
    }

    /// Sends a frame that breaks the rules of WebSocket itself, or half of one, and waits for the end.
    pub fn wreck(mut self, dice: &mut Dice) -> String {
        let (payload, any) = (dice.bytes(), dice.u8(..));
        let length = dice.pick(&[payload.len() as u64, payload.len() as u64, 0, 4 << 20, 1 << 40, u64::MAX]);
        let mut bytes = frame(dice.pick(&[0x81, 0x01, 0x80, 0x88, 0x89, any]), length, &payload);
        if dice.one_in(3) {
            bytes = dice.mangle(&bytes);
        }
        self.0.get_mut().say(&bytes);
        self.leave();
        "wrecked".into()
    }

    /// Says no more, and waits for the end.
    pub fn leave(mut self) -> Vec<u8> {
        self.0.get_mut().finish().rest()
    }
}

/// With a mask of zeros, which changes nothing.
fn frame(first: u8, length: u64, payload: &[u8]) -> Vec<u8> {
    let size = match length {
        ..126 => vec![0x80 | length as u8],
        126..65536 => [&[0xfe], &(length as u16).to_be_bytes()[..]].concat(),
        _ => [&[0xff], &length.to_be_bytes()[..]].concat(),
    };
    [&[first], &size[..], &[0; 4], payload].concat()
}

impl Carrier for Socket {
    fn send(&mut self, message: &[u8]) {
        self.0.get_mut().say(&frame(0x82, message.len() as u64, message));
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        Some(self.0.read().ok()?)
            .filter(|message| !matches!(message, Message::Close(_)))
            .map(|it| it.into_data().into())
    }
}

/// The result or the error with this id, or None if the session ends first.
fn answer(session: &mut impl Carrier, id: u32) -> Option<Value> {
    loop {
        let frame: Value = serde_json::from_slice(&session.receive()?).unwrap();
        if frame["id"] == id && (frame["type"] == "reply" || frame["type"] == "error") {
            return Some(frame);
        }
    }
}

pub fn call(session: &mut impl Carrier, method: &str) -> Option<Value> {
    const ID: u32 = 777_777;
    session.send(json!({ "type": "call", "id": ID, "method": method, "params": {} }).to_string().as_bytes());
    answer(session, ID)
}

pub fn bad_frame(dice: &mut Dice, calls: &Calls) -> Vec<u8> {
    let id = dice.u32(..);
    let (method, params) = calls::harmless(dice);
    let good = match dice.u8(..12) {
        0 => json!({ "type": "feed", "id": id, "after": 1 }),
        1 => json!({ "type": "watch", "id": id, "run_id": calls.run(), "after": 1 }),
        2 => json!({ "type": dice.pick(&["attend", "cancel", "hello"]), "id": id, "token": "none" }),
        3..7 => json!({ "type": "call", "id": id, "method": method, "params": params, "request_id": "r1" }),
        _ => {
            let ((method, params), request_id) = (calls.next(dice), dice.one_in(4).then(|| dice.text()));
            let frame =
                json!({ "type": "call", "id": id, "method": method, "params": params, "request_id": request_id });
            return frame.to_string().into();
        }
    };
    dice.instead_of(good)
}

/// Sends a frame, and names what became of it. None if it ended the session.
pub fn outcome(session: &mut impl Carrier, frame: &[u8]) -> Option<String> {
    session.send(frame);
    let unanswered = match serde_json::from_slice(frame) {
        Ok(ClientFrame::Call { id, .. }) => {
            let error = answer(session, id)?["error"].take();
            assert_ne!(error["code"], "internal", "{error} for {:.500}", String::from_utf8_lossy(frame));
            return Some(error["code"].as_str().unwrap_or("done").into());
        }
        Ok(ClientFrame::Feed { id, .. } | ClientFrame::Watch { id, .. } | ClientFrame::Attend { id }) => {
            // A stream is only looked at when the session has nothing else to do.
            call(session, "nothing")?;
            session.send(json!({ "type": "cancel", "id": id }).to_string().as_bytes());
            return Some("streamed".into());
        }
        Ok(_) => "ignored",
        Err(_) => "dropped",
    };
    call(session, "nothing").map(|_| unanswered.into())
}
