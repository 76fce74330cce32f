//! Well-formed calls of every method, with wrong or extreme parameters.

use serde_json::{Value, json};

use super::dice::Dice;

/// Each method with plausible parameters, to be spoiled. A field that is left out here is never sent, as none must be
/// that is a command, a grant or a port to listen on.
const EXAMPLES: &str = include_str!("calls.json");

/// These would end the storm or call the internet, so they always get a field that has them refused.
const REFUSED: &[&str] =
    &["host.stop", "host.update", "updates.list", "agent.install", "clients.revoke_all", "clients.revoke_self"];
/// These start sandboxes or wait for the relay, and would take up most of the time.
const SLOW: &[&str] =
    &["agent.check", "task.run", "task.plan", "task.run_oneoff", "task.followup", "work.run", "clients.invite"];

pub struct Calls {
    examples: Vec<(String, Value)>,
    /// An address on loopback that refuses connections.
    nowhere: String,
}

impl Calls {
    pub fn new(nowhere: &str, names: &[(&str, String)]) -> Self {
        let filled = names.iter().fold(EXAMPLES.to_owned(), |text, (name, value)| text.replace(name, value));
        let examples: serde_json::Map<_, _> = serde_json::from_str(&filled).unwrap();
        Self { examples: examples.into_iter().collect(), nowhere: nowhere.into() }
    }

    pub fn run(&self) -> &Value {
        &self.examples.iter().find(|(method, _)| method == "taskrun.get").unwrap().1["run_id"]
    }

    pub fn next(&self, dice: &mut Dice) -> (&str, Value) {
        let (method, example) = loop {
            let (method, example) = &self.examples[dice.usize(..self.examples.len())];
            if !SLOW.contains(&&**method) || dice.one_in(8) {
                break (method, example);
            }
        };
        let mut params = example.clone();
        (0..dice.pick(&[1, 1, 1, 2])).for_each(|_| dice.spoil(&mut params));
        let Some((field, value)) = self.fence(method) else { return (method, params) };
        if !params.is_object() {
            params = example.clone();
        }
        params[field] = value;
        (method, params)
    }

    /// The field that keeps this method inside the scratch world, whatever the others hold.
    fn fence(&self, method: &str) -> Option<(&str, Value)> {
        let nowhere = &self.nowhere;
        Some(match method {
            "host.remote" => ("token", json!(format!("palfrey_relay_secret@{nowhere}"))),
            "linear.connect" => ("url", json!(nowhere)),
            "push.subscribe" => (
                "subscription",
                json!({ "endpoint": nowhere, "p256dh": "AAAA", "auth": "", "vapid_key": "A", "origin": nowhere }),
            ),
            _ if REFUSED.contains(&method) => ("unknown", json!(true)),
            _ => return None,
        })
    }
}

/// A call that only reads, and has no path, so that it is safe to damage in any way.
pub fn harmless(dice: &mut Dice) -> (&'static str, Value) {
    match dice.u8(..3) {
        0 => ("taskrun.list", json!({ "query": "é hello", "filter": "unread", "limit": 2 })),
        1 => ("task.preview", json!({ "schedule": { "crons": ["0 9 * * 1-5"], "zone": "UTC" }, "count": 2 })),
        _ => ("task.get", json!({ "id": "k3f9k3f9" })),
    }
}

#[test]
fn every_method_has_an_example_that_would_be_read() {
    use palfrey_protocol::Role;
    use palfrey_protocol::rpc::Call;

    let Calls { examples, .. } = Calls::new("", &[]);
    let declared = include_str!("../../../../protocol/src/rpc/methods.rs").lines().filter_map(|line| {
        let (name, role) = line.trim().strip_prefix('"')?.split_once("\", ")?;
        (role.starts_with("Owner, ") || role.starts_with("Script, ")).then_some(name)
    });
    let missing = Vec::from_iter(declared.filter(|name| examples.iter().all(|(method, _)| method != name)));
    assert!(missing.is_empty(), "add {missing:?} to calls.json, with a fence if one could leave the scratch world");
    for (method, params) in examples {
        Call::parse(Role::Owner, &method, params).unwrap();
    }
}
