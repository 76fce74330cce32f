//! A client's end: pairing with a host, and a sealed line to it.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use palfrey_disk::{new_id, random};
use palfrey_protocol::relay::Ticket;
use palfrey_protocol::{Admission, Applicant, Code, Error, Presence, Result, ServerFrame};
use palfrey_seal::{Asking, Channel, Fault, Key, Opened, Opening, RESET, public_key};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout, timeout_at};

use crate::carrier::{Carrier, Dialled, lost};
use crate::fetch;
use crate::nats::{Message, Nats};

const FRAME_BYTES: usize = 32 << 20;
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a quiet line goes before it is asked whether it is whole: soon after a frame, and then now and again.
const SOON: Duration = Duration::from_secs(2);
const IDLE: Duration = Duration::from_secs(20);
const PAIRING_TRIES: usize = 3;

/// All that a client keeps of a host.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pairing {
    pub address: String,
    /// The client's own, in Base64.
    pub private_key: String,
    pub admission: Admission,
}

fn key(text: &str) -> Result<Key> {
    STANDARD
        .decode(text)
        .ok()
        .and_then(|key| key.try_into().ok())
        .ok_or_else(|| Error::invalid("A key of that pairing is damaged."))
}

/// It blocks.
pub fn pair(
    address: String,
    code: &palfrey_seal::Code,
    label: String,
    approval_key: Option<String>,
) -> Result<Pairing> {
    // The host answers a repeat as it did the first time.
    let post = |message: &[u8]| {
        let mut tries =
            std::iter::repeat_with(|| fetch::post(&address, &format!("/pair/{}", code.nameplate()), message));
        let settled = tries
            .by_ref()
            .take(PAIRING_TRIES - 1)
            .find(|it| !it.as_ref().is_err_and(|it| it.code == Code::Unavailable));
        settled.or_else(|| tries.next()).unwrap_or_else(|| Err(lost("no answer came")))
    };
    let forged = |_| Error::new(Code::Unauthorized, "The answer did not come from the host that has this code.");
    let (private, (asking, ask)) = (random()?, Asking::start(code));
    let applicant = Applicant { label, key: STANDARD.encode(public_key(&private)), approval_key };
    let applicant = serde_json::to_vec(&applicant).map_err(Error::doing("encode the client's keys"))?;
    let (proving, proof) = asking.prove(&post(&ask)?, &applicant).map_err(forged)?;
    let admission = serde_json::from_slice(&proving.finish(&post(&proof)?).map_err(forged)?);
    let mut admission: Admission = admission.map_err(Error::doing("understand the host"))?;
    Ok(Pairing {
        address: admission.address.take().unwrap_or(address),
        admission,
        private_key: STANDARD.encode(private),
    })
}

enum Way {
    Direct(Dialled),
    Relay { nats: Box<Nats<Dialled>>, up: String, down: String, is_host_away: bool },
}

impl Way {
    async fn open(Pairing { address, admission, .. }: &Pairing) -> Result<Self> {
        let Some(ticket) = admission.ticket.clone().map(Ticket::try_from).transpose()? else {
            return Dialled::open(address, "/sealed").await.map(Self::Direct);
        };
        let (mut nats, session) = (Box::new(Nats::at_relay(address, &ticket).await?), new_id()?);
        let [up, down] = ["up", "down"].map(|way| ticket.subject(&format!("{way}.{}.{session}", admission.client)));
        [&down, &ticket.subject("all")].iter().for_each(|subject| nats.subscribe(subject));
        Ok(Self::Relay { nats, up, down, is_host_away: false })
    }
}

impl Carrier for Way {
    async fn receive(&mut self) -> Option<Bytes> {
        match self {
            Self::Direct(socket) => socket.receive().await,
            Self::Relay { nats, down, is_host_away, .. } => {
                // Anything on `all` means that the host has come or gone, and has no sessions.
                let Message { subject, payload, .. } = nats.next().await.ok()?;
                *is_host_away = payload.is_none();
                payload.filter(|record| subject == *down && record != RESET)
            }
        }
    }

    async fn send(&mut self, record: Vec<u8>) -> Result<()> {
        match self {
            Self::Direct(socket) => socket.send(record).await,
            Self::Relay { nats, up, down, .. } => {
                // With a subject to reply on, NATS says at once when the host is not there.
                nats.publish(up, Some(down), record);
                nats.flush().await
            }
        }
    }
}

pub struct Line {
    way: Way,
    channel: Channel,
    /// Records that are yet to go, kept here so that [`Self::next`] can be dropped at any point.
    unsent: Vec<Vec<u8>>,
    deadline: Instant,
    has_pinged: bool,
}

impl Line {
    pub async fn open(pairing: &Pairing) -> Result<Self> {
        let (own, host) = (key(&pairing.private_key)?, key(&pairing.admission.key)?);
        let ((opening, hello), mut way) =
            (Opening::start(&own, &host).map_err(|_| lost("no keys"))?, Way::open(pairing).await?);
        way.send(hello).await?;
        let welcome = timeout(PATIENCE, way.receive()).await.ok().flatten();
        if matches!(way, Way::Relay { is_host_away: true, .. }) {
            return Err(away(pairing.clone()).await);
        }
        let channel = welcome.and_then(|welcome| opening.finish(&welcome, FRAME_BYTES).ok());
        let channel = channel.ok_or_else(|| lost("the host did not answer"))?;
        let mut line = Self { way, channel, unsent: Vec::new(), deadline: Instant::now() + SOON, has_pinged: false };
        match serde_json::from_slice(&line.next().await?).map_err(Error::doing("understand the host"))? {
            ServerFrame::Closing { error } => Err(error),
            _ => Ok(line),
        }
    }

    async fn flush(&mut self) -> Result<()> {
        while let Some(record) = self.unsent.first() {
            self.way.send(record.clone()).await?;
            self.unsent.remove(0);
        }
        Ok(())
    }

    pub async fn send(&mut self, frame: &[u8]) -> Result<()> {
        self.unsent.extend(self.channel.seal(frame));
        self.deadline = if self.has_pinged { self.deadline } else { Instant::now() + SOON };
        self.flush().await
    }

    pub async fn next(&mut self) -> Result<Vec<u8>> {
        loop {
            self.flush().await?;
            let record = match timeout_at(self.deadline, self.way.receive()).await {
                Ok(record) => record.ok_or_else(|| lost("the host or the relay closed it"))?,
                Err(_) if self.has_pinged => return Err(lost("the host stopped answering")),
                Err(_) => {
                    self.unsent.push(self.channel.ping());
                    (self.deadline, self.has_pinged) = (Instant::now() + 2 * PATIENCE, true);
                    continue;
                }
            };
            match self.channel.open(&record) {
                Ok(Opened { frame, reply }) => {
                    self.unsent.extend(reply);
                    let is_pong = std::mem::take(&mut self.has_pinged) && frame.is_none();
                    self.deadline = Instant::now() + if is_pong { IDLE } else { SOON };
                    if let Some(frame) = frame {
                        return Ok(frame);
                    }
                }
                Err(Fault::Junk) => {}
                Err(Fault::Broken) => return Err(lost("a record is missing")),
            }
        }
    }

    pub async fn close(mut self) {
        self.unsent.push(self.channel.bye());
        let _ = timeout(SOON, self.flush()).await;
    }
}

async fn away(Pairing { address, admission: Admission { name, ticket, .. }, .. }: Pairing) -> Error {
    let asked = move || fetch::post_for_json::<Presence>(&address, "/presence", ticket.unwrap_or_default().as_bytes());
    let presence = tokio::task::spawn_blocking(asked).await.ok().and_then(Result::ok);
    let seen = presence.and_then(|it| it.last_seen).map(|time| {
        time.0
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime(" It was last seen at %Y-%m-%d %H:%M %Z.")
            .to_string()
    });
    Error::new(Code::Unavailable, format!("{name} is offline.{}", seen.unwrap_or_default()))
        .hint("If it has since been enrolled with another token, pair again.")
}
