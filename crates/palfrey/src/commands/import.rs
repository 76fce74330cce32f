//! `import`.

use std::fs::File;
use std::path::Path;

use palfrey_protocol::{Error, Imported, Result, rpc};

use super::{input, site, work};
use crate::args::host::Import;
use crate::client::Client;
use crate::prompt;
use crate::render::text::line;
use crate::render::{BOLD, DIM, Exit, Out, WARN, print};

const WORKSPACE_BYTES: usize = 64 << 20;

fn describe(Imported { added, left, .. }: &Imported) -> String {
    let new = Vec::from_iter(added.iter().filter(|it| *it.1 > 0).map(|(kind, count)| format!("{kind}: {count}")));
    let new = if new.is_empty() { "Nothing was new.".to_owned() } else { format!("Brought over {}.", new.join(", ")) };
    let head = if left.is_empty() { String::new() } else { format!("\n{WARN}Not carried over{WARN:#}\n") };
    format!("{new}\n{head}{}", String::from_iter(left.iter().map(|what| format!("  - {}\n", line(what)))))
}

fn palmier(out: Out, home: &Path) -> Result<Exit> {
    let mut client = Client::connect(&site()?)?;
    let report = client.call(rpc::ImportPalmier { home: input::path(home)? })?;
    out.show(&report, describe)?;
    if out.json || report.paused.is_empty() {
        return Ok(Exit::Done);
    }
    print(&format!("\n{BOLD}Paused, so that nothing runs twice{BOLD:#}\n"))?;
    for id in &report.paused {
        let task = client.call(rpc::GetTask { id: id.clone() })?;
        let when = Vec::from_iter(task.standing.words.into_iter().chain(task.triggers.command)).join("; ");
        let when = if when.is_empty() { "on the phone's events".into() } else { when };
        print(&format!("  {id}  {}  {DIM}{}{DIM:#}\n", line(&task.title), line(&when)))?;
    }
    let question = "Have you stopped Palmier, and should these run here now? [y/N] ";
    if out.is_interactive() && prompt::confirm(question)? {
        let enable = |id| rpc::UpdateTask { enabled: Some(true), ..rpc::UpdateTask::of(id) };
        report.paused.into_iter().try_for_each(|id| client.call(enable(id)).map(drop))?;
        return print("They are enabled.\n").and(Ok(Exit::Done));
    }
    print(&format!("{DIM}After `palmier uninstall`: palfrey task enable ID, or this again.{DIM:#}\n"))
        .and(Ok(Exit::Done))
}

fn palari(out: Out, path: &Path) -> Result<Exit> {
    palfrey_work::caller::require_owner(None, "import work items")?;
    let path = if path.is_dir() { path.join("workspace.json") } else { path.to_owned() };
    let file = File::open(&path).map_err(|cause| Error::invalid(format!("Can't read {}: {cause}.", path.display())))?;
    let json = input::read(file, &path.display().to_string(), WORKSPACE_BYTES)?;
    let report = palfrey_work::palari::import(&work::here()?, &json)?;
    work::notice();
    out.show(&report, |report| {
        format!(
            "{}\n{DIM}Goals and people go in docs/goals.md, for you to commit. Next: palfrey queue{DIM:#}\n",
            describe(report)
        )
    })
}

pub fn import(out: Out, command: Import) -> Result<Exit> {
    match command {
        Import::Palmier { home } => palmier(out, &home),
        Import::Palari { file } => palari(out, &file),
    }
}
