//! Who pays: an API key only when the owner chooses it, or else a sign-in of Palfrey's own.

use std::fs;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::rig::{Cli, Rig, id};
use crate::support::{BUBBLEWRAP, LANDLOCK_4, text};

for_every_cli!(is_given_a_key_only_when_the_owner_chooses_it);

fn credential(rig: &Rig) -> String {
    let headers = &rig.model.last()["headers"];
    headers["x-api-key"].as_str().or(headers["authorization"].as_str()).unwrap_or_default().replace("Bearer ", "")
}

fn done() -> Value {
    json!([{"text": "Done."}])
}

/// A run's first turn, with no sign-in. Claude Code knows that without asking its service.
fn signed_out(rig: &Rig) -> Value {
    let run = rig.ask("failed", &["Go"], json!([{"fail": "sign-in", "repeat": true}]));
    assert_eq!(run["failure"]["kind"], "sign-in");
    assert!(!text(&run["failure"]["message"]).contains("/login"), "{run}");
    run
}

fn is_given_a_key_only_when_the_owner_chooses_it(mut rig: Rig) {
    let variable = rig.cli.key_variable();
    rig.configure("", "");
    rig.world.env.insert(variable.into(), "the-owners-key".into());
    let run = signed_out(&rig);
    assert!(!json!(rig.model.requests()).to_string().contains("the-owners-key"));

    rig.world.ok(&["agents", "use-key", rig.cli.key(), variable]);
    rig.retry("succeeded", &run, done());
    assert_eq!(credential(&rig), "the-owners-key");
    let billing = rig.events(&run, "turn-started").into_iter().map(|turn| turn["billing"].clone());
    assert_eq!(Value::from_iter(billing), json!([null, variable]));
}

/// Claude Code's own sign-in needs its vendor's site, so the file that it would leave is put in place.
#[test]
fn claude_uses_palfreys_sign_in_and_not_the_owners() {
    let credentials = |token| {
        let scopes = ["user:inference"];
        json!({"claudeAiOauth": {"accessToken": token, "expiresAt": 4_000_000_000_000_u64, "scopes": scopes}})
    };
    for sandbox in [BUBBLEWRAP, LANDLOCK_4] {
        let rig = Rig::new(Cli::Claude, sandbox);
        rig.configure("", "");
        rig.world.write(rig.owner_folder().join(".credentials.json"), &credentials("owners").to_string());
        let run = signed_out(&rig);

        rig.world.write(rig.sign_in_file(), &credentials("palfreys").to_string());
        rig.retry("succeeded", &run, done());
        assert_eq!(credential(&rig), "palfreys");
    }
}

#[test]
fn signing_in_ends_the_use_of_a_key() {
    let mut rig = Rig::new(Cli::Codex, BUBBLEWRAP);
    rig.configure("login_args = ['--with-api-key']", "");
    rig.world.env.insert(rig.cli.key_variable().into(), "the-owners-key".into());
    rig.world.ok(&["agents", "use-key", "codex", rig.cli.key_variable()]);
    rig.world.json_with_input(0, &["agents", "login", "codex"], b"typed-key\n");
    rig.ask("succeeded", &["Go"], done());
    assert_eq!(credential(&rig), "typed-key");
}

#[test]
fn codex_signs_in_by_its_own_flow_and_refreshes_its_token_in_place() {
    for sandbox in [BUBBLEWRAP, LANDLOCK_4] {
        let rig = Rig::new(Cli::Codex, sandbox);
        rig.configure("login_args = ['--with-api-key']", "");
        let run = signed_out(&rig);
        rig.world.json_with_input(0, &["agents", "login", "codex"], b"typed-key\n");
        rig.retry("succeeded", &run, done());
        assert_eq!(credential(&rig), "typed-key");
        assert!(!rig.owner_folder().join("auth.json").exists());

        let id_token =
            [r#"{"alg":"none"}"#, "{}", "unsigned"].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".");
        let tokens = json!({"id_token": id_token, "access_token": "stale", "refresh_token": "old", "account_id": "a"});
        let stale = json!({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"});
        rig.world.write(rig.sign_in_file(), &stale.to_string());
        rig.ask("succeeded", &["Go"], done());
        assert_eq!(credential(&rig), "refreshed-access");
        assert!(fs::read_to_string(rig.sign_in_file()).unwrap().contains("refreshed-refresh"));
    }
}

/// On GitHub's models Copilot calls hosts that can't be replaced, so the turns here stay on the scripted one.
#[test]
fn copilot_signs_in_by_its_own_flow_and_no_run_can_change_or_keep_that_file() {
    for sandbox in [BUBBLEWRAP, LANDLOCK_4] {
        let rig = Rig::new(Cli::Copilot, sandbox);
        let url = &rig.model.url;
        rig.configure(&format!("login_args = ['--with-token', '--host', '{url}']"), "");
        let run = signed_out(&rig);
        let catalogue = rig.world.palfrey_home.join("config/agents.toml");
        let offline = fs::read_to_string(&catalogue).unwrap();
        fs::write(&catalogue, offline.replace("COPILOT_OFFLINE = 'true'", "")).unwrap();
        rig.world.json_with_input(0, &["agents", "login", "copilot"], b"gho_typed\n");
        fs::write(&catalogue, offline).unwrap();
        let saved = fs::read_to_string(rig.sign_in_file()).unwrap();
        assert!(saved.contains("gho_typed") && !rig.owner_folder().exists());

        let file = rig.sign_in_file().display().to_string();
        let steps = json!([
            {"shell": r#"grep -c gho_ "$COPILOT_HOME/config.json""#},
            {"shell": format!("echo {{}} > {file} || rm {file} || touch {file}.new")},
            {"text": "Done."},
        ]);
        let run = rig.retry("succeeded", &run, steps);
        assert_eq!(Vec::from_iter(rig.tool_results(&run).iter().map(|result| result.0)), [true, false]);
        assert_eq!(fs::read_to_string(rig.sign_in_file()).unwrap(), saved);
        assert!(rig.world.palfrey_home.join("state/runs").join(id(&run)).join("config.json").is_symlink());
        assert_eq!(text(&run["result"]), "Done.");
    }
}

#[test]
fn the_doctor_asks_the_real_clis_whether_they_are_signed_in() {
    for (cli, credentials) in [
        (
            Cli::Claude,
            json!({"claudeAiOauth": {"accessToken": "dummy", "expiresAt": 4e12, "scopes": ["user:inference"]}}),
        ),
        (Cli::Codex, json!({"OPENAI_API_KEY": "dummy"})),
    ] {
        let rig = Rig::new(cli, crate::support::BUBBLEWRAP);
        rig.configure("", "");
        assert!(rig.world.json(1, &["doctor"]).to_string().contains(&format!("`palfrey agents login {}`", cli.key())));
        rig.world.write(rig.sign_in_file(), &credentials.to_string());
        assert!(rig.world.ok(&["doctor"]).to_string().contains("It is signed in"));
    }
}
