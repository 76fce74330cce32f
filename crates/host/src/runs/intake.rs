//! Taking a run's events into the store, with all that follows from them, in one transaction.

use palfrey_protocol::{Entry, Event, Result, RunId, Status};
use palfrey_runner::control::Order;

use super::progress;
use crate::host::State;
use crate::passwords::fills::decide;
use crate::push::notices;
use crate::unattended::{aftermath, day_of};
use crate::{Host, phone, work};

pub fn absorb(host: &Host, state: &mut State, id: &RunId, milestones: Vec<Entry>) -> Result<()> {
    let store = &state.store;
    let Some(mut record) = store.run_if_any(id)? else { return Ok(()) };
    let mut fills = Vec::new();
    store.transact(|| {
        for entry in milestones {
            match &entry.event {
                Event::Message { number, .. } => record.run.pending -= u32::from(store.mark_delivered(id, *number)?),
                Event::TurnEnded { result, usage, .. } => {
                    result.iter().try_for_each(|body| store.index(id, &body.text))?;
                    store.book(&day_of(entry.at), &record.run.task_id, 0, *usage)?;
                }
                Event::PasswordCall { sign_in, is_excessive } => {
                    fills.push((entry.seq, sign_in.clone(), *is_excessive))
                }
                Event::Status { status } => tracing::info!(run = %id, "{}", status.name()),
                _ => {}
            }
            notices::note(host, store, &record.run, &entry)?;
            phone::calls::note(store, &record.run, &entry)?;
            let handover = if let Event::Work { handover, .. } = &entry.event { handover.clone() } else { None };
            let is_status = matches!(entry.event, Event::Status { .. });
            progress::absorb(&mut record, entry);
            if is_status {
                aftermath::follow(store, &mut record)?;
            }
            handover.into_iter().try_for_each(|handover| work::runs::hand_over(store, &mut record, handover))?;
        }
        if record.run.work.is_some() {
            store.work_changed()?;
        }
        store.put_run(&record)
    })?;
    if let Some(live) = state.live.get_mut(id) {
        for (number, sign_in, is_excessive) in fills {
            live.order(Order::Password(number, decide(&host.paths, store, &record.run, sign_in, is_excessive)));
        }
        live.newborn = false;
        live.busy = record.run.status == Status::Running || (live.busy && record.run.status == Status::Queued);
    }
    Ok(())
}
