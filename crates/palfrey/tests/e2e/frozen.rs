//! What each released version stored still opens, whole. A folder in `tests/frozen` is never changed.
//! `FREEZE=NAME cargo test -p palfrey frozen` adds one from this version.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::lending::handset::{Handset, sms};
use crate::outside::shop::Shop;
use crate::real_agents::model::fixture;
use crate::support::{World, text};
use crate::unattended::night::id;
use crate::work::project::Project;

const PASSPHRASE: &[u8] = b"correct horse\n";
/// These come from the present clock and policy, not from what was stored.
const LIVE: &[&str] = &["feed_seq", "next_at", "journal", "notes", "project"];

/// A host that has used each thing that is stored.
fn freeze(folder: &Path) {
    let shop = Shop::around(Project::new("[checks]\nnotes = 'test -s docs/notes.md'"), 0);
    let (_, item) = shop.adopted();
    let builder = shop.run(3, &item, "echo tidy > docs/notes.md; echo The notes are tidy.")["run"].take();
    shop.approve(&item);
    for plan in shop.ok(&["work", "land", &item])["plans"].as_array().unwrap() {
        shop.wait_until(&shop.approve_plan(plan), "sent");
    }
    let open = shop.add(&["--write", "docs", "--risk", "R3"]);
    shop.json_with_input(0, &["passwords", "add", "https://shop.example", "ann"], b"an old password");
    let mut phone = Handset::link(&shop, &["sms-send"]);
    let texted = shop.start_allowing(&["send-sms-message:+12025550123"], &sms("+12025550123", "Hello"));
    phone.serve(json!({}));
    shop.wait_for(&texted, "succeeded");
    let long = shop.sh(0, "echo a walrus | tee report.md; seq 4000", &[]);
    shop.json(1, &["runs", "reply", id(&long), "exit 3"]);
    let asking = shop.sh(3, "true", &["--confirm"]);
    shop.ok(&["runs", "abort", id(&asking)]);
    let task = shop.ok(&[
        "task",
        "add",
        "--agent",
        "echo",
        "Go",
        "--on-webhook",
        "--cron",
        "30 7 * * mon",
        "--tz",
        "Europe/Berlin",
    ]);
    World::send(&shop, id(&task), "An event");
    let heard = shop.nth_run(id(&task), 0, "succeeded");
    shop.ok(&["task", "disable", id(&task)]);
    drop(phone);
    shop.ok(&["restart"]);

    let mut asked = Vec::from_iter(
        ["runs list", "runs list --search walrus", "task list", "clients list", "passwords list", "phone activity"]
            .into_iter()
            .chain(["integration list --closed", "queue", "queue --closed", "history", "validate"])
            .map(str::to_owned),
    );
    asked.extend([&item, &open].map(|item| format!("detail {item}")));
    asked.extend([format!("task history {}", id(&task)), "proof verify --range HEAD~..HEAD".into()]);
    asked.extend([text(&builder), &texted, id(&long), id(&heard)].map(|run| format!("runs log {run} --cursor 0")));
    let answers = Vec::from_iter(asked.iter().map(|line| json!([line, shop.ok(&Vec::from_iter(line.split(' ')))])));
    shop.ok(&["stop"]);
    // Closing it brings the write-ahead log into the one file.
    drop(shop.store());
    let to = folder.display();
    shop.shell(&format!(
        "mkdir -p {to}/host; cd $PALFREY_HOME; rm config/agents.toml
         printf 'correct horse' | palfrey backup {to}/host.backup
         cp -R --parents config data/palfrey.db data/passwords.vault data/runs/*/events.jsonl data/runs/*/bodies {to}/host
         cd ~/my\\ shop; git bundle create -q {to}/shop.bundle --all; cp -R .git/palfrey {to}/journal"
    ));
    fs::write(folder.join("answers.json"), format!("{:#}\n", json!({ "root": shop.root, "answers": answers })))
        .unwrap();
}

/// A later version may say more, and nothing less or else.
#[track_caller]
fn assert_keeps(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(fields), _) => {
            let stored = fields.iter().filter(|(name, _)| !LIVE.contains(&name.as_str()));
            stored.for_each(|(name, then)| assert_keeps(then, &now[name], &format!("{place}.{name}")));
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_keeps(then, now, place));
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

fn thaw(folder: &Path, from_backup: bool) {
    let (project, from) = (Project::new(""), folder.display());
    if from_backup {
        project.json_with_input(0, &["restore", &format!("{from}/host.backup")], PASSPHRASE);
        World::agents(&project, "");
    } else {
        project.shell(&format!("cp -R {from}/host/. $PALFREY_HOME"));
    }
    project.shell(&format!(
        "git fetch -q --update-head-ok {from}/shop.bundle '+refs/*:refs/*'; git reset -q --hard; cp -R {from}/journal .git/palfrey"
    ));
    let frozen: Value = fs::read_to_string(folder.join("answers.json")).unwrap().parse().unwrap();
    for pair in frozen["answers"].as_array().unwrap() {
        let now = project.ok(&Vec::from_iter(text(&pair[0]).split(' '))).to_string();
        let now = now.replace(project.root.to_str().unwrap(), text(&frozen["root"]));
        assert_keeps(&pair[1], &now.parse().unwrap(), text(&pair[0]));
    }
    let long = project.ok(&["runs", "list", "--search", "walrus"])["items"][0].take();
    assert_eq!(project.ok(&["runs", "reply", id(&long), "echo on"])["turns"], 3);
    project.add(&[]);
    project.ok(&["validate"]);
}

#[test]
fn every_version_opens_from_its_files_and_from_its_backup() {
    let all = fixture("../frozen");
    std::env::var("FREEZE").into_iter().for_each(|name| freeze(&all.join(name)));
    let folders: Vec<PathBuf> = fs::read_dir(all).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        [false, true].into_iter().for_each(|from_backup| thaw(&folder, from_backup));
    }
}
