//! A paired client signs its own approvals, and high risks take one.

use palfrey_proof::keys::Key;
use serde_json::{Value, json};

use super::phone::Phone;
use crate::support::{World, text};
use crate::work::project::Project;

fn yes(project: &Project, id: &str, client: &str, key: &Key) -> Value {
    let item = project.detail(id);
    let (commit, presented) = (text(&item["attempt"]["commit"]), text(&item["presented"]));
    let signature =
        key.sign(format!("palfrey approval\n{id}\n{commit}\n{presented}\nowner\npaired {client}").as_bytes());
    json!({ "items": [{ "project": project.top, "id": id, "presented": presented, "signature": signature }] })
}

#[test]
fn r4_takes_a_paired_clients_own_signature_and_the_journal_says_whose() {
    let project = Project::new("");
    let (id, [phone, other]) =
        (project.reviewed("docs/notes.md", &["--risk", "R4"]), [(); 2].map(|()| Phone::pair(&project)));
    let (item, good) = (project.detail(&id), yes(&project, &id, phone.id(), &phone.key));
    assert_eq!(item["needs_paired"], true);
    assert!(
        project
            .refused("forbidden", &["approve", &id, "--presented", text(&item["presented"])])
            .contains("palfrey pair")
    );
    assert_eq!(project.rpc(&project.browser_token(), "work.approve", good.clone()).code(), "forbidden");

    let mut unsigned = good.clone();
    unsigned["items"][0]["signature"] = json!(null);
    for (client, params) in
        [(&phone, unsigned), (&phone, yes(&project, &id, phone.id(), &other.key)), (&other, good.clone())]
    {
        assert_eq!(client.call("work.approve", params)["error"]["code"], "forbidden");
    }
    phone.ok("work.approve", good);
    project.shell(&format!("palfrey proof keys > ~/keys; palfrey proof export {id} --signed -o proof"));
    project.shell("palfrey proof verify proof --trust ~/keys | grep 'on the paired client'");
    // Neither another client's key will do, nor this one's if it is trusted for another part.
    for edit in [format!("/{}/d", phone.id()), "s/^paired/local/".to_owned()] {
        let verify = format!("sed '{edit}' ~/keys > ~/fewer; ! palfrey proof verify proof --trust ~/fewer");
        assert!(project.shell(&verify).contains("APPROVAL_UNTRUSTED"));
    }
    project.ok(&["clients", "revoke-all"]);
    let approval = &project.detail(&id)["completion"]["approval"];
    assert_eq!(
        [&approval["client"], &approval["paired"], &approval["key"]],
        [&json!(phone.id()), &json!(true), &json!(phone.key.public())]
    );
    project.ok(&["validate"]);
}

#[test]
fn the_policy_in_the_base_commit_sets_the_risk_that_takes_one() {
    for (policy, risk, needs_paired) in
        [("", "R3", false), ("paired_approval = 'r2'", "R2", true), ("paired_approval = 'never'", "R5", false)]
    {
        let project = Project::new(policy);
        let id = project.reviewed("docs/notes.md", &["--risk", risk]);
        let presented = project.detail(&id)["presented"].clone();
        project.json(i32::from(needs_paired), &["approve", &id, "--presented", text(&presented)]);
    }
    assert!(
        Project::new("paired_approval = 'high'")
            .refused("invalid", &["work", "add", "Go", "--write", "docs"])
            .contains("paired_approval")
    );
}

#[test]
fn a_client_that_cannot_approve_cannot_invite_one_that_can() {
    let host = World::new();
    Phone::take_up(&host.laptop().on(0, &["pair"]));
    assert_eq!(host.ok(&["clients"])["items"][0]["approval_key"], json!(null));
}
