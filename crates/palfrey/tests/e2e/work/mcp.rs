//! `mcp serve`, with the official SDK's client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::project::{Project, changed, each};
use crate::real_agents::model::{fixture, node};
use crate::support::{PALFREY, World, eventually, kill, processes, text, unique_seconds};

struct Client {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    heard: Vec<Value>,
    sent: u64,
}

impl Client {
    fn start(world: &World, options: &[&str]) -> Self {
        let mut command = Command::new(node());
        command.arg(fixture("mcp-client.mjs")).args(["editor", PALFREY, "mcp", "serve"]).args(options);
        command.env_clear().envs(&world.env).current_dir(&world.cwd).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()).lines(), child, heard: vec![], sent: 0 }
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        let request = json!({ "id": self.sent, "method": method, "params": params });
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").unwrap();
        self.sent
    }

    fn hear(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        while !self.heard.iter().any(&is_wanted) {
            let line: Value = serde_json::from_str(&self.output.next().expect("the client ended").unwrap()).unwrap();
            assert!(line["fault"].is_null(), "{line}");
            self.heard.push(line);
        }
        self.heard.iter().find(|line| is_wanted(line)).unwrap().clone()
    }

    fn result(&mut self, id: u64) -> Value {
        let line = self.hear(|line| line["id"] == id && line["progress"].is_null());
        line.get("result").unwrap_or_else(|| panic!("{line}")).clone()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.result(id)
    }

    #[track_caller]
    fn call(&mut self, is_error: bool, name: &str, arguments: Value) -> Value {
        let result = self.request("call", json!({ "name": name, "arguments": arguments }));
        assert_eq!(result["isError"], is_error, "{name}: {result}");
        serde_json::from_str(text(&result["content"][0]["text"])).unwrap()
    }

    #[track_caller]
    fn ok(&mut self, name: &str, arguments: Value) -> Value {
        self.call(false, name, arguments)
    }

    /// Returns the cause and the next step.
    #[track_caller]
    fn refused(&mut self, code: &str, name: &str, arguments: Value) -> String {
        let error = &self.call(true, name, arguments)["error"];
        assert_eq!(error["code"], code, "{error}");
        format!("{} {}", text(&error["message"]), text(&error["hint"]))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

#[test]
fn it_offers_the_loop_and_nothing_of_the_owners() {
    let project = Project::new("");
    let id = project.reviewed("docs/notes.md", &[]);
    let mut client = Client::start(&project, &[]);
    assert!(text(&client.result(0)["instructions"]).contains("`advance`"));
    let tools = client.request("list", json!({}))["tools"].clone();
    let all = ["queue", "detail", "next", "start", "brief", "check", "advance", "release", "handoff", "docs_check"];
    assert_eq!(each(&tools, "name"), all);
    for tool in tools.as_array().unwrap() {
        let name = text(&tool["name"]);
        assert_eq!(tool["annotations"]["readOnlyHint"], !["start", "advance", "release"].contains(&name));
        assert_eq!(tool["inputSchema"]["additionalProperties"], false, "{name}");
        assert!(client.refused("invalid", name, json!({"as": "owner"})).contains("unknown field `as`"));
    }
    for name in ["approve", "land", "widen", "review"] {
        assert!(client.refused("invalid", name, json!({"id": id})).contains("The tools are"));
    }
    client.refused("invalid", "detail", json!({"id": 7}));
    client.refused("invalid", "start", json!({"lease_minutes": u32::MAX}));
    client.refused("invalid", "release", json!({"id": id, "next_action": "Wait"}));
    assert_eq!(project.detail(&id)["state"], "human-decision-required");

    let refused = project.output(&["mcp", "serve", "--json", "--as", "Owner"]);
    assert_eq!((refused.status.code(), &*refused.stdout), (Some(1), &b""[..]));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("can't act as the owner"));
    let unused = project.output(&["mcp", "serve"]);
    assert_eq!((unused.status.code(), unused.stdout, unused.stderr), (Some(0), vec![], vec![]));
}

#[test]
fn an_item_goes_through_the_loop_with_the_commands_own_json() {
    let project = Project::new("[checks]\ndated = 'echo Looking for a day; grep Thursday docs/notes.md'");
    let mut client = Client::start(&project, &[]);
    assert_eq!(client.ok("next", json!({})), json!({"id": null, "state": null}));
    assert_eq!(client.call(true, "docs_check", json!({})), project.json(1, &["docs", "check"]));
    project.ok(&["work", "init"]);
    assert_eq!(client.ok("docs_check", json!({})), project.ok(&["docs", "check"]));
    let id = project.add(&["--write", "docs/notes.md"]);
    assert_eq!(client.ok("queue", json!({})), project.ok(&["queue"]));
    assert_eq!(client.ok("next", json!({})), project.ok(&["agent", "next"]));
    assert_eq!(client.ok("start", json!({"dry_run": true}))["state"], "ready");
    assert_eq!(client.ok("start", json!({}))["state"], "in-progress");
    assert_eq!(client.ok("brief", json!({})), project.ok(&["agent", "brief"]));

    project.shell("echo x >> deploy/production.yml");
    assert_eq!(client.call(true, "check", json!({})), project.json(1, &["agent", "check"]));
    assert!(client.refused("forbidden", "check", json!({})).contains("deploy/production.yml is outside"));
    project.shell("git checkout -q .; echo Launch >> docs/notes.md");
    assert!(client.refused("conflict", "advance", json!({})).contains("not committed"));
    project.shell("git commit -qam Launch");
    let blocked = client.call(true, "advance", json!({}));
    assert_eq!((text(&blocked["state"]), text(&blocked["failures"][0]["output"])), ("blocked", "Looking for a day"));

    project.shell("echo Thursday >> docs/notes.md; git commit -qam Day");
    assert_eq!(client.ok("advance", json!({"dry_run": true})), project.ok(&["agent", "advance", "--dry-run"]));
    let item = client.ok("advance", json!({"summary": "Dated.", "not_done": ["The hour"]}));
    assert_eq!((text(&item["state"]), changed(&item)), ("review-required", vec!["docs/notes.md"]));
    assert_eq!((&item, &item["attempt"]["not_done"]), (&project.detail(&id), &json!(["The hour"])));
    assert_eq!(item["attempt"]["builder"]["agent"], "mcp:editor");
    assert_eq!(client.ok("detail", json!({"id": id[..4], "diff": true})), project.ok(&["detail", &id, "--diff"]));
    project.ok(&["review", "record", &id, "--verdict", "accept-ready"]);
    assert_eq!(client.ok("handoff", json!({"id": id})), project.ok(&["agent", "handoff", &id]));
    project.approve(&id);
    assert_eq!(each(&client.ok("queue", json!({"closed": true}))["items"], "state"), ["completed"]);
    project.ok(&["proof", "export", &id, "--signed", "--output", project.root.join("proof.json").to_str().unwrap()]);
}

#[test]
fn it_frees_only_its_own_lease() {
    let project = Project::new("");
    let (mut ann, mut bob) = (Client::start(&project, &["--as", "ann"]), Client::start(&project, &[]));
    let id = project.started(&[]);
    // In a shell, with the very name that `bob` has.
    assert!(bob.refused("forbidden", "release", json!({})).contains("The owner can free it"));
    project.ok(&["agent", "release", &id]);
    ann.ok("start", json!({"id": id}));
    bob.refused("forbidden", "release", json!({"id": id}));
    bob.refused("conflict", "start", json!({"id": id}));
    assert_eq!(project.detail(&id)["lease"]["holder"]["actor"], "ann");
    let released = ann.ok("release", json!({"reason": "No date", "next_action": "Ask"}));
    assert_eq!((&released["lease"], text(&released["blocker"]["reason"])), (&json!(null), "No date"));

    let running = project.add(&["--write", "src"]);
    project.builder(&format!("sleep {}", unique_seconds()));
    project.ok(&["work", "run", &running, "--agent", "builder", "--reviewer", "critic", "--detach"]);
    eventually("the run's lease", || project.detail(&running)["lease"]["holder"]["run"].as_str().map(drop));
    bob.refused("forbidden", "release", json!({"id": running}));
}

#[test]
fn no_session_that_had_a_hand_in_the_work_reviews_it() {
    let mut project = Project::new("");
    let id = project.add(&["--write", "docs"]);
    project.env.insert("CLAUDECODE".into(), "1".into());
    let mut clients = ["first", "second"].map(|session| {
        project.env.insert("CLAUDE_CODE_SESSION_ID".into(), session.into());
        Client::start(&project, &[])
    });
    clients[0].ok("start", json!({}));
    clients[1].refused("forbidden", "release", json!({}));
    project.shell("echo more >> docs/notes.md; git commit -qam More");
    clients[1].ok("advance", json!({}));
    for (session, status) in [("first", 1), ("second", 1), ("third", 0)] {
        project.env.insert("CLAUDE_CODE_SESSION_ID".into(), session.into());
        project.json(status, &["review", "record", &id, "--verdict", "accept-ready"]);
    }
}

#[test]
fn a_long_check_holds_up_no_other_call_and_runs_once_for_a_client_that_gave_up() {
    let seconds = unique_seconds();
    let project = Project::new(&format!("[checks]\nslow = 'sleep {seconds}; true'"));
    let (id, mut client) = (project.add(&["--write", "docs"]), Client::start(&project, &[]));
    client.ok("start", json!({}));
    project.shell("echo more >> docs/notes.md; git commit -qam More");
    let advance = json!({"name": "advance", "arguments": {"id": id}});
    let first = client.send("call", advance.clone());
    client.hear(|line| line["progress"].as_str().is_some_and(|said| said.contains("Running the check: sleep")));
    let sleeper = eventually("the check", || processes(&["sleep", &seconds]).pop());
    assert_eq!(client.request("ping", json!({})), json!({}));
    assert_eq!(client.ok("detail", json!({"id": id}))["state"], "in-progress");

    client.request("cancel", json!({"id": first}));
    let second = client.send("call", advance);
    client.hear(|line| line["id"] == second);
    kill(sleeper, rustix::process::Signal::TERM);
    assert!(text(&client.result(second)["content"][0]["text"]).contains("review-required"));
    assert_eq!(each(&project.ok(&["history", &id])["items"], "event"), ["checked", "started", "added"]);
}

#[test]
fn a_client_that_leaves_ends_the_check_and_keeps_the_lease() {
    let seconds = unique_seconds();
    let project = Project::new(&format!("[checks]\nslow = 'sleep {seconds}'"));
    let (id, mut client) = (project.started(&[]), Client::start(&project, &[]));
    project.shell("echo more >> docs/notes.md; git commit -qam More");
    client.send("call", json!({"name": "advance"}));
    eventually("the check", || processes(&["sleep", &seconds]).pop());
    drop(client);
    eventually("the check to end", || processes(&["sleep", &seconds]).is_empty().then_some(()));
    assert_eq!(project.detail(&id)["state"], "in-progress");
}

#[test]
fn it_stays_in_one_repository_and_says_when_it_has_none() {
    let mut project = Project::new("");
    let id = project.add(&[]);
    project.cwd = project.folder("home/other");
    assert_eq!(Client::start(&project, &["--in", "~/my shop/src"]).ok("next", json!({}))["id"], id);
    assert!(
        Client::start(&project, &["--in", "gone"]).refused("invalid", "next", json!({})).contains("Can't use gone")
    );
    let mut client = Client::start(&project, &[]);
    for name in ["queue", "next", "start", "brief", "check", "advance", "release", "detail", "handoff", "docs_check"] {
        let arguments = if ["detail", "handoff"].contains(&name) { json!({"id": id}) } else { json!({}) };
        let said = client.refused("invalid", name, arguments);
        assert!(said.contains("not in a git repository") && said.contains("--in DIR"), "{said}");
    }
    project.shell("git init -q; git commit -qm Start --allow-empty");
    assert_eq!(client.ok("queue", json!({}))["items"], json!([]));
    client.refused("not-found", "start", json!({"id": id}));
}

#[test]
fn large_results_are_paged_or_cut_and_say_so() {
    let project = Project::new("");
    let goal = "é".repeat(500_000);
    let id = project.json_with_input(0, &["work", "add", "Long", "--goal", "-"], goal.as_bytes())["id"].clone();
    let mut client = Client::start(&project, &[]);
    let brief = client.ok("start", json!({}));
    assert_eq!((&brief["clipped"], &brief["id"]), (&json!(["/goal"]), &id));
    assert!(brief.to_string().len() <= 384 * 1024 && goal.starts_with(text(&brief["goal"])));
    client.ok("release", json!({"reason": "Too long"}));

    let id = project.started(&[]);
    project.shell("seq 100000 > docs/notes.md; git commit -qam Count");
    client.ok("advance", json!({}));
    let (mut page, mut hunks) = (client.ok("handoff", json!({"id": id})), String::new());
    loop {
        assert!(page["clipped"].is_null());
        hunks.extend(each(&page["diff"]["items"], "hunks"));
        let Some(cursor) = page["diff"]["next"].as_str() else { break };
        page = client.ok("detail", json!({"id": id, "cursor": cursor}));
    }
    assert_eq!(hunks.lines().filter(|line| line.starts_with('+')).count(), 100_000);

    project.write(project.top.join("README.md"), &"[a](gone.md)\n".repeat(5000));
    let report = client.call(true, "docs_check", json!({}));
    assert!(report["clipped"] == json!(["/findings"]) && text(&report["error"]["message"]).contains("of 5004"));
}
