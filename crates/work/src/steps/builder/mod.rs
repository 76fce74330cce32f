//! A builder's steps, and what the one before a turn notes for the one after.

mod judge;
mod prepare;

use palfrey_protocol::{Base, Contract, Lease, Result, RunId, Time, WorkId};
use palfrey_rules::BUILDER;
use palfrey_rules::record::Event;
use serde::{Deserialize, Serialize};

use super::{Step, load};
use crate::checkout::{Prepared, Selection};
use crate::{Site, remove_checkout};

#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    /// Set while the checkout is whole.
    laid: Option<Laid>,
    /// The item that the checkout is for, or else the contract of the one that a change would make.
    item: Option<WorkId>,
    draft: Option<Contract>,
    /// A turn has begun in the checkout, and what it did is in no commit.
    unjudged: bool,
    /// The work that a checkout is being laid out with, in case that is cut short.
    carried: Option<String>,
    /// How many of the run's messages have been taken in, and the owner's among them that the goal lacks.
    heard: usize,
    pub asked: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Laid {
    base: Base,
    at: Time,
    selection: Selection,
    prepared: Prepared,
}

/// Removes the checkout of a closed item, unless a follow-up was cut short there. A reply carries that work on.
pub fn clear_checkout(site: &Site, run: &RunId) -> Result<()> {
    if load::<Notes>(site, run)?.is_some_and(|notes| notes.unjudged) { Ok(()) } else { remove_checkout(site, run) }
}

impl Step<'_> {
    fn started(&self, base: &Base, taken_at: Time) -> Event {
        let lease = Box::new(Lease { holder: self.party(BUILDER), taken_at, expires_at: None });
        Event::Started { lease, base: base.clone(), round: self.job.round }
    }
}
