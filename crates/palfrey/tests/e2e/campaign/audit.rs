//! Holding the host, once it is at rest, against what its users were told.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use palfrey_protocol::Event;
use palfrey_runner::log::Reader;
use serde_json::{Value, json};

use super::load::is_open;
use super::stage::{Stage, persist};
use crate::support::{processes, text};
use crate::unattended::night::{id, time};
use crate::work::project::each;

/// What the runs that have ended came to.
#[derive(Default)]
pub struct Books {
    states: BTreeMap<String, String>,
    /// The tags of the messages that they took or still hold.
    messages: Vec<String>,
    slots: Vec<String>,
}

fn tags(words: &str) -> BTreeSet<String> {
    let is_tag = |word: &&str| word.strip_prefix("tag").is_some_and(|number| number.parse::<u64>().is_ok());
    words.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(is_tag).map(str::to_owned).collect()
}

#[track_caller]
fn distinct<T: Ord + std::fmt::Debug>(all: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut seen = BTreeSet::new();
    all.into_iter().for_each(|one| assert_eq!(seen.replace(one), None, "this happened twice"));
    seen
}

/// All but this test, its shell, the relay with its NATS server, Linear and the daemon.
fn strays() -> Vec<String> {
    let own = ["enter.sh", "--nocapture", "relay serve", "nats.conf", "server.mjs", "serve --background"];
    let pids =
        fs::read_dir("/proc").unwrap().flatten().filter(|it| it.file_name().to_string_lossy().parse::<u32>().is_ok());
    let commands = pids.filter_map(|it| fs::read_to_string(it.path().join("cmdline")).ok());
    let commands = commands.map(|command| command.replace('\0', " "));
    commands.filter(|it| !it.is_empty() && !own.iter().any(|word| it.contains(word))).collect()
}

pub fn slots_are_up_to_date(stage: &Stage) {
    persist(|| {
        let latest = stage.history(&stage.scheduled).iter().map(|it| time(&it["until"]).as_second() / 60).max();
        (latest >= Some(jiff::Timestamp::now().as_second() / 60))
            .then_some(())
            .ok_or("this minute's slot has not come".into())
    });
}

impl Books {
    pub fn audit(&mut self, stage: &Stage) {
        // A slot may come at any time, so the account is taken again until nothing has changed meanwhile.
        let (runs, events, slots) = persist(|| {
            let list = || stage.all(&["runs", "list", "--limit", "200"]);
            let (runs, strays, events, slots) =
                (list(), strays(), stage.history(&stage.hooked), stage.history(&stage.scheduled));
            let plans = stage.all(&["integration", "list"]).into_iter().filter(|plan| plan["state"] != "planned");
            let busy = Vec::from_iter(runs.iter().filter(|run| is_open(run)).cloned().chain(plans));
            // Events may wait only for a reason that the owner is told, such as a back-off after interrupted runs.
            let is_stuck =
                events.iter().any(|it| it["fate"] == "waiting") && stage.standing(&stage.hooked)["held"].is_null();
            let is_still = !is_stuck
                && processes(&["serve", "--background"]).len() == 1
                && busy.is_empty()
                && strays.is_empty()
                && list() == runs;
            is_still.then_some((runs, events, slots)).ok_or(format!("not at rest: {} {strays:?}", json!(busy)))
        });
        runs.iter().for_each(|run| self.take_in(stage, run));
        let waiting = events.iter().filter(|it| it["fate"] == "waiting").map(|it| text(&it["text"]).to_owned());
        let (held, ledger) = (distinct(self.messages.iter().cloned().chain(waiting)), stage.ledger());
        assert_eq!(ledger.messages.iter().find(|tag| !held.contains(*tag)), None, "this was lost");
        assert_eq!(self.states.len(), runs.len(), "a run was lost");

        distinct(&self.slots);
        let minutes = |field: &str| Vec::from_iter(slots.iter().map(|it| time(&it[field]).as_second() / 60));
        let span =
            minutes("until").into_iter().max().zip(minutes("at").into_iter().min()).map_or(0, |(z, a)| z - a + 1);
        assert_eq!(slots.iter().map(|it| it["count"].as_i64().unwrap()).sum::<i64>(), span, "{}", json!(slots));

        let sent = distinct(ledger.sms.iter().cloned());
        for used in stage.all(&["phone", "activity", "--limit", "200"]) {
            let is_sent = tags(&used["details"].to_string()).is_subset(&sent);
            assert!(is_sent || !["done", "repeated"].contains(&text(&used["state"])), "{used}");
        }

        let comments = distinct(stage.linear.comments());
        assert_eq!(comments, ledger.plans.iter().map(|(_, comment)| comment.clone()).collect());
        let closed = json!(stage.all(&["integration", "list", "--closed", "--limit", "200"]));
        assert_eq!(each(&closed, "state"), vec!["sent"; ledger.plans.len()]);

        let [open, closed] = [&[][..], &["--closed"]].map(|it| stage.all(&[&["queue", "--limit", "200"], it].concat()));
        let items = BTreeMap::from_iter(open.iter().chain(&closed).map(|item| (id(item), text(&item["state"]))));
        assert_eq!(ledger.items.iter().find(|item| !items.contains_key(item.as_str())), None, "this was lost");
        ledger.approved.iter().for_each(|item| assert_eq!(items[item.as_str()], "completed", "{item}"));
        let on_main = stage.shell("git fsck --no-dangling --no-progress; git rev-list main");
        assert_eq!(ledger.landed.iter().find(|commit| !on_main.contains(*commit)), None, "this was lost");

        stage.ok(&["validate"]);
        stage.store().check().unwrap();
        let log = fs::read(stage.palfrey_home.join("data/daemon.log")).unwrap();
        assert!(!String::from_utf8_lossy(&log).contains("panicked"));
    }

    fn take_in(&mut self, stage: &Stage, run: &Value) {
        if self.states.insert(id(run).into(), text(&run["state"]).into()).is_some() {
            return;
        }
        let mut last = 0;
        let read = Reader::new(&stage.palfrey_home.join("data/runs").join(id(run))).for_each(|entry| {
            last += 1;
            assert_eq!(entry.seq, last, "{run}");
            if let Event::Message { body, .. } = entry.event {
                self.messages.extend(tags(&body.text));
            }
            Ok(())
        });
        read.unwrap_or_else(|cause| panic!("{cause}: {run}"));
        if run["pending"] != 0 {
            self.messages
                .extend(tags(&stage.call("taskrun.pending", &json!({ "run_id": run["id"] })).unwrap().to_string()));
        }
        distinct(fs::read_to_string(format!("{}/done", text(&run["dir"]))).unwrap_or_default().lines());
        self.slots.extend((run["task_id"] == *stage.scheduled).then(|| text(&run["trigger"]["at"]).to_owned()));
    }

    pub fn summary(&self, stage: &Stage) -> String {
        let (ledger, mut runs) = (stage.ledger(), BTreeMap::<&str, usize>::new());
        self.states.values().for_each(|state| *runs.entry(state).or_default() += 1);
        let counts =
            [ledger.messages.len(), self.slots.len(), ledger.sms.len(), ledger.plans.len(), ledger.landed.len()];
        format!("runs {runs:?}; messages, slots run, SMS, comments and landings {counts:?}")
    }
}
