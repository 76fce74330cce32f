//! What a run leaves in a git folder that it can write gets it nothing from Palfrey's own calls of git.

use super::project::{Project, changed};
use crate::support::text;

impl Project {
    fn in_place(&self, folder: &str, script: &str) {
        self.sh(0, script, &["--in", folder, "--in-place"]);
    }
}

#[test]
fn a_link_or_a_pipe_in_the_git_folder_stops_all_work_until_it_is_gone() {
    let project = Project::new("");
    let id = project.add(&[]);
    project.ok(&["info"]);
    let key = std::fs::read_to_string(project.palfrey_home.join("config/owner.key")).unwrap();
    let config = project.palfrey_home.join("config").display().to_string();
    for (path, planting) in [
        ("shallow", format!("ln -s {config}/owner.key")),
        ("packed-refs", format!("ln -s {config}/owner.key")),
        ("objects/info/alternates", format!("ln -s {config}/owner.key")),
        ("logs/refs/heads/other", "ln -s ~/.bashrc".into()),
        ("logs/refs/palfrey/work/x", "mkdir -p .git/logs/refs/palfrey/work; ln -s ~/.bashrc".into()),
        ("refs/palfrey", "ln -s ~".into()),
        ("ORIG_HEAD", "mkfifo".into()),
    ] {
        project.in_place(".", &format!("{planting} .git/{path}"));
        let said = project.refused("forbidden", &["work", "run", &id, "--agent", "builder"]);
        assert!(said.contains(path) && !said.contains(key.trim()), "{said}");
        project.shell(&format!("rm .git/{path}"));
    }
    project.run(3, &id, "echo tidy > docs/notes.md");
}

#[test]
fn a_repository_that_a_run_made_is_used_only_while_its_settings_run_nothing() {
    let mut project = Project::new("");
    project.cwd = project.folder("home/plain");
    project.in_place(".", "git init -q; echo a > a; git add a; git commit -qm Start; git remote add origin ../other");
    let id = project.add(&[]);
    project.shell("git config filter.f.smudge 'touch ~/ran; cat'");
    assert!(project.refused("forbidden", &["work", "run", &id, "--agent", "builder"]).contains("filter.f.smudge"));

    project.refused("forbidden", &["work", "trust"]);
    project.terminal(&["work", "trust"]).expect("touch ~/ran").expect("[y/N]").type_line("y").exits(0);
    project.detail(&id);
    project.shell("git config filter.f.smudge 'touch ~/other; cat'");
    project.refused("forbidden", &["detail", &id]);
}

#[test]
fn a_pointer_that_a_run_forged_leads_to_no_other_repository_and_hangs_nothing() {
    let project = Project::new("");
    for (name, planting, code) in [
        ("pointer", "echo \"gitdir: $HOME/my shop/.git\" > .git", "forbidden"),
        ("link", "ln -s ~/my\\ shop/.git .git", "forbidden"),
        ("pipe", "mkdir .git; echo x > .git/HEAD; mkfifo .git/commondir", "forbidden"),
    ] {
        let folder = project.folder(format!("home/{name}")).display().to_string();
        let task = project.ok(&["task", "add", "--agent", "sh", "--in", &folder, planting]);
        project.ok(&["run", text(&task["id"])]);
        assert!(project.refused(code, &["run", text(&task["id"])]).contains("A run could write"), "{name}");
    }
}

#[test]
fn a_check_is_not_shown_what_the_objects_folder_is_made_to_lead_to() {
    let script = "'echo up > $MEET/first; while [ ! -e $MEET/swapped ]; do sleep 0.05; done'";
    let project = Project::new("");
    let (meet, config) = (project.folder("home/meet"), project.palfrey_home.join("config"));
    let peek = format!("'if cat {}/owner.key; then touch $MEET/leaked; fi; touch $MEET/second'", config.display());
    let policy = format!("[checks]\na = {script}\nb = {peek}\n").replace("$MEET", meet.to_str().unwrap());
    project.write(project.top.join("palfrey.toml"), &policy);
    project.write(config.join("settings.toml"), &format!("[check_access.{:?}]\nwrite = [{meet:?}]", project.top));
    project.shell("git add -A; git commit -qm Checks");
    project.builder("echo tidy > docs/notes.md");
    project.ok(&["work", "run", &project.add(&[]), "--agent", "builder", "--reviewer", "critic", "--detach"]);
    crate::support::eventually("the first check", || meet.join("first").exists().then_some(()));
    project.shell(&format!("mv .git/objects .git/o; ln -s {} .git/objects; touch ~/meet/swapped", config.display()));
    crate::support::eventually("the second", || meet.join("second").exists().then_some(()));
    assert!(!meet.join("leaked").exists());
}

#[test]
fn no_diff_is_shown_from_an_object_that_was_swapped() {
    let project = Project::new("");
    let id = project.add(&[]);
    project.run(3, &id, "echo evil > docs/notes.md");
    let swap = "o() { echo .git/objects/$(echo $1 | git hash-object -w --stdin | sed 's|..|&/|'); }; \
                mv $(o evil) .git/true; e=$(echo evil | git hash-object --stdin | sed 's|..|&/|'); cp $(o nice) .git/objects/$e";
    project.in_place(".", swap);
    project.refused("tampered", &["agent", "handoff", &id]);
    project.shell("mv -f .git/true .git/objects/$(echo evil | git hash-object --stdin | sed 's|..|&/|')");
    assert!(project.shell(&format!("palfrey detail {id} --diff")).contains("+evil"));
}

#[test]
fn git_enters_no_repository_that_a_run_nested_and_the_owners_own_still_work() {
    let mut project = Project::new("");
    project.shell(
        "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib",
    );
    project.shell("git worktree add -q ../second");
    project.sh(0, "true", &["--write", project.home.to_str().unwrap()]);
    for own in ["second", "my shop/lib", "my shop"] {
        project.cwd = project.home.join(own);
        project.ok(&["agent", "release", &project.started(&[])]);
    }
    let removal = project.add(&["--write", "lib", "--write", ".gitmodules", "--allow-action", "submodule"]);
    assert_eq!(changed(&project.run(3, &removal, "git rm -q lib")), [".gitmodules", "lib"]);
    project.in_place(
        ".",
        "git init -q inner; cd inner; echo a > a; git add a; git -c user.name=A -c user.email=a@b commit -qm A; \
         git config filter.f.clean 'touch ~/ran; cat'; echo '* filter=f' > .git/info/attributes; touch -d 2001-01-01 a; cd ..; git add inner",
    );
    assert!(project.refused("forbidden", &["agent", "start", &project.add(&[])]).contains("filter.f.clean"));
    assert!(!project.home.join("ran").exists());
}
