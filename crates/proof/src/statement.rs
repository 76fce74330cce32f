//! The in-toto statement that carries a case, and names the files that it vouches for.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::area::is_relative;
use crate::case::Case;
use crate::json::encode;
use crate::keys::{digest, is_digest};
use crate::report::Defect;
use crate::shape::{Shape, exactly, invalid};

pub const IN_TOTO: &str = "https://in-toto.io/Statement/v1";
pub const PREDICATE: &str = "https://palari.dev/pcaw/v1";
const VERSION: &str = "pcaw.v1";
pub const LIMITATIONS: [&str; 3] = [
    "actor-attribution-declared-not-authenticated",
    "no-signatures-or-key-custody",
    "same-user-tampering-not-prevented",
];
const WORK_STATE: &str = "work-state";
const OUTPUT: &str = "output-artifact";

/// Names, each with its SHA-256.
pub type Subjects = BTreeMap<String, String>;

pub struct Statement {
    pub claimed_state: String,
    pub case: Case,
    /// There should be one: the case itself.
    pub work_states: Subjects,
    pub outputs: Subjects,
}

/// The name and the digest of the subject that stands for a case.
pub fn work_state(case: &Case) -> (String, String) {
    (format!("urn:palari:work-state:{}", case.contract.id), digest(encode(case)))
}

/// The statement for a case, whose evidence gives the files.
pub fn write(case: &Case) -> String {
    let hashes = case.evidence.iter().flat_map(|evidence| &evidence.artifact_hashes);
    let outputs = Subjects::from_iter(hashes.map(|hash| (hash.path.clone(), hash.sha256.clone())));
    let all = [(work_state(case), WORK_STATE)].into_iter().chain(outputs.into_iter().map(|output| (output, OUTPUT)));
    let (subjects, roles): (Vec<_>, Vec<_>) = all
        .map(|((name, sha256), role)| {
            (json!({ "name": name, "digest": { "sha256": sha256 } }), json!({ "name": name, "role": role }))
        })
        .unzip();
    let predicate = json!({
        "schema_version": VERSION,
        "claimed_state": case.claimed_state,
        "governance_case": case,
        "subject_roles": roles,
        "security_limitations": LIMITATIONS,
    });
    encode(&json!({ "_type": IN_TOTO, "subject": subjects, "predicateType": PREDICATE, "predicate": predicate }))
}

fn mismatch(message: &str) -> Defect {
    Defect::new("SUBJECT_ROLE_MISMATCH", message)
}

/// A fault in the subjects or their roles has a code of its own, unless it has one already.
fn among_subjects(defect: Defect) -> Defect {
    if defect.code == "SCHEMA_INVALID" { mismatch(&defect.message) } else { defect }
}

/// [`exactly`], for an object that holds the subjects or their roles under `list`.
fn with_list(value: &Value, at: &str, list: &str, others: &[&str]) -> Result<(), Defect> {
    let lacks_list = value.as_object().is_some_and(|members| !members.contains_key(list));
    let checked = exactly(value, at, &[&[list], others].concat(), &[]);
    checked.map_err(|defect| if lacks_list { among_subjects(defect) } else { defect })
}

/// A list of named things, by name.
fn named(list: &Value, at: &str, key: &str, read: fn(&Value) -> Result<String, Defect>) -> Result<Subjects, Defect> {
    let items = list.as_array().filter(|items| !items.is_empty());
    let mut all = Subjects::new();
    for item in items.ok_or_else(|| invalid(format!("{at} must be an array with something in it.")))? {
        exactly(item, at, &["name", key], &[])?;
        let name = String::read(&item["name"], "A subject's name")?;
        if name.is_empty() || all.contains_key(&name) {
            return Err(invalid(format!("The name {name:?} is empty, or is twice in {at}.")));
        }
        all.insert(name, read(&item[key])?);
    }
    Ok(all)
}

fn sha256(value: &Value) -> Result<String, Defect> {
    if value.as_object().is_some_and(|members| !members.keys().eq(["sha256"])) {
        return Err(Defect::new("UNSUPPORTED_DIGEST_ALGORITHM", "A subject's digest must be a SHA-256 alone."));
    }
    let found = value["sha256"].as_str().filter(|text| is_digest(text));
    found.map(str::to_owned).ok_or_else(|| mismatch("A subject's digest must be 64 lower-case hex digits."))
}

fn role(value: &Value) -> Result<String, Defect> {
    let found = [WORK_STATE, OUTPUT].into_iter().find(|role| value == role);
    found.map(str::to_owned).ok_or_else(|| mismatch("A subject's role must be work-state or output-artifact."))
}

impl Statement {
    pub fn read(value: &Value) -> Result<Self, Defect> {
        with_list(value, "The statement", "subject", &["_type", "predicateType", "predicate"])?;
        if value["_type"] != IN_TOTO || value["predicateType"] != PREDICATE {
            return Err(invalid("This is not an in-toto statement of PCAW v1.".into()));
        }
        let predicate = &value["predicate"];
        let others = ["schema_version", "claimed_state", "governance_case", "security_limitations"];
        with_list(predicate, "predicate", "subject_roles", &others)?;
        if predicate["schema_version"] != VERSION {
            return Err(Defect::new("UNSUPPORTED_SCHEMA_VERSION", format!("The predicate is not a {VERSION}.")));
        }
        let claimed_state = String::read(&predicate["claimed_state"], "predicate.claimed_state")?;
        if predicate["security_limitations"] != json!(LIMITATIONS) {
            return Err(invalid("predicate.security_limitations must be the three that the format gives.".into()));
        }
        let case = Case::read(&predicate["governance_case"])?;
        let subjects = named(&value["subject"], "subject", "digest", sha256).map_err(among_subjects)?;
        let roles = named(&predicate["subject_roles"], "subject_roles", "role", role).map_err(among_subjects)?;
        if !subjects.keys().eq(roles.keys()) {
            return Err(mismatch("The subjects and their roles have different names."));
        }
        let (work_states, outputs): (_, Subjects) =
            subjects.into_iter().partition(|(name, _)| roles[name] == WORK_STATE);
        match outputs.keys().find(|name| !is_relative(name)) {
            Some(name) => Err(Defect::new("SUBJECT_PATH_UNSAFE", format!("{name:?} is not a plain relative path."))),
            None => Ok(Self { claimed_state, case, work_states, outputs }),
        }
    }
}
