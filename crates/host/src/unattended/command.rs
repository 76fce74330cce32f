//! A task's command: its sandbox, and its lines as events.

use std::time::Duration;

use palfrey_protocol::limits::EVENT_BYTES;
use palfrey_protocol::{Error, Result, Source, Standing, Task, TaskId};
use palfrey_runner::listener::Listening;
use palfrey_sandbox::Command;
use palfrey_store::Store;
use palfrey_work::Repo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdout};
use tokio::time::Instant;

use super::events;
use crate::agents::Agents;
use crate::environment::inherited;
use crate::runs::commands::require_set;
use crate::work::confinement;
use crate::{Host, Paths, access};

/// A command that prints without end waits on its pipe meanwhile, and can't keep the daemon busy.
const BETWEEN_READS: Duration = Duration::from_millis(50);
const COMPLAINT_BYTES: usize = 500;
const COMPLAINT_DELAY: Duration = Duration::from_secs(2);
const CUT: &str = " [cut: the line was too long]";

/// It gets the task's grants, and reads a git project whose runs have private checkouts.
fn order(host: &Host, task: &Task) -> Result<Listening> {
    let (paths, agents) = (&host.paths, Agents::load(&host.paths)?);
    let owner_env = host.lock().lent.over(&host.env, Some(&task.id));
    let project = task.project.as_deref();
    let writable = project.filter(|project| task.in_place || Repo::of_project(project, &paths.home).is_none());
    let mut boundary = access::boundary(paths, &agents, &[&host.env, &owner_env], &task.access, writable)?;
    boundary.write.iter().try_for_each(|folder| palfrey_work::exposure::note(&paths.site(), folder))?;
    // It may run files that the task's runs have written, and must then see no more than they do.
    boundary.home_closed = !boundary.write.is_empty();
    boundary.read.extend(
        project.filter(|_| writable.is_none()).into_iter().chain(task.triggers.folder.as_deref()).map(Into::into),
    );
    boundary.temp = Paths::runtimes().join(format!("listen-{}", task.id));
    (boundary.cache, boundary.reserved_ports) = (paths.listeners_cache(&task.id), vec![host.port]);

    let cwd = project.unwrap_or(&boundary.cache).to_owned();
    let mut env = inherited(&owner_env, &task.access.env);
    require_set(&Vec::from_iter(task.access.env.iter().filter(|name| !env.contains_key(*name)).cloned()))?;
    env.extend([("HOME", &paths.home), ("PWD", &cwd)].map(|(name, path)| (name.into(), path.display().to_string())));
    // Python holds back its lines when they go to a pipe.
    env.insert("PYTHONUNBUFFERED".into(), "1".into());
    let backend = confinement::usable(host.sandbox(&agents.settings), &agents.settings)?;
    let command = Command { env, cwd, ..Command::shell(task.triggers.command.as_deref().unwrap_or_default()) };
    Ok(Listening { palfrey: host.program.clone(), backend, boundary, command, converses: false })
}

/// Runs it once. Returns whether it failed, and how it ended. Dropping this ends it.
pub async fn listen(host: &Host, id: &TaskId) -> Result<(bool, String)> {
    let task = id.clone();
    let order = host.blocking(move |host| {
        let task = host.lock().store.task(&task)?;
        order(host, &task)
    });
    let line = serde_json::to_string(&order.await?).map_err(Error::doing("encode a command"))? + "\n";
    let failed = || Error::doing("run the task's command");
    let mut child =
        tokio::process::Command::from(palfrey_runner::listener::command(&host.program)).spawn().map_err(failed())?;
    let (Some(mut input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(Error::doing("run the task's command")("it has no pipes"));
    };
    input.write_all(line.as_bytes()).await.map_err(failed())?;
    let ((), complaint) = tokio::try_join!(take_lines(host, id, output), take_complaints(host, id, errors))?;
    Ok((!child.wait().await.map_err(failed())?.success(), complaint))
}

async fn take_lines(host: &Host, id: &TaskId, mut output: ChildStdout) -> Result<()> {
    let (mut lines, mut buffer) = (Lines::default(), vec![0; 64 * 1024]);
    loop {
        let read = output.read(&mut buffer).await.map_err(Error::doing("read the task's command"))?;
        let (texts, id) = (lines.feed(if read == 0 { b"\n" } else { &buffer[..read] }), id.clone());
        if !texts.is_empty() {
            host.blocking(move |host| host.hear(&id, |store, task| events::add(store, task, Source::Command, texts)))
                .await?;
        }
        if read == 0 {
            return Ok(());
        }
        tokio::time::sleep(BETWEEN_READS).await;
    }
}

/// Keeps the end of its standard error with the task, since a command can fail and still go on. Returns that end.
async fn take_complaints(host: &Host, id: &TaskId, mut errors: ChildStderr) -> Result<String> {
    let (mut end, mut buffer, mut to_keep_at) = (Vec::new(), vec![0; 16 * 1024], None);
    loop {
        let read = match to_keep_at {
            Some(at) if at <= Instant::now() => None,
            Some(at) => tokio::time::timeout_at(at, errors.read(&mut buffer)).await.ok(),
            None => Some(errors.read(&mut buffer).await),
        };
        let read = read.transpose().map_err(Error::doing("read the task's command"))?;
        if let Some(read @ 1..) = read {
            end.extend(&buffer[..read]);
            end.drain(..end.len().saturating_sub(COMPLAINT_BYTES));
            to_keep_at.get_or_insert(Instant::now() + COMPLAINT_DELAY);
            continue;
        }
        let text = String::from_utf8_lossy(&end).trim().to_owned();
        if to_keep_at.take().is_some() {
            let (id, complaint) = (id.clone(), Some(text.clone()));
            let keep = |store: &Store, task: &Task| {
                store.put_task(&Task { standing: Standing { complaint, ..task.standing.clone() }, ..task.clone() })
            };
            host.blocking(move |host| host.hear(&id, keep)).await?;
        }
        if read.is_some() {
            return Ok(text);
        }
    }
}

/// The start of the line that has yet to end.
#[derive(Default)]
struct Lines(Vec<u8>);

impl Lines {
    /// The lines that these bytes complete, but for blank ones.
    fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut whole = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.0.extend(&piece[..piece.len().min(EVENT_BYTES - self.0.len())]);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.0);
                let text = String::from_utf8_lossy(&line);
                let text =
                    text.strip_suffix('\n').map_or(format!("{text}{CUT}"), |text| text.trim_end_matches('\r').into());
                whole.extend((!text.trim().is_empty()).then_some(text));
            }
        }
        whole
    }
}
