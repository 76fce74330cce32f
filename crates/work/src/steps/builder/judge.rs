//! After a builder's turn: committing, judging and checking what it did.

use palfrey_disk::{new_id, remove_tree};
use palfrey_protocol::limits::{CHANGED_FILES, LISTED_ENTRIES, RECORDED_TEXT_BYTES};
use palfrey_protocol::steps::{Report, Turned};
use palfrey_protocol::tools::Unfinished;
use palfrey_protocol::{
    Attempt, Base, BlockerKind, BreachKind, Code, Contract, Error, Result, Time, WorkId, WorkItem, WorkRole, WorkState,
    clip,
};
use palfrey_rules::boundary::{Boundary, breach, distinct};
use palfrey_rules::record::Event;
use palfrey_rules::{BUILDER, contract, lifecycle, outcome, path};

use super::{Laid, Notes};
use crate::checkout::{Selection, Snapshot};
use crate::steps::{Step, review_request};
use crate::{checks, words};

/// How many of the owner's later messages a reviewer is shown.
const ASKED: usize = 20;

impl Step<'_> {
    pub fn judge_builder(&self, turned: Turned) -> Result<()> {
        let mut notes: Notes = self.notes()?;
        let fresh = turned.messages.iter().skip(notes.heard).filter(|message| !words::is_ours(message));
        notes.asked.extend(fresh.cloned());
        notes.heard = turned.messages.len();
        let known = notes.item.as_ref().map(|id| self.journal.item(id)).transpose()?;
        if let Some(closed) = known.as_ref().filter(|item| lifecycle::is_closed(item)) {
            self.say(
                known.as_ref(),
                format!("Work item {} was closed meanwhile, so nothing was recorded.", closed.id),
                None,
            );
            (self.report)(Report::Judged { blocked: None });
            return Ok(());
        }
        let lost = || Error::new(Code::Internal, "The checkout was never finished.");
        let contract = known.as_ref().map(|item| item.contract.clone()).or(notes.draft.clone()).ok_or_else(lost)?;
        let Laid { base, at, selection, prepared } = notes.laid.as_mut().ok_or_else(lost)?;
        let boundary = Boundary::of(&contract, &base.protected);
        let snapshot = self.checkout.snapshot(&base.commit, selection, &boundary, prepared)?;
        if !snapshot.left_out.is_empty() {
            let text = format!("Left out, because git ignores them: {}.", words::listed(&snapshot.left_out));
            self.say(known.as_ref(), text, None);
        }
        let needs = turned.unfinished.needs.iter().filter_map(|typed| path::clean(typed, "").ok());
        let needs: Vec<_> = needs.filter(|path| boundary.refuses(path).is_some()).take(LISTED_ENTRIES).collect();

        let standing =
            known.as_ref().and_then(|item| item.attempt.as_ref()).map_or(&base.commit, |attempt| &attempt.commit);
        let is_unchanged = snapshot.breaches.is_empty()
            && needs.is_empty()
            && self.checkout.objects.tree_of(standing)? == snapshot.tree;
        let (base, selection, at) = (base.clone(), selection.clone(), *at);
        let item = match known {
            None if is_unchanged && !snapshot.left_out.is_empty() => {
                self.save(&notes)?;
                let kept = self.checkout.tree.display();
                self.say(None, format!("Nothing else changed, so there is no work item. Those are in {kept}."), None);
                (self.report)(Report::Judged { blocked: None });
                return Ok(());
            }
            None if is_unchanged => {
                notes.laid = None;
                self.save(&notes)?;
                remove_tree(&self.job.site.checkouts(&self.job.run))?;
                self.say(None, "Nothing changed, so there is no work item.", None);
                (self.report)(Report::Judged { blocked: None });
                return Ok(());
            }
            Some(item) if is_unchanged && item.attempt.is_some() => {
                self.save(&Notes { unjudged: false, ..notes })?;
                self.checkout.rest_at(&base.commit, standing_commit(&item), &selection)?;
                return self.conclude(
                    &self.journal.record(&item.id, BUILDER, Event::Released { blocker: None, untouched: false })?,
                    false,
                );
            }
            Some(item) => item,
            None => self.make_item(contract, &mut notes, &base, at)?,
        };
        // A new conversation's first message starts with the goal.
        let task = words::task(&item.contract);
        let since = notes.asked.iter().map(|message| message.strip_prefix(&task).unwrap_or(message).trim());
        notes.asked = since.filter(|rest| !rest.is_empty() && !words::is_ours(rest)).map(str::to_owned).collect();
        notes.asked.drain(..notes.asked.len().saturating_sub(ASKED));
        self.save(&notes)?;
        let turned = Turned { unfinished: Unfinished { needs, ..turned.unfinished }, ..turned };
        let recorded = self.put_forward(&item, &base, &selection, snapshot, turned)?;
        self.save(&Notes { unjudged: false, ..notes })?;
        self.conclude(&recorded, true)
    }

    /// Makes the item of a run that began as a plain prompt. Its goal is all that the owner has asked for.
    fn make_item(&self, draft: Contract, notes: &mut Notes, base: &Base, at: Time) -> Result<WorkItem> {
        let is_first = self.job.item.is_none() && notes.heard == 1;
        let title =
            notes.asked.last().filter(|_| !is_first).map_or(self.job.title.clone(), |last| contract::title_of(last));
        let goal = Some(std::mem::take(&mut notes.asked).join("\n\n")).filter(|goal| !goal.is_empty());
        let contract =
            Box::new(Contract { goal: goal.unwrap_or_else(|| title.clone()), title, title_was_typed: false, ..draft });
        let id = WorkId(new_id()?);
        (notes.item, notes.draft) = (Some(id.clone()), None);
        let item = self.journal.write(|batch| {
            batch.push(&id, &self.job.asked_by, Event::Added { contract, adopted: true })?;
            batch.push(&id, BUILDER, self.started(base, at))
        })?;
        self.say(Some(&item), format!("This is now work item {id}."), None);
        Ok(item)
    }

    /// Commits the tree on the base, whatever commits the agent made, so that nothing but its last state can land.
    fn put_forward(
        &self,
        item: &WorkItem,
        base: &Base,
        selection: &Selection,
        Snapshot { tree, breaches: mut hidden, left_out }: Snapshot,
        turned: Turned,
    ) -> Result<WorkItem> {
        let (objects, boundary) = (self.checkout.objects, Boundary::of(&item.contract, &base.protected));
        let message =
            format!("{}\n\nPalfrey-Work: {}\nPalfrey-Agent: {}\n", item.contract.title, item.id, self.job.agent);
        let commit = objects.commit(&tree, &[&base.commit], &message)?;
        self.journal.repo.keep(&item.id, &commit)?;
        self.checkout.rest_at(&base.commit, &commit, selection)?;

        let mut changes: Vec<_> =
            objects.deltas(&base.commit, &commit)?.iter().map(|delta| delta.change(&boundary)).collect();
        let marked = objects.with_conflict_markers(&base.commit, &commit)?;
        hidden.extend(marked.iter().map(|path| breach(BreachKind::Unfit, path, "still has conflict markers")));
        let mut breaches = distinct(boundary.judge(&changes, &[]).into_iter().chain(hidden));
        if breaches.is_empty() && !changes.is_empty() {
            breaches = distinct(boundary.unmet_intents(&changes));
        }
        changes.truncate(CHANGED_FILES);
        let confine = || Ok(self.job.confinement.clone());
        let checks = match breaches.is_empty() && !changes.is_empty() && !turned.gave_up {
            true => checks::run_all(
                self.journal,
                &commit,
                &objects.policy(&base.commit)?,
                &item.contract,
                &confine,
                self.report,
            )?,
            false => vec![],
        };
        let clipped = |text: &String| clip(text, RECORDED_TEXT_BYTES).to_owned();
        let attempt = Attempt {
            builder: self.party_after(BUILDER, &turned)?,
            started_at: item.lease.as_ref().map_or_else(Time::now, |lease| lease.taken_at),
            ended_at: Time::now(),
            base: base.commit.clone(),
            commits: vec![commit.clone()],
            commit,
            changes,
            breaches,
            checks,
            summary: clipped(&turned.result),
            not_done: turned.unfinished.not_done.iter().take(LISTED_ENTRIES).map(clipped).collect(),
            needs: turned.unfinished.needs,
            left_out,
            apart: true,
        };
        self.journal.write(|batch| {
            // The owner may have widened it meanwhile, which can only take it off the R1 shortcut.
            let now = batch.item(&item.id)?;
            batch.push(&item.id, BUILDER, outcome::of_attempt(&now, attempt, turned.gave_up))
        })
    }

    fn conclude(&self, item: &WorkItem, has_changed: bool) -> Result<()> {
        let revisions = item
            .base
            .iter()
            .try_fold(0, |_, base| self.checkout.objects.policy(&base.commit).map(|it| it.revisions))?;
        let files = item.attempt.as_ref().map_or(0, |attempt| attempt.changes.len());
        let checked = match item.attempt.as_ref().map_or(0, |attempt| attempt.checks.len()) {
            0 => "The project has no checks.",
            _ => "The checks passed.",
        };
        let done = match has_changed {
            true => {
                format!("{files} {} changed, inside the boundary. {checked}", if files == 1 { "file" } else { "files" })
            }
            false => "Nothing changed this turn.".to_owned(),
        };
        let (text, handover) = match (&item.blocker, item.state) {
            (Some(blocker), _) if blocker.kind == BlockerKind::Checks && item.round < revisions => (
                format!("{} It goes back to the builder.", blocker.reason),
                Some((WorkRole::Builder, words::to_builder(self.journal, item, false))),
            ),
            (Some(_), _) => (
                format!("Work item {} is blocked. The work is kept in {}.", item.id, self.checkout.tree.display()),
                None,
            ),
            (None, WorkState::ReviewRequired) => (
                format!("{done} It goes to the reviewer."),
                Some((WorkRole::Reviewer, review_request(&self.job.site, item)?)),
            ),
            (None, WorkState::Completed) => (format!("{done} Work item {} is completed, and can land.", item.id), None),
            (None, _) => (format!("{done} Work item {} waits for your approval.", item.id), None),
        };
        self.say(Some(item), text, handover);
        (self.report)(Report::Judged { blocked: item.blocker.as_ref().map(|blocker| blocker.reason.clone()) });
        Ok(())
    }
}

fn standing_commit(item: &WorkItem) -> &str {
    item.attempt.as_ref().map_or("", |attempt| &attempt.commit)
}
