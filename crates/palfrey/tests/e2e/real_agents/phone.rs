//! Each CLI finds the phone's tools with no set-up.

use serde_json::json;

use super::rig::{Rig, id};
use crate::lending::handset::Handset;

fn reads_the_calendar_once_the_owner_agrees(rig: Rig) {
    let mut phone = Handset::link(&rig.world, &["calendar"]);
    let read = json!({"mcp": {"server": "palfrey", "tool": "read-calendar", "input": {}}});
    let run = rig.ask("needs-input", &["What is on?"], json!([read, {"text": "The dentist."}]));
    rig.world.ok(&["runs", "reply", id(&run), "Allow once", "--detach"]);
    phone.serve(json!({"events": [{"title": "Dentist at nine"}]}));
    rig.world.wait_for(id(&run), "succeeded");
    assert!(rig.model.told().contains("Dentist at nine"));
    rig.assert_quiet(&run);
}

for_every_cli!(reads_the_calendar_once_the_owner_agrees);
