//! Tasks.

use std::collections::BTreeMap;

use palfrey_protocol::rpc::Page;
use palfrey_protocol::{Code, Error, Result, Standing, Task, TaskId, Time};
use palfrey_schedule::{Cursor, SET_BACK};
use rusqlite::{Row, named_params};

use crate::Store;
use crate::changes::Subject;
use crate::query::{Json, Kind, Paging, failed, from_millis, json, millis, path, path_text, time};

const TASK: Kind = Kind { noun: "task", list: "task" };
const SELECT: &str = "SELECT *, (SELECT count(*) FROM occasions INDEXED BY occasions_waiting
    WHERE waiting AND task_id = tasks.id) AS waiting FROM tasks";

impl Store {
    fn read_task(&self, row: &Row) -> rusqlite::Result<Task> {
        let id = TaskId(row.get("id")?);
        Ok(Task {
            notes_dir: self.notes_dir(&id),
            id,
            title: row.get("title")?,
            prompt: row.get("prompt")?,
            agent: row.get("agent")?,
            agent_options: json(row, "agent_options")?,
            project: path(row, "project")?,
            in_place: row.get("in_place")?,
            access: json(row, "access")?,
            confirm: row.get("confirm")?,
            schedule: json(row, "schedule")?,
            triggers: json(row, "triggers")?,
            limits: json(row, "limits")?,
            template: json(row, "template")?,
            plan: row.get("plan")?,
            plan_first: row.get("plan_first")?,
            draft: row.get("draft")?,
            standing: Standing {
                next_at: from_millis(row, "next_at")?,
                waiting: row.get("waiting")?,
                ..json(row, "standing")?
            },
            enabled: row.get("enabled")?,
            one_off: row.get("one_off")?,
            created_at: time(row, "created_at")?,
        })
    }

    pub fn notes_dir(&self, task: &TaskId) -> std::path::PathBuf {
        self.tasks_dir.join(&task.0).join("notes")
    }

    /// Saves all but its next slot, its count of what waits and its notes' folder, which are derived.
    pub fn put_task(&self, task: &Task) -> Result<()> {
        self.execute(
            "INSERT INTO tasks (id, title, prompt, agent, project, in_place, access, confirm, enabled, one_off,
                 created_at, listens, standing, schedule, triggers, limits, template, plan_first, plan, draft,
                 agent_options)
             VALUES (:id, :title, :prompt, :agent, :project, :in_place, :access, :confirm, :enabled, :one_off,
                 :created_at, :listens, :standing, :schedule, :triggers, :limits, :template, :plan_first, :plan, :draft,
                 :agent_options)
             ON CONFLICT (id) DO UPDATE SET title = :title, prompt = :prompt, agent = :agent, project = :project,
                 in_place = :in_place, access = :access, confirm = :confirm, enabled = :enabled, one_off = :one_off,
                 listens = :listens AND NOT deleted, standing = :standing, schedule = :schedule, triggers = :triggers,
                 limits = :limits, template = :template, plan_first = :plan_first, plan = :plan, draft = :draft,
                 agent_options = :agent_options",
            named_params! {
                ":id": task.id.0,
                ":title": task.title,
                ":prompt": task.prompt,
                ":agent": task.agent,
                ":agent_options": Json(&task.agent_options),
                ":project": task.project.as_deref().map(path_text),
                ":in_place": task.in_place,
                ":access": Json(&task.access),
                ":confirm": task.confirm,
                ":enabled": task.enabled,
                ":one_off": task.one_off,
                ":created_at": task.created_at.0.to_string(),
                ":listens": task.enabled && (task.triggers.command.is_some() || task.triggers.folder.is_some()),
                ":standing": Json(&task.standing),
                ":schedule": Json(&task.schedule),
                ":triggers": Json(&task.triggers),
                ":limits": Json(task.limits),
                ":template": Json(&task.template),
                ":plan_first": task.plan_first,
                ":plan": task.plan,
                ":draft": task.draft,
            },
        )?;
        self.changed(Subject::Task(&task.id))
    }

    /// None for a task that no slot can start.
    pub fn set_cursor(&self, id: &TaskId, cursor: Option<Cursor>) -> Result<()> {
        let (next, through) = (cursor.and_then(|it| it.next).map(millis), cursor.map(|it| millis(it.through)));
        let sql = "UPDATE tasks SET cursor = ?, next_at = ?, through = ? WHERE id = ?";
        self.execute(sql, (Json(cursor), next, through, &id.0))?;
        self.changed(Subject::Task(id))
    }

    /// The tasks whose next slot has come, or that the clock has been set far back on.
    pub fn due_tasks(&self, now: Time) -> Result<Vec<(TaskId, Cursor)>> {
        let sql =
            "SELECT id, cursor FROM tasks WHERE next_at <= ? UNION ALL SELECT id, cursor FROM tasks WHERE through > ?";
        self.all(sql, [millis(now), millis(Time(now.0 + SET_BACK))], |row| {
            Ok((TaskId(row.get(0)?), json(row, "cursor")?))
        })
    }

    /// The earliest slot of any task, or time at which a run or a call of the phone is due.
    pub fn next_due(&self) -> Result<Option<Time>> {
        let sql = "SELECT min(due) AS due FROM (SELECT min(next_at) AS due FROM tasks WHERE next_at IS NOT NULL
                   UNION ALL SELECT min(due_at) FROM runs WHERE due_at IS NOT NULL
                   UNION ALL SELECT min(due_at) FROM phone_calls WHERE due_at IS NOT NULL)";
        Ok(self.one(sql, [], |row| from_millis(row, "due"))?.flatten())
    }

    /// The enabled tasks that have a command or a folder.
    pub fn listening_tasks(&self) -> Result<Vec<Task>> {
        self.all(&format!("{SELECT} WHERE listens"), [], |row| self.read_task(row))
    }

    /// The tasks that an SMS or a notification can start.
    pub fn tasks_on_phone(&self) -> Result<Vec<Task>> {
        let sql = format!(
            "{SELECT} WHERE coalesce(triggers ->> 'sms', triggers ->> 'notification') IS NOT NULL AND NOT deleted"
        );
        self.all(&sql, [], |row| self.read_task(row))
    }

    /// The names of the variables that saved tasks are given.
    pub fn task_variables(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT value FROM tasks, json_each(access, '$.env') WHERE NOT one_off AND NOT deleted";
        self.all(sql, [], |row| row.get(0))
    }

    pub fn salt(&self, id: &TaskId) -> Result<String> {
        Ok(self.one("SELECT salt FROM tasks WHERE id = ?", [&id.0], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn set_salt(&self, id: &TaskId, salt: &str) -> Result<()> {
        self.execute("UPDATE tasks SET salt = ? WHERE id = ?", [salt, &id.0]).map(drop)
    }

    /// The files of its watched folder, each with a stamp that changes when the file does.
    pub fn sighting(&self, id: &TaskId) -> Result<BTreeMap<String, String>> {
        Ok(self
            .one("SELECT files FROM sightings WHERE task_id = ?", [&id.0], |row| json(row, "files"))?
            .unwrap_or_default())
    }

    pub fn set_sighting(&self, id: &TaskId, files: &BTreeMap<String, String>) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO sightings VALUES (?, ?)", (&id.0, Json(files))).map(drop)
    }

    /// Frees the id of a deleted task for a new one, which takes over its runs.
    pub fn undelete_task(&self, id: &TaskId) -> Result<()> {
        self.execute("UPDATE tasks SET deleted = 0 WHERE id = ?", [&id.0]).map(drop)
    }

    /// The task that a client means by this id or prefix.
    pub fn find_task(&self, prefix: &TaskId) -> Result<Task> {
        self.task(&TaskId(self.resolve(TASK, "(SELECT id FROM tasks WHERE NOT deleted)", &prefix.0)?))
    }

    /// Like [`Self::find_task`], but a deleted task that still has runs counts.
    pub fn find_task_id(&self, prefix: &TaskId) -> Result<TaskId> {
        self.resolve(TASK, "tasks", &prefix.0).map(TaskId)
    }

    /// A run's task, which may have been deleted.
    pub fn task(&self, id: &TaskId) -> Result<Task> {
        let task = self.one(&format!("{SELECT} WHERE id = ?"), [&id.0], |row| self.read_task(row))?;
        task.ok_or_else(|| Error::new(Code::NotFound, format!("The task {id} has been deleted.")))
    }

    pub fn undeleted_task(&self, id: &TaskId) -> Result<Option<Task>> {
        self.one(&format!("{SELECT} WHERE id = ? AND NOT deleted"), [&id.0], |row| self.read_task(row))
    }

    pub fn tasks(&self, paging: Paging) -> Result<Page<Task>> {
        let sql = format!("{SELECT} WHERE NOT one_off AND NOT deleted AND seq < ? ORDER BY seq DESC");
        self.page(&sql, [paging.below()], paging.limit, |row| self.read_task(row).map_err(failed))
    }

    pub fn delete_task(&self, id: &TaskId) -> Result<()> {
        self.execute("UPDATE tasks SET deleted = 1, listens = 0 WHERE id = ?", [&id.0])?;
        self.set_cursor(id, None)
    }

    /// Forgets a task that is in no list and has no runs. Returns whether it is gone.
    pub fn drop_task_if_unused(&self, id: &TaskId) -> Result<bool> {
        let sql = "DELETE FROM tasks WHERE id = ?1 AND (one_off OR deleted)
                   AND NOT EXISTS (SELECT 1 FROM runs WHERE task_id = ?1)";
        let dropped = self.execute(sql, [&id.0])? > 0;
        if dropped {
            self.changed(Subject::Task(id))?;
        }
        Ok(dropped)
    }
}
