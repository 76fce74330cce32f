//! When a usage limit ends, where an agent's CLI only says so in words.

use jiff::{Span, Timestamp, ZonedDateTime};
use palfrey_protocol::clip;

use crate::dates::{dates, first_at, time_of_day, words};

/// Reads such texts as "Try again at Jan 5th, 2027 6:05 PM", "resets 3pm (Europe/Berlin)" and "try again in 2 hours".
pub fn reset_in(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let lower = clip(message, 2000).to_lowercase();
    let rest = ["try again", "resets", "reset"].iter().find_map(|lead| lower.rsplit_once(lead))?.1;
    let (rest, named) = rest.split_once('(').unwrap_or((rest, ""));
    let zone = jiff::tz::TimeZone::get(named.split(')').next()?).unwrap_or_else(|_| now.time_zone().clone());
    let (now, mut words) = (now.with_time_zone(zone.clone()), words(rest));
    words.truncate(12);
    if words.first()? == "in" {
        let span = (2..=words.len()).rev().find_map(|end| words[1..end].join(" ").parse::<Span>().ok())?;
        return now.checked_add(span).ok().map(|then| then.timestamp());
    }
    let clock = |at: usize| (1..=2).rev().find_map(|count| time_of_day(&words.get(at..at + count)?.concat()));
    let (at, time) = (0..words.len()).find_map(|at| Some((at, clock(at)?)))?;
    let day = words[..at].join(" ");
    let days = match at {
        0 => vec![now.date(), now.date().tomorrow().ok()?],
        _ => [day.clone(), format!("{day} {}", now.year()), format!("{day} {}", now.year() + 1)]
            .map(|it| dates(&it))
            .concat(),
    };
    // A time is given to the minute, and may have come while the message was on its way.
    let earliest = now.timestamp() - jiff::SignedDuration::from_mins(5);
    days.into_iter().filter_map(|day| first_at(day.to_datetime(time), &zone)).find(|reset| *reset > earliest)
}
