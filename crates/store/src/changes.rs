//! The feed. It holds each thing's latest change, so catching up costs what changed and not how often.

use palfrey_protocol::limits::PAGE_ITEMS;
use palfrey_protocol::{Change, FeedItem, Result, RunId, TaskId};
use rusqlite::Row;

use crate::Store;
use crate::query::failed;

pub enum Subject<'a> {
    Run(&'a RunId),
    Task(&'a TaskId),
    Work,
    Phone,
    Host,
}

impl Store {
    pub(crate) fn changed(&self, subject: Subject) -> Result<()> {
        let row = match subject {
            Subject::Run(id) => ["run", &id.0],
            Subject::Task(id) => ["task", &id.0],
            Subject::Work => ["work", ""],
            Subject::Phone => ["phone", ""],
            Subject::Host => ["host", ""],
        };
        self.execute("INSERT OR REPLACE INTO changes (kind, id) VALUES (?, ?)", row).map(drop)
    }

    pub fn host_changed(&self) -> Result<()> {
        self.changed(Subject::Host)
    }

    pub fn work_changed(&self) -> Result<()> {
        self.changed(Subject::Work)
    }

    pub fn feed_seq(&self) -> Result<u64> {
        let latest = self.one("SELECT seq FROM changes ORDER BY seq DESC LIMIT 1", [], |row| row.get::<_, i64>(0))?;
        Ok(latest.unwrap_or(0).cast_unsigned())
    }

    /// One page of the changes after `seq`.
    pub fn changes_after(&self, seq: u64) -> Result<Vec<FeedItem>> {
        let sql = "SELECT seq, kind, id FROM changes WHERE seq > ? ORDER BY seq";
        let after = i64::try_from(seq).unwrap_or(i64::MAX);
        Ok(self.page(sql, [after], PAGE_ITEMS, |row| self.describe(row))?.items)
    }

    fn describe(&self, row: &Row) -> Result<FeedItem> {
        let (seq, kind, id): (i64, String, String) = row.try_into().map_err(failed)?;
        let change = match kind.as_str() {
            "run" => {
                let id = RunId(id);
                self.run_if_any(&id)?.map_or(Change::RunDeleted { id }, |record| Change::Run {
                    last_seq: record.last_seq,
                    run: Box::new(record.run.listed()),
                })
            }
            "task" => {
                let id = TaskId(id);
                self.undeleted_task(&id)?.map_or(Change::TaskDeleted { id }, |task| Change::Task { task: task.into() })
            }
            "work" => Change::Work,
            "phone" => Change::Phone,
            _ => Change::Host,
        };
        Ok(FeedItem { seq: seq.cast_unsigned(), change })
    }
}
