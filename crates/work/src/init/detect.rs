//! A first policy, with the setup and the checks that a project's files suggest.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::scaffold;

#[derive(Default)]
pub struct Found {
    pub setup: Vec<String>,
    pub checks: Vec<(String, String)>,
}

/// Looks at the top of the repository, and at the folder in it where the owner is.
pub fn policy(top: &Path, folder: &str) -> String {
    let mut all = look(top);
    if all.checks.is_empty() && !folder.is_empty() {
        let inside = |command: String| format!("cd {} && {command}", shlex::try_quote(folder).unwrap_or_default());
        let found = look(&top.join(folder));
        all.setup = found.setup.into_iter().map(|command| format!("({})", inside(command))).collect();
        all.checks = found.checks.into_iter().map(|(name, command)| (name, inside(command))).collect();
    }
    // A JSON string is a TOML string too.
    let setup = match all.setup.is_empty() {
        true => "# setup = \"npm ci\"".to_owned(),
        false => format!("setup = {}", Value::from(all.setup.join(" && "))),
    };
    let checks: String =
        all.checks.into_iter().map(|(name, command)| format!("{name} = {}\n", Value::from(command))).collect();
    include_str!("policy.toml").replace("SETUP", &setup)
        + if checks.is_empty() { "# test = \"make test\"\n" } else { &checks }
}

pub fn look(folder: &Path) -> Found {
    let has = |name: &str| folder.join(name).exists();
    let text = |name: &str| scaffold::read(folder, name).unwrap_or_default();
    let mut found = node(&text("package.json"), &has);
    let uses_pytest = has("pytest.ini")
        || has("conftest.py")
        || has("tests/conftest.py")
        || fs::read_dir(folder.join("tests")).into_iter().flatten().flatten().any(|entry| {
            entry.file_name().to_str().is_some_and(|name| name.starts_with("test_") && name.ends_with(".py"))
        })
        || text("pyproject.toml").contains("pytest");
    let tools = [
        (has("Cargo.toml"), "cargo", "cargo test"),
        (has("go.mod"), "go", "go test ./..."),
        (uses_pytest, "pytest", if has("uv.lock") { "uv run pytest" } else { "python3 -m pytest" }),
        (has("gradlew"), "gradle", "./gradlew test"),
    ];
    for (_, tool, command) in tools.into_iter().filter(|(is_used, ..)| *is_used) {
        let name = if found.checks.iter().any(|(name, _)| name == "test") { tool } else { "test" };
        found.checks.push((name.into(), command.into()));
    }
    if found.checks.is_empty() && text("Makefile").lines().any(|line| line.starts_with("test:")) {
        found.checks.push(("test".into(), "make test".into()));
    }
    found
}

fn node(manifest: &str, has: &dyn Fn(&str) -> bool) -> Found {
    let Ok(manifest) = serde_json::from_str::<Value>(manifest) else {
        return Found::default();
    };
    let managers = [
        ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
        ("bun.lock", "bun", "bun install --frozen-lockfile"),
        ("package-lock.json", "npm", "npm ci"),
    ];
    let locked = managers.into_iter().find(|(lock, ..)| has(lock));
    let (_, manager, install) = locked.unwrap_or(("", "npm", "npm install --no-package-lock"));
    // `npm init` writes a test script that only fails.
    let is_real =
        |name: &&str| manifest["scripts"][*name].as_str().is_some_and(|script| !script.contains("no test specified"));
    let checks = ["lint", "typecheck", "test"]
        .into_iter()
        .filter(is_real)
        .map(|name| (name.to_owned(), format!("{manager} run {name}")));
    let needs_install =
        locked.is_some() || ["dependencies", "devDependencies"].iter().any(|key| manifest[key].is_object());
    Found { setup: Vec::from_iter(needs_install.then(|| install.to_owned())), checks: checks.collect() }
}
