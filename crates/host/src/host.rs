//! What the daemon holds while it runs.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use palfrey_disk::open_private;
use palfrey_protocol::service::Outside;
use palfrey_protocol::{Environment, Error, HostInfo, Result, RunId, SandboxInfo, TaskId, Time};
use palfrey_runner::control;
use palfrey_sandbox::{Backend, Choice, Detected};
use palfrey_store::Store;
use tokio::sync::{Notify, watch};

use crate::clients::Links;
use crate::environment::{Lent, this_environment};
use crate::remote::{Reach, lan, pairing};
use crate::runs::Live;
use crate::secrets::owner_key_or_new;
use crate::settings::Saved;
use crate::streams::Growth;
use crate::unattended::queue;
use crate::{Paths, phone};

/// The daemon. Clones share it.
#[derive(Clone)]
pub struct Host(Arc<Shared>);

pub struct Shared {
    pub(crate) paths: Paths,
    /// The `palfrey` binary, as it was found at start, before any update replaced it.
    pub(crate) program: PathBuf,
    pub(crate) env: Environment,
    pub(crate) port: u16,
    pub(crate) owner_key: String,
    /// The number of the latest change.
    pub(crate) feed: watch::Sender<u64>,
    pub(crate) growth: Growth,
    pub(crate) reach: Reach,
    pub(crate) outside: Outside,
    /// Whether any client has asked for pushes.
    pub(crate) subscribed: watch::Sender<bool>,
    pub(crate) stop: Notify,
    /// When there is next something to do, if nothing changes.
    pub(crate) due: watch::Sender<Option<Time>>,
    /// Whether any run is working.
    pub(crate) busy: watch::Sender<bool>,
    /// A task's triggers may have changed.
    pub(crate) tasks_changed: Notify,
    pub(crate) updates: crate::updates::Known,
    pub(crate) download: crate::work::proofs::Download,
    pub(crate) attendance: phone::Attendance,
    pub(crate) outbox: crate::outbox::Sender,
    started_at: Time,
    state: Mutex<State>,
    sandbox: Mutex<Option<(Wanted, Detected)>>,
}

/// The settings that choose a sandbox: the back end, and the cap on Landlock.
type Wanted = (Choice, Option<u8>);

/// All that changes, under one lock, so that each request and each report from a supervisor is one step.
pub(crate) struct State {
    pub store: Store,
    pub live: HashMap<RunId, Live>,
    pub lent: Lent,
    pub links: Links,
    pub is_draining: bool,
    pub invitation: Option<pairing::Open>,
    /// When each task that has runs queued last had one started.
    pub served: HashMap<TaskId, Time>,
    /// When each task in a burst of events last had one.
    pub heard: HashMap<TaskId, Time>,
}

impl Deref for Host {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Host {
    /// Opens the store and takes up the runs that an earlier daemon left. Call it inside a tokio runtime, and only
    /// while holding the daemon's lock.
    pub fn open(paths: Paths, port: u16, outside: Outside) -> Result<Self> {
        crate::backup::check_whole(&paths)?;
        let database = paths.database();
        // SQLite would make it readable by all, and gives its other files this one's mode.
        open_private(&database)?;
        let store = Store::open(&database, &paths.tasks)?;
        let (live, lent, links, invitation, served, heard) = Default::default();
        let owner_key = owner_key_or_new(&paths)?;
        let host = Self(Arc::new(Shared {
            program: std::env::current_exe().map_err(Error::doing("find the palfrey binary"))?,
            env: this_environment(),
            port,
            reach: Reach::new(&owner_key, &store)?,
            owner_key,
            outside,
            subscribed: watch::Sender::new(store.has_subscribers()?),
            feed: watch::Sender::new(store.feed_seq()?),
            growth: Growth::default(),
            stop: Notify::new(),
            updates: Default::default(),
            download: Default::default(),
            attendance: Default::default(),
            outbox: Default::default(),
            started_at: Time::now(),
            due: watch::Sender::new(None),
            busy: watch::Sender::new(false),
            tasks_changed: Notify::new(),
            state: Mutex::new(State { store, live, lent, links, invitation, served, heard, is_draining: false }),
            sandbox: Mutex::new(None),
            paths,
        }));
        host.recover_runs()?;
        host.go_unattended()?;
        host.reach.lan.wanted.send_replace(lan::wanted(&host));
        host.send_roster(&host.lock())?;
        tokio::spawn(crate::push::keep(host.clone()));
        tokio::spawn(crate::outbox::keep(host.clone()));
        crate::updates::probe_soon(&host);
        Ok(host)
    }

    pub fn url(&self) -> String {
        format!("http://localhost:{}", self.port)
    }

    /// Ends when a client asks the daemon to stop.
    pub async fn stopped(&self) {
        self.stop.notified().await;
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        // A panic rolls its transaction back, so the state is still sound.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Follows every change of the store: starts what can now start, and wakes the feed's readers.
    pub(crate) fn settle(&self, state: &mut State) -> Result<()> {
        let (started, dispatched) = (queue::start_waiting(self, state), self.dispatch(state));
        let called = phone::calls::advance(state);
        self.attendance.stir.send_replace(());
        // The clock tries again what has failed.
        let again = dispatched.clone().and(called.clone()).and(started.clone()).unwrap_or(Some(Time::now()));
        let (due, busy) =
            (state.store.next_due()?.into_iter().chain(again).min(), state.live.values().any(|it| it.busy));
        self.due.send_if_modified(|before| std::mem::replace(before, due) != due);
        self.busy.send_if_modified(|before| std::mem::replace(before, busy) != busy);
        let latest = state.store.feed_seq()?;
        self.feed.send_if_modified(|seq| std::mem::replace(seq, latest) != latest);
        started.and(dispatched).and(called)
    }

    /// [`Self::settle`] after a change that is kept, whose caller must hear that it was made. The clock tries again.
    pub(crate) fn settle_kept(&self, state: &mut State) {
        self.settle(state).unwrap_or_else(|error| tracing::error!("{error}"));
    }

    /// Runs work that waits on the lock or the disk, off the thread that serves connections.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let host = self.clone();
        tokio::task::spawn_blocking(move || work(&host)).await.map_err(Error::doing("finish the request"))?
    }

    /// The best sandbox that works here. Having none is never remembered, so installing one takes effect at once.
    pub(crate) fn sandbox(&self, settings: &Saved) -> Detected {
        let wanted = (settings.sandbox, settings.max_landlock_abi);
        let mut known = self.sandbox.lock().unwrap_or_else(PoisonError::into_inner);
        let usable = known.take().filter(|(asked, found)| *asked == wanted && found.backend != Backend::None);
        let path = self.env.get("PATH").map_or("", String::as_str);
        let detect = || (wanted, palfrey_sandbox::detect(wanted.0, wanted.1, path.as_ref()));
        known.insert(usable.unwrap_or_else(detect)).1.clone()
    }

    pub(crate) fn info(&self) -> Result<HostInfo> {
        // `info`, `stop` and `restart` must work while the settings are broken. Every run and `settings.get` say so.
        let Detected { backend, notes } = self.sandbox(&Saved::load(&self.paths).unwrap_or_default());
        let feed_seq = *self.feed.borrow();
        Ok(HostInfo {
            id: self.reach.id.clone(),
            name: name(),
            url: self.url(),
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: self.started_at,
            home_dir: self.paths.home.clone(),
            config_dir: self.paths.config.clone(),
            data_dir: self.paths.data.clone(),
            tasks_dir: self.paths.tasks.clone(),
            sandbox: SandboxInfo { kind: control::kind(&backend), notes, limits: backend.limits() },
            time_zone: jiff::tz::TimeZone::system().iana_name().map(str::to_owned),
            remote: self.reach.info(),
            dropped_records: self.reach.dropped(),
            feed_seq,
            alerts: self.lock().store.alerts()?,
        })
    }
}

pub fn name() -> String {
    palfrey_os::process::host_name()
}
