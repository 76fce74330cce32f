//! What `ask`, `run`, `runs reply` and `work run` do once the daemon has taken their request, and say at the end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use palfrey_protocol::rpc::{self, RunView};
use palfrey_protocol::{Error, Result, Run, RunId, Status, WorkState, WorkView};
use serde_json::json;

use super::Follower;
use crate::client::{Client, Place};
use crate::on::advice;
use crate::render::{self, DIM, Exit, Out, describe, print, print_json, tell};

/// Makes Ctrl-C abort the run that is being followed, as it would stop the agent's own CLI. A second one just leaves.
pub struct Aborter(Arc<Mutex<Option<RunId>>>);

impl Aborter {
    pub fn on_interrupt(place: &Place) -> Result<Self> {
        let target = Arc::new(Mutex::new(None::<RunId>));
        let (place, aimed, pressed) = (place.clone(), Arc::clone(&target), AtomicBool::new(false));
        let handler = move || {
            let run_id = aimed.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let unsure =
                |run: &RunId| tell(&(advice(&format!("It may still be going: palfrey runs abort {run}")) + "\n"));
            if pressed.swap(true, Ordering::SeqCst) {
                run_id.iter().for_each(unsure);
                std::process::exit(Exit::Failed as i32);
            }
            tell(&format!("\n{DIM}Aborting.{DIM:#}\n"));
            let (Some(run_id), place) = (run_id, place.clone()) else { return };
            std::thread::spawn(move || {
                let abort = rpc::AbortRun { run_id: run_id.clone() };
                if let Err(error) = Client::patiently(&place).and_then(|mut client| client.call(abort)) {
                    tell(&describe(&error));
                    unsure(&run_id);
                }
            });
        };
        ctrlc::set_handler(handler).map_err(Error::doing("listen for Ctrl-C")).and(Ok(Self(target)))
    }

    pub fn aim(&self, run: &RunId) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(run.clone());
    }
}

/// Follows a run, and those that its work item goes on to. Returns the last if it went wrong, and else the first.
fn follow(out: Out, client: &mut Client, view: RunView, after: u64) -> Result<RunView> {
    let (first, aborter) = (view.run.id.clone(), Aborter::on_interrupt(&client.place)?);
    let last = Follower::live(out, client, view, after)?.see_through(out, &aborter)?;
    if out.is_interactive() && last.unread {
        client.call(rpc::MarkRead { run_id: Some(last.id.clone()) })?;
    }
    client.call(rpc::GetRun { run_id: if last.status == Status::Succeeded { first } else { last.id }, brief: None })
}

fn item_of(client: &mut Client, run: &Run) -> Result<Option<WorkView>> {
    let named = run.work.clone().and_then(|work| Some(rpc::GetWork { project: work.project, id: work.item? }));
    named.map(|params| client.call(params)).transpose()
}

/// A run's files and state. Where it has come to rest in a work item, that item's state says it all.
fn ending(out: Out, client: &mut Client, run: &Run, item: Option<&WorkView>) -> Result<String> {
    let files = render::run::files(run, &client.call(rpc::ListFiles { run_id: run.id.clone(), cursor: None })?.items);
    let standing = match (&run.status, item) {
        (Status::Succeeded | Status::Blocked { .. }, Some(view)) => {
            let changes = view
                .item
                .attempt
                .as_ref()
                .filter(|it| it.breaches.is_empty())
                .map(|it| render::work::changes(&it.changes));
            let revise = view.item.run.as_ref().filter(|_| view.next.is_some());
            let revise = revise.map(|run| advice(&format!("{DIM}Follow up: palfrey runs reply {run} TEXT{DIM:#}\n")));
            changes.unwrap_or_default() + &render::work::standing(view) + &revise.unwrap_or_default()
        }
        (Status::NeedsInput { question }, _) if !out.is_interactive() => {
            render::run::question(question, false) + &render::run::standing(run)
        }
        _ => render::run::standing(run),
    };
    Ok(format!("\n{files}{standing}"))
}

/// For a command that is about a run.
pub fn watch(out: Out, client: &mut Client, view: RunView, after: u64, detach: bool) -> Result<Exit> {
    if detach {
        return out.show(&view, |view| render::run::standing(&view.run));
    }
    let view = follow(out, client, view, after)?;
    let item = item_of(client, &view.run)?;
    if out.json {
        let mut value = json!(view);
        value["work_item"] = json!(item);
        print_json(&value)?;
    } else {
        tell(&ending(out, client, &view.run, item.as_ref())?);
    }
    let is_blocked =
        view.run.status == Status::Succeeded && item.is_some_and(|view| view.item.state == WorkState::Blocked);
    Ok(if is_blocked { Exit::Failed } else { Exit::of(&view.run.status) })
}

/// For a command that is about a work item.
pub fn watch_item(out: Out, client: &mut Client, view: RunView, detach: bool) -> Result<Exit> {
    let after = view.last_seq;
    let run = if detach { view } else { follow(out, client, view, after)? }.run;
    let item = item_of(client, &run)?;
    if out.json {
        let mut value = json!(item);
        value["last_run"] = json!(run);
        print_json(&value)?;
    } else {
        print(&ending(out, client, &run, item.as_ref())?)?;
    }
    Ok(match (&run.status, item.map(|view| view.item.state)) {
        _ if detach => Exit::Done,
        (Status::Succeeded, Some(WorkState::Completed)) => Exit::Done,
        (Status::Succeeded, Some(WorkState::Blocked | WorkState::Rejected)) => Exit::Failed,
        (Status::Succeeded, _) => Exit::Waiting,
        (status, _) => Exit::of(status),
    })
}
