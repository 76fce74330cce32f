//! One try at an approved write. It looks first, records that the request is leaving, and only then sends it. So after
//! a crash or a silence, the next try finds out what happened. The caller makes one try at a time.

use palfrey_protocol::{Code, Effect, Error, IssueLink, IssueState, Plan, PlanId, PlanState, Result, WorkItem};
use palfrey_rules::record::Event;
use palfrey_rules::{OUTBOX, approval, outbox};
use serde::Deserialize;
use serde_json::json;

use super::{Api, Trouble};
use crate::{Journal, plans};

/// How often a request leaves before Palfrey gives up on it.
const TRIES: usize = 10;
/// Past this many steps, a new reason for waiting is not worth a record.
const STEPS: usize = 50;

/// What a write made or changed. Only a new issue needs more than its address.
#[derive(Deserialize)]
struct Made {
    url: String,
    identifier: Option<String>,
    state: Option<IssueState>,
}

#[derive(Deserialize)]
struct Mutated {
    #[serde(alias = "commentCreate", alias = "issueCreate", alias = "issueUpdate")]
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    success: bool,
    #[serde(alias = "comment", alias = "issue")]
    made: Option<Made>,
}

enum Seen {
    Done(Made),
    NotDone,
    /// It must not be done any more, for this reason.
    Overtaken(String),
}

/// Hears of a write that has gone wrong for good, before that is recorded.
pub type Alarm<'a> = &'a dyn Fn(&Plan, PlanState, &str) -> Result<()>;

struct Try<'a> {
    journal: &'a Journal,
    item: WorkItem,
    plan: Plan,
    /// An earlier request may have had its effect.
    in_doubt: bool,
    alarm: Alarm<'a>,
}

/// Returns what it has to wait for, if it is still in the outbox. `api` may be why there is no connection.
pub fn try_once(journal: &Journal, id: &PlanId, api: Result<&Api, &Error>, alarm: Alarm) -> Result<Option<Trouble>> {
    let (item, plan) = journal.plan(id)?;
    if !plan.state.is_open() {
        return Ok(None);
    }
    outbox::admit_step(&plan, OUTBOX, PlanState::Sending)?;
    journal.check_signers(&item)?;
    let is_approved = plan.approval.as_ref().is_some_and(|it| {
        it.presented == plan.presented && it.commit == outbox::subject(&plan.id) && approval::is_signed(&item.id, it)
    });
    if !is_approved {
        return Err(Error::new(Code::Tampered, format!("The approval of plan {} has a false signature.", plan.id)));
    }
    let this = Try { journal, in_doubt: plan.state == PlanState::Sending, item, plan, alarm };
    match api {
        _ if this.plan.queueing.as_ref().is_none_or(|queueing| queueing.place != journal.repo.identity) => {
            Try { in_doubt: true, ..this }
                .give_up("It was approved in another copy of this repository, and is that one's to send.")
        }
        Err(error) => this.wait(Trouble::BadKey, &error.message),
        Ok(api) if api.url != this.plan.write.url => {
            this.give_up("Linear is connected at another address than the plan's, and the key goes only there.")
        }
        Ok(api) => this.go(api),
    }
}

impl Try<'_> {
    fn go(mut self, api: &Api) -> Result<Option<Trouble>> {
        match self.look(api) {
            Ok(Seen::Done(made)) => return self.sent(made),
            Ok(Seen::Overtaken(why)) => return self.give_up(&why),
            Err(trouble @ (Trouble::Missing(_) | Trouble::Refused(_))) => return self.give_up(&trouble.words()),
            Err(trouble) => return self.wait_on(trouble),
            Ok(Seen::NotDone) => {}
        }
        // A move has no id of its own. It may have been made, and undone by someone.
        if self.in_doubt && matches!(self.plan.write.effect, Effect::Move { .. }) {
            return self.give_up("Linear never answered, and the issue is not in that state now.");
        }
        if outbox::tries(&self.plan) >= TRIES {
            return self.give_up(&format!("It was tried {TRIES} times."));
        }
        self.record(PlanState::Sending, None, None)?;
        self.plan = self.journal.plan(&self.plan.id)?.1;
        let trouble = match api.exchange::<Mutated>(&self.plan.write.body).map(|answer| answer.payload) {
            Ok(Payload { success: true, made: Some(made) }) => return self.sent(made),
            Ok(_) => Trouble::Refused("it says that the write did not succeed".into()),
            Err(trouble) => trouble,
        };
        match trouble {
            // An error can come with a write that was made: by this request, or by a slow one before it.
            Trouble::Missing(_) | Trouble::Refused(_) => match self.look(api) {
                Ok(Seen::Done(made)) => self.sent(made),
                Ok(_) | Err(Trouble::Missing(_) | Trouble::Refused(_)) => self.give_up(&trouble.words()),
                Err(_) => Self { in_doubt: true, ..self }.wait_on(trouble),
            },
            Trouble::Unanswered(_) => Self { in_doubt: true, ..self }.wait_on(trouble),
            Trouble::Offline(_) | Trouble::BadKey | Trouble::Limited(_) => self.wait_on(trouble),
        }
    }

    fn look(&self, api: &Api) -> Result<Seen, Trouble> {
        #[derive(Deserialize)]
        struct Data {
            comment: Made,
        }
        let issue = |id| api.issue_by_id(id).map(|found| found.issue);
        let made = match &self.plan.write.effect {
            Effect::Comment { id, .. } => {
                let query = "query FindComment($id: String!) { comment(id: $id) { url } }";
                api.ask::<Data>(query, json!({ "id": id })).map(|data| data.comment)
            }
            Effect::Create { id, .. } => {
                issue(id).map(|it| Made { url: it.url, identifier: Some(it.key), state: Some(it.state) })
            }
            Effect::Move { id, from, to, .. } => {
                return Ok(match issue(id)? {
                    now if now.state.id == to.id => Seen::Done(Made { url: now.url, identifier: None, state: None }),
                    now if now.state.id != from.id && now.state.is_closed() => {
                        Seen::Overtaken(format!("Someone has closed {} as {} meanwhile.", now.key, now.state.name))
                    }
                    _ => Seen::NotDone,
                });
            }
        };
        match made {
            Err(Trouble::Missing(_)) => Ok(Seen::NotDone),
            made => made.map(Seen::Done),
        }
    }

    fn sent(&self, Made { url, identifier, state }: Made) -> Result<Option<Trouble>> {
        let link = match (&self.plan.write.effect, self.journal.item(&self.item.id)?.issue) {
            (Effect::Create { id, done, .. }, None) => identifier.zip(state).map(|(key, state)| {
                let (id, url, api, done) = (id.clone(), url.clone(), self.plan.write.url.clone(), done.clone());
                IssueLink { id, key, url, api, state, done, imported: None, edited: false, own_limits: false }
            }),
            (Effect::Move { id, to, .. }, Some(own)) if own.id == *id => Some(IssueLink { state: to.clone(), ..own }),
            _ => None,
        };
        self.record(PlanState::Sent, Some(&url), link).and(Ok(None))
    }

    fn give_up(&self, why: &str) -> Result<Option<Trouble>> {
        let state = if self.in_doubt { PlanState::Unknown } else { PlanState::Failed };
        (self.alarm)(&self.plan, state, why)?;
        self.record(state, Some(why), None).and(Ok(None))
    }

    fn wait_on(&self, trouble: Trouble) -> Result<Option<Trouble>> {
        let why = trouble.words();
        self.wait(trouble, &why)
    }

    fn wait(&self, trouble: Trouble, why: &str) -> Result<Option<Trouble>> {
        let (state, noted) =
            (if self.in_doubt { PlanState::Sending } else { PlanState::Queued }, outbox::note(&self.plan));
        if state != self.plan.state || noted.is_none_or(|noted| noted != why && self.plan.steps.len() < STEPS) {
            self.record(state, Some(why), None)?;
        }
        Ok(Some(trouble))
    }

    fn record(&self, state: PlanState, note: Option<&str>, link: Option<IssueLink>) -> Result<()> {
        let (id, note) = (&self.item.id, note.map(str::to_owned));
        let item = self.journal.write(|batch| {
            link.into_iter()
                .try_for_each(|it| batch.push(id, OUTBOX, Event::Linked { issue: Box::new(it) }).map(drop))?;
            batch.push(id, OUTBOX, Event::PlanStepped { plan: self.plan.id.clone(), state, note })
        })?;
        if state.is_open() { Ok(()) } else { plans::keep_proof(self.journal, item) }
    }
}
