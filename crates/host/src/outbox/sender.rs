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
/// Whether a plan was ever approved on this host. Until then, no journal is opened for the outbox's sake.
const IN_USE: &str = "outbox";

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
    store.set_fact(IN_USE, &true)
}

pub async fn keep(host: Host) {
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
    if host.lock().store.fact::<bool>(IN_USE)?.is_none() {
        return Ok(None);
    }
    let queued = everywhere::outbox(&host.paths.site())?;
    {
        let (waits, afresh) = (&mut *host.outbox.waits(), host.outbox.afresh.swap(false, Ordering::Relaxed));
        waits.by_plan.retain(|(_, plan), _| !afresh && queued.iter().any(|entry| entry.plan == *plan));
    }
    if queued.is_empty() && host.lock().store.alert(AlertKind::Linear, "")?.is_some() {
        Context::of_daemon(host).apply(|store| store.clear(AlertKind::Linear, ""))?;
    }
    let (mut next, mut held) = (None::<Time>, HashSet::new());
    for Queued { project, item, plan, send_at } in queued {
        let (waits, key) = (&mut *host.outbox.waits(), (project.clone(), plan.clone()));
        let due =
            |waits: &Waits| waits.by_plan.get(&key).map_or(send_at, |it| it.0).max(waits.limited.unwrap_or(send_at));
        if held.contains(&(project.clone(), item.clone())) {
            continue;
        }
        if due(waits) <= Time::now() {
            match journal(host, &project).and_then(|journal| try_once(host, waits, &journal, &plan)) {
                Ok(()) if !waits.by_plan.contains_key(&key) => continue,
                Ok(()) => {}
                // The owner cancelled it meanwhile.
                Err(error) if error.code == Code::Conflict => continue,
                Err(error) => {
                    waits.put_off(key.clone());
                    let text = format!("Plan {plan} waits in the outbox. {error}");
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
