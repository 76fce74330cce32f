//! TASK.md: a task as a file, with YAML front matter. `docs/task-files.md` describes it.

mod read;
mod write;

pub use read::{TaskFile, read};
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
pub use write::write;

/// In `on_sms` and `on_notification`, every sender or app.
const ANY: &str = "any";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! front {
    ($($name:ident: $kind:ty,)* ; $($foreign:ident,)*) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Front {
            $(#[serde(skip_serializing_if = "is_default")] $name: $kind,)*
            $(#[serde(skip_serializing)] $foreign: Option<IgnoredAny>,)*
        }

        const KEYS: &[&str] = &[$(stringify!($name)),*];

        /// Palmier's keys that have no meaning here.
        fn foreign_keys(front: &Front) -> Vec<&'static str> {
            [$(front.$foreign.map(|_| stringify!($foreign))),*].into_iter().flatten().collect()
        }
    };
}

front! {
    id: Option<String>,
    name: Option<String>,
    user_prompt: Option<String>,
    agent: Option<String>,
    model: Option<String>,
    ask_permission: Option<bool>,
    allow: List,
    schedule_type: Option<String>,
    schedule_values: List,
    triggers: Vec<Entry>,
    timezone: Option<String>,
    overlap: Option<String>,
    schedule_enabled: Option<bool>,
    triggers_enabled: Option<bool>,
    requires_confirmation: Option<bool>,
    command: Option<String>,
    folder: Option<String>,
    webhook: Option<bool>,
    on_sms: List,
    on_notification: List,
    each_event: Option<bool>,
    project: Option<String>,
    in_place: Option<bool>,
    boundary: List,
    risk: Option<String>,
    checks: List,
    reviewer: Option<String>,
    write: List,
    read: List,
    env: List,
    grants: List,
    timeout: Option<String>,
    daily_runs: Option<u32>,
    daily_tokens: Option<u64>,
    daily_cost_usd: Option<f64>,
    plan_first: Option<bool>,
    ;
    yolo_mode,
    foreground_mode,
    permissions,
    one_off,
}

/// One part of a schedule that has both kinds.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(rename = "type", alias = "Type")]
    kind: String,
    #[serde(alias = "Value")]
    value: String,
}

/// A list of texts. One text by itself, or nothing, is a list too.
#[derive(Default, PartialEq, Serialize)]
struct List(Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for List {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a text or a list of texts")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Self)
    }
}
