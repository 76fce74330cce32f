//! Writing a task as a file. It holds no secret, and names the home folder as `~`.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use palfrey_os::Real;
use palfrey_protocol::{Error, Overlap, Result, Schedule, Task, Time};
use palfrey_schedule::{length_in_words, moment, zone};

use super::{ANY, Entry, Front, List};

/// Dates that have passed are left out, since another host would refuse them.
pub fn write(task: &Task, home: &Path, now: Time) -> Result<String> {
    let Task { schedule: Schedule { crons, times, zone: named, overlap }, triggers, limits, template, access, .. } =
        task.clone();
    let home = home.real().unwrap_or(home.to_owned());
    let path = |path: &PathBuf| {
        path.strip_prefix(&home).map_or(path.clone(), |rest| Path::new("~").join(rest)).display().to_string()
    };
    let zone = zone(named.as_deref(), &TimeZone::system())?;
    let times: Vec<_> = times.into_iter().filter(|time| moment(time, &zone).is_ok_and(|time| time > now)).collect();
    let entries =
        |kind: &'static str, values: Vec<String>| values.into_iter().map(|value| Entry { kind: kind.into(), value });
    let (kind, values, mixed) = match (crons.is_empty(), times.is_empty()) {
        (true, true) => (None, vec![], vec![]),
        (false, true) => (Some("crons"), crons, vec![]),
        (true, false) => (Some("specific_times"), times, vec![]),
        (false, false) => (None, vec![], entries("cron", crons).chain(entries("once", times)).collect()),
    };
    let listened_for = |names: Option<Vec<String>>| {
        List(names.map_or(vec![], |names| if names.is_empty() { vec![ANY.into()] } else { names }))
    };
    let front = Front {
        id: Some(task.id.0.clone()),
        name: Some(task.title.clone()),
        user_prompt: Some(task.prompt.clone()),
        agent: Some(task.agent.clone()),
        model: task.agent_options.model.clone(),
        ask_permission: task.agent_options.ask_permission.then_some(true),
        allow: List(task.agent_options.allow.clone()),
        schedule_type: kind.map(str::to_owned),
        schedule_values: List(values),
        triggers: mixed,
        timezone: named,
        overlap: (overlap == Overlap::Queue).then(|| "queue".into()),
        schedule_enabled: Some(task.enabled),
        requires_confirmation: Some(task.confirm),
        command: triggers.command,
        folder: triggers.folder.as_ref().map(path),
        webhook: triggers.webhook.then_some(true),
        on_sms: listened_for(triggers.sms),
        on_notification: listened_for(triggers.notification),
        each_event: triggers.each.then_some(true),
        project: task.project.as_ref().map(path),
        in_place: task.in_place.then_some(true),
        boundary: List(template.boundary),
        risk: template.risk.map(|risk| format!("{risk:?}")),
        checks: List(template.checks),
        reviewer: template.reviewer,
        write: List(access.write.iter().map(path).collect()),
        read: List(access.read.iter().map(path).collect()),
        env: List(access.env),
        grants: List(access.grants.iter().map(|grant| grant.name().into()).collect()),
        timeout: limits.timeout_seconds.map(length_in_words),
        daily_runs: limits.daily_runs,
        daily_tokens: limits.daily_tokens,
        daily_cost_usd: limits.daily_cost_usd,
        plan_first: task.plan_first.then_some(true),
        ..Front::default()
    };
    let front = serde_saphyr::to_string(&front).map_err(Error::doing("write the task as YAML"))?;
    Ok(format!("---\n{front}---\n{}{}", task.plan, if task.plan.is_empty() { "" } else { "\n" }))
}
