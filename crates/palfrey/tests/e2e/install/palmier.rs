use std::process::Command;

use serde_json::{Value, json};

use crate::browser::errand::PASSWORD;
use crate::real_agents::model::node;
use crate::support::{World, text};

fn message(attributes: &str, time: u64, text: &str) -> String {
    format!("<!-- palmier:message {attributes} time=\"{}\" -->\n\n{text}\n\n", 1_780_000_000_000 + time)
}

/// With Node's own cipher, as Palmier does.
fn seal_passwords(world: &World) {
    let logins = json!([
        {"origin": "https://hives.example", "username": "bo", "password": PASSWORD},
        {"origin": "http://plain.example", "username": "bo", "password": "open"},
    ]);
    let script = "const [key, nonce] = [32, 12].map((length) => crypto.randomBytes(length));
        const cipher = crypto.createCipheriv('aes-256-gcm', key, nonce);
        const sealed = Buffer.concat([cipher.update(fs.readFileSync(0)), cipher.final()]);
        fs.writeFileSync('password-key', key);
        fs.writeFileSync('passwords.enc', Buffer.concat([nonce, cipher.getAuthTag(), sealed]));";
    let (input, mut node) = (world.write("logins", &logins.to_string()), Command::new(node()));
    node.args(["-e", &format!("const crypto = require('node:crypto'); {script}")])
        .stdin(std::fs::File::open(&input).unwrap());
    assert!(node.current_dir(world.folder("old/.config/palmier")).status().unwrap().success());
    std::fs::remove_file(input).unwrap();
}

fn lay_out(world: &World) {
    let put = |path: &str, text: &str| world.write(format!("old/jobs/{path}"), text);
    let task = |id: &str, front: &str| put(&format!("tasks/{id}/TASK.md"), &format!("---\nid: {id}\n{front}\n---\n"));
    let host = json!({"projectRoot": "C:\\Users\\bo\\jobs", "hostPrompt": "Sign as Bo.", "natsJwt": "secret"});
    world.write("old/.config/palmier/host.json", &host.to_string());
    seal_passwords(world);
    task(
        "bees",
        "name: Bees\nuser_prompt: >-\n  Weigh\n  the hives\nagent: echo\nschedule_type: crons\nschedule_values:\n  - 0 6 * * 2\n  - 99 99 * * *\nnew_key: 1",
    );
    let older = "\u{feff}---\r\nuser_prompt: 1984\r\ntriggers:\r\n  - type: once\r\n    value: 2099-01-02T03:04\r\n  - type: cron\r\n    value: 0 * * * *\r\ntriggers_enabled: false\r\n---\r\nStep one.\r\n";
    put("tasks/older/TASK.md", older);
    task(
        "texts",
        "name: Texts\nuser_prompt: File it\nagent: openhands\nschedule_type: on_new_sms\nschedule_values: ['+1 555']",
    );
    task("tail", "name: Tail\nuser_prompt: Explain\ncommand: sleep 600");
    task("deleted", "name: Deleted\nuser_prompt: Gone\nschedule_type: crons\nschedule_values: ['* * * * *']");
    put("tasks/empty/TASK.md", "");
    let listed =
        ["bees", "older", "texts", "tail", "empty", "../jobs", "bees"].map(|id| json!({"task_id": id}).to_string());
    put("tasks.jsonl", &(listed.join("\n") + "\n{torn"));

    let said = [
        message(r#"role="status" type="started""#, 1, ""),
        message(r#"role="user""#, 2, "Weigh the hives"),
        message(r#"role="assistant" stream="stdout" attachments="hive one.md""#, 3, "It is 41 kg."),
        message(r#"role="status" type="finished""#, 4, ""),
    ];
    put(
        "tasks/bees/1780000000000/TASKRUN.md",
        &format!("---\ntask_name: Bees: a\nweekly job\nagent: echo\n---\n\n{}", said.concat()),
    );
    let report = put("tasks/bees/1780000000000/hive one.md", "41");
    std::os::unix::fs::symlink(world.write("home/.ssh/key", "private"), report.with_file_name("link")).unwrap();
    put("tasks/bees/2025/log.csv", "kept");
    put("tasks/bees/1760000000000/TASKRUN.md", "");
    put("tasks/deleted/1780000000000/TASKRUN.md", &format!("---\ntask_name: Deleted\n---\n\n{}", said[..3].concat()));
    put(
        "tasks/older/RESULT-1770000000000.md",
        "---\ntask_name: Older\nrunning_state: failed\nreport_files: a.md\n---\nNo luck.",
    );
    put("tasks/older/a.md", "a");
    let history = [
        json!({"task_id": "older", "result_file": "RESULT-1770000000000.md"}),
        json!({"task_id": "deleted", "run_id": "1780000000000"}),
        json!({"task_id": "bees", "run_id": "../../older"}),
        json!({"task_id": "bees", "run_id": "1780000000000"}),
    ];
    put("history.jsonl", &history.map(|line| line.to_string()).join("\n"));
}

fn items(world: &World, args: &[&str]) -> Vec<Value> {
    world.ok(args)["items"].as_array().unwrap().clone()
}

#[test]
fn it_brings_everything_over_once_and_nothing_starts() {
    let world = World::new();
    lay_out(&world);
    let source = || Command::new("tar").args(["-c", "old"]).current_dir(&world.root).output().unwrap().stdout;
    let (home, before) = (world.root.join("old"), source());
    let import = ["import", "palmier", home.to_str().unwrap()];
    let report = world.ok(&import);
    assert_eq!(
        report["added"],
        json!({"tasks": 4, "runs": 3, "files": 4, "passwords": 1, "standing instructions": 1}),
        "{report:#}"
    );
    for left in [
        "99 99",
        "openhands",
        "Task empty",
        "Line 6",
        "Line 8",
        "link",
        "../../older",
        "plain.example",
        "not in the history",
    ] {
        assert!(report["left"].to_string().contains(left), "{left} is not in {report:#}");
    }
    assert_eq!(world.ok(&["settings"])["standing_instruction"], "Sign as Bo.");
    assert_eq!(world.logins(), ["https://hives.example bo"]);
    world.assert_kept();

    let [tail, texts, older, bees] = &items(&world, &["task", "list"])[..] else { panic!("not four tasks") };
    assert_eq!(report["paused"], json!([bees["id"], texts["id"], tail["id"]]));
    assert_eq!(texts["triggers"]["sms"], json!(["+1 555"]));
    assert!([tail, texts, older, bees].iter().all(|task| task["enabled"] == false));
    assert_eq!((&bees["prompt"], &bees["schedule"]["crons"]), (&json!("Weigh the hives"), &json!(["0 6 * * 2"])));
    assert_eq!((&older["prompt"], &older["plan"]), (&json!("1984"), &json!("Step one.")));
    assert!(text(&older["schedule"]["times"][0]).starts_with("2099-01-02") && texts["standing"]["home_closed"] == true);
    assert_eq!(std::fs::read_to_string(format!("{}/2025/log.csv", text(&bees["notes_dir"]))).unwrap(), "kept");

    let runs = items(&world, &["runs", "list"]);
    assert_eq!(Vec::from_iter(runs.iter().map(|run| text(&run["state"]))), ["succeeded", "interrupted", "failed"]);
    let (id, dir) = (text(&runs[0]["id"]), std::path::Path::new(text(&runs[0]["dir"])));
    assert_eq!(runs[0]["result"], "It is 41 kg.\n\n[hive one.md](<hive one.md>)");
    assert!(
        text(&world.events(id)[0]["at"]).starts_with("2026-05-28")
            && text(&runs[2]["created_at"]).starts_with("2026-02")
    );
    assert_eq!(Vec::from_iter(dir.read_dir().unwrap().map(|it| it.unwrap().file_name())), ["hive one.md"]);
    assert!(text(&world.ok(&["runs", "reply", id, "And now?"])["result"]).contains("<your-answer>\nIt is 41 kg."));

    assert!(source() == before);
    for task in ["bees", "deleted"] {
        let file = home.join(format!("jobs/tasks/{task}/1780000000000/TASKRUN.md"));
        world.write(
            &file,
            &(std::fs::read_to_string(&file).unwrap() + &message(r#"role="status" type="aborted""#, 9, "")),
        );
    }
    assert!(world.ok(&import)["left"].to_string().contains("both there and here"));
    assert_eq!(world.ok(&["runs", "show", text(&runs[1]["id"])])["state"], "aborted");

    world.ok(&["task", "delete", text(&texts["id"])]);
    world.ok(&["runs", "delete", text(&runs[1]["id"])]);
    assert_eq!(world.ok(&import)["added"], json!({"tasks": 0, "runs": 0, "files": 0}));
    assert_eq!((items(&world, &["task", "list"]).len(), items(&world, &["runs", "list"]).len()), (3, 2));
    world.terminal(&import).expect("Every Tuesday at 06:00").expect("[y/N]").type_line("y").exits(0);
    assert_eq!(
        Vec::from_iter(items(&world, &["task", "list"]).iter().map(|it| it["enabled"] == true)),
        [true, false, true]
    );
    assert!(world.refused("invalid", &["import", "palmier", "."]).contains("no Palmier data"));
}
