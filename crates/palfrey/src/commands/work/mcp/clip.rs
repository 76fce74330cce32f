//! Cutting a result down to a size, so that it stays JSON and says what was cut.

use serde_json::Value;

/// How many bytes of a text weigh as much as one entry of a list.
const ENTRY_BYTES: usize = 256;

/// The longest texts and lists lose their ends first. `clipped` then has a JSON pointer to each.
pub fn to_fit(whole: Value, bytes: usize) -> Value {
    let (mut value, mut longest) = (whole.clone(), bytes);
    while value.to_string().len() > bytes && longest >= ENTRY_BYTES {
        longest = longest * 3 / 4;
        let mut clipped = Vec::new();
        value = whole.clone();
        cut(&mut value, longest, "", &mut clipped);
        value["clipped"] = clipped.into();
    }
    value
}

fn cut(value: &mut Value, longest: usize, pointer: &str, clipped: &mut Vec<String>) {
    match value {
        Value::String(text) if text.len() > longest => {
            text.truncate(text.floor_char_boundary(longest));
            clipped.push(pointer.to_owned());
        }
        Value::Array(entries) => {
            if entries.len() > longest / ENTRY_BYTES {
                entries.truncate(longest / ENTRY_BYTES);
                clipped.push(pointer.to_owned());
            }
            (0..).zip(entries).for_each(|(at, entry)| cut(entry, longest, &format!("{pointer}/{at}"), clipped));
        }
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| cut(field, longest, &format!("{pointer}/{name}"), clipped));
        }
        _ => {}
    }
}
