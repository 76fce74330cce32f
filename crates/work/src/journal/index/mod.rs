//! The present state of every journal's items, so that no command has to replay one. It can be deleted at any time.

mod plans;

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use palfrey_disk::{make_dir, open_private};
use palfrey_os::Facts;
use palfrey_protocol::limits::LISTED_RESULT_BYTES;
use palfrey_protocol::rpc::Page;
use palfrey_protocol::{Error, Result, RunId, Time, WorkFilter, WorkId, WorkItem, WorkState, WorkSummary};
use palfrey_rules::approval::is_batchable;
use palfrey_rules::lifecycle::{is_closed, is_to_land, offered_from};
use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior, named_params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::paging::page_of;
use crate::{Repo, Site};

/// A new shape gets a new name, and is built afresh from the journals.
const FILE: &str = "work-index-3.db";

/// Where a journal ends.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tail {
    pub seq: u64,
    pub head: String,
    pub bytes: u64,
    /// Other hosts' journal keys, which the owner has accepted.
    pub trusted: Vec<String>,
}

pub struct Index(RefCell<(Connection, u64)>);

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::doing("use the index of work items")(cause)
        .hint(format!("Deleting {FILE} in Palfrey's data folder loses nothing: it is built again."))
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(failed)
}

/// For a process that makes a few queries and exits. SQLite would first lay out two pools, and fault in each of their pages.
pub fn expect_few_queries() {
    use rusqlite::ffi::{SQLITE_CONFIG_LOOKASIDE, SQLITE_CONFIG_PAGECACHE, sqlite3_config};
    // SAFETY: each option gets the arguments that it is documented to take. Once SQLite has started, both are refused.
    unsafe {
        sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
        sqlite3_config(SQLITE_CONFIG_PAGECACHE, std::ptr::null_mut::<u8>(), 0, 0);
    }
}

impl Index {
    pub fn open(site: &Site) -> Result<Self> {
        let path = site.data.join(FILE);
        if !path.exists() {
            make_dir(&site.data)?;
            open_private(&path)?;
        }
        let mut db = Connection::open(&path).map_err(failed)?;
        db.busy_timeout(Duration::from_secs(60)).map_err(failed)?;
        let is_made = |db: &Connection| db.pragma_query_value(None, "user_version", |row| row.get::<_, bool>(0));
        if !is_made(&db).map_err(failed)? {
            let making = db.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
            if !is_made(&making).map_err(failed)? {
                making.execute_batch(concat!(include_str!("index.sql"), "PRAGMA user_version = 1;")).map_err(failed)?;
            }
            making.commit().map_err(failed)?;
        }
        Ok(Self(RefCell::new((db, path.metadata().map_err(failed)?.identity()))))
    }

    fn db(&self) -> Ref<'_, Connection> {
        Ref::map(self.0.borrow(), |(db, _)| db)
    }

    pub fn reopen_if_deleted(&self, site: &Site) -> Result<()> {
        if !site.data.join(FILE).metadata().is_ok_and(|found| found.identity() == self.0.borrow().1) {
            self.0.swap(&Self::open(site)?.0);
        }
        Ok(())
    }

    fn all<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let db = self.db();
        let mut statement = db.prepare(sql).map_err(failed)?;
        let rows = statement.query_map(params, |row| row.get::<_, String>(0)).map_err(failed)?;
        rows.map(|text| serde_json::from_str(&text.map_err(failed)?).map_err(failed)).collect()
    }

    /// None unless the rows were made from a journal with this stamp.
    pub fn tail(&self, repo: &Repo, stamp: &str) -> Result<Option<Tail>> {
        Ok(self.all("SELECT tail FROM repos WHERE repo = ? AND stamp = ?", [&repo.identity, stamp])?.pop())
    }

    /// Saves items, with the time at which each was last started. `whole` drops the repository's others.
    pub fn save(
        &self,
        repo: &Repo,
        stamp: &str,
        tail: &Tail,
        items: &BTreeMap<WorkId, WorkItem>,
        whole: bool,
    ) -> Result<()> {
        self.change(|| {
            if whole {
                self.drop_rows(&repo.identity)?;
                self.db().execute("INSERT INTO repos VALUES (?, '', '')", [&repo.identity]).map_err(failed)?;
            }
            items.values().try_for_each(|item| self.put(repo, item))?;
            // If the repository was forgotten meanwhile it stays so, and is built again when it is next opened.
            let sql = "UPDATE repos SET stamp = ?, tail = ? WHERE repo = ?";
            self.db().execute(sql, [stamp, &json(tail)?, &repo.identity]).map(drop).map_err(failed)
        })
    }

    fn change(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let db = self.db();
        db.execute_batch("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = NORMAL").map_err(failed)?;
        let changing = rusqlite::Transaction::new_unchecked(&db, TransactionBehavior::Immediate).map_err(failed)?;
        work()?;
        changing.commit().map_err(failed)
    }

    fn put(&self, repo: &Repo, item: &WorkItem) -> Result<()> {
        let millis = |time: Time| time.0.as_millisecond();
        let is_underway = matches!(item.state, WorkState::Ready | WorkState::InProgress | WorkState::ReviewRequired);
        let (lane, place) = match is_closed(item) {
            true => ("closed", format!("{:019}", i64::MAX - millis(item.updated_at))),
            false => {
                let urgency = i64::from(i32::MAX) - i64::from(item.contract.priority);
                (
                    if is_underway { "underway" } else { "waiting" },
                    format!("{urgency:010}{:015}", millis(item.created_at)),
                )
            }
        };
        let worktree = item.base.as_ref().and_then(|base| base.in_tree.as_ref()).map(|tree| &tree.worktree);
        let started_at =
            item.lease.as_ref().map(|lease| lease.taken_at).or(item.attempt.as_ref().map(|it| it.started_at));
        let sql =
            "INSERT OR REPLACE INTO items VALUES (:repo, :id, :lane, :rank, :state, :batchable, :offered_from, :leased,
                   :worktree, :started_at, :run, :issue, :issue_key, :created_at, :summary, :item)";
        let row = named_params! {
            ":repo": repo.identity,
            ":id": item.id.0,
            ":lane": lane,
            ":rank": format!("{place}{}{}", item.id, repo.identity),
            ":state": item.state.name(),
            ":batchable": is_batchable(item),
            ":offered_from": offered_from(item).map(millis),
            ":leased": item.lease.is_some(),
            ":worktree": worktree,
            ":started_at": started_at.map(millis),
            ":run": item.run.as_ref().map(|run| &run.0),
            ":issue": item.issue.as_ref().map(|issue| &issue.id),
            ":issue_key": item.issue.as_ref().map(|issue| &issue.key),
            ":created_at": millis(item.created_at),
            ":summary": json(&summary(repo.project(), item))?,
            ":item": json(item)?,
        };
        self.db().prepare_cached(sql).and_then(|mut statement| statement.execute(row)).map_err(failed)?;
        self.put_plans(repo, item)
    }

    pub fn forget(&self, identity: &str) -> Result<()> {
        self.change(|| self.drop_rows(identity))
    }

    fn drop_rows(&self, identity: &str) -> Result<()> {
        let tables = ["repos", "items", "plans"].map(|table| format!("DELETE FROM {table} WHERE repo = ?"));
        tables.iter().try_for_each(|sql| self.db().execute(sql, [identity]).map(drop)).map_err(failed)
    }

    pub fn identities(&self) -> Result<Vec<String>> {
        self.all("SELECT json_quote(repo) FROM repos", [])
    }

    /// Up to two items whose ids start like this, in one repository or in any.
    pub fn starting_with<T: DeserializeOwned>(
        &self,
        column: &str,
        repo: Option<&Repo>,
        prefix: &str,
    ) -> Result<Vec<T>> {
        let sql = format!(
            "SELECT {column} FROM items WHERE id >= ?1 AND id < ?1 || '~' AND ?1 != '' AND coalesce(+repo = ?2, 1) LIMIT 2"
        );
        self.all(&sql, (prefix, repo.map(|repo| &repo.identity)))
    }

    /// The items that the user's agents hold in this working tree.
    pub fn leased(&self, repo: &Repo) -> Result<Vec<WorkItem>> {
        let sql = "SELECT item FROM items INDEXED BY leased WHERE leased AND repo = ? AND worktree = ? LIMIT 200";
        self.all(sql, [&repo.identity, &repo.worktree])
    }

    /// The first item that was started in this working tree from then on.
    pub fn started_after(&self, repo: &Repo, other_than: &WorkId, time: Time) -> Result<Option<WorkItem>> {
        let sql = "SELECT item FROM items WHERE repo = ? AND worktree = ? AND started_at >= ? AND id != ? ORDER BY started_at LIMIT 1";
        Ok(self.all(sql, (&repo.identity, &repo.worktree, time.0.as_millisecond(), &other_than.0))?.pop())
    }

    /// The other items that were last started in this working tree.
    pub fn latest_here(&self, repo: &Repo, other_than: &WorkId) -> Result<Vec<WorkItem>> {
        let sql =
            "SELECT item FROM items WHERE repo = ? AND worktree = ? AND id != ? ORDER BY started_at DESC LIMIT 100";
        self.all(sql, [&repo.identity, &repo.worktree, &other_than.0])
    }

    pub fn open_item_of(&self, repo: &Repo, run: &RunId) -> Result<Option<WorkItem>> {
        let sql = "SELECT item FROM items INDEXED BY runs WHERE run = ? AND repo = ? AND lane != 'closed' LIMIT 1";
        Ok(self.all(sql, [&run.0, &repo.identity])?.pop())
    }

    /// The items that stand for the issue with this id or key, newest first.
    pub fn of_issue(&self, repo: Option<&Repo>, issue: &str) -> Result<Vec<WorkSummary>> {
        let sql = "SELECT summary FROM items WHERE (issue = ?1 OR issue_key = ?1) AND coalesce(+repo = ?2, 1)
                   ORDER BY created_at DESC, state = 'rejected' LIMIT 20";
        self.all(sql, (issue, repo.map(|repo| &repo.identity)))
    }

    /// The first of the items on offer, by priority and then age, that `is_wanted`.
    pub fn first_offered(
        &self,
        repo: &Repo,
        now: Time,
        is_wanted: impl Fn(&WorkItem) -> Result<bool>,
    ) -> Result<Option<WorkItem>> {
        let sql = "SELECT item FROM items INDEXED BY offered WHERE repo = ? AND offered_from IS NOT NULL AND offered_from <= ? ORDER BY rank";
        let db = self.db();
        let mut statement = db.prepare(sql).map_err(failed)?;
        let rows = statement.query_map((&repo.identity, now.0.as_millisecond()), |row| row.get::<_, String>(0));
        for text in rows.map_err(failed)? {
            let item = serde_json::from_str(&text.map_err(failed)?).map_err(failed)?;
            if is_wanted(&item)? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    pub fn count(&self, repo: &Repo, state: WorkState) -> Result<u32> {
        let sql = "SELECT count(*) FROM items WHERE repo = ? AND state = ?";
        let counted = self.db().query_row(sql, [&repo.identity, state.name()], |row| row.get(0)).optional();
        Ok(counted.map_err(failed)?.unwrap_or(0))
    }

    pub fn page(
        &self,
        repo: Option<&Repo>,
        filter: WorkFilter,
        cursor: Option<&str>,
        limit: Option<u32>,
    ) -> Result<Page<WorkSummary>> {
        let conditions: &[&str] = match filter {
            WorkFilter::Open => &["lane = 'waiting'", "lane = 'underway'"],
            WorkFilter::Waiting => &["lane = 'waiting'"],
            WorkFilter::Underway => &["lane = 'underway'"],
            WorkFilter::Batchable if repo.is_some() => &["batchable"],
            WorkFilter::Batchable => &["lane = 'waiting' AND batchable"],
            WorkFilter::Closed => &["lane = 'closed'"],
        };
        let scope = if repo.is_some() { "repo = ?1" } else { "?1 IS NULL" };
        let select = |only: &&str| format!("SELECT rank, summary FROM items WHERE {scope} AND {only} AND rank > ?2");
        let sql = conditions.iter().map(select).collect::<Vec<_>>().join(" UNION ALL ") + " ORDER BY rank";
        self.paged(&sql, repo, cursor, limit)
    }

    /// `sql` takes the repository and the cursor, and gives each row's rank and JSON.
    fn paged<T: DeserializeOwned>(
        &self,
        sql: &str,
        repo: Option<&Repo>,
        cursor: Option<&str>,
        limit: Option<u32>,
    ) -> Result<Page<T>> {
        if cursor.is_some_and(|cursor| !cursor.starts_with(|first: char| first.is_ascii_digit())) {
            return Err(Error::bad_cursor());
        }
        let db = self.db();
        let mut statement = db.prepare(sql).map_err(failed)?;
        let params = (repo.map(|repo| &repo.identity), cursor.unwrap_or_default());
        let rows = statement.query_map(params, |row| <(String, String)>::try_from(row)).map_err(failed)?;
        page_of(rows.map(|row| row.map_err(failed)), limit)
    }
}

pub fn summary(project: &Path, item: &WorkItem) -> WorkSummary {
    let mut blocker = item.blocker.clone();
    blocker.iter_mut().for_each(|it| it.reason.truncate(it.reason.floor_char_boundary(LISTED_RESULT_BYTES)));
    WorkSummary {
        id: item.id.clone(),
        state: item.state,
        title: item.contract.title.clone(),
        risk: item.contract.risk,
        priority: item.contract.priority,
        project: project.to_owned(),
        files: item.attempt.as_ref().map_or(0, |attempt| attempt.changes.len() as u32),
        blocker,
        issue: item.issue.as_ref().map(|issue| issue.key.clone()),
        to_land: is_to_land(item),
        batchable: is_batchable(item),
        updated_at: item.updated_at,
    }
}
