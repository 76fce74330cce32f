//! `doctor`.

use std::path::PathBuf;

use palfrey_host::Paths;
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{AgentCheck, AgentInfo, Error, HostInfo, PhoneInfo, RemoteKind, Result, SandboxKind};
use palfrey_sandbox::trusted_path;
use serde::Serialize;

use super::{agents, remote, site};
use crate::client::Client;
use crate::render::run::{folder, sandbox};
use crate::render::text::{block, line};
use crate::render::{BAD, DIM, Exit, GOOD, Out, WARN};
use crate::service::Service;

const MIB: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Ok,
    NotChecked,
    Warning,
    Problem,
}

#[derive(Serialize)]
struct Check {
    name: String,
    verdict: Verdict,
    detail: String,
    fix: Option<String>,
}

/// A verdict, what was found, and the fix, which is empty where none is needed.
type Found = (Verdict, String, String);

fn found(verdict: Verdict, detail: impl Into<String>, fix: impl Into<String>) -> Found {
    (verdict, detail.into(), fix.into())
}

fn failed(Error { message, hint, .. }: Error) -> Found {
    found(Verdict::Problem, message, hint.unwrap_or_default())
}

fn service(service: &Service, info: &HostInfo) -> Found {
    let manager = &service.manager;
    if !manager.is_possible() {
        let detail =
            "This session has no service manager, so the daemon is a background process, and a reboot ends it.";
        found(Verdict::Warning, detail, "Have your system run `palfrey serve` at boot.")
    } else if !service.is_installed() || !manager.is_enabled() {
        found(Verdict::Problem, "It is not installed, so nothing runs after a reboot.", "`palfrey init` installs it.")
    } else if manager.pid() != Some(info.pid) {
        let fix = "`palfrey restart`. If the program has moved, `palfrey init --yes`.";
        found(Verdict::Problem, "The daemon is running, but not as the service.", fix)
    } else if let Some((caveat, fix)) = manager.caveat() {
        found(Verdict::Warning, caveat, fix)
    } else {
        found(Verdict::Ok, format!("{} is running, and starts at boot.", service.name), "")
    }
}

fn path(service: &Service) -> Result<Found> {
    let (own, theirs) = (trusted_path(&std::env::var_os("PATH").unwrap_or_default()), service.path()?);
    let missing = Vec::from_iter(std::env::split_paths(&own).filter(|folder| !theirs.contains(folder)));
    let missing = Vec::from_iter(missing.iter().map(|path| folder(Some(path))));
    Ok(match which::which_in("git", Some(&own), "/") {
        Err(_) => found(Verdict::Warning, "git is not on it, so there can be no work items.", "Install git."),
        Ok(_) if service.is_installed() && !missing.is_empty() => found(
            Verdict::Warning,
            format!("The service's PATH lacks {}.", missing.join(", ")),
            "`palfrey init --yes` adds them.",
        ),
        Ok(_) => found(Verdict::Ok, "Unattended runs find what this terminal does.", ""),
    })
}

fn confinement(HostInfo { sandbox: it, .. }: &HostInfo, is_waived: bool) -> Found {
    let verdict = match it.kind {
        SandboxKind::Bubblewrap | SandboxKind::Seatbelt => Verdict::Ok,
        SandboxKind::Landlock => Verdict::Warning,
        SandboxKind::None if is_waived => Verdict::Warning,
        SandboxKind::None => Verdict::Problem,
    };
    found(verdict, format!("The sandbox is {}.", sandbox(it.kind)), it.notes.join("\n"))
}

fn agent(AgentInfo { key, .. }: &AgentInfo, check: AgentCheck, hint: String) -> Found {
    let AgentCheck { starts, signed_in, billing, unset } = check;
    match (starts, billing, signed_in) {
        (Some(false), ..) => {
            let fix =
                format!("If it needs a hidden folder, add that to `read` or `write` under [{key}] in agents.toml.");
            found(Verdict::Problem, "It does not start in the sandbox.", fix)
        }
        _ if !unset.is_empty() => {
            let fix = "Run `palfrey restart` in a terminal that has it. To outlast a reboot, put it in daemon.env, in the config folder.";
            found(Verdict::Problem, format!("It is to be given {}, which the daemon lacks.", unset.join(", ")), fix)
        }
        (_, Some(name), _) => {
            found(Verdict::Ok, format!("It is given {name}. Only a run can show that the key is good."), "")
        }
        (.., Some(true)) => found(Verdict::Ok, "It is signed in, inside the sandbox.", ""),
        (.., Some(false)) => found(Verdict::Problem, "It is not signed in, inside the sandbox.", hint),
        (.., None) => found(Verdict::NotChecked, "It has no way to say whether it is signed in.", ""),
    }
}

fn reach(info: &HostInfo, phone: &PhoneInfo) -> Found {
    match &info.remote {
        None if phone.lan.is_some() => found(Verdict::Ok, "The Android app reaches the host on the local network.", ""),
        None => found(Verdict::Ok, "Only this machine reaches the host.", ""),
        Some(it) if it.kind == RemoteKind::Tunnel => match palfrey_transport::is_healthy(&it.address) {
            Ok(()) => found(Verdict::Ok, format!("{} answers.", it.address), ""),
            Err(error) => found(
                Verdict::Problem,
                error.message,
                format!("Start the tunnel, and have it forward to {}.", info.url),
            ),
        },
        Some(it) if it.connected_since.is_some() && it.problem.is_none() => {
            found(Verdict::Ok, format!("It is on {}.", remote::standing(it)), "")
        }
        Some(it) => found(
            Verdict::Problem,
            format!("It uses {}", remote::standing(it)),
            "Check that the relay is up, with `palfrey relay info` there.",
        ),
    }
}

fn disk(Paths { data, tasks, state, .. }: &Paths) -> Result<Found> {
    let free = |path: &PathBuf| palfrey_os::files::free_bytes(path).map(|bytes| (bytes / MIB, folder(Some(path))));
    let each = [data, tasks, state]
        .into_iter()
        .map(free)
        .collect::<Result<Vec<_>, _>>()
        .map_err(Error::doing("measure the disk"))?;
    let (mib, place) = each.into_iter().min().unwrap_or_default();
    let (detail, fix) =
        (format!("{mib} MiB is free in {place}."), "`palfrey usage` shows what takes room, and --keep-days frees it.");
    Ok(match mib {
        ..200 => found(Verdict::Problem, detail, fix),
        200..2000 => found(Verdict::Warning, detail, fix),
        _ => found(Verdict::Ok, detail, ""),
    })
}

/// The daemon must have started, or that is the one finding.
fn examine(checks: &mut Vec<(String, Found)>) -> Result<()> {
    let site = site()?;
    let (mut client, unit) = (Client::connect(&site)?, Service::of(&site.paths));
    let info = client.call(rpc::GetHostInfo {})?;
    if info.version != env!("CARGO_PKG_VERSION") {
        checks.push((
            "daemon".into(),
            found(Verdict::Problem, format!("It is still version {}.", info.version), "`palfrey restart`"),
        ));
    }
    let phone = client.call(rpc::GetPhone {})?;
    let general = [
        ("service", service(&unit, &info)),
        ("path", path(&unit).unwrap_or_else(failed)),
        ("sandbox", confinement(&info, client.call(rpc::GetSettings {})?.allow_unsandboxed)),
        ("remote", reach(&info, &phone)),
        ("disk", disk(&site.paths).unwrap_or_else(failed)),
    ];
    checks.extend(general.map(|(name, found)| (name.to_owned(), found)));
    let fix = "Choose another with `palfrey settings set --lan-port N`.";
    checks.extend(phone.lan_problem.map(|problem| ("lan".into(), found(Verdict::Problem, problem, fix))));
    let browser = client.call(rpc::GetBrowser {})?;
    checks.extend(browser.version.map(|version| {
        let drives = browser.program.map_or("its own Chromium".into(), |program| folder(Some(&program)));
        (
            "browser".into(),
            browser.problem.map_or(found(Verdict::Ok, format!("Version {version} drives {drives}."), ""), failed),
        )
    }));
    checks.extend(
        client
            .call(rpc::ListPasswords { cursor: None, limit: Some(1) })
            .err()
            .map(|error| ("passwords".into(), failed(error))),
    );
    let mut installed = agents::fetch(&mut client)?.items;
    installed.retain(|agent| agent.path.is_some() && !agent.scripted);
    if installed.is_empty() {
        checks.push((
            "agents".into(),
            found(Verdict::Problem, "None is installed.", "`palfrey agents install claude`, or another."),
        ));
    }
    let catalogue = palfrey_host::catalogue(&site.paths)?;
    for it in installed {
        let check = client.call(rpc::CheckAgent { agent: it.key.clone() });
        let hint = catalogue.iter().find(|known| known.key == it.key).map(|known| known.sign_in_hint());
        checks.push((it.key.clone(), check.map_or_else(failed, |check| agent(&it, check, hint.unwrap_or_default()))));
    }
    Ok(())
}

pub fn doctor(out: Out) -> Result<Exit> {
    let mut all = Vec::new();
    if let Err(error) = examine(&mut all) {
        all.push(("daemon".into(), failed(error)));
    }
    let checks = all.into_iter().map(|(name, (verdict, detail, fix))| Check {
        name,
        verdict,
        detail,
        fix: Some(fix).filter(|it| !it.is_empty()),
    });
    let checks = Page::whole(Vec::from_iter(checks));
    let describe = |Check { name, verdict, detail, fix }: &Check| {
        let (style, mark) = match verdict {
            Verdict::Ok => (GOOD, '✓'),
            Verdict::NotChecked => (DIM, '?'),
            Verdict::Warning => (WARN, '!'),
            Verdict::Problem => (BAD, '✗'),
        };
        let fix = String::from_iter(
            fix.iter().flat_map(|fix| fix.lines()).map(|fix| format!("{:12}{DIM}{}{DIM:#}\n", "", block(fix))),
        );
        format!("{style}{mark}{style:#} {:9} {}\n{fix}", line(name), block(detail))
    };
    out.show(&checks, |checks| checks.items.iter().map(describe).collect())?;
    Ok(if checks.items.iter().any(|check| check.verdict == Verdict::Problem) { Exit::Failed } else { Exit::Done })
}
