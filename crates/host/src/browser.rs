//! The agents' browser on this host: what is installed, how a run's is confined, and each task's profile.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use palfrey_disk::{make_dir, read_text, remove_tree, write_atomic};
use palfrey_os::Real;
use palfrey_protocol::rpc::{self, Done};
use palfrey_protocol::{Access, BROWSER_KEY, BrowserInfo, BrowserPage, Code, Error, Result, Run, TaskId};
use palfrey_runner::browser::{self, Browsing};
use palfrey_runner::control::Order;
use palfrey_runner::listener::Listening;
use palfrey_sandbox::{Backend, Command, trusted_path};
use serde_json::Value;

use crate::agents::{Agents, path_with_node};
use crate::environment::inherited;
use crate::handler::Context;
use crate::settings::Saved;
use crate::{Host, Paths, access};

/// The driver is written against this line of releases.
pub const PACKAGE: &str = "@playwright/cli@^0.1.22";
pub const LABEL: &str = "The browser";
/// The folder of a Chromium that was downloaded, beside that version's `node_modules`.
pub const DOWNLOADED: &str = "browsers";
pub const DOWNLOADED_VARIABLE: &str = "PLAYWRIGHT_BROWSERS_PATH";
const SIGNED_IN: &str = "signed-in";

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
    #[cfg(target_os = "linux")] "/opt/google/chrome/chrome",
    #[cfg(target_os = "macos")] "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    #[cfg(target_os = "macos")] "/Applications/Chromium.app/Contents/MacOS/Chromium",
    #[cfg(windows)] r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    #[cfg(windows)] r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

/// Only Palfrey's own copy is ever used, and only programs that no run could have written: they are given passwords.
struct Installed {
    version: PathBuf,
    package: PathBuf,
    node: PathBuf,
    program: Option<PathBuf>,
    path: OsString,
}

fn missing(what: &str) -> Error {
    Error::new(Code::Conflict, format!("There is no browser: {what}."))
        .hint(format!("The owner can install it with `palfrey agents install {BROWSER_KEY}`, or under Settings."))
}

/// A snap can't start inside a sandbox, and Ubuntu's `chromium-browser` is a script that starts one.
fn is_snap(program: &Path) -> bool {
    let is_script = program.metadata().is_ok_and(|found| found.len() < 16 * 1024);
    program.starts_with("/snap")
        || (is_script && read_text(program).is_ok_and(|it| it.is_some_and(|it| it.contains("/snap/"))))
}

/// The owner's choice, or else the first Chromium or Chrome on this PATH.
pub fn find_program(paths: &Paths, path: &OsString) -> Result<Option<PathBuf>> {
    let find = |name: &Path| which::which_in(name, Some(path), "/").ok();
    let Some(chosen) = Saved::load(paths)?.browser else {
        return Ok(PROGRAMS.iter().filter_map(|name| find(name.as_ref())).find(|program| !is_snap(program)));
    };
    let wrong =
        || Error::invalid(format!("`browser` in settings.toml is {}, which is not a program.", chosen.display()));
    find(&paths.expand(&chosen)).ok_or_else(wrong).map(Some)
}

pub(crate) fn current(paths: &Paths) -> Result<Option<PathBuf>> {
    paths.current_tool(BROWSER_KEY)
}

fn package_in(version: &Path) -> PathBuf {
    version.join("node_modules").join("@playwright").join("cli")
}

fn locate(host: &Host) -> Result<Installed> {
    let version = current(&host.paths)?
        .ok_or_else(|| Error { code: Code::NoAgent, ..missing("Palfrey has not installed one") })?;
    let package = package_in(&version).real().map_err(|_| missing("its files have gone"))?;
    let path = trusted_path(host.env.get("PATH").map_or("", String::as_str).as_ref());
    let path =
        std::env::join_paths(path_with_node(&host.paths, std::env::split_paths(&path).collect())).unwrap_or_default();
    let node = which::which_in("node", Some(&path), "/").map_err(|_| missing("Node.js is not installed"))?;
    match find_program(&host.paths, &path)? {
        None if !version.join(DOWNLOADED).exists() => Err(missing("no Chromium or Chrome was found")),
        program => Ok(Installed { version, package, node, program, path }),
    }
}

/// How to start a run's browser, and the folder of its skill.
pub(crate) fn for_run(host: &Host, agents: &Agents, backend: &Backend, run: &Run) -> Result<(Browsing, PathBuf)> {
    let Installed { version, package, node, program, path } = locate(host)?;
    let (runtime, spelled) = (Paths::runtime(&run.id), |path: &Path| path.display().to_string());
    let mut boundary = access::boundary(&host.paths, agents, &[&host.env], &Access::default(), None)?;
    // The name is short, since its sockets' paths are long.
    (boundary.temp, boundary.cache) = (runtime.join("b"), runtime.join("b-cache"));
    (boundary.home_closed, boundary.reserved_ports) = (true, vec![host.port]);
    boundary.env.insert("PATH".into(), spelled(path.as_ref()));
    let real = program.iter().filter_map(|program| program.real().ok());
    let folders = real.filter_map(|real| real.parent().filter(|folder| *folder != host.paths.home).map(Path::to_owned));
    let packages = package.ancestors().nth(2).map(Path::to_owned);
    boundary.own_read =
        folders.chain(packages).chain([version.join(DOWNLOADED), node.clone()]).chain(program.clone()).collect();

    let mut env = inherited(&host.env, &[]);
    let places =
        [("PATH", path.into()), ("HOME", boundary.cache.clone()), (DOWNLOADED_VARIABLE, version.join(DOWNLOADED))];
    env.extend(places.map(|(name, place)| (name.to_owned(), spelled(&place))));
    let args = vec![spelled(&package.join("playwright-cli.js")), program.as_deref().map(spelled).unwrap_or_default()];
    let command = Command { program: node, args, env, cwd: boundary.temp.clone() };
    let holder =
        Listening { palfrey: host.program.clone(), backend: backend.clone(), boundary, command, converses: true };
    // A run that drafts a plan is to change nothing, and so is signed in nowhere.
    let folder = (!run.planning).then(|| host.paths.browser(&run.task_id));
    Ok((Browsing { holder, folder }, package.join("skills").join("playwright-cli")))
}

pub(crate) fn get(cx: &Context, _: rpc::GetBrowser) -> Result<BrowserInfo> {
    let manifest = current(&cx.host.paths)?.map(|version| read_text(&package_in(&version).join("package.json")));
    let manifest: Value = manifest.transpose()?.flatten().and_then(|text| text.parse().ok()).unwrap_or_default();
    let found = locate(cx.host).map(|installed| installed.program);
    let version = manifest["version"].as_str().map(str::to_owned);
    Ok(BrowserInfo { version, program: found.clone().unwrap_or_default(), problem: found.err() })
}

pub(crate) fn page(cx: &Context, params: rpc::GetPage) -> Result<BrowserPage> {
    let id = cx.host.lock().store.find_run(&params.run_id)?.run.id;
    let text = read_text(&browser::page(&cx.host.paths.run_log(&id)))?;
    let text = text.ok_or_else(|| Error::new(Code::NotFound, "That run has shown no page."))?;
    cx.host.lock().live.get(&id).filter(|_| params.refresh == Some(true)).inspect(|live| live.order(Order::Look));
    serde_json::from_str(&text).map_err(Error::doing("read the picture"))
}

pub(crate) fn mark_signed_in(paths: &Paths, task: &TaskId) -> Result<()> {
    make_dir(&paths.browser(task)).and_then(|()| write_atomic(&paths.browser(task).join(SIGNED_IN), ""))
}

/// Whether the owner has ever let a secret into the task's profile.
pub(crate) fn is_signed_in(paths: &Paths, task: &TaskId) -> bool {
    paths.browser(task).join(SIGNED_IN).exists()
}

/// Returns false if a run is using it.
pub(crate) fn remove_profile(paths: &Paths, task: &TaskId) -> Result<bool> {
    let folder = paths.browser(task);
    let Some(_claim) = browser::claim(&folder)? else { return Ok(false) };
    remove_tree(&folder).and(Ok(true))
}

pub(crate) fn sign_out(cx: &Context, params: rpc::SignOut) -> Result<Done> {
    cx.apply(|store| match remove_profile(&cx.host.paths, &store.find_task(&params.task_id)?.id)? {
        true => Ok(()),
        false => Err(Error::new(Code::Conflict, "A run of that task has its browser open.").hint("End that first.")),
    })
}
