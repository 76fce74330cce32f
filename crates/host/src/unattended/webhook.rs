//! Webhooks. A task's secret follows from the owner's key and a salt, so the database holds none.

use palfrey_protocol::limits::EVENT_BYTES;
use palfrey_protocol::service::Delivery;
use palfrey_protocol::{Code, Error, Result, Source, TaskId, Time, Webhook, rpc};
use palfrey_store::Store;

use super::events;
use crate::handler::Context;
use crate::{Host, secrets};

fn secret(host: &Host, store: &Store, task: &TaskId) -> Result<String> {
    Ok(secrets::webhook_secret(&host.owner_key, task, &store.salt(task)?))
}

pub fn get(cx: &Context, params: rpc::GetWebhook) -> Result<Webhook> {
    let task = cx.host.lock().store.find_task(&params.id)?;
    if !task.triggers.webhook {
        return Err(Error::new(Code::Conflict, format!("Task {} has no webhook.", task.id))
            .hint(format!("`palfrey task edit {} --on-webhook` gives it one.", task.id)));
    }
    if params.renew == Some(true) {
        cx.apply(|store| store.set_salt(&task.id, &secrets::new_secret()?))?;
    }
    let secret = secret(cx.host, &cx.host.lock().store, &task.id)?;
    Ok(Webhook { url: format!("{}/hook/{}", cx.host.url(), task.id), secret })
}

fn is_genuine(secret: &str, Delivery { secrets, signature, body, .. }: &Delivery) -> bool {
    let is_signed =
        body.as_ref().zip(signature.as_ref()).is_some_and(|(body, it)| secrets::is_signed(secret, body, it));
    secrets.iter().any(|given| secrets::hash(given) == secrets::hash(secret)) || is_signed
}

pub fn deliver(host: &Host, delivery: Delivery) -> Result<()> {
    let stranger = || Error::new(Code::Unauthorized, "There is no such webhook, or that is not its secret.");
    let too_large = format!("A webhook's body can be at most {} KiB.", EVENT_BYTES / 1024);
    let secret = {
        let store = &host.lock().store;
        let task = store.undeleted_task(&delivery.task)?.filter(|task| task.triggers.webhook);
        task.map(|task| secret(host, store, &task.id)).transpose()?
    };
    if !secret.is_some_and(|secret| is_genuine(&secret, &delivery)) {
        // A signature can't be checked without the whole body.
        return Err(if delivery.body.is_none() { Error::new(Code::TooLarge, too_large) } else { stranger() });
    }
    let Delivery { task, id, body, .. } = delivery;
    let id = id.map(|id| secrets::hash(&id));
    let outcome = host.hear(&task, |store, task| {
        let refuse = |code, why: &str| {
            events::drop_some(store, task, Source::Webhook, 1, why).and(Ok(Err(Error::new(code, why))))
        };
        let Some(body) = body else { return refuse(Code::TooLarge, &too_large) };
        if id.as_ref().map(|id| store.has_delivery(&task.id, id)).transpose()? == Some(true) {
            return Ok(Ok(()));
        }
        if !task.enabled {
            return refuse(Code::Conflict, "The task is disabled.");
        }
        if !events::add(store, task, Source::Webhook, vec![String::from_utf8_lossy(&body).into_owned()])? {
            return Ok(Err(Error::new(Code::Unavailable, "The task's queue is full.")));
        }
        id.iter().try_for_each(|id| store.add_delivery(&task.id, id, Time::now())).map(Ok)
    });
    outcome?.ok_or_else(stranger)?
}
