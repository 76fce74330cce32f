//! A backup is whole, secret and safe to take at any time, and a restore repeats and deletes nothing.

use std::fs;

use serde_json::{Value, json};

use crate::support::{World, eventually, processes, text, unique_seconds};
use crate::unattended::night::{NIGHTLY, Night, id};
use crate::work::project::{Project, each};

const PASSPHRASE: &[u8] = b"correct horse\n";

impl World {
    /// Returns the file.
    #[track_caller]
    pub fn back_up(&self) -> String {
        text(&self.json_with_input(0, &["backup", self.root.to_str().unwrap()], PASSPHRASE)["file"]).to_owned()
    }

    #[track_caller]
    pub fn restore(&self, file: &str) -> Value {
        self.json_with_input(0, &["restore", file, "--yes"], PASSPHRASE)
    }
}

#[test]
fn another_machine_gets_the_history_files_passwords_and_clients() {
    let world = World::with_settings("# Mine\nkeep_days = 400\n");
    let outside = world.write("home/diary", "not-for-backups");
    let script = format!(
        "echo walrus; mkdir -p a/b empty; seq 99999 > a/b/{0}; printf x > go.sh; chmod +x go.sh; ln -s {1} link; mkfifo pipe; touch $(printf 'caf\\351')",
        "n".repeat(200),
        outside.display()
    );
    let run = world.sh(0, &script, &[]);
    world.json_with_input(0, &["passwords", "add", "https://shop.example", "ann"], b"hunter2-hunter2");
    let token = world.script_token();
    let saved = world.json_with_input(0, &["backup", "host.backup"], PASSPHRASE);
    assert!(saved["left_out"] == 1 && text(&saved["first_left_out"][0]).contains("not UTF-8"), "{saved}");

    let other = World::new();
    other.json_with_input(0, &["restore", text(&saved["file"])], b"correct horse\r\n");
    assert_eq!(other.events(id(&run)), world.events(id(&run)));
    assert_eq!(each(&other.rpc(&token, "taskrun.list", json!({ "query": "walrus" })).ok()["items"], "id"), [id(&run)]);
    assert_eq!(each(&other.ok(&["passwords", "list"])["items"], "username"), ["ann"]);
    assert!(fs::read_to_string(other.palfrey_home.join("config/settings.toml")).unwrap().starts_with("# Mine"));
    assert_eq!(fs::read_link(other.run_dir(id(&run)).join("link")).unwrap(), outside);
    assert_eq!(
        other.ok(&["runs", "reply", id(&run), "test -x go.sh -a -d empty && tail -n 1 a/b/n*"])["result"],
        "99999"
    );
}

#[test]
fn a_wrong_passphrase_or_a_damaged_file_changes_nothing() {
    let world = World::new();
    world.sh(0, "head -c 300000 /dev/urandom > noise", &[]);
    assert!(world.refused("invalid", &["backup"]).contains("passphrase"));
    assert!(
        text(&world.json_with_input(2, &["backup", "../palfrey/tasks"], PASSPHRASE)["error"]["message"])
            .contains("can't lie in")
    );
    let (file, pid) = (world.back_up(), world.ok(&["info"])["pid"].clone());
    assert_eq!(world.json_with_input(1, &["backup", &file], PASSPHRASE)["error"]["code"], "conflict");
    let (whole, later) = (fs::read(&file).unwrap(), world.sh(0, "true", &[]));
    let mut flipped = whole.clone();
    flipped[200_000] ^= 1;
    for (bytes, passphrase, words) in [
        (&whole[..], &b"wrong horse"[..], "not its passphrase"),
        (&flipped, PASSPHRASE, "damaged"),
        (&whole[..whole.len() - 1], PASSPHRASE, "cut short"),
        (&whole[..33 + 2 * (65536 + 16)], PASSPHRASE, "cut short"),
        (&[&b"palfrey backup 2"[..], &whole[16..]].concat(), PASSPHRASE, "newer Palfrey"),
        (b"notes", PASSPHRASE, "not a backup"),
    ] {
        fs::write(world.home.join("bad"), bytes).unwrap();
        let refusal = world.json_with_input(2, &["restore", "bad", "--yes"], passphrase);
        assert!(text(&refusal["error"]["message"]).contains(words), "{words}: {refusal}");
    }
    assert_eq!(world.json_with_input(1, &["restore", &file], PASSPHRASE)["error"]["code"], "forbidden");
    assert_eq!((&world.ok(&["info"])["pid"], &world.ok(&["runs", "list"])["items"][0]["id"]), (&pid, &later["id"]));
    assert!(!world.palfrey_home.join("config/unpacking").exists());
}

#[test]
fn what_was_under_way_in_a_backup_never_starts_again_by_itself() {
    let night = Night::new("max_parallel = 1\n");
    let (nightly, hooked) = (night.add(&["--cron", NIGHTLY]), night.add(&["--on-webhook"]));
    let busy = night.start("echo before; while :; do seq 100; sleep 0.01; done");
    night.wait_until_said(&busy, "before");
    night.ok(&["runs", "reply", &busy, "echo again", "--detach"]);
    let queued = night.start("echo queued");
    night.send(&hooked, "first");
    eventually("its run", || night.runs_of(&hooked).pop());
    night.send(&hooked, "second");
    let other = Night::new("");
    night.ok(&["stop"]);
    night.rewind(3, &nightly);
    let file = night.back_up();
    night.ok(&["runs", "abort", &busy]);

    other.restore(&file);
    assert_eq!(each(&other.ok(&["runs", "list"])["items"], "state"), ["interrupted"; 3]);
    assert_eq!((other.account(&nightly), other.account(&hooked)), ("missed 3".into(), "ran 1, dropped 1".into()));
    assert!(other.said(&busy).starts_with("before\n") && other.said(&queued).is_empty());
    assert_eq!(other.ok(&["runs", "reply", &busy, "echo resumed"])["result"], "resumed");
    assert!(!other.said(&busy).contains("again"));
}

#[test]
fn a_restore_over_a_live_host_ends_its_runs_and_keeps_its_revocations_and_files() {
    let project = Project::new("");
    let (lost, item) = (project.ok(&["clients", "add", "lost"]), project.add(&[]));
    let file = project.back_up();
    let (token, seconds, newer) = (project.script_token(), unique_seconds(), project.add(&[]));
    project.ok(&["clients", "revoke", id(&lost)]);
    let run = project.start(&format!("echo kept > note; echo up; sleep {seconds}"));
    project.wait_until_said(&run, "up");

    let replaced = project.restore(&file)["replaced"].take();
    assert!(processes(&["sleep", &seconds]).is_empty());
    assert_eq!(project.rpc(&token, "taskrun.list", json!({})).ok()["items"], json!([]));
    assert_eq!(project.rpc(text(&lost["token"]), "taskrun.list", json!({})).code(), "unauthorized");
    assert_eq!(
        project.shell(&format!("cat {}/*/{run}/note", text(replaced.as_array().unwrap().last().unwrap()))),
        "kept"
    );
    assert_eq!(each(&project.ok(&["queue"])["items"], "id"), [item, newer]);
    project.ok(&["validate"]);
}

#[test]
fn it_mends_a_host_that_cant_start_and_one_whose_restore_was_cut_short() {
    let world = World::new();
    let (run, token) = (world.sh(0, "echo one", &[]), world.script_token());
    let file = world.back_up();
    for (damage, words) in [("palfrey.db", "palfrey restore"), ("restoring", "cut short")] {
        world.ok(&["stop"]);
        ["wal", "shm"]
            .iter()
            .for_each(|end| _ = fs::remove_file(world.palfrey_home.join(format!("data/palfrey.db-{end}"))));
        world.write(world.palfrey_home.join("data").join(damage), &"rubbish ".repeat(1000));
        assert!(world.refused("invalid", &["info"]).contains(words));
        world.restore(&file);
        assert_eq!(world.rpc(&token, "taskrun.get", json!({ "run_id": run["id"] })).ok()["result"], "one");
    }
}

#[test]
fn a_terminal_is_asked_twice_for_the_passphrase_and_before_a_restore() {
    let world = World::new();
    world.sh(0, "true", &[]);
    let back_up = |again: &str, status: i32| {
        let mut terminal = world.terminal(&["backup", "host.backup"]);
        terminal.expect("passphrase").type_line("correct horse").expect("again").type_line(again).exits(status);
    };
    back_up("correct hose", 2);
    back_up("correct horse", 0);
    world.sh(0, "true", &[]);
    for (answer, status, runs) in [("n", 1, 2), ("y", 0, 1)] {
        let mut terminal = world.terminal(&["restore", "host.backup"]);
        terminal.expect("passphrase").type_line("correct horse").expect("[y/N]").type_line(answer).exits(status);
        assert_eq!(each(&world.ok(&["runs", "list"])["items"], "id").len(), runs);
    }
}

#[test]
fn a_restore_that_is_run_again_still_keeps_a_revocation() {
    let world = World::new();
    let lost = world.ok(&["clients", "add", "lost"]);
    let file = world.back_up();
    world.ok(&["clients", "revoke", id(&lost)]);
    let first = world.restore(&file);
    world.ok(&["stop"]);
    // As it stands when the first is cut short with the database moved away.
    let aside = std::path::Path::new(text(&first["replaced"][0])).file_name().unwrap().to_str().unwrap();
    world.write("palfrey/data/restoring", aside);
    ["", "-wal", "-shm"]
        .iter()
        .for_each(|end| _ = fs::remove_file(world.palfrey_home.join(format!("data/palfrey.db{end}"))));
    assert_eq!(world.restore(&file)["clients_kept"], true);
    assert_eq!(world.rpc(text(&lost["token"]), "taskrun.list", json!({})).code(), "unauthorized");
}
