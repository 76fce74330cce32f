//! The values that only calls carry: pages, chunks and other results.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Client, ClientId, Entry, Error, Run, WorkSummary};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RunFilter {
    /// `queued` and `running`.
    Working,
    /// `needs-confirmation`, `needs-input` and `limited`.
    Waiting,
    Unread,
}

/// How many items a page may have, given a request's `limit`.
pub fn page_limit(limit: Option<u32>) -> crate::Result<usize> {
    match limit {
        Some(0) => Err(crate::Error::invalid("A page's limit must be at least 1.")),
        limit => Ok(limit.map_or(50, |limit| crate::limits::PAGE_ITEMS.min(limit as usize))),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page, or null on the last.
    pub next: Option<String>,
}

impl<T> Page<T> {
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Done {
    pub ok: bool,
}

pub const DONE: Done = Done { ok: true };

/// A run, and where to pick up its streams so as to miss nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunView {
    #[serde(flatten)]
    pub run: Run,
    /// The number of the run's last event that this state accounts for.
    pub last_seq: u64,
    /// The number of the latest change on the feed.
    pub feed_seq: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct EventPage {
    pub items: Vec<Entry>,
    /// The number of the transcript's last event. The first is always 1.
    pub last_seq: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Pending {
    /// The `message` event with this number replaces it.
    pub number: u32,
    pub text: String,
    /// An abort took it back, so it will never be sent.
    pub withdrawn: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Chunk {
    /// Base64.
    pub data: String,
    /// Of the whole, in bytes.
    pub size: u64,
    /// The `offset` of the next chunk, or null on the last.
    pub next: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ProofChunk {
    #[serde(flatten)]
    pub chunk: Chunk,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FileInfo {
    /// From the run's folder.
    pub path: String,
    pub size: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkPage {
    #[serde(flatten)]
    pub page: Page<WorkSummary>,
    /// One for each repository whose items are left out, because its journal can't be used.
    pub faults: Vec<Error>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Output {
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Link {
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ClientPage {
    #[serde(flatten)]
    pub page: Page<Client>,
    /// The client that asked.
    pub caller: Option<ClientId>,
    /// The one for which a pairing code is open.
    pub invited: Option<ClientId>,
}

/// The token is shown this once; the host keeps only its hash.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Credential {
    #[serde(flatten)]
    pub client: Client,
    pub token: String,
}

/// The body of `POST /session`, which trades a one-time link's code for a browser's `Credential`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Redeem {
    pub code: String,
    pub label: String,
}
