//! `linear`.

use palfrey_host::this_environment;
use palfrey_protocol::{LinearInfo, LinearIssue, Result, Secret, Wish, rpc};
use palfrey_work::caller::require_owner;
use palfrey_work::items;

use super::integration::lending_client;
use super::work::{find, here, repo};
use super::{input, passwords};
use crate::args::Paging;
use crate::args::outside::{Linear, Target};
use crate::render::text::{brief, line, when};
use crate::render::{self, BOLD, DIM, Exit, Out, WARN, tell};

pub fn dispatch(out: Out, command: Option<Linear>) -> Result<Exit> {
    match command.unwrap_or(Linear::Status) {
        Linear::Status => out.show(&lending_client()?.call(rpc::GetLinear { check: Some(true) })?, status),
        Linear::Connect { env: variable, url } => {
            require_owner(None, "connect Linear")?;
            let (secret, environment) = (secret(variable.is_none(), "Linear API key: ")?, Some(this_environment()));
            out.show(&lending_client()?.call(rpc::ConnectLinear { secret, variable, url, environment })?, status)
        }
        Linear::Disconnect => {
            require_owner(None, "disconnect Linear")?;
            out.show(&lending_client()?.call(rpc::DisconnectLinear {})?, |_| {
                "Palfrey has forgotten Linear's secrets.\n".into()
            })
        }
        Linear::Teams(Paging { cursor, limit }) => {
            let page = lending_client()?.call(rpc::ListTeams { cursor, limit })?;
            out.list(&page, "This key sees no team.", ["TEAM", "NAME", "STATES"], |team| {
                [team.key.clone(), team.name.clone(), Vec::from_iter(team.states.iter().map(|it| &*it.name)).join(", ")]
            })
        }
        Linear::Issues { team, all, paging: Paging { cursor, limit } } => {
            let page = lending_client()?.call(rpc::ListIssues { team, all: Some(all), cursor, limit })?;
            out.list(&page, "No issues.", ["ISSUE", "STATE", "ITEM", "TITLE"], |issue| {
                let item = issue.item.as_ref().map(ToString::to_string).unwrap_or_default();
                [issue.key.clone(), issue.state.name.clone(), item, brief(&issue.title, 100)]
            })
        }
        Linear::Issue { issue } => out.show(&lending_client()?.call(rpc::GetIssue { issue })?, whole),
        Linear::Import { issue, write, check, risk } => {
            let journal = here()?;
            let write = Some(write.iter().map(|typed| items::locate(&journal, typed)).collect::<Result<_>>()?);
            let params = rpc::ImportIssue { project: journal.repo.top, issue, write, checks: Some(check), risk };
            out.show(&lending_client()?.call(params)?, |view| {
                render::work::details(view) + &render::work::standing(view)
            })
        }
        Linear::Comment { target: Target { id, issue }, text } => {
            plan(out, &id, Wish::Comment { text: input::text(text)?, issue })
        }
        Linear::Move { target: Target { id, issue }, state } => plan(out, &id, Wish::Move { state, issue }),
        Linear::Create { id, team, title, description } => {
            plan(out, &id, Wish::Create { team, title, description: description.map(input::text).transpose()? })
        }
        Linear::Listen { team, secret, env, stop } => listen(out, team, secret, env, stop),
    }
}

fn secret(is_wanted: bool, prompt: &str) -> Result<Option<Secret>> {
    is_wanted.then(|| passwords::read(prompt)).transpose()
}

fn plan(out: Out, id: &str, wish: Wish) -> Result<Exit> {
    let (journal, item) = find(id)?;
    let params = rpc::PlanWrite { project: journal.repo.top, id: item.id, wish, environment: Some(this_environment()) };
    out.show(&lending_client()?.call(params)?, render::plan::whole)
}

fn listen(out: Out, team: String, renews: bool, variable: Option<String>, stop: bool) -> Result<Exit> {
    require_owner(None, "choose what the webhook does")?;
    let (project, mut client) = ((!stop).then(repo).transpose()?.map(|repo| repo.top), lending_client()?);
    let before = client.call(rpc::GetLinear { check: None })?;
    let is_first = before.key.is_some() && before.webhook_secret.is_none() && variable.is_none() && !stop;
    if is_first && out.is_interactive() {
        tell(&format!("In Linear's settings, under API, make a webhook for issues at {}\n", before.webhook_url));
    }
    let (secret, environment) = (secret(renews || is_first, "Its signing secret: ")?, Some(this_environment()));
    out.show(&client.call(rpc::ListenToLinear { team, project, secret, variable, environment })?, status)
}

fn status(info: &LinearInfo) -> String {
    let Some(key) = &info.key else {
        return "Linear is not connected. `palfrey linear connect` asks for an API key.\n".into();
    };
    let account = info.account.as_ref().map(|it| format!("{}, as {}", it.workspace, it.user));
    let webhook = info.webhook_secret.as_ref().map(|secret| format!("{} (secret: {secret})", info.webhook_url));
    let mut fields = vec![
        ("Workspace", account.unwrap_or_default()),
        ("Key", key.clone()),
        ("API", info.url.clone()),
        ("Webhook", webhook.clone().unwrap_or_default()),
    ];
    fields.extend(info.listening.iter().map(|it| ("Proposes", format!("{} in {}", it.team, it.project.display()))));
    let is_unreachable = webhook.is_some() && !info.webhook_url.starts_with("https:");
    let note = format!("{WARN}note:{WARN:#} Linear can reach that only through a public HTTPS tunnel of yours.\n");
    render::fields(&fields) + if is_unreachable { &note } else { "" }
}

fn whole(issue: &LinearIssue) -> String {
    let fields = render::fields(&[
        ("State", issue.state.name.clone() + if issue.gone { ", archived or deleted" } else { "" }),
        ("Assignee", issue.assignee.clone().unwrap_or_default()),
        ("Changed", when(issue.updated_at)),
        ("Address", issue.url.clone()),
        ("Work item", issue.item.as_ref().map(ToString::to_string).unwrap_or_default()),
    ]);
    let next = format!("{DIM}To propose it in this repository: palfrey linear import {}{DIM:#}\n", line(&issue.key));
    let (title, description) =
        (line(&format!("{} {}", issue.key, issue.title)), render::work::quoted(&issue.description));
    format!("{BOLD}{title}{BOLD:#}\n{fields}{description}{}", if issue.item.is_none() { &next } else { "" })
}
