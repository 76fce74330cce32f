//! The daemon's SQLite database: every query, and the migrations.

mod alerts;
mod changes;
mod clients;
mod copies;
mod facts;
mod linear;
mod messages;
mod occasions;
mod phone;
mod projects;
mod pushes;
mod query;
mod requests;
mod runs;
mod spend;
mod tasks;

use std::path::{Path, PathBuf};

pub use copies::copy;
pub use messages::Message;
use palfrey_protocol::{Error, Result};
pub use phone::PhoneCall;
pub use pushes::Push;
pub use query::Paging;
pub use requests::RequestKey;
pub use runs::{Mail, Record, RunQuery};
use rusqlite::Connection;

use crate::query::failed;

/// Only ever added to. `user_version` counts those that have been applied.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001-tasks-and-runs.sql"),
    include_str!("../migrations/002-phone.sql"),
    include_str!("../migrations/003-linear.sql"),
    include_str!("../migrations/004-ages.sql"),
];

pub struct Store {
    db: Connection,
    /// Runs' folders are found from this, so that Palfrey's folders can be moved.
    tasks_dir: PathBuf,
}

impl Store {
    pub fn open(path: &Path, tasks_dir: &Path) -> Result<Self> {
        let unreadable = |cause| {
            Error::invalid(format!("Could not open the database {}: {cause}.", path.display()))
                .hint("`palfrey restore` puts a backup in its place. Or move it away to start with an empty history.")
        };
        let db = Connection::open(path).map_err(unreadable)?;
        // With `synchronous = FULL`, what was acknowledged survives a power cut.
        let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                       PRAGMA cache_size = -1024; PRAGMA temp_store = MEMORY;";
        db.execute_batch(pragmas).map_err(unreadable)?;
        db.set_prepared_statement_cache_capacity(96);
        let applied: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(unreadable)?;
        let Some(outstanding) = MIGRATIONS.get(applied as usize..) else {
            let message = format!("The database {} was written by a newer Palfrey.", path.display());
            return Err(Error::invalid(message).hint("Update Palfrey."));
        };
        let store = Self { db, tasks_dir: tasks_dir.to_owned() };
        for (version, migration) in (applied + 1..).zip(outstanding) {
            store.transact(|| {
                store.db.execute_batch(migration).map_err(unreadable)?;
                store.db.pragma_update(None, "user_version", version).map_err(unreadable)
            })?;
        }
        Ok(store)
    }

    /// Keeps all that `work` writes, or none of it if it fails.
    pub fn transact<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.db.unchecked_transaction().map_err(failed)?;
        let done = work()?;
        transaction.commit().map_err(failed)?;
        Ok(done)
    }
}
