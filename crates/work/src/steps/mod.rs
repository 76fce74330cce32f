//! What is done before and after an agent's turn in a private checkout. A supervisor starts a process for each step.

mod builder;
mod reviewer;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use palfrey_disk::{make_dir, read_text, write_atomic};
use palfrey_proof::keys::digest_all;
use palfrey_proof::signed::provenance::Transcript;
use palfrey_protocol::steps::{Call, Report, Turned};
use palfrey_protocol::{
    Code, Contract, Error, Intent, Party, Result, Rule, RunId, Template, WorkId, WorkItem, WorkRole, WorkSpec,
    WorkState,
};
use palfrey_rules::path::{self, ROOT};
use palfrey_rules::{contract, lifecycle};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::builder::clear_checkout;
use crate::checkout::Checkout;
use crate::checks::{Confinement, Progress};
use crate::git::Objects;
use crate::{Journal, Repo, Site, items, words};

/// What the daemon knows of a run, and its steps need.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub site: Site,
    /// The folder that the owner chose, which may lie inside the repository.
    pub project: PathBuf,
    pub run: RunId,
    pub title: String,
    pub role: WorkRole,
    pub item: Option<WorkId>,
    pub round: u32,
    pub asked_by: String,
    /// The limits of the item that a change would make.
    pub template: Template,
    /// The builder's, which the setup fills.
    pub cache: PathBuf,
    pub agent: String,
    pub confinement: Confinement,
    /// Where a builder's hook looks for its boundary.
    pub guard: PathBuf,
}

struct Step<'a> {
    job: &'a Job,
    journal: &'a Journal,
    checkout: Checkout<'a>,
    report: Progress<'a>,
}

/// The process for one step. It reads a call, and prints its reports as it goes.
pub fn serve() -> io::Result<()> {
    // If the supervisor has gone, this process is about to be ended too.
    let report = |report: Report| drop(serde_json::to_string(&report).map(|line| writeln!(io::stdout(), "{line}")));
    take(serde_json::from_reader(io::stdin().lock())?, &report).unwrap_or_else(|error| report(Report::Failed(error)));
    Ok(())
}

fn take(call: Call, report: Progress) -> Result<()> {
    let job: Job = serde_json::from_value(call.job).map_err(Error::doing("read the step"))?;
    let journal = Journal::open(&job.site, Repo::at(&job.project)?)?;
    let objects = Objects::of(&job.site, &journal.repo)?;
    let checkout = Checkout::of(&job.site, &job.run, &objects);
    // A step that was aborted may have left this, and no other step is alive.
    palfrey_disk::remove_tree(&checkout.ledger.join("index.lock"))?;
    let step = Step { job: &job, journal: &journal, checkout, report };
    match (job.role, call.after) {
        (WorkRole::Builder, None) => step.prepare_builder(),
        (WorkRole::Builder, Some(turned)) => step.judge_builder(turned),
        (WorkRole::Reviewer, None) => step.prepare_reviewer(),
        (WorkRole::Reviewer, Some(turned)) => step.record_review(turned),
    }
}

/// Who takes an item's next step under `work run`. Refuses an item that no run can help.
pub fn next_role(journal: &Journal, item: &WorkItem) -> Result<WorkRole> {
    journal.check_signers(item)?;
    let is_users_own = lifecycle::is_in_tree(item);
    match item.state {
        WorkState::ReviewRequired => items::check_fresh(journal, item).and(Ok(WorkRole::Reviewer)),
        WorkState::Proposed => Err(lifecycle::not_now(item, "the owner has not adopted it")),
        WorkState::HumanDecisionRequired => Err(lifecycle::not_now(item, "it waits for the owner")),
        WorkState::Completed | WorkState::Rejected => Err(lifecycle::not_now(item, "there is nothing left to run")),
        _ if is_users_own => Err(lifecycle::not_now(item, "an agent of yours has begun it in your working tree")),
        _ if item.base.is_some() => Ok(WorkRole::Builder),
        _ => {
            let (head, objects) = (journal.repo.head()?.commit, journal.objects()?);
            objects.policy(&head)?;
            items::check_dependencies(journal, item, &head)?;
            items::check_paths(&objects, &item.contract, &head).and(Ok(WorkRole::Builder))
        }
    }
}

/// Refuses a project in which a plain prompt could not become a work item.
pub fn check_project(site: &Site, repo: Repo) -> Result<()> {
    let journal = Journal::open(site, repo)?;
    let in_place = |error: Error| Error {
        hint: error.hint.map(|hint| hint + "\nOr work in place, on the real files: --in-place, or Options in the app."),
        ..error
    };
    let (repo, head) = (&journal.repo, journal.repo.head().map_err(in_place)?);
    if !repo.folder.is_empty() && repo.git(&["ls-tree", &head.commit, "--", &repo.folder]).bytes()?.is_empty() {
        let message =
            format!("{} is in the repository {}, but nothing in it is committed.", repo.folder, repo.top.display());
        return Err(in_place(Error::invalid(message).hint("A private checkout would lack it, so commit it first.")));
    }
    journal.objects()?.policy(&head.commit).map(drop)
}

/// The contract of the items that a task makes in this folder of a repository.
pub fn draft(site: &Site, repo: &Repo, title: &str, template: &Template) -> Result<Contract> {
    let Template { boundary: write, risk, checks, .. } = template.clone();
    let spec = WorkSpec { title: title.to_owned(), write, risk, checks, ..WorkSpec::default() };
    let mut made = contract::make(spec, |typed| repo.locate(typed, &site.home))?;
    if template.boundary.is_empty() {
        made.boundary = vec![Rule { path: path::clean(ROOT, &repo.folder)?, intent: Intent::Unprotected }];
    }
    Ok(made)
}

/// The first message of a reviewer's run.
pub fn review_request(site: &Site, item: &WorkItem) -> Result<String> {
    let attempt = item.attempt.as_ref().ok_or_else(|| lifecycle::not_now(item, "it has no commit to review"))?;
    let notes = item.run.as_ref().map(|run| load::<builder::Notes>(site, run)).transpose()?.flatten();
    Ok(words::to_reviewer(item, attempt, &notes.map(|notes| notes.asked).unwrap_or_default()))
}

fn notes_file(site: &Site, run: &RunId) -> PathBuf {
    site.ledger(run).join("notes.json")
}

/// What an earlier step of the run noted.
fn load<T: DeserializeOwned>(site: &Site, run: &RunId) -> Result<Option<T>> {
    let parse = |text: String| serde_json::from_str(&text).map_err(Error::doing("read the notes on a checkout"));
    read_text(&notes_file(site, run))?.map(parse).transpose()
}

impl Step<'_> {
    fn save(&self, notes: &impl Serialize) -> Result<()> {
        make_dir(&self.job.site.ledger(&self.job.run))?;
        write_atomic(
            &notes_file(&self.job.site, &self.job.run),
            serde_json::to_vec(notes).map_err(Error::doing("encode notes"))?,
        )
    }

    fn notes<T: DeserializeOwned>(&self) -> Result<T> {
        let lost =
            || Error::new(Code::Conflict, "The run's checkout has been removed.").hint("A reply makes a new one.");
        load(&self.job.site, &self.job.run)?.ok_or_else(lost)
    }

    fn party(&self, actor: &str) -> Party {
        let Job { agent, run, confinement, .. } = self.job;
        let (agent, run, sandbox) = (Some(agent.clone()), Some(run.clone()), Some(confinement.kind));
        Party { actor: actor.to_owned(), agent, run, sandbox, ..Party::default() }
    }

    fn party_after(&self, actor: &str, turned: &Turned) -> Result<Party> {
        let [events, bodies] =
            turned.log.each_ref().map(|(path, bytes)| File::open(path).map(|file| file.take(*bytes)));
        let sha256 =
            events.and_then(|events| digest_all(events.chain(bodies?))).map_err(Error::doing("read the transcript"))?;
        let transcript = Some(Transcript { events_bytes: turned.log[0].1, bodies_bytes: turned.log[1].1, sha256 });
        Ok(Party { agent_version: turned.agent_version.clone(), transcript, ..self.party(actor) })
    }

    fn say(&self, item: Option<&WorkItem>, text: impl Into<String>, handover: Option<(WorkRole, String)>) {
        (self.report)(Report::Said { item: item.map(|item| item.id.clone()), text: text.into(), handover });
    }

    /// Lets the agent start. Without a selection it reads its history from the repository's own objects.
    fn ready(&self, brief: String, with_history: bool) -> Result<()> {
        // The folder to work in may hold nothing that is committed or selected. A link there is not followed.
        let mut folder = self.checkout.tree.clone();
        for part in self.journal.repo.folder.split('/').filter(|part| !part.is_empty()) {
            folder.push(part);
            if folder.symlink_metadata().is_err() {
                fs::create_dir(&folder).map_err(Error::doing("make the folder to work in"))?;
            } else if folder.is_symlink() {
                break;
            }
        }
        (self.report)(Report::Ready {
            brief,
            readable: Vec::from_iter(with_history.then(|| self.journal.repo.objects())),
        });
        Ok(())
    }
}
