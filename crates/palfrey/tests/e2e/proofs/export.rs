//! What a proof says of a work item, and what it keeps to itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use palfrey_proof::Proof;
use serde_json::json;

use super::{CHECKED, case_of, tidied};
use crate::support::{World, text};
use crate::work::project::Project;

#[test]
fn a_stranger_sees_who_did_what_and_one_changed_byte_is_named() {
    let (project, id) = tidied();
    let stranger = World::new();
    stranger.write("home/proof", &project.export(&id, &["--signed"]));
    stranger.write("home/docs/notes.md", "tidy\n");
    let read = |status| {
        let output =
            stranger.command(&["proof", "verify", "proof", "--require-accepted"]).env("PATH", "").output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        String::from_utf8(output.stdout).unwrap()
    };
    let shown = read(0);
    assert!(shown.starts_with("Accepted."), "{shown}");
    for fact in [
        "builder (builder, in ",
        "boundary, test: passed",
        "reviewer (critic, in ",
        "owner (with the host's local key)",
    ] {
        assert!(shown.contains(fact), "{fact} in {shown}");
    }
    stranger.write("home/docs/notes.md", "tidY\n");
    assert!(read(1).starts_with("Not valid. Don't rely on what it says.\nerror: docs/notes.md is not the file"));
    assert!(!stranger.palfrey_home.join("data").exists());
}

#[test]
fn it_is_of_the_commit_and_stays_the_same_whatever_happens_later() {
    let project = Project::new("");
    let id = project.approved(&["--write", "docs"], "echo tidy > docs/notes.md");
    let both = || [project.export(&id, &[]), project.export(&id, &["--signed"])];
    let before = both();
    assert_eq!(project.faults(&[]), "SUBJECT_DIGEST_MISMATCH");
    project.ok(&["work", "land", &id]);
    project.verify(0, &["--require-accepted"]);
    project.landed(&["--write", "docs"], "echo later > docs/notes.md");
    project.shell("echo dirty > docs/notes.md; rm $PALFREY_HOME/data/work-index-*");
    assert_eq!(both(), before);
    project.verify(0, &["--from-git", "--require-accepted"]);
    assert_eq!(project.faults(&[]), "SUBJECT_DIGEST_MISMATCH");
}

#[test]
fn it_claims_the_state_that_it_derives_and_only_finished_work_is_accepted() {
    let project = Project::new(CHECKED);
    let stands = |id: &str, state: &str, status: i32, opening: &str| {
        assert_eq!(case_of(&project.export(id, &[]))["claimed_state"], state);
        let report = project.verify(status, &["--from-git"]);
        assert_eq!([&report["claimed_state"], &report["derived_lifecycle_state"]], [state; 2]);
        project.verify(i32::from(state != "completed"), &["--from-git", "--require-accepted"]);
        let shown = project.shell("palfrey proof verify proof --from-git || true");
        assert!(shown.starts_with(opening), "{shown}");
    };
    project.shell("echo proof >> .gitignore; git commit -qam Ignore");
    let id = project.started(&[]);
    stands(&id, "in-progress", 1, "Not valid. The work is not finished.");
    project.shell(&format!(": > docs/notes.md; git commit -qam Empty; ! palfrey agent advance {id}"));
    stands(&id, "blocked", 1, "Not valid. The work is blocked.");
    project.shell(&format!("echo a > docs/notes.md; git commit -qam Full; palfrey agent advance {id}"));
    stands(&id, "review-required", 0, "Valid, but not accepted. The work waits for a review.");
    project.ok(&["review", "record", &id, "--verdict", "accept-ready", "--as", "ann"]);
    stands(&id, "accept-ready", 0, "Valid, but not accepted. The work waits for approval.");
    project.approve(&id);
    stands(&id, "completed", 0, "Accepted. These exact files were checked, reviewed and approved.");
    assert!(project.shell("palfrey proof verify proof --statement-only").starts_with("Valid, but not accepted."));
    project.verify(1, &["--statement-only", "--require-accepted"]);

    let id = project.add(&["--write", "docs", "--risk", "R1"]);
    project.run(0, &id, "echo b > docs/notes.md");
    stands(&id, "completed", 0, "Accepted. These exact files completed as work of low risk");
    let id = project.approved(&["--write", "docs"], "echo c > docs/notes.md");
    project.ok(&["reject", &id]);
    stands(&id, "blocked", 0, "Valid, but not accepted. The work was rejected.");
    let id = project.add(&["--write", "docs"]);
    project.run(1, &id, "echo d > README.md");
    stands(&id, "blocked", 1, "Not valid. The work is blocked.");
    assert!(project.faults(&["--from-git"]).contains("PCAW_SCOPE_OUTSIDE_BOUNDARY"));
}

#[test]
fn globs_are_expanded_and_deletions_renames_and_links_are_told_apart() {
    let project = Project::new("");
    let script = "mv docs/old.md docs/new.md; rm README.md src/app.py; ln -s new.md docs/link.md; echo x > c:d.md
                  mkdir src/app.py; echo y > src/app.py/main";
    let id = project.landed(&["--write", "**/*.md", "--write", "src", "--allow-action", "symlink"], script);
    let case = case_of(&project.export(&id, &[]));
    let docs = ["README.md", "c%3Ad.md", "docs/link.md", "docs/new.md", "docs/old.md"];
    assert_eq!(case["contract"]["allowed_resources"], json!([&docs[..], &["src"]].concat()));
    assert_eq!(case["attempt"]["changed_files"], json!([&docs[..], &["src/app.py", "src/app.py/main"]].concat()));
    assert_eq!(case["evidence"]["artifacts"], json!(["docs/new.md", "src/app.py/main"]));
    assert!(project.shell("palfrey proof verify proof --require-accepted").contains("5 of their paths could not be"));

    project.export(&id, &["--signed"]);
    let changes = &project.verify(0, &["--require-accepted"])["signed"]["provenance"]["changes"];
    assert_eq!([&changes[0]["path"], &changes[0]["after"]], [&json!("README.md"), &json!(null)]);
    assert_eq!([&changes[2]["after"], &changes[3]["renamed_from"]], ["symlink", "docs/old.md"]);
    assert!(project.shell("palfrey proof verify proof --from-git").starts_with("Accepted. These exact files"));
    for (harm, code) in [
        ("echo back > README.md", "DELETED_FILE_PRESENT"),
        ("ln -sf notes.md docs/link.md", "SUBJECT_DIGEST_MISMATCH"),
        ("echo X > c:d.md", "SUBJECT_DIGEST_MISMATCH"),
    ] {
        project.shell(&format!("rm -f README.md; git checkout -q .; {harm}"));
        assert_eq!(project.faults(&[]), code, "{harm}");
    }
}

#[test]
fn a_deletion_is_checked_though_a_link_or_a_namesake_takes_its_place() {
    let project = Project::new("");
    let script = "mv README.md readme.md; mv docs papers; ln -s papers docs";
    project.export(&project.landed(&["--allow-action", "symlink"], script), &["--signed"]);
    project.verify(0, &["--require-accepted"]);
    project.shell("echo back > README.md");
    assert_eq!(project.faults(&[]), "DELETED_FILE_PRESENT");
    project.export(&project.landed(&["--write", "src"], "rm src/app.py"), &["--signed"]);
    assert_eq!(project.faults(&["--subject-root", "nowhere"]), "SUBJECT_ROOT_INVALID");
}

#[test]
fn it_holds_no_secret_no_transcript_text_and_no_absolute_path() {
    let project = Project::new("[checks]\ntest = 'TOKEN=hush /bin/true; echo hush'");
    let root = project.root.to_str().unwrap();
    project.critic(r#"palfrey tool review '{"verdict":"accept-ready","summary":"hush","findings":[{"severity":"low","summary":"hush"}]}'"#);
    let script = r#"echo x >> docs/notes.md; palfrey tool unfinished '{"not_done":["hush"]}'; echo "hush $PWD""#;
    project.builder(script);
    project.ok(&["ask", &format!("hush, see {root}"), "--in", ".", "--agent", "builder", "--reviewer", "critic"]);
    let asked = text(&project.ok(&["queue"])["items"][0]["id"]).to_owned();
    let title = format!("Tidy {root}/a");
    let options = ["--goal", "hush", "--check", "echo hush", "--check", "/bin/echo hush", "--forbid-action", "hush"];
    let typed = text(&project.ok(&[&["work", "add", &title], &options[..]].concat())["id"]).to_owned();
    project.run(3, &typed, script);

    for (id, title) in [(&asked, ""), (&typed, "(withheld)")] {
        assert_eq!(project.approve(id)["attempt"]["not_done"], json!(["hush"]));
        let statement = project.export(id, &[]);
        let second = json!(Proof::read(project.export(id, &["--signed"]).into()).provenance().unwrap());
        let all = format!("{statement}{second}");
        assert!(!["hush", root, "/bin"].iter().any(|private| all.contains(private)), "{all}");
        assert_eq!(case_of(&statement)["contract"]["title"], title);
    }
}

#[test]
fn a_client_downloads_the_same_bytes_in_chunks() {
    let project = Project::new("");
    let id = project.approved(&["--write", "docs"], "for n in $(seq 700); do echo $n > docs/$(printf %0100d $n); done");
    let (token, mut bytes, mut offset, mut chunks) = (project.script_token(), vec![], json!(0), 0);
    while !offset.is_null() {
        let params = json!({ "project": project.top, "id": id, "signed": true, "offset": offset });
        let chunk = project.rpc(&token, "work.proof_file", params).ok();
        bytes.extend(STANDARD.decode(text(&chunk["data"])).unwrap());
        (offset, chunks) = (chunk["next"].clone(), chunks + 1);
    }
    assert!(chunks > 1 && bytes == project.export(&id, &["--signed"]).into_bytes());
    let summary = project.rpc(&token, "work.proof", json!({ "project": project.top, "id": id })).ok();
    assert_eq!([&summary["standing"], &summary["file_count"]], [&json!("accepted"), &json!(700)]);
}

#[test]
fn an_output_that_is_no_proof_is_refused_and_left_alone() {
    let (project, id) = tidied();
    project.shell("mkfifo pipe; ln -s README.md link");
    for output in ["pipe", "link", "README.md", "/dev/stdout", "docs", "-", "nowhere/proof"] {
        project.refused("invalid", &["proof", "export", &id, "--output", output]);
    }
    project.shell("test -p pipe; git diff --quiet; umask 22; palfrey proof page -o page; palfrey proof page -o page; grep -q WebAssembly page; ls -l page | grep -q ^-rw-r--r--");
}
