//! The relay's port and its admin socket, and a host's inbox behind it.

use std::time::Instant;

use palfrey_protocol::relay::{Ticket, Token};
use palfrey_transport::dial::Pairing;
use serde_json::{Value, json};

use super::dice::Dice;
use super::frames::{Carrier, Socket};
use super::host::Host;
use super::http::{Request, loiterers};
use super::sealed::{self, Invited, Line};
use super::storm::{Subject, storm};
use super::wire::Place;
use crate::remote::rig::Relay;

struct Rig {
    host: Host,
    relay: Relay,
    subject: Subject,
    port: Place,
    pairing: Pairing,
    /// The paired client's.
    ticket: Ticket,
}

impl Rig {
    fn start() -> Self {
        let (relay, host) = (Relay::start(), Host::start());
        let subject = Subject::cap("relay", relay.info()["pid"].as_i64().unwrap() as i32, relay.log());
        host.ok("host.remote", json!({ "token": relay.token() }));
        host.world.wait_for_relay(true);
        let port = Place::Crowded(relay.listens_at().rsplit(':').next().unwrap().parse().unwrap());
        let pairing = sealed::pair(&host);
        let ticket = pairing.admission.ticket.clone().unwrap().try_into().unwrap();
        Self { host, relay, subject, port, pairing, ticket }
    }

    fn mailbox(&self) -> Mailbox {
        let mut mailbox = Mailbox { nats: Nats::open(&self.port, &self.ticket), up: String::new() };
        let down = self.ticket.subject(&format!("down.{}.*", self.pairing.admission.client));
        mailbox.nats.socket.send(format!("SUB {down} 1\r\n").as_bytes());
        mailbox.begin(self);
        mailbox
    }

    /// The good request, which needs all of the relay and the host.
    fn call(&self) {
        sealed::call(&self.host, self.mailbox(), &self.pairing);
    }

    fn dropped(&self) -> u64 {
        self.relay.info()["dropped"].as_u64().unwrap()
    }
}

struct Nats {
    socket: Socket,
    unread: Vec<u8>,
}

impl Nats {
    fn open(port: &Place, ticket: &Ticket) -> Self {
        let mut nats = Self { socket: Socket::open(port, "/nats"), unread: vec![] };
        nats.socket.send(format!("CONNECT {}\r\n", json!({ "auth_token": ticket })).as_bytes());
        assert_eq!(nats.ping().unwrap(), "passed");
        nats
    }

    /// A line, and any payload that it announces.
    fn next(&mut self) -> Option<(String, Vec<u8>)> {
        loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line = String::from_utf8_lossy(&self.unread[..end]).trim_end().to_owned();
                let has_payload = line.starts_with("MSG ") || line.starts_with("HMSG ");
                let size = has_payload.then(|| line.rsplit(' ').next().unwrap().parse::<usize>().unwrap());
                let whole = end + 1 + size.map_or(0, |size| size + 2);
                if self.unread.len() >= whole {
                    let rest = self.unread.split_off(whole);
                    let op = std::mem::replace(&mut self.unread, rest);
                    if line != "PING" {
                        return Some((line, op[end + 1..][..size.unwrap_or(0)].to_vec()));
                    }
                    self.socket.send(b"PONG\r\n");
                    continue;
                }
            }
            self.unread.extend(self.socket.receive()?);
        }
    }

    /// Says whether NATS took what was sent before. None if the connection has ended.
    fn ping(&mut self) -> Option<&'static str> {
        self.socket.send(b"PING\r\n");
        let mut outcome = "passed";
        loop {
            match self.next()?.0 {
                line if line == "PONG" => return Some(outcome),
                line if line.starts_with("-ERR") => outcome = "denied",
                _ => {}
            }
        }
    }
}

fn publish(subjects: &str, payload: &[u8]) -> Vec<u8> {
    [format!("PUB {subjects} {}\r\n", payload.len()).as_bytes(), payload, b"\r\n"].concat()
}

/// A client's way to its host, for one session after another.
struct Mailbox {
    nats: Nats,
    up: String,
}

impl Mailbox {
    fn begin(&mut self, rig: &Rig) {
        self.up = rig.ticket.subject(&format!("up.{}.{}", rig.pairing.admission.client, uuid::Uuid::new_v4().simple()));
    }
}

impl Carrier for Mailbox {
    fn send(&mut self, record: &[u8]) {
        self.nats.socket.send(&publish(&self.up, record));
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        let down = self.up.replacen(".up.", ".down.", 1);
        std::iter::from_fn(|| self.nats.next()).find(|(line, _)| line.contains(&down)).map(|(_, record)| record)
    }
}

#[test]
fn a_hosts_inbox() {
    let rig = Rig::start();
    let (calls, mut stranger, mut kept) = (rig.host.calls(), rig.mailbox(), None);
    let bad = |dice: &mut Dice| {
        if dice.one_in(4) {
            let mut record = if dice.bool() { dice.bytes() } else { dice.mangle(&sealed::hello(&rig.pairing).1) };
            record.truncate(60_000);
            stranger.begin(&rig);
            stranger.send(&record);
            if palfrey_seal::is_hello(&record) {
                // It gets no answer, and only shows in the host's count.
                return stranger.nats.ping().map(|_| "bad hello".into()).unwrap();
            }
            assert_eq!(stranger.receive().unwrap(), palfrey_seal::RESET);
            return "reset".into();
        }
        let mut line = kept.take().unwrap_or_else(|| Line::open(rig.mailbox(), &rig.pairing));
        let outcome = line.send_badly(dice, &calls);
        kept = outcome.is_some().then_some(line);
        outcome.unwrap_or("closed".into())
    };
    let tally = storm("host's inbox", &[&rig.host.daemon, &rig.subject], bad, || rig.call());
    tally.shows(&["done", "invalid", "not-found", "streamed", "forged", "bad hello", "reset"]);
    let junk = ["dropped", "forged", "reset"].map(|outcome| tally.of(outcome)).iter().sum::<u64>();
    assert!(rig.host.dropped_records() >= junk + tally.of("bad hello") / 2);
}

#[test]
fn its_routes() {
    let (rig, mut invited) = (Rig::start(), Invited::default());
    let ticket = String::from(rig.ticket.clone());
    let bad = |dice: &mut Dice| {
        let request = match dice.u8(..8) {
            0 | 1 => Request::post("/enrol", dice.instead_of(json!({ "secret": "none", "nonce": "once" }))),
            2 | 3 => Request::post("/presence", dice.mangle(ticket.as_bytes())),
            4 => invited.bad_step(dice, &rig.host),
            5 => Request::post("/pair/AAAA", dice.bytes()),
            _ => Request::get(dice.pick(&["/", "/assets/", "/health", "/nats"])),
        };
        request.send_badly(dice, &rig.port)
    };
    let good = || {
        let _waiting = loiterers(&rig.port, "/enrol");
        rig.call();
    };
    storm("relay's routes", &[&rig.subject, &rig.host.daemon], bad, good).shows(&["200", "400", "401", "404", "405"]);
}

#[test]
fn its_websocket() {
    let rig = Rig::start();
    let enrolment = json!({ "secret": Token::parse(&rig.relay.token()).unwrap().secret, "nonce": "0123456789abcdef" });
    let (_, ticket) = Request::post("/enrol", enrolment.to_string().into()).send(&rig.port);
    let ticket: Ticket = serde_json::from_slice(&ticket).unwrap();
    let (began, mut rosters, mut kept) = (Instant::now(), 0, None);
    let bad = |dice: &mut Dice| {
        if dice.bool() {
            let mut socket = Socket::open(&rig.port, "/nats");
            if dice.one_in(4) {
                return socket.wreck(dice);
            }
            let hello = dice.instead_of(json!({ "auth_token": "box.client.mac" }));
            socket.send(&[b"CONNECT ", &hello[..], b"\r\n"].concat());
            while socket.receive().is_some() {}
            return "refused".into();
        }
        // This is a second host, gone bad.
        let mut nats = kept.take().unwrap_or_else(|| Nats::open(&rig.port, &ticket));
        let roster = json!({ "clients": ["one"], "invited": { "nameplate": "AAAA", "client": "two" } });
        let (roster, payload) = (dice.instead_of(roster), dice.bytes());
        let whole = match dice.u8(..12) {
            0 => return nats.socket.wreck(dice),
            1 | 2 => {
                let good = dice.pick(&["PUB a.b 2\r\nhi\r\n", "PUB a 65536\r\n", "SUB a.* 1\r\n", "UNSUB 1 2\r\n"]);
                nats.socket.send(&dice.mangle(good.as_bytes()));
                nats.socket.leave();
                return "mangled".into();
            }
            3 => format!("{} {}\r\n", dice.pick(&["SUB", "UNSUB", "CONNECT", "HPUB"]), dice.text()).into(),
            4 | 5 => format!("SUB {} {}\r\n", dice.pick(&[">", "palfrey.*.up.>", "*.*"]), dice.u16(..)).into(),
            6 | 7 => publish(&rig.ticket.subject(dice.pick(&["roster", "pair", "all", "inbox.1"])), &payload),
            // The relay slows a host that sends more than two rosters a second.
            8 | 9 if rosters < 40 + 2 * began.elapsed().as_secs() => {
                rosters += 1;
                publish(&format!("{} {}", ticket.subject("roster"), ticket.subject("inbox.1")), &roster)
            }
            _ => publish(&ticket.subject(dice.pick(&["all", "down.a.b", "down..", "*"])), &payload),
        };
        nats.socket.send(&whole);
        let outcome = nats.ping();
        kept = outcome.is_some().then_some(nats);
        outcome.unwrap_or("closed").into()
    };
    let tally = storm("relay's WebSocket", &[&rig.subject, &rig.host.daemon], bad, || rig.call());
    tally.shows(&["refused", "passed", "denied", "closed"]);
    assert!(rig.dropped() >= tally.of("refused"));
}

#[test]
fn its_admin_socket() {
    let rig = Rig::start();
    let place = Place::Socket(rig.relay.world.palfrey_home.join("data/relay/relay.sock"));
    let bad = |dice: &mut Dice| {
        let mut wire = place.dial();
        wire.say(&dice.bytes());
        if dice.one_in(4) {
            return "abandoned".into();
        }
        // It reads nothing, and tells whoever connects how the relay stands.
        assert_eq!(serde_json::from_slice::<Value>(&wire.rest()).unwrap()["nats_connected"], true);
        "answered".into()
    };
    storm("relay's admin socket", &[&rig.subject], bad, || rig.call()).shows(&["answered"]);
}
