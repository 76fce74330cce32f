//! What the relay itself does over NATS: taking hosts' rosters, and carrying a pairing to the host that has its code.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use palfrey_disk::new_id;
use palfrey_protocol::limits::{PAIRED_CLIENTS, PAIRING_SECONDS};
use palfrey_protocol::relay::{Invited, NAMEPLATE_CHARS, Roster, Ticket, is_name, subject};
use palfrey_protocol::{Code, Error, Result};
use palfrey_transport::nats::{Message, Nats};
use tokio::sync::{mpsc, oneshot};

use crate::limits::lock;
use crate::nats::Direct;
use crate::state::Relay;

const PATIENCE: Duration = Duration::from_secs(4);
const RETRY: Duration = Duration::from_millis(250);
const UNSENT: usize = 4096;

/// A subject, the one to reply on, and a payload.
type Letter = (String, Option<String>, Vec<u8>);

pub struct Desk {
    outbox: mpsc::Sender<Letter>,
    /// By the subject that each one's answer comes on.
    asked: Mutex<HashMap<String, oneshot::Sender<Option<Bytes>>>>,
    is_connected: AtomicBool,
}

impl Desk {
    pub fn new() -> (Self, mpsc::Receiver<Letter>) {
        let (outbox, unsent) = mpsc::channel(UNSENT);
        (Self { outbox, asked: Mutex::default(), is_connected: AtomicBool::new(true) }, unsent)
    }

    pub fn is_connected(&self) -> bool {
        self.is_connected.load(Ordering::Relaxed)
    }

    pub fn awaits(&self, subject: &str) -> bool {
        lock(&self.asked).contains_key(subject)
    }

    /// With NATS away for long it is lost, which all who wait for one allow for.
    pub fn publish(&self, subject: String, reply: Option<String>, payload: Vec<u8>) {
        let _ = self.outbox.try_send((subject, reply, payload));
    }
}

/// Keeps the relay's own connection, for ever.
pub async fn keep(relay: Arc<Relay>, first: Nats<Direct>, mut unsent: mpsc::Receiver<Letter>) {
    let mut connected = Ok(first);
    loop {
        if let Ok(nats) = connected {
            relay.desk.is_connected.store(true, Ordering::Relaxed);
            let Err(error) = attend(&relay, nats, &mut unsent).await;
            relay.desk.is_connected.store(false, Ordering::Relaxed);
            tracing::warn!("NATS: {error}");
        }
        tokio::time::sleep(RETRY).await;
        connected = relay.cluster.connect().await;
    }
}

async fn attend(
    relay: &Relay,
    mut nats: Nats<Direct>,
    unsent: &mut mpsc::Receiver<Letter>,
) -> Result<std::convert::Infallible> {
    ["roster", "answer.*"].iter().for_each(|rest| nats.subscribe(&subject("*", rest)));
    loop {
        nats.flush().await?;
        tokio::select! {
            message = nats.next() => hear(relay, message?),
            Some((subject, reply, payload)) = unsent.recv() => nats.publish(&subject, reply.as_deref(), payload),
        }
    }
}

fn hear(relay: &Relay, Message { subject: on, reply, payload }: Message) {
    if let Some(asker) = lock(&relay.desk.asked).remove(&on) {
        return drop(asker.send(payload));
    }
    let mailbox = on.split('.').nth(1).unwrap_or_default();
    // It may be the host of another relay on the same cluster.
    if on != subject(mailbox, "roster") || !relay.hosts.has(mailbox) {
        return;
    }
    // NATS doesn't check a reply's subject, and the relay may write to any.
    let reply = reply.filter(|reply| reply.starts_with(&subject(mailbox, "inbox.")));
    match reply.zip(payload.and_then(|roster| serde_json::from_slice(&roster).ok())) {
        Some((reply, roster)) => {
            relay.desk.publish(reply, None, serde_json::to_vec(&take(relay, mailbox, roster)).unwrap_or_default())
        }
        None => relay.count_dropped(),
    }
}

fn take(relay: &Relay, mailbox: &str, Roster { clients, invited }: Roster) -> Result<Option<Ticket>> {
    let all =
        Vec::from_iter(clients.iter().chain(invited.iter().map(|it| &it.client).filter(|it| !clients.contains(it))));
    let is_odd = invited.as_ref().is_some_and(|it| it.nameplate.len() != NAMEPLATE_CHARS);
    if all.len() > PAIRED_CLIENTS + 1 || is_odd || !all.iter().all(|client| is_name(&client.0)) {
        return Err(Error::invalid("The relay can't take that list of clients."));
    }
    relay.registry().set_clients(mailbox, &all)?;
    relay.recheck(Some(mailbox));

    let (mut nameplates, now) = (lock(&relay.nameplates), Instant::now());
    nameplates.retain(|_, (owner, lapses)| owner != mailbox && *lapses > now);
    let Some(Invited { nameplate, client }) = invited else { return Ok(None) };
    if nameplates.contains_key(&nameplate) {
        return Err(Error::new(Code::Conflict, "Another host has a code that starts the same.").hint("Make another."));
    }
    nameplates.insert(nameplate, (mailbox.to_owned(), now + Duration::from_secs(PAIRING_SECONDS.into())));
    relay.registry().ticket(mailbox, Some(&client))
}

pub async fn pair(relay: &Relay, nameplate: &str, message: &[u8]) -> Result<Vec<u8>> {
    let found = lock(&relay.nameplates).get(nameplate).cloned().filter(|(_, lapses)| *lapses > Instant::now());
    let (mailbox, _) = found.ok_or_else(|| {
        Error::new(Code::NotFound, "No host on this relay has that code. It may have been used, or have lapsed.")
            .hint("Check it, or make a new one with `palfrey pair` on the host.")
    })?;
    let (inbox, (asker, answer)) = (subject(&mailbox, &format!("answer.{}", new_id()?)), oneshot::channel());
    lock(&relay.desk.asked).retain(|_, asker| !asker.is_closed());
    lock(&relay.desk.asked).insert(inbox.clone(), asker);
    relay.desk.publish(subject(&mailbox, "pair"), Some(inbox), [nameplate.as_bytes(), message].concat());
    let answer = tokio::time::timeout(PATIENCE, answer).await.ok().and_then(|answer| answer.ok()?);
    let answer = answer.and_then(|answer| serde_json::from_slice(&answer).ok());
    answer.unwrap_or_else(|| Err(Error::new(Code::Unavailable, "The host that has that code does not answer.")))
}
