//! Clients' push subscriptions, and what is to be sent to them.

use palfrey_protocol::{ClientId, Notice, Result, RunId, Subscription, Time};

use crate::Store;
use crate::query::{Json, from_millis, json, millis};

pub struct Push {
    pub client: ClientId,
    /// None for a client that reads its notices from the host.
    pub subscription: Option<Subscription>,
    pub notice: Notice,
    pub failures: u32,
}

impl Store {
    pub fn subscribe(&self, client: &ClientId, subscription: Option<&Subscription>, now: Time) -> Result<()> {
        if subscription.is_none() {
            self.execute("DELETE FROM pushes WHERE client_id = ?", [&client.0])?;
        }
        let sql = "UPDATE clients SET subscription = ?1, push_problem = NULL,
                       subscribed_at = iif(?1 = 'null', NULL, coalesce(subscribed_at, ?2)) WHERE id = ?3";
        self.execute(sql, (Json(subscription), millis(now), &client.0))?;
        self.host_changed()
    }

    /// Queues notices for a client that has no push service, from now on.
    pub fn subscribe_directly(&self, client: &ClientId, now: Time) -> Result<()> {
        self.execute(
            "UPDATE clients SET subscribed_at = ? WHERE id = ? AND subscribed_at IS NULL",
            (millis(now), &client.0),
        )
        .map(drop)
    }

    /// The latest of such a client's notices that have come due since then, and still stand.
    pub fn standing_notices(&self, client: &ClientId, since: Time) -> Result<Vec<Notice>> {
        let sql = "SELECT notice FROM pushes JOIN clients ON id = client_id WHERE id = ? AND subscription = 'null'
                   AND due_at IS NULL AND unixepoch(notice ->> 'at') > ? ORDER BY notice ->> 'at' DESC, subject LIMIT 50";
        self.all(sql, (&client.0, since.0.as_second()), |row| json(row, "notice"))
    }

    /// Whether a notification with these words is one that the host has sent. The app may add the host's name to the
    /// title, and the system may cut the text short.
    pub fn has_pushed(&self, title: &str, text: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM pushes WHERE instr(?1 || ' · ', (notice ->> 'title') || ' · ') = 1
                   AND substr(?2, 1, 40) = substr(notice ->> 'body', 1, 40) LIMIT 1";
        Ok(self.one(sql, [title, text], |_| Ok(()))?.is_some())
    }

    pub fn subscription(&self, client: &ClientId) -> Result<Option<Subscription>> {
        let sql = "SELECT subscription FROM clients WHERE id = ?";
        Ok(self.one(sql, [&client.0], |row| json(row, "subscription"))?.flatten())
    }

    pub fn has_subscribers(&self) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM clients WHERE subscribed_at IS NOT NULL LIMIT 1", [], |_| Ok(()))?.is_some())
    }

    pub fn set_push_problem(&self, client: &ClientId, problem: Option<&str>) -> Result<()> {
        let sql = "UPDATE clients SET push_problem = ?1 WHERE id = ?2 AND push_problem IS NOT ?1";
        if self.execute(sql, (problem, &client.0))? > 0 { self.host_changed() } else { Ok(()) }
    }

    /// Queues it for each client that had subscribed by its time, unless that one has it already.
    pub fn announce(&self, notice: &Notice, due: Time) -> Result<()> {
        let sql = "INSERT INTO pushes SELECT ?1, id, ?2, ?3, 0 FROM clients WHERE subscribed_at <= ?4
                   ON CONFLICT DO UPDATE SET notice = ?2, due_at = ?3, failures = 0
                   WHERE (notice ->> 'at', notice ->> 'kind') != (?2 ->> 'at', ?2 ->> 'kind')";
        self.execute(sql, (&notice.subject, Json(notice), millis(due), millis(notice.at))).map(drop)
    }

    pub fn retract(&self, subject: &str) -> Result<()> {
        self.execute("DELETE FROM pushes WHERE subject = ?", [subject]).map(drop)
    }

    /// How many of the run's notes are from after this time. Those sent a day before it are forgotten, every run's.
    pub fn notes_since(&self, run: &RunId, time: Time) -> Result<u32> {
        let forget = "DELETE FROM pushes WHERE subject > 'note ' AND subject < 'note ~' AND due_at IS NULL AND unixepoch(notice ->> 'at') < ? - 86400";
        self.execute(forget, [time.0.as_second()])?;
        let sql = "SELECT count(DISTINCT subject) FROM pushes WHERE subject > ?1 AND subject < ?1 || '~' AND unixepoch(notice ->> 'at') >= ?2";
        Ok(self.one(sql, (format!("note {run} "), time.0.as_second()), |row| row.get(0))?.unwrap_or(0))
    }

    /// Retracts all whose subject starts so, but for these.
    pub fn retract_others(&self, start: &str, kept: &[&str]) -> Result<()> {
        let sql = "DELETE FROM pushes WHERE subject >= ?1 AND subject < ?1 || '~'
                   AND subject NOT IN (SELECT value FROM json_each(?2))";
        self.execute(sql, (start, Json(kept))).map(drop)
    }

    /// The first that is due for each client, so that each gets its own in order.
    pub fn due_pushes(&self, now: Time) -> Result<Vec<Push>> {
        let sql = "SELECT client_id, subscription, notice, failures, min(due_at)
                   FROM pushes INDEXED BY pushes_due JOIN clients ON id = client_id WHERE due_at <= ? GROUP BY client_id";
        self.all(sql, [millis(now)], |row| {
            let (subscription, notice) = (json(row, "subscription")?, json(row, "notice")?);
            Ok(Push { client: ClientId(row.get(0)?), subscription, notice, failures: row.get("failures")? })
        })
    }

    pub fn next_push(&self) -> Result<Option<Time>> {
        let sql = "SELECT min(due_at) AS due FROM pushes WHERE due_at IS NOT NULL";
        Ok(self.one(sql, [], |row| from_millis(row, "due"))?.flatten())
    }

    /// Sets when it is tried again, if at all. The client's others wait as long. One that has been replaced stays due.
    pub fn mark_tried(&self, Push { client, notice, .. }: &Push, again: Option<Time>) -> Result<()> {
        let sql =
            "UPDATE pushes SET due_at = ?, failures = failures + 1 WHERE subject = ? AND client_id = ? AND notice = ?";
        self.execute(sql, (again.map(millis), &notice.subject, &client.0, Json(notice)))?;
        let sql = "UPDATE pushes SET due_at = ?1 + 1 WHERE client_id = ?2 AND due_at < ?1";
        self.execute(sql, (again.map(millis), &client.0)).map(drop)
    }
}
