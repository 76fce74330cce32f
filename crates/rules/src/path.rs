//! Paths in a repository: from what people type to one spelling, and what a pattern covers.

use std::borrow::Cow;

use palfrey_protocol::{Error, Result, clip};
use unicode_normalization::UnicodeNormalization;

/// The whole repository.
pub const ROOT: &str = ".";
const PATH_BYTES: usize = 1024;

/// The one spelling of a relative path that was typed in the folder `from`.
pub fn clean(typed: &str, from: &str) -> Result<String> {
    let refuse = |why: &str| Error::invalid(format!("{:?} {why}.", clip(typed, 200)));
    let typed = typed.trim();
    if typed.is_empty() || typed.len() > PATH_BYTES {
        return Err(refuse("is not a path of 1 to 1,024 bytes"));
    }
    if typed.contains('\\') {
        return Err(refuse("has a backslash").hint("Separate folders with /."));
    }
    if typed.starts_with('!') {
        return Err(refuse("starts with !, and a pattern can't leave paths out").hint("For that name, put ./ first."));
    }
    let mut parts = Vec::new();
    for part in from.split('/').chain(typed.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(|| refuse("is outside the repository"))?,
            part => parts.push(part),
        }
    }
    let path = if parts.is_empty() { ROOT.to_owned() } else { composed(&parts.join("/")).into_owned() };
    if let Some(why) = oddity(&path) {
        return Err(refuse(why));
    }
    if is_glob(&path) {
        fast_glob::validate(&path).map_err(|cause| refuse(&format!("is not a valid glob: {cause}")))?;
    }
    Ok(path)
}

/// Why no work item may add a file of this name.
pub fn oddity(path: &str) -> Option<&'static str> {
    let misleads = |letter: char| {
        letter.is_control()
            || matches!(letter, '\\' | '\u{fffd}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    // Windows and macOS take all of these for `.git`.
    let is_git = |part: &str| {
        let bare = part.split(':').next().unwrap_or(part).trim_end_matches(['.', ' ']);
        let bare = bare.replace(|letter| matches!(letter, '\u{200c}'..='\u{200f}' | '\u{206a}'..='\u{206f}'), "");
        bare.eq_ignore_ascii_case(".git") || bare.eq_ignore_ascii_case("git~1")
    };
    if path.contains(misleads) {
        Some("has a control character, a backslash or bytes that are not text in its name")
    } else if path.split('/').any(is_git) {
        Some("is among git's own files")
    } else {
        path.split('/').any(|part| part == ".." || part.is_empty()).then_some("is not a path inside the repository")
    }
}

/// Brackets alone don't make a glob, because folders such as `app/[id]` are common.
pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?']) || pattern.split_once('{').is_some_and(|(_, rest)| rest.contains(','))
}

/// Whether the pattern names this path or a folder above it. Both spellings of an accent are the same name.
pub fn covers(pattern: &str, path: &str) -> bool {
    let path = composed(path);
    if pattern == ROOT || path.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
        return true;
    }
    if !is_glob(pattern) {
        return false;
    }
    let glob = if pattern.starts_with('!') { format!("\\{pattern}") } else { pattern.to_owned() };
    let with_plain_brackets = glob.contains('[').then(|| glob.replace('[', "\\[").replace(']', "\\]"));
    let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
    ends.map(|end| &path[..end])
        .any(|part| with_plain_brackets.iter().chain([&glob]).any(|glob| fast_glob::glob_match(glob, part)))
}

/// Whether the pattern names something inside this folder by a path that has no wildcard up to there.
pub fn reaches_into(pattern: &str, folder: &str) -> bool {
    pattern.strip_prefix(&*composed(folder)).is_some_and(|rest| rest.starts_with('/'))
}

fn composed(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { path.into() } else { Cow::Owned(path.nfc().collect()) }
}
