//! Accounting for the slots that have come. A slot and the cursor past it are written in one transaction.

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use palfrey_protocol::limits::WAITING_SLOTS;
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{AlertKind, Fate, Occasion, Overlap, Preview, Result, Source, Task, Time};
use palfrey_schedule::{Due, Missed, Timetable};
use palfrey_store::{Paging, Store};

use crate::handler::Context;

/// A run that starts later than this after its slot is a catch-up.
const PUNCTUAL: SignedDuration = SignedDuration::from_secs(60);
const AWAY: &str = "The host was asleep, or Palfrey was not running.";

pub fn fire(store: &Store, now: Time) -> Result<()> {
    advance(store, now, |task, due| account(store, task, due, now))
}

/// Counts all that have come as missed, with no catch-up.
pub fn pass_over(store: &Store, now: Time, why: &str) -> Result<()> {
    advance(store, now, |task, Due { slot, missed }| {
        let (at, count) = missed.map_or((slot, 1), |missed| (missed.first, missed.count + 1));
        let last = Occasion::new(Source::Schedule, slot, Fate::Missed);
        store.add_occasion(&task.id, &Occasion { at, count, reason: Some(why.into()), ..last })
    })
}

fn advance(store: &Store, now: Time, account: impl Fn(&Task, Due) -> Result<()>) -> Result<()> {
    for (id, mut cursor) in store.due_tasks(now)? {
        let task = store.task(&id)?;
        match Timetable::of(&task.schedule, &TimeZone::system()) {
            Ok(timetable) => {
                cursor.advance(&timetable, now).into_iter().try_for_each(|due| account(&task, due))?;
                store.set_cursor(&id, Some(cursor))?;
            }
            Err(error) => {
                let text = format!("The schedule of \"{}\" has stopped. {} Save it again.", task.title, error.message);
                store.raise(AlertKind::Failing, &id.0, &text)?;
                store.set_cursor(&id, None)?;
            }
        }
    }
    Ok(())
}

fn account(store: &Store, task: &Task, Due { slot, missed }: Due, now: Time) -> Result<()> {
    let due = Occasion::new(Source::Schedule, slot, Fate::Waiting);
    if let Some(Missed { first, last, count, and_more }) = missed {
        let reason = Some(format!("{AWAY}{}", if and_more { " There were more than could be counted." } else { "" }));
        store.add_occasion(
            &task.id,
            &Occasion { at: first, until: last, count, fate: Fate::Missed, reason, ..due.clone() },
        )?;
    }
    let waiting = store.waiting_load(&task.id, true)?.0;
    let skipped = match (task.schedule.overlap, store.unfinished_runs_of(&task.id, 1)?.pop()) {
        (Overlap::Skip, Some(run)) => Some(super::queue::in_the_way(&run)),
        (Overlap::Skip, None) => (waiting > 0).then(|| "An earlier slot was still waiting.".to_owned()),
        (Overlap::Queue, _) => (waiting >= WAITING_SLOTS).then(|| format!("{waiting} earlier slots were waiting.")),
    };
    let is_late = missed.is_some() || now.0.duration_since(slot.0) > PUNCTUAL;
    let fate = if skipped.is_some() { Fate::Skipped } else { Fate::Waiting };
    let reason = skipped.or(is_late.then(|| format!("This was a catch-up. {AWAY}")));
    store.add_occasion(&task.id, &Occasion { fate, reason, ..due })
}

pub fn preview(cx: &Context, params: rpc::PreviewSchedule) -> Result<Preview> {
    let before = params.id.map(|id| cx.host.lock().store.find_task(&id)).transpose()?.map(|task| task.schedule);
    let (before, after) = (before.unwrap_or_default(), params.after.unwrap_or_else(Time::now));
    palfrey_schedule::preview(&params.schedule, &before, after, params.count, &TimeZone::system())
}

pub fn history(cx: &Context, params: rpc::ListOccasions) -> Result<Page<Occasion>> {
    let store = &cx.host.lock().store;
    store.occasions(&store.find_task_id(&params.id)?, Paging::new(params.cursor.as_deref(), params.limit)?)
}
