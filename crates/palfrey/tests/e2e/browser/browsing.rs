//! `playwright-cli` in a run, and what holds its browser.

use std::fs;

use serde_json::json;

use super::errand::{Errand, has};
use crate::support::{BUBBLEWRAP, LANDLOCK_4, World, eventually, processes, text};
use crate::unattended::night::id;

fn chromiums(errand: &Errand, task: &str) -> Vec<i32> {
    let profile = format!("--user-data-dir={}/state/browsers/{task}/profile/chromium", errand.palfrey_home.display());
    let is_its = |pid: &i32| fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|it| it.contains(&profile));
    processes(&[]).into_iter().filter(is_its).collect()
}

fn it_works_with_no_set_up_and_is_no_way_around_the_sandbox(settings: &str) {
    let errand = Errand::new(settings);
    errand.write("home/.ssh/id_ed25519", "PRIVATE KEY");
    let parts = errand.does(
        &errand.add(&[]),
        r#"b open $BANK/upload; cat .playwright-cli/*.yml; echo ==
        (printf mine; head -c 200000 /dev/zero) > big; b click "$(ref File)"; b upload big; b --raw eval document.title; echo ==
        b screenshot --filename=shots/page.png; head -c 4 shots/page.png; echo; echo ==
        b upload ~/.ssh/id_ed25519; b screenshot --filename ~/stray.png; b state-save ../../../config/x; echo ==
        b goto file:///etc/passwd; b goto ' view-source:file:///etc/passwd'; b tab-new chrome://version; echo ==
        b run-code 'page => 1'; b tracing-start; b attach --cdp=chrome; b open --config=x.json; echo ==
        cat $TMPDIR/../b/work/given/*/big ../../../state/browsers/*/profile/facts.json
        for it in $(grep -o "$(dirname $TMPDIR)/b/.*" /proc/net/unix | sort -u); do
            node -e 'net.connect(process.argv[1], () => process.exit(0)).on("error", () => process.exit(1))' $it && echo open || echo shut
        done; echo ==
        head -n 2 "$(sed -n 's/.*Its skill is `\([^`]*\)`.*/\1/p' told)"; b fill --help"#,
    );
    has(&parts[0], "button \"File\"");
    has(&parts[1], "200004mine");
    has(&parts[2], "(shots/page.png)");
    has(&parts[2], "PNG");
    has(&parts[3], "Can't read");
    has(&parts[3], "Can't write");
    assert!(!errand.home.join("stray.png").exists() && !errand.palfrey_home.join("config/x").exists());
    assert_eq!(parts[4].matches("opens only http").count(), 3);
    assert_eq!(parts[5].matches("has no ").count(), 4);
    assert_eq!(parts[6].matches("cat: ").count(), 2);
    let sockets = parts[6].lines().filter(|line| !line.starts_with("cat: "));
    assert!(sockets.clone().count() >= 2 && sockets.clone().all(|line| line == "shut"), "{}", parts[6]);
    has(&parts[7], "name: playwright-cli");
    has(&parts[7], "--submit");
}

#[test]
fn it_works_under_bubblewrap() {
    it_works_with_no_set_up_and_is_no_way_around_the_sandbox(BUBBLEWRAP);
}

#[test]
fn it_works_under_landlock() {
    it_works_with_no_set_up_and_is_no_way_around_the_sandbox(LANDLOCK_4);
}

#[test]
fn it_stays_open_while_the_run_waits_and_ends_with_it() {
    let errand = Errand::new("");
    let (task, wanted) = (errand.add(&[]), errand.folder("home/Documents"));
    let request = json!({"reason": "To save it", "access": {"write": [wanted]}});
    errand.plans(&format!(
        "b open $BANK; b fill \"$(ref 'textbox \"User')\" ann; palfrey tool request-access '{request}'"
    ));
    let run = errand.json(3, &["run", &task]);

    let token = errand.browser_token();
    let page = || errand.rpc(&token, "taskrun.page", json!({"run_id": run["id"], "refresh": true}));
    let page = eventually("a picture", || Some(page()).filter(|it| it.status == 200)).json();
    assert!(text(&page["jpeg"]).starts_with("/9j/") && text(&page["url"]).contains("bank.localhost"));
    assert_eq!(errand.rpc(&errand.script_token(), "taskrun.page", json!({"run_id": run["id"]})).code(), "forbidden");
    let arguments = String::from_iter(
        chromiums(&errand, &task).iter().flat_map(|pid| fs::read_to_string(format!("/proc/{pid}/cmdline"))),
    );
    assert!(arguments.contains("--remote-debugging-pipe") && !arguments.contains("--remote-debugging-port"));

    errand.refused("conflict", &["task", "sign-out", &task]);
    has(&errand.does(&task, "b open")[0], "Another run has this task's profile");

    // A grant replaces the run's sandbox, and must leave the browser's.
    errand.kill_daemon();
    errand.plans("echo ==; b snapshot");
    errand.ok(&["runs", "grant", id(&run), "--question", &run["question"]["id"].to_string()]);
    has(&errand.parts(&run)[1], ": ann");
    assert!(chromiums(&errand, &task).is_empty());
}

#[test]
fn it_ends_when_its_supervisor_is_killed() {
    let errand = Errand::new("");
    let task = errand.add(&[]);
    errand.plans(r#"b open $BANK; palfrey tool ask '{"question": "Well?"}'"#);
    let run = errand.json(3, &["run", &task]);
    assert!(!chromiums(&errand, &task).is_empty());
    crate::support::kill(errand.supervisors(id(&run))[0], rustix::process::Signal::KILL);
    eventually("the browser to end", || chromiums(&errand, &task).is_empty().then_some(()));
}

#[test]
fn with_none_installed_the_agent_is_told_how_to_get_one() {
    let run =
        World::new().sh(1, r#"palfrey tool fill-password '{"url":"a.example","username":"ann","ref":"e1"}' 2>&1"#, &[]);
    has(text(&run["result"]), "palfrey agents install playwright");
}
