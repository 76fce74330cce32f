//! Nothing acknowledged is lost, and nothing happens twice, whichever process dies.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::runs::{GATE, open_gate};
use crate::support::{BUBBLEWRAP, LANDLOCK_4, World, eventually, kill, processes, text, unique_seconds};

fn numbers(events: &[Value]) -> Vec<u64> {
    events.iter().map(|event| event["seq"].as_u64().unwrap()).collect()
}

#[test]
fn a_run_goes_on_without_the_daemon_and_a_watcher_gets_each_event_once() {
    let world = World::new();
    let token = world.browser_token();
    let notify = r#"palfrey tool notify '{"title":"alone"}' > /dev/null"#;
    let id = world.start(&format!(
        "seq 1 10; {GATE}; for n in $(seq 11 40); do echo $n; done; {notify}; touch printed; rm go; {GATE}; echo 41"
    ));
    let dir = world.run_dir(&id);
    let mut socket = world.socket(&token);
    socket.send(&json!({ "type": "watch", "id": 1, "run_id": id, "after": 0 }));
    let mut seen = socket.items_until(|event| event["text"].as_str().is_some_and(|text| text.ends_with("10\n")));

    let (port, supervisors) = (world.port(), world.supervisors(&id));
    world.kill_daemon();
    world.write(dir.join("go"), "");
    eventually("the agent to go on", || (dir.join("printed").exists() && !dir.join("go").exists()).then_some(()));
    let run = world.ok(&["runs", "show", &id]);
    assert_eq!((text(&run["state"]), text(&run["notification"]["title"])), ("running", "alone"));
    assert_eq!((world.port(), world.supervisors(&id)), (port, supervisors));

    let mut socket = world.socket(&token);
    socket.send(&json!({ "type": "watch", "id": 1, "run_id": id, "after": seen.last().unwrap()["seq"] }));
    open_gate(&world, &id);
    seen.extend(socket.items_until(|event| event["state"] == "succeeded"));
    assert_eq!(numbers(&seen), (1..=seen.len() as u64).collect::<Vec<_>>());
    assert_eq!(seen, world.events(&id));
    assert_eq!(world.said(&id), (1..=41).map(|number| format!("{number}\n")).collect::<String>());
}

#[test]
fn a_run_that_ends_while_the_daemon_is_down_has_its_outcome() {
    let world = World::new();
    let id = world.start(&format!("echo up; {GATE}; echo finished"));
    world.wait_until_said(&id, "up");
    let dir = world.run_dir(&id);
    world.ok(&["stop"]);
    world.write(dir.join("go"), "");
    eventually("the supervisor to exit", || world.supervisors(&id).is_empty().then_some(()));
    let run = world.ok(&["runs", "show", &id]);
    assert_eq!((text(&run["state"]), text(&run["result"])), ("succeeded", "up\nfinished"));
}

#[test]
fn questions_confirmations_and_waiting_messages_survive_the_daemon() {
    let world = World::new();
    let asking = world.sh(3, r#"palfrey tool ask '{"question":"?"}'"#, &[]);
    let held = world.sh(3, "echo confirmed", &["--confirm"]);
    let busy = world.start(&format!("echo one; {GATE}"));
    world.wait_until_said(&busy, "one");
    world.ok(&["runs", "reply", &busy, "echo two", "--detach"]);
    world.kill_daemon();
    world.kill_daemon();

    assert_eq!(world.ok(&["runs", "show", text(&asking["id"])])["question"], asking["question"]);
    assert_eq!(world.ok(&["runs", "reply", text(&asking["id"]), "yes"])["result"], r#"{"answer":"yes"}"#);
    world.ok(&["runs", "confirm", text(&held["id"])]);
    assert_eq!(world.wait_for(text(&held["id"]), "succeeded")["result"], "confirmed");
    open_gate(&world, &busy);
    world.wait_for(&busy, "succeeded");
    assert_eq!(world.said(&busy), "one\ntwo\n");
}

#[test]
fn a_run_whose_supervisor_dies_is_interrupted_and_can_be_resumed() {
    for (settings, daemon_too) in [(BUBBLEWRAP, false), (LANDLOCK_4, false), (BUBBLEWRAP, true)] {
        let (world, seconds) = (World::with_settings(settings), unique_seconds());
        let id = world.start(&format!("setsid sleep {seconds} & echo $TMPDIR; wait"));
        world.wait_until_said(&id, "\n");
        let temp = std::path::PathBuf::from(world.said(&id).trim());
        if daemon_too {
            world.kill_daemon();
        }
        kill(world.supervisors(&id)[0], Signal::KILL);

        assert_eq!(world.wait_for(&id, "interrupted")["unread"], true);
        eventually("its processes to end", || processes(&["sleep", &seconds]).is_empty().then_some(()));
        eventually("its temp folder to go", || (!temp.exists()).then_some(()));
        assert_eq!(world.ok(&["runs", "reply", &id, "echo resumed"])["result"], "resumed");
        let events = world.events(&id);
        assert_eq!(numbers(&events), (1..=events.len() as u64).collect::<Vec<_>>());
    }
}

#[test]
fn a_terminal_keeps_following_through_a_restart() {
    let world = World::new();
    let line = format!("echo before; {GATE}; echo after");
    let ask = world.command(&["ask", "--agent", "sh", &line]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let id = eventually("the run", || world.ok(&["runs", "list"])["items"][0]["id"].as_str().map(str::to_owned));
    world.wait_until_said(&id, "before");
    let pid = world.ok(&["info"])["pid"].clone();
    assert_ne!(world.ok(&["restart"])["pid"], pid);
    open_gate(&world, &id);
    let output = ask.unwrap().wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"before\nafter\n"[..]));
}

#[test]
fn every_acknowledged_run_happens_once_however_the_daemon_is_killed() {
    let world = World::new();
    let token = world.script_token();
    let params = |n: u32| json!({ "prompt": "echo ran >> count", "agent": "sh", "request_id": format!("run-{n}") });
    let ids: Vec<_> = (0..8)
        .map(|n| {
            let pid = world.ok(&["info"])["pid"].as_i64().unwrap() as i32;
            let id = world.rpc(&token, "task.run_oneoff", params(n)).ok()["id"].clone();
            kill(pid, Signal::KILL);
            id
        })
        .collect();
    for (n, id) in (0..).zip(&ids) {
        world.wait_for(text(id), "succeeded");
        assert_eq!(&world.rpc(&token, "task.run_oneoff", params(n)).ok()["id"], id);
        assert_eq!(std::fs::read_to_string(world.run_dir(text(id)).join("count")).unwrap(), "ran\n");
    }
    assert_eq!(world.ok(&["runs", "list"])["items"].as_array().unwrap().len(), ids.len());
}

#[test]
fn a_repeated_request_is_harmless_and_a_reused_id_is_refused() {
    let world = World::new();
    let token = world.browser_token();
    let run = world.sh(0, "echo one", &[]);
    let follow_up = json!({ "run_id": run["id"], "message": "echo two", "request_id": "a" });
    for _ in 0..2 {
        world.rpc(&token, "task.followup", follow_up.clone()).ok();
        assert_eq!(world.wait_for(text(&run["id"]), "succeeded")["turns"], 2);
    }
    let add = json!({ "label": "cron", "request_id": "b" });
    assert_eq!(world.rpc(&token, "clients.add", add.clone()).ok(), world.rpc(&token, "clients.add", add).ok());
    let delete = json!({ "run_id": run["id"], "request_id": "c" });
    assert_eq!(
        world.rpc(&token, "taskrun.delete", delete.clone()).ok(),
        world.rpc(&token, "taskrun.delete", delete).ok()
    );
    assert_eq!(world.rpc(&token, "clients.add", json!({ "label": "other", "request_id": "b" })).code(), "conflict");

    let revoke = json!({ "id": world.ok(&["clients", "add", "old"])["id"], "request_id": "d" });
    let invite = || world.rpc(&token, "clients.invite", json!({ "request_id": "e" })).ok();
    world.rpc(&token, "clients.revoke", revoke.clone()).ok();
    let invitation = invite();
    world.rpc(&token, "clients.revoke", revoke).ok();
    assert_eq!(invite(), invitation);
}

#[test]
fn the_feed_resumes_with_what_changed_meanwhile() {
    let world = World::new();
    let token = world.script_token();
    let (kept, deleted) = (world.sh(0, "true", &[]), world.sh(0, "true", &[]));
    let after = world.ok(&["info"])["feed_seq"].clone();
    world.ok(&["runs", "delete", text(&deleted["id"])]);
    world.ok(&["restart"]);
    let added = world.ok(&["task", "add", "--agent", "sh", "true"]);

    let mut socket = world.socket(&token);
    socket.send(&json!({ "type": "feed", "id": 1, "after": after }));
    let changes = socket.items_until(|change| change["task"]["id"] == added["id"]);
    assert!(changes.iter().any(|change| change["kind"] == "run-deleted" && change["id"] == deleted["id"]));
    assert!(!changes.iter().any(|change| change["run"]["id"] == kept["id"]));
}

#[test]
fn a_client_that_stops_reading_holds_up_nobody_and_misses_nothing() {
    let world = World::new();
    let id = world.start(&format!("{GATE}; yes | head -c 12000000"));
    let mut stalled = world.socket(&world.script_token());
    stalled.send(&json!({ "type": "watch", "id": 1, "run_id": id, "after": 0 }));
    open_gate(&world, &id);
    world.wait_for(&id, "succeeded");
    let events = stalled.items_until(|event| event["state"] == "succeeded");
    assert_eq!(events.iter().filter_map(|event| event["text"].as_str()).map(str::len).sum::<usize>(), 12_000_000);
}

#[test]
fn commands_that_race_to_start_the_daemon_get_the_same_one() {
    let world = World::new();
    let racers: Vec<_> =
        (0..6).map(|_| world.command(&["info", "--json"]).stdout(Stdio::piped()).spawn().unwrap()).collect();
    for racer in racers {
        let info: Value = serde_json::from_slice(&racer.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(info["pid"], world.ok(&["info"])["pid"], "{info}");
    }
    world.refused("conflict", &["serve"]);
}
