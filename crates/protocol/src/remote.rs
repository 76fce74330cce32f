//! Reaching a host from elsewhere: its route, pairing and push.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClientId, HostId, RunId, TaskId, Time, WorkId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RemoteInfo {
    pub kind: RemoteKind,
    /// The origin that clients dial.
    pub address: String,
    /// The origin that pairing links open, if it is another.
    pub app: Option<String>,
    /// The host's id in the relay's list. Its clients' tickets are for that one.
    pub mailbox: Option<String>,
    /// Null while the relay is out of reach, and for a tunnel, of which the host can't tell.
    pub connected_since: Option<Time>,
    /// Why the last try at the relay failed.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RemoteKind {
    Relay,
    Tunnel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Invitation {
    pub code: String,
    pub address: String,
    /// `APP/#pair=CODE`, with `&at=ADDRESS` if the app is served from another origin.
    pub link: String,
    /// The link as a QR code with no margin: a text for each row, with `1` for a dark square and `0` for a light one.
    pub qr: Vec<String>,
    /// The id that the client will have.
    pub client: ClientId,
    pub expires_at: Time,
}

/// What a client says of itself as it pairs. Keys are Base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Applicant {
    pub label: String,
    /// X25519, for the channel.
    pub key: String,
    /// Ed25519. A client with none can't approve.
    pub approval_key: Option<String>,
}

/// The host's answer to an `Applicant`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Admission {
    pub host: HostId,
    pub name: String,
    pub key: String,
    pub client: ClientId,
    /// The client's credential at the relay. Null when the address leads straight to the host.
    pub ticket: Option<String>,
    /// The host's relay or tunnel, for a client that paired over the local network. It is the address to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub address: Option<String>,
}

/// A relay's word on a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Presence {
    pub online: bool,
    pub last_seen: Option<Time>,
}

/// A browser's push subscription. Its keys are Base64url with no padding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Subscription {
    pub endpoint: String,
    pub p256dh: String,
    pub auth: String,
    /// The private half, `d`, of the VAPID key that it was made with. The browser makes one for all of its hosts.
    pub vapid_key: String,
    /// The app's origin, which is the VAPID subject unless it is a local name.
    pub origin: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PushState {
    /// Null once the push service has said that it expired.
    pub endpoint: Option<String>,
    /// Why the last push failed.
    pub problem: Option<String>,
}

/// What a push carries. Its title and body may be an agent's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Notice {
    pub host: HostId,
    pub kind: NoticeKind,
    pub title: String,
    pub body: String,
    /// A later notice with the same host and subject replaces this one.
    pub subject: String,
    pub about: About,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    NeedsInput,
    Confirmation,
    Approval,
    Blocked,
    Report,
    Finished,
    Failed,
    /// The agent's `notify`.
    Note,
    Alert,
    Test,
}

/// What a tap opens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum About {
    Run { id: RunId },
    Work { project: PathBuf, id: WorkId },
    Task { id: TaskId },
    Host,
}
