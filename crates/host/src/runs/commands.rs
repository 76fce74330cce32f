//! What clients can do to a run. Each command only changes the store; supervisors hear of it afterwards.

use std::time::Duration;

use palfrey_disk::remove_tree;
use palfrey_protocol::limits::ALLOWED_TOOLS;
use palfrey_protocol::rpc::{self, Done, RunView};
use palfrey_protocol::{
    Code, Environment, Error, Permission, Question, Result, Role, Run, RunId, Status, Task, TaskId, Time,
};
use palfrey_runner::control::Order;
use palfrey_store::{Record, Store};

use super::transcript::view;
use super::{progress, setup};
use crate::agents::Agents;
use crate::environment::Lent;
use crate::handler::Context;
use crate::passwords::fills;
use crate::tasks::{self, check_message, check_steering};
use crate::unattended::caps;
use crate::{attachments, phone, work};

/// How long `abort` waits to report that the run's processes are gone.
const ABORT_PATIENCE: Duration = Duration::from_secs(15);
/// How many messages can wait for one run.
const PENDING_MESSAGES: u32 = 32;

/// Makes a change to one run, and returns that run as it is afterwards.
pub fn change(cx: &Context, work: impl FnOnce(&Store, &mut Lent) -> Result<Record>) -> Result<RunView> {
    let id = cx.change(|store, lent| {
        let record = work(store, lent)?;
        store.put_run(&record)?;
        Ok(record.run.id.0)
    })?;
    view(&cx.host.lock().store, &RunId(id))
}

fn not_now(run: &Run, why: &str) -> Error {
    Error::new(Code::Conflict, format!("Run {} ({}): {why}.", run.id, run.status.name()))
}

/// Refuses now, while the client still has its text, a turn that could not start. Returns the variables that the task
/// names and that have no value.
pub fn rehearse(
    cx: &Context,
    store: &Store,
    lent: &mut Lent,
    task: &Task,
    record: &Record,
    environment: Option<Environment>,
) -> Result<Vec<String>> {
    let agents = Agents::load(&cx.host.paths)?;
    // The owner can always carry a conversation on.
    if cx.who.role == Role::Script && record.run.turns > 0 {
        caps::require_room(store, &agents.settings, task, false)?;
    }
    lent.keep(&cx.host.env, task, &agents.get(&record.run.agent)?, environment);
    let unset = setup::build(cx.host, &agents, lent, task, record)?.unset;
    Ok(unset.into_iter().filter(|name| task.access.env.contains(name)).collect())
}

pub fn require_set(unset: &[String]) -> Result<()> {
    let Some(name) = unset.first() else { return Ok(()) };
    Err(Error::invalid(format!("The task is to be given {name}, which is not set."))
        .hint("Run it from a terminal where it is set, or run `palfrey restart` in one."))
}

/// Stores a run, with one more message for it.
pub fn enlist(store: &Store, record: &mut Record, message: &str) -> Result<()> {
    let is_new = store.run_if_any(&record.run.id)?.is_none();
    store.put_run(record)?;
    if is_new {
        store.index(&record.run.id, &record.run.title)?;
    }
    record.run.pending += 1;
    store.add_message(&record.run.id, message, None)
}

/// The question that is open, which must be the one that the client saw if it names one.
pub fn open_question(record: &Record, seen: Option<u64>) -> Result<Option<&Question>> {
    let open = match &record.run.status {
        Status::NeedsInput { question } if !record.aborting => Some(question),
        _ => None,
    };
    if seen.is_some_and(|seen| open.is_none_or(|open| open.id != seen)) {
        return Err(Error::new(Code::Settled, "That question has been settled already."));
    }
    Ok(open)
}

pub fn send(store: &Store, mut record: Record, text: &str, answers: Option<u64>) -> Result<Record> {
    if record.run.pending >= PENDING_MESSAGES && answers.is_none() {
        return Err(not_now(&record.run, "it has too many messages waiting").hint("Wait for its turn to end."));
    }
    work::runs::check_alone(store, &record.run)?;
    record.run.work.iter_mut().for_each(|work| work.round = 0);
    store.add_message(&record.run.id, text, answers)?;
    Ok(match record.run.status {
        Status::Running => record,
        _ => {
            queue(&mut record);
            record
        }
    })
}

pub fn queue(record: &mut Record) {
    (record.run.unread, record.unasked) = (false, false);
    progress::enter(record, Status::Queued, Time::now());
}

/// Stores the run with a turn that nobody asked for.
pub fn carry_on(store: &Store, record: &mut Record, message: &str) -> Result<()> {
    queue(record);
    record.unasked = true;
    enlist(store, record, message)
}

pub fn allow(store: &Store, mut task: Task, tool: String) -> Result<()> {
    let allowed = &mut task.agent_options.allow;
    if allowed.len() >= ALLOWED_TOOLS {
        return Err(Error::new(Code::TooLarge, format!("The task allows {ALLOWED_TOOLS} tools already.")));
    }
    allowed.retain(|known| *known != tool);
    allowed.push(tool);
    store.put_task(&task)
}

/// An "ok" that was written for something else, and waited offline, must release no password and send no SMS.
fn require_seen(reply: &rpc::FollowUp) -> Result<()> {
    match (reply.question_id, Permission::of(&reply.message)) {
        (None, Some(Permission::Once | Permission::Always)) => {
            Err(Error::new(Code::Conflict, "The run has a question that this reply was not written for.")
                .hint("Answer that."))
        }
        _ => Ok(()),
    }
}

pub fn follow_up(cx: &Context, params: rpc::FollowUp) -> Result<RunView> {
    check_message(&params.message)?;
    // A repeat of an earlier reply is not an answer to what is open now.
    if let Some(question) = fills::awaited(cx, &params.run_id, params.question_id)?.filter(|_| !cx.is_repeat()) {
        require_seen(&params)?;
        return fills::reply(cx, &params.run_id, question, &params.message);
    }
    let uploads = params.attachments.clone().unwrap_or_default();
    let sent = change(cx, |store, lent| {
        let record = store.find_run(&params.run_id)?;
        let (run, task) = (&record.run, store.task(&record.run.task_id)?);
        check_steering(cx, store, &Task { project: run.project.clone(), ..task.clone() })?;
        let question = open_question(&record, params.question_id)?;
        let answers = question.map(|question| question.id);
        if question.is_some_and(|question| question.secret.is_some()) {
            return Err(Error { code: Code::WantsSecret, ..not_now(run, "it has just asked for a password") });
        }
        if let Some(tool) = question.and_then(|question| question.tool.clone()) {
            cx.require_owner("the answer to a permission prompt")?;
            let call = question.and_then(|question| question.phone_call);
            call.map(|_| require_seen(&params)).transpose()?;
            call.into_iter().try_for_each(|call| phone::calls::decide(store, &run.id, call, &params.message))?;
            if let Some(permission) = Permission::of(&params.message) {
                // A CLI names its own prompts, and so must not be able to name one of Palfrey's grants.
                let named = std::slice::from_ref(&tool);
                let is_posing = call.is_none() && (phone::consent::names_phone(named) || fills::is_named(named));
                (permission == Permission::Always && !is_posing).then(|| allow(store, task, tool)).transpose()?;
                return send(store, record, permission.words(), answers);
            }
        }
        if run.status == Status::NeedsConfirmation {
            let hint = format!("`palfrey runs confirm {}` starts it.", run.id);
            return Err(not_now(run, "it has no conversation yet").hint(hint));
        }
        if run.pending == 0 && store.last_delivered(&run.id)?.is_none() {
            let hint = format!("`palfrey run {}` starts its task again.", run.task_id);
            return Err(not_now(run, "it never started").hint(hint));
        }
        let rehearsed = rehearse(cx, store, lent, &task, &record, params.environment);
        // An agent that waits in a call takes its answer whether or not a new turn could start.
        if answers.is_none() {
            rehearsed?;
        }
        let message = params.message.clone() + &attachments::attach(&cx.host.paths, &record.run, &uploads)?;
        send(store, record, &message, answers)
    });
    sent.inspect(|_| attachments::forget(&cx.host.paths, &uploads))
}

pub fn confirm(cx: &Context, params: rpc::ConfirmRun) -> Result<RunView> {
    change(cx, |store, _| {
        let mut record = store.find_run(&params.run_id)?;
        if record.run.status != Status::NeedsConfirmation {
            return Err(Error { code: Code::Settled, ..not_now(&record.run, "there is nothing to confirm") });
        }
        queue(&mut record);
        Ok(record)
    })
}

pub fn grant(cx: &Context, params: rpc::GrantAccess) -> Result<RunView> {
    change(cx, |store, lent| {
        let record = store.find_run(&params.run_id)?;
        let asked = open_question(&record, Some(params.question_id))?.and_then(|question| question.access.clone());
        let asked = asked.ok_or_else(|| Error::invalid("That question asks for no access."))?;
        let text = format!("Allowed: {}. Carry on.", asked.flags().join(" "));
        // The paths are stored as they were shown. The rehearsal refuses one that has come to lead elsewhere.
        let mut task = store.task(&record.run.task_id)?;
        let names = asked.env.clone();
        task.access.widen(asked);
        let mut unset = rehearse(cx, store, lent, &task, &record, params.environment)?;
        unset.retain(|name| names.contains(name));
        require_set(&unset)?;
        store.put_task(&task)?;
        // Its command's sandbox goes by what the runs can write.
        cx.host.tasks_changed.notify_one();
        send(store, record, &text, Some(params.question_id))
    })
}

pub fn retry(cx: &Context, params: rpc::RetryRun) -> Result<RunView> {
    change(cx, |store, lent| {
        let mut record = store.find_run(&params.run_id)?;
        let run = &record.run;
        if !matches!(run.status, Status::Failed { .. } | Status::Limited { .. } | Status::Interrupted) {
            return Err(not_now(run, "only a failed, limited or interrupted run can be tried again"));
        }
        let task = store.task(&run.task_id)?;
        // The owner's yes was for one attempt.
        if task.confirm {
            cx.require_owner("a second try of a task that needs confirmation")?;
        }
        rehearse(cx, store, lent, &task, &record, params.environment)?;
        match store.last_delivered(&run.id)?.filter(|_| run.pending == 0) {
            Some(last) => send(store, record, &last.text, None),
            None => {
                work::runs::check_alone(store, run)?;
                queue(&mut record);
                Ok(record)
            }
        }
    })
}

pub fn abort(cx: &Context, params: rpc::AbortRun) -> Result<RunView> {
    let host = cx.host;
    let mut changes = host.feed.subscribe();
    let aborted = change(cx, |store, _| {
        let mut record = store.find_run(&params.run_id)?;
        if !record.run.status.has_ended() {
            store.withdraw_messages(&record.run.id)?;
            record.aborting = true;
        }
        Ok(record)
    });
    let id = aborted?.run.id;
    {
        let mut state = host.lock();
        let mut record = state.store.run(&id)?;
        match state.live.get(&id) {
            _ if !record.aborting => {}
            Some(live) => live.order(Order::Abort),
            None => {
                progress::abandoned(&mut record, None, Time::now());
                state.store.transact(|| state.store.put_run(&record))?;
                host.settle_kept(&mut state);
            }
        }
    }
    let gone = async {
        while host.lock().store.run(&id).is_ok_and(|record| record.aborting) && changes.changed().await.is_ok() {}
    };
    // After that long the abort still stands, and the caller sees the run as it is.
    let _ = tokio::runtime::Handle::current().block_on(async { tokio::time::timeout(ABORT_PATIENCE, gone).await });
    view(&host.lock().store, &id)
}

pub fn mark_read(cx: &Context, params: rpc::MarkRead) -> Result<Done> {
    cx.apply(|store| {
        let Some(id) = &params.run_id else { return store.mark_all_read() };
        let mut record = store.find_run(id)?;
        if std::mem::take(&mut record.run.unread) { store.put_run(&record) } else { Ok(()) }
    })
}

pub fn delete(cx: &Context, params: rpc::DeleteRun) -> Result<Done> {
    let ids = cx.change(|store, _| {
        let run = store.find_run(&params.run_id)?.run;
        check_steering(cx, store, &Task { project: run.project.clone(), ..store.task(&run.task_id)? })?;
        if !run.status.has_ended() {
            return Err(not_now(&run, "it has not ended").hint(format!("`palfrey runs abort {}` ends it.", run.id)));
        }
        store.delete_run(&run.id)?;
        Ok(format!("{}/{}", run.task_id, run.id))
    })?;
    let (task, run) = ids.split_once('/').ok_or_else(|| Error::new(Code::Internal, "The run's ids were lost."))?;
    let (paths, task, run) = (&cx.host.paths, TaskId(task.into()), RunId(run.into()));
    let dir = cx.host.lock().store.run_dir(&task, &run);
    [dir, paths.attachments(&task, &run), paths.run_log(&run), paths.cli_home(&run)]
        .iter()
        .try_for_each(|dir| remove_tree(dir))?;
    palfrey_work::remove_checkout(&paths.site(), &run)?;
    tasks::sweep(cx.host, &task).and(Ok(rpc::DONE))
}
