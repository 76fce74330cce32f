//! The daemon as a process.

mod log;
mod site;

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use palfrey_disk::{read_text, write_atomic};
use palfrey_host::{Host, Paths};
use palfrey_os::process;
use palfrey_os::socket::AsyncListener;
use palfrey_protocol::{Code, Error, Result};
use palfrey_transport::{Loopback, OUTSIDE, lan, serve_private, uplink};
use tokio::runtime::Runtime;

pub use self::site::Site;
use crate::service::{self};

const QUIET: Duration = Duration::from_secs(3);
const PORT: &str = "port";
const DEFAULT_PORT: u16 = 7256;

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

/// Gives each entry of the owner's `daemon.env` to `take` before it reads the next, which may build on it.
pub fn own_variables(paths: &Paths, mut take: impl FnMut(&str, &str)) -> Result<()> {
    let file = paths.config.join("daemon.env");
    let (text, mut place) = (read_text(&file)?.unwrap_or_default(), "first entry".to_owned());
    for variable in dotenvy::from_read_iter(text.trim_start_matches('\u{feff}').as_bytes()) {
        // The library's error would repeat the line, which may hold a key.
        let (name, value) = variable.map_err(|_| {
            Error::invalid(format!("In {}, the {place} is not NAME=value.", file.display()))
                .hint("Put a value that has spaces or backslashes in single quotes.")
        })?;
        take(&name, &value);
        place = format!("entry after {name}");
    }
    Ok(())
}

/// No other thread may have been started.
fn set_variable(name: &str, value: &str) {
    // SAFETY: no other thread has been started.
    unsafe { std::env::set_var(name, value) };
}

/// [`serve`] for a service manager, with the variables in that file.
pub fn serve_as_service(variables: &Path) -> Result<()> {
    service::read_variables(variables)?.iter().for_each(|(name, value)| set_variable(name, value));
    if cfg!(windows) {
        return service::keep_daemon(&Paths::find()?);
    }
    // A failure would have the manager try again and again, and take over from a daemon that is stopped.
    serve(None, true, |_| Ok(())).or_else(|error| if error.code == Code::Conflict { Ok(()) } else { Err(error) })
}

/// Runs the daemon until it is told to stop. `ready` is called once it answers.
pub fn serve(port: Option<u16>, background: bool, ready: impl FnOnce(&Host) -> Result<()>) -> Result<()> {
    let mut site = Site::find()?;
    site.paths = site.paths.create()?;
    own_variables(&site.paths, set_variable)?;
    let Some(lock) = site.take_lock()? else {
        return Err(Error::new(Code::Conflict, "The daemon is running already.")
            .hint("`palfrey open` opens its app, and `palfrey stop` stops it."));
    };
    log::start(&site.paths, background)?;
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
