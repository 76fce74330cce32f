//! The phone's SMS and notifications, as events for the tasks that want them. The rest are kept nowhere.

use palfrey_protocol::limits::{INLINE_BYTES, NAME_CHARS, PAGE_ITEMS};
use palfrey_protocol::rpc::{self, Done};
use palfrey_protocol::{Code, Error, PhoneEvent, PhoneNews, Result, Source, Task, Time, Triggers, clip};
use palfrey_store::Store;

use super::numbers;
use crate::clients::caller;
use crate::handler::Context;
use crate::host::State;
use crate::unattended::events;

const OWN_PACKAGE: &str = "dev.palfrey.app";

/// Gives the triggers' senders and apps their one spelling.
pub fn settle(triggers: &mut Triggers) -> Result<()> {
    for names in triggers.sms.iter_mut().chain(&mut triggers.notification) {
        *names = names.iter().flat_map(|name| name.split(',')).map(|name| name.trim().to_owned()).collect();
        if names.iter().any(|name| ["any", "all", "*"].iter().any(|any| name.eq_ignore_ascii_case(any))) {
            names.clear();
        }
        let is_name = |name: &String| {
            name.contains(char::is_alphanumeric) && name.len() <= NAME_CHARS && !name.contains(char::is_control)
        };
        if names.len() > PAGE_ITEMS || !names.iter().all(is_name) {
            return Err(Error::invalid("A trigger takes up to 200 senders or apps, each a number or a name.")
                .hint("Give none to take them all."));
        }
    }
    Ok(())
}

pub fn report(cx: &Context, rpc::ReportEvents { events }: rpc::ReportEvents) -> Result<Done> {
    if events.len() > PAGE_ITEMS {
        return Err(Error::new(Code::TooLarge, format!("A report has at most {PAGE_ITEMS} events.")));
    }
    let (client, state) = (caller(cx)?, &mut *cx.host.lock());
    let State { store, heard, .. } = state;
    let linked = store.linked()?.filter(|(linked, _)| linked == client);
    let (_, offer) = linked.ok_or_else(|| Error::new(Code::NoPhone, "This client is not the host's linked phone."))?;
    let (region, tasks) = (offer.and_then(|offer| offer.region), store.tasks_on_phone()?);
    store.transact(|| {
        for event in &events {
            if store.take_report(client, event.seq)? && !is_own(store, &event.news)? {
                for task in &tasks {
                    if give(store, task, event, region.as_deref())? {
                        heard.insert(task.id.clone(), Time::now());
                    }
                }
            }
        }
        Ok(())
    })?;
    cx.host.settle_kept(state);
    Ok(rpc::DONE)
}

/// A push to a browser on the same phone comes under the browser's name.
fn is_own(store: &Store, news: &PhoneNews) -> Result<bool> {
    let PhoneNews::Notification { package, title, text, .. } = news else { return Ok(false) };
    Ok(package == OWN_PACKAGE || store.has_pushed(title, text)?)
}

/// Returns whether the task wants it.
fn give(store: &Store, task: &Task, PhoneEvent { at, news, .. }: &PhoneEvent, region: Option<&str>) -> Result<bool> {
    let wants = |names: &Option<Vec<String>>, fits: &dyn Fn(&str) -> bool| {
        names.as_ref().is_some_and(|names| names.is_empty() || names.iter().any(|name| fits(name)))
    };
    let Triggers { sms: senders, notification: apps, .. } = &task.triggers;
    let (source, text) = match news {
        PhoneNews::Sms { sender, body } if wants(senders, &|name| numbers::are_same(name, sender, region)) => {
            (Source::Sms, format!("From {sender}, at {}:\n{body}", at.0))
        }
        PhoneNews::Notification { package, app, title, text }
            if wants(apps, &|name| [package, app].iter().any(|it| it.to_lowercase() == name.to_lowercase())) =>
        {
            (Source::Notification, format!("From {app} ({package}), at {}:\n{title}\n{text}", at.0))
        }
        PhoneNews::Overflow { sms, notifications } => {
            let why = "The phone's own queue was full. Some of them may have been for no task.";
            for (source, count, names) in [(Source::Sms, sms, senders), (Source::Notification, notifications, apps)] {
                (*count > 0 && names.is_some())
                    .then(|| events::drop_some(store, task, source, (*count).into(), why))
                    .transpose()?;
            }
            return Ok(false);
        }
        _ => return Ok(false),
    };
    match task.enabled {
        true => events::add(store, task, source, vec![clip(&text, INLINE_BYTES).into()]),
        false => events::drop_some(store, task, source, 1, "The task is disabled.").and(Ok(false)),
    }
}
