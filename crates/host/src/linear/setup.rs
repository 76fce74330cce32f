//! Connecting to Linear, and choosing what its webhook does.

use palfrey_protocol::rpc::{self, Done};
use palfrey_protocol::service::Handler;
use palfrey_protocol::{AlertKind, Code, Environment, Error, LINEAR_HOOK, LinearInfo, Listening, Result, Secret};
use toml_edit::{Item, value};

use super::connection::{self, Connection, KEY, VAULT, VAULT_ORIGIN, WEBHOOK_SECRET};
use crate::agents::Agents;
use crate::handler::Context;
use crate::passwords::vault::{Entry, Vault};
use crate::settings::Saved;
use crate::work::journal;

pub fn get(cx: &Context, rpc::GetLinear { check }: rpc::GetLinear) -> Result<LinearInfo> {
    let (host, saved) = (cx.host, Saved::load(&cx.host.paths)?.linear);
    let account = saved.as_ref().filter(|_| check == Some(true)).map(|it| it.api(host)?.account()).transpose()?;
    let (key, saved) = (saved.as_ref().map(|it| it.key.clone()), saved.unwrap_or_default());
    Ok(LinearInfo {
        key,
        url: saved.url().to_owned(),
        account,
        webhook_url: format!("{}/hook/{LINEAR_HOOK}", host.tunnel().unwrap_or_else(|| host.url())),
        webhook_secret: saved.webhook_secret,
        listening: saved.teams.into_iter().map(|(team, project)| Listening { team, project }).collect(),
    })
}

/// A secret that the owner has given, and is not kept yet.
struct Offered {
    value: Secret,
    variable: Option<String>,
}

impl Offered {
    fn of(
        cx: &Context,
        secret: Option<Secret>,
        variable: Option<String>,
        terminal: Option<Environment>,
    ) -> Result<Option<Self>> {
        let name = match (secret, variable) {
            (None, None) => return Ok(None),
            (Some(secret), None) => return Ok(Some(Self { value: connection::tidy(&secret.0)?, variable: None })),
            (Some(_), Some(_)) => return Err(Error::invalid("Give a secret or a variable, and not both.")),
            (None, Some(name)) => name.trim().trim_start_matches("env:").to_owned(),
        };
        connection::check_reference(&format!("env:{name}"))?;
        let agents = Agents::load(&cx.host.paths)?;
        let mut passed = cx.host.lock().store.task_variables()?;
        passed.extend(agents.all().flat_map(|agent| agent.pass_env));
        passed.extend(agents.settings.check_access.values().flat_map(|access| access.env.clone()));
        if passed.iter().any(|passed| passed.eq_ignore_ascii_case(&name)) {
            return Err(Error::new(
                Code::Conflict,
                format!("A task, an agent or a check is given {name}, so it can't hold a secret of Palfrey's."),
            )
            .hint("Use the vault, or another variable."));
        }
        let found = terminal.iter().chain([&cx.host.env]).find_map(|env| env.get(&name).filter(|it| !it.is_empty()));
        Ok(Some(Self {
            value: connection::tidy(found.ok_or_else(|| connection::unset(&name))?)?,
            variable: Some(name),
        }))
    }
}

/// Changes the settings, and keeps the secret under this name.
fn save(cx: &Context, name: &str, offered: Option<Offered>, change: impl FnOnce(&mut Item)) -> Result<()> {
    let (paths, login) = (&cx.host.paths, connection::login(name));
    cx.change(|store, lent| {
        let reference = match offered {
            Some(Offered { value, variable: Some(variable) }) => {
                lent.keep_key(&variable, value.0);
                Some(format!("env:{variable}"))
            }
            Some(Offered { value: password, .. }) => {
                Vault::change(paths, |vault| vault.put(Entry { login: login.clone(), password }))?;
                Some(VAULT.to_owned())
            }
            None => None,
        };
        Saved::edit(paths, |document| {
            let table = document.entry("linear").or_insert_with(toml_edit::table);
            reference.iter().for_each(|reference| table[name] = value(reference));
            change(table);
        })?;
        if reference.is_some_and(|reference| reference != VAULT) {
            Vault::forget(paths, |known| *known == login)?;
        }
        store.clear(AlertKind::Linear, "")?;
        store.host_changed().and(Ok(String::new()))
    })?;
    cx.host.outbox.try_afresh();
    Ok(())
}

pub fn connect(cx: &Context, params: rpc::ConnectLinear) -> Result<LinearInfo> {
    let rpc::ConnectLinear { secret, variable, url, environment } = params;
    let offered = Offered::of(cx, secret, variable, environment)?.ok_or_else(|| Error::invalid("Give an API key."))?;
    let (before, url) = (Saved::load(&cx.host.paths)?.linear.unwrap_or_default(), url.map(|it| it.trim().to_owned()));
    let wanted = Connection { key: VAULT.into(), url: url.clone().or(before.url.clone()), ..before };
    wanted.check()?;
    let account = wanted.api_with(cx.host, offered.value.clone()).account()?;
    save(cx, KEY, Some(offered), |table| url.into_iter().for_each(|url| table["url"] = value(url)))?;
    Ok(LinearInfo { account: Some(account), ..get(cx, rpc::GetLinear { check: None })? })
}

pub fn disconnect(cx: &Context, _: rpc::DisconnectLinear) -> Result<Done> {
    cx.apply(|store| {
        Saved::edit(&cx.host.paths, |document| _ = document.remove("linear"))?;
        Vault::forget(&cx.host.paths, |login| login.origin == VAULT_ORIGIN)?;
        store.host_changed()
    })
}

pub fn listen(cx: &Context, params: rpc::ListenToLinear) -> Result<LinearInfo> {
    let rpc::ListenToLinear { team, project, secret, variable, environment } = params;
    let (saved, offered) = (Connection::load(cx.host)?, Offered::of(cx, secret, variable, environment)?);
    let (key, top) = match project {
        Some(_) if saved.webhook_secret.is_none() && offered.is_none() => {
            return Err(Error::invalid("Give the webhook's signing secret, which Linear shows when you make it."));
        }
        Some(project) => {
            let top = journal(cx.host, &project)?.repo.project().display().to_string();
            (saved.api(cx.host)?.team(&team)?.key, value(top))
        }
        None => {
            let known = saved.teams.into_keys().find(|key| key.eq_ignore_ascii_case(team.trim()));
            let missing = || Error::new(Code::NotFound, format!("Palfrey doesn't listen to the team {team:?}."));
            (known.or_else(|| cx.is_repeat().then(String::new)).ok_or_else(missing)?, Item::None)
        }
    };
    save(cx, WEBHOOK_SECRET, offered, |table| table["teams"][&key] = top)?;
    get(cx, rpc::GetLinear { check: None })
}
