//! What the linked client lends, what it is asked to do, and the account of that. `docs/phone-protocol.md` has the rules.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Client, Error, Notice, PhoneRequest, RunId, TaskId, Time};

/// What the owner switches on, for one host, on the phone itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Capability {
    Location,
    Contacts,
    Calendar,
    SmsSend,
    Email,
    Alarm,
    Battery,
    Ringer,
    SmsRead,
    Notifications,
}

impl Capability {
    pub fn label(self) -> &'static str {
        const LABELS: [&str; 10] = [
            "Location",
            "Contacts",
            "Calendar",
            "Send SMS",
            "Email drafts",
            "Alarm",
            "Battery",
            "Ringer",
            "Incoming SMS",
            "Notifications",
        ];
        LABELS[self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Platform {
    Android,
    /// It answers only while the app is open, and what would act becomes a draft.
    Browser,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    pub platform: Platform,
    /// Those that are switched on for this host, and that the system has granted.
    pub capabilities: Vec<Capability>,
    /// The country by which a number with no country code is read, such as `DE`.
    pub region: Option<String>,
}

/// All that a client needs to know now. Each one replaces the one before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Errands {
    pub linked: bool,
    /// The open requests, oldest first. One stays until it is answered or has expired.
    pub requests: Vec<Errand>,
    /// For the Android app, which has no push service: the latest notices that still stand.
    pub notices: Vec<Notice>,
    /// The host's LAN listener, if it is on.
    pub lan: Option<Lan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Errand {
    pub id: String,
    /// The title of the run that asks.
    pub title: String,
    #[serde(flatten)]
    pub request: PhoneRequest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Lan {
    pub port: u16,
    /// Private IPv4 addresses, as they are now.
    pub addresses: Vec<String>,
}

/// Leave to act on a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Taken {
    /// The client may start to act only within this long of asking, by a clock that counts sleep.
    pub within_ms: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum PhoneAnswer {
    Done {
        #[ts(type = "Record<string, unknown>")]
        result: serde_json::Map<String, Value>,
    },
    /// The owner has been offered a draft, and nothing has been sent or saved.
    Drafted,
    SwitchedOff,
    /// It certainly didn't happen.
    Failed {
        message: String,
    },
    /// It may have happened.
    Unknown,
}

/// An SMS or a notification that came to the phone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PhoneEvent {
    /// From 1, rising, for each pairing. The host takes each number once.
    pub seq: u64,
    pub at: Time,
    #[serde(flatten)]
    pub news: PhoneNews,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum PhoneNews {
    Sms {
        sender: String,
        body: String,
    },
    Notification {
        package: String,
        app: String,
        title: String,
        text: String,
    },
    /// The phone's own queue was full, and dropped this many of each.
    Overflow {
        sms: u32,
        notifications: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PhoneInfo {
    /// The linked client.
    pub client: Option<Client>,
    /// What it last said that it lends.
    pub offer: Option<Offer>,
    pub connected: bool,
    pub lan: Option<Lan>,
    /// Why the LAN listener is not open, though it is switched on.
    pub lan_problem: Option<String>,
}

/// One call of a phone tool. It holds nothing that the phone answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PhoneUse {
    pub id: String,
    pub run_id: RunId,
    pub task_id: TaskId,
    pub title: String,
    pub tool: String,
    /// What it does, as in "send an SMS to +12025550123", and the agent's own words in that.
    pub deed: String,
    pub details: String,
    pub state: PhoneState,
    pub error: Option<Error>,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum PhoneState {
    /// For an earlier call of its run.
    Waiting,
    Asking,
    /// The phone has yet to take it.
    Offered,
    Taken,
    Done,
    Drafted,
    /// It was the same as an earlier call, whose answer it got.
    Repeated,
    Failed,
    Unknown,
}

impl PhoneState {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Asking | Self::Offered | Self::Taken)
    }
}
