//! The rules of proofs as a WebAssembly module, for the browser verifier. `scripts/wasm` builds it.
//!
//! There is one buffer. The page sizes it with [`buffer`] and writes to it, and then calls a function that takes it.
//! A function that answers leaves JSON there and returns its length, and [`answer`] gives its place.

use std::cell::RefCell;
use std::collections::BTreeMap;

use palfrey_proof::area::is_relative;
use palfrey_proof::files::Found;
use palfrey_proof::keys::hex;
use palfrey_proof::signed::trust::{KEYS_BYTES, Trust};
use palfrey_proof::{PROOF_BYTES, Proof, SUBJECT_BYTES};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

#[derive(Default)]
struct State {
    buffer: Vec<u8>,
    hasher: Sha256,
    proof: Option<Proof>,
    trust: Option<Trust>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

fn reply<T: Serialize>(work: impl FnOnce(&mut State, Vec<u8>) -> T) -> usize {
    STATE.with_borrow_mut(|state| {
        let given = std::mem::take(&mut state.buffer);
        state.buffer = serde_json::to_vec(&work(state, given)).unwrap_or_default();
        state.buffer.len()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn buffer(bytes: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.buffer.resize(bytes, 0);
        state.buffer.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn answer() -> *const u8 {
    STATE.with_borrow(|state| state.buffer.as_ptr())
}

/// Answers with the largest sizes, in bytes. For a proof or keys past theirs, one byte more gets the refusal.
#[unsafe(no_mangle)]
pub extern "C" fn limits() -> usize {
    reply(|_, _| json!({ "proof": PROOF_BYTES, "keys": KEYS_BYTES, "subject": SUBJECT_BYTES }))
}

/// Takes the next piece of a file.
#[unsafe(no_mangle)]
pub extern "C" fn hash_piece() {
    STATE.with_borrow_mut(|state| state.hasher.update(&state.buffer));
}

/// Answers with the digest of the pieces since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn hash_end() -> usize {
    reply(|state, _| hex(&state.hasher.finalize_reset()))
}

/// Takes a proof. Answers with each path that a browser can look for and its digest, which a deleted one lacks. Answers null
/// if it is not a proof.
#[unsafe(no_mangle)]
pub extern "C" fn read_proof() -> usize {
    reply(|state, bytes| {
        let proof = state.proof.insert(Proof::read(bytes));
        let outputs = &proof.statement()?.outputs;
        let changes = proof.provenance().into_iter().flat_map(|provenance| &provenance.changes);
        let deleted = changes.filter(|it| it.after.is_none() && it.real_path.is_none() && is_relative(&it.path));
        let paths = deleted.map(|it| (it.path.clone(), None));
        let paths = paths.chain(outputs.iter().map(|(path, sha256)| (path.clone(), Some(sha256.clone()))));
        Some(Vec::from_iter(BTreeMap::from_iter(paths)))
    })
}

/// Takes the verifier's keys. Answers with null, or with why they can't be used.
#[unsafe(no_mangle)]
pub extern "C" fn read_keys() -> usize {
    reply(|state, bytes| {
        state.trust = None;
        Trust::read(&bytes).map(|trust| state.trust = Some(trust)).err()
    })
}

/// Takes what was found at each path, or null to check the statement alone. Answers with the report and its summary.
#[unsafe(no_mangle)]
pub extern "C" fn verify() -> usize {
    reply(|state, bytes| {
        let found: Option<BTreeMap<String, Found>> = serde_json::from_slice(&bytes).ok()?;
        let mut files = |path: &str| found.as_ref().and_then(|found| found.get(path)).cloned().unwrap_or(Found::Unseen);
        Some(state.proof.as_ref()?.verify(found.is_some().then_some(&mut files), state.trust.as_ref()))
    })
}
