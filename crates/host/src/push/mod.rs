//! Pushing what needs the owner to their clients. A notice waits in the store until it is sent or no longer true.

pub mod notices;

use std::time::Duration;

use futures_util::future::join_all;
use jiff::SignedDuration;
use palfrey_protocol::rpc::{self, Done};
use palfrey_protocol::service::Unsent;
use palfrey_protocol::{About, ClientId, Code, Error, Notice, NoticeKind, Result, Subscription, Time, address};
use palfrey_store::Push;

use crate::Host;
use crate::clients::caller;
use crate::handler::Context;
use crate::settings::Saved;

const FIRST_DELAY: Duration = Duration::from_secs(2);
const LONGEST_DELAY: Duration = Duration::from_secs(15 * 60);
const LIFE: SignedDuration = SignedDuration::from_hours(24);
const SUBSCRIPTION_BYTES: usize = 4096;

/// Apple refuses a push whose sender gives any other.
pub fn is_contact(text: &str) -> bool {
    let domain = match text.strip_prefix("mailto:") {
        Some(mailbox) => mailbox.split_once('@').map(|(_, domain)| domain.to_ascii_lowercase()),
        None => address::name_in(text).filter(|_| text.starts_with("https://")),
    };
    !text.contains([' ', '<']) && domain.is_some_and(|domain| !address::is_local(&domain))
}

pub fn subscribe(cx: &Context, rpc::Subscribe { subscription }: rpc::Subscribe) -> Result<Done> {
    if let Some(Subscription { endpoint, p256dh, auth, vapid_key, origin }) = &subscription {
        let is_sound = endpoint.starts_with("https://")
            && address::name_in(endpoint).is_some()
            && endpoint.len() + origin.len() <= SUBSCRIPTION_BYTES
            && [p256dh.len(), auth.len(), vapid_key.len()] == [87, 22, 43];
        if !is_sound {
            return Err(Error::invalid("A push subscription has an HTTPS endpoint, and its keys in Base64url."));
        }
    }
    let done = cx.apply(|store| {
        if !store.has_subscribers()? {
            notices::start_from_now(store)?;
        }
        store.subscribe(caller(cx)?, subscription.as_ref(), Time::now())
    })?;
    cx.host.subscribed.send_replace(cx.host.lock().store.has_subscribers()?);
    Ok(done)
}

pub fn test(cx: &Context, _: rpc::TestPush) -> Result<Done> {
    let (host, client) = (cx.host, caller(cx)?);
    let subscription = host.lock().store.subscription(client)?;
    let subscription =
        subscription.ok_or_else(|| Error::new(Code::Conflict, "This client has not asked for pushes."))?;
    let body = format!("This is how {} will reach you.", crate::host::name());
    let notice = notices::new(host, NoticeKind::Test, "test".into(), About::Host, ("Palfrey", &body), Time::now());
    match send(host, client, &subscription, &notice)? {
        Ok(()) => Ok(rpc::DONE),
        Err(unsent) => Err(Error { code: Code::Conflict, ..cause(unsent) }),
    }
}

fn cause(unsent: Unsent) -> Error {
    match unsent {
        Unsent::Gone => Error::invalid("Its push subscription has expired.").hint("Opening the app there renews it."),
        Unsent::ForNow(error, _) | Unsent::Refused(error) => error,
    }
}

/// Sends it, and keeps with the client how that went.
fn send(host: &Host, client: &ClientId, subscription: &Subscription, notice: &Notice) -> Result<Result<(), Unsent>> {
    let chosen = Saved::load(&host.paths).ok().and_then(|settings| settings.push_contact);
    let contact = chosen.or(Some(subscription.origin.clone())).filter(|contact| is_contact(contact));
    let sent = (host.outside.push)(subscription, contact.as_deref(), notice);
    Context::of_daemon(host).apply(|store| {
        if store.subscription(client)?.as_ref() != Some(subscription) {
            return Ok(());
        }
        if matches!(sent, Err(Unsent::Gone)) {
            store.subscribe(client, None, Time::now())?;
        }
        store.set_push_problem(client, sent.clone().err().map(|unsent| cause(unsent).to_string()).as_deref())
    })?;
    Ok(sent)
}

fn deliver(host: &Host, push: &Push) -> Result<()> {
    let is_fresh = Time::now().0.duration_since(push.notice.at.0) < LIFE;
    let subscription = push.subscription.as_ref().filter(|_| is_fresh);
    let again = match subscription.map(|to| send(host, &push.client, to, &push.notice)).transpose()? {
        Some(Err(Unsent::ForNow(_, asked))) => {
            let delay = (FIRST_DELAY * (1 << push.failures.min(10))).min(LONGEST_DELAY);
            Some(Time(Time::now().0 + delay.max(asked.unwrap_or_default().min(LIFE.unsigned_abs()))))
        }
        _ => None,
    };
    let store = &host.lock().store;
    store.transact(|| store.mark_tried(push, again))
}

/// Takes in the latest changes, and sends what is due. Returns when there is next something to send.
async fn round(host: &Host) -> Result<Option<Time>> {
    let due = host.blocking(|host| notices::catch_up(host).and_then(|()| host.lock().store.due_pushes(Time::now())));
    let sending = due.await?.into_iter().map(|push| host.blocking(move |host| deliver(host, &push)));
    join_all(sending).await.into_iter().collect::<Result<()>>()?;
    host.attendance.stir.send_replace(());
    host.blocking(|host| host.lock().store.next_push()).await
}

pub async fn keep(host: Host) {
    let (mut subscribed, mut feed) = (host.subscribed.subscribe(), host.feed.subscribe());
    while subscribed.wait_for(|subscribed| *subscribed).await.is_ok() {
        feed.mark_unchanged();
        let next = round(&host).await.unwrap_or_else(|error| {
            tracing::error!("{error}");
            Some(Time(Time::now().0 + LONGEST_DELAY))
        });
        let wait =
            next.map_or(Duration::MAX, |next| next.0.duration_since(Time::now().0).try_into().unwrap_or_default());
        let _ = tokio::time::timeout(wait, feed.changed()).await;
    }
}
