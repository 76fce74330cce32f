//! Finding an agent's version, and whether it is signed in. The probe also unpacks a CLI that needs it, into a folder that no run can write.

use std::fs::{self, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use palfrey_agents::{Places, Turn};
use palfrey_os::Facts;
use palfrey_os::files::lockable;
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::{AgentCheck, Error, Result, clip};
use palfrey_sandbox::{Boundary, Command, Exit};
use serde::{Deserialize, Serialize};

use crate::control::Setup;
use crate::home;
use crate::refused;
use crate::turn::start_sandbox;
use palfrey_disk::{if_present, make_dir, remove_tree, write_atomic};

/// The hidden argument on which the binary calls [`check`].
pub const CHECK_AGENT: &str = "check-agent";

const PATIENCE: Duration = Duration::from_secs(60);
const GLANCE: Duration = Duration::from_millis(50);
/// A version manager's shim stays the same when the program behind it changes.
const SHELF_LIFE: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
struct Probed {
    fingerprint: String,
    version: Option<String>,
}

/// The record lies beside the agent's `code` folder.
fn record(code: &Path) -> PathBuf {
    code.with_extension("json")
}

fn fingerprint(program: &Path) -> Option<String> {
    let found = fs::metadata(program).ok()?;
    Some(format!("{} {} {}", program.display(), found.identity(), found.stamp()))
}

/// The record is a cache, so one that can't be read only means probing again.
fn recall(code: &Path, program: &Path) -> Option<Probed> {
    let probed: Probed = serde_json::from_slice(&fs::read(record(code)).ok()?).ok()?;
    (probed.fingerprint == fingerprint(program)?).then_some(probed)
}

/// The version that the last probe of this program found.
pub fn known_version(code: &Path, program: &Path) -> Option<String> {
    recall(code, program)?.version
}

/// Makes the next turn probe again.
pub(crate) fn forget(setup: &Setup) -> io::Result<()> {
    if_present(fs::remove_file(record(&setup.places.code))).map(drop)
}

fn fresh(setup: &Setup) -> Option<Probed> {
    let age = fs::metadata(record(&setup.places.code)).ok()?.modified().ok()?.elapsed().ok()?;
    recall(&setup.places.code, &setup.program).filter(|_| age < SHELF_LIFE)
}

/// Probes the agent unless that was done lately. It needs a sandbox of its own, so the run must have none yet.
pub(crate) fn version(setup: &Setup, aborted: &AtomicBool) -> Result<Option<String>> {
    let scratch = setup.runtime.join("probe");
    let places = Places { home: scratch.join("home"), sign_in: scratch.join("sign-in"), ..setup.places.clone() };
    let Some(invocation) = setup.agent.probe(&places) else { return Ok(None) };
    let one_at_a_time = lockable(&places.code).map_err(Error::doing("open the agent's folder"))?;
    while matches!(one_at_a_time.try_lock(), Err(TryLockError::WouldBlock)) {
        unless_aborted(aborted)?;
        thread::sleep(GLANCE);
    }
    if let Some(probed) = fresh(setup) {
        return Ok(probed.version);
    }

    let own = [&places.code, &setup.places.sign_in];
    let boundary = Boundary {
        temp: scratch.join("tmp"),
        cache: scratch.join("cache"),
        write: vec![],
        grants: vec![],
        own_write: vec![places.home.clone(), places.sign_in.clone(), places.code.clone()],
        own_read: setup.boundary.own_read.iter().filter(|path| !own.contains(path)).cloned().collect(),
        ..setup.boundary.clone()
    };
    [&boundary.temp, &boundary.cache, &places.home, &places.sign_in].into_iter().try_for_each(|dir| make_dir(dir))?;
    let env = setup.env.clone().into_iter().chain(invocation.env).collect();
    let command = Command { program: setup.program.clone(), args: invocation.args, env, cwd: places.home };
    let printed = run(setup, &boundary, &command, aborted)?;
    remove_tree(&scratch)?;

    // A CLI that can't tell its version may still work, and if it doesn't, its turn shows why.
    let (Some(printed), Some(fingerprint)) = (printed, fingerprint(&setup.program)) else { return Ok(None) };
    let version = setup.agent.version(&printed).map(|version| clip(&version, NAME_CHARS).to_owned());
    let probed = Probed { fingerprint, version };
    write_atomic(&record(&places.code), &serde_json::to_string(&probed).map_err(Error::doing("encode a version"))?)?;
    Ok(probed.version)
}

/// Reads a `Setup`, and prints how its agent fares. It is a process of its own, as every caller of a sandbox must be.
pub fn check() -> io::Result<()> {
    let setup = serde_json::from_reader(io::stdin())?;
    Ok(serde_json::to_writer(io::stdout(), &try_agent(&setup))?)
}

fn try_agent(setup: &Setup) -> Result<AgentCheck> {
    let mut setup = setup.clone();
    setup.boundary.sockets.clear();
    let (setup, never, sources) = (&setup, AtomicBool::new(false), home::sources(&setup)?);
    home::make_runtime(setup).and_then(|()| home::make_folders(setup, &sources))?;
    forget(setup).map_err(Error::doing("forget a version"))?;
    version(setup, &never)?;
    let starts = (!setup.agent.version_args.is_empty()).then(|| recall(&setup.places.code, &setup.program).is_some());

    let (Setup { places, briefing, palfrey, .. }, cwd) = (setup, &setup.briefing.run_dir);
    let (sources, session, fresh_id, message, earlier) = (&sources, None, "", "", &[][..]);
    let turn = setup.agent.turn(&Turn {
        places,
        sources,
        cwd,
        session,
        fresh_id,
        message,
        earlier,
        briefing,
        palfrey,
        tool_env: &Default::default(),
    })?;
    home::link_deeply(&places.home, &turn.deep_links)?;
    turn.links.iter().try_for_each(|(path, target)| home::relink(path, target))?;
    let (args, env) = (setup.agent.status_args.clone(), setup.env.clone().into_iter().chain(turn.env).collect());
    let status = Command { program: setup.program.clone(), args, env, cwd: cwd.clone() };
    let asked = (!status.args.is_empty()).then(|| run(setup, &setup.boundary, &status, &never)).transpose()?;
    Ok(AgentCheck {
        starts,
        signed_in: asked.map(|said| said.is_some()),
        billing: setup.billing.clone(),
        unset: setup.unset.clone(),
    })
}

/// The supervisor's loop waits for the probe, so it can't act on an abort itself.
fn unless_aborted(aborted: &AtomicBool) -> Result<()> {
    if aborted.load(Ordering::SeqCst) { Err(Error::invalid("The run was aborted.")) } else { Ok(()) }
}

/// What the command prints, if it succeeds in time.
fn run(setup: &Setup, boundary: &Boundary, command: &Command, aborted: &AtomicBool) -> Result<Option<String>> {
    let mut sandbox = start_sandbox(setup, boundary)?;
    let child = sandbox.spawn(command).map_err(refused)?;
    drop(child.stdin);
    let (done, outcome) = mpsc::channel();
    thread::spawn(move || done.send(child.exit.wait()));
    let began = Instant::now();
    let succeeded = loop {
        unless_aborted(aborted)?;
        match outcome.recv_timeout(GLANCE) {
            Err(_) if began.elapsed() < PATIENCE => {}
            exit => break exit == Ok(Exit::Code(0)),
        }
    };
    sandbox.end();
    Ok(io::read_to_string(child.stdout.take(4096)).ok().filter(|_| succeeded))
}
