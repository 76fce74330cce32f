//! A scratch host that is left to itself.

use std::fs;
use std::ops::{Deref, DerefMut};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use palfrey_protocol::{TaskId, Time};
use palfrey_schedule::{Cursor, Timetable};
use palfrey_store::Store;
use serde_json::Value;

use crate::support::{Response, World, eventually, text};

/// It keeps the message that it got, and runs the script that the test last gave it.
pub const ACTOR: &str = r#"
[actor]
command = ["sh", "-c", 'cat > "$PALFREY_RUN_DIR/told"; exec act']
"#;

pub struct Night(pub World);

impl Deref for Night {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl DerefMut for Night {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.0
    }
}

pub fn id(thing: &Value) -> &str {
    text(&thing["id"])
}

pub fn time(value: &Value) -> Timestamp {
    text(value).parse().unwrap()
}

/// It is about noon on the host, so no test meets this slot or the end of a day.
pub const NIGHTLY: &str = "0 0 * * *";

impl Night {
    pub fn new(settings: &str) -> Self {
        let mut world = World::with_settings(settings);
        let hours_behind = TimeZone::UTC.to_datetime(Timestamp::now()).hour() - 12;
        world.env.insert("TZ".into(), format!("Etc/GMT{hours_behind:+}"));
        world.agents(ACTOR);
        let night = Self(world);
        night.acts("echo done");
        night
    }

    /// The file is replaced, so a run that has started keeps its script.
    pub fn acts(&self, script: &str) {
        fs::rename(self.script("bin/next", &format!("#!/bin/sh\n{script}\n")), self.root.join("bin/act")).unwrap();
    }

    /// Returns the task's id.
    #[track_caller]
    pub fn add(&self, options: &[&str]) -> String {
        id(&self.ok(&[&["task", "add", "--agent", "actor", "Do the chore"], options].concat())).to_owned()
    }

    pub fn told(&self, run: &Value) -> String {
        fs::read_to_string(format!("{}/told", text(&run["dir"]))).unwrap()
    }

    /// The texts of the events that a run's agent was given.
    pub fn events_of(&self, run: &Value) -> Vec<String> {
        let told = self.told(run);
        let block = told.split_once("\n<untrusted-events>\n").unwrap().1.split_once("\n</untrusted-events>").unwrap().0;
        block.lines().map(|line| text(&serde_json::from_str::<Value>(line).unwrap()["text"]).to_owned()).collect()
    }

    /// The texts of all the events of a task's runs, once that many have run.
    #[track_caller]
    pub fn heard(&self, task: &str, count: usize) -> Vec<String> {
        eventually("the events to run", || {
            let mut runs = self.runs_of(task);
            runs.retain(|run| run["state"] == "succeeded");
            Some(Vec::from_iter(runs.iter().flat_map(|run| self.events_of(run)))).filter(|all| all.len() >= count)
        })
    }
}

impl World {
    /// Every item of a list, oldest first.
    pub fn all(&self, args: &[&str]) -> Vec<Value> {
        let (mut items, mut page) = (Vec::new(), self.ok(args));
        loop {
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            let Some(next) = page["next"].as_str() else { return items.into_iter().rev().collect() };
            page = self.ok(&[args, &["--cursor", next]].concat());
        }
    }

    pub fn runs_of(&self, task: &str) -> Vec<Value> {
        self.all(&["runs", "list", "--task", task])
    }

    /// A task's run of this number, from 0, once it is in that state.
    #[track_caller]
    pub fn nth_run(&self, task: &str, number: usize, state: &str) -> Value {
        self.wait_for(id(&eventually("a run", || self.runs_of(task).get(number).cloned())), state)
    }

    pub fn history(&self, task: &str) -> Vec<Value> {
        self.all(&["task", "history", task])
    }

    /// A task's history, as in "missed 3, ran 1".
    pub fn account(&self, task: &str) -> String {
        Vec::from_iter(self.history(task).iter().map(|it| format!("{} {}", text(&it["fate"]), it["count"]))).join(", ")
    }

    #[track_caller]
    pub fn wait_for_account(&self, task: &str, account: &str) {
        eventually(account, || (self.account(task) == account).then_some(()));
    }

    pub fn last_reason(&self, task: &str) -> String {
        text(&self.history(task).last().unwrap()["reason"]).to_owned()
    }

    pub fn standing(&self, task: &str) -> Value {
        self.ok(&["task", "show", task])["standing"].clone()
    }

    pub fn alerts(&self) -> Vec<Value> {
        self.all(&["alerts"])
    }

    /// The text of the one alert, which must be of this kind.
    #[track_caller]
    pub fn alert(&self, kind: &str) -> String {
        let alerts = eventually("an alert", || Some(self.alerts()).filter(|all| !all.is_empty()));
        assert!(alerts.len() == 1 && alerts[0]["kind"] == kind, "{alerts:?}");
        text(&alerts[0]["text"]).to_owned()
    }

    pub fn store(&self) -> Store {
        Store::open(&self.palfrey_home.join("data/palfrey.db"), &self.palfrey_home.join("tasks")).unwrap()
    }

    /// Changes the database while the daemon is stopped, and starts it again.
    pub fn meanwhile(&self, change: impl FnOnce(&Store)) {
        self.ok(&["stop"]);
        change(&self.store());
        self.ok(&["restart"]);
    }

    /// Makes it so that the daemon last looked at a task's schedule this many days ago.
    pub fn rewind(&self, days: i64, task: &str) {
        let store = self.store();
        let task = store.task(&TaskId(task.into())).unwrap();
        let then = Time(Timestamp::now() - SignedDuration::from_hours(24 * days));
        let timetable = Timetable::of(&task.schedule, &TimeZone::UTC).unwrap();
        store.set_cursor(&task.id, Some(Cursor::start(&timetable, then))).unwrap();
    }

    pub fn away_for(&self, days: i64, task: &str) {
        self.meanwhile(|_| self.rewind(days, task));
    }

    pub fn secret(&self, task: &str) -> String {
        text(&self.ok(&["task", "webhook", task])["secret"]).to_owned()
    }

    pub fn call(&self, task: &str, body: &str) -> Response {
        self.http(&format!("POST /hook/{task}"), &[&format!("Authorization: Bearer {}", self.secret(task))], body)
    }

    #[track_caller]
    pub fn send(&self, task: &str, body: &str) {
        assert_eq!(self.call(task, body).status, 202);
    }
}
