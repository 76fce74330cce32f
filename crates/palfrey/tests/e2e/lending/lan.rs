//! The listener on the local network.

use std::io::{Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::time::Duration;

use serde_json::{Value, json};

use super::handset::Handset;
use crate::remote::phone::Phone;
use crate::support::{World, eventually, text};

fn open(host: &World) -> u16 {
    host.ok(&["settings", "set", "--lan", "true", "--lan-port", "0"]);
    host.ok(&["phone"])["lan"]["port"].as_u64().unwrap() as u16
}

fn status(port: u16, line: &str, token: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    let headers = format!("Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 0\r\nConnection: close");
    write!(stream, "{line} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response.split(' ').nth(1).unwrap().into()
}

#[test]
fn it_is_closed_until_the_owner_opens_it_and_then_has_only_health_and_the_channel() {
    let host = World::new();
    let mut phone = Handset::link(&host, &[]);
    assert_eq!([&host.ok(&["phone"])["lan"], &phone.attend()["lan"]], [&Value::Null; 2]);
    assert_eq!(host.rpc(&host.script_token(), "settings.update", json!({"lan": true})).code(), "forbidden");

    let (port, token) = (open(&host), host.browser_token());
    eventually("the phone to hear of it", || (phone.errands()["lan"]["port"] == port).then_some(()));
    assert_eq!(status(port, "GET /health", ""), "200");
    for line in ["GET /", "GET /ws", "POST /rpc/host.info", "POST /session", "POST /hook/x"] {
        assert_eq!(status(port, line, &token), "404", "{line}");
    }

    let mut invitation = host.ok(&["pair"]);
    invitation["address"] = format!("http://127.0.0.1:{port}").into();
    let near = Phone::take_up(&invitation);
    assert_eq!(near.ok("phone.get", json!({}))["lan"]["port"], port);
    let mut line = near.open().unwrap();
    host.ok(&["settings", "set", "--lan", "false"]);
    assert!(near.next(&mut line).is_err() && near.open().is_err());
}

#[test]
fn a_probe_is_answered_only_if_it_names_the_host() {
    let host = World::new();
    let (port, socket) = (open(&host), UdpSocket::bind("127.0.0.1:0").unwrap());
    let id = text(&Phone::pair(&host).ok("host.info", json!({}))["id"]).to_owned();
    for probe in ["palfrey? ".into(), "palfrey? another".into(), format!("palfrey? {id}")] {
        socket.send_to(probe.as_bytes(), ("127.0.0.1", port)).unwrap();
    }
    let mut heard = [0; 64];
    socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let length = socket.recv(&mut heard).unwrap();
    assert_eq!(heard[..length], *format!("palfrey! {id}").as_bytes());
    host.ok(&["stop"]);
    socket.set_nonblocking(true).unwrap();
    assert!(socket.recv(&mut heard).is_err());
}

#[test]
fn a_port_that_is_taken_is_said_and_the_rest_goes_on() {
    let (host, taken) = (World::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    host.output(&["settings", "set", "--lan", "true", "--lan-port", &port]);
    assert!(text(&host.ok(&["phone"])["lan_problem"]).contains(&port));
    assert_eq!(host.sh(0, "echo fine", &[])["result"], "fine");
}

#[test]
fn a_client_that_pairs_nearby_keeps_the_relays_address() {
    let relay = crate::remote::rig::Relay::start();
    let host = relay.host();
    let (port, mut invitation) = (open(&host), host.ok(&["pair"]));
    invitation["address"] = format!("http://127.0.0.1:{port}").into();
    let phone = Phone::take_up(&invitation);
    assert_eq!(phone.pairing.address, relay.url);
    phone.ok("host.info", json!({}));
}
