//! Properties of the canonical encoding, and of the reader on any bytes.

use palfrey_proof::Proof;
use palfrey_proof::json::{DEPTH, encode, is_noncharacter, read, read_canonical};
use palfrey_proof::signed::trust::Trust;
use proptest::prelude::*;
use serde_json::{Value, json};

const LARGEST: i64 = (1 << 53) - 1;

fn text() -> impl Strategy<Value = String> {
    // The last two ranges are in one order as UTF-8, and in the other as UTF-16.
    let letter = prop_oneof![
        any::<char>(),
        prop::char::ranges(vec!['\0'..='\u{80}', '\u{e000}'..='\u{e002}', '😀'..='😂'].into())
    ];
    prop::collection::vec(letter.prop_filter("the format refuses it", |letter| !is_noncharacter(*letter)), 0..5)
        .prop_map(String::from_iter)
}

fn value() -> impl Strategy<Value = Value> {
    let number = prop_oneof![-LARGEST..=LARGEST, Just(LARGEST), Just(-LARGEST), -1..2i64];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        number.prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::btree_map(text(), inner, 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn it_is_rfc_8785_and_reads_back(value in value()) {
        let canonical = encode(&value);
        prop_assert_eq!(&canonical, &serde_json_canonicalizer::to_string(&value).unwrap());
        prop_assert_eq!(read_canonical(canonical.as_bytes()), Ok(value));
    }

    #[test]
    fn any_other_spelling_has_the_same_value_and_is_refused(value in value()) {
        let escape = |letter: char| match letter.is_ascii() {
            true => letter.to_string(),
            false => letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
        };
        let other = String::from_iter(format!("{value:#} ").chars().map(escape));
        prop_assert_eq!(read_canonical(other.as_bytes()).unwrap_err().code, "NON_CANONICAL_JSON");
        prop_assert_eq!(read(other.as_bytes()), Ok(value));
    }

    #[test]
    fn what_it_takes_for_json_is_json(value in value(), at in any::<prop::sample::Index>(), harm in r#"[\[\]{}",:\\u0-9a-f.+ -]{0,3}"#, cut in 0..3usize) {
        let mut bytes = encode(&value).into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..(at + cut).min(bytes.len()), harm.bytes());
        match (read(&bytes), serde_json::from_slice::<Value>(&bytes)) {
            (Ok(_), theirs) => prop_assert!(theirs.is_ok()),
            (Err(defect), theirs) => prop_assert!(defect.code != "INVALID_JSON" || theirs.is_err()),
        }
        prop_assert!(Trust::read(&bytes).is_err() && !Proof::read(bytes).verify(None, None).report.verified);
    }
}

#[test]
fn the_first_fault_in_the_text_gives_the_code() {
    for (text, code) in [
        (r#"{"a":1,"a":1.5}"#, "FLOAT_FORBIDDEN"),
        (r#"[{"a":1,"\u0061":1},1.5]"#, "DUPLICATE_KEY"),
        (r#"["\ud800",9007199254740992]"#, "INTEGER_OUT_OF_RANGE"),
        (r#"{"\ud800":1,"\ud801":1}"#, "INVALID_UNICODE"),
        (r#"{"utf-8":1,"utf-8":1}"#, "DUPLICATE_KEY"),
        ("[1.]", "INVALID_JSON"),
        ("-0", "NON_CANONICAL_JSON"),
    ] {
        assert_eq!(read_canonical(text.as_bytes()).unwrap_err().code, code, "{text}");
    }
    let nested = |depth| encode(&(1..depth).fold(json!(0), |inner, _| json!([inner])));
    assert!(read(nested(DEPTH).as_bytes()).is_ok() && read(nested(DEPTH + 1).as_bytes()).is_err());
}
