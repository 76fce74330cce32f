//! `agents`, and the sign-in that a first run leads into.

use std::fs;
use std::io;
use std::process::{Command, Stdio};

use palfrey_disk::{if_present, make_dir, write_atomic};
use palfrey_host::{Paths, find_agent, inherited, this_environment};
use palfrey_os::Starting;
use palfrey_protocol::{AgentInfo, BROWSER_KEY, Code, Error, Result, rpc};
use palfrey_sandbox::trusted_path;
use serde_json::json;

use super::{connect, managed, site};
use crate::args::Agents;
use crate::client::Client;
use crate::prompt::{self, Typed};
use crate::render::run::folder;
use crate::render::text::line;
use crate::render::{BOLD, Exit, Out, WARN, describe, print, tell};

/// What a sign-in needs beyond the ordinary variables, to use the terminal and open a browser.
const DESKTOP_VARIABLES: &[&str] = &[
    "TERM",
    "COLORTERM",
    "BROWSER",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_DATA_DIRS",
];

pub fn dispatch(out: Out, command: Option<Agents>) -> Result<Exit> {
    match command.unwrap_or(Agents::List) {
        Agents::List => list(out),
        Agents::Install { agent } => managed::show(out, vec![managed::install(&site()?.paths, &agent)?]),
        Agents::Update { agent } => managed::show(out, managed::update(&site()?.paths, agent.as_deref())?),
        Agents::Uninstall { agent } => managed::uninstall(out, &site()?.paths, &agent),
        Agents::Login { agent } => {
            let key = agent.map_or_else(default_agent, Ok)?;
            login(&site()?.paths, &key, out.json)?;
            // A key that was chosen before would win over the new sign-in. This also ends a pause for want of one.
            connect()?.call(rpc::UseKey { agent: key.clone(), variable: None })?;
            out.show(&json!({ "ok": true, "agent": key }), |_| {
                format!("{} is signed in for Palfrey's runs.\n", line(&key))
            })
        }
        Agents::UseKey { agent, variable } => {
            let text = match &variable {
                Some(name) => format!("Runs of {agent} are now given {name}, and billed to that key."),
                None => format!("Runs of {agent} now use its own sign-in."),
            };
            out.show(&connect()?.call(rpc::UseKey { agent, variable })?, |_| line(&text) + "\n")
        }
    }
}

pub fn fetch(client: &mut Client) -> Result<rpc::Page<AgentInfo>> {
    client.call(rpc::ListAgents { environment: Some(this_environment()) })
}

fn list(out: Out) -> Result<Exit> {
    let client = &mut connect()?;
    let (mut agents, browser) = (fetch(client)?, client.call(rpc::GetBrowser {})?);
    // Palfrey's own come first, then the owner's, then those that are missing.
    agents.items.sort_by_key(|agent| !out.json && agent.path.is_none());
    agents.items.sort_by_key(|agent| !out.json && !agent.managed);
    out.list(&agents, "", ["AGENT", "NAME", "VERSION", "BILLED TO", "PROGRAM"], |agent| {
        let missing =
            || format!("not installed{}", agent.install.as_ref().map(|how| format!(": {how}")).unwrap_or_default());
        let own = (agent.has_login && agent.path.is_some()).then(|| "its sign-in".to_owned());
        [
            format!("{}{}", agent.key, if agent.is_default { " (default)" } else { "" }),
            agent.label.clone(),
            agent.version.clone().unwrap_or_default(),
            agent.billing.clone().or(own).unwrap_or_default(),
            agent.path.as_deref().map_or_else(missing, |path| {
                if agent.managed { "installed by Palfrey".into() } else { folder(Some(path)) }
            }),
        ]
    })?;
    let missing = format!("none; `palfrey agents install {BROWSER_KEY}` adds one");
    let standing = browser.version.map_or(missing, |version| format!("{BROWSER_KEY} {}", line(&version)));
    (!out.json).then(|| print(&format!("\nTheir browser: {standing}\n"))).transpose().and(Ok(Exit::Done))
}

fn default_agent() -> Result<String> {
    let default = fetch(&mut connect()?)?.items.into_iter().find(|agent| agent.is_default);
    let none = || Error::new(Code::NoAgent, "No agent is installed.").hint("`palfrey agents` says how to get one.");
    default.map(|agent| agent.key).ok_or_else(none)
}

/// Runs the CLI's own sign-in on this terminal. It is outside the sandbox, so it gets a fresh folder that no run has
/// touched. The credentials that it leaves there are moved into place, and never read.
fn login(paths: &Paths, key: &str, keep_stdout_clear: bool) -> Result<()> {
    let (paths, mut env) = (paths.clone().create()?, this_environment());
    env.entry("PATH".into()).and_modify(|path| *path = trusted_path(path.as_ref()).to_string_lossy().into_owned());
    let (agent, installed) = find_agent(&paths, key, &env)?;
    let (sign_in, code) = (paths.sign_in(&agent.key), paths.code(&agent.key));
    make_dir(&sign_in).and_then(|()| make_dir(&code))?;
    let scratch = tempfile::Builder::new().prefix("login-").tempdir_in(paths.agent(&agent.key));
    let scratch = scratch.map_err(Error::doing("make a folder for the sign-in"))?;
    let login = agent.login(scratch.path()).ok_or_else(|| {
        Error::invalid(format!("Palfrey knows no sign-in for {}.", agent.label)).hint(agent.sign_in_hint())
    })?;
    for (path, text) in &login.files {
        let path = scratch.path().join(path);
        path.parent().into_iter().try_for_each(make_dir)?;
        write_atomic(&path, text)?;
    }

    let desktop: Vec<_> = DESKTOP_VARIABLES.iter().map(|&name| name.to_owned()).collect();
    let mut command = Command::new(&installed.program);
    command.args(&login.args).current_dir(scratch.path()).bare().envs(inherited(&env, &desktop));
    command.env("PATH", &installed.path).envs(&login.env);
    command.stdout(if keep_stdout_clear { io::stderr().into() } else { Stdio::inherit() });
    let status = command.status().map_err(Error::doing(format_args!("start {}", installed.program.display())))?;

    let mut moved = false;
    let kept = login.keep.iter().map(|path| (path, &sign_in)).chain(login.settings.iter().map(|path| (path, &code)));
    for (path, folder) in kept.filter(|_| status.success()) {
        let (made, kept) = (scratch.path().join(path), folder.join(path.file_name().unwrap_or_default()));
        if made.is_dir() {
            palfrey_disk::remove_tree(&kept)?;
        }
        let renamed = fs::rename(made, kept);
        moved |= if_present(renamed).map_err(Error::doing("keep the sign-in"))?.is_some();
    }
    if moved {
        return Ok(());
    }
    let cause = if status.success() { "it saved no credentials".to_owned() } else { status.to_string() };
    Err(Error::new(Code::Unauthorized, format!("{} did not sign in: {cause}.", agent.label)))
}

/// Asks how an agent that needs a sign-in should get one. Returns whether it is worth trying the run again.
pub fn offer_sign_in(client: &mut Client, key: &str) -> Result<bool> {
    let Some(agent) = fetch(client)?.items.into_iter().find(|agent| agent.key == key) else { return Ok(false) };
    let ways: Vec<_> = agent.has_login.then_some(None).into_iter().chain(agent.offered_keys.iter().map(Some)).collect();
    if ways.is_empty() {
        return Ok(false);
    }
    let label = line(&agent.label);
    tell(&format!(
        "\n{WARN}?{WARN:#} {BOLD}{label} needs to sign in.{BOLD:#} \
         Palfrey's runs have a sign-in of their own, apart from yours.\n"
    ));
    for (number, way) in (1..).zip(&ways) {
        tell(&match way {
            None => format!("  {number}. Sign in now, with {label}'s own flow\n"),
            Some(name) => format!("  {number}. Pass it {name} from now on; its runs are then billed to that key\n"),
        });
    }
    let Typed::Line(line) = prompt::ask("Choose a number, or press Enter to leave it: ")? else { return Ok(false) };
    let number = line.trim().parse::<usize>().ok();
    let Some(way) = number.and_then(|number| ways.get(number.checked_sub(1)?)) else { return Ok(false) };
    Ok(sign_in(client, key, way.cloned()).inspect_err(|error| tell(&describe(error))).is_ok())
}

/// By passing it this variable, or else by its own flow.
pub fn sign_in(client: &mut Client, key: &str, variable: Option<String>) -> Result<()> {
    if variable.is_none() {
        login(&site()?.paths, key, false)?;
    }
    // A key that was chosen before would win over the new sign-in.
    client.call(rpc::UseKey { agent: key.to_owned(), variable })?;
    client.call(rpc::Lend { environment: this_environment() }).map(drop)
}
