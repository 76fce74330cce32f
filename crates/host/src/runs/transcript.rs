//! Reading runs: the history, one run, and its transcript.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use palfrey_protocol::limits::CHUNK_BYTES;
use palfrey_protocol::rpc::{self, Chunk, EventPage, Page, Pending, RunView};
use palfrey_protocol::{Error, Result, Run, RunId};
use palfrey_runner::log::Reader;
use palfrey_store::{Paging, RunQuery, Store};

use crate::handler::Context;

pub fn view(store: &Store, id: &RunId) -> Result<RunView> {
    let record = store.find_run(id)?;
    Ok(RunView { run: record.run, last_seq: record.last_seq, feed_seq: store.feed_seq()? })
}

/// `bytes` as the part of a whole of `size` bytes that starts at `offset` and stops short of `end`.
pub fn chunk(bytes: &[u8], offset: u64, end: u64, size: u64) -> Chunk {
    let next = Some(offset.saturating_add(bytes.len() as u64)).filter(|&next| !bytes.is_empty() && next < end);
    Chunk { data: STANDARD.encode(bytes), size, next }
}

fn log_dir(cx: &Context, run: &RunId) -> Result<std::path::PathBuf> {
    Ok(cx.host.paths.run_log(&cx.host.lock().store.find_run_id(run)?))
}

pub fn list(cx: &Context, params: rpc::ListRuns) -> Result<Page<Run>> {
    let store = &cx.host.lock().store;
    let task_id = params.task_id.map(|id| store.find_task_id(&id)).transpose()?;
    let query = RunQuery { task_id, work_id: params.work_id, words: params.query.as_deref(), filter: params.filter };
    store.runs(&query, Paging::new(params.cursor.as_deref(), params.limit)?)
}

pub fn get(cx: &Context, params: rpc::GetRun) -> Result<RunView> {
    let view = view(&cx.host.lock().store, &params.run_id)?;
    Ok(if params.brief == Some(true) { RunView { run: view.run.listed(), ..view } } else { view })
}

pub fn events(cx: &Context, params: rpc::ListEvents) -> Result<EventPage> {
    let dir = log_dir(cx, &params.run_id)?;
    let items = match (params.after, params.before) {
        (Some(_), Some(_)) => return Err(Error::invalid("Give `after` or `before`, not both.")),
        (Some(after), None) => Reader::after(&dir, after).and_then(|mut reader| reader.page()),
        (None, before) => Reader::new(&dir).page_before(before),
    };
    let page = items.and_then(|items| Ok(EventPage { items, last_seq: Reader::new(&dir).end()?.1 }));
    page.map_err(Error::doing("read the transcript"))
}

pub fn body(cx: &Context, params: rpc::ReadBody) -> Result<Chunk> {
    let rpc::ReadBody { run_id, offset, bytes } = params;
    let read = Reader::new(&log_dir(cx, &run_id)?).stored(offset, bytes.min(CHUNK_BYTES as u64));
    Ok(chunk(&read.map_err(Error::doing("read the transcript"))?, offset, offset.saturating_add(bytes), bytes))
}

pub fn pending(cx: &Context, params: rpc::ListPending) -> Result<Page<Pending>> {
    let store = &cx.host.lock().store;
    store.pending_page(&store.find_run(&params.run_id)?.run.id, Paging::new(params.cursor.as_deref(), None)?)
}
