//! A work item's steps around a turn: a process of Palfrey's own prepares the checkout, and another judges it. To the
//! lifecycle they are part of the turn, so an abort ends them and a message waits for them.

use std::io;
use std::path::PathBuf;

use palfrey_agents::Outcome;
use palfrey_os::Pipe;
use palfrey_protocol::limits::{INLINE_BYTES, RECORDED_TEXT_BYTES};
use palfrey_protocol::steps::{Call, Report, Turned};
use palfrey_protocol::{Error, Event, Handover, Result, clip};

use super::Supervisor;
use crate::lifecycle::Input;
use crate::turn::messages;

/// What the step before a turn found.
pub struct Prepared {
    pub brief: String,
    pub readable: Vec<PathBuf>,
}

pub struct Step {
    then: Then,
    line: Vec<u8>,
    stderr: String,
    conclusion: Option<Report>,
}

pub enum Then {
    Start { number: u32, message: String },
    End { outcome: Outcome, result: Option<String> },
}

impl Supervisor {
    pub(super) fn start_step(&mut self, then: Then) -> Result<()> {
        let missing = || Error::doing("start a step")("the run has no work item");
        let (setup, stage) = self.setup.as_ref().zip(self.stage.as_mut()).ok_or_else(missing)?;
        let after = match &then {
            Then::Start { .. } => None,
            Then::End { outcome, result } => Some(Turned {
                agent_version: stage.version(),
                messages: messages(&self.dir)?,
                result: clip(result.as_deref().unwrap_or_default(), RECORDED_TEXT_BYTES).to_owned(),
                gave_up: *outcome != Outcome::Succeeded,
                log: self.log.written(&self.dir),
                ..std::mem::take(&mut self.turned)
            }),
        };
        stage.start_step(setup, &Call { job: setup.job.clone().ok_or_else(missing)?, after })?;
        self.step = Some(Step { then, line: vec![], stderr: String::new(), conclusion: None });
        Ok(())
    }

    pub(super) fn hear_step(&mut self, pipe: Pipe, bytes: &[u8]) -> io::Result<()> {
        let Some(step) = &mut self.step else { return Ok(()) };
        if pipe == Pipe::Stderr {
            step.stderr = clip(&(std::mem::take(&mut step.stderr) + &String::from_utf8_lossy(bytes)), 2048).to_owned();
            return Ok(());
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            step.line.extend(piece);
            if !piece.ends_with(b"\n") {
                break;
            }
            let event = match serde_json::from_slice(&std::mem::take(&mut step.line))? {
                Report::Began { id, name, command } => Event::ToolCall {
                    id,
                    name,
                    summary: clip(&command, 200).to_owned(),
                    input: self.log.body(&command)?,
                },
                Report::Ended { id, ok, output } => Event::ToolResult { id, ok, output: self.log.body(&output)? },
                Report::Said { item, text, handover } => {
                    let handover =
                        handover.map(|(to, message)| self.log.body(&message).map(|message| Handover { to, message }));
                    Event::Work { item, text: clip(&text, INLINE_BYTES).to_owned(), handover: handover.transpose()? }
                }
                conclusion => {
                    step.conclusion = Some(conclusion);
                    continue;
                }
            };
            self.log.push(event)?;
        }
        Ok(())
    }

    pub(super) fn end_step(&mut self, Step { then, stderr, conclusion, .. }: Step) -> io::Result<()> {
        self.stage.iter_mut().for_each(|stage| stage.kill());
        match (then, conclusion) {
            (Then::Start { number, message }, Some(Report::Ready { brief, readable }))
                if self.lifecycle.is_working() =>
            {
                self.prepared = Some(Prepared { brief, readable });
                let started = self.start_agent(number, &message);
                return self.announce_start(started);
            }
            (Then::End { outcome, result }, Some(Report::Judged { blocked })) => {
                let outcome =
                    blocked.map_or(outcome, |reason| Outcome::Blocked(clip(&reason, INLINE_BYTES).to_owned()));
                self.inputs.push_back(Input::TurnEnded { outcome, result });
            }
            (_, Some(Report::Failed(error))) => self.fail_turn(error),
            _ => self.fail_turn(Error::doing("prepare or judge the work")(format!("its process ended. {stderr}"))),
        }
        Ok(())
    }
}
