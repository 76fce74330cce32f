use std::process::Command;

use serde_json::{Value, json};

use super::Registry;
use crate::real_agents::model::fixture;
use crate::support::{World, text};

/// The pinned package, under this version, with its dependency inside it.
fn publish(registry: &Registry, world: &World, version: &str) {
    let run = |script: &str| {
        assert!(Command::new("sh").args(["-ec", script]).current_dir(&world.root).status().unwrap().success())
    };
    let modules = fixture("node_modules");
    run(&format!(
        "rm -rf package; cp -r {0}/@playwright/cli package; mkdir -p package/node_modules; cp -r {0}/playwright-core package/node_modules",
        modules.display()
    ));
    let mut manifest: Value =
        std::fs::read_to_string(world.root.join("package/package.json")).unwrap().parse().unwrap();
    manifest["dependencies"].as_object_mut().unwrap().retain(|name, _| name == "playwright-core");
    (manifest["version"], manifest["bundleDependencies"]) = (json!(version), json!(["playwright-core"]));
    world.write("package/package.json", &manifest.to_string());
    run(&format!("tar -czf registry/cli-{version}.tgz package"));
    manifest["dist"] = json!({"tarball": format!("{}/cli-{version}.tgz", registry.0)});
    let index = json!({"name": "@playwright/cli", "dist-tags": {"latest": version}, "versions": {version: manifest}});
    world.write("registry/@playwright%2fcli", &index.to_string());
}

#[test]
fn it_is_installed_updated_and_removed_like_an_agent_and_is_none() {
    let mut world = World::new();
    let registry = Registry::start(&mut world);
    publish(&registry, &world, "0.1.22");
    assert_eq!(world.ok(&["agents", "install", "playwright"])["items"][0]["version"], "0.1.22");
    world.refused("invalid", &["ask", "--agent", "playwright", "Hello"]);

    publish(&registry, &world, "0.1.23");
    let token = world.browser_token();
    let update = &world.rpc(&token, "updates.list", json!({})).ok()["items"][0];
    assert_eq!([&update["agent"], &update["latest"]], ["playwright", "0.1.23"]);
    world.rpc(&token, "agent.install", json!({"agent": "playwright"})).ok();
    assert_eq!(world.rpc(&token, "browser.get", json!({})).ok()["version"], "0.1.23");
    assert!(
        text(&world.sh(0, "playwright-cli open 'data:text/html,<title>It works</title>'", &[])["result"])
            .contains("Title: It works")
    );

    world.write("palfrey/config/settings.toml", "browser = '/no/chrome'");
    assert!(String::from_utf8_lossy(&world.output(&["doctor"]).stdout).contains("/no/chrome, which is not a program"));
    world.ok(&["uninstall", "--yes"]);
    assert!(!world.palfrey_home.join("state/tools").exists());
}
