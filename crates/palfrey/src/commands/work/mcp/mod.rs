//! `mcp serve`: the work loop for any MCP client. The caller is always an agent, and stays in one repository.

mod clip;

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use palfrey_protocol::limits::{LONGEST_LEASE_MINUTES, MCP_RESULT_BYTES};
use palfrey_protocol::steps::Report;
use palfrey_protocol::work_tools::{self, Advance, Detail, Handoff, Held, Queue, Release, Start, Tool};
use palfrey_protocol::{Error, Party, Result, WorkFilter, WorkId};
use palfrey_transport::mcp::{self, Call, Offer, Reply};
use palfrey_work::agent::{self, Account};
use palfrey_work::{Journal, Repo, caller, docs, items};
use serde_json::{Value, json};

use super::{answers, folder, notice};
use crate::args::repository::Mcp;
use crate::commands::site;
use crate::render::{Exit, describe, tell};

struct Server {
    folder: Option<PathBuf>,
    actor: String,
    /// A client that gave up on `advance` calls it again while the checks still run.
    advancing: Mutex<HashMap<WorkId, Arc<Mutex<()>>>>,
}

/// Its own failure goes to standard error even with `--json`, because standard output is the client's.
pub fn serve(Mcp::Serve { folder, actor }: Mcp) -> Exit {
    let served = caller::mcp_actor(actor.as_deref()).and_then(|actor| {
        if io::stdin().is_terminal() {
            tell("This speaks MCP on standard input and output, for an MCP client to start. Ctrl-D ends it.\n");
        }
        let server = Arc::new(Server { folder, actor, advancing: Mutex::default() });
        mcp::serve(offer(), move |call| reply(server.clone(), call))
    });
    served.inspect_err(|error| tell(&describe(error))).map_or(Exit::Failed, |()| Exit::Done)
}

fn offer() -> Offer {
    let tools = work_tools::TOOLS.iter().map(|tool| mcp::Tool {
        name: tool.name,
        description: tool.description,
        schema: (tool.schema)(),
        only_reads: Some(tool.only_reads),
    });
    Offer { instructions: Some(work_tools::INSTRUCTIONS), tools: tools.collect(), resources: vec![] }
}

async fn reply(server: Arc<Server>, call: Call) -> Result<Reply> {
    let answered = tokio::task::spawn_blocking(move || {
        clip::to_fit(server.answer(call).unwrap_or_else(|error| json!({ "error": error })), MCP_RESULT_BYTES)
    });
    let value = answered.await.map_err(Error::doing("finish the call"))?;
    Ok(if value.get("error").is_some() { Reply::Refused(value) } else { Reply::Done(value) })
}

impl Server {
    /// It is looked for at each call, so that a client needn't be restarted after `git init`.
    fn repo(&self) -> Result<Repo> {
        let given = self.folder.clone().map_or_else(folder, Ok)?;
        // A client's settings pass through no shell.
        let in_home = given.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        Repo::at(&in_home.unwrap_or(given)).map_err(|error| {
            error.hint("Have the owner start this server in a git repository, or with `palfrey mcp serve --in DIR`.")
        })
    }

    fn answer(&self, Call { name, arguments, client, meta, progress }: Call) -> Result<Value> {
        let (tool, repo) = (Tool::parse(&name, arguments)?, self.repo()?);
        let party = caller::mcp_party(&self.actor, client, meta.get("threadId").and_then(Value::as_str));
        // Nobody listens once the call is cancelled.
        let say = |line: String| drop(progress.send(line));
        // The docs can be checked whatever state the journal is in.
        let opened = site().and_then(|site| Journal::open(&site.paths.site(), repo.clone()));
        let journal = || opened.as_ref().map_err(Error::clone);
        let item = |id: Option<String>| match id {
            Some(id) => super::item_in(journal()?, &id),
            None => agent::held_here(journal()?),
        };
        Ok(match tool {
            Tool::Queue(Queue { closed, cursor, limit }) => {
                let filter = if closed { WorkFilter::Closed } else { WorkFilter::Open };
                json!(journal()?.list(filter, cursor.as_deref(), limit)?)
            }
            Tool::Detail(Detail { id, diff, cursor }) => {
                let shown = answers::detail(journal()?, item(Some(id))?)?;
                json!(if diff || cursor.is_some() { shown.with_diff(journal()?, cursor.as_deref())? } else { shown })
            }
            Tool::Next(_) => json!(answers::next(journal()?)?),
            Tool::Start(Start { lease_minutes: Some(minutes), .. }) if minutes > LONGEST_LEASE_MINUTES => {
                return Err(Error::invalid("A lease lasts at most a year.").hint("Leave out `lease_minutes`."));
            }
            Tool::Start(Start { id, lease_minutes, dry_run }) => {
                json!(answers::start(journal()?, id, party, lease_minutes.unwrap_or(agent::LEASE_MINUTES), dry_run)?)
            }
            Tool::Brief(Held { id }) => json!(answers::brief(journal()?, item(id)?)?),
            Tool::Check(Held { id }) => json!(answers::check(journal()?, &item(id)?, false)?),
            Tool::Advance(Advance { id, dry_run: true, .. }) => {
                json!(answers::check(journal()?, &item(id)?, true)?)
            }
            Tool::Advance(Advance { id, summary, not_done, .. }) => {
                json!(self.advance(journal()?, &item(id)?.id, party, Account { summary, not_done }, &say)?)
            }
            Tool::Release(Release { reason: None, next_action: Some(_), .. }) => {
                return Err(Error::invalid("`next_action` needs a `reason`.").hint("Say what blocks the work."));
            }
            Tool::Release(Release { id, reason, next_action }) => {
                let released =
                    agent::release_own(journal()?, &item(id)?, &party, reason.as_deref(), next_action.as_deref())?;
                notice();
                json!(items::view(journal()?, released)?)
            }
            Tool::Handoff(Handoff { id }) => {
                json!(answers::handoff(journal()?, item(Some(id))?)?.with_diff(journal()?, None)?)
            }
            Tool::DocsCheck(_) => json!(docs::check(&repo)?),
        })
    }

    fn advance(
        &self,
        journal: &Journal,
        id: &WorkId,
        builder: Party,
        account: Account,
        say: &dyn Fn(String),
    ) -> Result<answers::Shown> {
        let turn = self.advancing.lock().unwrap_or_else(PoisonError::into_inner).entry(id.clone()).or_default().clone();
        say(format!("Judging work item {id}"));
        let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
        answers::advance(journal, &journal.item(id)?, builder, account, &|report| {
            if let Report::Began { name, command, .. } = report {
                say(format!("Running the {name}: {command:.200}"));
            }
        })
    }
}
