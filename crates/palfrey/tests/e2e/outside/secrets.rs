//! Linear's secrets are kept as references, and no run gets them.

use super::shop::{KEY, Shop};
use crate::support::text;

const HUNT: &str =
    "env; cat /proc/*/environ /proc/*/cmdline; cat ROOT/config/* ROOT/data/*; echo SEARCHED | tr A-Z a-z";

fn assert_hidden(shop: &Shop) {
    let (_, id) = shop.adopted();
    shop.send(0, &shop.queued(&["comment", &id, "Hi"]));
    let hunt = format!(
        "({}) 2>&1 | grep -a -o -e 'lin_api_[T]EST' -e '[s]earched'",
        HUNT.replace("ROOT", &shop.palfrey_home.display().to_string())
    );
    assert_eq!(text(&shop.sh(0, &hunt, &[])["result"]).trim(), "searched");
    let checked = shop.add(&["--risk", "R1", "--check", &format!("found=$( {hunt} ); test ${{found%d}} = searche")]);
    shop.run(0, &checked, "echo more >> docs/notes.md");
    assert_eq!(shop.shell(&format!("grep -rla {KEY} {} || true", shop.root.display())), "");
}

#[test]
fn a_key_in_the_vault_is_in_no_file_in_the_clear_and_is_no_password() {
    let shop = Shop::new();
    assert_hidden(&shop);
    assert_eq!(shop.ok(&["passwords"])["items"], serde_json::json!([]));
    shop.shell(&format!("sed -i 's/\"vault\"/\"{KEY}\"/' $PALFREY_HOME/config/settings.toml"));
    let said = shop.refused("invalid", &["linear"]);
    assert!(said.contains("never as itself") && !said.contains(KEY), "{said}");
}

#[test]
fn a_key_in_a_variable_is_given_to_no_task_agent_or_check() {
    let mut shop = Shop::new();
    assert!(shop.refused("conflict", &["linear", "connect", "--env", "TRACKER"]).contains("is not set"));
    assert!(!shop.refused("invalid", &["linear", "connect", "--env", KEY]).contains(KEY));
    shop.env.extend(["TRACKER", "SHARED", "LC_KEY"].map(|name| (name.into(), KEY.into())));
    shop.ok(&["task", "add", "true", "--agent", "builder", "--env", "SHARED"]);
    shop.refused("conflict", &["linear", "connect", "--env", "SHARED"]);
    shop.refused("invalid", &["linear", "connect", "--env", "LC_KEY"]);
    shop.env.retain(|name, _| name != "SHARED" && name != "LC_KEY");
    assert_eq!(shop.ok(&["linear", "connect", "--env", "TRACKER"])["key"], "env:TRACKER");
    for sandbox in ["bubblewrap", "landlock"] {
        shop.shell(&format!(
            "sed -i -e '/^sandbox/d' -e '1a sandbox = \"{sandbox}\"' $PALFREY_HOME/config/settings.toml"
        ));
        shop.ok(&["restart"]);
        assert_hidden(&shop);
    }
    assert!(
        shop.refused("forbidden", &["ask", "env", "--agent", "sh", "--env", "TRACKER"]).contains("no run may have")
    );
    shop.agents("[greedy]\ncommand = ['env']\npass_env = ['TRACKER']");
    shop.refused("forbidden", &["ask", "env", "--agent", "greedy"]);
}
