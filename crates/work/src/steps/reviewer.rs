//! A reviewer's steps: a checkout of the exact commit, and then its verdict.

use palfrey_protocol::steps::{Report, Turned};
use palfrey_protocol::{Code, Error, Result, Verdict, WorkItem, WorkRole};
use palfrey_rules::policy::steers_agents;
use palfrey_rules::{REVIEWER, lifecycle};

use super::Step;
use crate::checkout::selection;
use crate::git::joined;
use crate::repo::spelled;
use crate::{items, remove_checkout, words};

impl Step<'_> {
    fn reviewed_item(&self) -> Result<WorkItem> {
        self.journal
            .item(self.job.item.as_ref().ok_or_else(|| Error::new(Code::Internal, "A reviewer has no work item."))?)
    }

    pub fn prepare_reviewer(&self) -> Result<()> {
        let item = self.reviewed_item()?;
        let attempt = item.attempt.as_ref().filter(|_| lifecycle::is_reviewable(&item));
        let attempt = attempt.ok_or_else(|| lifecycle::not_now(&item, "it has no checked commit to review"))?;
        let selection = selection(&item.contract);
        self.checkout.lay_out(&attempt.base, &attempt.commit, &selection)?;

        // Otherwise the builder would get to write the reviewer's hooks and instructions.
        let changed = self.checkout.objects.deltas(&attempt.base, &attempt.commit)?.into_iter().map(|delta| delta.path);
        let steering: Vec<_> = changed.filter(|path| steers_agents(&spelled(path))).collect();
        if !steering.is_empty() {
            let restore =
                ["restore", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul", "--source", &attempt.base];
            self.checkout.git(&restore).input(joined(steering)).run()?;
        }
        self.save(&attempt.commit)?;
        self.ready(words::reviewers_brief(&attempt.commit), selection.is_none())
    }

    pub fn record_review(&self, turned: Turned) -> Result<()> {
        let (commit, before) = (self.notes::<String>()?, self.reviewed_item()?);
        remove_checkout(&self.job.site, &self.job.run)?;
        let has_spoken =
            before.review.as_ref().is_some_and(|review| review.reviewer.run.as_ref() == Some(&self.job.run));
        match turned.opinion.clone() {
            _ if !lifecycle::is_reviewable(&before)
                || before.attempt.as_ref().is_none_or(|attempt| attempt.commit != commit) =>
            {
                self.say(Some(&before), "The work has moved on, so this review was not recorded.", None);
            }
            None if has_spoken => {}
            None => {
                return Err(Error::new(Code::Conflict, "The reviewer ended without a verdict.")
                    .hint("Ask it to call the `review` tool, or start the review again."));
            }
            Some(opinion) => {
                let verdict = opinion.verdict;
                let item = items::review(
                    self.journal,
                    &before.id,
                    self.party_after(REVIEWER, &turned)?,
                    opinion,
                    Some(&commit),
                )?;
                let revisions = item
                    .base
                    .iter()
                    .try_fold(0, |_, base| self.checkout.objects.policy(&base.commit).map(|it| it.revisions))?;
                let goes_back = verdict == Verdict::ChangesRequested && item.run.is_some() && item.round < revisions;
                let next = match verdict {
                    Verdict::AcceptReady => "It waits for your approval.",
                    _ if goes_back => "It goes back to the builder.",
                    _ => "It is blocked until you decide.",
                };
                let handover = goes_back.then(|| (WorkRole::Builder, words::to_builder(self.journal, &item, false)));
                self.say(
                    Some(&item),
                    format!("The verdict on work item {} is {}. {next}", item.id, verdict.name()),
                    handover,
                );
            }
        }
        (self.report)(Report::Judged { blocked: None });
        Ok(())
    }
}
