//! Copying a database that is in use, and taking such a copy back.

use std::path::Path;

use palfrey_protocol::{Error, Result, RunId};
use rusqlite::Connection;

use crate::Store;
use crate::query::{failed, path_text};

/// As of one instant, into an empty file. It holds up no writer.
pub fn copy(database: &Path, to: &Path) -> Result<()> {
    Connection::open(database).and_then(|db| db.execute("VACUUM INTO ?", [path_text(to)])).map(drop).map_err(failed)
}

impl Store {
    /// Reads all of it.
    pub fn check(&self) -> Result<()> {
        let sql = "SELECT integrity_check FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'
                   UNION ALL SELECT 'a row of ' || \"table\" || ' has no parent' FROM pragma_foreign_key_check";
        let fault: Option<String> = self.one(sql, [], |row| row.get(0))?;
        fault.map_or(Ok(()), |fault| Err(Error::invalid(format!("The database is damaged: {fault}."))))
    }

    /// Takes the clients and webhooks' secrets of a later state of this database, so that what was revoked stays so.
    /// Returns whether it is such a state.
    pub fn keep_access_of(&self, later: &Path) -> Result<bool> {
        self.execute("ATTACH ? AS later", [path_text(later)])?;
        let is_later = "SELECT (SELECT max(seq) FROM later.changes) >= coalesce((SELECT max(seq) FROM main.changes), 0)
                        AND NOT EXISTS (SELECT 1 FROM main.sqlite_sequence AS own WHERE name = 'clients'
                            AND seq > coalesce((SELECT seq FROM later.sqlite_sequence WHERE name = 'clients'), 0))";
        let keep = "DELETE FROM main.clients;
                    INSERT INTO main.clients SELECT * FROM later.clients;
                    UPDATE main.tasks AS own SET salt = it.salt FROM later.tasks AS it WHERE it.id = own.id AND it.salt != '';
                    INSERT OR IGNORE INTO main.deliveries SELECT * FROM later.deliveries WHERE task_id IN (SELECT id FROM main.tasks);
                    UPDATE main.sqlite_sequence SET seq = (SELECT max(seq) FROM later.changes) WHERE name = 'changes';";
        let is_later = self.one(is_later, [], |row| row.get::<_, Option<bool>>(0))?.flatten() == Some(true);
        if is_later {
            self.transact(|| self.db.execute_batch(keep).map_err(failed))?;
        }
        self.execute("DETACH later", []).and(Ok(is_later))
    }

    /// The runs that have not ended, or are to be tried again.
    pub fn unfinished_runs(&self) -> Result<Vec<RunId>> {
        self.all("SELECT id FROM runs WHERE phase != 'ended' OR held IS NOT NULL", [], |row| row.get(0).map(RunId))
    }
}
