//! Every call of git.
//!
//! Config can make git run commands, and `.gitattributes` can aim those at an agent's files. So whatever reads objects
//! or a private checkout uses a git folder of Palfrey's own, with no config or hooks, on the repository's objects. The
//! owner's git folder is used for refs and for the owner's working tree, with hooks off.

mod blobs;
mod objects;
mod owner;
mod patch;

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::{env, thread};

pub use blobs::Blobs;
pub use objects::{Delta, Objects, parse_raw};
pub use owner::Head;
use palfrey_disk::{create_once, make_dir};
use palfrey_os::{Real, Starting};
use palfrey_protocol::{Code, Error, Result, clip};

use crate::Repo;
use crate::repo::read_small;

/// These would point git at another repository, or show it a false history.
#[rustfmt::skip]
const REDIRECTING: &[&str] = &[
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
];

/// Git for Windows finds the home folder by variables that no program starts without, and knows this path too.
const NO_CONFIG: [(&str, &str); 2] = [("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_CONFIG_GLOBAL", "/dev/null")];

static PATH: LazyLock<OsString> =
    LazyLock::new(|| palfrey_sandbox::trusted_path(&env::var_os("PATH").unwrap_or("/usr/bin:/bin".into())));

/// A program from a folder on PATH that no run can write.
pub fn program(name: &str) -> Option<Command> {
    let mut command = Command::new(
        env::split_paths(&*PATH)
            .map(|folder| folder.join(name).with_extension(env::consts::EXE_EXTENSION))
            .find(|path| path.is_file())?,
    );
    REDIRECTING.iter().for_each(|name| _ = command.env_remove(name));
    command.env("PATH", &*PATH).stdin(Stdio::null());
    Some(command)
}

pub struct Git {
    command: Result<Command>,
    verb: String,
    input: Option<Vec<u8>>,
}

impl Git {
    fn new(folder: &Path, args: &[&str], prepare: impl FnOnce(&mut Command)) -> Self {
        let missing = || Error::new(Code::Conflict, "Work items need git, which is not on PATH.").hint("Install git.");
        let command = program("git").ok_or_else(missing).map(|mut command| {
            prepare(&mut command);
            command.args(["--no-replace-objects", "--no-optional-locks", "--literal-pathspecs"]).args(args);
            command.current_dir(folder).env("LC_ALL", "C").stdout(Stdio::piped()).stderr(Stdio::piped());
            command
        });
        Self {
            command,
            verb: args.iter().find(|arg| !arg.contains(['=']) && !arg.starts_with('-')).unwrap_or(&"").to_string(),
            input: None,
        }
    }

    /// With the owner's config, in their working tree.
    pub fn owners(repo: &Repo, args: &[&str]) -> Self {
        Self::new(&repo.top, args, |command| {
            let settings = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];
            command.args(settings.iter().flat_map(|setting| ["-c", setting])).arg("--work-tree").arg(&repo.top);
            command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_NO_LAZY_FETCH", "1");
        })
    }

    /// In a folder of Palfrey's own making.
    pub fn unconfigured(folder: &Path, args: &[&str]) -> Self {
        Self::new(folder, args, |command| _ = command.bare().env("PATH", &*PATH).envs(NO_CONFIG))
    }

    /// With a git folder that [`make_folder`] made, on the repository's objects.
    pub fn own(repo: &Repo, folder: &Path, tree: Option<&Path>, args: &[&str]) -> Self {
        Self::new(tree.unwrap_or(folder), args, |command| {
            command.bare().env("PATH", &*PATH).env("GIT_DIR", folder).envs(tree.map(|tree| ("GIT_WORK_TREE", tree)));
            command.env("GIT_OBJECT_DIRECTORY", repo.objects()).env("GIT_SHALLOW_FILE", repo.common.join("shallow"));
            command.envs(NO_CONFIG).env("GIT_ATTR_NOSYSTEM", "1");
        })
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        if let Ok(command) = &mut self.command {
            command.args(args);
        }
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        if let Ok(command) = &mut self.command {
            command.env(name, value);
        }
        self
    }

    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(bytes.into()), ..self }
    }

    /// Its input is left open.
    pub fn spawn(self) -> Result<Child> {
        self.command?.stdin(Stdio::piped()).spawn().map_err(Error::doing("start git"))
    }

    /// Its output, whatever its exit status.
    pub fn attempt(mut self) -> Result<Output> {
        let input = self.input.take();
        let mut child = self.spawn()?;
        let stdin = child.stdin.take().zip(input);
        let waited = thread::scope(|scope| {
            if let Some((mut stdin, input)) = stdin {
                // If git stops reading, its exit status says why.
                scope.spawn(move || drop(stdin.write_all(&input)));
            }
            child.wait_with_output()
        });
        waited.map_err(Error::doing("run git"))
    }

    /// Gives its output to another, without holding it.
    pub fn pipe_into(mut self, next: Self) -> Result<()> {
        let (reader, writer) = std::io::pipe().map_err(Error::doing("make a pipe"))?;
        self.command.as_mut().map_err(|error| error.clone())?.stdout(writer);
        let taking = next.command?.stdin(reader).spawn().map_err(Error::doing("start git"))?;
        let (given, taken) = (self.run(), taking.wait_with_output().map_err(Error::doing("run git"))?);
        // Either's failure makes the other fail too.
        let cause = given.as_ref().err().map(|error| error.message.clone());
        if taken.status.success() { given } else { Err(Error { hint: cause, ..failure(&next.verb, &taken) }) }
    }

    /// The start of its output. The closed pipe then stops it.
    pub fn start(self, bytes: usize) -> Result<Vec<u8>> {
        let (mut child, mut start) = (self.spawn()?, Vec::new());
        let read = child.stdout.take().map_or(Ok(0), |output| output.take(bytes as u64).read_to_end(&mut start));
        read.and(child.wait_with_output()).map_err(Error::doing("run git")).and(Ok(start))
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        let verb = self.verb.clone();
        let output = self.attempt()?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(&verb, &output)) }
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }

    /// For a question that git answers "no" to with the exit status 1.
    pub fn text_if_any(self) -> Result<Option<String>> {
        let verb = self.verb.clone();
        let output = self.attempt()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(&verb, &output)),
        }
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }
}

pub fn complaint(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    clip(&said, 2000).trim().to_owned()
}

fn failure(verb: &str, output: &Output) -> Error {
    Error::new(Code::Conflict, format!("git {verb} failed: {}", complaint(output)))
}

/// The parts of output that `-z` separates.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// The submodules among what `ls-files --stage -z` prints.
pub fn submodules(listed: &[u8]) -> impl Iterator<Item = &[u8]> {
    fields(listed).filter_map(|line| line.strip_prefix(b"160000 ")?.splitn(2, |byte| *byte == b'\t').nth(1))
}

/// Each of these with a NUL after it, as `-z` takes them.
pub fn joined<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Vec<u8> {
    parts.into_iter().flat_map(|part| [part.as_ref(), b"\0"].concat()).collect()
}

fn uses_sha256(repo: &Repo) -> bool {
    let config =
        repo.common.join("config").real().and_then(|path| read_small(&path)).unwrap_or_default().to_lowercase();
    config.lines().any(|line| line.trim_start().starts_with("objectformat") && line.contains("sha256"))
}

/// Makes a git folder for the repository's kind of objects. `git init` would bring in the owner's templates.
pub fn make_folder(repo: &Repo, folder: &Path, config: &str) -> Result<PathBuf> {
    if !folder.join("HEAD").exists() {
        let format = if uses_sha256(repo) { "sha256" } else { "sha1" };
        make_dir(&folder.join("refs"))?;
        let files = if cfg!(windows) { "filemode = false\nsymlinks = false\n" } else { "" };
        let config =
            format!("[core]\nrepositoryformatversion = 1\n{files}[extensions]\nobjectformat = {format}\n{config}");
        create_once(&folder.join("config"), &config)?;
        create_once(&folder.join("HEAD"), "ref: refs/heads/work\n")?;
    }
    Ok(folder.to_owned())
}

/// For Palfrey's own git folders. What they write must last, and they look at every file for themselves.
pub const OWN_CONFIG: &str =
    "[core]\nfsync = committed\nfsyncMethod = batch\nprotectHFS = true\n[checkout]\nworkers = 0\n";
