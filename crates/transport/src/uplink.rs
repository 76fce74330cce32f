//! Keeping the host on its relay, for ever, and serving the sessions that come through it.

use std::collections::HashMap;
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use palfrey_protocol::relay::{NAMEPLATE_CHARS, News, Roster, Ticket, Uplink};
use palfrey_protocol::service::Handler;
use palfrey_protocol::{Error, Result};
use palfrey_seal::{RESET, is_hello};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::carrier::{Carrier, Dialled, lost};
use crate::nats::{Message, Nats};
use crate::sealed;

const FIRST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// A connection that has lasted this long was a good one.
const STEADY: Duration = Duration::from_secs(10);
const SESSIONS: usize = 64;
/// The records that can wait for one session. Its task takes them long before, unless it waits to send.
const WAITING_RECORDS: usize = 96;
/// A revoked client hears so from its host, which it can trust, before the relay cuts it off.
const FAREWELL: Duration = Duration::from_millis(300);
/// How long the relay has to answer a roster before it is sent again.
const ROSTER_PATIENCE: Duration = Duration::from_secs(2);

type Uplinks = BoxStream<'static, Option<Uplink>>;

pub async fn keep(handler: impl Handler) {
    let (mut uplinks, mut wanted, mut failures) = (handler.uplinks(), None, 0);
    loop {
        let Some(uplink) = &mut wanted else {
            let Some(next) = uplinks.next().await else { return };
            wanted = next;
            continue;
        };
        let began = Instant::now();
        // Boxed, so that a host with no relay holds none of it.
        match Box::pin(stay(&handler, uplink, &mut uplinks)).await {
            Ok(next) => wanted = next,
            Err(error) => {
                handler.hear_of_relay(News::Lost(error.to_string()));
                failures = if began.elapsed() > STEADY { 0 } else { failures + 1 };
                // At random, so that a relay that comes back doesn't get all its hosts at once.
                let share = 0.5 + f64::from(palfrey_disk::random::<1>().unwrap_or_default()[0]) / 512.0;
                let delay = (FIRST_DELAY * (1 << failures.min(8))).min(LONGEST_DELAY).mul_f64(share);
                if let Ok(Some(next)) = tokio::time::timeout(delay, uplinks.next()).await {
                    wanted = next;
                }
            }
        }
    }
}

/// Returns what is wanted next, once that is not this relay.
async fn stay(handler: &impl Handler, uplink: &mut Uplink, uplinks: &mut Uplinks) -> Result<Option<Uplink>> {
    let (nats, (outbox, mut outgoing)) = (Nats::at_relay(&uplink.address, &uplink.ticket).await?, mpsc::channel(4));
    let mut link = Link { nats, ticket: uplink.ticket.clone(), sessions: HashMap::new(), outbox, asked: None, asks: 0 };
    ["up.*.*", "pair", "inbox.*"].iter().for_each(|rest| link.nats.subscribe(&link.ticket.subject(rest)));
    link.nats.publish(&link.ticket.subject("all"), None, Vec::new());
    let mut roster_due = Some(Instant::now());
    loop {
        link.nats.flush().await?;
        tokio::select! {
            message = link.nats.next() => if link.take(handler, message?).await? {
                roster_due = None;
            },
            Some((subject, record)) = outgoing.recv() => link.nats.publish(&subject, None, record),
            next = uplinks.next() => match next.flatten() {
                Some(next) if (&next.address, &next.ticket) == (&uplink.address, &link.ticket) => {
                    let is_shorter = uplink.roster.clients.iter().any(|client| !next.roster.clients.contains(client));
                    roster_due = Some(Instant::now() + if is_shorter { FAREWELL } else { Duration::ZERO });
                    (*uplink, link.asked) = (next, None);
                }
                other => return Ok(other),
            },
            () = tokio::time::sleep_until(roster_due.unwrap_or_else(Instant::now)), if roster_due.is_some() => {
                link.send_roster(&uplink.roster)?;
                roster_due = Some(Instant::now() + ROSTER_PATIENCE);
            }
        }
    }
}

/// Dropping it ends its sessions.
struct Link {
    nats: Nats<Dialled>,
    ticket: Ticket,
    /// By the subject that each one's records come on, with when the last did.
    sessions: HashMap<String, (mpsc::Sender<Bytes>, Instant)>,
    outbox: mpsc::Sender<(String, Vec<u8>)>,
    /// The roster that has yet to be answered, and the subject that its answer comes on.
    asked: Option<(Roster, String)>,
    asks: u64,
}

impl Link {
    fn send_roster(&mut self, roster: &Roster) -> Result<()> {
        self.asks += 1;
        let (_, inbox) =
            self.asked.get_or_insert_with(|| (roster.clone(), self.ticket.subject(&format!("inbox.{}", self.asks))));
        let roster = serde_json::to_vec(roster).map_err(Error::doing("encode the roster"))?;
        self.nats.publish(&self.ticket.subject("roster"), Some(inbox), roster);
        Ok(())
    }

    /// Returns whether it was the answer to the roster.
    async fn take(&mut self, handler: &impl Handler, Message { subject, reply, payload }: Message) -> Result<bool> {
        let Some(payload) = payload else { return Ok(false) };
        if let Some((roster, _)) = self.asked.take_if(|(_, inbox)| *inbox == subject) {
            handler.hear_of_relay(News::Heard(roster, serde_json::from_slice(&payload).map_err(lost)?));
            return Ok(true);
        }
        let rest = subject.strip_prefix(&self.ticket.subject("")).unwrap_or_default();
        match (rest.split('.').next(), reply, payload.split_at_checked(NAMEPLATE_CHARS)) {
            (Some("up"), ..) => self.take_record(handler, subject, payload),
            (Some("pair"), Some(reply), Some((nameplate, message))) => {
                let answer = handler.pair(String::from_utf8_lossy(nameplate).into(), message.into(), false).await;
                self.nats.publish(&reply, None, serde_json::to_vec(&answer).map_err(Error::doing("encode an answer"))?);
            }
            (Some("inbox"), ..) => {}
            _ => handler.count_dropped(),
        }
        Ok(false)
    }

    fn take_record(&mut self, handler: &impl Handler, subject: String, record: Bytes) {
        if let Some((session, heard)) = self.sessions.get_mut(&subject).filter(|(session, _)| !session.is_closed()) {
            *heard = Instant::now();
            return session.try_send(record).unwrap_or_else(|_| handler.count_dropped());
        }
        let down = subject.replacen(".up.", ".down.", 1);
        if !is_hello(&record) {
            handler.count_dropped();
            return self.nats.publish(&down, None, RESET.into());
        }
        self.sessions.retain(|_, (session, _)| !session.is_closed());
        let stalest =
            self.sessions.iter().min_by_key(|(_, (_, heard))| *heard).filter(|_| self.sessions.len() >= SESSIONS);
        if let Some(stalest) = stalest.map(|(subject, _)| subject.clone()) {
            self.sessions.remove(&stalest);
        }
        let (session, up) = mpsc::channel(WAITING_RECORDS);
        session.try_send(record).unwrap_or_else(|_| handler.count_dropped());
        self.sessions.insert(subject, (session, Instant::now()));
        tokio::spawn(sealed::serve(
            handler.clone(),
            Mailbox { outbox: self.outbox.clone(), down, up },
            std::future::pending(),
        ));
    }
}

struct Mailbox {
    outbox: mpsc::Sender<(String, Vec<u8>)>,
    down: String,
    up: mpsc::Receiver<Bytes>,
}

impl Carrier for Mailbox {
    async fn receive(&mut self) -> Option<Bytes> {
        self.up.recv().await
    }

    async fn send(&mut self, record: Vec<u8>) -> Result<()> {
        self.outbox.send((self.down.clone(), record)).await.map_err(lost)
    }
}
