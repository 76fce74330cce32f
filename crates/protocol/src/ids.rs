//! Ids and times.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
        pub struct $name(pub String);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

id!(
    /// Names a task. In a request, a unique prefix is enough.
    TaskId
);
id!(
    /// Names a run. In a request, a unique prefix is enough.
    RunId
);
id!(
    /// Names a client. In a request, a unique prefix is enough.
    ClientId
);
id!(
    /// Names a work item. In a request, a unique prefix is enough.
    WorkId
);
id!(
    /// Names the plan of an external write. In a request, a unique prefix is enough.
    PlanId
);
id!(
    /// Names a host. It follows from the host's key.
    HostId
);

/// The id that always follows from these bytes, so that a repeat finds what the first made.
pub fn derived_id(source: impl AsRef<[u8]>) -> String {
    palfrey_proof::keys::digest(source)[..10].to_owned()
}

impl TaskId {
    /// Whether it has the form of the ids that Palfrey makes, which are safe in a path.
    pub fn is_whole(&self) -> bool {
        self.0.len() == 10 && self.0.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase())
    }
}

/// An instant, written as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Time(#[ts(type = "string")] pub jiff::Timestamp);

impl Time {
    /// The present, to the millisecond.
    pub fn now() -> Self {
        let now = jiff::Timestamp::now();
        Self(jiff::Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now))
    }
}
