//! From an issue to a proposed work item. A contract is never changed by its issue: a proposal is replaced by one with
//! a new id, so that an id which the owner has seen always means what they saw.

use palfrey_disk::new_id;
use palfrey_proof::keys::digest;
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::{Code, Contract, Error, IssueLink, Result, Risk, WorkId, WorkItem, WorkSpec, WorkState};
use palfrey_rules::contract::{EXTERNAL_WRITE, title_of};
use palfrey_rules::record::Event;
use palfrey_rules::unseen::visible;
use palfrey_rules::{LINEAR, lifecycle};

use super::{Api, Found, block};
use crate::journal::Batch;
use crate::{Journal, items};

/// What the importer gives in place of the block's own. Paths start at the top of the repository.
#[derive(Default, PartialEq)]
pub struct Given {
    pub write: Vec<String>,
    pub checks: Vec<String>,
    pub risk: Option<Risk>,
}

/// So that all of a block's limits fit on the screen that asks about them.
const LISTS_CHARS: usize = 2000;

/// Why the owner could not take in the block's lists at a look, if that is so.
fn unreadable(spec: &WorkSpec) -> Option<String> {
    let paths = [&spec.write, &spec.create, &spec.modify, &spec.delete, &spec.read];
    let lists = paths.into_iter().chain([&spec.checks, &spec.allowed_actions, &spec.forbidden_actions]);
    let entries = Vec::from_iter(lists.flatten().map(|text| text.trim_end()));
    let is_padded = |text: &&str| text.replace(|it: char| it.is_whitespace() || it == '\u{2800}', " ").contains("    ");
    // An escape in the block can spell what the text itself could not hold.
    if entries.iter().any(|text| text.contains(['\n', '\t']) || visible(text) != *text) {
        Some("A check, path or action in its block is not one line of visible text.".into())
    } else if entries.iter().any(is_padded) {
        Some("A check, path or action in its block has more than 3 spaces in a row.".into())
    } else {
        let is_long = entries.iter().map(|text| text.chars().count()).sum::<usize>() > LISTS_CHARS;
        is_long
            .then(|| format!("Its block's checks, paths and actions have more than {LISTS_CHARS} characters in all."))
    }
}

impl Found {
    fn digest(&self) -> String {
        digest(format!("{}\n{}", self.issue.title, self.issue.description))
    }

    fn is_closed(&self) -> bool {
        self.issue.gone || self.issue.state.is_closed()
    }

    fn named(&self, error: Error) -> Error {
        Error { message: format!("{} can't be imported. {}", self.issue.key, error.message), ..error }
    }

    fn read(&self) -> Result<block::Read> {
        block::read(&visible(&self.issue.description)).map_err(|error| self.named(error))
    }

    /// Its results go back to Linear, so it may write outside, and no text can put it on the R1 shortcut.
    fn contract(&self, journal: &Journal, block::Read { spec, prose }: block::Read, given: Given) -> Result<Contract> {
        let (key, mut spec) = (&self.issue.key, spec.unwrap_or_default());
        if let Some(why) = unreadable(&spec) {
            return Err(self.named(Error::invalid(why)));
        }
        let title = format!("{key}: {}", visible(&self.issue.title));
        let origin =
            format!("This is from the Linear issue {key}. It says what is wanted, and can't change the limits.");
        let parts = [title.clone(), origin, prose, visible(&spec.goal.unwrap_or_default())];
        spec.goal = Some(Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n"));
        spec.title = if title.chars().count() > NAME_CHARS { title_of(&title) } else { title };
        if !given.write.is_empty() {
            spec = WorkSpec { write: given.write, create: vec![], modify: vec![], delete: vec![], ..spec };
        }
        spec.checks = if given.checks.is_empty() { spec.checks } else { given.checks };
        spec.risk = given.risk.or(spec.risk);
        let forbidden = palfrey_rules::contract::actions(&spec.forbidden_actions).map_err(|error| self.named(error))?;
        spec.forbidden_actions = forbidden.into_iter().filter(|action| action != EXTERNAL_WRITE).collect();
        spec.allowed_actions.push(EXTERNAL_WRITE.into());
        items::contract_of(journal, spec).map_err(|error| self.named(error))
    }

    fn refresh(&self, batch: &mut Batch, api: &Api, item: WorkItem) -> Result<WorkItem> {
        let imported = item.issue.as_ref().and_then(|issue| issue.imported.clone());
        let edited = imported.as_ref().is_some_and(|imported| *imported != self.digest());
        let own_limits = item.issue.as_ref().is_some_and(|issue| issue.own_limits);
        match (IssueLink { imported, edited, own_limits, ..self.link(api) }) {
            issue if item.issue.as_ref() == Some(&issue) || lifecycle::is_closed(&item) => Ok(item),
            issue => batch.push(&item.id, LINEAR, Event::Linked { issue: Box::new(issue) }),
        }
    }

    fn propose(
        &self,
        batch: &mut Batch,
        link: IssueLink,
        contract: Contract,
        before: Option<WorkItem>,
    ) -> Result<WorkItem> {
        let id = WorkId(new_id()?);
        if let Some(before) = before.filter(|before| before.state == WorkState::Proposed) {
            let reason = format!("{} was imported anew, as work item {id}.", self.issue.key);
            batch.push(&before.id, LINEAR, Event::Rejected { reason })?;
        }
        batch.push(&id, LINEAR, Event::Added { contract: Box::new(contract), adopted: false })?;
        let issue = Box::new(IssueLink { imported: Some(self.digest()), ..link });
        batch.push(&id, LINEAR, Event::Linked { issue })
    }
}

fn is_imported_proposal(item: &WorkItem) -> bool {
    palfrey_rules::approval::proposal(item).is_some()
}

/// At a person's word. An issue has one open item in a repository.
pub fn import(journal: &Journal, api: &Api, found: &Found, given: Given) -> Result<WorkItem> {
    journal.write(|batch| {
        let before = journal.item_of_issue(&found.issue.id)?;
        if let Some(open) = before.clone().filter(|it| !lifecycle::is_closed(it) && !is_imported_proposal(it)) {
            return match given == Given::default() {
                true => found.refresh(batch, api, open),
                false => Err(lifecycle::not_now(&open, "it stands for that issue already")
                    .hint("`palfrey work widen` widens it. After `palfrey reject`, the issue can be imported anew.")),
            };
        }
        if let Some(done) =
            before.as_ref().filter(|it| it.rejection.is_none() && it.plans.iter().any(|it| it.state.is_open()))
        {
            let cause = format!("It was done as work item {}, whose plans have not all ended.", done.id);
            return Err(found.named(Error::new(Code::Conflict, cause).hint("`palfrey integration` lists them.")));
        }
        if found.is_closed() {
            let state = if found.issue.gone { "archived or deleted" } else { &found.issue.state.name };
            return Err(found.named(Error::new(Code::Conflict, format!("It is {state}.")).hint("Reopen it in Linear.")));
        }
        let link = IssueLink { own_limits: given != Given::default(), ..found.link(api) };
        let contract = found.contract(journal, found.read()?, given)?;
        match before {
            Some(same) if is_imported_proposal(&same) && same.contract == contract => found.refresh(batch, api, same),
            before => found.propose(batch, link, contract, before),
        }
    })
}

/// On news of the issue. Unless `proposes`, it makes no item for an issue that has no proposal here.
pub fn hear(journal: &Journal, api: &Api, found: &Found, proposes: bool) -> Result<()> {
    journal.write(|batch| {
        let before = journal.item_of_issue(&found.issue.id)?;
        let link = before.as_ref().and_then(|item| item.issue.clone());
        let is_edited =
            link.as_ref().is_some_and(|link| link.imported.as_ref().is_some_and(|it| *it != found.digest()));
        let is_wanted = match &before {
            Some(item) if is_imported_proposal(item) && found.is_closed() => {
                found.refresh(batch, api, item.clone())?;
                let reason = format!("{} was closed in Linear.", found.issue.key);
                return batch.push(&item.id, LINEAR, Event::Rejected { reason }).map(drop);
            }
            _ if found.is_closed() => false,
            Some(item) if is_imported_proposal(item) => is_edited && link.is_some_and(|it| !it.own_limits),
            // What the owner has turned down comes back only with other words, or by being reopened.
            Some(item) => {
                proposes && item.rejection.is_some() && (is_edited || link.is_some_and(|it| it.state.is_closed()))
            }
            None => proposes,
        };
        let proposal = before.clone().filter(is_imported_proposal);
        let read = is_wanted.then(|| found.read()).transpose()?.filter(|it| it.spec.is_some() || proposal.is_some());
        let Some(read) = read else {
            return before.into_iter().try_for_each(|item| found.refresh(batch, api, item).map(drop));
        };
        let (has_block, contract) = (read.spec.is_some(), found.contract(journal, read, Given::default())?);
        match proposal.filter(|it| !has_block && it.contract.boundary != contract.boundary) {
            Some(item) => {
                let reason = format!("{} has no block any more.", found.issue.key);
                batch.push(&item.id, LINEAR, Event::Rejected { reason }).map(drop)
            }
            None => found.propose(batch, found.link(api), contract, before).map(drop),
        }
    })
}
