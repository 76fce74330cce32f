//! A call's way to the phone and back.

use serde_json::{Value, json};

use super::handset::{Handset, sms, tool};
use crate::remote::phone::Phone;
use crate::runs::{GATE, open_gate};
use crate::support::{World, eventually, text};

const ANN: &str = "+12025550123";
const TO_ANN: &[&str] = &["send-sms-message:+12025550123"];

fn code(answer: &Value) -> &str {
    answer["error"]["code"].as_str().unwrap_or("none")
}

#[test]
fn no_phone_switched_off_denied_and_unreachable_are_told_apart() {
    let (host, battery) = (World::new(), tool("read-battery", json!({})));
    assert_eq!(code(&host.answers(&host.start(&battery))[0]), "no-phone");

    let mut phone = Handset::link(&host, &["calendar"]);
    let off = &host.answers(&host.start(&battery))[0];
    assert!(code(off) == "switched-off" && text(&off["error"]["message"]).contains("Battery"), "{off}");

    phone.lend(&["battery"]);
    let run = host.start(&battery);
    host.wait_for(&run, "needs-input");
    host.ok(&["runs", "reply", &run, "Deny"]);
    assert_eq!(code(&host.answers(&run)[0]), "denied");

    let run = host.start_allowing(&["read-battery"], &battery);
    let request = phone.request();
    assert_eq!(code(&host.answers(&run)[0]), "unreachable");
    assert_eq!(code(&phone.take(&request, "a phone that wakes late")), "settled");
    assert_eq!(host.phone_states(), ["failed"; 4]);
}

#[test]
fn parallel_calls_get_their_own_answers_and_only_the_agent_gets_the_data() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["contacts"]);
    let ask = |name: &str| format!("palfrey tool read-contacts '{}' > {name} &", json!({ "query": name }));
    let run = host.start_allowing(&["read-contacts"], &format!("{} {} {} wait", ask("ann"), ask("bo"), ask("cy")));
    for request in [phone.request(), phone.request(), phone.request()].iter().rev() {
        phone.finish(request, json!({"contacts": [format!("private-{}", text(&request["arguments"]["query"]))]}));
    }
    host.wait_for(&run, "succeeded");
    for name in ["ann", "bo", "cy"] {
        let answer: Value = std::fs::read_to_string(host.run_dir(&run).join(name)).unwrap().parse().unwrap();
        assert_eq!(answer, json!({"contacts": [format!("private-{name}")], "ok": true, "via": "android"}));
    }
    let shown = String::from_utf8(host.output(&["runs", "log", &run]).stdout).unwrap();
    assert_eq!(shown.matches("read your contacts").count(), 3, "{shown}");
    assert!(!json!([host.events(&run), host.ok(&["phone", "activity"])]).to_string().contains("private-"));
}

#[test]
fn a_retry_never_sends_twice() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-send"]);
    let run = host.start_allowing(TO_ANN, &[sms("(202) 555-0123", "One"), sms(ANN, "One"), sms(ANN, "Two")].join("; "));
    let first = phone.request();
    assert_eq!(first["arguments"]["to"], ANN);
    assert!(phone.take(&first, "app")["result"].is_object());
    assert_eq!(code(&phone.take(&first, "another tab")), "settled");
    phone.finish(&first, json!({}));
    assert_eq!(code(&phone.take(&first, "app")), "settled");
    assert_eq!(phone.serve(json!({}))["arguments"]["body"], "Two");
    assert!(host.answers(&run)[1]["repeat"].is_string());
    assert_eq!(host.phone_states(), ["done", "repeated", "done"]);
}

#[test]
fn what_may_have_been_sent_shows_as_unknown_and_is_not_tried_again() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-send"]);
    let run =
        host.start_allowing(TO_ANN, &[sms(ANN, "One"), sms(ANN, "One"), sms(ANN, "Two"), sms(ANN, "Two")].join("; "));
    for answer in [json!({"outcome": "unknown"}), json!({"outcome": "failed", "message": "No signal."})] {
        let request = phone.request();
        phone.take(&request, "app");
        phone.answer(&request, answer);
    }
    assert_eq!(phone.serve(json!({}))["arguments"]["body"], "Two");
    let answers = host.answers(&run);
    assert_eq!(Vec::from_iter(answers.iter().map(code)), ["unknown", "unknown", "conflict", "none"]);
    assert!(text(&answers[2]["error"]["message"]).contains("No signal."));
}

#[test]
fn a_question_and_a_taken_request_both_outlive_the_daemon() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-send"]);
    let run = host.start(&sms(ANN, "Once"));
    host.wait_for(&run, "needs-input");
    host.ok(&["restart"]);
    phone.attend();
    host.ok(&["runs", "reply", &run, "Allow once", "--detach"]);
    let request = phone.request();
    phone.take(&request, "app");
    host.ok(&["restart"]);
    phone.answer(&request, json!({"outcome": "done", "result": {}}));
    assert_eq!(host.answers(&run), [json!({"ok": true, "via": "android"})]);
    assert_eq!(host.phone_states(), ["done"]);
}

#[test]
fn an_abort_withdraws_a_request_that_the_phone_has_not_taken() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-send"]);
    let run = host.start_allowing(TO_ANN, &sms(ANN, "Never"));
    let request = phone.request();
    host.ok(&["runs", "abort", &run]);
    assert_eq!(code(&phone.take(&request, "app")), "settled");
    assert_eq!(host.phone_states(), ["failed"]);
}

#[test]
fn only_the_linked_client_sees_or_answers_a_request() {
    let host = World::new();
    let mut earlier = Handset::link(&host, &["location"]);
    let mut phone = Handset::link(&host, &["location"]);
    let run = host.start_allowing(&["device-geolocation"], &tool("device-geolocation", json!({})));
    let request = phone.request();
    let errands = earlier.attend();
    assert_eq!((&errands["linked"], &errands["requests"]), (&json!(false), &json!([])));
    assert_eq!(code(&earlier.take(&request, "app")), "settled");
    phone.take(&request, "app");
    earlier.answer(&request, json!({"outcome": "done", "result": {"latitude": 0}}));
    phone.finish(&request, json!({"latitude": 52.5}));
    assert_eq!(host.answers(&run)[0]["latitude"], 52.5);

    assert_eq!(host.rpc(&host.script_token(), "phone.activity", json!({})).code(), "forbidden");
    host.ok(&["clients", "revoke", phone.id()]);
    assert_eq!(host.ok(&["phone"])["client"], Value::Null);
    Phone::pair(&host);
    assert_eq!(code(&host.answers(&host.start(&tool("device-geolocation", json!({}))))[0]), "no-phone");
}

#[test]
fn a_draft_is_told_apart_from_a_deed() {
    let host = World::new();
    let mut phone = Handset::link(&host, &[]);
    phone.ok("phone.offer", json!({"offer": {"platform": "browser", "capabilities": ["sms-send"]}}));
    let run = host.start_allowing(TO_ANN, &sms(ANN, "Perhaps"));
    let request = phone.request();
    phone.take(&request, "tab");
    phone.answer(&request, json!({"outcome": "drafted"}));
    let answer = &host.answers(&run)[0];
    assert_eq!((&answer["draft"], &answer["via"]), (&json!(true), &json!("browser")));
}

#[test]
fn bad_arguments_never_reach_the_owner_or_the_phone() {
    let host = World::new();
    let _phone = Handset::link(&host, &["sms-send", "calendar", "email"]);
    let calls = [
        sms("*21*2025550199#", "Forwards calls"),
        sms("2025550123,2025550124", "Two people"),
        sms(ANN, " "),
        tool("read-calendar", json!({"startDate": "2027-04-21T00:00:00Z", "endDate": "2027-04-20T00:00:00Z"})),
        tool("read-calendar", json!({"startDate": "tomorrow"})),
        tool("send-email", json!({"to": "ann@example.com\nBcc: eve@example.com"})),
    ];
    let answers = host.answers(&host.start(&calls.join("; ")));
    assert_eq!(Vec::from_iter(answers.iter().map(code)), ["invalid"; 6]);
    assert!(host.phone_states().is_empty());
}

#[test]
fn the_latest_sms_are_an_mcp_resource_with_the_same_consent() {
    let host = World::new();
    let mut phone = Handset::link(&host, &["sms-read"]);
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let requests = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "resources/list"}),
        json!({"jsonrpc": "2.0", "id": 3, "method": "resources/read", "params": {"uri": "sms-messages://device"}}),
    ];
    host.write("home/requests", &String::from_iter(requests.map(|request| format!("{request}\n"))));
    let run = host.start(&format!("(cat ~/requests; {GATE}) | palfrey tool --mcp"));
    assert_eq!(host.wait_for(&run, "needs-input")["question"]["tool"], "read-sms-messages");
    host.ok(&["runs", "reply", &run, "Allow once", "--detach"]);
    phone.serve(json!({"messages": [{"body": "See you at six"}]}));
    eventually("the resource", || host.said(&run).contains("See you at six").then_some(()));
    open_gate(&host, &run);
    assert!(host.said(&run).contains("notifications://device"));
}
