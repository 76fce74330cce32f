//! Passing an agent's commands to its browser, which starts at the first.

use std::collections::HashMap;
use std::io;

use palfrey_disk::write_atomic;
use palfrey_protocol::{BrowserCall, BrowserPage, Code, Error, Event, Result, SignIn};
use serde_json::{Value, json};

use super::Supervisor;
use crate::browser::{self, Driver, Heard};
use crate::lifecycle::CallId;

#[derive(Default)]
pub struct Browser {
    driver: Option<Driver>,
    /// By the id of each request, which is that of the tool call that it serves.
    awaited: HashMap<CallId, Purpose>,
}

pub enum Purpose {
    Command,
    Inspection { username: String },
    Fill(SignIn),
}

impl Browser {
    pub fn look(&self) {
        // The picture comes by itself, or the last one stands.
        let _ = self.driver.as_ref().map(|driver| driver.send(&json!({ "id": 0, "op": "look" })));
    }

    pub fn close(&mut self) {
        self.driver.take().into_iter().for_each(Driver::close);
    }
}

impl Supervisor {
    pub(super) fn browse(&mut self, call: CallId, command: &BrowserCall) -> io::Result<()> {
        self.drive(call, json!(command), Purpose::Command)
    }

    pub(super) fn drive(&mut self, call: CallId, mut request: Value, purpose: Purpose) -> io::Result<()> {
        // 0 is for requests whose answers nobody waits for.
        request["id"] = (call + 1).into();
        self.browser.awaited.insert(call, purpose);
        self.driver().and_then(|driver| driver.send(&request)).or_else(|error| self.take_answer(call, Err(error)))
    }

    fn driver(&mut self) -> Result<&Driver> {
        let setup = self.setup.as_ref().ok_or_else(|| Error::doing("start the browser")("the run has no setup"))?;
        let start =
            || Driver::start(setup.browser.as_ref().map_err(Error::clone)?, &setup.runtime, self.signals.clone());
        let driver = self.browser.driver.take().map_or_else(start, Ok)?;
        Ok(self.browser.driver.insert(driver))
    }

    pub(super) fn hear_of_browser(&mut self, heard: Heard) -> io::Result<()> {
        match heard {
            Heard::Answer { id, result } => id.checked_sub(1).map_or(Ok(()), |call| self.take_answer(call, result)),
            Heard::Page { page } => self.show_page(page),
            Heard::Ended(words) => {
                self.browser.driver = None;
                let error = Error::new(Code::Unavailable, format!("The browser ended. {}", words.trim()));
                let calls = Vec::from_iter(self.browser.awaited.keys().copied());
                calls.into_iter().try_for_each(|call| self.take_answer(call, Err(error.clone())))
            }
        }
    }

    fn take_answer(&mut self, call: CallId, result: Result<Value>) -> io::Result<()> {
        match (self.browser.awaited.remove(&call), result) {
            (Some(Purpose::Inspection { username }), Ok(field)) => return self.want_secret(call, username, field),
            (Some(Purpose::Fill(sign_in)), result) => return self.end_fill(call, sign_in, result),
            (Some(_), result) => self.end_call(call, result),
            (None, _) => {}
        }
        Ok(())
    }

    pub(super) fn end_call(&mut self, call: CallId, result: Result<Value>) {
        self.callers.remove(&call).map(|caller| caller.reply(result)).unwrap_or_default();
    }

    fn show_page(&mut self, page: BrowserPage) -> io::Result<()> {
        write_atomic(&browser::page(&self.dir), serde_json::to_vec(&page)?).map_err(io::Error::other)?;
        self.log.push(Event::Page { url: page.url, title: page.title })
    }
}
