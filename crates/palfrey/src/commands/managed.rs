//! The agents that Palfrey installs, and their browser. Each version has a folder of its own, and becomes the current one only once it starts.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use palfrey_agents::{Agent, Catalogue};
use palfrey_disk::{make_dir, new_id, read_text, remove_tree, write_atomic};
use palfrey_host::{Paths, browser, path_with_node};
use palfrey_os::Starting;
use palfrey_os::files::lockable;
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{BROWSER_COMMAND, BROWSER_KEY, Code, Error, Result, Update};
use palfrey_sandbox::trusted_path;
use serde::Serialize;
use serde_json::{Value, json};

use crate::programs::output;
use crate::render::text::line;
use crate::render::{DIM, Exit, Out, tell};

/// Kept for the runs that are using it.
const PREVIOUS: &str = "previous";

#[derive(Serialize)]
pub struct Installed {
    agent: String,
    version: Option<String>,
}

/// The agents, and the browser as if it were one.
fn catalogue(paths: &Paths) -> Result<Vec<Agent>> {
    let entry = format!("[{BROWSER_KEY}]\ncommand = ['{BROWSER_COMMAND}']");
    let browser = Catalogue::parse(&entry)?.get(BROWSER_KEY).cloned().map(|entry| Agent {
        label: browser::LABEL.into(),
        npm: Some(browser::PACKAGE.into()),
        version_args: vec!["--version".into()],
        env: [("NO_UPDATE_NOTIFIER".into(), "1".into())].into(),
        ..entry
    });
    Ok(browser.into_iter().chain(palfrey_host::catalogue(paths)?).collect())
}

fn find(paths: &Paths, key: &str) -> Result<Agent> {
    let is_browser =
        ["browser", BROWSER_COMMAND, "@playwright/cli"].iter().any(|name| name.eq_ignore_ascii_case(key.trim()));
    let key = if is_browser { BROWSER_KEY } else { key };
    let found = catalogue(paths)?.into_iter().find(|agent| agent.key.eq_ignore_ascii_case(key.trim()));
    found.ok_or_else(|| {
        Error::invalid(format!("There is no agent called {key:?}.")).hint("`palfrey agents` lists them.")
    })
}

/// In the middle of a sentence.
fn named(agent: &Agent) -> String {
    if agent.key == BROWSER_KEY { agent.label.to_lowercase() } else { agent.label.clone() }
}

fn is_managed(paths: &Paths, agent: &Agent) -> bool {
    paths.tool_pointer(&agent.key).exists()
}

fn require_managed(paths: &Paths, key: &str) -> Result<Agent> {
    let agent = find(paths, key)?;
    if is_managed(paths, &agent) {
        return Ok(agent);
    }
    Err(Error::new(Code::Conflict, format!("Palfrey has not installed {}, and so leaves it alone.", named(&agent)))
        .hint("If you installed it yourself, update or remove it in the same way."))
}

fn path(paths: &Paths) -> OsString {
    let path = Vec::from_iter(std::env::split_paths(&trusted_path(&std::env::var_os("PATH").unwrap_or_default())));
    std::env::join_paths(path_with_node(paths, path)).unwrap_or_default()
}

fn npm(paths: &Paths, verb: &str, folder: &Path) -> Result<Command> {
    let path = path(paths);
    let mut npm = Command::new(which::which_in("npm", Some(&path), "/").map_err(|_| {
        Error::new(Code::NoAgent, "Agents come from npm, which is not installed.")
            .hint("Install Node.js 20 or later, with npm. Debian and Ubuntu have that in a package of its own.")
    })?);
    npm.args([verb, "--prefer-online", "--global=false", "--prefix"]).arg(folder);
    npm.current_dir(folder).env("PATH", path).stdin(Stdio::null());
    Ok(npm)
}

/// Returns its version, if it can tell that.
fn fetch(paths: &Paths, agent: &Agent, package: &str, into: &Path) -> Result<Option<String>> {
    let mut npm = npm(paths, "install", into)?;
    make_dir(into)?;
    // Several of the CLIs put their program in place with a script, which newer npm runs only for a package named here.
    let scripts = if agent.key == BROWSER_KEY { json!({}) } else { json!({package: true}) };
    write_atomic(&into.join("package.json"), json!({"private": true, "allowScripts": scripts}).to_string())?;
    let status = npm.args(["--no-audit", "--no-fund", "--", package]).stdout(std::io::stderr()).status();
    let is_done = status.map_err(Error::doing("start npm"))?.success();
    let program =
        which::which_in(&agent.bin, Some(into.join("node_modules").join(".bin")), "/").ok().filter(|_| is_done);
    let missing = || Error::new(Code::Conflict, format!("npm did not install `{}` from {package}.", agent.bin));
    let program = program.ok_or_else(missing)?;
    if agent.key == BROWSER_KEY && browser::find_program(paths, &path(paths))?.is_none() {
        download_chromium(paths, &program, into)?;
    }
    let (mut probe, home) = (Command::new(program), tempfile::tempdir_in(into));
    let home = home.map_err(Error::doing("make a folder"))?;
    probe.args(&agent.version_args).bare().env("PATH", path(paths)).env("HOME", home.path()).current_dir(home.path());
    probe.envs(&agent.env).stdin(Stdio::null());
    Ok((!agent.version_args.is_empty()).then(|| output(&mut probe)).transpose()?.and_then(|said| agent.version(&said)))
}

fn download_chromium(paths: &Paths, cli: &Path, into: &Path) -> Result<()> {
    tell(&format!("{DIM}There is no Chromium or Chrome here, so Playwright's own is being downloaded.{DIM:#}\n"));
    let home = tempfile::tempdir().map_err(Error::doing("make a folder"))?;
    let run = |args: &[&str]| {
        let mut command = Command::new(cli);
        command
            .args(args)
            .current_dir(home.path())
            .stdin(Stdio::null())
            .env("PATH", path(paths))
            .env("NO_UPDATE_NOTIFIER", "1");
        command.envs(["HOME", "XDG_CACHE_HOME"].map(|name| (name, home.path())));
        command
            .env(browser::DOWNLOADED_VARIABLE, into.join(browser::DOWNLOADED))
            .output()
            .map_err(Error::doing("start playwright-cli"))
    };
    let steps = [
        (&["install-browser", "chromium", "--no-shell"][..], "be downloaded"),
        (&["open", "--browser=chromium"], "start"),
    ];
    for (args, what) in steps {
        let done = run(args)?;
        if !done.status.success() {
            let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
            let after = |mark: &str| said.lines().find_map(|line| Some(line.split_once(mark)?.1));
            let cause = after("[err] ").or_else(|| after("Error: ")).unwrap_or_default();
            return Err(Error::new(
                Code::Conflict,
                format!("Chromium could not {what}: {}", palfrey_protocol::clip(cause, 500)),
            )
            .hint("Install Chromium or Chrome from your system's packages, and try again."));
        }
    }
    run(&["close"]).map(drop)
}

/// What Palfrey installed of this agent, and what npm would give now.
fn compare(paths: &Paths, agent: &Agent) -> Result<Update> {
    let folder = paths.current_tool(&agent.key)?.unwrap_or_else(|| paths.tools().join(&agent.key));
    let manifest = |folder: &Path| read_text(&folder.join("package.json")).ok()??.parse::<Value>().ok();
    let name = manifest(&folder).and_then(|it| it["dependencies"].as_object()?.keys().next().cloned());
    let installed = name.and_then(|name| manifest(&folder.join("node_modules").join(name))).unwrap_or_default();
    let package = agent.npm.as_deref().unwrap_or_default();
    let said = output(npm(paths, "view", &folder)?.args(["--json", "--fetch-retries=0", "--", package, "version"]));
    let said = said.map_err(|error| {
        let cause = error.message.lines().next().unwrap_or_default().to_owned();
        Error::new(Code::Unreachable, format!("Could not ask for a newer {}. {cause}", named(agent)))
            .hint(format!("`npm view {package} version` shows why."))
    })?;
    // For a range, it lists each version that fits.
    let offered: Value = said.parse().unwrap_or_default();
    let text = |version: &Value| version.as_str().unwrap_or_default().to_owned();
    let latest = text(offered.as_array().and_then(|all| all.last()).unwrap_or(&offered));
    Ok(Update {
        agent: Some(agent.key.clone()),
        label: agent.label.clone(),
        current: text(&installed["version"]),
        latest,
    })
}

/// What npm says of each agent that Palfrey installed.
pub fn compare_all(paths: &Paths) -> Result<Vec<Result<Update>>> {
    let managed = catalogue(paths)?.into_iter().filter(|agent| is_managed(paths, agent));
    Ok(managed.map(|agent| compare(paths, &agent)).collect())
}

pub fn install(paths: &Paths, key: &str) -> Result<Installed> {
    let (paths, agent) = (&paths.clone().create()?, find(paths, key)?);
    let package = agent.npm.as_deref().ok_or_else(|| {
        Error::invalid(format!("{} is not on npm.", agent.label))
            .hint("Install it as its makers say, and Palfrey finds it.")
    })?;
    if agent.bin.contains(std::path::is_separator) {
        return Err(Error::new(
            Code::Conflict,
            format!("agents.toml gives {} a program of its own, which runs would go on using.", agent.label),
        ));
    }
    let (folder, pointer, version) = (paths.tools().join(&agent.key), paths.tool_pointer(&agent.key), new_id()?);
    let lock = make_dir(&folder).and_then(|()| lockable(&folder).map_err(Error::doing("open the agent's folder")))?;
    lock.try_lock().map_err(|_| Error::new(Code::Conflict, format!("{} is being installed already.", agent.label)))?;
    tell(&format!("{DIM}Installing {} from npm.{DIM:#}\n", line(&named(&agent))));
    let fetched = fetch(paths, &agent, package, &folder.join(&version));
    if fetched.is_ok() {
        read_text(&pointer)?.into_iter().try_for_each(|before| write_atomic(&folder.join(PREVIOUS), before))?;
        write_atomic(&pointer, &version)?;
    }
    let kept = [read_text(&pointer)?, read_text(&folder.join(PREVIOUS))?];
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| entry.path().is_dir()) {
        if !kept.contains(&entry.file_name().into_string().ok()) {
            remove_tree(&entry.path())?;
        }
    }
    let unchanged =
        if is_managed(paths, &agent) { "The version that you had still works." } else { "Nothing was installed." };
    let version = fetched.map_err(|error| Error { hint: error.hint.clone().or(Some(unchanged.into())), ..error })?;
    Ok(Installed { agent: agent.key, version })
}

/// With no key, all that Palfrey installed.
pub fn update(paths: &Paths, key: Option<&str>) -> Result<Vec<Installed>> {
    let agents = key.map_or_else(|| catalogue(paths), |key| require_managed(paths, key).map(|agent| vec![agent]))?;
    let update = |agent: &Agent| match compare(paths, agent)? {
        Update { current, latest, .. } if current == latest => {
            tell(&format!("{DIM}{} is up to date.{DIM:#}\n", line(&agent.label)));
            Ok(Installed { agent: agent.key.clone(), version: Some(current) })
        }
        _ => install(paths, &agent.key),
    };
    // One that fails doesn't hold the others back.
    let updated = Vec::from_iter(agents.iter().filter(|agent| is_managed(paths, agent)).map(update));
    updated.into_iter().collect()
}

pub fn show(out: Out, installed: Vec<Installed>) -> Result<Exit> {
    let row = |it: &Installed| [it.agent.clone(), it.version.clone().unwrap_or_default()];
    out.list(&Page::whole(installed), "Palfrey has installed no agent.", ["INSTALLED", "VERSION"], row)
}

pub fn uninstall(out: Out, paths: &Paths, key: &str) -> Result<Exit> {
    let key = require_managed(paths, key)?.key;
    remove_tree(&paths.tools().join(&key))?;
    let kept = if key == BROWSER_KEY { "Saved passwords and tasks' sign-ins" } else { "Its sign-in and its runs" };
    out.show(&rpc::DONE, |_| format!("Removed it. {kept} stay.\n"))
}
