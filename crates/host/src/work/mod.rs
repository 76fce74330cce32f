//! Work items, for clients. Their truth is each repository's journal, which commands write to without the daemon.

pub mod confinement;
pub mod proofs;
pub mod runs;

use std::path::Path;

use palfrey_protocol::rpc::{self, Done, Output, Page, WorkPage};
use palfrey_protocol::{
    Client, ClientKind, Code, Error, FilePatch, Pushed, Result, WorkId, WorkItem, WorkView, derived_id,
};
use palfrey_store::Store;
use palfrey_work::items::Giver;
use palfrey_work::{Journal, Repo, everywhere, items, land, push};

use crate::Host;
use crate::access::resolve_project;
use crate::agents::Agents;
use crate::handler::Context;

pub fn journal(host: &Host, project: &Path) -> Result<Journal> {
    let repo = Repo::at(&resolve_project(&host.paths, project)?)?;
    Journal::open(&host.paths.site(), Repo { folder: String::new(), ..repo })
}

/// Changes an item, once however often the request is repeated, and returns it as it then is.
fn change(
    cx: &Context,
    project: &Path,
    id: &WorkId,
    act: impl FnOnce(&Journal) -> Result<WorkItem>,
) -> Result<WorkView> {
    let journal = journal(cx.host, project)?;
    cx.outside(|| act(&journal).map(drop))?;
    items::view(&journal, journal.item(id)?)
}

pub fn list(cx: &Context, params: rpc::ListWork) -> Result<WorkPage> {
    let rpc::ListWork { project, filter, cursor, limit } = params;
    let Some(project) = project else {
        return everywhere::list(&cx.host.paths.site(), filter, cursor.as_deref(), limit);
    };
    Ok(WorkPage { page: journal(cx.host, &project)?.list(filter, cursor.as_deref(), limit)?, faults: vec![] })
}

pub fn get(cx: &Context, params: rpc::GetWork) -> Result<WorkView> {
    let journal = journal(cx.host, &params.project)?;
    items::view(&journal, journal.item(&params.id)?)
}

pub fn diff(cx: &Context, params: rpc::DiffWork) -> Result<Page<FilePatch>> {
    let journal = journal(cx.host, &params.project)?;
    items::diff(&journal, &journal.item(&params.id)?, &params.commit, params.cursor.as_deref())
}

pub fn output(cx: &Context, params: rpc::ReadOutput) -> Result<Output> {
    Ok(Output { text: journal(cx.host, &params.project)?.output(&params.digest)? })
}

pub fn add(cx: &Context, params: rpc::AddWork) -> Result<WorkView> {
    cx.check_unused()?;
    let project = resolve_project(&cx.host.paths, &params.project)?;
    crate::tasks::check_project(cx, &cx.host.lock().store, &project)?;
    // Paths are typed from the project's folder, which may lie inside its repository.
    let journal = Journal::open(&cx.host.paths.site(), Repo::at(&project)?)?;
    // A repeated request makes the same id, and so finds its item.
    let id = cx.request().map(|request| WorkId(derived_id(request)));
    let item = items::add(&journal, params.spec, cx.actor(None), id)?;
    cx.apply(Store::work_changed)?;
    items::view(&journal, item)
}

pub fn adopt(cx: &Context, params: rpc::AdoptWork) -> Result<WorkView> {
    change(cx, &params.project, &params.id, |journal| items::adopt(journal, &params.id, params.presented.as_deref()))
}

pub fn widen(cx: &Context, params: rpc::WidenWork) -> Result<WorkView> {
    change(cx, &params.project, &params.id, |journal| items::widen(journal, &params.id, &params.write, &params.actions))
}

/// The caller, as one who says yes.
pub fn giver(cx: &Context, signature: Option<String>) -> Result<Giver> {
    let find = |id| {
        cx.host.lock().store.client(id)?.ok_or_else(|| Error::new(Code::Unauthorized, "This client has been revoked."))
    };
    Ok(match cx.who.client.as_ref().map(find).transpose()?.filter(|client| client.kind == ClientKind::Paired) {
        Some(Client { id: client, approval_key, .. }) => {
            Giver::Paired { client, key: approval_key.unwrap_or_default(), signature: signature.unwrap_or_default() }
        }
        None => Giver::Local(cx.who.client.clone()),
    })
}

pub fn approve(cx: &Context, params: rpc::ApproveWork) -> Result<Done> {
    if !(1..=palfrey_protocol::limits::PAGE_ITEMS).contains(&params.items.len()) {
        return Err(Error::invalid("An approval is for 1 to 200 items."));
    }
    cx.outside(|| {
        // One that has changed refuses them all, in whichever repository.
        let mut by_project: Vec<(Journal, Vec<_>)> = Vec::new();
        for yes in &params.items {
            let journal = journal(cx.host, &yes.project)?;
            let due = items::check_yes(&journal, &yes.id, &yes.presented, params.items.len() > 1)?;
            let giver = giver(cx, yes.signature.clone())?;
            let due = due.map(|item| items::approval(&journal, &item, yes.presented.clone(), giver)).transpose()?;
            match by_project.iter_mut().find(|(known, _)| known.repo.common == journal.repo.common) {
                Some((_, yeses)) => yeses.extend(due),
                None => by_project.push((journal, Vec::from_iter(due))),
            }
        }
        by_project.iter().try_for_each(|(journal, yeses)| items::approve(journal, yeses))
    })
}

pub fn request_changes(cx: &Context, params: rpc::RequestChanges) -> Result<WorkView> {
    let rpc::RequestChanges { project, id, comment, environment } = params;
    change(cx, &project, &id, |journal| {
        let item = items::request_changes(journal, &id, &comment)?;
        runs::abort_all(cx.host, journal, &item.id)?;
        if item.run.is_some() {
            let params =
                rpc::RunWorkItem { project: project.clone(), id: id.clone(), agent: None, reviewer: None, environment };
            runs::run(&cx.unkeyed(), params)?;
        }
        Ok(item)
    })
}

pub fn reject(cx: &Context, params: rpc::RejectWork) -> Result<WorkView> {
    change(cx, &params.project, &params.id, |journal| {
        runs::abort_all(cx.host, journal, &journal.item(&params.id)?.id)?;
        items::reject(journal, &params.id, params.reason.as_deref())
    })
}

pub fn land(cx: &Context, params: rpc::LandWork) -> Result<WorkView> {
    let host = cx.host;
    let landed = change(cx, &params.project, &params.id, |journal| {
        let confine = || {
            let (agents, env) = (Agents::load(&host.paths)?, host.lock().lent.over(&host.env, None));
            let backend = confinement::usable(host.sandbox(&agents.settings), &agents.settings)?;
            confinement::of(&host.paths, &agents, &env, &journal.repo, backend, &host.program)
        };
        land::land(journal, &params.id, None, &confine, &|_| {})
    });
    // A merge that failed has blocked the item.
    landed.or_else(|error| cx.unkeyed().apply(Store::work_changed).and(Err(error)))
}

pub fn push(cx: &Context, params: rpc::PushWork) -> Result<Pushed> {
    cx.check_unused()?;
    let pushed = (!cx.is_repeat()).then(|| push::push(&journal(cx.host, &params.project)?, &params.id)).transpose()?;
    let first = cx.change(|_, _| serde_json::to_string(&pushed).map_err(Error::doing("encode the result")))?;
    serde_json::from_str(&first).map_err(Error::doing("read the first result"))
}

pub fn notice(cx: &Context, _: rpc::NoticeWork) -> Result<Done> {
    // It may be a repository that was out of reach, with something in its outbox.
    cx.host.outbox.wake();
    cx.unkeyed().apply(Store::work_changed)
}
