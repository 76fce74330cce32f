//! Any actor tries any event at any time. Whatever the rules admit must keep the promises.

use std::cell::Cell;

use palfrey_proof::keys::Key;
use palfrey_protocol::*;
use palfrey_rules::boundary::breach;
use palfrey_rules::outcome::{self, blocker};
use palfrey_rules::record::{Event, Record};
use palfrey_rules::{OWNER, approval, contract, lifecycle};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, TestRunner};

#[derive(Clone, Debug)]
enum Act {
    Adopt,
    Widen,
    /// Now and then in the other way than the history's usual one.
    Start {
        other_way: bool,
    },
    Release,
    Attempt {
        outside: bool,
        failing: bool,
        protected: bool,
    },
    Review(Verdict),
    SendBack(BlockerKind),
    /// With the digest that was last shown, which may be an old one.
    Approve {
        look_first: bool,
    },
    Reject,
    Land,
}

fn acts() -> impl Strategy<Value = Vec<(Act, &'static str)>> {
    let rarely = || prop::bool::weighted(0.15);
    let act = prop_oneof![
        3 => Just((Act::Adopt, OWNER)),
        1 => Just((Act::Widen, OWNER)),
        6 => rarely().prop_map(|other_way| (Act::Start { other_way }, "builder")),
        1 => Just((Act::Release, "builder")),
        8 => (rarely(), rarely(), rarely()).prop_map(|(outside, failing, protected)| (Act::Attempt { outside, failing, protected }, "builder")),
        8 => select(vec![Verdict::AcceptReady, Verdict::AcceptReady, Verdict::ChangesRequested]).prop_map(|it| (Act::Review(it), "reviewer")),
        1 => select(vec![BlockerKind::Owner, BlockerKind::Merge]).prop_map(|kind| (Act::SendBack(kind), OWNER)),
        8 => any::<bool>().prop_map(|look_first| (Act::Approve { look_first }, OWNER)),
        1 => select(vec![Act::Reject, Act::Land, Act::Land, Act::Land, Act::Adopt]).prop_map(|act| (act, OWNER)),
    ];
    let impostor = prop::option::weighted(0.25, select(vec![OWNER, "builder", "reviewer", "ann"]));
    vec((act, impostor).prop_map(|((act, usual), impostor)| (act, impostor.unwrap_or(usual))), 0..60)
}

fn event(act: &Act, actor: &str, item: &WorkItem, at: Time, in_tree: bool, shown: &str) -> Event {
    let in_tree = match act {
        Act::Start { other_way } => in_tree != *other_way,
        _ => lifecycle::is_in_tree(item),
    };
    let party = Party { actor: actor.into(), run: (!in_tree).then(|| RunId("run".into())), ..Party::default() };
    let commit = item.attempt.as_ref().map(|attempt| attempt.commit.clone()).unwrap_or_default();
    match act.clone() {
        Act::Adopt => Event::Adopted,
        Act::Widen => {
            Event::Widened { rules: vec![Rule { path: at.0.to_string(), intent: Intent::Write }], actions: vec![] }
        }
        Act::Start { .. } => {
            let expires_at = in_tree.then(|| Time(at.0 + jiff::SignedDuration::from_mins(5)));
            let in_tree = in_tree.then(|| InTree { worktree: String::new(), baseline: String::new() });
            let base = Base { commit: "base".into(), branch: None, protected: vec![], in_tree };
            Event::Started { lease: Box::new(Lease { holder: party, taken_at: at, expires_at }), base, round: 0 }
        }
        Act::Release => Event::Released { blocker: None, untouched: false },
        Act::Attempt { outside, failing, protected } => {
            let (name, command, output, summary, commits, not_done, needs) = Default::default();
            let outcome = if failing { CheckOutcome::Failed } else { CheckOutcome::Passed };
            let attempt = Attempt {
                builder: party,
                started_at: at,
                ended_at: at,
                base: "base".into(),
                commit: at.0.to_string(),
                commits,
                changes: vec![PathChange { path: "a".into(), before: None, after: Some(FileKind::File), protected }],
                breaches: Vec::from_iter(outside.then(|| breach(BreachKind::Outside, "b", ""))),
                checks: vec![CheckResult {
                    name,
                    command,
                    outcome,
                    exit_code: None,
                    millis: 0,
                    sandbox: SandboxKind::None,
                    output,
                }],
                summary,
                not_done,
                needs,
                left_out: vec![],
                apart: !in_tree,
            };
            outcome::of_attempt(item, attempt, false)
        }
        Act::Review(verdict) => outcome::of_review(Review {
            reviewer: party,
            at,
            commit,
            opinion: Opinion { verdict, summary: String::new(), findings: vec![] },
        }),
        Act::SendBack(kind) => Event::SentBack { blocker: blocker(kind, "No") },
        Act::Approve { .. } => Event::Approved {
            approval: approval::sign(&Key::from_seed(&[1; 32]), &item.id, commit, shown.into(), None),
        },
        Act::Reject => Event::Rejected { reason: String::new() },
        Act::Land => Event::Landed { landing: Landing { at, branch: "main".into(), commit, checks: vec![] } },
    }
}

fn assert_sound(item: &WorkItem) {
    if !matches!(item.state, WorkState::ReviewRequired | WorkState::HumanDecisionRequired) && item.completion.is_none()
    {
        return assert!(item.landing.is_none());
    }
    let attempt = item.attempt.as_ref().unwrap();
    assert!(item.adopted && attempt.breaches.is_empty() && attempt.checks[0].outcome == CheckOutcome::Passed);
    let Some(completion) = &item.completion else { return };
    let Some(given) = &completion.approval else {
        return assert!(item.contract.risk == Risk::R1 && !attempt.changes[0].protected);
    };
    let review = item.review.as_ref().unwrap();
    assert_eq!(
        (review.opinion.verdict, &review.commit, &given.commit),
        (Verdict::AcceptReady, &attempt.commit, &attempt.commit)
    );
    let (builder, reviewer) = (&attempt.builder.actor, &review.reviewer.actor);
    assert!(builder != reviewer && builder != OWNER && reviewer != OWNER && approval::is_signed(&item.id, given));
    let as_shown = WorkItem { state: WorkState::HumanDecisionRequired, ..item.clone() };
    assert_eq!(approval::presented(&as_shown).as_ref(), Some(&given.presented));
}

#[test]
fn nothing_completes_unchecked_unreviewed_or_other_than_it_was_shown() {
    let approved = Cell::new(0);
    let cases = (acts(), select(vec![Risk::R1, Risk::R2]), any::<bool>(), any::<bool>());
    let ran = TestRunner::new(Config { cases: 4000, failure_persistence: None, ..Config::default() }).run(
        &cases,
        |(acts, risk, adopted, in_tree)| {
            let contract =
                contract::make(WorkSpec { title: "T".into(), risk: Some(risk), ..WorkSpec::default() }, |path| {
                    Ok(path.into())
                })?;
            let mut item =
                lifecycle::added(WorkId("w".into()), contract, adopted, OWNER, Time(jiff::Timestamp::UNIX_EPOCH));
            let (mut shown, mut turned_back) = (String::new(), false);
            for (seq, (act, actor)) in (1..).zip(&acts) {
                let (at, before) = (Time(jiff::Timestamp::from_second(seq * 60)?), item.clone());
                if !matches!(act, Act::Approve { look_first: false })
                    && (shown.is_empty() || matches!(act, Act::Approve { .. }))
                {
                    shown = approval::presented(&item).unwrap_or_default();
                }
                let event = event(act, actor, &item, at, in_tree, &shown);
                if lifecycle::admit(&item, actor, &event, at).is_err() {
                    continue;
                }
                let (prev, key) = Default::default();
                lifecycle::apply(
                    &mut item,
                    &Record { seq: 0, at, actor: (*actor).into(), item: None, event, prev, key },
                );
                assert_sound(&item);
                turned_back |= matches!(act, Act::SendBack(_) | Act::Review(Verdict::ChangesRequested));
                assert!(!turned_back || !matches!(act, Act::Attempt { .. }) || item.completion.is_none());
                assert!(!lifecycle::is_in_tree(&item) || before.base.is_none() || lifecycle::is_in_tree(&before));
                assert!(*actor == OWNER || (item.contract == before.contract && item.adopted == before.adopted));
                assert!(
                    !lifecycle::is_closed(&before) || (item.state, &item.attempt) == (before.state, &before.attempt)
                );
                if let (Act::Start { .. }, Some(Lease { expires_at: Some(until), .. })) = (act, &before.lease) {
                    assert!(*until <= at);
                }
                approved.set(approved.get() + u32::from(matches!(act, Act::Approve { .. })));
            }
            Ok(())
        },
    );
    ran.unwrap();
    assert!(approved.get() > 100, "only {} histories got as far as an approval", approved.get());
}
