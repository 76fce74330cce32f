//! `docs map`: a repository's Markdown files, with what agents read first at the top.

use std::collections::BTreeSet;

use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::rpc::{Page, page_limit};
use palfrey_protocol::{Error, Result};
use serde::Serialize;

use super::tree::Tree;
use super::{EXPECTED, Kind};
use crate::Repo;

#[derive(Serialize)]
pub struct Document {
    /// From the top of the repository.
    pub path: String,
    pub kind: Kind,
    /// False for guidance that `docs init` has yet to write.
    pub exists: bool,
    /// Its first heading.
    pub title: Option<String>,
}

pub fn map(repo: &Repo, cursor: Option<&str>, limit: Option<u32>) -> Result<Page<Document>> {
    if cursor.is_some_and(|cursor| !super::tree::is_markdown(cursor)) {
        return Err(Error::bad_cursor());
    }
    let tree = Tree::unignored(repo)?;
    let rank = |path: &str| (Kind::of(path), path.contains('/'), path.to_owned());
    let (all, after) = (BTreeSet::from_iter(tree.documents().chain(EXPECTED).map(rank)), cursor.map(rank));
    let mut rest = all.into_iter().filter(|it| Some(it) > after.as_ref());
    let listed = rest.by_ref().take(page_limit(limit)?);
    let items = Vec::from_iter(listed.map(|(kind, _, path)| {
        let title = tree.page(&path).and_then(|page| page.title).map(|title| title.chars().take(NAME_CHARS).collect());
        Document { kind, exists: tree.top.join(&path).exists(), title, path }
    }));
    Ok(Page { next: rest.next().and(items.last()).map(|last| last.path.clone()), items })
}
