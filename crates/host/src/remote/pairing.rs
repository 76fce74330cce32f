//! The one pairing code that can be open, and the tries at it. It lives in memory, so a restart voids it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::SignedDuration;
use palfrey_disk::{new_id, random};
use palfrey_protocol::limits::{PAIRED_CLIENTS, PAIRING_ATTEMPTS, PAIRING_SECONDS};
use palfrey_protocol::relay::{Invited, Ticket};
use palfrey_protocol::rpc::{self, Done};
use palfrey_protocol::{Admission, Applicant, ClientId, ClientKind, Code, Error, Invitation, Result, Time};
use palfrey_seal::{Attempt, Key, Step, public_key};
use palfrey_store::Store;
use qrcode::{Color, EcLevel, QrCode};

use super::{Route, lan};
use crate::Host;
use crate::clients;
use crate::handler::Context;
use crate::host::{State, name};

pub struct Open {
    code: palfrey_seal::Code,
    client: ClientId,
    ticket: Option<Ticket>,
    expires_at: Time,
    tries: Vec<Try>,
    is_used: bool,
    /// A client that can't approve can't invite one that can.
    may_approve: bool,
    links: bool,
    /// The request that opened it, and its answer.
    given: Option<(String, Invitation)>,
}

/// It keeps its answers, since a client asks again when one is lost.
struct Try {
    share: Vec<u8>,
    own_share: Vec<u8>,
    attempt: Option<Attempt>,
    answer: Option<Result<Vec<u8>>>,
}

fn void() -> Error {
    Error::new(Code::NotFound, "That code has been used, has lapsed or was never given.")
        .hint("`palfrey pair` on the host makes a new one.")
}

impl Open {
    fn new(now: Time) -> Result<Self> {
        Ok(Self {
            code: palfrey_seal::Code::from_random(random()?),
            client: ClientId(new_id()?),
            ticket: None,
            expires_at: Time(now.0 + SignedDuration::from_secs(PAIRING_SECONDS.into())),
            tries: Vec::new(),
            is_used: false,
            may_approve: true,
            links: false,
            given: None,
        })
    }

    pub fn invited(&self) -> Invited {
        Invited { nameplate: self.code.nameplate().into(), client: self.client.clone() }
    }

    /// Only a proof is a guess.
    fn guesses(&self) -> usize {
        self.tries.iter().filter(|it| it.answer.is_some()).count()
    }

    /// The client that can still pair with it.
    pub fn awaited(&self, now: Time) -> Option<ClientId> {
        (!self.is_used && self.guesses() < PAIRING_ATTEMPTS && now < self.expires_at).then(|| self.client.clone())
    }

    fn answer(&mut self, step: Step, now: Time, admit: impl FnOnce(&[u8]) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let (is_open, count) = (self.awaited(now).is_some(), self.guesses() + 1);
        match (self.tries.iter_mut().find(|it| it.share == step.share), step.proof) {
            (Some(Try { answer: Some(answer), .. }), Some(_)) => answer.clone(),
            (Some(known), None) => Ok(known.own_share.clone()),
            (Some(known), Some(proof)) if is_open => {
                let wrong = format!("That code is wrong. Tries left: {}.", PAIRING_ATTEMPTS - count);
                let concluded = known.attempt.take().and_then(|attempt| attempt.conclude(proof, admit).ok());
                let answer = concluded.unwrap_or_else(|| Err(Error::new(Code::Unauthorized, wrong)));
                self.is_used = answer.is_ok();
                known.answer.insert(answer).clone()
            }
            (None, None) if is_open => {
                let oldest = self
                    .tries
                    .iter()
                    .position(|it| it.answer.is_none())
                    .filter(|_| self.tries.len() >= 4 * PAIRING_ATTEMPTS);
                oldest.into_iter().for_each(|oldest| drop(self.tries.remove(oldest)));
                let (attempt, own_share) = Attempt::start(&self.code, step.share).map_err(|_| malformed())?;
                let (share, attempt) = (step.share.into(), Some(attempt));
                self.tries.push(Try { share, own_share: own_share.clone(), attempt, answer: None });
                Ok(own_share)
            }
            _ => Err(void()),
        }
    }
}

fn malformed() -> Error {
    Error::invalid("That is not a message of a pairing.")
}

pub fn invite(cx: &Context, params: rpc::InviteClient) -> Result<Invitation> {
    let (host, mut open) = (cx.host, Open::new(Time::now())?);
    let given = host.lock().invitation.as_ref().and_then(|open| open.given.clone());
    if let Some((_, invitation)) = given.filter(|(request, _)| cx.request().as_ref() == Some(request)) {
        return Ok(invitation);
    }
    let inviter = cx.who.client.as_ref().map(|id| host.lock().store.client(id)).transpose()?.flatten();
    open.may_approve = inviter.is_none_or(|it| it.kind != ClientKind::Paired || it.approval_key.is_some());
    open.links = params.link == Some(true);
    let (code, client, expires_at) = (open.code.to_string(), open.client.clone(), open.expires_at);
    if host.lock().store.paired_clients()?.len() >= PAIRED_CLIENTS {
        return Err(Error::new(Code::TooLarge, format!("A host can have at most {PAIRED_CLIENTS} paired clients."))
            .hint("`palfrey clients revoke ID` makes room."));
    }
    host.lock().invitation = Some(open);
    let route = host.reach.route.borrow().clone().filter(|_| params.direct != Some(true));
    // A browser won't pair over plain HTTP, so this link is for the Android app.
    let nearby = lan::describe(host).filter(|_| params.direct != Some(true)).and_then(|lan| {
        let address = format!("http://{}:{}", lan.addresses.first()?, lan.port);
        Some(Route { address, ticket: None, app: Some("palfrey://app".into()) })
    });
    let Route { address, ticket, app } =
        route.or(nearby).unwrap_or(Route { address: host.url(), ticket: None, app: None });
    if ticket.is_some() {
        let (ticket, invitation) = (host.ask_relay(), &mut host.lock().invitation);
        if ticket.is_err() {
            invitation.take_if(|open| open.client == client);
        }
        let ticket = ticket?;
        invitation.iter_mut().filter(|open| open.client == client).for_each(|open| open.ticket.clone_from(&ticket));
    }
    cx.unkeyed().apply(Store::host_changed)?;
    let link = app.map_or(format!("{address}/#pair={code}"), |app| format!("{app}/#pair={code}&at={address}"));
    let qr = QrCode::with_error_correction_level(&link, EcLevel::L).map_err(Error::doing("make a QR code"))?;
    let squares = Vec::from_iter(qr.to_colors().into_iter().map(|color| if color == Color::Dark { '1' } else { '0' }));
    let qr = squares.chunks(qr.width()).map(String::from_iter).collect();
    let invitation = Invitation { code, address, link, qr, client, expires_at };
    if let Some(open) = host.lock().invitation.as_mut().filter(|open| open.client == invitation.client) {
        open.given = cx.request().map(|request| (request, invitation.clone()));
    }
    Ok(invitation)
}

pub fn uninvite(cx: &Context, params: rpc::Uninvite) -> Result<Done> {
    let mut state = cx.host.lock();
    state.invitation.take_if(|open| open.client == params.id && !open.is_used);
    cx.host.send_roster(&state)?;
    drop(state);
    cx.apply(Store::host_changed)
}

fn key(text: &str) -> Result<Key> {
    STANDARD.decode(text).ok().and_then(|key| key.try_into().ok()).ok_or_else(malformed)
}

pub fn answer(host: &Host, nameplate: &str, message: &[u8], by_lan: bool) -> Result<Vec<u8>> {
    let step = Step::read(message).map_err(|_| malformed())?;
    let address = host.reach.route.borrow().as_ref().filter(|_| by_lan).map(|route| route.address.clone());
    let state = &mut *host.lock();
    let State { store, invitation, .. } = state;
    let open = invitation.as_mut().filter(|open| open.code.nameplate() == nameplate).ok_or_else(void)?;
    let (id, ticket) = (open.client.clone(), open.ticket.clone().map(String::from));
    let (may_approve, links, was_open) = (open.may_approve, open.links, open.awaited(Time::now()));
    let answer = open.answer(step, Time::now(), |applicant| {
        let applicant: Applicant = serde_json::from_slice(applicant).map_err(|_| malformed())?;
        applicant.approval_key.as_deref().map(key).transpose()?;
        let mut client = clients::new(id.clone(), &applicant.label, ClientKind::Paired)?;
        client.approval_key = applicant.approval_key.filter(|_| may_approve);
        store.transact(|| {
            store.add_client(&client, &key(&applicant.key)?)?;
            links.then(|| store.link_client(Some(&id))).transpose()
        })?;
        let key = STANDARD.encode(public_key(&host.reach.key));
        let admission = Admission { host: host.reach.id.clone(), name: name(), key, client: id, ticket, address };
        serde_json::to_vec(&admission).map_err(Error::doing("encode the admission"))
    });
    if open.awaited(Time::now()) != was_open {
        state.store.host_changed()?;
        host.settle_kept(state);
        host.send_roster(state)?;
    }
    answer
}

#[cfg(test)]
mod tests {
    use palfrey_seal::Asking;

    use super::*;

    fn try_code(open: &mut Open, code: &palfrey_seal::Code, now: Time) -> Result<Vec<u8>> {
        let (asking, ask) = Asking::start(code);
        let share = open.answer(Step::read(&ask).unwrap(), now, |_| unreachable!())?;
        let (_, proof) = asking.prove(&share, b"").unwrap();
        let answer = open.answer(Step::read(&proof).unwrap(), now, |_| Ok(vec![]));
        assert_eq!(open.answer(Step::read(&proof).unwrap(), now, |_| panic!("admitted twice")), answer);
        answer
    }

    #[test]
    fn a_code_is_good_once_for_ten_minutes_and_five_tries() {
        let (now, wrong) = (Time::now(), palfrey_seal::Code::from_random([0; 10]));
        for (seconds, mistakes, is_good) in [(599, 4, true), (600, 0, false), (0, 5, false)] {
            let mut open = Open::new(now).unwrap();
            let (code, then) = (open.code.clone(), Time(now.0 + SignedDuration::from_secs(seconds)));
            (0..mistakes)
                .for_each(|_| assert_eq!(try_code(&mut open, &wrong, now).unwrap_err().code, Code::Unauthorized));
            assert_eq!(try_code(&mut open, &code, then).is_ok(), is_good);
            assert_eq!((try_code(&mut open, &code, then), open.awaited(then)), (Err(void()), None));
        }
    }
}
