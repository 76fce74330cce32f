//! Answering a CLI that keeps talking through its turn, and putting its permission prompts before the owner.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use palfrey_agents::{Output, Request};
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::{Event, Permission, clip, fenced};

use super::Supervisor;
use crate::lifecycle::{CallId, Input};
use crate::turn::Stage;

/// How long a CLI gets to save its conversation and exit, once its turn is over.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);
/// A prompt past this many open ones is denied.
const OPEN_PROMPTS: usize = 32;
const SHOWN_BYTES: usize = 4096;

#[derive(Default)]
pub struct Permissions {
    pub open: HashMap<CallId, Request>,
    asked: u64,
}

/// Markdown, in which what the agent wrote stays text.
fn question(Request { tool, input, .. }: &Request) -> String {
    let (shown, tool) = (clip(input, SHOWN_BYTES), tool.replace('`', "'"));
    let more = if shown.len() < input.len() { "\n\nThat is only the start. The transcript has all of it." } else { "" };
    format!("May it use `{tool}`?\n\n{}{more}", fenced("", shown))
}

impl Supervisor {
    fn send(&self, line: String) {
        // A CLI that has gone, or reads nothing, has no use for it.
        let _ = self.turn.as_ref().and_then(|turn| turn.input.as_ref()).map(|input| input.try_send(line + "\n"));
    }

    pub(super) fn reply(&mut self) -> io::Result<()> {
        let replies = self.turn.as_mut().map(|turn| std::mem::take(&mut turn.transcriber.replies));
        for reply in replies.into_iter().flatten() {
            match (reply, &mut self.turn) {
                (Output::Send { line }, _) => self.send(line),
                (Output::Permission(request), _) => self.permit(request)?,
                (Output::HangUp, Some(turn)) => {
                    turn.input = None;
                    turn.end_at = turn.transcriber.is_over().then(|| Instant::now() + EXIT_PATIENCE);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn permit(&mut self, mut request: Request) -> io::Result<()> {
        let Some(options) = self.setup.as_ref().map(|setup| &setup.briefing.options) else { return Ok(()) };
        request.tool = request.tool.chars().filter(|c| !c.is_control()).take(NAME_CHARS).collect();
        let is_allowed =
            !options.ask_permission || options.allow.iter().any(|it| it.eq_ignore_ascii_case(&request.tool));
        if is_allowed || self.permissions.open.len() >= OPEN_PROMPTS {
            self.send(if is_allowed { request.allow } else { request.deny });
            return Ok(());
        }
        if request.input.len() > SHOWN_BYTES {
            self.log
                .push_pieces(&format!("It asks to do this:\n{}", request.input), |text, _| Event::Notice { text })?;
        }
        // The tool socket counts its calls up from 0.
        self.permissions.asked += 1;
        let call = CallId::MAX - self.permissions.asked;
        self.inputs.push_back(Input::Permit {
            call,
            tool: request.tool.clone(),
            phone_call: None,
            text: question(&request),
        });
        self.permissions.open.insert(call, request);
        Ok(())
    }

    pub(super) fn decide(&mut self, call: CallId, reply: &str) {
        let Some(Request { tool, allow, deny, .. }) = self.permissions.open.remove(&call) else { return };
        let permission = Permission::of(reply).unwrap_or(Permission::Denied);
        if let Some(setup) = self.setup.as_mut().filter(|_| permission == Permission::Always) {
            setup.briefing.options.allow.push(tool);
        }
        self.send(if permission == Permission::Denied { deny } else { allow });
    }

    pub(super) fn time_to_exit(&self) -> Option<Duration> {
        Some(self.turn.as_ref()?.end_at?.saturating_duration_since(Instant::now()))
    }

    pub(super) fn end_lingerer(&mut self) {
        if self.turn.as_mut().and_then(|turn| turn.end_at.take_if(|at| *at <= Instant::now())).is_some() {
            self.stage.iter_mut().for_each(Stage::kill);
        }
    }
}
