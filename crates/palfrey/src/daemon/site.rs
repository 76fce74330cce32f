//! Finding the daemon, and starting it in the background.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use palfrey_disk::{open_private, write_atomic};
use palfrey_host::Paths;
use palfrey_os::Starting;
use palfrey_os::socket::{self, Stream};
use palfrey_protocol::{Code, Error, Result};

use super::PORT;
use crate::service::Service;

const ASK_AGAIN: Duration = Duration::from_secs(1);
/// How long to wait for another daemon to finish starting or stopping.
const HANDOVER: Duration = Duration::from_secs(20);

/// Where a daemon lives: this user's usual folders, or a root of its own.
#[derive(Clone)]
pub struct Site {
    pub paths: Paths,
    /// Set for a throwaway daemon, which also takes any free port.
    root: Option<PathBuf>,
}

impl Site {
    pub fn find() -> Result<Self> {
        Ok(Self { paths: Paths::find()?, root: None })
    }

    pub fn throwaway(root: &Path) -> Result<Self> {
        Ok(Self { paths: Paths::under(root)?, root: Some(root.to_owned()) })
    }

    /// A connection to the daemon, or None if it isn't running.
    pub fn dial(&self) -> Result<Option<Stream>> {
        socket::connect(&self.paths.socket()).map_err(Error::doing("reach the daemon"))
    }

    /// Starts the daemon, and returns once it answers or has said why it can't.
    pub fn start(&self) -> Result<()> {
        if self.root.is_none() && self.start_service()? {
            return Ok(());
        }
        let failed = || Error::doing("start the daemon");
        let mut command = Command::new(std::env::current_exe().map_err(failed())?);
        command.args(["serve", "--background"]).detaching().current_dir("/");
        if let Some(root) = &self.root {
            command.env("PALFREY_HOME", root).env("PALFREY_PORT", "0");
        } else if let Some(root) = std::env::var_os("PALFREY_HOME").filter(|root| !root.is_empty()) {
            command.env("PALFREY_HOME", std::path::absolute(root).map_err(failed())?);
        }
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(failed())?;
        let report = child.stdout.and_then(|stdout| BufReader::new(stdout).lines().next()?.ok());
        report.and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_else(|| {
            Err(Error::new(Code::Unavailable, "The daemon ended as it started.").hint("`palfrey serve` shows why."))
        })
    }

    /// Returns whether the daemon answers. If it doesn't, starting it directly shows why.
    fn start_service(&self) -> Result<bool> {
        let (service, began) = (Service::of(&self.paths), Instant::now());
        let mut asked = None::<Instant>;
        while service.is_installed() && began.elapsed() < HANDOVER {
            // A request that comes while the last daemon is still on its way out has no effect.
            if asked.is_none_or(|at| at.elapsed() > ASK_AGAIN) {
                let is_hopeless = began.elapsed() > 4 * ASK_AGAIN && service.manager.pid().is_none();
                if is_hopeless || service.manager.start().is_err() {
                    break;
                }
                asked = Some(Instant::now());
            }
            if self.dial()?.is_some() {
                return Ok(true);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(false)
    }

    /// Sets the port that the daemon takes when it next starts by itself.
    pub fn choose_port(&self, port: u16) -> Result<()> {
        write_atomic(&self.paths.data.join(PORT), format!("{port}\n"))
    }

    /// Takes the lock that the daemon holds for its whole life. Returns None if a daemon is answering instead.
    pub fn take_lock(&self) -> Result<Option<File>> {
        let (lock, began) = (open_private(&self.paths.data.join("daemon.lock"))?, Instant::now());
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Some(lock)),
                Err(TryLockError::Error(cause)) => return Err(Error::doing("lock the data folder")(cause)),
                Err(TryLockError::WouldBlock) if self.dial()?.is_some() => return Ok(None),
                Err(TryLockError::WouldBlock) if began.elapsed() > HANDOVER => {
                    return Err(Error::new(
                        Code::Unavailable,
                        "Another daemon holds the data folder and doesn't answer.",
                    ));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }
}
