//! The parts of a task that make it run by itself: checking them as they are saved, and acting on a change of them.

use jiff::tz::TimeZone;
use palfrey_protocol::limits::{PROMPT_BYTES, RECORDED_TEXT_BYTES};
use palfrey_protocol::{AlertKind, Code, Environment, Error, Result, Schedule, Task, Template, Time, Triggers};
use palfrey_schedule::{Cursor, Timetable};
use palfrey_store::Store;
use palfrey_work::{Repo, steps};

use crate::access::resolve_project;
use crate::agents::{Agents, locate};
use crate::handler::Context;
use crate::unattended::{aftermath, caps, folder};
use crate::{Paths, phone, secrets};

/// Refuses what could never work, and gives the rest its one spelling.
pub fn settle(cx: &Context, agents: &Agents, env: &Environment, task: &mut Task, before: &Task) -> Result<()> {
    let paths = &cx.host.paths;
    if (&task.triggers, task.limits, &task.template) != (&before.triggers, before.limits, &before.template) {
        cx.require_owner("a task's triggers, limits or template")?;
    }
    let takes_plan = before.plan_first && (task.plan != before.plan || !task.plan_first);
    // One-off prompts are booked together, past any task's caps.
    let is_unsaved = task.one_off && !before.one_off && !before.prompt.is_empty();
    if takes_plan || is_unsaved {
        cx.require_owner("a task's plan, or make a saved task a one-off")?;
    }
    caps::check_limits(&task.limits)?;
    task.plan = task.plan.trim().to_owned();
    if task.plan.len() > PROMPT_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A plan can be at most {} MiB.", PROMPT_BYTES >> 20)));
    }
    if task.schedule != before.schedule {
        task.schedule = palfrey_schedule::settle(&task.schedule, &before.schedule, Time::now(), &TimeZone::system())?;
        task.standing.words = Timetable::of(&task.schedule, &TimeZone::system())?.words();
    }
    if task.triggers != before.triggers {
        task.triggers = settle_triggers(paths, task.triggers.clone())?;
    }
    if task.one_off && !(task.schedule.is_empty() && task.triggers.is_empty() && !task.plan_first) {
        return Err(
            Error::invalid("A one-off prompt can't have a schedule, a trigger or a plan.").hint("Save it as a task.")
        );
    }
    let place = |task: &Task| (task.template.clone(), task.project.clone(), task.in_place);
    if task.template != Template::default() && place(task) != place(before) {
        let project = task.project.as_deref().filter(|_| !task.in_place);
        let repo = project.and_then(|project| Repo::of_project(project, &paths.home)).ok_or_else(|| {
            Error::invalid("A boundary, a risk, checks and a reviewer are for work items.")
                .hint("Give the task a git project, in which it doesn't work in place.")
        })?;
        steps::draft(&paths.site(), &repo, &task.title, &task.template)?;
        let reviewer = task.template.reviewer.take().filter(|key| !key.is_empty());
        // A missing reviewer is better found now than when the work is done.
        let find = |key: String| agents.get(&key).and_then(|agent| locate(paths, &agent, env).and(Ok(agent.key)));
        task.template.reviewer = reviewer.map(find).transpose()?;
    }
    Ok(())
}

fn settle_triggers(paths: &Paths, mut triggers: Triggers) -> Result<Triggers> {
    if triggers
        .command
        .as_ref()
        .is_some_and(|it| it.trim().is_empty() || it.contains('\0') || it.len() > RECORDED_TEXT_BYTES)
    {
        return Err(Error::invalid(format!("A command has 1 to {RECORDED_TEXT_BYTES} bytes, and no NUL character.")));
    }
    phone::events::settle(&mut triggers)?;
    triggers.folder = triggers.folder.map(|folder| resolve_project(paths, &folder)).transpose()?;
    let own = [&paths.config, &paths.data, &paths.state, &paths.tasks];
    match &triggers.folder {
        Some(folder)
            if paths.home.starts_with(folder)
                || own.iter().any(|own| own.starts_with(folder) || folder.starts_with(own)) =>
        {
            Err(Error::invalid(format!("{} can't be watched: the task's runs could read all of it.", folder.display()))
                .hint("Choose a folder that holds neither your home folder nor Palfrey's own."))
        }
        _ => Ok(triggers),
    }
}

/// Stores the task, with its schedule and triggers going from now. The owner may have mended it, so it backs off no more.
pub fn store(cx: &Context, store: &Store, task: &mut Task, before: &Task) -> Result<()> {
    let (id, is_switched) = (task.id.clone(), task.enabled != before.enabled);
    aftermath::forgive(store, task)?;
    if (&task.triggers, &task.access) != (&before.triggers, &before.access) {
        task.standing.complaint = None;
    }
    if task.limits != before.limits {
        store.clear(AlertKind::Capped, &id.0)?;
    }
    store.put_task(task)?;
    let timing = |Schedule { crons, times, zone, .. }: &Schedule| (crons.clone(), times.clone(), zone.clone());
    let is_on = task.enabled && !task.schedule.is_empty();
    if is_switched || timing(&task.schedule) != timing(&before.schedule) || (is_on && task.standing.next_at.is_none()) {
        let timetable = is_on.then(|| Timetable::of(&task.schedule, &TimeZone::system())).transpose()?;
        store.set_cursor(&id, timetable.map(|timetable| Cursor::start(&timetable, Time::now())))?;
    }
    if let Some(top) = task.triggers.folder.as_ref().filter(|_| task.enabled)
        && (is_switched || task.triggers.folder != before.triggers.folder)
    {
        store.set_sighting(&id, &folder::look(top)?)?;
    }
    if task.triggers.webhook && !before.triggers.webhook {
        store.set_salt(&id, &secrets::new_secret()?)?;
    }
    if task.triggers.is_empty() && !before.triggers.is_empty() {
        store.give_up_waiting(&id, false, "The task's triggers were removed.")?;
    }
    if is_switched || task.triggers != before.triggers {
        [AlertKind::Command, AlertKind::Folder].into_iter().try_for_each(|kind| store.clear(kind, &id.0))?;
    }
    if task.draft.is_none() && !(task.plan_first && task.plan.is_empty()) {
        store.clear(AlertKind::Plan, &id.0)?;
    }
    if !(task.triggers.is_empty() && before.triggers.is_empty()) {
        cx.host.tasks_changed.notify_one();
    }
    Ok(())
}
