//! Setting up, keeping up to date, moving in and leaving.

mod browser;
mod doctor;
mod managed;
mod palari;
mod palmier;
mod releases;
mod uninstall;
mod wizard;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::real_agents::model::node;
use crate::support::World;

/// Serves a folder on loopback until the tests end, and returns its address.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head =
                Vec::from_iter(BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()));
            let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
            let (status, body) =
                std::fs::read(folder.join(&path[1..])).map_or(("404 Not Found", vec![]), |it| ("200 OK", it));
            let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
        }
    });
    address
}

/// A registry for the real npm, with one package, which is the agent `tool`.
struct Registry(String);

impl Registry {
    fn start(world: &mut World) -> Self {
        let address = serve(world.folder("registry"));
        *world.env.get_mut("PATH").unwrap() += &format!(":{}", node().parent().unwrap().display());
        world.env.insert("npm_config_registry".into(), address.clone());
        world.env.insert("npm_config_update_notifier".into(), "false".into());
        world.agents(
            "[tool]\nlabel = 'Tool'\ncommand = ['palfrey-test-tool']\nnpm = 'tool'\nversion_args = ['--version']",
        );
        Self(address)
    }

    /// As the real CLIs do, it puts its program in place with a script.
    fn publish(&self, world: &World, version: &str, script: &str) {
        let scripts = json!({"postinstall": "cp real cli"});
        let mut manifest =
            json!({"name": "tool", "version": version, "bin": {"palfrey-test-tool": "cli"}, "scripts": scripts});
        world.write("package/package.json", &manifest.to_string());
        world.script("package/cli", "#!/bin/sh\nexit 9\n");
        world.script("package/real", &format!("#!/bin/sh\n{script}\n"));
        let archive = format!("registry/tool-{version}.tgz");
        assert!(
            Command::new("tar")
                .args(["-czf", &archive, "package"])
                .current_dir(&world.root)
                .status()
                .unwrap()
                .success()
        );
        (manifest["dist"], manifest["hasInstallScript"]) =
            (json!({"tarball": format!("{}/tool-{version}.tgz", self.0)}), json!(true));
        let index = json!({"name": "tool", "dist-tags": {"latest": version}, "versions": {version: manifest}});
        world.write("registry/tool", &index.to_string());
    }
}
