//! Pairing and the sealed channel, straight to the daemon.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use palfrey_seal::{Asking, Channel, Code, Opening, RESET};
use palfrey_transport::dial::Pairing;
use serde_json::json;

use super::calls::Calls;
use super::dice::Dice;
use super::frames::{self, Carrier, Socket};
use super::host::Host;
use super::http::Request;
use super::storm::storm;
use super::wire::Place;
use crate::remote::phone::Phone;
use crate::support::text;

pub fn pair(host: &Host) -> Pairing {
    let mut invitation = host.ok("clients.invite", json!({}));
    // With the LAN open, it would be this machine's address there.
    if !text(&invitation["address"]).starts_with("http://127.0.0.1:") {
        invitation["address"] = host.ok("host.info", json!({}))["url"].clone();
    }
    Phone::take_up(&invitation).pairing
}

pub fn hello(pairing: &Pairing) -> (Opening, Vec<u8>) {
    let key = |text: &str| BASE64_STANDARD.decode(text).unwrap().try_into().unwrap();
    Opening::start(&key(&pairing.private_key), &key(&pairing.admission.key)).unwrap()
}

/// A client's end, which unlike the real one will send anything.
pub struct Line<C> {
    pub carrier: C,
    channel: Channel,
}

impl<C: Carrier> Line<C> {
    pub fn open(mut carrier: C, pairing: &Pairing) -> Self {
        let (opening, hello) = hello(pairing);
        carrier.send(&hello);
        let channel = opening.finish(&carrier.receive().unwrap(), usize::MAX).unwrap();
        let mut line = Self { carrier, channel };
        assert_eq!(line.receive().unwrap(), br#"{"type":"welcome"}"#);
        line
    }

    /// Sends a bad record or a bad frame, and names what became of it. None if it ended the session.
    pub fn send_badly(&mut self, dice: &mut Dice, calls: &Calls) -> Option<String> {
        if !dice.one_in(4) {
            return frames::outcome(self, &frames::bad_frame(dice, calls));
        }
        let ping = self.channel.ping();
        let mut record = if dice.one_in(4) { dice.bytes() } else { dice.mangle(&ping) };
        record.truncate(60_000);
        self.carrier.send(&record);
        // Without the real one, the next record shows that one is missing.
        if !dice.one_in(30) {
            self.carrier.send(&ping);
        }
        frames::call(self, "nothing").map(|_| "forged".into())
    }
}

impl<C: Carrier> Carrier for Line<C> {
    fn send(&mut self, frame: &[u8]) {
        for record in self.channel.seal(frame) {
            self.carrier.send(&record);
        }
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        loop {
            let opened = self.channel.open(&self.carrier.receive().filter(|record| record != RESET)?).unwrap();
            opened.reply.iter().for_each(|reply| self.carrier.send(reply));
            if let Some(frame) = opened.frame {
                return Some(frame).filter(|frame| !frame.starts_with(br#"{"type":"closing""#));
            }
        }
    }
}

pub fn call(host: &Host, carrier: impl Carrier, pairing: &Pairing) {
    host.is_well(&frames::call(&mut Line::open(carrier, pairing), "host.info").unwrap()["result"]);
}

pub fn bad_hello(dice: &mut Dice, place: &Place, pairing: &Pairing) -> String {
    let mut socket = Socket::open(place, "/sealed");
    match dice.u8(..4) {
        0 => return socket.wreck(dice),
        1 => socket.send(&dice.bytes()),
        _ => socket.send(&dice.mangle(&hello(pairing).1)),
    }
    socket.receive().map_or("refused", |_| "welcomed").into()
}

/// An open pairing code's path, with a first step and a proof for some other code.
#[derive(Default)]
pub struct Invited {
    path: String,
    steps: Vec<Vec<u8>>,
    uses: u32,
}

impl Invited {
    /// Five wrong proofs void a code, so now and then there is a new one. A relay takes two a second.
    pub fn bad_step(&mut self, dice: &mut Dice, host: &Host) -> Request {
        if self.uses.is_multiple_of(500) {
            let code = Code::parse(text(&host.ok("clients.invite", json!({}))["code"])).unwrap();
            let (asking, ask) = Asking::start(&Code::from_random([0; 10]));
            self.path = format!("/pair/{}", code.nameplate());
            let (_, share) = Request::post(&self.path, ask.clone()).send(&host.port);
            self.steps = vec![ask, asking.prove(&share, b"{}").unwrap().1];
        }
        self.uses += 1;
        let step = dice.pick(&self.steps);
        Request::post(&self.path, if dice.one_in(4) { dice.bytes() } else { dice.mangle(&step) })
    }
}

#[test]
fn pairing() {
    let (host, mut invited) = (Host::start(), Invited::default());
    let bad = |dice: &mut Dice| invited.bad_step(dice, &host).send(&host.port).0;
    let good = || host.is_well(&host.ok("host.info", json!({})));
    storm("pairing", &[&host.daemon], bad, good).shows(&["200", "400", "401"]);
    call(&host, Socket::open(&host.port, "/sealed"), &pair(&host));
}

#[test]
fn the_channel_before_its_handshake() {
    let host = Host::start();
    let pairing = pair(&host);
    let good = || call(&host, Socket::open(&host.port, "/sealed"), &pairing);
    let tally = storm("sealed, before hello", &[&host.daemon], |dice| bad_hello(dice, &host.port, &pairing), good);
    assert!(host.dropped_records() > tally.of("refused") * 9 / 10);
}

#[test]
fn the_channel_of_a_paired_client() {
    let host = Host::start();
    let (calls, pairing, mut kept) = (host.calls(), pair(&host), None);
    let open = || Socket::open(&host.port, "/sealed");
    let bad = |dice: &mut Dice| {
        let mut line = kept.take().unwrap_or_else(|| Line::open(open(), &pairing));
        if dice.one_in(50) {
            return line.carrier.wreck(dice);
        }
        let outcome = line.send_badly(dice, &calls);
        kept = outcome.is_some().then_some(line);
        outcome.unwrap_or("closed".into())
    };
    let tally = storm("sealed, after hello", &[&host.daemon], bad, || call(&host, open(), &pairing));
    tally.shows(&["done", "invalid", "not-found", "streamed", "forged", "closed"]);
    assert!(host.dropped_records() >= tally.of("dropped") + tally.of("forged"));
}
