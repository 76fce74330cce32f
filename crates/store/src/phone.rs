//! What the linked client lends, and each call of it.

use palfrey_protocol::rpc::Page;
use palfrey_protocol::{ClientId, Error, Offer, PhoneRequest, PhoneState, PhoneUse, Result, RunId, TaskId, Time};
use rusqlite::{Params, Row};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Store;
use crate::changes::Subject;
use crate::query::{Json, Paging, failed, json, millis};

/// This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhoneCall {
    pub id: String,
    pub run_id: RunId,
    pub number: u64,
    pub task_id: TaskId,
    pub title: String,
    pub request: PhoneRequest,
    pub at: Time,
    pub state: PhoneState,
    pub error: Option<Error>,
    /// The phone's data is kept only until the run has it.
    pub result: Option<Map<String, Value>>,
    /// The earlier call that it repeats.
    pub same_as: Option<String>,
    pub consented: bool,
    /// Whom it was offered to, and who there took it. The taker is dropped with the answer.
    pub client: Option<ClientId>,
    pub taker: Option<String>,
    pub due_at: Option<Time>,
    pub told: bool,
}

fn read(row: &Row) -> rusqlite::Result<PhoneCall> {
    json(row, "call")
}

impl Store {
    pub fn put_phone_call(&self, call: &PhoneCall) -> Result<()> {
        let sql = "INSERT INTO phone_calls (id, run_id, number, task_id, at, due_at, pending, call) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                   ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at, pending = excluded.pending, call = excluded.call";
        let (number, pending) = (call.number.cast_signed(), call.state.is_open() || !call.told);
        self.execute(
            sql,
            (
                &call.id,
                &call.run_id.0,
                number,
                &call.task_id.0,
                millis(call.at),
                call.due_at.map(millis),
                pending,
                Json(call),
            ),
        )?;
        self.phone_changed()
    }

    pub fn phone_changed(&self) -> Result<()> {
        self.changed(Subject::Phone)
    }

    fn phone_calls(&self, condition: &str, params: impl Params) -> Result<Vec<PhoneCall>> {
        self.all(&format!("SELECT call FROM phone_calls WHERE {condition} ORDER BY seq"), params, read)
    }

    pub fn phone_call(&self, id: &str) -> Result<Option<PhoneCall>> {
        Ok(self.phone_calls("id = ?", [id])?.pop())
    }

    pub fn phone_call_of(&self, run: &RunId, number: u64) -> Result<Option<PhoneCall>> {
        Ok(self.phone_calls("run_id = ? AND number = ?", (&run.0, number.cast_signed()))?.pop())
    }

    /// Those that are open, or that their runs have yet to hear of.
    pub fn pending_phone_calls(&self) -> Result<Vec<PhoneCall>> {
        self.phone_calls("pending", [])
    }

    /// The run's latest call with this very request, that repeats no other.
    pub fn same_phone_call(&self, run: &RunId, request: &PhoneRequest) -> Result<Option<PhoneCall>> {
        let sql =
            "SELECT call FROM phone_calls WHERE run_id = ? AND call -> 'request' = ? AND call ->> 'same_as' IS NULL
                   ORDER BY number DESC LIMIT 1";
        self.one(sql, (&run.0, Json(request)), read)
    }

    /// How many calls of this tool the task has had the phone take, or offered it, since then.
    pub fn phone_uses_since(&self, task: &TaskId, tool: &str, time: Time) -> Result<u32> {
        let sql = "SELECT count(*) FROM phone_calls WHERE task_id = ? AND at > ? AND call ->> '$.request.tool' = ?
                   AND call ->> 'state' IN ('offered', 'taken', 'done', 'unknown') AND call ->> 'same_as' IS NULL";
        Ok(self.one(sql, (&task.0, millis(time), tool), |row| row.get(0))?.unwrap_or(0))
    }

    pub fn phone_uses(&self, paging: Paging) -> Result<Page<PhoneUse>> {
        let sql = "SELECT seq, call FROM phone_calls WHERE seq < ? ORDER BY seq DESC";
        self.page(sql, [paging.below()], paging.limit, |row| {
            let PhoneCall { id, run_id, task_id, title, request, state, error, at, .. } = read(row).map_err(failed)?;
            let (tool, deed, details) = (request.tool().into(), request.deed(), request.details());
            Ok(PhoneUse { id, run_id, task_id, title, tool, deed, details, state, error, at })
        })
    }

    /// The linked client, with what it lends if it has said.
    pub fn linked(&self) -> Result<Option<(ClientId, Option<Offer>)>> {
        self.one("SELECT id, offer FROM clients WHERE linked", [], |row| {
            Ok((ClientId(row.get("id")?), json(row, "offer")?))
        })
    }

    pub fn offer(&self, client: &ClientId) -> Result<Option<Offer>> {
        Ok(self.one("SELECT offer FROM clients WHERE id = ?", [&client.0], |row| json(row, "offer"))?.flatten())
    }

    pub fn set_offer(&self, client: &ClientId, offer: &Offer) -> Result<()> {
        let changed =
            self.execute("UPDATE clients SET offer = ?1 WHERE id = ?2 AND offer != ?1", (Json(offer), &client.0))?;
        if changed > 0 { self.phone_changed() } else { Ok(()) }
    }

    /// Returns whether this event of the client's is new.
    pub fn take_report(&self, client: &ClientId, number: u64) -> Result<bool> {
        let sql = "UPDATE clients SET reported = ?1 WHERE id = ?2 AND reported < ?1";
        Ok(self.execute(sql, (number.cast_signed(), &client.0))? > 0)
    }
}
