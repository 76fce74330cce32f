//! `fill-password`. The browser says whose field it is, and the daemon whether there is a secret for that. The secret
//! goes from the one to the other, and into no event or result.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::time::{Duration, Instant};

use palfrey_protocol::{Code, Error, Event, FillPassword, Permission, Result, Secret, SignIn};
use serde_json::{Value, json};

use super::Supervisor;
use super::browser::Purpose;
use crate::control::PasswordOrder;
use crate::lifecycle::{CallId, Input};

/// The daemon answers at once, so this ends only without one.
const PATIENCE: Duration = Duration::from_secs(60);
/// At one site, in one run. More would lock the account, or be a way to test guesses.
const FILLS: u32 = 10;

#[derive(Default)]
pub struct Passwords {
    wanted: HashMap<CallId, Wanted>,
    /// From the owner, for a call that waits or, if that has timed out, for the next.
    given: Vec<(SignIn, Secret)>,
    fills: BTreeMap<String, u32>,
}

struct Wanted {
    /// Of its event.
    number: u64,
    sign_in: SignIn,
    /// None once the question is the owner's.
    give_up_at: Option<Instant>,
}

impl Passwords {
    pub fn keep(&mut self, sign_in: SignIn, secret: Secret) {
        self.take(&sign_in);
        self.given.push((sign_in, secret));
    }

    fn take(&mut self, sign_in: &SignIn) -> Option<Secret> {
        Some(self.given.swap_remove(self.given.iter().position(|(its, _)| its == sign_in)?).1)
    }

    pub fn forget(&mut self, call: CallId) {
        self.wanted.remove(&call);
    }

    pub fn time_left(&self) -> Option<Duration> {
        Some(self.wanted.values().filter_map(|it| it.give_up_at).min()?.saturating_duration_since(Instant::now()))
    }
}

impl Supervisor {
    pub(super) fn fill_password(&mut self, call: CallId, it: FillPassword) -> io::Result<()> {
        let request = json!({ "op": "inspect", "url": it.url.trim(), "ref": it.field.trim(), "submit": it.submit });
        self.drive(call, request, Purpose::Inspection { username: it.username.trim().to_owned() })
    }

    pub(super) fn want_secret(&mut self, call: CallId, username: String, mut field: Value) -> io::Result<()> {
        field.as_object_mut().map(|field| field.insert("username".into(), username.into()));
        let sign_in = match serde_json::from_value::<SignIn>(field) {
            Ok(sign_in) if self.callers.contains_key(&call) => sign_in,
            other => {
                self.end_call(call, other.map(|_| Value::Null).map_err(Error::doing("look at the field")));
                return Ok(());
            }
        };
        if let Some(secret) = self.passwords.take(&sign_in) {
            return self.fill(call, sign_in, &secret);
        }
        // By its origin alone, since the agent chooses how to spell a username.
        let fills = self.passwords.fills.entry(sign_in.login.origin.clone()).or_default();
        *fills += 1;
        let is_excessive = *fills > FILLS;
        self.log.push(Event::PasswordCall { sign_in: sign_in.clone(), is_excessive })?;
        let wanted = Wanted { number: self.log.last_seq(), sign_in, give_up_at: Some(Instant::now() + PATIENCE) };
        self.passwords.wanted.insert(call, wanted);
        Ok(())
    }

    pub(super) fn hear_of_password(&mut self, number: u64, order: PasswordOrder) -> io::Result<()> {
        let is_it = |wanted: &Wanted| wanted.number == number && wanted.give_up_at.is_some();
        let Some((call, wanted)) = self.passwords.wanted.extract_if(|_, wanted| is_it(wanted)).next() else {
            return Ok(());
        };
        match order {
            PasswordOrder::Fill(secret) => self.fill(call, wanted.sign_in, &secret),
            PasswordOrder::Refuse(error) => self.end_fill(call, wanted.sign_in, Err(error)),
            PasswordOrder::Ask { text, question } => {
                self.passwords.wanted.insert(call, Wanted { give_up_at: None, ..wanted });
                self.inputs.push_back(Input::AskSecret { call, text, question });
                Ok(())
            }
        }
    }

    /// Takes the owner's answer to a call's question. Returns whether that call was for a secret.
    pub(super) fn take_secret_answer(&mut self, call: CallId, answer: &str) -> io::Result<bool> {
        let Some(Wanted { sign_in, .. }) = self.passwords.wanted.remove(&call) else { return Ok(false) };
        match self.passwords.take(&sign_in).filter(|_| Permission::of(answer) != Some(Permission::Denied)) {
            Some(secret) => self.fill(call, sign_in, &secret),
            None => self.end_fill(
                call,
                sign_in,
                Err(Error::new(Code::Denied, "The owner said no.").hint("Don't ask again.")),
            ),
        }
        .and(Ok(true))
    }

    fn fill(&mut self, call: CallId, sign_in: SignIn, secret: &Secret) -> io::Result<()> {
        self.drive(call, json!({ "op": "fill", "field": call + 1, "secret": secret }), Purpose::Fill(sign_in))
    }

    pub(super) fn end_fill(&mut self, call: CallId, sign_in: SignIn, result: Result<Value>) -> io::Result<()> {
        self.log.push(Event::PasswordResult { sign_in, error: result.as_ref().err().cloned() })?;
        self.end_call(call, result);
        Ok(())
    }

    pub(super) fn time_password_calls(&mut self) -> io::Result<()> {
        let is_late = |wanted: &Wanted| wanted.give_up_at.is_some_and(|at| at <= Instant::now());
        let error = Error::new(Code::Unavailable, "Palfrey's daemon is not answering, so nothing was filled.");
        let late = Vec::from_iter(self.passwords.wanted.extract_if(|_, wanted| is_late(wanted)));
        late.into_iter().try_for_each(|(call, wanted)| self.end_fill(call, wanted.sign_in, Err(error.clone())))
    }
}
