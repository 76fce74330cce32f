//! `backup` and `restore`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use palfrey_host::backup::{self, Restored, Saved, Unpacked};
use palfrey_protocol::{Code, Error, Result, Secret};
use palfrey_work::caller::require_owner;

use super::host::{halt, start_afresh};
use super::{input, passwords, site};
use crate::prompt;
use crate::render::run::folder;
use crate::render::text::line;
use crate::render::{DIM, Exit, Out, WARN};

const SHORTEST_PASSPHRASE: usize = 8;

fn passphrase(prompt: &str) -> Result<Secret> {
    passwords::read(prompt).map_err(|error| {
        Error { message: "A backup takes a passphrase, of one line, since it holds the host's keys.".into(), ..error }
            .hint("Type it at a terminal, or give it on standard input.")
    })
}

fn new_passphrase() -> Result<Secret> {
    let chosen = passphrase("A passphrase for this backup: ")?;
    if chosen.0.chars().count() < SHORTEST_PASSPHRASE {
        return Err(Error::invalid(format!("A passphrase has at least {SHORTEST_PASSPHRASE} characters.")));
    }
    if io::stdin().is_terminal() && passphrase("The same again: ")? != chosen {
        return Err(Error::invalid("The two passphrases differ, so no backup was made."));
    }
    Ok(chosen)
}

pub fn backup(out: Out, file: Option<PathBuf>) -> Result<Exit> {
    let paths = site()?.paths;
    require_owner(None, "back up Palfrey")?;
    if !paths.data.exists() && !paths.config.exists() {
        return Err(Error::new(Code::NotFound, format!("There is nothing to back up in {}.", paths.data.display())));
    }
    let file = match paths.expand(&input::path(&file.unwrap_or(".".into()))?) {
        folder if folder.is_dir() => folder.join(
            jiff::Timestamp::now()
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .strftime("palfrey-%Y-%m-%d-%H%M%S.backup")
                .to_string(),
        ),
        file => file,
    };
    out.show(&backup::save(&paths.create()?, &file, &new_passphrase()?)?, |saved| {
        let Saved { file, bytes, files, left_out, first_left_out } = saved;
        let mut text = format!("Saved {files} files in {}, which has {:.1} MiB.\n", line(&folder(Some(file))), (*bytes as f64 / 1_048_576.0).max(0.1));
        if *left_out > 0 {
            text += &format!("{WARN}Agents' files that could not be read, and are left out: {left_out}{WARN:#}\n");
            text.extend(first_left_out.iter().map(|why| format!("  {}\n", line(why))));
        }
        text + &format!("{DIM}Keep the passphrase: nothing else opens it. Back up your repositories too, which hold their work items.{DIM:#}\n")
    })
}

pub fn restore(out: Out, file: &Path, yes: bool) -> Result<Exit> {
    let site = site()?;
    require_owner(None, "restore a backup")?;
    let file = site.paths.expand(&input::path(file)?);
    if !file.is_file() {
        return Err(Error::invalid(format!("{} is not a file.", file.display())));
    }
    let paths = site.paths.clone().create()?;
    let unpacked = Unpacked::from(&paths, &file, &passphrase("The backup's passphrase: ")?)?;
    if !yes && paths.database().exists() {
        let question = "End all runs, and put this backup in the place of this host's tasks, history and keys? [y/N] ";
        prompt::require_yes(out, question, "Nothing was restored: this host has a history of its own.")?;
    }
    let mut was_running = false;
    // Any command may start another daemon.
    let lock = loop {
        was_running |= halt(&site)?;
        if let Some(lock) = site.take_lock()? {
            break lock;
        }
    };
    let restored = unpacked.put_in_place()?;
    drop(lock);
    was_running.then(|| start_afresh(&site)).transpose()?;
    out.show(&restored, |Restored { replaced, clients_kept }| {
        let clients = if *clients_kept { "" } else { "Its clients have access, even any that you revoked since: `palfrey clients` lists them.\n" };
        let places = String::from_iter(replaced.iter().map(|place| format!("  {}\n", line(&folder(Some(place))))));
        let kept = if places.is_empty() { places } else { format!("What it replaced is yours to delete:\n{places}") };
        let next = if was_running { "doctor` checks it" } else { "init` sets up the agents and the service" };
        format!("Restored the backup. Runs that had not ended are interrupted, and a reply resumes each.\n{clients}{kept}{DIM}`palfrey {next}.{DIM:#}\n")
    })
}
