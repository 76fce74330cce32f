//! Signatures, and whose keys they are held against.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use palfrey_proof::Proof;
use palfrey_proof::keys::Key;
use palfrey_proof::signed::provenance::Giver;
use palfrey_proof::signed::{Provenance, sign};
use serde_json::{Value, json};

use super::{PYTHON, SCRIPTS, codes, tidied};
use crate::support::text;
use crate::work::project::{Project, each};

const TRUST: [&str; 2] = ["--trust", "keys"];

#[test]
fn a_key_inside_the_proof_is_never_trusted() {
    let (project, id) = tidied();
    project.export(&id, &["--signed"]);
    let report = project.verify(0, &[]);
    assert_eq!(each(&report["signed"]["signatures"], "status"), ["untrusted"; 2]);
    assert_eq!(codes(&report, "warnings"), "APPROVAL_UNTRUSTED SIGNATURE_UNTRUSTED");

    project.shell("palfrey proof keys > keys");
    let report = project.verify(0, &TRUST);
    assert_eq!(
        (each(&report["signed"]["signatures"], "status"), &*codes(&report, "warnings")),
        (vec!["verified"; 2], "")
    );
    project.shell("palfrey proof keys | grep -v ^local > keys");
    assert_eq!(project.faults(&TRUST), "APPROVAL_UNTRUSTED");
    project.shell("PALFREY_HOME=~/another palfrey proof keys > keys");
    assert_eq!(project.faults(&TRUST), "APPROVAL_UNTRUSTED SIGNATURE_UNTRUSTED");
    project.export(&id, &[]);
    assert_eq!(project.faults(&TRUST), "PROOF_UNSIGNED");
}

#[test]
fn the_second_statement_names_the_real_commits_journal_record_and_transcripts() {
    let (project, id) = tidied();
    project.export(&id, &["--signed"]);
    let said = &project.verify(0, &[])["signed"]["provenance"];
    assert_eq!(
        project.shell("git rev-parse HEAD~ HEAD"),
        format!("{}\n{}", text(&said["base_commit"]), text(&said["head_commit"]))
    );
    let record = format!("sed -n {}p .git/palfrey/journal.jsonl", said["journal"]["seq"]);
    assert!(project.shell(&record).contains(r#""type":"approved""#));
    assert!(project.shell(&format!("{record} | sha256sum")).starts_with(text(&said["journal"]["sha256"])));
    let item = project.detail(&id);
    for (party, run) in
        [("builder", &item["attempt"]["builder"]["run"]), ("reviewer", &item["review"]["reviewer"]["run"])]
    {
        let it = &said[party]["transcript"];
        let start = format!(
            "cd $PALFREY_HOME/data/runs/{}; head -c {} events.jsonl; head -c {} bodies",
            text(run),
            it["events_bytes"],
            it["bodies_bytes"]
        );
        assert!(project.shell(&start).contains("turn-ended"));
        assert!(project.shell(&format!("({start}) | sha256sum")).starts_with(text(&it["sha256"])));
    }
}

#[test]
fn another_dsse_library_reads_our_envelopes_and_we_read_its() {
    let (project, id) = tidied();
    let (statement, dsse) = (project.export(&id, &[]), format!("{PYTHON}/python {SCRIPTS}/dsse.py"));
    project.export(&id, &["--signed"]);
    let keys = project.ok(&["proof", "keys"]);
    let [host, local] = each(&keys["items"], "key")[..] else { panic!("{keys}") };
    let payloads: Value = serde_json::from_str(&project.shell(&format!("{dsse} verify proof {host}"))).unwrap();
    assert_eq!(payloads[0], json!(["application/vnd.in-toto+json", statement]));
    assert!(text(&payloads[1][1]).starts_with(r#"{"_type":"https://in-toto.io/Statement/v1""#));
    assert!(!project.try_shell(&format!("{dsse} verify proof {local}")).status.success());

    project.shell(&format!("echo host $({dsse} sign proof) > keys; echo local {local} >> keys"));
    assert_eq!(project.verify(0, &TRUST)["signed"]["trusted"], true);
}

#[test]
fn no_part_can_be_changed_dropped_or_taken_from_another_proof() {
    let (project, id) = tidied();
    let other = project.approved(&["--write", "src"], "echo 2 > src/app.py");
    let [ours, theirs] = [&id, &other].map(|id| project.export(id, &["--signed"]));
    let [ours, theirs] = [&ours, &theirs].map(|file| Vec::from_iter(file.lines()));
    let edited = |line: &str, from: &str, to: &str| {
        let mut envelope: Value = serde_json::from_str(line).unwrap();
        let payload = String::from_utf8(STANDARD.decode(text(&envelope["payload"])).unwrap()).unwrap();
        assert!(payload.contains(from));
        envelope["payload"] = STANDARD.encode(payload.replace(from, to)).into();
        envelope.to_string()
    };
    project.shell("palfrey proof keys > keys");
    for (lines, code) in [
        (vec![&*edited(ours[0], "Clean up", "Mess up"), ours[1]], "SIGNATURE_INVALID"),
        (vec![ours[0], &edited(ours[1], "critic", "expert")], "SIGNATURE_INVALID"),
        (vec![ours[0], theirs[1]], "PROVENANCE_MISMATCH"),
        (vec![ours[0]], "ENVELOPE_INVALID"),
        (vec![ours[0], &ours[1][..200]], "ENVELOPE_INVALID"),
        (vec![ours[0], ours[1], theirs[0], theirs[1]], "ENVELOPE_INVALID"),
    ] {
        project.write(project.top.join("proof"), &lines.join("\n"));
        assert!(project.faults(&[]).contains(code) && project.faults(&TRUST).contains(code), "{code}");
    }
    // What is signed is in Base64, so an editor does it no harm.
    let pretty = [ours[1], ours[0]].map(|line| format!("{:#}", serde_json::from_str::<Value>(line).unwrap()));
    project.write(project.top.join("proof"), &format!("\u{feff}{}", pretty.join("\n").replace('\n', "\r\n")));
    project.verify(0, &TRUST);
}

#[test]
fn the_hosts_key_alone_signs_no_approval_and_cannot_say_that_a_phone_gave_one() {
    let (project, id) = tidied();
    let (statement, host) = (project.export(&id, &[]), Key::from_seed(&[7; 32]));
    let honest = Proof::read(project.export(&id, &["--signed"]).into()).provenance().unwrap().clone();
    project.shell(&format!("palfrey proof keys > keys; echo host {} >> keys", host.public()));
    let signed = |edit: &dyn Fn(&mut Provenance)| {
        let mut said = honest.clone();
        edit(&mut said);
        project.write(project.top.join("proof"), &sign(&statement, &said, &host));
    };
    signed(&|_| {});
    project.verify(0, &TRUST);
    signed(&|it| it.approvals.clear());
    assert_eq!(project.faults(&TRUST), "APPROVAL_MISMATCH");
    signed(&|it| it.approvals[0].giver = Giver::Paired { client: "phone".into() });
    assert_eq!(project.faults(&TRUST), "APPROVAL_INVALID");
    signed(&|it| {
        (it.approvals[0].key, it.approvals[0].signature) =
            (host.public(), host.sign(it.approvals[0].message(&id).as_bytes()))
    });
    assert_eq!(project.faults(&TRUST), "APPROVAL_UNTRUSTED");
}

#[test]
fn a_file_of_keys_reads_as_people_save_it_or_says_why_not() {
    let project = Project::new("");
    let id = project.reviewed("docs/notes.md", &[]);
    project.export(&id, &["--signed"]);
    for save in [
        r"{ printf '\357\273\277# Ours\r\n\r\n'; palfrey proof keys | sed 's/^h/  H/; s/ /\t/3; s/$/\r/'; }",
        "{ PALFREY_HOME=~/another palfrey proof keys --json; palfrey proof keys --json; }",
        "{ PALFREY_HOME=~/another palfrey proof keys; palfrey proof keys; }",
    ] {
        project.shell(&format!("{save} > keys"));
        assert_eq!(project.verify(0, &TRUST)["signed"]["trusted"], true, "{save}");
    }
    project.shell("palfrey proof keys | palfrey proof verify proof --trust /dev/stdin");
    assert!(!project.palfrey_home.join("data/palfrey.db").exists());
    for (save, why) in [
        ("palfrey proof keys | iconv -t UTF-16", "UTF-16"),
        ("palfrey proof keys | cut -c-40", "Line 1"),
        ("true", "no host's key"),
        ("cat proof", "not a list of keys"),
        ("head -c 2000000 /dev/zero", "1 MiB"),
    ] {
        project.shell(&format!("{save} > keys"));
        assert!(project.refused("invalid", &["proof", "verify", "proof", "--trust", "keys"]).contains(why), "{why}");
    }
}
