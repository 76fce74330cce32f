//! The daemon's own log, which is set aside whenever it has grown large.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use palfrey_disk::open_private;
use palfrey_host::Paths;
use palfrey_os::process;
use palfrey_protocol::{Error, Result};
use tracing_subscriber::fmt::writer::MakeWriterExt;

const LOG_BYTES: u64 = 4 << 20;

struct Log {
    path: PathBuf,
    file: File,
    /// It takes the standard error too, so that it has a panic's message.
    background: bool,
}

impl Log {
    fn open(path: PathBuf, background: bool) -> Result<Self> {
        let file = open_private(&path)?;
        if background {
            process::redirect_errors(&file).map_err(Error::doing("redirect errors to the log"))?;
        }
        Ok(Self { path, file, background })
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.file.metadata()?.len() > LOG_BYTES {
            palfrey_disk::if_present(fs::rename(&self.path, self.path.with_extension("log.old")))?;
            *self = Self::open(self.path.clone(), self.background).map_err(io::Error::other)?;
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start(paths: &Paths, background: bool) -> Result<()> {
    let writer =
        Mutex::new(Log::open(paths.daemon_log(), background)?).and(io::stderr.with_filter(move |_| !background));
    // On a full disk it would complain with `eprintln!`, which panics.
    let log = tracing_subscriber::fmt().log_internal_errors(false).with_target(false);
    log.with_writer(writer).try_init().map_err(Error::doing("start the log"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_grows_large_is_set_aside_and_loses_no_line() {
        let dir = tempfile::tempdir().unwrap();
        let mut log = Log::open(dir.path().join("daemon.log"), false).unwrap();
        let long = vec![b'.'; LOG_BYTES as usize + 1];
        log.write_all(&long).and_then(|()| log.write_all(b"next\n")).unwrap();
        assert_eq!(fs::read(dir.path().join("daemon.log")).unwrap(), b"next\n");
        assert!(fs::read(dir.path().join("daemon.log.old")).unwrap() == long);
    }
}
