//! Making garbage from a seed.
//!
//! No text made here has a slash, so as a path it stays in or next to the scratch folder that it starts from. None
//! names a command or a grant. `calls` deals with the fields that are addresses.

use std::ops::{Deref, DerefMut};

use serde_json::{Value, json};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "", " ", "\0", "\n", "\r\n", "\t", ".", "..", "~", "-", "--help", "-1", "*", "**", "{a,{b,", "[", "[z-a]", "\\", "\"",
    "'", "%", "%00", "%ff", "_", "\" OR 1", "NEAR(", "^", ":", "=", "é", "İ", "ß", "🐎", "\u{202e}", "\u{feff}", "\u{2028}",
    "\x1b[31m", "e\u{301}", "null", "NaN", "AAAA", "18446744073709551615", "9223372036854775807", "-9223372036854775808",
    "99999999999999999999999", "0 0 30 2 *", "0 0 L 13 *", "60 24 0 0 8", "0 0 1 1 5#9", "@yearly", "@never",
    "9999-12-30T22:00:00Z", "9999-12-31T23:59:59", "-009999-01-02T02:00:00Z", "0000-01-01T00:00", "2027-02-30T25:61",
    "1970-01-01T00:00:00+25:59", "UTC", "R9",
];
#[rustfmt::skip]
const SCRAPS: &[&[u8]] = &[
    b"\0", b"\xff", b"\xc0\x80", b"\xed\xa0\x80", b"\xf0\x9f", b"\\ud800", b"\\u0000", b"\"", b"\\", b"{", b"}", b"[", b"]",
    b",", b":", b" ", b"\r\n", b"%", b"-", b"1e999", b"99999999999999999999", b"null",
];

pub struct Dice {
    rng: fastrand::Rng,
    /// Megabytes are slow to parse, so a long storm has about as many of them as a short one.
    huge_odds: u64,
}

impl Deref for Dice {
    type Target = fastrand::Rng;

    fn deref(&self) -> &fastrand::Rng {
        &self.rng
    }
}

impl DerefMut for Dice {
    fn deref_mut(&mut self) -> &mut fastrand::Rng {
        &mut self.rng
    }
}

impl Dice {
    pub fn new(seed: u64, count: u64) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed), huge_odds: (count / 20).max(200) }
    }

    pub fn one_in(&mut self, odds: u64) -> bool {
        self.u64(..odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.usize(..all.len())].clone()
    }

    /// Mostly small, and otherwise at the edge of one of the limits.
    fn size(&mut self) -> usize {
        let odds = self.huge_odds;
        let edge = match () {
            () if self.one_in(odds) => self.pick(&[256 << 10, 1 << 20, 4 << 20]),
            () if self.one_in(20) => self.pick(&[200, 1024, 4096, 16 << 10, 64 << 10]),
            () => return self.usize(..80),
        };
        edge + self.usize(..3) - 1
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        let size = self.size();
        let mut bytes = vec![0; size.min(512)];
        self.fill(&mut bytes);
        bytes = bytes.repeat(size.div_ceil(512));
        bytes.truncate(size);
        bytes
    }

    pub fn text(&mut self) -> String {
        match self.u8(..4) {
            0 => {
                let unit = self.pick(&["x", "é", "🐎", "x ", "{", "*"]);
                "y".repeat(self.usize(..2)) + &unit.repeat(self.size() / unit.len())
            }
            1 => (0..self.u8(2..5)).map(|_| self.pick(WORDS)).collect(),
            _ => self.pick(WORDS).into(),
        }
    }

    fn number(&mut self) -> Value {
        let bits = self.pick(&[0, 1, 8, 16, 31, 32, 53, 63, 64]);
        match self.u8(..8) {
            0 => self.pick(&[-1, i32::MIN.into(), i64::MIN]).into(),
            1 => self.pick(&[0.5, -0.0, 1e308, -1e308, 5e-324]).into(),
            _ => (u64::MAX.checked_shr(64 - bits).unwrap_or(0)).saturating_add(self.u64(..2)).into(),
        }
    }

    fn value(&mut self) -> Value {
        match self.u8(..7) {
            0 => Value::Null,
            1 => self.bool().into(),
            2 => self.number(),
            3 => self.text().into(),
            4 => (0..self.u8(..3)).map(|_| self.value()).collect(),
            5 => json!({ self.text(): self.value() }),
            _ => (0..self.pick(&[2, 120, 130])).fold(json!({}), |inner, _| Value::Array(vec![inner])),
        }
    }

    /// Makes some part of it extreme, of the wrong type, missing or unknown.
    pub fn spoil(&mut self, value: &mut Value) {
        let (roll, at) = (self.u8(..10), self.usize(..));
        match value {
            _ if roll == 0 => *value = self.value(),
            Value::Object(fields) if roll == 1 || fields.is_empty() => drop(fields.insert(self.text(), self.value())),
            Value::Object(fields) => {
                let name = fields.keys().nth(at % fields.len()).unwrap().clone();
                if roll == 2 { drop(fields.remove(&name)) } else { self.spoil(&mut fields[&name]) }
            }
            Value::Array(items) if items.is_empty() => items.push(self.value()),
            Value::Array(items) if roll < 3 && items.len() == 1 && items[0].to_string().len() < 200 => {
                *items = vec![items[0].clone(); self.pick(&[0, 2, 21, 201, 1001])];
            }
            Value::Array(items) => self.spoil(items.iter_mut().next_back().unwrap()),
            Value::String(text) if roll < 3 => *text += &self.text(),
            Value::String(text) => *text = self.text(),
            Value::Number(_) => *value = self.number(),
            Value::Bool(_) | Value::Null => *value = self.value(),
        }
    }

    /// Damages it byte by byte. What is given must have no path or address in it.
    pub fn mangle(&mut self, whole: &[u8]) -> Vec<u8> {
        let mut bytes = whole.to_vec();
        for _ in 0..self.u8(1..4) {
            let at = self.usize(..=bytes.len());
            let end = self.usize(at..=bytes.len().min(at + 16));
            match self.u8(..6) {
                0 if at < bytes.len() => bytes[at] ^= 1 << self.u8(..8),
                1 => bytes.truncate(at),
                2 => drop(bytes.drain(at..end)),
                3 => drop(bytes.splice(at..at, bytes[at..end].repeat(self.usize(1..40)))),
                _ => drop(bytes.splice(at..at, self.pick(SCRAPS).iter().copied())),
            }
        }
        bytes
    }

    /// Something to send in place of this JSON, which like that of [`Self::mangle`] has no path or address.
    pub fn instead_of(&mut self, mut good: Value) -> Vec<u8> {
        match self.u8(..8) {
            0 => self.bytes(),
            1 => self.pick(&["[", "{\"a\":", "{\"params\":["]).repeat(self.size() / 4 + 130).into(),
            2..5 => self.mangle(good.to_string().as_bytes()),
            _ => {
                self.spoil(&mut good);
                good.to_string().into()
            }
        }
    }
}

/// Ends it with its only newline.
pub fn line(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
    bytes.push(b'\n');
    bytes
}
