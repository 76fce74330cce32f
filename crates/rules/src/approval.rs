//! The owner's yes: what it binds, and how it is signed.

use palfrey_proof::keys::{self, Key};
use palfrey_proof::signed::provenance::{self, Giver};
use palfrey_protocol::{Approval, ClientId, Risk, WorkId, WorkItem, WorkState};

use crate::OWNER;
use crate::outcome::writes_outside;

/// The digest of all that the owner is shown. The base and the commit fix the diff, and each check has the digest of
/// its output. None unless the item waits for approval.
pub fn presented(item: &WorkItem) -> Option<String> {
    let shown = (&item.id, &item.contract, item.attempt.as_ref()?, item.review.as_ref()?);
    let bytes = serde_json::to_vec(&shown).ok().filter(|_| item.state == WorkState::HumanDecisionRequired)?;
    Some(keys::digest(bytes))
}

/// The digest of a proposal that was made from an issue's text, which the owner must have seen to adopt it.
pub fn proposal(item: &WorkItem) -> Option<String> {
    item.issue.as_ref()?.imported.as_ref().filter(|_| item.state == WorkState::Proposed)?;
    serde_json::to_vec(&(&item.id, &item.contract)).ok().map(keys::digest)
}

/// The digest of several items that were shown together, in any order. For one item it is that item's.
pub fn presented_together(mut each: Vec<String>) -> String {
    each.sort();
    match <[String; 1]>::try_from(each) {
        Ok([only]) => only,
        Err(each) => keys::digest(each.join("\n")),
    }
}

pub fn is_batchable(item: &WorkItem) -> bool {
    item.state == WorkState::HumanDecisionRequired && item.contract.risk <= Risk::R2 && !writes_outside(item)
}

/// With the host's own key, for its terminal or a browser on it.
pub fn sign(key: &Key, item: &WorkId, commit: String, presented: String, client: Option<ClientId>) -> Approval {
    let (approver, signature) = (OWNER.into(), String::new());
    let unsigned = Approval { approver, commit, presented, client, paired: false, key: key.public(), signature };
    Approval { signature: key.sign(portable(&unsigned).message(&item.0).as_bytes()), ..unsigned }
}

pub fn is_signed(item: &WorkId, approval: &Approval) -> bool {
    portable(approval).is_signed(&item.0)
}

/// As a proof holds it.
pub fn portable(approval: &Approval) -> provenance::Approval {
    let Approval { approver, commit, presented, client, paired, key, signature } = approval.clone();
    let giver = match client.map(|client| client.0) {
        Some(client) if paired => Giver::Paired { client },
        client => Giver::Local { client },
    };
    provenance::Approval { approver, commit, presented, giver, key, signature }
}
