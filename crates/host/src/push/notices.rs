//! What is worth a push, and in which words.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use palfrey_protocol::{
    About, Alert, AlertKind, Change, Entry, Event, FailureKind, Notice, NoticeKind, PlanState, PlanView, Result, Run,
    Status, TaskId, Time, WorkFilter, WorkState, WorkSummary, clip,
};
use palfrey_store::Store;
use palfrey_work::everywhere;

use crate::Host;

/// The number of the last change that has been taken in.
const CURSOR: &str = "pushed";
/// An owner who is looking reads or answers it in this time, and is then not buzzed as well. A phone must show every
/// push that it gets, so this is the only place to hold one back.
const GRACE: SignedDuration = SignedDuration::from_secs(3);
/// A push has 4 KiB for all of it, as JSON.
const TITLE_BYTES: usize = 150;
const BODY_BYTES: usize = 500;
/// Of one run. The rest are only in the app.
const HOURLY_NOTES: u32 = 12;
const WORK_PAGES: usize = 10;

pub fn new(
    host: &Host,
    kind: NoticeKind,
    subject: String,
    about: About,
    (title, body): (&str, &str),
    at: Time,
) -> Notice {
    let short = |text: &str, most: usize| {
        let words = clip(text, 4 * most).split(|it: char| it.is_whitespace() || it.is_control());
        let text = Vec::from_iter(words.filter(|word| !word.is_empty() && !word.contains("_TASK_"))).join(" ");
        if text.len() > most { format!("{}…", clip(&text, most)) } else { text }
    };
    let (title, body) = (short(title, TITLE_BYTES), short(body, BODY_BYTES));
    Notice { host: host.reach.id.clone(), kind, title, body, subject, about, at }
}

/// Whether its result links to a file that it wrote.
fn has_report(run: &Run) -> bool {
    let targets = run.result.iter().flat_map(|result| result.split("](").skip(1));
    targets.filter_map(|rest| rest.split_once(')')).any(|(target, _)| !target.contains(':') && !target.starts_with('#'))
}

fn of_run(host: &Host, run: &Run) -> Option<Notice> {
    // Where there is a work item, or an alert, that is what is told.
    let is_told = !run.unread || run.planning || run.work.as_ref().is_some_and(|work| work.item.is_some());
    let result = run.result.as_deref().unwrap_or_default();
    let asked;
    let (kind, body) = match &run.status {
        Status::NeedsConfirmation => (NoticeKind::Confirmation, "It starts when you confirm it."),
        Status::NeedsInput { question } => {
            asked = question.plain_text();
            (NoticeKind::NeedsInput, asked.as_str())
        }
        Status::Failed { failure } if run.unread && !run.planning && failure.kind != FailureKind::SignIn => {
            (NoticeKind::Failed, failure.message.as_str())
        }
        Status::Interrupted if run.unread => (NoticeKind::Failed, "It was interrupted."),
        Status::Blocked { reason } if !is_told => (NoticeKind::Blocked, reason.as_str()),
        Status::Succeeded if !is_told => {
            (if has_report(run) { NoticeKind::Report } else { NoticeKind::Finished }, result)
        }
        _ => return None,
    };
    Some(new(
        host,
        kind,
        format!("run {}", run.id),
        About::Run { id: run.id.clone() },
        (&run.title, body),
        run.updated_at,
    ))
}

fn of_item(host: &Host, item: WorkSummary) -> Option<Notice> {
    let files = format!("{} {}", item.files, if item.files == 1 { "file" } else { "files" });
    let (kind, body) = match item.state {
        WorkState::HumanDecisionRequired => {
            (NoticeKind::Approval, format!("It changes {files}, and has been reviewed."))
        }
        WorkState::Blocked => (NoticeKind::Blocked, item.blocker?.reason),
        WorkState::Proposed if item.issue.is_some() => (NoticeKind::Approval, "It is proposed from Linear.".into()),
        _ => return None,
    };
    let (subject, about) = (format!("work {}", item.id), About::Work { project: item.project, id: item.id });
    Some(new(host, kind, subject, about, (&item.title, &body), item.updated_at))
}

/// One for each work item, as of its last plan.
fn of_plans(host: &Host) -> Result<Vec<Notice>> {
    let mut by_item = BTreeMap::<_, Vec<PlanView>>::new();
    let mut cursor = None;
    loop {
        let page = everywhere::plans(&host.paths.site(), false, cursor.as_deref(), Some(u32::MAX))?;
        for view in page.items.into_iter().filter(|view| view.plan.state == PlanState::Planned) {
            by_item.entry(view.item.clone()).or_default().push(view);
        }
        let Some(next) = page.next else { break };
        cursor = Some(next);
    }
    let notice = |mut views: Vec<PlanView>| {
        let body = Vec::from_iter(views.iter().map(|view| view.plan.write.effect.headline() + "?")).join(" ");
        let PlanView { plan, project, item: id, title, .. } = views.pop()?;
        let (subject, about) = (format!("work {id} plans"), About::Work { project, id });
        Some(new(host, NoticeKind::Approval, subject, about, (&title, &body), plan.steps.first()?.at))
    };
    Ok(by_item.into_values().filter_map(notice).collect())
}

fn of_alert(host: &Host, Alert { kind, subject, text, at }: Alert) -> Notice {
    let is_tasks = !matches!(kind, AlertKind::SignIn | AlertKind::Outbox | AlertKind::Linear) && !subject.is_empty();
    let about = if is_tasks { About::Task { id: TaskId(subject.clone()) } } else { About::Host };
    new(host, NoticeKind::Alert, format!("alert {kind:?} {subject}"), about, (&crate::host::name(), &text), at)
}

/// The feed keeps only a run's latest state, so each `notify` is queued as its event is taken in.
pub fn note(host: &Host, store: &Store, run: &Run, entry: &Entry) -> Result<()> {
    let Event::Notification { notification: note } = &entry.event else { return Ok(()) };
    if store.notes_since(&run.id, Time(entry.at.0 - SignedDuration::from_hours(1)))? >= HOURLY_NOTES {
        return Ok(());
    }
    let (subject, about) = (format!("note {} {}", run.id, entry.seq), About::Run { id: run.id.clone() });
    store.announce(&new(host, NoticeKind::Note, subject, about, (&note.title, &note.body), entry.at), entry.at)
}

pub fn start_from_now(store: &Store) -> Result<()> {
    store.set_fact(CURSOR, &store.feed_seq()?)
}

fn waiting_items(host: &Host) -> Result<Vec<Notice>> {
    let (mut notices, mut cursor) = (of_plans(host)?, None);
    for _ in 0..WORK_PAGES {
        let page = everywhere::list(&host.paths.site(), WorkFilter::Waiting, cursor.as_deref(), Some(u32::MAX))?.page;
        notices.extend(page.items.into_iter().filter_map(|item| of_item(host, item)));
        let Some(next) = page.next else { break };
        cursor = Some(next);
    }
    Ok(notices)
}

/// Brings what is to be sent into line with the feed.
pub fn catch_up(host: &Host) -> Result<()> {
    loop {
        let changes = {
            let store = &host.lock().store;
            store.changes_after(store.fact(CURSOR)?.unwrap_or(0))?
        };
        let Some(last) = changes.last().map(|last| last.seq) else { return Ok(()) };
        let items = changes.iter().any(|it| it.change == Change::Work).then(|| waiting_items(host)).transpose()?;
        let store = &host.lock().store;
        let announce = |notice: &Notice| store.announce(notice, Time(notice.at.0 + GRACE));
        let replace = |start: &str, notices: &[Notice]| {
            store.retract_others(start, &Vec::from_iter(notices.iter().map(|notice| notice.subject.as_str())))?;
            notices.iter().try_for_each(announce)
        };
        store.transact(|| {
            for item in changes {
                match item.change {
                    Change::Run { run, .. } => of_run(host, &run)
                        .map_or_else(|| store.retract(&format!("run {}", run.id)), |it| announce(&it))?,
                    Change::RunDeleted { id } => store.retract(&format!("run {id}"))?,
                    Change::Host => {
                        replace("alert ", &Vec::from_iter(store.alerts()?.into_iter().map(|it| of_alert(host, it))))?
                    }
                    Change::Work | Change::Phone | Change::Task { .. } | Change::TaskDeleted { .. } => {}
                }
            }
            items.iter().try_for_each(|items| replace("work ", items))?;
            store.set_fact(CURSOR, &last)
        })?;
    }
}
