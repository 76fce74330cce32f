//! The runs that build and review work items, and the way from one to the next.

use palfrey_protocol::rpc::{self, RunView};
use palfrey_protocol::{
    Code, Error, FailureKind, Handover, Result, Run, RunWork, Status, Task, TaskSpec, Time, Usage, WorkId, WorkItem,
    WorkRole,
};
use palfrey_store::{Record, Store};
use palfrey_work::{Journal, Repo, items, steps, words};

use super::journal;
use crate::agents::{Agents, locate};
use crate::environment::Lent;
use crate::handler::Context;
use crate::runs::commands::{self, queue};
use crate::runs::progress;
use crate::runs::start::new_run;
use crate::unattended::{caps, day_of};
use crate::{Host, tasks};

/// The part that a task's run has in a work item: in a git project it builds one, unless the task works in place.
pub fn link(host: &Host, task: &Task, asked_by: &str) -> Result<Option<RunWork>> {
    let project = task.project.as_deref().filter(|_| !task.in_place);
    let Some(repo) = project.and_then(|project| Repo::of_project(project, &host.paths.home)) else { return Ok(None) };
    let project = repo.project().to_owned();
    steps::check_project(&host.paths.site(), repo)?;
    let (reviewer, asked_by) = (task.template.reviewer.as_ref().unwrap_or(&task.agent).clone(), asked_by.to_owned());
    Ok(Some(RunWork { project, item: None, role: WorkRole::Builder, reviewer, round: 0, asked_by }))
}

/// Whether it is working, or waits with its checkout in use.
fn is_at_it(run: &Run) -> bool {
    !run.status.has_ended() && !matches!(run.status, Status::Limited { .. })
}

/// Refuses to wake a builder while another run builds its item.
pub fn check_alone(store: &Store, run: &Run) -> Result<()> {
    let Some(RunWork { project, item: Some(item), role: WorkRole::Builder, .. }) = &run.work else { return Ok(()) };
    let latest = store.latest_run_of(project, item, WorkRole::Builder)?;
    match latest.filter(|other| other.run.id != run.id && is_at_it(&other.run)) {
        Some(other) => {
            Err(Error::new(Code::Conflict, format!("Run {} is building work item {item} now.", other.run.id)))
        }
        None => Ok(()),
    }
}

pub fn run(cx: &Context, params: rpc::RunWorkItem) -> Result<RunView> {
    let journal = journal(cx.host, &params.project)?;
    let item = journal.item(&params.id)?;
    let role = steps::next_role(&journal, &item);
    commands::change(cx, |store, lent| {
        let latest = |role| store.latest_run_of(journal.repo.project(), &item.id, role);
        let (builder, reviewer) = (latest(WorkRole::Builder)?, latest(WorkRole::Reviewer)?);
        match builder.iter().chain(&reviewer).find(|record| is_at_it(&record.run)).cloned() {
            Some(busy) => Ok(busy),
            None => Start { cx, store, journal: &journal, item: &item, params }.take(role?, builder, lent),
        }
    })
}

struct Start<'a> {
    cx: &'a Context<'a>,
    store: &'a Store,
    journal: &'a Journal,
    item: &'a WorkItem,
    params: rpc::RunWorkItem,
}

impl Start<'_> {
    fn take(self, role: WorkRole, builder: Option<Record>, lent: &mut Lent) -> Result<Record> {
        let Self { cx, store, journal, item, params: rpc::RunWorkItem { agent, reviewer, environment, .. } } = self;
        let agents = Agents::load(&cx.host.paths)?;
        let agent = agent.map(|key| agents.get(&key).map(|agent| agent.key)).transpose()?;
        let is_kept = |record: &Record| {
            role == WorkRole::Reviewer || agent.as_ref().is_none_or(|agent| *agent == record.run.agent)
        };
        let home_closed = builder.as_ref().is_some_and(|record| record.run.home_closed);
        // One that is passed over must not resume by itself when its limit resets.
        if let Some(mut passed_over) = builder.clone().filter(|record| !is_kept(record) && record.run.due_at.is_some())
        {
            progress::enter(&mut passed_over, Status::Aborted, Time::now());
            store.put_run(&passed_over)?;
        }
        let builder = builder.filter(is_kept);
        let message = match role {
            WorkRole::Builder => words::to_builder(journal, item, builder.as_ref().is_none_or(|it| it.run.turns == 0)),
            WorkRole::Reviewer => steps::review_request(&journal.site, item)?,
        };
        let task = match &builder {
            Some(record) => store.task(&record.run.task_id)?,
            None => {
                let (title, project) = (Some(item.contract.title.clone()), Some(journal.repo.top.clone()));
                let agent = agent.or(reviewer.clone().filter(|_| role == WorkRole::Reviewer));
                let spec =
                    TaskSpec { prompt: item.contract.goal.clone(), title, agent, project, ..TaskSpec::default() };
                tasks::make(cx, store, lent, spec, true, environment.clone())?
            }
        };
        tasks::check_steering(cx, store, &task)?;

        // A missing reviewer is better found now than when the work is done.
        let earlier = builder.as_ref().and_then(|record| record.run.work.clone());
        let reviewer =
            agents.get(&reviewer.or(earlier.map(|work| work.reviewer)).unwrap_or_else(|| task.agent.clone()))?;
        lent.keep(&cx.host.env, &task, &reviewer, environment.clone());
        locate(&cx.host.paths, &reviewer, &lent.over(&cx.host.env, Some(&task.id)))?;
        let project = journal.repo.project().to_owned();
        let asked_by = cx.actor(environment.as_ref()).to_owned();
        let work = RunWork { project, item: Some(item.id.clone()), role, reviewer: reviewer.key, round: 0, asked_by };
        let mut record = match (role, builder) {
            (WorkRole::Builder, Some(builder)) => builder,
            (WorkRole::Builder, None) => new_run(store, &task, &task.agent, &task.title)?,
            (WorkRole::Reviewer, _) => new_reviewer(store, &task, &work, &item.contract.title)?,
        };
        (record.run.work, record.run.home_closed) = (Some(work), record.run.home_closed || home_closed);
        if store.run_if_any(&record.run.id)?.is_none() {
            caps::require_room(store, &agents.settings, &task, true)?;
            store.book(&day_of(record.run.created_at), &task.id, 1, Usage::default())?;
        }
        commands::rehearse(cx, store, lent, &task, &record, environment)?;
        wake(store, &mut record, &message).and(Ok(record))
    }
}

fn new_reviewer(store: &Store, task: &Task, work: &RunWork, title: &str) -> Result<Record> {
    let mut record = new_run(store, task, &work.reviewer, &format!("Review: {title}"))?;
    record.run.work = Some(RunWork { role: WorkRole::Reviewer, ..work.clone() });
    Ok(record)
}

fn wake(store: &Store, record: &mut Record, message: &str) -> Result<()> {
    if record.run.status != Status::Running {
        queue(record);
    }
    commands::enlist(store, record, message)
}

/// Carries out a run's handover. It is part of the transaction that takes the event in, so it happens once.
pub fn hand_over(store: &Store, from: &mut Record, Handover { to, message }: Handover) -> Result<()> {
    let Some(work @ RunWork { item: Some(item), .. }) = &from.run.work.clone() else { return Ok(()) };
    // With a message of the owner's waiting, the work is about to change again.
    if from.aborting || from.run.pending > 0 {
        return Ok(());
    }
    let revise = |builder: &mut Record| {
        builder.run.work.iter_mut().for_each(|work| work.round += 1);
        wake(store, builder, &message.text)
    };
    match (work.role, to) {
        (WorkRole::Builder, WorkRole::Builder) => revise(from),
        (WorkRole::Reviewer, WorkRole::Builder) => {
            store.latest_run_of(&work.project, item, to)?.iter_mut().try_for_each(revise)
        }
        (_, WorkRole::Reviewer) => {
            let task = Task { project: from.run.project.clone(), ..store.task(&from.run.task_id)? };
            let mut reviewer = new_reviewer(store, &task, work, &from.run.title)?;
            (reviewer.run.trigger, reviewer.run.home_closed) = (from.run.trigger, from.run.home_closed);
            reviewer.unasked = from.run.trigger.is_some();
            commands::enlist(store, &mut reviewer, &message.text)
        }
    }
}

/// Ends the runs that are at an item, and returns once they have.
pub fn abort_all(host: &Host, journal: &Journal, item: &WorkId) -> Result<()> {
    for role in [WorkRole::Builder, WorkRole::Reviewer] {
        let latest = host.lock().store.latest_run_of(journal.repo.project(), item, role)?;
        if let Some(record) = latest.filter(|record| !record.run.status.has_ended()) {
            commands::abort(&Context::of_daemon(host), rpc::AbortRun { run_id: record.run.id })?;
        }
    }
    Ok(())
}

/// Frees what a run held, now that it has no supervisor and will get none.
pub fn release(host: &Host, run: &Run) -> Result<()> {
    let Some(work) = run.work.as_ref().filter(|_| !run.status.is_working()) else { return Ok(()) };
    if work.role == WorkRole::Reviewer {
        return palfrey_work::remove_checkout(&host.paths.site(), &run.id);
    }
    let reason = match &run.status {
        // Git's complaints can quote the owner's files, and a run in place can read the journal.
        Status::Failed { failure } if failure.kind == FailureKind::Setup => {
            format!("Its run failed. `palfrey runs show {}` says why.", run.id)
        }
        Status::Failed { failure } => format!("Its run failed. {}", failure.message),
        Status::Limited { message, .. } => format!("Its agent reached a limit. {message}"),
        other => format!("Its run was {}.", other.name()),
    };
    items::release_run(&journal(host, &work.project)?, &run.id, &reason)
}
