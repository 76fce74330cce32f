//! The fenced block in an issue's description that gives a work item's fields: ours, or Palari's.

use palfrey_protocol::limits::RECORDED_TEXT_BYTES;
use palfrey_protocol::{Error, Result, Risk, WorkSpec};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde_json::{Map, Value};

use crate::palari::described;

const OURS: &[&str] =
    &["write", "create", "modify", "delete", "read", "checks", "risk", "priority", "allow_actions", "forbid_actions"];
const CHANGES: [&str; 4] = ["write", "create", "modify", "delete"];
/// Those from `goal` on name records of a Palari workspace, or settings that Palfrey has no use for.
#[rustfmt::skip]
const PALARIS: &[&str] = &[
    "output_targets", "allowed_resources", "risk", "scope", "acceptance_target", "verification_expectations",
    "allowed_actions", "forbidden_actions",
    "goal", "palari", "intensity", "parallel_policy", "allowed_sources", "recommended_playbooks", "conflict_targets",
];

/// What a description says.
pub struct Read {
    /// None if it has no block.
    pub spec: Option<WorkSpec>,
    /// The rest of it.
    pub prose: String,
}

pub fn read(description: &str) -> Result<Read> {
    let (mut blocks, mut inside) = (Vec::new(), false);
    // The text outside code, where a fence that the editor didn't take for one ends up.
    let (mut in_code, mut outside, mut other_code) = (false, String::new(), Vec::<String>::new());
    for (event, place) in Parser::new(description).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let name = info.split_whitespace().next().unwrap_or_default().to_lowercase();
                (in_code, inside) = (true, name == "palfrey" || name == "palari");
                blocks.extend(inside.then(|| (name, place, String::new())));
                other_code.push(String::new());
            }
            Event::End(TagEnd::CodeBlock) => (in_code, inside) = (false, false),
            Event::Text(text) if inside => blocks.last_mut().into_iter().for_each(|(_, _, body)| *body += &text),
            Event::Text(text) if !in_code => outside += &text.to_lowercase(),
            Event::Text(text) => other_code.last_mut().into_iter().for_each(|code| *code += &text),
            Event::Code(text) if text.starts_with("palfrey") => other_code.push(text.into_string()),
            _ => {}
        }
    }
    let (name, place, body) = match &blocks[..] {
        [] if ["```palfrey", "```palari"].iter().any(|fence| outside.contains(fence)) => {
            return Err(Error::invalid("Its block is not a code block.").hint("Start the fence on a line of its own."));
        }
        [] if other_code.iter().any(|code| gives_paths(code)) => {
            return Err(Error::invalid("It gives paths in code that is not marked as a palfrey block.")
                .hint("Start the block with ```palfrey on a line of its own."));
        }
        [] => return Ok(Read { spec: None, prose: description.trim().to_owned() }),
        [only] => only,
        _ => return Err(Error::invalid("It has more than one palfrey or palari block.")),
    };
    let spec = Fields::parse(name, body)
        .and_then(|fields| if name == "palari" { fields.palaris() } else { fields.ours(body) });
    let spec = spec.map_err(|why| {
        Error::invalid(format!("Its {name} block {why}."))
            .hint("A palfrey block has lines such as `write: [docs/notes.md]`, `checks: [npm test]` and `risk: R2`.")
    })?;
    let prose = format!("{}\n\n{}", description[..place.start].trim_end(), description[place.end..].trim_start());
    Ok(Read { spec: Some(spec), prose: prose.trim().to_owned() })
}

fn gives_paths(code: &str) -> bool {
    let fields = Fields::parse("palfrey", code.trim_start().trim_start_matches("palfrey"));
    fields.is_ok_and(|Fields(fields)| CHANGES.iter().any(|field| fields.contains_key(*field)))
}

/// YAML drops a leading `!`, ends at ` #`, joins lines and splits at commas, and each of those leaves another command.
fn is_as_typed(check: &str, body: &str) -> bool {
    let quoted = [Value::from(check).to_string(), format!("'{}'", check.replace('\'', "''"))];
    let stands_alone = |(at, _): (usize, &str)| {
        let before = body[..at].rsplit('\n').next().unwrap_or_default();
        !before.ends_with(',') && before.trim_end().chars().next_back().is_none_or(|last| "-:[,".contains(last))
    };
    quoted.iter().any(|it| body.contains(it))
        || (!check.starts_with('-') && shlex::split(check).is_some() && body.match_indices(check).any(stands_alone))
}

/// The parser's cause, in words for someone who writes an issue.
fn not_yaml(cause: &str) -> String {
    match cause.lines().next().unwrap_or_default().trim_start_matches("error: ") {
        cause if cause.contains("duplicate") => "gives a field twice".into(),
        cause if cause.contains("alias") => "has a pattern that starts with *, which needs quotes".into(),
        cause => format!("is not YAML: {cause}"),
    }
}

/// Each error is words that follow "its block".
struct Fields(Map<String, Value>);

impl Fields {
    fn parse(name: &str, body: &str) -> Result<Self, String> {
        if body.len() > 4 * RECORDED_TEXT_BYTES {
            return Err(format!("is over {} KiB", 4 * RECORDED_TEXT_BYTES / 1024));
        }
        // These would be taken as part of a path or a command, and the work would fail much later.
        if let Some(at) = body.lines().position(|line| line.contains(['“', '”', '‘', '’']) && name != "palari")
        {
            return Err(format!("has curly quotes on line {}", at + 1));
        }
        let body = body.replace('\u{a0}', " ");
        let parsed = match name {
            "palari" => serde_json::from_str(&body).map_err(|cause| format!("is not JSON: {cause}")),
            _ => serde_saphyr::from_str(&body).map_err(|cause| not_yaml(&cause.to_string())),
        };
        let fields = match parsed? {
            Value::Object(fields) => fields,
            Value::Null => Map::new(),
            _ => return Err("is not a list of `name: value`".into()),
        };
        let known = if name == "palari" { PALARIS } else { OURS };
        let spelled = |(field, value): (String, Value)| match field.to_lowercase().replace('-', "_") {
            // The flags of `work add` are in the singular.
            plain if known.contains(&&*format!("{plain}s")) => Ok((plain + "s", value)),
            plain if known.contains(&&*plain) => Ok((plain, value)),
            _ => Err(format!("has the unknown field {field:?}; it can have {}", known.join(", "))),
        };
        let count = fields.len();
        let fields: Map<_, _> = fields.into_iter().map(spelled).collect::<Result<_, _>>()?;
        if fields.len() == count { Ok(Self(fields)) } else { Err("gives a field twice".into()) }
    }

    /// One text stands for a list of one.
    fn list(&self, field: &str) -> Result<Vec<String>, String> {
        let text = |value: &Value| {
            value
                .as_str()
                .map(str::to_owned)
                .ok_or_else(|| format!("has {value} in `{field}`, where text in quotes belongs"))
        };
        match self.0.get(field) {
            None | Some(Value::Null) => Ok(vec![]),
            Some(Value::Array(all)) => all.iter().map(text).collect(),
            Some(one) => text(one).map(|one| vec![one]),
        }
    }

    fn paths(&self, field: &str) -> Result<Vec<String>, String> {
        let paths = self.list(field)?;
        let doubt = |path: &String| match path.trim() {
            it if it.contains(", ") || it.starts_with(['–', '—', '•']) => {
                Some(format!("has {path:?} as one path; put a list in [brackets]"))
            }
            it if it.starts_with(['/', '~']) => {
                Some(format!("has {path:?}, and a path starts from the top of the repository, with no / or ~"))
            }
            it if ["\\_", "\\*", "\\[", "\\]"].iter().any(|escape| it.contains(escape)) => {
                Some(format!("has a Markdown escape in `{it}`; take out the backslash"))
            }
            _ => None,
        };
        paths.iter().find_map(doubt).map_or(Ok(paths), Err)
    }

    fn risk(&self) -> Result<Option<Risk>, String> {
        let risk = |value: &Value| {
            serde_json::from_value(value.as_str().unwrap_or_default().to_uppercase().into())
                .map_err(|_| format!("has the risk {value}, which is not one of R1 to R5"))
        };
        self.0.get("risk").filter(|value| !value.is_null()).map(risk).transpose()
    }

    fn ours(&self, body: &str) -> Result<WorkSpec, String> {
        let (checks, body) = (self.list("checks")?, body.replace('\u{a0}', " "));
        if let Some(check) = checks.iter().find(|check| !is_as_typed(check.trim_end(), &body)) {
            return Err(format!("has a check that YAML reads as {check:?}; put each command in quotes"));
        }
        let named = Vec::from_iter(CHANGES.into_iter().filter(|field| self.0.contains_key(*field)));
        if !named.is_empty() && named.iter().all(|field| self.list(field).is_ok_and(|paths| paths.is_empty())) {
            return Err(format!("has no path in `{}`; leave that out to mean everything unprotected", named[0]));
        }
        let priority = self.0.get("priority").map_or(Some(0), |value| i32::try_from(value.as_i64()?).ok());
        Ok(WorkSpec {
            risk: self.risk()?,
            priority: priority.ok_or("has a priority that is not a whole number")?,
            write: self.paths("write")?,
            create: self.paths("create")?,
            modify: self.paths("modify")?,
            delete: self.paths("delete")?,
            read: self.paths("read")?,
            checks,
            allowed_actions: self.list("allow_actions")?,
            forbidden_actions: self.list("forbid_actions")?,
            ..WorkSpec::default()
        })
    }

    fn palaris(&self) -> Result<WorkSpec, String> {
        let targets = self.paths("output_targets")?;
        let (scope, done) = (self.list("scope")?.concat(), self.list("acceptance_target")?.concat());
        Ok(WorkSpec {
            goal: Some(described(&scope, &done, &self.list("verification_expectations")?).join("\n\n")),
            risk: self.risk()?,
            write: if targets.is_empty() { self.paths("allowed_resources")? } else { targets },
            allowed_actions: self.list("allowed_actions")?,
            forbidden_actions: self.list("forbidden_actions")?,
            ..WorkSpec::default()
        })
    }
}
