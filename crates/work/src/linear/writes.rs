//! The exact request for each kind of write.

use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::{
    Code, Effect, Error, ExternalWrite, IssueLink, IssueState, LinearTeam, Result, Wish, WorkItem, clip,
};
use palfrey_rules::contract::text;
use palfrey_rules::outbox;
use serde_json::json;
use uuid::Uuid;

use super::api::body;
use super::{Api, Found, reads};
use crate::words::listed;

const COMMENT: &str =
    "mutation Comment($input: CommentCreateInput!) { commentCreate(input: $input) { success comment { url } } }";
const MOVE: &str = "mutation Move($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success issue { url } } }";
const CREATE: &str = "mutation Create($input: IssueCreateInput!) \
    { issueCreate(input: $input) { success issue { url identifier state { id name type } } } }";

/// What is made has its id in the request. So it can be looked for after a silence, and Linear can't make it twice.
pub(super) fn comment(issue: &IssueLink, text: String) -> ExternalWrite {
    let id = Uuid::new_v4().to_string();
    let body = body(COMMENT, json!({ "input": { "id": id, "issueId": issue.id, "body": text } }));
    ExternalWrite { effect: Effect::Comment { id, issue: issue.key.clone(), text }, url: issue.api.clone(), body }
}

pub(super) fn move_to(issue: &IssueLink, to: IssueState) -> ExternalWrite {
    let IssueLink { id, key, state: from, api: url, .. } = issue.clone();
    let body = body(MOVE, json!({ "id": id, "input": { "stateId": to.id } }));
    ExternalWrite { effect: Effect::Move { id, issue: key, from, to }, url, body }
}

/// By its name, or else the first of a type.
fn state(team: &LinearTeam, typed: &str) -> Result<IssueState> {
    let plain = |name: &str| {
        String::from_iter(
            name.to_lowercase()
                .replace("cancelled", "canceled")
                .split(|it: char| it.is_whitespace() || "-_".contains(it)),
        )
    };
    let (wanted, states) = (plain(typed), || team.states.iter());
    let found = states().find(|state| state.name == typed).or(states().find(|state| plain(&state.name) == wanted));
    found.or(states().find(|state| state.kind == wanted)).cloned().ok_or_else(|| {
        let typed = clip(typed, 100);
        Error::new(Code::NotFound, format!("The team {} has no state {typed:?}.", team.key))
            .hint(format!("It has {}.", listed(states().map(|state| &state.name))))
    })
}

/// Looks up all that the wish names, and writes nothing.
pub fn of_wish(api: &Api, item: &WorkItem, wish: Wish) -> Result<ExternalWrite> {
    outbox::admit_another(item)?;
    let find = |named: Option<String>| -> Result<Found> {
        match (named, &item.issue) {
            (Some(named), _) => api.issue(&named),
            (None, Some(own)) => Ok(api.issue_by_id(&own.id)?),
            (None, None) => Err(Error::new(Code::Conflict, format!("Work item {} has no Linear issue.", item.id))
                .hint("Name one with --issue, or make one with `palfrey linear create`.")),
        }
    };
    match wish {
        Wish::Comment { text: typed, issue } => {
            let text = text("A comment", &typed)?;
            Ok(comment(&find(issue)?.link(api), text))
        }
        Wish::Move { state: typed, issue } => {
            let found = find(issue)?;
            Ok(move_to(&found.link(api), state(&found.team, &typed)?))
        }
        Wish::Create { team, title, description } => create(api, item, &team, title, description),
    }
}

fn create(
    api: &Api,
    item: &WorkItem,
    team: &str,
    title: Option<String>,
    description: Option<String>,
) -> Result<ExternalWrite> {
    if let Some(own) = item.issue.as_ref().filter(|_| title.is_none()) {
        return Err(Error::new(Code::Conflict, format!("Work item {} stands for {} already.", item.id, own.key))
            .hint("Give a title for another issue."));
    }
    let goal = Some(&item.contract.goal).filter(|goal| title.is_none() && **goal != item.contract.title);
    let description = description.as_ref().or(goal).filter(|it| !it.trim().is_empty());
    let description = description.map(|it| text("An issue's description", it)).transpose()?.unwrap_or_default();
    let title = Vec::from_iter(title.as_ref().unwrap_or(&item.contract.title).split_whitespace()).join(" ");
    if !(1..=NAME_CHARS).contains(&title.chars().count()) {
        return Err(Error::invalid(format!("A title has 1 to {NAME_CHARS} characters.")));
    }
    let (id, team) = (Uuid::new_v4().to_string(), api.team(team)?);
    let body =
        body(CREATE, json!({ "input": { "id": id, "teamId": team.id, "title": title, "description": description } }));
    let effect = Effect::Create { id, done: reads::done(&team), team: team.key, title, description };
    Ok(ExternalWrite { effect, url: api.url.clone(), body })
}
