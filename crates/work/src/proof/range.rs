//! The branch gate: which commits of a range no accepted proof covers.

use std::collections::{BTreeMap, BTreeSet};

use palfrey_disk::read_text;
use palfrey_proof::area::Area;
use palfrey_proof::signed::trust::Trust;
use palfrey_proof::{PROOF_BYTES, Proof};
use palfrey_protocol::{Code, Error, Result};
use palfrey_rules::proof::spelling;
use palfrey_rules::short;
use serde::Serialize;

use super::{FILE, REFS, is_commit_id, verify_at_commit};
use crate::Repo;
use crate::git::{Delta, Objects, fields};
use crate::repo::spelled;

const COMMITS: usize = 10_000;

#[derive(Serialize)]
pub struct Coverage {
    /// Every commit is covered.
    pub verified: bool,
    /// The proofs were held against the verifier's own keys.
    pub trusted: bool,
    /// Oldest first.
    pub commits: Vec<Commit>,
    pub uncovered: Vec<String>,
}

#[derive(Serialize)]
pub struct Commit {
    pub commit: String,
    pub title: String,
    #[serde(flatten)]
    pub cover: Cover,
    #[serde(skip)]
    parents: Vec<String>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "cover", rename_all = "kebab-case")]
pub enum Cover {
    Proof { work_item: String },
    CleanMerge,
    None { reason: String },
}

fn uncovered(reason: impl Into<String>) -> Cover {
    Cover::None { reason: reason.into() }
}

pub fn verify(repo: &Repo, range: &str, trust: Option<&Trust>) -> Result<Coverage> {
    let gate = Gate { objects: Objects::borrowed(repo)?, trust };
    let mut commits = gate.list(range)?;
    let mut covers = BTreeMap::new();
    for (head, blob) in stored(repo, &commits)? {
        for (commit, cover) in gate.covered_by(head, &blob)? {
            if !matches!(covers.get(&commit), Some(Cover::Proof { .. })) {
                covers.insert(commit, cover);
            }
        }
    }
    let mut uncovered = Vec::new();
    for commit in &mut commits {
        commit.cover = match covers.remove(&commit.commit) {
            // Even among an item's commits, since its diff doesn't show what a merge dropped.
            _ if commit.parents.len() > 1 => gate.merge(commit, &uncovered)?,
            Some(cover) => cover,
            None => commit.cover.clone(),
        };
        uncovered.extend(matches!(commit.cover, Cover::None { .. }).then(|| commit.commit.clone()));
    }
    Ok(Coverage { verified: uncovered.is_empty(), trusted: trust.is_some(), commits, uncovered })
}

/// The refs of the proofs that are stored for these commits.
pub fn refs(repo: &Repo, range: &str) -> Result<Vec<String>> {
    let commits = Gate { objects: Objects::borrowed(repo)?, trust: None }.list(range)?;
    Ok(stored(repo, &commits)?.into_iter().map(|(commit, _)| format!("{REFS}/{commit}")).collect())
}

/// The commits that have a proof's ref, each with the blob in that.
fn stored<'a>(repo: &Repo, commits: &'a [Commit]) -> Result<Vec<(&'a str, String)>> {
    let names = String::from_iter(commits.iter().map(|it| format!("{REFS}/{}:{FILE}\n", it.commit)));
    let answers = repo.git(&["cat-file", "--batch-check=%(objecttype) %(objectname)"]).input(names).text()?;
    let blobs = commits.iter().zip(answers.lines());
    Ok(blobs.filter_map(|(it, answer)| Some((&*it.commit, answer.strip_prefix("blob ")?.to_owned()))).collect())
}

fn resolve(repo: &Repo, name: &str) -> Result<String> {
    let name = format!("{}^{{commit}}", if name.is_empty() { "HEAD" } else { name });
    let found = repo.git(&["rev-parse", "--quiet", "--verify", "--end-of-options", &name]).text_if_any()?;
    found.filter(|found| is_commit_id(found)).ok_or_else(|| {
        Error::invalid(format!("There is no commit {:?}.", name.trim_end_matches("^{commit}")))
            .hint("Check its spelling, or fetch it. A shallow clone lacks older commits.")
    })
}

struct Gate<'a> {
    objects: Objects<'a>,
    trust: Option<&'a Trust>,
}

impl Gate<'_> {
    /// Parents come before their children.
    fn list(&self, range: &str) -> Result<Vec<Commit>> {
        let repo = self.objects.repo;
        let ends = range.trim().split_once("..").filter(|(from, to)| !from.is_empty() && !to.starts_with('.'));
        let (from, to) =
            ends.ok_or_else(|| Error::invalid("A range is two commits with two dots between, as in main..HEAD."))?;
        let (from, to) = (resolve(repo, from)?, resolve(repo, to)?);
        if from != to && self.objects.is_ancestor(&to, &from)? {
            return Err(Error::invalid("That range runs backwards, and so has no commits.")
                .hint("Give the older commit first."));
        }
        let range = format!("{from}..{to}");
        let options =
            ["log", "-z", "--topo-order", "--format=%H %P%n%s", &format!("--max-count={}", COMMITS + 1), &range];
        let read = |entry: String| {
            let (ids, title) = entry.split_once('\n')?;
            let mut ids = ids.split_whitespace().map(str::to_owned);
            let title = title.chars().take(100).collect();
            Some(Commit { commit: ids.next()?, title, parents: ids.collect(), cover: uncovered("No proof names it.") })
        };
        let mut commits = Vec::from_iter(fields(&self.objects.git(&options).bytes()?).map(spelled).filter_map(read));
        if commits.len() > COMMITS {
            return Err(Error::new(Code::TooLarge, "A range can have at most 10,000 commits."));
        }
        let cut = read_text(&repo.common.join("shallow"))?.unwrap_or_default();
        if commits.iter().any(|it| it.parents.is_empty() && cut.contains(&it.commit)) {
            return Err(Error::invalid("This clone is shallow, and lacks part of the range.")
                .hint("`git fetch --unshallow` gets it."));
        }
        commits.reverse();
        Ok(commits)
    }

    /// What the proof under this commit's ref says of it, and of the other commits of its work item.
    fn covered_by(&self, head: &str, blob: &str) -> Result<Vec<(String, Cover)>> {
        let refuse = |reason: String| Ok(vec![(head.to_owned(), uncovered(reason))]);
        let proof = Proof::read(self.objects.git(&["cat-file", "blob", blob]).start(PROOF_BYTES as usize + 1)?);
        let verdict = verify_at_commit(&self.objects, &proof, self.trust)?;
        let case = proof.statement().map(|statement| &statement.case).filter(|_| verdict.report.acceptance_verified);
        let Some((case, attempt)) = case.and_then(|case| Some((case, case.attempt.as_ref()?))) else {
            let why = verdict.summary.errors.first().map_or(&verdict.summary.meaning, |error| &error.message);
            return refuse(format!("Its proof is not an accepted one. {why}"));
        };
        let base = &attempt.base_sha;
        if attempt.head_sha != head {
            return refuse(format!("Its proof is of another commit, {}.", short(&attempt.head_sha)));
        } else if !is_commit_id(base) || !self.objects.has(base)? {
            return refuse(format!("Its proof starts from {}, which this repository lacks.", short(base)));
        }

        // An agent in the owner's working tree can have changes among its commits that the diff left out, or undo others'.
        let (named, work_item) = (BTreeSet::from_iter(&attempt.commits), &case.contract.id);
        let (own, others): (Vec<_>, Vec<_>) =
            self.objects.beyond(base, head)?.into_iter().partition(|it| named.contains(it));
        let by_others = if others.is_empty() { vec![] } else { self.objects.steps(&others)? };
        let name = |delta: &Delta| spelling(&spelled(&delta.path));
        let mut unshown = BTreeSet::from_iter(self.objects.deltas(base, head)?.iter().chain(&by_others).map(name));
        attempt.changed_files.iter().for_each(|path| _ = unshown.remove(path));
        let (boundary, is_plain) = (Area::of(&case.contract.allowed_resources), unshown.is_empty() && own.len() == 1);
        let cover = |commit: String| {
            let steps = if is_plain { vec![] } else { self.objects.steps(std::slice::from_ref(&commit))? };
            Ok(match steps.iter().map(name).find(|path| unshown.contains(path) || !boundary.has(path)) {
                Some(path) => {
                    (commit, uncovered(format!("It changes {path}, which is no part of work item {work_item}.")))
                }
                None => (commit, Cover::Proof { work_item: work_item.clone() }),
            })
        };
        own.into_iter().map(cover).collect()
    }

    /// A merge is covered if git, merging its parents afresh, gets the very same files.
    fn merge(&self, Commit { commit, parents, .. }: &Commit, known: &[String]) -> Result<Cover> {
        if let Some(parent) = parents.iter().find(|parent| known.contains(parent)) {
            return Ok(uncovered(format!("It merges {}, which is not covered.", short(parent))));
        }
        let mut merged = parents[0].clone();
        for parent in &parents[1..] {
            if self.objects.git(&["merge-base", &merged, parent]).text_if_any()?.is_none() {
                return Ok(uncovered("It merges unrelated histories."));
            }
            let (tree, conflicts) = self.objects.merge(&merged, parent)?;
            if let Some(path) = conflicts.first() {
                return Ok(uncovered(format!("It settles a conflict in {path}, and nobody approved how.")));
            }
            merged = self.objects.commit(&tree, &[&merged, parent], "Merge\n")?;
        }
        Ok(match self.objects.deltas(&merged, commit)?.first() {
            None => Cover::CleanMerge,
            Some(delta) => uncovered(format!("It changes {} beyond what it merges.", spelled(&delta.path))),
        })
    }
}
