//! `settings.toml`. It is read for each use, so an edit by hand applies at once, and changes keep the owner's comments.

use std::collections::BTreeMap;
use std::path::PathBuf;

use palfrey_disk::{read_text, write_atomic};
use palfrey_os::Real;
use palfrey_protocol::limits::INSTRUCTION_BYTES;
use palfrey_protocol::{Access, AlertKind, Code, Error, Limits, Result, Settings, rpc};
use palfrey_sandbox::Choice;
use palfrey_store::Store;
use serde::Deserialize;
use toml_edit::{DocumentMut, value};

use crate::Paths;
use crate::agents::Agents;
use crate::handler::Context;
use crate::linear::connection::Connection;
use crate::remote::lan;
use crate::unattended::{caps, usage};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Saved {
    pub standing_instruction: String,
    pub default_agent: Option<String>,
    pub allow_unsandboxed: bool,
    pub max_output_mib: u32,
    pub max_parallel: u32,
    pub limits: Limits,
    pub confirm_seconds: u32,
    pub keep_days: u32,
    pub keep_awake: bool,
    pub push_contact: Option<String>,
    pub lan: bool,
    pub lan_port: u16,
    /// The Chromium or Chrome for agents, in place of the first that is found.
    pub browser: Option<PathBuf>,
    pub sandbox: Choice,
    pub max_landlock_abi: Option<u8>,
    /// For each agent, the name of the variable whose API key the owner chose to pass to it.
    pub api_keys: BTreeMap<String, String>,
    /// For each project, what its setup and checks get beyond the default sandbox. No file in a repository can grant.
    pub check_access: BTreeMap<PathBuf, Access>,
    /// How long an approved write is held, so that it can still be cancelled.
    pub outbox_seconds: u32,
    pub linear: Option<Connection>,
}

impl Default for Saved {
    fn default() -> Self {
        Self {
            standing_instruction: String::new(),
            default_agent: None,
            allow_unsandboxed: false,
            max_output_mib: 256,
            max_parallel: 8,
            limits: Limits::default(),
            // So that a daily task's run has gone before its next slot.
            confirm_seconds: 23 * 3600,
            keep_days: 0,
            keep_awake: true,
            push_contact: None,
            lan: false,
            lan_port: 7258,
            browser: None,
            sandbox: Choice::Auto,
            max_landlock_abi: None,
            api_keys: BTreeMap::new(),
            check_access: BTreeMap::new(),
            outbox_seconds: 60,
            linear: None,
        }
    }
}

fn file(paths: &Paths) -> PathBuf {
    paths.config.join("settings.toml")
}

fn unreadable(paths: &Paths, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("Could not read {}: {}", file(paths).display(), cause.to_string().trim_end()))
}

impl Saved {
    pub fn load(paths: &Paths) -> Result<Self> {
        let text = read_text(&file(paths))?.unwrap_or_default();
        let saved: Self = toml_edit::de::from_str(&text).map_err(|cause| unreadable(paths, cause))?;
        saved.check().map_err(|error| unreadable(paths, error))?;
        Ok(saved)
    }

    fn check(&self) -> Result<()> {
        if self.standing_instruction.len() > INSTRUCTION_BYTES {
            let message = format!("The standing instruction can be at most {} KiB.", INSTRUCTION_BYTES / 1024);
            return Err(Error::new(Code::TooLarge, message));
        }
        // It travels in some CLIs' arguments, which can't hold one.
        if self.standing_instruction.contains('\0') {
            return Err(Error::invalid("The standing instruction can't contain a NUL character."));
        }
        if self.max_output_mib == 0 {
            return Err(Error::invalid("The limit on a run's output must be at least 1 MiB."));
        }
        if self.max_parallel == 0 || self.confirm_seconds == 0 {
            return Err(Error::invalid("The number of parallel runs, and the wait for a confirmation, can't be 0."));
        }
        if self.push_contact.as_ref().is_some_and(|contact| !crate::push::is_contact(contact)) {
            return Err(Error::invalid("The push contact must be a mailto: or https: address on a public domain."));
        }
        self.linear.iter().try_for_each(Connection::check)?;
        caps::check_limits(&self.limits)
    }

    /// The variables that hold integrations' secrets.
    pub fn secret_variables(&self) -> impl Iterator<Item = &str> {
        self.linear.iter().flat_map(Connection::variables)
    }

    /// Refuses to pass any of those on.
    pub fn check_passable(&self, names: &[String]) -> Result<()> {
        let Some(secret) = self.secret_variables().find(|it| names.iter().any(|name| name.eq_ignore_ascii_case(it)))
        else {
            return Ok(());
        };
        Err(Error::new(
            Code::Forbidden,
            format!("{secret} holds a secret of Palfrey's for Linear, which no run may have."),
        )
        .hint("To give an agent a key of its own, put that in another variable."))
    }

    /// Changes the file, unless it can't be read or would no longer be valid.
    pub fn edit(paths: &Paths, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
        Self::load(paths)?;
        let text = read_text(&file(paths))?.unwrap_or_default();
        let mut document: DocumentMut = text.parse().map_err(|cause| unreadable(paths, cause))?;
        change(&mut document);
        let text = document.to_string();
        toml_edit::de::from_str::<Self>(&text).map_err(Error::doing("change the settings"))?.check()?;
        // The file may be a link into the owner's dotfiles, and stays one.
        write_atomic(&file(paths).real().unwrap_or_else(|_| file(paths)), &text)
    }
}

pub fn get(cx: &Context, _: rpc::GetSettings) -> Result<Settings> {
    let saved = Saved::load(&cx.host.paths)?;
    Ok(Settings {
        standing_instruction: saved.standing_instruction,
        default_agent: saved.default_agent,
        allow_unsandboxed: saved.allow_unsandboxed,
        max_output_mib: saved.max_output_mib,
        max_parallel: saved.max_parallel,
        limits: saved.limits,
        confirm_seconds: saved.confirm_seconds,
        keep_days: saved.keep_days,
        keep_awake: saved.keep_awake,
        push_contact: saved.push_contact,
        lan: saved.lan,
        lan_port: saved.lan_port,
    })
}

pub fn update(cx: &Context, params: rpc::UpdateSettings) -> Result<Settings> {
    let paths = &cx.host.paths;
    params.limits.iter().try_for_each(caps::check_limits)?;
    cx.apply(|store| {
        let default_agent = match params.default_agent.as_deref() {
            None | Some("") => None,
            Some(key) => Some(Agents::load(paths)?.get(key)?.key),
        };
        Saved::edit(paths, |document| {
            if params.default_agent.is_some() && default_agent.is_none() {
                document.remove("default_agent");
            }
            if params.push_contact.as_deref() == Some("") {
                document.remove("push_contact");
            }
            let number = |number: u32| value(i64::from(number));
            if let Some(Limits { timeout_seconds, daily_runs, daily_tokens, daily_cost_usd }) = params.limits {
                let limits = document.entry("limits").or_insert_with(toml_edit::table);
                limits["timeout_seconds"] = timeout_seconds.map(number).unwrap_or_default();
                limits["daily_runs"] = daily_runs.map(number).unwrap_or_default();
                limits["daily_tokens"] = daily_tokens.map(|tokens| value(tokens.cast_signed())).unwrap_or_default();
                limits["daily_cost_usd"] = daily_cost_usd.map(value).unwrap_or_default();
            }
            let changes = [
                ("standing_instruction", params.standing_instruction.map(value)),
                ("default_agent", default_agent.map(value)),
                ("allow_unsandboxed", params.allow_unsandboxed.map(value)),
                ("max_output_mib", params.max_output_mib.map(number)),
                ("max_parallel", params.max_parallel.map(number)),
                ("confirm_seconds", params.confirm_seconds.map(number)),
                ("keep_days", params.keep_days.map(number)),
                ("push_contact", params.push_contact.filter(|contact| !contact.is_empty()).map(value)),
                ("lan", params.lan.map(value)),
                ("lan_port", params.lan_port.map(|port| number(port.into()))),
                ("keep_awake", params.keep_awake.map(value)),
            ];
            for (key, item) in changes.into_iter().filter_map(|(key, item)| Some((key, item?))) {
                document[key] = item;
            }
        })?;
        store.host_changed()
    })?;
    if params.limits.is_some() {
        cx.unkeyed().apply(|store| store.clear(AlertKind::Capped, ""))?;
    }
    lan::follow_settings(cx.host);
    cx.unkeyed().apply(Store::phone_changed)?;
    if params.keep_days.is_some() {
        usage::sweep_soon(cx.host);
    }
    get(cx, rpc::GetSettings {})
}
