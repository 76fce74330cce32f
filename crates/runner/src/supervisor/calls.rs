//! A run's tool calls: which it may make, and where each goes.

use std::io;

use palfrey_protocol::tools::Tool;
use palfrey_protocol::{Code, Error, Event, Notification, Result, Time, WorkRole};
use serde_json::json;

use super::Supervisor;
use crate::lifecycle::{CallId, Input};
use crate::tools::{Caller, vet};

/// A question outlasts its call, so the limit on open calls doesn't bound them.
const OPEN_QUESTIONS: usize = 32;

impl Supervisor {
    pub(super) fn call_tool(&mut self, call: CallId, mut tool: Tool, caller: Caller) -> io::Result<()> {
        if let Err(error) = self.admit(&mut tool) {
            caller.reply(Err(error));
            return Ok(());
        }
        match tool {
            Tool::Ask(ask) => {
                self.callers.insert(call, caller);
                self.inputs.push_back(Input::Ask { call, text: ask.question, choices: ask.choices });
            }
            Tool::Notify(notify) => {
                let notification = Notification { title: notify.title, body: notify.body };
                self.log.push(Event::Notification { notification })?;
                self.flush()?;
                caller.reply(Ok(json!({ "ok": true })));
            }
            Tool::RequestAccess(request) => {
                self.inputs.push_back(Input::WantAccess { reason: request.reason, access: request.access });
                caller.reply(Ok(json!({ "ok": true, "next": "End your turn. The owner's decision will resume you." })));
            }
            Tool::Phone(request) => self.call_phone(request, caller)?,
            Tool::Browser(command) => {
                self.callers.insert(call, caller);
                self.browse(call, &command)?;
            }
            Tool::FillPassword(fill) => {
                self.callers.insert(call, caller);
                self.fill_password(call, fill)?;
            }
            Tool::Unfinished(unfinished) => {
                self.turned.unfinished = unfinished;
                caller.reply(Ok(json!({ "ok": true })));
            }
            Tool::Opinion(opinion) => {
                self.turned.opinion = Some(opinion);
                caller.reply(Ok(json!({ "ok": true, "next": "It is recorded when your turn ends." })));
            }
        }
        Ok(())
    }

    fn admit(&mut self, tool: &mut Tool) -> Result<()> {
        if self.stop_if_full() {
            return Err(Error::new(Code::TooLarge, "The run's output is past its limit."));
        }
        tool.check()?;
        if matches!(tool, Tool::Ask(_) | Tool::FillPassword(_)) && self.lifecycle.open_questions() >= OPEN_QUESTIONS {
            return Err(Error::new(Code::Conflict, format!("{OPEN_QUESTIONS} questions wait for the owner already."))
                .hint("End your turn. An answer will come as the next message."));
        }
        let Some(setup) = &self.setup else { return Ok(()) };
        match (tool, setup.briefing.role) {
            (Tool::Opinion(_), Some(WorkRole::Reviewer)) | (Tool::Unfinished(_), Some(WorkRole::Builder)) => Ok(()),
            (Tool::Opinion(_) | Tool::Unfinished(_), _)
            | (Tool::RequestAccess(_) | Tool::Phone(_) | Tool::FillPassword(_), Some(WorkRole::Reviewer)) => {
                Err(Error::new(Code::Forbidden, "This run doesn't have that tool."))
            }
            (Tool::Phone(request), _) => request.settle(Time::now()),
            (Tool::RequestAccess(request), _) => vet(&mut request.access, &setup.boundary),
            _ => Ok(()),
        }
    }
}
