//! Whether a run's browser gets a secret: by the task's grants, or by the owner's answer.

use palfrey_protocol::rpc::{self, RunView};
use palfrey_protocol::{
    Code, Error, FILL_PASSWORD, Login, Permission, Result, Run, RunId, SandboxKind, Secret, SecretKind, SecretQuestion,
    SignIn, fenced, split_grant,
};
use palfrey_runner::control::{Order, PasswordOrder};
use palfrey_store::Store;
use palfrey_work::words::OURS;

use super::origin::origin;
use super::vault::{Entry, Vault};
use crate::handler::Context;
use crate::runs::commands::{allow, change, open_question, send};
use crate::{Paths, browser};

/// What follows each `fill-password` among a task's grants: nothing, an origin, or an origin and a username.
fn scopes(allow: &[String]) -> impl Iterator<Item = Option<(&str, Option<&str>)>> {
    allow.iter().filter_map(|grant| {
        let (tool, scope) = split_grant(grant);
        let split =
            |scope| str::split_once(scope, ' ').map_or((scope, None), |(origin, name)| (origin, Some(name.trim())));
        (tool == FILL_PASSWORD).then(|| scope.map(split))
    })
}

pub fn is_named(allow: &[String]) -> bool {
    scopes(allow).next().is_some()
}

pub fn check_grants(allow: &[String]) -> Result<()> {
    scopes(allow).flatten().try_for_each(|(typed, _)| origin(typed).map(drop))
}

fn is_granted(allow: &[String], login: &Login) -> bool {
    let fits = |(typed, name): (&str, Option<&str>)| {
        origin(typed).is_ok_and(|origin| origin == login.origin)
            && name.is_none_or(|name| name.to_lowercase() == login.username.to_lowercase())
    };
    scopes(allow).any(|scope| scope.is_none_or(fits))
}

/// What to do about a call, which a run's log has told of.
pub fn decide(paths: &Paths, store: &Store, run: &Run, sign_in: SignIn, is_excessive: bool) -> PasswordOrder {
    let decide = || {
        if run.planning {
            return Err(Error::new(Code::Forbidden, "A run that drafts a plan signs in nowhere."));
        }
        let vault = if sign_in.kind == SecretKind::Password { Vault::open(paths)? } else { Vault::default() };
        let saved = vault.find(&sign_in.login);
        let allow = store.task(&run.task_id)?.agent_options.allow;
        if let Some(entry) = saved.filter(|entry| !is_excessive && !sign_in.for_new && is_granted(&allow, &entry.login))
        {
            return browser::mark_signed_in(paths, &run.task_id).and(Ok(PasswordOrder::Fill(entry.password.clone())));
        }
        let warnings = warnings(&vault, run, &sign_in, is_excessive);
        let question = SecretQuestion { saved: saved.is_some(), warnings, sign_in };
        Ok(PasswordOrder::Ask { text: words(&question), question: Box::new(question) })
    };
    decide().unwrap_or_else(PasswordOrder::Refuse)
}

fn warnings(
    vault: &Vault,
    run: &Run,
    SignIn { login, within, for_new, .. }: &SignIn,
    is_excessive: bool,
) -> Vec<String> {
    let namesakes = vault.0.iter().filter(|entry| entry.login.username.eq_ignore_ascii_case(&login.username));
    let elsewhere = Vec::from_iter(namesakes.map(|entry| entry.login.origin.as_str()).take(3));
    let is_strange = vault.find(login).is_none() && !elsewhere.is_empty();
    let all = [
        is_strange.then(|| format!("This is not {}, where that username is saved.", elsewhere.join(" or "))),
        login.origin.contains("xn--").then(|| "Its name has letters that could pass for others.".into()),
        within.as_ref().map(|top| format!("Its field is in a frame, on a page of {top}.")),
        login
            .origin
            .starts_with("http:")
            .then(|| "That address is on this machine, where a run can serve pages too.".into()),
        for_new.then(|| "The page says that this field is for a new password, and not for signing in.".into()),
        is_excessive.then(|| "This run has asked for many secrets at that site.".into()),
        run.home_closed
            .then(|| "Outside text can reach this run, and could steer what it does once it is signed in.".into()),
        (run.sandbox == Some(SandboxKind::None))
            .then(|| "This run has no sandbox, so nothing keeps the secret from it.".into()),
    ];
    all.into_iter().flatten().collect()
}

fn noun(sign_in: &SignIn) -> &'static str {
    if sign_in.kind == SecretKind::Code { "code" } else { "password" }
}

/// Markdown, in which the agent's word for the username stays text.
fn words(SecretQuestion { sign_in, saved, warnings }: &SecretQuestion) -> String {
    let Login { origin, username } = &sign_in.login;
    let ask = match saved {
        true => format!("May it sign in to {origin} with your saved password for this username?"),
        false => format!("It needs your {} at {origin} for this username. The agent won't see it.", noun(sign_in)),
    };
    format!(
        "{ask}\n\n{}{}",
        fenced("", username),
        String::from_iter(warnings.iter().map(|warning| format!("\n\n{warning}")))
    )
}

/// The run's open question, if that is for a secret, and the one that the client saw.
pub fn awaited(cx: &Context, run: &RunId, seen: Option<u64>) -> Result<Option<(u64, SecretQuestion)>> {
    let record = cx.host.lock().store.find_run(run)?;
    let open = open_question(&record, seen).unwrap_or_default();
    Ok(open.and_then(|open| Some((open.id, *open.secret.clone()?))))
}

/// A reply in words. Anything but one of the choices may well be the secret, and so is refused and kept nowhere.
pub fn reply(cx: &Context, run: &RunId, (id, question): (u64, SecretQuestion), words: &str) -> Result<RunView> {
    cx.require_owner("the answer about a password")?;
    let SecretQuestion { sign_in, saved, .. } = question;
    let permission = Permission::of(words).filter(|permission| saved || *permission == Permission::Denied);
    let permission = permission.ok_or_else(|| {
        Error::new(
            Code::WantsSecret,
            format!("The run waits for a {}, and a reply would be shown to the agent.", noun(&sign_in)),
        )
        .hint(format!("Give it in the app's masked field, or with `palfrey runs secret {run}`. Or reply Deny."))
    })?;
    if permission == Permission::Denied {
        return change(cx, |store, _| settle(store, run, id, permission.words()));
    }
    let gone =
        || Error::new(Code::NotFound, "That password has been deleted since.").hint("Type one in its place, or deny.");
    let Entry { login, password } = Vault::open(&cx.host.paths)?.find(&sign_in.login).cloned().ok_or_else(gone)?;
    let grant =
        (permission == Permission::Always).then(|| format!("{FILL_PASSWORD}:{} {}", login.origin, login.username));
    release(cx, run, id, sign_in, password, grant)
}

pub fn give(cx: &Context, rpc::GiveSecret { run_id, question_id, secret, save }: rpc::GiveSecret) -> Result<RunView> {
    secret.check()?;
    let Some((id, SecretQuestion { sign_in, .. })) = awaited(cx, &run_id, Some(question_id))? else {
        // A repeat of the request gets its first result.
        return change(cx, |_, _| {
            Err(Error::new(Code::Settled, "That question has been settled, or is not for a secret."))
        });
    };
    if save && sign_in.kind == SecretKind::Password {
        let put = |vault: &mut Vault| {
            let login = vault.find(&sign_in.login).map_or(&sign_in.login, |entry| &entry.login).clone();
            vault.put(Entry { login, password: secret.clone() })
        };
        cx.unkeyed().apply(|store| Vault::change(&cx.host.paths, put).and_then(|()| store.host_changed()))?;
    }
    release(cx, &run_id, id, sign_in, secret, None)
}

/// The secret goes ahead of the message that settles the question, which alone is stored.
fn release(
    cx: &Context,
    run: &RunId,
    id: u64,
    sign_in: SignIn,
    secret: Secret,
    grant: Option<String>,
) -> Result<RunView> {
    let Run { id: run, task_id, .. } = cx.host.lock().store.find_run(run)?.run;
    let message = format!(
        "{OURS}the owner has given the {} for {}. If `{FILL_PASSWORD}` has not returned, call it again.",
        noun(&sign_in),
        sign_in.login.origin
    );
    browser::mark_signed_in(&cx.host.paths, &task_id)?;
    cx.host.lock().live.get(&run).map(|live| live.order(Order::Secret(sign_in, secret))).unwrap_or_default();
    change(cx, |store, _| {
        grant.into_iter().try_for_each(|grant| allow(store, store.task(&task_id)?, grant))?;
        settle(store, &run, id, &message)
    })
}

fn settle(store: &Store, run: &RunId, question: u64, message: &str) -> Result<palfrey_store::Record> {
    let record = store.find_run(run)?;
    open_question(&record, Some(question))?;
    send(store, record, message, Some(question))
}
