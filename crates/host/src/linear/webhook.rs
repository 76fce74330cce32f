//! Linear's webhook. An event only says which issue to look at, so one that comes late or out of order does no harm.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use palfrey_protocol::limits::EVENT_BYTES;
use palfrey_protocol::service::Delivery;
use palfrey_protocol::{AlertKind, Code, Error, Result, Time, WorkState};
use palfrey_work::everywhere;
use palfrey_work::linear::{Trouble, import};
use serde_json::{Map, Value};

use super::connection::{self, Connection, WEBHOOK_SECRET};
use crate::handler::Context;
use crate::work::journal;
use crate::{Host, secrets};

/// What Linear's own SDK allows.
const SKEW_MILLIS: f64 = 60_000.0;

pub fn deliver(host: &Host, Delivery { body, signature, .. }: Delivery) -> Result<()> {
    let too_large = format!("A webhook's body can be at most {} KiB.", EVENT_BYTES / 1024);
    let body = body.ok_or_else(|| Error::new(Code::TooLarge, too_large))?;
    // A stranger learns nothing of the settings, or of what is wrong with them.
    let saved = Connection::load(host).ok();
    let secret =
        saved.as_ref().and_then(|it| connection::resolve(host, it.webhook_secret.as_ref()?, WEBHOOK_SECRET).ok());
    let is_genuine =
        secret.zip(signature).is_some_and(|(secret, signature)| secrets::is_signed(&secret.0, &body, &signature));
    let Some(saved) = saved.filter(|_| is_genuine) else {
        return Err(Error::new(Code::Unauthorized, "There is no webhook for Linear, or that is not its signature."));
    };
    let mut event: Map<String, Value> = serde_json::from_slice(&body)
        .map_err(|cause| Error::invalid(format!("The body is not a JSON object: {cause}.")))?;
    // The headers are not signed, so neither the time nor the event's identity comes from them.
    let sent = event.remove("webhookTimestamp").and_then(|time| time.as_f64());
    let sent = sent.ok_or_else(|| Error::invalid("The body has no webhookTimestamp."))?;
    if (Time::now().0.as_millisecond() as f64 - sent).abs() > SKEW_MILLIS {
        return Err(Error::new(
            Code::Unauthorized,
            "Its webhookTimestamp is more than a minute from this host's clock.",
        ));
    }
    let event = Value::from(event);
    let (id, data) = (secrets::hash(&event.to_string()), &event["data"]);
    if event["type"] != "Issue" || host.lock().store.has_linear_event(&id)? {
        return Ok(());
    }
    let issue = data["id"].as_str().ok_or_else(|| Error::invalid("The body names no issue."))?;
    // Linear sends it again, and its sender is no client of ours.
    hear(host, &saved, issue, data["team"]["key"].as_str())
        .map_err(|error| Error::new(Code::Unavailable, error.message))?;
    let store = &host.lock().store;
    store.transact(|| store.add_linear_event(&id, Time::now()))
}

fn hear(host: &Host, saved: &Connection, issue: &str, team: Option<&str>) -> Result<()> {
    let project_of = |team: &str| saved.teams.iter().find(|(key, _)| key.eq_ignore_ascii_case(team)).map(|(_, it)| it);
    let linked = everywhere::items_of_issues(&host.paths.site(), &[issue])?.into_iter().flatten();
    let mut projects = BTreeSet::from_iter(linked.filter(|it| it.state != WorkState::Rejected).map(|it| it.project));
    // Each look spends the owner's rate limit.
    if projects.is_empty() && team.is_some_and(|team| project_of(team).is_none()) {
        return Ok(());
    }
    let api = saved.api(host)?;
    // One at a time, so that an older look never replaces what a newer one made.
    static LOOKING: Mutex<()> = Mutex::new(());
    let _turn = LOOKING.lock().unwrap_or_else(PoisonError::into_inner);
    let found = match api.issue_by_id(issue) {
        Err(Trouble::Missing(_)) => return Ok(()),
        found => found?,
    };
    let listening = project_of(&found.issue.team);
    projects.extend(listening.cloned());
    let heard = projects.iter().map(|it| import::hear(&journal(host, it)?, &api, &found, Some(it) == listening));
    let heard = heard.fold(Ok(()), Result::and);
    Context::of_daemon(host).apply(|store| {
        match &heard {
            Ok(()) => store.clear(AlertKind::Linear, &found.issue.key)?,
            Err(error) => store.raise(AlertKind::Linear, &found.issue.key, &error.to_string())?,
        }
        store.work_changed()
    })?;
    // A fault of the issue's would be there the next time too.
    heard.or_else(|error| if error.code == Code::Internal { Err(error) } else { Ok(()) })
}
