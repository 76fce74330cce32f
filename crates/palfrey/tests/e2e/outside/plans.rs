//! Planning, approving and cancelling.

use serde_json::json;

use super::shop::Shop;
use crate::remote::phone::Phone;
use crate::support::text;
use crate::work::project::each;

#[test]
fn only_the_owners_yes_to_the_exact_plan_lets_it_go() {
    let shop = Shop::new();
    let ((key, id), words) = (shop.adopted(), "\"}) { x } $input \\ \u{1b}[2J\nü");
    let agents = shop.shell(&format!("CLAUDECODE=1 palfrey linear comment {id} Mine --json"));
    let (agents, plan) =
        (serde_json::from_str::<serde_json::Value>(&agents).unwrap(), shop.ok(&["linear", "comment", &key, words]));
    assert_eq!(agents["steps"][0]["actor"], "builder");
    let (plan_id, digest) = (text(&plan["id"]), text(&plan["presented"]));
    shop.refused("conflict", &["integration", "send", plan_id]);
    shop.refused("forbidden", &["integration", "approve", plan_id]);
    shop.refused("stale", &["integration", "approve", plan_id, "--presented", text(&agents["presented"])]);
    shop.refused("stale", &["integration", "approve", &id, "--presented", digest]);
    shop.shell(&format!(
        "CLAUDECODE=1 palfrey integration approve {plan_id} --presented {digest} 2>&1 | grep 'for a person'"
    ));
    let yes = |digest: &str| json!({ "items": [{ "project": shop.top, "id": plan_id, "presented": digest }] });
    assert_eq!(shop.rpc(&shop.script_token(), "outbox.approve", yes(digest)).code(), "forbidden");
    assert_eq!(shop.rpc(&shop.browser_token(), "outbox.approve", yes("0")).code(), "stale");
    let run = shop.sh(1, &format!("palfrey integration approve {plan_id} --presented {digest}"), &[]);
    assert!(shop.events(text(&run["id"])).iter().any(|event| event.to_string().contains("can't act as the owner")));
    assert!(!shop.shell(&format!("palfrey integration show {plan_id}")).contains('\u{1b}'));

    shop.approve_plan(&plan);
    shop.approve_plan(&plan);
    assert_eq!(each(&shop.ok(&["integration", "list"])["items"], "state"), ["planned", "queued"]);
    assert_eq!(shop.linear.mutations().len(), 0);
    for _ in 0..2 {
        assert!(shop.send(0, plan_id).starts_with("sent: https://linear.app/"));
    }
    assert_eq!(
        (shop.linear.comments(), shop.linear.mutations()),
        (vec![words.into()], vec![text(&plan["body"]).into()])
    );
    shop.refused("conflict", &["integration", "cancel", plan_id]);
}

#[test]
fn a_cancelled_plan_never_goes() {
    let shop = Shop::new();
    let (_, id) = shop.adopted();
    let (planned, queued) = (shop.ok(&["linear", "move", &id, "in_progress"]), shop.queued(&["comment", &id, "Hi"]));
    shop.ok(&["integration", "cancel", text(&planned["id"])]);
    shop.ok(&["stop"]);
    assert_eq!(shop.ok(&["integration", "cancel", &queued[..7]])["state"], "cancelled");
    shop.refused(
        "conflict",
        &["integration", "approve", text(&planned["id"]), "--presented", text(&planned["presented"])],
    );
    assert_eq!(shop.json(1, &["integration", "send", &queued])["state"], "cancelled");
    shop.shell("rm $PALFREY_HOME/data/work-index-*");
    assert_eq!(each(&shop.ok(&["integration", "list", "--closed"])["items"], "id"), [&queued, text(&planned["id"])]);
    assert_eq!(shop.linear.mutations().len(), 0);
}

#[test]
fn sending_by_hand_keeps_an_items_order() {
    let shop = Shop::new();
    let (_, id) = shop.adopted();
    let [first, second] = ["One", "Two"].map(|words| shop.queued(&["comment", &id, words]));
    assert!(shop.refused("conflict", &["integration", "send", &second]).contains(&first));
    shop.ok(&["integration", "send", &id]);
    assert!(shop.linear.comments().iter().map(|body| &body[..3]).eq(["One", "Two"]));
}

#[test]
fn an_items_plans_come_in_pages_of_bounded_size() {
    let shop = Shop::new();
    let ((_, id), token) = (shop.adopted(), shop.script_token());
    let comment = |number| shop.ok(&["linear", "comment", &id, &format!("{number} {}", "word ".repeat(3000))]);
    let made = Vec::from_iter((0..12).map(|number| comment(number)["id"].take()));
    let (mut listed, mut pages, mut cursor) = (Vec::new(), 0, json!(null));
    while pages == 0 || cursor.is_string() {
        let mut page =
            shop.rpc(&token, "outbox.list", json!({ "project": shop.top, "item": id, "cursor": cursor })).ok();
        listed.extend(page["items"].as_array().unwrap().iter().map(|plan| plan["id"].clone()));
        (pages, cursor) = (pages + 1, page["next"].take());
    }
    assert!(listed == made && pages > 1, "{pages} pages of {listed:?}");
}

#[test]
fn an_approved_plan_is_sent_by_a_host_whose_database_is_new() {
    let shop = Shop::around(crate::work::project::Project::new(""), 0);
    let (_, id) = shop.adopted();
    let planned = shop.ok(&["linear", "comment", &id, "Hi"]);
    shop.linear.fault("any", "502", 1000);
    let plan = shop.approve_plan(&planned);
    shop.ok(&["stop"]);
    shop.shell("rm $PALFREY_HOME/data/palfrey.db*");
    shop.linear.clear();
    shop.ok(&["info"]);
    shop.wait_until(&plan, "sent");
    assert_eq!(shop.linear.comments().len(), 1);
}

#[test]
fn a_new_issue_becomes_its_items_own() {
    let shop = Shop::new();
    let id = shop.add(&["--goal", "They are a mess."]);
    assert!(shop.refused("conflict", &["linear", "comment", &id, "Hi"]).contains("--issue"));
    shop.send(0, &shop.queued(&["create", &id, "--team", "ops"]));
    let made = &shop.linear.state()["issues"][0];
    assert_eq!([&made["title"], &made["description"]], ["Clean up the notes", "They are a mess."]);
    shop.send(0, &shop.queued(&["move", "OPS-1", "started"]));
    assert_eq!(shop.linear.status("OPS-1"), "In Progress");
    shop.refused("conflict", &["linear", "create", &id, "--team", "ENG"]);
    shop.send(0, &shop.queued(&["create", &id, "--team", "ENG", "--title", "The rest"]));
    assert_eq!(shop.ok(&["linear", "comment", &id, "Hi", "--issue", "ENG-1"])["effect"]["issue"], "ENG-1");
    assert_eq!(shop.detail(&id)["issue"]["key"], "OPS-1");
}

#[test]
fn a_wish_that_names_nothing_real_changes_nothing() {
    let shop = Shop::new();
    let (_, id) = shop.adopted();
    let (before, long) = (shop.journal(), "x".repeat(17 * 1024));
    for (code, command, words) in [
        ("not-found", &["move", &id, "Shipped"][..], "It has Backlog, Todo, In Progress, In Review, Done, Canceled."),
        ("not-found", &["create", &id, "--team", "WEB", "--title", "A"], "no team \"WEB\""),
        ("not-found", &["comment", &id, "Hi", "--issue", "ENG-9"], "no issue ENG-9"),
        ("not-found", &["comment", "ENG-9", "Hi"], "linear import ENG-9"),
        ("invalid", &["comment", &id, " "], "empty"),
        ("too-large", &["comment", &id, &long], "16 KiB"),
    ] {
        let said = shop.refused(code, &[&["linear"], command].concat());
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(shop.journal(), before);
    let (token, wish) = (shop.browser_token(), json!({ "type": "comment", "text": "Hi" }));
    let plan = |request: usize| {
        let params = json!({ "project": shop.top, "id": id, "wish": wish, "request_id": request.to_string() });
        shop.rpc(&token, "linear.plan", params)
    };
    let first = plan(0).ok();
    (1..30).for_each(|request| _ = plan(request).ok());
    assert_eq!((plan(0).ok(), plan(30).code()), (first, "too-large".into()));
}

#[test]
fn a_plan_takes_an_item_off_the_r1_shortcut() {
    let shop = Shop::new();
    let (key, script) = (shop.linear.issue(""), "echo more >> docs/notes.md");
    let [before, after, landed] = [(); 3].map(|()| shop.add(&["--write", "docs", "--risk", "R1"]));
    shop.ok(&["linear", "comment", &before, "Hi", "--issue", &key]);
    let waiting = shop.run(3, &before, script);
    assert_eq!((text(&waiting["state"]), &waiting["batchable"]), ("human-decision-required", &json!(false)));

    assert_eq!(shop.run(0, &after, script)["state"], "completed");
    shop.ok(&["linear", "comment", &after, "Hi", "--issue", &key]);
    shop.refused("conflict", &["work", "land", &after]);
    assert_eq!(shop.run(3, &after, "")["state"], "human-decision-required");

    shop.run(0, &landed, script);
    shop.ok(&["work", "land", &landed]);
    assert!(shop.refused("conflict", &["linear", "comment", &landed, "Hi", "--issue", &key]).contains("no review"));
}

#[test]
fn a_paired_client_signs_for_a_plan_and_r4_takes_one() {
    let shop = Shop::new();
    let (id, phone) = (shop.add(&["--risk", "R4"]), Phone::pair(&shop));
    let plan = shop.ok(&["linear", "create", &id, "--team", "ENG"]);
    let (plan_id, digest) = (text(&plan["id"]), text(&plan["presented"]));
    assert_eq!(shop.ok(&["integration"])["items"][0]["needs_paired"], true);
    shop.refused("forbidden", &["integration", "approve", plan_id, "--presented", digest]);
    let yes = |subject: &str| {
        let lines = format!("palfrey approval\n{id}\n{subject}\n{digest}\nowner\npaired {}", phone.id());
        json!({ "items": [{ "project": shop.top, "id": plan_id, "presented": digest, "signature": phone.key.sign(lines.as_bytes()) }] })
    };
    assert_eq!(phone.call("outbox.approve", yes("plan other"))["error"]["code"], "forbidden");
    phone.ok("outbox.approve", yes(&format!("plan {plan_id}")));
    shop.send(0, plan_id);
    shop.shell(&format!("palfrey proof keys > ~/keys; palfrey proof export {id} --signed -o ~/proof"));
    assert!(
        shop.shell("palfrey proof verify ~/proof --trust ~/keys || true")
            .contains("approved by owner (on the paired client")
    );
    let verify = format!("sed /{}/d ~/keys > ~/fewer; ! palfrey proof verify ~/proof --trust ~/fewer", phone.id());
    assert!(shop.shell(&verify).contains("APPROVAL_UNTRUSTED"));
}
