//! Gives each input to every parser: as a proof, as the payload of a signed one, as a timestamp and as keys.
#![no_main]

use std::sync::LazyLock;

use palfrey_proof::files::Found;
use palfrey_proof::keys::Key;
use palfrey_proof::signed::trust::Trust;
use palfrey_proof::{Proof, json, signed, statement};

static SEED: LazyLock<Proof> =
    LazyLock::new(|| Proof::read(std::fs::read(std::env::var("SIGNED_PROOF").unwrap()).unwrap()));

fn verify(bytes: Vec<u8>) -> Proof {
    let proof = Proof::read(bytes);
    let report = proof.verify(Some(&mut |_| Found::Missing), None).report;
    assert_eq!(report.verified, report.errors.is_empty());
    proof
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Trust::read(bytes);
    match json::read(bytes) {
        Ok(value) => {
            serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
            assert_eq!(json::read_canonical(json::encode(&value).as_bytes()), Ok(value));
        }
        Err(defect) => {
            assert!(defect.code != "INVALID_JSON" || serde_json::from_slice::<serde_json::Value>(bytes).is_err())
        }
    }
    let (proof, Ok(text)) = (verify(bytes.into()), str::from_utf8(bytes)) else { return };
    if proof.statement().is_some() {
        verify(signed::sign(text, SEED.provenance().unwrap(), &Key::from_seed(&[1; 32])).into());
    } else if text.len() < 50 {
        let mut case = SEED.statement().unwrap().case.clone();
        case.receipt.as_mut().unwrap().timestamp = text.into();
        case.evidence.as_mut().unwrap().artifact_hashes[0].path = text.into();
        verify(statement::write(&case).into());
    }
});
