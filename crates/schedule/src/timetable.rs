//! A task's whole schedule as one series of slots.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use palfrey_protocol::limits::{PAGE_ITEMS, SCHEDULE_ENTRIES};
use palfrey_protocol::{Code, Error, Preview, Result, Schedule, Time, clip};

use crate::cron::Repeat;
use crate::dates::Once;

pub struct Timetable {
    repeats: Vec<Repeat>,
    once: Vec<Timestamp>,
    zone: TimeZone,
}

/// The zone of this name, or else the host's.
pub fn zone(name: Option<&str>, host: &TimeZone) -> Result<TimeZone> {
    let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) else { return Ok(host.clone()) };
    TimeZone::get(&name.replace(' ', "_")).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        Error::invalid(format!("There is no time zone {:?}.", clip(name, 80)))
            .hint("Give a name such as Europe/Berlin or America/New_York.")
    })
}

impl Timetable {
    pub fn of(schedule: &Schedule, host: &TimeZone) -> Result<Self> {
        let zone = zone(schedule.zone.as_deref(), host)?;
        let repeats = schedule.crons.iter().map(|cron| Repeat::parse(cron)).collect::<Result<_>>()?;
        let once =
            schedule.times.iter().map(|time| crate::moment(time, &zone).map(|it| it.0)).collect::<Result<_>>()?;
        Ok(Self { repeats, once, zone })
    }

    /// Entries that fall on one instant make one slot.
    pub fn after(&self, time: Time) -> Option<Time> {
        // Cron's search starts from a whole second.
        let whole = Timestamp::from_second(time.0.as_second()).ok()?;
        let repeats = self.repeats.iter().filter_map(|repeat| repeat.after(whole, &self.zone));
        repeats.chain(self.once.iter().copied().filter(|once| *once > time.0)).min().map(Time)
    }

    pub fn slots_after(&self, time: Time) -> impl Iterator<Item = Time> {
        std::iter::successors(self.after(time), |slot| self.after(*slot))
    }

    pub fn words(&self) -> Vec<String> {
        let once = self.once.iter().map(|once| {
            let local = once.to_zoned_datetime(self.zone.clone());
            let seconds = if local.second() == 0 { String::new() } else { format!(":{:02}", local.second()) };
            format!("Once, on {}{seconds}", local.strftime("%A %-d %B %Y at %H:%M"))
        });
        self.repeats.iter().map(Repeat::words).chain(once).collect()
    }
}

/// The schedule as it is saved, in one spelling and with its zone named. Only the dates of `before` may have passed.
pub fn settle(given: &Schedule, before: &Schedule, now: Time, host: &TimeZone) -> Result<Schedule> {
    if given.crons.len() + given.times.len() > SCHEDULE_ENTRIES {
        return Err(Error::new(Code::TooLarge, format!("A schedule can have at most {SCHEDULE_ENTRIES} entries.")));
    }
    let zone = zone(given.zone.as_deref(), host)?;
    let (mut crons, mut times) = (Vec::new(), Vec::new());
    for typed in &given.crons {
        let cron = typed.split_whitespace().collect::<Vec<_>>().join(" ");
        if Repeat::parse(&cron)?.after(now.0, &zone).is_none() {
            return Err(Error::invalid(format!("{cron:?} never comes: none of its months has such a day.")));
        }
        crons.extend(Some(cron).filter(|cron| !crons.contains(cron)));
    }
    for typed in &given.times {
        let time = Once::parse(typed)?.spelled();
        if crate::moment(&time, &zone)? <= now && !before.times.contains(&time) {
            let now = now.0.to_zoned_datetime(zone).strftime("%Y-%m-%d %H:%M in %Q");
            return Err(Error::invalid(format!("{:?} is in the past: it is {now}.", typed.trim())));
        }
        times.extend(Some(time).filter(|time| !times.contains(time)));
    }
    let is_wanted = !given.is_empty() || given.zone.as_ref().is_some_and(|name| !name.trim().is_empty());
    Ok(Schedule {
        crons,
        times,
        zone: zone.iana_name().filter(|_| is_wanted).map(str::to_owned),
        overlap: given.overlap,
    })
}

pub fn preview(
    given: &Schedule,
    before: &Schedule,
    after: Time,
    count: Option<u32>,
    host: &TimeZone,
) -> Result<Preview> {
    let count = count.map_or(5, |count| count as usize);
    if !(1..=5 * PAGE_ITEMS).contains(&count) {
        return Err(Error::invalid(format!("A preview has 1 to {} times.", 5 * PAGE_ITEMS)));
    }
    let schedule = settle(given, before, after, host)?;
    let timetable = Timetable::of(&schedule, host)?;
    Ok(Preview { words: timetable.words(), times: timetable.slots_after(after).take(count).collect(), schedule })
}
