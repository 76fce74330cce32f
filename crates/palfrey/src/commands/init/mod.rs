//! `init`: carrying out what the wizard or the flags have chosen.

mod wizard;

use palfrey_protocol::{HostInfo, RemoteKind, Result, rpc};
use serde_json::json;

use super::host::{halt, start_afresh};
use super::{input, pair, remote, site};
use crate::args::remote::Init;
use crate::client::Client;
use crate::daemon::Site;
use crate::programs::run;
use crate::render::text::line;
use crate::render::{DIM, Exit, GOOD, Out, WARN, describe, tell};
use crate::service::Service;

#[derive(Default)]
struct Choices {
    port: Option<u16>,
    route: Option<rpc::SetRemote>,
    /// The route is a tunnel that Tailscale has yet to serve.
    by_tailscale: bool,
    /// The owner has agreed to runs with no sandbox.
    unsandboxed: bool,
}

fn port_of(info: &HostInfo) -> u16 {
    info.url.rsplit(':').next().and_then(|port| port.parse().ok()).unwrap_or_default()
}

pub fn init(out: Out, Init { yes, token, tunnel, app, local }: Init) -> Result<Exit> {
    let (site, token) = (site()?, token.map(input::text).transpose()?);
    let (service, mut client) = (Service::of(&site.paths), Client::connect(&site)?);
    let is_joining = token.is_some() || tunnel.is_some();
    let route = (is_joining || local || app.is_some()).then_some(rpc::SetRemote { token, tunnel, app });
    // On a host that is set up, a flag changes only the route.
    let is_whole = route.is_none() || (is_joining && !service.is_installed());
    let is_guided = is_whole && !yes && out.is_interactive();
    let choices =
        if is_guided { wizard::ask(&mut client, &service, route)? } else { Choices { route, ..Choices::default() } };

    let info = carry_out(&site, client, choices, is_whole.then_some(&service))?;
    let is_service = service.manager.pid() == Some(info.pid);
    let mut value = json!(info);
    value["service"] = json!(is_service.then_some(&service.name));
    out.show(&value, |_| outcome(&info, is_service.then_some(&service), is_guided))?;
    if is_guided && info.remote.is_some() && wizard::agrees("Pair your phone now?")? {
        return pair::pair(out, false, false);
    }
    Ok(Exit::Done)
}

fn carry_out(site: &Site, mut client: Client, choices: Choices, service: Option<&Service>) -> Result<HostInfo> {
    if let Some(port) = choices.port {
        halt(site).and_then(|_| site.choose_port(port))?;
        client = start_afresh(site)?;
    }
    if choices.by_tailscale {
        let port = port_of(&client.call(rpc::GetHostInfo {})?);
        run("tailscale", &["serve", "--bg", &port.to_string()]).map_err(|error| {
            error.hint("It may need HTTPS switched on for your tailnet, or `sudo tailscale set --operator=$USER`.")
        })?;
    }
    if choices.unsandboxed {
        client.call(rpc::UpdateSettings { allow_unsandboxed: Some(true), ..Default::default() })?;
    }
    choices.route.map(|route| remote::set(&mut client, route)).transpose()?;
    match service.filter(|service| service.manager.is_possible()).map(Service::install) {
        Some(Ok(())) => client = start_afresh(site)?,
        Some(Err(error)) => tell(&describe(&error)),
        None => {}
    }
    client.call(rpc::GetHostInfo {})
}

fn outcome(info: &HostInfo, service: Option<&Service>, is_guided: bool) -> String {
    let life = match service.map(|service| (service.manager.kind(), service.manager.caveat())) {
        Some((kind, None)) => format!("It is {kind}, and starts at boot."),
        Some((kind, Some((caveat, fix)))) => format!("It is {kind}. {caveat}\n{fix}"),
        None => format!(
            "{WARN}It is a background process, and no service:{WARN:#} after a reboot, any palfrey command starts it."
        ),
    };
    let reach = match &info.remote {
        Some(it) if it.kind == RemoteKind::Tunnel => {
            format!("Clients reach it through {}, which must forward to the address above.", remote::standing(it))
        }
        Some(it) => format!("Clients reach it through {}", remote::standing(it)),
        None => "It has no relay or tunnel. `palfrey init --token` or `--tunnel` gives it one.".to_owned(),
    };
    let pair = if info.remote.is_some() && !is_guided { "palfrey pair, " } else { "" };
    format!(
        "{GOOD}Palfrey is at {}{GOOD:#}\n{life}\n{}\n{DIM}Next: {pair}palfrey open, or palfrey ask PROMPT{DIM:#}\n",
        info.url,
        line(&reach)
    )
}
