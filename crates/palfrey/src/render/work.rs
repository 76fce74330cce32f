//! Work items in words: what each is, how it was judged, and what the owner can do next.

use std::collections::BTreeSet;

use palfrey_protocol::steps::Report;
use palfrey_protocol::{
    Attempt, BlockerKind, Breach, BreachKind, CheckOutcome, CheckResult, IssueLink, Party, PathChange, PlanState,
    SandboxKind, Time, WorkId, WorkItem, WorkState, WorkView,
};
use palfrey_rules::boundary::{Boundary, describe};
use palfrey_rules::lifecycle::{blocked_by, is_in_tree};
use palfrey_rules::record::{Event, Record};
use palfrey_rules::short;
use serde::Serialize;

use super::diff::kinds;
use super::text::{block, brief, line, when};
use super::{BAD, BOLD, DIM, GOOD, Out, WARN, fields, tell};

const LISTED: usize = 30;

fn issue(issue: &IssueLink) -> String {
    let edited = if issue.edited { ", edited since it was imported" } else { "" };
    format!("{} ({}{edited}) {}", issue.key, issue.state.name, issue.url)
}

pub fn contract(WorkView { item, .. }: &WorkView) -> String {
    let contract = &item.contract;
    let limits = [
        ("Title", contract.title.clone()),
        ("Issue", item.issue.as_ref().map(issue).unwrap_or_default()),
        ("Risk", format!("{:?}", contract.risk)),
        ("Boundary", describe(&contract.boundary)),
        ("Sources", contract.sources.join(", ")),
        ("May", contract.allowed_actions.join(", ")),
        ("Must not", contract.forbidden_actions.join(", ")),
        ("Depends on", contract.depends_on.iter().map(WorkId::to_string).collect::<Vec<_>>().join(", ")),
        ("Added by", if item.added_by == palfrey_rules::OWNER { String::new() } else { item.added_by.clone() }),
    ];
    fields(&Vec::from_iter(limits.into_iter().chain(contract.checks.iter().map(|check| ("Own check", check.clone())))))
}

/// Text of an agent's or an issue's, set in so that it can't pass for Palfrey's own.
pub fn quoted(text: &str) -> String {
    block(text.trim_end()).lines().map(|text| format!("  {DIM}│{DIM:#} {text}\n")).collect()
}

fn party(party: &Party) -> String {
    let cli = party.agent.iter().chain(&party.agent_version).cloned().collect::<Vec<_>>().join(" ");
    let run = party.run.as_ref().map(|run| format!("run {run}"));
    let unsandboxed = (party.sandbox == Some(SandboxKind::None)).then(|| "UNSANDBOXED".to_owned());
    let about = Some(cli)
        .filter(|cli| !cli.is_empty())
        .into_iter()
        .chain(run)
        .chain(unsandboxed)
        .collect::<Vec<_>>()
        .join(", ");
    line(&if about.is_empty() { party.actor.clone() } else { format!("{} ({about})", party.actor) })
}

pub fn changes(changes: &[PathChange]) -> String {
    let one = |change: &PathChange| {
        let protected = if change.protected { format!(" {WARN}protected{WARN:#}") } else { String::new() };
        format!("  {} {DIM}({}){DIM:#}{protected}\n", line(&change.path), kinds(change.before, change.after))
    };
    // No protected file is left off the list.
    let listed = changes
        .iter()
        .enumerate()
        .filter(|(at, change)| *at < LISTED || change.protected)
        .map(|(_, change)| one(change));
    listed.chain((changes.len() > LISTED).then(|| format!("  {DIM}{} files in all{DIM:#}\n", changes.len()))).collect()
}

fn check(check: &CheckResult) -> String {
    let (style, outcome) = match check.outcome {
        CheckOutcome::Passed => (GOOD, "passed"),
        CheckOutcome::Failed => (BAD, "failed"),
        CheckOutcome::TimedOut => (BAD, "timed out"),
    };
    let unsandboxed = if check.sandbox == SandboxKind::None { ", UNSANDBOXED" } else { "" };
    format!(
        "  {style}{outcome}{style:#} {} {DIM}({:.1} s{unsandboxed}){DIM:#}\n",
        line(&check.command),
        check.millis as f64 / 1000.0
    )
}

fn attempt(attempt: &Attempt) -> String {
    let (commit, base) = (short(&attempt.commit), short(&attempt.base));
    let mut text = format!(
        "\n{BOLD}Commit {commit}{BOLD:#} on {base}, by {}\n{}",
        party(&attempt.builder),
        quoted(&attempt.summary)
    );
    text += &changes(&attempt.changes);
    text.extend(attempt.not_done.iter().map(|undone| format!("  {WARN}Not done:{WARN:#} {}\n", line(undone))));
    text.extend(attempt.needs.iter().map(|path| format!("  {WARN}It would need:{WARN:#} {}\n", line(path))));
    if !attempt.left_out.is_empty() {
        text += &format!(
            "  {DIM}Left out, because git ignores them: {}{DIM:#}\n",
            brief(&attempt.left_out.join(", "), 400)
        );
    }
    let none = if attempt.breaches.is_empty() { "  None ran.\n" } else { "  None ran, because of the boundary.\n" };
    let checks: String = attempt.checks.iter().map(check).collect();
    text + &format!("\n{BOLD}Checks{BOLD:#}\n{}", if checks.is_empty() { none } else { &checks })
}

pub fn details(view: &WorkView) -> String {
    let item = &view.item;
    let mut text = format!("{BOLD}Work item {}{BOLD:#} in {}\n", item.id, line(&view.project.display().to_string()));
    let goal = Some(&item.contract.goal).filter(|goal| **goal != item.contract.title);
    let goal = goal.map(|goal| format!("\n{BOLD}Goal{BOLD:#}\n{}", quoted(goal))).unwrap_or_default();
    // An issue's text, however long, must not push its limits off the screen.
    text += &if view.proposal.is_some() { goal + "\n" + &contract(view) } else { contract(view) + &goal };
    if !item.earlier.is_empty() {
        text += &format!("\n{BOLD}Earlier attempts{BOLD:#}\n");
        for earlier in &item.earlier {
            let why =
                earlier.blocker.as_ref().map_or("It was revised.".to_owned(), |blocker| brief(&blocker.reason, 120));
            text += &format!("  {} {DIM}{}{DIM:#} {why}\n", short(&earlier.commit), when(earlier.ended_at));
        }
    }
    text.extend(item.attempt.iter().map(attempt));
    if let Some(review) = &item.review {
        let opinion = &review.opinion;
        text += &format!(
            "\n{BOLD}Review: {}{BOLD:#}, by {}\n{}",
            opinion.verdict.name(),
            party(&review.reviewer),
            quoted(&opinion.summary)
        );
        text.extend(
            opinion
                .findings
                .iter()
                .map(|finding| format!("  {WARN}{:?}:{WARN:#} {}\n", finding.severity, line(&finding.summary))),
        );
    }
    if let Some(completion) = &item.completion {
        let how = completion.approval.as_ref().map_or("on its checks alone".to_owned(), |approval| {
            approval.client.as_ref().map_or("by the owner, at the terminal".to_owned(), |client| {
                format!("by the owner, on {}client {client}", if approval.paired { "paired " } else { "" })
            })
        });
        text += &format!("\n{BOLD}Completed{BOLD:#} {how}, {}\n", when(completion.at));
    }
    text + "\n"
}

/// What changed, and what was allowed.
pub fn breaches(item: &WorkItem, breaches: &[Breach]) -> String {
    let listed = breaches
        .iter()
        .take(LISTED)
        .map(|breach| format!("  {BAD}✗{BAD:#} {} {}\n", line(&breach.path), line(&breach.reason)));
    let more = (breaches.len() > LISTED).then(|| "  and more\n".to_owned());
    format!("{}  Allowed: {}\n", String::from_iter(listed.chain(more)), line(&describe(&item.contract.boundary)))
}

/// None once the owner has widened the boundary.
fn standing_breaches(item: &WorkItem) -> &[Breach] {
    item.attempt.as_ref().filter(|_| blocked_by(item) == Some(BlockerKind::Boundary)).map_or(&[], |it| &it.breaches)
}

/// The command that would allow what the attempt was refused, or says it needs.
fn widening(view: &WorkView) -> Option<String> {
    let attempt = view.item.attempt.as_ref()?;
    // In full, since the command may be run in any folder.
    let write = |path: &String| {
        Some(format!(" --write {}", shlex::try_quote(&view.project.join(path).to_string_lossy()).ok()?))
    };
    let boundary = Boundary::of(&view.item.contract, view.item.base.as_ref().map_or(&[], |base| &base.protected));
    let write = |path: &String| boundary.refuses(path).and_then(|_| write(path));
    let flags = standing_breaches(&view.item).iter().filter_map(|breach| match breach.kind {
        BreachKind::Outside | BreachKind::Protected => write(&breach.path),
        BreachKind::Symlink => Some(" --allow-action symlink".into()),
        BreachKind::Submodule => Some(" --allow-action submodule".into()),
        _ => None,
    });
    let flags = BTreeSet::from_iter(flags.chain(attempt.needs.iter().filter_map(write)));
    let flags: String = flags.into_iter().take(5).collect();
    (!flags.is_empty()).then(|| format!("palfrey work widen {}{}", view.item.id, line(&flags)))
}

/// The item's state, and the commands that move it on.
pub fn standing(view: &WorkView) -> String {
    let item = &view.item;
    let style = match item.state {
        WorkState::Completed => GOOD,
        WorkState::Blocked | WorkState::Rejected => BAD,
        WorkState::Ready | WorkState::InProgress => BOLD,
        _ => WARN,
    };
    let mut text = format!("{style}Work item {}: {}{style:#}\n", item.id, item.state.name());
    let breached = standing_breaches(item);
    match &item.blocker {
        _ if item.state == WorkState::Rejected => {}
        Some(blocker) if blocker.kind == BlockerKind::Boundary => text += &breaches(item, breached),
        Some(blocker) => {
            text.extend([&blocker.reason].into_iter().chain(&blocker.next_action).map(|words| quoted(words)))
        }
        None => {}
    }
    text.extend(view.stale.iter().map(|why| format!("It is stale. {}\n", line(why))));
    if item.state == WorkState::Rejected && item.attempt.is_some() && is_in_tree(item) {
        text += "Its commits are still on the branch where the agent made them.\n";
    }
    text.extend(view.waiting_on.iter().map(|id| format!("It waits for {id}.\n")));
    text.extend(
        item.landing
            .iter()
            .map(|landing| format!("It is on {}, at {}.\n", line(&landing.branch), short(&landing.commit))),
    );
    text.extend(item.plans.iter().map(super::plan::row));
    if item.plans.iter().any(|plan| plan.state == PlanState::Planned) {
        text +=
            &format!("{DIM}To read and send those that are planned: palfrey integration approve {}{DIM:#}\n", item.id);
    }
    if item.state == WorkState::Completed && view.next.is_none() {
        text += &format!("{DIM}Its proof: palfrey proof export {} --signed --output FILE{DIM:#}\n", item.id);
    }
    if let Some(next) = &view.next.as_deref().map(crate::on::advice) {
        let first = match (breached.is_empty(), is_in_tree(item)) {
            (true, _) => "Next",
            (false, true) => "Once those are undone, and out of every commit",
            (false, false) => "Have the builder undo those",
        };
        text += &format!("{DIM}{first}: {next}{DIM:#}\n");
        text.extend(
            view.proposal.iter().map(|digest| format!("{DIM}With no terminal, add: --presented {digest}{DIM:#}\n")),
        );
        text.extend(widening(view).map(|command| format!("{DIM}Or the owner can allow more: {command}{DIM:#}\n")));
        if blocked_by(item) == Some(BlockerKind::Checks) && !is_in_tree(item) {
            text += &format!("{DIM}If the check itself is wrong, commit a mended palfrey.toml first.{DIM:#}\n");
        }
        if let Some(base) = item.base.as_ref().filter(|_| !breached.is_empty() && is_in_tree(item)) {
            text += &format!("{DIM}To make the commits anew: git reset --soft {}{DIM:#}\n", short(&base.commit));
            text += &format!(
                "{DIM}If those are the owner's own changes, they can run: palfrey work excuse {}{DIM:#}\n",
                item.id
            );
        }
    }
    text
}

/// The last lines of a check's output.
pub fn ending(output: &str) -> String {
    let lines: Vec<_> = output.trim_end().lines().collect();
    quoted(&lines[lines.len().saturating_sub(40)..].join("\n"))
}

/// Tells of each setup and check as it runs.
pub fn progress(out: Out) -> impl Fn(Report) {
    move |report| match report {
        _ if out.json => {}
        Report::Began { name, command, .. } => tell(&format!("{DIM}● {name} {}{DIM:#}\n", brief(&command, 160))),
        Report::Ended { ok: false, output, .. } => tell(&ending(&output)),
        _ => {}
    }
}

/// A record of the journal, in short.
#[derive(Serialize)]
pub struct Row {
    pub seq: u64,
    pub at: Time,
    pub actor: String,
    pub item: Option<WorkId>,
    pub event: &'static str,
    pub detail: String,
}

pub fn record(record: &Record) -> Row {
    let why = |blocker: &Option<palfrey_protocol::Blocker>, otherwise: &str| {
        brief(blocker.as_ref().map_or(otherwise, |it| &it.reason), 80)
    };
    let (event, detail) = match &record.event {
        Event::Opened { .. } => ("opened", String::new()),
        Event::Accepted { reason, .. } => ("accepted", reason.clone()),
        Event::Added { contract, adopted } => (if *adopted { "added" } else { "proposed" }, brief(&contract.title, 80)),
        Event::Adopted => ("adopted", String::new()),
        Event::Widened { rules, actions } => {
            ("widened", brief(&format!("{} {}", describe(rules), actions.join(", ")), 80))
        }
        Event::Excused { .. } => ("excused", String::new()),
        Event::Started { base, .. } => ("started", format!("from {}", short(&base.commit))),
        Event::Released { blocker, .. } => ("released", why(blocker, "")),
        Event::Attempted { attempt, completes: true, .. } => ("completed", short(&attempt.commit).to_owned()),
        Event::Attempted { attempt, blocker: None, .. } => ("checked", short(&attempt.commit).to_owned()),
        Event::Attempted { blocker, .. } => ("blocked", why(blocker, "")),
        Event::Reviewed { review, .. } => ("reviewed", review.opinion.verdict.name().to_owned()),
        Event::SentBack { blocker } => ("sent-back", brief(&blocker.reason, 80)),
        Event::Approved { approval } => ("approved", short(&approval.commit).to_owned()),
        Event::Rejected { reason } => ("rejected", brief(reason, 80)),
        Event::Landed { landing } => ("landed", format!("on {}", landing.branch)),
        Event::Linked { issue } => ("linked", brief(&format!("{} ({})", issue.key, issue.state.name), 80)),
        Event::Planned { plan, write } => ("planned", brief(&format!("{plan}: {}", write.effect.headline()), 80)),
        Event::PlanApproved { plan, .. } => ("plan-approved", plan.to_string()),
        Event::PlanStepped { plan, state, note } => {
            (state.name(), brief(&format!("{plan} {}", note.as_deref().unwrap_or_default()), 80))
        }
    };
    Row { seq: record.seq, at: record.at, actor: record.actor.clone(), item: record.item.clone(), event, detail }
}
