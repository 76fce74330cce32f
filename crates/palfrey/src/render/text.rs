//! Making text safe for a terminal, and figures fit to read.

use palfrey_protocol::{Time, Usage};
use palfrey_rules::unseen::is_unseen;

/// Characters that make a terminal act, that reorder what it shows, or that it doesn't show.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() || is_unseen(letter)
}

fn stand_in(letter: char) -> char {
    match u32::from(letter) {
        // Unicode has a picture of each ASCII control code.
        code @ ..0x20 => char::from_u32(0x2400 + code).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if is_unsafe(letter) => char::REPLACEMENT_CHARACTER,
        _ => letter,
    }
}

/// Text with its lines and tabs, and a visible stand-in for every other control code.
pub fn block(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    text.chars().map(|letter| if matches!(letter, '\n' | '\t') { letter } else { stand_in(letter) }).collect()
}

/// Text that stays on one line.
pub fn line(text: &str) -> String {
    text.chars().map(stand_in).collect()
}

/// The start of the first line.
pub fn brief(text: &str, chars: usize) -> String {
    let first = text.trim().lines().next().unwrap_or_default();
    let shown: String = first.chars().take(chars).collect();
    line(&shown) + if shown.len() < text.trim().len() { "…" } else { "" }
}

/// For a noun whose plural takes an s.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// JSON with the same meaning, in which every character that has no shape of its own is escaped.
pub fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        match is_unsafe(letter) || matches!(letter, '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}') {
            true => escaped.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            false => escaped.push(letter),
        }
    }
    escaped
}

pub fn when(time: Time) -> String {
    time.0.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn cost(usage: Usage) -> String {
    match usage.cost_usd {
        None => "unknown".to_owned(),
        Some(usd) if usd < 0.1 => format!("${usd:.4}"),
        Some(usd) => format!("${usd:.2}"),
    }
}

pub fn usage(usage: Usage) -> String {
    let count = |tokens: Option<u64>| tokens.map_or("unknown".to_owned(), |tokens| tokens.to_string());
    let tokens = match (usage.input_tokens, usage.output_tokens) {
        (None, None) => "tokens unknown".to_owned(),
        (input, output) => format!("{} tokens in, {} out", count(input), count(output)),
    };
    format!("{tokens}, cost {}", cost(usage))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b]52;c;x\x07\u{9b}2J\rb\u{202e}\u{e0041}\x7f\r\n\tc";

    #[test]
    fn control_codes_become_visible() {
        assert_eq!(block(HOSTILE), "a␛]52;c;x␇�2J␍b���\n\tc");
        assert_eq!(line("a\nb"), "a␊b");
    }

    #[test]
    fn escaped_json_has_no_control_codes_and_reads_back_the_same() {
        let json = escape_json(&serde_json::to_string(HOSTILE).unwrap());
        assert!(json.is_ascii() && !json.contains(is_unsafe));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
