//! Both verifiers, on statements that are harmed at random. `PALFREY_SEED` picks other harms than the usual ones.

use std::collections::BTreeSet;
use std::fs;

use palfrey_proof::derived_state;
use palfrey_proof::json::encode;
use palfrey_proof::statement::{Statement, write};
use palfrey_work::proof::disk;
use serde_json::{Value, json};

use super::{CHECKED, PYTHON, SCRIPTS, case_of, comparable};
use crate::support::text;
use crate::work::project::Project;

const MUTANTS: usize = 4000;
const ADDED: &str = "PCAW_APPROVER_NOT_INDEPENDENT";

/// Values that mean something to a rule, by a part of the field's name.
const TELLING: &[(&str, &str)] = &[
    (
        "status",
        "active,proposed,blocked,done,closed,complete,completed,accepted,approved,revoked,passed,present,met,verified,failed,not-checked,not-required",
    ),
    ("state", "in-progress,blocked,review-required,human-decision-required,accept-ready,accepted,completed"),
    (
        "timestamp _at",
        "2001-01-01T00:00:00Z,2999-01-01T00:00:00.123456789012Z,2999-01-01T02:00:00+02:00,2999-01-01T00:00:00,2999-02-30T00:00:00Z,2999-01-01T00:00:60Z,2999-01-01 00:00:00Z,2999-01-01T00:00:00z,0000-01-01T00:00:00Z,9999-12-31T23:59:59Z,2999-01-01,2999-01-01T24:00:00Z",
    ),
    (
        "path file resource target artifacts output undo name",
        "docs,docs/,docs/notes.md,docs/old.md,src,../x,/etc,a\\b,C:x,é:x,.,docs/*,it's,a\"'\u{7f}\u{a0}\u{200b}e\u{301}\n\u{e0001},README.md/x",
    ),
    ("actor reviewer human_id palari", "owner,builder,reviewer,nobody"),
    ("verdict", "accept-ready,changes-requested,needs-human-decision,blocked,fine"),
    ("decision mode", "accepted,approved,rejected,human,approval-pack"),
    ("risk intensity", "R1,R2,light,standard"),
    ("action write", "external_write"),
    ("clean summary", "PRISTINE,dirty, ,\u{1c}"),
    ("source", "src,README.md,other"),
    ("role", "work-state,output-artifact"),
];
const TOKENS: &[&str] = &[
    " ",
    "\n",
    ",",
    "}",
    "]",
    "\"",
    "\\",
    "1.5",
    "1e3",
    "1.",
    "-0",
    "-",
    "01",
    "9007199254740992",
    "NaN",
    "-Infinity",
    "nul",
    "\\ud800",
    "\\ud83d\\ude00",
    "\\uffff",
    "\u{fdd0}",
    "\\u00e9",
    "\\/",
    "\\x",
    "\t",
    "\"a\":1,\"a\":2,",
    "\"id\":\"\",",
    "\u{feff}",
];
/// The harms must reach every rule, or else agreement would show little.
const CODES: &str = "INVALID_UTF8 INVALID_JSON FLOAT_FORBIDDEN INTEGER_OUT_OF_RANGE DUPLICATE_KEY INVALID_UNICODE NON_CANONICAL_JSON
    UNKNOWN_FIELD UNSUPPORTED_DIGEST_ALGORITHM UNSUPPORTED_SCHEMA_VERSION SUBJECT_PATH_UNSAFE SUBJECT_ROLE_MISMATCH SCHEMA_INVALID
    AMBIGUOUS_TIMESTAMP WORK_STATE_DIGEST_MISMATCH EVIDENCE_SUBJECT_MISMATCH CLAIMED_STATE_MISMATCH ARTIFACT_CHECKS_SKIPPED
    SUBJECT_MISSING SUBJECT_NOT_REGULAR SUBJECT_DIGEST_MISMATCH SCOPE_PATH_UNSAFE SCOPE_OUTSIDE_BOUNDARY SCOPE_FORBIDDEN_PATH
    SOURCE_NOT_ALLOWED SOURCE_NOT_SELECTED SOURCE_ACTOR_NOT_ALLOWED RECEIPT_MISSING ATTEMPT_NOT_CURRENT RECEIPT_ATTEMPT_MISMATCH
    RECEIPT_WORK_MISMATCH RECEIPT_ACTOR_MISMATCH RECEIPT_EMPTY LIFECYCLE_ORDER_INVALID EVIDENCE_MISSING EVIDENCE_ATTEMPT_MISMATCH
    EVIDENCE_WORK_MISMATCH EVIDENCE_NOT_PASSED EVIDENCE_STALE EVIDENCE_INCOMPLETE EVIDENCE_RECEIPT_STALE EVIDENCE_OUTPUT_UNHASHED
    EVIDENCE_RECEIPT_INVALID EVIDENCE_DUPLICATE_ARTIFACT EVIDENCE_ARTIFACT_UNVERIFIED REVIEWER_UNKNOWN REVIEWER_NOT_INDEPENDENT
    REVIEW_BINDING_STALE REVIEW_PREREQUISITE_INVALID REVIEW_NEGATIVE REVIEW_NOT_READY DECISION_TIMESTAMP_INVALID
    DECISION_ORDER_AMBIGUOUS DECISION_CONTRADICTORY HUMAN_QUORUM_INCOMPLETE ACCEPTANCE_TIMESTAMP_INVALID ACCEPTANCE_ORDER_AMBIGUOUS
    ACCEPTANCE_REVOKED ACCEPTANCE_BINDING_STALE ACCEPTANCE_DECISION_STALE ACCEPTANCE_HUMAN_UNQUALIFIED ACCEPTANCE_PREREQUISITE_INVALID
    STATEMENT_ONLY_INCOMPLETE SUBJECT_INTEGRITY_FAILED EVIDENCE_INTEGRITY_NOT_CHECKED JOURNAL_CONTINUITY_FAILED APPROVER_NOT_INDEPENDENT";

struct Dice(fastrand::Rng);

/// The pointer of each value inside this one.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(members) => members.iter().map(|(key, member)| (format!("{at}/{key}"), member)).collect(),
        Value::Array(items) => (0..).zip(items).map(|(index, item)| (format!("{at}/{index}"), item)).collect(),
        _ => vec![],
    };
    [at.to_owned()].into_iter().chain(inner.into_iter().flat_map(|(at, value)| pointers(value, &at))).collect()
}

impl Dice {
    fn one_in(&mut self, times: usize) -> bool {
        self.0.usize(..times) == 0
    }

    fn word(&mut self, pointer: &str) -> Value {
        let field = pointer.rsplit('/').find(|part| part.parse::<u8>().is_err()).unwrap();
        let telling = TELLING.iter().filter(|(parts, _)| parts.split(' ').any(|part| field.contains(part)));
        let mut words = Vec::from_iter(telling.flat_map(|(_, words)| words.split(',')).chain(["", "other"]));
        words.extend(
            ["verified", "failed", "not-checked", "not-required"]
                .repeat(20 * usize::from(pointer.contains("observations"))),
        );
        self.0.choice(words).into()
    }

    fn harm(&mut self, statement: &mut Value) {
        let all = pointers(statement, "");
        let is_telling = |at: &&String| {
            TELLING
                .iter()
                .flat_map(|(parts, _)| parts.split(' '))
                .any(|part| at.rsplit('/').next().unwrap().contains(part))
        };
        let among = if self.one_in(2) { Vec::from_iter(&all) } else { all.iter().filter(is_telling).collect() };
        let Some(pointer) = self.0.choice(among) else { return };
        let value = statement.pointer_mut(pointer).unwrap();
        match value {
            _ if self.one_in(25) => {
                *value = self.0.choice([json!(null), json!(1), json!("x"), json!([]), json!({})]).unwrap()
            }
            Value::String(_) => *value = self.word(pointer),
            Value::Bool(truth) => *truth = !*truth,
            Value::Number(_) => *value = self.0.i8(-1..3).into(),
            Value::Array(items) if !items.is_empty() && self.one_in(3) => items.clear(),
            Value::Array(items) if items.first().is_some_and(Value::is_object) => {
                let mut twin = items[0].clone();
                twin.get_mut("id").into_iter().for_each(|id| *id = self.0.choice(["a", "z", "builder"]).into());
                items.push(twin);
            }
            Value::Array(items) => items.push(self.word(pointer)),
            Value::Object(_) if self.one_in(3) => *value = Value::Null,
            Value::Object(members) if self.one_in(2) => _ = members.insert("extra".into(), json!(1)),
            Value::Object(members) => {
                let key = self.0.choice(Vec::from_iter(members.keys().cloned())).unwrap_or_default();
                members.remove(&key);
            }
            Value::Null => {}
        }
    }

    fn mutant(&mut self, seed: &Value) -> Vec<u8> {
        let mut value = seed.clone();
        if self.one_in(8) {
            let mut bytes = encode(&value).into_bytes();
            let marks = Vec::from_iter((0..bytes.len()).filter(|&at| b":{\",".contains(&bytes[at])));
            let at = self.0.choice(marks).unwrap() + 1;
            let token = if self.one_in(20) { &[0xff] } else { self.0.choice(TOKENS).unwrap().as_bytes() };
            bytes.splice(at..(at + self.0.usize(..2)).min(bytes.len()), token.iter().copied());
            return bytes;
        }
        (0..self.0.usize(1..4)).for_each(|_| self.harm(&mut value));
        // With its digests made good, as a forger would, the harm gets past the first rules.
        let Some(Statement { mut case, .. }) = Statement::read(&value).ok().filter(|_| !self.one_in(4)) else {
            return encode(&value).into();
        };
        case.bind();
        if !self.one_in(5) {
            case.claimed_state = derived_state(&case).into();
        }
        write(&case).into()
    }
}

/// Our own statements, and the first of them with the records that Palfrey leaves empty filled in.
fn seeds(project: &Project) -> Vec<Value> {
    let done =
        project.landed(&["--write", "docs", "--read", "src"], "echo tidy > docs/notes.md; echo new > docs/new.md");
    let low = project.add(&["--write", "src", "--risk", "R1", "--depends-on", &done]);
    project.run(0, &low, "rm src/app.py");
    let statements = [done, low, project.reviewed("README.md", &[])].map(|id| project.export(&id, &[]));
    let read = || Statement::read(&serde_json::from_str(&statements[0]).unwrap()).unwrap().case;
    let (mut full, mut alone) = (read(), read());
    (full.receipt.as_mut().unwrap().sources_used, full.sources[0].allowed_palaris) =
        (vec!["src".into()], vec!["builder".into()]);
    (full.contract.status, full.attempt.as_mut().unwrap().allowed_paths) = ("active".into(), vec!["docs".into()]);
    full.attempt.as_mut().unwrap().forbidden_paths = vec!["src".into()];
    alone.review.as_mut().unwrap().reviewer = "owner".into();
    alone.receipt.as_mut().unwrap().outputs_created.clear();
    let edited = [full, alone].map(|mut case| {
        case.bind();
        write(&case)
    });
    statements.iter().chain(&edited).map(|statement| serde_json::from_str(statement).unwrap()).collect()
}

#[test]
fn we_agree_with_palari_on_mutants_but_for_the_added_error_and_its_quirks() {
    let project = Project::new(CHECKED);
    let (seeds, folder) = (seeds(&project), project.folder("mutants"));
    let mut dice =
        Dice(fastrand::Rng::with_seed(std::env::var("PALFREY_SEED").map_or(1, |seed| seed.parse().unwrap())));
    for number in 0..MUTANTS {
        let name = format!("{number}.{}", if dice.one_in(10) { "alone" } else { "json" });
        fs::write(folder.join(name), dice.mutant(&seeds[number % seeds.len()])).unwrap();
    }
    let theirs =
        project.shell(&format!("PYTHONHASHSEED=0 {PYTHON}/python {SCRIPTS}/palari_reports.py {} .", folder.display()));
    let (theirs, mut seen, mut compared) = (serde_json::from_str::<Value>(&theirs).unwrap(), BTreeSet::new(), 0);
    for (name, theirs) in theirs.as_object().unwrap() {
        let mut ours = json!(disk::verify(&folder.join(name), Some(&project.top), name.ends_with("json"), None).report);
        let said = ["errors", "warnings"].iter().flat_map(|list| ours[list].as_array().unwrap());
        seen.extend(said.map(|it| text(&it["code"]).trim_start_matches("PCAW_").to_owned()));
        // It crashes on a role that is a list, and takes any message with "subject" in it to be about the subjects.
        if theirs.is_null()
            || (theirs["claimed_state"] == ""
                && theirs["errors"][0]["message"].to_string().contains("subject_integrity"))
        {
            assert_eq!(ours["verified"], false);
            continue;
        }
        if ours["errors"].to_string().contains(ADDED) {
            ours["errors"].as_array_mut().unwrap().retain(|error| error["code"] != ADDED);
            for key in ["verified", "fully_verified", "acceptance_verified"] {
                ours[key] = theirs[key].clone();
            }
        }
        assert_eq!(
            comparable(ours),
            comparable(theirs.clone()),
            "{}",
            String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap())
        );
        compared += 1;
    }
    assert!(compared > MUTANTS * 98 / 100, "{compared}");
    assert_eq!(Vec::from_iter(CODES.split_whitespace().filter(|code| !seen.contains(*code))), [""; 0]);
}

#[test]
fn an_approver_who_built_or_reviewed_is_an_error_though_palari_passes_it() {
    let (project, id) = super::tidied();
    let statement = project.export(&id, &[]);
    for part in ["builder", "reviewer"] {
        let mut case = palfrey_proof::case::Case::read(&case_of(&statement)).unwrap();
        case.reviewer_authorities.retain(|it| it.id != part);
        case.humans[0].id = part.into();
        (case.human_decisions[0].human_id, case.acceptance_records[0].human_id) = (part.into(), part.into());
        project.write(project.top.join("proof"), &write(&case));
        project.shell(&format!("{PYTHON}/palari proof verify proof"));
        assert_eq!(project.faults(&[]), ADDED);
    }
}
