//! What a folder holds, in a line: from its README or manifest, or else its name, and from the kinds of its files.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use super::tree::{Tree, extension, is_foreign, join, name};

const SENTENCE_CHARS: usize = 200;
pub const MANIFESTS: &[&str] = &["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "composer.json", "pom.xml"];

#[rustfmt::skip]
const USUAL: &[(&[&str], &str)] = &[
    (&["src", "lib", "source"], "Source code."), (&["test", "tests", "spec", "__tests__", "e2e"], "Tests."),
    (&["doc", "docs"], "Documentation."), (&["scripts", "tools"], "Scripts and tools."),
    (&["example", "examples", "samples"], "Examples."), (&["bench", "benches", "benchmarks"], "Benchmarks."),
    (&["fixtures", "testdata"], "Inputs for tests."), (&["migrations"], "Database migrations."),
    (&["assets", "static", "public"], "Static files."), (&["deploy", "infra"], "Deployment."),
    (&["config"], "Settings."), (&["crates", "packages"], "Packages."),
];

#[rustfmt::skip]
const LANGUAGES: &[(&[&str], &str)] = &[
    (&["rs"], "Rust"), (&["py", "pyi"], "Python"), (&["ts", "tsx", "mts"], "TypeScript"),
    (&["js", "jsx", "mjs", "cjs"], "JavaScript"), (&["go"], "Go"), (&["java"], "Java"), (&["kt", "kts"], "Kotlin"),
    (&["c", "h"], "C"), (&["cc", "cpp", "cxx", "hpp"], "C++"), (&["cs"], "C#"), (&["rb"], "Ruby"), (&["php"], "PHP"),
    (&["swift"], "Swift"), (&["sh", "bash"], "shell"), (&["sql"], "SQL"), (&["html"], "HTML"),
    (&["css", "scss"], "CSS"), (&["md", "markdown"], "Markdown"), (&["json"], "JSON"), (&["yml", "yaml"], "YAML"),
    (&["toml"], "TOML"), (&["xml"], "XML"), (&["tf"], "Terraform"), (&["txt"], "text"),
    (&["png", "jpg", "jpeg", "gif", "svg", "webp", "ico"], "image"),
];

fn look_up(table: &[(&[&str], &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(keys, _)| keys.contains(&key)).map(|(_, value)| *value)
}

/// What the folder says of itself.
pub fn purpose(tree: &Tree, folder: &str) -> Option<String> {
    let text = |file: &str| Some(join(folder, file)).filter(|path| tree.has(path)).and_then(|path| tree.text(&path));
    let declared = |file: &&str| {
        let text = text(file)?;
        let manifest: Value =
            if file.ends_with(".json") { serde_json::from_str(&text).ok()? } else { toml::from_str(&text).ok()? };
        let tables = ["", "/package", "/workspace/package", "/project", "/tool/poetry"];
        tables.iter().find_map(|table| sentence(manifest.pointer(table)?["description"].as_str()?))
    };
    let crate_doc = |file: &str| {
        let text = text(file)?;
        let lines = text.lines().map_while(|line| line.strip_prefix("//! "));
        sentence(&super::markdown::Page::parse(&Vec::from_iter(lines).join("\n")).opening?)
    };
    let docstring = || sentence(text("__init__.py")?.strip_prefix("\"\"\"")?.split("\"\"\"").next()?);
    let readme = || sentence(&tree.page(&tree.readme(folder)?)?.opening?);
    (MANIFESTS.iter().find_map(declared).or_else(readme))
        .or_else(|| ["src/lib.rs", "src/main.rs", "mod.rs"].into_iter().find_map(crate_doc))
        .or_else(docstring)
}

fn sentence(text: &str) -> Option<String> {
    let text = Vec::from_iter(text.trim().split("\n\n").next()?.split_whitespace()).join(" ");
    let ends = text.match_indices(". ").map(|(at, _)| at);
    let end = ends.into_iter().find(|at| text[at + 2..].starts_with(|it: char| !it.is_lowercase()));
    let first = text[..end.unwrap_or(text.len())].trim_end_matches(['.', ':']);
    match first.char_indices().nth(SENTENCE_CHARS) {
        _ if first.is_empty() => None,
        Some((cut, _)) => Some(format!("{}…", first[..cut].rsplit_once(' ').map_or(&first[..cut], |it| it.0))),
        None => Some(first.to_owned() + if first.ends_with(['!', '?', '。']) { "" } else { "." }),
    }
}

/// Plain text, and never empty. It has no counts, which would be stale with the next commit.
pub fn describe(tree: &Tree, folder: &str) -> String {
    if is_foreign(folder) {
        return "Other people's code.".into();
    }
    let purpose = purpose(tree, folder).or_else(|| look_up(USUAL, &name(folder).to_lowercase()).map(str::to_owned));
    let files = Vec::from_iter(tree.within(folder));
    let mut counts = BTreeMap::<_, usize>::new();
    for language in files.iter().filter_map(|file| look_up(LANGUAGES, &extension(file))) {
        *counts.entry(language).or_default() += 1;
    }
    let mut kinds = Vec::from_iter(counts.into_iter().filter(|(_, count)| count * 5 >= files.len()));
    kinds.sort_by_key(|(_, count)| Reverse(*count));
    kinds.truncate(2);
    let are_most = kinds.iter().map(|(_, count)| count).sum::<usize>() * 2 > files.len();
    let kinds = Vec::from_iter(kinds.into_iter().map(|(language, _)| language)).join(" and ");
    let held = match files.len() {
        ..=3 => format!("Holds {}.", files.join(", ")),
        _ if !are_most => format!("Files such as {}.", files[..3].join(", ")),
        _ => format!("Mostly {kinds} files."),
    };
    purpose.map_or(held.clone(), |purpose| format!("{purpose} {held}"))
}
