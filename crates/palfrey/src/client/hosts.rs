//! The other machines that this CLI has paired with. Each is a file in the config folder, which no run can read.

use std::path::PathBuf;

use palfrey_disk::{entries, make_dir, read_text, write_atomic};
use palfrey_host::Paths;
use palfrey_protocol::relay::is_name;
use palfrey_protocol::{Code, Error, Result};
use palfrey_transport::dial::Pairing;

fn folder() -> Result<PathBuf> {
    Ok(Paths::find()?.config.join("hosts"))
}

fn file(pairing: &Pairing) -> Result<PathBuf> {
    let id = Some(&pairing.admission.host.0).filter(|id| is_name(id));
    Ok(folder()?.join(format!("{}.json", id.ok_or_else(|| Error::invalid("The host gave an id that can't be used."))?)))
}

pub fn all() -> Result<Vec<Pairing>> {
    let files = entries(&folder()?)?.into_iter().map(|entry| entry.path());
    let mut files = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "json")));
    files.sort();
    let read = |path: PathBuf| {
        let text = read_text(&path)?.unwrap_or_default();
        serde_json::from_str(&text)
            .map_err(|cause| Error::invalid(format!("Could not read {}: {cause}.", path.display())))
    };
    files.into_iter().map(read).collect()
}

/// By its name, or by the start of its id.
pub fn find(typed: &str) -> Result<Pairing> {
    let (typed, mut found) = (typed.trim().to_lowercase(), all()?);
    let is_named = |it: &Pairing| it.admission.name.to_lowercase() == typed;
    let has_name = found.iter().any(is_named);
    found.retain(
        |it| if has_name { is_named(it) } else { !typed.is_empty() && it.admission.host.0.starts_with(&typed) },
    );
    match (found.pop(), found.is_empty()) {
        (Some(only), true) => Ok(only),
        (Some(_), false) => {
            Err(Error::invalid(format!("More than one host is {typed:?}.")).hint("Give its id, from `palfrey hosts`."))
        }
        (None, _) => Err(Error::new(Code::NotFound, format!("This machine has not paired with a host {typed:?}."))
            .hint("`palfrey hosts` lists them, and `palfrey connect ADDRESS CODE` adds one.")),
    }
}

pub fn keep(pairing: &Pairing) -> Result<()> {
    make_dir(&folder()?)?;
    write_atomic(&file(pairing)?, serde_json::to_vec_pretty(pairing).map_err(Error::doing("encode the pairing"))?)
}

pub fn forget(pairing: &Pairing) -> Result<()> {
    std::fs::remove_file(file(pairing)?).map_err(Error::doing("forget the host"))
}
