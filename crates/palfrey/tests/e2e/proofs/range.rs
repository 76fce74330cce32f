//! The branch gate.

use palfrey_proof::statement::{Statement, write};

use super::tidied;
use crate::support::text;
use crate::work::project::{Project, each};

/// Each commit's cover, or the reason why it has none.
#[track_caller]
fn gate(project: &Project, status: i32, range: &str) -> Vec<String> {
    let report = project.json(status, &["proof", "verify", "--range", range]);
    let commits = report["commits"].as_array().unwrap();
    let uncovered = commits.iter().filter(|it| it["cover"] == "none").map(|it| it["commit"].clone());
    assert_eq!(report["uncovered"], serde_json::Value::from_iter(uncovered));
    commits.iter().map(|it| text(it.get("reason").unwrap_or(&it["cover"])).to_owned()).collect()
}

#[test]
fn landed_work_and_its_clean_merges_are_covered_and_any_other_commit_is_named() {
    let project = Project::new("");
    project.shell("git tag start");
    let both = [("docs", "echo tidy > docs/notes.md"), ("src", "rm src/app.py")]
        .map(|(path, script)| project.approved(&["--write", path], script));
    both.iter().for_each(|id| _ = project.ok(&["work", "land", id]));
    assert_eq!(gate(&project, 0, "start..main"), ["proof", "proof", "clean-merge"]);

    let sneaked = project.shell("echo x >> README.md; git commit -qam Sneak; git rev-parse HEAD");
    project.landed(&["--write", "docs"], "echo again > docs/notes.md");
    assert_eq!(gate(&project, 1, "start..")[3..], ["No proof names it.", "proof"]);
    assert!(
        project
            .shell("! palfrey proof verify --range start..HEAD")
            .contains(&format!("uncovered    {} Sneak", &sneaked[..10]))
    );
    assert_eq!(gate(&project, 0, "HEAD~..HEAD"), ["proof"]);
    assert_eq!(
        project.shell("palfrey proof refs HEAD~2.."),
        project.shell("echo refs/palfrey/proofs/$(git rev-parse HEAD)")
    );
    for range in ["main", "start...main", "main..start", "..main", "start..nowhere", "--all..main"] {
        project.refused("invalid", &["proof", "verify", &format!("--range={range}")]);
    }
}

#[test]
fn a_merge_that_adds_anything_is_not_covered_and_nor_is_a_squash() {
    let (project, _) = tidied();
    project.shell("git tag first; git checkout -qb side HEAD~");
    project.landed(&["--write", "src"], "echo 2 > src/app.py");
    project.shell("git checkout -qb rival first~");
    project.landed(&["--write", "docs"], "echo rival > docs/notes.md");
    project.shell("git checkout -qb third first~");
    project.landed(&["--write", "README.md"], "echo 3 > README.md");
    let after = |script: &str, status| {
        project.shell(&format!("git checkout -q --detach first; {script}"));
        gate(&project, status, "first..HEAD").pop().unwrap()
    };
    assert_eq!(after("git merge -q --no-edit side third", 0), "clean-merge");
    assert!(
        after("git merge -q --no-commit side; echo x > README.md; git commit -qam Evil", 1)
            .contains("changes README.md beyond")
    );
    assert!(after("git merge -q --no-edit -s ours side", 1).contains("changes src/app.py beyond"));
    assert!(after("git merge -q --no-edit -X theirs rival", 1).contains("conflict in docs/notes.md"));
    assert!(
        after("git commit -q --allow-empty -m Mine; git merge -q --no-edit side", 1).contains("which is not covered")
    );
    assert_eq!(after("git merge -q --squash side; git commit -qm Squash", 1), "No proof names it.");
    let borrow = "git cherry-pick side; git update-ref refs/palfrey/proofs/$(git rev-parse HEAD) refs/palfrey/proofs/$(git rev-parse side)";
    assert!(after(borrow, 1).contains("of another commit"));
}

#[test]
fn a_pull_requests_check_needs_only_a_clone_and_the_keys() {
    let mut project = Project::new("");
    project.shell("git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -q origin main");
    let id = project.approved(&["--write", "docs"], "echo tidy > docs/notes.md");
    assert!(text(&project.ok(&["work", "push", &id])["proof"]).starts_with("refs/palfrey/proofs/"));
    project.shell("palfrey proof keys > ~/keys; PALFREY_HOME=~/another palfrey proof keys > ~/others; palfrey stop");
    project.shell(&format!("git clone -qb palfrey/{id} ~/remote.git ~/ci; git clone -q --depth 1 --no-single-branch file://$HOME/remote.git ~/shallow"));
    let unused = project.root.join("unused");
    project.env.insert("PALFREY_HOME".into(), unused.display().to_string());

    project.cwd = project.home.join("ci");
    assert_eq!(gate(&project, 1, "origin/main..HEAD"), ["No proof names it."]);
    project.shell("git fetch -q origin 'refs/palfrey/proofs/*:refs/palfrey/proofs/*'");
    let check =
        |status, keys| project.json(status, &["proof", "verify", "--range", "origin/main..HEAD", "--trust", keys]);
    assert_eq!(each(&check(0, "../keys")["commits"], "work_item"), [&id]);
    assert!(each(&check(1, "../others")["commits"], "reason")[0].contains("not among yours"));
    project.cwd = project.home.join("shallow");
    assert!(
        project
            .refused("invalid", &["proof", "verify", "--range", &format!("main..origin/palfrey/{id}")])
            .contains("shallow")
    );
    assert!(!unused.exists());
}

#[test]
fn the_commits_of_your_own_agent_are_covered_once_approved_but_not_what_you_excused() {
    let project = Project::new("");
    project.shell("git tag start");
    let id = project.started(&[]);
    project.shell("echo a >> docs/notes.md; git commit -qam One; echo mine >> README.md; git commit -qam Mine");
    project.ok(&["work", "excuse", &id]);
    project.shell("echo b >> docs/notes.md; git commit -qam Two");
    project.ok(&["agent", "advance", &id]);
    project.ok(&["review", "record", &id, "--verdict", "accept-ready"]);
    assert_eq!(gate(&project, 1, "start..HEAD"), ["No proof names it."; 3]);
    project.approve(&id);
    let unshown = format!("It changes README.md, which is no part of work item {id}.");
    assert_eq!(gate(&project, 1, "start..HEAD"), ["proof", &unshown, "proof"]);

    let id = project.started(&["--risk", "R1"]);
    project.shell(&format!("echo c >> docs/notes.md; git commit -qam Three; palfrey agent advance {id}"));
    assert_eq!(gate(&project, 0, "HEAD~..HEAD"), ["proof"]);
    project.shell("git update-ref -d refs/palfrey/proofs/$(git rev-parse HEAD)");
    project.ok(&["work", "land", &id]);
    assert_eq!(gate(&project, 0, "HEAD~..HEAD"), ["proof"]);
}

#[test]
fn an_approval_that_is_taken_back_covers_nothing_but_a_failed_merge_takes_none_back() {
    let project = Project::new("");
    project.shell("git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -q origin main");
    let pushed = || {
        let id = project.approved(&["--write", "docs"], "echo tidy > docs/notes.md");
        project.ok(&["work", "push", &id]);
        (format!("origin/main..origin/palfrey/{id}"), id)
    };
    for turn_back in ["reject $id", "work request-changes $id No"] {
        let (range, id) = pushed();
        project.shell(&format!(
            "id={id}; palfrey {turn_back}; git push -q origin 'refs/palfrey/proofs/*:refs/palfrey/proofs/*'"
        ));
        assert!(gate(&project, 1, &range)[0].contains("not an accepted one"), "{turn_back}");
    }
    let (range, id) = pushed();
    let before = project.export(&id, &["--signed"]);
    project.shell(&format!(
        "echo mine > docs/notes.md; git commit -qam Mine; ! palfrey work land {id}; palfrey work push {id}"
    ));
    assert_eq!((gate(&project, 0, &range), project.export(&id, &["--signed"])), (vec!["proof".into()], before));
}

#[test]
fn undoing_other_work_unseen_is_refused_and_where_that_cannot_be_known_is_not_covered() {
    let project = Project::new("");
    let second = project.add(&[]);
    project.shell(&format!("git tag start; palfrey agent start {second}"));
    project.approve(&project.reviewed("src/app.py", &[]));
    project.shell("git revert --no-edit HEAD; echo x >> docs/notes.md; git commit -qam Notes");
    assert!(project.shell(&format!("! palfrey agent advance {second} 2>&1")).contains("is changed back"));

    project.shell(&format!(
        "git reset -q --hard start; echo x >> docs/notes.md; git commit -qam Again; palfrey agent advance {second}"
    ));
    project.ok(&["review", "record", &second, "--verdict", "accept-ready"]);
    project.approve(&second);
    project.shell("git checkout -q start; echo y >> README.md; git commit -qam Other; git revert --no-edit HEAD");
    let mut case = Statement::read(&serde_json::from_str(&project.export(&second, &[])).unwrap()).unwrap().case;
    // The same item, as if its commits were the undoing and its own.
    let ids = project.shell("git cherry-pick main > /dev/null; git rev-parse HEAD~ HEAD");
    let head = ids.lines().last().unwrap();
    let text = write(&case).replace(case.head(), head);
    case = Statement::read(&serde_json::from_str(&text).unwrap()).unwrap().case;
    case.attempt.as_mut().unwrap().commits = ids.lines().map(str::to_owned).collect();
    case.bind();
    project.write(project.top.join("proof"), &write(&case));
    let tree = "printf '100644 blob %s\\tproof.intoto.jsonl' $(git hash-object -w proof) | git mktree";
    project.shell(&format!("git update-ref refs/palfrey/proofs/{head} $(git commit-tree -m Proof $({tree}))"));
    assert_eq!(
        gate(&project, 1, "HEAD~2..HEAD"),
        [format!("It changes README.md, which is no part of work item {second}."), "proof".into()]
    );
}

#[test]
fn what_an_items_diff_cannot_show_is_not_covered_though_it_is_among_its_commits() {
    let project = Project::new("");
    project.shell("git checkout -qb side");
    let id = project.started(&["--write", "docs/old.md"]);
    project.shell("echo key > src/key; git add -A; git commit -qm Oops; git rm -q src/key; git commit -qm Undo");
    project.ok(&["work", "excuse", &id]);
    project.shell("echo x >> docs/notes.md; git commit -qam Work; git checkout -q main; echo fix >> docs/old.md; git commit -qam Fix");
    project.shell(&format!("git checkout -q side; git merge -q --no-edit -s ours main; palfrey agent advance {id}"));
    project.ok(&["review", "record", &id, "--verdict", "accept-ready"]);
    project.approve(&id);
    let covers = gate(&project, 1, "main..side");
    assert!(covers[..2].iter().all(|why| why.contains("src/key")) && covers[2] == "proof", "{covers:?}");
    assert!(covers[3].contains("changes docs/old.md beyond what it merges"), "{covers:?}");
}
