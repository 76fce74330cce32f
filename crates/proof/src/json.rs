//! Canonical JSON. The reader is our own because the format gives each kind of fault a code, and an order.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::keys;
use crate::report::Defect;

pub const DEPTH: usize = 64;
pub const VALUES: usize = 1_000_000;
const LARGEST_INTEGER: u64 = (1 << 53) - 1;

/// No whitespace, and keys in the order of their UTF-16 code units.
pub fn encode(value: &impl Serialize) -> String {
    let mut text = String::new();
    write(&serde_json::json!(value), &mut text);
    text
}

fn write(value: &Value, text: &mut String) {
    match value {
        Value::Array(items) => {
            text.push('[');
            for (at, item) in items.iter().enumerate() {
                text.extend((at > 0).then_some(','));
                write(item, text);
            }
            text.push(']');
        }
        Value::Object(members) => {
            let mut members = Vec::from_iter(members);
            members.sort_by(|(one, _), (other, _)| one.encode_utf16().cmp(other.encode_utf16()));
            text.push('{');
            for (at, (key, member)) in members.into_iter().enumerate() {
                text.extend((at > 0).then_some(','));
                *text += &Value::from(key.as_str()).to_string();
                text.push(':');
                write(member, text);
            }
            text.push('}');
        }
        scalar => *text += &scalar.to_string(),
    }
}

/// What one record holds of another that it rests on. A missing record gives the empty string.
pub fn binding(record: Option<&impl Serialize>) -> String {
    record.map(|record| format!("sha256:{}", keys::digest(encode(record)))).unwrap_or_default()
}

pub fn is_noncharacter(letter: char) -> bool {
    matches!(letter, '\u{fdd0}'..='\u{fdef}') || u32::from(letter) & 0xfffe == 0xfffe
}

/// Reads JSON that is byte for byte the encoding of its own value.
pub fn read_canonical(bytes: &[u8]) -> Result<Value, Defect> {
    let value = read(bytes)?;
    let canonical = encode(&value);
    let change = match bytes.strip_prefix(canonical.as_bytes()) {
        Some([]) => return Ok(value),
        Some(_) => "added a final newline",
        None if bytes.contains(&b'\n') => "indented it",
        None => "changed its spacing, its escapes or the order of its keys",
    };
    let message = format!("The proof has been reformatted, as by an editor that {change}. It must stay as exported.");
    Err(Defect::new("NON_CANONICAL_JSON", message))
}

pub fn read(bytes: &[u8]) -> Result<Value, Defect> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.starts_with('\u{feff}')).ok_or_else(|| {
        let cause = "An editor may have reformatted it, with a byte-order mark or another encoding such as UTF-16.";
        Defect::new("INVALID_UTF8", format!("The proof is not plain UTF-8. {cause}"))
    })?;
    let mut reader = Reader { text, rest: text, values: 0, has_noncharacter: false };
    let value = reader.value(1)?;
    reader.skip_space();
    if !reader.rest.is_empty() {
        return Err(reader.syntax("more follows the value"));
    }
    if reader.has_noncharacter {
        return Err(Defect::new("INVALID_UNICODE", "A string has a lone surrogate or a noncharacter."));
    }
    Ok(value)
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    values: usize,
    has_noncharacter: bool,
}

impl<'a> Reader<'a> {
    fn fault(&self, code: &'static str, what: &str) -> Defect {
        Defect::new(code, format!("The proof {what}, at byte {}.", self.text.len() - self.rest.len()))
    }

    fn syntax(&self, what: &str) -> Defect {
        let what = if self.rest.is_empty() { "it ends too soon" } else { what };
        self.fault("INVALID_JSON", &format!("is not JSON: {what}"))
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|letter| !is_wanted(letter)).unwrap_or(self.rest.len()));
        taken
    }

    fn value(&mut self, depth: usize) -> Result<Value, Defect> {
        self.values += 1;
        if depth > DEPTH {
            return Err(self.fault("LIMIT_EXCEEDED", &format!("is nested more than {DEPTH} deep")));
        } else if self.values > VALUES {
            return Err(self.fault("LIMIT_EXCEEDED", "has more than a million values"));
        }
        self.skip_space();
        if self.eat("\"") {
            self.string().map(Value::String)
        } else if self.eat("{") {
            self.object(depth)
        } else if self.eat("[") {
            let mut items = Vec::new();
            self.each("]", |reader| reader.value(depth + 1).map(|item| items.push(item)))?;
            Ok(Value::Array(items))
        } else {
            let words = [("null", Value::Null), ("true", true.into()), ("false", false.into())];
            words.into_iter().find(|(word, _)| self.eat(word)).map_or_else(|| self.number(), |(_, value)| Ok(value))
        }
    }

    fn each(&mut self, end: &str, mut read: impl FnMut(&mut Self) -> Result<(), Defect>) -> Result<(), Defect> {
        self.skip_space();
        if self.eat(end) {
            return Ok(());
        }
        loop {
            read(self)?;
            self.skip_space();
            if self.eat(end) {
                return Ok(());
            } else if !self.eat(",") {
                return Err(self.syntax("a comma is missing"));
            }
        }
    }

    fn object(&mut self, depth: usize) -> Result<Value, Defect> {
        let (mut members, mut repeats) = (Map::new(), false);
        self.each("}", |reader| {
            reader.skip_space();
            let key = if reader.eat("\"") { reader.string()? } else { return Err(reader.syntax("a key is missing")) };
            reader.skip_space();
            if !reader.eat(":") {
                return Err(reader.syntax("a colon is missing"));
            }
            repeats |= members.insert(key, reader.value(depth + 1)?).is_some();
            Ok(())
        })?;
        if repeats { Err(self.fault("DUPLICATE_KEY", "has an object with one key twice")) } else { Ok(members.into()) }
    }

    fn number(&mut self) -> Result<Value, Defect> {
        let float = |reader: &Self| reader.fault("FLOAT_FORBIDDEN", "has a number that is not an integer");
        if ["NaN", "Infinity", "-Infinity"].iter().any(|word| self.rest.starts_with(word)) {
            return Err(float(self));
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        let digits = if self.eat("0") { "0" } else { self.take(|letter| letter.is_ascii_digit()) };
        if digits.is_empty() {
            return Err(self.syntax("a value is missing"));
        }
        if let [b'.' | b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            self.rest.as_bytes()
        {
            return Err(float(self));
        }
        let size = digits.parse::<u64>().ok().filter(|&size| size <= LARGEST_INTEGER);
        let size = size.ok_or_else(|| self.fault("INTEGER_OUT_OF_RANGE", "has an integer that is out of range"))?;
        Ok((sign * size as i64).into())
    }

    fn string(&mut self) -> Result<String, Defect> {
        let mut text = String::new();
        loop {
            text += self.take(|letter| !matches!(letter, '"' | '\\' | ..' '));
            if self.eat("\"") {
                self.has_noncharacter |= !text.is_ascii() && text.contains(is_noncharacter);
                return Ok(text);
            }
            let mut units = Vec::new();
            while self.eat("\\") {
                units.push(self.escape().ok_or_else(|| self.syntax("an escape is wrong"))?);
            }
            if units.is_empty() {
                return Err(self.syntax("a string has a control character"));
            }
            for letter in char::decode_utf16(units) {
                match letter {
                    Ok(letter) => text.push(letter),
                    // It is refused at the end, and until then tells its key from another.
                    Err(lone) => text += &format!("\u{ffff}{}", lone.unpaired_surrogate()),
                }
            }
        }
    }

    fn escape(&mut self) -> Option<u16> {
        if self.eat("u") {
            let (digits, rest) = self.rest.split_at_checked(4).filter(|(digits, _)| !digits.starts_with('+'))?;
            self.rest = rest;
            return u16::from_str_radix(digits, 16).ok();
        }
        let short = [("\"", 0x22), ("\\", 0x5c), ("/", 0x2f), ("b", 8), ("f", 12), ("n", 10), ("r", 13), ("t", 9)];
        short.into_iter().find(|(letter, _)| self.eat(letter)).map(|(_, unit)| unit)
    }
}
