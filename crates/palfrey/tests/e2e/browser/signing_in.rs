//! `fill-password`, and the owner's part in it.

use serde_json::json;

use super::errand::{Errand, PASSWORD, has};
use crate::support::text;
use crate::unattended::night::id;

const SIGN_IN: &str = r#"b open $BANK > /dev/null; fill $BANK "$PASSWORD"; b snapshot"#;

#[test]
fn the_owner_types_it_once_and_each_task_asks_before_its_first_use() {
    let errand = Errand::new("");
    let (first, second, bank) = (errand.add(&[]), errand.add(&[]), errand.site.at("bank"));
    errand.plans(SIGN_IN);
    let run = errand.json(3, &["run", &first]);
    let wanted = &run["question"]["secret"];
    assert_eq!(
        [&wanted["origin"], &wanted["username"], &wanted["saved"]],
        [&json!(bank), &json!("ann"), &json!(false)]
    );
    has(&errand.refused("wants-secret", &["runs", "reply", id(&run), PASSWORD]), "runs secret");
    let given = json!({"run_id": run["id"], "question_id": run["question"]["id"], "secret": "x", "save": true});
    assert_eq!(errand.rpc(&errand.script_token(), "taskrun.secret", given).code(), "forbidden");
    errand.ok(&["restart"]);
    errand.json_with_input(0, &["runs", "secret", id(&run)], format!("{PASSWORD}\r\n").as_bytes());
    has(&errand.parts(&run)[0], "Welcome");
    assert_eq!(errand.logins(), [format!("{bank} ann")]);

    let again = errand
        .does(&first, "b open $BANK; b click \"$(ref Statement)\"; b snapshot; cat .playwright-cli/statement.csv");
    has(&again[0], "total,12");
    let followed = json!({"run_id": run["id"], "message": "Pay me"});
    assert_eq!(errand.rpc(&errand.script_token(), "task.followup", followed).code(), "forbidden");

    errand.plans(SIGN_IN);
    let run = errand.json(3, &["run", &second]);
    assert_eq!(run["question"]["choices"], json!(["Allow once", "Always for this task", "Deny"]));
    let stray = json!({"run_id": run["id"], "message": "ok"});
    assert_eq!(errand.rpc(&errand.browser_token(), "task.followup", stray).code(), "conflict");
    errand.ok(&["runs", "reply", id(&run), "Always for this task"]);
    assert_eq!(
        errand.ok(&["task", "show", &second])["agent_options"]["allow"],
        json!([format!("fill-password:{bank} ann")])
    );
    errand.ok(&["task", "sign-out", &second]);
    has(&errand.does(&second, SIGN_IN)[0], "Welcome");
    assert_eq!(errand.site.told(), ["bank.localhost/in"; 3]);
    errand.assert_kept();
}

#[test]
fn the_question_outlasts_a_call_that_timed_out_and_once_saves_nothing() {
    let errand = Errand::new("");
    errand.plans(r#"b open $BANK; fill $BANK "$PASSWORD" & until [ -e go ]; do sleep 0.02; done"#);
    let run = errand.json(3, &["run", &errand.add(&[])]);
    crate::runs::open_gate(&errand, id(&run));
    crate::support::eventually("the turn to end", || {
        errand.events(id(&run)).iter().any(|it| it["type"] == "turn-ended").then_some(())
    });
    errand.plans(r#"fill $BANK "$PASSWORD"; b snapshot"#);
    let mut terminal = errand.terminal(&["runs", "secret", id(&run), "--once"]);
    terminal.expect("Type it: ").type_line(PASSWORD).expect("Welcome");
    assert!(!terminal.screen().contains("ub4d"));
    assert!(errand.logins().is_empty());
    errand.assert_kept();
}

#[test]
fn a_password_that_is_typed_in_place_of_the_saved_one_does_not_replace_it() {
    let errand = Errand::new("");
    errand.save(&errand.site.at("bank"), "ann", PASSWORD);
    errand.plans(r#"b open $BANK; fill $BANK "$PASSWORD"; b snapshot"#);
    let run = errand.json(3, &["run", &errand.add(&[])]);
    errand.json_with_input(0, &["runs", "secret", id(&run)], b"a typing error");
    let next = errand.json(3, &["run", &errand.add(&[])]);
    has(text(&errand.ok(&["runs", "reply", id(&next), "Allow once"])["result"]), "Welcome");
}

#[test]
fn a_code_is_typed_each_time_and_a_pin_can_be_saved() {
    let (errand, task) = Errand::granted("");
    errand.save(&errand.site.at("bank"), "ann PIN", "4711");
    errand.plans(
        r#"b open $BANK/button; AS='Ann pin' fill $BANK 'textbox "PIN' ",\"submit\":\"$(ref 'button "Go')\""
        b goto $BANK/code; fill $BANK Digit; b snapshot"#,
    );
    let run = errand.json(3, &["run", &task]);
    assert_eq!(run["question"]["secret"]["kind"], "code");
    errand.json_with_input(0, &["runs", "secret", id(&run)], b"902817");
    let sent = Vec::from_iter(errand.site.heard().into_iter().filter(|request| request.contains("/sent")));
    assert_eq!(sent, ["bank.localhost/sent 4711", "bank.localhost/sent 902817"]);
    let said = errand.said(id(&run));
    assert!(said.contains("Thanks") && !said.contains("pin=4711") && !said.contains("902817"), "{said}");
    assert_eq!(errand.logins().len(), 2);
}

#[test]
fn a_look_alike_gets_nothing_and_the_owner_is_warned() {
    let (errand, task) = Errand::granted("");
    let fake = errand.site.at("bank.localhost.evil");
    errand.plans(&format!(r#"b open {fake}; fill $BANK "$PASSWORD"; echo ==; fill {fake} "$PASSWORD""#));
    let run = errand.json(3, &["run", &task]);
    has(text(&run["question"]["text"]), &format!("at {fake} "));
    has(text(&run["question"]["secret"]["warnings"][0]), &format!("This is not {}", errand.site.at("bank")));
    errand.refused("wants-secret", &["runs", "reply", id(&run), "Allow once"]);
    errand.ok(&["runs", "reply", id(&run), "Deny"]);
    let parts = errand.parts(&run);
    has(&parts[0], &format!("That field belongs to {fake}"));
    has(&parts[1], "\"denied\"");
    assert!(errand.site.told().is_empty());
}

#[test]
fn no_grant_covers_a_field_for_a_new_password_and_a_deleted_task_keeps_no_profile() {
    let (errand, task) = Errand::granted("");
    errand.plans(r#"b open $BANK/late; fill $BANK "$PASSWORD"; b snapshot; b goto $BANK/new; fill $BANK "$PASSWORD""#);
    let run = errand.json(3, &["run", &task]);
    has(text(&run["question"]["text"]), "for a new password");
    has(&errand.said(id(&run)), "Thanks");
    errand.ok(&["task", "delete", &task]);
    errand.ok(&["runs", "abort", id(&run)]);
    let profile = errand.palfrey_home.join("state/browsers").join(task);
    crate::support::eventually("its profile to go", || (!profile.exists()).then_some(()));
    errand.assert_kept();
}

#[test]
fn a_window_that_closes_itself_has_signed_in_and_closing_the_last_tab_signs_nobody_out() {
    let (errand, task) = Errand::granted("");
    let parts = errand.does(
        &task,
        r#"b open $BANK/opener; b click "$(ref Open)"; for _ in $(seq 50); do b tab-list | grep -q popup && break; done; b tab-select 1
        echo ==; fill $BANK "$PASSWORD"; b snapshot; echo ==
        b goto $BANK; fill $BANK "$PASSWORD"; b tab-close; b open $BANK; b snapshot; echo ==; b fill"#,
    );
    ["filled in and submitted", "Sure?", "Title: Told"].iter().for_each(|words| has(&parts[1], words));
    has(&parts[2], "Welcome");
    assert!(parts[3].starts_with("error: 'target' argument") && !parts[3].contains("    at "), "{}", parts[3]);
}
