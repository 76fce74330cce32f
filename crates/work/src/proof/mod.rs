//! Proofs and real repositories: exporting one, keeping it in git, and verifying it against files or commits.

pub mod disk;
pub mod range;

use palfrey_proof::case::Case;
use palfrey_proof::files::Found;
use palfrey_proof::signed::trust::{KeyRole, PublicKey, Trust};
use palfrey_proof::statement::{self, Subjects};
use palfrey_proof::summary::Summary;
use palfrey_proof::{Proof, Verdict, signed};
use palfrey_protocol::{Code, Error, Result, WorkItem};
use palfrey_rules::{lifecycle, proof, short};

use crate::git::Objects;
use crate::{Journal, Repo, Site, items};

/// A proof's ref is named for the commit that it covers, so that no two hosts' refs ever conflict.
const REFS: &str = "refs/palfrey/proofs";
const FILE: &str = "proof.intoto.jsonl";

pub struct Export {
    pub case: Case,
    pub statement: String,
    /// The statement, or else its signed wrapping.
    pub file: String,
}

/// The same item always gives the same bytes.
pub fn export(journal: &Journal, item: &WorkItem, signed: bool) -> Result<Export> {
    journal.check_signers(item)?;
    let (objects, [mut outputs, mut others, mut renames]) = (journal.objects()?, <[Subjects; 3]>::default());
    if let Some(attempt) = &item.attempt {
        let mut blobs = objects.blobs()?;
        for change in attempt.changes.iter().filter(|change| change.after.is_some()) {
            match (blobs.find(&attempt.commit, &change.path), proof::is_subject(change)) {
                (Found::Sha256(digest), true) => _ = outputs.insert(change.path.clone(), digest),
                (Found::Sha256(digest), false) => _ = others.insert(change.path.clone(), digest),
                (_, false) => {}
                (_, true) => {
                    let message = format!("Git no longer has {} of commit {}.", change.path, short(&attempt.commit));
                    return Err(
                        Error::new(Code::NotFound, message).hint("Fetch that commit, or restore it from a backup.")
                    );
                }
            }
        }
        let deleted = Vec::from_iter(attempt.changes.iter().filter(|change| change.after.is_none()).map(|it| &it.path));
        if signed && !deleted.is_empty() {
            renames = objects.renames(&attempt.base, &attempt.commit)?;
            renames.retain(|_, old| deleted.contains(&&*old));
        }
    }
    let case = proof::case(item, &outputs, &items::waiting_on(journal, item)?);
    let statement = statement::write(&case);
    let file = match signed {
        true => signed::sign(&statement, &proof::provenance(item, &renames, &others), &journal.site.journal_key()?),
        false => statement.clone(),
    };
    Ok(Export { case, statement, file })
}

/// The keys that this host holds itself.
pub fn own_keys(site: &Site) -> Result<Vec<PublicKey>> {
    Ok(vec![
        PublicKey { role: KeyRole::Host, key: site.journal_key()?.public(), label: "signs proofs".into() },
        PublicKey { role: KeyRole::Local, key: site.approval_key()?.public(), label: "approves on the host".into() },
    ])
}

/// How the item's signed proof reads to the host itself, which knows who gave the approval even once they are revoked.
pub fn summary(journal: &Journal, item: &WorkItem) -> Result<Summary> {
    let (proof, mut items) = (Proof::read(export(journal, item, true)?.file.into()), own_keys(&journal.site)?);
    let of_plans = item.plans.iter().flat_map(|plan| &plan.approval);
    items.extend(item.completion.iter().flat_map(|it| &it.approval).chain(of_plans).map(|approval| {
        let role = if approval.paired { KeyRole::Paired } else { KeyRole::Local };
        PublicKey { role, key: approval.key.clone(), label: "gave the approval".into() }
    }));
    Ok(verify_at_commit(&journal.objects()?, &proof, Some(&Trust { items }))?.summary)
}

/// Verifies it against the files of its own commit, whatever has become of them since.
pub fn verify_in_git(repo: &Repo, proof: &Proof, trust: Option<&Trust>) -> Result<Verdict> {
    verify_at_commit(&Objects::borrowed(repo)?, proof, trust)
}

fn verify_at_commit(objects: &Objects, proof: &Proof, trust: Option<&Trust>) -> Result<Verdict> {
    let (head, mut blobs) = (proof.statement().map_or("", |statement| statement.case.head()), objects.blobs()?);
    let is_there = is_commit_id(head) && objects.has(head)?;
    let lacking = || Found::NoRoot(format!("this repository lacks the commit {}", short(head)));
    Ok(proof.verify(Some(&mut |path| if is_there { blobs.find(head, path) } else { lacking() }), trust))
}

/// A stranger's text goes to git only if it is one.
fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Keeps an item's signed proof in git, and returns its ref.
pub(crate) fn store(journal: &Journal, item: &WorkItem, commit: &str) -> Result<String> {
    let (objects, name) = (journal.objects()?, format!("{REFS}/{commit}"));
    let blob = objects.git(&["hash-object", "-w", "--stdin"]).input(export(journal, item, true)?.file).text()?;
    let tree = objects.git(&["mktree"]).input(format!("100644 blob {blob}\t{FILE}\n")).text()?;
    let before = stored(journal, commit)?;
    if before.as_ref().map(|before| objects.tree_of(before)).transpose()?.as_ref() != Some(&tree) {
        let kept =
            objects.commit(&tree, &Vec::from_iter(before.as_deref()), &format!("Proof of work item {}\n", item.id))?;
        journal.repo.git(&["update-ref", &name, &kept]).run()?;
    }
    Ok(name)
}

fn stored(journal: &Journal, commit: &str) -> Result<Option<String>> {
    journal.repo.git(&["rev-parse", "--quiet", "--verify", &format!("{REFS}/{commit}")]).text_if_any()
}

/// For an item that the owner has turned back. If its proof was stored, one that is not accepted takes its place.
pub(crate) fn withdraw(journal: &Journal, item: WorkItem) -> Result<WorkItem> {
    let pushable = item.attempt.iter().filter(|attempt| attempt.apart && !lifecycle::is_landable(&item));
    for attempt in pushable {
        stored(journal, &attempt.commit)?.iter().try_for_each(|_| store(journal, &item, &attempt.commit).map(drop))?;
    }
    Ok(item)
}

/// Keeps the proof of work that is on its branch.
pub(crate) fn store_if_settled(journal: &Journal, item: WorkItem) -> Result<WorkItem> {
    let Some(attempt) = item.attempt.as_ref().filter(|_| lifecycle::is_settled(&item)) else { return Ok(item) };
    match store(journal, &item, &attempt.commit) {
        Ok(_) => Ok(item),
        Err(Error { code, message, .. }) => {
            let message = format!(
                "Work item {} is completed and on its branch, but its proof was not stored. {message}",
                item.id
            );
            Err(Error::new(code, message).hint(format!("`palfrey work land {}` stores it.", item.id)))
        }
    }
}
