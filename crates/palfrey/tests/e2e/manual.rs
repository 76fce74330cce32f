//! Generates the command-line reference from `--help`, and fails when the committed copy differs.

use std::path::Path;

use crate::support::World;

fn describe(world: &World, path: &[&str], text: &mut String) {
    let help = String::from_utf8(world.output(&[path, &["--help"]].concat()).stdout).unwrap();
    let is_common = |line: &str| ["--json ", "--on <", "-h, --help"].iter().any(|it| line.trim_start().starts_with(it));
    let lines: Vec<_> = help.lines().filter(|line| path.is_empty() || !is_common(line)).map(str::trim_end).collect();
    let shown = lines.join("\n");
    let commands = shown.split("\n\n").filter(|part| !part.starts_with("Arguments:")).flat_map(str::lines);
    let entries = commands.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = entries.filter(|name| name.starts_with(char::is_alphabetic)).collect();
    if path.is_empty() || names.is_empty() {
        let title = [&["palfrey"], path].concat().join(" ");
        *text += &format!("\n## {title}\n\n```text\n{}\n```\n", shown.trim_end_matches("Options:").trim_end());
    }
    names.into_iter().for_each(|name| describe(world, &[path, &[name]].concat(), text));
}

#[test]
fn the_reference_matches_the_help() {
    let mend = "UPDATE=1 cargo test -p palfrey manual";
    let mut text = format!(
        "# Command line\n\n<!-- Generated from --help by `{mend}`. -->\n\n\
         Every command takes `--json`. A unique prefix of an id is enough.\n"
    );
    describe(&World::new(), &[], &mut text);
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/cli.md");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "docs/cli.md is stale. Run `{mend}`.");
}

#[test]
fn every_argument_has_help() {
    let mut text = String::new();
    describe(&World::new(), &[], &mut text);
    let entries = text.lines().filter(|line| line.starts_with("  ")).map(str::trim_start);
    let is_bare = |entry: &&str| entry.split_once("  ").is_none_or(|(_, help)| help.trim_start().starts_with('['));
    let bare = Vec::from_iter(entries.filter(|entry| entry.starts_with(['<', '[', '-'])).filter(is_bare));
    assert!(bare.is_empty(), "{bare:?}");
}

#[test]
fn help_before_a_command_shows_its_help_and_never_runs_it() {
    let world = World::new();
    let shown = |args: &[&str]| String::from_utf8(world.output(args).stdout).unwrap();
    assert_eq!(shown(&["help"]), shown(&["--help"]));
    assert_eq!(shown(&["help", "task", "add"]), shown(&["task", "add", "--help"]));
    assert_eq!(shown(&["help", "ask", "--agent", "echo", "--"]), shown(&["ask", "--help"]));
}
