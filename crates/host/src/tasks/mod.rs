//! Tasks: making, changing and deleting them.

mod unattended;

use std::path::Path;

use palfrey_disk::{new_id, remove_tree};
use palfrey_protocol::limits::{NAME_CHARS, PROMPT_BYTES};
use palfrey_protocol::rpc::{self, Done, Page};
use palfrey_protocol::{AgentOptions, Code, Environment, Error, Result, Run, Status, Task, TaskId, TaskSpec, Time};
use palfrey_rules::contract::title_of;
use palfrey_store::{Paging, Store};

use crate::Host;
use crate::access::{self, resolve_access, resolve_project};
use crate::agents::Agents;
use crate::browser;
use crate::environment::{Lent, overlay};
use crate::handler::Context;
use crate::passwords::fills;
use crate::phone::consent;
use crate::runs::commands;
use crate::unattended::{queue, slots};

/// Checks a prompt or a reply, which is then kept exactly as it came.
pub fn check_message(text: &str) -> Result<()> {
    if text.len() > PROMPT_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A message can be at most {} MiB.", PROMPT_BYTES >> 20))
            .hint("Put the long part in a file that the agent can read."));
    }
    if text.trim().is_empty() { Err(Error::invalid("The message is empty.")) } else { Ok(()) }
}

pub fn blank(store: &Store, id: TaskId) -> Task {
    let (title, prompt, agent, project, access, plan, draft) = Default::default();
    let (schedule, triggers, limits, template, standing) = Default::default();
    Task {
        notes_dir: store.notes_dir(&id),
        id,
        title,
        prompt,
        agent,
        agent_options: Default::default(),
        project,
        in_place: false,
        access,
        confirm: false,
        schedule,
        triggers,
        limits,
        template,
        plan,
        plan_first: false,
        draft,
        standing,
        enabled: true,
        one_off: false,
        created_at: Time::now(),
    }
}

/// A script can give a task only what the owner has offered to all: a listed project, and nothing else.
fn check_reach(cx: &Context, store: &Store, task: &Task) -> Result<()> {
    if !task.agent_options.allow.is_empty() {
        cx.require_owner("a task's allowed tools")?;
    }
    if !task.access.is_empty() || task.triggers.command.is_some() || task.triggers.folder.is_some() {
        cx.require_owner("a task's extra access, command or watched folder")?;
    }
    if task.triggers.sms.is_some() || task.triggers.notification.is_some() {
        cx.require_owner("a task that the phone starts")?;
    }
    if browser::is_signed_in(&cx.host.paths, &task.id) {
        cx.require_owner("a task whose browser has signed in")?;
    }
    task.project.iter().try_for_each(|path| check_project(cx, store, path))
}

pub fn check_project(cx: &Context, store: &Store, path: &Path) -> Result<()> {
    if store.is_project(path)? {
        return Ok(());
    }
    cx.require_owner("a folder that is not a project")
        .map_err(|error| error.hint(format!("The owner can allow it: `palfrey projects add {}`.", path.display())))
}

/// A script can start any task as it stands. Its own words reach only one that it could have made and run unasked.
pub fn check_steering(cx: &Context, store: &Store, task: &Task) -> Result<()> {
    if task.confirm {
        cx.require_owner("a task that needs confirmation, except to start it")?;
    }
    if task.agent_options.ask_permission {
        cx.require_owner("a task that asks for permissions, except to start it")?;
    }
    check_reach(cx, store, task)
}

/// Makes a task, to be stored by the caller's transaction.
pub fn make(
    cx: &Context,
    store: &Store,
    lent: &mut Lent,
    spec: TaskSpec,
    one_off: bool,
    environment: Option<Environment>,
) -> Result<Task> {
    let id = TaskId(new_id()?);
    let fields = rpc::UpdateTask { one_off: Some(one_off), environment, ..rpc::UpdateTask::to(id.clone(), spec) };
    save(cx, store, lent, blank(store, id), fields)
}

fn save(cx: &Context, store: &Store, lent: &mut Lent, mut task: Task, fields: rpc::UpdateTask) -> Result<Task> {
    let (host, before) = (cx.host, task.clone());
    let was_untitled = task.title == title_of(&task.prompt);
    if let Some(prompt) = fields.prompt {
        check_message(&prompt)?;
        task.prompt = prompt;
    }
    task.title = match fields.title.as_deref().map(str::trim) {
        Some(title) if title.chars().count() > NAME_CHARS => {
            return Err(Error::new(Code::TooLarge, format!("A title can have at most {NAME_CHARS} characters.")));
        }
        Some("") => title_of(&task.prompt),
        Some(title) => title.to_owned(),
        None if was_untitled => title_of(&task.prompt),
        None => task.title,
    };
    if let Some(path) = fields.project {
        task.project = (!path.as_os_str().is_empty()).then(|| resolve_project(&host.paths, &path)).transpose()?;
    }
    if let Some(access) = fields.access {
        task.access = resolve_access(&host.paths, access)?;
    }
    if let Some(options) = fields.agent_options {
        let model = options.model.map(|model| model.trim().to_owned()).filter(|model| !model.is_empty());
        task.agent_options = AgentOptions { model, ..options };
    }
    task.in_place = fields.in_place.unwrap_or(task.in_place);
    task.confirm = fields.confirm.unwrap_or(task.confirm);
    task.schedule = fields.schedule.unwrap_or(task.schedule);
    task.triggers = fields.triggers.unwrap_or(task.triggers);
    task.limits = fields.limits.unwrap_or(task.limits);
    task.template = fields.template.unwrap_or(task.template);
    if let Some(plan) = fields.plan {
        (task.plan, task.draft) = (plan, None);
    }
    task.plan_first = fields.plan_first.unwrap_or(task.plan_first);
    task.enabled = fields.enabled.unwrap_or(task.enabled);
    task.one_off = fields.one_off.unwrap_or(task.one_off);
    check_reach(cx, store, &task)?;

    let agents = Agents::load(&host.paths)?;
    let env = overlay(lent.over(&host.env, Some(&task.id)), fields.environment.as_ref());
    let key = fields.agent.or_else(|| Some(task.agent.clone())).filter(|key| !key.is_empty());
    let agent = key.map_or_else(|| agents.default(&host.paths, &env), |key| agents.get(&key))?;
    task.agent.clone_from(&agent.key);
    if (&task.agent, &task.agent_options) != (&before.agent, &before.agent_options) {
        agent.check(&task.agent_options)?;
        consent::check_grants(&task.agent_options.allow)?;
        fills::check_grants(&task.agent_options.allow)?;
    }
    unattended::settle(cx, &agents, &env, &mut task, &before)?;
    // A task whose folder has gone can still be renamed or disabled.
    if (&task.project, &task.access, &task.triggers) != (&before.project, &before.access, &before.triggers) {
        access::check(host, &agents, &env, &task)?;
    }
    lent.keep(&host.env, &task, &agent, fields.environment);
    unattended::store(cx, store, &mut task, &before).and(Ok(task))
}

pub fn list(cx: &Context, params: rpc::ListTasks) -> Result<Page<Task>> {
    cx.host.lock().store.tasks(Paging::new(params.cursor.as_deref(), params.limit)?)
}

pub fn get(cx: &Context, params: rpc::GetTask) -> Result<Task> {
    let store = &cx.host.lock().store;
    store.find_task(&params.id)
}

pub fn create(cx: &Context, params: rpc::CreateTask) -> Result<Task> {
    let id = cx.change(|store, lent| {
        let Some(id) = params.id else {
            return Ok(make(cx, store, lent, params.spec, false, params.environment)?.id.0);
        };
        cx.require_owner("an id of its own choice")?;
        if !id.is_whole() {
            return Err(Error::invalid("A task's id has 10 lower-case letters and digits."));
        }
        if store.undeleted_task(&id)?.is_some() {
            return Err(Error::new(Code::Conflict, format!("There is a task {id} already.")));
        }
        store.undelete_task(&id)?;
        let mut task = blank(store, id.clone());
        // It takes over the notes of a deleted task with this id.
        task.standing.home_closed = store.undeleted_task(&id)?.is_some_and(|old| old.standing.home_closed);
        let fields =
            rpc::UpdateTask { environment: params.environment, ..rpc::UpdateTask::to(id.clone(), params.spec) };
        Ok(save(cx, store, lent, task, fields)?.id.0)
    })?;
    cx.host.lock().store.task(&TaskId(id))
}

pub fn update(cx: &Context, params: rpc::UpdateTask) -> Result<Task> {
    let id = cx.change(|store, lent| {
        // Slots that have come belong to the schedule as it was.
        slots::fire(store, Time::now())?;
        let task = store.find_task(&params.id)?;
        check_steering(cx, store, &task)?;
        Ok(save(cx, store, lent, task, params)?.id.0)
    })?;
    cx.host.lock().store.task(&TaskId(id))
}

pub fn delete(cx: &Context, params: rpc::DeleteTask) -> Result<Done> {
    let id = cx.change(|store, _| {
        let mut task = store.find_task(&params.id)?;
        check_steering(cx, store, &task)?;
        let unfinished = store.unfinished_runs_of(&task.id, u32::MAX)?;
        if let Some(run) = unfinished.iter().find(|run| run.status == Status::NeedsConfirmation) {
            return Err(Error::new(Code::Conflict, format!("Its run {} waits for confirmation.", run.id))
                .hint("Confirm or abort that first."));
        }
        queue::give_up(store, &mut task, "The task was deleted.")?;
        store.clear_all_of(&task.id.0)?;
        store.delete_task(&task.id)?;
        cx.host.tasks_changed.notify_one();
        Ok(task.id.0)
    })?;
    let id = TaskId(id);
    // This is a repeat, and an import has since made a task with that id.
    if cx.host.lock().store.undeleted_task(&id)?.is_some() {
        return Ok(rpc::DONE);
    }
    let unfinished = cx.host.lock().store.unfinished_runs_of(&id, u32::MAX)?;
    // Nothing of a deleted task starts later.
    for Run { id: run_id, status, turns, .. } in unfinished {
        if matches!(status, Status::Limited { .. }) || (status == Status::Queued && turns == 0) {
            commands::abort(&cx.unkeyed(), rpc::AbortRun { run_id })?;
        }
    }
    browser::remove_profile(&cx.host.paths, &id)?;
    sweep(cx.host, &id).and(Ok(rpc::DONE))
}

/// Removes a task, with its folder and caches, once it is in no list and has no runs.
pub fn sweep(host: &Host, id: &TaskId) -> Result<()> {
    let mut state = host.lock();
    if !state.store.transact(|| state.store.drop_task_if_unused(id))? {
        return Ok(());
    }
    host.settle_kept(&mut state);
    drop(state);
    remove_tree(&host.paths.cache(id))?;
    remove_tree(&host.paths.listeners_cache(id))?;
    remove_tree(&host.paths.browser(id))?;
    remove_tree(&host.paths.task(id))
}
