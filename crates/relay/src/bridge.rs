//! A WebSocket that speaks NATS. The relay takes the ticket from its first line, and then passes on only what a host or
//! a client has need of, at their rate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket};
use bytes::BytesMut;
use futures_util::{SinkExt, StreamExt};
use palfrey_protocol::limits::RECORD_BYTES;
use palfrey_protocol::relay::Ticket;
use palfrey_transport::nats::{Op, is_subject};
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use crate::limits::{Rate, Seat};
use crate::nats::Stream;
use crate::state::Relay;

const PATIENCE: Duration = Duration::from_secs(10);
const HELLO_BYTES: usize = 4096;
/// A host's old connection can linger after it has moved. Its clients have one for each tab and terminal.
const HOST_CONNECTIONS: usize = 8;
const CLIENT_CONNECTIONS: usize = 48;
/// What each line counts as, so that a flood of empty messages is limited too.
const LINE_BYTES: usize = 256;
const REFUSED: &str = "Authorization Violation";

#[derive(Deserialize)]
struct Hello {
    auth_token: Ticket,
}

/// Returns its ticket, and what it sent after that line.
async fn greet(socket: &mut WebSocket) -> Option<(Ticket, Vec<u8>)> {
    let info = json!({ "server_id": "palfrey", "version": "2.9.0", "proto": 1, "headers": true, "auth_required": true, "max_payload": RECORD_BYTES });
    socket.send(Message::binary(format!("INFO {info}\r\n"))).await.ok()?;
    let mut said = Vec::new();
    while !said.contains(&b'\n') && said.len() < HELLO_BYTES {
        said.extend(data(socket.recv().await?.ok()?)?);
    }
    let rest = said.split_off(said.iter().position(|&byte| byte == b'\n')? + 1);
    Some((serde_json::from_slice::<Hello>(said.strip_prefix(b"CONNECT")?).ok()?.auth_token, rest))
}

/// None at the end.
fn data(message: Message) -> Option<Bytes> {
    match message {
        Message::Close(_) => None,
        Message::Ping(_) | Message::Pong(_) => Some(Bytes::new()),
        message => Some(message.into_data()),
    }
}

async fn refuse(mut socket: WebSocket, why: &str) {
    let _ = timeout(PATIENCE, socket.send(Message::binary(format!("-ERR '{why}'\r\n")))).await;
}

pub async fn serve(relay: Arc<Relay>, mut socket: WebSocket, stranger: Seat) {
    let greeted = timeout(PATIENCE, greet(&mut socket)).await.ok().flatten();
    let Some((ticket, early)) = greeted.filter(|(ticket, _)| relay.registry().honours(ticket) == Ok(true)) else {
        relay.count_dropped();
        return refuse(socket, REFUSED).await;
    };
    let is_host = ticket.client.is_none();
    let (seats, most) = if is_host { (&relay.hosts, HOST_CONNECTIONS) } else { (&relay.clients, CLIENT_CONNECTIONS) };
    let Some(seat) = seats.take(&ticket.mailbox, most) else {
        return refuse(socket, "maximum connections exceeded").await;
    };
    drop(stranger);
    match relay.cluster.dial(Some(&ticket)).await {
        Ok(nats) => tokio::select! {
            _ = pass(&relay, &ticket, &mut socket, nats, early) => {}
            () = relay.revoked(&ticket) => refuse(socket, REFUSED).await,
        },
        Err(error) => tracing::warn!("{error}"),
    }
    drop(seat);
    if is_host {
        relay.host_left(&ticket.mailbox);
    }
}

/// No second `CONNECT`, no headers, and nothing that NATS could read another way.
fn is_allowed(line: &str) -> bool {
    let is_number = |text: &str| (1..10).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    match Vec::from_iter(line.split(' '))[..] {
        ["PING" | "PONG"] => true,
        ["PUB", subject, size] => is_subject(subject) && is_number(size),
        ["PUB", subject, reply, size] => is_subject(subject) && is_subject(reply) && is_number(size),
        ["SUB", subject, id] => is_subject(&subject.replace(['*', '>'], "x")) && is_number(id),
        ["UNSUB", ref numbers @ ..] => numbers.iter().all(|number| is_number(number)),
        _ => false,
    }
}

/// Until either end has gone.
async fn pass(
    relay: &Relay,
    ticket: &Ticket,
    socket: &mut WebSocket,
    nats: Box<dyn Stream>,
    early: Vec<u8>,
) -> Option<()> {
    let rate = if ticket.client.is_none() { &relay.host_rate } else { &relay.client_rate };
    let pay = async |rate: &Rate, amount: usize| {
        let wait = rate.take(&ticket.mailbox, amount, Instant::now());
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    };
    let for_desk = ["roster", "answer"].map(|rest| format!("PUB {}", ticket.subject(rest)));
    let ((mut to_socket, mut from_socket), (mut from_nats, mut to_nats)) = (socket.split(), tokio::io::split(nats));
    let up = async {
        let mut unread = BytesMut::from(&*early);
        loop {
            let op = match Op::take(&mut unread) {
                Ok(Some(op)) if is_allowed(&op.line) => op,
                Ok(None) => {
                    unread.extend_from_slice(&data(from_socket.next().await?.ok()?)?);
                    pay(rate, LINE_BYTES).await;
                    continue;
                }
                _ => {
                    relay.count_dropped();
                    return None;
                }
            };
            let mut bytes = Vec::new();
            op.write(&mut bytes);
            pay(rate, bytes.len() + LINE_BYTES).await;
            // An answer that was asked for is free, or strangers who try a code could have all of a host's traffic slowed.
            let is_asked_for = || op.line.split(' ').nth(1).is_some_and(|subject| relay.desk.awaits(subject));
            if ticket.client.is_none() && for_desk.iter().any(|start| op.line.starts_with(start)) && !is_asked_for() {
                pay(&relay.desk_rate, 1).await;
            }
            to_nats.write_all(&bytes).await.and(to_nats.flush().await).ok()?;
        }
    };
    let down = async {
        // A connection that only waits holds little, and one that carries a file soon has more.
        let mut size = 1024;
        loop {
            let mut bytes = Vec::with_capacity(size);
            let read = from_nats.read_buf(&mut bytes).await.ok().filter(|read| *read > 0)?;
            size = (4 * read).clamp(1024, RECORD_BYTES);
            if bytes.starts_with(b"-ERR") {
                relay.count_dropped();
            }
            pay(rate, read).await;
            timeout(6 * PATIENCE, to_socket.send(Message::binary(bytes))).await.ok()?.ok()?;
        }
    };
    tokio::select! {
        ended = up => ended,
        ended = down => ended,
    }
}
