//! `agent`: the loop of an agent that the user runs.

use palfrey_protocol::{Contract, Result, WorkItem, WorkState};
use palfrey_rules::{BUILDER, OWNER};
use palfrey_work::agent::{self, Account};
use palfrey_work::caller::party;
use palfrey_work::{Journal, words};

use super::answers::{self, Brief, Checked, Command, Next};
use super::{changed, find, here};
use crate::args::work::{Agent, Held};
use crate::render::text::{block, line};
use crate::render::{self, BOLD, DIM, Exit, GOOD, Out, WARN, print, print_json};

pub fn dispatch(out: Out, command: Agent, actor: Option<&str>) -> Result<Exit> {
    match command {
        Agent::Next => next(out),
        Agent::Start { id, lease_minutes, dry_run, .. } => {
            out.show(&answers::start(&here()?, id, party(actor, BUILDER)?, lease_minutes, dry_run)?, Brief::render)
        }
        Agent::Brief(held) => {
            let (journal, item) = held_item(held)?;
            out.show(&answers::brief(&journal, item)?, Brief::render)
        }
        Agent::Check(held) => check(out, held, false),
        Agent::Advance { held, dry_run: true, .. } => check(out, held, true),
        Agent::Advance { held, summary, not_done, .. } => advance(out, held, Account { summary, not_done }, actor),
        Agent::Release { held, reason, next_action } => {
            let (journal, item) = held_item(held)?;
            // A person can free any lease, such as that of an agent that crashed.
            let actor = party(actor, OWNER)?.actor;
            changed(out, &journal, agent::release(&journal, &item, &actor, reason.as_deref(), next_action.as_deref())?)
        }
        Agent::Handoff { id } => handoff(out, &id),
    }
}

fn held_item(Held { id }: Held) -> Result<(Journal, WorkItem)> {
    id.map_or_else(|| here().and_then(|journal| agent::held_here(&journal).map(|item| (journal, item))), |id| find(&id))
}

impl Brief {
    fn render(&self) -> String {
        let Contract { title, goal, risk, .. } = &self.contract;
        let goal = if goal == title { String::new() } else { format!("\n{}\n", block(goal.trim_end())) };
        let checks: Vec<_> = self.must_pass.iter().map(|command| (String::new(), command.clone())).collect();
        let limits = block(&words::limits(&self.contract, &self.protected, &checks));
        let blocker = self.blocker.iter().map(|blocker| format!("\nIt came back: {}\n", block(&blocker.reason)));
        let rules = (1..).zip(&self.rules).map(|(number, rule)| format!("{number}. {rule}\n"));
        let warning = self.warning.iter().map(|warning| format!("{WARN}warning:{WARN:#} {warning}\n"));
        let head = format!("{BOLD}Work item {}: {}{BOLD:#} ({risk:?}, {})\n", self.id, line(title), self.state.name());
        format!("{head}{goal}\n{limits}{}\n{}", String::from_iter(blocker), String::from_iter(rules.chain(warning)))
    }
}

fn next(out: Out) -> Result<Exit> {
    out.show(&answers::next(&here()?)?, |next| match next {
        Next::Ready(brief) => format!("{}{DIM}Take it: palfrey agent start {}{DIM:#}\n", brief.render(), brief.id),
        Next::Nothing { .. } => "No work item is ready to start.\n".into(),
    })
}

fn check(out: Out, held: Held, finished: bool) -> Result<Exit> {
    let (journal, item) = held_item(held)?;
    let checked = answers::check(&journal, &item, finished)?;
    out.show(&checked, |Checked { found, must_pass, .. }| {
        if !found.breaches.is_empty() {
            return render::work::breaches(&item, &found.breaches);
        }
        let would_run = must_pass.iter().map(|command| format!("`advance` will run: {}\n", line(command)));
        let verdict =
            if found.ok { format!("{GOOD}Inside the boundary.{GOOD:#}") } else { "Nothing has been committed.".into() };
        format!("{}{verdict}\n{}", render::work::changes(&found.changes), String::from_iter(would_run))
    })?;
    Ok(if checked.found.ok { Exit::Done } else { Exit::Failed })
}

fn advance(out: Out, held: Held, account: Account, actor: Option<&str>) -> Result<Exit> {
    let (journal, item) = held_item(held)?;
    let shown = answers::advance(&journal, &item, party(actor, BUILDER)?, account, &render::work::progress(out))?;
    out.show(&shown, |shown| render::work::standing(&shown.view))?;
    Ok(if shown.view.item.state == WorkState::Blocked { Exit::Failed } else { Exit::Done })
}

fn handoff(out: Out, id: &str) -> Result<Exit> {
    let (journal, item) = find(id)?;
    let shown = answers::handoff(&journal, item)?;
    if out.json {
        return print_json(&shown.with_diff(&journal, None)?).and(Ok(Exit::Done));
    }
    super::views::present(&journal, &shown.view)?;
    let said = shown.commands.iter().map(|Command { actor, command }| match (*actor, shown.view.presented.is_some()) {
        ("owner", true) => format!("For the owner, to approve exactly this:\n  {command}\n"),
        ("owner", false) => format!("It needs an independent review. To have an agent do one:\n  {command}\n"),
        _ => format!("Or, for a reviewer who didn't build it:\n  {command}\n"),
    });
    print(&String::from_iter(said)).and(Ok(Exit::Done))
}
