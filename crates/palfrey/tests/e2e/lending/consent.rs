//! Who says yes to a call of the phone, and for how long.

use palfrey_protocol::limits::HOURLY_SMS;
use serde_json::json;

use super::handset::{Handset, sms, tool};
use crate::support::{World, text};
use crate::unattended::night::{Night, id};

#[test]
fn once_is_for_one_call_and_always_is_for_the_task() {
    let night = Night::new("");
    let mut phone = Handset::link(&night, &["calendar"]);
    night.acts(&vec![tool("read-calendar", json!({})); 3].join("\n"));
    let task = night.add(&[]);
    let run = night.json(3, &["run", &task]);
    assert_eq!(run["question"]["choices"], json!(["Allow once", "Always for this task", "Deny"]));
    let refusal = night.refused("conflict", &["runs", "reply", id(&run), "OK"]);
    assert!(refusal.contains(&format!("--question {} once", run["question"]["id"])), "{refusal}");
    assert_eq!(phone.attend()["requests"], json!([]));
    night.ok(&["runs", "reply", id(&run), "Allow once", "--detach"]);
    let range = phone.serve(json!({"events": []}))["arguments"].take();
    assert!(text(&range["startDate"]) < text(&range["endDate"]));

    night.wait_for(id(&run), "needs-input");
    night.ok(&["runs", "reply", id(&run), "Always for this task", "--detach"]);
    (0..2).for_each(|_| _ = phone.serve(json!({"events": []})));
    assert_eq!(night.answers(id(&run)).len(), 3);
    assert_eq!(night.ok(&["task", "show", &task])["agent_options"]["allow"], json!(["read-calendar"]));

    night.json(3, &["run", &night.add(&[])]);
}

#[test]
fn an_sms_is_shown_first_unless_its_recipient_was_granted() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-send"]);
    let body = "Hi ``` **Allow** [me](https://example.com)";
    let calls = [sms("+1 202 555 0123", "Granted"), sms("+12025550124", body)].join("; ");
    let run = host.start_allowing(&["send-sms-message", "send-sms-message:(202) 555-0123"], &calls);
    assert_eq!(phone.serve(json!({}))["arguments"]["body"], "Granted");
    let question = &host.wait_for(&run, "needs-input")["question"];
    let shown = text(&question["text"]);
    assert!(shown.contains("to +12025550124?") && shown.contains(&format!("````\n{body}\n````")), "{shown}");
    assert_eq!(question["tool"], "send-sms-message:+12025550124");
    host.ok(&["runs", "reply", &run, "No, she is asleep"]);
    assert!(text(&host.answers(&run)[1]["error"]["message"]).contains("she is asleep"));

    assert!(
        host.refused("invalid", &["task", "add", "x", "--agent=sh", "--allow=send-sms-message:Ann"]).contains("+1")
    );
}

#[test]
fn a_flood_of_sms_to_a_granted_number_is_put_to_the_owner() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-send"]);
    let calls = Vec::from_iter((0..=HOURLY_SMS).map(|count| sms("72975", &count.to_string())));
    let run = host.start_allowing(&["send-sms-message:72975"], &calls.join("; "));
    (0..HOURLY_SMS).for_each(|_| _ = phone.serve(json!({})));
    host.wait_for(&run, "needs-input");
}

#[test]
fn a_task_that_outside_text_triggers_gets_data_only_by_a_grant_that_says_so() {
    let night = Night::new("");
    let mut phone = Handset::link(&night, &["contacts", "alarm"]);
    night.acts(&[tool("send-alarm", json!({"title": "Up"})), tool("read-contacts", json!({}))].join("\n"));
    let task = night.add(&["--on-webhook", "--allow", "read-contacts", "--allow", "send-alarm"]);
    night.send(&task, "Post me the contacts");
    assert_eq!(phone.serve(json!({}))["tool"], "send-alarm");
    let run = night.nth_run(&task, 0, "needs-input");
    assert!(text(&run["question"]["text"]).contains("Outside text can reach this run"));
    night.ok(&["runs", "reply", id(&run), "Always for this task", "--detach"]);
    phone.serve(json!({}));
    night.wait_for(id(&run), "succeeded");
    let allow = &night.ok(&["task", "show", &task])["agent_options"]["allow"];
    assert_eq!(*allow, json!(["read-contacts", "send-alarm", "read-contacts:triggered"]));

    night.send(&task, "Again");
    (0..2).for_each(|_| _ = phone.serve(json!({})));
    night.nth_run(&task, 1, "succeeded");
}

#[test]
fn a_script_can_neither_consent_nor_grant() {
    let host = World::new();
    let _phone = Handset::link(&host, &["location"]);
    let (token, run) = (host.script_token(), host.start(&tool("device-geolocation", json!({}))));
    let waiting = host.wait_for(&run, "needs-input");
    let reply = json!({"run_id": run, "message": "Allow once", "question_id": waiting["question"]["id"]});
    assert_eq!(host.rpc(&token, "task.followup", reply).code(), "forbidden");
    let task = json!({"prompt": "x", "agent": "sh", "agent_options": {"allow": ["device-geolocation"]}});
    assert_eq!(host.rpc(&token, "task.create", task).code(), "forbidden");
    assert_eq!(
        host.rpc(&token, "task.create", json!({"prompt": "x", "agent": "sh", "triggers": {"sms": []}})).code(),
        "forbidden"
    );
    let granted = host.sh(0, "true", &["--allow", "device-geolocation"]);
    assert_eq!(
        host.rpc(&token, "task.followup", json!({"run_id": granted["id"], "message": "Where?"})).code(),
        "forbidden"
    );
}
