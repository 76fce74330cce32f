//! From what a person typed to a work item's contract.

use palfrey_protocol::limits::{LISTED_ENTRIES, NAME_CHARS, PROMPT_BYTES, RECORDED_TEXT_BYTES};
use palfrey_protocol::{Code, Contract, Error, Intent, Result, Risk, Rule, WorkSpec};

use crate::path::ROOT;

/// The actions that Palfrey itself enforces.
pub const EXTERNAL_WRITE: &str = "external_write";
pub const SYMLINK: &str = "symlink";
pub const SUBMODULE: &str = "submodule";
pub const ENFORCED: [&str; 3] = [EXTERNAL_WRITE, SYMLINK, SUBMODULE];
const TITLE_CHARS: usize = 80;

/// `locate` gives the one spelling of a typed path.
pub fn make(spec: WorkSpec, locate: impl Fn(&str) -> Result<String>) -> Result<Contract> {
    let title = spec.title.split_whitespace().collect::<Vec<_>>().join(" ");
    if !(1..=NAME_CHARS).contains(&title.chars().count()) {
        let hint = (!title.is_empty()).then(|| "Put the rest in the goal.".into());
        return Err(Error { hint, ..Error::invalid(format!("A title has 1 to {NAME_CHARS} characters.")) });
    }
    let goal = spec.goal.filter(|goal| !goal.trim().is_empty()).unwrap_or_else(|| title.clone());
    if goal.len() > PROMPT_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A goal can be at most {} MiB.", PROMPT_BYTES >> 20)));
    }
    let intents = [
        (spec.write, Intent::Write),
        (spec.create, Intent::Create),
        (spec.modify, Intent::Modify),
        (spec.delete, Intent::Delete),
    ];
    let mut boundary = Vec::new();
    for (paths, intent) in intents {
        boundary.extend(rules(&paths, intent, &locate)?);
    }
    for (at, rule) in boundary.iter().enumerate() {
        if boundary[..at].iter().any(|earlier| earlier.path == rule.path) {
            return Err(Error::invalid(format!("{} is given for two different kinds of change.", rule.path)));
        }
    }
    if boundary.is_empty() {
        boundary.push(Rule { path: ROOT.into(), intent: Intent::Unprotected });
    }
    let (allowed_actions, forbidden_actions) = (actions(&spec.allowed_actions)?, actions(&spec.forbidden_actions)?);
    if let Some(both) = allowed_actions.iter().find(|action| forbidden_actions.contains(action)) {
        return Err(Error::invalid(format!("{both:?} is both allowed and forbidden.")));
    }
    Ok(Contract {
        title,
        goal,
        title_was_typed: true,
        risk: spec.risk.unwrap_or(Risk::R2),
        priority: spec.priority,
        boundary,
        sources: list(&spec.read, |path| locate(path))?,
        checks: list(&spec.checks, |command| text("A check", command))?,
        depends_on: list(&spec.depends_on, |id| Ok(id.clone()))?,
        allowed_actions,
        forbidden_actions,
    })
}

pub fn title_of(prompt: &str) -> String {
    let line = prompt.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    match line.char_indices().nth(TITLE_CHARS) {
        None => line.to_owned(),
        Some((end, _)) => {
            let whole_words =
                line[..end].rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > end / 2);
            format!("{}…", whole_words.unwrap_or(&line[..end]).trim_end())
        }
    }
}

pub fn rules(paths: &[String], intent: Intent, locate: impl Fn(&str) -> Result<String>) -> Result<Vec<Rule>> {
    list(paths, |path| Ok(Rule { path: locate(path)?, intent }))
}

/// The enforced actions are recognised however they are spelled. Others stay as they were typed.
pub fn actions(typed: &[String]) -> Result<Vec<String>> {
    list(typed, |action| {
        let action = text("An action", action)?;
        let plain = action.to_lowercase().replace(['-', ' '], "_");
        let known = ENFORCED.into_iter().find(|known| plain.trim_end_matches('s') == *known);
        Ok(known.map_or(action, str::to_owned))
    })
}

/// A short text that the journal keeps, such as a reason or a comment.
pub fn text(what: &str, typed: &str) -> Result<String> {
    if typed.len() > RECORDED_TEXT_BYTES {
        return Err(Error::new(Code::TooLarge, format!("{what} can be at most {} KiB.", RECORDED_TEXT_BYTES / 1024)));
    }
    if typed.trim().is_empty() || typed.contains('\0') {
        return Err(Error::invalid(format!("{what} can't be empty or hold a NUL character.")));
    }
    Ok(typed.trim().to_owned())
}

/// An actor's name has one spelling, so that nobody reviews their own work in capitals.
pub fn actor(typed: &str) -> Result<String> {
    let name = typed.trim().to_lowercase();
    let fits = (1..=40).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c));
    fits.then_some(name).ok_or_else(|| Error::invalid("An actor's name has 1 to 40 letters, digits and - _ . @"))
}

/// Each entry once, in order.
fn list<A, B: PartialEq>(typed: &[A], read: impl Fn(&A) -> Result<B>) -> Result<Vec<B>> {
    if typed.len() > LISTED_ENTRIES {
        return Err(Error::new(
            Code::TooLarge,
            format!("A list in a work item can have at most {LISTED_ENTRIES} entries."),
        )
        .hint("A folder or a glob covers many files."));
    }
    let mut all = Vec::new();
    for entry in typed.iter().map(read) {
        all.extend(Some(entry?).filter(|entry| !all.contains(entry)));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_first_line_cut_between_words() {
        assert_eq!(title_of("\n  Fix the build \nand more"), "Fix the build");
        assert_eq!(title_of(&"words ".repeat(30)), format!("{}…", ["words"; 13].join(" ")));
        assert_eq!(title_of(&"🐎".repeat(81)), format!("{}…", "🐎".repeat(80)));
    }
}
