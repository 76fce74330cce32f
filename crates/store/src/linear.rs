//! Which of Linear's events have been taken in.

use palfrey_protocol::{Result, Time};

use crate::Store;

/// Linear's last retry comes some seven hours after the event.
const REMEMBERED_SECONDS: i64 = 2 * 86_400;

impl Store {
    pub fn has_linear_event(&self, id: &[u8]) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM linear_events WHERE id = ?", [id], |_| Ok(()))?.is_some())
    }

    pub fn add_linear_event(&self, id: &[u8], now: Time) -> Result<()> {
        let now = now.0.as_second();
        self.execute("DELETE FROM linear_events WHERE at < ?", [now - REMEMBERED_SECONDS])?;
        self.execute("INSERT OR IGNORE INTO linear_events VALUES (?, ?)", (id, now)).map(drop)
    }
}
