//! Starting a turn. A first turn and a follow-up differ only in the session that they are given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use palfrey_agents::{Agent, Exchange};
use palfrey_protocol::tools::{
    DIR_VARIABLE, GUARD_VARIABLE, NOTES_VARIABLE, ROLE_VARIABLE, SOCKET_VARIABLE, TOKEN_VARIABLE,
};
use palfrey_protocol::{Access, Code, Error, Event, Result, Session, clip};
use palfrey_sandbox::{Backend, Boundary, Command, Sandbox, Watch};
use uuid::Uuid;

use crate::control::Setup;
use crate::log::Reader;
use crate::stream::{Transcriber, pump};
use crate::supervisor::Signal;
use crate::{SANDBOX_INIT, guard, home, probe, refused, tools};
use palfrey_disk::{make_dir, remove_tree};
use palfrey_protocol::limits::RECORDED_TEXT_BYTES;
use palfrey_protocol::steps::{Call, WORK_STEP};

/// What lasts from turn to turn: the sandbox with whatever runs in it, and the tool socket.
pub struct Stage {
    runtime: PathBuf,
    token: String,
    version: Option<String>,
    sandbox: Option<(Sandbox, Terms)>,
    /// Holds a step's process. It confines nothing, and there is no other sandbox meanwhile.
    stepping: Option<Sandbox>,
    watch: Option<Watch>,
    /// What earlier sandboxes' watches found last.
    tampered: Vec<PathBuf>,
    signals: SyncSender<Signal>,
    aborted: Arc<AtomicBool>,
}

/// What the owner decided when a sandbox was made. A reply from another terminal, with another PATH, changes none of it.
type Terms = (Backend, Access, Agent);

/// An agent's process, from its start until it exits.
pub struct Turn {
    pub transcriber: Transcriber,
    pub report: Option<PathBuf>,
    /// Its input, while that is open.
    pub input: Option<SyncSender<String>>,
    /// When it is ended, if it has had its say and stays.
    pub end_at: Option<Instant>,
}

impl Stage {
    pub fn new(setup: &Setup, signals: SyncSender<Signal>, aborted: Arc<AtomicBool>) -> Result<Self> {
        home::make_runtime(setup)?;
        let listener = palfrey_os::socket::listen(&tools::socket(&setup.places.given));
        let token = Uuid::new_v4().simple().to_string();
        tools::serve(listener.map_err(Error::doing("open the run's tool socket"))?, &token, signals.clone());
        Ok(Self {
            runtime: setup.runtime.clone(),
            token,
            version: None,
            sandbox: None,
            stepping: None,
            watch: None,
            tampered: vec![],
            signals,
            aborted,
        })
    }

    pub fn version(&self) -> Option<String> {
        self.version.clone()
    }

    pub fn start(
        &mut self,
        setup: &Setup,
        message: &str,
        session: Option<&Session>,
        earlier: &[Exchange],
    ) -> Result<Turn> {
        let sources = home::sources(setup)?;
        home::make_folders(setup, &sources)?;
        let cwd = setup.briefing.project.as_ref().unwrap_or(&setup.briefing.run_dir);
        let fresh_id = &Uuid::new_v4().to_string();
        let tool_env = self.tool_env(setup);
        let invocation = setup.agent.turn(&palfrey_agents::Turn {
            places: &setup.places,
            sources: &sources,
            cwd,
            session,
            fresh_id,
            message,
            earlier,
            briefing: &setup.briefing,
            palfrey: &setup.palfrey,
            tool_env: &tool_env,
        })?;
        invocation.files.iter().try_for_each(|(path, text)| home::give(path, text))?;
        invocation.links.iter().try_for_each(|(path, target)| home::relink(path, target))?;
        if self.sandbox.is_none() {
            home::link_deeply(&setup.places.home, &invocation.deep_links)?;
        }

        let mut env = setup.env.clone();
        env.extend(invocation.env);
        let inherited = env.get("PATH").into_iter().flat_map(std::env::split_paths);
        // One that is installed and can't start says why. With none, a `playwright-cli` of the owner's own is left alone.
        let has_none = setup.browser.as_ref().is_err_and(|error| matches!(error.code, Code::NoAgent | Code::Forbidden));
        let browser = (!has_none).then(|| home::browser_bin(setup)).transpose()?;
        let own = browser.into_iter().filter(|bin| *bin != home::bin(setup)).chain([home::bin(setup)]);
        let path = std::env::join_paths(own.chain(inherited));
        env.insert("PATH".into(), path.map_err(Error::doing("make the run's PATH"))?.display().to_string());
        env.insert("PWD".into(), cwd.display().to_string());
        env.extend(tool_env);
        let command = Command { program: setup.program.clone(), args: invocation.args, env, cwd: cwd.clone() };

        let sandbox = self.sandbox(setup)?;
        let child = sandbox.spawn(&command).map_err(refused)?;
        let input = pump(child, invocation.stdin, self.signals.clone());
        let input = Some(input.map_err(Error::doing("read the agent's output"))?).filter(|_| invocation.is_two_way);
        let decoder = setup.agent.decoder(session.cloned()).with_fresh_id(fresh_id).with_dialogue(invocation.dialogue);
        Ok(Turn { transcriber: Transcriber::new(decoder), report: invocation.report, input, end_at: None })
    }

    fn tool_env(&self, Setup { places, briefing, .. }: &Setup) -> BTreeMap<String, String> {
        let role = briefing.role.map(|role| serde_json::json!(role).as_str().unwrap_or_default().to_owned());
        let spelled = |path: &Path| path.display().to_string();
        let variables = [
            (SOCKET_VARIABLE, Some(spelled(&tools::socket(&places.given)))),
            (TOKEN_VARIABLE, Some(self.token.clone())),
            (DIR_VARIABLE, Some(spelled(&briefing.run_dir))),
            (NOTES_VARIABLE, briefing.notes.as_deref().map(spelled)),
            (GUARD_VARIABLE, role.as_ref().map(|_| spelled(&guard(&places.given)))),
            (ROLE_VARIABLE, role),
        ];
        variables.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// Ends every process of the run, and starts one of Palfrey's own.
    pub fn start_step(&mut self, setup: &Setup, call: &Call) -> Result<()> {
        self.kill();
        make_dir(&setup.boundary.cache)?;
        let init = [setup.palfrey.clone().into(), SANDBOX_INIT.into()];
        let sandbox = self.stepping.insert(Sandbox::start(&Backend::None, &setup.boundary, &init).map_err(refused)?);
        let command = Command {
            program: setup.palfrey.clone(),
            args: vec![WORK_STEP.into()],
            env: setup.env.clone(),
            cwd: "/".into(),
        };
        let input = serde_json::to_string(call).map_err(Error::doing("encode a step"))?;
        pump(sandbox.spawn(&command).map_err(refused)?, input, self.signals.clone())
            .map(drop)
            .map_err(Error::doing("read a step's output"))
    }

    /// The last turn's sandbox, unless the owner has changed what the task may reach.
    fn sandbox(&mut self, setup: &Setup) -> Result<&mut Sandbox> {
        let terms = (setup.backend.clone(), setup.briefing.access.clone(), setup.agent.clone());
        let held = match self.sandbox.take().filter(|(_, made_on)| *made_on == terms) {
            Some(held) => held,
            None => {
                self.version = probe::version(setup, &self.aborted)?;
                self.tampered = self.tampered();
                self.watch = Some(Watch::new(&setup.boundary));
                (start_sandbox(setup, &setup.boundary)?, terms)
            }
        };
        Ok(&mut self.sandbox.insert(held).0)
    }

    pub fn interrupt(&self) {
        self.sandbox.iter().for_each(|(sandbox, _)| sandbox.interrupt());
    }

    /// Returns once every process of the run is gone.
    pub fn kill(&mut self) {
        self.sandbox.take().into_iter().for_each(|(sandbox, _)| sandbox.end());
        self.stepping.take().into_iter().for_each(Sandbox::end);
    }

    /// Files that programs outside the sandbox act on, that it couldn't protect, and that changed since the last call.
    pub fn tampered(&mut self) -> Vec<PathBuf> {
        self.tampered.drain(..).chain(self.watch.iter_mut().flat_map(Watch::changed)).collect()
    }

    pub fn strike(mut self) -> Result<()> {
        self.kill();
        remove_tree(&self.runtime)
    }
}

pub fn start_sandbox(setup: &Setup, boundary: &Boundary) -> Result<Sandbox> {
    Sandbox::start(&setup.backend, boundary, &[setup.palfrey.clone().into(), SANDBOX_INIT.into()]).map_err(refused)
}

fn is_permission(message: &str) -> bool {
    palfrey_protocol::Permission::CHOICES.contains(&message)
}

/// The conversation before its last message, for an agent that has no session of its own to resume.
pub fn exchanges(log_dir: &Path) -> Result<Vec<Exchange>> {
    let mut all: Vec<Exchange> = Vec::new();
    let bodies = Reader::new(log_dir);
    let read = Reader::new(log_dir).for_each(|entry| {
        match (entry.event, all.last_mut()) {
            (Event::Message { body, .. }, last) => {
                let message = bodies.whole(body)?;
                // A retry repeats the message that got no result.
                let is_repeat = |last: &mut Exchange| last.message == message || is_permission(&message);
                if !last.filter(|last| last.result.is_none()).is_some_and(is_repeat) {
                    all.push(Exchange { message, result: None });
                }
            }
            (Event::TurnEnded { result: Some(body), .. }, Some(last)) => last.result = Some(bodies.whole(body)?),
            _ => {}
        }
        Ok(())
    });
    read.map_err(Error::doing("read the conversation so far"))?;
    // The last is the message that this turn is for.
    all.pop();
    Ok(all)
}

/// The start of every message that the run has been sent.
pub fn messages(log_dir: &Path) -> Result<Vec<String>> {
    let (mut all, bodies) = (Vec::<String>::new(), Reader::new(log_dir));
    let read = Reader::new(log_dir).for_each(|entry| {
        if let Event::Message { body, .. } = entry.event {
            let message = clip(&bodies.whole(body)?, RECORDED_TEXT_BYTES).to_owned();
            // A retry repeats one.
            all.extend(Some(message).filter(|message| all.last() != Some(message) && !is_permission(message)));
        }
        Ok(())
    });
    read.map_err(Error::doing("read the conversation so far")).and(Ok(all))
}
