//! One of Palmier's tasks, under today's names or earlier ones.

use std::path::Path;

use jiff::tz::TimeZone;
use palfrey_disk::remove_tree;
use palfrey_proof::keys::digest;
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::{Error, Result, Schedule, Standing, Task, TaskId, TaskSpec, Time, Triggers, rpc};
use serde::Deserialize;

use super::{Import, files, id_of, ledger};
use crate::agents::Agents;
use crate::tasks;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Front {
    name: Option<String>,
    user_prompt: String,
    agent: Option<String>,
    schedule_type: Option<String>,
    schedule_values: Option<Vec<String>>,
    triggers: Option<Vec<Entry>>,
    schedule_enabled: Option<bool>,
    triggers_enabled: Option<bool>,
    requires_confirmation: Option<bool>,
    command: Option<String>,
    foreground_mode: Option<bool>,
    yolo_mode: Option<bool>,
}

#[derive(Deserialize)]
struct Entry {
    r#type: String,
    value: String,
}

impl Front {
    fn is_on_phone_events(&self) -> bool {
        self.schedule_type.as_ref().is_some_and(|kind| kind.starts_with("on_"))
    }

    /// Its senders or apps, if it has this trigger.
    fn listens_for(&self, kind: &str) -> Option<Vec<String>> {
        let names = self.schedule_values.iter().flatten().filter(|name| !name.trim().is_empty());
        (self.schedule_type.as_deref() == Some(kind)).then(|| names.cloned().collect())
    }

    /// The entries that can work here. Each of the rest gets a sentence.
    fn schedule(&self, left: &mut Vec<String>) -> Schedule {
        let kind = self.schedule_type.as_deref().unwrap_or_default();
        let values = self.schedule_values.iter().flatten().filter(|_| !self.is_on_phone_events());
        let older = self.triggers.iter().flatten().filter(|_| kind.is_empty());
        let mut schedule = Schedule::default();
        for (kind, value) in values.map(|value| (kind, value)).chain(older.map(|it| (it.r#type.as_str(), &it.value))) {
            let mut wider = schedule.clone();
            match kind {
                "cron" | "crons" => wider.crons.push(value.clone()),
                "once" | "specific_times" => wider.times.push(value.clone()),
                _ => left.push(format!("its schedule of the type {kind:?}")),
            }
            match palfrey_schedule::settle(&wider, &Schedule::default(), Time::now(), &TimeZone::system()) {
                Ok(_) => schedule = wider,
                Err(error) => left.push(format!("a part of its schedule. {}", error.message.trim_end_matches('.'))),
            }
        }
        for cron in &schedule.crons {
            if let [_, _, day, month, weekday] = Vec::from_iter(cron.split_whitespace())[..]
                && (month != "*" || (day != "*" && weekday != "*"))
            {
                left.push(format!("Palmier's reading of {cron:?}. Here the month counts, and either day is enough"));
            }
        }
        schedule
    }
}

/// A run's folder, or one of the two files that an older run left in its task's.
fn is_of_a_run(folder: &Path, name: &str) -> bool {
    let stamp = name.strip_suffix(".md").and_then(|name| name.strip_prefix("RESULT-").or(name.strip_prefix("TASK-")));
    stamp.is_some_and(|stamp| stamp.parse::<u64>().is_ok()) || folder.join(name).join("TASKRUN.md").exists()
}

impl Import<'_> {
    /// One that isn't live there stays out of the list here, and only holds its runs. None if it was deleted here.
    pub(super) fn task(&mut self, theirs: &str, is_live: bool) -> Result<Option<Task>> {
        let (cx, id, folder) = (self.cx, TaskId(id_of(theirs)), files::folder(&self.tasks, theirs)?);
        let text = files::read(&folder.join("TASK.md"))?.unwrap_or_default() + "\n";
        let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---\n"));
        let (front, plan) = parts.ok_or_else(|| Error::invalid("Its TASK.md is empty, or has no front matter."))?;
        let front: Front =
            serde_saphyr::from_str(front).map_err(|it| Error::doing("read its TASK.md")(it.without_snippet()))?;

        let (mut left, was_on) = (Vec::new(), front.schedule_enabled.or(front.triggers_enabled).unwrap_or(true));
        let command = front.command.clone().filter(|command| !command.trim().is_empty());
        let hears_outside = command.is_some() || front.is_on_phone_events();
        let (schedule, command) = if is_live { (front.schedule(&mut left), command) } else { Default::default() };
        let [sms, notification] =
            ["on_new_sms", "on_new_notification"].map(|kind| front.listens_for(kind).filter(|_| is_live));
        let triggers = Triggers { command: command.clone(), sms, notification, ..Triggers::default() };
        let runs_itself = !schedule.is_empty() || !triggers.is_empty();
        let named = front.agent.as_deref().unwrap_or("claude");
        let agent = Agents::load(&cx.host.paths)?.get(named).map(|agent| agent.key);
        let came: Option<String> = cx.host.lock().store.fact(&ledger(&id.0))?;
        let more = [
            (agent.is_err(), format!("its agent, since Palfrey has no {named:?}. It now uses Claude Code")),
            (
                command.is_some(),
                "its command's folder. Give it full paths, and its files are now in the task's notes".into(),
            ),
            (came.as_ref().is_some_and(|then| *then != digest(&text)), "what was changed since it came".into()),
            (front.foreground_mode == Some(true), "its foreground mode".into()),
        ];
        left.extend(more.into_iter().filter(|(holds, _)| *holds).map(|(_, what)| what));

        if is_live && front.yolo_mode != Some(true) {
            self.report.leave("Permissions. Inside its sandbox a task uses any tool, unless it has --ask-permission.");
        }

        if came.is_none() {
            let spec = TaskSpec {
                prompt: front.user_prompt,
                title: front.name.map(|name| name.replace('\n', " ").trim().chars().take(NAME_CHARS).collect()),
                agent: Some(agent.unwrap_or("claude".into())),
                confirm: front.requires_confirmation,
                enabled: Some(was_on && !runs_itself),
                schedule: Some(schedule),
                triggers: Some(Triggers { each: !triggers.is_empty(), ..triggers }),
                plan: Some(plan.to_owned()),
                ..TaskSpec::default()
            };
            // `task import`, or an import that was cut short, may have made it.
            if cx.host.lock().store.undeleted_task(&id)?.is_none() {
                let notes = cx.host.lock().store.notes_dir(&id);
                let is_wanted = |name: &str| !["TASK.md", "status.json"].contains(&name) && !is_of_a_run(&folder, name);
                remove_tree(&notes).and_then(|()| files::copy(&folder, &notes, is_wanted, &mut self.report))?;
                tasks::create(cx, rpc::CreateTask { spec, id: Some(id.clone()), environment: None })?;
                self.report.add("tasks", is_live.into());
            }
            cx.apply(|store| {
                let task = store.task(&id)?;
                let standing =
                    Standing { home_closed: task.standing.home_closed || hears_outside, ..task.standing.clone() };
                store.put_task(&Task { one_off: !is_live, standing, ..task })?;
                store.set_fact(&ledger(&id.0), &digest(&text))
            })?;
        }
        let task = cx.host.lock().store.undeleted_task(&id)?;
        for task in task.iter().filter(|_| is_live) {
            left.iter().for_each(|what| self.report.leave(format_args!("Of {:?} ({id}), {what}.", task.title)));
            self.report.paused.extend((was_on && runs_itself && !task.enabled).then(|| id.clone()));
        }
        Ok(task)
    }
}
