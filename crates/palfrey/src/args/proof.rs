//! The commands for proofs.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::Cli;

#[derive(Parser)]
struct Alone {
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    verify: Verify,
}

/// Building the parser of every command takes longer than verifying a proof. Help and mistakes are left to that one.
pub fn parse_alone(arguments: &[OsString]) -> Option<Cli> {
    let [_, proof, verify, ..] = arguments else { return None };
    let Alone { json, verify } =
        (proof == "proof" && verify == "verify").then(|| Alone::try_parse_from(&arguments[2..]))?.ok()?;
    Some(Cli { json, on: None, command: Some(super::Command::Proof(Command::Verify(verify))) })
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a work item's proof, for anyone to check offline
    Export {
        /// The work item, as `queue --closed` gives it
        id: String,
        /// Where to write it
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Sign it with this host's key, and add what PCAW v1 can't say
        #[arg(long)]
        signed: bool,
    },
    /// Check a proof against its files, or a branch against its proofs
    Verify(Verify),
    /// Print the refs of these commits' stored proofs, for `git push`
    Refs {
        /// The commits, such as origin/main..main
        #[arg(value_name = "A..B")]
        range: String,
    },
    /// Print this host's public keys, for `verify --trust`
    Keys,
    /// Write the browser verifier: one page that works offline
    Page {
        /// Where to write it, such as verify.html
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

#[derive(Args)]
pub struct Verify {
    /// The proof, as `proof export` wrote it
    #[arg(required_unless_present = "range")]
    pub file: Option<PathBuf>,
    /// The folder that its files' paths start from [default: the proof's]
    #[arg(long, value_name = "DIR")]
    pub subject_root: Option<PathBuf>,
    /// Read its files from its own commit, in this repository
    #[arg(long, conflicts_with_all = ["subject_root", "statement_only"])]
    pub from_git: bool,
    /// Read none of its files
    #[arg(long)]
    pub statement_only: bool,
    /// Exit with 1 unless the work is accepted
    #[arg(long)]
    pub require_accepted: bool,
    /// Require signatures by the keys in this file
    #[arg(long, value_name = "KEYS")]
    pub trust: Option<PathBuf>,
    /// Name each of these commits that no accepted proof covers
    #[arg(long, value_name = "A..B", conflicts_with_all = ["file", "subject_root", "statement_only"])]
    pub range: Option<String>,
}
