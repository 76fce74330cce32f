//! Reading a task's file as people save it. Every refusal names its line.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use palfrey_protocol::{
    Access, AgentOptions, Error, Limits, Result, Schedule, Task, TaskId, TaskSpec, Template, Time, Triggers, derived_id,
};
use serde::de::DeserializeOwned;

use super::{ANY, Front, KEYS, List, foreign_keys};

/// The keys whose text may well have a `#` in it, from which YAML would silently drop the rest.
const PROSE: &[&str] = &["name", "user_prompt", "command"];

pub struct TaskFile {
    pub id: Option<TaskId>,
    /// What the owner should know of keys that were passed over.
    pub notes: Vec<String>,
    spec: TaskSpec,
    source: Source,
}

/// The front matter, a line for each of the file's, with its keys in their one spelling.
struct Source {
    path: PathBuf,
    lines: Vec<String>,
}

impl Source {
    fn at_line(&self, number: usize, error: Error) -> Error {
        Error { message: format!("{}, line {number}: {}", self.path.display(), error.message), ..error }
    }

    /// Places an error at the line that starts with this key, or else that has this value.
    fn at(&self, text: &str, error: Error) -> Error {
        let keyed =
            self.lines.iter().position(|line| line.strip_prefix(text).is_some_and(|rest| rest.starts_with(':')));
        let schedule =
            self.lines.iter().position(|line| line.starts_with("schedule_values:") || line.starts_with("triggers:"));
        let valued = || (schedule?..self.lines.len()).find(|&at| self.lines[at].contains(text));
        self.at_line(keyed.or_else(valued).or(schedule).unwrap_or(0) + 1, error)
    }

    /// A word from a fixed list, in any letter case.
    fn choice<T: DeserializeOwned>(&self, key: &str, typed: &str, choices: &str) -> Result<T> {
        let spellings = [typed.trim().to_lowercase(), typed.trim().to_uppercase()];
        let found = spellings.into_iter().find_map(|word| serde_json::from_value(word.into()).ok());
        found.ok_or_else(|| self.at(key, Error::invalid(format!("`{key}` is {choices}, and not {typed:?}."))))
    }

    /// A relative path starts from the file's folder.
    fn path(&self, typed: &String) -> Result<PathBuf> {
        let folder = self.path.parent().filter(|_| !typed.starts_with('~')).unwrap_or(Path::new(""));
        crate::commands::input::path(&folder.join(typed))
    }
}

fn plain(word: &str) -> String {
    word.trim().to_lowercase().replace([' ', '-'], "_")
}

/// The front matter and the body. A file that doesn't start with `---` is all body.
fn split<'a>(text: &'a str, path: &Path) -> Result<(Source, Vec<&'a str>)> {
    let (all, mut source) = (Vec::from_iter(text.lines()), Source { path: path.to_owned(), lines: vec![] });
    let first = all.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
    if all.get(first).is_none_or(|line| line.trim() != "---") {
        let has_key =
            |at: usize, keys: &[&str]| all[at].split_once(':').is_some_and(|(key, _)| keys.contains(&&*plain(key)));
        let follows_rule = |at: usize| at > 0 && all[at - 1].trim() == "---";
        let is_stray = |&at: &usize| {
            has_key(at, if follows_rule(at) { KEYS } else { &["user_prompt", "schedule_type", "schedule_values"] })
        };
        let stray = (0..all.len()).find(is_stray);
        let error = Error::invalid("This is front matter, but the file doesn't start with a line of `---`.");
        return stray.map_or(Ok(()), |at| Err(source.at_line(at + 1, error))).and(Ok((source, all)));
    }
    let end = (first + 1..all.len()).find(|&at| ["---", "..."].contains(&all[at].trim_end()));
    let end =
        end.ok_or_else(|| source.at_line(first + 1, Error::invalid("The front matter has no closing line of `---`.")))?;
    source.lines = vec![String::new(); first + 1];
    for (number, line) in (first + 2..).zip(&all[first + 1..end]) {
        let is_key = |key: &str| {
            key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_ascii_alphabetic() || "_- ".contains(c))
        };
        let Some((key, value)) = line.split_once(':').filter(|(key, _)| is_key(key)) else {
            source.lines.push((*line).to_owned());
            continue;
        };
        if PROSE.contains(&&*plain(key))
            && value.contains(" #")
            && !value.trim_start().starts_with(['"', '\'', '|', '>'])
        {
            let error = Error::invalid("YAML would take all from the # on for a comment.");
            return Err(
                source.at_line(number, error.hint("Put the text in quotes, or the comment on a line of its own."))
            );
        }
        let key = plain(key);
        if source.lines.iter().any(|earlier| earlier.split_once(':').is_some_and(|(earlier, _)| earlier == key)) {
            return Err(source.at_line(number, Error::invalid(format!("`{key}` is given twice."))));
        }
        let value = value.strip_prefix('\u{a0}').map_or(value.to_owned(), |value| format!(" {value}"));
        let bare = value.split(" #").next().unwrap_or_default().trim();
        let value = match &*key {
            "daily_cost_usd" => value.replace('$', ""),
            // By itself YAML reads a phone number as an integer, and drops its plus or its zero.
            "on_sms" | "on_notification" if !bare.is_empty() && !bare.starts_with(['[', '"', '\'']) => {
                format!(" [{bare}]")
            }
            _ => value,
        };
        source.lines.push(format!("{key}:{value}"));
    }
    Ok((source, all[end + 1..].to_vec()))
}

fn parse(source: &Source) -> Result<Front> {
    let parsed = serde_saphyr::from_str::<Option<Front>>(&(source.lines.join("\n") + "\n"));
    parsed.map(Option::unwrap_or_default).map_err(|cause| {
        let number = cause.location().map_or(1, |place| place.line() as usize);
        let said = cause.without_snippet().to_string();
        let said = said.split(" at line ").next().unwrap_or_default();
        let error = Error::invalid(format!("{}.", said.split(", expected one of").next().unwrap_or_default()));
        let hint = match said.contains("unknown field") {
            true => "`palfrey task export` shows the keys.",
            false => {
                "Indent with spaces. A value that starts with * or @, or has a colon and a space in it, needs quotes."
            }
        };
        source.at_line(number, error.hint(hint))
    })
}

fn schedule(front: &Front, source: &Source) -> Result<Schedule> {
    let overlap = front.overlap.as_ref().map(|typed| source.choice("overlap", typed, "skip or queue")).transpose()?;
    let mut schedule =
        Schedule { zone: front.timezone.clone(), overlap: overlap.unwrap_or_default(), ..Schedule::default() };
    let kind = front.schedule_type.as_deref().unwrap_or_default();
    let listed = front.schedule_values.0.iter().map(|value| ("schedule_type", kind, Some(value)));
    let mixed = front.triggers.iter().map(|entry| ("triggers", entry.kind.as_str(), Some(&entry.value)));
    let bare = (front.schedule_values.0.is_empty() && !["", "manual"].contains(&&*plain(kind))).then_some((
        "schedule_type",
        kind,
        None,
    ));
    for (key, kind, value) in listed.chain(mixed).chain(bare) {
        let refuse = |why: String| Err(source.at(key, Error::invalid(why)));
        match (&*plain(kind), value) {
            ("on_new_sms" | "on_new_notification", _) if key == "schedule_type" => {}
            ("cron" | "crons", Some(value)) => schedule.crons.push(value.clone()),
            ("once" | "specific_time" | "specific_times", Some(value)) => schedule.times.push(value.clone()),
            (_, None) => return refuse("`schedule_type` needs `schedule_values`.".into()),
            ("", _) => return refuse("`schedule_values` needs `schedule_type`: crons or specific_times.".into()),
            _ => return refuse(format!("A schedule's type is crons or specific_times, and not {kind:?}.")),
        }
    }
    Ok(schedule)
}

/// The senders or apps of a trigger from the phone. Palmier gives them as a schedule of type `kind`.
fn listened_for(front: &Front, ours: &List, kind: &str) -> Option<Vec<String>> {
    let theirs =
        front.schedule_type.as_ref().is_some_and(|typed| plain(typed) == kind).then_some(&front.schedule_values);
    let names = ours.0.iter().chain(theirs.into_iter().flat_map(|list| &list.0));
    let names = names
        .map(|name| name.trim().to_owned())
        .filter(|name| !["", "false", "no", "none"].contains(&&*plain(name)))
        .collect::<Vec<_>>();
    let is_any = names.iter().any(|name| [ANY, "all", "true", "yes"].contains(&&*plain(name)));
    (theirs.is_some() || !names.is_empty()).then(|| if is_any { vec![] } else { names })
}

pub fn read(text: &str, path: &Path) -> Result<TaskFile> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (source, body) = split(&text, path)?;
    let (front, body) = (parse(&source)?, body.join("\n").trim().to_owned());
    let schedule = schedule(&front, &source)?;
    let sms = listened_for(&front, &front.on_sms, "on_new_sms");
    let notification = listened_for(&front, &front.on_notification, "on_new_notification");
    let notes =
        foreign_keys(&front).into_iter().map(|key| format!("`{key}` is Palmier's, and has no effect here.")).collect();
    let (prompt, plan) = match front.user_prompt.filter(|prompt| !prompt.trim().is_empty()) {
        Some(prompt) => (prompt, body),
        None if body.is_empty() => {
            return Err(source
                .at_line(1, Error::invalid("There is no prompt.").hint("Give it as `user_prompt`, or as the body.")));
        }
        None => (body, String::new()),
    };
    let paths = |typed: &[String]| typed.iter().map(|typed| source.path(typed)).collect::<Result<Vec<_>>>();
    let grants = front.grants.0.iter().map(|typed| source.choice("grants", typed, "ssh, gh or docker"));
    let timeout =
        front.timeout.map(|typed| palfrey_schedule::length(&typed).map_err(|error| source.at("timeout", error)));
    let spec = TaskSpec {
        prompt,
        title: Some(front.name.unwrap_or_default()),
        agent: front.agent,
        agent_options: Some(AgentOptions {
            model: front.model,
            ask_permission: front.ask_permission.unwrap_or(false),
            allow: front.allow.0,
        }),
        project: Some(front.project.map(|typed| source.path(&typed)).transpose()?.unwrap_or_default()),
        in_place: Some(front.in_place.unwrap_or(false)),
        access: Some(Access {
            write: paths(&front.write.0)?,
            read: paths(&front.read.0)?,
            env: front.env.0,
            grants: grants.collect::<Result<_>>()?,
        }),
        confirm: Some(front.requires_confirmation.unwrap_or(false)),
        schedule: Some(schedule),
        triggers: Some(Triggers {
            command: front.command.filter(|command| !command.trim().is_empty()),
            folder: front.folder.map(|typed| source.path(&typed)).transpose()?,
            webhook: front.webhook.unwrap_or(false),
            sms,
            notification,
            each: front.each_event.unwrap_or(false),
        }),
        limits: Some(Limits {
            timeout_seconds: timeout.transpose()?,
            daily_runs: front.daily_runs,
            daily_tokens: front.daily_tokens,
            daily_cost_usd: front.daily_cost_usd,
        }),
        template: Some(Template {
            boundary: front.boundary.0,
            risk: front.risk.map(|typed| source.choice("risk", &typed, "R1 to R5")).transpose()?,
            checks: front.checks.0,
            reviewer: front.reviewer,
        }),
        plan: Some(plan),
        plan_first: Some(front.plan_first.unwrap_or(false)),
        enabled: Some(front.schedule_enabled.or(front.triggers_enabled).unwrap_or(true)),
    };
    // Any other id, such as Palmier's, always stands for the same task too.
    let id = front.id.map(|id| TaskId(id.trim().to_lowercase())).filter(|id| !id.0.is_empty());
    let id = id.map(|id| if id.is_whole() { id } else { TaskId(derived_id(&id.0)) });
    Ok(TaskFile { id, notes, spec, source })
}

impl TaskFile {
    /// Gives the daemon's refusal the file's name, and the line of the value that it quotes, if it quotes one.
    pub fn place(&self, error: Error) -> Error {
        let is_quoted = |line: &String| {
            let value = line.split_once(':').map_or(line.trim_start_matches([' ', '-']), |(_, value)| value);
            let value = value.trim().trim_matches(['"', '\'']).trim_start_matches('~');
            !value.is_empty()
                && [format!("\"{value}\""), format!("/{}", value.trim_start_matches('/'))]
                    .iter()
                    .any(|it| error.message.contains(it))
        };
        match self.source.lines.iter().position(is_quoted) {
            Some(at) => self.source.at_line(at + 1, error),
            None => Error { message: format!("{}: {}", self.source.path.display(), error.message), ..error },
        }
    }

    /// The task, once each part of its schedule has passed what the daemon would ask of it, so that an error has a line.
    pub fn checked(&self, before: Option<&Task>) -> Result<TaskSpec> {
        let (mut spec, before) = (self.spec.clone(), before.map(|task| task.schedule.clone()).unwrap_or_default());
        let schedule = spec.schedule.get_or_insert_default();
        schedule.zone = schedule.zone.take().or(before.zone.clone().filter(|_| !schedule.is_empty()));
        let zone = Schedule { zone: schedule.zone.clone(), ..Schedule::default() };
        let crons =
            schedule.crons.iter().map(|cron| (cron.as_str(), Schedule { crons: vec![cron.clone()], ..zone.clone() }));
        let times =
            schedule.times.iter().map(|time| (time.as_str(), Schedule { times: vec![time.clone()], ..zone.clone() }));
        for (text, part) in [("timezone", zone.clone())].into_iter().chain(crons).chain(times) {
            palfrey_schedule::settle(&part, &before, Time::now(), &TimeZone::system())
                .map_err(|error| self.source.at(text, error))?;
        }
        Ok(spec)
    }
}
