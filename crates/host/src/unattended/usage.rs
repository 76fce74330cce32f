//! Spend and disk use, and deleting old runs where the owner has asked for that.

use std::path::PathBuf;

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use palfrey_os::Facts;
use palfrey_protocol::{Error, Result, Run, RunId, Spend, Spending, TaskSpend, Time, rpc};

use super::day_of;
use crate::Host;
use crate::handler::Context;
use crate::runs::commands;
use crate::settings::Saved;

const NAMED_TASKS: usize = 20;
const MOST_DAYS: u32 = 90;

pub fn report(cx: &Context, params: rpc::GetUsage) -> Result<Spending> {
    let days = params.days.unwrap_or(30);
    if !(1..=MOST_DAYS).contains(&days) {
        return Err(Error::invalid(format!("Usage is for 1 to {MOST_DAYS} days.")));
    }
    let today = TimeZone::system().to_datetime(Time::now().0).date();
    let (from, to) = (today.saturating_sub(jiff::Span::new().days(days - 1)).to_string(), today.to_string());
    let store = &cx.host.lock().store;
    let mut all = store.spend_by_task(&from)?;
    all.retain(|task| task.spend != Spend::default());
    let weight = |Spend { usage, bytes, .. }: &Spend| (usage.cost_usd.unwrap_or(0.0), usage.input_tokens, *bytes);
    all.sort_by(|a, b| weight(&b.spend).partial_cmp(&weight(&a.spend)).unwrap_or(std::cmp::Ordering::Equal));
    let mut rest =
        TaskSpend { task_id: None, title: "One-off prompts and other tasks".into(), spend: Spend::default() };
    let mut tasks = Vec::new();
    for task in all {
        if task.task_id.is_some() && tasks.len() < NAMED_TASKS { tasks.push(task) } else { rest.spend.add(task.spend) }
    }
    let days = store.spend_by_day(&from, &Vec::from_iter(tasks.iter().filter_map(|task| task.task_id.as_ref())))?;
    tasks.extend((rest.spend != Spend::default()).then_some(rest));
    Ok(Spending { from, to, days, tasks })
}

/// The bytes on the disk below these paths. No link is followed.
fn size(mut pending: Vec<PathBuf>) -> u64 {
    let mut total = 0;
    while let Some(path) = pending.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        total += found.disk_bytes();
        if found.is_dir() {
            pending.extend(std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
    total
}

/// Notes what a run and its task hold, now that it has stopped. So a report never has to walk the folders.
pub fn measure(host: &Host, id: &RunId) -> Result<()> {
    let Some(Run { task_id, dir, created_at, .. }) = host.lock().store.run_if_any(id)?.map(|it| it.run) else {
        return Ok(());
    };
    let (paths, notes) = (&host.paths, host.lock().store.notes_dir(&task_id));
    let own = size(vec![dir, paths.attachments(&task_id, id), paths.run_log(id), paths.cli_home(id)]);
    let (shared, store) = (size(vec![notes, paths.cache(&task_id)]), &host.lock().store);
    store.transact(|| {
        // A one-off has no line of its own in the report.
        let is_listed = store.undeleted_task(&task_id)?.is_some_and(|task| !task.one_off);
        store.set_task_bytes(&task_id, if is_listed { shared } else { 0 })?;
        store.set_run_bytes(id, &day_of(created_at), if is_listed { own } else { own + shared })
    })
}

pub fn sweep_soon(host: &Host) {
    let host = host.clone();
    tokio::task::spawn_blocking(move || sweep(&host).unwrap_or_else(|error| tracing::error!("{error}")));
}

/// A run that still has a private checkout holds work that has not landed, and stays.
fn sweep(host: &Host) -> Result<()> {
    let days = Saved::load(&host.paths).map_or(0, |settings| settings.keep_days);
    let before = Time::now().0.checked_sub(SignedDuration::from_hours(i64::from(days) * 24)).ok().filter(|_| days > 0);
    let (Some(before), mut kept) = (before.map(Time), 0) else { return Ok(()) };
    loop {
        let old = host.lock().store.runs_ended_before(before, kept)?;
        if old.is_empty() {
            return host.lock().store.forget_occasions_before(before);
        }
        for run_id in old {
            let is_deleted = !host.paths.site().checkouts(&run_id).exists()
                && commands::delete(&Context::of_daemon(host), rpc::DeleteRun { run_id })
                    .inspect_err(|error| tracing::warn!("{error}"))
                    .is_ok();
            kept += u32::from(!is_deleted);
        }
    }
}
