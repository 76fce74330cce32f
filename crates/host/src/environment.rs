//! Which of the owner's environment variables a run gets, and where their values come from.

use std::collections::VecDeque;

use palfrey_agents::{Agent, OWNER_VARIABLES};
use palfrey_os::process::SYSTEM_VARIABLES;
use palfrey_protocol::{Environment, Result, Task, TaskId, rpc};

use crate::access::grants;
use crate::agents::Agents;
use crate::handler::Context;

/// What every agent inherits: nothing that is a credential, or that says which program started Palfrey.
#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "HOME", "USER", "LOGNAME", "SHELL", "PATH", "TZ", "LANG", "LANGUAGE", "XDG_CONFIG_HOME",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT",
    "RUSTUP_HOME", "PYENV_ROOT", "NVM_DIR", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "JAVA_HOME", "GOROOT",
];

/// How many tasks' borrowed values are kept.
const LENT_TASKS: usize = 256;

fn is_ordinary(name: &str) -> bool {
    ORDINARY.contains(&name) || SYSTEM_VARIABLES.contains(&name) || name.starts_with("LC_")
}

/// Ordinary variables, and those that locate the owner's tools and secret stores.
pub fn is_passed_unasked(name: &str) -> bool {
    is_ordinary(name) || [palfrey_sandbox::VARIABLES, OWNER_VARIABLES].iter().any(|list| list.contains(&name))
}

/// This process's variables, less any that are not text. Windows ignores the case of their names.
pub fn this_environment() -> Environment {
    std::env::vars_os()
        .map(|(name, value)| (if cfg!(windows) { name.to_ascii_uppercase() } else { name }, value))
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect()
}

/// The part of `env` that an agent inherits: the ordinary variables, and those that the owner named.
pub fn inherited(env: &Environment, named: &[String]) -> Environment {
    select(env, |name| is_ordinary(name) || named.iter().any(|known| known == name))
}

pub fn select(env: &Environment, wanted: impl Fn(&str) -> bool) -> Environment {
    env.iter().filter(|(name, _)| wanted(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// The variables that the owner named for this task and its agent.
pub fn named(task: &Task, agent: &Agent) -> Vec<String> {
    task.access.env.iter().chain(&agent.pass_env).cloned().collect()
}

/// Values borrowed from the terminals that started runs, since the daemon may have been started from anywhere. They
/// may be secrets, so they stay in memory.
#[derive(Default)]
pub struct Lent {
    by_task: VecDeque<(TaskId, Environment)>,
    /// Agents' API keys and the like, which serve any task that names them.
    keys: Environment,
}

impl Lent {
    /// Keeps the part of a terminal's environment that this task may see, where it differs from the daemon's.
    pub fn keep(&mut self, own: &Environment, task: &Task, agent: &Agent, terminal: Option<Environment>) {
        let Some(mut lent) = terminal else { return };
        let named = named(task, agent);
        lent.retain(|name, value| {
            let wanted = is_passed_unasked(name) || named.contains(name);
            // What the sandbox hides depends on the home, so that stays the daemon's.
            wanted && name != "HOME" && own.get(name) != Some(value)
        });
        self.keys.extend(select(&lent, |name| agent.pass_env.iter().any(|passed| passed == name)));
        let at = self.by_task.iter().position(|(id, _)| *id == task.id);
        let mut kept = at.and_then(|at| self.by_task.remove(at)).map(|(_, kept)| kept).unwrap_or_default();
        // A secret that one terminal lent outlasts a reply from another that lacks it.
        let granted: Vec<_> = grants(&task.access).into_iter().flat_map(|grant| grant.variables()).collect();
        kept.retain(|name, _| (named.contains(name) || granted.contains(&&name.as_str())) && !own.contains_key(name));
        kept.extend(lent);
        self.by_task.truncate(LENT_TASKS - 1);
        self.by_task.push_front((task.id.clone(), kept));
    }

    /// What a terminal last lent, or else the daemon's own. So a key that was replaced takes no restart.
    pub fn latest<'a>(&'a self, own: &'a Environment, name: &str) -> Option<&'a String> {
        [&self.keys, own].into_iter().find_map(|env| env.get(name).filter(|value| !value.is_empty()))
    }

    pub fn keep_key(&mut self, name: &str, value: String) {
        self.keys.insert(name.to_owned(), value);
    }

    /// The owner's environment, for one task or for none in particular.
    pub fn over(&self, own: &Environment, task: Option<&TaskId>) -> Environment {
        let lent = self.by_task.iter().find(|(id, _)| Some(id) == task).map(|(_, lent)| lent);
        overlay(self.keys.clone().into_iter().chain(own.clone()).collect(), lent)
    }
}

/// For a daemon that a service manager started, which has none of a terminal's variables.
pub fn lend(cx: &Context, rpc::Lend { environment }: rpc::Lend) -> Result<rpc::Done> {
    let agents = Agents::load(&cx.host.paths)?;
    let secrets = agents.settings.secret_variables().map(str::to_owned);
    let mut named = Vec::from_iter(agents.all().flat_map(|agent| agent.pass_env).chain(secrets));
    let state = &mut *cx.host.lock();
    named.extend(state.store.task_variables()?);
    state.lent.keys.extend(select(&environment, |name| named.iter().any(|known| known == name)));
    cx.host.outbox.wake();
    Ok(rpc::DONE)
}

/// What a service needs of the terminal that installs it, to find tools and to hide secret stores. It holds no secret.
pub fn for_service(env: &Environment) -> Environment {
    let is_sessions = |name: &str| {
        ["HOME", "USER", "LOGNAME", "XDG_RUNTIME_DIR", "XAUTHORITY"].contains(&name)
            || SYSTEM_VARIABLES.contains(&name)
            || name.ends_with("_SOCK")
    };
    let mut kept = env.clone();
    kept.retain(|name, value| {
        let is_secret = name.contains("TOKEN") || (value.contains('@') && !std::path::Path::new(value).is_absolute());
        is_passed_unasked(name) && !is_sessions(name) && !is_secret
    });
    kept
}

/// `env` with a terminal's values on top. Programs that only the first PATH has are still found.
pub fn overlay(mut env: Environment, terminal: Option<&Environment>) -> Environment {
    let Some(terminal) = terminal else { return env };
    let mut folders = Vec::new();
    for folder in [terminal, &env].iter().filter_map(|env| env.get("PATH")).flat_map(std::env::split_paths) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    let path = std::env::join_paths(folders).unwrap_or_default().display().to_string();
    env.extend(terminal.clone());
    env.insert("PATH".into(), path);
    env
}
