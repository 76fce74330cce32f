//! Saved passwords. A secret comes in through a method, and goes out only to a supervisor, for its browser.

pub mod fills;
pub mod origin;
pub mod vault;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use palfrey_protocol::rpc::{self, Done, Page, page_limit};
use palfrey_protocol::{Code, Error, Login, Result};

use self::origin::origin;
use self::vault::{Entry, Vault};
use crate::handler::Context;
use crate::linear::connection::VAULT_ORIGIN;

/// In its one spelling.
pub fn login(typed_origin: &str, username: &str) -> Result<Login> {
    let (origin, username) = (origin(typed_origin)?, username.trim().to_owned());
    Login::check_username(&username)?;
    Ok(Login { origin, username })
}

pub fn list(cx: &Context, rpc::ListPasswords { cursor, limit }: rpc::ListPasswords) -> Result<Page<Login>> {
    let read = |cursor: String| serde_json::from_slice::<Login>(&URL_SAFE_NO_PAD.decode(cursor).ok()?).ok();
    let after = cursor.map(|cursor| read(cursor).ok_or_else(Error::bad_cursor)).transpose()?;
    let limit = page_limit(limit)?;
    let logins =
        Vault::open(&cx.host.paths)?.0.into_iter().map(|entry| entry.login).filter(|it| it.origin != VAULT_ORIGIN);
    let mut rest = logins.filter(|login| Some(login) > after.as_ref());
    let items = Vec::from_iter(rest.by_ref().take(limit));
    let next = rest.next().and(items.last()).map(|last| URL_SAFE_NO_PAD.encode(serde_json::json!(last).to_string()));
    Ok(Page { items, next })
}

pub fn add(cx: &Context, params: rpc::AddPassword) -> Result<Login> {
    let entry = Entry { login: login(&params.origin, &params.username)?, password: params.secret };
    let login = entry.login.clone();
    cx.apply(|store| Vault::change(&cx.host.paths, |vault| vault.put(entry)).and_then(|()| store.host_changed()))?;
    Ok(login)
}

pub fn delete(cx: &Context, params: rpc::DeletePassword) -> Result<Done> {
    let origin = origin(&params.origin)?;
    let remove = |vault: &mut Vault| {
        let named = params
            .username
            .as_ref()
            .map(|name| vault.find(&Login { origin: origin.clone(), username: name.trim().into() }));
        let all = || vault.0.iter().filter(|entry| entry.login.origin == origin).collect();
        let meant = match named.map_or_else(all, Vec::from_iter)[..] {
            [entry] => entry.login.clone(),
            [] => {
                return Err(Error::new(Code::NotFound, format!("No such password is saved for {origin}."))
                    .hint("`palfrey passwords list` shows them."));
            }
            _ => return Err(Error::invalid(format!("{origin} has several logins.")).hint("Give the username too.")),
        };
        vault.0.retain(|entry| entry.login != meant);
        Ok(())
    };
    cx.apply(|store| Vault::change(&cx.host.paths, remove).and_then(|()| store.host_changed()))
}
