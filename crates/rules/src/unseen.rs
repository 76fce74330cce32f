//! The characters that a model would read and a person wouldn't see.

/// Joiners and emoji's selectors are not among them, because scripts need those.
pub fn is_unseen(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
        || matches!(letter, '\u{3164}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}')
}

/// The text without those, and with no control codes but its lines and tabs.
pub fn visible(text: &str) -> String {
    text.replace(|letter: char| is_unseen(letter) || (letter.is_control() && !matches!(letter, '\n' | '\t')), "")
}
