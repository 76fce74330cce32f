use std::net::TcpListener;

use super::Registry;
use crate::support::{NO_SANDBOX, World, text};

#[test]
fn it_goes_from_no_agent_to_a_pairing_code_and_changes_nothing_when_interrupted() {
    let mut world = World::new();
    Registry::start(&mut world).publish(&world, "1.0.0", "echo 1.0.0");
    // The wizard offers the catalogue's first.
    world.agents("[claude]\ndriver = 'plain'\nlabel = 'Tool'\ncommand = ['palfrey-test-tool']\nnpm = 'tool'\n[sh]\ncommand = ['no-sh']\n[echo]\ncommand = ['no-cat']");
    let asked = world.root.join("asked");
    let status = r#"{"Self": {"DNSName": "desk.tail1.ts.net."}}"#;
    world.script("bin/tailscale", &format!("#!/bin/sh\necho \"$*\" >> {}\necho '{status}'", asked.display()));
    world.ok(&["task", "add", "Water the beans", "--agent", "claude", "--cron", "@daily"]);
    let (taken, before) = (TcpListener::bind("127.0.0.1:0").unwrap(), world.port());
    let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();

    let mut first = world.terminal(&["init"]);
    first.expect("can send what it reads").expect("Install Tool from npm").expect("[1]:").type_line("9");
    first.expect("Give a number").expect("[1]:").type_line("").expect("Install a browser").type_line("y");
    first.expect("Nothing was installed").expect("port on localhost");
    first
        .type_line(&taken.local_addr().unwrap().port().to_string())
        .expect("can't be used")
        .expect("port on localhost");
    first.type_line(&free).expect("1  Tailscale Serve").expect("[1]:").type_line("").expect("Go ahead?").press("\x03");
    first.expect("`palfrey init` starts it again").exits(1);
    assert!(world.port() == before && world.ok(&["info"])["remote"].is_null());

    let mut second = world.terminal(&["init"]);
    second.expect("✓ Tool").expect("[1]:").type_line("").expect("Install a browser").type_line("");
    second.expect("port on localhost").type_line(&free);
    second
        .expect("[1]:")
        .type_line("")
        .expect("Remote   https://desk")
        .expect("Goes on  Water the beans")
        .expect("Go ahead?")
        .type_line("");
    second.expect("background process").expect("Pair your phone").type_line("y").expect("https://desk.tail1.ts.net");
    second.expect("Waiting").interrupt().exits(1);
    assert_eq!(world.port().to_string(), free);
    assert!(std::fs::read_to_string(asked).unwrap().ends_with(&format!("serve --bg {free}\n")));
    assert_eq!(world.ok(&["ask", "Hello"])["result"], "1.0.0");
}

#[test]
fn only_a_typed_yes_lets_runs_go_without_a_sandbox() {
    let world = World::with_settings(NO_SANDBOX);
    let done = world.ok(&["init", "--yes"]);
    assert!(done["service"].is_null() && text(&done["url"]).starts_with("http://localhost:"));
    assert!(!world.palfrey_home.join("state/tools").exists());
    for answer in ["", "y"] {
        world.refused("no-sandbox", &["ask", "--agent", "sh", "true"]);
        let mut wizard = world.terminal(&["init"]);
        wizard.expect("all that you can").expect("[y/N]").type_line(answer).expect("[1]:").type_line("");
        wizard
            .expect("Install a browser")
            .type_line("")
            .expect("port on localhost")
            .type_line("")
            .expect("[1]:")
            .type_line("")
            .expect("Go ahead?")
            .type_line("");
        wizard.exits(0);
    }
    assert_eq!(world.sh(0, "true", &[])["sandbox"], "none");
}

#[test]
fn enter_signs_the_agent_in() {
    let world = World::new();
    world.script("bin/tool", "#!/bin/sh\n[ \"$1\" = login ] && echo ours > \"$AT/token\"\ncat \"$AT/token\"");
    world.agents("[claude]\ndriver = 'plain'\ncommand = ['tool']\nlogin_args = ['login']\nhome = { AT = '.' }\nsign_in = ['token']");
    let mut wizard = world.terminal(&["init"]);
    wizard
        .expect("[1]:")
        .type_line("")
        .expect("1  Sign in now")
        .expect("[1]:")
        .type_line("")
        .expect("Install a browser");
    wizard.press("\x03").exits(1);
    assert_eq!(world.ok(&["ask", "Hello"])["result"], "ours");
}
