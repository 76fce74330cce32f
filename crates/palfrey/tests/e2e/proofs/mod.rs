//! Proofs, each made by the binary from real work.

mod bad_input;
mod export;
mod mutations;
mod palari;
mod range;
mod signed;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::text;
use crate::work::project::{Project, each};

/// `scripts/setup` makes it.
pub const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/python/bin");
const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/proofs");
const CHECKED: &str = "[checks]\ntest = 'test -s docs/notes.md'";

impl Project {
    /// An item that this script builds, and that is then approved.
    fn approved(&self, options: &[&str], script: &str) -> String {
        let id = self.add(options);
        self.run(3, &id, script);
        self.approve(&id);
        id
    }

    fn landed(&self, options: &[&str], script: &str) -> String {
        let id = self.approved(options, script);
        self.ok(&["work", "land", &id]);
        id
    }

    /// Writes the file `proof` at the top, and returns its text.
    fn export(&self, id: &str, options: &[&str]) -> String {
        self.ok(&[&["proof", "export", id, "--output", "proof"], options].concat());
        fs::read_to_string(self.top.join("proof")).unwrap()
    }

    #[track_caller]
    fn verify(&self, status: i32, options: &[&str]) -> Value {
        self.json(status, &[&["proof", "verify", "proof"], options].concat())
    }

    /// The codes for which it is refused.
    #[track_caller]
    fn faults(&self, options: &[&str]) -> String {
        codes(&self.verify(1, options), "errors")
    }
}

/// A project with a landed change to its notes, and the id of that.
fn tidied() -> (Project, String) {
    let project = Project::new(CHECKED);
    let id = project.landed(&["--write", "docs"], "echo tidy > docs/notes.md");
    (project, id)
}

fn codes(report: &Value, list: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(each(&report[list], "code"))).join(" ")
}

fn case_of(statement: &str) -> Value {
    serde_json::from_str::<Value>(statement).unwrap()["predicate"]["governance_case"].take()
}

/// A report without its free text, which is all that two verifiers must agree on.
fn comparable(mut report: Value) -> Value {
    for list in ["errors", "warnings"] {
        let all =
            report[list].as_array().unwrap().iter().map(|it| format!("{} {}", text(&it["code"]), text(&it["path"])));
        report[list] = Vec::from_iter(BTreeSet::from_iter(all)).into();
    }
    report
}
