//! The process that holds a task's command, or a run's browser, in a sandbox, whose caller may have no other children.
//! It passes on the command's two outputs, says on the second how it ended, and ends it when its own input ends.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{process, thread};

use palfrey_disk::{claim_dir, make_dir, remove_tree};
use palfrey_os::Starting;
use palfrey_protocol::{Error, Result};
use palfrey_sandbox::{Backend, Boundary, Command, Exit, Sandbox};
use serde::{Deserialize, Serialize};

use crate::{SANDBOX_INIT, refused};

/// The hidden argument on which the binary calls [`listen`].
pub const LISTEN: &str = "listen";

/// Starts [`listen`] in this binary, with a pipe for each of its three streams.
pub fn command(palfrey: &Path) -> process::Command {
    let mut command = process::Command::new(palfrey);
    command.arg(LISTEN).bare().apart().env("MALLOC_ARENA_MAX", "1").current_dir("/");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// How long a command that converses gets to end by itself.
pub const GOODBYE: Duration = Duration::from_secs(8);

/// The first line of its standard input, which then stays open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listening {
    pub palfrey: PathBuf,
    pub backend: Backend,
    pub boundary: Boundary,
    pub command: Command,
    /// Whether the rest of that input is the command's.
    pub converses: bool,
}

pub fn listen() -> io::Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let order: Listening = serde_json::from_str(&line)?;
    // The sandbox ends its processes when this one goes.
    if !order.converses {
        thread::spawn(|| process::exit(i32::from(io::stdin().read(&mut [0]).is_ok())));
    }
    match hold(&order).map_err(|error| io::Error::other(format!("It could not start. {error}")))? {
        Exit::Code(0) => Ok(()),
        Exit::Code(code) => Err(io::Error::other(format!("It exited with {code}."))),
        Exit::Signal(signal) => Err(io::Error::other(format!("It was ended by signal {signal}."))),
    }
}

fn hold(Listening { palfrey, backend, boundary, command, converses }: &Listening) -> Result<Exit> {
    boundary.temp.parent().into_iter().try_for_each(claim_dir)?;
    remove_tree(&boundary.temp)?;
    [&boundary.temp, &boundary.cache].into_iter().try_for_each(|folder| make_dir(folder))?;
    let mut sandbox = Sandbox::start(backend, boundary, &[palfrey.into(), SANDBOX_INIT.into()]).map_err(refused)?;
    let child = sandbox.spawn(command).map_err(refused)?;
    let (mut stdout, mut stderr) = (child.stdout, child.stderr);
    if let Some(mut input) = Some(child.stdin).filter(|_| *converses) {
        thread::spawn(move || {
            let is_done = io::copy(&mut io::stdin(), &mut input).is_ok();
            drop(input);
            thread::sleep(GOODBYE);
            process::exit(i32::from(is_done))
        });
    }
    let complaining = thread::spawn(move || io::copy(&mut stderr, &mut io::stderr()).map(drop));
    let copying = thread::spawn(move || io::copy(&mut stdout, &mut io::stdout()).and_then(|_| io::stdout().flush()));
    palfrey_os::process::shed_memory();
    let exit = child.exit.wait();
    sandbox.end();
    for thread in [copying, complaining] {
        thread.join().unwrap_or(Ok(())).map_err(Error::doing("pass on the command's output"))?;
    }
    remove_tree(&boundary.temp).and(Ok(exit))
}
