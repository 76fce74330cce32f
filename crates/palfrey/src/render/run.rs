//! Tasks and runs in words: what each is, and what the owner can do next.

use palfrey_protocol::rpc::{FileInfo, Pending};
use palfrey_protocol::{Access, Question, Run, SandboxKind, Status};

use super::text::{block, line, usage, when};
use super::{BAD, BOLD, DIM, GOOD, WARN, fields};

const LISTED_FILES: usize = 8;

pub fn sandbox(kind: SandboxKind) -> &'static str {
    match kind {
        SandboxKind::Bubblewrap => "bubblewrap",
        SandboxKind::Landlock => "Landlock",
        SandboxKind::Seatbelt => "Seatbelt",
        SandboxKind::None => "none (unsandboxed)",
    }
}

pub fn folder(path: Option<&std::path::Path>) -> String {
    path.map(|path| path.display().to_string()).unwrap_or_default()
}

pub fn details(run: &Run) -> String {
    let about = fields(&[
        ("Run", run.id.to_string()),
        ("Title", run.title.clone()),
        ("Task", run.task_id.to_string()),
        ("Agent", run.agent_version.as_ref().map_or(run.agent.clone(), |version| format!("{} {version}", run.agent))),
        ("Sandbox", run.sandbox.map(sandbox).unwrap_or_default().to_owned()),
        ("Project", folder(run.project.as_deref())),
        ("Work item", run.work.iter().flat_map(|work| &work.item).map(ToString::to_string).collect()),
        ("Folder", folder(Some(&run.dir))),
        ("Started by", run.trigger.map(super::task::trigger).unwrap_or_default()),
        ("Created", when(run.created_at)),
    ]);
    let clipped = if run.result_clipped {
        format!("{DIM}(`palfrey runs log {}` has the start){DIM:#}\n", run.id)
    } else {
        String::new()
    };
    let result = run.result.as_ref().map(|result| format!("{clipped}{}\n\n", block(result.trim_end())));
    format!("{about}\n{}", result.unwrap_or_default())
}

/// What a run that waits for confirmation would do.
pub fn proposal(run: &Run, access: &Access, prompt: &str) -> String {
    let about = fields(&[
        ("Agent", run.agent.clone()),
        ("Project", folder(run.project.as_deref())),
        ("Access", access.flags().join(" ")),
    ]);
    format!("{about}{}\n", block(prompt.trim_end()))
}

/// Choices are numbered only where a number picks one.
pub fn question(question: &Question, numbered: bool) -> String {
    let mut text = String::new();
    if !question.from_message {
        text += &format!("{WARN}?{WARN:#} {BOLD}{}{BOLD:#}\n", block(&question.plain_text()));
    }
    for (number, choice) in (1..).zip(&question.choices) {
        text += &format!("  {} {}\n", if numbered { format!("{number}.") } else { "-".into() }, line(choice));
    }
    for flag in question.access.iter().flat_map(Access::flags) {
        text += &format!("  It asks for {BOLD}{}{BOLD:#}\n", line(&flag));
    }
    text
}

pub fn files(run: &Run, files: &[FileInfo]) -> String {
    // A report lies nearer the top than the insides of a venv or a clone.
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|file| file.path.matches('/').count());
    let listed =
        files.iter().take(LISTED_FILES).map(|file| format!("  {}\n", line(&folder(Some(&run.dir.join(&file.path))))));
    let more = (files.len() > LISTED_FILES).then(|| format!("  {DIM}and more{DIM:#}\n"));
    listed.chain(more).collect()
}

pub fn unsent(messages: &[Pending]) -> String {
    let withdrawn = messages.iter().filter(|message| message.withdrawn);
    withdrawn
        .map(|message| format!("{WARN}Not sent, because of an abort:{WARN:#} {}\n", block(&message.text)))
        .collect()
}

/// The run's state, and the commands that move it on.
pub fn standing(run: &Run) -> String {
    let id = &run.id;
    let reply = format!("palfrey runs reply {id} TEXT");
    let retry = format!("Try again: palfrey runs retry {id}");
    let due = |words: &str| run.due_at.map(|time| format!("{words} {}.\n", when(time))).unwrap_or_default();
    let (style, cause, next) = match &run.status {
        Status::Queued | Status::Running => (BOLD, String::new(), format!("Watch it: palfrey runs log -f {id}")),
        Status::NeedsConfirmation => (WARN, due("It expires at"), format!("Start it: palfrey runs confirm {id}")),
        Status::NeedsInput { question } if question.access.is_some() => {
            let allow = format!("palfrey runs grant {id} --question {}", question.id);
            (WARN, String::new(), format!("Allow it: {allow}\nDecline: {reply}"))
        }
        Status::NeedsInput { question } if question.secret.as_ref().is_some_and(|wanted| !wanted.saved) => {
            (WARN, String::new(), format!("Give it: palfrey runs secret {id}\nDecline: palfrey runs reply {id} Deny"))
        }
        Status::NeedsInput { question } if question.tool.is_some() || question.secret.is_some() => {
            let other = question
                .secret
                .as_ref()
                .map(|_| format!("\nOr type another password, for this once: palfrey runs secret {id}"));
            (
                WARN,
                String::new(),
                format!(
                    "Answer: palfrey runs reply {id} --question {} once|always|deny{}",
                    question.id,
                    other.unwrap_or_default()
                ),
            )
        }
        Status::NeedsInput { .. } => (WARN, String::new(), format!("Answer: {reply}")),
        Status::Limited { message, .. } => {
            (WARN, format!("{}\n{}", block(message), due("It resumes by itself at")), retry)
        }
        Status::Succeeded if run.planning => (GOOD, String::new(), super::task::with_draft(&run.task_id.0)),
        Status::Succeeded => (GOOD, String::new(), format!("Follow up: {reply}")),
        Status::Failed { failure } => {
            let hint = failure.hint.as_ref().map(|hint| format!("{}\n", block(hint))).unwrap_or_default();
            (BAD, format!("{}\n{hint}", block(failure.message.trim_end())), retry)
        }
        Status::Aborted if run.turns == 0 => (BAD, String::new(), format!("Start anew: palfrey run {}", run.task_id)),
        Status::Aborted => (BAD, String::new(), format!("Resume: {reply}")),
        Status::Blocked { reason } => {
            let item = run.work.iter().flat_map(|work| &work.item).map(|item| format!("See: palfrey detail {item}\n"));
            (BAD, format!("{}\n", block(reason)), format!("{}Resume: {reply}", String::from_iter(item)))
        }
        Status::Interrupted => (BAD, "Its supervisor ended before it did.\n".to_owned(), format!("Resume: {reply}")),
    };
    let cause = cause + &String::from_iter(run.held.iter().map(|why| line(why) + "\n"));
    let next = Vec::from_iter(next.lines().map(crate::on::advice)).join("\n");
    let spent =
        if run.turns > 0 && !run.status.is_working() { format!(" ({})", usage(run.usage)) } else { String::new() };
    let unsent = match run.withdrawn {
        count @ 1.. if run.status == Status::Aborted => {
            format!("Messages that were not sent: {count}. `palfrey runs show {id}` has them.\n")
        }
        _ => String::new(),
    };
    format!("{style}Run {id}: {}{style:#}{DIM}{spent}{DIM:#}\n{cause}{unsent}{DIM}{next}{DIM:#}\n", run.status.name())
}
