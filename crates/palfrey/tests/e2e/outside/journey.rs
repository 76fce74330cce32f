//! From an issue to its comment and its status, with a real agent in between.

use serde_json::{Value, json};

use super::shop::{BLOCK, Shop};
use crate::proofs::PYTHON;
use crate::real_agents::rig::{Cli, Rig};
use crate::support::text;
use crate::work::project::{Project, each};

#[test]
fn an_issue_is_done_by_claude_and_answered_only_once_a_person_says_so() {
    let Rig { world, model, .. } = Rig::new(Cli::Claude, "");
    let shop = Shop::around(Project::within(world, ""), 0);
    let key = shop.linear.issue(BLOCK);
    let id = text(&shop.ok(&["linear", "import", &key])["id"]).to_owned();
    shop.refused("conflict", &["work", "run", &id, "--agent", "claude"]);
    let mut terminal = shop.terminal(&["work", "adopt", &key]);
    terminal.expect("Tidy them.").expect("docs/notes.md").expect("test -s").expect("[y/N]").type_line("y").exits(0);

    let review = json!({"verdict": "accept-ready", "summary": "Read."});
    model.script(json!([
        {"shell": "echo tidy > docs/notes.md"}, {"text": "The notes are tidy."},
        {"mcp": {"server": "palfrey", "tool": "review", "input": review}}, {"text": "Reviewed."},
    ]));
    shop.json(3, &["work", "run", &key, "--agent", "claude"]);
    assert!(json!(model.requests()).to_string().contains("Tidy them."));
    assert_eq!(shop.approve(&id)["plans"], json!([]), "it is not done until it has landed");
    let plans = shop.ok(&["work", "land", &id])["plans"].take();
    assert_eq!(shop.ok(&["work", "land", &id])["plans"], plans);
    assert_eq!((each(&plans, "state"), shop.linear.mutations()), (vec!["planned"; 2], vec![]));
    assert!(shop.refused("conflict", &["linear", "import", &key]).contains(&id));

    let mut terminal = shop.terminal(&["integration", "approve", &id]);
    terminal.expect("> The notes are tidy.").expect("commentCreate").expect("Move ENG-1 to Done");
    terminal.expect("[y/N]").type_line("n").exits(1);
    assert_eq!(each(&shop.detail(&id)["plans"], "state"), ["planned"; 2]);
    shop.terminal(&["integration", "approve", &id]).expect("[y/N]").type_line("y").exits(0);
    shop.wait_until(text(&plans[1]["id"]), "sent");
    assert_eq!(shop.linear.mutations(), each(&plans, "body"));
    assert!(shop.linear.comments()[0].contains(&shop.shell("git rev-parse --short=7 HEAD")));
    assert_eq!(shop.linear.status(&key), "Done");

    let history = shop.ok(&["history", &id])["items"].take();
    let steps = Vec::from_iter(each(&history, "event").into_iter().filter(|event| *event != "linked").take(8));
    assert_eq!(steps, ["sent", "sending", "sent", "sending", "plan-approved", "plan-approved", "planned", "planned"]);
    shop.shell(&format!(
        "palfrey proof keys > ~/keys; palfrey proof export {id} --signed -o ~/signed; palfrey proof export {id} -o ~/bare
         palfrey validate; {PYTHON}/palari proof verify ~/bare --subject-root . --json | grep '\"acceptance_verified\": true'"
    ));
    let report: Value = serde_json::from_str(
        &shop.shell("palfrey --json proof verify ~/signed --subject-root . --trust ~/keys --require-accepted"),
    )
    .unwrap();
    let writes = &report["signed"]["provenance"]["external_writes"];
    assert_eq!(each(&writes[0]["steps"], "state"), ["planned", "queued", "sending", "sent"]);
    assert_eq!(writes[1]["request_sha256"], palfrey_proof::keys::digest(&shop.linear.mutations()[1]));
    assert!(shop.shell("palfrey proof verify ~/signed --subject-root .").contains("linear status update: sent"));
    assert!(shop.shell("palfrey proof verify ~/bare --subject-root .").contains("linear comment"));
    assert!(!report.to_string().contains("The notes are tidy"));
    crate::support::eventually("the proof in git to tell of it", || {
        shop.try_shell("git show refs/palfrey/proofs/$(git rev-parse HEAD):proof.intoto.jsonl | cmp - ~/signed")
            .status
            .success()
            .then_some(())
    });
}
