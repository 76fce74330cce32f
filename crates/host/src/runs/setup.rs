//! Working out all that a supervisor needs for a turn: the program, its variables, its folders and its sandbox.

use std::path::{Path, PathBuf};

use palfrey_agents::{Agent, Briefing, Driver, OWNER_VARIABLES, Places};
use palfrey_os::Real;
use palfrey_protocol::limits::TIMEOUT_SECONDS;
use palfrey_protocol::{Access, AgentOptions, Code, Error, Result, Task, WorkRole};
use palfrey_runner::control::Setup;
use palfrey_runner::{refused, tools};
use palfrey_sandbox::{Backend, Boundary};
use palfrey_store::Record;
use palfrey_work::steps::Job;
use palfrey_work::{Repo, exposure};

use crate::agents::{Agents, Installed, billing, locate};
use crate::environment::{Lent, inherited, named, select};
use crate::work::confinement;
use crate::{Host, Paths, access, browser};

pub fn build(host: &Host, agents: &Agents, lent: &Lent, task: &Task, record: &Record) -> Result<Setup> {
    let (paths, run) = (&host.paths, &record.run);
    let agent = agents.get(&run.agent)?;
    let owner_env = lent.over(&host.env, Some(&task.id));
    let Installed { program, path } = locate(paths, &agent, &owner_env)?;
    let program = if agent.driver == Driver::Demo { host.program.clone() } else { program };
    let detected = host.sandbox(&agents.settings);
    // The demo's agent is a fixed script inside Palfrey, with nothing to confine.
    let backend =
        if agent.driver == Driver::Demo { detected.backend } else { confinement::usable(detected, &agents.settings)? };

    let role = run.work.as_ref().map(|work| work.role);
    // A reviewer only reads, whatever the builder was granted.
    let task = &Task {
        access: if role == Some(WorkRole::Reviewer) { Access::default() } else { task.access.clone() },
        ..task.clone()
    };
    let options = match role {
        Some(WorkRole::Reviewer) => AgentOptions::default(),
        // The task has been given another agent since, whose model means nothing to this one.
        _ if task.agent != agent.key => AgentOptions { model: None, ..task.agent_options.clone() },
        _ => task.agent_options.clone(),
    };
    agent.check(&options)?;
    let named = named(task, &agent);
    agents.settings.check_passable(&named)?;
    let mut env = inherited(&owner_env, &named);
    env.insert("PATH".into(), path.clone());
    env.insert("HOME".into(), paths.home.to_string_lossy().into_owned());

    let runtime = Paths::runtime(&run.id);
    let home_closed = run.home_closed || task.closes_home();
    let agents_env = select(&owner_env, |name| OWNER_VARIABLES.contains(&name));
    let places = Places {
        owner_home: paths.home.clone(),
        // Granting the agent's own folder brings its set-up back.
        bare: home_closed
            && !agent.owner_paths(&paths.home, &agents_env).iter().any(|own| task.access.read.contains(own)),
        owner_env: agents_env,
        home: paths.cli_home(&run.id),
        sign_in: paths.sign_in(&agent.key),
        code: paths.code(&agent.key),
        given: runtime.join("given"),
    };

    require_model_settings(&agent, &places)?;

    let in_place = run.project.as_deref().filter(|_| role.is_none());
    let mut boundary = access::boundary(paths, agents, &[&host.env, &owner_env], &task.access, in_place)?;
    if run.planning {
        boundary.read.append(&mut boundary.write);
    }
    boundary.home_closed = home_closed;
    boundary.read.extend(task.triggers.folder.clone().filter(|folder| access::check_unmoved(folder).is_ok()));
    (boundary.temp, boundary.cache, boundary.reserved_ports) =
        (runtime.join("tmp"), paths.cache(&task.id), vec![host.port]);
    // What `agents.toml` gives an agent is the owner's grant too, under the same rules.
    let existing = |list: &[String]| -> Vec<_> {
        list.iter().filter_map(|path| paths.expand(Path::new(path)).real().ok()).collect()
    };
    boundary.write.extend(existing(&agent.write));
    boundary.read.extend(existing(&agent.read));
    boundary.env.insert("PATH".into(), path);
    boundary.own_write = vec![run.dir.clone(), places.home.clone()];
    let read_only = run.planning || role == Some(WorkRole::Reviewer);
    let notes = (!task.one_off && !read_only).then(|| task.notes_dir.clone());
    boundary.own_write.extend(notes.clone());
    boundary.own_read = vec![paths.task(&task.id), places.given.clone(), places.code.clone(), host.program.clone()];
    let sign_in = if agent.writes_sign_in { &mut boundary.own_write } else { &mut boundary.own_read };
    sign_in.push(places.sign_in.clone());
    boundary.own_read.extend(agent.shared_paths(&paths.home, &places.owner_env).into_iter().filter(|_| !places.bare));
    boundary.own_read.extend(program_files(&agent, &program, &boundary));
    boundary.sockets = vec![tools::socket(&places.given)];

    let browser = match role {
        Some(WorkRole::Reviewer) => Err(Error::new(Code::Forbidden, "A reviewer has no browser.")),
        _ => browser::for_run(host, agents, &backend, run),
    };
    let skill = browser.as_ref().ok().map(|(_, skill)| skill.clone());
    boundary.own_read.extend(skill.clone());

    let mut setup = Setup {
        browser: browser.map(|(browsing, _)| browsing),
        billing: billing(&agent, &owner_env, &named),
        unset: named.into_iter().filter(|name| !env.contains_key(name)).collect(),
        briefing: Briefing {
            standing_instruction: agents.settings.standing_instruction.clone(),
            run_dir: run.dir.clone(),
            project: run.project.clone(),
            access: task.access.clone(),
            options,
            sandboxed: backend != Backend::None,
            home_closed,
            read_only,
            notes,
            role,
            browser_skill: skill.map(|folder| folder.join("SKILL.md")),
            brief: String::new(),
        },
        palfrey: host.program.clone(),
        session: record.session.clone(),
        max_output_mib: agents.settings.max_output_mib,
        timeout_seconds: task
            .limits
            .timeout_seconds
            .or(agents.settings.limits.timeout_seconds)
            .unwrap_or(TIMEOUT_SECONDS),
        agent,
        program,
        env,
        places,
        runtime,
        backend,
        boundary,
        job: None,
    };
    if let Some((work, project)) = run.work.as_ref().zip(run.project.as_deref()) {
        let repo = Repo::at(project)?;
        let mut confinement = confinement::of(paths, agents, &owner_env, &repo, setup.backend.clone(), &host.program)?;
        confinement.boundary.write.iter().try_for_each(|folder| exposure::note(&paths.site(), folder))?;
        // The checks run what the builder wrote.
        confinement.boundary.home_closed = home_closed;
        let job = Job {
            site: paths.site(),
            project: project.to_owned(),
            run: run.id.clone(),
            title: run.title.clone(),
            role: work.role,
            item: work.item.clone(),
            round: work.round,
            asked_by: work.asked_by.clone(),
            template: task.template.clone(),
            cache: if home_closed { setup.boundary.cache.clone() } else { paths.site().builders_cache(&repo) },
            agent: run.agent.clone(),
            confinement,
            guard: palfrey_runner::guard(&setup.places.given),
        };
        move_to_checkout(&mut setup, &job, &repo)?;
    }
    setup.boundary.check().map_err(refused)?;
    setup.boundary.write.iter().try_for_each(|folder| exposure::note(&paths.site(), folder)).and(Ok(setup))
}

/// Without the owner's settings, such an agent might send the task to another model's service than they chose.
fn require_model_settings(agent: &Agent, places: &Places) -> Result<()> {
    if !places.bare || agent.can_go_bare() {
        return Ok(());
    }
    let settings = agent.shared_paths(&places.owner_home, &places.owner_env);
    let holds_some = |folder: &PathBuf| settings.iter().any(|file| file.starts_with(folder) && file.is_file());
    let Some(folder) = agent.owner_paths(&places.owner_home, &places.owner_env).into_iter().find(holds_some) else {
        return Ok(());
    };
    let cause = format!("Outside text can reach this run, so it gets none of your settings for {}.", agent.label);
    Err(Error::invalid(cause).hint(format!("To let it read them, and all beside them: --read {}", folder.display())))
}

/// Puts a private checkout in the place of the owner's own files, which are hidden.
fn move_to_checkout(setup: &mut Setup, job: &Job, repo: &Repo) -> Result<()> {
    let (checkout, boundary) = (job.site.checkout(&job.run, repo), &mut setup.boundary);
    setup.briefing.project = Some(checkout.join(&repo.folder).components().collect());
    boundary.hidden.extend(repo.folders(&job.site.home));
    match job.role {
        WorkRole::Builder => {
            boundary.cache.clone_from(&job.cache);
            boundary.own_write.push(checkout);
        }
        WorkRole::Reviewer => boundary.own_read.push(checkout),
    }
    setup.job = Some(serde_json::to_value(job).map_err(Error::doing("encode the work"))?);
    Ok(())
}

/// What the agent's command line needs to start, which may lie in a hidden folder or in the host's `/tmp`.
fn program_files(agent: &Agent, program: &Path, boundary: &Boundary) -> Vec<PathBuf> {
    let real = program.real().unwrap_or_else(|_| program.to_owned());
    // An npm package finds its dependencies anywhere in the outermost `node_modules`.
    let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last().map(Path::to_owned);
    let is_temporary =
        |path: &Path| ["/tmp", "/var/tmp"].iter().any(|tmp| path.starts_with(tmp) && path != Path::new(tmp));
    let scripts = agent.args.iter().map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file());
    let scripts =
        scripts.filter(|path| is_temporary(path) || (boundary.home_closed && path.starts_with(&boundary.home)));
    let needed = [program.to_owned(), real].into_iter().chain(packages).chain(scripts);
    // A project stays the run's to change, even where the agent was installed into it.
    needed.filter(|path| !path.is_dir() || !boundary.write.iter().any(|folder| path.parent() == Some(folder))).collect()
}
