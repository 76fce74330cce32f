//! What a journal holds. This is a stored format: `docs/journal.md` describes it.

use palfrey_protocol::{
    Approval, Attempt, Base, Blocker, Contract, ExternalWrite, IssueLink, Landing, Lease, PlanId, PlanState, Queueing,
    Review, Rule, Time, WorkId,
};
use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// From 1, with no gaps.
    pub seq: u64,
    pub at: Time,
    pub actor: String,
    /// Null for a record about the journal itself.
    pub item: Option<WorkId>,
    pub event: Event,
    /// The digest of the line before, or empty on the first.
    pub prev: String,
    /// The public key that signed this line.
    pub key: String,
}

/// Each holds the decision that was made, so that reading a journal never depends on today's rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Event {
    Opened {
        format: u32,
        id: String,
        actors: Vec<String>,
    },
    /// The owner took the journal as it stood, after a fault or from another host, whose keys these are.
    Accepted {
        reason: String,
        keys: Vec<String>,
    },
    Added {
        contract: Box<Contract>,
        adopted: bool,
    },
    Adopted,
    Widened {
        rules: Vec<Rule>,
        actions: Vec<String>,
    },
    /// The owner declared the changes outside the boundary to be their own.
    Excused {
        base: Base,
    },
    Started {
        lease: Box<Lease>,
        base: Base,
        round: u32,
    },
    /// If nothing was done, the next start takes a new base.
    Released {
        blocker: Option<Blocker>,
        untouched: bool,
    },
    Attempted {
        attempt: Box<Attempt>,
        blocker: Option<Blocker>,
        completes: bool,
    },
    Reviewed {
        review: Box<Review>,
        blocker: Option<Blocker>,
    },
    SentBack {
        blocker: Blocker,
    },
    /// It also completes the item.
    Approved {
        approval: Approval,
    },
    Rejected {
        reason: String,
    },
    Landed {
        landing: Landing,
    },
    /// The item stands for this issue, which is as given now.
    Linked {
        issue: Box<IssueLink>,
    },
    Planned {
        plan: PlanId,
        write: Box<ExternalWrite>,
    },
    /// It also puts the plan in the outbox.
    PlanApproved {
        plan: PlanId,
        approval: Approval,
        queueing: Queueing,
    },
    PlanStepped {
        plan: PlanId,
        state: PlanState,
        note: Option<String>,
    },
}

impl Record {
    /// Anyone can sign a record, so what goes into a path or to git must be nothing but an id.
    pub fn is_well_formed(&self) -> bool {
        let mut ids: Vec<&String> = self.item.iter().map(|item| &item.0).collect();
        let mut parties = Vec::new();
        match &self.event {
            Event::Excused { base } => ids.push(&base.commit),
            Event::Started { lease, base, .. } => {
                ids.push(&base.commit);
                parties.push(&lease.holder);
            }
            Event::Attempted { attempt, .. } => {
                ids.extend([&attempt.base, &attempt.commit].into_iter().chain(&attempt.commits));
                parties.push(&attempt.builder);
            }
            Event::Reviewed { review, .. } => {
                ids.push(&review.commit);
                parties.push(&review.reviewer);
            }
            Event::Approved { approval } => ids.push(&approval.commit),
            Event::Landed { landing } => ids.push(&landing.commit),
            Event::Planned { plan, .. } => ids.push(&plan.0),
            _ => {}
        }
        ids.extend(parties.into_iter().filter_map(|party| party.run.as_ref()).map(|run| &run.0));
        ids.iter().all(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    }
}
