//! What the work loop answers, as the values that `--json` prints and `mcp serve` returns.

use palfrey_protocol::rpc::Page;
use palfrey_protocol::{
    Blocker, BlockerKind, CheckOutcome, Code, Contract, Error, FilePatch, Party, Result, Time, WorkId, WorkItem,
    WorkState, WorkView,
};
use palfrey_rules::{approval, lifecycle};
use palfrey_work::agent::{self, Account, Preflight};
use palfrey_work::checks::Progress;
use palfrey_work::{Journal, items, words};
use serde::Serialize;

use super::{confine, notice};

/// All that an agent needs, and no more.
#[derive(Serialize)]
pub struct Brief {
    pub id: WorkId,
    pub state: WorkState,
    #[serde(flatten)]
    pub contract: Contract,
    /// Besides the built-in list.
    pub protected: Vec<String>,
    /// The policy's checks and the item's own.
    pub must_pass: Vec<String>,
    lease_expires_at: Option<Time>,
    /// Why it came back.
    pub blocker: Option<Blocker>,
    pub rules: Vec<String>,
    pub warning: Option<String>,
}

fn must_pass(journal: &Journal, item: &WorkItem) -> Result<Vec<String>> {
    Ok(agent::planned_checks(journal, item)?.into_iter().map(|(_, command)| command).collect())
}

pub fn brief(journal: &Journal, item: WorkItem) -> Result<Brief> {
    let others = agent::others_here(journal, &item)?.into_iter().map(|id| id.0).collect::<Vec<_>>().join(", ");
    let warning = format!(
        "Also in progress in this working tree: {others}. Each item is judged by every commit here, so give each a `git worktree`."
    );
    let earlier = item.earlier.last().filter(|_| item.attempt.is_none()).and_then(|it| it.blocker.clone());
    Ok(Brief {
        protected: items::boundary(journal, &item)?.protected,
        must_pass: must_pass(journal, &item)?,
        lease_expires_at: item.lease.as_ref().and_then(|lease| lease.expires_at),
        blocker: item.blocker.clone().or(earlier),
        rules: words::rules(&item),
        warning: (!others.is_empty()).then_some(warning),
        id: item.id,
        state: item.state,
        contract: item.contract,
    })
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Next {
    Ready(Box<Brief>),
    Nothing { id: (), state: () },
}

pub fn next(journal: &Journal) -> Result<Next> {
    let ready = agent::next(journal)?.map(|item| brief(journal, item)).transpose()?;
    Ok(ready.map_or(Next::Nothing { id: (), state: () }, |brief| Next::Ready(Box::new(brief))))
}

pub fn start(journal: &Journal, id: Option<String>, holder: Party, minutes: u32, dry_run: bool) -> Result<Brief> {
    let before = id.map(|id| super::item_in(journal, &id)).transpose()?;
    let item = agent::start(journal, before.as_ref().map(|item| &item.id), holder, minutes, dry_run)?;
    notice();
    let brief = brief(journal, item)?;
    Ok(Brief { blocker: before.and_then(|item| item.blocker).or(brief.blocker), ..brief })
}

#[derive(Serialize)]
pub struct Checked {
    id: WorkId,
    state: WorkState,
    #[serde(flatten)]
    pub found: Preflight,
    pub must_pass: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

pub fn check(journal: &Journal, item: &WorkItem, finished: bool) -> Result<Checked> {
    let found = agent::check(journal, item, finished)?;
    let error = (!found.ok).then(|| match found.breaches.first() {
        Some(first) => Error::new(Code::Forbidden, format!("{} {}", first.path, first.reason)).hint(format!(
            "Mend all that `breaches` lists. If the work needs more, run `palfrey agent release {} --reason TEXT`.",
            item.id
        )),
        None => Error::new(Code::Conflict, "Nothing has been committed.").hint("Commit the work."),
    });
    Ok(Checked { id: item.id.clone(), state: item.state, found, must_pass: must_pass(journal, item)?, error })
}

/// An item, with whichever of the rest its command adds.
#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub view: WorkView,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Page<FilePatch>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Command>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

#[derive(Serialize)]
struct Failure {
    command: String,
    /// The end of it.
    output: String,
}

#[derive(Serialize)]
pub struct Command {
    pub actor: &'static str,
    pub command: String,
}

pub fn detail(journal: &Journal, item: WorkItem) -> Result<Shown> {
    let checks = item.attempt.iter().flat_map(|attempt| &attempt.checks);
    let failures = checks
        .filter(|check| check.outcome != CheckOutcome::Passed)
        .map(|check| Failure { command: check.command.clone(), output: words::feedback(journal, check) })
        .collect();
    Ok(Shown { view: items::view(journal, item)?, failures, diff: None, commands: vec![], error: None })
}

impl Shown {
    pub fn with_diff(self, journal: &Journal, cursor: Option<&str>) -> Result<Self> {
        let item = &self.view.item;
        let diff = item.attempt.as_ref().map(|it| items::diff(journal, item, &it.commit, cursor)).transpose()?;
        Ok(Self { diff, ..self })
    }
}

pub fn advance(
    journal: &Journal,
    item: &WorkItem,
    builder: Party,
    account: Account,
    progress: Progress,
) -> Result<Shown> {
    let item = agent::advance(journal, item, builder, account, &confine(journal), progress)?;
    notice();
    let error = item.blocker.as_ref().map(|blocker| {
        let code = if blocker.kind == BlockerKind::Boundary { Code::Forbidden } else { Code::Conflict };
        Error::new(code, &blocker.reason)
            .hint(format!("Mend that, commit, and run `palfrey agent advance {}` again.", item.id))
    });
    Ok(Shown { error, ..detail(journal, item)? })
}

pub fn handoff(journal: &Journal, item: WorkItem) -> Result<Shown> {
    items::check_fresh(journal, &item)?;
    let Some(attempt) = item.attempt.as_ref().filter(|_| lifecycle::is_reviewable(&item) && item.blocker.is_none())
    else {
        return Err(lifecycle::not_now(&item, "it waits for neither a review nor an approval"));
    };
    let (id, commit) = (&item.id, palfrey_rules::short(&attempt.commit));
    let commands = match approval::presented(&item) {
        Some(presented) => vec![("owner", format!("palfrey approve {id} --presented {presented}"))],
        None => vec![
            ("owner", format!("palfrey work run {id}")),
            (
                "reviewer",
                format!(
                    "palfrey review record {id} --commit {commit} --verdict accept-ready|changes-requested --summary TEXT"
                ),
            ),
        ],
    };
    let commands = commands.into_iter().map(|(actor, command)| Command { actor, command }).collect();
    Ok(Shown { commands, ..detail(journal, item)? })
}
