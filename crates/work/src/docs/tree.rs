//! The files of a working tree that git tracks, or would.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;

use palfrey_protocol::Result;

use super::markdown::Page;
use crate::git::fields;
use crate::{Repo, scaffold};

/// Other people's files, even where git doesn't ignore them.
const FOREIGN: &[&str] = &["node_modules", "vendor", "third_party", "site-packages", ".venv"];

pub struct Tree<'a> {
    pub top: &'a Path,
    /// A submodule counts as one file.
    pub files: BTreeSet<String>,
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_markdown(path: &str) -> bool {
    matches!(&*extension(path), "md" | "markdown" | "mdc")
}

pub fn is_foreign(path: &str) -> bool {
    path.split('/').any(|part| FOREIGN.contains(&part))
}

impl<'a> Tree<'a> {
    pub fn tracked(repo: &'a Repo) -> Result<Self> {
        Self::list(repo, &[])
    }

    pub fn unignored(repo: &'a Repo) -> Result<Self> {
        Self::list(repo, &["--others", "--exclude-standard"])
    }

    fn list(repo: &'a Repo, more: &[&str]) -> Result<Self> {
        let listed = repo.git(&["ls-files", "-z", "--cached"]).args(more).bytes()?;
        // No link can spell a name that isn't text.
        let names = fields(&listed).filter_map(|name| str::from_utf8(name).ok()).map(|name| name.trim_end_matches('/'));
        let present = names.filter(|name| repo.top.join(name).symlink_metadata().is_ok());
        Ok(Self { top: &repo.top, files: present.map(str::to_owned).collect() })
    }

    /// The files at any depth in a folder, each by its path from there.
    pub fn within(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let start = join(folder, "");
        let onward = self.files.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
        onward.map_while(move |file| file.strip_prefix(&start))
    }

    /// The folders in a folder, but for hidden ones.
    pub fn folders(&self, folder: &str) -> Vec<String> {
        let names = self.within(folder).filter_map(|file| Some(file.split_once('/')?.0));
        let shown: BTreeSet<_> = names.filter(|name| !name.starts_with('.')).collect();
        shown.into_iter().map(|name| join(folder, name)).collect()
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains(path) || self.within(path).next().is_some()
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.top.join(path).is_symlink()
    }

    pub fn documents(&self) -> impl Iterator<Item = &str> {
        self.within("").filter(|path| is_markdown(path) && !is_foreign(path))
    }

    pub fn readme(&self, folder: &str) -> Option<String> {
        let is_readme = |file: &&str| ["readme.md", "readme.markdown"].iter().any(|it| file.eq_ignore_ascii_case(it));
        self.within(folder).find(is_readme).map(|file| join(folder, file))
    }

    /// For describing a file. `docs check` is what says why one can't be read.
    pub fn text(&self, path: &str) -> Option<String> {
        scaffold::read(self.top, path).ok()
    }

    pub fn page(&self, path: &str) -> Option<Page> {
        self.text(path).map(|text| Page::parse(&text))
    }
}
