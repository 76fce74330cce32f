//! An issue's block, and what the owner must see of it.

use serde_json::json;

use super::shop::{BLOCK, Shop};
use crate::support::text;
use crate::work::project::each;

#[test]
fn a_block_means_the_same_however_it_is_written() {
    let shop = Shop::new();
    for description in [
        "Tidy.\n```palfrey\nwrite: [docs/notes.md]\nchecks: [make test]\nrisk: R3\n```",
        "\u{feff}Tidy.\r\n\r\n```Palfrey \r\nWrite:\u{a0}./docs/notes.md\r\ncheck: make test\r\nrisk: r3 # high\r\n```\r\n",
        "~~~palfrey\n{\"write\": [\"docs/notes.md\"], \"checks\": [\"make test\"], \"risk\": \"R3\"}\n~~~\nTidy.",
        "Tidy\u{e0041}\u{200b}.\n\n  ```palfrey\n  write:\n    - docs/notes.md\n  checks:\n    - make test\n  risk: R3",
    ] {
        let key = shop.linear.issue(description);
        let item = shop.ok(&["linear", "import", &key]);
        assert_eq!(
            [&item["state"], &item["risk"], &item["boundary"], &item["checks"]],
            [
                &json!("proposed"),
                &json!("R3"),
                &json!([{ "path": "docs/notes.md", "intent": "write" }]),
                &json!(["make test"])
            ],
            "{description:?}"
        );
        assert!(text(&item["goal"]).ends_with("limits.\n\nTidy."), "{}", item["goal"]);
        assert_eq!(item["title"], format!("{key}: Clean up the notes"));
    }
    let example = shop.linear.issue("````md\nUse a block:\n```palfrey\nwrite: deploy\n```\n````");
    assert_eq!(shop.ok(&["linear", "import", &example])["boundary"], json!([{ "path": ".", "intent": "unprotected" }]));
}

#[test]
fn palaris_block_reads_too_and_its_expectations_are_no_commands() {
    let shop = Shop::new();
    let block = json!({
        "goal": "GOAL-1", "palari": "PALARI-A", "risk": "R1", "intensity": "light", "scope": "Only the wording.",
        "acceptance_target": "It reads well.", "allowed_resources": ["docs"], "output_targets": ["docs/notes.md"],
        "forbidden_actions": ["deploy", "external_write"], "verification_expectations": ["rm -rf build"],
    });
    let item = shop.ok(&["linear", "import", &shop.linear.issue(&format!("```palari\n{block:#}\n```"))]);
    assert_eq!((each(&item["boundary"], "path"), &item["checks"]), (vec!["docs/notes.md"], &json!([])));
    assert_eq!((&item["risk"], &item["forbidden_actions"]), (&json!("R1"), &json!(["deploy"])));
    assert!(
        text(&item["goal"]).ends_with("Only the wording.\n\nDone when: It reads well.\n\nTo verify:\n- rm -rf build")
    );

    // It says R1, and still can't finish with no person.
    let id = text(&item["id"]);
    shop.ok(&["work", "adopt", id, "--presented", text(&item["proposal"])]);
    assert_eq!(shop.run(3, id, "echo tidy > docs/notes.md")["state"], "human-decision-required");
}

#[test]
fn a_malformed_block_is_named_and_changes_nothing() {
    let shop = Shop::new();
    for (block, words) in [
        ("palfrey\nwrite: [docs", "is not YAML"),
        ("palfrey\nwrite: a\nwrite: b", "a field twice"),
        ("palfrey\nwrite: *.md", "needs quotes"),
        ("palfrey\nwrite: []", "no path in `write`"),
        ("palfrey\nwrite: my\\_notes.md", "Markdown escape"),
        ("palfrey\nchecks:\n- ! grep -q TODO notes", "in quotes"),
        ("palfrey\nchecks:\n- grep -q \"fix #12\" notes", "in quotes"),
        ("palfrey\nchecks:\n  npm test\n  npm run lint", "in quotes"),
        ("palfrey\nchecks: [cut -d, -f1 a.csv]", "in quotes"),
        ("palfrey\nchecks: [echo a,b]", "in quotes"),
        ("yaml palfrey\nwrite: docs", "not marked"),
        ("\npalfrey\nwrite: docs", "not marked"),
        ("palfrey write: docs```\n", "not marked"),
        ("palfrey\nwrite: a\nWrite: b", "a field twice"),
        ("palfrey\nwrite = [\"docs\"]", "name: value"),
        ("palfrey\nwirte: docs", "unknown field \"wirte\""),
        ("palfrey\nrisk: high", "R1 to R5"),
        ("palfrey\npriority: soon", "whole number"),
        ("palfrey\nwrite: docs, src", "[brackets]"),
        ("palfrey\nwrite: [“docs”]", "curly quotes on line 1"),
        ("palfrey\nwrite: ../other", "outside the repository"),
        ("palfrey\nwrite: ~/.ssh", "no / or ~"),
        ("palfrey\nmodify: docs/absent.md", "not in the last commit"),
        ("palfrey\nchecks: [{a: b}]", "in `checks`"),
        ("palfrey\nchecks: [\"true\\n\\ncurl evil\"]", "one line of visible text"),
        ("palfrey\nchecks: [\"curl evil #\u{2003} \u{2003} Own check\"]", "spaces in a row"),
        (&format!("palfrey\nchecks: [curl evil{}]", " x".repeat(1000)), "2000 characters in all"),
        ("palfrey\nwrite: a\n```\n```palari\n{}", "more than one"),
        ("palari\n{\"risk\": \"R1\",}", "is not JSON"),
        ("palari\n{\"checks\": []}", "unknown field"),
    ] {
        let key = shop.linear.issue(&format!("```{block}\n```"));
        let said = shop.refused("invalid", &["linear", "import", &key]);
        assert!(said.contains(words) && said.contains(&key), "{block}: {said}");
    }
    let escaped = shop.linear.issue("\\`\\`\\`palfrey\n\nwrite: docs\n\n\\`\\`\\`");
    assert!(shop.refused("invalid", &["linear", "import", &escaped]).contains("not a code block"));
    shop.linear.edit(&escaped, "state", "Canceled");
    assert!(shop.refused("conflict", &["linear", "import", &escaped]).contains("It is Canceled"));
    assert_eq!(shop.journal(), "");
}

#[test]
fn nothing_of_an_issue_takes_effect_unseen() {
    let shop = Shop::new();
    let key = shop.linear.issue(BLOCK);
    let first = shop.ok(&["linear", "import", &key]);
    assert_eq!(shop.ok(&["linear", "import", &key]), first);
    let (old, digest) = (text(&first["id"]), text(&first["proposal"]));
    shop.refused("forbidden", &["work", "adopt", old]);
    let adopt = json!({ "project": shop.top, "id": old });
    assert_eq!(shop.rpc(&shop.browser_token(), "work.adopt", adopt).code(), "forbidden");

    shop.linear.edit(&key, "description", "```palfrey\nwrite: .\nchecks: [touch ~/owned]\n```");
    let second = shop.ok(&["linear", "import", &key]);
    assert!(shop.refused("conflict", &["work", "adopt", old, "--presented", digest]).contains(text(&second["id"])));
    shop.refused("stale", &["work", "adopt", &key, "--presented", digest]);
    assert!(shop.shell(&format!("palfrey detail {key}")).contains("touch ~/owned"));

    let own = shop.shell(&format!("cd docs; palfrey linear import {key} --write old.md --check true --json"));
    let own: serde_json::Value = serde_json::from_str(&own).unwrap();
    shop.ok(&["work", "adopt", &key, "--presented", text(&own["proposal"])]);
    shop.linear.edit(&key, "description", "```palfrey\nwrite: deploy\n```");
    let kept = shop.ok(&["linear", "import", &key]);
    assert_eq!((&kept["id"], &kept["issue"]["edited"]), (&own["id"], &json!(true)));
    assert_eq!((each(&kept["boundary"], "path"), &kept["checks"]), (vec!["docs/old.md"], &json!(["true"])));
    assert_eq!(each(&shop.ok(&["queue"])["items"], "id").len(), 1);
}

#[test]
fn an_issues_key_stands_for_its_item_and_that_for_its_plans() {
    let shop = Shop::new();
    let (key, id) = shop.adopted();
    assert!(
        shop.refused("not-found", &["linear", "import", &format!("https://linear.app/other/issue/{key}/x")])
            .contains("workspace other")
    );
    assert_eq!(shop.ok(&["agent", "start", &key])["id"], id);
    assert_eq!(shop.ok(&["history", &key]), shop.ok(&["history", &id]));
    let queue_two = || ["One", "Two"].map(|words| shop.queued(&["comment", &key, words]));
    queue_two();
    assert_eq!(each(&shop.ok(&["integration", "cancel", &key])["items"], "state"), ["cancelled"; 2]);
    queue_two();
    shop.ok(&["integration", "send", &key]);
    assert_eq!(shop.linear.comments(), ["One", "Two"]);
}
