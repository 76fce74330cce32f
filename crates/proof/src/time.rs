//! The format's timestamps.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;

/// Microseconds from a fixed start. Any offset will do, but a time without one names no instant.
pub fn instant(text: &str) -> Option<i128> {
    // The format cuts a fraction of any length to six digits.
    let text = text.split_once('.').map_or(text.to_owned(), |(whole, rest)| {
        let zone = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        format!("{whole}.{}{zone}", &rest[..(rest.len() - zone.len()).min(6)])
    });
    // The library takes more than the format does: a leap second, a small z, a zone's name and a signed year.
    if text.get(16..19) == Some(":60") || text.contains(['z', '[']) || text.starts_with(['+', '-']) {
        return None;
    }
    let pieces = Pieces::parse(&text).ok().filter(|pieces| pieces.date().year() >= 1)?;
    let since = pieces.date().to_datetime(pieces.time()?).duration_since(DateTime::ZERO);
    Some(since.as_micros() - i128::from(pieces.to_numeric_offset()?.seconds()) * 1_000_000)
}

/// Whether it is empty, or `YYYY-MM-DDTHH:MM:SS`, perhaps a fraction, and `Z`.
pub fn is_normal(text: &str) -> bool {
    let form = text.replace(|letter: char| letter.is_ascii_digit(), "0");
    let fraction = form.strip_prefix("0000-00-00T00:00:00").and_then(|rest| rest.strip_suffix('Z'));
    let fits = |fraction: &str| {
        fraction.is_empty() || fraction.strip_prefix(".0").is_some_and(|rest| rest.bytes().all(|byte| byte == b'0'))
    };
    text.is_empty() || (fraction.is_some_and(fits) && instant(text).is_some())
}
