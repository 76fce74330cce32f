//! `review`, `approve`, `reject` and `work adopt`.

use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{Code, Error, Finding, Opinion, Result, Severity, WorkItem, WorkState};
use palfrey_rules::{REVIEWER, approval};
use palfrey_work::caller::{party, require_owner};
use palfrey_work::items::{self, Giver};

use super::views::present;
use super::{changed, find, item_in, notice};
use crate::args::work::Review;
use crate::client::Client;
use crate::commands::site;
use crate::prompt;
use crate::render::text::counted;
use crate::render::{self, Exit, Out, print, tell};

pub fn review(out: Out, command: Review, actor: Option<&str>) -> Result<Exit> {
    let Review::Record { id, verdict, summary, finding, commit } = command;
    let (journal, item) = find(&id)?;
    let opinion = Opinion {
        verdict,
        summary: summary.unwrap_or_default(),
        findings: finding.iter().map(|text| read_finding(text)).collect(),
    };
    changed(out, &journal, items::review(&journal, &item.id, party(actor, REVIEWER)?, opinion, commit.as_deref())?)
}

fn read_finding(text: &str) -> Finding {
    let rated = text
        .split_once(':')
        .and_then(|(word, rest)| Some((serde_json::from_value(word.trim().to_lowercase().into()).ok()?, rest)));
    let (severity, summary) = rated.unwrap_or((Severity::Medium, text));
    Finding { severity, summary: summary.trim().to_owned() }
}

/// The digest that was shown when it was approved, or that would be shown now.
fn digest_of(item: &WorkItem) -> String {
    let given =
        item.completion.as_ref().and_then(|it| it.approval.as_ref()).filter(|_| item.state == WorkState::Completed);
    given.map(|approval| approval.presented.clone()).or_else(|| approval::presented(item)).unwrap_or_default()
}

pub fn approve(out: Out, ids: &[String], presented: Option<String>, actor: Option<&str>) -> Result<Exit> {
    require_owner(actor, "approve")?;
    let (journal, first) = find(ids.first().map_or("", String::as_str))?;
    let others = ids.iter().skip(1).map(|id| item_in(&journal, id));
    let mut named = others.chain([Ok(first)]).collect::<Result<Vec<_>>>()?;
    named.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
    named.dedup();
    let due = || {
        let check = |item: &WorkItem| {
            let due = items::check_yes(&journal, &item.id, &digest_of(item), named.len() > 1)?;
            let signed = |due| Ok((items::approval(&journal, &due, digest_of(item), Giver::Local(None))?, due));
            due.map(signed).transpose()
        };
        named.iter().map(check).filter_map(Result::transpose).collect::<Result<Vec<_>>>()
    };
    let (shown, all) = (due()?, named.iter().map(|item| item.id.0.as_str()).collect::<Vec<_>>().join(" "));
    match presented {
        Some(digest)
            if digest
                .trim()
                .eq_ignore_ascii_case(&approval::presented_together(named.iter().map(digest_of).collect())) => {}
        Some(_) => {
            return Err(Error::new(Code::Stale, "Nothing was approved: that digest is not of the work as it is now.")
                .hint(format!("Look at it again: `palfrey approve {all}`")));
        }
        None if shown.is_empty() => {}
        None if !out.can_present() => {
            return Err(Error::new(
                Code::Forbidden,
                "Nothing was approved: there is no terminal to show the diff in and ask.",
            )
            .hint("`palfrey agent handoff ID` shows it, with the digest for --presented."));
        }
        None => {
            shown.iter().try_for_each(|(_, item)| present(&journal, &items::view(&journal, item.clone())?))?;
            let question = if shown.len() > 1 {
                format!("Approve these {} items? [y/N] ", shown.len())
            } else {
                "Approve exactly this? [y/N] ".into()
            };
            if !prompt::confirm(&question)? {
                tell(
                    "Nothing was approved. `palfrey work request-changes ID TEXT` sends it back, and `palfrey reject ID` closes it.\n",
                );
                return Ok(Exit::Failed);
            }
        }
    }
    // The files may have changed while the question stood.
    items::approve(&journal, &Vec::from_iter(due()?.into_iter().map(|(approval, _)| approval)))?;
    notice();
    let views = named.iter().map(|item| items::view(&journal, journal.item(&item.id)?)).collect::<Result<Vec<_>>>()?;
    match &views[..] {
        [only] => out.show(only, render::work::standing),
        _ => out.show(&Page::whole(views), |page| page.items.iter().map(render::work::standing).collect()),
    }
}

pub fn adopt(out: Out, id: &str, mut presented: Option<String>, actor: Option<&str>) -> Result<Exit> {
    require_owner(actor, "adopt a proposal")?;
    let (journal, item) = find(id)?;
    let view = items::view(&journal, item)?;
    if view.proposal.is_some() && presented.is_none() && out.can_present() {
        print(&render::work::details(&view))?;
        let checks = counted(view.item.contract.checks.len() as u64, "check");
        if !prompt::confirm(&format!("Adopt it, with exactly this boundary and {checks} of its own? [y/N] "))? {
            tell(
                "Nothing was adopted. `palfrey linear import KEY --write PATH` proposes it anew, with your boundary.\n",
            );
            return Ok(Exit::Failed);
        }
        presented = view.proposal;
    }
    changed(out, &journal, items::adopt(&journal, &view.item.id, presented.as_deref())?)
}

pub fn reject(out: Out, id: &str, reason: Option<String>, actor: Option<&str>) -> Result<Exit> {
    require_owner(actor, "reject")?;
    let (journal, item) = find(id)?;
    // Only the daemon can end its runs. If that is out of reach, the item is closed all the same.
    if let Ok(Some(mut client)) = Client::if_running(&site()?) {
        let _ = client.call(rpc::RejectWork {
            project: journal.repo.top.clone(),
            id: item.id.clone(),
            reason: reason.clone(),
        });
    }
    changed(out, &journal, items::reject(&journal, &item.id, reason.as_deref())?)
}
