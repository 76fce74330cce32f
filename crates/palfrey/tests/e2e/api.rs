//! The examples of `docs/api.md`, run as they are written.

use std::process::Command;

use serde_json::Value;

use crate::support::{PALFREY, World, text};

#[test]
fn the_curl_examples_start_one_run_and_find_it() {
    let world = World::new();
    std::os::unix::fs::symlink(PALFREY, world.root.join("bin/palfrey")).unwrap();
    world.ok(&["settings", "set", "--default-agent", "echo"]);
    let blocks = include_str!("../../../../docs/api.md").split("```sh\n").skip(1);
    let script: String = blocks.map(|block| block.split("```").next().unwrap()).collect();
    let script = script.replace("localhost:7256/", &format!("localhost:{}/", world.port()));
    assert!(!script.contains(":7256"), "{script}");
    let run = || {
        let output = Command::new("sh").args(["-ec", &script]).env_clear().envs(&world.env).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        <[Value; 2]>::try_from(replies.collect::<Result<Vec<_>, _>>().unwrap()).unwrap()
    };

    let [started, listed] = run();
    assert_eq!(listed["items"][0]["id"], text(&started["id"]));
    let ended = world.wait_for(text(&started["id"]), "succeeded");
    assert!(text(&ended["result"]).contains("Summarise the logs"), "{ended}");
    assert_eq!(world.ok(&["clients", "list"])["items"][0]["label"], "backup-script");
}
