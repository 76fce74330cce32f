//! The `[linear]` table of the settings, and the secrets that it refers to.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use palfrey_protocol::{Code, Error, Login, Result, Secret};
use palfrey_work::linear::{Api, URL};
use serde::Deserialize;

use crate::Host;
use crate::environment::is_passed_unasked;
use crate::passwords::origin::origin;
use crate::passwords::vault::Vault;
use crate::settings::Saved;

pub const VAULT: &str = "vault";
/// No page has this origin, so no browser is ever filled with what the vault keeps under it.
pub const VAULT_ORIGIN: &str = "integration:linear";
/// The two secrets' names, in the settings and in the vault.
pub const KEY: &str = "key";
pub const WEBHOOK_SECRET: &str = "webhook_secret";
const PATIENCE_SECONDS: u64 = 20;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// Each of these two is `vault` or `env:NAME`.
    pub key: String,
    pub webhook_secret: Option<String>,
    pub url: Option<String>,
    pub timeout_seconds: Option<u64>,
    /// For each team's key, the project in which the webhook proposes its issues.
    #[serde(default)]
    pub teams: BTreeMap<String, PathBuf>,
}

pub fn login(name: &str) -> Login {
    Login { origin: VAULT_ORIGIN.into(), username: name.into() }
}

/// What was given is not repeated, since it may be the secret itself.
pub fn check_reference(reference: &str) -> Result<()> {
    let is_name = |name: &&str| {
        (1..=100).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !name.starts_with("lin_")
    };
    match reference.strip_prefix("env:").filter(is_name) {
        Some(name) if is_passed_unasked(name) => {
            Err(Error::invalid(format!("Runs can see {name}, so it can't hold a secret for Linear.")))
        }
        None if reference != VAULT => Err(Error::invalid(
            "A secret for Linear is given as `vault`, or as `env:` and a variable's name, never as itself.",
        )),
        _ => Ok(()),
    }
}

/// A pasted key often has space around it.
pub fn tidy(secret: &str) -> Result<Secret> {
    let secret = secret.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    match !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic()) {
        true => Ok(Secret(secret.to_owned())),
        false => Err(Error::invalid("A secret for Linear is one word of ASCII, with nothing before it.")),
    }
}

pub fn unset(name: &str) -> Error {
    Error::new(Code::Conflict, format!("{name}, which holds a secret for Linear, is not set."))
        .hint("Set it in this terminal, or for good in daemon.env in the config folder.")
}

impl Connection {
    pub fn load(host: &Host) -> Result<Self> {
        Saved::load(&host.paths)?.linear.ok_or_else(|| {
            Error::new(Code::Conflict, "Linear is not connected.").hint("`palfrey linear connect` asks for an API key.")
        })
    }

    pub fn check(&self) -> Result<()> {
        self.webhook_secret.iter().chain([&self.key]).try_for_each(|reference| check_reference(reference))?;
        if !self.url().starts_with("http") || origin(self.url()).is_err() {
            return Err(Error::invalid("Linear's address must start with https://, or be http:// on loopback."));
        }
        match self.timeout_seconds.is_none_or(|seconds| (1..=300).contains(&seconds)) {
            true => Ok(()),
            false => Err(Error::invalid("The timeout for Linear is from 1 to 300 seconds.")),
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.webhook_secret.iter().chain([&self.key]).filter_map(|reference| reference.strip_prefix("env:"))
    }

    pub fn url(&self) -> &str {
        self.url.as_deref().unwrap_or(URL)
    }

    pub fn api(&self, host: &Host) -> Result<Api> {
        Ok(self.api_with(host, resolve(host, &self.key, KEY)?))
    }

    pub fn api_with(&self, host: &Host, key: Secret) -> Api {
        let patience = Duration::from_secs(self.timeout_seconds.unwrap_or(PATIENCE_SECONDS));
        Api { url: self.url().to_owned(), key, patience, post: host.outside.post }
    }
}

pub fn api(host: &Host) -> Result<Api> {
    Connection::load(host)?.api(host)
}

pub fn resolve(host: &Host, reference: &str, name: &str) -> Result<Secret> {
    if let Some(variable) = reference.strip_prefix("env:") {
        return tidy(host.lock().lent.latest(&host.env, variable).ok_or_else(|| unset(variable))?);
    }
    Vault::open(&host.paths)?.find(&login(name)).map(|entry| entry.password.clone()).ok_or_else(|| {
        Error::new(Code::Conflict, format!("The vault lacks the {name} for Linear."))
            .hint(format!("`palfrey linear {}` takes it.", if name == KEY { "connect" } else { "listen" }))
    })
}
