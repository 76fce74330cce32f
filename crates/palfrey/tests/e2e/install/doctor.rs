use serde_json::Value;

use crate::support::{NO_SANDBOX, World, text};

fn check(report: &Value, name: &str) -> (String, String) {
    let found = report["items"].as_array().unwrap().iter().find(|check| check["name"] == name);
    let found = found.unwrap_or_else(|| panic!("no {name} in {report:#}"));
    (text(&found["verdict"]).to_owned(), format!("{} {}", found["detail"], found["fix"]))
}

#[test]
fn it_tries_each_agent_in_the_sandbox_and_gives_the_fix() {
    let world = World::new();
    world.write("home/.ssh/token", "");
    world.script("bin/tool", "#!/bin/sh\n[ \"$1\" = status ] && exec cat ~/.ssh/token\necho 1.0");
    let entry = "[tool]\ncommand = ['tool']\nversion_args = ['-v']\nstatus_args = ['status']\n";
    world.agents(entry);
    let report = world.json(1, &["doctor"]);
    assert!(matches!(check(&report, "tool"), (verdict, why) if verdict == "problem" && why.contains("not signed in")));
    assert_eq!(
        ["service", "sandbox", "remote", "sh"].map(|name| check(&report, name).0),
        ["warning", "ok", "ok", "not-checked"]
    );

    world.agents(&format!("{entry}read = ['~/.ssh/token']\npass_env = ['TOOL_KEY']"));
    assert!(check(&world.json(1, &["doctor"]), "tool").1.contains("daemon.env"));
    world.write(
        "palfrey/config/daemon.env",
        "\u{feff}# Keys\r\nexport TOOL_KEY='se cret'\r\nPATH=\"$PATH:/opt/more\"\r\nPATH=\"$PATH:/opt/most\"\r\n",
    );
    world.ok(&["restart"]);
    assert_eq!(check(&world.ok(&["doctor"]), "tool").0, "ok");
    assert!(world.ok(&["runs", "list"])["items"].as_array().unwrap().is_empty());
    assert!(text(&world.sh(0, "echo $PATH", &[])["result"]).contains(":/opt/more:/opt/most"));

    world.write("palfrey/config/daemon.env", "TOOL_KEY se cret\n");
    world.refused("invalid", &["restart"]);
    assert_eq!(world.ok(&["stop"])["stopped"], true);
    let (_, why) = check(&world.json(1, &["doctor"]), "daemon");
    assert!(why.contains("not NAME=value") && !why.contains("cret"), "{why}");
}

#[test]
fn a_missing_sandbox_and_a_dead_tunnel_are_problems() {
    let world = World::with_settings(NO_SANDBOX);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    world.ok(&["init", "--tunnel", &format!("https://{closed}")]);
    let report = world.json(1, &["doctor"]);
    assert!(matches!(check(&report, "sandbox"), (verdict, why) if verdict == "problem" && why.contains("Landlock")));
    assert!(
        matches!(check(&report, "remote"), (verdict, why) if verdict == "problem" && why.contains("Start the tunnel"))
    );
}
