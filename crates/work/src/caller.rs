//! Whether a command was typed by a person or started by an agent.
//!
//! This goes by the variables that agent CLIs set for their shells. It stops an agent that follows its nose, and not one
//! that lies: only the sandbox does that.

use palfrey_protocol::{Code, Environment, Error, Party, Result};
use palfrey_rules::{BUILDER, OWNER, contract};

/// Each agent, a variable that it sets, and the one that holds its session's id.
const AGENTS: &[(&str, &str, &str)] = &[
    ("claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    ("codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"),
    ("codex", "CODEX_SANDBOX", "CODEX_THREAD_ID"),
    ("copilot", "COPILOT_AGENT_SESSION_ID", "COPILOT_AGENT_SESSION_ID"),
    ("cursor", "CURSOR_AGENT", ""),
    ("gemini", "GEMINI_CLI", ""),
    ("opencode", "OPENCODE", ""),
];

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty()).map(|value| value.chars().take(200).collect())
}

/// The agent that started this process, and its session.
pub fn agent() -> Option<(&'static str, Option<String>)> {
    AGENTS.iter().find(|(_, sign, _)| variable(sign).is_some()).map(|(name, _, session)| (*name, variable(session)))
}

/// Who a command with these variables acts as.
pub fn actor_of(environment: &Environment) -> &'static str {
    let is_agent = AGENTS.iter().any(|(_, sign, _)| environment.get(*sign).is_some_and(|value| !value.is_empty()));
    if is_agent { BUILDER } else { OWNER }
}

/// The caller, under the name that they gave or else the usual one for the command.
pub fn party(given: Option<&str>, usual: &str) -> Result<Party> {
    let (agent, session) = agent().unzip();
    let actor = match given.map(contract::actor).transpose()? {
        Some(name) if name == OWNER && agent.is_some() => return Err(not_for_agents("act as the owner")),
        Some(name) => name,
        None if usual == OWNER && agent.is_some() => BUILDER.to_owned(),
        None => usual.to_owned(),
    };
    Ok(Party { actor, agent: agent.map(str::to_owned), session: session.flatten(), ..Party::default() })
}

/// The name of an MCP client's agent, which is never the owner.
pub fn mcp_actor(given: Option<&str>) -> Result<String> {
    match given.map(contract::actor).transpose()? {
        Some(name) if name == OWNER => Err(not_for_agents("act as the owner").hint("Leave out --as.")),
        name => Ok(name.unwrap_or(BUILDER.to_owned())),
    }
}

/// An MCP client's agent. Claude Code gives its servers the variables that its shell has. Codex gives them none, and
/// names its `thread` in each call.
pub fn mcp_party(actor: &str, client: Option<(String, String)>, thread: Option<&str>) -> Party {
    let short = |text: &str| text.chars().filter(|letter| !letter.is_control()).take(200).collect::<String>();
    let (name, version) = client.unwrap_or_default();
    let (agent, session, agent_version) = match (name.as_str(), agent()) {
        ("codex-mcp-client", _) => ("codex".to_owned(), thread.map(short), Some(version)),
        ("claude-code", _) => ("claude".to_owned(), variable("CLAUDE_CODE_SESSION_ID"), Some(version)),
        (_, Some((agent, session))) => (agent.to_owned(), session, None),
        // The prefix says that this is only what the client calls itself.
        (_, None) => (short(&format!("mcp:{name}")), None, Some(version)),
    };
    let agent_version = agent_version.as_deref().map(short).filter(|version| !version.is_empty());
    Party { actor: actor.to_owned(), agent: Some(agent), agent_version, session, ..Party::default() }
}

/// Refuses anyone but the owner. `act` is what they tried.
pub fn require_owner(given: Option<&str>, act: &str) -> Result<()> {
    if agent().is_some() {
        return Err(not_for_agents(act));
    }
    match party(given, OWNER)?.actor {
        actor if actor == OWNER => Ok(()),
        actor => {
            Err(Error::new(Code::Forbidden, format!("Only the owner can {act}, and not {actor}."))
                .hint("Leave out --as."))
        }
    }
}

fn not_for_agents(act: &str) -> Error {
    Error::new(Code::Forbidden, format!("An agent can't {act}: that is for a person."))
        .hint("Give the owner the command, to run in a terminal of their own.")
}
