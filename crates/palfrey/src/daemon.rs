//! The daemon as a process: running it, and starting it in the background.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use palfrey_disk::{open_private, read_text, write_atomic};
use palfrey_host::{Host, Paths};
use palfrey_os::socket::{self, AsyncListener, Stream};
use palfrey_os::{Starting, process};
use palfrey_protocol::{Code, Error, Result};
use palfrey_transport::{Loopback, OUTSIDE, lan, serve_private, uplink};
use tokio::runtime::Runtime;
use tracing_subscriber::fmt::writer::MakeWriterExt;

use crate::service::{self, Service};

const QUIET: Duration = Duration::from_secs(3);
const ASK_AGAIN: Duration = Duration::from_secs(1);
const PORT: &str = "port";
const DEFAULT_PORT: u16 = 7256;
/// A log past this size is set aside when the daemon starts.
const LOG_BYTES: u64 = 4 << 20;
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

/// One thread serves every connection. The others wait on the disk, and when the last has had nothing to do for a
/// while, the process gives back what they used.
pub fn runtime() -> Result<Runtime> {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_all().thread_keep_alive(QUIET).on_thread_start(|| _ = THREADS.fetch_add(1, Ordering::Relaxed));
    builder.on_thread_stop(|| {
        if THREADS.fetch_sub(1, Ordering::Relaxed) == 1 {
            process::shed_memory();
        }
    });
    builder.build().map_err(Error::doing("start the runtime"))
}

/// Ends when the process is told to stop.
pub fn signalled() -> Result<impl Future<Output = ()>> {
    process::told_to_stop(false).map_err(Error::doing("listen for signals"))
}

/// Adds the owner's `daemon.env` to this process's variables. No other thread may have been started.
fn read_own_variables(paths: &Paths) -> Result<()> {
    let file = paths.config.join("daemon.env");
    let text = read_text(&file)?.unwrap_or_default();
    // The library's error would repeat the line, which may hold a key.
    dotenvy::from_read_override(text.as_bytes()).map_err(|_| {
        Error::invalid(format!("{} has a line that is not NAME=value.", file.display()))
            .hint("Put a value that has spaces or backslashes in single quotes.")
    })
}

/// [`serve`] for a service manager, with the variables in that file.
pub fn serve_as_service(variables: &Path) -> Result<()> {
    for (name, value) in service::read_variables(variables)? {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var(name, value) };
    }
    if cfg!(windows) {
        return service::keep_daemon(&Paths::find()?);
    }
    // A failure would have the manager try again and again, and take over from a daemon that is stopped.
    serve(None, true, |_| Ok(())).or_else(|error| if error.code == Code::Conflict { Ok(()) } else { Err(error) })
}

/// Runs the daemon until it is told to stop. `ready` is called once it answers.
pub fn serve(port: Option<u16>, background: bool, ready: impl FnOnce(&Host) -> Result<()>) -> Result<()> {
    let site = Site { paths: Paths::find()?.create()?, root: None };
    read_own_variables(&site.paths)?;
    let Some(lock) = site.take_lock()? else {
        return Err(Error::new(Code::Conflict, "The daemon is running already.")
            .hint("`palfrey open` opens its app, and `palfrey stop` stops it."));
    };
    start_log(&site.paths, background)?;
    let runtime = runtime()?;
    let outcome = runtime.block_on(async {
        let signalled = signalled()?;
        let loopback = bind(&site.paths, port, background).await?;
        let host = Host::open(site.paths.clone(), loopback.port, OUTSIDE)?;
        let private = AsyncListener::listen(&site.paths.socket());
        serve_private(private.map_err(Error::doing("open the daemon's socket"))?, host.clone());
        loopback.serve(host.clone());
        tokio::spawn(uplink::keep(host.clone()));
        tokio::spawn(lan::keep(host.clone()));
        tracing::info!(pid = std::process::id(), "Palfrey {} is at {}", env!("CARGO_PKG_VERSION"), host.url());
        ready(&host)?;
        tokio::select! {
            // Whoever asked is sent their reply first.
            () = async { host.stopped().await; tokio::time::sleep(Duration::from_millis(20)).await } => {}
            () = signalled => {}
        }
        tracing::info!("stopped");
        Ok(())
    });
    // Every change is on the disk before it is acknowledged, so there is nothing to finish. The process ends here,
    // with the lock held, so that no thread outlives it.
    std::mem::forget((runtime, lock));
    outcome
}

/// [`serve`] for [`Site::start`], which reads one line: how the start went.
pub fn serve_in_background(port: Option<u16>) -> Result<()> {
    let report = |outcome: Result<()>| {
        // The command that started the daemon may have been interrupted, which is no reason to stop.
        let _ = serde_json::to_string(&outcome).map(|line| writeln!(io::stdout(), "{line}"));
        Ok(())
    };
    process::detached().map_err(Error::doing("leave the terminal"))?;
    match serve(port, true, |_| report(Ok(()))) {
        Err(error) if error.code == Code::Conflict => report(Ok(())),
        Err(error) => report(Err(error.clone())).and(Err(error)),
        Ok(()) => Ok(()),
    }
}

/// A daemon that a command starts takes the last one's port, which open browsers and live sandboxes know.
async fn bind(paths: &Paths, chosen: Option<u16>, background: bool) -> Result<Loopback> {
    let record = paths.data.join(PORT);
    let last = read_text(&record)?.and_then(|text| text.trim().parse().ok());
    let wanted = chosen.filter(|&port| port != 0 || !background).or(last.filter(|_| background)).or(chosen);
    let wanted = wanted.unwrap_or(DEFAULT_PORT);
    match Loopback::bind(wanted).await {
        Ok(loopback) if last == Some(loopback.port) => Ok(loopback),
        Ok(loopback) => write_atomic(&record, format!("{}\n", loopback.port)).and(Ok(loopback)),
        Err(taken) if taken.kind() == io::ErrorKind::AddrInUse && chosen != Some(wanted) => {
            tracing::warn!("port {wanted} is taken by another program, so a free one is used this time");
            Loopback::bind(0).await.map_err(Error::doing("listen on loopback"))
        }
        Err(cause) => Err(Error::new(Code::Unavailable, format!("Could not listen on port {wanted}: {cause}."))
            .hint("Choose another with `palfrey serve --port N`, or with PALFREY_PORT.")),
    }
}

fn start_log(paths: &Paths, background: bool) -> Result<()> {
    let path = paths.daemon_log();
    if fs::metadata(&path).is_ok_and(|log| log.len() > LOG_BYTES) {
        fs::rename(&path, path.with_extension("log.old")).map_err(Error::doing("set the old log aside"))?;
    }
    let file = Arc::new(open_private(&path)?);
    if background {
        // A panic's message belongs in the log too.
        process::redirect_errors(&file).map_err(Error::doing("redirect errors to the log"))?;
    }
    let writer = file.and(io::stderr.with_filter(move |_| !background));
    // On a full disk it would complain with `eprintln!`, which panics.
    let log = tracing_subscriber::fmt().log_internal_errors(false).with_target(false);
    log.with_writer(writer).try_init().map_err(Error::doing("start the log"))
}
