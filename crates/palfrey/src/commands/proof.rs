//! `proof`.

use std::fs;
use std::path::Path;

use palfrey_proof::report::Digest;
use palfrey_proof::signed::trust::Trust;
use palfrey_proof::statement::LIMITATIONS;
use palfrey_proof::{PROOF_BYTES, Verdict};
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{Error, Result};
use palfrey_work::proof::{self, disk, range};
use serde_json::json;

use super::work::{find, repo};
use super::{connect, site};
use crate::args::proof::{Command, Verify};
use crate::render::text::line;
use crate::render::{self, DIM, Exit, Out};

pub fn dispatch(out: Out, command: Command) -> Result<Exit> {
    match command {
        Command::Export { id, output, signed } => export(out, &id, &output, signed),
        Command::Verify(options) => verify(out, options),
        Command::Refs { range } => out.show(&Page::whole(range::refs(&repo()?, &range)?), |refs| {
            refs.items.iter().map(|name| format!("{name}\n")).collect()
        }),
        Command::Keys => keys(out),
        Command::Page { output } => {
            save(&output, &palfrey_transport::app::verifier()?)?;
            out.show(&json!({ "file": output.to_string_lossy() }), |_| {
                format!("Wrote {}. Open it in a browser.\n", shown(&output))
            })
        }
    }
}

fn shown(path: &Path) -> String {
    line(&shlex::try_quote(&path.to_string_lossy()).unwrap_or_default())
}

/// A slip of the hand must cost no file, so this replaces only an empty one, a proof or the verifier.
fn save(output: &Path, content: &[u8]) -> Result<()> {
    let unusable = |cause: &str| Error::invalid(format!("Can't write {}: {cause}.", output.display()));
    let full = std::path::absolute(output).map_err(|cause| unusable(&cause.to_string()))?;
    let is_ours =
        |text: String| text.trim_start_matches('\u{feff}').starts_with(['{', '<']) && text.contains("in-toto");
    let fault = match full.symlink_metadata() {
        _ if output == Path::new("-") => "that is not a file's name",
        Err(_) if !full.parent().is_some_and(Path::is_dir) => "its folder doesn't exist",
        Ok(found) if !found.is_file() => "it is not a regular file",
        Ok(found)
            if found.len() > PROOF_BYTES || (found.len() > 0 && !fs::read_to_string(&full).is_ok_and(is_ours)) =>
        {
            "it exists, and is not a proof"
        }
        _ => return palfrey_disk::write_public(&full, content),
    };
    Err(unusable(fault).hint("Give the name of a new file."))
}

fn export(out: Out, id: &str, output: &Path, signed: bool) -> Result<Exit> {
    let (journal, item) = find(id)?;
    let proof::Export { case, statement, file } = proof::export(&journal, &item, signed)?;
    save(output, file.as_bytes())?;
    let files = case.evidence.map_or(0, |evidence| evidence.artifacts.len());
    let about = json!({
        "schema_version": "pcaw.export.v1",
        "action": "export",
        "status": "exported",
        "proof_file": output.to_string_lossy(),
        "work_id": item.id,
        "statement_digest": Digest::of(statement.as_bytes()),
        "claimed_state": case.claimed_state,
        "derived_lifecycle_state": case.claimed_state,
        "artifact_subject_count": files,
        "security_limitations": LIMITATIONS,
        "signed": signed,
    });
    out.show(&about, |_| {
        let (kind, output) = (if signed { "signed proof" } else { "proof" }, shown(output));
        let state = item.state.name();
        format!("Wrote the {kind} of work item {} ({state}) to {output}.\n{DIM}Next: palfrey proof verify {output} --from-git{DIM:#}\n", item.id)
    })
}

fn verify(out: Out, options: Verify) -> Result<Exit> {
    let Verify { file, subject_root, from_git, statement_only, require_accepted, trust, range } = options;
    let trust = trust.as_deref().map(disk::read_trust).transpose()?;
    if let Some(range) = range {
        return verify_range(out, &range, trust.as_ref());
    }
    let file = file.unwrap_or_default();
    let Verdict { report, summary } = match from_git {
        true => proof::verify_in_git(&repo()?, &disk::read(&file), trust.as_ref())?,
        false => disk::verify(&file, subject_root.as_deref(), !statement_only, trust.as_ref()),
    };
    out.show(&report, |_| render::proof::summary(&summary) + &render::proof::advice(&summary, from_git))?;
    Ok(match report.verified {
        true if report.acceptance_verified || !require_accepted => Exit::Done,
        _ if report.errors.iter().any(|error| error.code == "PROOF_UNREADABLE") => Exit::Usage,
        _ => Exit::Failed,
    })
}

fn verify_range(out: Out, range: &str, trust: Option<&Trust>) -> Result<Exit> {
    let coverage = range::verify(&repo()?, range, trust)?;
    out.show(&coverage, render::proof::coverage).and(Ok(if coverage.verified { Exit::Done } else { Exit::Failed }))
}

fn keys(out: Out) -> Result<Exit> {
    let paths = site()?.paths;
    // Only the daemon knows the paired clients, and there are none if it has never run.
    let keys = match paths.database().exists() {
        true => connect()?.call(rpc::ListKeys {})?,
        false => Page::whole(proof::own_keys(&paths.site())?),
    };
    out.show(&keys, |keys| keys.items.iter().map(|key| key.line() + "\n").collect())
}
