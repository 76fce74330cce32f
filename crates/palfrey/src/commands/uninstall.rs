//! `uninstall`.

use std::path::PathBuf;

use palfrey_disk::remove_tree;
use palfrey_host::Paths;
use palfrey_os::Real;
use palfrey_protocol::rpc::{self, RunFilter};
use palfrey_protocol::{Code, Error, Result, Run};
use serde_json::json;

use super::host::halt;
use super::site;
use crate::client::Client;
use crate::prompt;
use crate::render::run::folder;
use crate::render::text::line;
use crate::render::{DIM, Exit, Out, tell};
use crate::service::Service;

/// The first of the runs that have not ended.
pub fn open_runs(client: &mut Client) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for filter in [RunFilter::Working, RunFilter::Waiting] {
        let (task_id, work_id, query, cursor) = Default::default();
        runs.extend(
            client
                .call(rpc::ListRuns { task_id, work_id, query, filter: Some(filter), cursor, limit: Some(u32::MAX) })?
                .items,
        );
    }
    Ok(runs)
}

/// An abort can let a queued run start, so it goes on until there is none.
pub fn abort_all(client: &mut Client) -> Result<()> {
    loop {
        let runs = open_runs(client)?;
        if runs.is_empty() {
            return Ok(());
        }
        runs.into_iter().try_for_each(|run| client.call(rpc::AbortRun { run_id: run.id }).map(drop))?;
    }
}

/// Where they really are. Any may be a link, such as into the owner's dotfiles.
fn own_folders(Paths { tasks, state, data, config, .. }: &Paths) -> [PathBuf; 4] {
    [tasks, state, data, config].map(|own| own.real().unwrap_or(own.clone()))
}

/// What `install.sh` adds beside the program.
fn remove_manuals(paths: &Paths) -> Result<()> {
    let share = std::env::var_os("XDG_DATA_HOME").map_or_else(|| paths.home.join(".local/share"), PathBuf::from);
    let files = ["bash-completion/completions/palfrey", "man/man1/palfrey.1"].into_iter();
    files.filter(|_| paths.config.join("releases").exists()).try_for_each(|file| remove_tree(&share.join(file)))
}

fn confirm(out: Out, paths: &Paths, purge: bool) -> Result<()> {
    let question = match purge {
        true => {
            let folders = own_folders(paths).map(|own| format!("  {}\n", line(&folder(Some(&own)))));
            tell(&format!("This deletes all tasks, history, keys and work that has not landed:\n{}", folders.concat()));
            "Delete these folders, with all that is in them? [y/N] "
        }
        false if !out.is_interactive() => return Ok(()),
        false => "End all runs, and remove the service and the agents that Palfrey installed? [y/N] ",
    };
    prompt::require_yes(out, question, "Nothing was removed.")
}

pub fn uninstall(out: Out, purge: bool, yes: bool) -> Result<Exit> {
    let site = site()?;
    let paths @ Paths { data, .. } = &site.paths;
    palfrey_work::caller::require_owner(None, "uninstall Palfrey")?;
    if let Some(relay) = palfrey_relay::admin::call(&data.join("relay"))? {
        let cause = format!("A relay is running here, as process {}, and other hosts may depend on it.", relay.pid);
        return Err(Error::new(Code::Conflict, cause).hint("Stop that first."));
    }
    if !yes {
        confirm(out, paths, purge)?;
    }
    // Runs outlive the daemon, so one is needed to end them. If none can start, nothing has been removed.
    if data.join("runs").exists() {
        let mut client = Client::connect(&site)?;
        client.call(rpc::Drain {})?;
        abort_all(&mut client)?;
    }
    // A daemon that has been drained starts nothing more, so it ends either way.
    let removed = Service::of(paths).uninstall();
    halt(&site).and(removed)?;
    remove_tree(&paths.tools())?;
    remove_manuals(paths)?;
    let links = [&paths.tasks, &paths.state, data, &paths.config].map(PathBuf::clone);
    own_folders(paths).iter().chain(&links).filter(|_| purge).try_for_each(|own| remove_tree(own))?;
    if purge && paths.tasks == paths.home.join("palfrey/tasks") {
        // It stays if the owner keeps anything else there.
        let _ = std::fs::remove_dir(paths.home.join("palfrey"));
    }
    out.show(&json!({ "ok": true, "purged": purge }), |_| {
        let kept = if purge { "Your data is deleted." } else { "Your tasks, history and keys are kept, and `--purge` deletes them." };
        let program = std::env::current_exe().ok();
        format!("Nothing of Palfrey's is running, or will start by itself. {kept}\n{DIM}What is left is the program: {}{DIM:#}\n", folder(program.as_deref()))
    })
}
