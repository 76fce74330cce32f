//! The one handler that stands behind every transport.

use std::pin::Pin;
use std::time::Duration;

use futures_core::Stream;
use serde_json::Value;

use crate::relay::{Enrolment, News, Ticket, Uplink};
use crate::rpc::{Credential, Redeem};
use crate::{Entry, Errands, Error, FeedItem, HostId, Notice, Principal, Result, RunId, Subscription, TaskId};

/// Pages that are read only as fast as the client takes them. An error is the last item.
pub type Pages<T> = Pin<Box<dyn Stream<Item = Result<Vec<T>>> + Send>>;

pub struct Request {
    pub method: String,
    pub params: Value,
    /// Repeating a mutating request under one id gives its first result again.
    pub id: Option<String>,
}

/// A call of a task's webhook or of Linear's, from anyone.
pub struct Delivery {
    pub task: TaskId,
    /// What the caller gave as the secret itself, and as a hex HMAC-SHA256 of the body.
    pub secrets: Vec<String>,
    pub signature: Option<String>,
    /// The sender's id for it, which a repeat shares.
    pub id: Option<String>,
    /// None if it is too large.
    pub body: Option<Vec<u8>>,
}

/// A transport proves nothing about a caller. It passes the token on, and the handler decides.
pub trait Handler: Clone + Send + Sync + 'static {
    fn authenticate(&self, token: &str) -> Result<Principal>;
    fn redeem(&self, link: Redeem) -> Result<Credential>;
    fn call(&self, who: Principal, request: Request) -> impl Future<Output = Result<Value>> + Send;
    /// Returns once the event is on the disk.
    fn deliver(&self, delivery: Delivery) -> impl Future<Output = Result<()>> + Send;
    fn feed(&self, who: &Principal, after: u64) -> Pages<FeedItem>;
    fn watch(&self, who: &Principal, run: RunId, after: u64) -> Pages<Entry>;
    fn attend(&self, who: &Principal) -> Pages<Errands>;
    /// Ends when this caller's credential is revoked.
    fn revoked(&self, who: Principal) -> impl Future<Output = ()> + Send;

    /// The origin of the owner's tunnel.
    fn tunnel(&self) -> Option<String>;
    /// Answers one message of a pairing.
    fn pair(&self, nameplate: String, message: Vec<u8>, by_lan: bool) -> impl Future<Output = Result<Vec<u8>>> + Send;
    /// The private key of the sealed channel.
    fn channel_key(&self) -> [u8; 32];
    /// The paired client that has this public key.
    fn recognise(&self, key: [u8; 32]) -> impl Future<Output = Result<Principal>> + Send;
    /// Notes that a client has shown itself to be there now, which a repeated handshake doesn't.
    fn seen(&self, who: &Principal);
    fn count_dropped(&self);
    /// How to be on a relay: now, and again each time that it should be tried afresh.
    fn uplinks(&self) -> Pin<Box<dyn Stream<Item = Option<Uplink>> + Send>>;
    fn hear_of_relay(&self, news: News);
    /// The port to listen at on the LAN, if any: now, and each time that the owner sets it.
    fn lan_ports(&self) -> Pin<Box<dyn Stream<Item = Option<u16>> + Send>>;
    /// Hears the port that was opened, or why none was.
    fn hear_of_lan(&self, opened: Result<Option<u16>, String>);
    fn id(&self) -> &HostId;
}

/// The calls that a host makes by itself. Each blocks.
pub struct Outside {
    pub enrol: fn(address: &str, &Enrolment) -> Result<Ticket>,
    pub push: fn(&Subscription, contact: Option<&str>, &Notice) -> Result<(), Unsent>,
    pub post: Post,
}

/// Sends JSON to an API, with this value as the `Authorization` header.
pub type Post = fn(url: &str, key: &str, body: &str, patience: Duration) -> Result<Answer, Silence>;

pub struct Answer {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Vec<u8>,
}

/// Why a request has no answer.
pub enum Silence {
    /// None of it left this machine.
    Unsent(String),
    Lost(String),
}

#[derive(Clone)]
pub enum Unsent {
    /// The subscription has expired.
    Gone,
    /// With the wait that the service asked for.
    ForNow(Error, Option<Duration>),
    Refused(Error),
}
