//! `work land` and `work push`.

use super::project::{Project, changed, each};
use crate::support::text;

/// A completed item that changes the notes, and its commit.
fn approved(project: &Project, work: &str) -> (String, String) {
    let id = project.add(&["--write", "docs"]);
    project.run(3, &id, work);
    let commit = text(&project.approve(&id)["attempt"]["commit"]).to_owned();
    (id, commit)
}

#[test]
fn when_the_branch_has_moved_the_merge_is_checked_again() {
    let project = Project::new("[checks]\napart = '! grep -r clash src || ! grep -r tidy docs'");
    let (id, commit) = approved(&project, "echo tidy > docs/notes.md");
    project.shell("echo clash >> src/app.py; git commit -qam Clash");
    assert!(project.refused("conflict", &["work", "land", &id]).contains("The check apart failed"));
    assert_eq!((project.shell("cat docs/notes.md"), text(&project.detail(&id)["state"])), ("notes".into(), "blocked"));

    project.shell("echo fine > src/app.py; git commit -qam Fine");
    let landed = project.ok(&["work", "land", &id]);
    assert_eq!((text(&landed["state"]), each(&landed["landing"]["checks"], "outcome")), ("completed", vec!["passed"]));
    assert_eq!(project.shell("git rev-parse HEAD^2; cat docs/notes.md src/app.py"), format!("{commit}\ntidy\nfine"));
    assert_eq!(project.ok(&["work", "land", &id])["landing"], landed["landing"]);
}

#[test]
fn a_conflict_goes_back_to_the_builder_for_a_new_approval() {
    let project = Project::new("");
    let (id, _) = approved(&project, "echo tidy > docs/notes.md; echo x > docs/new.md");
    project.shell("echo mine > docs/notes.md; echo x >> README.md; git commit -qam Mine");
    assert!(project.refused("conflict", &["work", "land", &id]).contains("conflicts with it in docs/notes.md"));
    assert_eq!(project.shell("git status --porcelain"), "");

    let redone = project.run(3, &id, "grep '<<<<<<<' docs/notes.md && echo both > docs/notes.md");
    assert_eq!(
        (changed(&redone), text(&redone["attempt"]["base"])),
        (vec!["docs/new.md", "docs/notes.md"], &*project.shell("git rev-parse HEAD"))
    );
    project.refused("conflict", &["work", "land", &id]);
    project.approve(&id);
    project.ok(&["work", "land", &id]);
    assert_eq!(project.shell("cat docs/notes.md"), "both");
}

#[test]
fn it_never_clobbers_uncommitted_work() {
    let project = Project::new("");
    let (id, commit) = approved(&project, "echo tidy | tee docs/notes.md docs/new.md");
    project.shell("git config merge.autoStash true");
    for (mine, file, undo) in [
        ("true", "docs/notes.md", "git checkout -q docs"),
        ("true", "docs/new.md", "rm docs/new.md"),
        ("echo docs/new.md >> .git/info/exclude", "docs/new.md", "rm docs/new.md"),
    ] {
        project.shell(&format!("{mine}; echo mine > {file}"));
        assert!(project.refused("conflict", &["work", "land", &id]).contains(file));
        assert_eq!(project.shell(&format!("cat {file}; git rev-list --count HEAD; {undo}")), "mine\n1");
        assert!(project.detail(&id)["landing"].is_null());
    }
    // Its own branch moves, and not the one that is checked out now.
    project.shell("git checkout -qb elsewhere; echo mine > docs/notes.md");
    project.ok(&["work", "land", &id]);
    assert_eq!(project.shell("git rev-parse main; cat docs/notes.md"), format!("{commit}\nmine"));
}

#[test]
fn no_commit_that_the_owner_has_dropped_comes_back_with_it() {
    let project = Project::new("");
    project.shell("echo secret > src/key; git add -A; git commit -qm Oops");
    let (id, _) = approved(&project, "echo tidy > docs/notes.md");
    project.shell("git reset -q --hard HEAD~");
    assert!(project.refused("conflict", &["work", "land", &id]).contains("unapproved commits"));
    assert_eq!(changed(&project.run(3, &id, "test ! -e src/key")), ["docs/notes.md"]);
}

#[test]
fn an_item_starts_only_once_what_it_depends_on_has_landed() {
    let project = Project::new("");
    let (first, _) = approved(&project, "echo x > docs/new.md");
    let second = project.add(&["--modify", "docs/new.md", "--depends-on", &first]);
    assert!(project.refused("conflict", &["work", "run", &second, "--agent", "builder"]).contains("has not landed"));
    project.ok(&["work", "land", &first]);
    project.run(3, &second, "echo y >> docs/new.md");
}

#[test]
fn a_squashed_pull_request_lands_as_it_is_whatever_has_been_changed_since() {
    let project = Project::new("");
    let (id, commit) = approved(&project, "echo tidy > docs/notes.md");
    project.shell(&format!("git merge -q --squash {commit}; git commit -qm Squash"));
    let tip = project.shell("echo later > docs/notes.md; git commit -qam Later; git rev-parse HEAD");
    let landed = project.ok(&["work", "land", &id]);
    assert_eq!((text(&landed["state"]), text(&landed["landing"]["commit"])), ("completed", &*tip));
    assert_eq!(project.shell("git rev-parse HEAD"), tip);
}

#[test]
fn a_squash_that_was_reverted_is_not_taken_for_a_landing() {
    let project = Project::new("");
    let (id, commit) = approved(&project, "echo tidy > docs/notes.md");
    project.shell(&format!("git merge -q --squash {commit}; git commit -qm Squash; git revert --no-edit HEAD"));
    project.ok(&["work", "land", &id]);
    assert_eq!(project.shell("cat docs/notes.md"), "tidy");
}

/// `gh` is a stand-in here, since the real one needs GitHub.
#[test]
fn pushing_is_a_separate_act_and_sends_only_the_approved_commit() {
    let project = Project::new("");
    let (id, commit) = approved(&project, "echo tidy > docs/notes.md");
    assert!(project.refused("invalid", &["work", "push", &id]).contains("no remote"));
    project.shell("git init -q --bare ~/remote.git; git remote add origin ~/remote.git");
    assert!(project.refused("conflict", &["work", "push", &id]).contains("commits of yours"));
    project.shell("git push -q origin main");
    project.ok(&["work", "land", &id]);
    assert_eq!(project.shell("git -C ~/remote.git rev-list --all --count"), "1");

    project.script("bin/gh", "#!/bin/sh\necho \"$@\" > ~/gh-was-told; echo https://example.test/me/shop/pull/7");
    assert_eq!(project.ok(&["work", "push", &id])["url"], "https://example.test/me/shop/pull/7");
    assert_eq!(
        project
            .shell(&format!("git -C ~/remote.git rev-parse palfrey/{id}; git -C ~/remote.git rev-list --count main")),
        format!("{commit}\n1")
    );
    assert!(
        project
            .shell("cat ~/gh-was-told")
            .starts_with(&format!("pr create --head palfrey/{id} --base=main --title=Clean up"))
    );
}
