//! How clients elsewhere reach this host: through a relay, through the owner's tunnel, or not at all.

pub mod lan;
pub mod pairing;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use palfrey_proof::keys::digest;
use palfrey_protocol::relay::{Enrolment, News, Roster, Ticket, Token, Uplink};
use palfrey_protocol::{Code, Error, HostId, HostInfo, RemoteInfo, RemoteKind, Result, Time, address, derived_id, rpc};
use palfrey_seal::{Key, public_key};
use palfrey_store::Store;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::Host;
use crate::handler::Context;
use crate::host::State;
use crate::secrets::{channel_key, hash};

const ROUTE: &str = "route";
/// How long a request waits to hear from the relay.
const PATIENCE: Duration = Duration::from_secs(12);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub address: String,
    /// None for a tunnel.
    pub ticket: Option<Ticket>,
    pub app: Option<String>,
}

/// What is read without the host's lock, so that no transport waits for it.
pub struct Reach {
    pub id: HostId,
    pub key: Key,
    pub route: watch::Sender<Option<Route>>,
    pub uplink: watch::Sender<Option<Uplink>>,
    pub dropped: AtomicU64,
    pub lan: lan::Listening,
    standing: watch::Sender<Standing>,
}

/// With the relay.
#[derive(Default)]
struct Standing {
    connected_since: Option<Time>,
    problem: Option<String>,
    heard: Option<(Roster, Result<Option<Ticket>>)>,
}

impl Reach {
    pub fn new(owner_key: &str, store: &Store) -> Result<Self> {
        let (key, (uplink, dropped, lan, standing)) = (channel_key(owner_key), Default::default());
        let route = watch::Sender::new(store.fact(ROUTE)?);
        Ok(Self { id: HostId(derived_id(public_key(&key))), key, route, uplink, dropped, lan, standing })
    }

    pub fn info(&self) -> Option<RemoteInfo> {
        let (Route { address, ticket, app }, standing) = (self.route.borrow().clone()?, self.standing.borrow());
        let kind = if ticket.is_some() { RemoteKind::Relay } else { RemoteKind::Tunnel };
        Some(RemoteInfo {
            kind,
            address,
            app,
            mailbox: ticket.map(|ticket| ticket.mailbox),
            connected_since: standing.connected_since,
            problem: standing.problem.clone(),
        })
    }

    pub fn dropped(&self) -> u64 {
        self.dropped.load(Ordering::Relaxed)
    }
}

fn refusal(error: &Error) -> String {
    format!("The relay says: {:.200}", error.to_string())
}

impl Host {
    /// Has the relay told who may reach this host now. One that is out of reach is tried at once.
    pub(crate) fn send_roster(&self, state: &State) -> Result<Roster> {
        let roster = Roster {
            clients: state.store.paired_clients()?,
            invited: state.invitation.as_ref().map(|it| it.invited()),
        };
        let route = self.reach.route.borrow().clone();
        let uplink = route.and_then(|Route { address, ticket, .. }| {
            Some(Uplink { address, ticket: ticket?, roster: roster.clone() })
        });
        self.reach.uplink.send_replace(uplink);
        Ok(roster)
    }

    /// Sends the roster, and waits for the relay's answer.
    fn ask_relay(&self) -> Result<Option<Ticket>> {
        let mut standing = self.reach.standing.subscribe();
        let sent = self.send_roster(&self.lock())?;
        let answer = async {
            while standing.changed().await.is_ok() {
                match &*standing.borrow() {
                    Standing { heard: Some((roster, answer)), .. } if roster.invited == sent.invited => {
                        return Ok(answer.clone());
                    }
                    Standing { problem: Some(problem), heard: None, .. } => return Err(problem.clone()),
                    _ => {}
                }
            }
            Err(String::new())
        };
        let answer = tokio::runtime::Handle::current().block_on(async { tokio::time::timeout(PATIENCE, answer).await });
        match answer.unwrap_or_else(|_| Err("It does not answer.".into())) {
            Ok(answer) => answer.map_err(|error| Error::new(Code::Conflict, refusal(&error))),
            Err(problem) => {
                Err(Error::new(Code::Conflict, format!("The host is not connected to its relay. {problem}"))
                    .hint("It keeps trying, and `palfrey info` shows how that goes."))
            }
        }
    }

    pub(crate) fn hear_news(&self, news: News) {
        let before = self.reach.info();
        self.reach.standing.send_modify(|standing| {
            *standing = match news {
                News::Heard(roster, answer) => {
                    let connected_since = standing.connected_since.or(Some(Time::now()));
                    Standing {
                        connected_since,
                        problem: answer.as_ref().err().map(refusal),
                        heard: Some((roster, answer)),
                    }
                }
                News::Lost(problem) => Standing { problem: Some(problem), ..Standing::default() },
            }
        });
        let now = self.reach.info();
        if now != before {
            tracing::info!("relay: {}", now.and_then(|now| now.problem).as_deref().unwrap_or("connected"));
            let host = self.clone();
            tokio::task::spawn_blocking(move || Context::of_daemon(&host).apply(Store::host_changed));
        }
    }
}

pub fn set(cx: &Context, rpc::SetRemote { token, tunnel, app }: rpc::SetRemote) -> Result<HostInfo> {
    let (host, before, is_app_given) = (cx.host, cx.host.reach.route.borrow().clone(), app.is_some());
    // The owner chose where the app comes from so as not to trust a relay's copy.
    let kept = before.as_ref().and_then(|route| route.app.clone());
    let app = app.or(kept).filter(|app| !app.is_empty()).as_deref().map(address::origin).transpose()?;
    let route = match (token, tunnel) {
        (Some(_), Some(_)) => return Err(Error::invalid("A host has a relay or a tunnel, and not both.")),
        (Some(token), None) => {
            let Token { secret, address } = Token::parse(&token)?;
            // So that this host, and no other, can use the token again.
            let nonce = digest(hash(&format!("enrolment {} {secret}", host.owner_key)));
            let address = address::origin(&address)?;
            Some(Route { ticket: Some((host.outside.enrol)(&address, &Enrolment { secret, nonce })?), address, app })
        }
        (None, Some(tunnel)) => Some(Route { address: address::origin(&tunnel)?, ticket: None, app }),
        (None, None) if is_app_given => {
            Some(Route { app, ..before.ok_or_else(|| Error::invalid("An app elsewhere needs a relay or a tunnel."))? })
        }
        (None, None) => None,
    };
    cx.apply(|store| store.set_fact(ROUTE, &route).and_then(|()| store.host_changed()))?;
    let is_on_relay = {
        let state = &mut *host.lock();
        let route: Option<Route> = state.store.fact(ROUTE)?;
        let ticket = |route: &Option<Route>| route.as_ref().and_then(|route| route.ticket.clone());
        if ticket(&host.reach.route.send_replace(route.clone())) != ticket(&route) {
            host.reach.standing.send_replace(Standing::default());
        }
        state.invitation = None;
        host.send_roster(state)?;
        ticket(&route).is_some()
    };
    if is_on_relay {
        // How it went shows in the info.
        let _ = host.ask_relay();
    }
    cx.unkeyed().apply(Store::host_changed).and_then(|_| host.info())
}
