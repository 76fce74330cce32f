//! Which of the commits in the owner's working tree are an item's, and what is wrong with them.

use std::collections::BTreeSet;

use palfrey_protocol::{Breach, BreachKind, PathChange, Result, WorkItem};
use palfrey_rules::boundary::{Boundary, breach};
use palfrey_rules::path::ROOT;
use palfrey_rules::short;

use crate::Journal;
use crate::git::Delta;

const MOST_COMMITS: usize = 1000;

#[derive(Default)]
pub struct Committed {
    pub commits: Vec<String>,
    pub changes: Vec<PathChange>,
    pub breaches: Vec<Breach>,
}

/// A commit that another item has put forward is that item's. Of those up to `excused`, only the part inside the
/// boundary counts, so that the agent's own work among them is still reviewed.
pub fn judge(
    journal: &Journal,
    item: &WorkItem,
    boundary: &Boundary,
    (base, head): (&str, &str),
    excused: Option<&str>,
) -> Result<Committed> {
    let objects = journal.objects()?;
    let unfit = |why| Ok(Committed { breaches: vec![breach(BreachKind::Unfit, ROOT, why)], ..Committed::default() });
    let Some(mut commits) = objects.commits(base, head)? else {
        return unfit(format!("is at a commit that doesn't follow from the base, {}", short(base)));
    };
    let (all, mut others_commits) = (commits.len(), Vec::new());
    if all == 0 {
        return Ok(Committed::default());
    } else if all > 1 {
        let others = journal.index.latest_here(&journal.repo, &item.id)?.into_iter();
        let sound = others.filter(|other| other.rejection.is_none()).filter_map(|other| other.attempt);
        let theirs = BTreeSet::from_iter(sound.filter(|it| it.breaches.is_empty()).flat_map(|it| it.commits));
        (others_commits, commits) = commits.into_iter().partition(|commit| theirs.contains(commit));
    }
    let excused = BTreeSet::from_iter(excused.map(|last| objects.beyond(base, last)).transpose()?.unwrap_or_default());
    let (mixed, own): (Vec<_>, Vec<_>) = commits.iter().cloned().partition(|commit| excused.contains(commit));
    if own.len() > MOST_COMMITS {
        return unfit(format!("has more than {MOST_COMMITS} commits since the base"));
    }

    let judged = |deltas: Vec<Delta>| Vec::from_iter(deltas.iter().map(|delta| delta.change(boundary)));
    let mut changes = judged(objects.deltas(base, head)?);
    let steps = if all > 1 || own.is_empty() { judged(objects.steps(&own)?) } else { vec![] };
    if own.len() < all {
        let inside = judged(objects.steps(&mixed)?).into_iter().filter(|step| boundary.refuses(&step.path).is_none());
        let touched = BTreeSet::from_iter(inside.chain(steps.iter().cloned()).map(|step| step.path));
        changes.retain(|change| touched.contains(&change.path));
    }
    let mut breaches = boundary.judge(&changes, &steps);
    if !others_commits.is_empty() {
        let paths = |changes: &[PathChange]| BTreeSet::from_iter(changes.iter().map(|change| change.path.clone()));
        let undone = &(&paths(&judged(objects.steps(&others_commits)?)) & &paths(&steps)) - &paths(&changes);
        let why = "was changed by another work item and is changed back, which the diff can't show";
        breaches.extend(undone.iter().map(|path| breach(BreachKind::Unfit, path, why)));
    }
    Ok(Committed { breaches, commits, changes })
}
