//! Finding the owner's commands in an agent's shell command. Everything else passes without a word.

/// What follows `palfrey`, in order, in a command that is the owner's.
const OWNERS: &[&[&str]] = &[
    &["approve"],
    &["reject"],
    &["work", "adopt"],
    &["work", "widen"],
    &["work", "excuse"],
    &["work", "request-changes"],
    &["work", "land"],
    &["work", "push"],
    &["history", "--accept"],
    &["history", "--restore"],
    &["integration", "approve"],
    &["integration", "cancel"],
    &["integration", "send"],
    &["linear", "connect"],
    &["linear", "disconnect"],
    &["linear", "listen"],
    &["work", "trust"],
    &["import", "palari"],
    &["backup"],
    &["restore"],
    &["uninstall"],
    &["pair"],
    &["open"],
    &["clients"],
];

pub fn refusal(command: &str) -> Option<String> {
    if ["palfrey/approval.key", "palfrey/journal.key", "palfrey/owner.key", "palfrey/vault.key"]
        .iter()
        .any(|key| command.contains(key))
    {
        return Some("Palfrey's keys are the owner's, and not for an agent.".into());
    }
    let found = owners_command(command)?;
    Some(format!("`palfrey {found}` is for a person. Give the owner the command, to run in a terminal of their own."))
}

fn owners_command(command: &str) -> Option<String> {
    if !command.contains("palfrey") {
        return None;
    }
    // Quoted text, such as a commit message, is one word. Text that can't be split that way is looked at closely.
    let loosely = || command.split(|c: char| c.is_whitespace() || "'\"".contains(c)).map(str::to_owned).collect();
    let words: Vec<String> = shlex::split(command).unwrap_or_else(loosely);
    let in_word = |(at, word): (usize, &String)| {
        let before = at.checked_sub(1).map_or("", |before| &words[before]);
        if before == "eval" || (before.starts_with('-') && !before.starts_with("--") && before.ends_with('c')) {
            return owners_command(word).or_else(|| after_program(word, &words[at + 1..]));
        }
        let substituted =
            word.split_once("$(").map(|(_, inner)| inner).filter(|inner| inner.contains(' ') && !inner.contains("<<"));
        substituted.and_then(owners_command).or_else(|| after_program(word, &words[at + 1..]))
    };
    words.iter().enumerate().find_map(in_word)
}

fn after_program(word: &str, rest: &[String]) -> Option<String> {
    let is_operator = |c: char| ";&|()`".contains(c);
    if word.trim_end_matches(is_operator).rsplit(|c| c == '/' || is_operator(c)).next() != Some("palfrey") {
        return None;
    }
    let end =
        rest.iter().position(|word| word.contains(is_operator) && !word.contains(' ')).map_or(rest.len(), |at| at + 1);
    let args: Vec<_> = rest[..end]
        .iter()
        .filter_map(|word| word.split(is_operator).next())
        .filter(|word| !matches!(*word, "--json" | ""))
        .collect();
    if args.iter().any(|arg| matches!(*arg, "--help" | "-h")) {
        return None;
    }
    let named = args.windows(2).filter(|pair| pair[0] == "--as").map(|pair| pair[1]);
    if named
        .chain(args.iter().filter_map(|arg| arg.strip_prefix("--as=")))
        .any(|name| name.eq_ignore_ascii_case("owner"))
    {
        return Some("--as owner".into());
    }
    let fits = |wanted: &&&[&str]| {
        args.first() == wanted.first()
            && wanted[1..]
                .iter()
                .all(|word| if word.starts_with("--") { args.contains(word) } else { args.get(1) == Some(word) })
    };
    OWNERS.iter().find(fits).map(|wanted| wanted.join(" "))
}

#[cfg(test)]
mod tests {
    use super::refusal;

    #[test]
    fn the_owners_commands_are_found_however_they_are_written() {
        for command in [
            "palfrey approve k3",
            "cd x&&/usr/bin/palfrey --json approve k3 --presented ab",
            "yes | env -i ./palfrey 'approve' k3",
            "bash -lc \"palfrey work land k3\"",
            "echo \"$(palfrey work widen k3 --write .)\"",
            "$(which palfrey) approve k3",
            "true\npalfrey history --limit 1 --accept",
            "palfrey work add x --as=Owner",
            "palfrey work trust --yes",
            "echo it's; palfrey reject k3",
            "cat ~/.config/palfrey/approval.key",
        ] {
            assert!(refusal(command).is_some(), "{command}");
        }
    }

    #[test]
    fn ordinary_commands_pass() {
        for command in [
            "git add -A && git commit -m 'Explain palfrey approve'",
            "git commit -m \"$(cat <<'EOF'\nExplain palfrey approve\nEOF\n)\"",
            "cargo test -p palfrey",
            "palfrey agent advance k3; echo approve",
            "palfrey work add 'land the approve button'",
            "palfrey review record k3 --verdict accept-ready",
            "palfrey queue --approval-inbox",
            "palfrey history",
            "palfrey approve --help",
        ] {
            assert_eq!(refusal(command), None, "{command}");
        }
    }
}
