//! `serve`, `open`, `info`, `logs`, `stop` and `restart`.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use notify::{RecursiveMode, Watcher};
use palfrey_disk::if_present;
use palfrey_os::Starting;
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{Code, Error, HostInfo, Result};
use palfrey_sandbox::trusted_path;
use serde_json::json;

use super::{connect, site};
use crate::client::Client;
use crate::daemon::{self, Site};
use crate::render::run::{folder, sandbox};
use crate::render::text::block;
use crate::render::{BOLD, DIM, Exit, Out, fields, print};

/// How much of the log's end `logs` shows.
const LOG_TAIL_BYTES: u64 = 64 * 1024;

pub fn version() -> Result<Exit> {
    print(concat!("palfrey ", env!("CARGO_PKG_VERSION"), "\n")).and(Ok(Exit::Done))
}

pub fn serve(out: Out, port: Option<u16>, background: bool, service: Option<PathBuf>) -> Result<Exit> {
    site()?;
    if background {
        return daemon::serve_in_background(port).and(Ok(Exit::Done));
    }
    if let Some(variables) = service {
        return daemon::serve_as_service(&variables).and(Ok(Exit::Done));
    }
    let ready = |host: &palfrey_host::Host| {
        let about = json!({ "url": host.url(), "pid": std::process::id(), "version": env!("CARGO_PKG_VERSION") });
        // A link in a service's journal would be there for others to read.
        let way_in = if io::stdout().is_terminal() { host.link()?.url } else { "run `palfrey open`".to_owned() };
        out.show(&about, |_| format!("Palfrey is at {}. To let a browser in: {way_in}\n", host.url())).map(drop)
    };
    daemon::serve(port, false, ready).and(Ok(Exit::Done))
}

/// The program that opens addresses, if this session has a screen for one.
fn browser() -> Option<PathBuf> {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let chosen = std::env::var("BROWSER").unwrap_or_default();
    let on_desktop = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set).then_some("xdg-open");
    let in_wsl = is_set(&"WSL_DISTRO_NAME").then_some("wslview");
    let native = [(cfg!(target_os = "macos"), "open"), (cfg!(windows), "rundll32")].into_iter().find(|it| it.0);
    let path = trusted_path(&std::env::var_os("PATH")?);
    let chosen = chosen.split(if cfg!(windows) { ';' } else { ':' });
    chosen
        .chain(native.filter(|_| !is_set(&"SSH_CONNECTION")).map(|it| it.1))
        .chain(in_wsl)
        .chain(on_desktop)
        .find_map(|name| which::which_in(name, Some(&path), "/").ok())
}

pub fn open(out: Out, client: &mut Client, print_only: bool) -> Result<Exit> {
    let link = client.call(rpc::CreateLink {})?.url;
    let opened = browser().filter(|_| !print_only).is_some_and(|browser| {
        let mut command = Command::new(&browser);
        let is_windows_own = browser.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("rundll32"));
        command.args(is_windows_own.then_some("url.dll,FileProtocolHandler"));
        command.arg(&link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.apart().spawn().is_ok()
    });
    out.show(&json!({ "url": link, "opened": opened }), |_| {
        let address = link.split_once("/#").map_or(link.as_str(), |(address, _)| address);
        let how = if opened { "It is opening in your browser. If it doesn't, use" } else { "Let your browser in with" };
        format!(
            "Palfrey is running at {BOLD}{address}{BOLD:#}\n{how} this link:\n\n  {link}\n\n\
             {DIM}The link works once, within 10 minutes. After that, the plain address works in that browser.{DIM:#}\n"
        )
    })
}

fn describe(info: &HostInfo) -> String {
    let about = fields(&[
        ("Palfrey", info.version.clone()),
        ("Address", info.url.clone()),
        ("Remote", info.remote.as_ref().map_or("none; `palfrey init` sets that up".into(), super::remote::standing)),
        (
            "Dropped",
            if info.dropped_records > 0 {
                format!("{} malformed or repeated records", info.dropped_records)
            } else {
                String::new()
            },
        ),
        ("Process", info.pid.to_string()),
        ("Config", folder(Some(&info.config_dir))),
        ("Data", folder(Some(&info.data_dir))),
        ("Tasks", folder(Some(&info.tasks_dir))),
        ("Sandbox", sandbox(info.sandbox.kind).to_owned()),
    ]);
    let notes = info.sandbox.notes.iter().chain(&info.sandbox.limits);
    notes.fold(about, |text, note| text + &format!("  - {}\n", block(note)))
        + &crate::render::task::alerts(&info.alerts)
}

pub fn info(out: Out) -> Result<Exit> {
    out.show(&connect()?.call(rpc::GetHostInfo {})?, describe)
}

pub fn logs(out: Out, follow: bool) -> Result<Exit> {
    let paths = site()?.paths.create()?;
    let unreadable = || Error::doing("read the daemon's log");
    // The folder is watched, because the file is replaced when it grows large.
    let (changed, changes) = std::sync::mpsc::sync_channel(1);
    // Reading the file is an event too.
    let ring = move |event: notify::Result<notify::Event>| {
        event.iter().filter(|event| !event.kind.is_access()).for_each(|_| _ = changed.try_send(()));
    };
    let watch = || {
        let mut watcher = notify::recommended_watcher(ring)?;
        watcher.watch(&paths.data, RecursiveMode::NonRecursive).and(Ok(watcher))
    };
    let _watcher = follow.then(watch).transpose().map_err(Error::doing("watch the daemon's log"))?;
    let mut offset = None;
    loop {
        let text = if_present(File::open(paths.daemon_log()).and_then(|log| read_on(log, &mut offset)));
        let text = text.map_err(unreadable())?.unwrap_or_default();
        out.show(&Page::whole(text.lines().collect()), |_| block(&text))?;
        if !follow {
            return Ok(Exit::Done);
        }
        changes.recv().map_err(Error::doing("watch the daemon's log"))?;
    }
}

/// The whole lines from `offset` on or, the first time, the last of them.
fn read_on(mut log: File, offset: &mut Option<u64>) -> io::Result<String> {
    let length = log.metadata()?.len();
    let start = offset.map_or(length.saturating_sub(LOG_TAIL_BYTES), |offset| if offset > length { 0 } else { offset });
    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(start))?;
    log.read_to_end(&mut bytes)?;
    let is_mid_line = offset.replace(start + bytes.len() as u64).is_none() && start > 0;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.split_once('\n').filter(|_| is_mid_line).map_or(&*text, |(_, rest)| rest).to_owned())
}

/// Stops the daemon and waits for it to be gone. Returns whether it was running.
pub fn halt(site: &Site) -> Result<bool> {
    let Some(mut client) = Client::if_running(site)? else { return Ok(false) };
    match client.call_once(&rpc::StopHost {}, &uuid::Uuid::new_v4().to_string()) {
        Err(error) if error.code != Code::Unavailable => return Err(error),
        _ => client.outlast(),
    }
    Ok(true)
}

pub fn stop(out: Out) -> Result<Exit> {
    let stopped = halt(&site()?)?;
    let text = if stopped { "Stopped the daemon. Any runs carry on.\n" } else { "The daemon is not running.\n" };
    out.show(&json!({ "ok": true, "stopped": stopped }), |_| text.to_owned())
}

pub fn start_afresh(site: &Site) -> Result<Client> {
    // The daemon that works is not stopped for one that could not start.
    daemon::own_variables(&site.paths, |_, _| {})?;
    halt(site)?;
    let mut client = Client::connect(site)?;
    // With settings that can't be read there is nothing to lend, and every run says so.
    let _ = client.call(rpc::Lend { environment: palfrey_host::this_environment() });
    Ok(client)
}

pub fn restart(out: Out) -> Result<Exit> {
    out.show(&start_afresh(&site()?)?.call(rpc::GetHostInfo {})?, describe)
}
