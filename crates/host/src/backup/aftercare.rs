//! What a backup had yet to do may have been done since it was made, so a restored host does none of it by itself.

use palfrey_protocol::{Result, Status, Time};
use palfrey_store::Store;

use crate::phone::calls;
use crate::runs::progress;
use crate::unattended::{folder, slots};

const WHY: &str = "The host was restored from a backup, and this may have run since that was made.";

pub fn repeat_nothing(store: &Store, now: Time) -> Result<()> {
    for id in store.unfinished_runs()? {
        let mut record = store.run(&id)?;
        match record.run.status {
            // Each takes the owner's word.
            Status::NeedsConfirmation => continue,
            Status::Failed { .. } => record.run.held = None,
            _ => {
                store.withdraw_messages(&id)?;
                record.run.pending = 0;
                progress::enter(&mut record, Status::Interrupted, now);
                record.aborting = false;
            }
        }
        store.put_run(&record)?;
    }
    for mut call in store.pending_phone_calls()? {
        if call.state.is_open() {
            calls::fail(&mut call, calls::unknown());
        }
        call.told = true;
        store.put_phone_call(&call)?;
    }
    slots::pass_over(store, now, WHY)?;
    for task in store.tasks_with_waiting()? {
        [true, false].into_iter().try_for_each(|slots| store.give_up_waiting(&task, slots, WHY))?;
    }
    for task in store.listening_tasks()? {
        // A folder that is not here yet is compared with the backup's sight of it.
        let seen = task.triggers.folder.as_deref().and_then(|top| folder::look(top).ok());
        seen.iter().try_for_each(|seen| store.set_sighting(&task.id, seen))?;
    }
    store.host_changed()
}
