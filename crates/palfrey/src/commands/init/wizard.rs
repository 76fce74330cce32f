//! The wizard's questions. It changes nothing before its summary, apart from agents that it is told to install or sign in.

use std::net::{Ipv4Addr, TcpListener};

use palfrey_protocol::relay::Token;
use palfrey_protocol::{AgentInfo, BROWSER_KEY, Code, Error, HostInfo, Result, SandboxKind, address, rpc};
use serde_json::Value;

use super::{Choices, port_of};
use crate::client::Client;
use crate::commands::uninstall::open_runs;
use crate::commands::{agents, managed, remote, site};
use crate::programs::run;
use crate::prompt::{self, Typed, is_yes};
use crate::render::run::sandbox;
use crate::render::text::{block, line};
use crate::render::{BOLD, DIM, GOOD, WARN, describe, tell};
use crate::service::Service;

/// How many agents it offers to install.
const OFFERED: usize = 5;
const STEPS: [&str; 5] = ["What agents can do", "Agents", "Port", "Remote access", "Summary"];

fn step(number: usize) {
    tell(&format!("\n{DIM}{number}/{}{DIM:#} {BOLD}{}{BOLD:#}\n", STEPS.len(), STEPS[number - 1]));
}

fn say(text: &str) {
    tell(&String::from_iter(text.lines().map(|line| format!("    {line}\n"))));
}

fn stopped() -> Error {
    Error::new(Code::Conflict, "The set-up was stopped.")
        .hint("`palfrey init` starts it again, and `palfrey stop` stops the daemon.")
}

/// Asks until `read` takes the answer. An empty one is the default.
fn answer<T>(question: &str, read: impl Fn(&str) -> Result<T>) -> Result<T> {
    loop {
        let typed = match prompt::ask(&format!("    {question} "))? {
            Typed::Line(typed) => typed,
            Typed::Nothing => String::new(),
            Typed::Interrupt => return Err(stopped()),
        };
        match read(typed.trim()) {
            Err(error) => say(&describe(&error)),
            taken => return taken,
        }
    }
}

pub fn agrees(question: &str) -> Result<bool> {
    answer(&format!("{question} [Y/n]"), |typed| Ok(typed.is_empty() || is_yes(typed)))
}

/// The first is the default.
fn choose<T: Clone>(options: &[(String, T)]) -> Result<T> {
    (1..).zip(options).for_each(|(number, (words, _))| say(&format!("{BOLD}{number}{BOLD:#}  {words}")));
    answer("Choose [1]:", |typed| {
        let chosen = if typed.is_empty() { Some(1) } else { typed.parse::<usize>().ok() };
        let chosen = chosen.and_then(|number| options.get(number.checked_sub(1)?)).map(|(_, value)| value.clone());
        chosen.ok_or_else(|| Error::invalid(format!("Give a number from 1 to {}.", options.len())))
    })
}

/// Returns whether the owner agrees to runs with no sandbox.
fn powers(client: &mut Client, info: &HostInfo) -> Result<bool> {
    step(1);
    let is_confined = info.sandbox.kind != SandboxKind::None;
    say(if is_confined {
        "An agent runs commands on this machine without asking you. It can read\n\
         your files, apart from the usual stores of keys and passwords, and it\n\
         can send what it reads to the internet. It can change only its own\n\
         folder and what you give it."
    } else {
        "An agent runs commands on this machine without asking you. With no\n\
         sandbox, it can read, send and change all that you can, and can approve\n\
         its own work as you."
    });
    let style = if is_confined { GOOD } else { WARN };
    say(&format!("Sandbox: {style}{}{style:#}", sandbox(info.sandbox.kind)));
    info.sandbox.notes.iter().for_each(|note| say(&block(note)));
    if is_confined || client.call(rpc::GetSettings {})?.allow_unsandboxed {
        return Ok(false);
    }
    answer("Let agents run with no sandbox? Otherwise runs are refused. [y/N]", |typed| Ok(is_yes(typed)))
}

fn agents(client: &mut Client) -> Result<()> {
    step(2);
    let real =
        |client: &mut Client| agents::fetch(client).map(|all| all.items.into_iter().filter(|agent| !agent.scripted));
    let (found, missing): (Vec<_>, Vec<_>) = real(client)?.partition(|agent: &AgentInfo| agent.path.is_some());
    found.iter().for_each(|agent| say(&format!("{GOOD}✓{GOOD:#} {}", line(&agent.label))));
    let installs = Vec::from_iter(missing.iter().filter(|agent| agent.install.is_some()));
    let offer = |it: &&AgentInfo| (format!("Install {} from npm", line(&it.label)), Some(it.key.clone()));
    let mut options = Vec::from_iter(installs.iter().take(OFFERED).map(offer));
    options.insert(if found.is_empty() { options.len() } else { 0 }, ("Install none now".into(), None));
    if installs.len() > OFFERED {
        say(&format!("{DIM}`palfrey agents` lists more.{DIM:#}"));
    }
    let chosen = if options.len() > 1 { choose(&options)? } else { None };
    if let Some(Err(error)) = chosen.as_ref().map(|key| managed::install(&site()?.paths, key)) {
        say(&describe(&error));
    }
    let is_wanted =
        |agent: &AgentInfo| agent.path.is_some() && (agent.is_default || Some(&agent.key) == chosen.as_ref());
    for agent in real(client)?.filter(is_wanted) {
        let check = client.call(rpc::CheckAgent { agent: agent.key.clone() });
        if agent.has_login && check.is_ok_and(|check| check.billing.is_none() && check.signed_in != Some(true)) {
            sign_in(client, agent)?;
        }
    }
    browser(client)
}

fn browser(client: &mut Client) -> Result<()> {
    if client.call(rpc::GetBrowser {})?.problem.is_none() {
        say(&format!("{GOOD}✓{GOOD:#} A browser for them"));
    } else if answer("Install a browser from npm, for errands on websites? [y/N]", |typed| Ok(is_yes(typed)))? {
        managed::install(&site()?.paths, BROWSER_KEY).map(drop).unwrap_or_else(|error| say(&describe(&error)));
    }
    Ok(())
}

fn sign_in(client: &mut Client, AgentInfo { key, label, offered_keys, .. }: AgentInfo) -> Result<()> {
    say(&format!("{} needs a sign-in for Palfrey's runs, apart from yours.", line(&label)));
    let keys = offered_keys
        .into_iter()
        .map(|name| (format!("Pass it {name}, and bill its runs to that key"), Some(Some(name))));
    let ways = [("Sign in now".to_owned(), Some(None))].into_iter().chain(keys).chain([("Not now".to_owned(), None)]);
    match choose(&Vec::from_iter(ways))?.map(|variable| agents::sign_in(client, &key, variable)) {
        Some(Ok(())) => return Ok(()),
        Some(Err(error)) => say(&describe(&error)),
        None => {}
    }
    say(&format!("{WARN}Its runs fail until you run `palfrey agents login {key}`.{WARN:#}"));
    Ok(())
}

fn port(now: u16) -> Result<Option<u16>> {
    step(3);
    answer(&format!("The app's port on localhost [{now}]:"), |typed| match typed.parse() {
        _ if typed.is_empty() || typed == now.to_string() => Ok(None),
        Ok(port @ 1..) => TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map(|_| Some(port))
            .map_err(|cause| Error::invalid(format!("Port {port} can't be used: {cause}."))),
        _ => Err(Error::invalid("A port is a number from 1 to 65535.")),
    })
}

/// This machine's name in its tailnet, if it is signed in to one.
fn tailscale_name() -> Option<String> {
    let status: Value = run("tailscale", &["status", "--json"]).ok()?.parse().ok()?;
    address::origin(status["Self"]["DNSName"].as_str()?.trim_end_matches('.')).ok()
}

#[derive(Clone)]
enum Way {
    AsItIs,
    Tailscale(String),
    Relay,
    Tunnel,
}

fn route(info: &HostInfo, choices: &mut Choices) -> Result<()> {
    step(4);
    let kept = info.remote.as_ref().map(|it| (format!("Keep {}", line(&remote::standing(it))), Way::AsItIs));
    let tailscale = tailscale_name().map(|name| (format!("Tailscale Serve, at {}", line(&name)), Way::Tailscale(name)));
    let others = [
        ("A relay, with a token from `palfrey relay token`".into(), Way::Relay),
        ("Your own HTTPS tunnel".into(), Way::Tunnel),
    ];
    let later = info.remote.is_none().then(|| ("Not now: this machine only".into(), Way::AsItIs));
    let given = |check: fn(&str) -> Result<()>| {
        move |typed: &str| (!typed.is_empty()).then(|| check(typed).and(Ok(typed.to_owned()))).transpose()
    };
    let (token, tunnel) = match choose(&Vec::from_iter(kept.into_iter().chain(tailscale).chain(later).chain(others)))? {
        Way::AsItIs => (None, None),
        Way::Tailscale(name) => {
            choices.by_tailscale = true;
            (None, Some(name))
        }
        Way::Relay => (answer("The token, or Enter for not now:", given(|it| Token::parse(it).map(drop)))?, None),
        Way::Tunnel => (None, answer("Its address, or Enter for not now:", given(|it| address::origin(it).map(drop)))?),
    };
    choices.route = (token.is_some() || tunnel.is_some()).then_some(rpc::SetRemote { token, tunnel, app: None });
    Ok(())
}

fn summary(
    client: &mut Client,
    service: &Service,
    info: &HostInfo,
    Choices { port, route, .. }: &Choices,
) -> Result<()> {
    step(5);
    let relay = route.as_ref().and_then(|it| Token::parse(it.token.as_ref()?).ok()).map(|it| it.address);
    let chosen = route.as_ref().and_then(|it| it.tunnel.clone()).or(relay);
    let reach = chosen.or(info.remote.as_ref().map(|it| it.address.clone())).unwrap_or("this machine only".into());
    let manager = Some(&service.manager).filter(|manager| manager.is_possible());
    let service = manager.map_or("a background process, since there is no service manager here", |it| it.kind());
    say(&format!(
        "App      http://localhost:{}\nRemote   {}\nDaemon   {service}",
        port.unwrap_or(port_of(info)),
        line(&reach)
    ));
    let tasks = client.call(rpc::ListTasks { cursor: None, limit: Some(u32::MAX) })?;
    let going =
        tasks.items.iter().filter(|task| task.enabled && !(task.schedule.is_empty() && task.triggers.is_empty()));
    going.for_each(|task| say(&format!("Goes on  {}", line(&task.title))));
    tasks.next.iter().for_each(|_| say("Goes on  and more, which `palfrey task list` shows"));
    open_runs(client)?.iter().for_each(|run| say(&format!("Goes on  {} (run {})", line(&run.title), run.id)));
    if agrees("Go ahead?")? { Ok(()) } else { Err(stopped()) }
}

pub(super) fn ask(client: &mut Client, service: &Service, given: Option<rpc::SetRemote>) -> Result<Choices> {
    let info = client.call(rpc::GetHostInfo {})?;
    tell(&format!("{BOLD}Setting up Palfrey{BOLD:#}  {DIM}Enter takes the default, and Ctrl-C stops.{DIM:#}\n"));
    let unsandboxed = powers(client, &info)?;
    agents(client)?;
    let mut choices = Choices { port: port(port_of(&info))?, route: given, by_tailscale: false, unsandboxed };
    if choices.route.is_none() {
        route(&info, &mut choices)?;
    }
    summary(client, service, &info, &choices).and(Ok(choices))
}
