//! The files that a turn is given: the CLI's home, and the folder that the run can read and not write.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use palfrey_agents::Fixture;
use palfrey_os::Opening;
use palfrey_os::files::link;
use palfrey_protocol::{BROWSER_COMMAND, Error, Result};

use crate::control::Setup;
use palfrey_disk::{claim_dir, make_dir, read_text, remove_tree};

const REPORT_BYTES: u64 = 1024 * 1024;

/// Makes the run's runtime folder afresh, with `palfrey` in [`bin`].
pub fn make_runtime(setup: &Setup) -> Result<()> {
    setup.runtime.parent().into_iter().try_for_each(claim_dir)?;
    remove_tree(&setup.runtime)?;
    make_dir(&setup.boundary.temp)?;
    make_dir(&setup.places.given)?;
    if cfg!(windows) {
        return Ok(());
    }
    make_dir(&bin(setup))?;
    link(&setup.palfrey, &bin(setup).join("palfrey")).map_err(Error::doing("put palfrey on the run's PATH"))
}

/// Makes a folder in which `playwright-cli` is Palfrey, and returns it.
pub fn browser_bin(setup: &Setup) -> Result<PathBuf> {
    let command = setup.places.given.join("bin").join(BROWSER_COMMAND);
    match cfg!(windows) {
        true => give(&command.with_extension("cmd"), &format!("@palfrey {BROWSER_COMMAND} %*\r\n")),
        false => relink(&command, &setup.palfrey),
    }
    .and(Ok(setup.places.given.join("bin")))
}

/// On Windows, a hard link to a running program could not be removed again.
pub fn bin(setup: &Setup) -> PathBuf {
    setup.palfrey.parent().filter(|_| cfg!(windows)).map_or_else(|| setup.places.given.join("bin"), Path::to_owned)
}

/// The text of those of the owner's files that the agent's driver draws on.
pub fn sources(setup: &Setup) -> Result<BTreeMap<PathBuf, String>> {
    let read = |path: PathBuf| read_text(&path).map(|text| Some((path, text?))).transpose();
    setup.agent.sources(&setup.places).into_iter().filter_map(read).collect()
}

/// Makes the folders that the run writes. The CLI's home is furnished once, before any agent could leave a link in it.
pub fn make_folders(setup: &Setup, sources: &BTreeMap<PathBuf, String>) -> Result<()> {
    let places = &setup.places;
    for dir in [&setup.briefing.run_dir, &setup.boundary.cache, &places.sign_in, &places.code]
        .into_iter()
        .chain(&setup.briefing.notes)
    {
        make_dir(dir)?;
    }
    if places.home.exists() {
        return Ok(());
    }
    let fixtures = setup.agent.furnish(places, sources)?;
    make_dir(&places.home)?;
    fixtures.iter().try_for_each(place).or_else(|error| remove_tree(&places.home).and(Err(error)))
}

fn place(fixture: &Fixture) -> Result<()> {
    match fixture {
        Fixture::File { path, text } => give(path, text),
        Fixture::Link { target, .. } if !target.exists() => Ok(()),
        Fixture::Link { path, target } => {
            path.parent().into_iter().try_for_each(make_dir)?;
            link(target, path).map_err(Error::doing(format_args!("link {}", path.display())))
        }
    }
}

/// Writes a file in a folder that no agent has been able to write.
pub fn give(path: &Path, text: &str) -> Result<()> {
    path.parent().into_iter().try_for_each(make_dir)?;
    fs::write(path, text).map_err(Error::doing(format_args!("write {}", path.display())))
}

/// Makes a link directly in the CLI's home, over whatever an earlier turn left there.
pub fn relink(path: &Path, target: &Path) -> Result<()> {
    remove_tree(path)?;
    link(target, path).map_err(Error::doing(format_args!("link {}", path.display())))
}

/// Makes links at any depth of the CLI's home. Nothing of the run may be alive, or it could swap a folder on the way for
/// a link once that has been looked at.
pub fn link_deeply(home: &Path, links: &[(PathBuf, PathBuf)]) -> Result<()> {
    for (path, target) in links.iter().filter(|(_, target)| target.exists()) {
        let mut folder = home.to_owned();
        for part in path.parent().into_iter().flatten() {
            folder.push(part);
            if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                remove_tree(&folder).and_then(|()| make_dir(&folder))?;
            }
        }
        relink(&home.join(path), target)?;
    }
    Ok(())
}

/// Reads a file that the run made directly in its CLI's home. It may be a link, a pipe or huge, and then it is ignored.
pub fn read_report(path: &Path) -> io::Result<String> {
    io::read_to_string(fs::File::options().read(true).warily().open(path)?.take(REPORT_BYTES))
}
