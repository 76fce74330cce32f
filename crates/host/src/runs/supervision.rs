//! Starting supervisors, handing them messages, and following them, those that an earlier daemon started too.

use std::collections::HashSet;
use std::io;
use std::sync::MutexGuard;
use std::time::Duration;

use palfrey_disk::{if_present, make_dir, new_id, remove_tree};
use palfrey_os::socket::{self, AsyncStream, Stream};
use palfrey_protocol::{Code, Error, Event, Handover, Result, Run, RunId, Time};
use palfrey_runner::control::{self, Delivery, MILESTONE, Order, PhoneOrder};
use palfrey_runner::log::{Reader, is_milestone};
use palfrey_store::{Record, Store};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::intake::absorb;
use super::{progress, setup};
use crate::agents::Agents;
use crate::host::State;
use crate::unattended::{aftermath, usage};
use crate::{Host, Paths, browser, work};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A run whose supervisor is alive.
pub struct Live {
    orders: UnboundedSender<Order>,
    pub agent: String,
    sent: HashSet<u32>,
    /// For each call of the phone, whether its question and its end have been sent.
    phoned: HashSet<(u64, bool)>,
    /// It counts towards the caps on parallel runs. A run that waits for the owner doesn't.
    pub busy: bool,
    /// This daemon started the supervisor, which has yet to log anything.
    pub(super) newborn: bool,
}

impl Live {
    fn new(orders: UnboundedSender<Order>, agent: String, newborn: bool) -> Self {
        Self { orders, agent, sent: HashSet::new(), phoned: HashSet::new(), busy: false, newborn }
    }

    pub fn order(&self, order: Order) {
        // If the supervisor has just exited, what it didn't log is still in the store for the next one.
        let _ = self.orders.send(order);
    }

    pub fn order_phone(&mut self, number: u64, order: PhoneOrder) {
        if self.phoned.insert((number, matches!(order, PhoneOrder::End(..)))) {
            self.order(Order::Phone(number, order));
        }
    }
}

impl Host {
    /// Finds out what became of each run that was open when the last daemon ended.
    pub(crate) fn recover_runs(&self) -> Result<()> {
        let open = self.lock().store.open_runs()?;
        let mut orphans = Vec::new();
        // Every live run holds its slot before any queued one may start.
        for id in open {
            let Some(stream) =
                control::connect(&self.paths.run_log(&id)).map_err(Error::doing("reach a supervisor"))?
            else {
                orphans.push(id);
                continue;
            };
            let mut state = self.lock();
            let record = state.store.run(&id)?;
            let mut live = self.attach(&id, record.run.agent, stream, None)?;
            live.busy = record.run.status.is_working();
            if record.aborting {
                live.order(Order::Abort);
            }
            state.live.insert(id, live);
        }
        let attached: Vec<_> = self.lock().live.keys().cloned().collect();
        attached.iter().for_each(|id| report(id, self.catch_up(id)));
        for id in orphans {
            let seen = self.lock().store.run(&id)?.run.status;
            if let Err(error) = self.part(&id) {
                report(&id, Err(error));
                // It counts as live until that has worked, so that no new supervisor starts meanwhile.
                let (host, run, agent) = (self.clone(), id.clone(), self.lock().store.run(&id)?.run.agent);
                self.lock().live.insert(id.clone(), Live::new(mpsc::unbounded_channel().0, agent, false));
                tokio::spawn(async move { host.then_settle(&run, Self::part).await });
            }
            if self.lock().store.run(&id)?.run.status != seen {
                let host = self.clone();
                tokio::task::spawn_blocking(move || report(&id, usage::measure(&host, &id)));
            }
        }
        self.settle(&mut self.lock())
    }

    pub(super) fn deliver(&self, state: &mut State, id: &RunId, agents: Result<&Agents, &Error>) -> Result<()> {
        let mut messages = state.store.pending_messages(id)?;
        messages.retain(|message| !state.live.get(id).is_some_and(|live| live.sent.contains(&message.number)));
        if messages.is_empty() {
            return Ok(());
        }
        let mut record = state.store.run(id)?;
        // The supervisor starts up while the setup is worked out.
        let live = match state.live.remove(id).map_or_else(|| self.launch(id, &record.run.agent), Ok) {
            Ok(live) => state.live.entry(id.clone()).insert_entry(live).into_mut(),
            Err(error) => {
                progress::abandoned(&mut record, Some(error.to_string()), Time::now());
                return come_to_rest(&state.store, &mut record);
            }
        };
        let setup = agents.map_err(Error::clone).and_then(|agents| {
            setup::build(self, agents, &state.lent, &state.store.task(&record.run.task_id)?, &record)
        });
        live.busy = true;
        for message in messages {
            live.sent.insert(message.number);
            let (number, text, answers) = (message.number, message.text, message.answers);
            live.order(Order::Deliver(Box::new(Delivery { number, text, answers, setup: setup.clone() })));
        }
        Ok(())
    }

    fn launch(&self, id: &RunId, agent: &str) -> Result<Live> {
        let dir = self.paths.run_log(id);
        make_dir(&dir)?;
        let started = control::prepare(&self.program, &dir);
        let started = started.and_then(|(command, path)| socket::start_listening(command, &path));
        let (child, stream) = started.map_err(Error::doing("start the run's supervisor"))?;
        tracing::info!(run = %id, agent, pid = child.id(), "started a supervisor");
        self.attach(id, agent.to_owned(), stream, Some(child))
    }

    fn attach(&self, id: &RunId, agent: String, stream: Stream, child: Option<Child>) -> Result<Live> {
        let stream = socket::into_async(stream).map_err(Error::doing("talk to a supervisor"))?;
        let (orders, received) = mpsc::unbounded_channel();
        let newborn = child.is_some();
        tokio::spawn(self.clone().follow(id.clone(), stream, received, child));
        Ok(Live::new(orders, agent, newborn))
    }

    async fn follow(self, id: RunId, stream: AsyncStream, mut orders: UnboundedReceiver<Order>, child: Option<Child>) {
        let (mut reader, mut writer) = stream.into_split();
        // It ends when the run stops being live, or the supervisor stops reading.
        tokio::spawn(async move {
            while let Some(order) = orders.recv().await {
                let mut line = serde_json::to_vec(&order)?;
                line.push(b'\n');
                writer.write_all(&line).await?;
            }
            io::Result::Ok(())
        });

        let mut signals = [0; 256];
        while let Ok(read @ 1..) = reader.read(&mut signals).await {
            self.growth.announce(&id);
            if signals[..read].contains(&MILESTONE) {
                self.then_settle(&id, Self::catch_up).await;
            }
        }
        self.growth.announce(&id);
        if let Some(mut child) = child {
            report(&id, child.wait().await.map(drop).map_err(Error::doing("wait for a supervisor")));
        }
        self.then_settle(&id, Self::part).await;
        let run = id.clone();
        report(&id, self.blocking(move |host| usage::measure(host, &run)).await);
    }

    /// Nothing else would take the step in, so it is tried until the store takes it, as after a full disk.
    async fn then_settle(&self, id: &RunId, step: fn(&Self, &RunId) -> Result<()>) {
        let mut wait = FIRST_WAIT;
        loop {
            let run = id.clone();
            let once = move |host: &Self| {
                let stepped = step(host, &run);
                report(&run, host.settle(&mut host.lock()));
                stepped
            };
            match self.blocking(once).await {
                Err(error) if error.code == Code::Internal => report(id, Err(error)),
                done => return report(id, done),
            }
            tokio::time::sleep(wait).await;
            wait = LONGEST_WAIT.min(wait * 2);
        }
    }

    /// Brings the stored run up to date with its log. The lock is not held while a long log is read.
    fn catch_up(&self, id: &RunId) -> Result<()> {
        // Trying again would not mend that.
        let unreadable = || |cause| Error { code: Code::Tampered, ..Error::doing("read the transcript")(cause) };
        let Some(record) = self.lock().store.run_if_any(id)? else { return Ok(()) };
        let mut reader = Reader::after(&self.paths.run_log(id), record.last_seq).map_err(unreadable())?;
        loop {
            let mut page = reader.page().map_err(unreadable())?;
            if page.is_empty() {
                return Ok(());
            }
            page.retain(|entry| is_milestone(&entry.event));
            for entry in &mut page {
                if let Event::TurnEnded { result: Some(body), .. }
                | Event::Work { handover: Some(Handover { message: body, .. }), .. } = &mut entry.event
                {
                    body.text = reader.whole(body.clone()).map_err(unreadable())?;
                }
            }
            if !page.is_empty() {
                absorb(self, &mut self.lock(), id, page)?;
            }
        }
    }

    /// Frees the run's work item. The run still counts as live, so no new supervisor can have taken the item again.
    fn release_work(&self, id: &RunId) {
        let record = self.lock().store.run_if_any(id).ok().flatten();
        if let Some(mut record) = record.filter(|record| record.run.work.is_some()) {
            progress::abandoned(&mut record, None, Time::now());
            report(id, work::runs::release(self, &record.run).and_then(|()| self.lock().store.work_changed()));
        }
    }

    /// Takes in that the run has no supervisor any more. If the store fails, the run still counts as live.
    fn part(&self, id: &RunId) -> Result<()> {
        // Even with a log that can't be read, the run must not go on showing as running.
        let caught_up = match self.catch_up(id) {
            Err(error) if error.code == Code::Internal => return Err(error),
            other => other,
        };
        self.release_work(id);
        let dir = self.paths.run_log(id);
        let mut state = self.lock();
        let newborn = state.live.get(id).is_some_and(|live| live.newborn);
        let Some(before) = state.store.run_if_any(id)? else {
            state.live.remove(id);
            return Ok(());
        };
        let last_words = control::last_words(&dir);
        last_words.iter().for_each(|words| tracing::warn!(run = %id, "its supervisor said: {words}"));

        let mut record = before.clone();
        let stillborn = caught_up.as_ref().err().map(Error::to_string).or_else(|| {
            newborn.then(|| last_words.unwrap_or_else(|| "The run's supervisor exited as it started.".to_owned()))
        });
        progress::abandoned(&mut record, stillborn, Time::now());
        // A power cut can take back the last events that were read, and their numbers will be used again.
        record.last_seq = Reader::new(&dir).end().map_or(record.last_seq, |(_, last)| last.min(record.last_seq));
        if record != before {
            tracing::info!(run = %id, "{}", record.run.status.name());
            match record.run.status == before.run.status {
                true => state.store.transact(|| state.store.put_run(&record))?,
                false => come_to_rest(&state.store, &mut record)?,
            }
        }

        state.live.remove(id);
        report(id, caught_up.and(self.clear_after(state, &record.run)));
        Ok(())
    }

    fn clear_after(&self, state: MutexGuard<State>, Run { id, task_id, .. }: &Run) -> Result<()> {
        // A supervisor that was killed left its temp folder. Moving it first keeps the next one's out of harm's way.
        let leftover = Paths::runtimes().join(format!("old-{}", new_id()?));
        let moved = if_present(std::fs::rename(Paths::runtime(id), &leftover));
        let is_orphan = self.paths.browser(task_id).exists() && state.store.undeleted_task(task_id)?.is_none();
        drop(state);
        is_orphan.then(|| browser::remove_profile(&self.paths, task_id)).transpose()?;
        moved.map_err(Error::doing("clear the run's temp folder"))?.map_or(Ok(()), |()| remove_tree(&leftover))
    }
}

fn come_to_rest(store: &Store, record: &mut Record) -> Result<()> {
    store.transact(|| aftermath::follow(store, record).and_then(|()| store.put_run(record)))
}

fn report(id: &RunId, outcome: Result<()>) {
    outcome.unwrap_or_else(|error| tracing::error!(run = %id, "{error}"));
}
