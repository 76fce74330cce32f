//! One of Palmier's runs, as a run that has ended and can be replied to.

use std::io;

use palfrey_disk::{make_dir, remove_tree};
use palfrey_protocol::limits::{NAME_CHARS, RESULT_BYTES};
use palfrey_protocol::{Error, Event, FailureKind, Result, Run, RunId, SandboxKind, Status, Task, Usage, clip};
use palfrey_runner::log::Writer;
use serde_json::Value;

use super::transcript::{self, Message};
use super::{Import, files, id_of, ledger};
use crate::agents::Agents;
use crate::runs::start::new_run;
use crate::unattended::usage;

/// Writes the events, and brings the run to where they leave it. Returns the owner's messages.
fn write(log: &mut Writer, run: &mut Run, prompt: &str, messages: &[Message]) -> io::Result<Vec<String>> {
    let (mut said, mut is_open) = (Vec::new(), false);
    let is_owners = |it: &Message| it.role == "user" && !matches!(it.kind, "confirmation" | "permission");
    let opening = Message { role: "user", text: prompt, ..Message::default() };
    let opening = Some(&opening).filter(|_| !messages.iter().any(is_owners));
    let closing = Message { role: "status", kind: "cut", ..Message::default() };
    for message in opening.into_iter().chain(messages).chain([&closing]) {
        run.updated_at = message.at.unwrap_or(run.updated_at);
        log.backdated = Some(run.updated_at);
        let names = message.attachments.split(',').map(str::trim).filter(|name| !name.is_empty());
        let text = message.text.to_owned() + &String::from_iter(names.map(|name| format!("\n\n[{name}](<{name}>)")));
        match (message.role, message.kind) {
            _ if is_owners(message) => {
                let body = log.body(&text)?;
                said.push(text);
                log.push(Event::Message { number: said.len() as u32, body })?;
                if !std::mem::replace(&mut is_open, true) {
                    (run.turns, run.result, run.sandbox) = (run.turns + 1, None, Some(SandboxKind::None));
                    let agent_version = run.agent_version.clone();
                    log.push(Event::TurnStarted { agent_version, sandbox: SandboxKind::None, billing: None })?;
                }
            }
            ("status", "cut") if !is_open => {}
            ("status", "finished" | "failed" | "error" | "aborted" | "stopped" | "cut") => {
                let cause = Some(message.text).filter(|text| !text.is_empty()).unwrap_or("It failed in Palmier.");
                run.status = match message.kind {
                    "finished" => Status::Succeeded,
                    "aborted" | "stopped" => Status::Aborted,
                    "cut" => Status::Interrupted,
                    _ => Status::failed(FailureKind::Agent, clip(cause, 600), None),
                };
                if std::mem::take(&mut is_open) {
                    let result = run.result.as_deref().map(|text| log.body(text)).transpose()?;
                    let (usage, result_clipped) = (Usage::default(), run.result_clipped);
                    log.push(Event::TurnEnded { usage, result, result_clipped, session: None })?;
                }
                log.push(Event::Status { status: run.status.clone() })?;
            }
            _ if message.is_stderr => log.push_pieces(&(text + "\n"), |text, _| Event::Stderr { text })?,
            ("assistant", "") if !text.is_empty() => {
                log.push_pieces(&text, |text, starts| Event::Text { text, starts })?;
                let start = text.ceil_char_boundary(text.len().saturating_sub(RESULT_BYTES));
                (run.result, run.result_clipped) = (Some(text[start..].to_owned()), start > 0);
            }
            _ => log.push_pieces(&text, |text, _| Event::Notice { text })?,
        }
    }
    log.flush().and(Ok(said))
}

/// Of its folder, or of an older run's file.
pub fn name(entry: &Value) -> String {
    entry["result_file"]
        .as_str()
        .or(entry["run_id"].as_str())
        .map_or_else(|| entry["run_id"].to_string(), str::to_owned)
}

impl Import<'_> {
    pub(super) fn run(&mut self, task: &Task, theirs: &str, entry: &Value) -> Result<()> {
        let (host, older) = (self.cx.host, entry["result_file"].as_str().filter(|name| files::is_name(name)));
        let name = name(entry);
        let id = RunId(id_of(&format!("{theirs}/{name}")));
        let folder = files::folder(&self.tasks, theirs)?;
        let folder = if older.is_some() { folder } else { files::folder(&folder, &name)? };
        let file = folder.join(older.unwrap_or("TASKRUN.md"));
        // A run that went on there comes again, unless it has gone on here too.
        let size = file.symlink_metadata().map_or(0, |found| found.len());
        let came: Option<(u64, u64)> = host.lock().store.fact(&ledger(&id.0))?;
        let here = host.lock().store.run_if_any(&id)?;
        match (came, &here) {
            (Some(_), None) => return Ok(()),
            (Some((then, _)), _) if then == size => return Ok(()),
            (Some((_, last_seq)), Some(here)) if here.last_seq != last_seq || !here.run.status.has_ended() => {
                return Err(Error::invalid(format!("It has gone on both there and here, as {id}.")));
            }
            _ => {}
        }
        let text = files::read(&file)?.ok_or_else(|| Error::invalid(format!("{} is missing.", file.display())))?;
        let transcript::Transcript { header, messages } = transcript::read(&text);
        let short = |key: &str| header.get(key).map(|value| String::from_iter(value.trim().chars().take(NAME_CHARS)));

        let agent = short("agent").and_then(|key| Agents::load(&host.paths).and_then(|all| all.get(&key)).ok());
        let (agent, title) =
            (agent.map_or(task.agent.clone(), |it| it.key), short("task_name").unwrap_or(task.title.clone()));
        let mut record = new_run(&host.lock().store, task, &agent, &title)?;
        let run = &mut record.run;
        let began = transcript::time(name.trim_matches(|c: char| !c.is_ascii_digit())).unwrap_or(run.created_at);
        (run.created_at, run.updated_at, run.agent_version) = (began, began, short("agent_version"));
        (run.dir, run.id) = (run.dir.with_file_name(&id.0), id.clone());

        let log = host.paths.run_log(&id);
        [&log, &run.dir].into_iter().try_for_each(|dir| remove_tree(dir).and_then(|()| make_dir(dir)))?;
        let reports = header.get("report_files").copied().unwrap_or_default();
        let is_wanted = |name: &str| match older {
            Some(_) => reports.split(',').any(|report| report.trim() == name),
            None => !["TASKRUN.md", "followup.json"].contains(&name),
        };
        files::copy(&folder, &run.dir, is_wanted, &mut self.report)?;
        let written =
            Writer::open(&log).and_then(|mut log| Ok((write(&mut log, run, &task.prompt, &messages)?, log.last_seq())));
        let (said, last_seq) = written.map_err(Error::doing("write the transcript"))?;
        record.last_seq = last_seq;
        self.cx.apply(|store| {
            here.iter().try_for_each(|_| store.delete_run(&id))?;
            store.put_run(&record)?;
            [&title].into_iter().chain(&record.run.result).try_for_each(|text| store.index(&id, text))?;
            for (number, message) in (1..).zip(&said) {
                store.add_message(&id, message, None).and_then(|()| store.mark_delivered(&id, number))?;
            }
            store.set_fact(&ledger(&id.0), &(size, last_seq))
        })?;
        self.report.add("runs", 1);
        usage::measure(host, &id)
    }
}
