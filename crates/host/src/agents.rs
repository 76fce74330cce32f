//! The agents on this host: the catalogue, where each CLI is installed, and who pays for it.

use std::fs;
use std::path::{Path, PathBuf, is_separator};

use palfrey_agents::{Agent, Catalogue, Driver};
use palfrey_disk::read_text;
use palfrey_protocol::rpc::{self, Done, Page};
use palfrey_protocol::{AgentInfo, Code, Environment, Error, Result};
use palfrey_runner::probe::known_version;
use toml_edit::{Item, Table, value};

use crate::Paths;
use crate::environment::overlay;
use crate::handler::Context;
use crate::settings::Saved;

/// Where installers put programs, in the owner's home. A daemon that no shell started may have none on its PATH.
/// The sandbox must keep runs from writing each of these.
#[rustfmt::skip]
const USUAL_FOLDERS: &[&str] = &[
    ".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", ".local/share/pnpm", ".asdf/shims", ".claude/local",
    ".local/share/mise/shims", ".opencode/bin",
    #[cfg(target_os = "macos")] "Library/pnpm",
    #[cfg(windows)] "AppData/Roaming/npm",
];
/// Folders with a folder for each version of Node, and where the programs are in that.
const NODE_VERSIONS: &[(&str, &str)] =
    &[(".nvm/versions/node", "bin"), (".local/share/fnm/node-versions", "installation/bin")];

/// `agents.toml` and `settings.toml`, as they are now.
pub struct Agents {
    catalogue: Catalogue,
    pub settings: Saved,
}

pub struct Installed {
    pub program: PathBuf,
    /// A PATH on which its interpreter is found too.
    pub path: String,
}

impl Agents {
    pub fn load(paths: &Paths) -> Result<Self> {
        let file = paths.config.join("agents.toml");
        let catalogue = Catalogue::parse(&read_text(&file)?.unwrap_or_default()).map_err(|error| Error {
            hint: error.hint.clone().or_else(|| Some(format!("The file is {}.", file.display()))),
            ..error
        })?;
        Ok(Self { catalogue, settings: Saved::load(paths)? })
    }

    /// Each agent, with the key that the owner chose among the variables that it is passed.
    pub fn all(&self) -> impl Iterator<Item = Agent> {
        self.catalogue.iter().cloned().map(|mut agent| {
            agent.pass_env.extend(self.settings.api_keys.get(&agent.key).cloned());
            agent
        })
    }

    pub fn get(&self, key: &str) -> Result<Agent> {
        self.all().find(|agent| agent.key.eq_ignore_ascii_case(key.trim())).ok_or_else(|| {
            let keys: Vec<_> = self.all().map(|agent| agent.key).collect();
            Error::invalid(format!("There is no agent called {:?}.", palfrey_protocol::clip(key, 60)))
                .hint(format!("The agents are {}. Others go in agents.toml.", keys.join(", ")))
        })
    }

    /// The owner's choice, or else the first real agent that is installed.
    pub fn default(&self, paths: &Paths, env: &Environment) -> Result<Agent> {
        if let Some(key) = &self.settings.default_agent {
            return self.get(key);
        }
        let mut real = self.all().filter(|agent| agent.driver != Driver::Demo);
        real.find(|agent| locate(paths, agent, env).is_ok()).ok_or_else(|| {
            let install = self.all().find_map(|agent| install_command(&agent)).unwrap_or_default();
            Error::new(Code::NoAgent, "No agent is installed.")
                .hint(format!("Install one, such as with `{install}`, or try `palfrey demo`."))
        })
    }
}

fn install_command(agent: &Agent) -> Option<String> {
    agent.npm.as_ref().map(|_| format!("palfrey agents install {}", agent.key))
}

pub fn catalogue(paths: &Paths) -> Result<Vec<Agent>> {
    Ok(Agents::load(paths)?.all().collect())
}

/// The folder of the commands of the version that Palfrey installed, so that a run keeps it through an update.
fn managed_folder(paths: &Paths, agent: &Agent) -> Result<Option<PathBuf>> {
    let current = paths.current_tool(&agent.key)?.filter(|_| !agent.bin.contains(is_separator));
    Ok(current.map(|folder| folder.join("node_modules").join(".bin")))
}

fn has_node(folder: &Path) -> bool {
    folder.join("node").with_extension(std::env::consts::EXE_EXTENSION).exists()
}

/// These folders, with one of the usual ones behind them if they have no Node.
pub fn path_with_node(paths: &Paths, mut path: Vec<PathBuf>) -> Vec<PathBuf> {
    if !path.iter().any(|folder| has_node(folder)) {
        path.extend(usual_folders(&paths.home).into_iter().find(|folder| has_node(folder)));
    }
    path
}

/// An agent and its program, for commands that start it on the owner's terminal.
pub fn find_agent(paths: &Paths, key: &str, env: &Environment) -> Result<(Agent, Installed)> {
    let agent = Agents::load(paths)?.get(key)?;
    locate(paths, &agent, env).map(|installed| (agent, installed))
}

pub fn locate(paths: &Paths, agent: &Agent, env: &Environment) -> Result<Installed> {
    // A relative entry would find programs in whatever folder a run works in.
    let on_path = env.get("PATH").map_or("/usr/local/bin:/usr/bin:/bin", String::as_str);
    let mut path: Vec<PathBuf> = std::env::split_paths(on_path).filter(|folder| folder.is_absolute()).collect();
    let program = match agent.driver {
        Driver::Demo => std::env::current_exe().map_err(Error::doing("find the palfrey binary"))?,
        _ => search(paths, agent, &path)?,
    };
    // An npm package's command starts `env node`, and needs the Node that it was installed with.
    let beside = program.parent().filter(|folder| has_node(folder) && !path.iter().any(|on| on == folder));
    path.splice(0..0, beside.map(Path::to_owned));
    let path = if program.starts_with(paths.tools()) { path_with_node(paths, path) } else { path };
    let path = std::env::join_paths(path).map_err(Error::doing("make the agent's PATH"))?;
    Ok(Installed { program, path: path.to_string_lossy().into_owned() })
}

fn search(paths: &Paths, agent: &Agent, path: &[PathBuf]) -> Result<PathBuf> {
    let bin = paths.expand(Path::new(&agent.bin));
    let find = |folders: &[PathBuf]| which::which_in(&bin, std::env::join_paths(folders).ok(), &paths.config).ok();
    if let Some(program) = managed_folder(paths, agent)?.and_then(|folder| find(&[folder])).or_else(|| find(path)) {
        return Ok(program);
    }
    let usual = usual_folders(&paths.home);
    find(&usual).ok_or_else(|| {
        let searched: Vec<_> = path.iter().chain(&usual).map(|folder| folder.display().to_string()).collect();
        let cause = match agent.bin.contains(is_separator) {
            true => format!("{} is not a program", paths.config.join(&bin).display()),
            false => format!("{} is not in {}", agent.bin, searched.join(", ")),
        };
        let install = install_command(agent).map(|command| format!("Install it with `{command}`. "));
        Error::new(Code::NoAgent, format!("{} is not installed: {cause}.", agent.label))
            .hint(format!("{}If it is somewhere else, give its full path in agents.toml.", install.unwrap_or_default()))
    })
}

fn usual_folders(home: &Path) -> Vec<PathBuf> {
    let each = |&(folder, bin): &(&str, &'static str)| {
        fs::read_dir(home.join(folder)).into_iter().flatten().flatten().map(move |it| (it, bin))
    };
    let mut versions: Vec<_> = NODE_VERSIONS.iter().flat_map(each).collect();
    versions.sort_by_cached_key(|(version, _)| {
        let name = version.file_name().to_string_lossy().into_owned();
        std::cmp::Reverse(name.split(['v', '.']).filter_map(|part| part.parse().ok()).collect::<Vec<u32>>())
    });
    let versions = versions.into_iter().map(|(version, bin)| version.path().join(bin));
    USUAL_FOLDERS.iter().map(|folder| home.join(folder)).chain(versions).collect()
}

fn is_set(env: &Environment, name: &str) -> bool {
    env.get(name).is_some_and(|value| !value.is_empty())
}

/// The variable whose API key the agent is given: from `agents.toml`, or from `env` if it is among `passed`.
pub fn billing(agent: &Agent, env: &Environment, passed: &[String]) -> Option<String> {
    let given = |name: &&String| is_set(&agent.env, name) || (passed.contains(name) && is_set(env, name));
    agent.key_variables.iter().find(given).cloned()
}

pub fn list(cx: &Context, params: rpc::ListAgents) -> Result<Page<AgentInfo>> {
    let paths = &cx.host.paths;
    let agents = Agents::load(paths)?;
    let env = overlay(cx.host.lock().lent.over(&cx.host.env, None), params.environment.as_ref());
    let default = agents.default(paths, &env).ok().map(|agent| agent.key);
    let describe = |agent: Agent| {
        let path = locate(paths, &agent, &env).ok().map(|installed| installed.program);
        let is_offered = |name: &&String| is_set(&env, name) && !agent.pass_env.contains(name);
        AgentInfo {
            version: path.as_ref().and_then(|program| known_version(&paths.code(&agent.key), program)),
            managed: path.as_ref().is_some_and(|program| program.starts_with(paths.tools())),
            takes_model: agent.takes_model(),
            can_ask: agent.can_ask(),
            path,
            install: install_command(&agent),
            has_login: agent.login(&paths.state).is_some(),
            billing: billing(&agent, &env, &agent.pass_env),
            chosen_key: agents.settings.api_keys.get(&agent.key).cloned(),
            offered_keys: agent.key_variables.iter().filter(is_offered).cloned().collect(),
            scripted: agent.driver == Driver::Demo,
            is_default: default.as_ref() == Some(&agent.key),
            key: agent.key,
            label: agent.label,
        }
    };
    Ok(Page::whole(agents.all().map(describe).collect()))
}

pub fn use_key(cx: &Context, params: rpc::UseKey) -> Result<Done> {
    let paths = &cx.host.paths;
    cx.apply(|store| {
        let agent = Agents::load(paths)?.get(&params.agent)?;
        if params.variable.as_ref().is_some_and(|name| !agent.key_variables.contains(name)) {
            let hint = match agent.key_variables.as_slice() {
                [] => "Name the variables that it needs under `pass_env` in agents.toml.".to_owned(),
                names => format!("Give the name of one of these: {}.", names.join(", ")),
            };
            return Err(Error::invalid(format!("{} reads no key from that variable.", agent.label)).hint(hint));
        }
        Saved::edit(paths, |document| {
            let keys = document.entry("api_keys").or_insert_with(|| Item::Table(Table::new()));
            keys[&agent.key] = params.variable.map(value).unwrap_or_default();
        })?;
        crate::unattended::alerts::resume(store, &agent.key, None)?;
        store.host_changed()
    })
}
