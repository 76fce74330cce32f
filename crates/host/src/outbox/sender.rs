//! Sending what is due, in each work item's order, and waiting longer after each try that came to nothing.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::SignedDuration;
use palfrey_protocol::{AlertKind, Code, Plan, PlanId, PlanState, Result, Time};
use palfrey_store::Store;
use palfrey_work::linear::{Trouble, send};
use palfrey_work::plans::Queued;
use palfrey_work::{Journal, everywhere};
use tokio::sync::Notify;

use crate::Host;
use crate::handler::Context;
use crate::linear::connection::api;
use crate::work::journal;

/// The wait doubles from the first of these to the second.
const FIRST_WAIT: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(15);
/// What the outbox last held. Until a plan is first approved there is none, and only a start looks for one.
const EXPECTED: &str = "outbox";

#[derive(Default)]
pub struct Sender {
    woken: Notify,
    afresh: AtomicBool,
    /// Held for the whole of a try, so that there is one at a time.
    waits: Mutex<Waits>,
}

#[derive(Default)]
struct Waits {
    /// The time of each plan's next try, and how long it waited for that.
    by_plan: HashMap<(PathBuf, PlanId), (Time, SignedDuration)>,
    /// The end of a rate limit, which holds them all.
    limited: Option<Time>,
}

impl Sender {
    pub fn wake(&self) {
        self.woken.notify_one();
    }

    /// For when what they waited for may have been mended.
    pub fn try_afresh(&self) {
        self.afresh.store(true, Ordering::Relaxed);
        self.wake();
    }

    fn waits(&self) -> MutexGuard<'_, Waits> {
        self.waits.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn expect_use(store: &Store) -> Result<()> {
    store.set_fact(EXPECTED, &store.fact::<Vec<Queued>>(EXPECTED)?.unwrap_or_default())
}

/// Raises an alert for each expected plan whose journal is out of reach, until the owner dismisses it. Returns whether
/// there is one.
fn miss(host: &Host, expected: Vec<Queued>, queued: &[Queued]) -> Result<bool> {
    let (site, mut still) = (host.paths.site(), queued.to_vec());
    let gone = expected.iter().filter(|entry| queued.iter().all(|it| it.plan != entry.plan));
    for entry @ Queued { project, plan, .. } in everywhere::missing(&site, gone.collect())? {
        let why = journal(host, project).err().map(|error| error.to_string()).unwrap_or_default();
        let text = format!("Plan {plan} can't be sent, because it is not found in {}. {why}", project.display());
        Context::of_daemon(host).apply(|store| store.raise(AlertKind::Outbox, &plan.0, &text))?;
        still.extend((!host.lock().store.is_dismissed(AlertKind::Outbox, &plan.0)?).then(|| entry.clone()));
    }
    if still != expected {
        Context::of_daemon(host).apply(|store| store.set_fact(EXPECTED, &still))?;
    }
    Ok(still.len() > queued.len())
}

/// The journals are the truth, and may hold approvals that a new or restored database has not heard of.
fn expect_any_left(host: &Host) -> Result<()> {
    let is_unheard = host.lock().store.fact::<Vec<Queued>>(EXPECTED)?.is_none();
    if is_unheard && !everywhere::outbox(&host.paths.site())?.is_empty() {
        expect_use(&host.lock().store)?;
    }
    Ok(())
}

pub async fn keep(host: Host) {
    host.blocking(expect_any_left).await.unwrap_or_else(|error| tracing::error!("{error}"));
    loop {
        let next = host.blocking(send_due).await.unwrap_or_else(|error| {
            tracing::error!("{error}");
            Some(Time(Time::now().0 + FIRST_WAIT * 6))
        });
        let wait = next.map(|next| Duration::try_from(next.0.duration_since(Time::now().0)).unwrap_or_default());
        match wait {
            Some(wait) => _ = tokio::time::timeout(wait, host.outbox.woken.notified()).await,
            None => host.outbox.woken.notified().await,
        }
    }
}

/// Returns when there is next something to do.
fn send_due(host: &Host) -> Result<Option<Time>> {
    let Some(expected) = host.lock().store.fact(EXPECTED)? else { return Ok(None) };
    let queued = everywhere::outbox(&host.paths.site())?;
    let mut next = miss(host, expected, &queued)?.then(|| Time(Time::now().0 + LONGEST_WAIT));
    {
        let (waits, afresh) = (&mut *host.outbox.waits(), host.outbox.afresh.swap(false, Ordering::Relaxed));
        waits.by_plan.retain(|(_, plan), _| !afresh && queued.iter().any(|entry| entry.plan == *plan));
    }
    if queued.is_empty() && host.lock().store.alert(AlertKind::Linear, "")?.is_some() {
        Context::of_daemon(host).apply(|store| store.clear(AlertKind::Linear, ""))?;
    }
    let mut held = HashSet::new();
    for Queued { project, item, plan, send_at } in queued {
        let (waits, key) = (&mut *host.outbox.waits(), (project.clone(), plan.clone()));
        let due =
            |waits: &Waits| waits.by_plan.get(&key).map_or(send_at, |it| it.0).max(waits.limited.unwrap_or(send_at));
        if held.contains(&(project.clone(), item.clone())) {
            continue;
        }
        if due(waits) <= Time::now() {
            match journal(host, &project).and_then(|journal| try_once(host, waits, &journal, &plan)) {
                Ok(()) if !waits.by_plan.contains_key(&key) => {
                    // The next pass stops expecting it.
                    host.outbox.wake();
                    continue;
                }
                Ok(()) => {}
                // The owner cancelled it meanwhile.
                Err(error) if error.code == Code::Conflict => continue,
                Err(error) => {
                    waits.put_off(key.clone());
                    let text = format!("The outbox has trouble with plan {plan}. {error}");
                    Context::of_daemon(host).apply(|store| store.raise(AlertKind::Outbox, &plan.0, &text))?;
                }
            }
        }
        next = next.into_iter().chain([due(waits)]).min();
        held.insert((project, item));
    }
    Ok(next)
}

pub fn try_now(host: &Host, journal: &Journal, plan: &PlanId) -> Result<()> {
    let tried = try_once(host, &mut host.outbox.waits(), journal, plan);
    host.outbox.wake();
    tried
}

impl Waits {
    fn put_off(&mut self, key: (PathBuf, PlanId)) {
        let wait = self.by_plan.get(&key).map_or(FIRST_WAIT, |(_, before)| LONGEST_WAIT.min(*before * 2));
        self.by_plan.insert(key, (Time(Time::now().0 + wait), wait));
    }
}

fn try_once(host: &Host, waits: &mut Waits, journal: &Journal, id: &PlanId) -> Result<()> {
    let (cx, api) = (Context::of_daemon(host), api(host));
    let alarm = |plan: &Plan, state, why: &str| {
        let outcome = if state == PlanState::Failed { "was not done" } else { "may or may not have been done" };
        let text = format!("“{}” {outcome} (plan {id}). {why}", plan.write.effect.headline());
        cx.apply(|store| store.raise(AlertKind::Outbox, &id.0, &text)).map(drop)
    };
    let (key, trouble) =
        ((journal.repo.project().to_owned(), id.clone()), send::try_once(journal, id, api.as_ref(), &alarm)?);
    match trouble {
        None => _ = waits.by_plan.remove(&key),
        Some(_) => waits.put_off(key),
    }
    let is_sent = journal.plan(id)?.1.state == PlanState::Sent;
    cx.apply(|store| {
        match trouble {
            Some(Trouble::Limited(until)) => waits.limited = Some(until),
            Some(bad_key @ Trouble::BadKey) => {
                let error = api.err().unwrap_or_else(|| bad_key.into());
                store.raise(AlertKind::Linear, "", &format!("The outbox waits. {error}"))?;
            }
            None if is_sent => store.clear(AlertKind::Outbox, &id.0).and(store.clear(AlertKind::Linear, ""))?,
            _ => {}
        }
        store.work_changed()
    })
    .map(drop)
}
