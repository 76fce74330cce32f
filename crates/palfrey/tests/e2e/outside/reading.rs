//! Connecting, and reading teams and issues.

use serde_json::json;

use super::shop::{KEY, Shop};
use crate::support::text;
use crate::work::project::each;

#[test]
fn issues_come_in_pages_and_by_any_spelling() {
    let shop = Shop::new();
    (0..5).for_each(|_| _ = shop.linear.issue("Red \u{1b}[31m text"));
    shop.linear.control("issue", json!({ "team": "OPS", "title": "Restart" }));
    shop.linear.edit("ENG-2", "state", "Done");
    let (mut keys, mut page) = (vec![], shop.ok(&["linear", "issues", "--team", "eng", "--limit", "3"]));
    keys.push(each(&page["items"], "key").join(" "));
    page = shop.ok(&["linear", "issues", "--team", "Engineering", "--cursor", text(&page["next"])]);
    keys.push(each(&page["items"], "key").join(" "));
    assert_eq!((keys.join(" | "), &page["next"]), ("ENG-5 ENG-4 ENG-3 | ENG-1".into(), &json!(null)));
    assert_eq!(each(&shop.ok(&["linear", "issues", "--all"])["items"], "key").len(), 6);
    assert_eq!(each(&shop.ok(&["linear", "teams"])["items"][0]["states"], "name")[2..4], ["In Progress", "In Review"]);
    for typed in [" eng-3 ", "https://linear.app/acme/issue/ENG-3/clean-up-the-notes#comment-1"] {
        assert_eq!(shop.ok(&["linear", "issue", typed])["key"], "ENG-3");
    }
    assert!(shop.shell("palfrey linear issue ENG-3").contains("Red ␛[31m text"));
    let id = shop.ok(&["linear", "import", "ENG-5"])["id"].take();
    assert_eq!(shop.ok(&["linear", "issues", "--team", "ENG"])["items"][0]["item"], id);

    assert!(shop.refused("not-found", &["linear", "issues", "--team", "EN\"G"]).contains("It has ENG, OPS."));
    assert!(shop.refused("not-found", &["linear", "issue", "ENG-99"]).contains("no issue ENG-99"));
    assert!(shop.refused("invalid", &["linear", "issue", "notes"]).contains("ENG-12"));
    assert_eq!(shop.linear.mutations().len(), 0);
}

#[test]
fn each_kind_of_trouble_is_named() {
    let shop = Shop::new();
    for (kind, status, code, words) in [
        ("error", 1, "upstream", "You may not do that"),
        ("429", 3, "rate-limited", "rate limit is used up until"),
        ("ratelimited", 3, "rate-limited", "rate limit is used up until"),
        ("502", 1, "upstream", "HTTP 502"),
        ("drop", 1, "upstream", "no proper answer"),
        ("echo-key", 1, "upstream", "[the key]"),
    ] {
        shop.linear.fault("any", kind, 1);
        let error = shop.json(status, &["linear", "issues"])["error"].take();
        assert!(error["code"] == code && text(&error["message"]).contains(words), "{kind}: {error}");
    }
}

#[test]
fn a_key_that_linear_refuses_replaces_nothing() {
    let shop = Shop::new();
    let error = shop.json_with_input(1, &["linear", "connect"], b"lin_api_wrong\n")["error"].take();
    assert!(text(&error["message"]).contains("doesn't accept the API key"));
    shop.json_with_input(2, &["linear", "connect", "--url", "http://linear.example/graphql"], KEY.as_bytes());
    assert_eq!(shop.ok(&["linear"])["account"], json!({ "workspace": "Acme", "user": "Ann Owner" }));
    shop.json_with_input(0, &["linear", "connect"], format!("\u{feff} {KEY} \r\n").as_bytes());
    shop.ok(&["linear", "disconnect"]);
    assert_eq!(shop.ok(&["linear"])["key"], json!(null));
    assert!(shop.refused("conflict", &["linear", "issues"]).contains("linear connect"));
}
