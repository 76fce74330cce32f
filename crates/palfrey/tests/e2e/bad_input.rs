//! Bad input gets a clear error and loses nothing, and text passes through as it is.

use base64::Engine;
use serde_json::json;

use crate::support::{World, text};

const MIB: usize = 1 << 20;

#[test]
fn prompts_and_output_pass_through_unchanged() {
    let world = World::new();
    let prompt = "- $$5 $& {{x}} %s `id` $(id) \\n \"'\0\x1b[31m\r\n\t<!-- palmier:message --> é🐎 \u{2028}.";
    let run = world.json_with_input(0, &["ask", "--agent", "echo", "-"], prompt.as_bytes());
    assert_eq!((text(&run["result"]), world.said(text(&run["id"]))), (prompt, prompt.to_owned()));
    assert_eq!(world.ok(&["task", "show", text(&run["task_id"])])["prompt"], prompt);
    assert_eq!(world.ok(&["ask", "--agent", "echo", "- a list"])["result"], "- a list");
    assert_eq!(world.ok(&["ask", "--agent", "echo", "--", "--help"])["result"], "--help");
}

#[test]
fn a_character_split_across_writes_arrives_whole() {
    let run = World::new().sh(0, r"printf 'a\360\237'; sleep 0.2; printf '\220\216b\377'", &[]);
    assert_eq!(run["result"], "a🐎b\u{fffd}");
}

#[test]
fn the_largest_prompt_arrives_whole_and_one_byte_more_is_refused() {
    let world = World::new();
    let prompt = "é".repeat(MIB / 2);
    let run = world.json_with_input(0, &["ask", "--agent", "echo", "-"], prompt.as_bytes());
    let id = text(&run["id"]);
    assert_eq!(world.said(id), prompt);
    assert!(run["result_clipped"] == true && prompt.ends_with(text(&run["result"])));

    let (token, stored) = (world.script_token(), world.events(id)[0]["body"]["stored"].clone());
    let params = json!({ "run_id": id, "offset": stored["offset"], "bytes": stored["bytes"] });
    let chunk = world.rpc(&token, "taskrun.body", params).ok();
    assert_eq!(base64::prelude::BASE64_STANDARD.decode(text(&chunk["data"])).unwrap(), prompt.as_bytes()[..MIB / 2]);
    assert_eq!(chunk["next"], MIB / 2);

    let over = format!("{prompt}!");
    assert_eq!(
        world.json_with_input(2, &["ask", "--agent", "echo", "-"], over.as_bytes())["error"]["code"],
        "too-large"
    );
    assert_eq!(world.rpc(&token, "task.create", json!({ "prompt": over, "agent": "echo" })).status, 413);
}

#[test]
fn pages_are_bounded_in_bytes() {
    let world = World::new();
    let token = world.script_token();
    for _ in 0..5 {
        world.rpc(&token, "task.create", json!({ "prompt": "x".repeat(200_000), "agent": "echo" })).ok();
    }
    let page = world.rpc(&token, "task.list", json!({})).ok();
    assert!(page["items"].as_array().unwrap().len() == 2 && page["next"].is_string());

    let run = world.sh(0, "yes | head -c 3000000", &[]);
    let brief = world.rpc(&token, "taskrun.get", json!({ "run_id": run["id"], "brief": true })).ok();
    assert_eq!((text(&brief["result"]).len(), &brief["result_clipped"]), (2048, &json!(true)));
    let last = world.rpc(&token, "taskrun.events", json!({ "run_id": run["id"] }));
    assert!(
        last.body.len() < 300_000 && last.ok()["items"].as_array().unwrap().last().unwrap()["state"] == "succeeded"
    );
    assert!(world.rpc(&token, "taskrun.list", json!({})).body.len() < 5000);
}

#[test]
fn a_run_that_prints_past_the_limit_is_stopped_and_keeps_what_it_printed() {
    let world = World::with_settings("max_output_mib = 1");
    for line in ["echo first; yes", "echo first; yes >&2"] {
        let run = world.sh(1, line, &[]);
        assert_eq!(run["failure"]["kind"], "output-limit");
        assert!(world.said(text(&run["id"])).starts_with("first\n"));
        let log = world.palfrey_home.join("data/runs").join(text(&run["id"])).join("events.jsonl");
        assert!(log.metadata().unwrap().len() < 2 * MIB as u64);
    }
}

#[test]
fn no_malformed_request_ends_the_daemon() {
    let world = World::new();
    let (token, pid) = (world.script_token(), world.ok(&["info"])["pid"].clone());
    let bearer = format!("Authorization: Bearer {token}");
    for line in [
        "GET //",
        "GET /%00",
        "GET /../../Cargo.toml",
        "GET /assets/%2e%2e/",
        "PUT /rpc/host.info",
        "POST /rpc/",
        "GET /ws",
    ] {
        assert!((400..500).contains(&world.http(line, &[], "").status), "{line}");
    }
    for bytes in [&b"\0\xff\xfe\r\n\r\n"[..], b"GET / HTTP/1.1\r\n\r\n", b"GET / HTTP/1.1\r\nHost: \xff\r\n\r\n"] {
        assert!((400..500).contains(&world.raw(bytes).status), "{bytes:?}");
    }
    let deep = "[".repeat(100_000);
    let bodies =
        ["null", "[]", "{", "{}", &deep, r#"{"prompt":1}"#, r#"{"prompt":"\ud800"}"#, r#"{"prompt":"a","agnet":"sh"}"#];
    for body in bodies.into_iter().chain([r#"{"prompt":" ","agent":"sh"}"#, r#"{"prompt":"a","agent":"nobody"}"#]) {
        assert_eq!(world.http("POST /rpc/task.create", &[&bearer], body).code(), "invalid", "{body:.40}");
    }
    world.ok(&["task", "add", "--agent", "sh", "true"]);
    for id in ["", ".", "../config", "a;touch x", "%", "_", "\0"] {
        assert_eq!(world.rpc(&token, "task.run", json!({ "id": id })).code(), "not-found", "{id}");
    }
    assert_eq!(world.rpc(&token, "no.such", json!({})).code(), "not-found");
    assert_eq!(world.rpc(&token, "task.list", json!({ "cursor": "x" })).code(), "invalid");

    let announced =
        format!("POST /rpc/task.create HTTP/1.1\r\nHost: localhost\r\n{bearer}\r\nContent-Length: 200000000\r\n\r\n");
    assert_eq!(world.raw(announced.as_bytes()).code(), "too-large");
    for frame in
        [json!(null), json!({ "type": "call" }), json!({ "type": "watch", "id": 1, "run_id": "..", "after": u64::MAX })]
    {
        let mut socket = world.socket(&token);
        socket.send(&frame);
        assert!(socket.next()["error"]["message"].is_string(), "{frame}");
    }
    assert_eq!(world.ok(&["info"])["pid"], pid);
}

#[test]
fn a_settings_file_that_cannot_be_read_is_an_error_and_is_left_alone() {
    for (name, content, cause) in [
        ("agents.toml", "[sh]\ncomand = [\"sh\"]", "comand"),
        ("agents.toml", "[sh\n", "line 1"),
        ("settings.toml", "\nallow_unsandboxd = true", "line 2"),
        ("settings.toml", "sandbox = \"off\"", "off"),
    ] {
        let world = World::new();
        let path = world.write(world.palfrey_home.join("config").join(name), content);
        let refusal = world.refused("invalid", &["ask", "--agent", "sh", "true"]);
        assert!(refusal.contains(cause) && refusal.contains(name), "{refusal}");
        world.refused("invalid", &["settings", "set", "--default-agent", "demo"]);
        assert_eq!(std::fs::read_to_string(path).unwrap(), content);
    }
}

#[test]
fn a_damaged_key_or_database_is_never_replaced() {
    for name in ["config/owner.key", "data/palfrey.db"] {
        let world = World::new();
        let damaged = "cut short ".repeat(20);
        let path = world.write(world.palfrey_home.join(name), &damaged);
        assert!(world.refused("invalid", &["info"]).contains(name));
        assert_eq!(std::fs::read_to_string(path).unwrap(), damaged);
    }
}

#[test]
fn wrong_usage_exits_2_and_starts_nothing() {
    let world = World::new();
    for args in
        [&["ask"][..], &["ask", "--detatch"], &["ask", "--grant", "root", "hi"], &["rnus"], &["proof"], &["ask", " "]]
    {
        world.refused("invalid", args);
        assert_eq!(world.output(args).status.code(), Some(2), "{args:?}");
    }
    assert_eq!(world.json_with_input(2, &["ask", "-"], b"\xff\xfeh\0i\0")["error"]["code"], "invalid");
    assert_eq!(world.ok(&["runs", "list"])["items"], json!([]));
}

#[test]
fn a_port_that_is_taken_is_named() {
    let (mut world, taken) = (World::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    assert!(world.refused("unavailable", &["serve", "--port", &port]).contains(&port));
    world.env.insert("PALFREY_PORT".into(), port.clone());
    assert!(world.refused("unavailable", &["info"]).contains(&port));
}
