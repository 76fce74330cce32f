//! Following one link to the file and the heading that it names.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::MAIN_SEPARATOR;

use palfrey_os::Real;
use percent_encoding::percent_decode_str;

use super::check::{Fault, Problem};
use super::markdown::{Form, Link};
use super::tree::{Tree, is_markdown, join, name, parent};

/// On GitHub, `../../issues` from a file at the top is the repository's own page.
const FORGE_PAGES: &[&str] = &[
    "actions",
    "blob",
    "commit",
    "commits",
    "compare",
    "discussions",
    "graphs",
    "issues",
    "labels",
    "milestones",
    "projects",
    "pull",
    "pulls",
    "raw",
    "releases",
    "security",
    "tags",
    "tree",
    "wiki",
];

pub struct Follower<'a> {
    tree: &'a Tree<'a>,
    listings: HashMap<String, HashSet<String>>,
    /// Where a file may have moved to. None for a name that several have.
    by_name: HashMap<&'a str, Option<&'a str>>,
    /// None for a file that can't be read.
    anchors: HashMap<String, Option<HashSet<String>>>,
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// One letter before a colon is a Windows drive.
fn scheme(target: &str) -> Option<&str> {
    let (scheme, _) = target.split_once(':')?;
    let fits = |letter: char| letter.is_ascii_alphanumeric() || "+-".contains(letter);
    (scheme.starts_with(|it: char| it.is_ascii_alphabetic()) && scheme.chars().all(fits)).then_some(scheme)
}

/// The path from the top, and how many levels above the top it starts.
fn resolve(from: &str, path: &str) -> (String, usize) {
    let start = if path.starts_with('/') { "" } else { parent(from) };
    let (mut parts, mut above) = (Vec::new(), 0);
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => above += usize::from(parts.pop().is_none()),
            name => parts.push(name),
        }
    }
    (parts.join("/"), above)
}

impl<'a> Follower<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let mut by_name = HashMap::new();
        for file in tree.within("") {
            by_name.entry(name(file)).and_modify(|only| *only = None).or_insert(Some(file));
        }
        Self { tree, by_name, listings: HashMap::new(), anchors: HashMap::new() }
    }

    pub fn follow(&mut self, from: &str, Link { form, target, .. }: &Link) -> Result<(), Fault> {
        let outside = || {
            let hint = "Use a URL, or a path inside the repository.";
            Fault::error(Problem::Outside, format!("{target} leads out of the repository."), hint)
        };
        match (form, scheme(target)) {
            (Form::Undefined, _) => {
                let hint = format!("Add a line `[{target}]: PATH`, if this is meant as a link.");
                return Err(Fault::warning(Problem::Undefined, format!("Nothing defines [{target}]."), hint));
            }
            // Each user's own file.
            (Form::Import, _) if target.starts_with(['~', '/']) => return Ok(()),
            (_, Some(scheme)) if scheme.len() == 1 || scheme.eq_ignore_ascii_case("file") => return Err(outside()),
            (_, Some(_)) => return Ok(()),
            _ if target.starts_with("//") || target.contains("{{") || target.contains("{%") => return Ok(()),
            _ if target.starts_with("~/") => return Err(outside()),
            _ => {}
        }
        let (rest, anchor) = target.split_once('#').unwrap_or((target, ""));
        let (typed, query) = rest.split_once('?').unwrap_or((rest, ""));
        let path = match resolve(from, &decoded(typed)) {
            _ if typed.is_empty() => from.to_owned(),
            (path, 0) => path,
            (page, 2) if page.split('/').next().is_some_and(|it| FORGE_PAGES.contains(&it)) => return Ok(()),
            _ => return Err(outside()),
        };
        let spelled = self.spelling(&path).ok_or_else(|| self.absence(target, &path))?;
        if spelled != path {
            let hint = format!("Spell it {spelled}. Letter case counts on Linux and on GitHub.");
            return Err(Fault::error(Problem::WrongCase, format!("{target} has the wrong letter case."), hint));
        }
        let real = self.tree.top.join(&path).real().map_err(|_| self.absence(target, &path))?;
        let inside = real.strip_prefix(self.tree.top).map_err(|_| outside())?;
        let inside = inside.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let page = if real.is_dir() { self.tree.readme(&inside) } else { Some(inside.clone()) };
        // With a query such as `?plain=1`, the anchor is a line.
        if let Some(page) = page.filter(|page| is_markdown(page) && !anchor.is_empty() && query.is_empty()) {
            self.find_anchor(&page, &decoded(anchor))?;
        }
        if self.tree.has(&inside) || self.submodule_of(&inside).is_some() || !self.tree.has(from) {
            return Ok(());
        }
        let message = format!("{target} is not in git, so a clone lacks it.");
        Err(Fault::warning(Problem::Ignored, message, "Commit it, or name it without a link."))
    }

    /// The path as the disk spells it. This goes by listings, so it is the same where the disk ignores letter case.
    fn spelling(&mut self, path: &str) -> Option<String> {
        path.split_terminator('/').try_fold(String::new(), |folder, part| {
            let names = self.listings.entry(folder.clone()).or_insert_with(|| {
                let entries = fs::read_dir(self.tree.top.join(&folder)).into_iter().flatten().flatten();
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            });
            let alike = || names.iter().filter(|name| name.to_lowercase() == part.to_lowercase()).min();
            Some(join(&folder, names.get(part).or_else(alike)?))
        })
    }

    fn submodule_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let is_folder = |it: &str| self.tree.top.join(it).symlink_metadata().is_ok_and(|found| found.is_dir());
        folders.find(|folder| self.tree.files.contains(*folder) && is_folder(folder))
    }

    fn absence(&self, target: &str, path: &str) -> Fault {
        if let Some(submodule) = self.submodule_of(path) {
            let message = format!("{target} is not in the submodule {submodule}, as that is checked out.");
            return Fault::warning(Problem::BrokenLink, message, "`git submodule update --init` fetches it.");
        }
        let source = format!("{}.md", path.trim_end_matches(".html"));
        if self.tree.has(&source) {
            let message = format!("{target} works only on a site that is built from {source}.");
            return Fault::warning(Problem::BrokenLink, message, "Link to the .md file, which an agent can open.");
        }
        let hint = match self.by_name.get(name(path)) {
            _ if path.contains('\\') => "Write / between folders.".to_owned(),
            Some(Some(only)) => format!("There is a /{only}."),
            _ => "Mend the link, or remove it.".to_owned(),
        };
        let message = match path == target {
            true => format!("{target} does not exist."),
            false => format!("{target} leads to {path}, which does not exist."),
        };
        Fault::error(Problem::BrokenLink, message, hint)
    }

    fn find_anchor(&mut self, page: &str, anchor: &str) -> Result<(), Fault> {
        let known = self.anchors.entry(page.to_owned()).or_insert_with(|| self.tree.page(page).map(|it| it.anchors));
        let Some(known) = known else {
            let message = format!("#{anchor} was not looked for, because {page} can't be read as text.");
            return Err(Fault::warning(Problem::Unreadable, message, "Check it yourself."));
        };
        let lower = anchor.to_lowercase();
        let wanted = lower.strip_prefix("user-content-").unwrap_or(&lower);
        if known.contains(&lower) || known.contains(wanted) || matches!(wanted, "top" | "readme") {
            return Ok(());
        }
        let near = known.iter().filter(|it| !it.is_empty() && (it.contains(wanted) || wanted.contains(*it))).min();
        let hint = near.map_or("Mend the link, or add the heading.".to_owned(), |near| format!("It has #{near}."));
        Err(Fault::error(Problem::BrokenAnchor, format!("{page} has no heading or id for #{anchor}."), hint))
    }
}
