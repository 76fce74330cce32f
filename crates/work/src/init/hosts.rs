//! The hooks and rules for the agents that a user runs. Each finds `palfrey` on PATH, so no file holds a machine's path.

use std::fs::{self, File};
use std::io::Write;

use palfrey_disk::write_atomic;
use palfrey_os::Opening;
use palfrey_protocol::{Error, Result};
use serde_json::{Value, json};

use super::Init;
use crate::git::program;

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Claude,
    Codex,
    Cursor,
}

pub const CLAUDE_LOCAL: &str = ".claude/settings.local.json";
const CLAUDE_SHARED: &str = ".claude/settings.json";
const COMMIT_CHECK: &str = "palfrey hook git";

/// The agents allow a call whose hook exits with any status but 2, as one that is missing or crashes would.
fn entry(agent: &str, tools: &str) -> Value {
    json!({ "matcher": tools, "hooks": [{ "type": "command", "command": format!("palfrey hook {agent} || exit 2") }] })
}

fn settings(entry: &Value) -> String {
    format!("{:#}\n", json!({ "hooks": { "PreToolUse": [entry] } }))
}

impl Init<'_> {
    pub(super) fn adopt(&mut self, host: Host) -> Result<()> {
        match host {
            Host::Claude => {
                self.create("CLAUDE.md", "@AGENTS.md\n")?;
                let entry = entry("claude", "Write|Edit|MultiEdit|NotebookEdit|Bash");
                let is_there = |init: &Self| {
                    [CLAUDE_SHARED, CLAUDE_LOCAL].iter().any(|file| init.mentions(file, "palfrey hook claude"))
                };
                if !is_there(self)
                    && !self.create(CLAUDE_SHARED, &settings(&entry))?
                    && !self.create(CLAUDE_LOCAL, &settings(&entry))?
                {
                    self.add_to_local_settings(&entry)?;
                }
            }
            Host::Codex => {
                let (file, entry) = (".codex/hooks.json", entry("codex", "^(Bash|apply_patch)$"));
                if !self.create(file, &settings(&entry))? && !self.mentions(file, "palfrey hook codex") {
                    self.done.notes.push(format!("Add this to hooks.PreToolUse in {file}: {entry}"));
                }
                self.done.notes.push("Codex silently skips the hook until you trust it. Start Codex here, trust the project, and trust the hook with /hooks.".into());
            }
            Host::Cursor => {
                self.create(".cursor/rules/palfrey.mdc", include_str!("cursor.mdc"))?;
                self.done.notes.push("Cursor's rule is only advice. `palfrey agent advance` judges the real files, and --strict-git adds the commit check.".into());
            }
        }
        Ok(())
    }

    /// Claude Code keeps this file itself, for one machine, so an entry can join the others there.
    fn add_to_local_settings(&mut self, entry: &Value) -> Result<()> {
        let path = self.journal.repo.top.join(CLAUDE_LOCAL);
        let extended = || {
            let mut settings: Value =
                serde_json::from_slice(&fs::read(&path).ok().filter(|_| !path.is_symlink())?).ok()?;
            let hooks = settings.as_object_mut()?.entry("hooks").or_insert(json!({})).as_object_mut()?;
            hooks.entry("PreToolUse").or_insert(json!([])).as_array_mut()?.push(entry.clone());
            Some(settings)
        };
        self.done.notes.push(match extended() {
            Some(settings) => {
                write_atomic(&path, format!("{settings:#}\n"))?;
                self.done.kept.retain(|kept| kept != CLAUDE_LOCAL);
                format!("The hook has joined your settings in {CLAUDE_LOCAL}.")
            }
            None => format!("Add this to hooks.PreToolUse in {CLAUDE_SHARED}: {entry}"),
        });
        Ok(())
    }

    pub(super) fn add_commit_check(&mut self) -> Result<()> {
        let repo = &self.journal.repo;
        if program("palfrey").is_none() {
            self.done
                .notes
                .push("`palfrey` is not on PATH. Until it is, the hooks refuse every edit and commit.".into());
        }
        // Palfrey's own calls of git override this setting, so the last value but that one is the owner's.
        let folders = repo.setting(&["--get-all", "core.hooksPath"])?.unwrap_or_default();
        let moved = folders.lines().rev().nth(1);
        let hook = moved.map_or(repo.common.join("hooks"), |folder| repo.top.join(folder)).join("pre-commit");
        if fs::read(&hook).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(COMMIT_CHECK)) {
            return Ok(());
        }
        if moved.is_some() || hook.symlink_metadata().is_ok() {
            self.done.notes.push(format!(
                "You have git hooks of your own. Add `{COMMIT_CHECK} || exit 1` at the start of your pre-commit hook."
            ));
            return Ok(());
        }
        let written = fs::create_dir_all(repo.common.join("hooks")).and_then(|()| {
            let mut file = File::options().write(true).create_new(true).permitting(0o755).open(&hook)?;
            writeln!(file, "#!/bin/sh\nexec {COMMIT_CHECK}")
        });
        written.map_err(Error::doing("write the commit check"))?;
        self.done.created.push(".git/hooks/pre-commit".into());
        Ok(())
    }
}
