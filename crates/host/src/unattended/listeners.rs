//! Keeping a command and a folder's watch going for each enabled task that has one, and for no other.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use palfrey_protocol::{Access, AlertKind, Result, Task, TaskId};
use tokio::task::AbortHandle;

use super::{command, folder};
use crate::Host;

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(300);
/// One that has lasted this long is working.
const STEADY: Duration = Duration::from_secs(60);
/// How often one may end in quick succession before the owner is told.
const ENDINGS_ALLOWED: u32 = 3;

/// All that a listener must start afresh for.
#[derive(Clone, PartialEq)]
enum Wanted {
    Command { command: String, project: Option<PathBuf>, in_place: bool, access: Access },
    Folder(PathBuf),
}

fn wanted(Task { id, triggers, project, in_place, access, .. }: Task) -> impl Iterator<Item = (TaskId, Wanted)> {
    let command = triggers.command.map(|command| Wanted::Command { command, project, in_place, access });
    command.into_iter().chain(triggers.folder.map(Wanted::Folder)).map(move |wanted| (id.clone(), wanted))
}

pub async fn keep(host: Host) {
    let mut going: HashMap<TaskId, Vec<(Wanted, AbortHandle)>> = HashMap::new();
    loop {
        match host.blocking(|host| host.lock().store.listening_tasks()).await {
            Ok(tasks) => {
                let mut before = std::mem::take(&mut going);
                for (id, wanted) in tasks.into_iter().flat_map(wanted) {
                    let same = before.get_mut(&id).and_then(|all| all.extract_if(.., |(it, _)| *it == wanted).next());
                    let start = || tokio::spawn(persist(host.clone(), id.clone(), wanted.clone())).abort_handle();
                    let listener = same.unwrap_or_else(|| (wanted.clone(), start()));
                    going.entry(id).or_default().push(listener);
                }
                before.into_values().flatten().for_each(|(_, handle)| handle.abort());
            }
            Err(error) => {
                tracing::error!("{error}");
                tokio::time::sleep(super::clock::AFTER_FAULT).await;
                continue;
            }
        }
        host.tasks_changed.notified().await;
    }
}

/// Starts it again whenever it ends, after a delay that doubles while it keeps ending soon.
async fn persist(host: Host, id: TaskId, wanted: Wanted) {
    let (kind, what) = match wanted {
        Wanted::Command { .. } => (AlertKind::Command, "command"),
        Wanted::Folder(_) => (AlertKind::Folder, "watch on the folder"),
    };
    let mut endings = 0;
    loop {
        let (began, mut listening) = (Instant::now(), std::pin::pin!(listen(&host, &id, &wanted)));
        let ended = match tokio::time::timeout(STEADY, &mut listening).await {
            Ok(ended) => ended,
            Err(_) => {
                tell(&host, &id, kind, None).await;
                listening.await
            }
        };
        let (is_fault, how) = ended.unwrap_or_else(|error| (true, error.to_string()));
        tracing::info!(task = %id, "its {what} ended: {how:?}");
        endings = if began.elapsed() < STEADY { endings + 1 } else { 1 };
        if !is_fault || endings >= ENDINGS_ALLOWED {
            tell(&host, &id, kind, is_fault.then_some((what, how))).await;
        }
        tokio::time::sleep((FIRST_DELAY * (1 << (endings - 1).min(10))).min(LONGEST_DELAY)).await;
    }
}

/// Returns whether it ended by a fault, and how.
async fn listen(host: &Host, id: &TaskId, wanted: &Wanted) -> Result<(bool, String)> {
    match wanted {
        Wanted::Command { .. } => command::listen(host, id).await,
        Wanted::Folder(path) => folder::listen(host, id, path).await.map(|how| (true, how)),
    }
}

async fn tell(host: &Host, id: &TaskId, kind: AlertKind, trouble: Option<(&'static str, String)>) {
    let id = id.clone();
    let told = host.blocking(move |host| {
        host.hear(&id, |store, task| match trouble {
            None => store.clear(kind, &task.id.0),
            Some((what, how)) => {
                let text =
                    format!("The {what} of \"{}\" keeps ending, and is started again less and less often.", task.title);
                store.raise(kind, &task.id.0, &format!("{text} {}", how.trim_end()))
            }
        })
    });
    told.await.map(drop).unwrap_or_else(|error| tracing::error!("{error}"));
}
