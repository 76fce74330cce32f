//! Watching a run from a terminal until it ends or waits, and asking the person there what it needs.

mod ending;

use std::collections::HashMap;
use std::io::PipeReader;

pub use ending::{Aborter, watch, watch_item};
use palfrey_host::this_environment;
use palfrey_protocol::rpc::{self, RunView};
use palfrey_protocol::{
    Change, ClientFrame, Code, Error, FailureKind, Question, Result, Run, Secret, SecretKind, ServerFrame, Status,
    WorkRole,
};

use crate::client::{Client, Incoming};
use crate::commands::agents::offer_sign_in;
use crate::prompt::{self, Prompt, Typed, is_yes};
use crate::render::transcript::{Transcript, View};
use crate::render::{self, DIM, Out, describe, tell};

/// Follows one run's state and events, across restarts of the daemon, and shows each event once.
pub struct Follower<'a> {
    pub client: &'a mut Client,
    view: RunView,
    /// The number of the last event that was shown.
    shown: u64,
    transcript: Option<Transcript>,
    /// The ids of its streams. Frames of earlier ones, for another run, may still be on their way.
    streams: Vec<u32>,
}

impl<'a> Follower<'a> {
    /// Shows the events after `after`, if there is a transcript to show them in.
    pub fn new(client: &'a mut Client, view: RunView, after: u64, transcript: Option<Transcript>) -> Result<Self> {
        let mut follower = Self { client, view, shown: after, transcript, streams: vec![] };
        follower.subscribe()?;
        Ok(follower)
    }

    /// For someone who has just set the run going.
    pub fn live(out: Out, client: &'a mut Client, view: RunView, after: u64) -> Result<Self> {
        Self::new(client, view, after, (!out.json).then(|| Transcript::new(View::Live)))
    }

    pub fn run(&self) -> &Run {
        &self.view.run
    }

    fn subscribe(&mut self) -> Result<()> {
        let (run_id, shown, feed_seq) = (self.view.run.id.clone(), self.shown, self.view.feed_seq);
        std::mem::take(&mut self.streams).into_iter().try_for_each(|id| self.client.cancel(id))?;
        if self.transcript.is_some() {
            self.streams.push(self.client.subscribe(|id| ClientFrame::Watch { id, run_id, after: shown })?);
        }
        self.streams.push(self.client.subscribe(|id| ClientFrame::Feed { id, after: feed_seq })?);
        Ok(())
    }

    /// Returns once the run has ended or waits, and all that led there has been shown.
    pub fn settle(&mut self) -> Result<()> {
        let mut told = None;
        while self.run().status.is_working() || (self.transcript.is_some() && self.shown < self.view.last_seq) {
            let held = self.run().held.clone().filter(|_| self.transcript.is_some() && self.run().status.is_working());
            if let Some(why) = held.filter(|why| told.as_ref() != Some(why)) {
                tell(&format!("{DIM}{}{DIM:#}\n", render::text::line(told.insert(why))));
            }
            self.step(None)?;
        }
        self.transcript.iter_mut().try_for_each(Transcript::end_line)
    }

    /// Takes in what comes next. Returns true if that is the prompt's answer.
    fn step(&mut self, prompt: Option<&PipeReader>) -> Result<bool> {
        match self.client.next(prompt)? {
            Incoming::Typed => return Ok(true),
            Incoming::Reconnected => {
                self.streams.clear();
                self.subscribe()?;
            }
            Incoming::Frame(ServerFrame::Events { id, .. } | ServerFrame::Changes { id, .. })
                if !self.streams.contains(&id) => {}
            Incoming::Frame(ServerFrame::Events { items, .. }) => {
                for entry in items {
                    self.shown = entry.seq;
                    self.transcript.iter_mut().try_for_each(|transcript| transcript.show(&entry.event))?;
                }
            }
            Incoming::Frame(ServerFrame::Changes { items, .. }) => {
                // A call's reply may be newer than what the feed has sent so far.
                let known = self.view.feed_seq;
                for item in items.into_iter().filter(|item| item.seq > known) {
                    self.view.feed_seq = item.seq;
                    match item.change {
                        Change::Run { run, last_seq } if run.id == self.view.run.id => {
                            (self.view.run, self.view.last_seq) = (*run, last_seq);
                        }
                        Change::RunDeleted { id } if id == self.view.run.id => {
                            return Err(Error::new(Code::NotFound, format!("The run {id} has been deleted.")));
                        }
                        _ => {}
                    }
                }
            }
            Incoming::Frame(ServerFrame::Error { error, .. }) => return Err(error),
            Incoming::Frame(_) => {}
        }
        Ok(false)
    }

    /// Makes a call that changes the run.
    pub fn act(&mut self, call: impl rpc::Method<Output = RunView>) -> Result<()> {
        self.view = self.client.call(call)?;
        Ok(())
    }

    /// Waits for a line, unless the run is moved on from elsewhere first.
    fn prompt(&mut self, prompt: Prompt) -> Result<Reply> {
        let asked = self.run().status.clone();
        while self.run().status == asked {
            if self.step(Some(prompt.pending()))? {
                return match prompt.answer()? {
                    Typed::Line(line) => Ok(Reply::Line(line)),
                    Typed::Nothing => Ok(Reply::Later),
                    Typed::Interrupt => {
                        self.act(rpc::AbortRun { run_id: self.run().id.clone() }).and(Ok(Reply::Settled))
                    }
                };
            }
        }
        drop(prompt);
        tell(&format!("\n{DIM}That was settled elsewhere.{DIM:#}\n"));
        Ok(Reply::Settled)
    }

    /// Asks for what the run waits for. Returns false if there is nothing to ask, or the person leaves it for later.
    fn consult(&mut self) -> Result<bool> {
        let (run, environment) = (self.run().clone(), Some(this_environment()));
        let run_id = run.id.clone();
        let acted = match &run.status {
            Status::NeedsConfirmation => {
                tell(&proposal(self.client, &run)?);
                match self.prompt(Prompt::open("Start it? [y/n] ")?)? {
                    Reply::Line(line) if is_yes(&line) => self.act(rpc::ConfirmRun { run_id }),
                    Reply::Line(_) => self.act(rpc::AbortRun { run_id }),
                    other => return Ok(other == Reply::Settled),
                }
            }
            Status::NeedsInput { question: question @ Question { secret: Some(wanted), .. } } if !wanted.saved => {
                tell(&render::run::question(&Question { choices: vec![], ..question.clone() }, true));
                let secret = match self.prompt(Prompt::masked("Type it, or press Enter to leave it: ")?)? {
                    Reply::Line(line) => Secret(line),
                    other => return Ok(other == Reply::Settled),
                };
                let offer =
                    (wanted.sign_in.kind == SecretKind::Password).then(|| prompt::ask("Save for next time? [Y/n] "));
                let save = match offer.transpose()? {
                    Some(Typed::Line(line)) => is_yes(&line),
                    Some(Typed::Interrupt) => return Ok(false),
                    Some(Typed::Nothing) | None => true,
                };
                self.act(rpc::GiveSecret { run_id, question_id: question.id, secret, save })
            }
            Status::NeedsInput { question } => {
                tell(&render::run::question(question, true));
                let prompt = if question.access.is_some() { "Allow it? [y, or say why not] " } else { "> " };
                match self.prompt(Prompt::open(prompt)?)? {
                    Reply::Line(line) if question.access.is_some() && is_yes(&line) => {
                        self.act(rpc::GrantAccess { run_id, question_id: question.id, environment })
                    }
                    Reply::Line(line) => {
                        let (message, question_id) = (chosen(question, line), Some(question.id));
                        self.act(rpc::FollowUp { attachments: None, run_id, message, question_id, environment })
                    }
                    other => return Ok(other == Reply::Settled),
                }
            }
            Status::Failed { failure } if failure.kind == FailureKind::SignIn => {
                if !offer_sign_in(self.client, &run.agent)? {
                    return Ok(false);
                }
                self.act(rpc::RetryRun { run_id, environment })
            }
            _ => return Ok(false),
        };
        // A refusal leaves the run as it was, and the person can answer differently.
        acted.unwrap_or_else(|error| tell(&describe(&error)));
        Ok(true)
    }

    /// Follows the run to its end, or until it waits and nobody here answers, and then each run that its work item goes
    /// on to. Returns the last.
    pub fn see_through(mut self, out: Out, aborter: &Aborter) -> Result<Run> {
        let (began, mut shown) = (self.run().updated_at, HashMap::new());
        loop {
            aborter.aim(&self.run().id);
            if !out.json {
                let part = if self.run().work.as_ref().is_some_and(|work| work.role == WorkRole::Reviewer) {
                    "Review"
                } else {
                    "Run"
                };
                tell(&format!(
                    "{}{DIM}{part} {} with {}{DIM:#}\n",
                    if shown.is_empty() { "" } else { "\n" },
                    self.run().id,
                    self.run().agent
                ));
            }
            self.settle()?;
            while out.is_interactive() && self.consult()? {
                self.settle()?;
            }
            shown.insert(self.run().id.clone(), (self.shown, self.run().updated_at));
            let work_id = self
                .run()
                .work
                .as_ref()
                .and_then(|work| work.item.clone())
                .filter(|_| self.run().status == Status::Succeeded);
            let list = |id| rpc::ListRuns {
                task_id: None,
                work_id: Some(id),
                query: None,
                filter: None,
                cursor: None,
                limit: None,
            };
            let runs =
                work_id.map(|id| self.client.call(list(id))).transpose()?.map(|page| page.items).unwrap_or_default();
            let is_news =
                |run: &Run| shown.get(&run.id).map_or(run.updated_at >= began, |(_, seen)| run.updated_at > *seen);
            let Some(next) = runs.into_iter().filter(is_news).min_by_key(|run| run.updated_at) else {
                if out.is_interactive() {
                    prompt::discard_typed();
                }
                return Ok(self.view.run);
            };
            self.shown = shown.get(&next.id).map_or(0, |(shown, _)| *shown);
            self.view = self.client.call(rpc::GetRun { run_id: next.id, brief: None })?;
            self.subscribe()?;
        }
    }
}

#[derive(PartialEq)]
enum Reply {
    Line(String),
    /// An empty line, or the end of input.
    Later,
    Settled,
}

/// The choice that a typed number stands for. Where the choices are numbers themselves, what was typed stands.
fn chosen(question: &Question, line: String) -> String {
    let numbered = !question.choices.iter().any(|choice| choice.trim().parse::<f64>().is_ok());
    let index = line.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|_| numbered);
    index.and_then(|index| question.choices.get(index).cloned()).unwrap_or(line)
}

/// What a run that waits for confirmation would do.
pub fn proposal(client: &mut Client, run: &Run) -> Result<String> {
    let pending = client.call(rpc::ListPending { run_id: run.id.clone(), cursor: None })?.items;
    let task = client.call(rpc::GetTask { id: run.task_id.clone() })?;
    Ok(render::run::proposal(run, &task.access, pending.first().map_or("", |first| &first.text)))
}
