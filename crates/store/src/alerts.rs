//! Alerts. Each kind and subject has one, which stays until its cause has gone, so that the owner is told once.

use palfrey_protocol::{Alert, AlertKind, Result, Time, clip};
use rusqlite::Row;

use crate::Store;
use crate::query::{Json, json, time};

fn read(row: &Row) -> rusqlite::Result<Alert> {
    Ok(Alert { kind: json(row, "kind")?, subject: row.get("subject")?, text: row.get("text")?, at: time(row, "at")? })
}

impl Store {
    /// One that stands already only gets the new text.
    pub fn raise(&self, kind: AlertKind, subject: &str, text: &str) -> Result<()> {
        let sql = "INSERT INTO alerts (kind, subject, text, at) VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET text = ?3 WHERE text != ?3";
        let text = clip(text, 2000);
        self.alerts_changed(self.execute(sql, (Json(kind), subject, text, Time::now().0.to_string()))?)
    }

    pub fn clear(&self, kind: AlertKind, subject: &str) -> Result<()> {
        self.alerts_changed(self.execute("DELETE FROM alerts WHERE kind = ? AND subject = ?", (Json(kind), subject))?)
    }

    pub fn clear_all_of(&self, subject: &str) -> Result<()> {
        self.alerts_changed(self.execute("DELETE FROM alerts WHERE subject = ?", [subject])?)
    }

    pub fn dismiss(&self, kind: AlertKind, subject: &str) -> Result<()> {
        let sql = "UPDATE alerts SET dismissed = 1 WHERE kind = ? AND subject = ?";
        self.alerts_changed(self.execute(sql, (Json(kind), subject))?)
    }

    /// Lets one that was dismissed be raised anew.
    pub fn rearm(&self, kind: AlertKind, subject: &str) -> Result<()> {
        self.execute("DELETE FROM alerts WHERE dismissed AND kind = ? AND subject = ?", (Json(kind), subject)).map(drop)
    }

    pub fn clear_older(&self, kind: AlertKind, time: Time) -> Result<()> {
        let sql = "DELETE FROM alerts WHERE kind = ? AND unixepoch(at) < ?";
        self.alerts_changed(self.execute(sql, (Json(kind), time.0.as_second()))?)
    }

    fn alerts_changed(&self, rows: usize) -> Result<()> {
        if rows > 0 { self.host_changed() } else { Ok(()) }
    }

    pub fn alert(&self, kind: AlertKind, subject: &str) -> Result<Option<Alert>> {
        self.one("SELECT * FROM alerts WHERE kind = ? AND subject = ?", (Json(kind), subject), read)
    }

    pub fn is_dismissed(&self, kind: AlertKind, subject: &str) -> Result<bool> {
        let sql = "SELECT dismissed FROM alerts WHERE kind = ? AND subject = ?";
        Ok(self.one(sql, (Json(kind), subject), |row| row.get(0))? == Some(true))
    }

    /// The latest. Dismissing them brings up any earlier ones.
    pub fn alerts(&self) -> Result<Vec<Alert>> {
        self.all("SELECT * FROM alerts WHERE NOT dismissed ORDER BY seq DESC LIMIT 50", [], read)
    }
}
