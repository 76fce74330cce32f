//! Tasks in words: what each is, when it runs, and what became of its slots and events.

use jiff::tz::TimeZone;
use palfrey_protocol::{
    Alert, Fate, Limits, Occasion, Overlap, Preview, Source, Status, Task, Template, Trigger, Webhook,
};
use palfrey_schedule::length_in_words;

use super::run::folder;
use super::text::{block, brief, counted, line, when};
use super::{BOLD, DIM, WARN, fields};
use crate::on::advice;

pub fn limits(limits: &Limits) -> String {
    let cap = |what: &str, amount: Option<String>| match amount? {
        none if none.trim_matches(['$', 's']) == "0" => Some(format!("no {what}")),
        amount => Some(format!("{what} {amount}")),
    };
    let parts = [
        cap("timeout", limits.timeout_seconds.map(length_in_words)),
        cap("cap on daily runs", limits.daily_runs.map(|runs| runs.to_string())),
        cap("cap on daily tokens", limits.daily_tokens.map(|tokens| tokens.to_string())),
        cap("cap on daily cost", limits.daily_cost_usd.map(|usd| format!("${usd}"))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn template(Template { boundary, risk, checks, reviewer }: &Template) -> String {
    let boundary = (!boundary.is_empty()).then(|| format!("may change {}", boundary.join(", ")));
    let parts = boundary.into_iter().chain(risk.map(|risk| format!("risk {risk:?}")));
    let parts = parts.chain(checks.iter().map(|check| format!("checked by `{check}`")));
    parts.chain(reviewer.iter().map(|agent| format!("reviewed by {agent}"))).collect::<Vec<_>>().join("; ")
}

pub fn about(task: &Task) -> String {
    let Task { schedule, triggers, standing, .. } = task;
    let only = |holds: bool, words: &str| if holds { words.to_owned() } else { String::new() };
    let zone =
        schedule.zone.as_ref().filter(|_| !schedule.is_empty()).map(|zone| format!(" ({zone})")).unwrap_or_default();
    let none_left = only(task.enabled && !schedule.is_empty(), "none: its dates have passed");
    let batching = if triggers.each { "a run for each" } else { "one run for all that wait" };
    let is_held = task.plan_first && task.plan.is_empty() || standing.next_at < standing.resting_until;
    let skipped = only(is_held, "; as the task stands, that slot is skipped");
    let is_command_closed = triggers.command.is_some()
        && (task.project.is_some() || task.access.write.len() + task.access.grants.len() > 0);
    fields(&[
        ("Title", task.title.clone()),
        ("Agent", task.agent.clone()),
        ("Model", task.agent_options.model.clone().unwrap_or_default()),
        ("Tools", only(task.agent_options.ask_permission, "the agent's permission prompts come to you")),
        ("Allowed", task.agent_options.allow.join(", ")),
        ("Project", folder(task.project.as_deref())),
        ("In place", only(task.in_place, "its runs change the real files")),
        ("Work items", template(&task.template)),
        ("Access", task.access.flags().join(" ")),
        ("Confirm", only(task.confirm, "each run waits for you")),
        ("Schedule", standing.words.join("; ") + &zone),
        ("Overlap", only(schedule.overlap == Overlap::Queue, "a slot waits for the run before")),
        ("Next", standing.next_at.map_or(none_left, |next| format!("{}, this machine's time{skipped}", when(next)))),
        ("Command", triggers.command.clone().unwrap_or_default()),
        (
            "",
            only(is_command_closed, "It may see none of your home folder, since the task can write: add --read PATH."),
        ),
        ("Its errors", Vec::from_iter(standing.complaint.iter().flat_map(|it| it.lines())).join(" / ")),
        ("Folder", folder(triggers.folder.as_deref())),
        ("Webhook", only(triggers.webhook, &advice(&format!("palfrey task webhook {}", task.id)))),
        ("SMS from", any_or(&triggers.sms)),
        ("Notifications", any_or(&triggers.notification)),
        ("Events", only(!triggers.is_empty(), batching)),
        (
            "Waiting",
            only(
                standing.waiting > 0,
                &format!("{}. {}", standing.waiting, standing.held.as_deref().unwrap_or_default()),
            ),
        ),
        ("Home", only(task.closes_home(), "its runs see none of your home folder beyond their grants")),
        ("Plan", only(!task.plan.is_empty(), "its runs follow the one that you accepted")),
        ("Limits", limits(&task.limits)),
        ("State", state(task).into()),
    ])
}

fn state(task: &Task) -> &'static str {
    match task.standing.resting_until {
        _ if !task.enabled => "disabled",
        _ if task.plan_first && task.plan.is_empty() => "needs a plan",
        Some(until) if until > palfrey_protocol::Time::now() => "backing off",
        _ => "enabled",
    }
}

pub fn task(task: &Task) -> String {
    let id = &task.id;
    let mut text = format!("{BOLD}Task {id}{BOLD:#}\n{}\n{}\n", about(task), block(task.prompt.trim_end()));
    text.extend((!task.plan.is_empty()).then(|| format!("\n{BOLD}Plan{BOLD:#}\n{}\n", block(&task.plan))));
    text.extend(task.draft.iter().map(|draft| {
        format!("\n{BOLD}The agent's draft of a plan{BOLD:#}\n{}\n{DIM}{}{DIM:#}\n", block(draft), with_draft(&id.0))
    }));
    text + &format!("\n{DIM}Its notes: {}{DIM:#}\n", line(&folder(Some(&task.notes_dir))))
}

pub fn with_draft(task: &str) -> String {
    advice(&format!("Accept the plan: palfrey task plan {task} --accept\nChange it first: palfrey task edit {task}"))
}

pub fn row(task: &Task) -> [String; 5] {
    let on_events = if task.enabled && !task.triggers.is_empty() { "on an event" } else { "" };
    let next = task.standing.next_at.map_or(on_events.to_owned(), when);
    [task.id.to_string(), state(task).into(), task.agent.clone(), next, task.title.clone()]
}

fn arrivals(source: Source, count: u64) -> String {
    let noun = match source {
        Source::Schedule => "slot",
        Source::Command => "line",
        Source::Folder => "file change",
        Source::Webhook => "webhook call",
        Source::Sms => "text message",
        Source::Notification => "notification",
    };
    counted(count, noun)
}

pub fn trigger(trigger: Trigger) -> String {
    format!("{}, {}", arrivals(trigger.source, trigger.count.into()), when(trigger.at))
}

pub fn occasion(occasion: &Occasion) -> [String; 4] {
    let (first, last) = (when(occasion.at), when(occasion.until));
    let outcome = match occasion.fate {
        Fate::Waiting => "waiting".to_owned(),
        Fate::Ran => {
            let run = String::from_iter(occasion.run_id.iter().map(ToString::to_string));
            format!("run {run}: {}", occasion.status.as_ref().map_or("deleted", Status::name))
        }
        Fate::Missed => "missed".to_owned(),
        Fate::Skipped => "skipped".to_owned(),
        Fate::Dropped => "dropped".to_owned(),
    };
    let failure =
        if let Some(Status::Failed { failure }) = &occasion.status { Some(brief(&failure.message, 80)) } else { None };
    let detail =
        failure.or(occasion.reason.clone()).or(occasion.text.as_ref().map(|text| brief(text, 60))).unwrap_or_default();
    let span = if first == last { first } else { format!("{first} to {last}") };
    [span, arrivals(occasion.source, occasion.count), outcome, detail]
}

pub fn preview(Preview { schedule, words, times }: &Preview, zone: &TimeZone) -> String {
    let local = |time: &palfrey_protocol::Time| {
        time.0.to_zoned_datetime(zone.clone()).strftime("  %a %Y-%m-%d %H:%M %Z\n").to_string()
    };
    let named = schedule.zone.as_ref().map(|zone| format!(" ({zone})")).unwrap_or_default();
    format!(
        "{BOLD}{}{BOLD:#}{named}\n{}",
        words.join("; "),
        if times.is_empty() {
            "Its dates have passed.\n".to_owned()
        } else {
            String::from_iter(times.iter().map(local))
        }
    )
}

fn any_or(names: &Option<Vec<String>>) -> String {
    names.as_ref().map(|names| if names.is_empty() { "any".into() } else { names.join(", ") }).unwrap_or_default()
}

pub fn webhook(Webhook { url, secret }: &Webhook) -> String {
    let about = fields(&[("Address", url.clone()), ("Secret", secret.clone())]);
    format!(
        "{about}{DIM}POST to it with `Authorization: Bearer SECRET`, or give GitHub the secret.\n\
         From outside, put its path after the address of your tunnel. A relay doesn't carry it.{DIM:#}\n"
    )
}

pub fn alerts(alerts: &[Alert]) -> String {
    alerts
        .iter()
        .map(|alert| {
            format!("{WARN}!{WARN:#} {} {DIM}({}){DIM:#}\n", block(&alert.text).replace('\n', "\n  "), when(alert.at))
        })
        .collect()
}
