//! The linked phone: what it lends, its side of a call, and the account of its use.

pub mod calls;
pub mod consent;
pub mod events;
mod numbers;

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::stream::{self, TryStreamExt};
use palfrey_protocol::limits::{NAME_CHARS, PHONE_ANSWER_BYTES, PHONE_ANSWER_SECONDS, PHONE_TAKE_SECONDS};
use palfrey_protocol::rpc::{self, Done, Page};
use palfrey_protocol::service::Pages;
use palfrey_protocol::{
    ClientId, Code, Errand, Errands, Error, PhoneAnswer, PhoneInfo, PhoneState, PhoneUse, Platform, Principal, Result,
    Taken, Time, clip,
};
use palfrey_store::{Paging, PhoneCall, Store};
use serde_json::{Map, json};
use tokio::sync::watch;

use self::calls::{after, fail};
use crate::Host;
use crate::clients::caller;
use crate::handler::Context;
use crate::push::notices;
use crate::remote::lan;

#[derive(Default)]
pub struct Attendance {
    /// Wakes each attending client's stream, which sends its errands if they have changed.
    pub stir: watch::Sender<()>,
    /// Once for each such stream.
    present: Mutex<Vec<ClientId>>,
}

impl Attendance {
    fn present(&self) -> MutexGuard<'_, Vec<ClientId>> {
        self.present.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counts a client as connected while it lasts.
struct Presence(Host, ClientId);

impl Presence {
    fn announce(&self) {
        let (host, client) = (self.0.clone(), self.1.clone());
        let announce = move || {
            let is_linked = host.lock().store.linked()?.is_some_and(|(linked, _)| linked == client);
            is_linked.then(|| Context::of_daemon(&host).apply(Store::phone_changed)).transpose()
        };
        drop(tokio::runtime::Handle::try_current().map(|runtime| runtime.spawn_blocking(announce)));
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let mut present = self.0.attendance.present();
        present.iter().position(|client| *client == self.1).map(|at| present.swap_remove(at));
        self.announce();
    }
}

fn paired(store: &Store, who: &Principal) -> Result<ClientId> {
    let paired = store.paired_clients()?.into_iter().find(|client| Some(client) == who.client.as_ref());
    paired.ok_or_else(|| Error::new(Code::Forbidden, "Only a paired client can lend a phone."))
}

fn errands(host: &Host, client: &ClientId) -> Result<Errands> {
    let (lan, store) = (lan::describe(host), &host.lock().store);
    let is_its = |call: &PhoneCall| {
        matches!(call.state, PhoneState::Offered | PhoneState::Taken) && call.client.as_ref() == Some(client)
    };
    let requests = store.pending_phone_calls()?.into_iter().filter(is_its);
    Ok(Errands {
        linked: store.linked()?.is_some_and(|(linked, _)| linked == *client),
        requests: requests
            .take(32)
            .map(|call| Errand { id: call.id, title: call.title, request: call.request })
            .collect(),
        notices: store.standing_notices(client, after(-24 * 3600))?,
        lan,
    })
}

pub fn attend(host: Host, who: Principal) -> Pages<Errands> {
    let opened = async move {
        let client = host.blocking(move |host| paired(&host.lock().store, &who)).await?;
        host.attendance.present().push(client.clone());
        let (stirred, presence) = (host.attendance.stir.subscribe(), Presence(host, client));
        presence.announce();
        Ok::<_, Error>(stream::try_unfold((presence, stirred, None), |(presence, mut stirred, sent)| async move {
            loop {
                let client = presence.1.clone();
                let now = presence.0.blocking(move |host| errands(host, &client)).await?;
                if sent.as_ref() != Some(&now) {
                    return Ok(Some((vec![now.clone()], (presence, stirred, Some(now)))));
                }
                stirred.changed().await.map_err(Error::doing("follow the errands"))?;
            }
        }))
    };
    Box::pin(stream::once(opened).try_flatten())
}

pub fn get(cx: &Context, _: rpc::GetPhone) -> Result<PhoneInfo> {
    let (lan, lan_problem) = (lan::describe(cx.host), cx.host.reach.lan.opened.borrow().clone().err());
    let store = &cx.host.lock().store;
    let (id, offer) = store.linked()?.unzip();
    let connected = id.as_ref().is_some_and(|id| cx.host.attendance.present().contains(id));
    let client = id.map(|id| store.client(&id)).transpose()?.flatten();
    Ok(PhoneInfo { client, offer: offer.flatten(), connected, lan, lan_problem })
}

pub fn activity(cx: &Context, params: rpc::ListPhoneUses) -> Result<Page<PhoneUse>> {
    cx.host.lock().store.phone_uses(Paging::new(params.cursor.as_deref(), params.limit)?)
}

/// This and the next two are harmless to repeat, and so need no record of their request ids.
pub fn offer(cx: &Context, rpc::MakeOffer { mut offer }: rpc::MakeOffer) -> Result<Done> {
    offer.capabilities.sort();
    offer.capabilities.dedup();
    offer.region = offer.region.filter(|region| region.len() == 2).map(|region| region.to_ascii_uppercase());
    let done = cx.unkeyed().apply(|store| {
        let client = paired(store, &cx.who)?;
        if offer.platform == Platform::Android {
            (!store.has_subscribers()?).then(|| notices::start_from_now(store)).transpose()?;
            store.subscribe_directly(&client, Time::now())?;
        }
        store.set_offer(&client, &offer)
    })?;
    cx.host.subscribed.send_replace(cx.host.lock().store.has_subscribers()?);
    Ok(done)
}

fn callers(cx: &Context, store: &Store, id: &str) -> Result<Option<PhoneCall>> {
    Ok(store.phone_call(id)?.filter(|call| call.client.is_some() && call.client == cx.who.client))
}

pub fn take(cx: &Context, rpc::TakeErrand { id, taker }: rpc::TakeErrand) -> Result<Taken> {
    let (settled, mut within_ms) =
        (|| Error::new(Code::Settled, "That request has expired, or another has taken it."), 0);
    cx.unkeyed().apply(|store| {
        let mut call = callers(cx, store, &id)?.filter(|_| taker.len() <= NAME_CHARS).ok_or_else(settled)?;
        if call.state == PhoneState::Offered && call.due_at.is_some_and(|due| due > Time::now()) {
            (call.state, call.taker, call.due_at) =
                (PhoneState::Taken, Some(taker.clone()), Some(after(PHONE_ANSWER_SECONDS)));
            store.put_phone_call(&call)?;
        }
        let due =
            call.due_at.filter(|_| call.state == PhoneState::Taken && call.taker == Some(taker)).ok_or_else(settled)?;
        let left = due.0.duration_since(after(PHONE_ANSWER_SECONDS - PHONE_TAKE_SECONDS).0).as_millis();
        within_ms = u32::try_from(left).map_err(|_| settled())?;
        Ok(())
    })?;
    Ok(Taken { within_ms })
}

pub fn answer(cx: &Context, rpc::AnswerErrand { id, answer }: rpc::AnswerErrand) -> Result<Done> {
    cx.unkeyed().apply(|store| {
        // Data that comes after the run has been told otherwise is of no use to anyone.
        let is_wanted = |call: &PhoneCall| call.taker.is_some() && (call.request.acts() || call.state.is_open());
        let Some(mut call) = callers(cx, store, &id)?.filter(is_wanted) else { return Ok(()) };
        let via = json!(store.offer(caller(cx)?)?.map(|offer| offer.platform));
        let failed =
            |why: &str| Err(Error::new(Code::Conflict, format!("The phone could not do it: {}", clip(why, 1000))));
        let outcome = match answer {
            PhoneAnswer::Done { result } if json!(result).to_string().len() > PHONE_ANSWER_BYTES => {
                failed("its answer is too large.")
            }
            PhoneAnswer::Done { result } => Ok((PhoneState::Done, result)),
            PhoneAnswer::Drafted => {
                let note = "The owner has been offered a draft. Nothing is sent or saved unless they accept it.";
                Ok((PhoneState::Drafted, Map::from_iter([("draft".into(), true.into()), ("note".into(), note.into())])))
            }
            PhoneAnswer::SwitchedOff => Err(calls::switched_off(&call.request)),
            PhoneAnswer::Failed { message } => failed(&message),
            PhoneAnswer::Unknown => Err(calls::unknown()),
        };
        (call.taker, call.due_at, call.error) = (None, None, None);
        match outcome {
            Ok((state, mut result)) => {
                result.extend([("ok".into(), true.into()), ("via".into(), via)]);
                (call.state, call.result) = (state, Some(result).filter(|_| call.request.acts() || !call.told));
            }
            Err(error) => fail(&mut call, error),
        }
        store.put_phone_call(&call)
    })
}
