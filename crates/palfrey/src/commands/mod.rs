//! A file for each area of the command line, and a function for each verb.

pub mod agents;
mod backup;
pub mod browser;
mod clients;
mod completions;
mod demo;
mod docs;
mod doctor;
pub mod host;
mod import;
mod init;
pub mod input;
mod integration;
mod linear;
mod managed;
mod pair;
pub mod passwords;
mod phone;
mod projects;
mod proof;
mod relay;
mod remote;
mod runs;
mod settings;
mod task;
mod tool;
mod uninstall;
mod update;
mod usage;
pub mod work;

use palfrey_protocol::tools::TOKEN_VARIABLE;
use palfrey_protocol::{Code, Error, Result};

use crate::args::Command;
use crate::client::{Client, Place, hosts};
use crate::daemon::Site;
use crate::render::{Exit, Out};
use crate::{demo_agent, on};

pub fn dispatch(out: Out, command: Option<Command>) -> Result<Exit> {
    match command.unwrap_or(Command::Open { print: false }) {
        Command::Init(init) => init::init(out, init),
        Command::Import(command) => import::import(out, command),
        Command::Backup { file } => backup::backup(out, file),
        Command::Restore { file, yes } => backup::restore(out, &file, yes),
        Command::Doctor => doctor::doctor(out),
        Command::Update { from, check: true, .. } => update::check(out, from),
        Command::Update { from, no_restart, .. } => update::update(out, from, !no_restart),
        Command::Uninstall { purge, yes } => uninstall::uninstall(out, purge, yes),
        Command::Completions { shell } => completions::completions(out, &shell),
        Command::Pair { detach, link } => pair::pair(out, detach, link),
        Command::Phone { command } => phone::dispatch(out, command),
        Command::Connect { address, code, name, label } => remote::pair_with(out, &address, code, name, label),
        Command::Hosts { command } => remote::hosts(out, command),
        Command::Relay(command) => relay::dispatch(out, command),
        Command::Serve { port, background, service } => host::serve(out, port, background, service),
        Command::Open { print } => host::open(out, &mut connect()?, print),
        Command::Info => host::info(out),
        Command::Logs { follow } => host::logs(out, follow),
        Command::Stop => host::stop(out),
        Command::Restart => host::restart(out),
        Command::Settings { command } => settings::dispatch(out, command),
        Command::Alerts { dismiss } => usage::alerts(out, dismiss),
        Command::Usage { days } => usage::usage(out, days),
        Command::Demo { no_pause, serve } => demo::demo(out, no_pause, serve),
        Command::Agents { command } => agents::dispatch(out, command),
        Command::Passwords { command } => passwords::dispatch(out, command),
        Command::Ask { task, attach, wait } => task::ask(out, task, &attach.attach, wait),
        Command::Task { command } => task::dispatch(out, command.map(|command| *command)),
        Command::Run { task, wait } => task::run(out, task, wait),
        Command::Projects { command } => projects::dispatch(out, command),
        Command::Runs { command } => runs::dispatch(out, command),
        Command::Tool { mcp: true, .. } => tool::serve_mcp(),
        Command::Tool { name, arguments, .. } => tool::tool(out, name, arguments),
        Command::Clients { command } => clients::dispatch(out, command),
        Command::Work(command) => work::dispatch(out, command),
        Command::Proof(command) => proof::dispatch(out, command),
        Command::Integration { command } => integration::dispatch(out, command),
        Command::Linear { command } => linear::dispatch(out, command),
        Command::Docs(command) => docs::dispatch(out, command),
        Command::Mcp(command) => Ok(work::mcp::serve(command)),
        Command::DemoAgent => demo_agent::main(),
    }
}

fn only_here() -> Error {
    Error::invalid("That works only on the host's own machine, and not with --on.")
}

/// The sandbox is what keeps a run from the owner's keys; this only explains that to an agent.
fn require_owner() -> Result<()> {
    if std::env::var_os(TOKEN_VARIABLE).is_some() && std::env::var_os("PALFREY_HOME").is_none() {
        return Err(Error::new(Code::Forbidden, "A run can't act as the owner.")
            .hint("Palfrey itself commits and checks a run's work. `palfrey tool` lists what a run can do."));
    }
    Ok(())
}

/// This machine's daemon.
fn site() -> Result<Site> {
    if on::host().is_some() { Err(only_here()) } else { require_owner().and_then(|()| Site::find()) }
}

fn connect() -> Result<Client> {
    Client::to(&match on::host() {
        Some(host) => Place::Elsewhere(require_owner().and_then(|()| hosts::find(host))?),
        None => Place::Here(site()?),
    })
}
