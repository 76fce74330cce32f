//! Dates and lengths of time, as people write them.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use palfrey_protocol::{Error, Result, clip};

const EXAMPLE: &str = "Write it as 2027-04-20 09:00.";

#[derive(Clone, Copy, PartialEq)]
pub enum Once {
    /// In the schedule's time zone.
    Local(DateTime),
    Exact(Timestamp),
}

impl Once {
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let shown = clip(typed, 80);
        let refuse = |why: &str| Error::invalid(format!("{shown:?} {why}.")).hint(EXAMPLE);
        if let Some(exact) = typed.parse().ok().or(jiff::fmt::rfc2822::parse(typed).ok().map(|it| it.timestamp())) {
            return Ok(Self::Exact(exact));
        }
        let has_time = |local: &DateTime| local.time() != Time::midnight() || typed.contains([':', 'T']);
        if let Some(local) = typed.parse().ok().filter(|local| has_time(local) && !typed.contains('[')) {
            return Ok(Self::Local(local));
        }
        let words = words(shown);
        let in_utc = words.last().is_some_and(|last| last == "utc" || last == "gmt");
        let words = &words[..words.len() - usize::from(in_utc)];
        let read = |date: &[String], time: &[String]| Some((dates(&date.join(" ")), time_of_day(&time.concat())?));
        // The time can come first or last, or before the year.
        let spans = (0..words.len()).flat_map(|from| (from + 1..=words.len()).map(move |to| (from, to)));
        let mut readings =
            spans.filter_map(|(from, to)| read(&[&words[..from], &words[to..]].concat(), &words[from..to]));
        let Some((dates, time)) = readings.find(|(dates, _)| !dates.is_empty()) else {
            let is_zoned = words.split_last().is_some_and(|(last, rest)| {
                last.len() <= 4 && last.chars().all(char::is_alphabetic) && Self::parse(&rest.join(" ")).is_ok()
            });
            return Err(refuse(match dates(&words.join(" ")).is_empty() {
                true if is_zoned => "ends in a zone's short name, which can mean several: give the task's zone apart",
                true => "is not a real date with a year and a time, in a form that Palfrey reads",
                false => "has no time of day",
            }));
        };
        let [date] = dates[..] else { return Err(refuse("could have its day or its month first")) };
        let mut named = shown.split(|letter: char| !letter.is_alphabetic()).filter_map(weekday);
        if named.any(|weekday| weekday != date.weekday()) {
            return Err(refuse(&format!("names the wrong day: that date is a {}", date.strftime("%A"))));
        }
        let local = date.to_datetime(time);
        Ok(first_at(local, &TimeZone::UTC).filter(|_| in_utc).map_or(Self::Local(local), Self::Exact))
    }

    pub fn at(self, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Local(local) => first_at(local, zone),
            Self::Exact(exact) => Some(exact),
        }
    }

    pub fn spelled(self) -> String {
        match self {
            Self::Local(local) if local.second() == 0 => local.strftime("%Y-%m-%dT%H:%M").to_string(),
            Self::Local(local) => local.to_string(),
            Self::Exact(exact) => exact.to_string(),
        }
    }
}

/// A time that the clocks skip comes at the end of the gap, and one that they repeat comes the first time.
pub fn first_at(local: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    let placed = zone.to_ambiguous_timestamp(local);
    let earlier = placed.earlier().ok()?;
    match placed.offset() {
        AmbiguousOffset::Gap { .. } => zone.following(earlier).next().map(|change| change.timestamp()),
        _ => Some(earlier),
    }
}

/// In lower case, without weekdays, fillers and the endings of ordinals.
pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm");
    let words = text.split(|letter: char| letter.is_whitespace() || letter == ',').map(|word| {
        let word = word.trim_end_matches('.');
        let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
        number.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(if word == "sept" { "sep" } else { word })
    });
    words.filter(|word| !["", "at", "on", "of"].contains(word) && weekday(word).is_none()).map(str::to_owned).collect()
}

fn weekday(word: &str) -> Option<Weekday> {
    ["%a", "%A"].iter().find_map(|form| jiff::fmt::strtime::parse(form, word).ok()?.weekday())
}

/// Every date that the text could mean.
pub fn dates(text: &str) -> Vec<Date> {
    #[rustfmt::skip]
    const FORMS: &[&str] = &[
        "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y",
        "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y",
    ];
    let read = FORMS.iter().filter_map(|form| Date::strptime(form, text).ok());
    let mut found: Vec<_> = read.filter(|date| date.year() >= 1970).collect();
    found.dedup();
    found
}

pub fn time_of_day(text: &str) -> Option<Time> {
    let text = if text == "noon" { "12:00" } else { text };
    ["%H.%M", "%I:%M%p", "%I:%M:%S%p", "%I%p", "%H:%M", "%H:%M:%S"]
        .iter()
        .find_map(|form| Time::strptime(form, text).ok())
}

/// The instant that a typed date means in this zone.
pub fn moment(typed: &str, zone: &TimeZone) -> Result<palfrey_protocol::Time> {
    let found = Once::parse(typed)?.at(zone).ok_or_else(|| Error::invalid("That date is too far off.").hint(EXAMPLE));
    found.map(palfrey_protocol::Time)
}

/// The seconds in a text such as `90s` or `1h 30m`.
pub fn length(typed: &str) -> Result<u32> {
    let span = if typed.trim() == "0" { Some(Span::new()) } else { typed.trim().to_lowercase().parse().ok() };
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let whole = duration.filter(|duration| duration.subsec_nanos() == 0);
    whole.and_then(|duration| duration.as_secs().try_into().ok()).ok_or_else(|| {
        Error::invalid(format!("{:?} is not a length of time.", clip(typed, 80)))
            .hint("Give it in whole seconds or more, with its unit, such as 90s, 30m or 2h.")
    })
}

pub fn length_in_words(seconds: u32) -> String {
    format!("{:#}", SignedDuration::from_secs(seconds.into()))
}
