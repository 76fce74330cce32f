//! The tools that a run can call. MCP, `palfrey tool` and the agent's instructions all come from this one list.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::phone_tools::PHONE_TOOLS;
use crate::{
    Access, BROWSER_COMMAND, BrowserCall, Error, FILL_PASSWORD, FillPassword, Login, Opinion, PhoneRequest, Result,
    Verdict, WorkRole,
};

/// The variable that holds the path of a run's tool socket.
pub const SOCKET_VARIABLE: &str = "PALFREY_RUN_SOCKET";
/// The variable that holds a run's token.
pub const TOKEN_VARIABLE: &str = "PALFREY_RUN_TOKEN";
/// The variable that holds the folder that a saved task keeps from run to run.
pub const NOTES_VARIABLE: &str = "PALFREY_NOTES_DIR";
/// The variable that holds the path of a run's own folder.
pub const DIR_VARIABLE: &str = "PALFREY_RUN_DIR";
/// The variable that holds a run's part in a work item, if it has one.
pub const ROLE_VARIABLE: &str = "PALFREY_RUN_ROLE";
/// The variable that holds the path of the file from which a builder's hook learns its boundary.
pub const GUARD_VARIABLE: &str = "PALFREY_RUN_GUARD";

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// One question, in Markdown.
    pub question: String,
    /// Answers that the owner can tap. They can still type another.
    #[serde(default)]
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Notify {
    /// A few words.
    pub title: String,
    /// A sentence or two of plain text.
    #[serde(default)]
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestAccess {
    /// Why the task needs it.
    pub reason: String,
    pub access: Access,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Unfinished {
    /// Each part of the task that you could not do, in a sentence.
    pub not_done: Vec<String>,
    /// Paths outside your boundary that you would need to change, from the repository's root.
    pub needs: Vec<String>,
}

pub struct Definition {
    pub name: &'static str,
    /// Set for a tool that only the runs with this part in a work item have.
    pub role: Option<WorkRole>,
    pub description: &'static str,
    /// Valid arguments, for agents that call it from a shell.
    pub example: &'static str,
    pub schema: fn() -> Map<String, Value>,
}

pub(crate) fn read<T: DeserializeOwned>(name: &str, example: &str, arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|cause| {
        Error::invalid(format!("Wrong arguments for {name}: {cause}.")).hint(format!("For example: {example}"))
    })
}

fn unknown(name: &str) -> Error {
    let names = Vec::from_iter(TOOLS.iter().chain(PHONE_TOOLS).map(|tool| tool.name));
    Error::invalid(format!("There is no tool called {name:?}.")).hint(format!("The tools are {}.", names.join(", ")))
}

macro_rules! tools {
    ($($name:literal => $input:ident, $role:expr, $example:literal, $description:literal;)*) => {
        /// A call whose arguments have been read.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Tool {
            $($input($input),)*
            Phone(PhoneRequest),
            Browser(BrowserCall),
        }

        pub const TOOLS: &[Definition] =
            &[$(Definition { name: $name, role: $role, description: $description, example: $example, schema: schema::<$input> },)*];

        impl Tool {
            pub fn parse(name: &str, arguments: Value) -> Result<Self> {
                match name {
                    $($name => read($name, $example, arguments).map(Self::$input),)*
                    BROWSER_COMMAND => read(name, "playwright-cli snapshot", arguments).map(Self::Browser),
                    _ => PhoneRequest::parse(name, arguments).ok_or_else(|| unknown(name))?.map(Self::Phone),
                }
            }
        }
    };
}

tools! {
    "ask" => Ask, None, r#"{"question":"Which colour?","choices":["red","blue"]}"#,
        "Ask the owner a question and wait for the answer. If the call times out, end your turn: \
         the answer will come as the next message.";
    "notify" => Notify, None, r#"{"title":"Backup done","body":"412 files"}"#,
        "Send the owner a short notification and carry on.";
    "request-access" => RequestAccess, None, r#"{"reason":"To push the branch","access":{"grants":["ssh"]}}"#,
        "When the sandbox refuses something that the task needs, ask the owner for it (`write` or `read` paths, \
         `env` names, or `grants` of ssh, gh or docker), then end your turn. You are resumed with their decision.";
    "fill-password" => FillPassword, None, r#"{"url":"https://shop.example/login","username":"ann@example.com","ref":"e7"}"#,
        "Have the owner's password, PIN or one-time code filled into that field of the `playwright-cli` browser, and \
         submitted. You never see it, so never ask for one. Fill the other fields first. Where Enter doesn't submit, add the button's ref as `submit`. \
         For an account's second secret, \
         add its name to `username`, as in \"ann PIN\". If the call times out, end your turn.";
    "unfinished" => Unfinished, Some(WorkRole::Builder),
        r#"{"not_done":["The CI job still has the old name"],"needs":[".github/workflows/ci.yml"]}"#,
        "Before your final message, record what you could not do, and any paths outside your boundary that it needs. \
         The owner can allow those with one tap.";
    "review" => Opinion, Some(WorkRole::Reviewer),
        r#"{"verdict":"changes-requested","summary":"One bug.","findings":[{"severity":"high","summary":"a.py:4 drops the last row"}]}"#,
        "Record your verdict: `accept-ready`, `changes-requested` (the builder gets your findings), \
         `needs-human-decision` or `blocked`. The review doesn't count until you call this.";
}

/// The tools of a run with this part in a work item, or with none.
pub fn offered(role: Option<WorkRole>) -> impl Iterator<Item = &'static Definition> {
    let only_reads = role == Some(WorkRole::Reviewer);
    let own = TOOLS.iter().filter(move |tool| tool.role.is_none_or(|only| Some(only) == role));
    own.filter(move |tool| !only_reads || tool.name != FILL_PASSWORD)
        .chain(PHONE_TOOLS.iter().filter(move |_| !only_reads))
}

/// [`offered`], for the run that this process is in.
pub fn offered_here() -> impl Iterator<Item = &'static Definition> {
    offered(std::env::var(ROLE_VARIABLE).ok().and_then(|role| serde_json::from_value(role.into()).ok()))
}

impl Tool {
    /// Refuses a call that would put nothing, or too much, before the owner.
    pub fn check(&self) -> Result<()> {
        let blank = |text: &String| text.trim().is_empty();
        let fault = match self {
            Self::Ask(ask) if blank(&ask.question) => "The question is empty.",
            Self::Ask(ask) if ask.choices.iter().any(blank) => "A choice is empty.",
            Self::Ask(ask) if ask.choices.len() > 20 => "A question can have at most 20 choices.",
            Self::Notify(notify) if blank(&notify.title) => "The title is empty.",
            Self::Notify(notify) if notify.title.len() + notify.body.len() > 4096 => {
                "A notification can be at most 4 KiB."
            }
            Self::FillPassword(fill) => return Login::check_username(&fill.username),
            Self::Opinion(opinion) if opinion.verdict != Verdict::AcceptReady && blank(&opinion.summary) => {
                "The summary must say why."
            }
            Self::RequestAccess(request) if request.access.is_empty() => "The request names no access.",
            Self::RequestAccess(request) => return request.access.check_spelling(),
            _ => return Ok(()),
        };
        Err(Error::invalid(fault))
    }
}

pub(crate) fn schema<T: JsonSchema>() -> Map<String, Value> {
    // Not every model's service follows `$ref`.
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = std::mem::take(settings.into_generator().into_root_schema_for::<T>().ensure_object());
    // And some refuse an object that lists no properties.
    schema.entry("properties").or_insert(Map::new().into());
    schema
}

/// One line on a run's tool socket. It is answered by one line, a `Result<Value>`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub token: String,
    pub name: String,
    pub arguments: Value,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_valid_and_fits_its_schema() {
        for tool in TOOLS.iter().chain(PHONE_TOOLS) {
            let example: Map<String, Value> = serde_json::from_str(tool.example).unwrap();
            let schema = (tool.schema)();
            assert!(example.keys().all(|key| schema["properties"].get(key).is_some()), "{}", tool.name);
            Tool::parse(tool.name, example.into()).unwrap();
        }
    }

    #[test]
    fn wrong_arguments_get_the_cause_and_an_example() {
        let error = Tool::parse("ask", serde_json::json!({"questoin": "?"})).unwrap_err();
        assert!(error.message.contains("questoin"));
        assert!(error.hint.unwrap().contains("Which colour?"));
    }
}
