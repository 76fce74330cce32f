//! Runs, and the search over them.

use std::path::{Path, PathBuf};

use palfrey_protocol::rpc::{Page, RunFilter};
use palfrey_protocol::{Code, Error, Result, Run, RunId, Session, Status, TaskId, Time, WorkId, WorkRole, clip};
use rusqlite::{Row, ToSql, named_params};

use crate::Store;
use crate::changes::Subject;
use crate::query::{Json, Kind, Paging, failed, from_millis, json, millis, path, path_text, time};

const RUN: Kind = Kind { noun: "run", list: "runs" };
const COLUMNS: &str = "runs.*, (SELECT count(*) FROM messages WHERE run_id = runs.id AND state = 'pending') AS pending,
    (SELECT count(*) FROM messages WHERE run_id = runs.id AND state = 'withdrawn') AS withdrawn";
/// How much of one message or result the search takes in.
const INDEXED_BYTES: usize = 32 * 1024;
/// How much of a whole run it takes in.
const INDEXED_CHARS_PER_RUN: u32 = 512 * 1024;

/// A run, with what the daemon alone knows of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub run: Run,
    /// The last event of its log that has been taken into account.
    pub last_seq: u64,
    pub session: Option<Session>,
    /// The owner aborted it, and its supervisor has yet to exit.
    pub aborting: bool,
    /// How many usage limits it has met in a row.
    pub limits_met: u32,
    /// Palfrey queued its latest turn by itself.
    pub unasked: bool,
}

/// A run that has messages to be delivered.
pub struct Mail {
    pub id: RunId,
    pub task_id: TaskId,
    pub agent: String,
    /// When it was queued.
    pub since: Time,
    pub unasked: bool,
    pub is_triggered: bool,
    pub has_started: bool,
    pub held: Option<String>,
}

pub struct RunQuery<'a> {
    pub task_id: Option<TaskId>,
    pub work_id: Option<WorkId>,
    pub words: Option<&'a str>,
    pub filter: Option<RunFilter>,
}

fn phase(status: &Status) -> &'static str {
    match status {
        _ if status.is_working() => "working",
        _ if status.is_waiting() => "waiting",
        _ => "ended",
    }
}

/// A full-text query in which each word is a quoted prefix, so that nothing typed is syntax.
fn search_terms(words: &str) -> String {
    let words = words.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let words = words.filter(|word| !word.is_empty()).take(32);
    words.map(|word| format!("\"{}\"* ", word.replace('"', "\"\""))).collect()
}

impl Store {
    pub fn run_dir(&self, task: &TaskId, run: &RunId) -> PathBuf {
        self.tasks_dir.join(&task.0).join(&run.0)
    }

    fn read_run(&self, row: &Row) -> rusqlite::Result<Record> {
        let (id, task_id) = (RunId(row.get("id")?), TaskId(row.get("task_id")?));
        let run = Run {
            dir: self.run_dir(&task_id, &id),
            id,
            task_id,
            title: row.get("title")?,
            status: json(row, "status")?,
            agent: row.get("agent")?,
            agent_version: row.get("agent_version")?,
            sandbox: json(row, "sandbox")?,
            project: path(row, "project")?,
            work: json(row, "work")?,
            trigger: json(row, "started_by")?,
            home_closed: row.get("home_closed")?,
            planning: row.get("planning")?,
            held: row.get("held")?,
            due_at: from_millis(row, "due_at")?,
            result: row.get("result")?,
            result_clipped: row.get("result_clipped")?,
            usage: json(row, "usage")?,
            turns: row.get("turns")?,
            pending: row.get("pending")?,
            withdrawn: row.get("withdrawn")?,
            notification: json(row, "notification")?,
            unread: row.get("unread")?,
            created_at: time(row, "created_at")?,
            updated_at: time(row, "updated_at")?,
        };
        let last_seq = row.get::<_, i64>("last_seq")?.cast_unsigned();
        let (aborting, limits_met) = (row.get("aborting")?, row.get("limits_met")?);
        Ok(Record { run, last_seq, session: json(row, "session")?, aborting, limits_met, unasked: row.get("unasked")? })
    }

    /// Saves all but `dir` and the counts of messages, which are derived.
    pub fn put_run(&self, record: &Record) -> Result<()> {
        let run = &record.run;
        self.execute(
            "INSERT INTO runs (id, task_id, title, agent, project, created_at, phase, status, agent_version, sandbox,
                 usage, turns, notification, unread, updated_at, last_seq, session, aborting, result_clipped, result,
                 work, work_item, started_by, home_closed, planning, held, due_at, limits_met, unasked)
             VALUES (:id, :task_id, :title, :agent, :project, :created_at, :phase, :status, :agent_version, :sandbox,
                 :usage, :turns, :notification, :unread, :updated_at, :last_seq, :session, :aborting, :clipped, :result,
                 :work, :work_item, :started_by, :home_closed, :planning, :held, :due_at, :limits_met, :unasked)
             ON CONFLICT (id) DO UPDATE SET phase = :phase, status = :status, agent_version = :agent_version,
                 sandbox = :sandbox, usage = :usage, turns = :turns, notification = :notification, unread = :unread,
                 updated_at = :updated_at, last_seq = :last_seq, session = :session, aborting = :aborting,
                 result_clipped = :clipped, result = :result, work = :work, work_item = :work_item,
                 home_closed = :home_closed, held = :held, due_at = :due_at, limits_met = :limits_met, unasked = :unasked",
            named_params! {
                ":id": run.id.0,
                ":task_id": run.task_id.0,
                ":title": run.title,
                ":agent": run.agent,
                ":project": run.project.as_deref().map(path_text),
                ":created_at": run.created_at.0.to_string(),
                ":phase": phase(&run.status),
                ":status": Json(&run.status),
                ":agent_version": run.agent_version,
                ":sandbox": Json(run.sandbox),
                ":usage": Json(run.usage),
                ":turns": run.turns,
                ":notification": Json(&run.notification),
                ":unread": run.unread,
                ":updated_at": run.updated_at.0.to_string(),
                ":last_seq": record.last_seq.cast_signed(),
                ":session": Json(&record.session),
                ":aborting": record.aborting,
                ":clipped": run.result_clipped,
                ":result": run.result,
                ":started_by": Json(run.trigger),
                ":home_closed": run.home_closed,
                ":planning": run.planning,
                ":held": run.held,
                ":due_at": run.due_at.map(millis),
                ":limits_met": record.limits_met,
                ":unasked": record.unasked,
                ":work": Json(&run.work),
                ":work_item": run.work.as_ref().and_then(|work| work.item.as_ref()).map(|item| &item.0),
            },
        )?;
        self.changed(Subject::Run(&run.id))
    }

    /// The run that a client means by this id or prefix.
    pub fn find_run(&self, prefix: &RunId) -> Result<Record> {
        self.run(&self.find_run_id(prefix)?)
    }

    pub fn find_run_id(&self, prefix: &RunId) -> Result<RunId> {
        self.resolve(RUN, "runs", &prefix.0).map(RunId)
    }

    pub fn run(&self, id: &RunId) -> Result<Record> {
        self.run_if_any(id)?.ok_or_else(|| Error::new(Code::NotFound, format!("The run {id} has been deleted.")))
    }

    pub fn run_if_any(&self, id: &RunId) -> Result<Option<Record>> {
        self.one(&format!("SELECT {COLUMNS} FROM runs WHERE id = ?"), [&id.0], |row| self.read_run(row))
    }

    pub fn runs(&self, query: &RunQuery, paging: Paging) -> Result<Page<Run>> {
        let (below, terms) = (paging.below(), query.words.map(search_terms).filter(|terms| !terms.is_empty()));
        let mut params: Vec<&dyn ToSql> = vec![&below];
        // The order comes from whichever index drives the query, so that a page costs the same in any history.
        let (mut sql, order) = match &terms {
            Some(terms) => {
                params.push(terms);
                let from = "search CROSS JOIN runs ON runs.seq = search.rowid";
                (format!("SELECT {COLUMNS} FROM {from} WHERE search.rowid < ? AND search MATCH ?"), "search.rowid")
            }
            None => {
                // Few runs are open, and SQLite would rather go through all of a task's.
                let index = match query.filter {
                    Some(RunFilter::Working) => "INDEXED BY runs_working",
                    Some(RunFilter::Waiting) => "INDEXED BY runs_waiting",
                    Some(RunFilter::Unread) | None => "",
                };
                (format!("SELECT {COLUMNS} FROM runs {index} WHERE seq < ?"), "seq")
            }
        };
        if let Some(task_id) = &query.task_id {
            params.push(&task_id.0);
            sql += " AND task_id = ?";
        }
        if let Some(work_id) = &query.work_id {
            params.push(&work_id.0);
            sql += " AND work_item = ?";
        }
        sql += match query.filter {
            Some(RunFilter::Working) => " AND phase = 'working'",
            Some(RunFilter::Waiting) => " AND phase = 'waiting'",
            Some(RunFilter::Unread) => " AND unread",
            None => "",
        };
        sql += &format!(" ORDER BY {order} DESC");
        self.page(&sql, &*params, paging.limit, |row| {
            self.read_run(row).map(|record| record.run.listed()).map_err(failed)
        })
    }

    /// The item's run in this role that is going, or else the one that was last. A copy of a repository has items of the
    /// same ids, so it takes the project too.
    pub fn latest_run_of(&self, project: &Path, item: &WorkId, role: WorkRole) -> Result<Option<Record>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM runs WHERE work_item = ? AND work -> 'role' = ? AND work -> 'project' = ?
             ORDER BY phase = 'ended', unixepoch(updated_at, 'subsec') DESC, seq DESC LIMIT 1"
        );
        self.one(&sql, (&item.0, Json(role), Json(project)), |row| self.read_run(row))
    }

    /// Every run that has not ended, oldest first.
    pub fn open_runs(&self) -> Result<Vec<RunId>> {
        let sql = "SELECT id, seq FROM runs WHERE phase = 'working'
                   UNION ALL SELECT id, seq FROM runs WHERE phase = 'waiting' ORDER BY seq";
        self.all(sql, [], |row| row.get(0).map(RunId))
    }

    /// The queued and running runs that have messages to be delivered, oldest first.
    pub fn runs_with_mail(&self) -> Result<Vec<Mail>> {
        let sql = "SELECT id, task_id, agent, updated_at, unasked, started_by != 'null', turns > 0, held
                   FROM runs WHERE phase = 'working' AND NOT aborting
                   AND EXISTS (SELECT 1 FROM messages WHERE run_id = runs.id AND state = 'pending') ORDER BY seq";
        self.all(sql, [], |row| {
            let (id, task_id, since) = (RunId(row.get(0)?), TaskId(row.get(1)?), time(row, "updated_at")?);
            Ok(Mail {
                id,
                task_id,
                agent: row.get(2)?,
                since,
                unasked: row.get(4)?,
                is_triggered: row.get(5)?,
                has_started: row.get(6)?,
                held: row.get("held")?,
            })
        })
    }

    pub fn hold(&self, id: &RunId, why: Option<&str>) -> Result<()> {
        self.execute("UPDATE runs SET held = ? WHERE id = ?", (why, &id.0))?;
        self.changed(Subject::Run(id))
    }

    /// The runs that failed for want of this agent's sign-in, and are to be tried again when it has one.
    pub fn runs_awaiting_sign_in(&self, agent: &str) -> Result<Vec<RunId>> {
        let sql = "SELECT id FROM runs INDEXED BY runs_held WHERE held IS NOT NULL AND agent = ? AND phase = 'ended' ORDER BY seq";
        self.all(sql, [agent], |row| row.get(0).map(RunId))
    }

    pub fn due_runs(&self, now: Time) -> Result<Vec<RunId>> {
        self.all("SELECT id FROM runs WHERE due_at <= ? ORDER BY due_at", [millis(now)], |row| row.get(0).map(RunId))
    }

    /// The task's runs that have not ended, or are to be tried again.
    pub fn unfinished_runs_of(&self, task: &TaskId, most: u32) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM runs INDEXED BY runs_unfinished
             WHERE (phase != 'ended' OR held IS NOT NULL) AND task_id = ? LIMIT ?"
        );
        self.all(&sql, (&task.0, most), |row| self.read_run(row).map(|record| record.run.listed()))
    }

    /// Some of the runs that ended before this time, oldest first, past the first `skip`.
    pub fn runs_ended_before(&self, time: Time, skip: u32) -> Result<Vec<RunId>> {
        let sql = "SELECT id FROM runs INDEXED BY runs_by_age WHERE phase = 'ended' AND unixepoch(updated_at) < ?
                   ORDER BY unixepoch(updated_at), seq LIMIT 50 OFFSET ?";
        self.all(sql, (time.0.as_second(), skip), |row| row.get(0).map(RunId))
    }

    pub fn mark_all_read(&self) -> Result<()> {
        let read = self.all("UPDATE runs SET unread = 0 WHERE unread RETURNING id", [], |row| row.get(0).map(RunId))?;
        read.iter().try_for_each(|id| self.changed(Subject::Run(id)))
    }

    /// Lets the search find the run by this text too.
    pub fn index(&self, id: &RunId, text: &str) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO search (rowid, text)
             SELECT seq, substr(coalesce((SELECT text || ' ' FROM search WHERE rowid = runs.seq), '') || ?2, 1, ?3)
             FROM runs WHERE id = ?1",
            (&id.0, clip(text, INDEXED_BYTES).replace('\0', " "), INDEXED_CHARS_PER_RUN),
        )
        .map(drop)
    }

    pub fn delete_run(&self, id: &RunId) -> Result<()> {
        self.set_run_bytes(id, "", 0)?;
        self.execute("DELETE FROM search WHERE rowid = (SELECT seq FROM runs WHERE id = ?)", [&id.0])?;
        self.execute("DELETE FROM runs WHERE id = ?", [&id.0])?;
        self.changed(Subject::Run(id))
    }
}
