//! The supervisor's loop: it turns what its threads report into inputs of the lifecycle, and carries out the effects.

mod browser;
mod calls;
mod dialogue;
mod passwords;
mod phone;
mod steps;
mod timeout;

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use palfrey_agents::{Driver, Outcome};
use palfrey_os::{Pipe, process};
use palfrey_protocol::limits::INLINE_BYTES;
use palfrey_protocol::steps::Turned;
use palfrey_protocol::tools::Tool;
use palfrey_protocol::{Code, Error, Event, Failure, FailureKind, Result, Session, Status, Time, clip};
use palfrey_sandbox::Exit;
use serde_json::json;

use self::browser::Browser;
use self::dialogue::Permissions;
use self::passwords::Passwords;
use self::phone::PhoneCalls;
use self::steps::{Prepared, Step, Then};
use crate::control::{self, Daemon, Delivery, Order, Setup};
use crate::lifecycle::{CallId, Effect, Input, Lifecycle};
use crate::log::Writer;
use crate::tools::Caller;
use crate::turn::{Stage, Turn, exchanges};
use crate::{home, probe};

/// Timers stand still while the machine sleeps, so a long wait is checked against the clock this often.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const MOST_WARNINGS: usize = 50;

/// What the supervisor's threads tell its loop.
pub enum Signal {
    Order(Order),
    DaemonLeft,
    Printed(Pipe, Vec<u8>),
    Exited(Exit),
    Tool { call: CallId, tool: Tool, caller: Caller },
    CallerLeft(CallId),
    Browser(crate::browser::Heard),
}

/// Carries out the run whose log is in `dir`, until it ends.
pub fn supervise(dir: &Path) -> io::Result<()> {
    // Leave the daemon's session, so that its terminal's signals don't reach the run.
    process::detached()?;
    let listener = control::take_up(dir)?;
    // A short queue makes an agent that prints faster than the disk takes it wait, and keeps memory flat.
    let (signals, received) = mpsc::sync_channel(4);
    let log = Writer::open(dir)?;
    let mut supervisor = Supervisor {
        dir: dir.to_owned(),
        // Each question that was shown is an event, so no earlier id is above this.
        lifecycle: Lifecycle::new(log.last_seq()),
        log,
        daemon: Daemon::listen(listener, signals.clone()),
        signals,
        inputs: VecDeque::new(),
        deliveries: HashMap::new(),
        callers: HashMap::new(),
        permissions: Permissions::default(),
        phone: PhoneCalls::new(),
        browser: Browser::default(),
        passwords: Passwords::default(),
        setup: None,
        session: None,
        stage: None,
        turn: None,
        follow_up: None,
        step: None,
        prepared: None,
        turned: Turned::default(),
        worked: Duration::ZERO,
        busy_since: None,
        finished: false,
    };
    supervisor.run(&received)
}

struct Supervisor {
    dir: PathBuf,
    lifecycle: Lifecycle,
    log: Writer,
    daemon: Daemon,
    signals: SyncSender<Signal>,
    inputs: VecDeque<Input>,
    deliveries: HashMap<u32, Delivery>,
    callers: HashMap<CallId, Caller>,
    permissions: Permissions,
    phone: PhoneCalls,
    browser: Browser,
    passwords: Passwords,
    /// Of the latest turn.
    setup: Option<Setup>,
    session: Option<Session>,
    stage: Option<Stage>,
    turn: Option<Turn>,
    /// The turn's message, kept in case the CLI has lost the conversation that it is for.
    follow_up: Option<Delivery>,
    step: Option<Step>,
    /// Set from a work item's first step until its last, while the agent may use its checkout.
    prepared: Option<Prepared>,
    /// What the agent's tool calls have told that last step.
    turned: Turned,
    /// Its working time so far, and when the stretch that it is in began.
    worked: Duration,
    busy_since: Option<Instant>,
    finished: bool,
}

impl Supervisor {
    fn run(&mut self, received: &Receiver<Signal>) -> io::Result<()> {
        let mut shed_at = None;
        while !self.finished {
            let until =
                |deadline: Time| Duration::try_from(deadline.0.duration_since(Time::now().0)).unwrap_or_default();
            let deadline = self.lifecycle.deadline().map(|deadline| until(deadline).min(LONGEST_WAIT));
            let waits =
                [deadline, self.time_left(), self.time_to_exit(), self.time_for_phone(), self.passwords.time_left()];
            let signal = match waits.into_iter().flatten().min() {
                Some(wait) => received.recv_timeout(wait).ok(),
                None => received.recv().ok(),
            };
            signal.into_iter().try_for_each(|signal| self.receive(signal))?;
            self.stop_if_late();
            self.end_lingerer();
            self.inputs.push_back(Input::Tick);
            let mut acted = false;
            while let Some(input) = self.inputs.pop_front() {
                let effects = self.lifecycle.step(input, Time::now());
                acted |= !effects.is_empty();
                effects.into_iter().try_for_each(|effect| self.apply(effect))?;
            }
            self.count_time();
            self.time_phone_calls()?;
            self.time_password_calls()?;
            self.flush()?;
            // An agent that only prints has no effects, so each doubling of its log counts as one.
            let doublings = (self.log.size() >> 16).checked_ilog2();
            if std::mem::replace(&mut shed_at, doublings) != doublings || acted {
                process::shed_memory();
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.log.flush()?.into_iter().for_each(|milestone| self.daemon.appended(milestone));
        Ok(())
    }

    fn receive(&mut self, signal: Signal) -> io::Result<()> {
        match signal {
            Signal::Order(Order::Deliver(delivery)) if self.lifecycle.has_seen(delivery.number) => {}
            Signal::Order(Order::Deliver(delivery)) => {
                self.inputs.push_back(Input::Message { number: delivery.number, answers: delivery.answers });
                self.deliveries.insert(delivery.number, *delivery);
            }
            Signal::Order(Order::Abort) => self.inputs.push_back(Input::Stop(Status::Aborted)),
            Signal::Order(Order::Phone(number, order)) => self.hear_of_phone(number, order)?,
            Signal::Order(Order::Password(number, order)) => self.hear_of_password(number, order)?,
            Signal::Order(Order::Secret(sign_in, secret)) => self.passwords.keep(sign_in, secret),
            Signal::Order(Order::Look) => self.browser.look(),
            Signal::Browser(heard) => self.hear_of_browser(heard)?,
            // With nothing to do, there is no reason to wait for the next daemon.
            Signal::DaemonLeft => self.finished = !self.lifecycle.has_started(),
            Signal::Printed(pipe, bytes) if self.step.is_some() => self.hear_step(pipe, &bytes)?,
            Signal::Printed(pipe, bytes) => self.transcribe(pipe, &bytes)?,
            Signal::Exited(exit) => match self.step.take() {
                Some(step) => self.end_step(step)?,
                None => self.end_turn(exit)?,
            },
            Signal::Tool { call, tool, caller } => self.call_tool(call, tool, caller)?,
            Signal::CallerLeft(call) => {
                self.callers.remove(&call);
                self.passwords.forget(call);
                self.inputs.push_back(Input::CallerLeft(call));
            }
        }
        Ok(())
    }

    /// Stops the run, and returns true, once its transcript has passed the limit.
    fn stop_if_full(&mut self) -> bool {
        let limit = self.setup.as_ref().map(|setup| setup.max_output_mib);
        let Some(limit) = limit.filter(|&mib| self.log.size() > u64::from(mib) << 20) else { return false };
        let message = format!("The run's output passed the limit of {limit} MiB, so it was stopped.");
        let hint = "Raise it in Settings, or with `palfrey settings set --max-output-mib N`.".to_owned();
        self.inputs.push_back(Input::Stop(Status::failed(FailureKind::OutputLimit, message, Some(hint))));
        true
    }

    fn transcribe(&mut self, pipe: Pipe, bytes: &[u8]) -> io::Result<()> {
        if self.stop_if_full() {
            return Ok(());
        }
        let Some(turn) = &mut self.turn else { return Ok(()) };
        turn.transcriber.feed(&mut self.log, pipe, bytes)?;
        if turn.transcriber.gave_up {
            self.stage.iter_mut().for_each(Stage::kill);
        }
        self.reply()
    }

    fn apply(&mut self, effect: Effect) -> io::Result<()> {
        match effect {
            Effect::Begin(number) => {
                let delivery = self.accept(number)?;
                self.follow_up = (number > 1).then(|| delivery.clone());
                self.begin(delivery)?;
            }
            Effect::Answer { call, number } => {
                let text = self.accept(number)?.text;
                self.decide(call, &text);
                self.take_consent(call)?;
                if !self.take_secret_answer(call, &text)? {
                    self.end_call(call, Ok(json!({ "answer": text })));
                }
            }
            Effect::Dismiss(call) => {
                let error = Error::new(Code::Conflict, "The turn has ended. An answer will come as the next message.");
                self.end_call(call, Err(error));
            }
            Effect::Announce(status) => self.log.push(Event::Status { status })?,
            // Only a CLI with a conversation to save is given the time to.
            Effect::Interrupt if self.session_matters() => self.stage.iter().for_each(Stage::interrupt),
            Effect::Interrupt | Effect::Kill => self.stage.iter_mut().for_each(Stage::kill),
            Effect::Finish(mut status) => {
                self.stage.iter_mut().for_each(Stage::kill);
                self.browser.close();
                self.warn_of_tampering()?;
                if let Some(Err(error)) = self.stage.take().map(Stage::strike) {
                    self.log.push(Event::Warning { text: error.to_string() })?;
                }
                if let Status::Failed { failure: Failure { message, .. } } | Status::Limited { message, .. } =
                    &mut status
                {
                    message.truncate(clip(message, INLINE_BYTES).len());
                }
                self.log.push(Event::Status { status })?;
                self.finished = true;
            }
        }
        Ok(())
    }

    fn session_matters(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.agent.driver != Driver::Plain) && self.step.is_none()
    }

    /// Puts a message on the disk before it has any effect. So one that isn't in the log can safely be sent again.
    fn accept(&mut self, number: u32) -> io::Result<Delivery> {
        let delivery = self.deliveries.remove(&number).ok_or_else(|| io::Error::other("a message went missing"))?;
        let body = self.log.body(&delivery.text)?;
        self.log.push(Event::Message { number, body })?;
        self.log.push(Event::Status { status: Status::Running })?;
        self.flush()?;
        Ok(delivery)
    }

    fn begin(&mut self, Delivery { number, text, setup, .. }: Delivery) -> io::Result<()> {
        let started = setup.and_then(|setup| self.take_up(setup)).and_then(|()| {
            match self.has_steps() && self.prepared.is_none() {
                true => self.start_step(Then::Start { number, message: text }).and(Ok(vec![])),
                false => self.start_agent(number, &text),
            }
        });
        self.announce_start(started)
    }

    fn has_steps(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.job.is_some())
    }

    fn announce_start(&mut self, started: Result<Vec<Event>>) -> io::Result<()> {
        started.map_err(|error| self.fail_turn(error)).into_iter().flatten().try_for_each(|event| self.log.push(event))
    }

    fn fail_turn(&mut self, Error { message, hint, .. }: Error) {
        self.stage.iter_mut().for_each(Stage::kill);
        if self.daemon.aborted.load(Ordering::SeqCst) {
            self.inputs.push_back(Input::Stop(Status::Aborted));
        }
        let outcome = Outcome::Failed(Failure { kind: FailureKind::Setup, message, hint });
        self.inputs.push_back(Input::TurnEnded { outcome, result: None });
    }

    fn take_up(&mut self, mut setup: Setup) -> Result<()> {
        match &self.setup {
            Some(earlier) => setup.inherit(earlier),
            None => self.session = setup.session.take(),
        }
        if self.stage.is_none() {
            self.stage = Some(Stage::new(&setup, self.signals.clone(), self.daemon.aborted.clone())?);
        }
        self.setup = Some(setup);
        Ok(())
    }

    /// Starts the agent, and returns the events that say so.
    fn start_agent(&mut self, number: u32, message: &str) -> Result<Vec<Event>> {
        let missing = || Error::doing("start the agent")("the run has no setup");
        let (setup, stage) = self.setup.as_mut().zip(self.stage.as_mut()).ok_or_else(missing)?;
        if let Some(Prepared { brief, readable }) = &self.prepared {
            setup.briefing.brief.clone_from(brief);
            setup.boundary.own_read.extend(readable.clone());
        }
        let earlier = if self.session.is_none() && number > 1 { exchanges(&self.dir)? } else { vec![] };
        self.turn = Some(stage.start(setup, message, self.session.as_ref(), &earlier)?);

        let (sandbox, billing) = (control::kind(&setup.backend), setup.billing.clone());
        let is_missed = |name: &&String| {
            setup.briefing.access.env.contains(name) || (billing.is_none() && setup.agent.key_variables.contains(name))
        };
        let missed: Vec<_> = setup.unset.iter().filter(is_missed).collect();
        let unset = missed.into_iter().map(|name| {
            let text = format!(
                "This turn runs without {name}, which the daemon has no value for. \
                 Reply from a terminal where it is set, or run `palfrey restart` in one."
            );
            Event::Warning { text }
        });
        Ok([Event::TurnStarted { agent_version: stage.version(), sandbox, billing }].into_iter().chain(unset).collect())
    }

    fn warn_of_tampering(&mut self) -> io::Result<()> {
        for path in self.stage.iter_mut().flat_map(Stage::tampered).take(MOST_WARNINGS) {
            let text = format!(
                "{} changed during this run. Programs outside the sandbox act on it, so read it before you use them there.",
                path.display()
            );
            self.log.push(Event::Warning { text })?;
        }
        Ok(())
    }

    fn end_turn(&mut self, exit: Exit) -> io::Result<()> {
        let Some(turn) = self.turn.take() else { return Ok(()) };
        self.permissions.open.clear();
        self.hang_up_phone()?;
        self.warn_of_tampering()?;
        let report = turn.report.and_then(|path| home::read_report(&path).ok());
        let ending = turn.transcriber.finish(&mut self.log, exit, report.as_deref())?;
        if matches!(&ending.outcome, Outcome::Failed(failure) if failure.kind == FailureKind::Crash) {
            self.setup.iter().try_for_each(probe::forget)?;
        }
        let result = ending.result.as_deref().map(|text| self.log.body(text)).transpose()?;
        self.session = ending.session.filter(|session| session.id.len() <= INLINE_BYTES);
        let (usage, result_clipped, session) = (ending.usage, ending.result_clipped, self.session.clone());
        self.log.push(Event::TurnEnded { usage, result, result_clipped, session })?;
        if let Some(delivery) = self.follow_up.take().filter(|_| ending.session_lost && self.lifecycle.is_working()) {
            let text = "The agent no longer has this conversation. A new one gets the messages so far.".to_owned();
            self.log.push(Event::Warning { text })?;
            self.flush()?;
            return self.begin(delivery);
        }
        let (outcome, result) = (ending.outcome, ending.result);
        if self.has_steps() && self.lifecycle.is_last_word(&outcome) {
            self.prepared = None;
            // The step takes the transcript's digest.
            self.flush()?;
            self.start_step(Then::End { outcome, result }).unwrap_or_else(|error| self.fail_turn(error));
        } else {
            self.inputs.push_back(Input::TurnEnded { outcome, result });
        }
        Ok(())
    }
}
