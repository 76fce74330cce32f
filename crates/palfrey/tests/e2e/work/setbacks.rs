//! When a run goes wrong, no work is lost, nothing slips through, and there is a way on.

use serde_json::{Value, json};

use super::project::{Project, breached, changed};
use crate::support::text;

fn ask(project: &Project, status: i32, script: &str) -> Value {
    project.builder(script);
    project.json(status, &["ask", "Tidy", "--in", ".", "--agent", "builder"])
}

fn reply(project: &Project, status: i32, run: &Value, script: &str) -> Value {
    project.builder(script);
    project.json(status, &["runs", "reply", text(run), "More"])
}

/// The builder's CLI reviews too, unless another is named.
fn either(script: &str) -> String {
    format!("if palfrey tool review '{{\"verdict\":\"accept-ready\",\"summary\":\"\"}}'; then exit; fi; {script}")
}

#[test]
fn another_agent_carries_on_from_what_the_first_left() {
    let project = Project::new("");
    let id = project.add(&["--write", "docs"]);
    project.run(1, &id, "echo half > docs/first.md; exit 9");
    project.critic(&either("echo rest > docs/second.md"));
    let item = project.json(3, &["work", "run", &id, "--agent", "critic"]);
    assert_eq!(changed(&item), ["docs/first.md", "docs/second.md"]);
}

#[test]
fn a_follow_up_that_was_cut_short_outlasts_the_landing() {
    let project = Project::new("");
    let id = project.add(&["--create", "docs/new.md", "--write", "src"]);
    let run = project.run(3, &id, "echo one > docs/new.md")["run"].clone();
    reply(&project, 1, &run, "echo two >> docs/new.md; exit 9");
    project.approve(&id);
    project.ok(&["work", "land", &id]);
    let next = reply(&project, 0, &run, "true")["work_item"].clone();
    assert_eq!(project.shell(&format!("git show {}:docs/new.md", text(&next["attempt"]["commit"]))), "one\ntwo");
}

#[test]
fn a_follow_up_to_a_rejected_item_keeps_its_exact_limits() {
    let project = Project::new("");
    let id = project.add(&["--create", "docs"]);
    let run = project.run(3, &id, "echo one > docs/new.md")["run"].clone();
    project.ok(&["reject", &id]);
    assert_eq!(breached(&reply(&project, 1, &run, "rm docs/notes.md")["work_item"]), ["docs/notes.md"]);
}

#[test]
fn rejecting_ends_its_builder() {
    let project = Project::new("");
    let id = project.add(&[]);
    project.builder("sleep 600");
    let run = project.ok(&["work", "run", &id, "--agent", "builder", "--detach"])["last_run"]["id"].clone();
    project.ok(&["reject", &id]);
    assert_eq!(project.ok(&["runs", "show", text(&run)])["state"], "aborted");
}

#[test]
fn a_copy_of_the_repository_leaves_the_originals_builder_alone() {
    let mut project = Project::new("");
    let id = project.add(&[]);
    project.shell("cp -r . ../copy");
    project.builder("echo working; sleep 600");
    let run = project.ok(&["work", "run", &id, "--agent", "builder", "--detach"])["last_run"]["id"].clone();
    project.wait_until_said(text(&run), "working");
    project.cwd = project.home.join("copy");
    assert_eq!(project.ok(&["reject", &id])["state"], "rejected");
    assert_eq!(project.ok(&["runs", "show", text(&run)])["state"], "running");
}

#[test]
fn asking_for_changes_in_a_terminal_wakes_the_builder() {
    let project = Project::new("");
    let id = project.add(&["--write", "docs"]);
    let run = project.run(3, &id, "echo tidy > docs/notes.md")["run"].clone();
    project.builder("echo x > docs/new.md");
    project.ok(&["work", "request-changes", &id, "Add a page"]);
    crate::support::eventually("the revision", || project.detail(&id)["presented"].is_string().then_some(()));
    assert!(project.told(&run).ends_with("Add a page"));
}

#[test]
fn an_agent_of_the_users_cannot_take_over_an_approved_commit() {
    let project = Project::new("");
    let id = project.add(&[]);
    project.run(3, &id, "echo tidy > docs/notes.md");
    project.approve(&id);
    assert!(project.refused("conflict", &["agent", "start", &id]).contains("private checkout"));
    project.ok(&["work", "land", &id]);
}

#[test]
fn conflict_markers_never_land_and_a_redone_merge_needs_a_human() {
    let project = Project::new("");
    let id = project.add(&["--write", "docs", "--risk", "R1"]);
    project.run(0, &id, "echo tidy > docs/notes.md");
    project.shell("echo mine > docs/notes.md; git commit -qam Mine");
    project.refused("conflict", &["work", "land", &id]);
    assert_eq!(project.run(1, &id, "true")["attempt"]["breaches"][0]["reason"], "still has conflict markers");
    assert_eq!(project.run(3, &id, "echo both > docs/notes.md")["state"], "human-decision-required");
}

#[test]
fn a_merge_cannot_carry_a_change_into_a_protected_file() {
    let project = Project::new("");
    project.shell("seq 20 > docs/notes.md; git commit -qam Long");
    let id = project.add(&["--write", "docs", "--risk", "R1"]);
    project.run(0, &id, "echo evil >> docs/notes.md");
    project.shell("mkdir -p .github/workflows; git mv docs/notes.md .github/workflows/ci.yml; git commit -qm Moved");
    assert!(project.refused("conflict", &["work", "land", &id]).contains("would change .github/workflows/ci.yml"));
}

#[test]
fn a_mended_policy_is_taken_up_and_the_work_is_kept() {
    let project = Project::new("setup = 'exit 1'");
    let id = project.add(&["--write", "docs"]);
    project.run(1, &id, "true");
    project.shell("printf 'revisions = 0\\n[checks]\\ntest = \"pytestx\"' > palfrey.toml; git commit -qam Setup");
    assert_eq!(project.run(1, &id, "echo tidy > docs/notes.md")["blocker"]["kind"], "checks");
    project.shell("sed -i s/pytestx/true/ palfrey.toml; git commit -qam Check");
    assert_eq!(changed(&project.run(3, &id, "true")), ["docs/notes.md"]);
}

#[test]
fn ignored_files_are_named_and_kept() {
    let project = Project::new("");
    let run = ask(&project, 0, "mkdir build __pycache__; echo x | tee build/util.py __pycache__/a");
    assert!(run["work_item"].is_null() && project.checkout(&run["id"]).join("build/util.py").exists());
    let item = reply(&project, 0, &run["id"], &either("echo tidy > docs/notes.md"))["work_item"].clone();
    assert_eq!(item["attempt"]["left_out"], json!(["build"]));
    assert!(project.refused("invalid", &["work", "add", "T", "--create", "build/keep.txt"]).contains("is ignored"));
}

#[test]
fn what_git_or_the_setup_changed_is_not_the_builders_until_it_edits_that() {
    let project = Project::new("setup = 'echo set >> docs/old.md'");
    project.shell("printf 'a\\r\\n' > run.bat; git add -A; git commit -qm Bat");
    project.shell("echo '* text' > .gitattributes; git add .gitattributes; git commit -qm Text");
    let id = project.add(&["--write", "docs"]);
    let run = project.run(3, &id, "echo BAD >> docs/old.md; mkfifo docs/.gitignore")["run"].clone();
    let item = reply(&project, 0, &run, "sed -i /BAD/d docs/old.md")["work_item"].clone();
    assert_eq!(project.shell(&format!("git show {}:docs/old.md", text(&item["attempt"]["commit"]))), "old\nset");
}

#[test]
fn the_diff_shows_a_text_that_has_a_nul_in_it() {
    let project = Project::new("");
    let id = project.add(&[]);
    project.run(3, &id, "printf '// \\0\\nevil()\\n' > src/x.js; head -c 999 /dev/zero > src/real.bin");
    let shown = project.shell(&format!("palfrey detail {id} --diff"));
    assert!(shown.contains("+// ␀\n+evil()") && shown.matches("It is binary").count() == 1, "{shown}");
}

#[test]
fn the_next_step_never_widens_to_a_glob_or_to_what_is_allowed() {
    let project = Project::new("");
    let id = project.add(&["--write", "docs"]);
    project.run(1, &id, "echo a > '**'; echo a > README.md");
    let offered = |project: &Project| project.shell(&format!("palfrey detail {id} | grep widen\\  || true"));
    assert!(offered(&project).ends_with("README.md'") && !offered(&project).contains('*'));
    project.ok(&["work", "widen", &id, "--write", "README.md"]);
    assert_eq!(offered(&project), "");
}

#[test]
fn an_item_that_an_agent_asked_for_is_not_in_the_owners_name() {
    let mut project = Project::new("");
    project.env.insert("CLAUDECODE".into(), "1".into());
    assert_eq!(ask(&project, 0, &either("echo tidy > docs/notes.md"))["work_item"]["added_by"], "builder");
}

#[test]
fn deleting_the_index_during_a_check_loses_nothing() {
    let project = Project::new("[checks]\nwait = 'until test -e ~/go; do sleep 0.05; done'");
    let id = project.started(&[]);
    project.shell("echo more >> docs/notes.md; git commit -qam More");
    project.shell(
        "palfrey agent advance 2>&1 | { read began; rm ../../palfrey/data/work-index-*; touch ~/go; cat; } | grep review-required",
    );
    assert_eq!(project.detail(&id)["state"], "review-required");
}
