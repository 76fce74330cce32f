//! `docs init`, `docs map` and `docs check`.

use serde_json::{Value, json};

use super::project::{Project, each};
use crate::support::text;

const GUIDANCE: [&str; 4] =
    ["AGENTS.md", "docs/agent/workflow.md", "docs/agent/repo-map.md", "docs/agent/verification.md"];

fn put(project: &Project, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, content)| _ = project.write(project.top.join(path), content));
}

fn initialised() -> Project {
    let project = Project::new("");
    project.ok(&["docs", "init"]);
    project
}

fn listed(findings: &Value) -> Vec<String> {
    let one = |it: &Value| format!("{}:{} {}", text(&it["path"]), it["line"], text(&it["code"]));
    findings.as_array().unwrap().iter().map(one).collect()
}

#[track_caller]
fn assert_clean(project: &Project) {
    let report = project.ok(&["docs", "check"]);
    assert_eq!((&report["findings"], &report["warnings"]), (&json!([]), &json!([])));
}

#[test]
fn init_describes_the_repository_and_commits_nothing() {
    let mut project = Project::new("protected = ['deploy/**']\nsetup = 'make deps'\n[checks]\nunit = 'make unit'");
    #[rustfmt::skip]
    put(&project, &[
        ("README.md", "# Shop\n\n[![CI](https://example.test/ci.svg)](https://example.test)\n\nSells *tea* online. And more.\n"),
        ("packages/cart/package.json", r#"{"description": "The cart | [x](gone.md)", "scripts": {"test": "node --test"}}"#),
        ("packages/tax/Cargo.toml", "[package]\ndescription = 'VAT rates, see @.env'"),
        ("odd (1) #é/README.md", "\u{feff}# Odd\r\n\r\nOdds and\r\nends.\r\n"),
        ("docs/launch plan.md", "# The launch\n"), ("CONTRIBUTING.md", "# Helping\n"),
        (".github/workflows/ci.yml", ""), ("build/out/README.md", "Ignored.\n"),
    ]);
    project.shell("git add -A; git commit -qm More");
    project.cwd = project.top.join("src");
    let planned = project.ok(&["docs", "init", "--dry-run"]);
    assert_eq!((&planned["created"], &*project.shell("git status --porcelain")), (&json!(GUIDANCE), ""));
    assert_eq!(project.ok(&["docs", "init"])["created"], json!(GUIDANCE));
    assert_clean(&project);
    project.cwd = project.top.clone();
    assert_eq!(project.shell("git status --porcelain"), "?? AGENTS.md\n?? docs/agent/");
    assert!(!project.palfrey_home.join("data").exists());

    let written = GUIDANCE.map(|path| std::fs::read_to_string(project.top.join(path)).unwrap());
    assert_eq!(written, GUIDANCE.map(|path| text(&planned["texts"][path])));
    let [entry, _, map, verification] = &written;
    for (page, words) in [
        (entry, "Sells tea online.\n"),
        (entry, "[CONTRIBUTING.md](CONTRIBUTING.md)"),
        (entry, "```sh\nmake deps\nmake unit\n```"),
        (map, r"| [packages/cart/](../../packages/cart/) | The cart \| \[x\](gone.md). Holds package.json. |"),
        (map, "| VAT rates, see `@.env"),
        (map, "| Odds and ends."),
        (map, "| Source code. Holds app.py. |"),
        (map, "(../../docs/launch%20plan.md) | The launch |"),
        (verification, "```sh\nnpm run test\n```"),
        (verification, "- deploy/\\*\\*\n- .github/workflows\n"),
    ] {
        assert!(page.contains(words), "no {words:?} in\n{page}");
    }
    let all = written.concat();
    assert!(!all.contains("build/") && !all.contains("| |") && !all.contains(project.root.to_str().unwrap()));

    project.shell("echo Mine > docs/agent/workflow.md; rm docs/agent/repo-map.md");
    assert_eq!(project.ok(&["docs", "init"])["created"], json!(["docs/agent/repo-map.md"]));
    assert_eq!(project.shell("cat docs/agent/workflow.md"), "Mine");
}

#[test]
fn init_works_before_any_commit_or_policy_and_refuses_a_broken_one() {
    let mut project = Project::new("");
    project.cwd = project.folder("home/new");
    assert!(project.refused("invalid", &["docs", "init"]).contains("not in a git repository"));
    project.shell("git init -q; touch go.mod; echo 'checks = 3' > palfrey.toml");
    assert!(project.refused("invalid", &["docs", "init"]).contains("palfrey.toml"));
    assert_eq!(project.shell("rm palfrey.toml; ls"), "go.mod");
    project.ok(&["docs", "init"]);
    assert_clean(&project);
    let entry = project.shell("cat AGENTS.md");
    assert!(entry.contains("go test ./...") && !entry.contains("palfrey.toml"), "{entry}");
    project.shell("git add go.mod; git commit -qm Start");
    assert!(project.ok(&["work", "init"])["notes"].to_string().contains("Commit AGENTS.md"));
}

#[test]
fn init_never_writes_through_a_link() {
    let project = Project::new("");
    project.shell("mkdir ~/elsewhere; rm -r docs; ln -s ~/elsewhere docs");
    let done = project.ok(&["docs", "init"]);
    assert_eq!(done["created"], json!(["AGENTS.md"]));
    assert!(text(&done["notes"][0]).contains("docs is a link"));
    assert_eq!(each(&project.ok(&["docs", "check"])["warnings"], "code"), ["missing"; 3]);
    project.shell("rm AGENTS.md; ln -s ~/elsewhere/AGENTS.md .");
    assert_eq!(project.ok(&["docs", "init"])["created"], json!([]));
    assert_eq!(project.shell("ls ~/elsewhere"), "");
}

#[test]
fn check_passes_on_what_work_init_writes_here_and_in_a_clone() {
    for hosts in [&[][..], &["--host", "claude"], &["--host", "codex"], &["--host", "cursor"]] {
        let mut project = Project::new("");
        put(&project, &[("scratch/README.md", "# Not committed\n")]);
        project.ok(&[&["work", "init"], hosts].concat());
        assert_clean(&project);
        project.shell("git clone -q . ~/clone");
        project.cwd = project.home.join("clone");
        assert_clean(&project);
    }
}

#[test]
fn the_users_own_instructions_and_a_stale_map_get_advice_and_pass() {
    let project = Project::new("");
    put(&project, &[("AGENTS.md", "Mine\n"), ("CLAUDE.md", "Also mine\n")]);
    project.shell("git add -A; git commit -qm Mine");
    assert!(project.ok(&["work", "init", "--host", "claude"])["notes"].to_string().contains("@AGENTS.md"));
    project.shell("mkdir billing; touch billing/a.py; git add -A");
    assert_eq!(
        listed(&project.ok(&["docs", "check"])["warnings"]),
        ["AGENTS.md:null unlinked", "CLAUDE.md:null unlinked", "docs/agent/repo-map.md:null unmapped"]
    );
    project.shell("git rm -qrf billing; ln -sf AGENTS.md CLAUDE.md; echo 'Read docs/agent/workflow.md' >> AGENTS.md");
    assert_clean(&project);
}

#[test]
fn links_that_work_pass() {
    let project = initialised();
    let target = "Set up\n===\n## Set up\n## `run()` & *wait*: déjà_vu 🚀\n<a name='Old'></a>\n\n<p\n id=\"box\">\n\n## Given {#own}\n";
    let links = "---\ntitle: '[x](front.md)'\n---\n# Here\n\n\
        [a](a%20b.md#set-up) [a](<a b.md#set-up-1>) [a](./a%20b.md#run--wait-d%C3%A9j%C3%A0_vu-) [a][ref] [ref]\n\
        [a](a%20b.md#old) [a](a%20b.md#box) [a](a%20b.md#own) [a](a%20b.md?plain=1#L2) [a](#here) [a](#) [a](#top)\n\
        [a](/src/app.py#L1) [a](../src) [a](../src/) [a](/#shop) ![a](../README.md \"Title\") [a](../../../issues)\n\
        [a](https://example.test/gone) [a](mailto:a@example.test) <a@example.test> [a](//example.test) [a]({{site}}/x)\n\
        `[a](gone.md)` rows[0][1] [plain] \\[a](gone.md) @gone.md <!-- <a href=\"gone.md\"> -->\n\n\
        ```\n[a](gone.md)\n```\n\n    [a](gone.md)\n\n- [ ] to do[^1]\n\n[^1]: A note\n\n[REF]: notes.md\n";
    #[rustfmt::skip]
    put(&project, &[
        ("docs/a b.md", target), ("docs/links.md", links),
        ("CLAUDE.md", "@AGENTS.md\nSee @docs/notes.md. Ask @ann about @scope/pkg, @~/mine.md and `@gone.md`.\n"),
        ("node_modules/x/README.md", "[a](gone.md)"), ("build/README.md", "[a](gone.md)"),
    ]);
    assert_clean(&project);
}

#[test]
fn every_fault_is_named_by_file_and_line_however_the_file_was_saved() {
    let lines = [
        "# Faults",
        "[a](gone.md)",
        "![a](logo.png)",
        "[a](Notes.md)",
        "[a](notes.md#nowhere) [a](#faults) [a](#faults-1)",
        "[a](../../.gitconfig) [a](file:///etc/hosts)",
        "[a](away/.gitconfig)",
        "[a](/notes.md) [a][ref] [b][ref]",
        "[a](../build/out.txt) [a](notes) [a][undefined]",
        "",
        "<p>",
        "<img src=\"lost.png\">",
        "",
        "[ref]: ../SRC/app.py",
    ];
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let mut project = initialised();
        #[rustfmt::skip]
        put(&project, &[
            ("docs/faults.md", &(mark.to_owned() + &lines.join(end))), ("CLAUDE.md", "@AGENTS.md\n@docs/gone.md\n"),
            ("src/template.md", "[a](gone.md)"), ("build/out.txt", ""),
        ]);
        project.shell("ln -s ~ docs/away; rm docs/agent/workflow.md");
        project.cwd = project.top.join("src");
        let report = project.json(1, &["docs", "check"]);
        let in_faults = [
            "2 broken-link",
            "3 broken-link",
            "4 wrong-case",
            "5 broken-anchor",
            "5 broken-anchor",
            "6 outside",
            "6 outside",
            "7 outside",
            "8 broken-link",
            "12 broken-link",
            "14 wrong-case",
        ];
        let others = ["AGENTS.md:5 broken-link", "CLAUDE.md:2 broken-link", "docs/agent/workflow.md:null missing"];
        let expected = others.map(str::to_owned).into_iter().chain(in_faults.map(|it| format!("docs/faults.md:{it}")));
        assert_eq!(listed(&report["findings"]), Vec::from_iter(expected));
        assert_eq!(each(&report["warnings"], "code"), ["ignored", "broken-link", "undefined", "broken-link"]);
        assert!(report["ok"] == false && text(&report["error"]["message"]).contains("first of 14"));
        let shown = project.output(&["docs", "check"]);
        let said = "docs/faults.md:4: error: Notes.md has the wrong letter case. Spell it docs/notes.md.";
        assert!(shown.status.code() == Some(1) && String::from_utf8_lossy(&shown.stdout).contains(said), "{shown:?}");
    }
}

#[test]
fn files_that_cant_be_read_are_named_and_hang_nothing() {
    let project = initialised();
    project.shell(r"printf 'ok\ncaf\351\n' > docs/notes.md; printf '\377\376#\0' > docs/old.md");
    project.shell(r"truncate -s 20G docs/huge.md; printf '[a](\033[2J.md) [a](<\033[2J>)' > docs/text.md");
    project.shell("rm AGENTS.md README.md; mkfifo AGENTS.md README.md package.json");
    let report = project.json(1, &["docs", "check"]);
    let found = listed(&report["findings"]);
    let unreadable = ["AGENTS.md:null", "README.md:null", "docs/notes.md:2", "docs/old.md:1"];
    assert!(unreadable.iter().all(|place| found.contains(&format!("{place} unreadable"))), "{found:?}");
    assert!(report.to_string().contains("Save it as UTF-8"));
    assert_eq!(listed(&report["warnings"]), ["docs/huge.md:null unreadable"]);
    let shown = String::from_utf8(project.output(&["docs", "check"]).stdout).unwrap();
    assert!(shown.contains("␛[2J") && !shown.contains('\x1b'), "{shown}");
    project.shell("rm -r docs/agent");
    assert_eq!(project.ok(&["docs", "init"])["kept"], json!(["AGENTS.md"]));
    assert!(each(&project.ok(&["docs", "map"])["items"], "path").contains(&"docs/huge.md"));
}

#[test]
fn map_lists_guidance_first_by_pages_and_says_what_is_missing() {
    let project = Project::new("");
    put(&project, &[("src/AGENTS.md", "# In *src*\n"), ("src/README.md", "")]);
    let first = project.ok(&["docs", "map", "--limit", "2"]);
    assert_eq!(
        first["items"],
        json!([
            {"path": "AGENTS.md", "kind": "instructions", "exists": false, "title": null},
            {"path": "src/AGENTS.md", "kind": "instructions", "exists": true, "title": "In src"},
        ])
    );
    let rest = project.ok(&["docs", "map", "--cursor", text(&first["next"])]);
    assert_eq!(each(&rest["items"], "kind"), ["guidance", "guidance", "guidance", "docs", "docs", "docs", "other"]);
    assert!(rest["next"].is_null());
    project.refused("invalid", &["docs", "map", "--cursor", "7"]);
}
