//! The little text that a proof takes, made fit for it.

use palfrey_proof::area::is_safe;
use palfrey_proof::json::is_noncharacter;
use palfrey_protocol::{CheckResult, Effect, Plan};
use serde::Serialize;

use crate::path::oddity;

pub fn is_portable(path: &str) -> bool {
    is_safe(path) && oddity(path).is_none() && !path.contains(is_noncharacter)
}

/// A path as a proof names it. One that the format can't hold is percent-encoded, and gets no digest.
pub fn spelling(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b' '..=b'~' if !b"%:\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    if is_portable(path) { path.to_owned() } else { path.bytes().map(encode).collect() }
}

/// An enum's own spelling.
pub fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// Typed text, unless it holds an absolute path or an address. A path can have spaces, so no part of it is then safe.
pub fn plain(text: &str) -> String {
    let continues_a_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '-' | '*' | ']');
    let is_absolute = |word: &str| {
        let mut starts = word.match_indices(['/', '\\']).map(|(at, _)| at);
        word.len() > 1 && starts.any(|at| word.starts_with('-') || !word[..at].ends_with(continues_a_name))
    };
    if text.split_whitespace().any(is_absolute) {
        "(withheld)".into()
    } else {
        text.replace(is_noncharacter, "\u{fffd}")
    }
}

/// An item's own check has only a number, so it is told by its program too.
pub fn check_name(check: &CheckResult) -> String {
    let program =
        check.command.split_whitespace().next().filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    match program.filter(|_| check.name.starts_with('#')) {
        Some(program) => format!("{} ({program})", check.name),
        None => plain(&check.name),
    }
}

pub fn action(plan: &Plan) -> &'static str {
    match plan.write.effect {
        Effect::Comment { .. } => "linear comment",
        Effect::Move { .. } => "linear status update",
        Effect::Create { .. } => "linear new issue",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_with_an_absolute_path_is_withheld_however_it_is_written() {
        for path in [
            "/home/me/a",
            "(/etc)",
            "~/a",
            "`/srv`",
            r"C:\Users\me",
            r"\\nas\a",
            "--in=/srv",
            "-I/srv",
            "https://me:key@a.test",
        ] {
            assert_eq!(plain(&format!("Fix {path} now")), "(withheld)");
        }
        assert_eq!(plain("Fix docs/a.md and/or ../b / app/[id]/c"), "Fix docs/a.md and/or ../b / app/[id]/c");
    }

    #[test]
    fn a_name_that_the_format_refuses_is_encoded() {
        assert_eq!(
            ["café 100%.md", "c:a", "a\\b", "a\u{ffff}"].map(spelling),
            ["café 100%.md", "c%3Aa", "a%5Cb", "a%EF%BF%BF"]
        );
    }
}
