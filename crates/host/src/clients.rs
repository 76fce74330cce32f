//! Who may call: the owner's key, browsers let in by a one-time link, scripts' tokens and paired clients' keys.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use palfrey_disk::new_id;
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::rpc::{self, ClientPage, Credential, Done, Link, Redeem};
use palfrey_protocol::{Client, ClientId, ClientKind, Code, Error, Principal, Result, Role, Time};
use palfrey_store::{Paging, Store};

use crate::Host;
use crate::handler::Context;
use crate::secrets::{client_token, hash, new_secret};

const LINK_LIFE: Duration = Duration::from_secs(10 * 60);
const OPEN_LINKS: usize = 16;

/// The hashes of the one-time codes that are still good, each with when it lapses.
#[derive(Default)]
pub struct Links(VecDeque<(Vec<u8>, SystemTime)>);

impl Links {
    fn add(&mut self, code: &str, now: SystemTime) {
        self.0.truncate(OPEN_LINKS - 1);
        self.0.push_front((hash(code), now + LINK_LIFE));
    }

    fn take(&mut self, code: &str, now: SystemTime) -> bool {
        let at = self.0.iter().position(|(known, _)| *known == hash(code));
        at.and_then(|at| self.0.remove(at)).is_some_and(|(_, lapses)| now < lapses)
    }
}

fn unknown() -> Error {
    Error::new(Code::Unauthorized, "That token is unknown or has been revoked.")
        .hint("`palfrey open` lets a browser in, and `palfrey clients add LABEL` makes a token for a script.")
}

pub fn authenticate(host: &Host, token: &str) -> Result<Principal> {
    let token_hash = hash(token);
    if token_hash == hash(&host.owner_key) {
        return Ok(Principal { client: None, role: Role::Owner });
    }
    let client = host.lock().store.client_with(&token_hash)?.ok_or_else(unknown)?;
    let role = match client.kind {
        ClientKind::Browser => Role::Owner,
        ClientKind::Script => Role::Script,
        ClientKind::Paired => return Err(unknown()),
    };
    Ok(Principal { client: Some(client.id), role })
}

pub fn recognise(host: &Host, key: &[u8]) -> Result<Principal> {
    let client = host.lock().store.client_with(key)?.filter(|client| client.kind == ClientKind::Paired);
    let revoked = || Error::new(Code::Unauthorized, "This client has been revoked.").hint("Pair it again.");
    Ok(Principal { client: Some(client.ok_or_else(revoked)?.id), role: Role::Owner })
}

/// Fails once a caller that was let in has been revoked.
pub fn check_standing(host: &Host, who: &Principal) -> Result<()> {
    who.client.iter().try_for_each(|id| host.lock().store.client(id)?.map(drop).ok_or_else(unknown))
}

impl Host {
    /// An address that lets one browser in, within ten minutes. The code is in the fragment, which no request carries.
    pub fn link(&self) -> Result<Link> {
        let code = new_secret()?;
        self.lock().links.add(&code, SystemTime::now());
        Ok(Link { url: format!("{}/#link={code}", self.url()) })
    }
}

pub fn link(cx: &Context, _: rpc::CreateLink) -> Result<Link> {
    cx.host.link()
}

pub fn redeem(host: &Host, link: Redeem) -> Result<Credential> {
    let label = check_label(&link.label)?;
    let mut state = host.lock();
    if !state.links.take(&link.code, SystemTime::now()) {
        let error = Error::new(Code::Unauthorized, "That link has been used or has lapsed.");
        return Err(error.hint("Run `palfrey open` for a new one."));
    }
    let id = state.store.transact(|| enrol(host, &state.store, label, ClientKind::Browser))?;
    host.settle_kept(&mut state);
    credential(host, &state.store, &id)
}

fn check_label(label: &str) -> Result<&str> {
    let fits = (1..=NAME_CHARS).contains(&label.trim().chars().count());
    fits.then(|| label.trim()).ok_or_else(|| Error::invalid(format!("A label has 1 to {NAME_CHARS} characters.")))
}

pub fn new(id: ClientId, label: &str, kind: ClientKind) -> Result<Client> {
    let (label, created_at) = (check_label(label)?.to_owned(), Time::now());
    Ok(Client { id, label, kind, approval_key: None, linked: false, push: None, created_at, last_seen: None })
}

fn enrol(host: &Host, store: &Store, label: &str, kind: ClientKind) -> Result<ClientId> {
    let client = new(ClientId(new_id()?), label, kind)?;
    store.add_client(&client, &hash(&client_token(&host.owner_key, &client.id)))?;
    Ok(client.id)
}

fn credential(host: &Host, store: &Store, id: &ClientId) -> Result<Credential> {
    let client = store.client(id)?.ok_or_else(|| Error::new(Code::NotFound, "That client has been revoked."))?;
    Ok(Credential { client, token: client_token(&host.owner_key, id) })
}

pub fn list(cx: &Context, params: rpc::ListClients) -> Result<ClientPage> {
    let state = cx.host.lock();
    let page = state.store.clients(Paging::new(params.cursor.as_deref(), params.limit)?)?;
    let invited = state.invitation.as_ref().and_then(|open| open.awaited(Time::now()));
    Ok(ClientPage { page, caller: cx.who.client.clone(), invited })
}

pub fn add(cx: &Context, params: rpc::AddClient) -> Result<Credential> {
    let id = cx.change(|store, _| Ok(enrol(cx.host, store, &params.label, ClientKind::Script)?.0))?;
    credential(cx.host, &cx.host.lock().store, &ClientId(id))
}

/// The client that goes may have made a code or a link, or seen one.
fn revoking(cx: &Context, revoke: impl FnOnce(&Store) -> Result<()>) -> Result<Done> {
    let (is_repeat, done) = (cx.is_repeat(), cx.apply(revoke)?);
    let state = &mut *cx.host.lock();
    if !is_repeat {
        (state.links, state.invitation) = Default::default();
    }
    cx.host.send_roster(state).and(Ok(done))
}

pub fn revoke(cx: &Context, params: rpc::RevokeClient) -> Result<Done> {
    revoking(cx, |store| store.revoke_client(&params.id))
}

pub fn revoke_all(cx: &Context, _: rpc::RevokeAllClients) -> Result<Done> {
    revoking(cx, Store::revoke_all_clients)
}

pub fn caller<'a>(cx: &'a Context) -> Result<&'a ClientId> {
    cx.who.client.as_ref().ok_or_else(|| Error::invalid("The host's own key is not a client."))
}

pub fn revoke_self(cx: &Context, _: rpc::RevokeSelf) -> Result<Done> {
    let revoke = |store: &Store| store.revoke_client(caller(cx)?);
    let is_paired = cx.host.lock().store.paired_clients()?.contains(caller(cx)?);
    if is_paired { revoking(cx, revoke) } else { cx.apply(revoke) }
}

pub fn make_linked(cx: &Context, params: rpc::LinkClient) -> Result<Done> {
    cx.apply(|store| match params.id.map(|id| store.find_client(&id)).transpose()?.flatten() {
        Some(client) if client.kind != ClientKind::Paired => Err(Error::invalid("Only a paired client can be linked.")),
        client => store.link_client(client.map(|client| client.id).as_ref()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_good_once_and_for_ten_minutes() {
        let (mut links, now) = (Links::default(), SystemTime::UNIX_EPOCH);
        links.add("first", now);
        links.add("second", now);
        assert!(!links.take("other", now));
        assert!(links.take("first", now + Duration::from_secs(599)));
        assert!(!links.take("first", now));
        assert!(!links.take("second", now + Duration::from_secs(600)));
    }
}
