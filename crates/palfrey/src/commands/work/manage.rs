//! `work`.

use std::collections::BTreeSet;

use palfrey_host::this_environment;
use palfrey_protocol::{Result, WorkId, WorkSpec, rpc};
use palfrey_rules::OWNER;
use palfrey_work::caller::{party, require_owner};
use palfrey_work::{agent, exposure, init, items, land, push};
use serde_json::json;

use super::{changed, confine, find, here, notice};
use crate::args::Wait;
use crate::args::work::{Host, NewItem, Work};
use crate::commands::{connect, input, site};
use crate::follow::watch_item;
use crate::prompt;
use crate::render::text::{block, line};
use crate::render::{self, DIM, Exit, Out, WARN};

pub fn dispatch(out: Out, command: Work, actor: Option<&str>) -> Result<Exit> {
    let as_owner = |id: &str, act: &str| require_owner(actor, act).and_then(|()| find(id));
    let (journal, item) = match command {
        Work::Init { host, strict_git } => return init(out, &host, strict_git),
        Work::Trust { yes } => return require_owner(actor, "trust a repository").and_then(|()| trust(out, yes)),
        Work::Add(item) => return add(out, *item, actor),
        Work::Run { id, agent, reviewer, wait } => return run(out, &id, agent, reviewer, wait),
        Work::Push { id } => {
            let (journal, item) = as_owner(&id, "push")?;
            return out.show(&push::push(&journal, &item.id)?, |pushed| {
                let rest = pushed.note.iter().chain(&pushed.url).map(|text| block(text) + "\n");
                let proof = if pushed.proof.is_some() { ", with its proof" } else { "" };
                let then =
                    format!("{DIM}Once it is merged and pulled, close it: palfrey work land {}{DIM:#}\n", item.id);
                format!(
                    "Pushed to {} as {}{proof}.\n{}{then}",
                    line(&pushed.remote),
                    pushed.branch,
                    String::from_iter(rest)
                )
            });
        }
        Work::Adopt { id, presented } => return super::decide::adopt(out, &id, presented, actor),
        Work::Widen { id, write, allow_action } => as_owner(&id, "widen a boundary").and_then(|(journal, item)| {
            items::widen(&journal, &item.id, &write, &allow_action).map(|item| (journal, item))
        }),
        Work::Excuse { id } => as_owner(&id, "excuse a change")
            .and_then(|(journal, item)| agent::excuse(&journal, &item).map(|item| (journal, item))),
        Work::RequestChanges { id, comment } => {
            let ((journal, item), comment) =
                (as_owner(&id, "ask for changes in the owner's name")?, input::text(comment)?);
            // Only the daemon can stop its review and wake its builder.
            if item.run.is_some() {
                let (project, environment) = (journal.repo.top.clone(), Some(this_environment()));
                let view = connect()?.call(rpc::RequestChanges { project, id: item.id, comment, environment })?;
                return out.show(&view, render::work::standing);
            }
            items::request_changes(&journal, &item.id, &comment).map(|item| (journal, item))
        }
        Work::Land { id, onto } => as_owner(&id, "land").and_then(|(journal, item)| {
            let landed =
                land::land(&journal, &item.id, onto.as_deref(), &confine(&journal), &render::work::progress(out));
            landed.inspect_err(|_| notice()).map(|item| (journal, item))
        }),
    }?;
    changed(out, &journal, item)
}

fn init(out: Out, hosts: &[Host], strict_git: bool) -> Result<Exit> {
    let hosts = hosts.iter().map(|host| match host {
        Host::Claude => init::Host::Claude,
        Host::Codex => init::Host::Codex,
        Host::Cursor => init::Host::Cursor,
    });
    out.show(&init::init(&here()?, &Vec::from_iter(hosts), strict_git)?, |done| {
        let about = render::fields(&[
            ("Created", done.created.join(", ")),
            ("Left alone", done.kept.join(", ")),
            ("Committed", done.commit.as_deref().map(palfrey_rules::short).unwrap_or_default().to_owned()),
            ("Checks", done.checks.join("; ")),
        ]);
        let notes: String = done.notes.iter().map(|note| format!("{WARN}note:{WARN:#} {}\n", block(note))).collect();
        format!("{about}{notes}{DIM}Next: palfrey work add TITLE --write PATH{DIM:#}\n")
    })
}

fn add(out: Out, item: NewItem, actor: Option<&str>) -> Result<Exit> {
    let NewItem {
        title,
        goal,
        write,
        create,
        modify,
        delete,
        read,
        risk,
        check,
        priority,
        depends_on,
        allow_action,
        forbid_action,
    } = item;
    let spec = WorkSpec {
        title,
        goal: goal.map(input::text).transpose()?,
        risk,
        priority,
        write,
        create,
        modify,
        delete,
        read,
        checks: check,
        depends_on: depends_on.into_iter().map(WorkId).collect(),
        allowed_actions: allow_action,
        forbidden_actions: forbid_action,
    };
    let journal = here()?;
    let view = items::view(&journal, items::add(&journal, spec, &party(actor, OWNER)?.actor, None)?)?;
    notice();
    out.show(&view, |view| render::work::contract(view) + &render::work::standing(view))
}

fn run(out: Out, id: &str, agent: Option<String>, reviewer: Option<String>, wait: Wait) -> Result<Exit> {
    let ((journal, item), mut client) = (find(id)?, connect()?);
    let (project, environment) = (journal.repo.top.clone(), Some(this_environment()));
    let view = client.call(rpc::RunWorkItem { project, id: item.id, agent, reviewer, environment })?;
    watch_item(out, &mut client, view, wait.detach)
}

fn trust(out: Out, yes: bool) -> Result<Exit> {
    let listed = |doubts: &BTreeSet<String>| String::from_iter(doubts.iter().map(|it| format!("  {}\n", line(it))));
    let agrees = |doubts: &BTreeSet<String>| {
        if yes {
            return Ok(());
        }
        render::tell(&format!("In its git folder:\n{}", listed(doubts)));
        prompt::require_yes(out, "Is all of that your own doing? [y/N] ", "Nothing was trusted.")
    };
    let trusted = exposure::trust(&site()?.paths.site(), &super::repo()?, agrees)?;
    out.show(&json!({ "ok": true, "trusted": trusted }), |_| match trusted.is_empty() {
        true => "Nothing in its git folder is in doubt.\n".into(),
        false => format!("Palfrey now lets git obey these:\n{}", listed(&trusted)),
    })
}
