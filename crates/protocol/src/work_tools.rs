//! The tools of `palfrey mcp serve`: the work loop of an agent that the user runs. None reviews, approves, lands or widens.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::tools::{read, schema};
use crate::{Error, Result};

pub const INSTRUCTIONS: &str = "\
    These tools take you through a Palfrey work item: one change to this git repository, with a boundary of paths that \
    it may touch. Call `start` and read the brief. Change only files inside the boundary, with your own tools, and \
    `check` as you go. Commit, then call `advance`. If it is refused, mend the cause and call it again. Then call \
    `handoff`, and give the owner its commands. If you can't go on, call `release` with a reason. Where a result names \
    a command such as `palfrey agent advance`, call the tool of that name. Never work around a refusal or review your \
    own work. Approving, adopting, widening, landing and pushing are the owner's.";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Queue {
    /// List finished and rejected items, newest first.
    pub closed: bool,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// 50 if left out.
    #[schemars(range(min = 1, max = 200))]
    pub limit: Option<u32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Detail {
    /// The item's id, or a unique prefix of it.
    pub id: String,
    /// Add a page of its diff.
    #[serde(default)]
    pub diff: bool,
    /// The `diff.next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    /// The next item if left out.
    pub id: Option<String>,
    /// After this long, another agent may take it. 120 if left out.
    #[schemars(range(max = crate::limits::LONGEST_LEASE_MINUTES))]
    pub lease_minutes: Option<u32>,
    /// Only show what would be taken.
    pub dry_run: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Held {
    /// The item in progress here if left out.
    pub id: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Advance {
    /// The item in progress here if left out.
    pub id: Option<String>,
    /// What you did, for the reviewer and the owner.
    pub summary: Option<String>,
    /// Each thing that you could not finish.
    pub not_done: Vec<String>,
    /// Only judge, and list the checks.
    pub dry_run: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Release {
    /// The item in progress here if left out.
    pub id: Option<String>,
    /// What blocks it. Without one, it is ready for another agent.
    pub reason: Option<String>,
    /// What would unblock it. This needs a `reason`.
    pub next_action: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handoff {
    /// The item's id, or a unique prefix of it.
    pub id: String,
}

pub struct Definition {
    pub name: &'static str,
    pub only_reads: bool,
    pub description: &'static str,
    pub schema: fn() -> Map<String, Value>,
}

macro_rules! tools {
    ($($name:literal => $variant:ident($input:ty), only_reads: $reads:literal, $example:literal, $description:literal;)*) => {
        /// A call whose arguments have been read.
        #[derive(Debug)]
        pub enum Tool {
            $($variant($input),)*
        }

        pub const TOOLS: &[Definition] =
            &[$(Definition { name: $name, only_reads: $reads, description: $description, schema: schema::<$input> },)*];

        impl Tool {
            pub fn parse(name: &str, arguments: Value) -> Result<Self> {
                match name {
                    $($name => read($name, $example, arguments).map(Self::$variant),)*
                    _ => Err(Error::invalid(format!("There is no tool called {name:?}."))
                        .hint(format!("The tools are {}. The rest is the owner's.", [$($name),*].join(", ")))),
                }
            }
        }
    };
}

tools! {
    "queue" => Queue(Queue), only_reads: true, r#"{"limit":10}"#,
        "List the repository's open work items, by priority and then age.";
    "detail" => Detail(Detail), only_reads: true, r#"{"id":"k3f9","diff":true}"#,
        "Show a work item: its limits, its state, its latest attempt and review, and what any failed check printed.";
    "next" => Next(Nothing), only_reads: true, "{}",
        "Show the brief of the item that `start` would take. Its `id` is null if none is ready.";
    "start" => Start(Start), only_reads: false, r#"{"id":"k3f9"}"#,
        "Take a work item's lease, and get its brief: the goal, the boundary and the checks. Call this before you \
         change a file.";
    "brief" => Brief(Held), only_reads: true, "{}",
        "Show an item's goal, boundary, checks and rules again, and why it came back if it did.";
    "check" => Check(Held), only_reads: true, "{}",
        "Say whether your commits and files so far are inside the boundary. It runs no checks and records nothing.";
    "advance" => Advance(Advance), only_reads: false, r#"{"summary":"Renamed the flag","not_done":["The man page"]}"#,
        "Once you have committed: judge the commits and the real files, run the checks, and record the result. That \
         can take minutes. If the call times out, the checks go on, and calling it again waits for them.";
    "release" => Release(Release), only_reads: false, r#"{"reason":"It needs deploy/app.yml"}"#,
        "Give up your own lease on an item. Give a reason if something blocks it, such as a file outside its boundary.";
    "handoff" => Handoff(Handoff), only_reads: true, r#"{"id":"k3f9"}"#,
        "After `advance`: get the diff, and the commands for a reviewer or the owner. Pass those on, and don't run them.";
    "docs_check" => DocsCheck(Nothing), only_reads: true, "{}",
        "Find missing guidance for agents, and broken local links in the repository's Markdown, by file and line.";
}
