//! `--on`: the host that this command is for, and what that means for the commands that it suggests.

use std::sync::OnceLock;

static HOST: OnceLock<String> = OnceLock::new();

/// The commands that can be for another host.
const COMMANDS: &[&str] = &[
    "info",
    "settings",
    "alerts",
    "usage",
    "agents",
    "passwords",
    "pair",
    "clients",
    "phone",
    "ask",
    "task",
    "run",
    "projects",
    "runs",
];

pub fn host() -> Option<&'static str> {
    HOST.get().map(String::as_str)
}

/// Returns whether this command can be for another host.
pub fn aim(host: String, command: &str) -> bool {
    COMMANDS.contains(&command) && HOST.set(host).is_ok()
}

/// Palfrey's own advice, with each command in it as it must be typed here.
pub fn advice(text: &str) -> String {
    let Some(host) = host().and_then(|host| shlex::try_quote(host).ok()) else { return text.to_owned() };
    let mut pieces = text.split("palfrey ");
    let (mut advice, mut needs_host) = (pieces.next().unwrap_or_default().to_owned(), false);
    for rest in pieces {
        let command = rest.split(|letter: char| !letter.is_ascii_lowercase()).next().unwrap_or_default();
        let goes = COMMANDS.contains(&command)
            && !["login", "install", "update", "uninstall"]
                .iter()
                .any(|verb| rest.starts_with(&format!("agents {verb}")));
        needs_host |= !goes && !["connect", "hosts"].contains(&command);
        advice += &if goes { format!("palfrey --on {host} {rest}") } else { format!("palfrey {rest}") };
    }
    if needs_host { format!("{advice} (on {host} itself)") } else { advice }
}
