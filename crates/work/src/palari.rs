//! Moving in from Palari: the goals, people and open work items of its `workspace.json`.

use std::collections::BTreeMap;

use palfrey_disk::read_text;
use palfrey_protocol::{Error, Imported, Result, Risk, WorkId, WorkSpec, derived_id};
use palfrey_rules::OWNER;
use serde::Deserialize;
use serde_json::Value;

use crate::{Journal, items};

const GOALS: &str = "docs/goals.md";
/// What it adds is a proposal, until the owner adopts it.
const IMPORTER: &str = "palari";
const DONE: &[&str] = &["completed", "closed", "done"];
const DROPPED: &[&str] = &["superseded", "abandoned"];
/// Where Palari's set-up goes on steering agents, which then refuse a builder's edits, and how each is ended.
const REMAINS: &[(&str, &str)] = &[
    (".claude/settings.json", "Run `palari claude install --remove`, and commit"),
    (".claude/settings.local.json", "Run `palari claude install --local --remove`"),
    ("AGENTS.md", "Delete its part, and commit"),
    ("CLAUDE.md", "Delete its part, and commit"),
    (".git/hooks/pre-commit", "Run `palari git install --remove`"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    schema_version: u32,
    goals: Vec<Goal>,
    humans: Vec<Person>,
    palaris: Vec<Person>,
    work_items: Vec<Item>,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Goal {
    id: String,
    title: String,
    owner: String,
    status: String,
    priority: String,
    success_criteria: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Person {
    id: String,
    name: String,
    role: String,
    scope: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    id: String,
    title: String,
    goal: String,
    status: String,
    risk: Option<Risk>,
    intensity: String,
    allowed_actions: Vec<String>,
    allowed_resources: Vec<String>,
    scope: String,
    acceptance_target: String,
    verification_expectations: Vec<String>,
    dependency_ids: Vec<String>,
    path_intents: Vec<PathIntent>,
    output_targets: Vec<String>,
    forbidden_actions: Vec<String>,
    required_approval_count: u32,
    current_attempt: Option<String>,
}

#[derive(Deserialize)]
struct PathIntent {
    path: String,
    intent: String,
}

fn id_of(theirs: &str) -> WorkId {
    WorkId(derived_id(format!("palari {theirs}")))
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(all) => {
            all.into_iter().filter(|it| !it.1.is_null()).map(|(name, it)| (name, without_nulls(it))).collect()
        }
        Value::Array(all) => all.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

fn bullets(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\n- {line}")).collect()
}

/// The paragraphs of a goal. Palari's expectations are words for a reader, so none of them becomes a command.
pub(crate) fn described(scope: &str, acceptance: &str, expectations: &[String]) -> Vec<String> {
    let parts = [("", scope), ("Done when: ", acceptance), ("To verify:", &bullets(expectations))];
    parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}{text}")).collect()
}

impl Item {
    /// Here every R1 item completes on its checks, and there only one that is light and needs nobody.
    fn is_raised(&self) -> bool {
        let writes_outside =
            self.allowed_actions.iter().any(|action| action.contains("external") || action.contains("write"));
        self.risk == Some(Risk::R1) && (self.intensity != "light" || self.required_approval_count > 0 || writes_outside)
    }
}

impl Workspace {
    fn page(&self) -> String {
        let name = |id: &str| self.humans.iter().find(|it| it.id == id).map_or(id.to_owned(), |it| it.name.clone());
        let goal = |it: &Goal| {
            let facts = [("Owner", name(&it.owner)), ("Status", it.status.clone()), ("Priority", it.priority.clone())];
            let facts = facts.into_iter().filter(|it| !it.1.is_empty()).map(|(what, it)| format!("{what}: {it}. "));
            format!("\n## {}\n\n{}\n{}\n", it.title, String::from_iter(facts).trim_end(), bullets(&it.success_criteria))
        };
        let people = self.humans.iter().map(|it| (it, "")).chain(self.palaris.iter().map(|it| (it, " (an agent)")));
        let people =
            people.map(|(it, kind)| format!("{}{kind}: {}. {}", it.name, it.role, it.scope).trim_end().to_owned());
        format!(
            "# Goals\n{}\n# People\n{}\n",
            String::from_iter(self.goals.iter().map(goal)),
            bullets(&Vec::from_iter(people))
        )
    }

    fn spec(&self, journal: &Journal, item: &Item, depends_on: Vec<WorkId>) -> WorkSpec {
        let goal = self.goals.iter().find(|goal| goal.id == item.goal);
        let mut parts = described(&item.scope, &item.acceptance_target, &item.verification_expectations);
        parts.extend(goal.map(|goal| format!("It serves the goal: {}{}", goal.title, bullets(&goal.success_criteria))));
        let mut spec = WorkSpec {
            title: item.title.clone(),
            goal: Some(parts.join("\n\n")),
            risk: if item.is_raised() { Some(Risk::R2) } else { item.risk },
            forbidden_actions: item.forbidden_actions.clone(),
            depends_on,
            ..WorkSpec::default()
        };
        let intents = item.path_intents.iter().map(|it| (&it.path, it.intent.as_str()));
        let targets = item.output_targets.iter().filter(|_| item.path_intents.is_empty()).map(|path| (path, ""));
        for (path, intent) in intents.chain(targets) {
            let path = journal.repo.top.join(path);
            // Part of the work may have been done.
            let list = match (intent, path.exists()) {
                ("create", false) => &mut spec.create,
                ("modify", true) => &mut spec.modify,
                ("delete", true) => &mut spec.delete,
                _ => &mut spec.write,
            };
            list.push(path.display().to_string());
        }
        spec
    }

    fn add(&self, journal: &Journal, item: &Item, report: &mut Imported) -> Result<()> {
        let is_done = |id: &&String| self.work_items.iter().any(|it| it.id == **id && DONE.contains(&&*it.status));
        let open = item.dependency_ids.iter().filter(|id| !is_done(id)).map(|id| id_of(id));
        let (here, gone): (Vec<_>, Vec<_>) = open.partition(|id| journal.item(id).is_ok());
        let (id, is_ready) = (id_of(&item.id), gone.is_empty() && ["active", "in-review"].contains(&&*item.status));
        if item.path_intents.is_empty() && item.output_targets.is_empty() {
            return Err(Error::invalid("It names no path that it may change."));
        }
        if journal.item(&id).is_err() {
            items::add(
                journal,
                self.spec(journal, item, here),
                if is_ready { OWNER } else { IMPORTER },
                Some(id.clone()),
            )?;
            report.add("work items", 1);
        }
        let left = [
            (!gone.is_empty(), "a dependency that was abandoned or is missing. It is a proposal"),
            (["blocked", "needs-human"].contains(&&*item.status), "what held it up. It is a proposal"),
            (item.current_attempt.as_ref().is_some_and(|it| !it.is_empty()), "its attempt. It starts afresh"),
            (item.is_raised(), "its risk. It is R2, so that it still needs an approval"),
            (item.allowed_resources.iter().any(|it| !item.output_targets.contains(it)), "its limit on what is read"),
            (item.required_approval_count > 1, "its further approvals. One completes it"),
        ];
        left.iter()
            .filter(|it| it.0)
            .for_each(|(_, what)| report.leave(format_args!("Of {:?} ({id}), {what}.", item.title)));
        Ok(())
    }

    fn write_page(&self, journal: &Journal, report: &mut Imported) -> Result<()> {
        let (file, page) = (journal.repo.top.join(GOALS), self.page());
        match read_text(&file)? {
            Some(there) if there == page => {}
            Some(_) => report.leave(format_args!("Goals and people, since there is another {GOALS}.")),
            None => {
                let made = file.parent().into_iter().try_for_each(std::fs::create_dir_all);
                let written = made
                    .and_then(|()| std::io::Write::write_all(&mut std::fs::File::create_new(&file)?, page.as_bytes()));
                written.map_err(Error::doing(format_args!("write {GOALS}")))?;
                report.add("goals", self.goals.len() as u64);
                report.add("people", (self.humans.len() + self.palaris.len()) as u64);
            }
        }
        Ok(())
    }
}

pub fn import(journal: &Journal, json: &str) -> Result<Imported> {
    let unfit = |cause: String| Error::invalid(format!("That is not a Palari workspace: {cause}."));
    let workspace = serde_json::from_str(json).map(without_nulls).and_then(serde_json::from_value);
    let workspace: Workspace = workspace.map_err(|cause| unfit(cause.to_string()))?;
    if workspace.schema_version != 2 {
        return Err(unfit("its schema_version is not 2".into()).hint("Give the workspace.json of Palari 0.2."));
    }
    let mut report = Imported::default();
    ["goals", "people", "work items"].into_iter().for_each(|kind| report.add(kind, 0));
    workspace.write_page(journal, &mut report)?;

    let is_closed = |item: &&Item| [DONE, DROPPED].iter().any(|list| list.contains(&&*item.status));
    let (closed, mut open): (Vec<_>, Vec<_>) = workspace.work_items.iter().partition(is_closed);
    while !open.is_empty() {
        // What an item depends on goes first.
        let is_free = |item: &&Item| !open.iter().any(|other| item.dependency_ids.contains(&other.id));
        let item = open.remove(open.iter().position(is_free).unwrap_or(0));
        let added = workspace.add(journal, item, &mut report);
        added.unwrap_or_else(|error| report.leave(format_args!("The work item {:?}. {}", item.title, error.message)));
    }
    let rest =
        workspace.rest.iter().filter_map(|(name, value)| Some((name.replace('_', " "), value.as_array()?.len())));
    let rest = [("closed work items".to_owned(), closed.len())].into_iter().chain(rest).filter(|it| it.1 > 0);
    let rest = Vec::from_iter(rest.map(|(name, count)| format!("{name} ({count})")));
    (!rest.is_empty()).then(|| report.leave(format_args!("Its {}.", rest.join(", "))));
    for (file, remedy) in REMAINS {
        let path = file.strip_prefix(".git/").map_or(journal.repo.top.join(file), |it| journal.repo.common.join(it));
        if std::fs::read_to_string(path).is_ok_and(|text| text.to_lowercase().contains("palari")) {
            report.leave(format_args!(
                "Its rules for agents, which are still in {file} and would stop a builder. {remedy}."
            ));
        }
    }
    Ok(report)
}
