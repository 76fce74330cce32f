//! SMS and notifications that start tasks.

use serde_json::{Value, json};

use super::handset::Handset;
use crate::remote::phone::Phone;
use crate::support::text;
use crate::unattended::night::Night;

const AT: &str = "2027-04-20T09:00:00Z";

fn sms(seq: u64, sender: &str, body: &str) -> Value {
    json!({"seq": seq, "at": AT, "kind": "sms", "sender": sender, "body": body})
}

fn notification(seq: u64, package: &str, app: &str, text: &str) -> Value {
    json!({"seq": seq, "at": AT, "kind": "notification", "package": package, "app": app, "title": "News", "text": text})
}

fn last_lines(texts: Vec<String>) -> Vec<String> {
    texts.iter().map(|text| text.lines().last().unwrap().to_owned()).collect()
}

#[test]
fn each_sms_starts_the_tasks_that_want_its_sender_once() {
    let night = Night::new("");
    let phone = Handset::link(&night, &["sms-read"]);
    let (all, some) = (night.add(&["--on-sms"]), night.add(&["--on-sms", "(202) 555-0123", "--on-sms", "My Bank"]));
    let events = [sms(1, "+12025550123", "ann"), sms(2, "+442025550123", "abroad"), sms(3, "MYBANK", "$(touch ran)")];
    phone.report(json!(events[..2]));
    phone.report(json!(events));
    phone.report(json!([events[0], sms(4, "12025550123", "last")]));
    assert_eq!(last_lines(night.heard(&all, 4)), ["ann", "abroad", "$(touch ran)", "last"]);
    assert_eq!(last_lines(night.heard(&some, 3)), ["ann", "$(touch ran)", "last"]);
    assert_eq!(night.runs_of(&all)[0]["home_closed"], true);
}

#[test]
fn a_notification_goes_by_its_apps_name_or_package_and_palfreys_own_start_nothing() {
    let night = Night::new("");
    let phone = Handset::link(&night, &["notifications"]);
    let all = night.add(&["--on-notification"]);
    let some = night.add(&["--on-notification", "signal", "--on-notification", "com.bank"]);
    phone.report(json!([
        notification(1, "dev.palfrey.app", "Palfrey", "own"),
        sms(2, "72975", "an sms"),
        notification(3, "com.game", "Game", "game"),
        notification(4, "org.thoughtcrime.securesms", "Signal", "signal"),
        notification(5, "com.bank", "Money", "bank"),
    ]));
    assert_eq!(last_lines(night.heard(&all, 3)), ["game", "signal", "bank"]);
    assert_eq!(last_lines(night.heard(&some, 2)), ["signal", "bank"]);
}

#[test]
fn a_push_that_a_browser_on_the_phone_shows_starts_nothing() {
    let night = Night::new("");
    let mut phone = Handset::link(&night, &["notifications"]);
    let task = night.add(&["--on-notification"]);
    night.acts(r#"palfrey tool notify '{"title": "News"}'"#);
    night.ok(&["run", &night.add(&[])]);
    night.acts("true");
    while !phone.errands()["notices"].to_string().contains("News") {}
    let shown = |seq, text| notification(seq, "com.android.chrome", "Chrome", text);
    phone.report(json!([shown(1, ""), shown(2, "A site's own")]));
    assert_eq!(last_lines(night.heard(&task, 1)), ["A site's own"]);
}

#[test]
fn what_did_not_run_is_accounted_for_and_only_the_linked_phone_reports() {
    let night = Night::new("");
    let phone = Handset::link(&night, &["sms-read"]);
    let task = night.add(&["--on-sms"]);
    let stranger = Phone::pair(&night).call("phone.report", json!({"events": [sms(1, "72975", "forged")]}));
    assert_eq!(stranger["error"]["code"], "no-phone");
    phone.report(json!([{"seq": 1, "at": AT, "kind": "overflow", "sms": 7, "notifications": 9}]));
    assert_eq!(night.account(&task), "dropped 7");
    night.ok(&["task", "disable", &task]);
    phone.report(json!([sms(2, "72975", "late")]));
    assert!(night.last_reason(&task).contains("disabled") && night.runs_of(&task).is_empty());
}

#[test]
fn a_tasks_file_keeps_its_triggers_and_palmiers_are_read() {
    let night = Night::new("");
    let task = night.add(&["--on-sms", "--on-notification", "Signal"]);
    night.ok(&["task", "export", &task, "-o", "TASK.md"]);
    night.ok(&["task", "edit", &task, "--clear", "triggers"]);
    assert!(night.refused("forbidden", &["task", "import", "TASK.md"]).contains("--on-sms --on-notification Signal"));
    let triggers = |file: &str| {
        let triggers = &night.ok(&["task", "import", file, "--allow-access"])["triggers"];
        json!([triggers["sms"], triggers["notification"]])
    };
    assert_eq!(triggers("TASK.md"), json!([[], ["Signal"]]));
    for (front, expected) in [
        ("schedule_type: on_new_sms", json!([[], null])),
        ("schedule_type: on_new_notification\nschedule_values: [com.bank]", json!([null, ["com.bank"]])),
        ("on_sms: +4915123456789", json!([["+4915123456789"], null])),
        ("on_sms: [015123456789, 72975]", json!([["015123456789", "72975"], null])),
        ("on_sms: true\non_notification: false", json!([[], null])),
        ("on_notification: Any", json!([null, []])),
    ] {
        let file = night.write("home/other.md", &format!("---\nagent: actor\n{front}\n---\nFile it"));
        assert_eq!(triggers(text(&json!(file))), expected, "{front}");
    }
}

#[test]
fn flags_mean_what_people_type_and_those_that_would_do_nothing_are_named() {
    let night = Night::new("");
    for (flags, senders) in [
        (&["--on-sms", "Any"][..], json!([])),
        (&["--on-sms", "--on-sms", "72975"], json!([])),
        (&["--on-sms", "+12025550123, 72975"], json!(["+12025550123", "72975"])),
    ] {
        assert_eq!(night.ok(&["task", "show", &night.add(flags)])["triggers"]["sms"], senders);
    }
    let grants = "read-batery,send-sms-message,read-calendar";
    let output = night.output(&["task", "add", "x", "--agent", "actor", "--allow", grants, "--on-sms"]);
    let notes = String::from_utf8(output.stderr).unwrap();
    for note in ["read-batery allows nothing", "send-sms-message:NUMBER", "read-calendar:triggered", "Incoming SMS"] {
        assert!(notes.contains(note), "{notes}");
    }
    assert!(night.refused("invalid", &["task", "add", "--on-sms", "Summarise it"]).contains("put that flag last"));
}
