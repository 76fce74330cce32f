//! Work items' proofs, and the keys that check them.

use std::sync::{Mutex, PoisonError};

use palfrey_proof::keys::digest;
use palfrey_proof::signed::provenance::JournalHead;
use palfrey_proof::signed::trust::{KeyRole, PublicKey};
use palfrey_proof::summary::Summary;
use palfrey_protocol::Result;
use palfrey_protocol::limits::CHUNK_BYTES;
use palfrey_protocol::rpc::{self, Page, ProofChunk};
use palfrey_work::proof;

use super::journal;
use crate::handler::Context;
use crate::runs::transcript::chunk;

pub fn get(cx: &Context, params: rpc::GetProof) -> Result<Summary> {
    let journal = journal(cx.host, &params.project)?;
    proof::summary(&journal, &journal.item(&params.id)?)
}

/// The proof that is being downloaded, so that it is not made anew for each chunk.
#[derive(Default)]
pub struct Download(Mutex<Option<Made>>);

struct Made {
    of: (JournalHead, bool),
    file: String,
    sha256: String,
}

pub fn read(cx: &Context, params: rpc::ReadProof) -> Result<ProofChunk> {
    let (journal, offset) = (journal(cx.host, &params.project)?, params.offset.unwrap_or(0));
    let (item, kept) =
        (journal.item(&params.id)?, || cx.host.download.0.lock().unwrap_or_else(PoisonError::into_inner));
    let of = (item.journal_head.clone(), params.signed);
    let earlier = kept().take().filter(|made| offset > 0 && made.of == of);
    let export =
        || proof::export(&journal, &item, params.signed).map(|it| Made { of, sha256: digest(&it.file), file: it.file });
    let made = earlier.map_or_else(export, Ok)?;
    let size = made.file.len() as u64;
    let rest = &made.file.as_bytes()[offset.min(size) as usize..];
    let next = ProofChunk {
        chunk: chunk(&rest[..rest.len().min(CHUNK_BYTES)], offset, size, size),
        sha256: made.sha256.clone(),
    };
    *kept() = next.chunk.next.map(|_| made);
    Ok(next)
}

pub fn keys(cx: &Context, _: rpc::ListKeys) -> Result<Page<PublicKey>> {
    let mut keys = proof::own_keys(&cx.host.paths.site())?;
    let store = &cx.host.lock().store;
    for id in store.paired_clients()? {
        let key = store.client(&id)?.and_then(|client| client.approval_key);
        keys.extend(key.map(|key| PublicKey { role: KeyRole::Paired, key, label: format!("client {id}") }));
    }
    Ok(Page::whole(keys))
}
