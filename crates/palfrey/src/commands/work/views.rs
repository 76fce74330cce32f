//! `queue`, `detail`, `state`, `scope`, `history` and `validate`. They grant nothing.

use palfrey_protocol::rpc::{Page, page_limit};
use palfrey_protocol::{CheckOutcome, Error, Result, WorkFilter, WorkId, WorkSummary, WorkView};
use palfrey_rules::approval::presented_together;
use palfrey_work::audit::{self, Report};
use palfrey_work::caller::require_owner;
use palfrey_work::{Journal, Repo, everywhere, items};
use serde_json::{Map, json};

use super::{answers, find, folder, here, notice, repo};
use crate::args::Paging;
use crate::commands::site;
use crate::render::text::{block, line, when};
use crate::render::{self, BAD, DIM, Exit, GOOD, Out, WARN, describe, print, print_json, tell};

fn table(out: Out, page: &Page<WorkSummary>, empty: &str) -> Result<Exit> {
    out.list(page, empty, ["ITEM", "STATE", "RISK", "PRIORITY", "TITLE"], |item| {
        let state = if item.to_land { "completed, to land" } else { item.state.name() };
        [
            item.id.to_string(),
            state.to_owned(),
            format!("{:?}", item.risk),
            item.priority.to_string(),
            item.title.clone(),
        ]
    })
}

/// Outside a repository, it lists every repository's items.
pub fn queue(out: Out, closed: bool, Paging { cursor, limit }: Paging) -> Result<Exit> {
    let (site, filter) = (site()?.paths.site(), if closed { WorkFilter::Closed } else { WorkFilter::Open });
    let page = match Repo::find(&folder()?)? {
        Some(repo) => Journal::open(&site, repo)?.list(filter, cursor.as_deref(), limit)?,
        None => {
            let all = everywhere::list(&site, filter, cursor.as_deref(), limit)?;
            all.faults.iter().for_each(|fault| tell(&describe(fault)));
            all.page
        }
    };
    table(
        out,
        &page,
        if closed { "No closed work items." } else { "No open work items. `palfrey work add TITLE` makes one." },
    )
}

pub fn inbox(out: Out, Paging { cursor, limit }: Paging) -> Result<Exit> {
    let journal = here()?;
    let mut page = journal.list(WorkFilter::Batchable, cursor.as_deref(), limit)?;
    let mut views =
        page.items.iter().map(|item| items::view(&journal, journal.item(&item.id)?)).collect::<Result<Vec<_>>>()?;
    views.retain(|view| view.batchable);
    page.items.retain(|item| views.iter().any(|view| view.item.id == item.id));
    let ids = views.iter().map(|view| view.item.id.0.as_str()).collect::<Vec<_>>().join(" ");
    let command = (!views.is_empty()).then(|| format!("palfrey approve {ids}"));
    if out.json {
        let presented = command
            .as_ref()
            .map(|_| presented_together(views.iter().filter_map(|view| view.presented.clone()).collect()));
        return print_json(&json!({ "items": views, "next": page.next, "presented": presented, "command": command }))
            .and(Ok(Exit::Done));
    }
    table(out, &page, "Nothing waits for an approval that can be batched.")?;
    command
        .iter()
        .try_for_each(|command| print(&format!("{DIM}Read them and approve: {command}{DIM:#}\n")))
        .and(Ok(Exit::Done))
}

/// Prints all that an approval binds.
pub fn present(journal: &Journal, view: &WorkView) -> Result<()> {
    print(&render::work::details(view))?;
    let Some(attempt) = &view.item.attempt else { return Ok(()) };
    render::diff::print(|cursor| items::diff(journal, &view.item, &attempt.commit, cursor))
}

pub fn detail(out: Out, id: &str, with_diff: bool) -> Result<Exit> {
    let (journal, item) = find(id)?;
    let shown = answers::detail(&journal, item)?;
    if out.json {
        return print_json(&if with_diff { shown.with_diff(&journal, None)? } else { shown }).and(Ok(Exit::Done));
    }
    let view = shown.view;
    if with_diff { present(&journal, &view) } else { print(&render::work::details(&view)) }?;
    for check in
        view.item.attempt.iter().flat_map(|attempt| &attempt.checks).filter(|it| it.outcome != CheckOutcome::Passed)
    {
        print(&format!(
            "{DIM}$ {}{DIM:#}\n{}\n",
            line(&check.command),
            render::work::ending(&journal.output(&check.output)?)
        ))?;
    }
    print(&render::work::standing(&view)).and(Ok(Exit::Done))
}

pub fn state(out: Out) -> Result<Exit> {
    let journal = here()?;
    let (counts, waiting) = (items::counts(&journal)?, journal.list(WorkFilter::Waiting, None, Some(5))?.items);
    let named: Map<_, _> = counts.iter().map(|(state, count)| (state.name().to_owned(), json!(count))).collect();
    out.show(&json!({ "project": journal.repo.project(), "counts": named, "waiting": waiting }), |_| {
        let counted: Vec<_> = counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(state, count)| (state.name(), count.to_string()))
            .collect();
        let first = waiting.iter().map(|item| {
            format!("{WARN}Needs you:{WARN:#} {} {} ({})\n", item.id, line(&item.title), item.state.name())
        });
        if counted.is_empty() {
            "No work items.\n".into()
        } else {
            render::fields(&counted) + &String::from_iter(first)
        }
    })
}

pub fn scope(out: Out, id: &str, typed: &[String]) -> Result<Exit> {
    let (journal, item) = find(id)?;
    let judged = items::scope(&journal, &item, typed)?;
    let (paths, breaches): (Vec<_>, Vec<_>) = judged.into_iter().unzip();
    let breaches: Vec<_> = breaches.into_iter().flatten().collect();
    let value = json!({ "id": item.id, "state": item.state, "allowed": breaches.is_empty(), "paths": paths, "breaches": breaches });
    out.show(&value, |_| match breaches.is_empty() {
        true => format!("{GOOD}Inside the boundary:{GOOD:#} {}\n", line(&paths.join(", "))),
        false => render::work::breaches(&item, &breaches),
    })?;
    Ok(if breaches.is_empty() { Exit::Done } else { Exit::Failed })
}

fn conclude(out: Out, report: &Report, mut value: serde_json::Value) -> Result<Exit> {
    if let Some(first) = report.problems.first() {
        value["error"] = json!(first);
    }
    out.show(&value, |_| {
        let notes = report.notes.iter().map(|note| format!("{WARN}note:{WARN:#} {}\n", block(note)));
        let verdict = match (report.ok, report.records) {
            (false, _) => format!("{BAD}Not valid.{BAD:#}\n"),
            (true, 0) => "This repository has no journal yet.\n".to_owned(),
            (true, records) => {
                format!("{GOOD}Valid.{GOOD:#} The journal's {records} records are signed, chained and anchored.\n")
            }
        };
        notes.chain([verdict]).chain(report.problems.iter().map(describe)).collect()
    })?;
    Ok(if report.ok { Exit::Done } else { Exit::Failed })
}

pub fn history(out: Out, id: Option<String>, Paging { cursor, limit }: Paging) -> Result<Exit> {
    let report = audit::history(&site()?.paths.site(), repo()?)?;
    let id = id.filter(|_| report.ok).map(|id| super::item_in(&here()?, &id)).transpose()?.map(|item| item.id);
    let below = cursor.map_or(Ok(u64::MAX), |cursor| cursor.parse()).map_err(|_| Error::bad_cursor())?;
    let mut wanted =
        report.sound.iter().rev().filter(|record| record.seq < below && (id.is_none() || record.item == id));
    let items: Vec<_> = wanted.by_ref().take(page_limit(limit)?).map(render::work::record).collect();
    let page = Page { next: wanted.next().and(items.last()).map(|last| last.seq.to_string()), items };
    if !out.json && !page.items.is_empty() {
        out.list(&page, "", ["#", "WHEN", "ACTOR", "ITEM", "EVENT"], |row| {
            let item = row.item.as_ref().map(WorkId::to_string).unwrap_or_default();
            [row.seq.to_string(), when(row.at), row.actor.clone(), item, format!("{} {}", row.event, row.detail)]
        })?;
    }
    let mut value = json!(report);
    (value["items"], value["next"]) = (json!(page.items), json!(page.next));
    conclude(out, &report, value)
}

pub fn validate(out: Out) -> Result<Exit> {
    let report = audit::validate(&site()?.paths.site(), repo()?)?;
    conclude(out, &report, json!(report))
}

pub fn recover(out: Out, restore: bool, actor: Option<&str>) -> Result<Exit> {
    require_owner(actor, "recover the journal")?;
    let site = site()?.paths.site();
    let kept = if restore { audit::restore(&site, repo()?) } else { audit::accept(&site, repo()?) }?;
    let mut report = audit::history(&site, repo()?)?;
    report.notes.extend(kept.map(|path| format!("What was replaced is kept in {}.", path.display())));
    notice();
    conclude(out, &report, json!(report))
}
