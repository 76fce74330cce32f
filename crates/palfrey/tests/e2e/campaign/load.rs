//! What the host's users do meanwhile, and their own record of what it acknowledged.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::stage::{Sealed, Stage, Tried, persist};
use crate::lending::handset::sms;
use crate::support::text;
use crate::unattended::night::id;

const ANN: &str = "+12025550123";

#[derive(Default)]
pub struct Ledger {
    /// The tags of prompts, replies and events.
    pub messages: Vec<String>,
    /// What the phone sent.
    pub sms: Vec<String>,
    pub items: Vec<String>,
    pub approved: Vec<String>,
    pub landed: Vec<String>,
    /// Each approved plan, and its comment.
    pub plans: Vec<(String, String)>,
}

impl Ledger {
    pub fn has_each_kind(&self) -> bool {
        [self.messages.len(), self.sms.len(), self.landed.len(), self.plans.len()].iter().all(|count| *count > 0)
    }
}

pub const WORKERS: [fn(&Stage); 6] =
    [converse_here, converse_by_relay, send_event, have_sms_sent, |it| _ = land_work(it), |it| _ = comment(it)];

pub fn is_open(run: &Value) -> bool {
    ["queued", "running", "needs-input"].contains(&text(&run["state"]))
}

fn outlast(stage: &Stage, run: &Value) {
    persist(|| {
        sleep(Duration::from_millis(200));
        let run = stage.attempt(&["runs", "show", id(run)])?;
        if is_open(&run) { Err(format!("this run doesn't end: {run}")) } else { Ok(()) }
    });
}

fn converse(stage: &Stage, mut call: impl FnMut(&str, Value) -> Tried<Value>) {
    let ([first, second], line) =
        ([stage.tag(), stage.tag()], |tag: &str| format!("echo {tag} | tee -a done; sleep 0.3"));
    let run =
        persist(|| call("task.run_oneoff", json!({ "agent": "sh", "prompt": line(&first), "request_id": first })));
    persist(|| call("task.followup", json!({ "run_id": run["id"], "message": line(&second), "request_id": second })));
    stage.ledger().messages.extend([first, second]);
    outlast(stage, &run);
}

fn converse_here(stage: &Stage) {
    converse(stage, |method, params| stage.call(method, &params));
}

fn converse_by_relay(stage: &Stage) {
    let mut sealed = Sealed::to(stage);
    converse(stage, |method, params| stage.attempt(&["info"]).and_then(|_| sealed.call(method, params)));
}

fn send_event(stage: &Stage) {
    let tag = stage.tag();
    let headers = format!("Authorization: Bearer {}\r\nIdempotency-Key: {tag}", stage.secret);
    persist(|| stage.post(&format!("/hook/{}", stage.hooked), &headers, &tag));
    stage.ledger().messages.push(tag);
    sleep(Duration::from_millis(700));
}

/// The agent asks twice, as one does that is unsure.
fn have_sms_sent(stage: &Stage) {
    let (tag, grant) = (stage.tag(), format!("send-sms-message:{ANN}"));
    let twice = format!("{0}; {0}", sms(ANN, &tag));
    match stage.attempt(&["ask", "--agent", "sh", "--allow", &grant, "--detach", &twice]) {
        Ok(run) => {
            stage.ledger().messages.push(tag);
            outlast(stage, &run);
        }
        Err(_) => sleep(Duration::from_millis(100)),
    }
}

/// It remembers no request, so only the host keeps it from sending one twice.
pub fn phone(stage: &Stage, over: &AtomicBool) {
    let mut sealed = Sealed::to(stage);
    while !over.load(Ordering::Relaxed) {
        sleep(Duration::from_millis(200));
        let Ok(frame) = sealed.exchange(json!({ "type": "attend" })) else { continue };
        for request in frame["items"][0]["requests"].as_array().into_iter().flatten() {
            let take = json!({ "id": request["id"], "taker": stage.tag() });
            let is_taken = persist(|| match sealed.call("phone.take", take.clone()) {
                Err(refusal) if refusal.contains("\"settled\"") => Ok(false),
                taken => taken.and(Ok(true)),
            });
            if is_taken {
                stage.ledger().sms.push(text(&request["arguments"]["body"]).into());
                let answer = json!({ "id": request["id"], "answer": { "outcome": "done", "result": {} } });
                persist(|| sealed.call("phone.answer", answer.clone()));
            }
        }
    }
}

fn add_item(stage: &Stage) -> Tried<String> {
    let item = stage
        .attempt(&["work", "add", "Add a page", "--write", "docs"])
        .inspect_err(|_| sleep(Duration::from_millis(100)))?;
    stage.ledger().items.push(id(&item).into());
    Ok(id(&item).into())
}

fn land_work(stage: &Stage) -> Tried<()> {
    let item = add_item(stage)?;
    stage.attempt(&["work", "run", &item, "--agent", "builder", "--reviewer", "critic"])?;
    let handoff = stage.attempt(&["agent", "handoff", &item])?;
    stage.attempt(&["approve", &item, "--presented", handoff["presented"].as_str().ok_or("it is not reviewed")?])?;
    stage.ledger().approved.push(item.clone());
    let landed = persist(|| {
        // What the owner does about a checkout that git could not finish.
        stage
            .attempt(&["work", "land", &item])
            .inspect_err(|_| _ = stage.try_shell("git reset -q --hard; git clean -qf"))
    });
    stage.ledger().landed.push(text(&landed["landing"]["commit"]).into());
    Ok(())
}

fn comment(stage: &Stage) -> Tried<()> {
    let (item, tag) = (add_item(stage)?, stage.tag());
    let plan = stage.attempt(&["linear", "comment", &item, &tag, "--issue", &stage.issue])?;
    persist(|| stage.attempt(&["integration", "approve", id(&plan), "--presented", text(&plan["presented"])]));
    stage.ledger().plans.push((id(&plan).into(), tag));
    sleep(Duration::from_millis(700));
    Ok(())
}
