//! `work init`.

use serde_json::json;

use super::project::Project;

#[test]
fn it_commits_only_its_own_files_overwrites_nothing_and_works_in_a_subfolder() {
    let mut project = Project::new("");
    project.write(project.top.join("package.json"), r#"{"scripts": {"test": "node --test", "lint": "eslint ."}}"#);
    project.shell("touch package-lock.json Cargo.toml; echo Mine > AGENTS.md; git add -A; git commit -qm More");
    project.shell("echo staged >> README.md; git add README.md; echo loose >> docs/notes.md");
    project.cwd = project.top.join("src");
    let done = project.ok(&["work", "init", "--host", "claude,codex", "--host", "cursor"]);
    project.cwd = project.top.clone();

    assert_eq!(project.shell("git status --porcelain"), "M  README.md\n M docs/notes.md");
    let committed = ".claude/settings.json .codex/hooks.json .cursor/rules/palfrey.mdc CLAUDE.md docs/agent/repo-map.md \
                     docs/agent/verification.md docs/agent/workflow.md palfrey.toml";
    assert_eq!(project.shell("git show --name-only --format= | xargs"), committed);
    assert_eq!(
        (project.shell("cat AGENTS.md"), &done["actors"]),
        ("Mine".into(), &json!(["owner", "builder", "reviewer"]))
    );
    assert_eq!(done["checks"], json!(["cargo test", "npm run lint", "npm run test"]));
    assert!(
        done["notes"].to_string().contains("trust")
            && project.shell("cat palfrey.toml").contains("\nsetup = \"npm ci\"")
    );
    assert!(
        !project.shell("git show; cat .git/hooks/pre-commit .git/palfrey/*").contains(project.root.to_str().unwrap())
    );

    let again = project.ok(&["work", "init", "--host", "claude", "--host", "codex"]);
    assert_eq!((&again["created"], &again["commit"]), (&json!([]), &json!(null)));
    assert_eq!(project.ok(&["validate"])["records"], 1);
}

#[test]
fn settings_and_hooks_that_are_there_stay_whole() {
    let project = Project::new("");
    project.shell("mkdir .claude .codex; echo '{ \"model\": \"opus\" }' | tee .claude/settings.json .codex/hooks.json");
    project.shell("echo '{\"permissions\": {\"allow\": [\"Bash(ls)\"]}}' > .claude/settings.local.json");
    project.shell("echo 'exit 0' > .git/hooks/pre-commit; echo Mine > AGENTS.md; git add AGENTS.md; git commit -qm Mine; rm AGENTS.md");
    let notes = project.ok(&["work", "init", "--host", "claude,codex"])["notes"].to_string();
    assert!(notes.contains("palfrey hook codex") && notes.contains("palfrey hook git"), "{notes}");
    assert_eq!(
        project.shell("cat .claude/settings.json .codex/hooks.json .git/hooks/pre-commit | uniq"),
        "{ \"model\": \"opus\" }\nexit 0"
    );
    let local = project.shell("cat .claude/settings.local.json");
    assert!(local.contains("Bash(ls)") && local.contains("palfrey hook claude"));
    assert_eq!(project.shell("git show HEAD:AGENTS.md"), "Mine");
}

#[test]
fn cursor_gets_the_commit_check_only_when_asked() {
    let project = Project::new("");
    project.shell("rm ~/.gitconfig");
    assert!(project.ok(&["work", "init", "--host", "cursor"])["commit"].is_string());
    assert!(!project.top.join(".git/hooks/pre-commit").exists());
    project.ok(&["work", "init", "--host", "cursor", "--strict-git"]);
    assert!(project.top.join(".git/hooks/pre-commit").exists());
}
