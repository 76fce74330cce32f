//! HTTP requests, and the ways to break one.

use super::dice::Dice;
use super::wire::Place;

const HEADERS: &[&str] = &[
    "Host",
    "Origin",
    "Authorization",
    "Accept-Encoding",
    "Idempotency-Key",
    "X-Hub-Signature-256",
    "Linear-Signature",
    "X-Forwarded-For",
    "Sec-WebSocket-Version",
    "Expect",
];
const FRAMINGS: &[&str] = &[
    "Content-Length: 18446744073709551615\r\n\r\n",
    "Content-Length: 18446744073709551613\r\n\r\n",
    "Content-Length: 4000000\r\n\r\n",
    "Content-Length: -1\r\n\r\n",
    "Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
    "Transfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\n",
    "Transfer-Encoding: chunked\r\n\r\n7fffffffffffffff;x\r\n",
    "Transfer-Encoding: chunked\r\nContent-Length: 3\r\n\r\n1\r\n{\r\nzz\r\n",
    "Transfer-Encoding: gzip\r\n\r\n",
];

pub struct Request {
    verb: &'static str,
    path: String,
    headers: Vec<(&'static str, Vec<u8>)>,
    body: Vec<u8>,
}

impl Request {
    pub fn post(path: &str, body: Vec<u8>) -> Self {
        Self { verb: "POST", path: path.into(), headers: vec![("Host", "localhost".into())], body }
    }

    pub fn get(path: &str) -> Self {
        Self { verb: "GET", ..Self::post(path, vec![]) }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Vec<u8>>) -> Self {
        self.headers.retain(|(other, _)| *other != name);
        self.headers.push((name, value.into()));
        self
    }

    fn framed(&self, framing: &str) -> Vec<u8> {
        let mut bytes = format!("{} {} HTTP/1.1\r\nConnection: close\r\n", self.verb, self.path).into_bytes();
        for (name, value) in &self.headers {
            bytes.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
        }
        [&bytes, framing.as_bytes(), &self.body].concat()
    }

    fn bytes(&self) -> Vec<u8> {
        self.framed(&format!("Content-Length: {}\r\n\r\n", self.body.len()))
    }

    /// Returns the status, or `closed`, and the body.
    pub fn send(&self, place: &Place) -> (String, Vec<u8>) {
        read(&place.dial().say(&self.bytes()).rest())
    }

    /// Sends it whole or broken, and returns the status. It must be safe to damage in any way.
    pub fn send_badly(mut self, dice: &mut Dice, place: &Place) -> String {
        let doubtful = |bytes: &[u8]| read(&place.dial().say(bytes).finish().rest()).0;
        let plain = |text: String| text.replace(['\r', '\n'], "");
        match dice.u8(..16) {
            0 => return doubtful(&dice.bytes()),
            1 | 2 => return doubtful(&dice.mangle(&self.bytes())),
            3 => return doubtful(&self.framed(dice.pick(FRAMINGS))),
            4 => {
                let bytes = self.bytes();
                place.dial().say(&bytes[..dice.usize(..bytes.len())]);
                return "abandoned".into();
            }
            5 => self.verb = dice.pick(&["GET", "HEAD", "POST", "PUT", "OPTIONS", "TRACE", "BREW"]),
            6 => self.path += &plain(dice.text()),
            7 | 8 => {
                let start: &[u8] = dice.pick(&[b"", b"", b"Bearer ", b"sha256=", b"\xff"]);
                self = self.with(dice.pick(HEADERS), [start, plain(dice.text()).as_bytes()].concat());
            }
            _ => {}
        }
        self.send(place).0
    }
}

fn read(response: &[u8]) -> (String, Vec<u8>) {
    let Some(end) = response.windows(4).position(|four| four == b"\r\n\r\n") else { return ("closed".into(), vec![]) };
    assert!(response.starts_with(b"HTTP/1.") && &response[9..12] != b"500", "{}", String::from_utf8_lossy(response));
    (String::from_utf8_lossy(&response[9..12]).into(), response[end + 4..].to_vec())
}

/// Connections that stay silent in the middle of a request, which must keep nobody else waiting.
pub fn loiterers(place: &Place, path: &str) -> Vec<impl Sized + use<>> {
    let bytes = Request::post(path, vec![b' '; 100]).bytes();
    let loiter = |length: usize| {
        let mut wire = place.dial();
        wire.say(&bytes[..length]);
        wire
    };
    [0, 3, 40, bytes.len() - 1].map(loiter).into()
}
