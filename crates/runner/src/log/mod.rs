//! A run's append-only event log: `events.jsonl`, an entry a line, and `bodies`, which holds long texts end to end.
//!
//! Lines are short and their numbers have no gaps, so any place in the log is found by bisection, with no index.

mod read;
mod write;

use palfrey_protocol::Event;
pub use read::Reader;
pub use write::Writer;

const EVENTS: &str = "events.jsonl";
const BODIES: &str = "bodies";

/// Whether the event changes what the daemon stores about its run. These reach the disk before anyone hears of them.
pub fn is_milestone(event: &Event) -> bool {
    matches!(
        event,
        Event::Message { .. }
            | Event::TurnStarted { .. }
            | Event::Notification { .. }
            | Event::PhoneCall { .. }
            | Event::PhoneResult { .. }
            | Event::PasswordCall { .. }
            | Event::Session { .. }
            | Event::TurnEnded { .. }
            | Event::Work { .. }
            | Event::Status { .. }
    )
}

#[cfg(test)]
mod tests;
