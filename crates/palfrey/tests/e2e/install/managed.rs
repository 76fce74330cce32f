use serde_json::{Value, json};

use super::Registry;
use crate::support::{World, eventually, text};

fn tool(world: &World) -> Value {
    world.ok(&["agents"])["items"].as_array().unwrap().iter().find(|agent| agent["key"] == "tool").unwrap().clone()
}

fn said(world: &World) -> Value {
    world.ok(&["ask", "--agent", "tool", "Hello"])["result"].take()
}

#[test]
fn an_agent_is_installed_updated_and_removed_and_a_failed_update_leaves_it_working() {
    let mut world = World::new();
    let registry = Registry::start(&mut world);
    registry.publish(&world, "1.0.0", "echo tool 1.0.0");
    assert_eq!(tool(&world)["install"], "palfrey agents install tool");
    assert_eq!(world.ok(&["agents", "install", "tool"])["items"], json!([{"agent": "tool", "version": "1.0.0"}]));
    world.ok(&["restart"]);
    eventually("the daemon to probe it", || (tool(&world)["version"] == "1.0.0").then_some(()));
    assert_eq!((&tool(&world)["managed"], said(&world)), (&json!(true), json!("tool 1.0.0")));
    assert_eq!(world.ok(&["update", "--check"])["items"], json!([]));

    let before = tool(&world)["path"].take();
    world.ok(&["agents", "update"]);
    assert_eq!(tool(&world)["path"], before);

    registry.publish(&world, "1.1.0", "echo broken >&2; exit 1");
    assert!(world.refused("conflict", &["agents", "update"]).contains("still works"));
    assert_eq!(said(&world), "tool 1.0.0");

    registry.publish(&world, "1.2.0", "echo tool 1.2.0");
    let owner = world.browser_token();
    let offered = json!([{"agent": "tool", "label": "Tool", "current": "1.0.0", "latest": "1.2.0"}]);
    assert_eq!(world.rpc(&owner, "updates.list", json!({})).ok()["items"], offered);
    assert_eq!(world.rpc(&world.script_token(), "agent.install", json!({"agent": "tool"})).status, 403);
    world.rpc(&owner, "agent.install", json!({"agent": "tool"})).ok();
    assert_eq!((&tool(&world)["version"], said(&world)), (&json!("1.2.0"), json!("tool 1.2.0")));
    assert_eq!(world.rpc(&owner, "updates.list", json!({})).ok()["items"], json!([]));

    let program = text(&tool(&world)["path"]).to_owned();
    world.sh(1, &format!("echo exit >> {program}"), &[]);
    world.ok(&["agents", "uninstall", "tool"]);
    assert!(tool(&world)["path"].is_null() && !std::path::Path::new(&program).exists());
}

#[test]
fn an_agent_that_npm_cannot_tell_about_is_not_called_up_to_date() {
    let mut world = World::new();
    let registry = Registry::start(&mut world);
    registry.publish(&world, "1.0.0", "echo tool 1.0.0");
    world.ok(&["agents", "install", "tool"]);
    std::fs::remove_file(world.root.join("registry/tool")).unwrap();
    let complaint = world.refused("unreachable", &["update", "--check"]);
    assert!(complaint.contains("Could not ask for a newer Tool") && complaint.contains("npm view"), "{complaint}");
}

#[test]
fn the_owners_own_copy_is_found_under_nvm_and_is_never_updated_or_removed() {
    let mut world = World::new();
    Registry::start(&mut world);
    for version in ["v9.1.0", "v22.3.0"] {
        world.script(
            format!("home/.nvm/versions/node/{version}/bin/palfrey-test-tool"),
            &format!("#!/bin/sh\necho {version}"),
        );
    }
    assert_eq!((&tool(&world)["managed"], said(&world)), (&json!(false), json!("v22.3.0")));
    for verb in ["update", "uninstall"] {
        assert!(world.refused("conflict", &["agents", verb, "tool"]).contains("leaves it alone"));
    }
    assert!(world.refused("conflict", &["agents", "install", "tool"]).contains("Nothing was installed"));
    assert!(world.refused("invalid", &["agents", "install", "sh"]).contains("not on npm"));
    assert_eq!(said(&world), "v22.3.0");
}

#[test]
fn a_described_agent_signs_in_apart_from_the_owner_and_a_run_that_failed_before_gets_that() {
    let world = World::new();
    let script = r#"#!/bin/sh
        if [ "$1" = login ]; then mkdir -p "$TOOL_HOME/keys"; echo ours > "$TOOL_HOME/keys/token"
            echo chosen > "$TOOL_HOME/model"; exit; fi
        (echo planted >> "$TOOL_HOME/model") 2> /dev/null
        cat "$TOOL_HOME/keys/token" "$TOOL_HOME/rules" "$TOOL_HOME/model" && ! cat ~/.tool/keys/token 2> /dev/null && exit
        rm -rf "$TOOL_HOME"; ln -s ~/elsewhere "$TOOL_HOME"; echo Not logged in >&2; exit 1"#;
    world.script("bin/tool", script);
    world.write("home/.tool/keys/token", "theirs\n");
    world.write("home/.tool/rules", "be kind\n");
    let elsewhere = world.folder("home/elsewhere");
    world.agents(
        "[tool]\ncommand = ['tool']\nlogin_args = ['login']\nhome = { TOOL_HOME = '.tool' }\n\
         sign_in = ['.tool/keys/token', '.tool/model']\nsettings = ['.tool/rules', '.tool/model']\nhide = ['.tool']\nwrites_sign_in = true",
    );
    let run = world.json(1, &["ask", "--agent", "tool", "Hello"]);
    assert!(text(&run["failure"]["hint"]).contains("palfrey agents login tool"), "{run}");
    world.ok(&["agents", "login", "tool"]);
    assert_eq!(world.ok(&["runs", "retry", text(&run["id"])])["result"], "ours\nbe kind\nchosen");
    assert_eq!(std::fs::read_to_string(world.home.join(".tool/keys/token")).unwrap(), "theirs\n");
    assert_eq!(elsewhere.read_dir().unwrap().count(), 0);
}

#[test]
fn a_prompt_in_an_argument_or_a_file_stays_text_and_comes_after_the_model() {
    let world = World::new();
    world.agents(
        "[words]\ncommand = ['printf', '<%s>', '-p', '{prompt}']\nmodel_args = ['{model}']\ninstructions = false\n\
         [file]\ncommand = ['cat', '{prompt_file}']\ninstructions = false",
    );
    let prompt = "$(id) {model} {prompt_file}\n'\"";
    let result = |args: &[&str]| world.ok(&[&["ask", prompt], args].concat())["result"].take();
    assert_eq!(result(&["--agent=words", "--model=big"]), format!("<big><-p><{prompt}>"));
    assert_eq!(result(&["--agent=file"]), prompt);
    let long = world.json_with_input(1, &["ask", "--agent=words", "-"], &[b'x'; 200_000]);
    assert!(text(&long["failure"]["message"]).contains("at most 120 KiB"), "{long}");
}
