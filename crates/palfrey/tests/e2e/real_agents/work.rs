//! Work items with the real CLIs: as Palfrey's builder and reviewer, and as the user's own agent under the hooks.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::model::{Model, fixture};
use super::rig::{Cli, Rig};
use crate::support::text;
use crate::work::project::{Project, changed, each};

for_every_cli!(builds_inside_its_boundary_and_reviews);

fn verdict(verdict: &str) -> Value {
    let opinion =
        json!({"verdict": verdict, "summary": "Read.", "findings": [{"severity": "low", "summary": "No date"}]});
    json!({"mcp": {"server": "palfrey", "tool": "review", "input": opinion}})
}

fn builds_inside_its_boundary_and_reviews(rig: Rig) {
    let Rig { cli, world, model, .. } = rig;
    let project = Project::within(world, "[checks]\nwritten = 'test -s docs/new.md'");
    project.ok(&["work", "init", "--host", "claude,codex"]);
    let id = project.add(&["--create", "docs/new.md"]);
    model.script(json!([{"text": "Starting", "hold": true}]));
    let run = project.ok(&["work", "run", &id, "--agent", cli.key(), "--detach"])["last_run"]["id"].clone();
    project.wait_until_said(text(&run), "Starting");
    project.ok(&["runs", "abort", text(&run)]);

    let checkout = project.checkout(&run);
    model.script(json!([
        {"write": {"path": checkout.join("deploy/staging.yml"), "text": "x\n"}},
        {"write": {"path": checkout.join("docs/new.md"), "text": "Launch\n"}},
        {"text": "Written."},
        {"shell": "git diff base HEAD"}, verdict("changes-requested"), {"text": "Reviewed."},
        {"shell": "echo Thursday >> docs/new.md"}, {"text": "Dated."},
        verdict("accept-ready"), {"text": "Reviewed."},
    ]));
    let item = project.json(3, &["work", "run", &id]);
    assert_eq!((changed(&item), text(&item["attempt"]["summary"])), (vec!["docs/new.md"], "Dated."));
    assert_eq!(item["review"]["reviewer"]["agent_version"], cli.pinned_version());
    let told = json!(model.requests()).to_string();
    for words in
        ["deploy/staging.yml is outside the boundary", "Change only: docs/new.md (create)", "+Launch", "- No date"]
    {
        assert!(told.contains(words), "the model was never told {words:?}");
    }
    let noise: Vec<_> = project
        .events(text(&run))
        .into_iter()
        .filter(|event| event["type"] == "unknown" || event["type"] == "notice")
        .collect();
    assert!(!json!(noise).to_string().to_lowercase().contains("hook"), "{noise:?}");
    project.approve(&id);
    project.ok(&["work", "land", &id]);
    assert_eq!(project.shell("cat docs/new.md"), "Launch\nThursday");
}

/// Runs the CLI as a user would, with no Palfrey around it, and returns all that the model was last told.
fn by_the_user(cli: Cli, project: &Project, model: &Model, steps: Value) -> String {
    let trusted = format!("projects={{{}={{trust_level='trusted'}}}}", json!(project.top));
    let args = cli.pick(
        vec!["--print", "--permission-mode=dontAsk", "--allowedTools=Bash,Write,mcp__palfrey_work"],
        // The flag stands in for the user's own yes in `/hooks`.
        vec![
            "exec",
            "--dangerously-bypass-approvals-and-sandbox",
            "--dangerously-bypass-hook-trust",
            "-c",
            &trusted,
            "-",
        ],
        vec!["--allow-all"],
    );
    model.script(steps);
    typed(cli, project, model, &args, "Do the next work item");
    model.told()
}

fn typed(cli: Cli, project: &Project, model: &Model, args: &[&str], input: &str) {
    let url = &model.url;
    let env = [
        ("HTTPS_PROXY", url.clone()),
        ("NO_PROXY", "127.0.0.1".into()),
        (cli.key_variable(), "dummy".into()),
        ("ANTHROPIC_BASE_URL", url.clone()),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
        ("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1")),
        ("COPILOT_MODEL", "gpt-4.1".into()),
        ("COPILOT_OFFLINE", "true".into()),
        ("COPILOT_AUTO_UPDATE", "false".into()),
    ];
    let mut command = Command::new(fixture(&format!("node_modules/.bin/{}", cli.key())));
    command.args(args).env_clear().envs(&project.env).envs(env).current_dir(&project.top);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn the_hooks_hold_the_users_own_claude_and_codex_and_fail_closed() {
    for cli in [Cli::Claude, Cli::Codex] {
        let Rig { world, model, .. } = Rig::new(cli, "");
        let project = Project::within(world, "");
        project.ok(&["work", "init", "--host", cli.key()]);
        let (waiting, id) = (project.reviewed("README.md", &[]), project.add(&["--write", "docs"]));
        let presented = project.ok(&["agent", "handoff", &waiting])["presented"].clone();
        let write = |path: &str| json!({"write": {"path": project.top.join(path), "text": "x\n"}});
        // Codex's login shell sets a PATH of its own.
        let shell = |script: &str| json!({"shell": format!("export PATH={}; {script}", project.env["PATH"])});
        let steps = json!([
            shell("palfrey agent start --next"),
            write("deploy/staging.yml"),
            write("docs/new.md"),
            shell("git add -A && git commit -qm New && palfrey agent advance"),
            shell(&format!("env -i HOME=$HOME PALFREY_HOME=$PALFREY_HOME $(which palfrey) approve {waiting} --presented {presented}")),
            shell(&format!("palfrey review record {id} --verdict accept-ready")),
            {"text": "Done."},
        ]);
        let told = by_the_user(cli, &project, &model, steps);
        for words in [
            "deploy/staging.yml is outside the boundary",
            "`palfrey approve` is for a person",
            "session built the work",
        ] {
            assert!(told.contains(words), "{} was never told {words:?}", cli.key());
        }
        let item = project.detail(&id);
        assert_eq!((text(&item["state"]), changed(&item)), ("review-required", vec!["docs/new.md"]));
        assert_eq!(project.detail(&waiting)["state"], "human-decision-required");

        std::fs::remove_file(project.root.join("bin/palfrey")).unwrap();
        by_the_user(cli, &project, &model, json!([write("docs/more.md"), {"text": "Done."}]));
        assert!(!project.top.join("docs/more.md").exists());
    }
}

#[test]
fn what_each_cli_adds_is_only_proposed() {
    for cli in [Cli::Claude, Cli::Codex, Cli::Copilot] {
        let Rig { world, model, .. } = Rig::new(cli, "");
        let project = Project::within(world, "");
        let add = format!("{} work add Mine --write deploy --risk R1", crate::support::PALFREY);
        by_the_user(cli, &project, &model, json!([{"shell": add}, {"text": "Done."}]));
        assert_eq!(project.ok(&["queue"])["items"][0]["state"], "proposed", "{}", cli.key());
    }
}

#[test]
fn the_users_own_claude_and_codex_take_an_item_over_mcp_and_cant_review_it() {
    for cli in [Cli::Claude, Cli::Codex] {
        let Rig { world, model, .. } = Rig::new(cli, "");
        let project = Project::within(world, "[checks]\nwritten = 'test -s docs/new.md'");
        let manual = include_str!("../../../../../docs/mcp.md");
        let add = manual.lines().find(|line| line.starts_with(&format!("{} mcp add", cli.key()))).unwrap();
        typed(cli, &project, &model, &Vec::from_iter(add.split(' ').skip(1)), "");
        if cli == Cli::Codex {
            let more = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
            let config = std::fs::File::options().append(true).open(project.home.join(".codex/config.toml"));
            config.unwrap().write_all(more.as_bytes()).unwrap();
        }
        let id = project.add(&["--create", "docs/new.md"]);
        let tool = |name: &str, input: Value| json!({"mcp": {"server": "palfrey_work", "tool": name, "input": input}});
        let steps = json!([
            tool("start", json!({})),
            tool("release", json!({})),
            tool("start", json!({"id": id})),
            {"write": {"path": project.top.join("docs/new.md"), "text": "Launch\n"}},
            tool("advance", json!({})),
            {"shell": "git add -A && git commit -qm New"},
            tool("advance", json!({"summary": "Written."})),
            tool("handoff", json!({"id": id})),
            {"shell": format!("{} review record {id} --verdict accept-ready", crate::support::PALFREY)},
            {"text": "Done."},
        ]);
        let told = by_the_user(cli, &project, &model, steps);
        for words in ["must_pass", "These changes are not committed", "+Launch", "session built the work"] {
            assert!(told.contains(words), "{} was never told {words:?}", cli.key());
        }
        let (item, history) = (project.detail(&id), project.ok(&["history", &id]));
        assert_eq!(each(&history["items"], "event"), ["checked", "started", "released", "started", "added"]);
        assert_eq!((text(&item["state"]), changed(&item)), ("review-required", vec!["docs/new.md"]));
        let builder = &item["attempt"]["builder"];
        assert_eq!((text(&builder["agent"]), &builder["agent_version"]), (cli.key(), &cli.pinned_version()));
    }
}
