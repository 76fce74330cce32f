//! Files that are not what they should be. A test that waited on one would never end.

use palfrey_proof::statement::{Statement, write};
use serde_json::Value;

use super::{codes, tidied};
use crate::support::text;

#[test]
fn a_subject_that_is_not_a_regular_file_of_a_stated_size_is_refused_unread() {
    let (project, id) = tidied();
    project.export(&id, &[]);
    project.shell("mv docs real");
    for (make, code) in [
        ("mkdir docs; mkfifo docs/notes.md", "SUBJECT_NOT_REGULAR"),
        ("mkdir -p docs/notes.md", "SUBJECT_NOT_REGULAR"),
        ("mkdir docs; ln -s ../real/notes.md docs/", "SUBJECT_SYMLINK_ESCAPE"),
        ("ln -s real docs", "SUBJECT_SYMLINK_ESCAPE"),
        ("mkfifo docs", "SUBJECT_PATH_UNSAFE"),
        ("mkdir docs; truncate -s 9G docs/notes.md", "SUBJECT_TOO_LARGE"),
        ("true", "SUBJECT_MISSING"),
    ] {
        project.shell(&format!("rm -rf docs; {make}"));
        assert_eq!(project.faults(&[]), code, "{make}");
    }
    project.shell("ln -s loop loop; mv real docs; ln -s . link");
    project.verify(0, &["--subject-root", "link"]);
    for root in ["loop", "nowhere", "README.md"] {
        assert_eq!(project.faults(&["--subject-root", root]), "SUBJECT_ROOT_INVALID");
    }
    project.write(project.top.join("proof"), &project.export(&id, &[]).replace("docs/notes.md", "zero"));
    assert!(project.faults(&["--subject-root", "/dev"]).contains("SUBJECT_NOT_REGULAR"));
}

#[test]
fn a_proof_past_a_limit_is_refused() {
    let (project, _) = tidied();
    for (make, why) in [
        ("mkfifo proof", "regular"),
        ("ln -s /dev/zero proof", "regular"),
        ("truncate -s 1T proof", "64 MiB"),
        ("true", "No such"),
    ] {
        project.shell(&format!("rm -f proof; {make}"));
        let report = project.verify(2, &[]);
        assert!(codes(&report, "errors") == "PROOF_UNREADABLE" && text(&report["errors"][0]["message"]).contains(why));
    }
    let in_envelope = format!(r#"{{"payload":"","payloadType":"","signatures":[],"more":{}"#, "[".repeat(1 << 20));
    for content in
        ["[".repeat(1 << 20), r#"{"a":"#.repeat(1 << 20), format!("[{}0]", "0,".repeat(1 << 20)), in_envelope]
    {
        project.write(project.top.join("proof"), &content);
        assert_eq!(project.faults(&[]), "LIMIT_EXCEEDED");
    }
}

#[test]
fn a_proof_that_an_editor_saved_is_said_to_be_reformatted() {
    let (project, id) = tidied();
    let statement = project.export(&id, &[]);
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&statement).unwrap());
    let wide = Vec::from_iter(format!("\u{feff}{statement}").encode_utf16().flat_map(u16::to_le_bytes));
    let saved = [
        format!("{statement}\n"),
        format!("{statement}\r\n"),
        pretty,
        format!("\u{feff}{statement}"),
        statement.replace('/', "\\/"),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([wide]) {
        std::fs::write(project.top.join("proof"), bytes).unwrap();
        assert!(text(&project.verify(1, &[])["errors"][0]["message"]).contains("reformatted"));
    }
}

#[test]
fn a_strangers_text_reaches_neither_the_terminal_nor_git_as_more_than_text() {
    let (project, id) = tidied();
    let hostile = "--output=x\u{1b}[2J\nAccepted.\u{202e}";
    let mut case = Statement::read(&serde_json::from_str(&project.export(&id, &[])).unwrap()).unwrap().case;
    (case.contract.title, case.claimed_state) = (hostile.into(), hostile.into());
    case.attempt.as_mut().unwrap().head_sha = hostile.into();
    case.evidence.as_mut().unwrap().artifact_hashes[0].path = hostile.into();
    project.write(project.top.join("proof"), &write(&case));
    for flag in ["", "--from-git"] {
        let shown = project.shell(&format!("! CLICOLOR_FORCE=1 palfrey proof verify proof {flag}"));
        assert!(
            shown.contains("␛[2J␊Accepted.")
                && !["\u{1b}[2J", "\nAccepted", "\u{202e}"].iter().any(|raw| shown.contains(raw))
        );
    }
}
