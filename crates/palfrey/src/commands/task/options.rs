//! From a task's flags to its fields. On `task edit`, what is not given stays as it is.

use std::path::PathBuf;

use palfrey_protocol::{
    Access, AgentOptions, Error, FILL_PASSWORD, Grant, Limits, Overlap, Result, Schedule, TaskSpec, Template, Triggers,
};

use crate::args::task::{self as args, Caps, NewTask, TaskOptions, Unattended, When};
use crate::commands::input;

fn access(options: &TaskOptions) -> Result<Access> {
    let paths = |typed: &[PathBuf]| typed.iter().map(|path| input::path(path)).collect::<Result<_>>();
    let grants = options.grant.iter().map(|grant| match grant {
        args::Grant::Ssh => Grant::Ssh,
        args::Grant::Gh => Grant::Gh,
        args::Grant::Docker => Grant::Docker,
    });
    Ok(Access {
        write: paths(&options.write)?,
        read: paths(&options.read)?,
        env: options.env.clone(),
        grants: grants.collect(),
    })
}

/// Any `--cron` or `--at` replaces all of the entries.
pub fn schedule(When { cron, at, tz }: When, mut schedule: Schedule) -> Schedule {
    if !(cron.is_empty() && at.is_empty()) {
        (schedule.crons, schedule.times) = (cron, at);
    }
    Schedule { zone: tz.or(schedule.zone), ..schedule }
}

pub fn limits(timeout: Option<u32>, caps: &Caps, before: Limits) -> Limits {
    Limits {
        timeout_seconds: timeout.or(before.timeout_seconds),
        daily_runs: caps.daily_runs.or(before.daily_runs),
        daily_tokens: caps.daily_tokens.or(before.daily_tokens),
        daily_cost_usd: caps.daily_cost.or(before.daily_cost_usd),
    }
}

fn or_else<T>(given: Vec<T>, before: Vec<T>) -> Vec<T> {
    if given.is_empty() { before } else { given }
}

pub fn apply(spec: TaskSpec, options: TaskOptions, more: Unattended) -> Result<TaskSpec> {
    let (mut granted, triggers, template) =
        (spec.access.unwrap_or_default(), spec.triggers.unwrap_or_default(), spec.template.unwrap_or_default());
    granted.widen(access(&options)?);
    let AgentOptions { model, ask_permission, mut allow } = spec.agent_options.unwrap_or_default();
    // A CLI's own tool can have a comma in brackets, and a username can too.
    let is_list = |text: &str| !text.contains('(') && !text.contains(FILL_PASSWORD);
    let given = options
        .allow
        .iter()
        .flat_map(|text| text.split(move |letter| letter == ',' && is_list(text)))
        .map(|tool| tool.trim().to_owned());
    allow.extend(Vec::from_iter(given.filter(|tool| !allow.contains(tool))));
    // One agent's model means nothing to another.
    let model = model.filter(|_| options.agent.is_none() || options.agent == spec.agent);
    let mut schedule = schedule(more.when, spec.schedule.unwrap_or_default());
    schedule.overlap = more.overlap.map_or(schedule.overlap, |overlap| match overlap {
        args::Overlap::Skip => Overlap::Skip,
        args::Overlap::Queue => Overlap::Queue,
    });
    Ok(TaskSpec {
        title: options.title.or(spec.title),
        agent: options.agent.or(spec.agent),
        agent_options: Some(AgentOptions {
            model: options.model.or(model),
            ask_permission: options.ask_permission || ask_permission,
            allow,
        }),
        project: options.project.as_deref().map(input::path).transpose()?.or(spec.project),
        in_place: options.in_place.then_some(true).or(spec.in_place),
        access: Some(granted),
        confirm: options.confirm.then_some(true).or(spec.confirm),
        schedule: Some(schedule),
        triggers: Some(Triggers {
            command: more.on_command.or(triggers.command),
            folder: more.on_folder.as_deref().map(input::path).transpose()?.or(triggers.folder),
            webhook: more.on_webhook || triggers.webhook,
            sms: more.on_sms.or(triggers.sms),
            notification: more.on_notification.or(triggers.notification),
            each: more.each || (triggers.each && !more.batch),
        }),
        limits: Some(limits(options.timeout, &more.caps, spec.limits.unwrap_or_default())),
        template: Some(Template {
            boundary: or_else(options.boundary, template.boundary),
            risk: options.risk.or(template.risk),
            checks: or_else(options.check, template.checks),
            reviewer: options.reviewer.or(template.reviewer),
        }),
        plan_first: more.plan_first.then_some(true).or(spec.plan_first),
        ..spec
    })
}

pub fn new(NewTask { prompt, options }: NewTask, more: Unattended) -> Result<TaskSpec> {
    if options.in_place && options.project.is_none() {
        return Err(Error::invalid("--in-place needs a project.").hint("Add --in DIR."));
    }
    apply(TaskSpec { prompt: input::text(prompt)?, ..TaskSpec::default() }, options, more)
}
