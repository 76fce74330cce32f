//! An approved write has its effect once, whatever goes wrong.

use serde_json::json;

use super::shop::{KEY, Linear, Shop};
use crate::support::eventually;
use crate::work::project::{Project, each};

fn wait_until_held(linear: &Linear) {
    eventually("the request to arrive", || (linear.state()["held"] == 1).then_some(()));
}

#[test]
fn a_write_whose_answer_is_lost_is_looked_for_and_not_repeated() {
    let shop = Shop::new();
    let (key, id) = shop.adopted();
    shop.shell("echo 'timeout_seconds = 2' >> $PALFREY_HOME/config/settings.toml");
    for (kind, command) in [
        ("applied-drop", &["comment", &id, "One"][..]),
        ("applied-hold", &["comment", &id, "Two"]),
        ("applied-502", &["create", &id, "--team", "OPS", "--title", "Three"]),
        ("applied-drop", &["move", &id, "In Review"]),
    ] {
        let plan = shop.queued(command);
        shop.linear.fault("mutation", kind, 1);
        assert!(shop.send(3, &plan).starts_with("sending: Linear gave no proper answer"));
        eventually("it to be found", || shop.output(&["integration", "send", &plan]).status.success().then_some(()));
    }
    assert_eq!((shop.linear.mutations().len(), shop.linear.comments()), (4, vec!["One".into(), "Two".into()]));
    assert_eq!((shop.linear.status(&key), shop.alerts()), ("In Review".into(), String::new()));
}

#[test]
fn a_write_that_never_arrived_goes_again_unless_that_could_undo_someones_change() {
    let shop = Shop::new();
    let (key, id) = shop.adopted();
    for kind in ["drop", "502", "internal"] {
        let plan = shop.queued(&["comment", &id, kind]);
        shop.linear.fault("mutation", kind, 1);
        shop.send(3, &plan);
        shop.send(0, &plan);
    }
    assert_eq!(shop.linear.comments(), ["drop", "502", "internal"]);

    let plan = shop.queued(&["move", &id, "Done"]);
    shop.linear.fault("mutation", "drop", 1);
    shop.send(3, &plan);
    assert!(shop.send(1, &plan).starts_with("unknown"));
    assert!(shop.alerts().contains("“Move ENG-1 to Done” may or may not have been done"));

    let plan = shop.queued(&["move", &id, "Done"]);
    shop.linear.edit(&key, "state", "Canceled");
    assert_eq!(shop.send(1, &plan), "failed: Someone has closed ENG-1 as Canceled meanwhile.");
    assert_eq!((shop.linear.mutations().len(), shop.linear.status(&key)), (7, "Canceled".into()));
}

#[test]
fn a_crash_in_mid_request_neither_loses_nor_doubles_it() {
    let shop = Shop::around(Project::new(""), 0);
    let (_, id) = shop.adopted();
    for (kind, requests) in [("applied-hold", 1), ("hold", 3), ("late", 5)] {
        shop.linear.fault("mutation", kind, 1);
        let plan = shop.queued(&["comment", &id, kind]);
        wait_until_held(&shop.linear);
        shop.refused("conflict", &["integration", "cancel", &plan]);
        shop.kill_daemon();
        assert_eq!(shop.plan(&plan)["state"], "sending");
        shop.ok(&["restart"]);
        shop.wait_until(&plan, "sent");
        shop.linear.clear();
        assert_eq!(shop.linear.mutations().len(), requests);
    }
    assert_eq!(shop.linear.comments(), ["applied-hold", "hold", "late"]);
}

#[test]
fn a_rate_limit_is_waited_out_and_the_order_is_kept() {
    let shop = Shop::around(Project::new(""), 0);
    let (_, id) = shop.adopted();
    let plans = ["One", "Two"].map(|words| shop.ok(&["linear", "comment", &id, words]));
    shop.linear.fault("mutation", "ratelimited", 1);
    let [first, second] = plans.map(|plan| shop.approve_plan(&plan));
    shop.wait_until(&second, "sent");
    assert_eq!(
        each(&shop.plan(&first)["steps"], "state"),
        ["planned", "queued", "sending", "queued", "sending", "sent"]
    );
    assert_eq!(shop.linear.comments(), ["One", "Two"]);
}

#[test]
fn a_refusal_fails_it_and_a_lack_of_access_only_holds_it() {
    let shop = Shop::new();
    let (_, id) = shop.adopted();
    let [refused, limited, held] = ["One", "Two", "Three"].map(|words| shop.queued(&["comment", &id, words]));
    shop.linear.fault("mutation", "error", 1);
    assert_eq!(shop.send(1, &refused), "failed: Linear refused: You may not do that.");
    assert!(shop.alerts().contains("was not done"));
    shop.linear.control("fault", json!({ "on": "mutation", "kind": "429", "seconds": 600 }));
    assert!(shop.send(3, &limited).starts_with("queued: Linear's rate limit"));
    assert_eq!(shop.ok(&["integration", "cancel", &limited])["state"], "cancelled");

    shop.ok(&["linear", "disconnect"]);
    assert_eq!(shop.send(3, &held), "queued: Linear is not connected.");
    assert!(shop.alerts().contains("The outbox waits."));
    shop.json_with_input(0, &["linear", "connect", "--url", &shop.linear.url()], KEY.as_bytes());
    shop.send(0, &held);
    assert_eq!(shop.linear.comments(), ["Three"]);
    assert!(!shop.alerts().contains("The outbox waits."));
}

#[test]
fn it_goes_only_from_the_repository_and_to_the_address_that_were_approved() {
    let mut shop = Shop::new();
    let (_, id) = shop.adopted();
    let [copied, redirected] = ["One", "Two"].map(|words| shop.queued(&["comment", &id, words]));
    shop.shell("cp -a . ../copy");
    shop.ok(&["integration", "cancel", &copied]);
    let other = Linear::start();
    shop.json_with_input(0, &["linear", "connect", "--url", &other.url()], KEY.as_bytes());
    assert!(shop.send(1, &redirected).contains("another address"));
    shop.json_with_input(0, &["linear", "connect", "--url", &shop.linear.url()], KEY.as_bytes());
    shop.cwd = shop.home.join("copy");
    assert!(shop.send(1, &copied).contains("another copy"));
    assert_eq!((shop.linear.mutations(), other.mutations()), (vec![], vec![]));
}

#[test]
fn accepting_a_rolled_back_journal_revives_no_cancelled_write() {
    let shop = Shop::new();
    let plan = shop.queued(&["comment", &shop.adopted().1, "One"]);
    let before = shop.journal();
    shop.ok(&["integration", "cancel", &plan]);
    shop.write(shop.top.join(".git/palfrey/journal.jsonl"), &before);
    shop.ok(&["history", "--accept"]);
    assert!(shop.send(1, &plan).starts_with("unknown: The records that were lost"));
    assert_eq!((shop.linear.mutations(), &shop.ok(&["validate"])["ok"]), (vec![], &json!(true)));
}

#[test]
fn a_write_that_a_crash_cut_off_can_be_stopped() {
    let shop = Shop::around(Project::new(""), 0);
    let (_, id) = shop.adopted();
    shop.linear.fault("mutation", "hold", 1);
    let plan = shop.queued(&["comment", &id, "One"]);
    wait_until_held(&shop.linear);
    shop.kill_daemon();
    assert_eq!(shop.ok(&["integration", "cancel", &plan])["state"], "unknown");
}

#[test]
fn a_write_whose_repository_is_out_of_reach_raises_an_alert_and_is_kept() {
    let mut shop = Shop::around(Project::new(""), 0);
    let (_, id) = shop.adopted();
    shop.linear.fault("mutation", "502", 1000);
    let plan = shop.queued(&["comment", &id, "One"]);
    shop.wait_until(&plan, "sending");
    shop.ok(&["stop"]);
    let away = shop.root.join("away");
    shop.cwd = shop.home.clone();
    std::fs::rename(&shop.top, &away).unwrap();
    eventually("the alert", || shop.alerts().contains(&format!("Plan {plan} can't be sent")).then_some(()));
    std::fs::rename(&away, &shop.top).unwrap();
    shop.linear.clear();
    shop.ok(&["restart"]);
    eventually("it to be sent", || (shop.alerts().is_empty() && shop.linear.comments() == ["One"]).then_some(()));
}
