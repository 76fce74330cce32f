//! Turns a boundary into rules about real paths, or refuses it. Nothing here changes a file.
//!
//! Links are followed freely to take access away. To give access, they are followed only if no run could have made them.

mod closed;
mod git;
mod owner;
pub mod places;
mod policy;
mod project;
pub mod trace;

use std::collections::BTreeSet;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

pub use policy::{Access, Policy};
use serde::{Deserialize, Serialize};
use trace::{Trace, Tracer};

use crate::{Boundary, Error, registries};

#[derive(Default)]
pub struct Plan {
    pub policy: Policy,
    /// Links on the way to visible paths. Those in hidden or private folders have to be recreated there.
    pub links: BTreeSet<PathBuf>,
    pub sockets: Vec<PathBuf>,
    /// Project settings that don't exist. They are kept from being created only where that costs nothing extra.
    pub absent: Vec<PathBuf>,
    pub watched: BTreeSet<PathBuf>,
    pub stand_ins: Vec<StandIn>,
    pub registries: Vec<registries::Copy>,
    pub has_repository: bool,
    /// The home folder, if it is closed.
    pub closed: Option<PathBuf>,
}

/// What a run sees in place of a hidden settings file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StandIn {
    pub path: PathBuf,
    pub text: String,
    /// Its tool can't be pointed elsewhere, so it is worth slowing the run down for.
    pub essential: bool,
}

struct Planner<'a> {
    boundary: &'a Boundary,
    tracer: Tracer,
    plan: Plan,
    home: PathBuf,
    /// The real paths of `write`.
    granted: Vec<PathBuf>,
    /// The real paths of the run's own writable folders.
    own: Vec<PathBuf>,
    repositories: Vec<git::Repository>,
    protected: Vec<Trace>,
    /// Links that lead to hidden paths.
    pinned: Vec<PathBuf>,
}

pub fn make(boundary: &Boundary) -> Result<Plan, Error> {
    require_absolute(boundary)?;
    let mut tracer = Tracer::default();
    let home = tracer.trace(&boundary.home).real;
    let mut trace_all = |paths: &[PathBuf]| paths.iter().map(|path| tracer.trace(path)).collect::<Vec<_>>();
    let write = trace_all(&boundary.write);
    let own = trace_all(&[&[boundary.temp.clone(), boundary.cache.clone()], &boundary.own_write[..]].concat());
    let sealed = trace_all(&boundary.sealed);
    let mut read = trace_all(&boundary.read);
    let mut sockets = trace_all(&boundary.sockets);
    for &grant in &boundary.grants {
        read.extend(trace_all(&places::expand(boundary, places::revealed_by(grant))));
        sockets.extend(trace_all(&places::sockets_of(grant, boundary)).into_iter().filter(|socket| socket.exists));
    }
    read.iter().chain(&write).try_for_each(|grant| refuse_sealed(grant, &sealed))?;

    let folders = write.iter().filter(|grant| grant.real.is_dir());
    let mut planner = Planner {
        boundary,
        tracer,
        plan: Plan::default(),
        granted: write.iter().map(|grant| grant.real.clone()).collect(),
        own: own.iter().map(|folder| folder.real.clone()).collect(),
        repositories: folders.flat_map(|folder| git::find(&folder.real, &home)).collect(),
        home,
        protected: Vec::new(),
        pinned: Vec::new(),
    };
    planner.take_away(&read);
    planner.grant_writes(&write)?;
    planner.grant_the_rest(&read, &own, sockets)?;
    planner.plan.policy.simplify();
    Ok(planner.plan)
}

impl Planner<'_> {
    fn take_away(&mut self, revealed: &[Trace]) {
        for folder in places::expand(self.boundary, places::PRIVATE) {
            self.plan.policy.set(self.tracer.trace(&folder).real, Access::Private);
        }
        if self.boundary.home_closed {
            self.plan.policy.set(&self.home, Access::Private);
            self.plan.closed = Some(self.home.clone());
        }
        self.boundary.hidden.iter().chain(&self.boundary.sealed).for_each(|path| self.hide(path));
        self.hide_secrets(revealed);
        self.find_protected();
    }

    fn grant_writes(&mut self, write: &[Trace]) -> Result<(), Error> {
        let tool_folders = self.find_tool_folders();
        write.iter().try_for_each(|grant| self.refuse_write(grant, &tool_folders))?;
        write.iter().for_each(|grant| self.plan.policy.set(&grant.real, Access::Write));
        let settings = self.open_projects();

        std::mem::take(&mut self.pinned).iter().for_each(|link| _ = self.lower(link));
        std::mem::take(&mut self.protected).iter().for_each(|trace| self.keep(trace));
        tool_folders.iter().for_each(|folder| self.keep_tools(folder));
        // Checked before project settings pin their links, which a run may well have planted.
        write.iter().try_for_each(|grant| self.refuse_planted(grant))?;
        for grant in write {
            self.plan.links.extend(grant.links.iter().cloned());
            if grant.real.metadata().is_ok_and(|found| found.file_type().is_socket()) {
                self.plan.sockets.push(grant.real.clone());
            }
        }
        settings.iter().for_each(|path| self.keep_setting(path));
        Ok(())
    }

    fn grant_the_rest(&mut self, read: &[Trace], own: &[Trace], sockets: Vec<Trace>) -> Result<(), Error> {
        own.iter().for_each(|folder| self.plan.policy.set(&folder.real, Access::Write));
        for folder in own {
            self.refuse_planted(folder)?;
            self.plan.links.extend(folder.links.iter().cloned());
        }
        self.show_needed();
        for grant in read.iter().filter(|grant| grant.exists) {
            self.refuse_planted(grant)?;
            self.show(grant);
        }
        for path in &self.boundary.own_read {
            let trace = self.tracer.trace(path);
            if trace.exists && self.planted_link(&trace).is_none() {
                self.show(&trace);
            } else if trace.exists {
                self.lower(&trace.real);
            }
        }
        for socket in sockets {
            self.refuse_planted(&socket)?;
            self.show(&socket);
            self.plan.sockets.push(socket.real);
        }
        Ok(())
    }

    fn hide(&mut self, path: &Path) {
        let trace = self.tracer.trace(path);
        self.plan.policy.set(trace.real, Access::Hidden);
        self.pinned.extend(trace.links);
    }

    fn show(&mut self, trace: &Trace) {
        if self.plan.policy.rule(&trace.real) != Some(Access::Write) {
            self.plan.policy.set(&trace.real, Access::Read);
        }
        self.plan.links.extend(trace.links.iter().cloned());
    }

    /// Makes a path read-only if it is writable only because of a folder above it, and says whether it did.
    fn lower(&mut self, path: &Path) -> bool {
        let inherits = self.plan.policy.access(path) == Access::Write && self.plan.policy.rule(path).is_none();
        if inherits {
            self.plan.policy.set(path, Access::Read);
        }
        inherits
    }

    /// Keeps a path from being changed, created or redirected.
    fn keep(&mut self, trace: &Trace) {
        trace.links.iter().chain([&trace.real]).for_each(|path| _ = self.lower(path));
    }

    fn planted_link<'t>(&self, trace: &'t Trace) -> Option<&'t PathBuf> {
        let in_project_settings = |link: &Path| link.ancestors().any(|path| self.plan.watched.contains(path));
        // Another run may be at work in that repository.
        let in_git_folder = |link: &Path| {
            link.parent().is_some_and(git::is_git_folder) && self.plan.policy.access(&trace.real) != Access::Read
        };
        let is_writable = |link: &Path| self.plan.policy.access(link) == Access::Write;
        trace.links.iter().find(|link| is_writable(link) || in_project_settings(link) || in_git_folder(link))
    }

    fn refuse_planted(&self, trace: &Trace) -> Result<(), Error> {
        let Some(link) = self.planted_link(trace) else { return Ok(()) };
        Err(Error::new(format!("{} is a link in a folder that runs can write to.", link.display()))
            .with_hint(format!("It leads to {}. If you mean that path, name it instead.", trace.real.display())))
    }

    fn refuse_write(&self, grant: &Trace, tool_folders: &[Trace]) -> Result<(), Error> {
        let path = &grant.real;
        let refuse = |reason: &str, hint: &str| {
            Err(Error::new(format!("A run can't write to {}: {reason}.", path.display())).with_hint(hint))
        };
        let is_system = ["/proc", "/sys"].iter().any(|folder| path.starts_with(folder));
        if is_system || Path::new("/dev").starts_with(path) {
            return refuse("that would leave no boundary", "Name the folders that the task needs.");
        }
        if self.plan.policy.access(path) == Access::Hidden {
            return refuse("it holds credentials or other tasks' files", "--read lets a run read it.");
        }
        if self.protected.iter().any(|kept| path.starts_with(&kept.real))
            || tool_folders.iter().any(|folder| &folder.real == path)
        {
            let hint = "Let the run work on a copy, and move that into place once you have read it.";
            return refuse("your own programs run what is in it, outside any sandbox", hint);
        }
        if !grant.exists && !self.granted.iter().any(|outer| path.starts_with(outer) && outer.is_dir()) {
            return refuse("it doesn't exist", "Create it first.");
        }
        Ok(())
    }
}

fn refuse_sealed(grant: &Trace, sealed: &[Trace]) -> Result<(), Error> {
    if sealed.iter().any(|folder| grant.real.starts_with(&folder.real)) {
        return Err(Error::new(format!("{} is among Palfrey's own settings and data.", grant.real.display()))
            .with_hint("No grant opens these to a run. Copy what the task needs to another folder."));
    }
    Ok(())
}

fn require_absolute(boundary: &Boundary) -> Result<(), Error> {
    let Boundary { home, temp, cache, write, read, hidden, sealed, protected, own_write, own_read, sockets, .. } =
        boundary;
    let lists = [write, read, hidden, sealed, protected, own_write, own_read, sockets];
    match lists.into_iter().flatten().chain([home, temp, cache]).find(|path| !path.is_absolute()) {
        Some(path) => Err(Error::new(format!("\"{}\" is not an absolute path", path.display()))),
        None => Ok(()),
    }
}
