//! Each CLI signs in to a site, and its model never learns the password.

use serde_json::json;

use super::rig::{Cli, Rig};
use crate::browser::errand::{PASSWORD, Site, has};
use crate::support::{BUBBLEWRAP, LANDLOCK_4};

fn signs_in(mut rig: Rig) {
    let site = Site::start(&mut rig.world);
    let bank = site.at("bank");
    rig.world.save(&bank, "ann", PASSWORD);
    let fill = json!({"url": bank, "username": "ann", "ref": "e6"});
    let steps = json!([
        {"shell": format!("playwright-cli open {bank} && playwright-cli fill e4 ann")},
        {"mcp": {"server": "palfrey", "tool": "fill-password", "input": fill}},
        {"shell": "playwright-cli snapshot"},
        {"text": "Signed in."},
    ]);
    rig.ask("succeeded", &["--allow", "fill-password", "Sign in"], steps);
    let told = rig.model.told();
    ["Welcome", "SKILL.md"].iter().for_each(|words| has(&told, words));
    assert!(!told.contains("ub4d") && site.heard().contains(&format!("bank.localhost/in ann{PASSWORD}")));
    rig.world.assert_kept();
}

#[test]
fn claude_signs_in() {
    signs_in(Rig::new(Cli::Claude, BUBBLEWRAP));
}

#[test]
fn codex_signs_in() {
    signs_in(Rig::new(Cli::Codex, LANDLOCK_4));
}

#[test]
fn copilot_signs_in() {
    signs_in(Rig::new(Cli::Copilot, BUBBLEWRAP));
}
