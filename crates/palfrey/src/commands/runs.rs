//! `runs`.

use palfrey_host::this_environment;
use palfrey_protocol::rpc::{self, Page, RunFilter, RunView};
use palfrey_protocol::{Code, Error, Permission, Result, RunId, Status, TaskId};

use super::{connect, input};
use crate::args::{Paging, Runs, Wait};
use crate::client::Client;
use crate::follow::{Follower, proposal, watch};
use crate::prompt;
use crate::render::text::{cost, when};
use crate::render::transcript::{Transcript, View};
use crate::render::{self, Exit, Out, print, print_json};

pub fn dispatch(out: Out, command: Option<Runs>) -> Result<Exit> {
    let (client, environment) = (&mut connect()?, Some(this_environment()));
    let standing = |view: &RunView| render::run::standing(&view.run);
    match command.unwrap_or(Runs::List { task: None, search: None, waiting: false, paging: Paging::default() }) {
        Runs::List { task, search, waiting, paging: Paging { cursor, limit } } => {
            let (task_id, filter) = (task.map(TaskId), waiting.then_some(RunFilter::Waiting));
            list(out, client, rpc::ListRuns { task_id, work_id: None, query: search, filter, cursor, limit })
        }
        Runs::Show { id } => show(out, client, RunId(id)),
        Runs::Log { id, follow, cursor } => log(out, client, RunId(id), follow, cursor.unwrap_or(0)),
        Runs::Reply { id, text, question, attach, wait } => {
            let (message, attachments) = (input::text(text)?, input::upload(client, &attach.attach)?);
            let question = if question.is_some() { question } else { consent_meant(out, client, &id, &message)? };
            resume(out, client, id, wait, |run_id| rpc::FollowUp {
                run_id,
                message,
                attachments,
                question_id: question,
                environment,
            })
        }
        Runs::Grant { id, question, wait } => {
            resume(out, client, id, wait, |run_id| rpc::GrantAccess { run_id, question_id: question, environment })
        }
        Runs::Secret { id, once, wait } => {
            let Status::NeedsInput { question } =
                client.call(rpc::GetRun { run_id: RunId(id.clone()), brief: None })?.run.status
            else {
                return Err(Error::new(Code::Conflict, "That run waits for no secret."));
            };
            if out.is_interactive() {
                render::tell(&render::run::question(&question, false));
            }
            // A typing error must not take the place of a password that works.
            let save = !once && !question.secret.is_some_and(|wanted| wanted.saved);
            let (question_id, secret) = (question.id, super::passwords::read("Type it: ")?);
            resume(out, client, id, wait, |run_id| rpc::GiveSecret { run_id, question_id, secret, save })
        }
        Runs::Retry { id, wait } => resume(out, client, id, wait, |run_id| rpc::RetryRun { run_id, environment }),
        Runs::Confirm { id } => out.show(&client.call(rpc::ConfirmRun { run_id: RunId(id) })?, standing),
        Runs::Abort { id } => out.show(&client.call(rpc::AbortRun { run_id: RunId(id) })?, standing),
        Runs::Delete { id } => {
            out.show(&client.call(rpc::DeleteRun { run_id: RunId(id) })?, |_| "Deleted the run.\n".to_owned())
        }
    }
}

/// The question about the phone or a password that this reply is for, if one is open. A plain "ok" may have been typed
/// for something else, and so counts only once the question has been shown.
fn consent_meant(out: Out, client: &mut Client, id: &str, reply: &str) -> Result<Option<u64>> {
    let question = match client.call(rpc::GetRun { run_id: RunId(id.to_owned()), brief: None })?.run.status {
        Status::NeedsInput { question } if question.phone_call.is_some() || question.secret.is_some() => question,
        _ => return Ok(None),
    };
    if !Permission::is_plain_yes(reply) {
        return Ok(Some(question.id));
    }
    render::tell(&render::run::question(&question, false));
    if out.is_interactive() && prompt::confirm("Is your reply for that question? [y/N] ")? {
        return Ok(Some(question.id));
    }
    let hint = format!("To allow it: palfrey runs reply {id} --question {} once", question.id);
    Err(Error::new(Code::Conflict, "The run has a question that this reply may not have been written for.").hint(hint))
}

fn list(out: Out, client: &mut Client, params: rpc::ListRuns) -> Result<Exit> {
    let is_narrowed = params.task_id.is_some() || params.query.is_some() || params.filter.is_some();
    let empty = if is_narrowed { "No run matches." } else { "No runs. `palfrey ask PROMPT` starts one." };
    out.list(&client.call(params)?, empty, ["RUN", "STATE", "AGENT", "CREATED", "COST", "TITLE"], |run| {
        [
            run.id.to_string(),
            run.status.name().into(),
            run.agent.clone(),
            when(run.created_at),
            cost(run.usage),
            run.title.clone(),
        ]
    })
}

fn show(out: Out, client: &mut Client, run_id: RunId) -> Result<Exit> {
    let view = client.call(rpc::GetRun { run_id, brief: None })?;
    if out.json {
        return print_json(&view).and(Ok(Exit::Done));
    }
    let run = &view.run;
    let files = render::run::files(run, &client.call(rpc::ListFiles { run_id: run.id.clone(), cursor: None })?.items);
    let awaited = match &run.status {
        Status::NeedsInput { question } => render::run::question(question, false),
        Status::NeedsConfirmation => proposal(client, run)?,
        _ => String::new(),
    };
    let unsent = render::run::unsent(&client.call(rpc::ListPending { run_id: run.id.clone(), cursor: None })?.items);
    print(&format!("{}{files}{unsent}{awaited}{}", render::run::details(run), render::run::standing(run)))
        .and(Ok(Exit::Done))
}

fn log(out: Out, client: &mut Client, run_id: RunId, follow: bool, mut after: u64) -> Result<Exit> {
    let mut transcript = Transcript::new(View::Record);
    let view = client.call(rpc::GetRun { run_id, brief: None })?;
    if follow {
        let mut follower = Follower::new(client, view, after, Some(transcript))?;
        follower.settle()?;
        return print(&render::run::standing(follower.run())).and(Ok(Exit::Done));
    }
    // It ends where the transcript did when it was asked for, however fast the run goes on printing.
    let mut end = None;
    loop {
        let page = client.call(rpc::ListEvents { run_id: view.run.id.clone(), after: Some(after), before: None })?;
        after = page.items.last().map_or(page.last_seq, |last| last.seq);
        let next = (after < *end.get_or_insert(page.last_seq)).then(|| after.to_string());
        if out.json {
            return print_json(&Page { items: page.items, next }).and(Ok(Exit::Done));
        }
        page.items.iter().try_for_each(|entry| transcript.show(&entry.event))?;
        if next.is_none() {
            transcript.end_line()?;
            return print(&render::run::standing(&view.run)).and(Ok(Exit::Done));
        }
    }
}

/// Sends a run on, and shows what it does from here.
fn resume<M>(out: Out, client: &mut Client, id: String, wait: Wait, call: impl FnOnce(RunId) -> M) -> Result<Exit>
where
    M: rpc::Method<Output = RunView>,
{
    let before = client.call(rpc::GetRun { run_id: RunId(id), brief: None })?;
    let view = client.call(call(before.run.id))?;
    watch(out, client, view, before.last_seq, wait.detach)
}
