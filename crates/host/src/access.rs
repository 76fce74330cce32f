//! From what the owner grants to what a sandbox is told.

use std::path::{Path, PathBuf};

use palfrey_os::Real;
use palfrey_protocol::{Access, Environment, Error, Grant, Result, Task};
use palfrey_runner::refused;
use palfrey_sandbox::Boundary;

use crate::agents::Agents;
use crate::environment::select;
use crate::{Host, Paths};

/// The real path of something that the owner named.
fn resolve(paths: &Paths, path: &Path) -> Result<PathBuf> {
    let full = paths.expand(path);
    if !full.is_absolute() {
        return Err(Error::invalid(format!("{path:?} is not a full path.")).hint("Start it with / or ~/."));
    }
    let real = full.real().map_err(|cause| Error::invalid(format!("Can't use {}: {cause}.", full.display())))?;
    match real.to_str() {
        Some(_) => Ok(real),
        None => Err(Error::invalid(format!("Can't use {}: its name is not valid UTF-8.", real.display()))),
    }
}

pub fn resolve_project(paths: &Paths, path: &Path) -> Result<PathBuf> {
    let real = resolve(paths, path)?;
    if real.is_dir() { Ok(real) } else { Err(Error::invalid(format!("{} is not a folder.", real.display()))) }
}

/// Access as a task stores it: with real paths, and nothing twice.
pub fn resolve_access(paths: &Paths, mut given: Access) -> Result<Access> {
    for path in given.write.iter_mut().chain(&mut given.read) {
        *path = resolve(paths, path)?;
    }
    given.check_spelling()?;
    let mut access = Access::default();
    access.widen(given);
    Ok(access)
}

/// A run may have put a link where a granted folder was. The grant is for the place that the owner saw.
pub fn check_unmoved(path: &Path) -> Result<()> {
    let cause = match path.real() {
        Ok(real) if real == path => return Ok(()),
        Ok(real) => format!("it now leads to {}", real.display()),
        Err(cause) => cause.to_string(),
    };
    Err(Error::invalid(format!("The task can't be given {}: {cause}.", path.display()))
        .hint("Put it back, or change the task."))
}

pub fn grants(access: &Access) -> Vec<palfrey_sandbox::Grant> {
    let translate = |grant: &Grant| match grant {
        Grant::Ssh => palfrey_sandbox::Grant::Ssh,
        Grant::Gh => palfrey_sandbox::Grant::Gh,
        Grant::Docker => palfrey_sandbox::Grant::Docker,
    };
    access.grants.iter().map(translate).collect()
}

/// What the owner's grants come to in `project`, before the folders of any one run are added. The last of `envs` is the
/// one to work in, and the agents' folders of the others are hidden too.
pub fn boundary(
    paths: &Paths,
    agents: &Agents,
    envs: &[&Environment],
    access: &Access,
    project: Option<&Path>,
) -> Result<Boundary> {
    agents.settings.check_passable(&access.env)?;
    let usual = Paths::usual()?;
    let write: Vec<_> = project.map(Path::to_owned).into_iter().chain(access.write.clone()).collect();
    write.iter().chain(&access.read).try_for_each(|path| check_unmoved(path))?;

    let mut sealed = vec![paths.config.clone(), paths.data.clone(), paths.state.clone(), Paths::runtimes()];
    // Each of these may be a link into the owner's dotfiles.
    let linked = std::fs::read_dir(&paths.config).into_iter().flatten().flatten().map(|entry| entry.path());
    sealed.extend(linked.filter(|path| path.is_symlink()));
    let (mut hidden, mut protected) = (vec![paths.tasks.clone()], Vec::new());
    // With `PALFREY_HOME` set, as in the demo, the usual folders may still hold the owner's real key.
    if usual.config != paths.config {
        sealed.extend([usual.config, usual.data, usual.state]);
        hidden.push(usual.tasks);
    }
    for env in envs {
        hidden.extend(agents.all().flat_map(|agent| agent.owner_paths(&paths.home, env)));
        protected.extend(agents.all().flat_map(|agent| agent.shared_paths(&paths.home, env)));
    }
    hidden.sort();
    hidden.dedup();
    // The others lie in hidden folders, and so can't be written anyway.
    protected.retain(|path| path.is_symlink());
    protected.extend(std::env::current_exe());

    Ok(Boundary {
        home: paths.home.clone(),
        env: envs.last().map(|env| select(env, |name| palfrey_sandbox::VARIABLES.contains(&name))).unwrap_or_default(),
        temp: Paths::runtimes().join("none"),
        cache: paths.state.join("none"),
        write,
        read: access.read.clone(),
        grants: grants(access),
        hidden,
        sealed,
        protected,
        ..Boundary::default()
    })
}

/// Refuses, when they are given, grants that no run could start with.
pub fn check(host: &Host, agents: &Agents, env: &Environment, task: &Task) -> Result<()> {
    let mut boundary = boundary(&host.paths, agents, &[&host.env, env], &task.access, task.project.as_deref())?;
    boundary.read.extend(task.triggers.folder.clone());
    boundary.check().map_err(refused)
}
