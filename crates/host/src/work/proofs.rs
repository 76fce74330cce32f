//! Work items' proofs, and the keys that check them.

use palfrey_proof::keys::digest;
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

pub fn read(cx: &Context, params: rpc::ReadProof) -> Result<ProofChunk> {
    let journal = journal(cx.host, &params.project)?;
    let file = proof::export(&journal, &journal.item(&params.id)?, params.signed)?.file;
    let (size, offset) = (file.len() as u64, params.offset.unwrap_or(0));
    let rest = &file.as_bytes()[offset.min(size) as usize..];
    Ok(ProofChunk { chunk: chunk(&rest[..rest.len().min(CHUNK_BYTES)], offset, size, size), sha256: digest(&file) })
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
