//! `update`. `scripts/package` makes the files that it reads.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Command;

use palfrey_disk::read_text;
use palfrey_host::Paths;
use palfrey_os::{Opening, files};
use palfrey_proof::keys::digest;
use palfrey_protocol::rpc::Page;
use palfrey_protocol::{Code, Error, Result, Update, address};
use palfrey_transport::download;
use serde_json::json;

use super::{managed, site};
use crate::client::Client;
use crate::programs::output;
use crate::render::text::line;
use crate::render::{DIM, Exit, Out, describe, tell};

const MOST_BYTES: u64 = 200 << 20;

/// None if no address is set.
fn releases(paths: &Paths, from: Option<String>) -> Result<Option<String>> {
    let from =
        from.map_or_else(|| read_text(&paths.config.join("releases")), |from| Ok(Some(from)))?.unwrap_or_default();
    let from = from.trim_start_matches('\u{feff}').trim().trim_end_matches('/');
    let path_at = from.find("://").map_or(0, |at| at + 3);
    let (origin, path) = from.split_at(from[path_at..].find('/').map_or(from.len(), |at| path_at + at));
    (!from.is_empty()).then(|| Ok(address::origin(origin)? + path)).transpose()
}

fn latest(releases: &str) -> Result<Update> {
    let latest = String::from_utf8_lossy(&download(&format!("{releases}/VERSION"), 100)?).trim().to_owned();
    if !latest.starts_with(|first: char| first.is_ascii_digit()) {
        return Err(Error::invalid(format!("{releases} is not a release address: its VERSION is no version.")));
    }
    Ok(Update { agent: None, label: "Palfrey".into(), current: env!("CARGO_PKG_VERSION").into(), latest })
}

pub fn check(out: Out, from: Option<String>) -> Result<Exit> {
    let paths = site()?.paths;
    let own_way = from.as_ref().map_or("palfrey update".into(), |from| format!("palfrey update --from {from}"));
    let own = releases(&paths, from)?.map(|releases| latest(&releases));
    let none = match own {
        Some(_) => "All is up to date.",
        None => "No agent has an update. For Palfrey, no release address is set.",
    };
    let (mut updates, mut faults) = (Vec::new(), Vec::new());
    for compared in own.into_iter().chain(managed::compare_all(&paths)?) {
        compared.map_or_else(|fault| faults.push(fault), |it| updates.extend(Some(it).filter(Update::is_newer)));
    }
    // What could not be asked about is not known to be up to date.
    if updates.is_empty() && !faults.is_empty() {
        return Err(faults.remove(0));
    }
    faults.iter().for_each(|fault| tell(&describe(fault)));
    out.list(&Page::whole(updates), none, ["PROGRAM", "INSTALLED", "LATEST", "TO UPDATE"], |it| {
        let how = it.agent.as_ref().map_or(own_way.clone(), |key| format!("palfrey agents update {key}"));
        [it.label.clone(), it.current.clone(), it.latest.clone(), how]
    })
}

fn fetch(releases: &str) -> Result<Vec<u8>> {
    let name = format!("palfrey-{OS}-{ARCH}.tar.gz");
    let sums = String::from_utf8_lossy(&download(&format!("{releases}/SHA256SUMS"), 1 << 20)?).to_lowercase();
    let expected =
        sums.lines().filter_map(|line| line.split_once(' ')).find(|(_, file)| file.trim_matches([' ', '*']) == name);
    let (expected, _) = expected.ok_or_else(|| Error::new(Code::NotFound, format!("The release has no {name}.")))?;
    tell(&format!("{DIM}Downloading {name}.{DIM:#}\n"));
    let archive = download(&format!("{releases}/{name}"), MOST_BYTES)?;
    if digest(&archive) != expected {
        return Err(Error::new(Code::Tampered, format!("{name} does not match its checksum, so nothing was changed.")));
    }
    let (mut archive, mut program) = (tar::Archive::new(flate2::read::GzDecoder::new(&*archive)), Vec::new());
    let wanted = Path::new("palfrey").join(format!("palfrey{EXE_SUFFIX}"));
    let read = archive.entries().and_then(|entries| {
        let found = entries.flatten().find(|entry| entry.path().is_ok_and(|path| path == wanted));
        found.ok_or(io::ErrorKind::NotFound)?.take(MOST_BYTES).read_to_end(&mut program)
    });
    read.map_err(Error::doing("find the program in the release")).and(Ok(program))
}

/// The new program takes the old one's place only once it has started.
fn replace(own: &Path, program: &[u8], version: &str) -> Result<()> {
    let unwritable = |cause| Error::new(Code::Conflict, format!("Can't replace {}: {cause}.", own.display()));
    let stage =
        tempfile::Builder::new().prefix(".palfrey").tempdir_in(own.parent().unwrap_or(own)).map_err(unwritable)?;
    let staged = stage.path().join(format!("palfrey{EXE_SUFFIX}"));
    let file = std::fs::File::options().write(true).create_new(true).permitting(0o755).open(&staged);
    file.and_then(|mut file| file.write_all(program).and_then(|()| file.sync_all())).map_err(unwritable)?;
    let unchanged = "The version that you had still works.";
    let said = output(Command::new(&staged).arg("--version")).map_err(|error| error.hint(unchanged))?;
    if said != format!("palfrey {version}") {
        return Err(
            Error::new(Code::Conflict, format!("The release {version} calls itself {said:.40}.")).hint(unchanged)
        );
    }
    files::replace_program(&staged, own).map_err(unwritable)
}

pub fn update(out: Out, from: Option<String>, restarts: bool) -> Result<Exit> {
    let (site, own) = (site()?, std::env::current_exe().map_err(Error::doing("find the palfrey binary"))?);
    let releases = releases(&site.paths, from)?.ok_or_else(|| {
        Error::new(Code::Conflict, "No release address is set, so there is nothing to update from.")
            .hint("Give one with --from. If you built Palfrey yourself, build it again, and run `palfrey restart`.")
    })?;
    let update = latest(&releases)?;
    // An older one would refuse the database.
    let is_newer = update.is_newer();
    if is_newer {
        replace(&own, &fetch(&releases)?, &update.latest)?;
        if restarts && Client::if_running(&site)?.is_some() {
            output(Command::new(&own).arg("restart"))?;
        }
    }
    let Update { current, latest, .. } = &update;
    out.show(&json!({ "updated": is_newer, "version": if is_newer { latest } else { current } }), |_| match is_newer {
        true if !restarts => {
            format!("Updated from {current} to {}. `palfrey restart` has the daemon take it up.\n", line(latest))
        }
        true => format!("Updated from {current} to {}. Any runs carry on.\n", line(latest)),
        false => format!("There is nothing newer than {current}.\n"),
    })
}
