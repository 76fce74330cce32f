//! `ask`, `run` and `task`.

mod doubts;
mod files;
pub mod options;

use std::path::PathBuf;

use jiff::tz::TimeZone;
use palfrey_host::this_environment;
use palfrey_protocol::{AgentOptions, Error, Result, Schedule, Task, TaskId, TaskSpec, Time, rpc};
use serde_json::json;

use super::{connect, input};
use crate::args::task::{Command, EditTask, NewTask, Part, Unattended, When};
use crate::args::{Paging, Wait};
use crate::client::Client;
use crate::follow::watch;
use crate::on::{self, advice};
use crate::render::{self, DIM, Exit, Out, WARN};

pub fn dispatch(out: Out, command: Option<Command>) -> Result<Exit> {
    let switch = |id, on| update(out, rpc::UpdateTask { enabled: Some(on), ..rpc::UpdateTask::of(TaskId(id)) });
    match command.unwrap_or(Command::List(Paging::default())) {
        Command::Add { task, unattended } => add(out, options::new(task, unattended)?),
        Command::List(paging) => list(out, paging),
        Command::Show { id } => show(out, &mut connect()?, id),
        Command::Edit(changes) if changes.is_bare() => files::edit(out, changes.id),
        Command::Edit(changes) => edit(out, changes),
        Command::Enable { id } => switch(id, true),
        Command::Disable { id } => switch(id, false),
        Command::Delete { id } => out.show(&connect()?.call(rpc::DeleteTask { id: TaskId(id) })?, |_| {
            "Deleted the task. Its runs stay in the history.\n".to_owned()
        }),
        Command::Export { id, output } => files::export(out, id, output),
        Command::Import(import) => files::import(out, import),
        Command::Preview { id, when, after, count } => preview(out, id, when, after, count),
        Command::History { id, paging: Paging { cursor, limit } } => {
            let page = connect()?.call(rpc::ListOccasions { id: TaskId(id), cursor, limit })?;
            out.list(
                &page,
                "No slot or event has come yet.",
                ["WHEN", "WHAT", "OUTCOME", "DETAIL"],
                render::task::occasion,
            )
        }
        Command::Clear { id } => {
            let mut client = connect()?;
            let Task { id, standing, .. } = client.call(rpc::GetTask { id: TaskId(id) })?;
            out.show(&client.call(rpc::ClearWaiting { id })?, |_| {
                format!("Slots and events dropped from its queue: {}.\n", standing.waiting)
            })
        }
        Command::SignOut { id } => out.show(&connect()?.call(rpc::SignOut { task_id: TaskId(id) })?, |_| {
            "Its browser is signed in nowhere now.\n".into()
        }),
        Command::Webhook { id, renew } => {
            out.show(&connect()?.call(rpc::GetWebhook { id: TaskId(id), renew: Some(renew) })?, render::task::webhook)
        }
        Command::Plan { id, accept, set, wait } => plan(out, id, accept, set, wait),
    }
}

pub fn ask(out: Out, task: NewTask, attach: &[PathBuf], wait: Wait) -> Result<Exit> {
    let (spec, mut client) = (options::new(task, Unattended::default())?, connect()?);
    spec.agent_options.iter().for_each(|options| doubts::of_grants(options, false));
    let attachments = input::upload(&mut client, attach)?;
    let view = client.call(rpc::RunOneOff { spec, attachments, environment: Some(this_environment()) })?;
    watch(out, &mut client, view, 0, wait.detach)
}

pub fn run(out: Out, task: String, wait: Wait) -> Result<Exit> {
    let mut client = connect()?;
    let view = client.call(rpc::RunTask { id: TaskId(task), environment: Some(this_environment()) })?;
    watch(out, &mut client, view, 0, wait.detach)
}

fn add(out: Out, spec: TaskSpec) -> Result<Exit> {
    let mut client = connect()?;
    let task = client.call(rpc::CreateTask { spec, id: None, environment: Some(this_environment()) })?;
    saved(out, &mut client, &task, None)
}

/// Shows a task that has been saved, with what that has set going.
fn saved(out: Out, client: &mut Client, task: &Task, before: Option<&Task>) -> Result<Exit> {
    let (id, mut value) = (&task.id, json!(task));
    let mut text =
        format!("{} task {id}.\n{}", if before.is_some() { "Updated" } else { "Saved" }, render::task::about(task));
    let agents = client.call(rpc::ListAgents { environment: Some(this_environment()) })?.items;
    if agents.iter().any(|agent| agent.key == task.agent && agent.path.is_none() && !agent.scripted) {
        render::tell(&format!("{WARN}note:{WARN:#} {} is not installed, so the task can't run yet.\n", task.agent));
    }
    doubts::of_task(client, task)?;
    if task.triggers.webhook && !before.is_some_and(|before| before.triggers.webhook) {
        let webhook = client.call(rpc::GetWebhook { id: id.clone(), renew: None })?;
        (text, value["webhook"]) = (text + "\n" + &render::task::webhook(&webhook), json!(webhook));
    }
    if task.plan_first && task.plan.is_empty() && !before.is_some_and(|before| before.plan_first) {
        let drafting = client.call(rpc::DraftPlan { id: id.clone(), environment: Some(this_environment()) });
        let run = drafting
            .map_err(|error| Error {
                message: format!("Task {id} is saved, with no plan. {}", error.message),
                ..error
            })?
            .run;
        value["planning_run"] = json!(run.id);
        text += &advice(&format!("{DIM}The agent is drafting its plan: palfrey runs log -f {}{DIM:#}\n", run.id));
    } else {
        text += &advice(&format!("{DIM}Run it now: palfrey run {id}{DIM:#}\n"));
    }
    out.show(&value, |_| text)
}

fn show(out: Out, client: &mut Client, id: String) -> Result<Exit> {
    let task = client.call(rpc::GetTask { id: TaskId(id) })?;
    let mut alerts = client.call(rpc::GetHostInfo {})?.alerts;
    alerts.retain(|alert| [&task.id.0, &task.agent, ""].contains(&&*alert.subject));
    out.show(&task, |task| render::task::alerts(&alerts) + &render::task::task(task))
}

fn list(out: Out, Paging { cursor, limit }: Paging) -> Result<Exit> {
    let page = connect()?.call(rpc::ListTasks { cursor, limit })?;
    let heads = ["TASK", "STATE", "AGENT", "NEXT", "TITLE"];
    out.list(&page, "No tasks. `palfrey task add PROMPT` saves one.", heads, render::task::row)
}

fn edit(out: Out, changes: EditTask) -> Result<Exit> {
    let mut client = connect()?;
    let before = client.call(rpc::GetTask { id: TaskId(changes.id) })?;
    let is_cleared = |part| changes.clear.contains(&part);
    let keep = |part| !is_cleared(part);
    let kept = TaskSpec {
        prompt: changes.prompt.map(input::text).transpose()?.unwrap_or_else(|| before.prompt.clone()),
        agent: Some(before.agent.clone()),
        agent_options: Some(AgentOptions {
            model: before.agent_options.model.clone().filter(|_| keep(Part::Model)),
            ask_permission: before.agent_options.ask_permission && keep(Part::AskPermission),
            allow: if keep(Part::Allow) { before.agent_options.allow.clone() } else { vec![] },
        }),
        project: is_cleared(Part::Project).then(PathBuf::new),
        in_place: is_cleared(Part::InPlace).then_some(false),
        confirm: is_cleared(Part::Confirm).then_some(false),
        plan: is_cleared(Part::Plan).then(String::new),
        plan_first: is_cleared(Part::Plan).then_some(false),
        access: keep(Part::Access).then(|| before.access.clone()),
        schedule: keep(Part::Schedule).then(|| before.schedule.clone()),
        triggers: keep(Part::Triggers).then(|| before.triggers.clone()),
        limits: keep(Part::Limits).then_some(before.limits),
        template: keep(Part::Template).then(|| before.template.clone()),
        ..TaskSpec::default()
    };
    let spec = options::apply(kept, changes.options, changes.unattended)?;
    replace(out, &mut client, &before, spec)
}

/// Grants and a plan that stay as they are aren't sent: a granted folder may have gone, and a draft is kept.
fn replace(out: Out, client: &mut Client, before: &Task, mut spec: TaskSpec) -> Result<Exit> {
    spec.access.take_if(|access| *access == before.access);
    spec.plan.take_if(|plan| *plan == before.plan && !plan.is_empty());
    let params =
        rpc::UpdateTask { environment: Some(this_environment()), ..rpc::UpdateTask::to(before.id.clone(), spec) };
    let task = client.call(params)?;
    saved(out, client, &task, Some(before))
}

fn update(out: Out, params: rpc::UpdateTask) -> Result<Exit> {
    out.show(&connect()?.call(params)?, render::task::task)
}

/// Without a task's id this needs no daemon.
fn preview(out: Out, id: Option<String>, when: When, after: Option<String>, count: Option<u32>) -> Result<Exit> {
    let task = id.map(|id| connect()?.call(rpc::GetTask { id: TaskId(id) })).transpose()?;
    let note = if task.as_ref().is_some_and(|task| !task.enabled) { "The task is disabled.\n" } else { "" };
    let theirs = on::host().map(|_| connect()?.call(rpc::GetHostInfo {})).transpose()?.and_then(|info| info.time_zone);
    let host = palfrey_schedule::zone(theirs.as_deref(), &TimeZone::system())?;
    let before = task.map(|task| task.schedule).unwrap_or_default();
    let schedule: Schedule = options::schedule(when, before.clone());
    if schedule.is_empty() {
        return Err(
            Error::invalid("There is no schedule to preview.").hint("Give --cron, --at or a task that has one.")
        );
    }
    let zone = palfrey_schedule::zone(schedule.zone.as_deref(), &host)?;
    let after = after.map_or(Ok(Time::now()), |after| palfrey_schedule::moment(&after, &zone))?;
    out.show(&palfrey_schedule::preview(&schedule, &before, after, count, &host)?, |it| {
        render::task::preview(it, &zone) + note
    })
}

fn plan(out: Out, id: String, accept: bool, set: Option<String>, wait: Wait) -> Result<Exit> {
    let (id, mut client) = (TaskId(id), connect()?);
    let plan = match set {
        Some(text) => input::text(text)?,
        None if accept => client.call(rpc::GetTask { id: id.clone() })?.draft.ok_or_else(|| {
            Error::invalid("The task has no draft of a plan.")
                .hint(format!("`palfrey task plan {id}` asks the agent for one."))
        })?,
        None => {
            let view = client.call(rpc::DraftPlan { id, environment: Some(this_environment()) })?;
            return watch(out, &mut client, view, 0, wait.detach);
        }
    };
    update(out, rpc::UpdateTask { plan: Some(plan), ..rpc::UpdateTask::of(id) })
}
