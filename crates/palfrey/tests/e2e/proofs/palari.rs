//! The format's own verifier and exporter, from PyPI.

use serde_json::Value;

use super::{CHECKED, PYTHON, comparable};
use crate::work::project::Project;

/// Both verifiers must give this status and the same report on the file `proof`.
#[track_caller]
fn agree(project: &Project, status: i32, flag: &str) -> Value {
    let theirs = project.try_shell(&format!("{PYTHON}/palari proof verify proof --json {flag}"));
    let report = comparable(serde_json::from_slice(&theirs.stdout).unwrap());
    assert_eq!(theirs.status.code(), Some(status), "{report}");
    assert_eq!(comparable(project.verify(status, &Vec::from_iter(flag.split_whitespace()))), report);
    report
}

#[test]
fn palari_accepts_our_exports_of_awaiting_and_completed_work() {
    let project = Project::new(CHECKED);
    let accepts = |id: &str, state: &str| {
        project.export(id, &[]);
        let report = agree(&project, 0, "");
        assert_eq!(
            (&report["derived_lifecycle_state"], &report["acceptance_verified"]),
            (&state.into(), &(state == "completed").into())
        );
    };
    let first = project.add(&["--write", "docs/*.md", "--read", "src", "--risk", "R3"]);
    project.shell(&format!("palfrey agent start {first}; git mv docs/old.md \"docs/l'été.md\"; git commit -qm Move; palfrey agent advance {first}"));
    accepts(&first, "review-required");
    project.ok(&["review", "record", &first, "--verdict", "accept-ready", "--finding", "low: Terse"]);
    accepts(&first, "accept-ready");
    project.approve(&first);
    accepts(&first, "completed");
    project.shell("echo x | tee -a docs/l*");
    agree(&project, 1, "");
    agree(&project, 0, "--statement-only");
    project.shell("git checkout -q docs");

    accepts(&project.landed(&["--depends-on", &first], "echo new > docs/new.md; rm README.md"), "completed");
    accepts(&project.landed(&["--delete", "docs/new.md"], "rm docs/new.md"), "completed");
    let low = project.add(&["--write", "src", "--risk", "R1"]);
    project.run(0, &low, "echo 2 > src/app.py");
    project.ok(&["work", "land", &low]);
    accepts(&low, "completed");
    project.shell("rm proof");
    agree(&project, 2, "");
}

#[test]
fn we_agree_with_palari_on_its_own_exports() {
    let project = Project::new("");
    // For work above R1 it runs these three, whatever the project.
    for path in ["scripts/verify.sh", "scripts/install_smoke.sh", "bin/palari"] {
        project.script(project.top.join(path), "#!/bin/sh\n");
    }
    let palari = |words: &str| project.shell(&format!("{PYTHON}/palari {words}"));
    project.shell("echo proof >> .gitignore; git add -A; git commit -qm Scripts");
    palari("init --palari Agent");
    palari("work add Tidy --write docs/notes.md --risk R2");
    let id = palari("agent start --next --as PALARI-AGENT --json | grep -o 'WORK-[0-9A-F]*' | head -1");
    let exported = |status| {
        palari(&format!("proof export {id} --output proof || test -e proof"));
        agree(&project, status, "")["derived_lifecycle_state"].take()
    };
    let head = project.shell("echo tidy > docs/notes.md; git commit -qm Tidy docs; git rev-parse HEAD");
    palari(&format!("agent advance {id} --as PALARI-AGENT"));
    // In mid-flight it claims a state that its own verifier doesn't derive.
    assert_eq!(exported(1), "review-required");
    palari(&format!(
        "review record R --work-item-id {id} --reviewed-head {head} --reviewer PALARI-REVIEWER --verdict accept-ready"
    ));
    palari(&format!("approve {id} --as HUMAN-FOUNDER"));
    assert_eq!(exported(0), "completed");
}
