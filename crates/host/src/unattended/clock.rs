//! Waking when something is due, and at no other time.

use std::time::{Duration, Instant, UNIX_EPOCH};

use palfrey_os::alarm::Alarm;
use palfrey_protocol::{AlertKind, Result, Time};

use super::{aftermath, midnight_after, slots, today_began, usage};
use crate::Host;

/// A machine that wakes may have no network yet, or be about to sleep again. Time asleep doesn't count towards this.
const AFTER_SLEEP: Duration = Duration::from_secs(15);
pub(super) const AFTER_FAULT: Duration = Duration::from_secs(30);

pub async fn keep(host: Host, alarm: Alarm) {
    let (mut due, mut swept_until) = (host.due.subscribe(), None);
    loop {
        if let Err(error) = host.blocking(tick).await {
            tracing::error!("{error}");
            tokio::time::sleep(AFTER_FAULT).await;
            continue;
        }
        if swept_until.is_none_or(|until| until <= Time::now()) {
            usage::sweep_soon(&host);
            swept_until = midnight_after(Time::now());
        }
        let (wall, awake) = (Time::now(), Instant::now());
        loop {
            let next = due.borrow_and_update().into_iter().chain(swept_until).min();
            tokio::select! {
                _ = due.changed() => {}
                () = alarm.ring_at(next.map(|time| UNIX_EPOCH + time.0.as_duration().unsigned_abs())) => break,
            }
        }
        if Time::now().0.duration_since(wall.0).unsigned_abs() > awake.elapsed() + AFTER_SLEEP {
            tokio::time::sleep(AFTER_SLEEP).await;
        }
    }
}

fn tick(host: &Host) -> Result<()> {
    let (state, now) = (&mut *host.lock(), Time::now());
    let store = &state.store;
    store.transact(|| {
        today_began(now).into_iter().try_for_each(|midnight| store.clear_older(AlertKind::Capped, midnight))?;
        aftermath::act_on_due_runs(store, now).and_then(|()| slots::fire(store, now))
    })?;
    host.settle(state)
}
