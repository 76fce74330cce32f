//! One cron expression, and how it meets a change of the clocks.

use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use croner::{Cron, JobType};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::{Error, Result, clip};

use crate::dates::first_at;

const FIELDS: &str =
    "The five fields are minute, hour, day of month, month and day of week, as in \"30 7 * * mon-fri\".";

/// Each field's name, its values, and how many those are.
const RANGES: [(&str, &str, u32); 5] = [
    ("minute", "0 to 59", 60),
    ("hour", "0 to 23", 24),
    ("day of month", "1 to 31", 31),
    ("month", "1 to 12 or jan to dec", 12),
    ("day of week", "0 to 7 or sun to sat", 7),
];

pub struct Repeat(Cron);

impl Repeat {
    pub fn parse(typed: &str) -> Result<Self> {
        let shown = clip(typed, NAME_CHARS);
        let refuse = |why: String| Error::invalid(format!("{shown:?} is not a cron expression: {why}.")).hint(FIELDS);
        let fields: Vec<_> = typed.split_whitespace().map(|field| if field == "?" { "*" } else { field }).collect();
        if shown != typed {
            return Err(refuse(format!("it is longer than {NAME_CHARS} characters")));
        }
        if fields.len() != 5 && !(fields.len() == 1 && typed.contains('@')) {
            let fields = if fields.len() == 1 { "1 field".to_owned() } else { format!("{} fields", fields.len()) };
            return Err(refuse(format!("it has {fields}, and not 5")));
        }
        // In cron, either day field is enough only when neither starts with a star.
        let needs_both =
            fields.len() == 1 || [2, 4].iter().any(|&day| fields.get(day).is_some_and(|field| field.starts_with('*')));
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed)
            .sloppy_ranges(true)
            .dom_and_dow(needs_both)
            .fixed_time_rule(FixedTimeRule::NoWildcard);
        let parser = parser.build();
        for (at, (name, values, count)) in RANGES.into_iter().enumerate().filter(|_| fields.len() == 5) {
            let (field, mut alone) = (fields[at], ["*"; 5]);
            alone[at] = field;
            if parser.parse(&alone.join(" ")).is_err() {
                return Err(refuse(format!(
                    "its {name} is {field:?}, and takes {values}, with ranges that go upwards"
                )));
            }
            if field.split(',').filter_map(|part| part.split_once('/')?.1.parse().ok()).any(|step: u32| step > count) {
                return Err(refuse(format!("a step counts only within its field, and its {name} goes from {values}")));
            }
        }
        let names = "its names are @hourly, @daily, @weekly, @monthly and @yearly";
        let parsed = parser.parse(&fields.join(" ")).map(Self);
        parsed.map_err(|cause| refuse(if fields.len() == 1 { names.into() } else { cause.to_string() }))
    }

    pub fn after(&self, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let local = time.to_zoned_datetime(zone.clone());
        if self.0.determine_job_type() != JobType::FixedTime {
            return self.0.find_next_occurrence(&local, false).ok().map(|next| next.timestamp());
        }
        // The library would drop a time whose gap ends on the next day, so fixed times are placed here.
        self.0.iter_after(local.datetime()).filter_map(|civil| first_at(civil, zone)).find(|next| *next > time)
    }

    pub fn words(&self) -> String {
        crate::words::words(&self.0)
    }
}
