//! The life of a call of the phone: from the run's log, past the owner's consent, to the phone and back.

use jiff::SignedDuration;
use palfrey_disk::new_id;
use palfrey_protocol::limits::{HOURLY_SMS, PHONE_TAKE_SECONDS};
use palfrey_protocol::{
    ClientId, Code, Entry, Error, Event, Offer, Permission, PhoneRequest, PhoneState, Platform, Result, Run, RunId,
    Time, clip,
};
use palfrey_runner::control::PhoneOrder;
use palfrey_store::{PhoneCall, Store};

use super::{consent, numbers};
use crate::host::State;

/// A call that is read later than this was made while no daemon ran, and its supervisor is about to give up.
const STALE: SignedDuration = SignedDuration::from_secs(30);
/// For this long, the same act again is taken for a retry.
const RETRY: SignedDuration = SignedDuration::from_mins(10);

pub fn after(seconds: i64) -> Time {
    Time(Time::now().0 + SignedDuration::from_secs(seconds))
}

pub fn fail(call: &mut PhoneCall, error: Error) {
    call.state = if error.code == Code::Unknown { PhoneState::Unknown } else { PhoneState::Failed };
    (call.error, call.due_at) = (Some(error), None);
}

pub fn switched_off(request: &PhoneRequest) -> Error {
    Error::new(Code::SwitchedOff, format!("\"{}\" is switched off on the linked phone.", request.capability().label()))
        .hint("The owner can switch it on there, under Settings and Phone, and grant what the system asks.")
}

pub fn unknown() -> Error {
    Error::new(Code::Unknown, "The phone took the request, and has not said whether it was done.")
        .hint("Don't try it again: tell the owner, who can look on the phone.")
}

fn no_phone() -> Error {
    Error::new(Code::NoPhone, "This host has no linked phone.")
        .hint("The owner can link one with `palfrey pair --link`.")
}

/// Takes in an event of a run's log, in the transaction that moves past it.
pub fn note(store: &Store, run: &Run, entry: &Entry) -> Result<()> {
    match &entry.event {
        Event::PhoneCall { request, .. } => {
            let (request, offer) = (&mut request.clone(), store.linked()?.and_then(|(_, offer)| offer));
            if let PhoneRequest::SendSms(sms) = request {
                sms.to = numbers::spell(&sms.to, offer.and_then(|offer| offer.region).as_deref());
            }
            let is_repeated = |earlier: &PhoneCall| {
                let is_recent = entry.at.0.duration_since(earlier.at.0) < RETRY;
                earlier.state.is_open() || (request.acts() && is_recent && earlier.state != PhoneState::Failed)
            };
            // Setting the ringer again does no harm, and it may have been changed since.
            let earlier =
                store.same_phone_call(&run.id, request)?.filter(|_| !matches!(request, PhoneRequest::SetRinger(_)));
            let (error, result, client, taker, due_at) = Default::default();
            let mut call = PhoneCall {
                id: new_id()? + &new_id()?,
                run_id: run.id.clone(),
                number: entry.seq,
                task_id: run.task_id.clone(),
                title: run.title.clone(),
                request: request.clone(),
                at: entry.at,
                state: PhoneState::Waiting,
                same_as: earlier.filter(is_repeated).map(|earlier| earlier.id),
                consented: false,
                told: false,
                error,
                result,
                client,
                taker,
                due_at,
            };
            if Time::now().0.duration_since(entry.at.0) > STALE {
                fail(
                    &mut call,
                    Error::new(Code::Unreachable, "Palfrey's daemon was not running, so the phone was not asked."),
                );
            }
            store.put_phone_call(&call)
        }
        Event::PhoneResult { call: number, .. } => {
            let Some(mut call) = store.phone_call_of(&run.id, *number)? else { return Ok(()) };
            forsake(&mut call);
            store.put_phone_call(&call)
        }
        _ => Ok(()),
    }
}

/// Its run has heard of it, or never will. What the phone has not taken is then never done.
fn forsake(call: &mut PhoneCall) {
    if call.state.is_open() && call.state != PhoneState::Taken {
        fail(call, Error::new(Code::Conflict, "The run stopped waiting, so nothing was done."));
    }
    (call.told, call.result) = (true, call.result.take().filter(|_| call.request.acts()));
}

/// Takes the owner's reply to the question about a call.
pub fn decide(store: &Store, run: &RunId, number: u64, reply: &str) -> Result<()> {
    let Some(mut call) = store.phone_call_of(run, number)?.filter(|call| call.state == PhoneState::Asking) else {
        return Ok(());
    };
    match Permission::of(reply) {
        Some(Permission::Once | Permission::Always) => {
            (call.state, call.consented, call.at) = (PhoneState::Waiting, true, Time::now())
        }
        Some(Permission::Denied) => fail(&mut call, Error::new(Code::Denied, "The owner said no.")),
        None => fail(&mut call, Error::new(Code::Denied, format!("The owner said no: {}", clip(reply, 2000)))),
    }
    store.put_phone_call(&call)
}

/// Moves every open call on as far as it can go, and tells its supervisor.
pub fn advance(State { store, live, .. }: &mut State) -> Result<()> {
    let mut calls = store.pending_phone_calls()?;
    if calls.is_empty() {
        return Ok(());
    }
    let (linked, mut orders) = (store.linked()?, Vec::new());
    store.transact(|| {
        for at in 0..calls.len() {
            let (mut call, record) = (calls[at].clone(), store.run(&calls[at].run_id)?);
            let task = store.task(&call.task_id)?;
            let is_exposed = record.run.home_closed || task.closes_home();
            if !live.contains_key(&call.run_id) || record.aborting {
                forsake(&mut call);
            }
            let region = linked.as_ref().and_then(|(_, offer)| offer.as_ref()?.region.as_deref());
            let step = Step {
                store,
                linked: linked.as_ref(),
                only_plans: record.run.planning,
                is_granted: &|request| consent::is_granted(&task.agent_options.allow, request, is_exposed, region),
                may_ask: !calls.iter().any(|it| it.run_id == call.run_id && it.state == PhoneState::Asking),
            };
            step.take(&mut call)?.unwrap_or_else(|error| fail(&mut call, error));
            let order = match (call.state, &call.error) {
                (PhoneState::Asking, _) => {
                    let (grant, question) = consent::question(&call.request, is_exposed);
                    Some(PhoneOrder::Ask { grant, question })
                }
                (state, _) if state.is_open() || call.told => None,
                (state, Some(error)) => Some(PhoneOrder::End(state, Err(error.clone()))),
                (state, None) => Some(PhoneOrder::End(state, Ok(call.result.clone().unwrap_or_default().into()))),
            };
            orders.extend(order.map(|order| (call.run_id.clone(), call.number, order)));
            if call != calls[at] {
                store.put_phone_call(&call)?;
                calls[at] = call;
            }
        }
        Ok(())
    })?;
    orders
        .into_iter()
        .for_each(|(run, number, order)| _ = live.get_mut(&run).map(|live| live.order_phone(number, order)));
    Ok(())
}

struct Step<'a> {
    store: &'a Store,
    linked: Option<&'a (ClientId, Option<Offer>)>,
    only_plans: bool,
    is_granted: &'a dyn Fn(&PhoneRequest) -> bool,
    /// A run has one such question at a time, since "Always" may answer the next.
    may_ask: bool,
}

impl Step<'_> {
    /// The inner error fails the call.
    fn take(&self, call: &mut PhoneCall) -> Result<Result<()>> {
        let is_late = call.due_at.is_some_and(|due| due <= Time::now());
        let unreachable =
            |what: &str| Err(Error::new(Code::Unreachable, format!("The linked phone did not {what} in time.")));
        Ok(match call.state {
            PhoneState::Waiting if call.same_as.is_some() => self.follow(call)?,
            PhoneState::Waiting => self.offer(call)?,
            PhoneState::Offered if self.linked.map(|(client, _)| client) != call.client.as_ref() => Err(no_phone()),
            PhoneState::Offered if is_late => unreachable("take the request")
                .map_err(|error| error.hint("Nothing was done. It may be off, or its app closed.")),
            PhoneState::Taken if is_late && call.request.acts() => Err(unknown()),
            PhoneState::Taken if is_late => unreachable("answer"),
            _ => Ok(()),
        })
    }

    fn follow(&self, call: &mut PhoneCall) -> Result<Result<()>> {
        let earlier = self.store.phone_call(call.same_as.as_deref().unwrap_or_default())?;
        Ok(match earlier {
            Some(earlier) if earlier.state.is_open() => Ok(()),
            Some(PhoneCall { error: Some(error), .. }) => Err(error),
            Some(PhoneCall { result: Some(mut result), .. }) => {
                let repeat = "This is the result of the same call before, and nothing was done again.";
                result.extend(call.request.acts().then(|| ("repeat".to_owned(), repeat.into())));
                (call.state, call.result) = (PhoneState::Repeated, Some(result));
                Ok(())
            }
            _ => Err(Error::new(Code::Conflict, "The same call came before, and its answer is gone. Try it again.")),
        })
    }

    fn offer(&self, call: &mut PhoneCall) -> Result<Result<()>> {
        let (Some((client, offer)), request) = (self.linked, &call.request) else { return Ok(Err(no_phone())) };
        let takes_app = matches!(
            request,
            PhoneRequest::ReadContacts(_)
                | PhoneRequest::ReadCalendar(_)
                | PhoneRequest::ReadSms(_)
                | PhoneRequest::ReadNotifications(_)
                | PhoneRequest::SetRinger(_)
        );
        if takes_app && offer.as_ref().is_some_and(|offer| offer.platform == Platform::Browser) {
            return Ok(Err(Error::new(Code::SwitchedOff, "The linked client is a browser, which can't do that.")
                .hint("It takes the Android app.")));
        } else if !offer.as_ref().is_some_and(|offer| offer.capabilities.contains(&request.capability())) {
            return Ok(Err(switched_off(request)));
        } else if self.only_plans && request.acts() {
            return Ok(Err(Error::new(Code::Forbidden, "A run that drafts a plan changes nothing.")));
        }
        let is_sms = matches!(request, PhoneRequest::SendSms(_));
        let is_flood =
            is_sms && self.store.phone_uses_since(&call.task_id, request.tool(), after(-3600))? >= HOURLY_SMS;
        if call.consented || (!is_flood && (self.is_granted)(request)) {
            (call.state, call.client, call.due_at) =
                (PhoneState::Offered, Some(client.clone()), Some(after(PHONE_TAKE_SECONDS)));
        } else if self.may_ask {
            call.state = PhoneState::Asking;
        }
        Ok(Ok(()))
    }
}
