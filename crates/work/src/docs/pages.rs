//! The text of the guidance, from what a repository holds. It links only to what is there.

use palfrey_protocol::fenced;
use palfrey_rules::policy::{self, Policy, is_protected};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::folders::{MANIFESTS, describe, purpose};
use super::tree::{Tree, is_foreign, join};
use super::{EXPECTED, Kind, REPO_MAP, VERIFICATION, WORKFLOW};
use crate::init::detect::{self, Found};

/// The rows of a table. An agent reads these pages whole.
pub const LISTED: usize = 60;
const SUBFOLDERS: usize = 24;
/// From `docs/agent` to the top.
const UP: &str = "../../";
const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn encoded(path: &str) -> String {
    utf8_percent_encode(path, IN_A_LINK).to_string()
}

/// The repository's own words, so that they make no link, tag, import or table cell.
fn plain(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' | '`' | '*' | '[' | ']' | '<' | '|' => format!("\\{letter}"),
        _ => letter.into(),
    };
    let word = |word: &str| match word.contains('@') {
        true => format!("`{}`", word.replace('`', "").replace('|', "\\|")),
        false => word.chars().map(escape).collect(),
    };
    Vec::from_iter(text.split(|it: char| it == ' ' || it.is_control()).map(word)).join(" ")
}

fn link(up: &str, path: &str) -> String {
    format!("[{}]({up}{})", plain(path), encoded(path))
}

fn section(heading: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("\n## {heading}\n\n{body}") }
}

fn table(heads: &str, rows: impl Iterator<Item = String>) -> String {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return String::new();
    }
    let shown: String = rows.by_ref().take(LISTED).collect();
    let more = if rows.peek().is_some() { "\nThere are more.\n" } else { "" };
    format!("| {heads} |\n|---|---|\n{shown}{more}")
}

fn script(Found { setup, checks }: &Found) -> String {
    let lines = setup.iter().chain(checks.iter().map(|(_, command)| command));
    let text: String = lines.map(|command| format!("{}\n", command.trim_end())).collect();
    if text.is_empty() { text } else { fenced("sh", text.trim_end()) + "\n" }
}

/// The policy's commands, or where it has no checks, those that the files at the top suggest.
fn commands(tree: &Tree, policy: Option<&Policy>) -> Found {
    match policy.filter(|policy| !policy.checks.is_empty()) {
        Some(it) => Found { setup: Vec::from_iter(it.setup.clone()), checks: Vec::from_iter(it.checks.clone()) },
        None => detect::look(tree.top),
    }
}

pub fn entry(tree: &Tree, policy: Option<&Policy>) -> String {
    let about = purpose(tree, "").map(|purpose| format!("{}\n\n", plain(&purpose))).unwrap_or_default();
    let pages = [
        (WORKFLOW, "says how to take an item and finish it. Read it before you change a file"),
        (REPO_MAP, "says where things are"),
        (VERIFICATION, "says how to set up and test, and which paths are protected"),
        ("CONTRIBUTING.md", "has this project's conventions"),
        ("ARCHITECTURE.md", "has its design"),
    ];
    let is_there = |path: &str| tree.has(path) && (EXPECTED.contains(&path) || tree.text(path).is_some());
    let listed = pages.into_iter().filter(|(path, _)| is_there(path));
    let listed = listed.chain(policy.map(|_| (policy::FILE, "has the checks that a change must pass")));
    format!(
        "# Working in this repository\n\n{about}\
         Changes here are made as Palfrey work items, each with a boundary: the paths that it may touch.\n\n{}{}",
        String::from_iter(listed.map(|(path, what)| format!("- {} {what}.\n", link("", path)))),
        section("Setting up and testing", script(&commands(tree, policy))),
    )
}

/// The folders at the top and, as far as there is room, those in them: the packages first.
fn mapped(tree: &Tree) -> Vec<String> {
    let mut folders = tree.folders("");
    let families = folders.iter().filter(|folder| !is_foreign(folder)).map(|folder| tree.folders(folder));
    let (packages, others): (Vec<_>, Vec<_>) =
        families.partition(|family| family.iter().any(|folder| is_package(tree, folder)));
    for family in packages.into_iter().chain(others.into_iter().filter(|family| family.len() <= SUBFOLDERS)) {
        if folders.len() + family.len() <= LISTED {
            folders.extend(family.into_iter().filter(|folder| folder != "docs/agent"));
        }
    }
    folders.sort_by(|one, other| one.split('/').cmp(other.split('/')));
    folders
}

fn is_package(tree: &Tree, folder: &str) -> bool {
    MANIFESTS.iter().any(|manifest| tree.has(&join(folder, manifest)))
}

pub fn repo_map(tree: &Tree) -> String {
    let is_real = |path: &&str| !tree.is_link(path) && crate::scaffold::obstacle(tree.top, path).is_none();
    let folders = mapped(tree).into_iter().filter(|folder| is_real(&folder.as_str()));
    let folders =
        folders.map(|folder| format!("| {} | {} |\n", link(UP, &join(&folder, "")), plain(&describe(tree, &folder))));
    let mut documents =
        Vec::from_iter(tree.documents().filter(is_real).filter(|path| {
            Kind::of(path) == Kind::Docs || (Kind::of(path) == Kind::Guidance && !EXPECTED.contains(path))
        }));
    documents.sort_by_key(|path| path.matches('/').count());
    let documents = documents.into_iter().filter_map(|path| {
        let page = tree.page(path)?;
        let about: String = page.title.or(page.opening)?.chars().take(100).collect();
        Some(format!("| {} | {} |\n", link(UP, path), plain(&about)))
    });
    let loose = tree.within("").filter(|path| !path.contains('/') && !path.starts_with('.') && !path.ends_with(".md"));
    let loose = Vec::from_iter(loose.take(LISTED).map(plain)).join(", ");
    format!(
        "# Where things are\n\nKeep this true when you add or move a folder.\n{}{}{}",
        section("Folders", table("Folder | What it holds", folders)),
        section("Also at the top", if loose.is_empty() { loose } else { loose + "\n" }),
        section("Documents", table("Page | Its subject", documents)),
    )
}

pub fn verification(tree: &Tree, policy: Option<&Policy>) -> String {
    let (file, found) = (link(UP, policy::FILE), commands(tree, policy));
    let source = match (policy, found.checks.is_empty()) {
        (Some(policy), _) if !policy.checks.is_empty() => format!(
            "Run these at the top of the repository. They are from {file}, which has the last word. Palfrey runs them on a\n\
             clean checkout of your commit, so a file that you haven't committed doesn't count.\n\n"
        ),
        (_, false) => {
            "The files at the top of the repository suggest these. Palfrey runs only what palfrey.toml lists.\n\n"
                .into()
        }
        (_, true) => "No test command was found at the top of the repository. Say how you tried your change.\n".into(),
    };
    let parts = mapped(tree).into_iter().filter(|folder| is_package(tree, folder) && !is_foreign(folder));
    let parts = parts.filter_map(|folder| {
        let mut own = detect::look(&tree.top.join(&folder));
        // The command at the top covers a workspace's members.
        own.checks.retain(|(_, command)| !(command == "cargo test" && tree.has("Cargo.toml")));
        (!own.checks.is_empty()).then(|| format!("\nIn {}:\n\n{}", link(UP, &join(&folder, "")), script(&own)))
    });
    let parts: String = parts.take(10).collect();

    let own = policy.map_or(&[][..], |policy| &policy.protected);
    let built_in = tree.within("").filter(|file| is_protected(&[], file) && *file != policy::FILE).map(|file| {
        let mut ways = file.match_indices('/').map(|(end, _)| &file[..end]);
        ways.find(|folder| is_protected(&[], folder)).unwrap_or(file)
    });
    let paths = std::collections::BTreeSet::from_iter(built_in);
    let paths = own.iter().map(String::as_str).chain(paths.into_iter().take(LISTED));
    let paths: String = paths.map(|path| format!("- {}\n", plain(path))).collect();
    let protected = format!(
        "Change one only if your work item's boundary names it. That always takes a review and the owner's approval.\n\n\
         {paths}- palfrey.toml, CI workflows, git hooks, agents' settings and .env files, wherever they are added\n"
    );
    format!(
        "# Setting up and testing\n\n{source}{}{parts}\nAfter you change a document or move a file, run `palfrey docs check`.\n{}",
        script(&found),
        section("Protected paths", protected),
    )
}
