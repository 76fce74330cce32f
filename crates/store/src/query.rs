//! What the queries share: errors, JSON columns, paging and id prefixes.

use std::path::{Path, PathBuf};

use palfrey_protocol::limits::PAGE_BYTES;
use palfrey_protocol::rpc::{Page, page_limit};
use palfrey_protocol::{Code, Error, Result, Time};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Store;

pub fn failed(cause: rusqlite::Error) -> Error {
    Error::doing("use the database")(cause)
}

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.to_sql(assign)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

pub fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

pub fn time(row: &Row, column: &str) -> rusqlite::Result<Time> {
    Ok(Time(row.get_ref(column)?.as_str()?.parse().map_err(FromSqlError::other)?))
}

pub fn millis(time: Time) -> i64 {
    time.0.as_millisecond()
}

pub fn from_millis(row: &Row, column: &str) -> rusqlite::Result<Option<Time>> {
    let read = row.get::<_, Option<i64>>(column)?.map(jiff::Timestamp::from_millisecond).transpose();
    Ok(read.map_err(FromSqlError::other)?.map(Time))
}

pub fn path(row: &Row, column: &str) -> rusqlite::Result<Option<PathBuf>> {
    Ok(row.get::<_, Option<String>>(column)?.map(Into::into))
}

/// Paths arrive as JSON, so they are text already.
pub fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Where a page starts, and how many items it may have.
#[derive(Clone, Copy)]
pub struct Paging {
    pub(crate) cursor: Option<i64>,
    pub(crate) limit: usize,
}

impl Paging {
    pub fn new(cursor: Option<&str>, limit: Option<u32>) -> Result<Self> {
        let cursor = cursor.map(|cursor| cursor.parse().map_err(|_| Error::bad_cursor())).transpose()?;
        Ok(Self { cursor, limit: page_limit(limit)? })
    }

    /// For lists that start with the newest.
    pub(crate) fn below(self) -> i64 {
        self.cursor.unwrap_or(i64::MAX)
    }
}

impl Store {
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.db.prepare_cached(sql).and_then(|mut statement| statement.execute(params)).map_err(failed)
    }

    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.db
            .prepare_cached(sql)
            .and_then(|mut statement| statement.query_row(params, read).optional())
            .map_err(failed)
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.db
            .prepare_cached(sql)
            .and_then(|mut statement| statement.query_map(params, read)?.collect())
            .map_err(failed)
    }

    /// Steps through a query, whose `seq` column is the cursor, only until a page is full in items or in bytes.
    pub(crate) fn page<T: Serialize>(
        &self,
        sql: &str,
        params: impl Params,
        limit: usize,
        mut read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Page<T>> {
        let mut statement = self.db.prepare_cached(sql).map_err(failed)?;
        let mut rows = statement.query(params).map_err(failed)?;
        let (mut items, mut bytes, mut last) = (Vec::new(), 0, 0_i64);
        while let Some(row) = rows.next().map_err(failed)? {
            if items.len() == limit || bytes >= PAGE_BYTES {
                return Ok(Page { items, next: Some(last.to_string()) });
            }
            let item = read(row)?;
            bytes += serde_json::to_vec(&item).map_err(Error::doing("encode a page"))?.len();
            last = row.get("seq").map_err(failed)?;
            items.push(item);
        }
        Ok(Page::whole(items))
    }

    /// The one id in `rows` that starts with `prefix`, in either letter case.
    pub(crate) fn resolve(&self, what: Kind, rows: &str, prefix: &str) -> Result<String> {
        let Kind { noun, list } = what;
        let sql = format!("SELECT id FROM {rows} WHERE id >= ?1 AND id < ?1 || '~' AND ?1 != '' LIMIT 2");
        let mut found = self.all(&sql, [prefix.trim().to_ascii_lowercase()], |row| row.get(0))?;
        let prefix: String = prefix.chars().take(40).collect();
        match (found.pop(), found.is_empty()) {
            (Some(id), true) => Ok(id),
            (Some(_), false) => {
                Err(Error::invalid(format!("More than one {noun} starts with {prefix:?}."))
                    .hint("Give more of the id."))
            }
            (None, _) => Err(Error::new(Code::NotFound, format!("There is no {noun} {prefix:?}."))
                .hint(format!("`palfrey {list} list` shows their ids."))),
        }
    }
}

/// How errors speak of a table's rows.
#[derive(Clone, Copy)]
pub struct Kind {
    pub noun: &'static str,
    pub list: &'static str,
}
