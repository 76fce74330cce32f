use palfrey_proof::keys::{Key, digest};
use palfrey_protocol::Time;
use palfrey_rules::chain::{FaultKind, audit, seal};
use palfrey_rules::record::{Event, FORMAT, Record};
use proptest::prelude::*;
use proptest::sample::Index;

fn key() -> Key {
    Key::from_seed(&[7; 32])
}

fn journal(format: u32) -> Vec<u8> {
    let events = [
        Event::Opened { format, id: "j".into(), actors: vec![] },
        Event::Adopted,
        Event::Rejected { reason: "é\",\"sig\":\"".into() },
    ];
    let (mut lines, mut prev) = (String::new(), String::new());
    for (seq, event) in (1..).zip(events) {
        let record = Record {
            seq,
            at: Time(jiff::Timestamp::UNIX_EPOCH),
            actor: "owner".into(),
            item: None,
            event,
            prev,
            key: key().public(),
        };
        let line = seal(&record, &key()).unwrap();
        prev = digest(&line);
        lines += &line;
    }
    lines.into()
}

fn fault(journal: &[u8], anchor: Option<&[u8]>, thorough: bool) -> Option<FaultKind> {
    audit(journal, anchor, &key().public(), thorough).fault.map(|fault| fault.kind)
}

#[test]
fn a_later_format_is_not_taken_for_tampering() {
    assert_eq!(
        (fault(&journal(FORMAT), None, true), fault(&journal(FORMAT + 1), None, true)),
        (None, Some(FaultKind::Newer))
    );
}

proptest! {
    #[test]
    fn any_changed_byte_is_found_with_or_without_the_anchor(at: Index, flip in 1..=255u8) {
        let (sound, mut edited) = (journal(FORMAT), journal(FORMAT));
        let at = at.index(sound.len());
        edited[at] ^= flip;
        prop_assert_eq!(fault(&edited, Some(&sound), false), Some(FaultKind::Edited));
        // Without the last newline, only the anchor shows that the line was once whole.
        prop_assert_eq!(fault(&edited, None, false).is_some(), at + 1 < sound.len());
    }

    #[test]
    fn a_cut_is_tampering_only_if_the_anchor_has_what_is_gone(cut: Index, anchored: Index) {
        let sound = journal(FORMAT);
        let (cut, anchor) = (&sound[..cut.index(sound.len() + 1)], &sound[..anchored.index(sound.len() + 1)]);
        let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
        let found = audit(cut, Some(anchor), &key().public(), true);
        prop_assert_eq!(found.fault.is_some(), lines(cut) < lines(anchor));
        prop_assert_eq!(found.torn, found.fault.is_none() && !cut.is_empty() && !cut.ends_with(b"\n"));
        prop_assert_eq!(found.records.len(), lines(cut));
    }
}

#[test]
fn a_signed_record_cannot_pass_a_path_or_an_option_as_an_id() {
    let sound = journal(FORMAT);
    let prev = audit(&sound, None, "", true).head;
    for (commit, expected) in [("0a1b", None), ("--output=/x", Some(FaultKind::Edited)), ("", Some(FaultKind::Edited))]
    {
        let base = palfrey_protocol::Base { commit: commit.into(), branch: None, protected: vec![], in_tree: None };
        let (at, event) = (Time(jiff::Timestamp::UNIX_EPOCH), Event::Excused { base });
        let record =
            Record { seq: 4, at, actor: "owner".into(), item: None, event, prev: prev.clone(), key: key().public() };
        assert_eq!(fault(&[&sound, seal(&record, &key()).unwrap().as_bytes()].concat(), None, true), expected);
    }
}
