//! The daemon's port, its WebSocket, the CLI's socket and the listener on the local network.

use std::net::UdpSocket;

use serde_json::{Value, json};

use super::calls;
use super::dice::Dice;
use super::frames::{self, Carrier, Socket};
use super::host::Host;
use super::http::{Request, loiterers};
use super::sealed::{self, Invited};
use super::storm::storm;
use super::wire::{PATIENCE, Place};
use crate::support::text;

fn storm_routes(listener: &str, host: &Host, place: &Place) {
    let (calls, tokens) = (host.calls(), [host.key.clone(), host.key.clone(), host.world.script_token()]);
    let hooked = json!({ "prompt": "Hello", "confirm": true, "triggers": { "webhook": true } });
    let task = host.ok("task.create", hooked)["id"].clone();
    let (hook, secret) =
        (format!("/hook/{}", text(&task)), host.ok("task.webhook", json!({ "id": task }))["secret"].clone());
    let bad = |dice: &mut Dice| {
        let bearer = format!("Bearer {}", dice.pick(&tokens));
        let rpc = |method, body| Request::post(&format!("/rpc/{method}"), body).with("Authorization", bearer);
        let request = match dice.u8(..20) {
            0..7 => {
                let (method, params) = calls.next(dice);
                return rpc(method, params.to_string().into()).send(place).0;
            }
            7..14 => {
                let (method, params) = calls::harmless(dice);
                rpc(method, dice.instead_of(params))
            }
            14 => Request::post(&hook, dice.bytes()).with("Authorization", format!("Bearer {}", text(&secret))),
            15 => Request::post(dice.pick(&[&hook, "/hook/linear", "/hook/x/y", "/pair/AAAA"]), dice.bytes()),
            16 => Request::post("/session", dice.instead_of(json!({ "code": "none", "label": "A browser" }))),
            _ => Request::get(dice.pick(&["/", "/assets/", "/manifest.webmanifest", "/health", "/ws", "/sealed"])),
        };
        request.send_badly(dice, place)
    };
    let good = || {
        let _waiting = loiterers(place, &hook);
        host.is_well(&host.ok_at(place, "host.info", json!({})));
    };
    storm(listener, &[&host.daemon], bad, good).shows(&["200", "202", "400", "401", "403", "404", "405", "409"]);
}

#[test]
fn the_port() {
    let host = Host::start();
    storm_routes("HTTP port", &host, &host.port);
}

#[test]
fn the_clis_socket() {
    let host = Host::start();
    storm_routes("CLI's socket", &host, &Place::Socket(host.world.palfrey_home.join("data/daemon.sock")));
}

fn greeted(host: &Host) -> Socket {
    let mut socket = Socket::open(&host.port, "/ws");
    socket.send(json!({ "type": "hello", "token": host.key }).to_string().as_bytes());
    assert_eq!(socket.receive().unwrap(), br#"{"type":"welcome"}"#);
    socket
}

fn call_on_a_socket(host: &Host) {
    host.is_well(&frames::call(&mut greeted(host), "host.info").unwrap()["result"]);
}

#[test]
fn the_websocket_before_hello() {
    let host = Host::start();
    let bad = |dice: &mut Dice| {
        let mut socket = Socket::open(&host.port, "/ws");
        if dice.one_in(3) {
            return socket.wreck(dice);
        }
        socket.send(&dice.instead_of(json!({ "type": "hello", "token": "none" })));
        socket.receive().map_or("closed".into(), |frame| {
            text(&serde_json::from_slice::<Value>(&frame).unwrap()["error"]["code"]).to_owned()
        })
    };
    storm("WebSocket, before hello", &[&host.daemon], bad, || call_on_a_socket(&host))
        .shows(&["invalid", "unauthorized"]);
}

#[test]
fn the_websocket_after_hello() {
    let host = Host::start();
    let (calls, mut kept) = (host.calls(), None);
    let bad = |dice: &mut Dice| {
        let mut socket = kept.take().unwrap_or_else(|| greeted(&host));
        if dice.one_in(20) {
            return socket.wreck(dice);
        }
        let outcome = frames::outcome(&mut socket, &frames::bad_frame(dice, &calls));
        kept = outcome.is_some().then_some(socket);
        outcome.unwrap_or("closed".into())
    };
    let tally = storm("WebSocket, after hello", &[&host.daemon], bad, || call_on_a_socket(&host));
    tally.shows(&["done", "invalid", "not-found", "streamed", "closed"]);
}

fn open_lan(host: &Host) -> u16 {
    host.world.ok(&["settings", "set", "--lan", "true", "--lan-port", "0"]);
    host.world.ok(&["phone"])["lan"]["port"].as_u64().unwrap() as u16
}

#[test]
fn the_lan_port() {
    let host = Host::start();
    let place = Place::Port(open_lan(&host));
    let (pairing, mut invited) = (sealed::pair(&host), Invited::default());
    let bad = |dice: &mut Dice| match dice.u8(..3) {
        0 => sealed::bad_hello(dice, &place, &pairing),
        1 => invited.bad_step(dice, &host).send_badly(dice, &place),
        _ => Request::get(dice.pick(&["/", "/health", "/sealed"])).send_badly(dice, &place),
    };
    let good = || {
        let _waiting = loiterers(&place, "/pair/AAAA");
        sealed::call(&host, Socket::open(&place, "/sealed"), &pairing);
    };
    let tally = storm("LAN port", &[&host.daemon], bad, good);
    tally.shows(&["200", "400", "404", "refused"]);
    assert!(host.dropped_records() > tally.of("refused") / 2);
}

#[test]
fn the_lan_probe() {
    let (host, socket) = (Host::start(), UdpSocket::bind("127.0.0.1:0").unwrap());
    socket.connect(("127.0.0.1", open_lan(&host))).and(socket.set_read_timeout(Some(PATIENCE))).unwrap();
    let id = host.ok("host.info", json!({}))["id"].clone();
    let question = format!("palfrey? {}", text(&id)).into_bytes();
    let good = || {
        let mut heard = [0; 64];
        let length = socket.send(&question).and_then(|_| socket.recv(&mut heard)).unwrap();
        assert_eq!(heard[..length], *format!("palfrey! {}", text(&id)).as_bytes());
    };
    let bad = |dice: &mut Dice| {
        let mut probe = if dice.bool() { dice.bytes() } else { dice.mangle(&question) };
        probe.truncate(65_000);
        probe.extend((probe == question).then_some(0));
        socket.send(&probe).unwrap();
        // Each is read before the next is sent, or the kernel would drop some.
        good();
        "ignored".into()
    };
    storm("LAN probe", &[&host.daemon], bad, good);
}
