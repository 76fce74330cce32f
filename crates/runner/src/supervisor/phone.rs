//! Calls of the phone. The supervisor only logs each and waits: the daemon, which reads the log, decides and carries it out.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use palfrey_protocol::{Code, Error, Event, PhoneRequest, PhoneState, Result};
use serde_json::Value;

use super::Supervisor;
use crate::control::PhoneOrder;
use crate::lifecycle::{CallId, Input};
use crate::tools::Caller;

/// Longer than any wait of the daemon's, which drops a call that it reads too late. So this ends only without a daemon.
const PATIENCE: Duration = Duration::from_secs(90);
const OPEN_CALLS: usize = 32;
/// Keeps the ids of its questions apart from those of the tool socket and of permission prompts.
const QUESTION: CallId = 1 << 62;

/// By the number of each one's event.
pub type PhoneCalls = BTreeMap<u64, Open>;

pub struct Open {
    caller: Caller,
    acts: bool,
    consent: Consent,
    /// None while any question is before the owner.
    give_up_at: Option<Instant>,
}

enum Consent {
    Unasked,
    /// The end can overtake the owner's answer. It waits for that, which would otherwise come as a new message.
    Asked(Option<(PhoneState, Result<Value>)>),
    Answered,
}

impl Supervisor {
    pub(super) fn call_phone(&mut self, request: PhoneRequest, caller: Caller) -> io::Result<()> {
        if self.phone.len() >= OPEN_CALLS || !self.lifecycle.is_working() {
            caller.reply(Err(Error::new(
                Code::Conflict,
                format!("The turn has ended, or {OPEN_CALLS} calls of the phone are open."),
            )));
            return Ok(());
        }
        let open = Open { caller, acts: request.acts(), consent: Consent::Unasked, give_up_at: None };
        self.log.push(Event::PhoneCall { deed: request.deed(), details: request.details(), request })?;
        self.phone.insert(self.log.last_seq(), open);
        Ok(())
    }

    pub(super) fn hear_of_phone(&mut self, number: u64, order: PhoneOrder) -> io::Result<()> {
        let Some(Open { consent, .. }) = self.phone.get_mut(&number) else { return Ok(()) };
        match (order, &*consent) {
            (PhoneOrder::Ask { grant, question }, Consent::Unasked) => {
                *consent = Consent::Asked(None);
                self.inputs.push_back(Input::Permit {
                    call: QUESTION | number,
                    tool: grant,
                    phone_call: Some(number),
                    text: question,
                });
            }
            (PhoneOrder::Ask { .. }, _) => {}
            (PhoneOrder::End(state, result), Consent::Asked(_)) => *consent = Consent::Asked(Some((state, result))),
            (PhoneOrder::End(state, result), _) => self.end_phone_call(number, state, result)?,
        }
        Ok(())
    }

    /// The owner has answered this question, which may be one about the phone.
    pub(super) fn take_consent(&mut self, call: CallId) -> io::Result<()> {
        let number = call ^ QUESTION;
        match self.phone.get_mut(&number).map(|open| std::mem::replace(&mut open.consent, Consent::Answered)) {
            Some(Consent::Asked(Some((state, result)))) => self.end_phone_call(number, state, result),
            _ => Ok(()),
        }
    }

    fn end_phone_call(&mut self, number: u64, state: PhoneState, result: Result<Value>) -> io::Result<()> {
        self.log.push(Event::PhoneResult { call: number, state, error: result.as_ref().err().cloned() })?;
        self.phone.remove(&number).into_iter().for_each(|open| open.caller.reply(result.clone()));
        Ok(())
    }

    /// Ends those that `is_over` picks, without the daemon's word on them.
    fn give_up_on_phone(&mut self, why: &str, is_over: impl Fn(&Open) -> bool) -> io::Result<()> {
        let over = self.phone.iter().filter(|(_, open)| is_over(open));
        let over = Vec::from_iter(
            over.map(|(number, open)| (*number, open.acts && !matches!(open.consent, Consent::Asked(None)))),
        );
        over.into_iter().try_for_each(|(number, may_have_acted)| match may_have_acted {
            true => {
                let error = Error::new(Code::Unknown, format!("{why}, so it may or may not have been done."));
                self.end_phone_call(
                    number,
                    PhoneState::Unknown,
                    Err(error.hint("`palfrey phone activity` shows what became of it.")),
                )
            }
            false => {
                self.end_phone_call(number, PhoneState::Failed, Err(Error::new(Code::Unavailable, format!("{why}."))))
            }
        })
    }

    pub(super) fn hang_up_phone(&mut self) -> io::Result<()> {
        self.give_up_on_phone("The turn ended before the call did", |_| true)
    }

    pub(super) fn time_phone_calls(&mut self) -> io::Result<()> {
        let (now, is_busy) = (Instant::now(), self.lifecycle.is_busy());
        self.phone
            .values_mut()
            .for_each(|open| open.give_up_at = is_busy.then(|| open.give_up_at.unwrap_or(now + PATIENCE)));
        self.give_up_on_phone("Palfrey's daemon is not answering", |open| open.give_up_at.is_some_and(|at| at <= now))
    }

    pub(super) fn time_for_phone(&self) -> Option<Duration> {
        Some(self.phone.values().filter_map(|open| open.give_up_at).min()?.saturating_duration_since(Instant::now()))
    }
}
