//! A repository's guidance for agents: writing what is missing, listing it, and checking its links.

mod check;
mod folders;
mod init;
mod links;
mod map;
mod markdown;
mod pages;
mod tree;

pub use check::{Finding, Report, check};
pub use init::{Purpose, Written, init};
pub use map::{Document, map};
use serde::Serialize;

const ENTRY: &str = "AGENTS.md";
const WORKFLOW: &str = "docs/agent/workflow.md";
const REPO_MAP: &str = "docs/agent/repo-map.md";
const VERIFICATION: &str = "docs/agent/verification.md";
/// What `docs init` writes, and `docs check` requires.
const EXPECTED: [&str; 4] = [ENTRY, WORKFLOW, REPO_MAP, VERIFICATION];
const LOADED_NAMES: &[&str] = &[ENTRY, "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
const LOADED_PLACES: &[&str] =
    &[".claude/rules/", ".cursor/rules/", ".github/copilot-instructions.md", ".github/instructions/"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// An agent's CLI loads it by itself.
    Instructions,
    /// A page of `docs/agent`.
    Guidance,
    /// At the top of the repository, or in its `docs`.
    Docs,
    /// It may be a template or a test's input, so a fault in it is only a warning.
    Other,
}

impl Kind {
    fn of(path: &str) -> Self {
        match path.split_once('/') {
            _ if path.starts_with("docs/agent/") => Self::Guidance,
            _ if LOADED_NAMES.contains(&tree::name(path)) => Self::Instructions,
            _ if LOADED_PLACES.iter().any(|place| path.starts_with(place)) => Self::Instructions,
            None | Some(("docs" | "doc", _)) => Self::Docs,
            Some(_) => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        ["instructions", "guidance", "docs", "other"][self as usize]
    }
}
