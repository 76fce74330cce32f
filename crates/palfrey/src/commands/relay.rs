//! `relay`.

use std::path::{Path, PathBuf};

use palfrey_protocol::rpc::{self, Page, page_limit};
use palfrey_protocol::{Code, Error, Result};
use palfrey_relay::nats::Authority;
use palfrey_relay::{Enrolled, Options, Registry, Server, admin};
use serde_json::json;

use super::site;
use crate::args::Paging;
use crate::args::remote::{Relay, RelayHosts, Serve};
use crate::daemon::{runtime, signalled};
use crate::render::text::when;
use crate::render::{DIM, Exit, Out, fields, tell};

pub fn dispatch(out: Out, command: Relay) -> Result<Exit> {
    let dir = site()?.paths.data.join("relay");
    match command {
        Relay::Serve(options) => serve(out, dir, *options),
        Relay::Token { label } => {
            let (id, token) = Registry::open(&dir)?.add_token(&label.unwrap_or_default())?;
            out.show(&json!({ "id": id, "token": token.spelled() }), |_| {
                tell(&format!(
                    "{DIM}This enrols one host, within 7 days. There, run: palfrey init --token TOKEN{DIM:#}\n"
                ));
                token.spelled() + "\n"
            })
        }
        Relay::Hosts { command: Some(RelayHosts::Revoke { id }) } => {
            Registry::open(&dir)?.revoke(&id).and_then(|()| admin::call(&dir))?;
            out.show(&rpc::DONE, |_| "Revoked, with all of its clients.\n".to_owned())
        }
        Relay::Hosts { command: Some(RelayHosts::List(paging)) } => hosts(out, &dir, paging),
        Relay::Hosts { command: None } => hosts(out, &dir, Paging::default()),
        Relay::Info => info(out, &dir),
        Relay::NatsConfig => {
            let config = Authority::config(&dir)?;
            out.show(&json!({ "config": config }), |_| config.clone())
        }
        Relay::App { dir } => write_app(out, &dir),
    }
}

fn serve(
    out: Out,
    dir: PathBuf,
    Serve { listen, url, cert, key, behind_proxy, nats, account_key, account }: Serve,
) -> Result<Exit> {
    let certificate = cert.zip(key).map(Into::into);
    tracing_subscriber::fmt()
        .log_internal_errors(false)
        .with_target(false)
        .with_writer(std::io::stderr)
        .try_init()
        .map_err(Error::doing("start the log"))?;
    runtime()?.block_on(async {
        let signalled = signalled()?;
        let server =
            Server::start(Options { dir, listen, url, certificate, behind_proxy, nats, account_key, account }).await?;
        let about = json!({ "url": server.address, "listen": server.listens_at, "pid": std::process::id() });
        out.show(&about, |_| format!("The relay is at {}. `palfrey relay token` enrols a host.\n", server.address))?;
        server.serve(signalled).await.and(Ok(Exit::Done))
    })
}

fn hosts(out: Out, dir: &Path, Paging { cursor, limit }: Paging) -> Result<Exit> {
    let most = page_limit(limit)?;
    let (mut items, status) = (Registry::open(dir)?.hosts(&cursor.unwrap_or_default(), most + 1)?, admin::call(dir)?);
    let next = items.get(most).and(items.get(most - 1)).map(|last| last.id.clone());
    items.truncate(most);
    items.iter_mut().for_each(|host| host.online = status.as_ref().is_some_and(|it| it.online.contains(&host.id)));
    let row = |host: &Enrolled| {
        let state = match host.last_seen {
            _ if host.online => "online".to_owned(),
            _ if host.enrolled_at.is_none() => "its token is unused".to_owned(),
            seen => seen.map_or("never connected".to_owned(), |seen| format!("last seen {}", when(seen))),
        };
        [host.id.clone(), state, host.clients.to_string(), host.label.clone()]
    };
    out.list(
        &Page { items, next },
        "No hosts. `palfrey relay token` enrols one.",
        ["HOST", "STATE", "CLIENTS", "LABEL"],
        row,
    )
}

fn info(out: Out, dir: &Path) -> Result<Exit> {
    let status = admin::call(dir)?.ok_or_else(|| {
        Error::new(Code::Unavailable, "The relay is not running.").hint("`palfrey relay serve` starts it.")
    })?;
    let (url, hosts) = (Registry::open(dir)?.address()?.unwrap_or_default(), status.online.len());
    let admin::Status { pid, nats_connected, clients, dropped, .. } = status;
    let about = json!({ "url": url, "pid": pid, "nats_connected": nats_connected, "hosts": hosts, "clients": clients, "dropped": dropped });
    out.show(&about, |_| {
        fields(&[
            ("Address", url),
            ("Process", pid.to_string()),
            ("NATS", if nats_connected { "connected" } else { "not connected" }.into()),
            ("Hosts online", hosts.to_string()),
            ("Clients' lines", clients.to_string()),
            ("Dropped", format!("{dropped} malformed or refused")),
        ])
    })
}

fn write_app(out: Out, dir: &Path) -> Result<Exit> {
    let is_other = std::fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some())
        && !dir.join("manifest.webmanifest").exists();
    if is_other {
        return Err(Error::new(Code::Conflict, format!("{} has other files.", dir.display()))
            .hint("Name a new or an empty folder."));
    }
    for (path, content) in palfrey_transport::app::files() {
        let path = dir.join(path);
        let written =
            std::fs::create_dir_all(path.parent().unwrap_or(dir)).and_then(|()| std::fs::write(&path, content));
        written.map_err(|cause| Error::invalid(format!("Can't write {}: {cause}.", path.display())))?;
    }
    out.show(&json!({ "dir": dir }), |_| {
        "Wrote the app. Serve that folder over HTTPS, as the root of an origin of its own.\n".to_owned()
    })
}
