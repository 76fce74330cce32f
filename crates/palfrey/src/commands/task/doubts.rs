//! What a task was given that won't do what its owner probably expects.

use palfrey_protocol::phone_tools::{PHONE_TOOLS, gives_data};
use palfrey_protocol::{AgentOptions, Capability, FILL_PASSWORD, Result, Task, rpc, split_grant};

use crate::client::Client;
use crate::render::text::line;
use crate::render::{WARN, tell};

fn note(text: &str) {
    tell(&format!("{WARN}note:{WARN:#} {}\n", line(text)));
}

/// `is_exposed` says that outside text can reach its runs.
pub fn of_grants(AgentOptions { allow, ask_permission, .. }: &AgentOptions, is_exposed: bool) {
    for grant in allow {
        let (tool, scope) = split_grant(grant);
        let is_bare = scope.is_none();
        let has_more =
            allow.iter().map(|other| split_grant(other)).any(|(named, scope)| named == tool && scope.is_some());
        if tool != FILL_PASSWORD && !PHONE_TOOLS.iter().any(|known| known.name == tool) {
            if !ask_permission {
                note(&format!("{grant} allows nothing: it is none of Palfrey's tools, which `palfrey tool` lists."));
            }
        } else if is_bare && !has_more && tool == "send-sms-message" {
            note("Each SMS still waits for you, unless you name its recipient: --allow send-sms-message:NUMBER");
        } else if is_bare && !has_more && is_exposed && gives_data(&tool) {
            note(&format!(
                "Outside text can reach this task, so it still asks. To mean it even so: --allow {tool}:triggered"
            ));
        }
    }
}

pub fn of_task(client: &mut Client, task: &Task) -> Result<()> {
    of_grants(&task.agent_options, task.closes_home());
    if task.triggers.each && task.triggers.is_empty() {
        note("--each changes nothing until the task has a trigger.");
    }
    let needs = [(&task.triggers.sms, Capability::SmsRead), (&task.triggers.notification, Capability::Notifications)];
    for (_, capability) in needs.into_iter().filter(|(trigger, _)| trigger.is_some()) {
        if !client.call(rpc::GetPhone {})?.offer.is_some_and(|offer| offer.capabilities.contains(&capability)) {
            note(&format!(
                "Nothing starts it until the Android app is linked, with \"{}\" switched on.",
                capability.label()
            ));
        }
    }
    Ok(())
}
