//! `task export`, `task import`, and `task edit` in an editor.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use palfrey_disk::{read_text, write_atomic};
use palfrey_host::this_environment;
use palfrey_os::Real;
use palfrey_protocol::limits::REQUEST_BYTES;
use palfrey_protocol::{Access, Code, Error, Result, Task, TaskId, TaskSpec, Time, Triggers, rpc};
use palfrey_rules::contract::title_of;
use palfrey_sandbox::trusted_path;
use serde_json::json;

use super::{replace, saved};
use crate::args::task::Import;
use crate::client::Client;
use crate::commands::{connect, input};
use crate::prompt;
use crate::render::text::{block, line};
use crate::render::{Exit, Out, WARN, print, tell};
use crate::task_file::{self, TaskFile};

const NAME: &str = "TASK.md";

fn in_folder(path: PathBuf) -> PathBuf {
    if path.is_dir() { path.join(NAME) } else { path }
}

pub fn export(out: Out, id: String, output: Option<PathBuf>) -> Result<Exit> {
    let mut client = connect()?;
    let task = client.call(rpc::GetTask { id: TaskId(id) })?;
    let (text, path) =
        (task_file::write(&task, &client.call(rpc::GetHostInfo {})?.home_dir, Time::now())?, output.map(in_folder));
    if let Some(path) = &path {
        let there = read_text(path)?.map(|text| task_file::read(&text, path).ok().and_then(|file| file.id));
        if there.is_some_and(|id| id.as_ref() != Some(&task.id)) {
            return Err(Error::new(Code::Conflict, format!("{} exists, and is not this task's file.", path.display())));
        }
        std::fs::write(path, &text)
            .map_err(|cause| Error::invalid(format!("Can't write {}: {cause}.", path.display())))?;
    } else if !out.json && !std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        return std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes())
            .map_err(Error::doing("write the output"))
            .and(Ok(Exit::Done));
    }
    out.show(&json!({ "id": task.id, "path": path, "text": text }), |_| {
        path.as_ref().map_or_else(|| block(&text), |path| format!("Wrote {}.\n", line(&path.display().to_string())))
    })
}

fn read(path: &Path) -> Result<TaskFile> {
    let text = match path == Path::new("-") {
        true => input::read(std::io::stdin(), "Standard input", REQUEST_BYTES)?,
        false => {
            let file =
                File::open(path).map_err(|cause| Error::invalid(format!("Can't read {}: {cause}.", path.display())))?;
            input::read(file, &path.display().to_string(), REQUEST_BYTES)?
        }
    };
    task_file::read(&text, path)
}

/// All that lets a task reach beyond a folder of its own, as flags.
fn reach(access: &Access, triggers: &Triggers, project: Option<&PathBuf>, in_place: bool) -> Vec<String> {
    let project = project.filter(|path| !path.as_os_str().is_empty());
    let listed = |flag: &str, names: &[String]| format!("{flag} {}", names.join(", ")).trim_end().to_owned();
    let more = [
        project.map(|path| format!("--in {}{}", path.display(), if in_place { " --in-place" } else { "" })),
        triggers.folder.as_ref().map(|path| format!("--on-folder {}", path.display())),
        triggers.sms.as_ref().map(|senders| listed("--on-sms", senders)),
        triggers.notification.as_ref().map(|apps| listed("--on-notification", apps)),
        triggers.command.as_ref().map(|command| format!("--on-command {command:?}")),
    ];
    access.flags().into_iter().chain(more.into_iter().flatten()).collect()
}

/// A file may come from anyone, so what it grants takes the owner's yes.
fn check_grants(out: Out, spec: &TaskSpec, before: Option<&Task>, home: &Path) -> Result<()> {
    let real = |path: &PathBuf| path.strip_prefix("~").map_or(path.clone(), |rest| home.join(rest)).real();
    let TaskSpec { access, triggers, mut project, in_place, confirm, .. } = spec.clone();
    let (mut access, mut triggers) = (access.unwrap_or_default(), triggers.unwrap_or_default());
    let paths = access.write.iter_mut().chain(&mut access.read).chain(&mut project).chain(&mut triggers.folder);
    paths.for_each(|path| *path = real(path).unwrap_or(path.clone()));
    let had = before.map(|task| reach(&task.access, &task.triggers, task.project.as_ref(), task.in_place));
    let mut new = reach(&access, &triggers, project.as_ref(), in_place == Some(true));
    new.retain(|flag| !had.iter().flatten().any(|had| had == flag));
    new.extend((before.is_some_and(|task| task.confirm) && confirm == Some(false)).then(|| "--clear confirm".into()));
    let (options, had) = (spec.agent_options.clone().unwrap_or_default(), before.map(|task| &task.agent_options));
    let allowed = options.allow.iter().filter(|tool| had.is_none_or(|had| !had.allow.contains(tool)));
    new.extend(allowed.map(|tool| format!("--allow {tool}")));
    let stops_asking = had.is_some_and(|had| had.ask_permission) && !options.ask_permission;
    new.extend(stops_asking.then(|| "--clear ask-permission".into()));
    let new = line(&new.join(" "));
    if new.is_empty() {
        return Ok(());
    }
    let question = format!("The file gives the task {new}. Allow that? [y/N] ");
    if out.is_interactive() && prompt::confirm(&question)? {
        return Ok(());
    }
    Err(Error::new(Code::Forbidden, format!("Nothing was imported: the file gives the task {new}."))
        .hint("If you mean that, add --allow-access."))
}

pub fn import(out: Out, Import { file, new, replace: replaces, allow_access }: Import) -> Result<Exit> {
    let (path, mut client) = (in_folder(file), connect()?);
    let file = read(&path)?;
    let id = file.id.clone().filter(|_| !new);
    let before = match id.clone().map(|id| client.call(rpc::GetTask { id })).transpose() {
        Err(error) if error.code == Code::NotFound => None,
        other => other?,
    };
    let spec = file.checked(before.as_ref())?;
    let is_another = |task: &&Task| {
        let name = spec.title.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| title_of(&task.prompt));
        task.prompt != spec.prompt && name != task.title
    };
    if let Some(task) = before.as_ref().filter(is_another).filter(|_| !replaces) {
        return Err(Error::new(
            Code::Conflict,
            format!("The file has the id of task {}, \"{}\", with another name and prompt.", task.id, task.title),
        )
        .hint("Add --new if it is a copy, or --replace to change that task."));
    }
    if !allow_access {
        check_grants(out, &spec, before.as_ref(), &client.call(rpc::GetHostInfo {})?.home_dir)?;
    }
    file.notes.iter().for_each(|note| tell(&format!("{WARN}note:{WARN:#} {}\n", line(note))));
    if let Some(before) = &before {
        return replace(out, &mut client, before, spec).map_err(|error| file.place(error));
    }
    let task = client
        .call(rpc::CreateTask { spec, id, environment: Some(this_environment()) })
        .map_err(|error| file.place(error))?;
    saved(out, &mut client, &task, None)
}

/// The agent's draft, if there is one, is offered as the plan.
pub fn edit(out: Out, id: String) -> Result<Exit> {
    let mut client = connect()?;
    let before = client.call(rpc::GetTask { id: TaskId(id) })?;
    let chosen =
        ["VISUAL", "EDITOR"].iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let editor = chosen
        .or(out.is_interactive().then(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned()))
        .ok_or_else(|| {
            Error::invalid("There is nothing to change, and no editor to open.")
                .hint("Give a flag, such as --prompt, or set EDITOR.")
        })?;
    let folder = tempfile::Builder::new().prefix("palfrey-task-").tempdir().map_err(Error::doing("make a folder"))?;
    let path = folder.path().join(NAME);
    let offered = Task { plan: before.draft.clone().unwrap_or(before.plan.clone()), ..before.clone() };
    let text = task_file::write(&offered, &client.call(rpc::GetHostInfo {})?.home_dir, Time::now())?;
    write_atomic(&path, &text)?;
    loop {
        let mut command = palfrey_os::process::shell_on(&editor, &path);
        command.env("PATH", trusted_path(&std::env::var_os("PATH").unwrap_or_default()));
        let status = command.stdout(if out.json { std::io::stderr().into() } else { Stdio::inherit() }).status();
        let outcome = match status.map_err(Error::doing("start the editor"))?.success() {
            true if read_text(&path).is_ok_and(|now| now.as_ref() == Some(&text)) => return unchanged(out, &before),
            true => save(out, &mut client, &before, &path),
            false => Err(Error::new(Code::Conflict, "The editor failed, so nothing was saved.")),
        };
        let Err(error) = outcome else { return outcome };
        if out.is_interactive() {
            tell(&crate::render::describe(&error));
            if prompt::confirm("Edit it again? [y/N] ")? {
                continue;
            }
        }
        let kept = folder.keep().join(NAME);
        let hint = format!("Your text is kept: `palfrey task import --replace {}` saves it.", kept.display());
        return Err(Error {
            hint: Some(error.hint.iter().chain([&hint]).cloned().collect::<Vec<_>>().join("\n")),
            ..error
        });
    }
}

fn unchanged(out: Out, task: &Task) -> Result<Exit> {
    if out.json {
        return out.show(task, |_| String::new());
    }
    let accept =
        task.draft.iter().map(|_| format!(" `palfrey task plan {} --accept` takes the draft as it is.", task.id));
    print(&format!("Nothing was changed.{}\n", String::from_iter(accept))).and(Ok(Exit::Done))
}

fn save(out: Out, client: &mut Client, before: &Task, path: &Path) -> Result<Exit> {
    let spec = read(path)?.checked(Some(before))?;
    let now = client.call(rpc::GetTask { id: before.id.clone() })?;
    if (Task { standing: before.standing.clone(), draft: before.draft.clone(), ..now }) != *before {
        return Err(Error::new(Code::Stale, "The task was changed elsewhere meanwhile, so nothing was saved."));
    }
    replace(out, client, before, spec)
}
