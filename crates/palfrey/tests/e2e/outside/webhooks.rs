//! Deliveries as Linear makes them, through a tunnel.

use serde_json::{Value, json};

use super::shop::{BLOCK, Shop};
use crate::support::http::Response;
use crate::support::text;
use crate::work::project::each;

const SECRET: &str = "lin_wh_SIGNING";

fn listening() -> Shop {
    let shop = Shop::new();
    let info = shop.json_with_input(0, &["linear", "listen", "eng"], SECRET.as_bytes());
    assert_eq!(info["listening"], json!([{ "team": "ENG", "project": shop.top }]));
    shop
}

impl Shop {
    fn delivery(&self, key: &str, secret: &str, skew_ms: i64) -> Value {
        self.linear.control("webhook", json!({ "identifier": key, "secret": secret, "skew_ms": skew_ms }))
    }

    /// Its unsigned headers always claim that it is fresh and new.
    fn post(&self, delivery: &Value) -> Response {
        let now = jiff::Timestamp::now();
        let headers = [
            "Host: shop.tunnel.example".to_owned(),
            format!("Linear-Signature: {}", text(&delivery["signature"])),
            format!("Linear-Timestamp: {}", now.as_millisecond()),
            format!("Linear-Delivery: {}", now.as_nanosecond()),
        ];
        self.http("POST /hook/linear", &headers.each_ref().map(String::as_str), text(&delivery["body"]))
    }

    #[track_caller]
    fn tell(&self, key: &str) {
        assert_eq!(self.post(&self.delivery(key, SECRET, 0)).status, 200);
    }

    fn open_items(&self) -> Vec<String> {
        each(&self.ok(&["queue"])["items"], "id").into_iter().map(str::to_owned).collect()
    }
}

#[test]
fn only_a_signed_and_fresh_delivery_counts_and_only_once() {
    let shop = listening();
    let key = shop.linear.issue(BLOCK);
    let good = shop.delivery(&key, SECRET, 0);
    let with = |field: &str, value: String| {
        let mut changed = good.clone();
        changed[field] = value.into();
        changed
    };
    let asked = || shop.linear.state()["requests"].as_array().unwrap().len();
    let before = asked();
    for (delivery, status, words) in [
        (shop.delivery(&key, "other", 0), 401, "not its signature"),
        (with("body", format!("{} ", text(&good["body"]))), 401, "not its signature"),
        (with("signature", String::new()), 401, "not its signature"),
        (with("signature", text(&good["signature"])[..2].into()), 401, "not its signature"),
        (shop.delivery(&key, SECRET, -600_000), 401, "webhookTimestamp"),
        (shop.delivery(&key, SECRET, 600_000), 401, "webhookTimestamp"),
        (with("body", "x".repeat(300 * 1024)), 413, "256 KiB"),
    ] {
        let response = shop.post(&delivery);
        assert!(response.status == status && response.json().to_string().contains(words), "{}", response.json());
    }
    assert_eq!((shop.journal(), asked()), (String::new(), before));

    shop.linear.fault("query", "502", 1);
    assert_eq!(shop.post(&shop.delivery(&key, SECRET, 0)).status, 503, "so that Linear sends it again");
    shop.tell(&key);
    assert_eq!(shop.detail(&key)["state"], "proposed");
    let (journal, before) = (shop.journal(), asked());
    shop.kill_daemon();
    shop.ok(&["restart"]);
    shop.tell(&key);
    assert_eq!((shop.journal(), asked()), (journal, before));
}

#[test]
fn it_proposes_and_withdraws_but_never_changes_what_was_adopted() {
    let shop = listening();
    let (key, plain) = (shop.linear.issue(BLOCK), shop.linear.issue("No block."));
    shop.linear.control("issue", json!({ "team": "OPS", "title": "Elsewhere", "description": BLOCK }));
    [&key, &plain, "OPS-1"].iter().for_each(|key| shop.tell(key));
    let first = shop.open_items();
    assert_eq!(first.len(), 1);
    let change = |field: &str, value: &str| {
        shop.linear.edit(&key, field, value);
        shop.tell(&key);
        shop.open_items()
    };
    assert_eq!(change("state", "In Progress"), first);
    assert_eq!(change("description", "```palfrey\nrisk: 9\n```"), first);
    assert!(shop.alerts().contains("ENG-1 can't be imported. Its palfrey block has the risk 9"));
    let second = change("description", "```palfrey\nwrite: docs\n```");
    assert!(second.len() == 1 && second != first && shop.alerts().is_empty());
    assert_eq!(change("state", "Canceled").len(), 0);
    assert_eq!(change("state", "Todo").len(), 1);
    shop.ok(&["reject", &key]);
    assert_eq!(change("state", "Backlog").len(), 0, "the owner has turned these words down");

    let adopted = change("title", "Tidy the docs");
    shop.ok(&["work", "adopt", &key, "--presented", text(&shop.detail(&key)["proposal"])]);
    assert_eq!(change("description", "```palfrey\nwrite: .\nchecks: [evil]\n```"), adopted);
    let item = shop.detail(&key);
    assert_eq!(
        (each(&item["boundary"], "path"), &item["checks"], &item["issue"]["edited"]),
        (vec!["docs"], &json!([]), &json!(true))
    );

    assert_eq!(shop.ok(&["linear", "listen", "ENG", "--stop"])["listening"], json!([]));
    shop.tell(&shop.linear.issue(BLOCK));
    assert_eq!((shop.open_items(), shop.linear.mutations()), (adopted, vec![]));
}

#[test]
fn an_edit_keeps_the_limits_that_the_owner_gave() {
    let shop = listening();
    let key = shop.linear.issue("Tidy them.");
    let own = shop.ok(&["linear", "import", &key, "--write", "docs", "--risk", "R4"]);
    shop.linear.edit(&key, "description", "Tidy them all.");
    shop.tell(&key);
    assert_eq!(shop.open_items(), [text(&own["id"])]);
    assert_eq!(shop.ok(&["detail", &key])["issue"]["edited"], true);
}

#[test]
fn taking_the_block_out_withdraws_the_proposal() {
    let shop = listening();
    let key = shop.linear.issue(BLOCK);
    shop.tell(&key);
    assert_eq!(shop.open_items().len(), 1);
    shop.linear.edit(&key, "description", "Never mind.");
    shop.tell(&key);
    assert_eq!(shop.open_items().len(), 0);
}
