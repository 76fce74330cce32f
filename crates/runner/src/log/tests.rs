use std::io::Write;
use std::path::Path;

use palfrey_protocol::limits::{INLINE_BYTES, LAST_PAGE_BYTES, PAGE_BYTES};
use palfrey_protocol::{Entry, Event};
use proptest::prelude::*;

use super::{EVENTS, Reader, Writer};

fn write(dir: &Path, sizes: &[usize]) {
    let mut writer = Writer::open(dir).unwrap();
    for &size in sizes {
        // A control character is the worst case: six bytes in JSON.
        writer.push(Event::Stderr { text: "\u{1}".repeat(size) }).unwrap();
    }
    writer.flush().unwrap();
}

fn numbers(entries: &[Entry]) -> Vec<u64> {
    entries.iter().map(|entry| entry.seq).collect()
}

fn rest(mut reader: Reader) -> Vec<u64> {
    let mut seen = Vec::new();
    let kept = reader.for_each(|entry| {
        seen.push(entry.seq);
        Ok(())
    });
    kept.unwrap();
    seen
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn paging_either_way_gives_each_event_once(
        sizes in prop::collection::vec(prop_oneof![4 => 0..40usize, 1 => Just(INLINE_BYTES)], 0..30),
        from in 0..32u64,
    ) {
        let dir = tempfile::tempdir().unwrap();
        write(dir.path(), &sizes);
        let last = sizes.len() as u64;
        prop_assert_eq!(rest(Reader::after(dir.path(), from).unwrap()), (from + 1..=last).collect::<Vec<_>>());

        let (reader, mut seen) = (Reader::new(dir.path()), Vec::new());
        loop {
            let page = reader.page_before(seen.first().copied()).unwrap();
            prop_assert!(serde_json::to_vec(&page).unwrap().len() <= PAGE_BYTES + 2);
            if page.is_empty() {
                break;
            }
            seen.splice(0..0, numbers(&page));
        }
        prop_assert_eq!(seen, (1..=last).collect::<Vec<_>>());
    }
}

#[test]
fn the_last_page_is_short_unless_its_one_event_is_longer() {
    let last_page = |sizes: &[usize]| {
        let dir = tempfile::tempdir().unwrap();
        write(dir.path(), sizes);
        Reader::new(dir.path()).page_before(None).unwrap()
    };
    let bytes = serde_json::to_vec(&last_page(&[100; 1000])).unwrap().len();
    assert!((LAST_PAGE_BYTES - 1000..=LAST_PAGE_BYTES + 2).contains(&bytes), "{bytes}");
    assert_eq!(last_page(&[100, INLINE_BYTES]).last().unwrap().seq, 2);
}

#[test]
fn a_torn_tail_is_never_read_and_the_next_writer_drops_it() {
    for tail in [br#"{"seq":3,"at":"20"#.to_vec(), vec![0; PAGE_BYTES - 10], vec![0; 3 * PAGE_BYTES]] {
        let dir = tempfile::tempdir().unwrap();
        write(dir.path(), &[50, 50]);
        std::fs::OpenOptions::new().append(true).open(dir.path().join(EVENTS)).unwrap().write_all(&tail).unwrap();
        assert_eq!(numbers(&Reader::new(dir.path()).page_before(None).unwrap()), [1, 2]);
        assert_eq!(rest(Reader::new(dir.path())), [1, 2]);
        write(dir.path(), &[5]);
        assert_eq!(rest(Reader::new(dir.path())), [1, 2, 3]);
    }
}

#[test]
fn long_texts_come_back_whole() {
    let dir = tempfile::tempdir().unwrap();
    let text = "é🐎".repeat(INLINE_BYTES);
    let mut writer = Writer::open(dir.path()).unwrap();
    let bodies = [writer.body(&text[2..]).unwrap(), writer.body(&text).unwrap()];
    writer.push_pieces(&text, |text, starts| Event::Text { text, starts }).unwrap();
    writer.flush().unwrap();

    let mut reader = Reader::new(dir.path());
    assert!(bodies[1].text.len() < INLINE_BYTES);
    assert_eq!(bodies.map(|body| reader.whole(body).unwrap()), [&text[2..], &text]);
    let mut joined = String::new();
    for entry in reader.page().unwrap() {
        let Event::Text { text, starts } = entry.event else { panic!("{entry:?}") };
        assert_eq!(starts, entry.seq == 1);
        joined += &text;
    }
    assert_eq!(joined, text);
}
