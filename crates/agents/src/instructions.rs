//! The words that Palfrey adds to the owner's: its instructions to the agent, and the conversation so far.

use std::path::{Path, PathBuf};

use palfrey_protocol::WorkRole;
use palfrey_protocol::tools::offered;

use crate::launch::MCP_SERVER;
use crate::{Briefing, Turn};

/// No marker may start or end a line here, or an agent that repeats its input would set an outcome.
const OUTCOME: &str = "Your final message is the run's result. End it with one marker on a line of its own: \
    [PALFREY_TASK_SUCCESS] if the task is done, [PALFREY_TASK_FAILURE] if you could not do it, or \
    [PALFREY_TASK_NEED_INPUT] if the message asks something that the owner must answer first.";

const LOCKED_SETTINGS: &str = " The project's git config, git hooks and agent settings are read-only: push without \
    `-u`, and never stage a change to those settings, which shows when a checkout could not update them.";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tools {
    McpAndShell,
    Shell,
}

pub(crate) fn instructions(briefing: &Briefing, tools: Tools) -> String {
    let approval = match briefing.options.ask_permission {
        true => "Some tool calls wait for their approval.",
        false => "Tool calls need no approval.",
    };
    let unattended = &format!(
        "# Palfrey\n\nPalfrey runs you unattended for its owner, who reads your messages later, often on a phone. \
         {approval} Decide what you reasonably can, and ask only when you must."
    );
    let parts = [
        briefing.standing_instruction.as_str(),
        unattended,
        &tool_list(tools, briefing.role),
        &briefing.browser_skill.as_deref().map(browser).unwrap_or_default(),
        &folders(briefing),
        &briefing.brief,
        &boundary(briefing),
        OUTCOME,
    ];
    paragraphs(parts) + "\n"
}

/// The owner's message, after the conversation so far if the CLI doesn't have that.
pub(crate) fn prompt(turn: &Turn) -> String {
    if turn.earlier.is_empty() {
        return turn.message.to_owned();
    }
    let mut text = String::from("This conversation has begun already. The owner's new message comes last.\n\n");
    for exchange in turn.earlier {
        text += &format!("<earlier-message>\n{}\n</earlier-message>\n\n", exchange.message);
        text.extend(exchange.result.iter().map(|result| format!("<your-answer>\n{result}\n</your-answer>\n\n")));
    }
    text + turn.message
}

/// For a CLI that has no other place for instructions.
pub(crate) fn instructed_prompt(turn: &Turn, tools: Tools) -> String {
    format!("{}\n# Task\n\n{}", instructions(turn.briefing, tools), prompt(turn))
}

/// Joins the parts that aren't blank.
pub(crate) fn paragraphs<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn tool_list(tools: Tools, role: Option<WorkRole>) -> String {
    let ways = match tools {
        Tools::McpAndShell => format!("on the MCP server `{MCP_SERVER}` (prefer that) or from the shell"),
        Tools::Shell => "from the shell".to_owned(),
    };
    let lines = offered(role).map(|tool| {
        format!("\n- {}: {} Example: `palfrey tool {} '{}'`", tool.name, tool.description, tool.name, tool.example)
    });
    format!(
        "Reach the owner, and use their phone, with these tools, {ways} as `palfrey tool NAME 'JSON'`:{}",
        String::from_iter(lines)
    )
}

fn browser(skill: &Path) -> String {
    format!(
        "You have a browser: `playwright-cli open URL`, then `snapshot`, `fill REF TEXT`, `click REF` and more. Its skill \
         is {}. It stays open while you wait, and the task's sign-ins last from run to run. It has one session, and no \
         `run-code`, tracing, video or `file:` addresses. Before and after `fill-password`, work from snapshots and refs: \
         `eval`, routes and storage commands need a fresh `open`.",
        quoted(skill)
    )
}

fn folders(briefing: &Briefing) -> String {
    let run_dir = quoted(&briefing.run_dir);
    let place = match &briefing.project {
        Some(project) => format!("You work in the project {}. The run's own folder is {run_dir}.", quoted(project)),
        None => format!("You work in the run's own folder, {run_dir}."),
    };
    let notes = briefing.notes.as_deref().map(|notes| {
        format!(
            " This task keeps {} from run to run: read it first, and leave notes there for the next.",
            quoted(notes)
        )
    });
    let notes = notes.unwrap_or_default();
    format!(
        "{place} Save reports and other files for the owner there, and give Markdown links relative to that folder, \
         such as `[Report](report.md)`. The owner can open no other files from your messages.{notes}"
    )
}

fn boundary(briefing: &Briefing) -> String {
    if !briefing.sandboxed {
        return "You are not in a sandbox. Change nothing that the task doesn't call for.".to_owned();
    }
    let access = &briefing.access;
    let paths = |paths: &[PathBuf]| paths.iter().map(|path| quoted(path)).collect::<Vec<_>>();
    let granted = [
        (if briefing.read_only { "read" } else { "write" }, paths(&access.write)),
        ("read", paths(&access.read)),
        ("use the variables", access.env.clone()),
        ("use the owner's", access.grants.iter().map(|grant| grant.name().to_owned()).collect()),
    ];
    let granted = granted.iter().filter(|(_, items)| !items.is_empty());
    format!(
        "You are in a sandbox. You can use the network, read most files, and write in {}the run's folder and $TMPDIR \
         (not /tmp). {}{}{} Don't work around a refusal: ask for the access.",
        if briefing.project.is_some() && !briefing.read_only { "the project, " } else { "" },
        if briefing.home_closed {
            "The owner's home folder is hidden."
        } else {
            "The owner's keys and secrets are hidden."
        },
        if briefing.project.is_some() && briefing.role.is_none() { LOCKED_SETTINGS } else { "" },
        String::from_iter(granted.map(|(verb, items)| format!(" You may also {verb} {}.", items.join(", ")))),
    )
}

fn quoted(path: &Path) -> String {
    format!("`{}`", path.display())
}
