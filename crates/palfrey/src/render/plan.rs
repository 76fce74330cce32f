//! Plans of external writes in words.

use palfrey_protocol::{Effect, Plan, PlanState, PlanView};
use palfrey_rules::outbox;

use super::text::{escape_json, line, when};
use super::work::quoted;
use super::{BAD, BOLD, DIM, GOOD, WARN};

/// All that an approval binds.
pub fn request(PlanView { plan, item, title, .. }: &PlanView) -> String {
    let words = match &plan.write.effect {
        Effect::Comment { text, .. } => quoted(text),
        Effect::Move { .. } => String::new(),
        Effect::Create { title, description, .. } => quoted(&format!("{title}\n\n{description}")),
    };
    format!(
        "{BOLD}Plan {}: {}{BOLD:#}\n{DIM}For work item {item}, {}{DIM:#}\n{words}\n{DIM}The request, to which only your key is added:{DIM:#}\n  POST {}\n  {}\n\n",
        plan.id,
        line(&plan.write.effect.headline()),
        line(title),
        line(&plan.write.url),
        escape_json(&plan.write.body),
    )
}

pub fn whole(view: &PlanView) -> String {
    let steps = view.plan.steps.iter().map(|step| {
        let note = step.note.as_deref().map(line).unwrap_or_default();
        format!("{DIM}{}{DIM:#}  {:9} {DIM}by {}{DIM:#} {note}", when(step.at), step.state.name(), line(&step.actor))
            .trim_end()
            .to_owned()
            + "\n"
    });
    request(view) + &String::from_iter(steps) + &standing(view)
}

pub fn row(plan: &Plan) -> String {
    let style = match plan.state {
        PlanState::Sent => GOOD,
        PlanState::Failed | PlanState::Unknown => BAD,
        PlanState::Cancelled => DIM,
        PlanState::Planned | PlanState::Queued | PlanState::Sending => WARN,
    };
    format!("{style}Plan {}: {}{style:#} ({})\n", plan.id, plan.state.name(), line(&plan.write.effect.headline()))
}

/// Its state, and the commands that move it on.
pub fn standing(PlanView { plan, needs_paired, .. }: &PlanView) -> String {
    let (id, note) = (&plan.id, outbox::note(plan));
    let next = match (plan.state, note, &plan.queueing) {
        (PlanState::Planned, ..) if *needs_paired => {
            "Nothing has been sent. A paired client must approve it.".to_owned()
        }
        (PlanState::Planned, ..) => format!(
            "Nothing has been sent. For the owner: palfrey integration approve {id}\nWith no terminal, add: --presented {}",
            plan.presented
        ),
        (PlanState::Queued, None, Some(queueing)) => format!(
            "It goes at {}. `palfrey integration cancel {id}` stops it, and `palfrey integration send {id}` sends it now.",
            queueing.send_at.0.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M:%S")
        ),
        (PlanState::Queued, ..) => format!("It is tried again by itself. `palfrey integration cancel {id}` stops it."),
        (PlanState::Sending, ..) => "Palfrey finds out from Linear whether it arrived.".to_owned(),
        (PlanState::Unknown, ..) => "Look in Linear, and plan it again if it is not there.".to_owned(),
        _ => String::new(),
    };
    let lines = note
        .map(|note| format!("{}\n", line(note)))
        .into_iter()
        .chain(next.lines().map(|it| format!("{DIM}{it}{DIM:#}\n")));
    row(plan) + &String::from_iter(lines)
}
