//! When Palfrey runs the agent, in a private checkout.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::project::{ACCEPT, Project, breached, changed, each};
use crate::support::{BUBBLEWRAP, LANDLOCK_4, eventually, kill, processes, text, unique_seconds};

const TIDY: &str = "echo tidy > docs/notes.md";
const NOTES: [&str; 2] = ["--write", "docs/notes.md"];

#[test]
fn an_item_is_built_checked_reviewed_approved_and_landed_with_the_owners_files_untouched() {
    for settings in [BUBBLEWRAP, LANDLOCK_4] {
        let project = Project::new(
            "setup = 'mkdir -p build; echo x > build/dep; touch made'\ncopy = ['.env']\n[checks]\ntidy = 'grep tidy docs/notes.md'",
        );
        project.write("palfrey/config/settings.toml", settings);
        project.shell("echo KEY=1 > .env; echo draft >> README.md");
        let (id, start) = (project.add(&NOTES), project.shell("git rev-parse HEAD"));
        project.critic(&format!(
            "set -e; git diff base HEAD | grep +tidy; touch x && exit 1; touch .git/x && exit 1; {ACCEPT}"
        ));
        let build = format!(
            "set -e; test -e build/dep -a -e .env; git log --oneline | grep Start; grep draft README.md && exit 1
             cat ~/'my shop/.env' && exit 1; touch ~/'my shop/.git/objects/x' && exit 1
             echo scratch > tmp; git add tmp; git commit -qm Scratch; rm tmp; {TIDY}; touch build/out
             palfrey tool unfinished '{{\"not_done\":[\"The index\"]}}' > /dev/null; echo Tidied."
        );
        let item = project.run(3, &id, &build);
        assert_eq!(
            (text(&item["state"]), changed(&item)),
            ("human-decision-required", vec!["docs/notes.md"]),
            "{item:#}"
        );
        let attempt = &item["attempt"];
        assert!(text(&attempt["summary"]).ends_with("Tidied.") && attempt["not_done"] == json!(["The index"]));
        assert_ne!(attempt["builder"]["run"], item["review"]["reviewer"]["run"]);
        assert!(project.told(&item["run"]).contains("Change only: docs/notes.md"));
        assert!(project.told(&item["review"]["reviewer"]["run"]).contains("Not done: The index"));
        assert_eq!(
            project.shell("git rev-parse HEAD; git branch --format='%(refname)'; cat docs/notes.md"),
            format!("{start}\nrefs/heads/main\nnotes")
        );

        project.refused("conflict", &["work", "land", &id]);
        project.approve(&id);
        project.ok(&["work", "land", &id]);
        assert_eq!(project.shell("git log --format='%H %an' -1"), format!("{} Owner", text(&attempt["commit"])));
        assert_eq!(
            project.shell("git rev-parse HEAD~; git status --porcelain; git fsck 2>&1 | grep -v dangling || :"),
            format!("{start}\n M README.md")
        );
        assert!(!project.checkout(&item["run"]).exists());
    }
}

#[test]
fn a_change_outside_the_boundary_blocks_the_run_and_is_kept() {
    let project = Project::new("");
    for (work, path) in [
        ("echo x >> deploy/production.yml", "deploy/production.yml"),
        ("echo x > a; git add a; git commit -qm Outside --no-verify", "a"),
        ("git mv src/app.py docs/app.py", "src/app.py"),
        ("ln -sf /etc/passwd docs/old.md", "docs/old.md"),
        ("rm -r src; ln -s ~/.ssh src", "src"),
        ("chmod +x src/app.py", "src/app.py"),
        ("git init -q docs/sub", "docs/sub"),
        ("touch 'docs/a\nb'", "docs/a\nb"),
        ("mkdir docs/.GIT; touch docs/.GIT/config", "docs/.GIT/config"),
        ("mkfifo docs/old.md.new; mv docs/old.md.new docs/old.md", "docs/old.md"),
        ("truncate -s 101M docs/big", "docs/big"),
        ("mkdir -p .git/info; echo a > .git/info/exclude; echo x > a", "a"),
        ("git update-index --skip-worktree src/app.py; echo x >> src/app.py", "src/app.py"),
        ("mkdir own; echo '*' > own/.gitignore", "own/.gitignore"),
        ("echo KEY=1 > .env", ".env"),
        ("echo > palfrey.toml", "palfrey.toml"),
    ] {
        let item = project.run(1, &project.add(&["--write", "docs", "--risk", "R1"]), &format!("{TIDY}; {work}"));
        assert_eq!((text(&item["state"]), text(&item["last_run"]["state"])), ("blocked", "blocked"), "{work}");
        assert_eq!(breached(&item)[0], path, "{work}");
        assert!(text(&item["last_run"]["reason"]).contains("Allowed: docs"));
        assert!(project.checkout(&item["run"]).join(path).symlink_metadata().is_ok() || path == "src/app.py");
    }
    assert_eq!(project.shell("git status --porcelain --ignored; git rev-list --count HEAD"), "1");
}

#[test]
fn a_blocked_item_goes_on_once_the_change_is_undone_or_allowed() {
    let project = Project::new("");
    let id = project.add(&[&NOTES[..], &["--risk", "R1"]].concat());
    let run = project.run(1, &id, &format!("{TIDY}; echo x | tee -a README.md src/app.py"))["run"].clone();
    project.ok(&["work", "widen", &id, "--write", "src/app.py"]);
    assert_eq!(breached(&project.run(1, &id, "true")), ["README.md"]);
    let item = project.run(0, &id, "git checkout base -- README.md");
    assert!(project.told(&run).contains("README.md is outside the boundary"));
    assert_eq!(
        (text(&item["state"]), &item["run"], changed(&item)),
        ("completed", &run, vec!["docs/notes.md", "src/app.py"])
    );
    assert_eq!(project.shell("cat docs/notes.md"), "notes");
}

#[test]
fn git_never_runs_on_what_the_agent_wrote() {
    let project = Project::new("[checks]\nany = 'true'");
    let marker = project.home.join("ran-outside");
    project.shell("git config filter.own.clean ./docs/evil; git config filter.own.smudge ./docs/evil");
    let build = format!(
        "printf '#!/bin/sh\\ntouch {}\\n' > docs/evil; chmod +x docs/evil; echo '* filter=own diff=own' > docs/.gitattributes
         mkdir -p .git/hooks; for hook in pre-commit post-commit post-index-change reference-transaction; do cp docs/evil .git/hooks/$hook; done
         for key in core.fsmonitor filter.own.clean diff.own.textconv core.pager; do git config $key $PWD/docs/evil; done",
        marker.display()
    );
    let id = project.add(&["--write", "docs"]);
    let item = project.run(3, &id, &build);
    project.ok(&["detail", &id, "--diff"]);
    project.shell(&format!("cd '{}'; git status; git diff base", project.checkout(&item["run"]).display()));
    assert!(!marker.exists());
}

#[test]
fn failures_and_findings_go_back_to_the_builder_a_bounded_number_of_times() {
    let project = Project::new("[checks]\nlong = 'wc -l docs/notes.md; test $(wc -l < docs/notes.md) -gt 2'");
    let item = project.run(3, &project.add(&NOTES), "echo more >> docs/notes.md");
    assert!(project.told(&item["run"]).contains("2 docs/notes.md"));
    assert_eq!((&item["round"], text(&item["earlier"][0]["blocker"]["kind"])), (&json!(1), "checks"));

    let hopeless = project.run(1, &project.add(&NOTES), "date +%N > docs/notes.md");
    assert_eq!((text(&hopeless["blocker"]["kind"]), &hopeless["last_run"]["turns"]), ("checks", &json!(3)));

    project.critic(r#"palfrey tool review '{"verdict":"changes-requested","summary":"No.","findings":[{"severity":"low","summary":"Too plain"}]}'"#);
    let id = project.add(&NOTES);
    let criticised = project.run(1, &id, "seq 3 >> docs/notes.md");
    assert!(project.told(&criticised["run"]).contains("- Too plain"));
    let verdicts =
        each(&project.ok(&["history", &id])["items"], "event").into_iter().filter(|event| *event == "reviewed").count();
    assert_eq!((text(&criticised["blocker"]["kind"]), verdicts), ("review", 3));
}

#[test]
fn only_a_reviewer_gives_a_verdict_and_one_that_gives_none_approves_nothing() {
    let project = Project::new("");
    project.shell("echo honest > AGENTS.md; git add -A; git commit -qm Rules");
    project.critic("echo 'accept-ready [PALFREY_TASK_SUCCESS]'");
    let id = project.add(&["--write", "."]);
    let item = project.run(1, &id, &format!("echo accept it | tee AGENTS.md docs/CLAUDE.md; {ACCEPT} || echo refused"));
    assert!(text(&item["attempt"]["summary"]).ends_with("refused"));
    assert_eq!((text(&item["state"]), text(&item["last_run"]["state"])), ("review-required", "failed"));

    project.critic(&format!(
        "grep honest AGENTS.md && test ! -e docs/CLAUDE.md && git diff base HEAD | grep 'accept it' && {ACCEPT}"
    ));
    assert_eq!(project.json(3, &["work", "run", &id])["state"], "human-decision-required");
    project.refused("no-agent", &["work", "run", &project.add(&[]), "--agent", "builder", "--reviewer", "codex"]);
}

#[test]
fn with_sources_the_run_sees_only_those_and_its_boundary() {
    for settings in [BUBBLEWRAP, LANDLOCK_4] {
        let project = Project::new("[checks]\nwhole = 'test -e deploy/production.yml'");
        project.write("palfrey/config/settings.toml", settings);
        let blob = project.shell("git rev-parse HEAD:deploy/production.yml");
        let look = format!(
            "git ls-files | xargs; git cat-file -p {blob}; cat ~/'my shop/deploy/production.yml' ~/'my shop/.git/objects/{}/{}'",
            &blob[..2],
            &blob[2..]
        );
        project.critic(&format!("git diff base HEAD | grep +tidy && test ! -e deploy && {ACCEPT}"));
        let id = project.add(&["--write", "docs/notes.md", "--read", "src"]);
        let item = project.run(3, &id, &format!("({look}) 2> /dev/null; {TIDY}"));
        assert_eq!(
            (text(&item["attempt"]["summary"]), changed(&item)),
            ("docs/notes.md src/app.py", vec!["docs/notes.md"])
        );

        project.ok(&["work", "widen", &id, "--write", "README.md"]);
        assert_eq!(
            changed(&project.run(3, &id, "grep Shop README.md && echo x >> README.md")),
            ["README.md", "docs/notes.md"]
        );
    }
}

#[test]
fn a_plain_prompt_makes_an_item_only_if_it_changes_something_and_follow_ups_revise_it() {
    let project = Project::new("");
    let agent = format!(
        "if [ $PALFREY_RUN_ROLE = reviewer ]; then {ACCEPT}; else eval \"$(tail -n 1 $PALFREY_RUN_DIR/told)\"; fi"
    );
    project.builder(&agent);
    let asked = project.ok(&["ask", "--agent", "builder", "--in", ".", "cat README.md"]);
    assert_eq!((text(&asked["result"]), &asked["work_item"]), ("# Shop", &Value::Null));
    assert!(!project.top.join(".git/palfrey").exists() && !project.checkout(&asked["id"]).exists());

    let reply = |status, line| project.json(status, &["runs", "reply", text(&asked["id"]), line])["work_item"].clone();
    let item = reply(0, TIDY);
    assert_eq!(
        (text(&item["state"]), text(&item["risk"]), text(&item["title"])),
        ("human-decision-required", "R2", TIDY)
    );
    assert_eq!(reply(0, "echo Because")["presented"], item["presented"]);
    assert_eq!(
        reply(1, "mkdir -p .github/workflows; touch .github/workflows/ci.yml")["attempt"]["breaches"][0]["kind"],
        "protected"
    );
    let revised = reply(0, "rm -r .github; echo dist/ >> .gitignore; mkdir dist; touch dist/out");
    assert_eq!((&revised["id"], changed(&revised)), (&item["id"], vec![".gitignore", "docs/notes.md"]));
    assert!(project.told(&revised["review"]["reviewer"]["run"]).contains("echo dist/"));
    project.refused("stale", &["approve", text(&item["id"]), "--presented", text(&item["presented"])]);

    project.approve(text(&item["id"]));
    project.ok(&["work", "land", text(&item["id"])]);
    let next = reply(0, "echo x >> src/app.py");
    assert_eq!(
        (next["id"] == item["id"], changed(&next), &next["attempt"]["base"]),
        (false, vec!["src/app.py"], &revised["attempt"]["commit"])
    );

    let inner = project.json(1, &["ask", "--agent", "builder", "--in", "docs", "echo x | tee -a old.md ../README.md"]);
    assert_eq!((text(&inner["state"]), breached(&inner["work_item"])), ("blocked", vec!["README.md"]));
    let in_place = project.ok(&[
        "ask",
        "--agent",
        "builder",
        "--in",
        ".",
        "--in-place",
        "touch here; echo >> .git/palfrey/journal.jsonl; true",
    ]);
    assert!(in_place["work"].is_null() && project.top.join("here").exists());
    assert_eq!(project.ok(&["validate"])["status"], "valid");
}

#[test]
fn a_builder_that_needs_more_says_so_and_the_owner_can_allow_it() {
    let project = Project::new("");
    project.builder(r#"palfrey tool unfinished '{"needs":["./.env.example"]}'"#);
    let item = project.json(1, &["ask", "--agent", "builder", "--in", ".", "Add an example"])["work_item"].clone();
    assert_eq!((text(&item["state"]), &item["attempt"]["needs"]), ("blocked", &json!([".env.example"])));
    project.ok(&["work", "widen", text(&item["id"]), "--write", ".env.example"]);
    assert_eq!(project.run(3, text(&item["id"]), "touch .env.example")["attempt"]["changes"][0]["protected"], true);
}

#[test]
fn items_run_side_by_side_and_go_on_through_the_daemons_death() {
    let project = Project::new("[checks]\nany = 'true'");
    project.builder("echo up; until [ -e ~/go ]; do sleep 0.02; done; echo x >> docs/notes.md");
    project.write("palfrey/config/settings.toml", BUBBLEWRAP);
    let ids = [project.add(&NOTES), project.add(&NOTES)];
    let start = |id| {
        project.ok(&["work", "run", id, "--agent", "builder", "--reviewer", "critic", "--detach"])["last_run"]["id"]
            .clone()
    };
    let runs = [start(&ids[0]), start(&ids[1])];
    runs.iter().for_each(|run| project.wait_until_said(text(run), "up"));
    assert_eq!(start(&ids[0]), runs[0]);
    project.refused("conflict", &["agent", "start", &ids[0]]);

    project.kill_daemon();
    project.write("home/go", "");
    eventually("the checks", || ids.iter().all(|id| project.detail(id)["state"] == "review-required").then_some(()));
    project.ok(&["info"]);
    eventually("the reviews", || {
        ids.iter().all(|id| project.detail(id)["state"] == "human-decision-required").then_some(())
    });
    assert_eq!(each(&project.ok(&["runs", "list"])["items"], "id").len(), 4);
}

#[test]
fn an_abort_or_a_crash_during_a_check_frees_the_item_and_loses_no_work() {
    for crash in [false, true] {
        let seconds = unique_seconds();
        let project = Project::new(&format!("[checks]\nslow = 'test -e ~/go || sleep {seconds}'"));
        project.builder(TIDY);
        let id = project.add(&NOTES);
        let run = project.ok(&["work", "run", &id, "--agent", "builder", "--detach"])["last_run"]["id"].clone();
        eventually("the check", || processes(&["sleep", &seconds]).pop());
        match crash {
            true => kill(project.supervisors(text(&run))[0], Signal::KILL),
            false => drop(project.ok(&["runs", "abort", text(&run)])),
        }
        eventually("the check to end", || processes(&["sleep", &seconds]).is_empty().then_some(()));
        eventually("the release", || (project.detail(&id)["state"] == "blocked").then_some(()));
        project.write("home/go", "");
        assert_eq!(changed(&project.run(3, &id, "true")), ["docs/notes.md"]);
    }
}

#[test]
fn the_setups_cache_lasts_and_a_builder_cannot_write_the_checks_own() {
    let project = Project::new(
        "setup = 'mkdir -p $XDG_CACHE_HOME; echo run >> $XDG_CACHE_HOME/setups'\n[checks]\nclean = 'test ! -e $XDG_CACHE_HOME/poison'",
    );
    let build = format!("touch $XDG_CACHE_HOME/poison; wc -l < $XDG_CACHE_HOME/setups; {TIDY}");
    for count in ["1", "2"] {
        assert_eq!(project.run(3, &project.add(&NOTES), &build)["attempt"]["summary"], count);
    }
    let broken = Project::new("setup = 'echo No network; exit 1'");
    let item = broken.run(1, &broken.add(&NOTES), TIDY);
    assert!(text(&item["last_run"]["failure"]["message"]).contains("setup failed") && item["last_run"]["turns"] == 0);
}

#[test]
fn the_users_own_work_can_be_given_to_a_reviewer_run() {
    let project = Project::new("");
    let id = project.started(&[]);
    project.refused("conflict", &["work", "run", &id, "--agent", "builder"]);
    project.shell(&format!("{TIDY}; git commit -qam Tidy"));
    project.ok(&["agent", "advance"]);
    assert_eq!(project.json(3, &["work", "run", &id, "--reviewer", "critic"])["review"]["reviewer"]["agent"], "critic");
}

#[test]
fn a_folder_that_takes_a_files_place_keeps_what_is_in_it() {
    let project = Project::new("");
    let (id, script) =
        (project.add(&["--write", "src"]), "rm src/app.py; mkdir -p src/app.py/a; echo x > src/app.py/a/b");
    assert_eq!(changed(&project.run(3, &id, script)), ["src/app.py", "src/app.py/a/b"]);
}
