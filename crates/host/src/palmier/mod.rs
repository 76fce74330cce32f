//! Moving in from Palmier. What has been brought over is noted, so it comes once, and stays gone if it is deleted here.

mod files;
mod passwords;
mod run;
mod task;
mod transcript;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use palfrey_os::Real;
use palfrey_protocol::{Error, Imported, Result, derived_id, rpc};
use serde_json::Value;

use crate::handler::Context;
use crate::settings::{self, Saved};

struct Import<'a> {
    cx: &'a Context<'a>,
    /// Palmier's folder of tasks.
    tasks: PathBuf,
    report: Imported,
}

/// The id here of something of Palmier's. `task import` gives a task the same one.
fn id_of(theirs: &str) -> String {
    derived_id(theirs.trim().to_lowercase())
}

fn ledger(id: &str) -> String {
    format!("palmier {id}")
}

/// The home folder may be a copy, or from another machine, so what lies in it comes before what its settings name.
fn find_root(home: &Path, settings: &Value) -> Result<PathBuf> {
    let named = settings["projectRoot"].as_str();
    let last = named.and_then(|root| root.rsplit(['/', '\\']).find(|part| !part.is_empty()));
    let (inside, outside) = (named.map(PathBuf::from).filter(|root| root.starts_with(home)), named.map(PathBuf::from));
    let places = [inside, last.map(|name| home.join(name)), Some(home.join("palmier")), outside, Some(home.into())];
    let is_root = |root: &PathBuf| ["tasks.jsonl", "history.jsonl"].iter().any(|file| root.join(file).is_file());
    places.into_iter().flatten().find(is_root).ok_or_else(|| {
        Error::invalid(format!("There is no Palmier data in {}.", home.display()))
            .hint("Give the home folder that has .config/palmier in it, or the folder that has tasks.jsonl.")
    })
}

impl Import<'_> {
    fn has_come(&self, id: &str) -> Result<bool> {
        Ok(self.cx.host.lock().store.fact::<Value>(&ledger(id))?.is_some())
    }

    /// Each line's task, with the whole line.
    fn lines(&mut self, file: &Path) -> Result<Vec<(String, Value)>> {
        let (text, mut all) = (files::read(file)?.unwrap_or_default(), Vec::new());
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let entry: Value = line.parse().unwrap_or_default();
            match entry["task_id"].as_str().filter(|id| files::is_name(id)) {
                Some(task) => all.push((task.to_owned(), entry)),
                None => self.report.leave(format_args!("Line {number} of {}, which names no task.", file.display())),
            }
        }
        Ok(all)
    }

    /// Palmier doesn't document the name of its setting.
    fn standing_instruction(&mut self, theirs: &Value) -> Result<()> {
        let is_it = |name: &str| ["prompt", "instruction"].iter().any(|word| name.to_lowercase().contains(word));
        let mut texts = theirs.as_object().into_iter().flatten().filter(|(name, _)| is_it(name));
        let Some(text) = texts.find_map(|(_, value)| value.as_str().filter(|text| !text.trim().is_empty())) else {
            return Ok(());
        };
        if self.has_come(&id_of(text))? {
            return Ok(());
        }
        // Their tasks were written for it, and so were those that are here for the one that is here.
        let ours = Saved::load(&self.cx.host.paths)?.standing_instruction;
        if !ours.trim().is_empty() && ours.trim() != text.trim() {
            self.report.leave("The standing instruction, since this host has another. `palfrey settings` shows it.");
            return Ok(());
        }
        settings::update(
            self.cx,
            rpc::UpdateSettings { standing_instruction: Some(text.into()), ..Default::default() },
        )?;
        self.report.add("standing instructions", 1);
        self.cx.apply(|store| store.set_fact(&ledger(&id_of(text)), &true)).map(drop)
    }
}

pub fn import(cx: &Context, rpc::ImportPalmier { home }: rpc::ImportPalmier) -> Result<Imported> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let (cx, home) = (&cx.unkeyed(), cx.host.paths.expand(&home));
    if !home.is_dir() {
        return Err(Error::invalid(format!("{} is not a folder.", home.display())));
    }
    let config = home.join(".config/palmier");
    // This one is the owner's own, and may be a link into their dotfiles.
    let settings = config.join("host.json");
    let settings = files::read(&settings.real().unwrap_or(settings))?.map_or(Ok(Value::Null), |text| text.parse());
    let root = find_root(&home, settings.as_ref().unwrap_or(&Value::Null))?;
    let mut import = Import { cx, tasks: root.join("tasks"), report: Imported::default() };
    ["tasks", "runs", "files"].into_iter().for_each(|kind| import.report.add(kind, 0));
    let told = settings.map_err(Error::doing("read host.json")).and_then(|it| import.standing_instruction(&it));
    told.unwrap_or_else(|error| import.report.leave(format_args!("Any standing instruction. {}", error.message)));

    let (listed, history) = (import.lines(&root.join("tasks.jsonl"))?, import.lines(&root.join("history.jsonl"))?);
    let (live, mut tasks) = (BTreeSet::from_iter(listed.iter().map(|(id, _)| id)), BTreeMap::new());
    for (theirs, _) in listed.iter().chain(&history) {
        tasks.entry(theirs).or_insert_with(|| {
            let task = import.task(theirs, live.contains(theirs));
            task.map_err(|error| import.report.leave(format_args!("Task {theirs} and its runs. {}", error.message)))
        });
    }
    for (theirs, entry) in &history {
        if let Some(Ok(Some(task))) = tasks.get(theirs) {
            let brought = import.run(task, theirs, entry);
            brought.unwrap_or_else(|error| {
                import.report.leave(format_args!("A run of {:?}. {}", task.title, error.message))
            });
        }
    }

    let known = BTreeSet::from_iter(history.iter().map(|(task, entry)| import.tasks.join(task).join(run::name(entry))));
    let folders = tasks.keys().flat_map(|task| std::fs::read_dir(import.tasks.join(task))).flatten().flatten();
    for folder in Vec::from_iter(folders.map(|entry| entry.path())) {
        if folder.join("TASKRUN.md").exists() && !known.contains(&folder) {
            import.report.leave(format_args!("{}, a run that is not in the history.", folder.display()));
        }
    }
    let brought = import.passwords(&config);
    brought.unwrap_or_else(|error| import.report.leave(format_args!("Saved passwords. {}", error.message)));
    if config.join("clients.json").metadata().is_ok_and(|found| found.len() > 2) {
        import.report.leave("Paired devices: `palfrey pair` pairs each anew.");
    }
    let days = Saved::load(&cx.host.paths)?.keep_days;
    if days > 0 {
        import
            .report
            .leave(format_args!("Runs over {days} days old, which --keep-days deletes here as it does others."));
    }
    Ok(import.report)
}
