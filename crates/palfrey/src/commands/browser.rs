//! `playwright-cli`, as a run has it. It sends the command to the run's browser, and reads and writes the files itself.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use palfrey_os::Real;
use palfrey_protocol::tools::DIR_VARIABLE;
use palfrey_protocol::{BROWSER_COMMAND, BrowserCall, Error, Result};
use palfrey_runner::tools::Call;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::render::{Exit, Out};

/// In the run's own folder, since a project's boundary would not have it.
const FOLDER: &str = ".playwright-cli";
/// In base64 it still fits one call.
const PIECE_BYTES: u64 = 45 * 1024;

#[derive(Deserialize)]
#[serde(untagged)]
enum Ran {
    Wants {
        wants: Vec<String>,
    },
    Said {
        text: String,
        failed: bool,
        #[serde(default)]
        files: Vec<Made>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Made {
    id: String,
    path: String,
    is_named: bool,
}

#[derive(Deserialize)]
struct Piece {
    data: String,
    more: bool,
}

pub fn main(arguments: &[OsString]) -> ExitCode {
    let args = Vec::from_iter(arguments.iter().map(|argument| argument.to_string_lossy().into_owned()));
    Out { json: args.iter().any(|argument| argument == "--json") }.conclude(run(&args))
}

fn call<T: DeserializeOwned>(call: BrowserCall) -> Result<T> {
    serde_json::from_value(Call::start(BROWSER_COMMAND, json!(call))?.result()()?)
        .map_err(Error::doing("understand the browser"))
}

fn run(args: &[String]) -> Result<Exit> {
    let own = PathBuf::from(std::env::var_os(DIR_VARIABLE).unwrap_or_default());
    let folder = if Path::new(".").real().is_ok_and(|here| here == own) { FOLDER.into() } else { own.join(FOLDER) };
    // The browser shows hostile pages, so it gets to touch only what the agent named.
    let named = |path: &str| {
        let is_named =
            args.iter().any(|arg| arg == path || arg.split_once('=').is_some_and(|(_, value)| value == path));
        is_named
            .then(|| PathBuf::from(path))
            .ok_or_else(|| Error::doing("understand the browser")("it named another file"))
    };
    let mut given = Vec::new();
    loop {
        match call(BrowserCall::Run { args: args.to_vec(), given, folder: folder.display().to_string() })? {
            Ran::Wants { wants } => given = wants.iter().map(|path| upload(&named(path)?)).collect::<Result<_>>()?,
            Ran::Said { text, failed, files } => {
                for Made { id, path, is_named } in files {
                    let unnamed = || folder.join(Path::new(&path).file_name().unwrap_or_default());
                    download(&id, &if is_named { named(&path)? } else { unnamed() })?;
                }
                // As it is: an agent may send it on to a file.
                io::stdout().write_all(text.as_bytes()).map_err(Error::doing("write the output"))?;
                return Ok(if failed { Exit::Failed } else { Exit::Done });
            }
        }
    }
}

fn upload(path: &Path) -> Result<String> {
    let unfit = |cause: io::Error| Error::invalid(format!("Can't read {}: {cause}.", path.display()));
    let (mut source, file) = (File::open(path).map_err(unfit)?, uuid::Uuid::new_v4().simple().to_string());
    loop {
        let mut piece = Vec::new();
        let length = (&mut source).take(PIECE_BYTES).read_to_end(&mut piece).map_err(unfit)?;
        call::<Value>(BrowserCall::Put { file: file.clone(), data: STANDARD.encode(piece) })?;
        if (length as u64) < PIECE_BYTES {
            return Ok(file);
        }
    }
}

fn download(id: &str, path: &Path) -> Result<()> {
    let unfit = |cause: io::Error| Error::invalid(format!("Can't write {}: {cause}.", path.display()));
    path.parent().into_iter().try_for_each(fs::create_dir_all).map_err(unfit)?;
    let (mut file, mut offset) = (File::create(path).map_err(unfit)?, 0);
    loop {
        let Piece { data, more } = call(BrowserCall::Get { file: id.to_owned(), offset })?;
        let bytes = STANDARD.decode(data).map_err(Error::doing("understand the browser"))?;
        file.write_all(&bytes).map_err(unfit)?;
        offset += bytes.len() as u64;
        if !more {
            return Ok(());
        }
    }
}
